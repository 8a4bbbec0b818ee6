//! What a journal must have been written for: the user's flags, and the texts of the rules and tables.
//!
//! Stored journals hold digests of the JSON that is spelled out here, so a change to it takes a new version of the
//! format. It holds no path, no file name and no release number.

use super::format::Header;
use super::version_1;
use crate::files::{Store, is_bundled, pack_files, pack_of};
use crate::study::without_places;
use crate::{Control, Limits, Rules};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use theorycraft_compiler::{Files, UnitFiles};
use theorycraft_ir::{Diagnostic, Severity};
use theorycraft_trials::Approach;

/// A sweep as the user asked for it.
pub(crate) struct Flags<'a> {
    pub expression: &'a str,
    pub strategy: Option<&'a str>,
    pub vary: &'a [(String, String)],
    pub filter: Option<&'a str>,
    /// The name after `--max` or `--min`. The direction changes no row.
    pub goal: Option<&'a str>,
    pub method: Approach,
    pub runs: u64,
    pub seed: u64,
    pub limits: Limits,
}

/// The first line that each version of the format has for one sweep.
pub(crate) struct Key {
    pub(super) header: Header,
    pub(super) version_1: version_1::Key,
}

impl Key {
    /// `reloads` gives each list of settings with which builds load the rules again, as that may read other tables.
    pub fn new(
        rules: &Rules,
        flags: &Flags<'_>,
        columns: &[String],
        reloads: impl FnOnce() -> Result<Vec<Vec<(String, String)>>, Diagnostic>,
        control: &Control,
    ) -> Result<Key, Diagnostic> {
        let units = rules.compiler().unit_files();
        let mut version_1 = version_1::Key::new(rules, flags, columns, &packs(&units));
        let own_tables = table_paths(&units);
        let mut varied_tables = Vec::new();
        if !own_tables.is_empty() {
            for settings in reloads()? {
                let reloaded = rules.with_settings(settings, control).map_err(|error| without_places(&error))?;
                let tables = table_paths(&reloaded.compiler().unit_files());
                varied_tables.extend(tables.into_iter().zip(&own_tables).filter(|(a, b)| a != *b).map(|pair| pair.0));
            }
        }
        // Version 1 did not cover those.
        version_1.is_trusted &= varied_tables.is_empty() && rules.opposition.strategy.is_none();
        let header = || -> io::Result<Header> {
            let sweep = describe_sweep(rules, flags, &units, &varied_tables)?;
            Ok(Header::new(digest(sweep.to_string()), bundled_digest(rules.store(), &units)?, columns.to_vec()))
        };
        let unreadable = |cause| Diagnostic::new(Severity::Error, format!("cannot read the rules again: {cause}"));
        Ok(Key { header: header().map_err(unreadable)?, version_1 })
    }
}

fn describe_sweep(
    rules: &Rules,
    flags: &Flags<'_>,
    units: &[UnitFiles],
    varied_tables: &[PathBuf],
) -> io::Result<Json> {
    let (store, setup) = (rules.store(), rules.setup());
    let roots: Vec<_> = setup.rules.iter().map(|name| store.bundled(name).map(|_| name)).collect();
    let added_rows = setup.tables.iter().map(|(table, file)| Ok((table, text_digest(store, file.as_ref())?)));
    let method = match flags.method {
        Approach::Auto => "auto",
        Approach::Exact => "exact",
        Approach::Sampled => "sampled",
    };
    // A limit that the user left alone is left out, so that a later release may change its default.
    let given = |limit: fn(Limits) -> u64| Some(limit(flags.limits)).filter(|&it| it != limit(Limits::default()));
    let opponent = rules.opposition.strategy.as_ref().map(|opponent| json!(["opponent", opponent]));
    let mut described = json!([
        ["expression", flags.expression],
        ["strategy", flags.strategy],
        ["vary", flags.vary],
        ["where", flags.filter],
        ["goal", flags.goal],
        ["method", method],
        ["runs", flags.runs],
        ["seed", flags.seed],
        ["max-states", given(|limits| limits.max_states)],
        ["max-memory", given(|limits| limits.max_memory)],
        ["max-steps", given(|limits| limits.max_steps)],
        ["rules", roots],
        ["set", setup.settings],
        ["table", added_rows.collect::<io::Result<Vec<_>>>()?],
        ["texts", own(units).map(|unit| unit_digests(store, unit)).collect::<io::Result<Vec<_>>>()?],
        ["varied tables", varied_tables.iter().map(|path| text_digest(store, path)).collect::<io::Result<Vec<_>>>()?],
    ]);
    // It is there only if it is given, so that older journals keep their keys.
    described.as_array_mut().into_iter().for_each(|parts| parts.extend(opponent.clone()));
    Ok(described)
}

/// The files of a folder count as one, so their order is left out. A table's text goes with the table's name, so that
/// swapping two files changes the key.
fn unit_digests(store: &Store, unit: &UnitFiles) -> io::Result<Json> {
    let tables = unit.tables.iter().map(|(name, path)| Ok((name, text_digest(store, path)?)));
    Ok(json!([sorted_digests(store, &unit.rules)?, tables.collect::<io::Result<Vec<_>>>()?]))
}

/// A pack counts whole, since which of its tables have been read depends on the requests that came before.
fn bundled_digest(store: &Store, units: &[UnitFiles]) -> io::Result<Option<String>> {
    let files: Vec<_> = packs(units).iter().flat_map(|pack| pack_files(pack)).collect();
    let digests = sorted_digests(store, &files)?;
    Ok((!digests.is_empty()).then(|| digest(digests.concat())))
}

fn own(units: &[UnitFiles]) -> impl Iterator<Item = &UnitFiles> {
    units.iter().filter(|unit| !unit.rules.iter().any(|path| is_bundled(&path.to_string_lossy())))
}

fn table_paths(units: &[UnitFiles]) -> Vec<PathBuf> {
    own(units).flat_map(|unit| unit.tables.values().cloned()).collect()
}

fn packs(units: &[UnitFiles]) -> BTreeSet<String> {
    units.iter().flat_map(|unit| &unit.rules).filter_map(|path| pack_of(path)).collect()
}

fn sorted_digests(store: &Store, paths: &[PathBuf]) -> io::Result<Vec<String>> {
    let mut digests = paths.iter().map(|path| text_digest(store, path)).collect::<io::Result<Vec<_>>>()?;
    digests.sort_unstable();
    Ok(digests)
}

/// Line ends are left out, since Git changes them between systems.
fn text_digest(store: &Store, path: &Path) -> io::Result<String> {
    let bytes = store.read(path)?;
    Ok(str::from_utf8(&bytes).map_or_else(|_| digest(&bytes), |text| digest(text.replace("\r\n", "\n"))))
}

pub(super) fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
