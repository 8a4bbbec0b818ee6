//! The format of a saved play: one JSON object.

use super::{Play, Problem};
use crate::Goal;
use serde::{Deserialize, Serialize};
use theorycraft_coach::SavedPolicy;
use theorycraft_ir::{ChoiceSite, Diagnostic, Instr, Program, Severity, Shape};

const FORMAT: &str = "theorycraft play";
/// Version 1 had no `strategy`, and is read as it is.
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct PlayFile {
    #[serde(flatten)]
    header: Header,
    pub goal: Goal,
    /// What tells this fight from another. It holds no number, so that an edit of numbers leaves it alone.
    choices: Vec<Signature>,
    /// A play that was solved has neither this nor a strategy, and is solved again when it is loaded.
    pub policy: Option<SavedPolicy>,
    /// A strategy's name or text, if that plays better than the network did.
    pub strategy: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    name: String,
    /// The names of the options, if they are variants or rows.
    options: Vec<String>,
    /// The variables in scope, each with the names of its fields.
    scope: Vec<(String, Vec<String>)>,
}

impl Signature {
    /// A fight may gain variables and fields, which the play then ignores.
    fn serves(&self, present: &Signature) -> bool {
        let is_present = |(name, fields): &(String, Vec<String>)| {
            present.scope.iter().any(|it| it.0 == *name && fields.iter().all(|field| it.1.contains(field)))
        };
        (&self.name, &self.options) == (&present.name, &present.options) && self.scope.iter().all(is_present)
    }
}

impl PlayFile {
    pub(super) fn new(problem: &Problem<'_>, play: &Play) -> PlayFile {
        let policy = if let Play::Learned(learned) = play { Some(learned.saved()) } else { None };
        let strategy = if let Play::Written(strategy, _) = play { Some(strategy.clone()) } else { None };
        let header = Header { format: FORMAT.into(), version: VERSION };
        PlayFile {
            header,
            goal: problem.goal.clone(),
            choices: signatures(&problem.program).collect(),
            policy,
            strategy,
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a play's keys are text") + "\n"
    }

    /// Whether a strategy's text is itself a saved play, and not a name or lines.
    pub fn is_play(text: &str) -> bool {
        text.trim_start().strip_prefix('{').is_some_and(|rest| rest.contains(&format!("\"{FORMAT}\"")))
    }

    pub fn read(text: &str) -> Result<PlayFile, Diagnostic> {
        let refuse = |message: String, hint: &str| Diagnostic::new(Severity::Error, message).hint(hint);
        let damaged =
            |cause| refuse(format!("the saved play is damaged: {cause}"), "make it again with `coach --save`");
        let Header { version, .. } = serde_json::from_str(text).map_err(damaged)?;
        if !(1..=VERSION).contains(&version) {
            let message =
                format!("the saved play is in format {version}, and this release reads up to format {VERSION}");
            return Err(refuse(message, "use the release that saved it, or a later one"));
        }
        serde_json::from_str(text).map_err(damaged)
    }

    /// What the play is for in this program. One learnt for `fight()` with the goal `won` also serves `fight().won`,
    /// and the other way round.
    pub fn goal_in(&self, program: &Program) -> Goal {
        let is_same = self.goal.objective(program).is_ok();
        let is_solved = self.policy.is_none() && self.strategy.is_none();
        // A solved play is solved again, which would go wrong with a guess at the goal.
        if is_same || is_solved {
            self.goal.clone()
        } else {
            Goal { maximise: self.goal.maximise, ..Goal::natural(program) }
        }
    }

    pub fn check_fight(&self, program: &Program) -> Result<(), Diagnostic> {
        let Some(other) = signatures(program).find(|choice| !self.choices.iter().any(|saved| saved.serves(choice)))
        else {
            return Ok(());
        };
        let difference = match self.choices.iter().find(|saved| saved.name == other.name) {
            None => format!("it was not made for the choice `{}`", other.name),
            Some(saved) if saved.options != other.options => format!("`{}` has other options here", other.name),
            Some(_) => format!("other variables are in scope at `{}` here", other.name),
        };
        Err(Diagnostic::new(Severity::Error, format!("the saved play is for another fight: {difference}"))
            .hint("make one for this fight with `coach --save`, or use `--strategy best`"))
    }
}

fn signatures(program: &Program) -> impl Iterator<Item = Signature> {
    let is_reached =
        |index| program.instrs().any(|instr| matches!(instr, Instr::Choose { site, .. } if *site == index));
    program.sites.iter().enumerate().filter(move |&(index, _)| is_reached(index)).map(|(_, site)| signature(site))
}

fn signature(site: &ChoiceSite) -> Signature {
    let names = |shape: &Shape| match shape {
        Shape::Named(options) => options.names.clone(),
        Shape::Struct(fields) => fields.iter().map(|(name, _)| name.to_string()).collect(),
        _ => Vec::new(),
    };
    let fields = |shape: &Shape| if matches!(shape, Shape::Struct(_)) { names(shape) } else { Vec::new() };
    let scope = site.scope.iter().map(|(name, shape)| (name.to_string(), fields(shape))).collect();
    Signature { name: site.name.to_string(), options: names(&site.option), scope }
}
