//! Type-checks dice notation.

use super::Checker;
use crate::typed::{Expr, Target};
use crate::types::Type;
use theorycraft_ir::{BinaryOp, Diagnostic, Kind, Span};
use theorycraft_syntax::ast;
use theorycraft_syntax::notation::Notation;

impl Checker<'_> {
    pub(super) fn notation(
        &mut self,
        Notation { count, sides, is_fudge, keep, explodes }: Notation,
        span: Span,
    ) -> Expr {
        if explodes && sides < 2 {
            return self.fail(Diagnostic::error(span, "an exploding die needs 2 sides or more"));
        }
        self.effects.rolls.get_or_insert(span);
        let int = |number: i64| Expr::scalar(number, Type::Int, span);
        let total = match keep {
            Some((keep, highest)) => {
                Expr::apply(Target::Keep { highest }, [keep, count, sides].map(int), Type::Int, span)
            }
            None if explodes => Expr::apply(Target::Exploding, [count, sides].map(int), Type::Int, span),
            None => Expr::apply(Target::Dice, [count, sides].map(int), Type::Int, span),
        };
        if !is_fudge {
            return total;
        }
        let offset = int(keep.map_or(count, |(keep, _)| keep).saturating_mul(2));
        Expr::apply(Target::Fold(BinaryOp::Sub, Kind::Int), [total, offset], Type::Int, span)
    }

    pub(super) fn custom_dice(&mut self, count: i64, faces: &[ast::Expr], span: Span) -> Option<Expr> {
        if faces.is_empty() {
            return self.refuse(Diagnostic::error(span, "a die needs a face").hint("list them, as in `3d{1, 1, 2}`"));
        }
        let faces =
            self.fixed("a die's face", |checker| faces.iter().map(|it| checker.number_value(it)).collect::<Vec<_>>());
        let ty = faces.iter().fold(Type::Int, |ty, face| ty.join(&face.ty).unwrap_or(Type::Error));
        self.effects.rolls.get_or_insert(span);
        let args = [Expr::scalar(count, Type::Int, span)].into_iter().chain(faces);
        Some(Expr::apply(Target::CustomDice(ty.kind()), args, ty, span))
    }
}
