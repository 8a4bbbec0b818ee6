//! Searches the syntax tree of an expression.

use crate::ast::{Cell, Choice, Expr, ExprKind, Name, Pattern, TextPart, Type, TypeKind};

const STACK_PER_LEVEL: usize = 32 << 10;
const NEW_STACK: usize = 1 << 20;

/// An expression directly inside another, and the variables that its parent binds for it.
type Child<'a> = (&'a Expr, Vec<&'a Name>);

impl Expr {
    /// Returns this expression and every expression inside it, in the order written.
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev().map(|(child, _)| child));
            Some(next)
        })
    }

    /// Tells whether `name` occurs free: as a value, where no variable declared in this expression hides it.
    pub fn uses(&self, name: &str) -> bool {
        stacker::maybe_grow(STACK_PER_LEVEL, NEW_STACK, || match &self.kind {
            ExprKind::Name(found) => &*found.text == name,
            ExprKind::Block(statements) => {
                let hidden_after = statements.iter().position(|statement| statement.declares(name));
                statements[..hidden_after.map_or(statements.len(), |at| at + 1)].iter().any(|each| each.uses(name))
            }
            _ => {
                let is_free = |bound: &[&Name]| bound.iter().all(|variable| &*variable.text != name);
                self.children().iter().any(|(child, bound)| is_free(bound) && child.uses(name))
            }
        })
    }

    fn declares(&self, variable: &str) -> bool {
        match &self.kind {
            ExprKind::Let { name, .. } => &*name.text == variable,
            ExprKind::Choose(parts) => parts.iter().any(|part| &*part.name.text == variable),
            _ => false,
        }
    }

    fn children(&self) -> Vec<Child<'_>> {
        let plain: Vec<&Expr> = match &self.kind {
            ExprKind::Error
            | ExprKind::Number(_)
            | ExprKind::Bool(_)
            | ExprKind::Dice { .. }
            | ExprKind::Notation(_)
            | ExprKind::Name(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(None) => Vec::new(),
            ExprKind::Text(parts) | ExprKind::Say(parts) | ExprKind::Note(parts) => values(parts).collect(),
            ExprKind::Fault { message, .. } => values(message).collect(),
            ExprKind::Unary(_, only) | ExprKind::Field(only, _) | ExprKind::Return(Some(only)) => vec![only],
            ExprKind::Given(condition, other) => [&**condition].into_iter().chain(other.as_deref()).collect(),
            ExprKind::CustomDice { faces, .. } => faces.iter().collect(),
            ExprKind::Comprehension(parts) => {
                let inside = [&parts.value].into_iter().chain(parts.filter.as_deref());
                return inside.map(|part| (part, vec![&parts.name])).chain([unbound(&parts.domain)]).collect();
            }
            ExprKind::Binary(_, first, second)
            | ExprKind::In(first, second)
            | ExprKind::Repeat { value: first, size: second }
            | ExprKind::Assign { target: first, value: second, .. }
            | ExprKind::While { condition: first, body: second } => vec![first, second],
            ExprKind::Range { low, high, step, .. } => [&**low, high].into_iter().chain(step.as_deref()).collect(),
            ExprKind::Index(base, indexes) => [&**base].into_iter().chain(indexes).collect(),
            ExprKind::Call(call) => call.args.iter().map(|arg| &arg.value).chain(&call.base).collect(),
            ExprKind::Array(elements) | ExprKind::Block(elements) => elements.iter().collect(),
            ExprKind::Keyed(entries) => arms(entries).collect(),
            ExprKind::Match { subject, arms: entries } => [&**subject].into_iter().chain(arms(entries)).collect(),
            ExprKind::Weighted(entries) => entries.iter().flat_map(|(weight, arm)| [weight, arm]).collect(),
            ExprKind::Let { ty, value, .. } => ty.iter().flat_map(|ty| sizes(ty)).chain([&**value]).collect(),
            ExprKind::Tally { key, amount, .. } => key.as_deref().into_iter().chain([&**amount]).collect(),
            ExprKind::Require { condition, message } => [&**condition].into_iter().chain(values(message)).collect(),
            ExprKind::ShowTable { heading, options, body, .. } => heading
                .texts()
                .flat_map(|text| values(text))
                .chain(options.iter().map(|option| &option.value))
                .chain([&**body])
                .collect(),
            ExprKind::If { binding, condition, then, otherwise } => {
                let otherwise = otherwise.as_deref().map(unbound);
                return [unbound(condition), (then, binding.iter().collect())].into_iter().chain(otherwise).collect();
            }
            ExprKind::For { name, domain, filter, body } => {
                let inside = filter.as_deref().into_iter().chain([&**body]).map(|part| (part, vec![name]));
                return [unbound(domain)].into_iter().chain(inside).collect();
            }
            ExprKind::Choose(parts) => return parts.iter().flat_map(choice_children).collect(),
            ExprKind::Show(cell) => return cell_children(cell),
            ExprKind::Row(cells) => return cells.iter().flat_map(cell_children).collect(),
        };
        plain.into_iter().map(unbound).collect()
    }
}

fn choice_children(Choice { name, domain, filter, side, .. }: &Choice) -> impl Iterator<Item = Child<'_>> {
    let filter = filter.as_deref().map(|filter| (filter, vec![name]));
    [unbound(domain)].into_iter().chain(filter).chain(side.as_deref().map(unbound))
}

fn unbound(expr: &Expr) -> Child<'_> {
    (expr, Vec::new())
}

fn values(parts: &[TextPart]) -> impl Iterator<Item = &Expr> {
    parts.iter().filter_map(|part| if let TextPart::Value(value) = part { Some(value) } else { None })
}

fn arms(arms: &[(Pattern, Expr)]) -> impl Iterator<Item = &Expr> {
    arms.iter().flat_map(|(pattern, arm)| pattern.alternatives.iter().chain([arm]))
}

fn sizes(ty: &Type) -> Vec<&Expr> {
    match &ty.kind {
        TypeKind::Named(_) => Vec::new(),
        TypeKind::Array { element, size } => [sizes(element), vec![size]].concat(),
        TypeKind::Optional(inner) => sizes(inner),
    }
}

fn cell_children(Cell { heading, value, over, .. }: &Cell) -> Vec<Child<'_>> {
    let names: Vec<_> = over.bindings.iter().map(|(name, _)| name).collect();
    let domains = over.bindings.iter().map(|(_, domain)| unbound(domain));
    let filter = over.filter.as_deref().map(|filter| (filter, names.clone()));
    let texts = heading.texts().flat_map(|text| values(text));
    texts.map(unbound).chain([(value, names.clone())]).chain(domains).chain(filter).collect()
}
