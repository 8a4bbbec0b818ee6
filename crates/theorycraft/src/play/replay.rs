//! Brings a run to a position, one move at a time, and notes what each move changed.

use super::scope::{Leaf, Role};
use super::{Edit, Fight};
use crate::report::{Cell, Format};
use crate::run::{Run, Stop};
use crate::{Control, Error, Result};
use serde::Serialize;
use std::collections::HashMap;
use theorycraft_ir::{ChoiceSite, Machine, Num, Offer, Rng, Slot};

/// No more moves than this are made for the player at once, since a fight need not end.
pub(super) const MOST_AUTOMATIC_MOVES: usize = 5_000;
/// What has been so within this many moves is no news.
const ROUTINE_MOVES: usize = 20;

/// A choice or an edit, in the player's words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The choice's number, from 1. An edit has none.
    pub number: Option<usize>,
    /// The option, or what was set.
    pub text: String,
    /// No other option was legal.
    pub forced: bool,
    /// How the bars moved by the next choice.
    pub changes: Vec<String>,
}

/// The scope of the last `choose` that the run came to.
#[derive(Clone)]
pub(super) struct Sight {
    pub site: usize,
    /// Its scalars as they were then.
    pub view: Vec<Num>,
    /// A constant has no slot.
    pub slots: Vec<Option<Slot>>,
}

impl Sight {
    /// The same variables, later in the run.
    pub fn read(&self, machine: &Machine) -> Vec<Num> {
        let scalar = |(slot, then): (&Option<Slot>, &Num)| slot.map_or(*then, |slot| machine.slots()[slot.index()]);
        self.slots.iter().zip(&self.view).map(scalar).collect()
    }
}

/// After an error it can only tell which choices and edits led to the last sound position.
pub(super) struct Replay<'a> {
    pub fight: &'a Fight,
    pub control: &'a Control,
    pub run: Run<'a>,
    pub stop: Stop,
    pub sight: Option<Sight>,
    pub choices: Vec<usize>,
    pub edits: Vec<Edit>,
    pub steps: Vec<Step>,
    /// For each `choose`, its scope when the run first came to it, and which of those scalars have changed since.
    pub history: HashMap<usize, (Vec<Num>, Vec<bool>)>,
    /// A badge has come on, or a bar has fallen into a quarter, that the recent moves did not see.
    pub has_news: bool,
    /// By site, scalar and quarter, the last move at which that badge was on or that bar so low.
    last_seen: HashMap<(usize, usize, i64), usize>,
}

impl<'a> Replay<'a> {
    pub fn new(fight: &'a Fight, control: &'a Control) -> Result<Replay<'a>> {
        let mut replay = Replay {
            fight,
            control,
            run: Run::new(&fight.rules, &fight.compiled.program, Rng::for_run(fight.seed, 0)),
            stop: Stop::Done(Vec::new()),
            sight: None,
            choices: Vec::new(),
            edits: Vec::new(),
            steps: Vec::new(),
            history: HashMap::new(),
            has_news: false,
            last_seen: HashMap::new(),
        };
        replay.advance().map(|()| replay)
    }

    /// The legal options. There are none once the fight is over.
    pub fn offers(&self) -> &[Offer] {
        self.run.machine.offers()
    }

    /// The `choose` that waits for a reply, with its scope.
    pub fn waiting(&self) -> Option<(&'a ChoiceSite, &'a [Leaf], &Sight)> {
        let sight = self.sight.as_ref().filter(|_| !self.offers().is_empty())?;
        Some((&self.fight.compiled.program.sites[sight.site], &self.fight.scopes[sight.site], sight))
    }

    /// The position of the option that the program advises.
    pub fn advised(&self) -> Option<usize> {
        let Stop::Choice { advised, .. } = self.stop else { return None };
        self.offers().iter().position(|offer| offer.key == advised)
    }

    /// Makes the choices, each after the edits that belong before it. `visit` sees the position before each choice.
    pub fn follow(&mut self, choices: &[usize], edits: &[Edit], mut visit: impl FnMut(&Self)) -> Result<()> {
        for made in 0..=choices.len() {
            edits.iter().filter(|edit| edit.after == made).try_for_each(|edit| self.edit(edit))?;
            if let Some(&choice) = choices.get(made) {
                visit(self);
                self.choose(choice)?;
            }
        }
        Ok(())
    }

    pub fn make_forced_moves(&mut self) -> Result<()> {
        let most = self.choices.len() + MOST_AUTOMATIC_MOVES;
        while self.offers().len() == 1 && self.choices.len() < most {
            self.choose(0)?;
        }
        Ok(())
    }

    pub fn choose(&mut self, choice: usize) -> Result<()> {
        let number = self.choices.len() + 1;
        let Some(((site, _, sight), offer)) = self.waiting().zip(self.offers().get(choice)) else {
            let hint = "the rules or the seed may have changed since these choices were made".into();
            return Err(Error::fault(format!("choice number {number} is not among the legal options"), Some(hint)));
        };
        let (before, key, forced) = (sight.clone(), offer.key, self.offers().len() == 1);
        let text = site.option.decode(&offer.value).words();
        self.run.choose(before.site, key);
        self.run.log.mark_step(self.steps.len());
        self.advance()?;
        let changes = changes(&self.fight.scopes[before.site], &before.view, &before.read(&self.run.machine));
        self.steps.push(Step { number: Some(number), text, forced, changes });
        self.choices.push(choice);
        Ok(())
    }

    fn edit(&mut self, edit: &Edit) -> Result<()> {
        let over = || Error::fault("the fight is over, so there is nothing to set", None);
        let text = edit.apply(self.waiting().ok_or_else(over)?.1, &mut self.run)?;
        self.run.log.mark_step(self.steps.len());
        self.advance()?;
        self.steps.push(Step { number: None, text, forced: false, changes: Vec::new() });
        self.edits.push(edit.clone());
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        self.stop = self.run.advance(self.control).map_err(|found| self.fight.rules.error(found))?;
        if let Stop::Choice { site, view, .. } = &self.stop {
            let program = &self.fight.compiled.program;
            let slots = (0..view.len()).map(|scalar| self.run.machine.slot_in_view(program, scalar)).collect();
            let view = view.iter().map(|scalar| scalar.unwrap_or(Num::ZERO)).collect();
            self.sight = Some(Sight { site: *site, view, slots });
        }
        let Some(sight) = &self.sight else { return Ok(()) };
        let (site, now, moves) = (sight.site, sight.read(&self.run.machine), self.steps.len());
        let (first, changed) = self.history.entry(site).or_insert_with(|| (now.clone(), vec![false; now.len()]));
        changed.iter_mut().zip(first.iter().zip(&now)).for_each(|(changed, (first, now))| *changed |= first != now);
        self.has_news = false;
        for (scalar, leaf) in self.fight.scopes[site].iter().enumerate() {
            let quarters = match leaf.role {
                Role::Gauge(max) => ((4.0 * now[scalar].to_f64() / now[max].to_f64()) as i64).max(0)..3,
                Role::Switch if now[scalar].signum() != 0 && leaf.of_option.is_none() => 0..1,
                _ => continue,
            };
            for quarter in quarters {
                let last = self.last_seen.insert((site, scalar, quarter), moves);
                self.has_news |= last.is_none_or(|last| moves > last + ROUTINE_MOVES);
            }
        }
        Ok(())
    }
}

/// How the bars moved, or the plain numbers if there are no bars.
fn changes(leaves: &[Leaf], before: &[Num], after: &[Num]) -> Vec<String> {
    let has_gauges = leaves.iter().any(|leaf| matches!(leaf.role, Role::Gauge(_)));
    let change = |(leaf, (before, after)): (&Leaf, (&Num, &Num))| {
        let is_shown = if has_gauges { matches!(leaf.role, Role::Gauge(_)) } else { leaf.role == Role::Number };
        (is_shown && before != after).then(|| format!("{} {}", leaf.words, signed(after.to_f64() - before.to_f64())))
    };
    leaves.iter().zip(before.iter().zip(after)).filter_map(change).collect()
}

pub(super) fn signed(change: f64) -> String {
    format!("{}{}", if change < 0.0 { '−' } else { '+' }, Cell::number(change.abs(), Format::Plain).text)
}
