//! A function's body and defaults, checked once for each list of argument types.

use crate::check::Checker;
use crate::limits::MAX_INSTANCES;
use crate::names::{Decl, DeclId};
use crate::typed::Body;
use crate::types::Type;
use crate::world::World;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Span};
use theorycraft_syntax::ast::{self, Item};

impl World {
    pub fn function_body(&mut self, id: DeclId, types: Vec<Type>, call: Span) -> Option<Arc<Body>> {
        let decl: Arc<Decl> = self.decl(id);
        let (Item::Function(function) | Item::Calculator(function)) = &decl.item else { return None };
        self.memo(
            |cache| &mut cache.bodies,
            (id, (id, None, types.clone())),
            call,
            |world| {
                if world.cache.bodies.len() > MAX_INSTANCES {
                    let message: String =
                        format!("too many functions: the limit is {MAX_INSTANCES}, one for each list of types");
                    return world.accept(Err(Diagnostic::error(decl.name.span, message)));
                }
                world.accept(world.control.check())?;
                world.require_distinct(function.params.iter().map(|param| &param.name))?;
                let errors_before: usize = world.errors.len();
                let result: Option<Type> = world.result_type(id);
                let body: Body = Checker::for_item(world, id).function(function, &types, result);
                if function.params.iter().any(|param| param.ty.is_none()) {
                    world.blame_call(errors_before, &decl, call);
                }
                Some(Arc::new(body))
            },
        )
    }

    /// The written result type, which an override inherits.
    pub fn result_type(&mut self, id: DeclId) -> Option<Type> {
        let decl: Arc<Decl> = self.decl(id);
        match &decl.item {
            Item::Function(ast::Function { result: Some(ty), .. }) => {
                Some(Checker::for_item(self, id).resolve_type(ty))
            }
            _ => self.result_type(self.original(id)?),
        }
    }

    /// A fault in a function that takes any type may be the caller's, and then its first error says enough.
    fn blame_call(&mut self, errors_before: usize, function: &Decl, call: Span) {
        const MOST_NOTES: usize = 3;
        for error in self.errors.split_off(errors_before).into_iter().take(1) {
            let note: String = format!("in this call of `{}`", function.name.text);
            self.report(if error.notes.len() < MOST_NOTES { error.note(call, note) } else { error });
        }
    }

    /// The declaration that gives a parameter its default: an override inherits those that it leaves out.
    pub fn default_owner(&self, id: DeclId, index: usize) -> Option<DeclId> {
        let has_own: bool = self.decls[id.0].params().get(index)?.default.is_some();
        if has_own { Some(id) } else { self.default_owner(self.original(id)?, index) }
    }

    /// The default of the parameter that follows those of the `earlier` types, which it takes as arguments.
    pub fn default_body(&mut self, id: DeclId, earlier: Vec<Type>, call: Span) -> Option<Arc<Body>> {
        let index: usize = earlier.len();
        let id: DeclId = self.default_owner(id, index)?;
        let decl: Arc<Decl> = self.decl(id);
        self.memo(
            |cache| &mut cache.bodies,
            (id, (id, Some(index), earlier.clone())),
            call,
            |world| {
                let wanted: Option<Type> = world.param_type(id, index)?;
                let names = decl.params().iter().map(|param| param.name.text.clone());
                let checker: Checker<'_> = Checker::for_item(world, id).given(names.zip(earlier));
                Some(Arc::new(checker.value_body(decl.params()[index].default.as_ref()?, wanted.as_ref())))
            },
        )
    }
}
