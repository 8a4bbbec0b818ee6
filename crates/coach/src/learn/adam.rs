//! Adam (Kingma and Ba, 2015), run at several resolutions at once.
//!
//! Neighbouring values of a variable, and neighbouring numeric options, should behave alike. So each table of rows is
//! moved along a line, along a few broad hat functions and row by row, each with its own moments. What is learnt at
//! one value then carries over to the others, and the network itself stays a plain table.

use crate::features::{Feature, Options};
use crate::network::{HIDDEN, LANES, Network, Row};
use multiversion::multiversion;
use theorycraft_ir::Rng;

const MOMENTUM: f32 = 0.9;
const SQUARE_MOMENTUM: f32 = 0.99;
/// A table of more rows than this also has hat functions.
const MOST_PLAIN_ROWS: usize = 12;
const HATS: usize = 8;
/// The outputs move more slowly than the first layer, as each of their weights bears on every state.
const VALUE_WEIGHT: f32 = 0.1;
const OPTION_WEIGHT: f32 = 0.4;

/// A way in which the rows of one table move together.
struct Direction {
    /// Each row, and how far it moves.
    rows: Vec<(usize, f32)>,
    mean: Row,
    square: Row,
}

pub(super) struct Adam {
    inputs: Vec<Direction>,
    outputs: Vec<Direction>,
    /// What has been backpropagated since the last step.
    pub gradient: Network,
    steps: i32,
}

impl Direction {
    fn new(rows: impl IntoIterator<Item = (usize, f32)>) -> Direction {
        let rows = rows.into_iter().filter(|&(_, weight)| weight != 0.0).collect();
        Direction { rows, mean: Row::ZERO, square: Row::ZERO }
    }

    /// The directions of a table of at least two rows. The first row of a sparse one does not move.
    fn of_table(first: usize, count: usize, is_sparse: bool, is_exact: bool) -> Vec<Direction> {
        let along = |weight: &dyn Fn(f32) -> f32| {
            let knots = usize::from(is_sparse)..count;
            Direction::new(knots.map(|knot| (first + knot, weight(knot as f32 / (count - 1) as f32))))
        };
        let mut all = vec![along(&|place| if is_sparse { place } else { 4.0 * place - 2.0 })];
        if count > MOST_PLAIN_ROWS {
            let hat = |hat: usize| along(&|place| 0.6 * (1.0 - (place * HATS as f32 - hat as f32).abs()).max(0.0));
            all.extend((0..=HATS).map(hat));
        }
        if count > 2 {
            // Knots that stand far apart move slowly, or the slope between them would be mostly noise.
            let weight = if count <= MOST_PLAIN_ROWS {
                0.6
            } else if is_exact {
                0.4
            } else {
                0.1
            };
            all.extend((usize::from(is_sparse)..count).map(|knot| Direction::new([(first + knot, weight)])));
        }
        all
    }
}

impl Adam {
    /// For a network with one output.
    pub fn for_value(features: &[Feature]) -> Adam {
        Adam::new(features, vec![Direction::new([(0, VALUE_WEIGHT)])], 1)
    }

    /// For a network with an output for each option.
    pub fn for_options(features: &[Feature], options: &Options, is_numeric: impl Fn(usize) -> bool) -> Adam {
        let of_site = |(site, keys): (usize, &Vec<i64>)| {
            let first = options.first_output(site);
            let mut all = match is_numeric(site) && keys.len() > MOST_PLAIN_ROWS {
                true => Direction::of_table(first, keys.len(), false, true),
                false => (first..first + keys.len()).map(|output| Direction::new([(output, 1.0)])).collect(),
            };
            all.iter_mut().flat_map(|direction| &mut direction.rows).for_each(|row| row.1 *= OPTION_WEIGHT);
            all
        };
        Adam::new(features, options.0.iter().enumerate().flat_map(of_site).collect(), options.count())
    }

    fn new(features: &[Feature], outputs: Vec<Direction>, output_count: usize) -> Adam {
        let tables = features
            .iter()
            .flat_map(|it| Direction::of_table(it.row, it.knots, it.is_sparse(), it.range.has_a_knot_each()));
        let inputs = [Direction::new([(0, 1.0)])].into_iter().chain(tables).collect();
        Adam { inputs, outputs, gradient: Network::zeroed(Feature::rows(features), output_count), steps: 0 }
    }

    /// A network that has taken one random step along each direction.
    pub fn random_network(&self, rng: &mut Rng) -> Network {
        let mut network = self.gradient.clone();
        let layers = [(&self.inputs, &mut network.inputs, 0.15), (&self.outputs, &mut network.outputs, 0.03)];
        for (directions, rows, width) in layers {
            for direction in directions {
                let step = Row(std::array::from_fn(|_| (super::unit(rng) - 0.5) * width));
                direction.rows.iter().for_each(|&(row, weight)| rows[row].add(weight, &step));
            }
        }
        network
    }

    /// Moves the network along the gradient, and clears that.
    pub fn step(&mut self, network: &mut Network, rate: f32) {
        const WARM_UP_STEPS: f32 = 20.0;
        self.steps += 1;
        let correction = (1.0 - SQUARE_MOMENTUM.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        let rate = rate * correction * (self.steps as f32 / WARM_UP_STEPS).min(1.0);
        step_layer(&mut self.inputs, &mut self.gradient.inputs, &mut network.inputs, rate);
        step_layer(&mut self.outputs, &mut self.gradient.outputs, &mut network.outputs, rate);
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn step_layer(directions: &mut [Direction], gradient: &mut [Row], weights: &mut [Row], rate: f32) {
    /// This keeps the moments of an idle unit away from subnormal numbers, which are slow.
    const TINY: f32 = 1e-20;
    for Direction { rows, mean, square } in directions {
        // Rows that no sample had are idle in every unit, so a few units tell.
        if rows.iter().all(|&(row, _)| gradient[row].0[..4] == [0.0; 4]) {
            continue;
        }
        for start in (0..HIDDEN).step_by(LANES) {
            let mut slopes = [0.0f32; LANES];
            for &(row, weight) in rows.iter() {
                for (slope, part) in slopes.iter_mut().zip(&gradient[row].0[start..start + LANES]) {
                    *slope += weight * part;
                }
            }
            let (means, squares) = (&mut mean.0[start..start + LANES], &mut square.0[start..start + LANES]);
            let mut steps = [0.0f32; LANES];
            for unit in 0..LANES {
                means[unit] = MOMENTUM * means[unit] + (1.0 - MOMENTUM) * slopes[unit] + TINY;
                squares[unit] =
                    SQUARE_MOMENTUM * squares[unit] + (1.0 - SQUARE_MOMENTUM) * slopes[unit] * slopes[unit] + TINY;
                steps[unit] = means[unit] / (squares[unit].sqrt() + 1e-4);
            }
            for &(row, weight) in rows.iter() {
                for (own, step) in weights[row].0[start..start + LANES].iter_mut().zip(steps) {
                    *own += rate * weight * step;
                }
            }
        }
    }
    gradient.fill(Row::ZERO);
}
