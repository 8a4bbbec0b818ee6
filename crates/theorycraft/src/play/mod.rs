//! A fight played by hand.

mod edits;
mod forks;
mod guide;
mod menu;
mod panel;
mod replay;
mod review;
mod scope;
mod turn;
mod worths;

pub use edits::{Edit, Variable};
pub use menu::MenuItem;
pub use panel::{Gauge, Group};
pub use replay::Step;
pub use review::{Review, Reviewed};
pub(crate) use scope::Unit;
pub use turn::Turn;
pub use worths::Worths;

use crate::{Control, ErrorKind, Goal, Query, Result, Rules};
use guide::Guide;
use replay::{MOST_AUTOMATIC_MOVES, Replay};
use scope::Leaf;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use theorycraft_compiler::{Compiled, Request};
use theorycraft_ir::Shape;

/// The field of a result that says who won.
const WON: &str = "won";

/// An expression made ready for play. It holds no position: each [`Turn`] follows from the seed and the choices
/// so far, so undoing a move or opening a link is a replay.
#[derive(Clone, Debug)]
pub struct Fight {
    rules: Rules,
    compiled: Arc<Compiled>,
    /// The scalars in view at each of the program's sites.
    scopes: Arc<[Vec<Leaf>]>,
    seed: u64,
    expression: String,
    strategy: Option<String>,
    edits: Vec<Edit>,
}

/// The moves that are made for the player, after the player's own. The strategy in force chooses, or else the coach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Auto {
    /// Those that have one legal option. The other kinds end with these too.
    Forced,
    /// One move.
    Move,
    /// Moves until a badge comes on, or a bar falls into a quarter, that the last 20 moves did not see.
    Event,
    /// Moves until the end.
    End,
}

/// The help that a player gets with a turn. By default there is none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Assistance {
    /// The moves to make for the player. They join the turn's choices.
    pub auto: Option<Auto>,
    /// What the coach plays for.
    pub goal: Option<Goal>,
    /// A step that fails gives the turn before it, with its `error`.
    pub recover: bool,
    /// Each legal option is tried for its effects, and the variables are listed.
    pub explain: bool,
}

impl Rules {
    /// Makes an expression ready for play. A strategy in the query only gives advice.
    pub fn play(&self, query: impl Into<Query>, seed: u64) -> Result<Fight> {
        let query: Query = query.into();
        let request = Request { open_choices: true, keep_log: true, ..query.request() };
        let compiled = Arc::new(self.compile(&request, query.goal.as_ref(), &query.control)?);
        let scopes = compiled.program.sites.iter().map(scope::leaves).collect();
        let Query { expression, strategy, .. } = query;
        Ok(Fight { rules: self.clone(), compiled, scopes, seed, expression, strategy, edits: Vec::new() })
    }
}

impl Fight {
    /// The same fight, with its state changed at some of its choices.
    #[must_use]
    pub fn edited(self, edits: Vec<Edit>) -> Fight {
        Fight { edits, ..self }
    }

    /// The fight after these choices, each a position in [`Turn::options`].
    pub fn turn(&self, choices: &[usize], control: &Control) -> Result<Turn> {
        self.assisted_turn(choices, &Assistance::default(), control)
    }

    /// The same, with some help.
    pub fn assisted_turn(&self, choices: &[usize], help: &Assistance, control: &Control) -> Result<Turn> {
        let mut replay = Replay::new(self, control)?;
        match replay.follow(choices, &self.edits, |_| {}).and_then(|()| self.play_on(&mut replay, help)) {
            Ok(()) => Ok(replay.into_turn(help.explain)),
            Err(error) if help.recover && error.kind != ErrorKind::Cancelled => {
                let mut sound = Replay::new(self, control)?;
                sound.follow(&replay.choices, &replay.edits, |_| {})?;
                Ok(Turn { error: Some(error), ..sound.into_turn(help.explain) })
            }
            Err(error) => Err(error),
        }
    }

    fn play_on(&self, replay: &mut Replay<'_>, help: &Assistance) -> Result<()> {
        let Some(auto) = help.auto else { return Ok(()) };
        if auto != Auto::Forced && !replay.offers().is_empty() {
            let most = if auto == Auto::Move { 1 } else { MOST_AUTOMATIC_MOVES };
            for choice in Guide::new(self, help.goal.as_ref(), replay.control)?.next_choices(replay, most)? {
                replay.choose(choice)?;
                if auto == Auto::Event && replay.has_news {
                    break;
                }
            }
        }
        replay.make_forced_moves()
    }

    fn replay<'a>(&'a self, choices: &[usize], control: &'a Control) -> Result<Replay<'a>> {
        let mut replay = Replay::new(self, control)?;
        replay.follow(choices, &self.edits, |_| {}).map(|()| replay)
    }
}

/// The scalar of a result that says whether the player won.
fn victory(result: &Shape) -> Option<usize> {
    result.leaves("").iter().position(|(path, shape)| matches!(shape, Shape::Bool) && (path.is_empty() || path == WON))
}
