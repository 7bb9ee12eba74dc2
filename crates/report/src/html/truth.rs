//! Truth tables for MC/DC, from the vectors of its labels.

use chaski_model::evidence::Part;
use chaski_model::record::ObjectiveRecord;
use serde::Serialize;

use crate::independence;

#[derive(Debug, Default, PartialEq, Serialize)]
pub(super) struct Table<'a> {
    conditions: Vec<&'a str>,
    rows: Vec<Row<'a>>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Row<'a> {
    /// For each condition `true`, `false` or `skipped`, or nothing if any value will do.
    values: Vec<Option<&'a str>>,
    outcome: Option<bool>,
    test: Option<&'a String>,
}

/// The rows that show a condition's independence, or come nearest to that.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Pair {
    table: usize,
    rows: Vec<usize>,
}

/// A condition's text, and how often that has stood before it in the decision.
type Column<'a> = (&'a str, usize);

/// Gives the pair of each objective. Under unique-cause MC/DC a decision has one table. Masking
/// speaks of whole operands, which differ from condition to condition, so there each has its own.
pub(super) fn add_tables<'a>(
    objectives: &'a [ObjectiveRecord],
    tables: &mut Vec<Table<'a>>,
) -> Vec<Option<Pair>> {
    let pairs = Vec::from_iter(independence::pairs(objectives));
    let mut placed = Vec::with_capacity(objectives.len());
    while let Some(pair) = pairs.get(placed.len()) {
        let (start, rest) = (placed.len(), &objectives[placed.len()..]);
        if pair.is_empty() {
            placed.push(None);
            continue;
        }
        let decision = whole_decision(rest);
        let (count, mut parts) = match decision {
            Some(all) => (all.len(), Vec::from_iter(all.iter().flat_map(|it| &it.parts))),
            None => (1, pair.clone()),
        };
        parts.sort_by_key(|part| &part.vector);
        parts.dedup_by(|a, b| decision.is_some() && a.vector == b.vector);
        for pair in &pairs[start..start + count] {
            let is_in_pair = |row: &usize| pair.iter().any(|it| it.vector == parts[*row].vector);
            let rows = (0..parts.len()).filter(is_in_pair).collect();
            placed.push(Some(Pair { table: tables.len(), rows }));
        }
        tables.push(Table::new(&parts));
    }
    placed
}

/// The objectives at the start, if they are one for each condition that their vectors name.
fn whole_decision(objectives: &[ObjectiveRecord]) -> Option<&[ObjectiveRecord]> {
    let first = objectives.first().filter(|it| it.parts.len() > 1)?;
    let names = columns(&first.parts);
    let is_alike = |it: &ObjectiveRecord| {
        (&it.function, &it.criterion) == (&first.function, &first.criterion)
            && columns(&it.parts) == names
    };
    objectives.get(..names.len()).filter(|all| !all.is_empty() && all.iter().all(is_alike))
}

impl<'a> Table<'a> {
    fn new(parts: &[&'a Part]) -> Self {
        let columns = columns(parts.iter().copied());
        let row = |part: &&'a Part| {
            let cells = cells(&part.vector);
            let unnamed = part.vector.ends_with("the others are skipped").then_some("skipped");
            let value = |column| cells.iter().find(|it| it.0 == column).map(|it| it.1).or(unnamed);
            Row {
                values: columns.iter().copied().map(value).collect(),
                outcome: part.outcome,
                test: part.any_test(),
            }
        };
        Self {
            conditions: columns.iter().map(|column| column.0).collect(),
            rows: parts.iter().map(row).collect(),
        }
    }
}

/// All that the vectors name, in their order.
fn columns<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Vec<Column<'a>> {
    let mut columns = Vec::new();
    for part in parts {
        let mut before = columns.len();
        for (column, _) in cells(&part.vector).into_iter().rev() {
            match columns.iter().position(|it| *it == column) {
                Some(known) => before = known,
                None => columns.insert(before, column),
            }
        }
    }
    columns
}

/// Takes `f(a, b) is true, c is skipped` apart.
fn cells(vector: &str) -> Vec<(Column<'_>, &str)> {
    let (mut cells, mut start) = (Vec::<(Column, _)>::new(), 0);
    for end in vector.match_indices(", ").map(|it| it.0).chain([vector.len()]) {
        if let Some((name, value @ ("true" | "false" | "skipped"))) =
            vector[start..end].rsplit_once(" is ")
        {
            let earlier = cells.iter().filter(|it| it.0.0 == name).count();
            cells.push(((name, earlier), value));
            start = end + ", ".len();
        }
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(vectors: &[&str]) -> (String, Vec<String>) {
        let part = |vector: &&str| Part { vector: (*vector).into(), ..Part::default() };
        let parts = Vec::from_iter(vectors.iter().map(part));
        let Table { conditions, rows } = Table::new(&Vec::from_iter(&parts));
        let letters = |row: &Row| row.values.iter().map(|it| &it.unwrap_or("*")[..1]).collect();
        (conditions.join(" | "), rows.iter().map(letters).collect())
    }

    #[test]
    fn a_comma_or_a_repeated_condition_does_not_shift_the_columns() {
        let (conditions, rows) = table(&["f(a, b) is true, c is skipped, f(a, b) is false"]);
        assert_eq!(
            (conditions.as_str(), &rows[..]),
            ("f(a, b) | c | f(a, b)", &["tsf".into()][..])
        );
    }

    #[test]
    fn a_condition_that_is_not_named_is_free_unless_the_vector_says_otherwise() {
        let (conditions, rows) = table(&[
            "b is false",
            "a is true, b is true, c is true",
            "a is false, the others are skipped",
        ]);
        assert_eq!(conditions, "a | b | c");
        assert_eq!(rows, ["*f*", "ttt", "fss"]);
    }
}
