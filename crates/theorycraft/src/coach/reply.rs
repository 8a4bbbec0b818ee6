//! Tests a play that was learnt by self-play, by learning a reply to it.

use super::{Play, Problem, Reply, Watched};
use crate::{Approach, Goal};
use theorycraft_coach::{Effort, Outset, closed};
use theorycraft_ir::Diagnostic;
use theorycraft_trials::Plan;

/// The reply gets this share of the coach's usual work.
const REPLY_SHARE: f64 = 0.3;

impl Problem<'_> {
    /// There is none for a play that was solved, or after a stop.
    pub(super) fn learnt_reply(&self, watched: &Watched, own_value: f64) -> Result<Option<Reply>, Diagnostic> {
        let Play::Learned(learned) = &watched.play else { return Ok(None) };
        if !self.program.has_opponent() || self.control.is_stopped() {
            return Ok(None);
        }
        let against = self.with_program(
            closed(&watched.advised, false),
            &Goal { maximise: !self.goal.maximise, ..self.goal.clone() },
        )?;
        let effort = watched.time.map_or(Effort::Share(REPLY_SHARE), |time| Effort::Time(time.mul_f64(REPLY_SHARE)));
        let reply = against.learn(watched.seed, effort, Outset::Play(&learned.saved()))?;
        let plan = Plan {
            maximise: self.goal.maximise,
            approach: Approach::Sampled.into(),
            runs: watched.runs,
            seed: watched.seed,
        };
        let row =
            self.rules.score_program(reply.advised_program(&against)?, &self.goal, &plan, &self.control.resumed())?;
        Ok(row.mean.map(|value| Reply {
            value,
            stderr: row.stderr,
            gain: self.objective.merit(own_value - value).max(0.0),
        }))
    }
}
