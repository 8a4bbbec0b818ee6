//! Fills a calculator's inputs from what was given and from the defaults.

use super::edits::Edits;
use super::input::{Limits, is_input_type, read_input};
use super::layout::FormNode;
use crate::check::Checker;
use crate::context::Context;
use crate::symbols::DeclId;
use crate::typed::Evaluated;
use crate::types::Type;
use crate::{Input, InputFault};
use std::collections::BTreeSet;
use std::sync::Arc;
use theorycraft_ir::{Diagnostic, Label, Num, Texts};
use theorycraft_syntax::ast::{self, ExprKind};
use theorycraft_syntax::{did_you_mean, loose_name};

/// A value, or `None` where it rests on an input that is missing or faulty.
type Filled = Option<Evaluated>;

/// The struct around a field may give it a value in place of the field's own default.
enum Preset {
    Nothing,
    Value(Filled),
}

#[derive(Default)]
pub struct Form {
    /// Each one's `default` is its value in this filling.
    pub inputs: Vec<Input>,
    /// The calculator's arguments, if all are known.
    pub args: Option<Vec<Arc<[Num]>>>,
    pub faults: Vec<InputFault>,
    pub uses: BTreeSet<DeclId>,
    pub edits: Edits,
    /// These values were given, and no input has taken them yet.
    given: Vec<(String, String)>,
}

impl Form {
    pub fn fill(context: &mut Context, calculator: DeclId, given: &[(String, String)]) -> Option<Form> {
        let entries = FormNode::list(context, calculator)?;
        let mut form = Form { given: given.to_vec(), ..Form::default() };
        let own: Vec<_> = entries.iter().flat_map(FormNode::leaves).map(|leaf| leaf.name.clone()).collect();
        form.fill_constants(context, &own)?;
        if form.edits.has_constants() {
            return Some(form);
        }
        let constants = form.inputs.len();
        let presets: Vec<_> = entries.iter().map(|_| Preset::Nothing).collect();
        let values = form.fill_all(context, calculator, &entries, presets, None)?;
        form.inputs.rotate_left(constants);
        form.faults.extend(form.edits.shared_row());
        form.mark_first(context, calculator)?;
        form.uses = values.iter().flatten().flat_map(|value| value.uses.iter().copied()).collect();
        form.args = values.into_iter().map(|value| Some(value?.scalars)).collect();
        for (name, _) in std::mem::take(&mut form.given) {
            let names = form.inputs.iter().map(|input| input.name.as_str());
            let message = match names.clone().any(|known| loose_name(known) == loose_name(&name)) {
                true => format!("`{name}` is given twice"),
                false => format!(
                    "there is no input `{name}`{}",
                    did_you_mean(&name, names).map_or_else(String::new, |hint| format!("; {hint}"))
                ),
            };
            form.faults.push(InputFault { input: None, message });
        }
        Some(form)
    }

    fn mark_first(&mut self, context: &mut Context, calculator: DeclId) -> Option<()> {
        let decl = context.decls.get(calculator);
        let ast::Item::Calculator(declared) = &decl.item else { return Some(()) };
        for (place, name) in declared.first.iter().enumerate() {
            let Some(input) = self.inputs.iter_mut().find(|input| input.name == *name.text) else {
                let error = Diagnostic::error(name.span, format!("this calculator has no input `{}`", name.text));
                let known = self.inputs.iter().map(|input| input.name.as_str());
                return context.accept(Err(error.maybe_hint(did_you_mean(&name.text, known))));
            };
            input.first = Some(place);
        }
        Some(())
    }

    fn fill_all(
        &mut self,
        context: &mut Context,
        owner: DeclId,
        entries: &[FormNode],
        presets: Vec<Preset>,
        group: Option<&Label>,
    ) -> Option<Vec<Filled>> {
        let decl = context.decls.get(owner);
        let text_of = |leaf: &FormNode| {
            self.given.iter().find(|it| loose_name(&it.0) == loose_name(&leaf.name)).map(|it| it.1.trim().to_owned())
        };
        let typed: Vec<_> = entries.iter().flat_map(FormNode::leaves).map(text_of).collect();
        let mut values: Vec<Filled> = Vec::new();
        for ((entry, param), preset) in entries.iter().zip(decl.params()).zip(presets) {
            let earlier = Earlier { owner, entries, values: &values, typed: &typed };
            let value: Filled = match &entry.inside {
                Some((layout, fields)) => {
                    let presets = earlier.presets(context, param, preset, (*layout, fields))?;
                    let group = context.decls.label(&param.name);
                    let parts = self.fill_all(context, *layout, fields, presets, Some(&group))?;
                    parts.into_iter().collect::<Option<Vec<Evaluated>>>().map(|parts| Evaluated {
                        scalars: parts.iter().flat_map(|part| part.scalars.iter().copied()).collect(),
                        uses: parts.into_iter().flat_map(|part| part.uses).collect(),
                    })
                }
                None => self.fill_one(context, entry, param, preset, &earlier, group)?,
            };
            values.push(value);
        }
        Some(values)
    }

    fn fill_one(
        &mut self,
        context: &mut Context,
        entry: &FormNode,
        param: &ast::Param,
        preset: Preset,
        earlier: &Earlier<'_>,
        group: Option<&Label>,
    ) -> Option<Filled> {
        let FormNode { name, ty, .. } = entry;
        let may_be_empty = matches!(ty, Type::Optional(_) | Type::Array(..));
        let required =
            matches!(preset, Preset::Nothing) && param.default.is_none() && !(may_be_empty && is_input_type(ty));
        let limits = limits_of(context, earlier.owner, param)?;
        let value: Filled = match (self.read(name, ty, limits, &context.texts), preset, &param.default) {
            (Some(given), ..) => given,
            (None, Preset::Value(value), _) => value,
            (None, Preset::Nothing, Some(default)) => earlier.evaluate(context, default, ty)?,
            (None, ..) if required => {
                self.fault(name, format!("{name} has no default, so it must be given"));
                None
            }
            (None, ..) => Some(Evaluated { scalars: vec![Num::ZERO; ty.width()].into(), ..Evaluated::default() }),
        };
        if is_input_type(ty) {
            let shape = ty.shape(&context.texts);
            let default = value.as_ref().map(|value| shape.decode(&value.scalars));
            let assumed = value.iter().flat_map(|value| &value.uses).any(|&id| context.decls.is_assumed(id));
            let (name, doc, group) = (name.clone(), param.doc.clone(), group.cloned());
            let label = context.decls.label(&param.name).words().to_owned();
            let input = Input { name, label, doc, group, shape, limits, required, default, ..Input::default() };
            self.inputs.push(Input { assumed, ..input });
        } else if required {
            let error = Diagnostic::error(param.name.span, format!("a player cannot type in {ty}"));
            return context.accept(Err(error.hint("give it a default, or make it a struct or an array over an enum")));
        }
        self.fill_cells(context, (name, ty), param, value.as_ref())?;
        Some(value)
    }

    /// Takes what was given for an input, if anything was.
    pub(super) fn read(&mut self, name: &str, ty: &Type, limits: Limits, texts: &Texts) -> Option<Filled> {
        let place =
            self.given.iter().position(|given| is_input_type(ty) && loose_name(&given.0) == loose_name(name))?;
        // An empty list is a value, where an empty number or name is only a field that was left blank.
        let text = Some(self.given.remove(place).1)
            .filter(|text| !text.trim().is_empty() || matches!(ty.present(), Type::Array(..)))?;
        let read =
            read_input(text.trim(), ty, limits, texts).map_err(|cause| self.fault(name, format!("{name}: {cause}")));
        Some(read.ok().map(|scalars| Evaluated { scalars: scalars.into(), ..Evaluated::default() }))
    }

    pub(super) fn fault(&mut self, input: &str, message: String) {
        self.faults.push(InputFault { input: Some(input.into()), message });
    }
}

/// The parameters or fields before the one at hand, which its default may use.
struct Earlier<'a> {
    owner: DeclId,
    entries: &'a [FormNode],
    values: &'a [Filled],
    /// What was typed for each of the owner's inputs, the later ones too.
    typed: &'a [Option<String>],
}

impl Earlier<'_> {
    fn evaluate(&self, context: &mut Context, expr: &ast::Expr, ty: &Type) -> Option<Filled> {
        let decl = context.decls.get(self.owner);
        let params =
            decl.params().iter().zip(self.entries).map(|(param, entry)| (param.name.text.clone(), entry.ty.clone()));
        let body = Checker::for_item(context, self.owner)
            .in_form(self.typed.to_vec())
            .given(params.take(self.values.len()))
            .fixed_body(expr, Some(ty), "an input's default");
        let used =
            || self.values.iter().enumerate().filter(|(index, _)| body.reads_param[*index]).map(|(_, value)| value);
        if used().any(Option::is_none) {
            return (!body.effects.broken).then_some(None);
        }
        let args: Vec<_> = self.values.iter().map(|value| value.clone().unwrap_or_default().scalars).collect();
        let mut evaluated = context.evaluate(&body, &args)?;
        evaluated.uses.extend(used().flatten().flat_map(|value| &value.uses));
        Some(Some(evaluated))
    }

    /// A default that calls the struct presets only the fields that it names, so the others follow what is given.
    fn presets(
        &self,
        context: &mut Context,
        param: &ast::Param,
        own: Preset,
        (layout, fields): (DeclId, &[FormNode]),
    ) -> Option<Vec<Preset>> {
        let (decl, ty) = (context.decls.get(layout), &self.entries[self.values.len()].ty);
        let whole: Filled = match (own, &param.default) {
            (Preset::Value(value), _) => value,
            (Preset::Nothing, None) => return Some(fields.iter().map(|_| Preset::Nothing).collect()),
            (Preset::Nothing, Some(ast::Expr { kind: ExprKind::Call(call), .. }))
                if call.name.text == decl.name.text && call.base.is_none() =>
            {
                let types: Vec<_> = self.entries[..self.values.len()].iter().map(|entry| entry.ty.clone()).collect();
                context.default_body(self.owner, types, param.name.span).filter(|checked| !checked.effects.broken)?;
                let preset = |(index, (field, entry)): (usize, (&ast::Param, &FormNode))| {
                    let gives = |(place, arg): &(usize, &ast::Argument)| {
                        arg.name.as_ref().map_or(*place == index, |name| name.text == field.name.text)
                    };
                    let argument = call.args.iter().enumerate().find(gives);
                    argument.map_or(Some(Preset::Nothing), |(_, arg)| {
                        self.evaluate(context, &arg.value, &entry.ty).map(Preset::Value)
                    })
                };
                return decl.params().iter().zip(fields).enumerate().map(preset).collect();
            }
            (Preset::Nothing, Some(default)) => self.evaluate(context, default, ty)?,
        };
        let split = |offset: &mut usize, field: &FormNode| {
            let start = std::mem::replace(offset, *offset + field.ty.width());
            Some(Preset::Value(
                whole
                    .as_ref()
                    .map(|whole| Evaluated { scalars: whole.scalars[start..*offset].into(), uses: whole.uses.clone() }),
            ))
        };
        Some(fields.iter().scan(0, split).collect())
    }
}

pub(super) fn limits_of(context: &mut Context, owner: DeclId, param: &ast::Param) -> Option<Limits> {
    let Some(limits) = &param.limits else { return Some(None) };
    let ExprKind::Range { low, high, inclusive: true, step: None } = &limits.kind else {
        return context.accept(Err(Diagnostic::error(limits.span, "limits are written `in low..high`")));
    };
    let mut checker = Checker::for_item(context, owner);
    Some(Some((checker.constant_of(low, &Type::Num)?[0], checker.constant_of(high, &Type::Num)?[0])))
}
