//! The builds that a sweep or a search ranges over.

use crate::Trial;
use theorycraft_ir::{Control, Diagnostic, Label, Num, Shape, Value};
use theorycraft_sampler::Runner;

/// A build has the index of a value for each axis.
pub type Build = Vec<u32>;

/// Holds a varied name and its values, each as scalars. It has at least one.
#[derive(Clone, Debug)]
pub struct Dimension {
    pub name: Label,
    pub shape: Shape,
    pub values: Vec<Vec<Num>>,
}

#[derive(Default)]
pub struct Space {
    pub axes: Vec<Dimension>,
    /// Gives a `Bool` from the axes' scalars.
    pub filter: Option<Trial>,
}

/// Tells which builds pass the filter.
pub(crate) struct BuildFilter<'a> {
    space: &'a Space,
    runner: Option<Runner<'a>>,
    scalars: Vec<Num>,
}

impl BuildFilter<'_> {
    pub fn allows(&mut self, build: &[u32]) -> Result<bool, Diagnostic> {
        let Some(runner) = &mut self.runner else { return Ok(true) };
        self.scalars.clear();
        self.space.push_scalars(build, &mut self.scalars);
        let (result, _) = runner.run(&self.scalars, 0, 0).map_err(|error| self.space.blame(error, build))?;
        Ok(result[0].as_int() != 0)
    }
}

impl Dimension {
    pub fn value(&self, index: u32) -> Value {
        self.shape.decode(&self.values[index as usize])
    }
}

impl Space {
    /// At most this many builds are put through the filter one by one.
    const MOST_FILTERED: u64 = 50_000_000;

    /// Returns the number of builds before the filter, if that fits.
    pub fn size(&self) -> Option<u64> {
        self.axes.iter().try_fold(1u64, |size, axis| size.checked_mul(axis.values.len() as u64))
    }

    pub fn inputs(&self, build: &[u32]) -> Vec<(String, Value)> {
        self.axes.iter().zip(build).map(|(axis, &index)| (axis.name.to_string(), axis.value(index))).collect()
    }

    pub(crate) fn push_scalars(&self, build: &[u32], scalars: &mut Vec<Num>) {
        self.axes.iter().zip(build).for_each(|(axis, &index)| scalars.extend(&axis.values[index as usize]));
    }

    /// Says which build an error is about.
    pub(crate) fn blame(&self, error: Diagnostic, build: &[u32]) -> Diagnostic {
        let inputs: Vec<String> = self.inputs(build).iter().map(|(name, value)| format!("{name} = {value}")).collect();
        match inputs.is_empty() || error.severity == theorycraft_ir::Severity::Cancelled {
            true => error,
            false => error.hint(format!("this is with {}", inputs.join(", "))),
        }
    }

    pub(crate) fn build_filter<'a>(&'a self, control: &'a Control) -> BuildFilter<'a> {
        BuildFilter {
            space: self,
            runner: self.filter.as_ref().map(|filter| filter.runner(control)),
            scalars: Vec::new(),
        }
    }

    /// Returns the builds that pass the filter, the last axis varying fastest; or `None` if there are over `most` of
    /// them, or too many to filter.
    pub fn list(&self, most: usize, control: &Control) -> Result<Option<Vec<Build>>, Diagnostic> {
        const SLICE: u64 = 1 << 16;
        let reach = if self.filter.is_some() { Space::MOST_FILTERED } else { most as u64 };
        let Some(size) = self.size().filter(|&size| size <= reach) else { return Ok(None) };
        let starts: Vec<u64> = (0..size).step_by(SLICE as usize).collect();
        let mut builds: Vec<Build> = Vec::new();
        for starts in starts.chunks(16) {
            let slices =
                control.threads().try_map(starts, |&start| self.list_from(start, SLICE.min(size - start), control))?;
            builds.extend(slices.into_iter().flatten());
            if builds.len() > most {
                return Ok(None);
            }
        }
        if builds.is_empty() { Err(Space::nothing_passes("no build meets the condition")) } else { Ok(Some(builds)) }
    }

    fn list_from(&self, start: u64, count: u64, control: &Control) -> Result<Vec<Build>, Diagnostic> {
        control.check()?;
        let mut build: Build = vec![0; self.axes.len()];
        let (mut build_filter, mut builds, mut carry) = (self.build_filter(control), Vec::new(), start);
        for _ in 0..count {
            for (index, axis) in build.iter_mut().zip(&self.axes).rev() {
                let (sum, len) = (u64::from(*index) + carry, axis.values.len() as u64);
                (*index, carry) = if sum < len { (sum as u32, 0) } else { ((sum % len) as u32, sum / len) };
            }
            carry = 1;
            if build_filter.allows(&build)? {
                builds.push(build.clone());
            }
        }
        Ok(builds)
    }

    pub(crate) fn nothing_passes(message: &str) -> Diagnostic {
        Diagnostic::new(theorycraft_ir::Severity::Error, message)
            .hint("loosen the `where` condition, or change the domains")
    }
}
