//! Records the choice sites of a program with open choices, and gives each the name by which a strategy addresses it.

use super::Lowerer;
use crate::strategy::StrategyItem;
use crate::symbols::Declarations;
use crate::typed::Choice;
use std::collections::HashMap;
use std::sync::Arc;
use theorycraft_ir::strategy::ChoiceName;
use theorycraft_ir::{ChoiceSite, Offer, Turn};

/// What the compiler knows of a [`ChoiceSite`].
pub struct Site {
    pub choice: Arc<Choice>,
    /// The part of the strategy in force that decides here.
    pub item: Option<StrategyItem>,
}

impl Declarations {
    /// Names a `choose` by its function and variable alone.
    pub(super) fn plain_name(&self, choice: &Choice) -> ChoiceName {
        ChoiceName {
            function: self.function_name(choice).map(str::to_owned),
            variable: choice.options.variable.name.to_string(),
            ..ChoiceName::default()
        }
    }
}

impl Lowerer<'_> {
    /// Inlined copies of one `choose` share a site, unless they see other types.
    pub(super) fn site(
        &mut self,
        choice: &Arc<Choice>,
        turn: Turn,
        item: Option<StrategyItem>,
        domain: Vec<Offer>,
    ) -> usize {
        let (variable, texts) = (&choice.options.variable, &self.context.texts);
        let types = choice.visible.iter().chain([variable]).map(|local| &local.ty).chain(&choice.first_param);
        let entry = self.out.sites.entry((choice.options.span, turn, types.cloned().collect()));
        let index = entry.index();
        entry.or_insert_with(|| {
            self.out.builder.program.sites.push(ChoiceSite {
                name: self.context.decls.plain_name(choice),
                label: variable.label.clone(),
                option: variable.ty.shape(texts),
                domain,
                scope: choice.visible.iter().map(|local| (local.label.clone(), local.ty.shape(texts))).collect(),
                turn,
                span: choice.options.span,
            });
            Site { choice: choice.clone(), item }
        });
        index
    }

    /// Adds to each site's name what is needed to tell it from the others. Call it once every site is known.
    pub(super) fn qualify_site_names(&mut self) {
        let choices: Vec<_> = self.out.sites.values().map(|site| &*site.choice).collect();
        let sites = &mut self.out.builder.program.sites;
        let first_param = |choice: &Choice| choice.first_param.as_ref().map_or_else(String::new, ToString::to_string);
        let option_type = |choice: &Choice| choice.options.variable.ty.to_string();

        let in_other_function = clashing(sites, &choices, |choice| choice.function);
        for index in clashing(sites, &choices, first_param) {
            sites[index].name.overload = in_other_function.contains(&index).then(|| first_param(choices[index]));
        }
        for index in clashing(sites, &choices, |choice| choice.ordinal) {
            sites[index].name.ordinal = Some(choices[index].ordinal);
        }
        for index in clashing(sites, &choices, option_type) {
            sites[index].name.option_type = Some(option_type(choices[index]));
        }
        if let Some(&only) =
            choices.first().filter(|only| self.out.choices.keys().all(|met| met.0 == only.options.span))
        {
            let is_only_choice = only.function.is_some() && self.context.decls.sibling_choice(only).is_none();
            sites.iter_mut().for_each(|site| site.name.is_only_choice = is_only_choice);
        }
    }
}

/// Lists the sites whose name is shared by sites that differ in `property`.
fn clashing<T: PartialEq>(sites: &[ChoiceSite], choices: &[&Choice], property: impl Fn(&Choice) -> T) -> Vec<usize> {
    let mut groups = HashMap::new();
    for (site, choice) in sites.iter().zip(choices) {
        let (first, differs) = groups.entry(&site.name).or_insert_with(|| (property(choice), false));
        *differs |= *first != property(choice);
    }
    (0..sites.len()).filter(|&index| groups[&sites[index].name].1).collect()
}
