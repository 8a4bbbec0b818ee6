//! A file of a sweep's finished rows: a line that names the question, then a line of JSON for each row.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use theorycraft_ir::{Diagnostic, Severity};
use theorycraft_trials::{Basis, Build, Estimate, Scored};

const OPENING: &str = r#"{"format":"theorycraft sweep journal","version":1,"question":""#;

#[derive(Serialize, Deserialize)]
struct Entry {
    row: usize,
    basis: Basis,
    /// Each mean and its error, as text, since JSON has no infinity.
    figures: Vec<[String; 2]>,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    header: String,
}

impl Journal {
    /// Creates the file if there is none, and keeps other sweeps out of it.
    pub fn open(path: &Path, question: &[u8]) -> Result<Journal, Diagnostic> {
        if path.exists() && !path.is_file() {
            return Err(refusal(path, "it is not a regular file"));
        }
        let file =
            File::options().read(true).append(true).create(true).open(path).map_err(|cause| refusal(path, cause))?;
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(refusal(path, "another sweep is writing to it"));
        }
        let digest: String = Sha256::digest(question).iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Journal { path: path.into(), file, header: format!("{OPENING}{digest}\"}}\n") })
    }

    /// Fills in the rows that are in the file, and makes it ready for more.
    pub fn recall(&mut self, builds: &[Build], figures: usize, rows: &mut [Option<Scored>]) -> Result<(), Diagnostic> {
        let mut bytes: Vec<u8> = Vec::new();
        self.file.read_to_end(&mut bytes).map_err(|cause| refusal(&self.path, cause))?;
        let Some(body) = bytes.strip_prefix(self.header.as_bytes()) else {
            return match self.header.as_bytes().strip_prefix(&bytes[..]).map(<[u8]>::to_vec) {
                Some(rest_of_header) => self.write(&rest_of_header),
                None if bytes.starts_with(OPENING.as_bytes()) => {
                    Err(refusal(&self.path, "it was written for other rules, options or builds, or by another release"))
                }
                None => Err(refusal(&self.path, "it is not a journal that this release can read")),
            };
        };
        // A last line without its end was being written when the process died.
        let torn: usize = body.iter().rev().take_while(|&&byte| byte != b'\n').count();
        for (number, line) in (2..).zip(body[..body.len() - torn].split_inclusive(|&byte| byte == b'\n')) {
            let entry = read(line, builds).filter(|(_, scored)| scored.figures.len() == figures);
            let (row, scored) = entry.ok_or_else(|| refusal(&self.path, format!("line {number} is damaged")))?;
            rows[row] = Some(scored);
        }
        self.file.set_len((bytes.len() - torn) as u64).map_err(|cause| refusal(&self.path, cause))
    }

    pub fn add(&mut self, row: usize, scored: &Scored) -> Result<(), Diagnostic> {
        let figures =
            scored.figures.iter().map(|it| [it.mean, it.stderr].map(|number| format!("{number:?}"))).collect();
        let line = serde_json::to_string(&Entry { row, basis: scored.basis, figures });
        self.write((line.map_err(|cause| refusal(&self.path, cause))? + "\n").as_bytes())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.file.write_all(bytes).map_err(|cause| refusal(&self.path, cause))
    }
}

fn read(line: &[u8], builds: &[Build]) -> Option<(usize, Scored)> {
    let Entry { row, basis, figures } = serde_json::from_slice(line).ok()?;
    let figure = |[mean, stderr]: &[String; 2]| -> Option<Estimate> {
        Some(Estimate { mean: mean.parse().ok()?, stderr: stderr.parse().ok()?, ..Estimate::default() })
    };
    Some((
        row,
        Scored { build: builds.get(row)?.clone(), basis, figures: figures.iter().map(figure).collect::<Option<_>>()? },
    ))
}

fn refusal(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::new(Severity::Error, format!("cannot use `{}` as a journal: {cause}", path.display()))
        .hint("name a new file to start afresh")
}
