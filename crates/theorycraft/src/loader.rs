//! Says which rules to load, and from where.

use crate::files::{FileSystem, Record, Store};
use crate::opponent::Opposition;
use crate::{Control, Error, Folder, Result, Rules};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use theorycraft_compiler::Setup;

/// Gathers what `-r`, `--set` and `--table` give on the command line.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    setup: Setup,
    texts: Record,
    fence: Option<PathBuf>,
    folder: Option<Folder>,
    control: Control,
}

impl Loader {
    /// Starts from the built-ins alone.
    pub fn new() -> Loader {
        Loader::default()
    }

    /// Adds a bundled game, a rules file or a folder of them.
    pub fn rules(mut self, game_or_path: impl Into<String>) -> Loader {
        self.setup.rules.push(game_or_path.into());
        self
    }

    /// Adds rules that are not on the disk, as if they were the file `name`. They may `use` files beside it.
    pub fn text(mut self, name: impl Into<String>, text: impl Into<String>) -> Loader {
        let name: String = name.into();
        self.texts.add(name.as_ref(), text.into().into_bytes());
        self.rules(name)
    }

    /// Replaces a constant with an expression.
    pub fn set(mut self, name: impl Into<String>, expression: impl Into<String>) -> Loader {
        self.setup.settings.push((name.into(), expression.into()));
        self
    }

    /// Adds the rows of a file to a table.
    pub fn table(mut self, name: impl Into<String>, file: impl Into<String>) -> Loader {
        self.setup.tables.push((name.into(), file.into()));
        self
    }

    /// Takes paths as relative to `folder`, and reads nothing outside it, through links or `..` either.
    #[cfg(feature = "disk")]
    pub fn within(mut self, folder: impl Into<PathBuf>) -> Loader {
        self.fence = Some(folder.into());
        self
    }

    /// Takes paths as those of the files in `folder`, and leaves the disk alone.
    pub fn among(mut self, folder: &Folder) -> Loader {
        self.folder = Some(folder.clone());
        self
    }

    /// Sets the limits for working out constants, and the means to stop that.
    pub fn control(mut self, control: &Control) -> Loader {
        self.control = control.clone();
        self
    }

    /// Reads and checks the rules.
    pub fn load(self) -> Result<Rules> {
        let (rules, loaded) = self.load_partly()?;
        loaded.map(|()| rules)
    }

    /// Gives what could be read of the rules, beside their errors.
    pub(crate) fn load_partly(self) -> Result<(Rules, Result<()>)> {
        let disk = match self.folder {
            Some(folder) => Some(Box::new(folder) as _),
            None => self.disk()?,
        };
        Ok(Rules::open_partly(Arc::new(Store::new(self.texts, disk)), self.setup, &self.control))
    }

    #[cfg(feature = "disk")]
    fn disk(&self) -> Result<Option<Box<dyn FileSystem>>> {
        use crate::files::Disk;
        let Some(folder) = &self.fence else { return Ok(Some(Box::new(Disk::default()))) };
        let refusal = |cause| Error::fault(format!("cannot open `{}`: {cause}", folder.display()), None);
        Ok(Some(Box::new(Disk::within(folder).map_err(refusal)?)))
    }

    #[cfg(not(feature = "disk"))]
    fn disk(&self) -> Result<Option<Box<dyn FileSystem>>> {
        Ok(None)
    }
}

/// Rules with every file that they have read, from which another process loads them without the disk.
///
/// Answers may differ between releases, so only the release that made a snapshot loads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    version: String,
    rules: Vec<String>,
    settings: Vec<(String, String)>,
    tables: Vec<(String, String)>,
    files: Record,
    /// Its paths are those of Windows.
    #[serde(default)]
    windows: bool,
    #[serde(default)]
    opposition: Opposition,
}

impl Snapshot {
    pub(crate) fn new(setup: Setup, files: Record, opposition: Opposition) -> Snapshot {
        let Setup { rules, settings, tables } = setup;
        let windows = cfg!(windows) || files.is_from_windows();
        Snapshot { version: crate::VERSION.into(), rules, settings, tables, files, windows, opposition }
    }

    /// The same rules again.
    pub fn load(self, control: &Control) -> Result<Rules> {
        let Snapshot { version, mut rules, settings, mut tables, mut files, windows, opposition } = self;
        if version != crate::VERSION {
            let message: String = format!("these rules were sent by theorycraft {version} to {}", crate::VERSION);
            return Err(Error::fault(message, Some("install the same version on every machine".into())));
        }
        if windows {
            // Only the separators change, since `./monks` is a folder and `monks` is a game.
            let paths = rules.iter_mut().chain(tables.iter_mut().map(|(_, file)| file));
            paths.for_each(|path| *path = path.replace('\\', "/"));
            files = files.respelled_from_windows();
        }
        Ok(Rules::open(Arc::new(Store::new(files, None)), Setup { rules, settings, tables }, control)?
            .opposed(opposition))
    }
}
