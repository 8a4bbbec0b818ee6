//! Lowers a whole `choose`: gives each part to its side, and puts the parts of one moment in order.
//!
//! Open choices come before fixed ones, so that no solver sees what a fixed strategy has rolled. Otherwise the goal's
//! own side comes first.

use super::loops::Keys;
use super::pools::{ONE, ZERO};
use super::{Flow, Halt, Lowerer, Mode};
use crate::items::CheckedList;
use crate::typed::{Choice, Node};
use crate::types::Type;
use indexmap::IndexSet;
use std::sync::Arc;
use theorycraft_ir::strategy::ChoiceName;
use theorycraft_ir::{BinaryOp, Diagnostic, Instr, Kind, Operand, Span, Template, TemplatePart, Turn};

/// A `choose` that was met, for one of the two camps.
pub struct MetChoice {
    pub name: ChoiceName,
    pub is_opposing: bool,
    pub has_side: bool,
    /// A strategy covers it.
    pub is_guided: bool,
    by_bare_lines: bool,
    span: Span,
}

/// The names of the choices that take their first legal option.
pub fn unguided<'a>(choices: impl IntoIterator<Item = &'a MetChoice>) -> Vec<String> {
    let places = choices.into_iter().filter(|choice| !choice.is_guided).map(|it| (it.span, it.name.to_string()));
    places.collect::<IndexSet<_>>().into_iter().map(|(_, name)| name).collect()
}

impl Mode {
    pub(super) fn is_open(&self, is_opposing: bool) -> bool {
        self.open_choices && if is_opposing { self.opponent.is_none() } else { !self.fixes_own_side }
    }
}

struct Part<'a> {
    choice: &'a Arc<Choice>,
    keys: Keys,
    /// Whether it is the own side's, and whether it is the others'.
    belongs: [Operand; 2],
    key: Operand,
}

impl Lowerer<'_> {
    pub(super) fn choose(&mut self, choices: &[Arc<Choice>]) -> Flow<()> {
        if self.out.mode.keep_log && self.out.mode.open_choices {
            self.out.builder.push(Instr::Emit { event: Instr::BEFORE_CHOICE, args: Vec::new() });
        }
        let mut parts: Vec<_> = choices.iter().map(|choice| self.choice_part(choice)).collect::<Flow<_>>()?;
        let camps = if self.out.mode.fixes_own_side { [true, false] } else { [false, true] };
        let order: Vec<_> = camps.into_iter().flat_map(|camp| (0..parts.len()).map(move |at| (camp, at))).collect();
        let is_contested = self.out.mode.is_open(false) && self.out.mode.is_open(true);
        for (place, &(is_opposing, at)) in order.iter().enumerate() {
            let Part { choice, ref keys, belongs, key } = parts[at];
            let span = choice.options.span;
            let later = order[place + 1..].iter().filter(|later| is_contested && later.1 != at);
            let later: Vec<_> = later.map(|&(camp, at)| parts[at].belongs[usize::from(camp)]).collect();
            let has_sequel = self.fold(BinaryOp::Or, Kind::Int, &later, span).unwrap_or(ZERO);
            let picked =
                self.fork(belongs[usize::from(is_opposing)], &Type::Int, |lowerer, is_its_turn| match is_its_turn {
                    true => lowerer.fork(has_sequel, &Type::Int, |lowerer, has_sequel| {
                        Ok(vec![lowerer.pick(choice, keys, Turn { is_opposing, has_sequel })?])
                    }),
                    false => Ok(vec![key]),
                })?;
            parts[at].key = picked[0];
        }
        for part in &parts {
            let options = &part.choice.options;
            let chosen = self.value_at(&part.keys, part.key, options.span)?;
            self.log_fixed_choice(part, &chosen)?;
            self.define(&options.variable, chosen);
        }
        Ok(())
    }

    fn choice_part<'a>(&mut self, choice: &'a Arc<Choice>) -> Flow<Part<'a>> {
        let (span, own) = (choice.options.span, Operand::int(self.out.mode.own_side));
        let side = choice.side.as_ref().map_or(Ok(ZERO), |side| self.scalar(side))?;
        let belongs =
            [BinaryOp::Equal, BinaryOp::NotEqual].map(|op| self.out.builder.binary(op, Kind::Int, side, own, span));
        Ok(Part { choice, keys: self.keys(&choice.options.domain, span)?, belongs, key: ZERO })
    }

    /// A choice that is not open leaves no line in the log by itself.
    fn log_fixed_choice(&mut self, part: &Part<'_>, chosen: &[Operand]) -> Flow<()> {
        if !self.out.mode.keep_log || self.out.mode.opponent.is_none() || part.belongs[0] == ONE {
            return Ok(());
        }
        let (variable, messages) = (&part.choice.options.variable, &mut self.out.builder.program.messages);
        let words = TemplatePart::Literal(format!("The opponent's {}: ", variable.label.words()));
        messages.push(Template(vec![words, TemplatePart::Value(variable.ty.shape(&self.context.texts))]));
        let line = Instr::Emit { event: messages.len() - 1, args: chosen.to_vec() };
        let log = |lowerer: &mut Self, is_opposing: bool| {
            is_opposing.then(|| lowerer.out.builder.push(line.clone()));
            Ok(Vec::new())
        };
        self.fork(part.belongs[1], &Type::Unit, log).map(drop)
    }

    /// Returns the decision list that is in force for one camp.
    pub(super) fn list_at(&mut self, choice: &Choice, is_opposing: bool) -> Flow<Option<CheckedList>> {
        let (span, Mode { strategy, opponent, own_side, .. }) = (choice.options.span, &self.out.mode);
        let is_separate = opponent.is_some();
        let strategy = opponent.as_ref().filter(|_| is_opposing).unwrap_or(strategy).clone();
        let is_bare = strategy.first().is_some_and(|item| item.target.is_none());
        let is_never_own = match choice.side.as_ref().map(|side| &side.node) {
            Some(Node::Literal(_) | Node::Constant(_)) => is_opposing,
            Some(_) => false,
            None => *own_side != 0,
        };
        let by_bare_lines = is_bare && (is_separate || !is_never_own);
        let is_rival = |((other, _), met): &(&(_, bool), &MetChoice)| {
            *other != span && met.by_bare_lines && (!is_separate || met.is_opposing == is_opposing)
        };
        if let Some((&(other, _), _)) = self.out.choices.iter().find(is_rival).filter(|_| by_bare_lines) {
            let error = Diagnostic::error(span, "strategy lines need a single `choose`, and this is a second");
            return self.fail(
                error.note(other, "this is the first").hint("say where the lines go: `strategy mine for f.x { … }`"),
            );
        }
        let list = match is_bare && !by_bare_lines {
            true => None,
            false => self.context.list_for(&strategy, choice).ok_or(Halt::Failed)?,
        };
        let (name, has_side) = (self.context.decls.plain_name(choice), choice.side.is_some());
        let met = MetChoice { name, is_opposing, has_side, is_guided: list.is_some(), by_bare_lines, span };
        self.out.choices.insert((span, is_opposing), met);
        Ok(list)
    }
}
