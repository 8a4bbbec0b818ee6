//! The route's one body: the library's request, with what only the workbench needs around it.

use super::folder;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use std::path::Path;
use theorycraft::{Answer, Control, Error, Loader, Request, Response, Result};

/// What typed rules are called, unless they stand in for a file.
const TYPED_FILE: &str = "editor.rules";

pub(super) enum Ask {
    /// The games, examples and files that can be opened.
    Library,
    /// The text of one of them.
    Source(String),
    /// A self-contained page without its report.
    BlankPage,
    Request(Box<Request>, Option<Page>),
}

/// Asks for the report as a self-contained page.
#[derive(Debug, Deserialize)]
pub(super) struct Page {
    title: String,
    link: String,
}

impl Ask {
    pub fn parse(body: &[u8]) -> serde_json::Result<Ask> {
        let mut fields: Map<String, Json> = serde_json::from_slice(body)?;
        let page = serde_json::from_value(fields.remove("page").unwrap_or_default())?;
        let text_of = |field: &str| fields.get(field).and_then(Json::as_str);
        match text_of("command") {
            Some("library") => return Ok(Ask::Library),
            Some("blank_page") => return Ok(Ask::BlankPage),
            Some("source") => return Ok(Ask::Source(text_of("rules").unwrap_or_default().into())),
            _ => {}
        }
        let mut request: Request = serde_json::from_value(fields.into())?;
        if request.text.is_some() && request.text_name.is_none() {
            // Here the text stands for the file that `rules` names, so that it can be edited without being saved.
            request.text_name = Some(request.rules.pop().unwrap_or_else(|| TYPED_FILE.into()));
        }
        Ok(Ask::Request(Box::new(request), page))
    }

    pub fn answer(&self, folder: &Path, control: &Control) -> Result<Json> {
        let (request, page) = match self {
            Ask::Library => return Ok(folder::library(folder)),
            Ask::Source(name) => return Ok(json!({ "text": folder::text(folder, name)? })),
            Ask::BlankPage => return Ok(json!({ "page": crate::page::blank(), "version": theorycraft::VERSION })),
            Ask::Request(request, page) => (request, page),
        };
        if request.resume.is_some() {
            return Err(Error::fault(
                "the workbench writes no files",
                Some("use `--resume` on the command line".into()),
            ));
        }
        let (rules, response) = Loader::new().within(folder).respond(request, control)?;
        Ok(match (response, page) {
            (Response::Check(check), _) => json!(check),
            (Response::Calculator(form), _) => json!(form),
            (Response::Names(names), _) => json!(names),
            (Response::Outline(outline), _) => with_setting_texts(&outline),
            (Response::Turn(turn), _) => {
                let labels: Vec<_> = turn.options.iter().map(ToString::to_string).collect();
                json!({ "turn": turn, "labels": labels, "report": turn.report() })
            }
            (response, Some(Page { title, link })) => {
                json!({ "page": crate::page(&response.report(), title, link, &rules.texts()) })
            }
            (response, None) => {
                json!({ "report": response.report(), "files": rules.texts(), "errors": response.errors() })
            }
        })
    }
}

/// Values also come as text, which keeps fractions and large integers whole in a browser.
fn with_setting_texts(outline: &theorycraft::Outline) -> Json {
    let mut answer = json!(outline);
    for (index, setting) in outline.settings.iter().enumerate() {
        answer["settings"][index]["text"] = setting.value.to_string().into();
        answer["settings"][index]["input"] = json!(outline.setting_inputs[index]);
    }
    answer
}
