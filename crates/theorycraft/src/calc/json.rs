//! A calculation as JSON. Its keys have no spaces or dots, so a dotted path reaches every figure.

use super::{Calculation, Finding, Sheet, Shown};
use crate::{Caveats, Value};
use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json, json};

#[derive(Serialize)]
struct Layout<'a> {
    calculator: &'a str,
    inputs: &'a IndexMap<String, Value>,
    figures: Map<String, Json>,
    parts: Vec<Json>,
    notes: &'a [String],
    #[serde(flatten)]
    caveats: &'a Caveats,
}

impl Serialize for Calculation {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let keys = self.keys();
        let parts: Vec<Json> = self.parts.iter().zip(&keys).map(|(shown, key)| part(shown, key)).collect();
        let figures: Map<String, Json> = keys.into_iter().zip(parts.iter().map(|part| part["value"].clone())).collect();
        let Calculation { calculator, inputs, notes, caveats, .. } = self;
        Layout { calculator, inputs, figures, parts, notes, caveats }.serialize(out)
    }
}

/// Each text in lower case, with `_` for each run of other signs. Repeats are numbered.
pub(super) fn keys<'a>(labels: impl Iterator<Item = &'a String>) -> IndexSet<String> {
    let mut keys: IndexSet<String> = IndexSet::new();
    for label in labels {
        let words: Vec<&str> = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let key: String = words.join("_").to_lowercase();
        let mut candidates = [key.clone()].into_iter().chain((2..).map(|number: u32| format!("{key}_{number}")));
        keys.extend(candidates.find(|candidate| !candidate.is_empty() && !keys.contains(candidate)));
    }
    keys
}

fn part(shown: &Shown, key: &str) -> Json {
    let (kind, value, answer): (&str, Json, Json) = match &shown.finding {
        Finding::Value(value) => ("value", json!(value), Json::Null),
        Finding::Mean(cell) => ("value", json!(cell.number), json!({ "stderr": cell.error })),
        Finding::Distribution(answer) if answer.fields.is_empty() => {
            ("distribution", json!(answer.mean), json!(answer))
        }
        Finding::Distribution(answer) => {
            let means = answer.fields.iter().map(|(path, field)| (path, field.mean));
            ("distribution", means.collect(), json!(answer))
        }
        Finding::Solution(answer) => ("solve", json!(answer.value), json!(answer)),
        Finding::Optimum(answer) => ("optimize", json!(answer.best), json!(answer)),
        Finding::Weights(answer) => {
            ("weights", answer.weights.iter().map(|weight| (&weight.name, weight.per_point)).collect(), json!(answer))
        }
        Finding::Sheet(sheet) => {
            let columns = sheet.column_keys();
            let labels: Json = columns.iter().zip(sheet.headings.iter().map(|heading| heading.text())).collect();
            let about: Json = json!({ "columns": labels, "left_out": sheet.left_out });
            (if sheet.curve { "curve" } else { "table" }, rows(sheet, &columns), about)
        }
    };
    let mut part = json!({ "label": shown.label, "key": key, "kind": kind, "value": value, "answer": answer });
    shown.advice.iter().for_each(|advice| part["advice"] = json!(advice));
    part
}

fn rows(sheet: &Sheet, keys: &IndexSet<String>) -> Json {
    let row = |entries: &Vec<super::sheet::Entry>| -> Json {
        let values = keys.iter().zip(entries).map(|(key, entry)| (key.clone(), entry.json.clone()));
        let errors = keys
            .iter()
            .zip(entries)
            .filter_map(|(key, entry)| Some((format!("{key}_stderr"), json!(entry.cell.error?))));
        values.chain(errors).collect()
    };
    sheet.rows.iter().map(row).collect()
}
