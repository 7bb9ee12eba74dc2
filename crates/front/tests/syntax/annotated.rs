//! Checks each file in `cases` against its own comments:
//!
//! - `// flags: -std=c89` gives its compiler flags.
//! - `//= 9 x > 0 [TF] ; 20 case 1 [T]` lists all the branch objectives of that line, by column.
//!   In a file with a `main`, the brackets hold the outcomes that a run takes.
//! - `//+ FACT` is one of the lines of [`facts`], and `//- TEXT` is in none of them.
//!
//! A file with a `main` must also behave the same with probes as without.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use chaski_front::Criteria;
use chaski_model::objective::LabelId;
use chaski_model::unit::Unit;

use crate::facts::facts;
use crate::{analyse, native, source};

#[test]
fn each_case_agrees_with_its_comments() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/syntax/cases");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.filter(|name| name.to_string_lossy().ends_with(".c")).collect();
    assert!(!names.is_empty());
    let problems: Vec<_> = names.iter().flat_map(|name| check(&folder, name.as_ref())).collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

fn check(folder: &Path, name: &Path) -> Vec<String> {
    let text = fs::read_to_string(folder.join(name)).unwrap();
    let flags = text.lines().find_map(|line| line.strip_prefix("// flags:")).unwrap_or_default();
    let source = source(folder, name, flags);
    let analysed = analyse(&source).unwrap_or_else(|error| panic!("{error}"));
    let unit = &analysed.unit;
    let ids: BTreeSet<_> = unit.objectives.iter().map(|objective| &objective.id).collect();
    assert_eq!(ids.len(), unit.objectives.len(), "ids repeat in {}", name.display());

    let fired = unit
        .function_named("main")
        .map(|_| native::fired_labels(&source, unit, &Criteria::default()));
    let mut branches = branches_by_line(unit, fired.as_ref());
    let facts = facts(&analysed);
    let mut problems = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let after = |mark| line.split_once(mark).map(|(_, rest)| rest.trim());
        let mut complain =
            |what: String| problems.push(format!("{}:{number}: {what}", name.display()));
        let found = branches.remove(&number).unwrap_or_default().join(" ; ");
        if found != after("//=").unwrap_or_default() {
            complain(format!("found //= {found}"));
        }
        if let Some(fact) = after("//+").filter(|fact| !facts.contains(*fact)) {
            let start: String = fact.split_inclusive(' ').take(2).collect();
            let near: Vec<_> = facts.iter().filter(|fact| fact.starts_with(&start)).collect();
            complain(format!("found only {near:?}"));
        }
        if let Some(fact) =
            after("//-").and_then(|text| facts.iter().find(|fact| fact.contains(text)))
        {
            complain(format!("found {fact}"));
        }
    }
    assert!(branches.is_empty(), "{} has no lines {branches:?}", name.display());
    problems
}

fn branches_by_line(unit: &Unit, fired: Option<&BTreeSet<LabelId>>) -> BTreeMap<u32, Vec<String>> {
    let mut lines: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let mut branches = unit.objectives.iter().filter(|objective| objective.criterion == "branch");
    while let Some(first) = branches.next() {
        let mut outcomes = vec![("T", first)];
        if first.text.contains(" is true") {
            let second = branches.next().unwrap();
            assert_eq!(second.text, first.text.replace(" is true", " is false"));
            outcomes.push(("F", second));
        }
        assert!(first.text.starts_with(&first.subject) && first.location.file == unit.source);
        let text = first.text.replace(" is true", "").replace(" is taken", "");
        let taken = fired.map(|fired| {
            outcomes
                .retain(|(_, outcome)| outcome.witness(|label| fired.contains(&label)).is_some());
            format!(" [{}]", outcomes.iter().map(|(mark, _)| *mark).collect::<String>())
        });
        let shown = format!("{} {text}{}", first.location.column, taken.unwrap_or_default());
        lines.entry(first.location.line).or_default().push(shown);
    }
    lines
}
