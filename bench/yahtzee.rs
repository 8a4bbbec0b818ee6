//! Solitaire Yahtzee solved by hand-written Rust on one core: `cargo bench --bench yahtzee -- FIRST_BOX BONUSES`.
//!
//! The rules are those of `tests/cases/yahtzee.rules`. It prints the value and its own time as JSON.

use serde_json::json;
use std::collections::HashMap;
use std::time::Instant;

const BOXES: usize = 13;
const FIVE_ALIKE: usize = 11;
const UPPER_FOR_A_BONUS: usize = 63;

/// Tells how many dice show each face.
type Dice = [usize; 6];

/// Holds every set of up to five dice, the smallest first.
struct Sets {
    dice: Vec<Dice>,
    /// The sets of five start here.
    full: usize,
    /// Each smaller set has the sets with one more die.
    larger: Vec<[usize; 6]>,
    /// Each set has the sets with one die fewer.
    smaller: Vec<Vec<usize>>,
    /// Each set has its points in each box, without a joker.
    points: Vec<[usize; BOXES]>,
}

#[derive(Clone, Copy)]
struct Card {
    free: usize,
    upper: usize,
    scored_fifty: bool,
}

impl Card {
    fn number(self) -> usize {
        (self.free * (UPPER_FOR_A_BONUS + 1) + self.upper) * 2 + usize::from(self.scored_fifty)
    }

    fn is_free(self, row: usize) -> bool {
        self.free >> row & 1 == 1
    }
}

fn points(dice: &Dice, row: usize, is_joker: bool) -> usize {
    let (pips, alike) =
        ((1..).zip(dice).map(|(face, count)| face * count).sum(), dice.iter().max().map_or(0, |it| *it));
    let has_run = |length: usize| dice.windows(length).any(|faces| !faces.contains(&0));
    let (holds, points) = match row {
        6 => (alike >= 3, pips),
        7 => (alike >= 4, pips),
        8 => (is_joker || alike == 3 && dice.contains(&2), 25),
        9 => (is_joker || has_run(4), 30),
        10 => (is_joker || has_run(5), 40),
        FIVE_ALIKE => (alike == 5, 50),
        12 => (true, pips),
        _ => (true, dice[row] * (row + 1)),
    };
    usize::from(holds) * points
}

impl Sets {
    fn new() -> Sets {
        let digits = |code: usize| -> Dice { std::array::from_fn(|face| code / 6_usize.pow(face as u32) % 6) };
        let size = |dice: &Dice| dice.iter().sum::<usize>();
        let mut dice: Vec<Dice> = (0..6_usize.pow(6)).map(digits).filter(|dice| size(dice) <= 5).collect();
        dice.sort_by_key(size);
        let (full, numbers) =
            (dice.partition_point(|it| size(it) < 5), dice.iter().zip(0..).collect::<HashMap<_, _>>());
        let with = |dice: &Dice, face: usize, count: usize| {
            numbers[&std::array::from_fn(|it| if it == face { count } else { dice[it] })]
        };
        let larger = dice[..full].iter().map(|it| std::array::from_fn(|face| with(it, face, it[face] + 1))).collect();
        let fewer = |it: &Dice| (0..6).filter(|&face| it[face] > 0).map(|face| with(it, face, it[face] - 1)).collect();
        let points = dice.iter().map(|it| std::array::from_fn(|row| points(it, row, false))).collect();
        Sets { smaller: dice.iter().map(fewer).collect(), dice, full, larger, points }
    }
}

struct Solver {
    sets: Sets,
    has_bonuses: bool,
    /// A card that has not been solved has NaN.
    values: Vec<f64>,
}

impl Solver {
    #[inline]
    fn value(&mut self, card: Card) -> f64 {
        if self.values[card.number()].is_nan() {
            self.values[card.number()] = if card.free == 0 { 0.0 } else { self.turn(card) };
        }
        self.values[card.number()]
    }

    fn turn(&mut self, card: Card) -> f64 {
        let (mut worth, full) = ([0.0; 462], self.sets.full);
        (full..worth.len()).for_each(|set| worth[set] = self.best_box(card, set));
        for roll in 0..3 {
            for set in (0..full).rev() {
                worth[set] = self.sets.larger[set].iter().map(|&larger| worth[larger]).sum::<f64>() / 6.0;
            }
            // Any of the dice may be held, so each set is worth as much as the best of those within it.
            for set in (1..worth.len()).filter(|_| roll < 2) {
                worth[set] = self.sets.smaller[set].iter().fold(worth[set], |best, &smaller| best.max(worth[smaller]));
            }
        }
        worth[0]
    }

    fn best_box(&mut self, card: Card, set: usize) -> f64 {
        let dice = self.sets.dice[set];
        let extra = dice.iter().position(|&count| count == 5).filter(|_| self.has_bonuses && !card.is_free(FIVE_ALIKE));
        let (is_joker, mut best) = (extra.is_some_and(|face| !card.is_free(face)), 0.0_f64);
        for row in (0..BOXES).filter(|&row| card.is_free(row)) {
            let mut gain = if is_joker { points(&dice, row, true) } else { self.sets.points[set][row] };
            let mut next = Card { free: card.free & !(1 << row), ..card };
            next.scored_fifty |= self.has_bonuses && row == FIVE_ALIKE && gain > 0;
            if self.has_bonuses && row < 6 && card.upper < UPPER_FOR_A_BONUS {
                next.upper = UPPER_FOR_A_BONUS.min(card.upper + gain);
                gain += if next.upper == UPPER_FOR_A_BONUS { 35 } else { 0 };
            }
            best = best.max(gain as f64 + self.value(next));
        }
        best + if extra.is_some() && card.scored_fifty { 100.0 } else { 0.0 }
    }
}

fn main() {
    let (start, arguments) = (Instant::now(), std::env::args().collect::<Vec<_>>());
    let first = arguments.iter().find_map(|it| it.parse::<usize>().ok()).unwrap_or(6);
    let has_bonuses = arguments.iter().any(|it| it == "true");
    let mut solver =
        Solver { sets: Sets::new(), has_bonuses, values: vec![f64::NAN; (2 * (UPPER_FOR_A_BONUS + 1)) << BOXES] };
    let value = solver.value(Card { free: (1 << BOXES) - (1 << first), upper: 0, scored_fifty: false });
    println!("{}", json!({ "answer": value, "seconds": start.elapsed().as_secs_f64() }));
}
