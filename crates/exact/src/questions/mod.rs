//! Answers `mean(e)` and its kin, and remembers the answers.

mod call;

use crate::{Exact, Outcome, Precision};
use call::{PreparedQuestion, QuestionCall};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use theorycraft_ir::{BigRatio, Control, Diagnostic, Num, Oracle, Program, Question, Severity, with_stack};

const MOST_QUESTIONS: usize = 1 << 10;
const MOST_ANSWERS: usize = 1 << 18;

/// Answers questions, and remembers a bounded number of programs and answers. Make one with `default()`.
#[derive(Debug, Default)]
pub struct Questions(Mutex<Cache>);

#[derive(Debug, Default)]
struct Cache {
    /// Questions are keyed by address. Holding a question keeps its address from being used again.
    questions: FxHashMap<usize, CachedQuestion>,
    answers: usize,
}

#[derive(Debug)]
struct CachedQuestion {
    _question: Arc<Question>,
    prepared: Arc<PreparedQuestion>,
    answers: FxHashMap<Box<[Num]>, Answer>,
}

/// An error is remembered too: a program that fails is tried again, which would double the work for each nested
/// question.
type Answer = Result<Num, Box<Diagnostic>>;

impl Questions {
    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, question: &Arc<Question>, prepared: Arc<PreparedQuestion>, args: &[Num], answer: Answer) {
        let mut cache = self.cache();
        if cache.answers >= MOST_ANSWERS {
            *cache = Cache::default();
        } else if cache.questions.len() >= MOST_QUESTIONS {
            // Those being worked out stay, or deeply nested questions would wipe the answers of the outermost.
            cache.questions.retain(|_, known| Arc::strong_count(&known.prepared) > 1);
        }
        cache.answers += 1 + args.len() / 4;
        let fresh = || CachedQuestion { _question: question.clone(), prepared, answers: FxHashMap::default() };
        cache.questions.entry(Arc::as_ptr(question).addr()).or_insert_with(fresh).answers.insert(args.into(), answer);
    }
}

impl Oracle for Questions {
    fn faces(&self, die: &Program, control: &Control) -> Result<Option<Vec<(Num, BigRatio)>>, Diagnostic> {
        let odds = Exact::new(die).odds(&[], Precision::Fractions, self, &control.part(control.limits))?;
        let face = |Outcome { scalars, p }: Outcome| {
            let rounded = || Num::double(p.value).map(Num::to_big).unwrap_or_default();
            (scalars[0], p.fraction.clone().unwrap_or_else(rounded))
        };
        Ok((odds.cut == 0.0 && !odds.may_never_end).then(|| odds.outcomes.into_iter().map(face).collect()))
    }

    fn answer(&self, question: &Arc<Question>, args: &[Num], control: &Control) -> Result<Num, Diagnostic> {
        if let Some(advisor) = &question.advisor {
            return advisor.advise(args).map_err(|message| Diagnostic::error(question.span, message));
        }
        let recall = |known: &CachedQuestion| (known.answers.get(args).cloned(), known.prepared.clone());
        let known = self.cache().questions.get(&Arc::as_ptr(question).addr()).map(recall);
        let prepared = match known {
            Some((Some(answer), _)) => return answer.map_err(|fault| *fault),
            Some((None, prepared)) => prepared,
            None => Arc::new(PreparedQuestion::new(question)),
        };
        let call = QuestionCall { question, args, oracle: self, control: &control.part(control.limits) };
        // The question's program may ask further questions, which come back here.
        let answer = with_stack(|| call.answer(&prepared))
            .map_err(|fault| Diagnostic { span: fault.span.or(Some(question.span)), ..fault });
        if !answer.as_ref().is_err_and(|fault| fault.severity != Severity::Error) {
            self.remember(question, prepared, args, answer.clone().map_err(Box::new));
        }
        answer
    }
}
