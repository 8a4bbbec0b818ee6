//! Runs the tests that are written inside the rules files under tests/ and examples/.
//!
//! ```text
//! #> ARGUMENTS => KEY = NUMBER      a field of the JSON answer: within 1e-9 (relative), or 4.5 errors for sim's mean
//! #> ARGUMENTS => KEY == TEXT       the field, to the letter
//! #> ARGUMENTS => error WORD ...    exit status 1, no panic, and each word in the message
//! #> ARGUMENTS => warns WORD ...    an answer, and a warning with each word
//! #> [title] ARGUMENTS => ...       the same, with a title
//! ```
//!
//! KEY is a dotted path, or `p(VALUE)` for one outcome. The file and `--json` are added to the arguments.
//! In a file under tests/ with no such line, each claim is a test. `cargo test --test cases WORD` filters by name.

mod common;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;
use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

fn main() {
    let trials = common::files(&["tests", "examples"], "rules").iter().flat_map(|path| trials_in(path)).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trials_in(path: &Path) -> Vec<Trial> {
    let (text, file) = (common::read(path), path.display().to_string());
    let lines = || text.trim_start_matches('\u{feff}').lines();
    let cases: Vec<Trial> =
        lines().filter_map(|line| line.strip_prefix("#> ")).map(|case| case_trial(&file, case)).collect();
    if !cases.is_empty() || !path.starts_with("tests") {
        return cases;
    }
    let labels =
        lines().filter_map(|line| line.strip_prefix("claim \"").or(line.strip_prefix("erratum \""))?.split('"').next());
    let labels: Vec<&str> = labels.collect();
    labels.iter().enumerate().map(|(index, label)| claim_trial(&file, label, index, labels.len())).collect()
}

/// Tests that differ only in the field that they look at share one run.
fn run(arguments: Vec<String>) -> Output {
    type Runs = HashMap<Vec<String>, Arc<OnceLock<Output>>>;
    static RUNS: LazyLock<Mutex<Runs>> = LazyLock::new(Mutex::default);
    let once = RUNS.lock().unwrap().entry(arguments.clone()).or_default().clone();
    once.get_or_init(|| {
        Command::new(common::BINARY).args(arguments).arg("--json").current_dir(common::ROOT).output().unwrap()
    })
    .clone()
}

fn answer_of(output: &Output) -> Result<Value, Failed> {
    serde_json::from_slice(&output.stdout)
        .map_err(|_| format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into())
}

fn claim_trial(file: &str, label: &str, index: usize, count: usize) -> Trial {
    let arguments = vec!["audit".to_owned(), file.to_owned()];
    Trial::test(format!("{file}: {label}"), move || {
        let answer = answer_of(&run(arguments))?;
        let claims = answer["claims"].as_array().filter(|claims| claims.len() == count);
        let claim = &claims.ok_or("each claim must start its own line")?[index];
        if claim["ok"] == true { Ok(()) } else { Err(format!("{claim:#}").into()) }
    })
}

fn case_trial(file: &str, case: &str) -> Trial {
    let (title, case) = case.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or((case, case));
    let (name, file, case) = (format!("{file}: {title}"), file.to_owned(), case.to_owned());
    Trial::test(name, move || {
        let (arguments, expected) = case.rsplit_once(" => ").ok_or("no ` => `")?;
        let mut arguments = shlex::split(arguments).ok_or("unbalanced quotes")?;
        let is_sim = arguments[0] == "sim";
        match arguments[0].as_str() {
            "audit" | "check" | "calc" => arguments.insert(1, file.clone()),
            _ => arguments.extend(["-r".to_owned(), file.clone()]),
        }
        let output = run(arguments);
        match expected.trim().split_once(' ').unwrap_or((expected.trim(), "")) {
            ("error", words) => expect_message(&output, &file, 1, words),
            ("warns", words) => expect_message(&output, &file, 0, &format!("warning {words}")),
            (key, comparison) => expect_field(&answer_of(&output)?, key, comparison, is_sim),
        }
    })
}

fn expect_message(output: &Output, file: &str, status: i32, words: &str) -> Result<(), Failed> {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let message = stderr.replace(file, "").to_lowercase();
    let has_words = words.to_lowercase().split_whitespace().all(|word| message.contains(word));
    let is_good = output.status.code() == Some(status) && !message.contains("panicked") && has_words;
    if is_good { Ok(()) } else { Err(format!("wanted a message with: {words}\n{}\n{stderr}", output.status).into()) }
}

fn expect_field(answer: &Value, key: &str, comparison: &str, is_sim: bool) -> Result<(), Failed> {
    let got = field(answer, key)?;
    let is_good = match comparison.split_once(' ').ok_or("no comparison")? {
        ("==", "None" | "none") if got.is_null() => true,
        ("==", text) => got.as_str().map_or(got.to_string(), str::to_owned).to_lowercase() == text.to_lowercase(),
        ("=", number) => {
            let (top, bottom) = number.split_once('/').unwrap_or((number, "1"));
            let want = top.parse::<f64>()? / bottom.parse::<f64>()?;
            let slack = if is_sim && key == "mean" { 4.5 * answer["stderr"].as_f64().ok_or("no stderr")? } else { 0.0 };
            got.as_f64()
                .or(got.as_bool().map(f64::from))
                .is_some_and(|got| (got - want).abs() <= slack + 1e-9 * want.abs())
        }
        _ => return Err("compare with = or ==".into()),
    };
    if is_good { Ok(()) } else { Err(format!("wanted {key} {comparison}, got {got}").into()) }
}

fn field(answer: &Value, key: &str) -> Result<Value, Failed> {
    if let Some(value) = key.strip_prefix("p(").and_then(|rest| rest.strip_suffix(')')) {
        let value: Value = serde_json::from_str(value)?;
        let outcomes = answer["outcomes"].as_array().ok_or("no outcomes")?.iter();
        let same = outcomes
            .filter(|each| each["value"] == value || value.as_f64().is_some_and(|number| each["value"] == number));
        return Ok(same.filter_map(|each| each["p"].as_f64()).sum::<f64>().into());
    }
    answer
        .pointer(&format!("/{}", key.replace('.', "/")))
        .cloned()
        .ok_or_else(|| format!("no {key} in {answer:#}").into())
}
