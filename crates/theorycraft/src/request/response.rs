//! The answer to any request.

use crate::report::Report;
use crate::{
    Advice, Answer, Audit, Calculation, Calculator, Check, Distribution, Error, Improvement, Listing, Optimum,
};
use crate::{Balance, Diff, Explanation, Names, Outline, PackedSweep, Review, Solution, Trace, Turn, Weights, Worths};
use serde::Serialize;
use std::io::{self, Write};

macro_rules! responses {
    ($($kind:ident),*) => {
        /// The answer to a [`Request`](crate::Request). It serialises as the answer inside it does.
        #[derive(Clone, Debug, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Response {
            $(#[doc = concat!("It holds a [`", stringify!($kind), "`].")] $kind(Box<$kind>),)*
        }

        $(impl From<$kind> for Response {
            fn from(answer: $kind) -> Response {
                Response::$kind(Box::new(answer))
            }
        })*

        impl Answer for Response {
            fn report(&self) -> Report {
                match self { $(Response::$kind(answer) => answer.report(),)* }
            }

            fn errors(&self) -> Vec<&Error> {
                match self { $(Response::$kind(answer) => answer.errors(),)* }
            }

            fn is_ok(&self) -> bool {
                match self { $(Response::$kind(answer) => answer.is_ok(),)* }
            }
        }
    };
}

responses!(
    Advice,
    Audit,
    Balance,
    Calculation,
    Calculator,
    Check,
    Diff,
    Distribution,
    Explanation,
    Improvement,
    Listing,
    Names,
    Optimum,
    Outline,
    PackedSweep,
    Review,
    Solution,
    Trace,
    Turn,
    Weights,
    Worths
);

impl Response {
    /// Whether the work was stopped, so that this is only the answer so far.
    pub fn is_partial(&self) -> bool {
        match self {
            Response::Advice(answer) => answer.stopped,
            Response::Calculation(answer) => answer.parts.iter().flat_map(|part| &part.advice).any(|it| it.stopped),
            Response::Distribution(answer) => answer.stopped,
            Response::Improvement(answer) => answer.stopped,
            Response::Optimum(answer) => answer.stopped,
            Response::PackedSweep(answer) => answer.unfinished > 0,
            _ => false,
        }
    }

    /// Writes the JSON that `--json` prints. Front ends share this, so that the serialisers are compiled once.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut out = io::BufWriter::new(out);
        serde_json::to_writer_pretty(&mut out, self)?;
        writeln!(out)?;
        out.flush()
    }
}
