//! Finds the variables and options that a strategy can name at each `choose`, and turns a list of lines into a
//! [`Strategy`].

use super::decision_list::{Condition, DecisionList, Line, Pick, Test, roughness};
use crate::Trial;
use crate::source::{literal, readers};
use std::collections::BTreeMap;
use theorycraft_ir::strategy::{self, ChoiceName, Comparison, Rule, Strategy, Term};
use theorycraft_ir::{
    BinaryOp, ChoiceSite, Control, Diagnostic, Instr, Kind, Label, Limits, Machine, Num, Offer, Operand, Pause,
    Program, Rng, Shape, Slot, SlotInfo, TallyCell, UnaryOp,
};

/// A `Num` in view is seen as this many times itself, rounded down.
const NUM_SCALE: i64 = 100;
const MOST_KEYS: usize = 32;

/// A feature is a scalar of the view that conditions may test.
#[derive(Clone)]
pub(super) struct Feature {
    pub scalar: usize,
    pub term: Term,
    pub shape: Shape,
    /// The variable that is named as its maximum, if that always has one value.
    maximum: Option<(Term, i64)>,
}

/// A place is a `choose` in the rules. A generic function may make several sites of it.
pub(super) struct Place {
    pub name: ChoiceName,
    /// The variables of all its sites, which may hide variants.
    scope: Vec<(Label, Shape)>,
    pub features: Vec<Feature>,
    /// The options that a line can take, each with the term that names it.
    pub picks: Vec<(Pick, Term)>,
}

pub(super) struct Vocabulary {
    pub places: Vec<Place>,
    /// Holds the index of each site's place.
    pub place_of: Vec<usize>,
}

/// Holds the offers and the view at one choice.
type Observation = (Vec<Offer>, Vec<Option<Num>>);

impl Feature {
    pub fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Int | Shape::Num)
    }
}

/// Returns a scalar as conditions see it.
pub(super) fn seen(value: Num, shape: &Shape) -> i64 {
    let scaled =
        || BinaryOp::Mul.apply(Kind::Num, value, Num::int(NUM_SCALE)).map_or(0, |it| it.to_f64().floor() as i64);
    if matches!(shape, Shape::Num) { scaled() } else { value.as_int() }
}

/// Returns the same program, with each `Num` variable in view turned into the `Int` that is [`seen`], as a chooser sees
/// no others. A last tally, added to after the choice, keeps those `Int`s alive.
pub(super) fn with_whole_views(program: &Program) -> Program {
    const FARTHEST: i64 = 1 << 50;
    let mut changed = program.clone();
    let (first, Program { blocks, slots, sites, tallies, .. }) = (program.tallies.len(), &mut changed);
    tallies.push(TallyCell::default());
    for block in blocks {
        for mut instr in std::mem::take(&mut block.instrs) {
            let mut after: Vec<Instr> = Vec::new();
            if let Instr::Choose { site, view, .. } = &mut instr {
                let numbers =
                    view.iter_mut().zip(sites[*site].leaves()).filter(|(_, leaf)| matches!(leaf.1, Shape::Num));
                for entry in numbers.filter_map(|(entry, _)| entry.as_mut()) {
                    let [part, whole] = [Kind::Num, Kind::Int].map(|kind| {
                        slots.push(SlotInfo { kind, name: None });
                        Slot(slots.len() as u32 - 1)
                    });
                    let (kind, span) = (Kind::Num, sites[*site].span);
                    let step = |op, left: Operand, right: i64| Instr::Binary {
                        to: part,
                        op,
                        kind,
                        left,
                        right: Operand::int(right),
                        span,
                    };
                    block.instrs.extend([
                        step(BinaryOp::Min, *entry, FARTHEST),
                        step(BinaryOp::Max, part.into(), -FARTHEST),
                        step(BinaryOp::Mul, part.into(), NUM_SCALE),
                        Instr::Unary { to: whole, op: UnaryOp::Floor, kind, arg: part.into(), span },
                    ]);
                    *entry = whole.into();
                    after.push(Instr::Tally { first, key: Operand::int(0), amount: *entry });
                }
            }
            block.instrs.extend([instr].into_iter().chain(after));
        }
    }
    changed
}

impl Vocabulary {
    /// `is_visible` takes a site and a scalar of its view. `known` has some of the choices that runs meet, by site.
    pub fn new(
        program: &Program,
        is_visible: impl Fn(usize, usize) -> bool,
        known: &[(usize, Observation)],
    ) -> Vocabulary {
        let mut vocabulary = Vocabulary { places: Vec::new(), place_of: Vec::new() };
        for (site, ChoiceSite { name, .. }) in program.sites.iter().enumerate() {
            let place = vocabulary.places.iter().position(|place| place.name == *name);
            vocabulary.place_of.push(place.unwrap_or(vocabulary.places.len()));
            if place.is_some() {
                continue;
            }
            let own = || known.iter().filter(|(met, _)| program.sites[*met].name == *name);
            let mut met: Vec<_> = own().map(|(met, _)| *met).collect();
            met.sort_unstable();
            met.dedup();
            let site = &program.sites[met.first().copied().unwrap_or(site)];
            let twins = || program.sites.iter().filter(|twin| twin.name == *name);
            let scalars = common_scalars(site, twins());
            let is_in_view = |feature: &&Feature| met.iter().all(|&twin| is_visible(twin, feature.scalar));
            let scope: Vec<_> = twins().flat_map(|twin| twin.scope.clone()).collect();
            let observations: Vec<_> = own().map(|(_, observation)| observation).collect();
            let with_maximum =
                |it: &Feature| Feature { maximum: maximum(it, site, &scalars, &observations), ..it.clone() };
            let features: Vec<_> = scalars.iter().filter(is_in_view).map(with_maximum).collect();
            let picks = picks(site, &scope, &scalars, &features, &observations);
            vocabulary.places.push(Place { name: name.clone(), scope, features, picks });
        }
        vocabulary
    }

    /// Gives the rules of each place that runs reach. With `room`, a last rule spells out the first legal option.
    pub fn text(&self, list: &DecisionList, mut room: usize, falls_through: impl Fn(usize) -> bool) -> Strategy {
        let of_place = |(index, place): (usize, &Place)| {
            let first = Rule { option: place.picks.first()?.1.clone(), conditions: Vec::new() };
            let mut rules: Vec<_> =
                list.lines.iter().filter(|line| line.place == index).filter_map(|line| place.rule(line)).collect();
            if !list.extends && (rules.is_empty() || room > 0 && falls_through(index) && !rules.contains(&first)) {
                rules.push(first);
                room = room.saturating_sub(1);
            }
            Some(strategy::DecisionList { choice: place.name.clone(), rules })
        };
        Strategy { lists: self.places.iter().enumerate().filter_map(of_place).collect() }
    }
}

/// Lists the scalars of `site` that all its `twins` have too, since the lines must compile at each of them.
fn common_scalars<'a>(site: &ChoiceSite, twins: impl Iterator<Item = &'a ChoiceSite>) -> Vec<Feature> {
    let readable = |site: &ChoiceSite| {
        readers(&site.scope)
            .into_iter()
            .zip(site.leaves())
            .map(|(term, (_, shape))| Some((term?, shape)))
            .collect::<Vec<_>>()
    };
    let others: Vec<_> = twins.map(readable).collect();
    let common = |(scalar, own): (usize, Option<(Term, Shape)>)| {
        let (term, shape) = own?;
        let has_it =
            |other: &Vec<_>| matches!(other.get(scalar), Some(Some((same, ty))) if *same == term && fits(ty, &shape));
        others.iter().all(has_it).then_some(Feature { scalar, term, shape, maximum: None })
    };
    readable(site).into_iter().enumerate().filter_map(common).collect()
}

fn maximum(feature: &Feature, site: &ChoiceSite, scalars: &[Feature], known: &[&Observation]) -> Option<(Term, i64)> {
    let scalar = site.maximum_of(feature.scalar)?;
    let most = scalars.iter().find(|it| it.scalar == scalar && matches!(it.shape, Shape::Int))?;
    let value = |(_, view): &&Observation| view.get(scalar).copied().flatten();
    let first = value(known.first()?)?;
    let is_fixed = matches!(feature.shape, Shape::Int) && known.iter().all(|it| value(it) == Some(first));
    is_fixed.then(|| (most.term.clone(), first.as_int()))
}

/// The roundest percentage of `most` that the same whole numbers are below as are below `limit`, or else the nearest.
fn percentage(limit: i64, most: i64) -> Option<i64> {
    let (limit, most) = (100 * i128::from(limit), i128::from(most));
    let is_same = |percent: &i64| (limit - 99..=limit).contains(&(i128::from(*percent) * most));
    let same = (1..=100).filter(is_same).min_by_key(|percent| (percent % 10 != 0, percent % 5 != 0));
    let nearest = || Some(((2 * limit + most) / (2 * most)) as i64).filter(|percent| (1..100).contains(percent));
    if limit <= 100 || most <= 0 { None } else { same.or_else(nearest) }
}

/// Tells whether a scalar of shape `found` can stand where one of shape `wanted` does.
fn fits(found: &Shape, wanted: &Shape) -> bool {
    match (found, wanted) {
        (Shape::Named(found), Shape::Named(wanted)) => found == wanted,
        (Shape::Int, Shape::Num) => true,
        _ => std::mem::discriminant(found) == std::mem::discriminant(wanted),
    }
}

impl Place {
    /// Gives nothing if the language cannot write a part of the line.
    fn rule(&self, line: &Line) -> Option<Rule> {
        let (_, option) = self.picks.iter().find(|(pick, _)| *pick == line.pick)?;
        let conditions = line.conditions.iter().map(|condition| self.condition(condition)).collect::<Option<_>>()?;
        Some(Rule { option: option.clone(), conditions })
    }

    fn condition(&self, &Condition { scalar, test, value }: &Condition) -> Option<Term> {
        let Feature { term, shape, maximum, .. } = self.features.iter().find(|it| it.scalar == scalar)?.clone();
        // A share of the maximum carries over to other builds.
        let share = maximum.and_then(|(most, number)| Some(Term::Share(percentage(value, number)?, Box::new(most))));
        match (test, share) {
            (Test::Below, Some(share)) => return Some(term.compare(Comparison::Less, share)),
            (Test::AtLeast, Some(share)) => return Some(term.compare(Comparison::GreaterOrEqual, share)),
            _ => {}
        }
        let before = value.saturating_sub(1);
        let by_before = matches!(shape, Shape::Int) && (before == 0 || roughness(before) < roughness(value));
        let (comparison, value) = match test {
            Test::Is | Test::IsNot if matches!(shape, Shape::Bool) => {
                return Some(if (test == Test::Is) == (value == 1) { term } else { Term::Not(Box::new(term)) });
            }
            Test::Below if by_before => (Comparison::LessOrEqual, before),
            Test::AtLeast if by_before => (Comparison::Greater, before),
            Test::Below => (Comparison::Less, value),
            Test::AtLeast => (Comparison::GreaterOrEqual, value),
            Test::Is => (Comparison::Equal, value),
            Test::IsNot => (Comparison::NotEqual, value),
        };
        let scale = if matches!(shape, Shape::Num) { NUM_SCALE } else { 1 };
        Some(term.compare(comparison, literal(&shape, &[Num::ratio(value.into(), scale.into())], &self.scope)?))
    }
}

/// Returns the options that a line can name. Where the domain is an array, a key is an index, and names an option only
/// if that is always the same constant or the same variable.
fn picks(
    site: &ChoiceSite,
    scope: &[(Label, Shape)],
    scalars: &[Feature],
    features: &[Feature],
    known: &[&Observation],
) -> Vec<(Pick, Term)> {
    type ValueAndView<'a> = (&'a [Num], &'a [Option<Num>]);
    let mut offered: BTreeMap<i64, Vec<ValueAndView>> = BTreeMap::new();
    for (offers, view) in known {
        offers.iter().for_each(|offer| offered.entry(offer.key).or_default().push((&offer.value, view)));
    }
    let name = |times: &[ValueAndView]| -> Option<Term> {
        if times.iter().all(|(value, _)| *value == times[0].0) {
            return literal(&site.option, times[0].0, scope);
        }
        let equals = |variable: &&Feature| {
            fits(&variable.shape, &site.option)
                && times.iter().all(|(value, view)| *value == view.get(variable.scalar).copied().flatten().as_slice())
        };
        scalars.iter().find(equals).map(|variable| variable.term.clone())
    };
    let is_range =
        matches!(site.option, Shape::Int) && offered.iter().all(|(&key, times)| times[0].0 == [Num::int(key)]);
    let step = if is_range { offered.len().div_ceil(MOST_KEYS).max(1) } else { 1 };
    let keys = offered.iter().enumerate().filter(|(index, _)| index % step == 0 || index + 1 == offered.len());
    let variables = features.iter().filter(|feature| is_range && matches!(feature.shape, Shape::Int));
    (keys.filter_map(|(_, (&key, times))| Some((Pick::Key(key), name(times)?))))
        .chain(variables.map(|feature| (Pick::Variable(feature.scalar), feature.term.clone())))
        .collect()
}

/// Records the choices of some runs in the interpreter, which knows each offer's value. They mix advised and random
/// options.
pub(super) fn observations(
    trial: &Trial,
    seed: u64,
    control: &Control,
) -> Result<Vec<(usize, Observation)>, Diagnostic> {
    const RUNS: u64 = 300;
    const MOST: usize = 8_000;
    const LONGEST_RUN: usize = 400;
    let control = control.part(Limits { max_steps: control.limits.max_steps.min(200_000), ..control.limits });
    let mut met: Vec<(usize, Observation)> = Vec::new();
    for run in 0..RUNS {
        let (mut machine, mut rng) = (Machine::new(&trial.program, &[]), Rng::for_run(seed, u64::MAX - run));
        let end = MOST.min(met.len() + LONGEST_RUN);
        while met.len() < end {
            match machine.advance(&trial.program, &*trial.oracle, &control) {
                Ok(Pause::Roll { roll, .. }) => machine.resume(rng.roll(&roll)),
                Ok(Pause::Choose { site, advised, view }) => {
                    let offers = machine.offers().to_vec();
                    let at_random = offers[(rng.word() % offers.len() as u64) as usize].key;
                    machine.resume(if rng.word() % 4 < run % 4 { advised } else { at_random });
                    met.push((site, (offers, view)));
                }
                Ok(Pause::Emit { .. }) => {}
                Ok(Pause::Done(_)) | Err(_) => break,
            }
        }
    }
    control.check().map(|()| met)
}
