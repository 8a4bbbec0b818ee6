//! The coach's answer, laid out for a player.

use super::{Advice, Habit};
use crate::report::{Block, Cell, Content, Figure, Format, Report, Table, count};
use crate::{Answer, Method, Value};

impl Answer for Advice {
    fn report(&self) -> Report {
        let noun = self.goal.noun(self.format == Format::Percent);
        let (title, method) = match (self.method, self.runs) {
            (_, Some(runs)) => {
                let method =
                    format!("learned: scored on {}, seed {}, ± one standard error", count(runs, "run"), self.seed);
                (format!("The coach's {noun}"), method)
            }
            (Method::Exact, _) => (format!("Best {noun}"), "exact".into()),
            _ => (format!("Best {noun}"), "bounded: `solve` gives the proved bounds".into()),
        };
        let title = if self.has_opponent { format!("{title}, with both sides playing to win") } else { title };
        let report = Report {
            headline: Some(Figure::new(title, self.cell(self.value, self.stderr, self.runs))),
            method: Some(method),
            blocks: [self.reply(), self.opening(), self.habits(), self.unused()]
                .into_iter()
                .flatten()
                .chain(crate::Grid::blocks(&self.grids))
                .chain(self.short(&noun))
                .collect(),
            notes: self.notes(),
            ..Report::default()
        };
        report.with_caveats(&self.caveats)
    }
}

impl Advice {
    fn cell(&self, value: f64, stderr: f64, runs: Option<u64>) -> Cell {
        match runs {
            Some(runs) if self.format == Format::Percent => Cell::sampled_chance(value, runs),
            _ => Cell::estimate(value, runs.map(|_| stderr), self.format),
        }
    }

    fn reply(&self) -> Option<Block> {
        let reply = self.reply.as_ref()?;
        let gain = Cell::estimate(reply.gain, Some(libm::hypot(reply.stderr, self.stderr)), self.format);
        let figures = [
            ("Against a reply learnt for this play", self.cell(reply.value, reply.stderr, self.runs)),
            ("That reply gains", gain),
        ];
        Some(Block::new(Content::Figures(figures.map(|(label, cell)| Figure::new(label, cell)).into())))
    }

    fn opening(&self) -> Option<Block> {
        let title = format!("The usual opening, in {:.0}% of runs", 100.0 * self.opening_share);
        (!self.opening.is_empty()).then(|| Block::titled(title, Content::Text(listed(&self.opening))))
    }

    fn habits(&self) -> Option<Block> {
        let has_several_choices = self.options.iter().any(|habit| habit.choice != self.options[0].choice);
        let row = |habit: &Habit| {
            let loss = match habit.loss {
                None => Cell::text(""),
                Some(loss) if self.runs.is_some() && loss <= 2.0 * habit.loss_stderr => Cell::text("nothing clear"),
                Some(loss) => Cell::estimate(loss, self.runs.map(|_| habit.loss_stderr), self.format),
            };
            let choice = Cell::text(if has_several_choices { &habit.label } else { "" });
            let share = if habit.share < 0.01 { "under 1%".into() } else { format!("{:.0}%", 100.0 * habit.share) };
            vec![choice, Cell::text(habit.option.words()), Cell::text(share), loss, Cell::text(&habit.when)]
        };
        let mut table = Table::new(["choice", "option", "of moves", "lost without", "when to use it"]);
        table.rows = self.options.iter().map(row).collect();
        (!table.rows.is_empty())
            .then(|| Block::titled("What to use, and when", Content::Table(table.without_empty_columns())))
    }

    fn unused(&self) -> Option<Block> {
        let title = match self.runs {
            None => "Never needed".into(),
            Some(_) => format!("Never used in {}", count(self.observed_runs, "run")),
        };
        (!self.unused.is_empty()).then(|| Block::titled(title, Content::Text(listed(&self.unused))))
    }

    fn short(&self, noun: &str) -> Vec<Block> {
        let (Some(strategy), Some(value)) = (&self.strategy, self.strategy_value) else { return Vec::new() };
        let score = Figure::new(format!("Its {noun}"), self.cell(value, self.strategy_stderr, self.strategy_runs));
        let title = "A short version: take the first line that applies";
        vec![Block::titled(title, Content::Code(strategy.clone())), Block::new(Content::Figures(vec![score]))]
    }

    fn notes(&self) -> Vec<String> {
        let has_losses = self.options.iter().any(|habit| habit.loss.is_some());
        let is_short = self.is_written && self.better_strategy.is_none();
        let notes = [
            (is_short, "The short version did better than the play that it was made from, so all of this is about it."),
            (self.stopped, "Stopped early: this is the best so far."),
            (
                self.runs.is_some() && self.has_opponent,
                "The figure is from self-play, on runs that learning never saw. The game's value may be higher or lower.",
            ),
            (
                self.runs.is_some() && !self.has_opponent,
                "The figure is from runs that learning never saw. The best play does at least as well, and may do better.",
            ),
            (
                self.runs.is_some() && has_losses,
                "Each loss is for the same play with its second choice in that option's place. A play learnt without the \
                 option may lose less.",
            ),
        ];
        let is_constant = self.format != Format::Percent && self.stderr == 0.0;
        let never_varied = self.runs.filter(|_| is_constant).map(|runs| Report::never_varied("The figure", runs));
        let behind = self.better_strategy.iter().map(|name| {
            let own = if self.is_for_players {
                "the plan that it began with".into()
            } else {
                format!("the rules' own strategy `{name}`")
            };
            format!("Learning found nothing better than {own}, so all of this is about that.")
        });
        behind.chain(notes.iter().filter(|note| note.0).map(|note| note.1.to_owned())).chain(never_varied).collect()
    }
}

fn listed(options: &[Value]) -> String {
    options.iter().map(Value::words).collect::<Vec<_>>().join(", ")
}
