//! A learned play, which is a network that scores the options.

use crate::features::{Feature, Input, Options, encode};
use crate::network::{Network, Row};
use theorycraft_ir::Num;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Policy {
    pub features: Vec<Feature>,
    pub options: Options,
    /// It has an output for each option, and the highest is preferred.
    pub actor: Network,
}

impl Policy {
    pub fn hidden(&self, variables: &[Num], inputs: &mut Vec<Input>) -> Row {
        encode(&self.features, variables, inputs);
        self.actor.hidden(inputs)
    }

    /// Nearly the same play, with other knots and options. A new option scores as the nearest old one does.
    pub fn regridded(&self, features: Vec<Feature>, options: Options) -> Policy {
        let mut actor = Network::zeroed(0, options.count());
        for (site, keys) in options.0.iter().enumerate() {
            let (old, first) = (&self.options.0[site], self.options.first_output(site));
            for (key, output) in options.among(site, keys.iter().copied()) {
                if let Some(nearest) = (0..old.len()).min_by_key(|&at| old[at].abs_diff(key)) {
                    actor.outputs[output] = self.actor.outputs[first + nearest];
                }
            }
        }
        actor.inputs = self.actor.regridded(&self.features, &features);
        Policy { features, options, actor }
    }

    /// The legal key that scores highest, and the first of those that tie. There is none if it knows none of them.
    pub fn best(&self, hidden: &Row, site: usize, keys: impl Iterator<Item = i64>) -> Option<i64> {
        let scored = self.options.among(site, keys).map(|(key, output)| (key, self.actor.output(hidden, output)));
        scored.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(key, _)| key)
    }
}
