//! The codes for one program, from the boldest to the surest.
//!
//! Scaled code bets that its numerators fit. Where runs keep losing that bet, the next tier leaves the operations
//! that failed to general arithmetic. The last tier is not scaled at all. Every tier gives the same answers.

use crate::code::Code;
use crate::frame::WORDS_IN_A_NUM;
use std::sync::OnceLock;
use theorycraft_ir::{BinaryOp, Instr, Kind, Num, Program, Slot, SlotInfo, Span};
use theorycraft_optimizer::scale_except;

/// The most operations that are left unscaled one by one.
const MOST_LESSONS: usize = 24;

pub(crate) struct Tier {
    /// `None` where no code can be made.
    pub code: Option<Code>,
    /// The scaled program, and the places that it leaves unscaled.
    bet: Option<(Program, Vec<Span>)>,
    next: OnceLock<Box<Tier>>,
}

impl Tier {
    /// `program` is optimised.
    pub fn first(program: &Program) -> Tier {
        Tier::new(program, bet(program, Vec::new()))
    }

    fn new(program: &Program, bet: Option<(Program, Vec<Span>)>) -> Tier {
        let code: Option<Code> = match &bet {
            Some((scaled, _)) => Code::new(scaled, 1),
            None => Code::new(program, WORDS_IN_A_NUM),
        };
        Tier { code, bet, next: OnceLock::new() }
    }

    /// A tier that copes with a run that this one gave up on, or this one if it is the last.
    /// `fails_at` replays that run in a scaled program, with the given arguments.
    pub fn next(
        &self,
        program: &Program,
        args: &[Num],
        mut fails_at: impl FnMut(&Program, &[Num]) -> Option<Span>,
    ) -> &Tier {
        let Some((scaled, unscaled)) = &self.bet else { return self };
        let words: Vec<Num> = args.iter().flat_map(|arg| arg.words()).map(Num::int).collect();
        let mut learn = || -> Option<(Program, Vec<Span>)> {
            let (mut place, mut unscaled): (Span, Vec<Span>) = (fails_at(scaled, &words)?, unscaled.clone());
            while !unscaled.contains(&place) && unscaled.len() < MOST_LESSONS {
                unscaled.push(place);
                let (scaled, _) = bet(program, unscaled.clone())?;
                let Some(next_place) = fails_at(&scaled, &words) else { return Some((scaled, unscaled)) };
                place = next_place;
            }
            None
        };
        self.next.get_or_init(|| Box::new(Tier::new(program, learn())))
    }
}

fn bet(program: &Program, unscaled: Vec<Span>) -> Option<(Program, Vec<Span>)> {
    scale_except(&with_word_params(program), &unscaled).zip(Some(unscaled))
}

/// The program with a parameter for each word of its arguments, so that a `Num` among them can be scaled.
/// A double has 0 for its second word, and so loses the bet.
fn with_word_params(program: &Program) -> Program {
    let mut split: Program = program.clone();
    for to in std::mem::take(&mut split.params) {
        let [top, bottom] = [0, 1].map(|word| Slot(split.slots.len() as u32 + word));
        split.slots.extend(vec![SlotInfo { kind: Kind::Int, name: None }; WORDS_IN_A_NUM]);
        split.params.extend([top, bottom]);
        let (left, right) = (top.into(), bottom.into());
        let join: Instr = match program.slots[to.index()].kind {
            Kind::Int => Instr::Copy { to, from: left },
            Kind::Num => Instr::Binary { to, op: BinaryOp::Div, kind: Kind::Num, left, right, span: Span::default() },
        };
        split.blocks[0].instrs.insert(0, join);
    }
    split
}
