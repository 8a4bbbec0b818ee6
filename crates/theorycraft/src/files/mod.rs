//! Where rules and tables come from.

mod bundled;
#[cfg(feature = "disk")]
mod disk;
mod folder;
mod pack;
mod record;
#[cfg(feature = "disk")]
mod save;

pub use bundled::games;
pub(crate) use bundled::is_bundled;
#[cfg(feature = "disk")]
pub(crate) use bundled::{pack_files, pack_of};
pub use folder::{Folder, Portable};
pub use pack::PACK_LIST;
pub(crate) use record::Record;
#[cfg(feature = "disk")]
pub(crate) use {disk::Disk, save::write_whole};

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use theorycraft_compiler::Files;

/// The files of the machine that the library runs on.
pub(crate) trait FileSystem: std::fmt::Debug + Send + Sync {
    /// One spelling for each file or folder.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;
    fn listing(&self, path: &Path) -> io::Result<pack::Listing>;
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// Whether a path that was read leads to the file at `other`, which is relative to the working folder.
    fn is_same_file(&self, read: &Path, other: &Path) -> bool;
}

/// The bundled packs, then the record, then the disk if there is one.
#[derive(Debug)]
pub(crate) struct Store {
    record: Mutex<Record>,
    disk: Option<Arc<dyn FileSystem>>,
}

impl Store {
    pub fn new(record: Record, disk: Option<Box<dyn FileSystem>>) -> Store {
        Store { record: Mutex::new(record), disk: disk.map(Arc::from) }
    }

    /// A store of the same disk that has read nothing, and so has none of the texts that stand in for files.
    pub fn afresh(&self) -> Store {
        Store { record: Mutex::default(), disk: self.disk.clone() }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the file at `path` has been read.
    pub fn has_read(&self, path: &Path) -> bool {
        self.disk.as_ref().is_some_and(|disk| self.record().contents.keys().any(|read| disk.is_same_file(read, path)))
    }

    /// Reads a file that is no part of the rules, as it is now.
    pub fn read_apart(&self, path: &Path) -> Option<Vec<u8>> {
        let disk = self.disk.as_ref()?;
        disk.canonical(path).and_then(|path| disk.read(&path)).ok()
    }

    fn listing(&self, path: &Path) -> io::Result<pack::Listing> {
        match bundled::key(path) {
            Some(key) => Ok(bundled::listing(&key)),
            None => self.recall(path, |record| &mut record.folders, |disk, path| disk.listing(path)),
        }
    }

    fn recall<T: Clone>(
        &self,
        path: &Path,
        replies: fn(&mut Record) -> &mut BTreeMap<PathBuf, T>,
        ask: fn(&dyn FileSystem, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let key = self.record().key(path);
        if let Some(reply) = replies(&mut self.record()).get(&key) {
            return Ok(reply.clone());
        }
        let missing = || io::Error::new(io::ErrorKind::NotFound, "it is not among the files that came with the rules");
        let reply: T = ask(self.disk.as_deref().ok_or_else(missing)?, path)?;
        replies(&mut self.record()).insert(key, reply.clone());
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
            None => self.recall(path, |record| &mut record.spellings, |disk, path| disk.canonical(path)),
        }
    }

    fn rules_in(&self, path: &Path) -> io::Result<Option<Vec<PathBuf>>> {
        let ordered = |files| pack::load_order(files, |folder| self.listing(folder), |file| self.read(file));
        self.listing(path)?.map(ordered).transpose()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match bundled::key(path) {
            Some(key) => bundled::read(&key),
            None => self.recall(path, |record| &mut record.contents, |disk, path| disk.read(path)),
        }
    }

    fn strategy_in(&self, saved_play: &str) -> Option<String> {
        crate::coach::PlayFile::read(saved_play).ok()?.strategy
    }
}
