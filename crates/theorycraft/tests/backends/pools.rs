//! Random reads of random pools, on every back end, beside a plain enumeration of the dice.

use crate::common;
use std::collections::BTreeMap;
use theorycraft_compiler::{Request, Setup};
use theorycraft_exact::{Exact, Precision, Questions};
use theorycraft_ir::{BigRatio, Control, Machine, Rng};
use theorycraft_sampler::{Runner, Sampler};
use theorycraft_trials::BACKEND;

/// Two pools, each from its highest die down.
type Throw = [Vec<i64>; 2];

/// An expression, and the same in Rust.
type Term<T> = (String, Box<dyn Fn(&Throw) -> T>);

type Comparison = fn(&i64, &i64) -> bool;

/// Each die, with its equally likely faces.
const DICE: [(&str, &[i64]); 4] =
    [("d3", &[1, 2, 3]), ("2d2", &[2, 3, 3, 4]), ("1dF", &[-1, 0, 1]), ("1d{1, 1, 5}", &[1, 1, 5])];

struct Generator(Rng);

fn descending(mut dice: Vec<i64>) -> Vec<i64> {
    dice.sort_by(|a, b| b.cmp(a));
    dice
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        (self.0.word() % count as u64) as usize
    }

    fn pool(&mut self, depth: usize) -> Term<Vec<i64>> {
        let (which, k) = (self.below(2), self.below(4));
        if depth == 0 {
            return (["a", "b"][which].into(), Box::new(move |throw| throw[which].clone()));
        }
        let ((p, left), (q, right)) = (self.pool(depth - 1), self.pool(depth - 1));
        match self.below(5) {
            0 => (format!("({p} + {q})"), Box::new(move |it| descending([left(it), right(it)].concat()))),
            1 => {
                let cancel = move |it: &Throw| {
                    let (mut own, mut other) = (left(it), right(it));
                    own.retain(|die| other.iter().position(|it| it == die).map(|at| other.remove(at)).is_none());
                    own
                };
                (format!("({p} - {q})"), Box::new(cancel))
            }
            2 => (format!("{p}.keep_highest({k})"), Box::new(move |it| left(it).into_iter().take(k).collect())),
            3 => {
                let lowest = move |it: &Throw| descending(left(it).into_iter().rev().take(k).collect());
                (format!("{p}.keep_lowest({k})"), Box::new(lowest))
            }
            _ => (p, left),
        }
    }

    /// Each of the two pools has at least two dice.
    fn die(&mut self) -> Term<i64> {
        let (which, k) = (self.below(2), self.below(4) as i64);
        let name = ["a", "b"][which];
        match self.below(4) {
            0 => (format!("max({name})"), Box::new(move |it| it[which][0])),
            1 => (format!("min({name})"), Box::new(move |it| *it[which].last().unwrap())),
            2 => (format!("{name}.nth_highest(2)"), Box::new(move |it| it[which][1])),
            _ => (k.to_string(), Box::new(move |_| k)),
        }
    }

    fn number(&mut self) -> Term<i64> {
        let depth = self.below(3);
        let ((p, pool), (x, die), (y, other)) = (self.pool(depth), self.die(), self.die());
        let comparisons: [(&str, Comparison); 6] =
            [("<", i64::lt), ("<=", i64::le), (">", i64::gt), (">=", i64::ge), ("==", i64::eq), ("!=", i64::ne)];
        let (sign, holds) = comparisons[self.below(6)];
        let passing = move |dice: Vec<i64>, limit: i64| dice.into_iter().filter(move |die| holds(die, &limit));
        match self.below(14) {
            0 => (format!("sum({p})"), Box::new(move |it| pool(it).iter().sum())),
            1 => (format!("len({p})"), Box::new(move |it| pool(it).len() as i64)),
            2 => (
                format!("{p}.count({x})"),
                Box::new(move |it| pool(it).iter().filter(|d| **d == die(it)).count() as i64),
            ),
            3 => (format!("int({x} {sign} {y})"), Box::new(move |it| holds(&die(it), &other(it)).into())),
            4 => (
                format!("count(die {sign} {x} for die in {p})"),
                Box::new(move |it| passing(pool(it), die(it)).count() as i64),
            ),
            5 => (
                format!("sum(die * die for die in {p} where die {sign} {x})"),
                Box::new(move |it| passing(pool(it), die(it)).map(|die| die * die).sum()),
            ),
            6 => (
                format!("int(all(die {sign} {x} for die in {p}))"),
                Box::new(move |it| (passing(pool(it), die(it)).count() == pool(it).len()).into()),
            ),
            7 => (
                format!("{{ var digits = 0; for die in {p} {{ digits = 3 * digits + die }}; digits }}"),
                Box::new(move |it| pool(it).iter().fold(0, |digits, die| 3 * digits + die)),
            ),
            8 => (format!("int({x} in {p})"), Box::new(move |it| pool(it).contains(&die(it)).into())),
            10..=12 => {
                let (name, most) = [("count", 2), ("any", 1), ("all", 2)][self.below(3)];
                let pairs = move |it: &Throw| it[0].iter().zip(&it[1]).filter(|(a, b)| holds(a, b)).count() as i64;
                let value = move |it: &Throw| if name == "all" { pairs(it) / 2 } else { pairs(it).min(most) };
                (format!("int({name}(a.nth_highest(n) {sign} b.nth_highest(n) for n in 1..2))"), Box::new(value))
            }
            9 => (format!("int({p} == a)"), Box::new(move |it| (pool(it) == it[0]).into())),
            _ => (
                format!("(if {x} {sign} {y} {{ sum({p}) }} else {{ {x} }})"),
                Box::new(move |it| if holds(&die(it), &other(it)) { pool(it).iter().sum() } else { die(it) }),
            ),
        }
    }

    /// The rules that make `a` and `b`, and all their equally likely throws.
    fn throws(&mut self) -> (String, Vec<Throw>) {
        let (sizes, binding) = ([2 + self.below(2), 2], ["let", "let", "var"][self.below(3)]);
        let is_deck = self.below(4) == 0;
        let dice = if is_deck { [("", &[0, 0, 1, 2, 2, 3][..]); 2] } else { [0, 1].map(|_| DICE[self.below(4)]) };
        let mut draws = vec![Vec::new()];
        for at in 0..sizes[0] + sizes[1] {
            let faces = dice[usize::from(at >= sizes[0])].1.len();
            let extend = |drawn: &Vec<usize>| {
                let free = (0..faces).filter(|face| !is_deck || !drawn.contains(face));
                free.map(|face| [drawn.clone(), vec![face]].concat()).collect::<Vec<_>>()
            };
            draws = draws.iter().flat_map(extend).collect();
        }
        let throw = |drawn: &Vec<usize>| {
            let parts = [&drawn[..sizes[0]], &drawn[sizes[0]..]];
            [0, 1].map(|at| descending(parts[at].iter().map(|&face| dice[at].1[face]).collect()))
        };
        let [a, b] = [0, 1].map(|at| match is_deck {
            true => format!("deck.deal({})", sizes[at]),
            false => format!("pool({}, {})", sizes[at], dice[at].0),
        });
        (format!("var deck = [2, 1, 2, 1]; {binding} a = {a}; let b = {b}"), draws.iter().map(throw).collect())
    }
}

#[test]
fn pools_agree_with_their_dice_one_by_one() {
    let (rules, control, oracle) = (
        common::load(vec![("empty.rules".into(), String::new())], Setup::default()).0,
        Control::default(),
        Questions::default(),
    );
    for seed in 0..std::env::var("THEORYCRAFT_CASES").map_or(150, |count| count.parse().unwrap()) {
        let mut generator = Generator(Rng::for_run(14, seed));
        let ((start, mut throws), (first, one), (second, other)) =
            (generator.throws(), generator.number(), generator.number());
        let least = throws.iter().map(&other).max().unwrap() - 1;
        let (expression, value): Term<i64> = match seed % 3 {
            0 => (format!("{start}; {first}"), one),
            1 => (format!("{start}; {first} + 1000 * {second}"), Box::new(move |it| one(it) + 1000 * other(it))),
            _ => {
                throws.retain(|throw| other(throw) >= least);
                (format!("{start}; let rarity = {second}; given rarity >= {least}; {first}"), one)
            }
        };
        let mut expected = BTreeMap::<i64, BigRatio>::new();
        for throw in &throws {
            *expected.entry(value(throw)).or_default() += BigRatio::ONE / BigRatio::from(throws.len());
        }
        let request = Request { expression: expression.clone(), ..Request::default() };
        let program =
            rules.compile(&request, &control).unwrap_or_else(|errors| panic!("{errors:?}\n{expression}")).program;
        let odds = Exact::new(&program).odds(&[], Precision::Fractions, &oracle, &control).unwrap();
        let found: BTreeMap<_, _> =
            odds.outcomes.into_iter().map(|it| (it.scalars[0].as_int(), it.p.fraction.unwrap())).collect();
        assert_eq!(found, expected, "{expression}");
        let sampler = Sampler::new(&program, BACKEND);
        let mut runner = Runner::new(&sampler, &oracle, &control);
        for run in 0..10 {
            let result =
                Machine::new(&program, &[]).finish(&program, &mut Rng::for_run(3, run), &oracle, &control).unwrap();
            assert!(expected.contains_key(&result[0].as_int()), "{expression}");
            assert_eq!(runner.run(&[], 3, run).unwrap().0, result, "{expression}");
        }
    }
}
