//! Loaded rules, which answer every request.

use crate::files::{Store, is_bundled};
use crate::opponent::Opposition;
use crate::{Change, ChangeKind, Control, Diagnostic, Error, Loader, Result, Snapshot};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use theorycraft_compiler::{self as compiler, Diagnostics, Errors, Setup};
use theorycraft_exact::Questions;
use theorycraft_ir::Oracle;
use theorycraft_syntax as syntax;

/// A game's rules, loaded and checked. Clones share them, and threads may make requests at the same time.
#[derive(Clone)]
pub struct Rules {
    compiler: Arc<compiler::Rules>,
    oracle: Arc<dyn Oracle>,
    store: Arc<Store>,
    setup: Arc<Setup>,
    changes: Arc<[Change]>,
    pub(crate) opposition: Opposition,
    warnings: Arc<Mutex<Vec<Diagnostic>>>,
}

impl Rules {
    /// Loads one bundled game, file or folder. A [`Loader`] does more.
    pub fn load(game_or_path: impl Into<String>) -> Result<Rules> {
        Loader::new().rules(game_or_path).load()
    }

    pub(crate) fn open(store: Arc<Store>, setup: Setup, control: &Control) -> Result<Rules> {
        let (rules, loaded) = Rules::open_partly(store, setup, control);
        loaded.map(|()| rules)
    }

    pub(crate) fn open_partly(store: Arc<Store>, setup: Setup, control: &Control) -> (Rules, Result<()>) {
        let oracle: Arc<dyn Oracle> = Arc::new(Questions::default());
        let mut compiler = compiler::Rules::new(store.clone(), oracle.clone());
        let loaded = compiler.load(&setup, control).map_err(|errors| Error::new(&errors.list, &errors.sources));
        let changes = Change::list(&setup, &compiler).into();
        let (compiler, setup) = (Arc::new(compiler), Arc::new(setup));
        (
            Rules {
                compiler,
                oracle,
                store,
                setup,
                changes,
                opposition: Opposition::default(),
                warnings: Arc::default(),
            },
            loaded,
        )
    }

    /// The same rules, loaded again with more constants replaced.
    pub(crate) fn with_settings(&self, settings: Vec<(String, String)>, control: &Control) -> Result<Rules> {
        let mut setup = Setup::clone(&self.setup);
        setup.settings.retain(|(name, _)| settings.iter().all(|(replaced, _)| replaced != name));
        setup.settings.extend(settings);
        Ok(Rules::open(self.store.clone(), setup, control)?.opposed(self.opposition.clone()))
    }

    /// The same rules, loaded again after others.
    pub(crate) fn after(&self, others: &[String], control: &Control) -> Result<Rules> {
        let setup = Setup { rules: [others, &self.setup.rules].concat(), ..Setup::clone(&self.setup) };
        Ok(Rules::open(self.store.clone(), setup, control)?.opposed(self.opposition.clone()))
    }

    /// Other rules from the same place, as their files have them. With none named, these rules without their settings.
    pub(crate) fn other_version(&self, rules: &[String], control: &Control) -> Result<Rules> {
        let (store, rules) = if rules.is_empty() {
            (self.store.clone(), &self.setup.rules[..])
        } else {
            (self.store.afresh().into(), rules)
        };
        Ok(Rules::open(store, Setup { rules: rules.into(), ..Setup::default() }, control)?
            .opposed(self.opposition.clone()))
    }

    pub(crate) fn opposed(&self, opposition: Opposition) -> Rules {
        let others = self.changes.iter().filter(|change| change.kind != ChangeKind::Opponent).cloned();
        let change = |source| Change { kind: ChangeKind::Opponent, name: "opponent".into(), source };
        Rules { changes: others.chain(opposition.strategy.clone().map(change)).collect(), opposition, ..self.clone() }
    }

    /// The same rules, in which the call `expression` takes its arguments from `given`, as a calculator does.
    pub(crate) fn with_inputs(&self, expression: &str, given: &[(String, String)], control: &Control) -> Result<Rules> {
        let (compiler, faults) = self.with_compiler(|compiler| compiler.with_inputs(expression, given, control))?;
        let refusal = faults.iter().map(crate::calc::refusal).reduce(Error::and);
        refusal.map_or_else(|| Ok(Rules { compiler: Arc::new(compiler), ..self.clone() }), Err)
    }

    /// The warnings found so far, apart from any about the bundled packs.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let is_own = |warning: &&Diagnostic| !warning.place.as_ref().is_some_and(|place| is_bundled(&place.file));
        self.all_warnings().iter().filter(is_own).cloned().collect()
    }

    /// Every error and warning, of the bundled packs too.
    pub(crate) fn diagnose(&self, control: &Control) -> Vec<Diagnostic> {
        let errors = self.with_compiler(|compiler| compiler.check(control)).err().map(|error| error.diagnostics);
        [errors.unwrap_or_default(), self.all_warnings().clone()].concat()
    }

    /// Takes in the compiler's new warnings. One that a repeated query gives again is kept once.
    fn all_warnings(&self) -> MutexGuard<'_, Vec<Diagnostic>> {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        let Diagnostics { list, sources } = self.compiler.warnings();
        for warning in list.iter().map(|warning| Diagnostic::new(warning, &sources)) {
            if warnings.iter().all(|known| known.text != warning.text) {
                warnings.push(warning);
            }
        }
        warnings
    }

    /// These rules, in a form that can be sent to another process.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(Setup::clone(&self.setup), self.store.record().clone(), self.opposition.clone())
    }

    /// The name and text of each file that these rules have read, apart from the bundled packs and workbooks.
    pub fn texts(&self) -> Vec<(String, String)> {
        self.store.record().texts()
    }

    /// The name and text of each rules file, of the bundled packs too.
    pub fn sources(&self) -> Vec<(String, String)> {
        let sources = self.compiler.sources();
        let files = sources.files().filter(|file| !file.name.starts_with('<'));
        files.map(|file| (file.name.clone(), file.text.clone())).collect()
    }

    pub(crate) fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Adds a warning about a request, unless it has been given already.
    pub(crate) fn warn(&self, message: String, hint: String) {
        let warning = syntax::Diagnostic::new(syntax::Severity::Warning, message).hint(hint);
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if warnings.iter().all(|known| known.message != warning.message) {
            warnings.push(Diagnostic::new(&warning, &syntax::Sources::default()));
        }
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn compiler(&self) -> &compiler::Rules {
        &self.compiler
    }

    pub(crate) fn with_compiler<T>(
        &self,
        work: impl FnOnce(&compiler::Rules) -> std::result::Result<T, Errors>,
    ) -> Result<T> {
        work(&self.compiler).map_err(|errors| Error::new(&errors.list, &errors.sources))
    }

    /// Answers the questions that programs ask as they run.
    pub(crate) fn oracle(&self) -> &Arc<dyn Oracle> {
        &self.oracle
    }

    /// Renders an engine's error. It quotes the query's expression only while [`Compiled::sources`] is held.
    pub(crate) fn error(&self, found: syntax::Diagnostic) -> Error {
        Error::new(&[found], &self.compiler.sources())
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Rules").field(&self.setup.rules).finish()
    }
}
