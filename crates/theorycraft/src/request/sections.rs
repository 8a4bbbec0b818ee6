//! Splits one text into the files that its `# file: NAME` lines begin.

use std::path::Path;

const MARK: &str = "# file:";

/// Each file's name and text. Lines keep their numbers, so a place in any file is the same place in the whole text.
///
/// The marks are plain comments unless the text has a `use` of one of those files.
pub(super) fn files(name: &str, text: &str) -> Vec<(String, String)> {
    let marked = |line: &str| line.strip_prefix(MARK).map(|file| file.trim().to_owned());
    let is_used = |file: String| text.lines().any(|line| line.trim_start().starts_with(&format!("use \"{file}\"")));
    if !text.lines().filter_map(marked).any(is_used) {
        return vec![(name.into(), text.into())];
    }
    let mut files = vec![(name.to_owned(), String::new())];
    let mut current = 0;
    for (number, line) in text.lines().enumerate() {
        if let Some(file) = marked(line) {
            let path = Path::new(name).with_file_name(file).to_string_lossy().into_owned();
            current = files.iter().position(|known| known.0 == path).unwrap_or(files.len());
            files.extend((current == files.len()).then(|| (path, "\n".repeat(number))));
        }
        for (index, (_, own)) in files.iter_mut().enumerate() {
            own.extend([if index == current { line } else { "" }, "\n"]);
        }
    }
    files.retain(|(_, own)| !own.trim().is_empty());
    files
}
