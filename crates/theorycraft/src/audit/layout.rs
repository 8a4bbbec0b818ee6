//! An audit laid out for a person: failures, then errata, then the rest.

use super::printed::Printed;
use super::{Audit, Claim, Verdict};
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, Tone, count, whole};
use crate::{Answer, Error};

const MOST_ROLLS: usize = 12;

impl Answer for Audit {
    fn report(&self) -> Report {
        let group = |title: &str, belongs: fn(&Claim) -> bool| -> Option<Block> {
            let rows: Vec<Vec<Cell>> = (1..).zip(&self.claims).filter(|(_, claim)| belongs(claim)).map(row).collect();
            let table = Table { rows, ..Table::new(["verdict", "guide's line", "statement", "printed", "actual"]) };
            (!table.rows.is_empty()).then(|| Block::titled(title, Content::Table(table.without_empty_columns())))
        };
        let blocks = [
            group("Not as declared", |claim| !claim.ok),
            group("Errata: what the guide gets wrong", |claim| claim.ok && claim.erratum),
        ];
        let right = group("What it gets right", |claim| claim.ok && !claim.erratum && claim.cell.is_none());
        let blocks = blocks.into_iter().flatten().chain(self.tables()).chain(right).collect();
        let notes = self.glossary().into_iter().collect();
        Report { headline: Some(self.headline()), blocks, notes, ..Report::default() }.with_changes(&self.changes)
    }

    fn errors(&self) -> Vec<&Error> {
        self.claims.iter().filter_map(|claim| claim.error.as_ref()).collect()
    }

    fn is_ok(&self) -> bool {
        self.ok
    }
}

impl Audit {
    /// It is about the guide. Whether the rules foresaw each verdict is only news if they did not.
    fn headline(&self) -> Figure {
        let number = |test: fn(&&Claim) -> bool| self.claims.iter().filter(test).count();
        let (all, wrong) = (self.claims.len(), number(|claim| claim.verdict == Verdict::Wrong));
        let unsettled = number(|claim| matches!(claim.verdict, Verdict::Unknown | Verdict::Error));
        let (mut text, tone) = match (all, wrong) {
            (0, _) => return Figure::new("Audit", Cell::text("these rules have no statements to check")),
            (1, 0) if unsettled == 0 => ("the guide's one statement is right".into(), Tone::Good),
            (1, 1) => ("the guide's one statement is wrong".into(), Tone::Notable),
            (_, 0) if unsettled == 0 => (format!("all {} of the guide's statements are right", whole(all)), Tone::Good),
            _ => {
                let verb = if wrong == 1 { "is" } else { "are" };
                (
                    format!("{} of the guide's {} {verb} wrong", whole(wrong), count(all as u64, "statement")),
                    Tone::Notable,
                )
            }
        };
        if unsettled > 0 {
            text += &format!(", and {} could not be settled", whole(unsettled));
        }
        match number(|claim| !claim.ok) {
            0 => Figure::new("Audit", Cell::text(text).toned(tone)),
            failed => {
                let text = format!("{text} ({} not as declared)", whole(failed));
                Figure::new("Audit failed", Cell::text(text).toned(Tone::Bad))
            }
        }
    }

    /// Explains the verdicts that are not plain words.
    fn glossary(&self) -> Option<String> {
        let meanings = [
            (Verdict::Holds, "\"holds\" is true in every case tried"),
            (Verdict::Truncated, "\"truncated\" is right but for the digits that were cut off"),
            (Verdict::Consistent, "\"consistent\" is right as far as a sample can tell"),
            (Verdict::Noise, "\"noise\" is right but for a computer's rounding"),
        ];
        let used =
            meanings.into_iter().filter(|(verdict, _)| self.claims.iter().any(|claim| claim.verdict == *verdict));
        let used: Vec<_> = used.map(|(_, meaning)| meaning).collect();
        (!used.is_empty()).then(|| format!("A verdict of {}.", used.join("; ")))
    }
}

pub(super) fn tone(claim: &Claim) -> Tone {
    match (claim.ok, claim.erratum) {
        (false, _) => Tone::Bad,
        (true, true) => Tone::Notable,
        (true, false) => Tone::Good,
    }
}

fn row((number, claim): (usize, &Claim)) -> Vec<Cell> {
    let tone = tone(claim);
    let (line, label) = guide_line(&claim.label);
    let mut statement = Cell::text(label);
    let formula = format!("Checked as: {}", claim.formula.split_whitespace().collect::<Vec<_>>().join(" "));
    match tone {
        Tone::Good => statement.tooltip = Some(formula),
        _ => statement.detail = [explanation(claim), vec![formula]].concat(),
    }
    let verdict = Cell::text(claim.verdict.word()).toned(tone).explained_as(number.to_string());
    let printed = Cell { number: printed_number(claim), ..Cell::text(claim.printed.clone().unwrap_or_default()) };
    let cases = (claim.cases != 1 && tone == Tone::Good).then(|| Cell::text(count(claim.cases, "case")));
    vec![verdict, line, statement, printed, actual(claim).or(cases).unwrap_or_default()]
}

/// Parts a label such as "411: the highest hit" into its line of the guide and the rest.
fn guide_line(label: &str) -> (Cell, &str) {
    let numbered = label.split_once(": ").and_then(|(line, rest)| Some((line, line.parse::<u32>().ok()?, rest)));
    numbered.map_or((Cell::default(), label), |(line, number, rest)| {
        (Cell { number: Some(number.into()), ..Cell::text(line) }, rest)
    })
}

fn printed_number(claim: &Claim) -> Option<f64> {
    Some(Printed::parse(claim.printed.as_ref()?)?.to_f64())
}

/// The true figure, written as the printed one is, with two digits more.
pub(crate) fn actual(claim: &Claim) -> Option<Cell> {
    let (printed, actual) = (claim.printed.as_ref()?, claim.actual.as_ref()?);
    let format: Format = if printed.ends_with('%') { Format::Percent } else { Format::Plain };
    if claim.stderr.is_some() {
        return Some(Cell::estimate(actual.as_f64()?, claim.stderr, format));
    }
    let cell: Cell = Cell::to_digits(actual, Printed::parse(printed)?.telling_digits(), format);
    Some(if claim.verdict == Verdict::Exact { Cell { text: printed.clone(), ..cell } } else { cell })
}

fn explanation(claim: &Claim) -> Vec<String> {
    let mut lines = Vec::new();
    let mut conditions = claim.case_words.clone();
    conditions.extend(claim.rolls.iter().take(MOST_ROLLS).map(|roll| roll.text.clone()));
    conditions.extend((claim.rolls.len() > MOST_ROLLS).then(|| "so on".into()));
    if let Some(last) = conditions.pop() {
        let verb = if claim.verdict == Verdict::Unknown { "is not settled" } else { "fails" };
        let and = if conditions.is_empty() { "" } else { " and " };
        lines.push(format!("It {verb} when {}{and}{last}.", conditions.join(", ")));
    }
    lines.extend(claim.error.iter().map(|error| error.diagnostics[0].message.clone()));
    match claim.verdict {
        Verdict::Unknown if claim.stderr.is_some() => lines.push("The sample is too close to call it.".into()),
        Verdict::Unknown => lines.push("No run contradicts it, but some were cut short or never end.".into()),
        Verdict::Wrong | Verdict::Error => lines.extend(claim.because.iter().map(|because| format!("Why: {because}"))),
        _ => lines.push("It is marked as an erratum, but it is right.".into()),
    }
    lines.extend((!claim.ok).then(|| format!("Declared at {}", claim.place)));
    lines.extend(claim.cell.iter().filter(|_| !claim.ok).map(|cell| format!("Printed at {}", cell.place)));
    lines
}
