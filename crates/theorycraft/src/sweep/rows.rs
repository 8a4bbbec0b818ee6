//! Keeps a sweep's rows in a few bytes each, and makes each [`Row`] only while it is being written.

use crate::Row;
use crate::study::Columns;
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use theorycraft_trials::{Basis, Build, Dimension, Estimate, Scored};

/// The rows of a [`Sweep`](crate::Sweep), however they are kept.
pub trait Rows {
    /// How many there are.
    fn count(&self) -> usize;

    /// The row at this index, which is below the count.
    fn row(&self, index: usize) -> Cow<'_, Row>;

    /// Each row, in order.
    fn each(&self) -> impl Iterator<Item = Cow<'_, Row>> + Clone {
        (0..self.count()).map(|index| self.row(index))
    }
}

impl Rows for Vec<Row> {
    fn count(&self) -> usize {
        self.len()
    }

    fn row(&self, index: usize) -> Cow<'_, Row> {
        Cow::Borrowed(&self[index])
    }
}

/// Rows that take a fraction of the memory of a `Vec<Row>`, and serialise as one does.
#[derive(Clone, Debug)]
pub struct PackedRows {
    pub(super) columns: Columns,
    pub(super) axes: Vec<Dimension>,
    pub(super) builds: Vec<Build>,
    pub(super) figures: Figures,
    /// Lists the builds that have a row.
    pub(super) finished: Vec<u32>,
}

/// Has room for every build's figures.
#[derive(Clone, Debug)]
pub(super) struct Figures {
    width: usize,
    bases: Vec<Basis>,
    /// Holds the mean and the standard error of each figure of each build.
    means: Vec<[f64; 2]>,
}

impl Figures {
    pub fn new(builds: usize, width: usize) -> Figures {
        Figures { width, bases: vec![Basis::Exact; builds], means: vec![[0.0; 2]; builds * width] }
    }

    pub fn set(&mut self, build: usize, scored: &Scored) {
        self.bases[build] = scored.basis;
        let means = self.means[build * self.width..].iter_mut().zip(&scored.figures);
        means.for_each(|(mean, figure)| *mean = [figure.mean, figure.stderr]);
    }

    /// Returns the goal's mean.
    pub fn mean(&self, build: usize) -> f64 {
        self.means[build * self.width][0]
    }
}

impl Rows for PackedRows {
    fn count(&self) -> usize {
        self.finished.len()
    }

    fn row(&self, index: usize) -> Cow<'_, Row> {
        let (build, Figures { width, bases, means }) = (self.finished[index] as usize, &self.figures);
        let figures =
            means[build * width..][..*width].iter().map(|&[mean, stderr]| Estimate { mean, stderr, stddev: 0.0 });
        Cow::Owned(self.columns.row_of(&self.axes, &self.builds[build], bases[build], figures))
    }
}

impl Serialize for PackedRows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.each())
    }
}
