//! Writes an evaluation as a formula, and again with the values put in. A branch gives way to the arm that was taken.

use super::Piece;
use super::trace::Evaluation;
use crate::lower::Role;
use std::rc::Rc;
use theorycraft_ir::{BinaryOp, Span, Value, with_stack};
use theorycraft_syntax::Sources;

#[derive(Default)]
pub struct Formula {
    pub text: String,
    pub filled: Vec<Piece>,
    /// The named things that it mentions.
    pub uses: Vec<Rc<Evaluation>>,
    /// The branches that chose it.
    pub branches: Vec<Rc<Evaluation>>,
    /// The place of what is left once branches and blocks are passed.
    pub span: Span,
    /// It needs no brackets inside another.
    pub is_atom: bool,
    /// It is nothing but its one use.
    pub is_name: bool,
}

/// Source text on one line, without its comments.
pub fn one_line(text: &str) -> String {
    let code =
        text.split('\n').map(|line| if line.contains('"') { line } else { line.split('#').next().unwrap_or(line) });
    let mut line = String::new();
    for letter in code.collect::<Vec<_>>().join(" ").chars() {
        if !letter.is_whitespace() || !line.ends_with(' ') {
            line.push(if letter.is_whitespace() { ' ' } else { letter });
        }
    }
    line
}

impl Formula {
    pub fn of(own: &Rc<Evaluation>, sources: &Sources) -> Formula {
        with_stack(|| match (&own.term.role, &own.parts[..]) {
            (Role::Block, [.., result]) | (Role::Branch { .. }, [result]) => Formula::of(result, sources),
            (Role::Branch { .. }, [.., result]) => {
                let mut taken = Formula::of(result, sources);
                // An `else if` that held says enough, without the conditions before it.
                let is_later_arm = matches!(result.term.role, Role::Branch { .. }) && result.term.span != own.term.span;
                if !is_later_arm || !taken.branches.iter().any(|branch| held(branch)) {
                    taken.branches.insert(0, own.clone());
                }
                taken
            }
            (Role::Change(op), [old, change]) => {
                let mut formula = Formula { span: own.term.span, ..Formula::default() };
                formula.append(Formula::of(old, sources), false);
                formula.push(&format!(" {} ", sign(*op)));
                formula.append(Formula::of(change, sources), true);
                formula
            }
            (Role::Literal | Role::Operation | Role::Roll, _) => Formula::spliced(own, sources),
            (Role::Text, parts) => {
                let uses = parts.iter().flat_map(|part| Formula::of(part, sources).uses).collect();
                Formula { uses, span: own.term.span, ..Formula::default() }
            }
            _ => {
                let text = one_line(sources.text(own.term.span));
                let filled = own.value().filter(|_| !own.is_compound()).map_or(Piece::Text(text.clone()), Piece::Value);
                let (uses, span) = (vec![own.clone()], own.term.span);
                Formula { text, filled: vec![filled], uses, branches: Vec::new(), span, is_atom: true, is_name: true }
            }
        })
    }

    fn spliced(own: &Rc<Evaluation>, sources: &Sources) -> Formula {
        let whole = own.term.span;
        let is_inside =
            |it: Span| it.file == whole.file && whole.start <= it.start && it.end <= whole.end && it != whole;
        let mut parts: Vec<_> = own.parts.iter().filter(|part| is_inside(part.term.span)).collect();
        parts.sort_by_key(|part| part.term.span.start);
        let text = sources.text(whole);
        let is_call = text.split_once('(').is_some_and(|it| it.0.chars().all(|c| c.is_alphanumeric() || c == '_'));
        let is_atom = parts.is_empty()
            || is_call && parts.iter().all(|it| it.term.span.end < whole.end) && !text.starts_with('(');
        let (mut formula, mut start) = (Formula { span: whole, is_atom, ..Formula::default() }, whole.start);
        for part in parts {
            let span = part.term.span;
            if span.start >= start {
                formula.push(&one_line(sources.text(Span { start, end: span.start, ..whole })));
                let is_replaced = matches!(part.term.role, Role::Branch { .. } | Role::Block);
                let is_enclosed = formula.text.trim_end().ends_with(['(', ',', ':'])
                    && sources.text(Span { start: span.end, ..whole }).trim_start().starts_with([')', ',']);
                formula.append(Formula::of(part, sources), is_replaced && !is_enclosed);
                start = span.end;
            }
        }
        formula.push(&one_line(sources.text(Span { start, ..whole })));
        formula
    }

    fn push(&mut self, text: &str) {
        self.text += text;
        self.filled.push(Piece::Text(text.into()));
    }

    fn append(&mut self, part: Formula, needs_brackets: bool) {
        let [open, close] = if needs_brackets && !part.is_atom { ["(", ")"] } else { ["", ""] };
        self.push(open);
        self.text += &part.text;
        let is_negative = matches!(part.filled[..], [Piece::Value(Value::Number(number))] if number.signum() < 0);
        let [before, after] = if is_negative { ["(", ")"] } else { ["", ""] }.map(|text| Piece::Text(text.into()));
        self.filled.extend([before].into_iter().chain(part.filled).chain([after]));
        self.uses.extend(part.uses);
        self.branches.extend(part.branches);
        self.push(close);
    }
}

fn held(branch: &Evaluation) -> bool {
    branch.parts[0].scalars.first().is_some_and(|flag| flag.signum() != 0)
}

/// What a branch's condition came to, such as "true" or "1 to 5".
pub fn outcome(branch: &Evaluation) -> String {
    let Role::Branch { arms, .. } = &branch.term.role else { return String::new() };
    let (condition, arm) = (&branch.parts[0], branch.parts.last().map(|arm| arm.term.span));
    let decoded = || condition.term.shape.decode(&condition.scalars);
    match arms.iter().find(|it| Some(it.0) == arm) {
        Some((_, words)) => words.clone(),
        None if !matches!(condition.term.shape, theorycraft_ir::Shape::Optional(_)) => decoded().words(),
        None if condition.scalars.is_empty() => "as it is".into(),
        None => if held(branch) { "not none" } else { "none" }.into(),
    }
}

pub fn sign(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::FloorDiv => "//",
        _ => "/",
    }
}
