//! Writing files.

use crate::{Error, Result, Rules};
use atomic_write_file::AtomicWriteFile;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;

impl Rules {
    /// Writes a file whole or not at all. It refuses to replace a file that these rules have read.
    pub fn save(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
        self.save_with(path, &|out| out.write_all(contents.as_ref()))
    }

    /// As [`Rules::save`], for contents that `write` gives piece by piece.
    pub fn save_with(&self, path: impl AsRef<Path>, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let path: &Path = path.as_ref();
        let refuse = |cause: &dyn fmt::Display| -> Error {
            Error::fault(format!("cannot write `{}`: {cause}", path.display()), Some("choose another file".into()))
        };
        if self.store().has_read(path) {
            return Err(refuse(&"it is one of the inputs"));
        }
        if path.exists() && !path.is_file() {
            return Err(refuse(&"it is not a regular file"));
        }
        write_whole(path, write).map_err(|cause| refuse(&cause))
    }
}

/// Writes a file whole or not at all.
pub(crate) fn write_whole(path: &Path, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    write(&mut file)?;
    file.commit()
}
