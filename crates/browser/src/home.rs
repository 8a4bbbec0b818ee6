//! The files that the user has opened, and the rules that were last loaded from them.

use crate::crew::Crew;
use crate::helpers::NestedWorkers;
use crate::host;
use serde_json::{Value as Json, json};
use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use theorycraft::{Command, Control, Folder, Loader, Request, Response, Result, Rules};
use theorycraft_web::{Home, listed};

#[derive(Default)]
pub struct Browser {
    files: Folder,
    /// Holds the part of a request that names the rules, and those rules. Unlike a disk, the files cannot change.
    loaded: RefCell<Option<(Json, Rules)>>,
}

impl Browser {
    pub fn new(files: Folder) -> Browser {
        Browser { files, loaded: RefCell::default() }
    }

    fn rules(&self, request: &Request, control: &Control) -> Result<Rules> {
        let key = json!([request.rules, request.text, request.text_name, request.set, request.tables]);
        let rules = match self.loaded.take() {
            Some((known, rules)) if known == key => rules,
            _ => self.loader().control(control).request(request).load()?,
        };
        self.loaded.replace(Some((key, rules.clone())));
        Ok(rules)
    }
}

impl Home for Browser {
    fn name(&self) -> Option<String> {
        Some("this browser".into())
    }

    fn files(&self) -> Vec<String> {
        listed(self.files.paths().map(String::from))
    }

    fn text(&self, name: &str) -> io::Result<String> {
        io::read_to_string(self.files.get(name).ok_or(io::ErrorKind::NotFound)?)
    }

    fn loader(&self) -> Loader {
        Loader::new().among(&self.files)
    }

    fn respond(&self, request: &Request, control: &Control) -> Result<(Rules, Response)> {
        // These take rules that fail to load, and must not see the warnings of earlier requests.
        if matches!(request.command, Some(Command::Check | Command::Names)) {
            return self.loader().respond(request, control);
        }
        let (rules, mut request) = (self.rules(request, control)?, request.clone());
        request.executor = (host::other_cores() > 0).then(|| Arc::new(Crew) as _);
        rules.respond(&request, &control.helped_by(Arc::new(NestedWorkers))).map(|response| (rules, response))
    }
}
