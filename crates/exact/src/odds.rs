//! Computes the exact distribution of a program's result.
//!
//! Probability is pushed through the program, and a tail without an end is cut. Where that leaves a figure in doubt and
//! the result is a running total, the figure comes from the chain that has the total as its reward.

use crate::budget::Budget;
use crate::distribution::Distribution;
use crate::numbers::Weight;
use crate::prepared::{Prepared, Purpose, optimised, projected};
use crate::reach::UNBOUNDED;
use crate::rewards::{Moments, RewardChain, RewardModel};
use crate::tail::{CutRule, LONG_TAIL, MOST_CUT};
use crate::{Figure, Odds, Outcome, Precision};
use dashu_int::UBig;
use std::cell::OnceCell;
use std::ops::Range;
use theorycraft_ir::{Control, Diagnostic, Num, Oracle, Program, Severity, Shape};

pub const SAMPLE_INSTEAD: &str = "`sim` gives the same answer sampled, at any size";
/// This is the limit on states for work in big fractions that doubles could stand in for.
pub(crate) const STATES_IN_FRACTIONS: u64 = 300_000;

/// Holds a program made ready once, to be run for many argument lists, from any thread. A `Choose` takes `advised`.
#[derive(Debug)]
pub struct Exact(pub(crate) Prepared);

/// Holds a chain that has been explored, and what it says of the total.
struct SolvedChain {
    model: RewardModel,
    chain: RewardChain<f64>,
    moments: Moments,
}

impl Exact {
    /// Takes a program as lowered.
    pub fn new(program: &Program) -> Exact {
        Exact::of_optimised(optimised(program))
    }

    /// Works as [`Exact::new`] does, for a result cut down to the given scalars (none, for the tallies alone). States
    /// that differ only in the other scalars merge, so this can be far cheaper.
    pub fn of_scalars(program: &Program, scalars: Range<usize>) -> Exact {
        Exact::of_optimised(projected(program, scalars))
    }

    pub(crate) fn of_optimised(program: Program) -> Exact {
        Exact(Prepared::new(program, Purpose::MarkovChain))
    }

    /// An unbounded tail that shrinks too slowly for the limits gives a `cut` above 1e-18, and not an error.
    pub fn odds(
        &self,
        args: &[Num],
        precision: Precision,
        oracle: &dyn Oracle,
        control: &Control,
    ) -> Result<Odds, Diagnostic> {
        let remedy = match precision {
            Precision::Doubles => SAMPLE_INSTEAD,
            Precision::Fractions => {
                "without --fractions this takes less, and `sim` gives the answer sampled, at any size"
            }
        };
        Computation { precision, oracle, control, remedy }.odds(self, args)
    }
}

/// Says how a program is to be worked out.
#[derive(Clone, Copy)]
pub(crate) struct Computation<'a> {
    pub precision: Precision,
    pub oracle: &'a dyn Oracle,
    pub control: &'a Control,
    /// This is the hint for work that passes a limit.
    pub remedy: &'a str,
}

/// Work that passes a limit gives nothing.
pub(crate) fn if_affordable<T>(outcome: Result<T, Diagnostic>) -> Result<Option<T>, Diagnostic> {
    match outcome {
        Err(error) if error.severity == Severity::Limit => Ok(None),
        outcome => outcome.map(Some),
    }
}

impl Computation<'_> {
    /// Pushes probability from the program's start to its end.
    pub fn forward(self, exact: &Exact, args: &[Num], rule: CutRule<'_>) -> Result<Odds, Diagnostic> {
        let Computation { oracle, control, remedy, .. } = self;
        exact.0.run(|plan| match self.precision {
            Precision::Doubles => Ok(Distribution::<f64>::new(plan, args, rule, oracle, control, remedy)?.into_odds()),
            Precision::Fractions => {
                Ok(Distribution::<UBig>::new(plan, args, rule, oracle, control, remedy)?.into_odds())
            }
        })
    }

    pub fn odds(self, exact: &Exact, args: &[Num]) -> Result<Odds, Diagnostic> {
        if args.is_empty() {
            return self.closed_odds(exact);
        }
        match self.forward(exact, args, CutRule::AtOnce)? {
            odds if odds.cut <= MOST_CUT && !odds.is_in_doubt() => Ok(odds),
            _ => self.closed_odds(&Exact::of_optimised(exact.0.specialised(args))),
        }
    }

    /// Computes the odds of a program without parameters.
    fn closed_odds(self, exact: &Exact) -> Result<Odds, Diagnostic> {
        const LEAST_STATES_OF_A_TRIAL: u64 = 200_000;
        let program = &exact.0.optimised;
        let is_single = program.result.width() == 1;
        let trial = self.control.within_states((self.control.limits.max_states / 16).max(LEAST_STATES_OF_A_TRIAL));
        let tried = OnceCell::new();
        // An error is left for the forward pass, which meets it too.
        let solved =
            || tried.get_or_init(|| Computation { control: &trial, ..self }.solved(program).ok().flatten()).as_ref();
        let is_long = || solved().is_some_and(SolvedChain::has_long_tail);
        let has_alternative = || {
            self.precision == Precision::Doubles
                && is_long()
                && (!is_single || solved().is_some_and(|solved| solved.chain.never_falls()))
        };
        let mut odds = match self.forward(exact, &[], CutRule::WhenLong { has_alternative: &has_alternative }) {
            Err(error) if error.severity == Severity::Limit && is_long() => Odds::unknown(program),
            odds => odds?,
        };
        // A chain that is explored only for the sake of a fraction is of no use unless it is small.
        let wants_fraction =
            odds.cut > 0.0 && self.precision == Precision::Fractions && odds.states <= STATES_IN_FRACTIONS;
        let solved = match is_single && (odds.is_in_doubt() || wants_fraction) {
            true if solved().is_none() && odds.is_in_doubt() => if_affordable(self.solved(program))?.flatten(),
            true => tried.into_inner().flatten(),
            false => None,
        };
        // In a chain that has been solved, every run ends.
        if odds.cut > MOST_CUT && program.result.width() > 0 && (solved.is_none() || !odds.tallies.is_empty()) {
            self.add_tallies(program, &mut odds)?;
        }
        solved.map(|solved| self.complete(&mut odds, solved)).transpose()?;
        Ok(odds)
    }

    /// Solves the reward chain of the first scalar that has one.
    fn solved(self, program: &Program) -> Result<Option<SolvedChain>, Diagnostic> {
        const MOST_TRIED: usize = 16;
        let leaves = program.result.leaves("").into_iter().enumerate();
        let mut numbers = leaves.filter(|(_, (_, shape))| matches!(shape, Shape::Int | Shape::Num)).take(MOST_TRIED);
        let Some(model) = numbers.find_map(|(at, _)| RewardModel::new(&projected(program, at..at + 1))) else {
            return Ok(None);
        };
        Ok(self.moments::<f64>(&model)?.map(|(chain, moments)| SolvedChain { model, chain, moments }))
    }

    fn moments<W: Weight>(self, model: &RewardModel) -> Result<Option<(RewardChain<W>, Moments)>, Diagnostic> {
        let chain = model.explore::<W>(self.oracle, self.control)?;
        let moments = chain.moments(&mut Budget::new(self.control)).map_err(Diagnostic::from)?;
        Ok(moments.map(|moments| (chain, moments)))
    }

    /// Returns the moments in big fractions, if they are wanted or needed and that is cheap, and otherwise as they are.
    fn refined(self, model: &RewardModel, moments: Moments) -> Result<Moments, Diagnostic> {
        if self.precision == Precision::Doubles && !moments.has_cancelled() {
            return Ok(moments);
        }
        let control = &self.control.within_states(STATES_IN_FRACTIONS);
        Ok(if_affordable(Computation { control, ..self }.moments::<UBig>(model))?
            .flatten()
            .map_or(moments, |found| found.1))
    }

    /// Returns the mean and variance of a running total, if the result is one.
    pub fn total_moments(self, exact: &Exact) -> Result<Option<Moments>, Diagnostic> {
        self.solved(&exact.0.optimised)?
            .map(|SolvedChain { model, moments, .. }| self.refined(&model, moments))
            .transpose()
    }

    /// Puts in what the chain knows better.
    fn complete(self, odds: &mut Odds, SolvedChain { model, chain, moments }: SolvedChain) -> Result<(), Diagnostic> {
        if self.precision == Precision::Doubles && odds.cut > MOST_CUT && chain.never_falls() {
            let totals =
                if_affordable(chain.totals(&mut Budget::new(self.control)).map_err(Diagnostic::from))?.flatten();
            if let Some(totals) = totals.filter(|totals| totals.unlisted.is_none_or(|(cut, _)| cut <= odds.cut + 1e-9))
            {
                let outcome = |(total, p): (Num, f64)| Outcome { scalars: vec![total], p: Figure::about(p) };
                odds.outcomes = totals.listed.into_iter().map(outcome).collect();
                odds.cut = totals.unlisted.map_or(0.0, |(cut, _)| cut.clamp(f64::MIN_POSITIVE, 1.0));
                odds.cut_ranges =
                    totals.unlisted.map(|(_, least)| [least.to_f64(), f64::INFINITY]).into_iter().collect();
                odds.coarse = totals.coarse;
            }
        }
        let Moments { mean, variance, .. } = self.refined(&model, moments)?;
        (odds.means, odds.variances, odds.is_from_chain) = (vec![mean], vec![variance], true);
        odds.states = odds.states.max(chain.states());
        Ok(())
    }

    /// Without the result, the states may have an end. The tallies and the endless runs are then known in full.
    fn add_tallies(self, program: &Program, odds: &mut Odds) -> Result<(), Diagnostic> {
        let exact = &Exact::of_scalars(program, 0..0);
        let rule = if odds.tallies.is_empty() { CutRule::AtOnce } else { CutRule::WhenHopeless };
        let whole = if_affordable(self.forward(exact, &[], rule))?;
        if let Some(whole) = whole.filter(|whole| whole.cut <= MOST_CUT) {
            let endless = (whole.never_ends.value - odds.never_ends.value).max(0.0);
            odds.cut = (odds.cut - endless).max(f64::MIN_POSITIVE);
            (odds.tallies, odds.never_ends, odds.may_never_end) =
                (whole.tallies, whole.never_ends, whole.may_never_end);
        }
        Ok(())
    }
}

impl SolvedChain {
    /// Says whether the forward pass looks like needing more rounds than it would be given. A geometric tail takes 41
    /// standard deviations to fall to 1e-18.
    fn has_long_tail(&self) -> bool {
        let Moments { mean, variance, payments } = &self.moments;
        let spread = (variance.value.sqrt() / mean.value.abs()).min(1.0);
        payments * (1.0 - libm::log(MOST_CUT) * spread) >= LONG_TAIL.rounds as f64
    }
}

impl Odds {
    /// Returns the odds of a program none of whose runs has been followed.
    fn unknown(program: &Program) -> Odds {
        let width = program.result.width();
        let unknown = Figure { bounds: Some(UNBOUNDED), ..Figure::default() };
        Odds {
            means: vec![unknown.clone(); width],
            variances: vec![unknown.clone(); width],
            tallies: vec![unknown; program.tallies.len()],
            cut: 1.0,
            cut_ranges: vec![UNBOUNDED; width],
            ..Odds::default()
        }
    }
}
