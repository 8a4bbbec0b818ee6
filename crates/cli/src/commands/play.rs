//! A fight at the terminal.

use crate::draw;
use crate::flags::Goal;
use crate::options::{Common, Expression};
use crate::output::{complain, print};
use crate::status::Status;
use crate::watch::watch;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use std::hash::{BuildHasher, RandomState};
use std::io::{IsTerminal, stdin};
use theorycraft::report::Report;
use theorycraft::{Answer, Command, Edit, Error, Request, Response, Result, Rules, Sampling, Turn};

const HELP: &str = "Type an option's number or name (its first letters will do), or:
  worth   what each option is worth
  set     change the state to that of a real game, as in `set me.hp = 1200`
  undo    take back the last choice or change
  state   the whole state, by the names that `set` takes
  log     everything so far
  help    this
  quit    stop here
If an option has one of these names, put a colon before the command, as in `:undo`.
";

#[derive(clap::Args)]
pub struct Play {
    /// The luck of the fight [default: a new one each time at a terminal, and 1 for piped input]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The side that you take in a game for two; --opponent plays the others
    #[arg(long, value_name = "N", default_value_t = 0)]
    side: u64,
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    expression: Expression,
}

struct Session<'a> {
    common: &'a Common,
    rules: Rules,
    request: Request,
    turn: Turn,
    /// Someone is typing. Otherwise each line is echoed, so that the output reads as the same session.
    is_live: bool,
}

impl Play {
    pub fn run(self) -> Result<Status> {
        let is_live: bool = stdin().is_terminal();
        let seed: u64 = self
            .seed
            .unwrap_or_else(|| if is_live { RandomState::new().hash_one(0) % 1_000_000 } else { Sampling::SEED });
        let (common, mut request) = (&self.expression.common, self.expression.request(Command::Play, self.goal));
        (request.seed, request.side) = (Some(seed.into()), Some(self.side.into()));
        let (rules, opening) = common.respond(&request, &common.control())?;
        let mut session = Session { common, rules, request, turn: turn_of(opening), is_live };
        session.begin()?;
        session.converse()?;
        let last = session.turn.into();
        match common.output.json {
            true => common.output.finish(&session.rules, &last, &common.control()),
            false => common.output.save_page(&session.rules, &last).map(|()| Status::Success),
        }
    }
}

fn turn_of(response: Response) -> Turn {
    let Response::Turn(turn) = response else { unreachable!("that is what `play` gives") };
    *turn
}

impl Session<'_> {
    /// With `--json`, only the last turn is printed.
    fn say(&self, text: &str) -> Result<()> {
        if self.common.output.json { Ok(()) } else { print(text) }
    }

    fn begin(&self) -> Result<()> {
        let mut assumed = Report::default();
        assumed.assumptions.clone_from(&self.turn.caveats.assumptions);
        self.say(&draw::report(&assumed))?;
        self.say(&draw::aside(&format!(
            "Seed {}. Type an option's number or name, or: worth, set, undo, help, quit.",
            self.turn.seed
        )))?;
        self.say(&draw::turn(&self.turn))
    }

    fn converse(&mut self) -> Result<()> {
        let unreadable = |cause: ReadlineError| Error::fault(format!("cannot read the input: {cause}"), None);
        let mut editor = DefaultEditor::new().map_err(unreadable)?;
        // After the end a player may still undo, unless there was never anything to choose.
        while !self.turn.options.is_empty() || !self.turn.choices.is_empty() {
            let prompt: String = format!("{}> ", self.turn.prompt.as_deref().unwrap_or("undo or quit"));
            let line: String = match editor.readline(if self.is_live { prompt.as_str() } else { "" }) {
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => break,
                line => line.map_err(unreadable)?,
            };
            editor.add_history_entry(&line).map_err(unreadable)?;
            if !self.is_live && !self.turn.options.is_empty() {
                self.say(&format!("{prompt}{}\n", draw::inert(line.trim())))?;
            }
            match self.obey(line.trim()) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => complain(&error.diagnostics),
            }
        }
        Ok(())
    }

    /// Whether to go on.
    fn obey(&mut self, line: &str) -> Result<bool> {
        let word: String = line.to_lowercase();
        let is_option: bool = self
            .turn
            .options
            .iter()
            .flat_map(|option| [option.to_string(), option.words()])
            .any(|name| name.to_lowercase() == word);
        let is_start: bool = word.len() == 1 && self.turn.find(line).is_ok();
        let (mut choices, mut edits) = (self.turn.choices.clone(), self.turn.edits.clone());
        match if is_option || is_start { "choose" } else { word.trim_start_matches(':') } {
            "" => {}
            "quit" | "exit" | "q" => return Ok(false),
            "help" | "h" | "?" => self.say(HELP)?,
            "state" | "s" => self.say(&draw::panel(&self.turn.panel, true))?,
            "log" | "l" => self.say(&draw::log(&self.turn.log))?,
            "worth" | "w" => {
                let worths = self.ask(Command::Worths, choices, edits)?;
                self.say(&draw::report(&worths.report()))?;
            }
            "undo" | "u" => {
                if edits.pop_if(|edit| edit.after == choices.len()).is_none() {
                    choices.pop().ok_or_else(|| Error::fault("there is nothing to undo", None))?;
                }
                self.go_to(choices, edits)?;
            }
            command if command == "set" || command.starts_with("set ") && command.contains('=') => {
                edits.push(Edit::new(choices.len(), line.split_once(' ').unwrap_or_default().1.trim()));
                self.go_to(choices, edits)?;
            }
            _ if self.turn.options.is_empty() && !self.is_live => return Ok(false),
            _ if self.turn.options.is_empty() => {
                return Err(Error::fault("the fight is over", Some("type undo or quit".into())));
            }
            _ => self.go_to([choices, vec![self.turn.find(line)?]].concat(), edits)?,
        }
        Ok(true)
    }

    fn ask(&self, command: Command, choices: Vec<usize>, edits: Vec<Edit>) -> Result<Response> {
        let (mut request, control) = (self.request.clone(), self.common.control());
        (request.command, request.choices, request.edits) = (Some(command), choices, edits);
        watch(&control, || self.rules.respond(&request, &control))
    }

    fn go_to(&mut self, choices: Vec<usize>, edits: Vec<Edit>) -> Result<()> {
        self.turn = turn_of(self.ask(Command::Play, choices, edits)?);
        self.say(&draw::turn(&self.turn))
    }
}
