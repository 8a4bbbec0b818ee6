//! Files that are held in memory, as a browser holds a user's.

use super::FileSystem;
use super::pack::{Listing, is_listed};
use crate::{Control, Error, Loader, Result, Rules};
use serde::{Deserialize, Serialize};
use serde_with::base64::Base64;
use serde_with::{As, Same};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Files by their relative paths, with `/` between the parts. In JSON each file is Base64. Clones share the files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Folder(Arc<Contents>);

#[derive(Debug, Default, Serialize, Deserialize)]
struct Contents(#[serde(with = "As::<BTreeMap<Same, Base64>>")] BTreeMap<String, Vec<u8>>);

/// Rules with the files that they read, under names that do not tell where those came from.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Portable {
    /// Bundled games, and paths among `files`.
    pub rules: Vec<String>,
    /// The user's own files.
    pub files: Folder,
}

impl FromIterator<(String, Vec<u8>)> for Folder {
    fn from_iter<I: IntoIterator<Item = (String, Vec<u8>)>>(files: I) -> Folder {
        Folder(Arc::new(Contents(files.into_iter().collect())))
    }
}

impl Folder {
    /// The paths of the files, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.0.keys().map(String::as_str)
    }

    /// The contents of a file.
    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.0.0.get(path).map(Vec::as_slice)
    }

    /// The key of a file, or that of a folder with its closing slash.
    fn locate(&self, path: &Path) -> io::Result<String> {
        let key = slashed(&path_clean::clean(path));
        let folder = if key == "." { String::new() } else { format!("{key}/") };
        match self.get(&key) {
            Some(_) => Ok(key),
            None if self.paths().any(|file| file.starts_with(&folder)) => Ok(folder),
            None => Err(io::Error::new(io::ErrorKind::NotFound, "it is not among the files that are open")),
        }
    }
}

impl FileSystem for Folder {
    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.locate(path)?.trim_end_matches('/').into())
    }

    fn listing(&self, path: &Path) -> io::Result<Listing> {
        let key = self.locate(path)?;
        let names = self.paths().filter_map(|file| file.strip_prefix(&key));
        let own = names.filter(|name| !name.contains('/') && is_listed(name.as_ref()));
        Ok(self.get(&key).is_none().then(|| own.map(|name| path.join(name)).collect()))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get(&self.locate(path)?).map(<[u8]>::to_vec).ok_or_else(|| io::Error::other("it is not a regular file"))
    }

    fn is_same_file(&self, _: &Path, _: &Path) -> bool {
        false
    }
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Rules {
    /// Gathers these rules so that [`Loader::among`] loads them anywhere. Rules with an error are refused.
    pub fn portable(&self, control: &Control) -> Result<Portable> {
        // This also reads every table.
        self.with_compiler(|compiler| compiler.check(control))?;
        let record = self.store().record().clone();
        let whole =
            |path: &Path| path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| Path::new("/").join(path)));
        let is_own = |name: &str| record.folders.contains_key(Path::new(name));
        let named = self.setup().rules.iter().filter(|name| is_own(name)).map(Path::new);
        let paths: Vec<_> = record.contents.keys().map(PathBuf::as_path).chain(named).map(whole).collect();
        let holds_all = |root: &&Path| paths.iter().all(|path| path.starts_with(root));
        let root = paths
            .first()
            .and_then(|first| first.ancestors().filter(|root| !paths.iter().any(|path| path == root)).find(holds_all));
        let inside = |path: &Path| {
            let path = whole(path);
            slashed(root.and_then(|root| path.strip_prefix(root).ok()).unwrap_or(&path))
        };
        let files: Folder = record.contents.iter().map(|(path, bytes)| (inside(path), bytes.clone())).collect();
        let rename = |name: &String| match inside(name.as_ref()) {
            _ if !is_own(name) => name.clone(),
            file if files.get(&file).is_some() => file,
            folder => folder + "/",
        };
        let rules: Vec<_> = self.setup().rules.iter().map(rename).collect();
        let again = rules.iter().fold(Loader::new().among(&files).control(control), Loader::rules).load();
        again.and_then(|again| again.with_compiler(|compiler| compiler.check(control))).map_err(|error| {
            let hint = "name each file by its path from the rules that use it".into();
            Error::fault("these rules cannot be moved to another machine", Some(hint)).and(error)
        })?;
        Ok(Portable { rules, files })
    }
}
