use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use chaski_model::record::{ObjectiveRecord, Outcome, Results};
use expect_test::expect_file;
use quick_xml::events::Event;
use serde_json::{Value, json};

use super::*;
use crate::tests::sample;

const COVERED: usize = 1;
const BEHIND_FAULT: usize = 2;
const ASSUMED: usize = 3;
const UNKNOWN: usize = 5;

fn root() -> &'static Path {
    Path::new("/my project")
}

/// A unit for each list of criteria, lines and places of outcomes in the sample.
fn units(lists: &[&[(&str, u32, usize)]]) -> Results {
    let base = sample("x").units.remove(0);
    let unit = |list: &&[(&str, u32, usize)]| {
        let objectives = list.iter().enumerate().map(|(id, &(criterion, line, like))| {
            let (id, criterion) = (id.to_string(), criterion.into());
            let mut objective = ObjectiveRecord { id, criterion, ..base.objectives[like].clone() };
            objective.location.line = line;
            objective
        });
        let mut unit = base.clone();
        unit.objectives = objectives.collect();
        unit
    };
    Results { units: lists.iter().map(unit).collect(), skipped: Vec::new() }
}

fn line_records(results: &Results) -> String {
    let text = String::from_utf8(lcov(results, root())).unwrap();
    let is_wanted = |line: &&str| ["SF", "DA", "BRDA"].iter().any(|it| line.starts_with(it));
    Vec::from_iter(text.lines().filter(is_wanted)).join(" ")
}

fn findings(results: &Results) -> Vec<Value> {
    let log: Value = serde_json::from_str(&sarif(results, root())).unwrap();
    log["runs"][0]["results"].as_array().unwrap().clone()
}

fn at<'a>(findings: &'a [Value], pointer: &str) -> Vec<&'a Value> {
    findings.iter().filter_map(|it| it.pointer(pointer)).collect()
}

#[test]
fn each_format_reads_as_expected() {
    let (results, unversioned) = (sample("x"), |text: String| text.replace(VERSION, "VERSION"));
    let trace = String::from_utf8(lcov(&results, root())).unwrap();
    expect_file!["../../expected/lcov.info"].assert_eq(&trace);
    expect_file!["../../expected/cobertura.xml"]
        .assert_eq(&unversioned(cobertura(&results, root())));
    expect_file!["../../expected/report.sarif"].assert_eq(&unversioned(sarif(&results, root())));
    expect_file!["../../expected/junit.xml"].assert_eq(&junit(&results, root()));
}

#[test]
fn a_line_is_listed_only_if_an_objective_says_whether_it_ran() {
    let results = units(&[&[
        ("branch", 1, ASSUMED),
        ("branch", 1, COVERED),
        ("branch", 2, UNKNOWN),
        ("statement", 3, ASSUMED),
        ("wm-ror", 4, UNKNOWN),
        ("condition", 5, COVERED),
        ("statement", 6, COVERED),
        ("branch", 6, UNKNOWN),
        ("decision", 6, COVERED),
    ]]);
    let expected = "SF:x.c BRDA:1,0,1,1 BRDA:2,0,0,- BRDA:6,0,0,0 DA:1,1 DA:2,0 DA:6,1";
    assert_eq!(line_records(&results), expected);
    assert_eq!(line_records(&units(&[&[("decision", 1, COVERED)]])), "SF:x.c BRDA:1,0,0,1 DA:1,1");
    assert!(measures_lines(&results) && !measures_lines(&units(&[&[("mcdc", 1, COVERED)]])));
}

#[test]
fn an_absent_default_does_not_make_its_switch_a_missed_line() {
    let records = |first| {
        let mut results = units(&[&[
            first,
            ("branch", 2, UNKNOWN),
            ("branch", 3, ASSUMED),
            ("branch", 4, COVERED),
        ]]);
        results.units[0].objectives[1].text = "x matches no case".into();
        results.units[0].objectives.iter_mut().for_each(|it| it.function = "f".into());
        line_records(&results)
    };
    assert_eq!(records(("function", 1, COVERED)), "SF:x.c BRDA:4,0,0,0 BRDA:4,0,1,1 DA:1,1 DA:4,1");
    assert_eq!(
        records(("statement", 2, COVERED)),
        "SF:x.c BRDA:2,0,0,0 BRDA:4,0,0,1 DA:2,1 DA:4,1"
    );
}

#[test]
fn a_file_of_two_units_is_dead_only_where_it_is_in_both() {
    let mut results = units(&[
        &[("call", 1, COVERED), ("call", 2, ASSUMED), ("call", 3, ASSUMED), ("call", 4, ASSUMED)],
        &[
            ("call", 1, UNKNOWN),
            ("call", 2, COVERED),
            ("call", 3, UNKNOWN),
            ("call", 4, BEHIND_FAULT),
        ],
    ]);
    for objective in &mut results.units[1].objectives {
        objective.location.file = root().join("src/.././x.c");
    }
    for _ in 0..2 {
        assert_eq!(line_records(&results), "SF:x.c DA:1,1 DA:2,1 DA:3,0");
        let rules = ["division-by-zero", "uninitialised-read", "behind-fault", "unknown-objective"];
        assert_eq!(at(&findings(&results), "/ruleId"), rules);
        results.units.reverse();
    }
}

#[test]
fn only_what_rests_on_nothing_is_called_dead() {
    let mut results = units(&[&[("call", 1, ASSUMED), ("call", 2, ASSUMED), ("mcc", 3, ASSUMED)]]);
    results.units[0].faults.clear();
    let Outcome::Uncoverable(proof) = &mut results.units[0].objectives[1].outcome else { panic!() };
    proof.assumptions.clear();
    assert_eq!(at(&findings(&results), "/ruleId"), ["dead-code", "excluded-by-precondition"]);
}

#[test]
fn fingerprints_differ_and_survive_a_move() {
    let mut results = sample("x");
    let mut twin = results.units[0].faults[1].clone();
    twin.location.line += 9;
    results.units[0].faults.push(twin);
    results.units[0].objectives.remove(2);
    let before = findings(&results);
    results.units[0].objectives.iter_mut().for_each(|it| it.location.line += 5);
    for fault in &mut results.units[0].faults {
        fault.location.line += 5;
        fault.source_line = Some(b"\treturn 1/x;".into());
    }
    let prints = at(&before, "/partialFingerprints");
    assert_eq!(at(&findings(&results), "/partialFingerprints"), prints);
    assert!(prints.iter().enumerate().all(|(nth, it)| !prints[..nth].contains(it)), "{prints:?}");
}

#[test]
fn the_column_of_a_fault_counts_characters() {
    let mut results = units(&[&[]]);
    let fault = &mut results.units[0].faults[1];
    (fault.source_line, fault.location.column) = (Some("é / b".into()), 4);
    let region = &findings(&results)[0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!(*region, json!({"startLine": 3, "startColumn": 3}));
}

#[test]
fn faults_outlast_the_limit_on_results() {
    let list = Vec::from_iter((1..=25_000).map(|line| ("call", line, UNKNOWN)));
    let log = sarif(&units(&[&list]), root());
    assert_eq!(log.matches("\"ruleId\"").count(), 25_000);
    assert!(log.contains("2 more results are left out") && log.contains("uninitialised-read"));
}

#[test]
fn a_name_stays_text_whatever_it_holds() {
    let word = "a b&<\"',%#?:{0}[i](2)]]>\n\r\0\x1b\u{ffff}é";
    let results = sample(word);
    let shown = "a b&<\"',%#?:{0}[i](2)]]>\\n\\r\\u{0}\\u{1b}\u{fffd}é.c";
    for (text, wanted) in
        [(cobertura(&results, root()), "filename"), (junit(&results, root()), "file")]
    {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{ffff}'), "{text}");
        let (mut reader, mut names) = (quick_xml::Reader::from_str(&text), Vec::new());
        loop {
            match reader.read_event().unwrap() {
                Event::Start(it) | Event::Empty(it) => {
                    names.extend(
                        it.try_get_attribute(wanted).unwrap().map(|it| it.value.into_owned()),
                    );
                }
                Event::Eof => break,
                _ => {}
            }
        }
        assert_eq!(quick_xml::escape::unescape(&names[0]).unwrap(), shown);
    }
    let count = |results| lcov(results, root()).iter().filter(|it| it.is_ascii_control()).count();
    assert_eq!(count(&results), count(&sample("x")));
    let fault = &findings(&results)[0];
    let uri = "a%20b%26%3C%22%27%2C%25%23%3F%3A%7B0%7D%5Bi%5D%282%29%5D%5D%3E%0A%0D%00%1B%EF%BF%BF%C3%A9.c";
    assert_eq!(fault["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], uri);
    assert!(fault["message"]["text"].as_str().unwrap().contains("{{0}}[i] (2)"), "{fault}");
}

#[test]
fn a_file_outside_the_root_keeps_its_whole_name_and_its_bytes() {
    let mut results = units(&[&[("call", 1, UNKNOWN)]]);
    results.units[0].objectives[0].location.file = OsStr::from_bytes(b"../caf\xe9.c").into();
    assert!(lcov(&results, root()).starts_with(b"TN:\nSF:/caf\xe9.c\n"));
    let file = &findings(&results)[2]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(*file, json!({"uri": "file:///caf%E9.c"}));
}
