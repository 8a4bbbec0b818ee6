//! Solves a zero-sum matrix game, by linear programming (Dantzig, 1951) unless it has a saddle point.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

/// The payoffs of the side that picks a row and wants more, row by row.
pub struct Matrix<'a> {
    pub payoffs: &'a [f64],
    pub columns: usize,
}

impl Matrix<'_> {
    fn rows(&self) -> usize {
        self.payoffs.len() / self.columns
    }

    /// What a side gets if it takes one of its options and the other side takes one of theirs. Side 0 has the rows.
    fn gain(&self, side: usize, own: usize, other: usize) -> f64 {
        if side == 0 { self.payoffs[own * self.columns + other] } else { -self.payoffs[other * self.columns + own] }
    }

    fn sizes(&self, side: usize) -> (usize, usize) {
        if side == 0 { (self.rows(), self.columns) } else { (self.columns, self.rows()) }
    }

    /// What a side's mix is sure to get it.
    pub fn guarantee(&self, side: usize, mix: &[f64]) -> f64 {
        let against = |other| mix.iter().enumerate().map(|(own, share)| share * self.gain(side, own, other)).sum();
        (0..self.sizes(side).1).map(against).fold(f64::INFINITY, f64::min)
    }

    /// The option with the best worst case, and that case.
    fn safest(&self, side: usize) -> (usize, f64) {
        let (own, others) = self.sizes(side);
        let worst = |own| (0..others).map(|other| self.gain(side, own, other)).fold(f64::INFINITY, f64::min);
        (0..own).map(|own| (own, worst(own))).min_by(|a, b| b.1.total_cmp(&a.1)).unwrap_or_default()
    }

    /// A mix whose guarantee is the value of the game. Nothing relies on its being exact, as the bounds are proved apart.
    pub fn optimal_mix(&self, side: usize) -> Vec<f64> {
        let (safest, sure) = self.safest(side);
        let pure: Vec<_> = (0..self.sizes(side).0).map(|own| f64::from(own == safest)).collect();
        if sure >= -self.safest(1 - side).1 {
            return pure;
        }
        self.by_linear_programming(side).filter(|mix| self.guarantee(side, mix) > sure).unwrap_or(pure)
    }

    /// With the gains scaled to lie between 1 and 2, the least weights that get 1 against every reply are the mix.
    fn by_linear_programming(&self, side: usize) -> Option<Vec<f64>> {
        let (own, others) = self.sizes(side);
        let gains = || (0..own * others).map(|at| self.gain(side, at / others, at % others));
        let (least, most) = (gains().fold(f64::INFINITY, f64::min), gains().fold(f64::NEG_INFINITY, f64::max));
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let weights: Vec<_> = (0..own).map(|_| problem.add_var(1.0, (0.0, f64::INFINITY))).collect();
        for other in 0..others {
            let scaled = |own| 1.0 + (self.gain(side, own, other) - least) / (most - least);
            let terms = weights.iter().enumerate().map(|(own, &weight)| (weight, scaled(own)));
            problem.add_constraint(terms, ComparisonOp::Ge, 1.0);
        }
        const ROUNDING: f64 = 1e-14;
        let solution = problem.solve().ok()?;
        let mix: Vec<_> =
            weights.iter().map(|&weight| solution[weight]).map(|it| if it > ROUNDING { it } else { 0.0 }).collect();
        let total: f64 = mix.iter().sum();
        Some(mix.into_iter().map(|weight| weight / total).collect())
    }
}
