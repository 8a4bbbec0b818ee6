//! What the harnesses of rules files and of the manual share.

use std::path::{Path, PathBuf};

pub const BINARY: &str = env!("CARGO_BIN_EXE_theorycraft");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files under these places that have this extension, relative to the root.
pub fn files(places: &[&str], extension: &str) -> Vec<PathBuf> {
    let entries =
        places.iter().flat_map(|place| walkdir::WalkDir::new(Path::new(ROOT).join(place)).sort_by_file_name());
    let paths = entries.flatten().map(|entry| entry.path().strip_prefix(ROOT).unwrap().to_owned());
    paths.filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

pub fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(Path::new(ROOT).join(path)).unwrap()).into_owned()
}
