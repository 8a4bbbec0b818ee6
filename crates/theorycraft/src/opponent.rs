//! Fixes the play of the other sides, for every request that is made of some rules.

use crate::coach::{BEST, Problem};
use crate::{Control, Error, Goal, Result, Rules};
use serde::{Deserialize, Serialize};
use theorycraft_coach::{closed, with_advice_of};
use theorycraft_compiler::{Compiled, Request, no_opponent};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Opposition {
    pub strategy: Option<String>,
    /// The side that a person plays. The goal stays side 0's.
    pub own_side: i64,
}

impl Rules {
    /// The same rules, in which every side but the goal's plays by a strategy's name or lines, or by `best`.
    #[must_use]
    pub fn against(&self, opponent: impl Into<String>) -> Rules {
        self.opposed(Opposition { strategy: Some(opponent.into()), ..self.opposition.clone() })
    }

    /// Compiles a request against the opponent. Its best play, if that is wanted, is against `goal`.
    pub(crate) fn lower(&self, request: &Request, goal: Option<&Goal>, control: &Control) -> Result<Compiled> {
        let Opposition { strategy: opponent, own_side } = self.opposition.clone();
        let compile = |request: Request| self.with_compiler(|compiler| compiler.compile(&request, control));
        if opponent.as_deref().is_none_or(|text| text.trim() != BEST || self.compiler().has_strategy(BEST)) {
            return compile(Request { opponent, own_side, ..request.clone() });
        }
        let mut compiled = compile(Request { open_choices: true, own_side, ..request.clone() })?;
        if !compiled.program.has_opponent() {
            return Err(self.error(no_opponent()));
        } else if !compiled.program.params.is_empty() {
            let hint = "name a strategy with --opponent, or give both sides their best play with --strategy best";
            return Err(Error::fault("the opponent's best play cannot be found for many builds", Some(hint.into())));
        }
        let (program, goal) = (&compiled.program, goal.cloned().unwrap_or_else(|| Goal::natural(&compiled.program)));
        let free = self.opposed(Opposition { strategy: None, own_side });
        let problem = Problem::of_request(&free, request, (program, &[]), &goal, control);
        let advised =
            problem.and_then(|problem| problem.with_best_play(&|| None)).map_err(|found| self.error(found))?;
        compiled.program = closed(&with_advice_of(advised, program, false), true);
        let own = compiled.program.sites.iter().filter(|site| !site.turn.is_opposing);
        let own: Vec<_> = own.map(|site| site.name.to_string()).collect();
        compiled.unguided_opposing_choices.clear();
        compiled.unguided_choices.retain(|name| own.contains(name));
        Ok(compiled)
    }
}
