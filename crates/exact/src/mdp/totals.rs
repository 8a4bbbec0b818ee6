//! Adds up what the runs of a policy come to. This evaluates the policy, and shares nothing with the Bellman backups.

use crate::chain::Flow;
use crate::distribution::tally_means;
use crate::numbers::Channel;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Totals {
    /// This is the mean terminal value, with the sign that makes more better.
    pub end_value: f64,
    pub end_size: f64,
    /// This is the probability that a run never ends, if any can fail to.
    pub endless: Option<f64>,
    channels: BTreeMap<Channel, f64>,
    diverging: Vec<Channel>,
}

impl Totals {
    pub fn add_end(&mut self, mass: f64, value: f64) {
        (self.end_value, self.end_size) = (self.end_value + mass * value, self.end_size + mass * value.abs());
    }

    pub fn add_tally(&mut self, channel: Channel, mean: f64) {
        *self.channels.entry(channel).or_default() += mean;
    }

    /// Adds all of a flow but its leaves.
    pub fn add_flow(&mut self, flow: &Flow<f64>) {
        let channels = flow.tallies.0.iter().map(|(channel, mass)| (*channel, mass.weight)).collect();
        let (endless, diverging) = (flow.endless.as_ref().map(|mass| mass.weight), flow.diverging.clone());
        self.add(Totals { endless, channels, diverging, ..Totals::default() });
    }

    pub fn add(&mut self, more: Totals) {
        (self.end_value, self.end_size) = (self.end_value + more.end_value, self.end_size + more.end_size);
        more.endless.into_iter().for_each(|mass| *self.endless.get_or_insert(0.0) += mass);
        more.channels.into_iter().for_each(|(channel, mean)| self.add_tally(channel, mean));
        self.diverging.extend(more.diverging);
    }

    pub fn channels(&self) -> Vec<(Channel, f64)> {
        self.channels.iter().map(|(channel, mean)| (*channel, *mean)).collect()
    }

    pub fn tallies(&self, cells: usize) -> Vec<f64> {
        tally_means(cells, &self.channels(), &1.0, &self.diverging, |_| false).iter().map(|mean| mean.value).collect()
    }
}
