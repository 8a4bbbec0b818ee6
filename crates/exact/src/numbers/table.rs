//! Computes the distribution of one roll.

use super::dice;
use super::weight::Weight;
use crate::budget::Budget;
use crate::fault::Fault;
use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::UBig;
use theorycraft_ir::{BigRatio, Num, Roll};

#[derive(Debug)]
pub struct Table<W> {
    /// Lists the outcomes that can happen, in ascending order.
    pub outcomes: Vec<(i64, W)>,
    pub total: W,
    /// A probability was given as a double.
    pub rounded: bool,
}

impl<W: Weight> Table<W> {
    /// The roll must be valid.
    pub fn new(roll: &Roll<Num>, budget: &mut Budget) -> Result<Table<W>, Fault> {
        match roll {
            Roll::Uniform { low, high } => {
                let count = high.as_int().abs_diff(low.as_int()).saturating_add(1);
                budget.check_room(count, count.saturating_mul(32))?;
                let outcomes = (low.as_int()..=high.as_int()).map(|value| (value, W::count(1))).collect();
                Ok(Table { outcomes, total: W::count(count), rounded: false })
            }
            Roll::Dice { count, sides } => Self::of_dice(true, *count, *count, *sides, budget),
            Roll::Keep { highest, keep, count, sides } => Self::of_dice(*highest, *keep, *count, *sides, budget),
            Roll::Chance { odds, out_of } => Ok(match odds.fraction() {
                Some((top, bottom)) => {
                    let top = top.clamp(0, bottom * out_of);
                    Self::weighted(&[Num::int(bottom * out_of - top), Num::int(top)])
                }
                None => {
                    let odds = odds.to_big().clamp(BigRatio::ZERO, BigRatio::ONE);
                    Self::of_fractions(&[BigRatio::ONE - &odds, odds], true)
                }
            }),
            Roll::Binomial { count, odds } => Self::binomial(count.as_int() as u64, *odds, budget),
            Roll::Hypergeometric { count, copies, size } => {
                Self::hypergeometric([count, copies, size].map(|it| it.as_int() as u64), budget)
            }
            Roll::Weighted(weights) => Ok(Self::weighted(weights)),
        }
    }

    fn binomial(count: u64, odds: Num, budget: &mut Budget) -> Result<Table<W>, Fault> {
        let chance = odds.to_big().clamp(BigRatio::ZERO, BigRatio::ONE);
        let (good, all) = (chance.numerator().unsigned_abs(), chance.denominator());
        let bad = all - &good;
        if good.is_zero() || bad.is_zero() || count == 0 {
            let only = if bad.is_zero() { count as i64 } else { 0 };
            return Ok(Table { outcomes: vec![(only, W::count(1))], total: W::count(1), rounded: false });
        }
        Self::make_room(count + 1, count * all.bit_len() as u64, budget)?;
        let next = |ways: UBig, found: u64| ways * (&good * (count - found)) / (&bad * (found + 1));
        let table = Self::by_recurrence(0..=count, bad.pow(count as usize), &all.pow(count as usize), next, budget)?;
        Ok(Table { rounded: odds.is_double(), ..table })
    }

    fn hypergeometric([count, copies, size]: [u64; 3], budget: &mut Budget) -> Result<Table<W>, Fault> {
        let others = size - copies;
        let (least, most) = (count.saturating_sub(others), count.min(copies));
        Self::make_room(count + 1, count * u64::from(size.max(1).ilog2() + 1), budget)?;
        let picks =
            |of: u64, count: u64| (0..count.min(of - count)).fold(UBig::ONE, |ways, at| ways * (of - at) / (at + 1));
        let next = |ways: UBig, found: u64| {
            ways * (UBig::from(copies - found) * (count - found))
                / (UBig::from(found + 1) * (others + found + 1 - count))
        };
        let first = picks(copies, least) * picks(others, count - least);
        Self::by_recurrence(least..=most, first, &picks(size, count), next, budget)
    }

    fn make_room(outcomes: u64, bits: u64, budget: &mut Budget) -> Result<(), Fault> {
        budget.check_room(outcomes, outcomes.saturating_mul(if W::EXACT { 48 + bits / 8 } else { 48 }))?;
        budget.check_work_ahead(outcomes.saturating_mul(bits / 24))
    }

    /// `next` takes the ways to an outcome to those to the one after it.
    fn by_recurrence(
        values: std::ops::RangeInclusive<u64>,
        mut ways: UBig,
        total: &UBig,
        next: impl Fn(UBig, u64) -> UBig,
        budget: &mut Budget,
    ) -> Result<Table<W>, Fault> {
        let mut outcomes = Vec::with_capacity(values.clone().count());
        for value in values {
            budget.spend(150 + total.bit_len() as u64 / 10)?;
            outcomes.push((value as i64, W::part(&ways, total)));
            ways = next(ways, value);
        }
        Ok(Table { outcomes, total: W::part(total, total), rounded: false })
    }

    fn of_dice(highest: bool, keep: Num, count: Num, sides: Num, budget: &mut Budget) -> Result<Table<W>, Fault> {
        let [keep, count, sides] = [keep, count, sides].map(|value| value.as_int() as u64);
        if keep == 0 || count == 1 || sides == 1 {
            return Self::new(
                &Roll::Uniform { low: Num::int(keep as i64), high: Num::int((keep * sides) as i64) },
                budget,
            );
        }
        let outcomes = keep * (sides - 1) + 1;
        let bytes = (count as f64 * (sides as f64).log2() / 8.0) as u64;
        let held: u64 = if W::EXACT || keep < count { 2 * outcomes } else { sides };
        budget.check_room(outcomes, held.saturating_mul(bytes).saturating_add(outcomes.saturating_mul(48)))?;
        // A roll that is far too large is refused before it is begun.
        let passes: u64 = if keep < count { outcomes / 8 } else { 1 };
        budget.check_work_ahead(outcomes.saturating_mul(passes).saturating_mul(bytes / 3))?;
        let total = UBig::from(sides).pow(count as usize);
        let mut weights: Vec<W> = if keep == count {
            dice::sums(count, sides, &total, budget)?
        } else {
            let ways = dice::highest(keep as usize, count as usize, sides as usize, budget)?;
            ways.iter().map(|ways| W::part(ways, &total)).collect()
        };
        if !highest {
            weights.reverse();
        }
        Ok(Table { outcomes: (keep as i64..).zip(weights).collect(), total: W::part(&total, &total), rounded: false })
    }

    fn weighted(weights: &[Num]) -> Table<W> {
        let add = |sum: u64, weight: &Num| sum.checked_add(weight.is_int().then_some(weight.as_int() as u64)?);
        let Some(total) = weights.iter().try_fold(0, add) else {
            let fractions: Vec<BigRatio> = weights.iter().map(|weight| weight.to_big()).collect();
            return Self::of_fractions(&fractions, weights.iter().any(|weight| weight.is_double()));
        };
        let possible = (0..).zip(weights).filter(|(_, weight)| weight.signum() > 0);
        let outcomes = possible.map(|(index, weight)| (index, W::count(weight.as_int() as u64))).collect();
        Table { outcomes, total: W::count(total), rounded: false }
    }

    fn of_fractions(weights: &[BigRatio], rounded: bool) -> Table<W> {
        let common =
            |common: UBig, weight: &BigRatio| weight.denominator() / (&common).gcd(weight.denominator()) * common;
        let common = weights.iter().fold(UBig::ONE, common);
        let scaled = |weight: &BigRatio| weight.numerator().unsigned_abs() * (&common / weight.denominator());
        let counts: Vec<UBig> = weights.iter().map(scaled).collect();
        let total: UBig = counts.iter().sum();
        let possible = (0..).zip(&counts).filter(|(_, count)| !count.is_zero());
        let outcomes: Vec<(i64, W)> = possible.map(|(index, count)| (index, W::part(count, &total))).collect();
        Table { rounded: rounded && outcomes.len() > 1, outcomes, total: W::part(&total, &total) }
    }
}
