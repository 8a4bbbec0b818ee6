//! Finds a calculator, fills in its inputs, and runs its body in the interpreter.

mod collect;
mod edits;
mod fight;
mod form;
mod input;
mod layout;
mod relations;

pub use collect::take_means;
pub use fight::GivenCall;
pub use input::{plain_number, read_input};

pub use layout::inputs_of;

use crate::context::Context;
use crate::lower::{Lowerer, Mode};
use crate::symbols::{DeclId, Declarations, Namespace};
use crate::typed::Body;
use crate::{Calculation, Estimator, Input, InputFault};
use form::Form;
use std::sync::Arc;
use theorycraft_ir::Diagnostic;
use theorycraft_syntax::loose_name;

impl Declarations {
    /// Lists the calculators of the given files and of what they import, in the order written.
    pub fn calculators(&self) -> Vec<DeclId> {
        let scope = self.command_scope();
        self.ids()
            .filter(|&id| self.visible(&scope, Namespace::Calculator, &self[id].name.text).first() == Some(&id))
            .collect()
    }
}

impl Context {
    fn calculator(&mut self, typed: &str) -> Option<DeclId> {
        let all = self.decls.calculators();
        let name_of = |id: &DeclId| &*self.decls[*id].name.text;
        let exact = all.iter().find(|id| name_of(id) == typed);
        if let Some(&found) = exact.or_else(|| all.iter().find(|id| loose_name(name_of(id)) == loose_name(typed))) {
            return Some(found);
        }
        let names: Vec<_> = all.iter().map(name_of).collect();
        let listed =
            if names.is_empty() { "these rules have none".into() } else { format!("there are: {}", names.join(", ")) };
        let name = self.argument_name("calculator", typed);
        self.accept(Err(self
            .decls
            .unknown("calculator", &name, &self.decls.command_scope(), &[Namespace::Calculator], &[])
            .hint(listed)))
    }

    fn calculator_body(&mut self, id: DeclId) -> Option<Arc<Body>> {
        let decl = self.decls.get(id);
        if let Some(param) = decl.params().iter().find(|param| param.mutable) {
            return self.accept(Err(Diagnostic::error(param.name.span, "a calculator's input cannot be `mut`")));
        }
        let types = self.settled_types(id)?;
        let body = self.function_body(id, types, decl.name.span)?;
        let Some(span) = body.effects.rolls.or(body.effects.chooses) else { return Some(body) };
        let error = Diagnostic::error(span, "a calculator can roll or choose only in what it shows");
        self.accept(Err(error.hint("write `show \"label\": …`, or ask for a plain number with `mean(…)` or `prob(…)`")))
    }

    pub fn check_calculator(&mut self, id: DeclId) -> Option<()> {
        self.calculator_body(id).zip(Form::fill(self, id, &[])).map(drop)
    }

    pub fn inputs(&mut self, name: &str) -> Option<Vec<Input>> {
        let id = self.calculator(name)?;
        self.related_inputs(id)
    }

    pub fn calculate(
        &mut self,
        name: &str,
        given: &[(String, String)],
        opponent: Option<&str>,
        estimator: Estimator<'_>,
    ) -> Option<Calculation> {
        self.with_form(name, given, |context, body, form| {
            context.run_calculator(body, form, given, opponent, estimator)
        })
    }

    /// Does `work` with the calculator's body and its inputs, in rules that have the constants and cells that were given.
    pub fn with_form<T>(
        &mut self,
        name: &str,
        given: &[(String, String)],
        work: impl FnOnce(&mut Context, &Body, Form) -> Option<T>,
    ) -> Option<T> {
        let id = self.calculator(name)?;
        let mut form = Form::fill(self, id, given)?;
        if form.edits.apply(self) {
            let edited = self.with_form(name, given, work);
            // Other queries must not see results from the edited rules.
            self.cache.forget_results();
            return edited;
        }
        let body = self.calculator_body(id)?;
        work(self, &body, form)
    }

    fn run_calculator(
        &mut self,
        body: &Body,
        form: Form,
        given: &[(String, String)],
        opponent: Option<&str>,
        estimator: Estimator<'_>,
    ) -> Option<Calculation> {
        let Form { inputs, args, faults, mut uses, .. } = form;
        let Some(args) = args.filter(|_| faults.is_empty()) else {
            return Some(Calculation { faults, ..Calculation::default() });
        };
        let opponent = self.given_opponent(opponent)?;
        let mode = Mode { calculator: true, estimates: true, opponent, ..Mode::default() };
        let lowered = Lowerer::new(self, mode).with_values(body, &args)?;
        uses.extend(&lowered.uses);
        let (parts, mut faults) = self.accept(collect::run(&lowered, self, estimator))?;
        for InputFault { input, .. } in &mut faults {
            *input = input.take().and_then(|blamed| input_named(&inputs, &blamed));
        }
        let has_first = inputs.iter().any(|input| input.first.is_some());
        let is_given = |input: &Input| given.iter().any(|(name, _)| loose_name(name) == loose_name(&input.name));
        let main = inputs.iter().filter(|input| !has_first || input.first.is_some() || is_given(input));
        let main_inputs = main.map(|input| input.name.clone()).collect();
        let values = inputs.into_iter().filter_map(|input| Some((input.name, input.default?)));
        Some(Calculation { inputs: values.collect(), main_inputs, faults, parts, assumptions: self.assumptions(&uses) })
    }
}

/// A fault may name a field without its struct's prefix, if only one input fits.
fn input_named(inputs: &[Input], blamed: &str) -> Option<String> {
    let suffix = format!("_{blamed}");
    let prefixed: Vec<_> =
        inputs.iter().filter(|input| input.group.is_some() && input.name.ends_with(&suffix)).collect();
    let only = prefixed.first().copied().filter(|_| prefixed.len() == 1);
    inputs.iter().find(|input| input.name == blamed).or(only).map(|input| input.name.clone())
}
