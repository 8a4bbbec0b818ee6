//! Decides when a loop's tail may be cut: once next to nothing is left in it, and it does not look like ending.
//!
//! The *tail* is the probability that is still in a loop. A loop is proved to have infinitely many states by a pumping
//! argument: some path can be repeated for ever, and moves a counter each time. What is cut is always reported.

use crate::code::Pc;
use crate::fault::Fault;
use crate::numbers::Weight;
use crate::step::{Bound, Engine, Word};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::ops::Range;
use theorycraft_ir::Diagnostic;

/// All cuts together leave at most this probability, short of a limit.
pub const MOST_CUT: f64 = 1e-18;
pub const LONG_TAIL: LongTail = LongTail { rounds: 1000, share: 1.0 / 32.0 };

/// A tail is probed from this many states.
pub const PROBES: usize = 3;

/// A tail is long once it has had this many rounds, and has used this share of a limit.
pub struct LongTail {
    pub rounds: u64,
    pub share: f64,
}

/// Says when a tail that is proved to have no end is cut although it is not negligible.
#[derive(Clone, Copy)]
pub enum CutRule<'a> {
    /// It is cut at once, because the caller has a better way for such programs.
    AtOnce,
    /// It is cut when it is long, and shrinks too slowly to become negligible within the limits.
    WhenHopeless,
    /// It is cut when it is long. Some way before that, the work ends with a limit if `has_alternative` holds.
    WhenLong { has_alternative: &'a dyn Fn() -> bool },
}

/// Returns what one more cut may leave, after `cut` has been left.
pub fn allowance(cut: f64) -> f64 {
    (MOST_CUT - cut).max(MOST_CUT * 1e-12) / 16.0
}

/// Holds what is known of one loop's tail.
#[derive(Debug, Default)]
pub struct Tail {
    /// The loop is proved to have no end of states.
    pub unbounded: bool,
    /// This is the probability that was in it when that was last worked out.
    pub left: f64,
    /// Records the work so far and the number of templates, when the tail was first seen to be small enough.
    negligible: Option<(u64, usize)>,
}

impl Tail {
    pub fn is_negligible(&self) -> bool {
        self.negligible.is_some()
    }

    pub fn found_negligible<W>(&mut self, engine: &Engine<W>) {
        self.negligible = Some((engine.context.budget.work, engine.templates.len()));
    }

    /// Without a proof either way, a loop gets some time to end. It gets less if it keeps needing new templates:
    /// a counter that is more than added to and compared is the usual reason for a missing proof.
    pub fn is_cut<W>(&self, engine: &Engine<W>, rule: CutRule<'_>, depth: u64, bytes: u64) -> Result<bool, Fault> {
        const LEAST_PATIENCE: u64 = 20_000_000;
        let budget = &engine.context.budget;
        let used = budget.used(bytes);
        if let Some((work, templates)) = self.negligible {
            let patience = if engine.templates.len() > 2 * templates + 64 { 8 } else { 100 };
            let is_overdue = budget.work > work.saturating_mul(patience).saturating_add(LEAST_PATIENCE);
            return Ok(self.unbounded || is_overdue || used > 0.6);
        }
        let is_long = self.unbounded && depth >= LONG_TAIL.rounds && used >= LONG_TAIL.share;
        match rule {
            CutRule::AtOnce => Ok(self.unbounded),
            CutRule::WhenHopeless => {
                let used = used.max(depth as f64 / budget.control.limits.max_steps as f64);
                Ok(is_long && libm::log(self.left) > used * libm::log(allowance(0.0)))
            }
            CutRule::WhenLong { has_alternative } => {
                let is_deep = self.unbounded || depth >= LONG_TAIL.rounds / 4;
                if is_deep && used >= LONG_TAIL.share / 8.0 && has_alternative() {
                    return Err(Diagnostic::limit("this loop's tail is too long to follow").into());
                }
                Ok(is_long)
            }
        }
    }

    /// Looks for a path from one of `starts` that can be repeated for ever, each time to a new state.
    pub fn probe<W: Weight>(
        &mut self,
        engine: &mut Engine<W>,
        range: &Range<Pc>,
        starts: Vec<(Pc, Vec<i64>)>,
        steps: usize,
    ) -> Result<(), Fault> {
        for (site, start) in starts {
            self.unbounded = self.unbounded || has_pumping_path(engine, range, site, &start, steps)?;
        }
        Ok(())
    }
}

/// Fails if this many steps from one of `starts` prove that the program has no end of states.
pub fn check_bounded<W: Weight>(
    engine: &mut Engine<W>,
    starts: Vec<(Pc, Vec<i64>)>,
    steps: usize,
) -> Result<(), Fault> {
    let mut tail = Tail::default();
    tail.probe(engine, &(0..engine.context.plan.end()), starts, steps)?;
    if tail.unbounded {
        return Err(Diagnostic::limit("there is no end to the states, as a variable can grow without bound").into());
    }
    Ok(())
}

/// A path ends in a state that the start leads to, whose words follow the start's.
struct Path {
    site: Pc,
    words: Vec<Word>,
    /// Each word of the start has a bound, whose ends are closed where some step on the way has bounded them.
    bounds: Vec<Bound>,
}

fn has_pumping_path<W: Weight>(
    engine: &mut Engine<W>,
    range: &Range<Pc>,
    site: Pc,
    start: &[i64],
    steps: usize,
) -> Result<bool, Fault> {
    let words: Vec<Word> = start.iter().enumerate().map(|(input, &value)| Word::following(input, value)).collect();
    let mut paths = VecDeque::from([Path { site, words, bounds: vec![Bound::OPEN; start.len()] }]);
    let mut seen: FxHashSet<(Pc, Vec<Word>)> = FxHashSet::default();
    for _ in 0..steps {
        let Some(mut path) = paths.pop_front() else { break };
        let state: Vec<i64> = path.words.iter().map(|word| word.value).collect();
        let template = engine.template(path.site, &state)?;
        for (word, bound) in path.words.iter().zip(&template.bounds) {
            word.input().into_iter().for_each(|input| path.bounds[input] = path.bounds[input].and(*bound));
        }
        for group in
            template.branches.iter().flat_map(|branch| &branch.groups).filter(|group| range.contains(&group.site))
        {
            for (offset, _) in some_taps(&group.taps) {
                let follow = |word: Word| Word {
                    value: word.at(&state),
                    tag: word.input().map_or(word.tag, |at| path.words[at].tag),
                };
                let words: Vec<Word> = group.tapped(*offset).map(follow).collect();
                engine.context.budget.spend(100)?;
                if group.site == site && drifts(start, &words, &path.bounds) {
                    return Ok(true);
                } else if seen.len() < steps && seen.insert((group.site, words.clone())) {
                    paths.push_back(Path { site: group.site, words, bounds: path.bounds.clone() });
                }
            }
        }
    }
    Ok(false)
}

/// Picks the least tap, the greatest, and those that change the word least.
fn some_taps<W>(taps: &[(i64, W)]) -> impl Iterator<Item = &(i64, W)> {
    let middle = taps.partition_point(|(offset, _)| *offset < 0);
    let mut picks: Vec<usize> = vec![0, middle.saturating_sub(1), middle.min(taps.len() - 1), taps.len() - 1];
    picks.dedup();
    picks.into_iter().map(|index| &taps[index])
}

/// Says whether the same path can be taken from its end, and again from the end of that, without ever coming back.
fn drifts(start: &[i64], end: &[Word], bounds: &[Bound]) -> bool {
    let moved = |at: usize| end[at].value.saturating_sub(start[at]);
    let repeats = |at: usize| match end[at].input() {
        Some(input) if input == at => bounds[at].allows_drift(moved(at)),
        Some(input) => moved(at) == 0 && moved(input) == 0,
        None => moved(at) == 0,
    };
    (0..start.len()).all(repeats) && (0..start.len()).any(|at| moved(at) != 0)
}
