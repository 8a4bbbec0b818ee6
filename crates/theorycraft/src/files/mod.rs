//! Where rules and tables come from.

mod bundled;
mod disk;

pub use bundled::games;
pub(crate) use bundled::is_bundled;
pub(crate) use disk::Disk;

use serde::{Deserialize, Serialize};
use serde_with::base64::Base64;
use serde_with::{As, Same};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use theorycraft_compiler::Files;

/// Every reply that the disk has given, so that it can be given again without the disk.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    spellings: BTreeMap<PathBuf, PathBuf>,
    folders: BTreeMap<PathBuf, Option<Vec<PathBuf>>>,
    #[serde(with = "As::<BTreeMap<Same, Base64>>")]
    contents: BTreeMap<PathBuf, Vec<u8>>,
}

impl Record {
    /// Adds a file that need not be on the disk.
    pub fn add(&mut self, path: &Path, bytes: Vec<u8>) {
        self.spellings.insert(path.into(), path.into());
        self.folders.insert(path.into(), None);
        self.contents.insert(path.into(), bytes);
    }

    pub fn texts(&self) -> Vec<(String, String)> {
        let text = |(path, bytes): (&PathBuf, &Vec<u8>)| -> Option<(String, String)> {
            Some((path.display().to_string(), theorycraft_syntax::decode(bytes).ok()?))
        };
        self.contents.iter().filter_map(text).collect()
    }
}

/// The bundled packs, then the record, then the disk if there is one.
#[derive(Debug)]
pub(crate) struct Store {
    record: Mutex<Record>,
    disk: Option<Disk>,
}

impl Store {
    pub fn new(record: Record, disk: Option<Disk>) -> Store {
        Store { record: Mutex::new(record), disk }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the file at `path` has been read.
    pub fn has_read(&self, path: &Path) -> bool {
        let (Some(disk), Ok(real)) = (&self.disk, path.canonicalize()) else { return false };
        self.record().contents.keys().any(|read| disk.locate(read).is_ok_and(|read| read == real))
    }

    fn recall<T: Clone>(
        &self,
        path: &Path,
        replies: fn(&mut Record) -> &mut BTreeMap<PathBuf, T>,
        ask: fn(&Disk, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        if let Some(reply) = replies(&mut self.record()).get(path) {
            return Ok(reply.clone());
        }
        let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not among the files that came with the rules");
        let reply: T = ask(self.disk.as_ref().ok_or_else(missing)?, path)?;
        replies(&mut self.record()).insert(path.into(), reply.clone());
        Ok(reply)
    }
}

impl Files for Store {
    fn bundled(&self, name: &str) -> Option<PathBuf> {
        bundled::folder(name)
    }

    fn bundled_names(&self) -> Vec<String> {
        bundled::names()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        match bundled::key(path) {
            Some(key) => Ok(bundled::path_of(&key)),
            None => self.recall(path, |record| &mut record.spellings, Disk::canonical),
        }
    }

    fn rules_in(&self, path: &Path) -> io::Result<Option<Vec<PathBuf>>> {
        match bundled::key(path) {
            Some(key) => Ok(bundled::rules_in(&key)),
            None => self.recall(path, |record| &mut record.folders, Disk::rules_in),
        }
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match bundled::key(path) {
            Some(key) => bundled::read(&key),
            None => self.recall(path, |record| &mut record.contents, Disk::read),
        }
    }
}
