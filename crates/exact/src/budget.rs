//! Enforces the limits on states, work and memory, and explains which variables made a program pass one.

use crate::fault::{Fault, Limit};
use rustc_hash::FxHashSet;
use std::sync::Arc;
use theorycraft_ir::{Control, Diagnostic, Severity, Span};

/// Work is counted in rough nanoseconds, but never timed: the same input meets the same limit on any machine.
/// The first states get more than the rest, as they pay for the templates.
const WORK_PER_STATE: u64 = 100;
const WORK_PER_EARLY_STATE: u64 = 1_000;
const EARLY_STATES: u64 = 6_000_000;
const FREE_WORK: u64 = 20_000_000;
/// Below this, the system is not asked whether it has the memory.
const SURE_BYTES: u64 = 16 << 20;
const WORK_BETWEEN_POLLS: u64 = 1_000_000;

#[derive(Debug)]
pub struct Budget {
    pub control: Control,
    pub states: u64,
    pub work: u64,
    /// Caches hold this many bytes until the end.
    pub kept: u64,
    pub most_work: u64,
    next_poll: u64,
    /// The system has been seen to have room for this much.
    granted: u64,
    blame: Option<Blame>,
}

/// Records what varied at the place that held most states.
#[derive(Debug)]
struct Blame {
    states: usize,
    span: Option<Span>,
    variables: Vec<(Arc<str>, usize)>,
}

impl Budget {
    pub fn new(control: &Control) -> Budget {
        let states = control.limits.max_states;
        let early = FREE_WORK + WORK_PER_EARLY_STATE * states.min(EARLY_STATES);
        let most_work = states.saturating_mul(WORK_PER_STATE).saturating_add(early);
        Budget {
            control: control.clone(),
            states: 0,
            work: 0,
            kept: 0,
            most_work,
            next_poll: 0,
            granted: SURE_BYTES,
            blame: None,
        }
    }

    /// Allows four times the work, to solve states that have been explored within the limits. Giving up would waste all
    /// that.
    pub fn for_solving(control: &Control) -> Budget {
        let budget = Budget::new(control);
        Budget { most_work: budget.most_work.saturating_mul(4), ..budget }
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Fault> {
        self.work = self.work.saturating_add(work);
        if self.work < self.next_poll { Ok(()) } else { self.poll() }
    }

    /// Fails now if at least this much work is sure to come, and would be too much.
    pub fn check_work_ahead(&mut self, work: u64) -> Result<(), Fault> {
        if self.work.saturating_add(work) > self.most_work { self.spend(work).and(self.poll()) } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Fault> {
        self.control.check()?;
        self.control.report(self.states, 0);
        self.next_poll = self.work.saturating_add(WORK_BETWEEN_POLLS);
        if self.work > self.most_work {
            let most = self.control.limits.max_states;
            return Err(Fault::limit(
                Limit::Work,
                format!("this takes more work than a limit of {most} states allows"),
            ));
        }
        Ok(())
    }

    /// Checks that there is room for these states and bytes, beside those already counted.
    #[inline]
    pub fn check_room(&mut self, states: u64, bytes: u64) -> Result<(), Fault> {
        let limits = &self.control.limits;
        if self.states.saturating_add(states) > limits.max_states {
            Err(Fault::limit(Limit::States, format!("this needs more than {} states", limits.max_states)))
        } else if self.kept.saturating_add(bytes) > limits.max_memory {
            let mebibytes = limits.max_memory.div_ceil(1 << 20);
            Err(Fault::limit(Limit::Memory, format!("the states need more than {mebibytes} MiB of memory")))
        } else if self.kept + bytes > self.granted {
            self.ask_system(bytes)
        } else {
            Ok(())
        }
    }

    /// Checks that there is room for a graph of this size. Its edges are numbered in 32 bits, whatever the limits.
    #[inline]
    pub fn check_graph(&mut self, edges: u64, bytes: u64) -> Result<(), Fault> {
        self.check_room(0, if edges < 1 << 31 { bytes } else { u64::MAX })
    }

    /// A process may be allowed less than the limit, and a vector that cannot grow would abort it.
    /// So room for the next growth is asked for in advance, and given back untouched.
    #[cold]
    fn ask_system(&mut self, bytes: u64) -> Result<(), Fault> {
        self.granted = (self.kept + bytes) / 8 * 9;
        let mut room: Vec<u8> = Vec::new();
        let outcome = room.try_reserve_exact((bytes + self.granted / 4) as usize);
        std::hint::black_box(room);
        outcome.map_err(|_| Fault::limit(Limit::SystemMemory, "the states need more memory than the system gives"))
    }

    /// Returns the share that has been used of the tightest limit.
    pub fn used(&self, bytes: u64) -> f64 {
        let limits = &self.control.limits;
        let shares = [(self.states, limits.max_states), (self.work, self.most_work), (bytes, limits.max_memory)];
        shares.iter().map(|&(used, most)| used as f64 / most.max(1) as f64).fold(0.0, f64::max)
    }

    /// Records how many values each variable takes in the states of one place, unless another place held more.
    pub fn record_blame(
        &mut self,
        names: &[Option<Arc<str>>],
        span: Option<Span>,
        states: usize,
        mut state: impl FnMut(usize) -> Vec<i64>,
    ) {
        const SAMPLE: usize = 100_000;
        if self.blame.as_ref().is_some_and(|blame| blame.states >= states) {
            return;
        }
        let mut seen: Vec<FxHashSet<i64>> = vec![FxHashSet::default(); names.len()];
        for index in (0..states).step_by(states.div_ceil(SAMPLE).max(1)) {
            seen.iter_mut().zip(state(index)).for_each(|(values, value)| _ = values.insert(value));
        }
        let counted = names.iter().zip(&seen).filter_map(|(name, values)| Some((name.clone()?, values.len())));
        let mut variables: Vec<(Arc<str>, usize)> = counted.filter(|(_, values)| *values > 1).collect();
        variables.sort_by_key(|(_, values)| std::cmp::Reverse(*values));
        let mut named: FxHashSet<Arc<str>> = FxHashSet::default();
        variables.retain(|(name, _)| named.insert(name.clone()));
        self.blame = Some(Blame { states, span, variables });
    }

    /// Completes a limit's message with the variables responsible and with `remedy`. Other faults pass as they are.
    pub fn explain(&self, fault: Fault, remedy: &str) -> Diagnostic {
        const MOST_NAMES: usize = 6;
        let (limit, mut fault) = (fault.passed_limit(), Diagnostic::from(fault));
        if fault.severity != Severity::Limit || !fault.hints.is_empty() {
            return fault;
        }
        if let Some(Blame { span, variables, .. }) = &self.blame {
            fault.span = fault.span.or(*span);
            let names: Vec<String> = variables
                .iter()
                .take(MOST_NAMES)
                .map(|(name, values)| format!("`{name}` took {values} values"))
                .collect();
            if !names.is_empty() {
                fault.message = format!("{}: so far {}", fault.message, names.join(", "));
            }
        }
        let raise = match limit {
            Some(Limit::SystemMemory) => "",
            Some(Limit::Memory) => "or raise --max-memory; ",
            Some(Limit::States | Limit::Work) | None => "or raise --max-states; ",
        };
        fault.hint(remedy).hint(format!("{raise}a count that is only reported costs no states as a `tally`"))
    }
}
