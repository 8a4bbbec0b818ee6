//! The served folder's packs and rules files.

use crate::Home;
use crate::ask::listed;
use std::path::{Path, PathBuf};
use theorycraft::Loader;
use walkdir::{DirEntry, WalkDir};

const MOST_DEPTH: usize = 4;
/// A home folder is too large to search whole.
const MOST_VISITED: usize = 20_000;

pub(super) struct Served(pub PathBuf);

impl Home for Served {
    fn name(&self) -> Option<String> {
        self.0.file_name().map(|name| name.to_string_lossy().into_owned())
    }

    fn files(&self) -> Vec<String> {
        files(&self.0)
    }

    fn text(&self, name: &str) -> std::io::Result<String> {
        std::fs::read_to_string(self.0.join(name))
    }

    fn loader(&self) -> Loader {
        Loader::new().within(&self.0)
    }
}

/// Links are not followed.
fn files(folder: &Path) -> Vec<String> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let name = |entry: DirEntry| -> Option<String> {
        let path = entry.path().strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        entry.file_type().is_file().then_some(path)
    };
    let walk = WalkDir::new(folder).max_depth(MOST_DEPTH).sort_by_key(|entry| entry.file_type().is_dir());
    listed(walk.into_iter().filter_entry(is_shown).take(MOST_VISITED).flatten().filter_map(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pack_is_listed_as_a_folder_that_loads() {
        let games = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../games");
        assert_eq!(files(&games)[..3], ["dragonfable/", "maplestory/", "monks/"]);
        assert_eq!(files(&games.join("monks"))[..2], ["./", "main.rules"]);
        for (served, pack) in [(games.clone(), "monks/"), (games.join("monks"), "./")] {
            let loader = || theorycraft::Loader::new().within(&served);
            // The editor opens a pack with a `use` line.
            for loader in [loader().rules(pack), loader().text("editor.rules", format!("use \"{pack}\""))] {
                let odds = loader.load().unwrap().odds("max_hp(1)", theorycraft::Precision::Doubles).unwrap();
                assert_eq!(odds.mean, Some(49.0));
            }
        }
    }
}
