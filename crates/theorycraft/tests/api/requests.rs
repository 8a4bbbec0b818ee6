//! The one request that every front end builds.

use serde_json::{Value, json};
use theorycraft::{Answer, Command, Control, Loader, Request, Response};

const RULES: &str = "let sides = 6
fn trade(bonus: Int = 0) -> Int { let first = dice(1, sides); choose keep in [true, false]; bonus + if keep { first } else { d6 } }
calc double(n: Int = 1) { show \"Twice\": 2 * n }
claim \"a die\": mean(d6) is 3.5";

fn respond(mut fields: Value, control: &Control) -> theorycraft::Result<Response> {
    fields["text"] = RULES.into();
    let request: Request = serde_json::from_value(fields).unwrap();
    // A request means the same after it has been sent somewhere.
    let sent = serde_json::from_value(json!(request)).unwrap();
    Ok(Loader::new().respond(&sent, control)?.1)
}

#[test]
fn every_command_is_answered() {
    let about = |command: &str| json!({ "command": command, "expression": "trade(n)", "vary": { "n": "0..2" } });
    let of_trade = |command: &str| json!({ "command": command, "expression": "trade()" });
    for (request, field, expected) in [
        (json!({ "command": "odds", "expression": "d4", "fractions": true }), "/mean_fraction", json!("5/2")),
        (json!({ "command": "sim", "expression": "d6", "runs": 300 }), "/runs", json!(300)),
        (json!({ "command": "sim", "expression": "7", "trace": 3 }), "/result", json!(7)),
        (of_trade("solve"), "/value", json!(4.25)),
        (of_trade("improve"), "/value", json!(4.25)),
        (of_trade("play"), "/options", json!([true, false])),
        (of_trade("worths"), "/options/1/value", json!(3.5)),
        (json!({ "command": "review", "expression": "trade()", "choices": [1] }), "/moves/0/taken", json!(false)),
        (json!({ "command": "names" }), "/names/0/signature", json!("bonus: Int")),
        (about("sweep"), "/rows/1/mean", json!(4.5)),
        (about("optimize"), "/best/inputs/n", json!(2)),
        (about("weights"), "/weights/0/per_point", json!(1.0)),
        (json!({ "command": "calc", "calculator": "double", "inputs": [["n", "4"]] }), "/figures/twice", json!(8)),
        (json!({ "command": "form", "calculator": "double" }), "/inputs/0/name", json!("n")),
        (json!({ "command": "outline" }), "/claims", json!(1)),
        (json!({ "command": "audit" }), "/ok", json!(true)),
        (json!({ "command": "check", "set": { "sides": "nonsense" } }), "/ok", json!(false)),
        (json!({ "command": "ir", "expression": "1 + 2" }), "/text", json!("program()\nb0:\n    return 3\n")),
    ] {
        let response = respond(request.clone(), &Control::default()).unwrap();
        let (answer, near) = (json!(response), |a: f64, b: f64| (a - b).abs() < 1e-9);
        let got = answer.pointer(field).unwrap_or_else(|| panic!("{request}: {answer}"));
        assert!(got.as_f64().zip(expected.as_f64()).map_or(*got == expected, |(a, b)| near(a, b)), "{request}: {got}");
        let report = response.report();
        assert!(
            !response.is_partial()
                && (report.headline.is_some() || !report.blocks.is_empty() || report.method.is_some())
        );
    }
}

#[test]
fn the_older_spellings_mean_the_same() {
    let answer = |fields: Value| json!(respond(fields, &Control::default()).unwrap());
    assert_eq!(
        answer(json!({ "command": "sim", "expr": "trade()", "runs": "1,000", "seed": "7", "set": { "sides": "4" } })),
        answer(json!({ "command": "sim", "expression": "trade()", "runs": 1000, "seed": 7, "set": [["sides", "4"]] }))
    );
    let error = respond(json!({ "command": "sim", "expr": "d6", "runs": "many" }), &Control::default()).unwrap_err();
    assert_eq!(error.diagnostics[0].input.as_deref(), Some("runs"));
    assert!(serde_json::from_value::<Request>(json!({ "command": "sim", "rnus": 5 })).is_err());
}

#[test]
fn a_request_that_is_stopped_gives_its_answer_so_far() {
    let (mut request, control) = (Request::new(Command::Sim), Control::default());
    (request.expression, request.runs) = ("d6".into(), Some(10u64.pow(14).into()));
    let response = std::thread::scope(|scope| {
        let work = scope.spawn(|| Loader::new().respond(&request, &control).unwrap().1);
        while control.progress().0 < 100_000 && !work.is_finished() {
            std::thread::yield_now();
        }
        control.stop();
        work.join().unwrap()
    });
    assert!(response.is_partial() && (json!(response)["mean"].as_f64().unwrap() - 3.5).abs() < 0.1);
}
