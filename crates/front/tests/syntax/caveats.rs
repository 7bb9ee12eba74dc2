//! Checks the caveats of each file in `caveats` against its comments. Each line lists all of its
//! own, after `//=` and apart by `;`:
//!
//! - `opaque: WHAT`, `exposed` and `handler`, where a function or variable is declared
//! - `unordered`
//! - `off: REASON`, for the objectives on the line that are switched off

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use chaski_front::{Analysed, Criteria};
use chaski_ir::Kind;
use chaski_model::unit::Unit;

use crate::{source, toolchain};

fn analyse(folder: &Path, name: &str, criteria: &str) -> Analysed {
    let criteria = criteria.parse::<Criteria>().unwrap();
    chaski_front::analyse(&toolchain(), &source(folder, name, ""), &criteria).unwrap()
}

fn analyse_text(text: &str, criteria: &str) -> Analysed {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.c"), text).unwrap();
    analyse(folder.path(), "a.c", criteria)
}

#[test]
fn each_case_agrees_with_its_comments() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/syntax/caveats");
    let mut problems = Vec::new();
    for name in ["exposed.c", "opaque.c", "switched_off.c", "unordered.c"] {
        let text = fs::read_to_string(folder.join(name)).unwrap();
        let mut found = by_line(&analyse(&folder, name, "statement,branch").unit, &text);
        for (line, number) in text.lines().zip(1..) {
            let here = Vec::from_iter(found.remove(&number).unwrap_or_default()).join("; ");
            if here != line.split_once("//= ").map_or("", |it| it.1) {
                problems.push(format!("{name}:{number}: found //= {here}"));
            }
        }
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

fn by_line(unit: &Unit, text: &str) -> BTreeMap<u32, BTreeSet<String>> {
    let first_line = |symbol: &String| {
        let has_it = |line: &str| {
            line.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == symbol)
        };
        text.lines()
            .zip(1..)
            .find(|(line, _)| has_it(line.split("//").next().unwrap()))
            .map_or(1, |it| it.1)
    };
    let (caveats, mut lines) = (&unit.caveats, BTreeMap::<_, BTreeSet<_>>::new());
    let mut note = |line, what: &str| lines.entry(line).or_default().insert(what.to_owned());
    for (symbol, what) in &caveats.opaque {
        note(first_line(symbol), &format!("opaque: {what}"));
    }
    for (symbols, what) in [(&caveats.exposed, "exposed"), (&caveats.interrupt_handlers, "handler")]
    {
        for symbol in symbols {
            note(first_line(symbol), what);
        }
    }
    for line in caveats.unordered.values().flatten().cloned().flatten() {
        note(line, "unordered");
    }
    for objective in &unit.objectives {
        if let Some(reason) = caveats.switched_off.get(&objective.met_by[0][0]) {
            note(objective.location.line, &format!("off: {reason}"));
        }
    }
    lines
}

#[test]
fn atomic_reads_are_volatile() {
    let text = "_Atomic int a; int b;
        int f(void) { return a + __atomic_load_n(&b, 0) + __sync_fetch_and_add(&b, 1)
            + __sync_val_compare_and_swap(&b, 1, 2); }";
    let module = analyse_text(text, "function").module;
    let function = &module.functions[module.function_named("f").unwrap()];
    let kinds = function.blocks.iter().flat_map(|it| &it.instructions).map(|it| &it.kind);
    let loads = kinds.filter_map(|kind| match kind {
        Kind::Load { volatile, .. } => Some(*volatile),
        _ => None,
    });
    assert_eq!(Vec::from_iter(loads), [true; 4]);
}

#[test]
fn an_objective_with_more_ways_than_its_labels_is_cut_short() {
    let cut_short = |text: &str, criteria| {
        let objectives = analyse_text(text, criteria).unit.objectives;
        Vec::from_iter(objectives.into_iter().filter(|it| it.is_cut_short).map(|it| it.text))
    };
    let many = format!("int f(int *p) {{ return p[0]{}; }}", " && (p[1] || p[2])".repeat(7));
    assert_eq!(
        cut_short(&many, "mcdc-unique"),
        ["p[0] alone changes the outcome, by one of its first 64 pairs"]
    );
    assert_eq!(
        cut_short("int f(int a, int b) { return (a + b) ^ (a * 2) ^ (a / b); }", "wm-aor"),
        ["a + b differs with / for +", "a + b differs with % for +"]
    );
}
