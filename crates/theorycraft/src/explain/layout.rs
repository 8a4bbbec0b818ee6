//! A working laid out as a guide would print it.

use super::{Explanation, Working};
use crate::report::{Block, Cell, Content, Figure, Format, Report, WorkingLine};
use crate::{Answer, Value};

impl Answer for Explanation {
    fn report(&self) -> Report {
        let top = line(&self.working);
        let has_own_line = !top.formulas.is_empty() || top.source.is_some();
        let lines = if has_own_line { vec![WorkingLine { name: "the answer".into(), ..top }] } else { top.steps };
        let mut report = self.distribution.as_ref().map(|it| it.layout(Format::Plain)).unwrap_or_default();
        let verdict = (!self.verdict.is_empty()).then(|| Block::new(Content::Figures(self.verdict.clone())));
        let has_headline = self.distribution.is_none() && !self.headline.text.is_empty();
        let title = if has_headline || self.distribution.is_some() { "Working" } else { &self.label };
        let working = match lines.is_empty() {
            true => Content::Text("It rests on no named step.".into()),
            false => Content::Working(lines),
        };
        report.blocks.splice(0..0, verdict.into_iter().chain([Block::titled(title, working)]));
        report.headline = report.headline.or(has_headline.then(|| Figure::new(&self.label, self.headline.clone())));
        report.with_caveats(&self.caveats)
    }
}

pub(super) fn words(value: &Value) -> String {
    Cell::value(value, Format::Plain).text
}

fn line(step: &Working) -> WorkingLine {
    let value = step.value.as_ref().map(words);
    let (name, value) = match (step.kind, step.p) {
        ("condition", _) => (format!("since {}", step.name.trim_end_matches(" is true")), None),
        (_, Some(p)) => {
            let chance =
                step.runs.map_or_else(|| Cell::number(p, Format::Percent), |runs| Cell::sampled_chance(p, runs));
            (format!("{} of the time, {}", chance.text, step.name), value.or_else(|| spread(step)))
        }
        _ => (step.name.clone(), value),
    };
    let is_news = |text: &&String| {
        let is_value = value.as_ref().is_some_and(|value| value.replace([',', '≈'], "") == text.replace('_', ""));
        !text.is_empty() && **text != step.name && !is_value
    };
    let mut formulas: Vec<_> = [&step.formula, &step.filled].into_iter().filter(is_news).cloned().collect();
    formulas.dedup();
    // A condition has its formula in its name, and so has a name that stands for a call.
    formulas.retain(|text| {
        !(step.kind == "condition" && (step.name.starts_with(text.as_str()) || step.name.ends_with(text.as_str())))
    });
    formulas.dedup_by(|filled, formula| formula.ends_with(&format!("= {filled}")));
    let place = step.place.as_ref().map(|place| place.trim_start_matches("bundled:").to_owned());
    let source = match step.kind {
        "cell" => Some("table"),
        kind @ ("input" | "setting" | "assumed") => Some(kind),
        _ => None,
    };
    let plain = |name: &str| {
        let (formulas, value, source, doc, place, steps) = Default::default();
        WorkingLine { name: name.into(), formulas, value, source, doc, place, steps }
    };
    let steps = step.steps.iter().map(line).chain(step.cut.then(|| plain("and so on"))).collect();
    let (name, formulas, value, steps) = match step.kind {
        "condition" if formulas.iter().any(|it| it.contains(|c: char| c.is_ascii_digit())) => {
            (format!("{name} ({})", formulas.join(" = ")), Vec::new(), None, steps)
        }
        "condition" => (name, Vec::new(), None, steps),
        // The words of a case are too long to share a line with its formula.
        "case" if !formulas.is_empty() || value.is_some() => {
            let result = WorkingLine { formulas, value, place, steps, ..plain("the result") };
            return WorkingLine { steps: vec![result], ..plain(&name) };
        }
        _ => (name, formulas, value, steps),
    };
    WorkingLine { name, formulas, value, source, doc: step.doc.clone(), place, steps }
}

/// The results of a case in which they vary.
fn spread(case: &Working) -> Option<String> {
    let ([low, high], mean) = (case.range.as_ref()?, case.mean?);
    let about = if case.runs.is_some() { "about " } else { "" };
    Some(match low.as_bool() {
        Some(_) => format!("true {about}{} of the time", Cell::number(mean, Format::Percent).text),
        None if case.runs.is_some() => format!("about {} on average", Cell::brief(mean, Format::Plain).text),
        None => format!("{} to {}, and {} on average", words(low), words(high), Cell::number(mean, Format::Plain).text),
    })
}
