//! A file of a sweep's finished rows: a line that names the sweep, then a line of JSON for each row.

mod format;
mod key;
mod resume;
#[cfg(test)]
mod tests;
mod version_1;

use crate::files::write_whole;
use format::{Header, Line, Method};
use key::Key;
use std::fmt::Display;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use theorycraft_ir::{Diagnostic, Severity};
use theorycraft_trials::{Build, Scored};

pub(super) struct Journal {
    path: PathBuf,
    /// It is locked, and its position is at its end.
    file: File,
}

impl Journal {
    /// Opens or creates the file, and keeps other sweeps out of it. Also gives its rows, each with its index.
    pub fn open(path: &Path, key: &Key, builds: &[Build]) -> Result<(Journal, Vec<(usize, Scored)>), Diagnostic> {
        let mut journal = Journal { path: path.into(), file: lock(path).map_err(|cause| refusal(path, cause))? };
        let lines = journal.recall(key, builds.len()).map_err(|cause| refusal(path, cause))?;
        Ok((journal, lines.into_iter().map(|line| (line.row, line.scored(builds[line.row].clone()))).collect()))
    }

    pub fn add(&mut self, row: usize, scored: &Scored) -> Result<(), Diagnostic> {
        let line = format::to_line(&Line::new(row, scored));
        self.file.write_all(line.as_bytes()).map_err(|cause| refusal(&self.path, cause))
    }

    /// Gives the rows that still hold, and leaves the file in today's format with those alone.
    fn recall(&mut self, key: &Key, builds: usize) -> io::Result<Vec<Line>> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes)?;
        let header = format::to_line(&key.header);
        if [&header, &key.version_1.header].iter().any(|whole| is_cut_short(&bytes, whole)) {
            self.truncate(0)?;
            return self.file.write_all(header.as_bytes()).map(|()| Vec::new());
        }
        // A last line without its end was being written when the process died.
        let complete = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let mut lines = bytes[..complete].split_inclusive(|&byte| byte == b'\n');
        let found = Header::parse(lines.next().unwrap_or_default())?;
        if found.version == 1 && found.question == key.version_1.question {
            let mut rows = parse_rows(lines, version_1::parse_row, builds, key.header.columns.len())?;
            let written = rows.len();
            rows.retain(|row| key.version_1.is_trusted && row.method != Method::Bounded);
            self.replace(header, &rows, (rows.len() < written).then_some(&bytes[..]))?;
            Ok(rows)
        } else if found.version == 1 || found.question != key.header.question {
            Err(io::Error::other("it was written for other rules, options or builds"))
        } else if found == key.header {
            let rows = parse_rows(lines, |line| serde_json::from_slice(line).ok(), builds, found.columns.len())?;
            self.truncate(complete as u64).map(|()| rows)
        } else {
            // The user's request is the same, but this release has other bundled rules or other columns.
            self.replace(header, &[], lines.next().map(|_| &bytes[..])).map(|()| Vec::new())
        }
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)?;
        self.file.seek(SeekFrom::End(0)).map(drop)
    }

    /// Replaces the file in one step, so that a crash leaves the old one or the new. `backup` is first saved beside it.
    fn replace(&mut self, header: String, rows: &[Line], backup: Option<&[u8]>) -> io::Result<()> {
        let path = self.path.canonicalize()?;
        if let Some(old) = backup {
            // The name comes from the contents, so that one backup never replaces another.
            write_whole(&path.with_added_extension(format!("{}.old", &key::digest(old)[..8])), &|out| {
                out.write_all(old)
            })?;
        }
        let text: String = [header].into_iter().chain(rows.iter().map(format::to_line)).collect();
        write_whole(&path, &|out| out.write_all(text.as_bytes()))?;
        self.file = lock(&path)?;
        self.file.seek(SeekFrom::End(0)).map(drop)
    }
}

/// The file is not opened for appending, since Windows cannot shorten a file through such a handle.
fn lock(path: &Path) -> io::Result<File> {
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another sweep is writing to it")),
        _ => Ok(file),
    }
}

fn is_cut_short(bytes: &[u8], whole: &str) -> bool {
    bytes.len() < whole.len() && whole.as_bytes().starts_with(bytes)
}

fn parse_rows<'a>(
    lines: impl Iterator<Item = &'a [u8]>,
    parse: fn(&[u8]) -> Option<Line>,
    builds: usize,
    columns: usize,
) -> io::Result<Vec<Line>> {
    let checked = |(number, line): (usize, &[u8])| {
        let row = parse(line).filter(|line| line.row < builds && line.figures.len() == columns);
        row.ok_or_else(|| io::Error::other(format!("line {number} is damaged")))
    };
    (2..).zip(lines).map(checked).collect()
}

fn refusal(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::new(Severity::Error, format!("cannot use `{}` as a journal: {cause}", path.display()))
        .hint("name a new file to start afresh")
}
