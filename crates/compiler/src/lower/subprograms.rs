//! Lowers a question or a calculator's job to a program of its own. The variables that it captures become parameters.

use super::{Flow, Frame, Lowerer, Mode, ProgramState, Scalars, View, unguided};
use crate::typed::{Expr, Local, Subprogram};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{
    BinaryOp, Instr, Kind, Num, Operand, Program, Question, QuestionKind, Severity, Slot, SlotInfo, Span, Template,
};

pub(super) struct LoweredSubprogram {
    pub program: Program,
    /// The arguments for its first parameters.
    pub args: Scalars,
    pub unguided_choices: Vec<String>,
}

impl Lowerer<'_> {
    pub(super) fn ask(
        &mut self,
        kind: QuestionKind,
        inner: &Subprogram,
        level: Option<&Expr>,
        ty: &Type,
        span: Span,
    ) -> Flow<Scalars> {
        let (strategy, opponent) = (inner.strategy.clone(), inner.opponent.clone());
        let mode = Mode { strategy, opponent, open_choices: kind == QuestionKind::BestMean, ..Mode::default() };
        let LoweredSubprogram { mut program, mut args, .. } = self.subprogram(inner, &[], mode, false)?;
        if let Some(acceptance) = program.acceptance.take() {
            self.require_acceptance(Arc::unwrap_or_clone(acceptance), args.clone(), span)?;
        }
        if let Some(level) = level {
            args = self.snapshot(args);
            args.push(self.scalar(level)?);
            program.params.push(Slot(program.slots.len() as u32));
            program.slots.push(SlotInfo { kind: Kind::Num, name: None });
        }
        self.answer(Question { kind, program, advisor: None, span }, args, ty.kind()).map(|answer| vec![answer])
    }

    fn require_acceptance(&mut self, program: Program, args: Scalars, span: Span) -> Flow<()> {
        let chance =
            self.answer(Question { kind: QuestionKind::Mean, program, advisor: None, span }, args, Kind::Num)?;
        let is_possible = self.out.builder.binary(BinaryOp::Less, Kind::Num, Operand::int(0), chance, span);
        self.guard(is_possible, |lowerer| lowerer.stop_with(Template::literal(Instr::NEVER_MET), Vec::new(), span))
    }

    fn answer(&mut self, question: Question, args: Scalars, kind: Kind) -> Flow<Operand> {
        let question = Arc::new(question);
        // An error is left for the run that reaches it, but work that hit a limit is not worth doing twice.
        if let Some(known) = args.iter().map(|arg| arg.constant()).collect::<Option<Vec<Num>>>() {
            match self.context.oracle.answer(&question, &known, &self.context.control) {
                Ok(answer) => return Ok(answer.into()),
                Err(error) if error.severity != Severity::Error => return self.fail(error),
                Err(_) => {}
            }
        }
        Ok(self.out.builder.define(kind, |to| Instr::Ask { to, question, args }))
    }

    /// The scalars of `own_params` are the program's last parameters.
    pub(super) fn subprogram(
        &mut self,
        inner: &Subprogram,
        own_params: &[&Local],
        mode: Mode,
        counts: bool,
    ) -> Flow<LoweredSubprogram> {
        let span = inner.expr.span;
        let is_outer =
            |local: &&Local| self.frame.locals[local.id.0].is_some() && own_params.iter().all(|own| own.id != local.id);
        let captures: Vec<_> = inner.captures.iter().filter(is_outer).collect();
        let values = self.read_locals(captures.iter().map(|local| local.id), span)?;
        let frame = Frame { locals: vec![None; self.frame.locals.len()], ..Frame::default() };
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let outer = std::mem::replace(&mut self.out, ProgramState { mode, ..ProgramState::default() });
        let copies = std::mem::replace(&mut self.copies, 1);

        let mut args: Scalars = Vec::new();
        let mut pass = |lowerer: &mut Self, scalars: &[Operand]| -> Scalars {
            let pass_one = |&scalar: &Operand| match scalar {
                Operand::Const(_) => scalar,
                Operand::Slot(_) => {
                    args.push(scalar);
                    lowerer.param(outer.builder.program.kind_of(scalar))
                }
            };
            scalars.iter().map(pass_one).collect()
        };
        self.out.varied = outer.varied.iter().map(|(decl, scalars)| (*decl, pass(self, scalars))).collect();
        for (local, scalars) in captures.into_iter().zip(values) {
            let passed = pass(self, &scalars);
            self.define(local, passed);
        }
        for own in own_params {
            let scalars = self.params(&own.ty);
            self.bind(own.id, View::of(scalars));
        }
        let counters = if counts { &inner.counters[..] } else { &[] };
        let program = self.whole_program(counters, &inner.expr.ty, |lowerer| lowerer.lower(&inner.expr));
        (self.frame, self.copies) = (outer_frame, copies);
        let ProgramState { choices, mode, .. } = std::mem::replace(&mut self.out, outer);
        let unguided_choices = unguided(choices.values().filter(|choice| !mode.is_open(choice.is_opposing)));
        let (program, args) = without_unread_params(program?, args);
        Ok(LoweredSubprogram { program, args, unguided_choices })
    }
}

/// A question that looks at one field must not keep the whole struct in the outer state.
fn without_unread_params(mut program: Program, args: Scalars) -> (Program, Scalars) {
    let mut is_read = vec![false; program.slots.len()];
    let mut copies: Vec<Vec<Slot>> = vec![Vec::new(); program.slots.len()];
    let mut pending: Vec<Slot> = Vec::new();
    for block in &program.blocks {
        for instr in &block.instrs {
            match instr {
                Instr::Copy { to, from } => copies[to.index()].extend(from.slot()),
                _ => instr.for_each_operand(|operand| pending.extend(operand.slot())),
            }
        }
        pending.extend(block.exit.operands().iter().filter_map(|operand| operand.slot()));
    }
    while let Some(slot) = pending.pop() {
        is_read[slot.index()] = true;
        pending.append(&mut copies[slot.index()]);
    }
    let own_params = program.params.split_off(args.len());
    let (unread, read): (Vec<_>, Vec<_>) =
        program.params.drain(..).zip(args).partition(|param| !is_read[param.0.index()]);
    let params: Vec<_> = read.iter().map(|param| param.0).chain(own_params).collect();
    let narrow = |program: &mut Program| {
        program.blocks[0].instrs.splice(0..0, unread.iter().map(|&(to, _)| Instr::Copy { to, from: Operand::int(0) }));
        program.params.clone_from(&params);
    };
    narrow(&mut program);
    program.acceptance.iter_mut().for_each(|acceptance| narrow(Arc::make_mut(acceptance)));
    (program, read.into_iter().map(|param| param.1).collect())
}
