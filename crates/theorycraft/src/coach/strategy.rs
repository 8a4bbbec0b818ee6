//! Takes `best` and saved plays wherever a strategy is taken.

use super::{PlayFile, Problem};
use crate::{Control, Error, Goal, Result, Rules};
use std::path::Path;
use theorycraft_compiler::{Compiled, Request};

/// The strategy that asks for a play to be found, unless the rules give the word a meaning.
pub(crate) const BEST: &str = "best";

/// A compiled expression, which may still need the best play for each of its builds.
pub(crate) struct Guided {
    pub compiled: Compiled,
    /// What to play for, if the program has parameters that the play must wait for.
    pub goal_of_builds: Option<Goal>,
    /// The text of the saved play that the strategy is or names.
    pub saved_play: Option<String>,
}

/// The opponent's choices that take their first legal option, where all the open ones are played well.
pub(crate) fn fixed_but_unguided(rules: &Rules, compiled: &Compiled) -> Vec<String> {
    if rules.opposition.strategy.is_some() { compiled.unguided_opposing_choices.clone() } else { Vec::new() }
}

impl Rules {
    /// The program as lowered, with its strategy or play in it. A play that has to be found is for `goal`.
    pub(crate) fn compile(&self, request: &Request, goal: Option<&Goal>, control: &Control) -> Result<Compiled> {
        self.compile_builds(request, goal, control).map(|guided| guided.compiled)
    }

    pub(crate) fn compile_builds(&self, request: &Request, goal: Option<&Goal>, control: &Control) -> Result<Guided> {
        let lower = |request: &Request| self.lower(request, goal, control);
        let strategy = request.strategy.as_deref().unwrap_or_default();
        let text = match PlayFile::is_play(strategy) {
            true => Some(strategy.to_owned()),
            // A name or lines come first, so that nothing that has worked as a strategy changes its meaning.
            false => match lower(request) {
                Err(_) if strategy.trim() == BEST => None,
                Err(error) => Some(self.play_in_file(strategy)?.ok_or(error)?),
                Ok(compiled) => return Ok(Guided { compiled, goal_of_builds: None, saved_play: None }),
            },
        };
        let open = lower(&Request { strategy: None, open_choices: true, ..request.clone() })?;
        let mut compiled = Compiled { unguided_choices: fixed_but_unguided(self, &open), strategy: None, ..open };
        let file = text.as_deref().map(PlayFile::read).transpose().map_err(|found| self.error(found))?;
        let fault = |found| self.error(found);
        file.iter().try_for_each(|file| file.check_fight(&compiled.program)).map_err(fault)?;
        if let Some(strategy) = file.as_ref().and_then(|file| file.strategy.clone()) {
            let compiled = lower(&Request { strategy: Some(strategy), ..request.clone() })?;
            return Ok(Guided { compiled, goal_of_builds: None, saved_play: text });
        }
        let (goal, policy) = file
            .map_or_else(|| (goal.cloned().unwrap_or_default(), None), |it| (it.goal_in(&compiled.program), it.policy));
        let objective = self.objective(&goal, &compiled.program).map_err(fault)?;
        compiled.program = match policy {
            Some(policy) => policy.advised_program(&compiled.program, &objective.measure).map_err(fault)?,
            None if compiled.program.params.is_empty() && !compiled.needs_reload => {
                let problem = Problem::of_request(self, request, (&compiled.program, &[]), &goal, control);
                problem.and_then(|problem| problem.with_best_play(&|| None)).map_err(fault)?
            }
            None => return Ok(Guided { compiled, goal_of_builds: Some(goal), saved_play: text }),
        };
        Ok(Guided { compiled, goal_of_builds: None, saved_play: text })
    }

    /// The text of the saved play that a strategy names, if it is the name of a file that holds one.
    fn play_in_file(&self, strategy: &str) -> Result<Option<String>> {
        let Some(bytes) = self.store().read_apart(Path::new(strategy)) else {
            let hint = "`coach --save` writes a play".to_owned();
            let missing = Error::fault(format!("there is no file `{strategy}` here that can be read"), Some(hint));
            return if strategy.ends_with(".play") { Err(missing) } else { Ok(None) };
        };
        Ok(theorycraft_syntax::decode(&bytes).ok().filter(|text| PlayFile::is_play(text)))
    }
}
