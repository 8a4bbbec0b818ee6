//! Type-checks literals, names, fields and indexes.

use super::Checker;
use super::lints::foreign_name_hint;
use crate::symbols::{DeclId, Namespace};
use crate::typed::{Expr, Node, Target};
use crate::types::{NamedType, Size, Type};
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Instr, Num, Span};
use theorycraft_syntax::ast::{self, Item, Name};
use theorycraft_syntax::did_you_mean;
use theorycraft_syntax::notation::{Notation, translation};

impl Checker<'_> {
    pub(super) fn number(&mut self, digits: &str, span: Span) -> Option<Expr> {
        let ty = if digits.contains(['.', 'e', 'E']) { Type::Num } else { Type::Int };
        match Num::parse_decimal(digits).and_then(|exact| Num::from_big(&exact).ok()) {
            Some(value) if ty == Type::Num || value.is_int() => Some(Expr::scalar(value, ty, span)),
            _ if ty == Type::Int => self.refuse(
                Diagnostic::error(span, "overflow: this number is too large for a 64-bit Int")
                    .hint("add `.0` to make it a Num"),
            ),
            _ => self
                .refuse(Diagnostic::error(span, "this number is out of range").hint("a Num holds up to about 1e308")),
        }
    }

    pub(super) fn text_literal(&mut self, parts: &[ast::TextPart], hint: Option<&Type>, span: Span) -> Option<Expr> {
        let text = match parts {
            [] => "",
            [ast::TextPart::Literal(text)] => text,
            _ => {
                let error = Diagnostic::error(span, "a Text is a name, and cannot be built from values");
                return self
                    .refuse(error.hint("`{…}` works in `say`, `require` and calculators; write `{{` for a brace"));
            }
        };
        let literal = Expr::scalar(self.context.texts.intern(text), Type::Text, span);
        Some(self.text_as_row(literal, hint.unwrap_or(&Type::Text)))
    }

    pub(super) fn dice_literal(&mut self, count: i64, sides: i64, span: Span) -> Expr {
        self.effects.rolls.get_or_insert(span);
        Expr::apply(Target::Dice, [count, sides].map(|number| Expr::scalar(number, Type::Int, span)), Type::Int, span)
    }

    pub(super) fn name(&mut self, name: &Name, hint: Option<&Type>) -> Option<Expr> {
        if let Some(variable) = self.variable(&name.text) {
            let (id, ty) = (variable.local.id, variable.local.ty.clone());
            let node: Node = variable.literal.map_or(Node::Local(id), |literal| Node::Literal(Arc::new([literal])));
            self.reads.push(id);
            return Some(Expr::new(node, ty, name.span));
        }
        let expected = hint.and_then(|hint| hint.present().named());
        if let Some(variant) = expected.and_then(|named| variant_of(named, name)) {
            return Some(variant);
        }
        let original =
            self.item.filter(|_| &*name.text == "original").and_then(|item| self.context.decls.original(item));
        let original = original.filter(|id| matches!(self.context.decls[*id].item, Item::Constant(_)));
        let named = |checker: &mut Self| {
            checker.context.find(&checker.scope, Namespace::Constant, name).map(|id| checker.context.decls.latest(id))
        };
        if let Some(id) = original.or_else(|| named(self)) {
            let constant = self.context.constant(id, name.span)?;
            let ty = constant.body.result.clone();
            return Some(Expr::new(Node::Constant(constant), ty, name.span));
        }
        match self.context.decls.visible(&self.scope, Namespace::Variant, &name.text)[..] {
            [only] => variant_of(&self.enum_or_table(only, name.span)?, name),
            [] if &*name.text == "none" => Some(Expr::new(Node::Literal(Arc::new([])), Type::Nothing, name.span)),
            [] if let Some(dice) = Notation::read(&name.text) => Some(self.notation(dice, name.span)),
            _ if hint == Some(&Type::Error) => None,
            [] => {
                let error = self.unknown_name(name, expected);
                self.context.report_missing(error);
                None
            }
            ref several => {
                let spelt = |id: &DeclId| format!("`{}.{}`", self.context.decls[*id].name.text, name.text);
                let hint = format!("write {}", several.iter().map(spelt).collect::<Vec<_>>().join(" or "));
                self.refuse(
                    Diagnostic::error(name.span, format!("`{}` is ambiguous: several enums have it", name.text))
                        .hint(hint),
                )
            }
        }
    }

    pub(super) fn unknown_name(&self, name: &Name, expected: Option<&Arc<NamedType>>) -> Diagnostic {
        let text = &name.text;
        let is = |space: Namespace| !self.context.decls.visible(&self.scope, space, text).is_empty();
        let plain = Diagnostic::error(name.span, format!("unknown name `{text}`"));
        let rest_of_text =
            Span { end: self.context.sources.get(name.span.file).map_or(0, |it| it.text.len() as u32), ..name.span };
        if let Some(hint) = translation(self.context.sources.text(rest_of_text)) {
            return plain.hint(hint);
        } else if is(Namespace::Function) {
            return Diagnostic::error(name.span, format!("`{text}` is a function, not a value"))
                .hint(format!("call it: `{text}(…)`"));
        } else if is(Namespace::Type) {
            return Diagnostic::error(name.span, format!("`{text}` is a type, not a value")).hint(format!(
                "build a struct with `{text}(…)`, name a variant with `{text}.Name`, or a row with `{text}[key]`"
            ));
        } else if let Some(row) =
            expected.filter(|named| named.names.is_table).and_then(|table| Some(table.source(table.find(text)?)))
        {
            return plain.hint(format!("a row's key goes in quotes: {row}"));
        } else if self.effects.counters.iter().any(|counter| *counter.name == **text) {
            return plain.hint("a tally cannot be read; keep the count in a `var` as well");
        }
        let variants = expected.filter(|named| !named.names.is_table).into_iter().flat_map(|named| &named.names.names);
        let locals = self.visible.iter().map(|id| &*self.variables[id.0].local.name);
        let nearby: Vec<_> = locals.chain(variants.map(String::as_str)).chain(["true", "false", "none"]).collect();
        let error =
            self.context.decls.unknown("name", name, &self.scope, &[Namespace::Constant, Namespace::Variant], &nearby);
        let listed = expected.filter(|_| error.hints.is_empty()).and_then(|named| named.suggest(text));
        let is_dice = |_: &String| text.ends_with(|last: char| last.is_ascii_digit());
        let comment = self.follows_slashes(name.span).then(|| "`//` divides; a comment starts with `#`".into());
        error.maybe_hint(comment).maybe_hint(listed).maybe_hint(foreign_name_hint(text).filter(is_dice))
    }

    pub(super) fn field(&mut self, base: &ast::Expr, name: &Name) -> Option<Expr> {
        if let Some(decl) = self.type_named_by(base) {
            let named = self.enum_or_table(decl, base.span)?;
            let type_name: &str = &named.names.type_name;
            let error = if named.names.is_table {
                Diagnostic::error(name.span, format!("{type_name} is a table"))
                    .hint(format!("take a row first: `{type_name}[key]`"))
            } else {
                Diagnostic::error(name.span, format!("{type_name} has no variant `{}`", name.text))
                    .maybe_hint(named.suggest(&name.text))
            };
            return variant_of(&named, name).or_else(|| self.refuse(error));
        }
        let base = self.value(base, None);
        let known: Vec<Arc<str>> = match base.ty.clone() {
            Type::Error | Type::Never => return Some(base),
            Type::Struct(layout) => match layout.field(&name.text) {
                Some((offset, ty)) => {
                    return Some(Expr::new(Node::Field(Box::new(base), offset), ty.clone(), name.span));
                }
                None => layout.fields.iter().map(|field| Arc::from(&*field.0)).collect(),
            },
            Type::Named(named) if named.names.is_table => {
                let table = self.context.table(named.decl, name.span)?;
                if let Some(field) = table.fields.iter().find(|field| field.name == name.text) {
                    return Some(Expr::new(
                        Node::Column(Box::new(base), field.columns.clone()),
                        field.ty.clone(),
                        name.span,
                    ));
                }
                table.fields.iter().map(|field| field.name.clone()).collect()
            }
            _ => Vec::new(),
        };
        let hint = if let Type::Optional(_) = base.ty {
            Some("it may be `none`: use `if let`, or `??`".into())
        } else if !self.context.decls.visible(&self.scope, Namespace::Function, &name.text).is_empty() {
            Some(format!("to call the function, write `.{}()`", name.text))
        } else {
            let listed = || (!known.is_empty()).then(|| format!("its fields are: {}", known.join(", ")));
            did_you_mean(&name.text, known.iter().map(|field| &**field))
                .or_else(listed)
                .or_else(|| foreign_name_hint(&name.text))
        };
        self.refuse(Diagnostic::error(name.span, format!("{} has no field `{}`", base.ty, name.text)).maybe_hint(hint))
    }

    pub(super) fn index(&mut self, base: &ast::Expr, indexes: &[ast::Expr], span: Span) -> Option<Expr> {
        if let Some(decl) = self.type_named_by(base) {
            return self.find_row(decl, &indexes.iter().collect::<Vec<_>>(), false, span);
        }
        let is_dice = matches!(base.kind, ast::ExprKind::Dice { .. } | ast::ExprKind::Notation(_));
        let hint =
            is_dice.then(|| format!("dice take no label: write just `{}`", self.context.sources.text(base.span)));
        let base = self.value(base, None);
        let (element, size) = match (&base.ty, indexes) {
            (Type::Error | Type::Never, _) => return Some(base),
            (Type::Array(element, size), [_]) => ((**element).clone(), size.clone()),
            (Type::Array(..), _) => {
                return self.refuse(
                    Diagnostic::error(span, "an array takes one index").hint("for an array of arrays, write `a[i][j]`"),
                );
            }
            (other, _) => {
                return self.refuse(
                    Diagnostic::error(base.span, format!("{other} is not an array, so it has no index"))
                        .maybe_hint(hint),
                );
            }
        };
        let index = self.expect(&indexes[0], &size.index_type());
        if let (Some(known), Size::Fixed(len), ast::ExprKind::Number(_)) = (index.literal(), size, &indexes[0].kind) {
            self.context.accept(Instr::check_index(known.as_int(), len, index.span))?;
        }
        Some(Expr::new(Node::Index(Box::new(base), Box::new(index)), element, span))
    }

    /// `Table[keys]`, or with `only_test`, `Table.has(keys)`.
    pub(super) fn find_row(&mut self, decl: DeclId, keys: &[&ast::Expr], only_test: bool, span: Span) -> Option<Expr> {
        let name = self.context.decls[decl].name.text.clone();
        if !matches!(self.context.decls[decl].item, Item::Table(_)) {
            return self.refuse(Diagnostic::error(span, format!("{name} is not a table, so it has no keys")));
        }
        let rows = self.context.rows(decl, span)?;
        if keys.len() != rows.key_types.len() {
            let types: Vec<_> = rows.key_types.iter().map(Type::to_string).collect();
            let error =
                Diagnostic::error(span, format!("a row of {name} takes {} key(s), not {}", types.len(), keys.len()));
            return self.refuse(error.hint(format!("write `{name}[{}]`", types.join(", "))));
        }
        let keys: Vec<_> = keys.iter().zip(&rows.key_types).map(|(key, ty)| self.expect(key, ty)).collect();
        let row = Type::Named(rows.ty.clone());
        match <[Expr; 1]>::try_from(keys) {
            Ok([key]) if !only_test && key.ty == Type::Text && key.literal().is_some() => {
                Some(self.text_as_row(key, &row))
            }
            keys => {
                let keys = keys.map_or_else(|keys| keys, Vec::from);
                Some(Expr::apply(
                    Target::FindRow { rows, only_test },
                    keys,
                    if only_test { Type::Bool } else { row },
                    span,
                ))
            }
        }
    }
}

fn variant_of(named: &Arc<NamedType>, name: &Name) -> Option<Expr> {
    let position = Some(named).filter(|named| !named.names.is_table)?.position(&name.text)?;
    Some(Expr::scalar(position as i64, Type::Named(named.clone()), name.span))
}
