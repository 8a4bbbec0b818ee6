//! One run in the reference interpreter, with its log.

use crate::report::{Cell, Format, LogKind, LogLine, whole};
use crate::{Control, Place, Rules};
use std::collections::HashMap;
use theorycraft_ir::{BlockId, Diagnostic, Instr, Machine, Num, Pause, Program, Rng, Roll, Span};

/// A longer log loses its middle.
const MOST_LINES: usize = 20_000;

/// Where a run has come to rest.
pub(crate) enum Stop {
    Choice { site: usize, advised: i64, view: Vec<Option<Num>> },
    Done(Vec<Num>),
}

pub(crate) struct Run<'a> {
    program: &'a Program,
    pub rng: Rng,
    pub machine: Machine,
    /// Where the last choice began, unless its options have been rolled since.
    choice_start: Option<(BlockId, usize)>,
    pub log: Log<'a>,
}

impl<'a> Run<'a> {
    /// `program` keeps its log and its choices open.
    pub fn new(rules: &'a Rules, program: &'a Program, rng: Rng) -> Run<'a> {
        Run { program, rng, machine: Machine::new(program, &[]), choice_start: None, log: Log::new(rules) }
    }

    pub fn advance(&mut self, control: &Control) -> Result<Stop, Diagnostic> {
        loop {
            match self.machine.advance(self.program, &**self.log.rules.oracle(), control)? {
                Pause::Roll { roll, span } => {
                    let outcome: i64 = self.rng.roll(&roll);
                    self.log.roll(&roll, outcome, span);
                    self.machine.resume(outcome);
                    self.choice_start = None;
                }
                Pause::Emit { event: Instr::BEFORE_CHOICE, .. } => self.choice_start = Some(self.machine.place()),
                Pause::Emit { event, args } => {
                    self.log.push(LogKind::Say, self.program.messages[event].render(&args), None)
                }
                Pause::Choose { site, advised, view } => return Ok(Stop::Choice { site, advised, view }),
                Pause::Done(result) => return Ok(Stop::Done(result)),
            }
        }
    }

    /// Changes a scalar in view, so that the choice comes again. There is nothing if it cannot be changed here.
    pub fn edit(&mut self, scalar: usize, value: Num, words: String) -> Option<()> {
        self.machine.edit(self.machine.slot_in_view(self.program, scalar)?, value, self.choice_start?);
        self.log.push(LogKind::Choice, words, None);
        Some(())
    }

    /// Takes the offer that has this key.
    pub fn choose(&mut self, site: usize, key: i64) {
        let site = &self.program.sites[site];
        if let Some(offer) = self.machine.offers().iter().find(|offer| offer.key == key) {
            let text: String = format!("{}: {}", site.label.words(), site.option.decode(&offer.value).words());
            self.log.push(LogKind::Choice, text, Some(site.span));
        }
        self.machine.resume(key);
    }
}

pub(crate) struct Log<'a> {
    rules: &'a Rules,
    lines: Vec<LogLine>,
    /// How many lines are missing after the first half.
    dropped: usize,
    places: HashMap<Span, String>,
}

impl<'a> Log<'a> {
    pub fn new(rules: &'a Rules) -> Log<'a> {
        Log { rules, lines: Vec::new(), dropped: 0, places: HashMap::new() }
    }

    pub fn roll(&mut self, roll: &Roll<Num>, outcome: i64, span: Span) {
        let text: String = match roll {
            Roll::Uniform { low, high } => format!("uniform({low}, {high}) gives {outcome}"),
            Roll::Dice { count: Num::ONE, sides } => format!("d{sides} gives {outcome}"),
            Roll::Dice { count, sides } => format!("{count}d{sides} gives {outcome}"),
            Roll::Keep { highest, keep, count, sides } => {
                format!("{} {keep} of {count}d{sides} gives {outcome}", if *highest { "highest" } else { "lowest" })
            }
            Roll::Chance { odds, out_of } => {
                let p: f64 = (odds.to_f64() / *out_of as f64).clamp(0.0, 1.0);
                format!("chance({}) gives {}", Cell::number(p, Format::Percent).text, outcome != 0)
            }
            Roll::Binomial { count, odds } => format!("binomial({count}, {odds}) gives {outcome}"),
            Roll::Hypergeometric { count, copies, size } => {
                format!("{outcome} of {copies} copies are among {count} cards of {size}")
            }
            Roll::Weighted(weights) => format!("weighted gives arm {} of {}", outcome + 1, weights.len()),
        };
        self.push(LogKind::Roll, text, Some(span));
    }

    fn push(&mut self, kind: LogKind, text: String, span: Option<Span>) {
        let describe = |&span: &Span| -> String { Place::new(span, &self.rules.compiler().sources()).to_string() };
        let place: Option<String> = span.map(|span| self.places.entry(span).or_insert_with_key(describe).clone());
        if self.lines.len() == MOST_LINES {
            self.dropped += self.lines.drain(MOST_LINES / 2..MOST_LINES * 3 / 4).count();
        }
        let yours = kind == LogKind::Say
            && match text.split([' ', '\'', '’']).next() {
                Some("") => self.lines.iter().rfind(|line| line.kind != LogKind::Roll).is_some_and(|line| line.yours),
                word => matches!(word, Some("You" | "Your")),
            };
        self.lines.push(LogLine { kind, text, place, yours, step: None });
    }

    /// Notes which of a turn's steps the last line is.
    pub fn mark_step(&mut self, step: usize) {
        if let Some(line) = self.lines.last_mut() {
            line.step = Some(step);
        }
    }

    pub fn into_lines(mut self) -> Vec<LogLine> {
        if self.dropped > 0 {
            let text: String = format!("({} lines are left out here)", whole(self.dropped));
            let gap = LogLine { kind: LogKind::Say, text, place: None, yours: false, step: None };
            self.lines.insert(MOST_LINES / 2, gap);
        }
        self.lines
    }
}
