//! A learned play apart from any program, in the form that is stored.
//!
//! The layout of the weights follows from the ranges by `Feature::lay_out`. That function, the encoding of values and
//! the shape of the network are part of the format.

use crate::advice::{Decided, Decider, advised};
use crate::features::{Feature, Options, Range};
use crate::layout::Layout;
use crate::network::{HIDDEN, Network, Row};
use crate::policy::Policy;
use crate::slice::Slice;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use theorycraft_exact::Measure;
use theorycraft_ir::{Diagnostic, Num, Operand, Program, Severity};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedPolicy {
    /// The name and the range of each variable that it reads.
    variables: Vec<(String, Range)>,
    /// The name of each site, and the keys that it has outputs for.
    options: Vec<(String, Vec<i64>)>,
    /// The rows of the first layer and then of the outputs, as little-endian 32-bit floats in Base64.
    weights: String,
}

struct AtSite {
    policy: Arc<Policy>,
    /// Its place among the policy's sites.
    site: Option<usize>,
}

impl SavedPolicy {
    pub(crate) fn new(policy: &Policy, layout: &Layout) -> SavedPolicy {
        let named = |feature: &Feature| (layout.variables[feature.variable].name.clone(), feature.range);
        let rows = policy.actor.inputs.iter().chain(&policy.actor.outputs);
        SavedPolicy {
            variables: policy.features.iter().map(named).collect(),
            options: layout.sites.iter().cloned().zip(policy.options.0.clone()).collect(),
            weights: BASE64_STANDARD.encode(rows.flat_map(|row| row.0).flat_map(rounded_bytes).collect::<Vec<_>>()),
        }
    }

    /// The program, with this play's option advised at each choice. A variable that the program lacks reads as 0.
    pub fn advised_program(&self, program: &Program, measure: &Measure) -> Result<Program, Diagnostic> {
        let damaged =
            || Diagnostic::new(Severity::Error, "the saved play is damaged").hint("make it again with `coach`");
        let policy = Arc::new(self.policy().ok_or_else(damaged)?);
        let layout = Layout::new(program, &Slice::new(program, measure));
        let find = |(name, _): &(String, Range)| layout.variables.iter().position(|it| it.name == *name);
        let variables: Vec<_> = self.variables.iter().map(find).collect();
        advised(program, &layout, policy.options.0.iter().flatten().copied().collect(), |point| {
            let point = &layout.points[point];
            let site = self.options.iter().position(|(name, _)| *name == layout.sites[point.site]);
            let operands = variables.iter().map(|variable| variable.map_or(Operand::int(0), |at| point.operands[at]));
            (AtSite { policy: policy.clone(), site }, operands.collect())
        })
    }

    /// The play over the variables and the sites of a layout, which may be another build's. It does without the rest.
    pub(crate) fn for_layout(&self, layout: &Layout) -> Option<Policy> {
        let Policy { features, options, actor } = self.policy()?;
        let placed = |mut feature: Feature| {
            let name = &self.variables[feature.variable].0;
            feature.variable = layout.variables.iter().position(|variable| variable.name == *name)?;
            Some(feature)
        };
        let (mut own, mut outputs) = (Options::default(), Vec::new());
        for name in &layout.sites {
            let site = self.options.iter().position(|(saved, _)| saved == name);
            own.0.push(site.map_or_else(Vec::new, |site| options.0[site].clone()));
            outputs
                .extend(site.iter().flat_map(|&it| &actor.outputs[options.first_output(it)..][..options.0[it].len()]));
        }
        let features = features.into_iter().filter_map(placed).collect();
        Some(Policy { features, options: own, actor: Network { outputs, ..actor } })
    }

    fn policy(&self) -> Option<Policy> {
        let ranges = self.variables.iter().map(|&(_, range)| range);
        ranges.clone().all(|range| range.varies() && range.span().is_finite()).then_some(())?;
        let features = Feature::lay_out(ranges.enumerate());
        let options = Options(self.options.iter().map(|(_, keys)| keys.clone()).collect());
        let bytes = BASE64_STANDARD.decode(&self.weights).ok()?;
        (bytes.len() == (Feature::rows(&features) + options.count()) * HIDDEN * 4).then_some(())?;
        let row = |words: &[[u8; 4]; HIDDEN]| Row(words.map(f32::from_le_bytes));
        let mut inputs: Vec<_> = bytes.as_chunks().0.as_chunks().0.iter().map(row).collect();
        let outputs = inputs.split_off(Feature::rows(&features));
        Some(Policy { features, options, actor: Network { inputs, outputs } })
    }
}

/// Keeps a weight's eight leading bits, so that a play compresses to half the size. Its figure is scored after this.
fn rounded_bytes(weight: f32) -> [u8; 4] {
    (weight.to_bits().wrapping_add(1 << 15) & !0xffff).to_le_bytes()
}

impl Decider for AtSite {
    fn decide(&self, legal: &mut dyn Iterator<Item = i64>, variables: &[Num], _: usize) -> Decided {
        let hidden = self.policy.hidden(variables, &mut Vec::with_capacity(2 * variables.len() + 1));
        Ok(self.site.and_then(|site| self.policy.best(&hidden, site, legal)).map(|key| (key, 1.0)))
    }
}
