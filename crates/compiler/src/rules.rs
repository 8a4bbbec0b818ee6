//! Loaded rules, and the queries that they answer.

use crate::cache::Cache;
use crate::context::Context;
use crate::symbols::Declarations;
use crate::{
    Calculation, Claim, Compiled, Diagnostics, Enumerator, Errors, Estimator, Files, Input, InputFault, ItemSummary,
    Outline, Request, Setup, Topic, UnitFiles, Working,
};
use indexmap::IndexSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use theorycraft_ir::{Control, Diagnostic, Oracle, Texts};
use theorycraft_syntax::{MAX_ERRORS, SourceRegistry, Sources};

/// A set of rules, checked as far as the queries so far have needed.
///
/// Threads may compile at the same time. A query locks the cache only to take a snapshot and to merge its results.
pub struct Rules {
    decls: Arc<Declarations>,
    /// The files and flags that were loaded.
    loaded: Sources,
    registry: SourceRegistry,
    oracle: Arc<dyn Oracle>,
    texts: Texts,
    cache: Mutex<Cache>,
    /// The warnings that nobody has taken yet.
    warnings: Mutex<Diagnostics>,
}

impl Rules {
    pub fn new(files: Arc<dyn Files>, oracle: Arc<dyn Oracle>) -> Rules {
        Rules {
            decls: Arc::new(Declarations::new(files)),
            loaded: Sources::default(),
            registry: SourceRegistry::default(),
            oracle,
            texts: Texts::default(),
            cache: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    /// Call it once. A user's files and settings are checked whole, and a bundled pack only where it is used.
    pub fn load(&mut self, setup: &Setup, control: &Control) -> Result<(), Errors> {
        let mut context = self.begin(control);
        let loaded = context.load(setup).map(|()| {
            context.check_units(|unit| !unit.bundled);
            context.check_flags();
        });
        (self.decls, self.loaded) = (context.decls.clone(), context.sources.clone());
        self.finish(context, loaded)
    }

    /// Returns the loaded files, and the texts of each query whose [`Compiled::sources`] or diagnostics are still held.
    pub fn sources(&self) -> Sources {
        self.registry.live()
    }

    /// Lists the files of each `-r` and `use`, in the order of loading.
    pub fn unit_files(&self) -> Vec<UnitFiles> {
        let mut units: Vec<_> = self
            .decls
            .units
            .iter()
            .map(|unit| UnitFiles { rules: unit.paths.clone(), ..UnitFiles::default() })
            .collect();
        for (&table, path) in &lock(&self.cache).table_files {
            let table = &self.decls[table];
            units[table.unit.0].tables.insert(table.name.text.to_string(), path.clone());
        }
        units
    }

    /// Whether these rules bring in, with `use`, every file that `other` was asked to load.
    pub fn builds_on(&self, other: &Rules) -> bool {
        let is_imported = |paths: &Vec<_>| {
            let mut units = self.decls.units.iter().enumerate();
            units.any(|(id, unit)| unit.paths == *paths && self.decls.roots.iter().all(|root| root.0 != id))
        };
        other.decls.roots.iter().all(|root| is_imported(&other.decls.units[root.0].paths))
    }

    /// Lists the name and the file of each `override` outside the bundled packs.
    pub fn house_rules(&self) -> Vec<(String, String)> {
        let own = self.decls.items.iter().filter(|decl| decl.overrides() && !self.decls.units[decl.unit.0].bundled);
        own.map(|decl| (decl.name.text.to_string(), self.loaded.file(decl.name.span.file).name.clone())).collect()
    }

    pub fn has_strategy(&self, name: &str) -> bool {
        self.decls.has_strategy(name)
    }

    /// Takes the warnings that have come up since the last call.
    pub fn warnings(&self) -> Diagnostics {
        let mut warnings = std::mem::take(&mut *lock(&self.warnings));
        warnings.list.sort_by_key(|warning| warning.span);
        warnings
    }

    /// Checks every item, those of the bundled packs too.
    pub fn check(&self, control: &Control) -> Result<(), Errors> {
        self.query(control, |context| {
            context.check_units(|_| true);
            Some(())
        })
    }

    pub fn compile(&self, request: &Request, control: &Control) -> Result<Compiled, Errors> {
        self.query(control, |context| context.compile(request))
    }

    /// Compiles the claims of the given files, in the order written.
    pub fn claims(&self, control: &Control) -> Result<Vec<Claim>, Errors> {
        self.query(control, |context| {
            // Every claim is compiled before the first failure counts, so that all their errors are reported.
            let claims: Vec<_> = self.decls.own_claims().into_iter().map(|id| context.claim(id)).collect();
            claims.into_iter().collect::<Option<Vec<_>>>().map(|claims| claims.concat())
        })
    }

    /// `estimator` must give the answers that it gave when the topic's figure was worked out.
    pub fn explain(
        &self,
        topic: Topic<'_>,
        estimator: Estimator<'_>,
        enumerate: Enumerator<'_>,
        control: &Control,
    ) -> Result<Working, Errors> {
        self.query(control, |context| context.explain(topic, estimator, enumerate))
    }

    pub fn outline(&self, control: &Control) -> Result<Outline, Errors> {
        self.query(control, Context::outline)
    }

    /// Lists the names in scope, even after a failure to load.
    pub fn names(&self, control: &Control) -> Vec<crate::Declared> {
        self.begin(control).names()
    }

    pub fn calculators(&self) -> Vec<ItemSummary> {
        self.decls.calculators().into_iter().map(|id| self.decls.summary(id)).collect()
    }

    /// The calculator's name matches in any letter case and spacing.
    pub fn inputs(&self, calculator: &str, control: &Control) -> Result<Vec<Input>, Errors> {
        self.query(control, |context| context.inputs(calculator))
    }

    /// `given` holds inputs' names and their values as a player types them; an empty value leaves the default.
    pub fn calculate(
        &self,
        calculator: &str,
        given: &[(String, String)],
        opponent: Option<&str>,
        estimator: Estimator<'_>,
        control: &Control,
    ) -> Result<Calculation, Errors> {
        self.query(control, |context| context.calculate(calculator, given, opponent, estimator))
    }

    /// The inputs of the function that `expression` calls without arguments.
    pub fn fight_inputs(&self, expression: &str, control: &Control) -> Result<Vec<Input>, Errors> {
        self.query(control, |context| context.fight_inputs(expression))
    }

    /// Returns rules in which `expression` has these inputs, and the inputs' faults. It cannot be swept in them.
    pub fn with_inputs(
        &self,
        expression: &str,
        given: &[(String, String)],
        control: &Control,
    ) -> Result<(Rules, Vec<InputFault>), Errors> {
        self.query(control, |context| {
            let faults = context.give_inputs(expression, given);
            let rules = Rules {
                decls: context.decls.clone(),
                loaded: context.sources.clone(),
                registry: self.registry.clone(),
                oracle: self.oracle.clone(),
                texts: self.texts.clone(),
                cache: Mutex::new(context.cache.clone()),
                warnings: Mutex::default(),
            };
            // Other queries must not see results from the edited rules.
            context.cache.forget_results();
            Some((rules, faults?))
        })
    }

    fn query<T>(&self, control: &Control, work: impl FnOnce(&mut Context) -> Option<T>) -> Result<T, Errors> {
        let mut context = self.begin(control);
        let result = work(&mut context);
        self.finish(context, result)
    }

    fn begin(&self, control: &Control) -> Context {
        Context {
            decls: self.decls.clone(),
            oracle: self.oracle.clone(),
            texts: self.texts.clone(),
            control: control.clone(),
            registry: self.registry.clone(),
            sources: self.loaded.clone(),
            cache: lock(&self.cache).clone(),
            errors: IndexSet::new(),
            warnings: IndexSet::new(),
            failures: 0,
            depth: 0,
            constant_size: 0,
        }
    }

    fn finish<T>(&self, context: Context, result: Option<T>) -> Result<T, Errors> {
        let Context { cache, sources, errors, warnings, .. } = context;
        lock(&self.cache).merge(cache);
        self.keep_warnings(warnings, &sources);
        result.filter(|_| errors.is_empty()).ok_or_else(|| {
            let mut list = Vec::from_iter(errors);
            list.sort_by_key(|error| error.span);
            Errors { list, sources }
        })
    }

    /// A repeated query repeats its warnings in a new source, so they are compared by the text that they point into.
    fn keep_warnings(&self, warnings: IndexSet<Diagnostic>, sources: &Sources) {
        let mut kept = lock(&self.warnings);
        for warning in warnings {
            let is_same = |known: &Diagnostic| {
                known.message == warning.message
                    && match (known.span, warning.span) {
                        (Some(old), Some(new)) => {
                            (old.start, old.end) == (new.start, new.end)
                                && kept.sources.file(old.file) == sources.file(new.file)
                        }
                        (old, new) => old == new,
                    }
            };
            if kept.list.len() < MAX_ERRORS && !kept.list.iter().any(is_same) {
                kept.list.push(warning);
                kept.sources.extend(sources);
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
