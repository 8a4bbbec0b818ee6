//! Why a figure is what it is.

mod layout;

use crate::calc::{Estimates, Finding, Listed, plain, work_out_alone};
use crate::report::{Cell, Figure, Format};
use crate::{Caveats, Control, Distribution, Error, Query, Result, Rules, Value, audit};
use serde::Serialize;
use theorycraft_compiler::{self as compiler, Guide, Job, Topic, Verb, WorkingKind};
use theorycraft_exact::{Exact, Precision};
use theorycraft_ir::{self as ir, Instr, Machine, Program, Rng};
use theorycraft_syntax::{did_you_mean, loose_name};

/// The chances of a roll's cases are sampled if they need more states than this.
const MOST_STATES: u64 = 300_000;

/// The answer of `explain`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// What is explained.
    pub label: String,
    /// Its figure as a player reads it.
    pub words: String,
    /// The same as a number, if it is one. For a roll it is the mean.
    pub number: Option<f64>,
    /// The steps from that figure down.
    pub working: Working,
    /// What shaped it without being asked for.
    #[serde(flatten)]
    pub caveats: Caveats,
    #[serde(skip)]
    headline: Cell,
    #[serde(skip)]
    distribution: Option<Box<Distribution>>,
    /// What is known of a claim.
    #[serde(skip)]
    verdict: Vec<Figure>,
}

/// One step, with those that it rests on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Working {
    /// `step`, `input`, `cell`, `setting`, `assumed`, `condition`, `case` or `note`.
    pub kind: &'static str,
    /// What the formula above calls it. For a condition, a case or a note, these are its words.
    pub name: String,
    /// Its formula, without the branches that were not taken.
    pub formula: String,
    /// The same with the values put in.
    pub filled: String,
    /// A step that is rolled has none.
    pub value: Option<Value>,
    /// Its `##` text.
    pub doc: String,
    /// Its file and line.
    pub place: Option<String>,
    /// A case's probability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
    /// How many runs that was sampled from, if it is not exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<u64>,
    /// The mean result in a case where that varies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
    /// The least and the greatest result in such a case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[Value; 2]>,
    /// It rests on steps that are left out.
    pub cut: bool,
    /// The steps under it. One that is needed twice stands only where it is nearest to the answer.
    pub steps: Vec<Working>,
}

impl Rules {
    /// The working of an expression. For one that rolls, it has the cases with their chances.
    pub fn explain(&self, query: impl Into<Query>) -> Result<Explanation> {
        let query: Query = query.into();
        let (request, control) =
            (compiler::Request { opponent: self.opposition.strategy.clone(), ..query.request() }, &query.control);
        let compiled = self.with_compiler(|compiler| compiler.compile(&request, control))?;
        let (program, caveats) = (&compiled.program, self.caveats(&compiled));
        let (headline, distribution) = if program.instrs().any(|instr| matches!(instr, Instr::Roll { .. })) {
            let Finding::Distribution(answer) = work_out_alone(self, &job_of(program), control)?.0 else {
                unreachable!("a rolled value has a distribution")
            };
            (answer.mean_cell(&answer.result, Format::Plain).unwrap_or_default(), Some(answer))
        } else {
            let result = Machine::new(program, &[]).finish(program, &mut Rng::for_run(0, 0), &**self.oracle(), control);
            (plain(&Value(program.result.decode(&result.map_err(|found| self.error(found))?)), Format::Plain), None)
        };
        let figure = Figure::new(&query.expression, headline);
        let explanation = self.explanation(figure, Topic::Expression(&request), Estimates::default(), control)?;
        Ok(Explanation { caveats, distribution, ..explanation })
    }

    /// The working of one figure of a calculator. `key` is its key in JSON, or for a table's cell `table.row.column`.
    pub fn explain_figure(
        &self,
        calculator: &str,
        given: &[(String, String)],
        key: &str,
        control: &Control,
    ) -> Result<Explanation> {
        let draft = self.draft(calculator, given, Estimates::default(), control)?;
        let (mut calculation, wanted) = (draft.without_jobs(self)?, |it: &Listed| is_key(&it.key, key));
        let is_job = |cell: &&compiler::Cell| matches!(cell.content, compiler::Content::Job(_));
        let jobs: Vec<_> = draft.cells().into_iter().filter(is_job).map(|cell| cell.ordinal).collect();
        // A table may be ranked by what its jobs give, so only a single plain figure can do without them.
        let is_plain = |it: &Listed| wanted(it) && !it.key.contains('.') && !jobs.contains(&it.ordinal);
        let is_known = |it: &Listed| {
            is_key(it.key.split('.').next().unwrap_or_default(), key.split('.').next().unwrap_or_default())
        };
        if !calculation.listed().iter().any(is_plain) && calculation.listed().iter().any(is_known) {
            calculation = draft.finish(self, &control.part(control.limits))?;
        }
        let listed = calculation.listed();
        let figure = listed.iter().find(|it| wanted(it)).ok_or_else(|| unknown_figure(key, &listed))?;
        let (label, cell) = match calculation.parts.iter().find(|part| part.ordinal() == Some(figure.ordinal)) {
            Some(part) if !figure.identity[2].is_empty() => (part.label.clone(), Cell::default()),
            _ => (figure.label.clone(), figure.cell.clone()),
        };
        let opponent = self.opposition.strategy.as_deref();
        let topic = Topic::Figure { calculator: &calculation.calculator, given, opponent, cell: figure.ordinal };
        let explanation = self.explanation(Figure::new(label, cell), topic, draft.estimates, control)?;
        // The working itself marks the assumptions that this figure rests on.
        Ok(Explanation { caveats: Caveats { assumptions: Vec::new(), ..calculation.caveats }, ..explanation })
    }

    /// The working of a claim, in the case that gave its verdict. `label` is its label, a part of it, or its number.
    pub fn explain_claim(&self, label: &str, control: &Control) -> Result<Explanation> {
        let claims = self.with_compiler(|compiler| compiler.claims(control))?;
        let claim = find_claim(&claims, label)?;
        let judged = audit::judge(self, claim, control);
        if let Some(error) = judged.error {
            return Err(error);
        }
        let verdict = Cell::text(judged.verdict.word());
        let facts = [
            ("The guide prints", &judged.printed),
            ("Why it is wrong", &judged.because.clone().filter(|_| judged.erratum)),
        ];
        let facts = facts.into_iter().filter_map(|(label, text)| Some(Figure::new(label, Cell::text(text.as_ref()?))));
        let (headline, verdict) =
            audit::actual(&judged).map_or((verdict.clone(), None), |it| (it, Some(Figure::new("Verdict", verdict))));
        let topic = Topic::Claim(claim, &judged.args);
        let explanation =
            self.explanation(Figure::new(&claim.label, headline), topic, Estimates::default(), control)?;
        let caveats = Caveats { changes: self.changes().to_vec(), ..Caveats::default() };
        Ok(Explanation { caveats, verdict: verdict.into_iter().chain(facts).collect(), ..explanation })
    }

    fn explanation(
        &self,
        figure: Figure,
        topic: Topic<'_>,
        mut estimates: Estimates,
        control: &Control,
    ) -> Result<Explanation> {
        estimates.rewind(None);
        let mut estimator = |job: &Job, fields: &[String], _: &_| estimates.read(self, job, fields, control);
        let enumerate = |program: &Program| {
            let odds = Exact::new(program).odds(
                &[],
                Precision::Doubles,
                &**self.oracle(),
                &control.within_states(MOST_STATES),
            );
            let outcomes = odds.ok().filter(|odds| odds.cut == 0.0 && !odds.may_never_end)?.outcomes;
            Some(outcomes.into_iter().map(|outcome| (outcome.scalars, outcome.p.value)).collect())
        };
        let working = self.with_compiler(|compiler| compiler.explain(topic, &mut estimator, &enumerate, control))?;
        Ok(Explanation {
            label: figure.label,
            words: figure.cell.text.clone(),
            number: figure.cell.number,
            working: Working::new(working),
            caveats: Caveats::default(),
            headline: figure.cell,
            distribution: None,
            verdict: Vec::new(),
        })
    }
}

impl Working {
    fn new(found: compiler::Working) -> Working {
        let kind = match found.kind {
            WorkingKind::Step => "step",
            WorkingKind::Input => "input",
            WorkingKind::Cell => "cell",
            WorkingKind::Setting => "setting",
            WorkingKind::Assumed => "assumed",
            WorkingKind::Condition => "condition",
            WorkingKind::Case => "case",
            WorkingKind::Note => "note",
        };
        let text = |piece: compiler::Piece| match piece {
            compiler::Piece::Text(text) => text,
            // In a formula, a comma between thousands would pass for one between arguments.
            compiler::Piece::Value(number @ ir::Value::Number(_)) => {
                layout::words(&Value(number)).replace([',', '≈'], "")
            }
            compiler::Piece::Value(other) => layout::words(&Value(other)),
        };
        Working {
            kind,
            name: found.name,
            formula: found.formula,
            filled: found.filled.into_iter().map(text).collect(),
            value: found.value.map(Value),
            doc: found.doc,
            place: found.place,
            p: found.chance.map(|chance| chance.p),
            runs: found.chance.and_then(|chance| chance.runs),
            mean: found.mean,
            range: found.range.map(|ends| ends.map(Value)),
            cut: found.is_cut,
            steps: found.steps.into_iter().map(Working::new).collect(),
        }
    }
}

fn job_of(program: &Program) -> Job {
    let (args, axes, unguided_choices, span) = Default::default();
    let (program, guide) = (program.clone().into(), Guide::None);
    Job {
        verb: Verb::Auto,
        program,
        guide,
        learns: false,
        args,
        axes,
        filter: None,
        goal: None,
        runs: None,
        unguided_choices,
        span,
    }
}

fn is_key(key: &str, typed: &str) -> bool {
    key.split('.').map(loose_name).eq(typed.split('.').map(loose_name))
}

fn unknown_figure(key: &str, listed: &[Listed]) -> Error {
    let mut keys: Vec<_> = listed.iter().filter(|it| !it.is_aside).collect();
    keys.dedup_by_key(|it| &it.identity[0]);
    let keys: Vec<_> = keys.into_iter().map(|it| it.key.as_str()).collect();
    let all =
        format!("its figures are: {}; a table's cell is written `table.row.column`, with rows from 0", keys.join(", "));
    let hint = did_you_mean(key, listed.iter().map(|it| it.key.as_str())).unwrap_or(all);
    Error::fault(format!("this calculator shows no figure `{key}`"), Some(hint))
}

fn find_claim<'a>(claims: &'a [compiler::Claim], label: &str) -> Result<&'a compiler::Claim> {
    const MOST_LISTED: usize = 6;
    let numbered = label.trim().parse::<usize>().ok().and_then(|number| claims.get(number.checked_sub(1)?));
    let containing: Vec<_> =
        claims.iter().filter(|it| it.label.to_lowercase().contains(&label.trim().to_lowercase())).collect();
    let whole = containing.iter().find(|it| it.label.len() == label.trim().len()).copied();
    numbered.or(whole).or(containing.first().copied().filter(|_| containing.len() == 1)).ok_or_else(|| {
        let some: Vec<_> = containing.iter().take(MOST_LISTED).map(|it| format!("\"{}\"", it.label)).collect();
        match some.is_empty() {
            true => Error::fault(format!("no claim has `{label}` in its label"), Some("`audit` lists them".into())),
            false => Error::fault(
                format!("several claims have `{label}` in their labels"),
                Some(format!("name one, such as {}", some.join(", "))),
            ),
        }
    })
}
