//! Small changes to a list, which need no evidence.

use super::Whim;
use super::list::{Condition, Line, List, roundest};
use super::mine::Mine;
use super::scene::Scene;

/// The list without one line or one condition, or with a rounder threshold.
pub(super) fn simpler(list: &List) -> Vec<List> {
    let mut found: Vec<List> = Vec::new();
    for (index, line) in list.lines.iter().enumerate() {
        found.push(list.edited(|lines| drop(lines.remove(index))));
        for at in 0..line.conditions.len() {
            found.push(list.edited(|lines| _ = lines[index].conditions.remove(at)));
        }
    }
    found.extend(shifted(list, &[0.01, 0.04, 0.12]).into_iter().filter(|rounder| rounder.burden() < list.burden()));
    found
}

/// The list with one threshold moved, up or down, to the roundest value within each share of it.
fn shifted(list: &List, shares: &[f64]) -> Vec<List> {
    let mut found: Vec<List> = Vec::new();
    for (index, line) in list.lines.iter().enumerate() {
        for (at, &Condition { value, .. }) in line.conditions.iter().enumerate().filter(|(_, it)| it.is_threshold()) {
            let mut near: i64 = 1;
            for share in shares {
                let far: i64 = ((value as f64 * share).abs() as i64).max(near);
                let up: i64 = roundest(value.saturating_add(near), value.saturating_add(far));
                let down: i64 = roundest(value.saturating_sub(far), value.saturating_sub(near));
                found.extend([up, down].map(|moved| list.edited(|lines| lines[index].conditions[at].value = moved)));
                near = far + 1;
            }
        }
    }
    found
}

/// Every list with a threshold shifted, a line moved, an option changed, or a plain line added at the top or the end.
pub(super) fn nearby(list: &List, scene: &Scene) -> Vec<List> {
    let mut found: Vec<List> = shifted(list, &[0.08, 0.25, 0.6]);
    let count: usize = list.lines.len();
    for (from, to) in (0..count)
        .flat_map(|from| (0..count).map(move |to| (from, to)))
        .filter(|&(from, to)| to != from && to + 1 != from)
    {
        found.push(list.edited(|lines| {
            let line: Line = lines.remove(from);
            lines.insert(to, line);
        }));
    }
    for (place, about) in scene.places.iter().enumerate() {
        for &(pick, _) in &about.picks {
            let plain = Line { place, pick, conditions: Vec::new() };
            if !list.lines.contains(&plain) {
                found.extend((0..=count).map(|at| list.edited(|lines| lines.insert(at, plain.clone()))));
            }
            let own = (0..count).filter(|&index| list.lines[index].place == place && list.lines[index].pick != pick);
            found.extend(own.map(|index| list.edited(|lines| lines[index].pick = pick)));
        }
    }
    found
}

/// One change at random: a new line, or a condition added or swapped.
pub(super) fn at_random(list: &List, scene: &Scene, mines: &[Mine<'_>], whim: &mut Whim) -> Option<List> {
    let index: usize = whim.below(list.lines.len() + 1);
    let mut changed: List = list.clone();
    if index == list.lines.len() || whim.below(2) == 0 {
        let place: usize = whim.below(scene.places.len());
        changed
            .lines
            .insert(index, Line { place, pick: whim.one_of(&scene.places[place].picks)?.0, conditions: Vec::new() });
    }
    let line: &mut Line = &mut changed.lines[index];
    if line.conditions.len() > whim.below(Line::MOST_CONDITIONS) {
        line.conditions.remove(whim.below(line.conditions.len()));
    }
    line.require(mines[line.place].any_condition(whim)?);
    Some(changed)
}
