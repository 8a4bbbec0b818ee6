//! The mean of each `tally` per run.

use crate::distribution::finite_ends;
use crate::measure::TALLY;
use crate::report::{Block, Cell, Content, Figure, Format, Table};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};
use theorycraft_exact as exact;
use theorycraft_ir::{CellKind, TallyCell};

/// One counter: a plain tally, or one key of a keyed one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// Its name in the rules.
    pub name: String,
    /// The variant, row or number, for a keyed tally.
    pub key: Option<String>,
    /// Per run. It is infinite where the tally diverges, and NaN where a cut tail could change it.
    pub mean: f64,
    /// The standard error of a sampled mean.
    pub stderr: Option<f64>,
    /// The mean as a reduced fraction, where it was asked for and is exact.
    pub fraction: Option<String>,
    /// Where a cut tail could change the mean: a lower and an upper bound, either of which may be infinite.
    pub bounds: Option<[f64; 2]>,
    /// For a key that is a whole number, the share of runs whose keys got as far as this one.
    pub reached: Option<f64>,
    /// The player's name for such keys.
    axis: Option<String>,
    /// Its place among the program's cells.
    pub(crate) cell: usize,
    /// The player's names for the tally, and for its key or else the tally again.
    labels: [String; 2],
}

/// An answer's tallies. In JSON they are its fields `tallies`, `tally_stderrs`, `tally_fractions`,
/// `tallies_at_least` and `tallies_reached`, which each map a name to a figure or to `{key: figure}`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tallies(pub(crate) Vec<Tally>);

impl Tallies {
    /// A tally with whole numbers as its keys gets those from the first that was counted to the last that was reached.
    pub(crate) fn new(cells: &[TallyCell], means: impl IntoIterator<Item = f64>) -> Tallies {
        let (means, mut all, mut first): (Vec<_>, _, _) = (means.into_iter().collect(), Vec::new(), 0);
        let tally = |index: usize| {
            let cell = &cells[index];
            let labels = [&cell.name, cell.key.as_ref().unwrap_or(&cell.name)].map(|label| label.words().into());
            let (name, key, mean) = (cell.name.to_string(), cell.key.as_deref().map(str::to_owned), means[index]);
            Tally {
                name,
                key,
                mean,
                stderr: None,
                fraction: None,
                bounds: None,
                reached: None,
                axis: None,
                cell: index,
                labels,
            }
        };
        for group in cells[..means.len().min(cells.len())].chunk_by(|a, b| a.name == b.name) {
            let own = first..first + group.len();
            first = own.end;
            match &group[0].kind {
                CellKind::Plain => all.extend(own.map(tally)),
                CellKind::HighestKey => {}
                CellKind::Numbered(axis) => {
                    let ending = |index: usize| means[index + group.len()];
                    let used = || own.clone().filter(|&index| means[index].abs() > 0.0 || ending(index) > 0.0);
                    let Some((low, high)) = used().next().zip(used().next_back()) else { continue };
                    let reached = |index| Some((index..=high).map(ending).sum::<f64>().min(1.0)).filter(|it| *it > 0.0);
                    let axis = || Some(axis.words().to_owned());
                    all.extend((low..=high).map(|index| Tally {
                        reached: reached(index),
                        axis: axis(),
                        ..tally(index)
                    }));
                }
            }
        }
        Tallies(all)
    }

    pub(crate) fn exact(cells: &[TallyCell], figures: &[exact::Figure]) -> Tallies {
        let mut tallies = Tallies::new(cells, figures.iter().map(|figure| figure.value));
        for tally in &mut tallies.0 {
            tally.bounds = figures[tally.cell].bounds;
            tally.mean = tally.bounds.map_or(tally.mean, |_| f64::NAN);
        }
        tallies
    }

    pub(crate) fn with_stderrs(mut self, stderr_of: impl Fn(usize) -> f64) -> Tallies {
        self.0.iter_mut().for_each(|tally| tally.stderr = Some(stderr_of(tally.cell)));
        self
    }

    /// Every counter; those of one tally are next to each other.
    pub fn all(&self) -> &[Tally] {
        &self.0
    }

    /// The mean of a tally, over all its keys.
    pub fn mean(&self, name: &str) -> Option<f64> {
        self.0.iter().filter(|tally| tally.name == name).map(|tally| tally.mean).reduce(|sum, mean| sum + mean)
    }

    /// The mean of a tally over all its keys, or of one written `name[key]`.
    pub(crate) fn total_cell(&self, name: &str, format: Format) -> Cell {
        let name = name.strip_prefix(TALLY).unwrap_or(name);
        let is_named = |tally: &&Tally| {
            tally.name == name || tally.key.as_ref().is_some_and(|key| name == format!("{}[{key}]", tally.name))
        };
        let cells: Vec<&Tally> = self.0.iter().filter(is_named).collect();
        // However the keys are correlated, the error of their sum is at most the sum of their errors.
        Cell::estimate(cells.iter().map(|tally| tally.mean).sum(), cells.iter().map(|tally| tally.stderr).sum(), format)
    }

    /// The plain tallies as figures, then a breakdown of each keyed one, largest first.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        self.titled_blocks(" per run")
    }

    pub(crate) fn titled_blocks(&self, suffix: &str) -> Vec<Block> {
        let figure = |tally: &Tally| -> Figure {
            let cell = match tally.bounds {
                Some(bounds) => Cell::within(bounds, Format::Plain),
                None => Cell::estimate(tally.mean, tally.stderr, Format::Plain),
            };
            Figure::new(&tally.labels[1], cell.with_fraction(tally.fraction.as_deref()))
        };
        let plain: Vec<Figure> = self.0.iter().filter(|tally| tally.key.is_none()).map(figure).collect();
        let breakdown = |keys: &[Tally]| -> Option<Block> {
            if let Some(axis) = &keys[0].axis {
                return Some(curve(axis, keys, suffix, |tally| figure(tally).cell));
            }
            let mut used: Vec<&Tally> = keys.iter().filter(|tally| tally.key.is_some() && tally.mean != 0.0).collect();
            used.sort_by(|a, b| b.mean.total_cmp(&a.mean));
            let title: String = format!("{}{suffix}", used.first()?.labels[0]);
            Some(Block::titled(title, Content::Bars(used.into_iter().map(figure).collect())))
        };
        let totals = (!plain.is_empty()).then(|| Block::titled(format!("Tallies{suffix}"), Content::Figures(plain)));
        totals.into_iter().chain(self.0.chunk_by(|a, b| a.name == b.name).filter_map(breakdown)).collect()
    }

    fn nested(&self, figure: impl Fn(&Tally) -> Option<Json>) -> Map<String, Json> {
        let mut names: Map<String, Json> = Map::new();
        for (tally, figure) in self.0.iter().filter_map(|tally| Some((tally, figure(tally)?))) {
            let entry: &mut Json = names.entry(&tally.name).or_insert(Json::Null);
            match &tally.key {
                Some(key) => entry[key] = figure,
                None => *entry = figure,
            }
        }
        names
    }
}

/// A tally over its numbered keys. The keys that hardly any run reaches are left to JSON.
fn curve(axis: &str, keys: &[Tally], suffix: &str, mean: impl Fn(&Tally) -> Cell) -> Block {
    const LEAST_SHARE: f64 = 1e-4;
    let (name, is_certain) = (&keys[0].labels[0], |share: f64| share > 1.0 - 1e-12);
    let shown = || keys.iter().filter(|tally| tally.reached.is_none_or(|share| share >= LEAST_SHARE));
    let has_shares = !suffix.is_empty() && shown().any(|tally| !tally.reached.is_none_or(is_certain));
    let row = |tally: &Tally| {
        let key = Cell::number(tally.labels[1].parse().unwrap_or_default(), Format::Plain);
        let share = tally.reached.map(|share| Cell::chance(share, f64::from(!is_certain(share)))).unwrap_or_default();
        [key, mean(tally)].into_iter().chain(has_shares.then_some(share)).collect()
    };
    let columns = [axis.to_owned(), format!("{name}{suffix}")]
        .into_iter()
        .chain(has_shares.then(|| "runs that got so far".into()));
    Block::titled(
        format!("{name} by {axis}"),
        Content::Curve(Table { rows: shown().map(row).collect(), ..Table::new(columns) }),
    )
}

impl Serialize for Tallies {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mean = |tally: &Tally| -> Option<Json> {
            Some(if tally.mean.is_infinite() { tally.mean.to_string().into() } else { tally.mean.into() })
        };
        let mut fields = out.serialize_map(None)?;
        fields.serialize_entry("tallies", &self.nested(mean))?;
        let stderrs = self.nested(|tally| tally.stderr.map(Json::from));
        let fractions = self.nested(|tally| tally.fraction.clone().map(Json::from));
        let at_least = self.nested(|tally| finite_ends(tally.bounds?)[0].map(Json::from));
        let reached = self.nested(|tally| tally.reached.map(Json::from));
        for (name, figures) in [
            ("tally_stderrs", stderrs),
            ("tally_fractions", fractions),
            ("tallies_at_least", at_least),
            ("tallies_reached", reached),
        ] {
            if !figures.is_empty() {
                fields.serialize_entry(name, &figures)?;
            }
        }
        fields.end()
    }
}
