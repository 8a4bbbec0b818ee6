//! One build's fight, with what it is played for and the strategies that the rules already have for it.

use crate::{Control, Goal, Rules};
use sha2::{Digest, Sha256};
use std::sync::OnceLock;
use theorycraft_compiler::{Guide, Job, Request};
use theorycraft_exact::{Measure, Objective};
use theorycraft_ir::{Diagnostic, Instr, Num, Program};
use theorycraft_trials::Trial;

/// Plays are compared on other runs than any that a figure is reported from by default.
const SEED: u64 = u64::MAX;
const MOST_RUNS: u64 = 5_000;
/// This many of the rules' strategies are kept after a rough comparison.
const FINALISTS: usize = 3;

pub(crate) type Key = [u8; 32];

pub(crate) struct Problem<'a> {
    pub rules: &'a Rules,
    /// It has open choices and no parameters.
    pub program: Program,
    pub goal: Goal,
    pub objective: Objective,
    pub control: &'a Control,
    origin: Origin<'a>,
    named: OnceLock<Vec<Named>>,
}

/// Where the program came from, which is where it can be had with a strategy in it.
enum Origin<'a> {
    Request(Request, &'a [Num]),
    Job(&'a Job),
}

/// One of the rules' own strategies.
pub(super) struct Named {
    pub name: String,
    /// It has the strategy as its advice.
    pub program: Program,
}

/// A strategy, and how it did on some runs.
#[derive(Clone, Copy)]
pub(super) struct Rival<'a> {
    pub named: &'a Named,
    /// It met the goal in every run, so no play can beat it there.
    pub is_flawless: bool,
    merit: f64,
    runs: u64,
}

impl<'a> Problem<'a> {
    /// `program` is the request's, with open choices.
    pub fn of_request(
        rules: &'a Rules,
        request: &Request,
        (program, args): (&Program, &'a [Num]),
        goal: &Goal,
        control: &'a Control,
    ) -> Result<Problem<'a>, Diagnostic> {
        Problem::new(rules, program.bind(args), goal, Origin::Request(request.clone(), args), control)
    }

    /// `args` are all of the program's arguments.
    pub fn of_job(
        rules: &'a Rules,
        job: &'a Job,
        args: &[Num],
        goal: &Goal,
        control: &'a Control,
    ) -> Result<Problem<'a>, Diagnostic> {
        Problem::new(rules, job.program.bind(args), goal, Origin::Job(job), control)
    }

    fn new(
        rules: &'a Rules,
        program: Program,
        goal: &Goal,
        origin: Origin<'a>,
        control: &'a Control,
    ) -> Result<Problem<'a>, Diagnostic> {
        let objective = rules.objective(goal, &program)?;
        Ok(Problem { rules, program, goal: goal.clone(), objective, control, origin, named: OnceLock::new() })
    }

    /// The problem of a program that was made from this one, for which the rules have no strategies.
    pub(super) fn with_program(&self, program: Program, goal: &Goal) -> Result<Problem<'a>, Diagnostic> {
        let problem = Problem::new(self.rules, program, goal, Origin::Request(Request::default(), &[]), self.control)?;
        Ok(Problem { named: Vec::new().into(), ..problem })
    }

    /// A digest that two problems share if they have the same rules, program and goal.
    pub(super) fn key(&self) -> Key {
        let mut digest = Sha256::new();
        digest.update(serde_json::to_vec(&self.rules.snapshot()).expect("a snapshot's keys are text"));
        digest.update(format!("{:?} {:?} {}", self.goal, self.control.limits, self.program));
        for instr in self.program.instrs() {
            if let Instr::Lookup { column, .. } = instr {
                column.iter().for_each(|number| digest.update(number.to_f64().to_le_bytes()));
            }
        }
        digest.finalize().into()
    }

    /// The program with a strategy as its advice, unless that strategy is not for this fight.
    pub(super) fn with_strategy(&self, strategy: &str) -> Option<Program> {
        match &self.origin {
            Origin::Job(job) => {
                matches!(&job.guide, Guide::Strategy(own) if **own == *strategy).then(|| self.program.clone())
            }
            Origin::Request(request, args) => {
                let request = Request { strategy: Some(strategy.into()), open_choices: true, ..request.clone() };
                let compiled = self.rules.lower(&request, Some(&self.goal), self.control).ok()?;
                let is_unguided =
                    |site: &theorycraft_ir::ChoiceSite| compiled.unguided_choices.contains(&site.name.to_string());
                (!compiled.program.sites.iter().all(is_unguided)).then(|| compiled.program.bind(args))
            }
        }
    }

    /// The best few, in order. A strategy that fails or may never end is passed over.
    pub(super) fn named(&self) -> &[Named] {
        self.named.get_or_init(|| {
            let names: Vec<_> = match &self.origin {
                // A strategy's score says nothing while the other side is free.
                _ if self.program.has_opponent() => Vec::new(),
                Origin::Job(Job { guide: Guide::Strategy(name), .. }) => vec![name.to_string()],
                Origin::Job(_) => Vec::new(),
                Origin::Request(..) => self
                    .rules
                    .outline(self.control)
                    .into_iter()
                    .flat_map(|it| it.strategies)
                    .map(|it| it.name)
                    .collect(),
            };
            let score = |name: &String| {
                let program = self.with_strategy(name)?;
                Some((
                    self.merit(&program, self.runs(&program, 4 * names.len()))?,
                    Named { name: name.clone(), program },
                ))
            };
            let mut scored: Vec<_> = self.control.threads().map(&names, score).into_iter().flatten().collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            scored.into_iter().take(FINALISTS).map(|(_, named)| named).collect()
        })
    }

    /// The best of the rules' strategies, which a learned play has to beat.
    pub(super) fn rival(&self) -> Option<Rival<'_>> {
        let named = self.named();
        let runs = self.runs(&named.first()?.program, 2);
        let merits = self.control.threads().map(named, |it| self.merit(&it.program, runs).unwrap_or(f64::MIN));
        let (named, merit) = named.iter().zip(merits).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let best_chance = self.objective.merit(f64::from(self.objective.maximise));
        let is_flawless = matches!(self.objective.measure, Measure::Chance(_)) && merit >= best_chance;
        Some(Rival { named, is_flawless, merit, runs })
    }

    /// Whether a play does better on the same runs.
    pub(super) fn beats(&self, advised: &Program, rival: &Rival<'_>) -> bool {
        self.merit(advised, rival.runs).is_some_and(|merit| merit > rival.merit)
    }

    fn runs(&self, program: &Program, shares: usize) -> u64 {
        self.rules.affordable_runs(program, &[], shares, self.control).min(MOST_RUNS)
    }

    fn merit(&self, advised: &Program, runs: u64) -> Option<f64> {
        let trial = Trial::new(advised.clone(), self.rules.oracle().clone());
        trial.mean(&self.objective.measure, runs, SEED, self.control).ok().map(|mean| self.objective.merit(mean))
    }
}
