//! What a page asks of a server or a worker: the library's request, with what only the workbench needs around it.

use crate::assets;
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use theorycraft::report::Report;
use theorycraft::{Answer, Control, Error, Limits, Loader, PACK_LIST, Request, Response, Result, Rules};

/// What typed rules are called, unless they stand in for a file.
const TYPED_FILE: &str = "editor.rules";
const MOST_FILES: usize = 500;

/// The limits of one request.
pub const LIMITS: Limits = Limits { max_states: 10_000_000, max_memory: 1 << 30, max_steps: 10_000_000 };

/// Where the user's own files are.
pub trait Home {
    /// What the home page calls it.
    fn name(&self) -> Option<String>;
    /// Its rules files and packs, as [`listed`] gives them.
    fn files(&self) -> Vec<String>;
    /// The text of one of those files.
    fn text(&self, name: &str) -> std::io::Result<String>;
    /// A loader that reads its files, and no others.
    fn loader(&self) -> Loader;

    /// Answers as [`Loader::respond`] does.
    fn respond(&self, request: &Request, control: &Control) -> Result<(Rules, Response)> {
        self.loader().respond(request, control)
    }
}

/// One question of a page.
pub struct Ask(Kind);

enum Kind {
    /// The games, examples and files that can be opened.
    Library,
    /// The text of one of them.
    Source(String),
    /// A self-contained page without its report.
    #[cfg(feature = "server")]
    BlankPage,
    /// A published page without its rules.
    #[cfg(feature = "server")]
    BlankEdition,
    /// The rules that a request names, for a published page.
    Portable(Box<Request>),
    /// The texts of the rules that a request names.
    Sources(Box<Request>),
    Request(Box<Request>, Option<Page>),
}

/// Asks for the report as a self-contained page.
#[derive(Debug, Deserialize)]
#[cfg_attr(not(feature = "server"), expect(dead_code))]
struct Page {
    title: String,
    link: String,
}

impl Ask {
    /// Reads the JSON that `api.js` sends.
    pub fn parse(body: &[u8]) -> serde_json::Result<Ask> {
        let mut fields: Map<String, Json> = serde_json::from_slice(body)?;
        let page = serde_json::from_value(fields.remove("page").unwrap_or_default())?;
        let text_of = |field: &str| fields.get(field).and_then(Json::as_str);
        let without_command = |mut fields: Map<String, Json>| {
            fields.remove("command");
            request_of(fields)
        };
        Ok(Ask(match text_of("command") {
            Some("library") => Kind::Library,
            Some("source") => Kind::Source(text_of("rules").unwrap_or_default().into()),
            #[cfg(feature = "server")]
            Some("blank_page") => Kind::BlankPage,
            #[cfg(feature = "server")]
            Some("blank_edition") => Kind::BlankEdition,
            Some("portable") => Kind::Portable(without_command(fields)?),
            Some("sources") => Kind::Sources(without_command(fields)?),
            _ => Kind::Request(request_of(fields)?, page),
        }))
    }

    /// Works out the reply, which [`last_line`] writes.
    pub fn answer(&self, home: &impl Home, control: &Control) -> Result<Json> {
        let load = |request| home.loader().control(control).request(request).load();
        let (request, page) = match &self.0 {
            Kind::Library => return Ok(library(home)),
            Kind::Source(name) => return Ok(json!({ "text": source(home, name)? })),
            #[cfg(feature = "server")]
            Kind::BlankPage => return Ok(json!({ "page": crate::page::blank(), "version": theorycraft::VERSION })),
            #[cfg(feature = "server")]
            Kind::BlankEdition => return Ok(crate::Engine::find()?.blank_edition()),
            Kind::Portable(request) => return Ok(json!(load(request)?.portable(control)?)),
            Kind::Sources(request) => return Ok(json!({ "files": load(request)?.sources() })),
            Kind::Request(request, page) => (request, page),
        };
        if request.resume.is_some() {
            return Err(Error::fault(
                "the workbench writes no files",
                Some("use `--resume` on the command line".into()),
            ));
        }
        let (rules, response) = home.respond(request, control)?;
        Ok(match (response, page) {
            (Response::Check(check), _) => json!(check),
            (Response::Calculator(form), _) => json!(form),
            (Response::Names(names), _) => json!(names),
            (Response::Outline(outline), _) => with_setting_texts(&outline),
            (Response::Turn(turn), _) => {
                let labels: Vec<_> = turn.options.iter().map(ToString::to_string).collect();
                json!({ "turn": turn, "labels": labels, "report": turn.report() })
            }
            #[cfg(feature = "server")]
            (response, Some(Page { title, link })) => {
                json!({ "page": crate::page(&response.report(), title, link, &rules.texts()) })
            }
            (response, _) => {
                json!({ "report": response.report(), "files": rules.texts(), "errors": response.errors() })
            }
        })
    }
}

fn request_of(fields: Map<String, Json>) -> serde_json::Result<Box<Request>> {
    let mut request: Box<Request> = serde_json::from_value(fields.into())?;
    if request.text.is_some() && request.text_name.is_none() {
        // Here the text stands for the file that `rules` names, so that it can be edited without being saved.
        request.text_name = Some(request.rules.pop().unwrap_or_else(|| TYPED_FILE.into()));
    }
    Ok(request)
}

fn library(home: &impl Home) -> Json {
    let examples = assets::examples::texts().into_iter().filter(|(name, _)| name.ends_with(".rules"));
    json!({
        "version": theorycraft::VERSION,
        "games": theorycraft::games(),
        "examples": examples.map(|(name, text)| json!({ "name": name, "text": text })).collect::<Vec<Json>>(),
        "folder": home.name(),
        "files": home.files(),
    })
}

fn source(home: &impl Home, name: &str) -> Result<String> {
    let refuse = |cause: String| Error::fault(format!("cannot open `{name}`: {cause}"), None);
    if name.ends_with('/') || !home.files().iter().any(|file| file == name) {
        return Err(refuse("it is not among the folder's rules files".into()));
    }
    home.text(name).map_err(|cause| refuse(cause.to_string()))
}

/// Picks the rules files and the packs from the relative paths of a folder's files, the nearest first.
///
/// A pack's path ends with a slash, and the folder itself is `./`.
pub fn listed(paths: impl Iterator<Item = String>) -> Vec<String> {
    let name = |path: String| match path.strip_suffix(PACK_LIST) {
        Some("") => Some("./".to_owned()),
        Some(pack) if pack.ends_with('/') => Some(pack.to_owned()),
        _ => path.ends_with(".rules").then_some(path),
    };
    let mut names: Vec<String> = paths.filter_map(name).collect();
    names.sort_by_cached_key(|name| (name.trim_end_matches('/').matches('/').count(), name.clone()));
    names.truncate(MOST_FILES);
    names
}

/// A reply is lines of JSON. Any number of these tell how far the work has come.
pub fn progress_line(control: &Control) -> String {
    let (done, total) = control.progress();
    let (interim, report) = (control.interim(), Report::so_far(control));
    format!("{}\n", json!({ "progress": { "done": done, "total": total, "interim": interim, "report": report } }))
}

/// This line ends a reply.
pub fn last_line(outcome: Result<Json>) -> String {
    format!("{}\n", outcome.map_or_else(|error| json!({ "error": error }), |answer| json!({ "answer": answer })))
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
