//! Lowers calls by inlining them, and lowers the built-in operations.

use super::{Flow, Frame, Halt, Join, Lowerer, Scalars, View};
use crate::context::too_deep;
use crate::limits::MAX_DEPTH;
use crate::typed::{Argument, Body, Call, Node, Target};
use crate::types::Type;
use theorycraft_ir::{BinaryOp, Kind, Operand, Roll, Span, UnaryOp};

impl Lowerer<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Flow<Scalars> {
        let views = self.arguments(call)?;
        self.mark_arguments(call, &views);
        if let Target::Function(body) = &call.target {
            return if self.is_deferred(call) { self.defer(body, views, span) } else { self.inline(body, views) };
        }
        let values: Vec<Scalars> = views.iter().map(|view| self.read(view, span)).collect::<Flow<_>>()?;
        self.apply(&call.target, &values, span)
    }

    /// Lowers the arguments, and returns them in the order of the parameters, defaults included.
    fn arguments(&mut self, call: &Call) -> Flow<Vec<View>> {
        let is_change = |arg: &Argument| arg.value.mutates;
        let last_change = call.args.iter().rposition(is_change).unwrap_or(0);
        let mut views: Vec<Option<View>> = vec![None; call.args.len() + call.defaults.len()];
        let mut values: Vec<(usize, Scalars)> = Vec::new();
        for (index, arg) in call.args.iter().enumerate() {
            if arg.by_reference {
                views[arg.position] = Some(self.place(&arg.value)?);
            } else {
                let scalars = self.lower(&arg.value)?;
                values.push((arg.position, if index < last_change { self.snapshot(scalars) } else { scalars }));
            }
        }
        let places: Vec<_> = views.iter().flatten().cloned().collect();
        for (position, scalars) in values {
            views[position] = Some(self.apart_from(&places, scalars));
        }
        for (position, default) in &call.defaults {
            let scalars: Scalars = self.inline(default, views[..*position].iter().flatten().cloned().collect())?;
            views[*position] = Some(self.apart_from(&places, scalars));
        }
        Ok(views.into_iter().flatten().collect())
    }

    /// A value needs a copy only where the callee could change it through a `mut` parameter.
    fn apart_from(&mut self, places: &[View], scalars: Scalars) -> View {
        let protect = |scalar: Operand| {
            if places.iter().any(|place| place.covers(scalar)) { self.snapshot_one(scalar) } else { scalar }
        };
        View::of(scalars.into_iter().map(protect).collect())
    }

    pub(super) fn inline(&mut self, body: &Body, args: Vec<View>) -> Flow<Scalars> {
        if body.effects.broken {
            return Err(Halt::Failed);
        } else if self.context.depth >= MAX_DEPTH {
            return self.fail(too_deep(body.expr.span));
        }
        self.charge_size(body.variables.len(), body.expr.span)?;
        let mut locals: Vec<_> = args.into_iter().map(Some).collect();
        locals.resize(body.variables.len(), None);
        let declarations = body.variables.iter().filter(|_| self.out.mode.explains).map(|it| it.1).collect();
        let frame = Frame { locals, declarations, returns: Some(Join::new(body.result.clone())), loops: Vec::new() };
        let caller = std::mem::replace(&mut self.frame, frame);
        self.context.depth += 1;
        let last = self.lower_as(&body.expr, &body.result);
        self.context.depth -= 1;
        let mut returns = std::mem::replace(&mut self.frame, caller).returns.ok_or(Halt::Failed)?;
        self.arrive(&mut returns, last)?;
        self.meet(returns)
    }

    /// Lowers `break`, `continue` or `return`.
    pub(super) fn leave(&mut self, exit: &Node) -> Flow<Scalars> {
        let scalars = match (exit, &self.frame.returns) {
            (Node::Return(Some(value)), Some(returns)) => self.lower_as(value, &returns.ty.clone())?,
            _ => Vec::new(),
        };
        let join = match exit {
            Node::Break => self.frame.loops.last_mut().map(|exits| &mut exits.0),
            Node::Continue => self.frame.loops.last_mut().map(|exits| &mut exits.1),
            _ => self.frame.returns.as_mut(),
        };
        join.ok_or(Halt::Failed)?.add(self.out.builder.leave(), scalars);
        Err(Halt::Diverged)
    }

    fn apply(&mut self, target: &Target, values: &[Scalars], span: Span) -> Flow<Scalars> {
        let all = values.concat();
        if let Some(holds) = self.compare_by_faces(target, &all, span) {
            return Ok(vec![holds]);
        }
        let builder = &mut self.out.builder;
        let result: Operand = match target {
            Target::Function(_) | Target::Gather => return Ok(all),
            Target::Spread(sources) => {
                return Ok(sources.iter().flat_map(|&source| values[source].iter().copied()).collect());
            }
            Target::Update(offsets) => {
                let mut updated = values[0].clone();
                for (&offset, field) in offsets.iter().zip(&values[1..]) {
                    updated[offset..][..field.len()].copy_from_slice(field);
                }
                return Ok(updated);
            }
            Target::Unary(op, kind) => builder.unary(*op, *kind, all[0], span),
            Target::Fold(op, kind) => self.fold(*op, *kind, &all, span).ok_or(Halt::Failed)?,
            Target::Swapped(op, kind) => builder.binary(*op, *kind, all[1], all[0], span),
            Target::Clamp(kind) => {
                let raised = builder.binary(BinaryOp::Max, *kind, all[0], all[1], span);
                builder.binary(BinaryOp::Min, *kind, raised, all[2], span)
            }
            Target::Equal(ty, true) if ty.is_scalar() => {
                builder.binary(BinaryOp::NotEqual, ty.kind(), all[0], all[1], span)
            }
            Target::Equal(ty, negated) => {
                let equal = self.equal(&values[0], &values[1], ty, span);
                if *negated { self.out.builder.unary(UnaryOp::Not, Kind::Int, equal, span) } else { equal }
            }
            Target::Uniform => builder.roll(Roll::Uniform { low: all[0], high: all[1] }, span),
            Target::Dice => builder.roll(Roll::Dice { count: all[0], sides: all[1] }, span),
            Target::Keep { highest } => {
                builder.roll(Roll::Keep { highest: *highest, keep: all[0], count: all[1], sides: all[2] }, span)
            }
            Target::Chance => builder.roll(Roll::Chance { odds: all[0], out_of: 1 }, span),
            Target::Binomial => builder.roll(Roll::Binomial { count: all[0], odds: all[1] }, span),
            Target::Exploding => self.exploding(all[0], all[1], span)?,
            Target::CustomDice(kind) => self.custom_dice(all[0], &all[1..], *kind, span)?,
            Target::Sorted(kinds) => return self.sorted(all, kinds, span),
            Target::Pool(op, face) => return self.read_pool(*op, face, values, span),
            Target::FindRow { rows, only_test } => self.find_row(rows, &all, *only_test, span)?,
        };
        Ok(vec![result])
    }

    pub(super) fn fold(&mut self, op: BinaryOp, kind: Kind, operands: &[Operand], span: Span) -> Option<Operand> {
        operands.iter().copied().reduce(|left, right| self.out.builder.binary(op, kind, left, right, span))
    }

    pub(super) fn equal(&mut self, left: &[Operand], right: &[Operand], ty: &Type, span: Span) -> Operand {
        let compare = |((&left, &right), kind): ((&Operand, &Operand), Kind)| {
            self.out.builder.binary(BinaryOp::Equal, kind, left, right, span)
        };
        let each: Scalars = left.iter().zip(right).zip(ty.kinds()).map(compare).collect();
        self.fold(BinaryOp::And, Kind::Int, &each, span).unwrap_or(Operand::int(1))
    }
}
