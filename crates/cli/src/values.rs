//! Reads the values of flags.

use std::path::PathBuf;

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

/// A count such as `1000000`, `1_000_000` or `1e6`.
pub fn amount(text: &str) -> Result<u64, &'static str> {
    let digits: String = text.replace('_', "");
    let scientific = || {
        digits.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && *number < 1e19).map(|number| number as u64)
    };
    digits
        .parse()
        .ok()
        .or_else(scientific)
        .filter(|&count| count > 0)
        .ok_or("give a whole number above 0, such as 5000 or 1e6")
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let bytes: Option<u64> = text.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64());
    bytes.filter(|&bytes| bytes > 0).ok_or("give a size such as 500MB or 2GiB")
}

pub fn csv_file(text: &str) -> Result<PathBuf, String> {
    destination(text, &[], "name a table, such as rows.csv")
}

/// A file to write when the work is done. A slip such as `--html game.rules` must not cost the rules, even if they
/// were not loaded, and a missing folder should not cost the work.
pub fn destination(text: &str, also_refused: &[&str], advice: &str) -> Result<PathBuf, String> {
    const INPUTS: [&str; 6] = ["rules", "xlsx", "xlsm", "xlsb", "xls", "ods"];
    let path = PathBuf::from(text);
    let is_like = |ending: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    if INPUTS.iter().chain(also_refused).any(is_like) || path.is_dir() {
        Err(advice.into())
    } else if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
        Err(format!("there is no folder `{}`", folder.display()))
    } else {
        Ok(path)
    }
}
