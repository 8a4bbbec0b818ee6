//! Gives a fight's function its arguments from a form, as a calculator gets them.

use super::form::Form;
use crate::context::Context;
use crate::symbols::{DeclId, Namespace};
use crate::types::Type;
use crate::{Input, InputFault};
use std::collections::BTreeSet;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Num};

/// What an expression such as `fight()` stands for, once its inputs are given.
pub struct GivenCall {
    pub written: String,
    /// The same call, with each of `names` as an argument.
    pub expression: String,
    pub names: Vec<(Arc<str>, Type)>,
    pub values: Vec<Arc<[Num]>>,
    /// The constants that the values rest on.
    pub uses: BTreeSet<DeclId>,
}

impl Context {
    fn called_function(&mut self, expression: &str) -> Option<DeclId> {
        let name = expression.trim().strip_suffix("()").unwrap_or_default();
        let overloads = self.decls.visible(&self.decls.command_scope(), Namespace::Function, &name.into());
        let has_defaults =
            |id: &DeclId| (0..self.decls[*id].params().len()).all(|at| self.decls.default_owner(*id, at).is_some());
        let found = overloads.into_iter().find(has_defaults);
        let span = self.argument_name("expression", expression).span;
        let refusal =
            || Diagnostic::error(span, "inputs need the call of a function without arguments, as in `fight()`");
        self.accept(found.ok_or_else(refusal))
    }

    pub fn fight_inputs(&mut self, expression: &str) -> Option<Vec<Input>> {
        let id = self.called_function(expression)?;
        self.related_inputs(id)
    }

    /// Changes the declarations so that `expression` has these inputs, unless they have faults.
    pub fn give_inputs(&mut self, expression: &str, given: &[(String, String)]) -> Option<Vec<InputFault>> {
        let id = self.called_function(expression)?;
        let mut form = Form::fill(self, id, given)?;
        while form.edits.apply(self) {
            form = Form::fill(self, id, given)?;
        }
        if let Some(values) = form.args.filter(|_| form.faults.is_empty()) {
            let names: Vec<Arc<str>> = (0..values.len()).map(|index| format!("_input{index}").into()).collect();
            let call = GivenCall {
                written: expression.into(),
                expression: format!("{}({})", self.decls[id].name.text, names.join(", ")),
                names: names.into_iter().zip(self.settled_types(id)?).collect(),
                values,
                uses: form.uses,
            };
            self.decls_mut().given_call = Some(Arc::new(call));
        }
        Some(form.faults)
    }
}
