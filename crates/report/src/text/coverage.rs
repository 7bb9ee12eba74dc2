//! Coverage by unit, file, criterion and function.

use std::fmt::Display;

use chaski_model::record::{ObjectiveRecord, UnitRecord};
use indexmap::IndexMap;

use crate::printable::printable;
use crate::tally::{Tally, percentage};

/// A line for each unit, and one for them all.
pub(super) fn by_unit(units: &[UnitRecord]) -> String {
    let lines = units.iter().map(|unit| {
        let parts = by_criterion(&unit.objectives, |tally| tally.covered);
        printable(headline(unit) + &parts) + &by_origin(std::slice::from_ref(unit))
    });
    lines.chain(total(units)).collect::<Vec<_>>().join("\n")
}

/// How much is uncoverable in each unit, and in them all.
pub(super) fn proved(units: &[UnitRecord]) -> String {
    let line = |name: &dyn Display, units: &[UnitRecord]| {
        let tally = Tally::from_iter(units.iter().flat_map(|unit| &unit.objectives));
        let Tally { covered, uncoverable, unknown, justified, .. } = tally;
        let justified =
            if justified > 0 { format!(", {justified} justified") } else { String::new() };
        let all = tally.all();
        printable(format_args!(
            "{name}: {uncoverable} of {all} uncoverable, {covered} covered, {unknown} unknown{justified}"
        ))
    };
    let lines = units.chunks(1).map(|unit| line(&unit[0].provenance.source.display(), unit));
    let total = (units.len() > 1).then(|| line(&"In all", units));
    lines.chain(total).collect::<Vec<_>>().join("\n")
}

/// Nothing if there is only one criterion.
fn by_criterion<'a>(
    objectives: impl IntoIterator<Item = &'a ObjectiveRecord>,
    count: fn(&Tally) -> usize,
) -> String {
    let criteria = group(objectives, |objective| &objective.criterion);
    let parts = Vec::from_iter(criteria.into_iter().map(|(criterion, objectives)| {
        let tally = Tally::from_iter(objectives);
        format!("{criterion} {}/{}", count(&tally), tally.coverable())
    }));
    if parts.len() > 1 { format!("; {}", parts.join(", ")) } else { String::new() }
}

/// Once there has been a replay, a line for each origin of tests. Each starts with a line break.
fn by_origin(units: &[UnitRecord]) -> String {
    if units.iter().all(|unit| unit.replays.is_empty()) {
        return String::new();
    }
    let objectives = || units.iter().flat_map(|unit| &unit.objectives);
    let tally = Tally::from_iter(objectives());
    let line = |origin: &str, count: fn(&Tally) -> usize| {
        let (share, parts) =
            (percentage(count(&tally), tally.coverable()), by_criterion(objectives(), count));
        format!("\n  by {origin} tests: {} ({share}){}", count(&tally), printable(parts))
    };
    line("replayed", |tally| tally.replayed) + &line("generated", |tally| tally.generated)
}

/// For each unit a table, with a row for each file and function and a column for each criterion.
pub(super) fn by_function(units: &[UnitRecord]) -> String {
    let tables = units.iter().map(|unit| {
        printable(headline(unit))
            + &by_origin(std::slice::from_ref(unit))
            + &table(&unit.objectives)
    });
    tables.chain(total(units)).collect::<Vec<_>>().join("\n\n")
}

fn headline(unit: &UnitRecord) -> String {
    let source = unit.provenance.source.display();
    match unit.objectives.as_slice() {
        [] => format!("{source}: nothing to cover"),
        objectives => format!("{source}: {}", Tally::from_iter(objectives)),
    }
}

fn total(units: &[UnitRecord]) -> Option<String> {
    let objectives = || units.iter().flat_map(|unit| &unit.objectives);
    (units.len() > 1).then(|| {
        let (tally, parts) =
            (Tally::from_iter(objectives()), by_criterion(objectives(), |it| it.covered));
        format!("In all: {tally}{}{}", printable(parts), by_origin(units))
    })
}

/// Each row starts with a line break.
fn table(objectives: &[ObjectiveRecord]) -> String {
    let criteria: Vec<_> =
        group(objectives, |objective| &objective.criterion).into_keys().collect();
    if criteria.is_empty() {
        return String::new();
    }
    let row = |name: String, objectives: &[&ObjectiveRecord]| {
        let cells = criteria.iter().map(|criterion| cell(objectives, criterion));
        [printable(name)].into_iter().chain(cells).collect()
    };
    let mut rows =
        vec![[String::new()].into_iter().chain(criteria.iter().map(printable)).collect()];
    for (file, in_file) in group(objectives, |objective| &objective.location.file) {
        rows.push(row(file.display().to_string(), &in_file));
        for (function, in_function) in group(in_file, |objective| &objective.function) {
            rows.push(row(format!("  {function}"), &in_function));
        }
    }
    align(&rows)
}

fn cell(objectives: &[&ObjectiveRecord], criterion: &str) -> String {
    let asked = objectives.iter().copied().filter(|objective| objective.criterion == criterion);
    match asked.collect::<Tally>() {
        tally if tally.coverable() == 0 => "-".into(),
        tally => format!("{}/{} {:>5}", tally.covered, tally.coverable(), tally.percentage()),
    }
}

/// Names to the left, figures to the right.
fn align(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..rows[0].len()).filter_map(width).collect();
    let mut text = String::new();
    for row in rows {
        text += &format!("\n  {:1$}", row[0], widths[0]);
        for (cell, width) in row.iter().zip(&widths).skip(1) {
            text += &format!("   {cell:>width$}");
        }
    }
    text
}

/// Groups keep the order in which they first appear.
fn group<'a, Key: std::hash::Hash + Eq>(
    objectives: impl IntoIterator<Item = &'a ObjectiveRecord>,
    key: impl Fn(&'a ObjectiveRecord) -> Key,
) -> IndexMap<Key, Vec<&'a ObjectiveRecord>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for objective in objectives {
        groups.entry(key(objective)).or_default().push(objective);
    }
    groups
}
