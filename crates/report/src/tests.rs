//! Every report of one sample, held against the files in `expected/`.

use chaski_model::diagnosis::{Blocker, Remedy};
use chaski_model::evidence::{Part, Replay};
use chaski_model::fault::{Fault, FaultKind};
use chaski_model::findings::{Guess, Stats};
use chaski_model::insight::{Insight, Listing, Moment};
use chaski_model::metrics::*;
use chaski_model::objective::{Cause, ConstantCondition, Location};
use chaski_model::outline::{FunctionOutline, Outline};
use chaski_model::proof::{Method, Proof};
use chaski_model::record::*;
use chaski_model::tree::{Ending, Node, Tree};
use expect_test::expect_file;

use super::*;

/// Results of every kind, with `word` wherever a user's text can be.
pub(crate) fn sample(word: &str) -> Results {
    let named = |suffix: &str| format!("{word}{suffix}");
    let at = |line, column| Location { file: named(".c").into(), line, column };
    let part = |vector: &str, generated: Option<&str>, replayed: Option<&str>| Part {
        vector: if vector.is_empty() { String::new() } else { named(vector) },
        outcome: None,
        generated: generated.map(named),
        replayed: replayed.map(named),
    };
    let proof = |fault: Option<FaultKind>| Proof {
        reason: named(" is 0"),
        method: Method::AbstractInterpretation,
        behind_fault: fault.map(|kind| Fault { kind, location: at(3, 14) }),
        assumptions: vec![named("_low requires n > 0")],
    };
    let objective = |line: u32, criterion: &str, outcome| ObjectiveRecord {
        justification: None,
        id: named(&line.to_string()),
        criterion: criterion.into(),
        function: named(if line < 5 { "_low" } else { "_high" }),
        location: at(line, 9),
        text: named(" > 0 is true"),
        outcome,
        overturned: (line == 1).then(|| proof(None)),
        interpreted: line == 6,
        parts: match line {
            1 => vec![part("", Some("_test"), Some("_own"))],
            5 => vec![part(" is true", None, Some("_own")), part(" is false", None, None)],
            7 => vec![part(" is true", None, Some("_own")), part(" is false", Some("_test"), None)],
            _ => Vec::new(),
        },
        ways: match line {
            1 => vec![vec![0]],
            5 | 7 => vec![vec![0, 1]],
            _ => Vec::new(),
        },
    };
    let covered =
        |test, on_fault_path| Outcome::Covered { tests: vec![named(test)], on_fault_path };
    let unknown = |cause| Outcome::Unknown { cause, reason: named(" is hard") };
    let test = |name, reproducer: bool| TestRecord {
        name: named(name),
        function: named("_low"),
        origin: TestOrigin::Generated,
        white_box: !reproducer,
        reproducer,
    };
    let fault = |kind, certain: bool| FaultRecord {
        kind,
        location: at(3, 0),
        function: named("_low"),
        certain,
        test: certain.then(|| named("_fault")),
        source_line: Some(format!("    return 1 / {word};\r").into_bytes()),
    };
    let runnable =
        |file| Runnable { file: named(file).into(), command: format!("cc {}", named(file)) };
    let metrics = CodeMetrics { lines: 4, cyclomatic_complexity: 3, halstead_difficulty: 7.5 };
    let outline = FunctionOutline { metrics, ..FunctionOutline::default() };
    let unit = UnitRecord {
        provenance: Provenance { source: named(".c").into(), ..Provenance::default() },
        suite: Some(Suite {
            subfolder: "".into(),
            tests: runnable("_t.c"),
            faults: Some(runnable("_f.c")),
        }),
        objectives: vec![
            objective(1, "function", covered("_test", false)),
            objective(2, "branch", covered("_fault", true)),
            objective(4, "branch", Outcome::Uncoverable(proof(Some(FaultKind::DivisionByZero)))),
            objective(4, "branch", Outcome::Uncoverable(proof(None))),
            objective(5, "mcdc-unique", unknown(Cause::ObjectCreation)),
            objective(6, "branch", unknown(Cause::Budget)),
            objective(7, "mcdc-unique", covered("_test", false)),
        ],
        tests: vec![test("_test", false), test("_fault", true)],
        faults: vec![
            fault(FaultKind::UninitialisedRead, false),
            fault(FaultKind::DivisionByZero, true),
        ],
        guesses: vec![Guess { owner: named("_low"), text: named(" is a string") }],
        dropped: vec![named(" differed")],
        constant_conditions: vec![ConstantCondition {
            function: named("_low"),
            location: at(2, 5),
            text: named("_ON"),
            value: true,
        }],
        outline: Outline { functions: [(named("_low"), outline)].into(), ..Outline::default() },
        insight: insight(word),
        lapsed: Vec::new(),
        replays: vec![Replay { name: named("_own"), ..Replay::default() }],
        premises: Some(Premises { entries: vec![named("_low")], ..Premises::default() }),
        stats: Stats { runs: 12, paths: 4, solver_queries: 5, smt_queries: 1, seconds: 0.40004 },
    };
    let skipped =
        Skipped { key: "".into(), source: named("2.c").into(), reason: named(" is\nbad") };
    Results { units: vec![unit], skipped: vec![skipped] }
}

fn insight(word: &str) -> Insight {
    let named = |suffix: &str| format!("{word}{suffix}");
    let node = |parent: Option<u32>, condition: &str, runs, ending| {
        let depth = parent.map_or(0, |it| it + 1);
        Node {
            parent,
            line: depth + 1,
            condition: parent.map(|_| named(condition)).unwrap_or_default(),
            runs,
            solver_calls: depth,
            metrics: ConditionMetrics { length: 2 * depth, variables: 1, constants: depth },
            instructions: Instructions(
                [1, 0, 0, 0, 0, 0, 0, 0, 2, depth].map(|it| it * runs.min(1)),
            ),
            ending,
            ..Node::default()
        }
    };
    let returns = Ending::Returns { result: named(" + 1") };
    let fault = Ending::Fault { kind: FaultKind::DivisionByZero, file: named(".c"), line: 3 };
    let nodes = vec![
        node(None, "", 3, None),
        node(Some(0), " > 0", 2, None),
        Node { test: Some(named("_test")), ..node(Some(1), " < 9", 2, Some(returns)) },
        node(Some(0), " <= 0", 1, Some(fault)),
        Node { file: Some(named(".h")), ..node(Some(1), " >= 9", 0, Some(Ending::Infeasible)) },
    ];
    let blocker = |lines: &[&str]| Blocker {
        function: named("_high"),
        file: named(".c"),
        line: 5,
        text: named(" > 0 is true"),
        cause: Cause::Budget,
        reason: named(" is hard"),
        evidence: vec![named(" had 2 runs")],
        remedies: vec![Remedy {
            text: named(" needs time"),
            options: vec![named("")],
            toml: named(" = 1"),
            ..Remedy::default()
        }],
        objectives: lines.iter().copied().map(named).collect(),
    };
    let metrics =
        TestMetrics { assertions: 3, assertion_kinds: 2, test_lines: 6, test_constants: 5 };
    Insight {
        trees: vec![Tree {
            function: named("_low"),
            file: named(".c"),
            nodes,
            bound: 9,
            is_truncated: false,
        }],
        // Only the objectives of lines 5 and 6 are still unknown.
        blockers: vec![blocker(&["1", "2", "5"]), blocker(&["4", "7"]), blocker(&["5", "6"])],
        timeline: vec![Moment { seconds: 0.25, reached: 3 }],
        listings: [(named("_test"), Listing { text: named("();"), metrics })].into(),
    }
}

#[test]
fn the_conditions_of_a_deep_tree_do_not_grow_with_its_square() {
    let mut results = sample("x");
    let nodes = &mut results.units[0].insight.trees[0].nodes;
    let (round, leaf) = (nodes[1].clone(), nodes[2].clone());
    nodes.truncate(1);
    for parent in (0..1000).step_by(2).map(Some) {
        nodes.extend([Node { parent, ..leaf.clone() }, Node { parent, ..round.clone() }]);
    }
    let parsed: serde_json::Value = serde_json::from_str(&json(&results)).unwrap();
    let paths = &parsed["explorations"][0]["paths"];
    assert_eq!(paths[2]["condition"], "x > 0 && x > 0 && x < 9");
    assert!(paths[499]["condition"].is_null());
    assert_eq!(paths[499]["metrics"]["description_vector"]["arithmetic"], 501);
}

#[test]
fn reports_read_as_expected() {
    let results = sample("x");
    expect_file!["../expected/report.json"].assert_eq(&json(&results));
    expect_file!["../expected/report.txt"].assert_eq(&text(&results));
    expect_file!["../expected/summary.txt"]
        .assert_eq(&summary(&results, &commands("chaski report")));
}

#[test]
fn control_characters_never_come_out_raw() {
    let word = "\x1b[2J\x07\r\0\x7f\u{9b}\u{202e}";
    let results = sample(word);
    for shown in [
        json(&results),
        text(&results),
        summary(&results, &commands(word)),
        proof_summary(&results),
    ] {
        assert_eq!(shown.chars().find(|&c| c != '\n' && !matches!(c, ' '..='~')), None, "{shown}");
    }
    let parsed: serde_json::Value = serde_json::from_str(&json(&results)).unwrap();
    assert_eq!(parsed["objectives"][0]["file"], format!("{word}.c"));
}

#[test]
fn the_summary_cuts_long_lists_short_and_adds_units_up() {
    let mut results = sample("x");
    results.units = vec![results.units[0].clone(); 7];
    let shown = summary(&results, &commands(""));
    assert!(shown.contains("tests:\n  make test\n") && shown.contains("make faults"), "{shown}");
    assert_eq!(shown.matches("fault: division by zero").count(), 5);
    assert!(shown.contains("Certain faults (7)") && shown.contains("and 2 more"), "{shown}");
    assert!(shown.contains("In all: 21 of 35 covered (60.0%)"), "{shown}");
    assert_eq!(text(&results).matches("fault: division by zero").count(), 7);
}

#[test]
fn nearly_all_is_not_a_hundred_percent() {
    let tally = Tally { covered: 99_999, unknown: 1, ..Tally::default() };
    assert_eq!(tally.percentage(), "99.9%");
}

#[test]
fn the_caret_counts_bytes_of_the_file_and_any_column_is_safe() {
    let line = b"/* \xe9\xe9 */ a / b \xc3\xa9";
    let shown = |column| {
        let location = Location { file: "a.c".into(), line: 1, column };
        snippet("fault", "message", &location, Some(line), &[])
    };
    assert!(
        shown(12).ends_with("1 | /* \u{fffd}\u{fffd} */ a / b é\n  |            ^"),
        "{}",
        shown(12)
    );
    assert!((1..30).all(|column| shown(column).contains('^')));
    assert!(!shown(0).contains('^'), "an unknown column is not made up");
}

fn commands(report: &str) -> Commands {
    Commands { report: report.into(), make: "make".into() }
}
