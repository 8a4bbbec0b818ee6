//! Lowers one part of a `choose`. The decision list of the strategy in force is compiled in.
//!
//! With open choices, as for `solve` and `play`, the program also offers each legal option.

use super::loops::Keys;
use super::{Flow, Halt, Join, Lowerer, Scalars, View};
use crate::items::CheckedLine;
use crate::strategy::StrategyItem;
use crate::typed::{Choice, Iteration};
use crate::types::Type;
use std::sync::Arc;
use theorycraft_ir::{BinaryOp, Instr, Kind, Offer, Operand, Span, Template, Turn};

/// The size, in expressions, up to which the test of each option gets its own copy, where most of it folds away.
const UNROLLED_OPTIONS_SIZE: usize = 40_000;

impl Lowerer<'_> {
    /// Returns the key that one side picks.
    pub(super) fn pick(&mut self, choice: &Arc<Choice>, keys: &Keys, turn: Turn) -> Flow<Operand> {
        let Choice { options, visible, .. } = &**choice;
        let (item, lines) = self.list_at(choice, turn.is_opposing)?.map(|list| (list.item, list.lines)).unzip();
        let scope: Vec<View> = visible.iter().map(|local| self.local(local.id, options.span)).collect::<Flow<_>>()?;
        let domain = self.constant_domain(keys, options.span).unwrap_or_default();
        self.silently(|lowerer| {
            let advised = lowerer.advised_key(options, keys, &lines.unwrap_or_default(), &scope)?;
            match lowerer.out.mode.is_open(turn.is_opposing) {
                true => lowerer.open_choice((choice, turn), item, (keys, domain), advised),
                false => Ok(advised),
            }
        })
    }

    /// Lowers a decision list, which takes the first line that applies, or else the first legal option.
    fn advised_key(
        &mut self,
        options: &Iteration,
        keys: &Keys,
        lines: &[CheckedLine],
        scope: &[View],
    ) -> Flow<Operand> {
        let mut taken = Join::new(Type::Int);
        let mut try_all = || -> Flow<()> {
            for line in lines {
                let mut next = Join::new(Type::Unit);
                let key = self.try_line(line, options, keys, scope, &mut next);
                self.arrive(&mut taken, key)?;
                self.meet(next)?;
            }
            self.each_legal(options, keys, &mut |lowerer, key| {
                taken.add(lowerer.out.builder.leave(), vec![key]);
                Err(Halt::Diverged)
            })?;
            self.stop_with(Template::literal(Instr::NO_LEGAL_OPTION), Vec::new(), options.span)
        };
        if let Err(Halt::Failed) = try_all() {
            return Err(Halt::Failed);
        }
        let key = self.meet(taken)?;
        Ok(self.snapshot(key)[0])
    }

    /// Returns the key of a line's option. Runs to which the line does not apply go to `next`.
    fn try_line(
        &mut self,
        line: &CheckedLine,
        options: &Iteration,
        keys: &Keys,
        scope: &[View],
        next: &mut Join,
    ) -> Flow<Scalars> {
        if let Some(condition) = &line.condition {
            let applies = self.inline(condition, scope.to_vec())?;
            self.only_if(applies[0], next)?;
        }
        let option = self.inline(&line.option, scope.to_vec())?;
        let key = self.key_of(&option, options, keys, next)?;
        self.bind(options.variable.id, View::of(option));
        self.only_if_legal(options, next)?;
        Ok(vec![key])
    }

    /// Runs in which `option` is outside the domain go to `outside`.
    pub(super) fn key_of(
        &mut self,
        option: &[Operand],
        options: &Iteration,
        keys: &Keys,
        outside: &mut Join,
    ) -> Flow<Operand> {
        let (span, ty) = (options.span, &options.variable.ty);
        if let Some((pool, is_subsets)) = &keys.pool {
            let (key, is_inside) = self.key_in_pool(pool, *is_subsets, option, span);
            return self.only_if(is_inside, outside).map(|()| key);
        } else if let Some((_, len)) = keys.array {
            let mut key = Operand::int(-1);
            for index in (0..len as i64).rev().map(Operand::int) {
                let element = self.value_at(keys, index, span)?;
                let is_it = self.equal(&element, option, ty, span);
                key = self.select(vec![key, index], is_it);
            }
            let found = self.out.builder.binary(BinaryOp::LessOrEqual, Kind::Int, Operand::int(0), key, span);
            return self.only_if(found, outside).map(|()| key);
        }
        if *ty == Type::Int {
            let within = self.between(keys.first, option[0], keys.last, span);
            self.only_if(within, outside)?;
        }
        if keys.step != Operand::int(1) {
            let distance = self.out.builder.binary(BinaryOp::Sub, Kind::Int, option[0], keys.first, span);
            let rest = self.out.builder.binary(BinaryOp::Mod, Kind::Int, distance, keys.step, span);
            let on_a_step = self.equal(&[rest], &[Operand::int(0)], ty, span);
            self.only_if(on_a_step, outside)?;
        }
        Ok(option[0])
    }

    fn only_if_legal(&mut self, options: &Iteration, illegal: &mut Join) -> Flow<()> {
        let Some(filter) = &options.filter else { return Ok(()) };
        let is_legal = self.scalar(filter)?;
        self.only_if(is_legal, illegal)
    }

    fn each_legal(
        &mut self,
        options: &Iteration,
        keys: &Keys,
        visit: &mut dyn FnMut(&mut Self, Operand) -> Flow<()>,
    ) -> Flow<()> {
        let size = options.filter.as_ref().map_or(1, |filter| filter.size);
        self.walk(
            (options, keys),
            |copies| copies.saturating_mul(size) <= UNROLLED_OPTIONS_SIZE,
            &mut |lowerer, key| {
                let mut next = Join::new(Type::Unit);
                let visited = lowerer.only_if_legal(options, &mut next).and_then(|()| visit(lowerer, key));
                lowerer.arrive(&mut next, visited.map(|()| Vec::new()))?;
                lowerer.meet(next).map(drop)
            },
        )
    }

    fn constant_domain(&mut self, keys: &Keys, span: Span) -> Option<Vec<Offer>> {
        let listed = keys.listed().filter(|_| self.out.mode.keep_log && keys.pool.is_none())?;
        let offer = |key: i64| {
            let scalars = self.value_at(keys, Operand::int(key), span).ok()?;
            Some(Offer { key, value: scalars.into_iter().map(Operand::constant).collect::<Option<_>>()? })
        };
        listed.into_iter().map(offer).collect()
    }

    fn open_choice(
        &mut self,
        (choice, turn): (&Arc<Choice>, Turn),
        item: Option<StrategyItem>,
        (keys, domain): (&Keys, Vec<Offer>),
        advised: Operand,
    ) -> Flow<Operand> {
        let Choice { options, visible, .. } = &**choice;
        let span = options.span;
        self.each_legal(options, keys, &mut |lowerer, key| {
            let value = lowerer.value_at(keys, key, span)?;
            lowerer.out.builder.push(Instr::Offer { key, value });
            Ok(())
        })?;
        let scope = self.read_locals(visible.iter().map(|local| local.id), span)?.concat();
        let site = self.site(choice, turn, item, domain);
        Ok(self.out.builder.define(Kind::Int, |to| Instr::Choose {
            to,
            site,
            advised,
            view: scope.into_iter().map(Some).collect(),
        }))
    }
}
