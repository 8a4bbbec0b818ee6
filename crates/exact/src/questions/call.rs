//! Works out one question.

use crate::distribution::Distribution;
use crate::numbers::Weight;
use crate::odds::{Computation, STATES_IN_FRACTIONS, if_affordable};
use crate::prepared::optimised;
use crate::tail::CutRule;
use crate::{Exact, Expectation, Figure, Mdp, Means, Measure, Objective, Odds, Precision, Questions};
use dashu_base::{SquareRoot, UnsignedAbs};
use dashu_int::UBig;
use std::sync::Arc;
use theorycraft_ir::{ArithmeticError, BigRatio, Control, Diagnostic, Num, Oracle, Question, QuestionKind, Shape};

const ASK_LESS: &str = "a question is always worked out exactly; to sample it, give its expression to `sim`";

/// Holds a question's program, made ready once.
#[derive(Debug)]
pub enum PreparedQuestion {
    Mean(Expectation),
    Distribution(Exact),
    /// An MDP is explored afresh for each list of arguments.
    Best,
}

impl PreparedQuestion {
    pub fn new(question: &Question) -> PreparedQuestion {
        let program = optimised(&question.program);
        match question.kind {
            QuestionKind::Mean => PreparedQuestion::Mean(Expectation::of_optimised(program)),
            QuestionKind::BestMean => PreparedQuestion::Best,
            _ => PreparedQuestion::Distribution(Exact::of_optimised(program)),
        }
    }
}

/// Holds one question with its arguments. It is worked out in big fractions if its states have an end, and else in
/// doubles.
#[derive(Clone, Copy)]
pub struct QuestionCall<'a> {
    pub question: &'a Question,
    pub args: &'a [Num],
    pub oracle: &'a dyn Oracle,
    pub control: &'a Control,
}

impl<'a> QuestionCall<'a> {
    pub fn answer(self, ready: &PreparedQuestion) -> Result<Num, Diagnostic> {
        match (ready, self.question.kind) {
            (PreparedQuestion::Best, _) => self.best_mean(),
            (PreparedQuestion::Mean(expectation), _) => self.mean(expectation),
            (PreparedQuestion::Distribution(exact), QuestionKind::Stddev) => self.stddev(exact),
            (PreparedQuestion::Distribution(exact), QuestionKind::Quantile) => self.quantile(exact),
            (PreparedQuestion::Distribution(exact), _) => self.extreme(exact),
        }
    }

    fn mean(self, expectation: &Expectation) -> Result<Num, Diagnostic> {
        let QuestionCall { args, control, .. } = self;
        let in_fractions = |control| {
            expectation.cut_by(CutRule::AtOnce, args, Computation { control, ..self.work(Precision::Fractions) })
        };
        // The fractions of a chain can grow far past what a `Num` holds, so they are not worth a long wait.
        let small = control.within_states(STATES_IN_FRACTIONS);
        let exact =
            if expectation.has_reward() { if_affordable(in_fractions(&small))? } else { Some(in_fractions(control)?) };
        let Means { scalar, may_never_end, .. } = match exact {
            Some(means) if means.cut == 0.0 => means,
            Some(_) if !args.is_empty() => {
                return QuestionCall { args: &[], ..self }.mean(&expectation.specialised(args));
            }
            _ => expectation.cut_by(CutRule::WhenHopeless, args, self.work(Precision::Doubles))?,
        };
        self.check_ends(may_never_end)?;
        self.check_known(&scalar)?;
        self.number(scalar.fraction.as_ref().map_or(Num::double(scalar.value), Num::from_big))
    }

    fn best_mean(self) -> Result<Num, Diagnostic> {
        let program = &self.question.program;
        let measure = if matches!(program.result, Shape::Bool) { Measure::Chance(0) } else { Measure::Number(0) };
        let (objective, oracle) = (Objective { measure, maximise: true }, Arc::new(Questions::default()));
        let solution = Mdp::new(program, self.args, &objective, oracle, self.control)?.solve_game(self.control)?;
        if !solution.is_tight {
            return Err(
                Diagnostic::limit("the best play here has only bounds, and no exact value").hint("`solve` gives them")
            );
        }
        self.number(Num::double(solution.value))
    }

    fn stddev(self, exact: &Exact) -> Result<Num, Diagnostic> {
        let odds = self.distribution::<UBig>(exact)?;
        self.check_ends(odds.never_ends.is_some())?;
        let variance = if odds.cut.is_none() {
            let mean = odds.moment(0, 1).unwrap_or_default();
            let variance = (odds.moment(0, 2).unwrap_or_default() - &mean * &mean).max(BigRatio::ZERO);
            Figure::exactly(variance, odds.is_exact && !odds.has_doubles(0))
        } else {
            let exact = &Exact::of_optimised(exact.0.specialised(self.args));
            match if_affordable(self.work(Precision::Fractions).total_moments(exact))?.flatten() {
                Some(moments) => moments.variance,
                None => {
                    let mut odds = self.work(Precision::Doubles).forward(exact, &[], CutRule::WhenHopeless)?;
                    self.check_ends(odds.may_never_end)?;
                    odds.variances.pop().unwrap_or_else(|| variance_of(&odds))
                }
            }
        };
        self.check_known(&variance)?;
        let root = variance.fraction.as_ref().and_then(exact_root);
        self.number(root.as_ref().map_or(Num::double(variance.value.sqrt()), Num::from_big))
    }

    fn quantile(self, exact: &Exact) -> Result<Num, Diagnostic> {
        let level = self.args.last().copied().unwrap_or(Num::ZERO);
        let odds = self.distribution::<UBig>(exact)?;
        self.check_ends(odds.never_ends.is_some())?;
        if odds.cut.is_none() || !(0.0..=1.0).contains(&level.to_f64()) {
            return quantile(self.question, &odds, level);
        }
        let odds = self.work(Precision::Doubles).odds(exact, self.args)?;
        self.check_ends(odds.never_ends.value > 0.0)?;
        odds.quantile(level.to_f64()).ok_or_else(|| self.unbounded())
    }

    fn extreme(self, exact: &Exact) -> Result<Num, Diagnostic> {
        let odds = self.work(Precision::Doubles).forward(
            exact,
            self.args,
            CutRule::WhenLong { has_alternative: &|| false },
        )?;
        self.check_ends(odds.may_never_end)?;
        let [low, high] = odds.cut_ranges.first().copied().unwrap_or([f64::INFINITY, f64::NEG_INFINITY]);
        let mut values = odds.outcomes.iter().map(|outcome| outcome.scalars[0]);
        let found = match self.question.kind {
            QuestionKind::Least => values.next().filter(|least| least.to_f64() <= low),
            _ => values.next_back().filter(|most| most.to_f64() >= high),
        };
        found.ok_or_else(|| self.unbounded())
    }

    fn work(self, precision: Precision) -> Computation<'a> {
        Computation { precision, oracle: self.oracle, control: self.control, remedy: ASK_LESS }
    }

    fn distribution<W: Weight>(self, exact: &Exact) -> Result<Distribution<W>, Diagnostic> {
        exact.0.run(|plan| Distribution::new(plan, self.args, CutRule::AtOnce, self.oracle, self.control, ASK_LESS))
    }

    fn number(self, answer: Result<Num, ArithmeticError>) -> Result<Num, Diagnostic> {
        answer.map_err(|error| error.at(self.question.span))
    }

    fn check_ends(self, may_never_end: bool) -> Result<(), Diagnostic> {
        let Question { kind, program, span, .. } = self.question;
        let is_chance = matches!((kind, &program.result), (QuestionKind::Mean | QuestionKind::Stddev, Shape::Bool));
        if may_never_end && !is_chance {
            return Err(Diagnostic::error(*span, "this question has no answer, as its expression may never end")
                .hint("`odds` tells how often it does not"));
        }
        Ok(())
    }

    fn check_known(self, figure: &Figure) -> Result<(), Diagnostic> {
        let message =
            "this question's expression has an endless tail, and the part that was cut could change the answer";
        figure.bounds.map_or(Ok(()), |_| Err(Diagnostic::limit(message).hint(ASK_LESS)))
    }

    fn unbounded(self) -> Diagnostic {
        Diagnostic::error(
            self.question.span,
            "this question has no exact answer, as its expression has an unbounded tail",
        )
        .hint("give the loop a limit, or ask for `mean`, `stddev` or `prob`")
    }
}

fn variance_of(odds: &Odds) -> Figure {
    let terms = odds.outcomes.iter().map(|it| (it.scalars[0].to_f64() - odds.means[0].value).powi(2) * it.p.value);
    Figure::about(terms.sum())
}

/// Returns the least value whose cumulative probability reaches `level`.
fn quantile(question: &Question, odds: &Distribution<UBig>, level: Num) -> Result<Num, Diagnostic> {
    let (top, bottom) = UBig::of_num(level);
    let (needed, mut reached) = (top * &odds.total, UBig::ZERO);
    let reaches = |(_, weight): &&(Vec<Num>, UBig)| -> bool {
        reached += weight * &bottom;
        reached >= needed
    };
    let found = odds.outcomes.iter().find(reaches).filter(|_| level.signum() >= 0);
    found.map(|(scalars, _)| scalars[0]).ok_or_else(|| {
        Diagnostic::error(question.span, format!("a quantile's level must be from 0 to 1, but is {level}"))
            .hint("for the median, write `50%`")
    })
}

fn exact_root(square: &BigRatio) -> Option<BigRatio> {
    let root = BigRatio::from_parts(square.numerator().unsigned_abs().sqrt().into(), square.denominator().sqrt());
    (&root * &root == *square).then_some(root)
}
