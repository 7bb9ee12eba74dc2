//! Runs `chaski gen` on each file under `cases/`, or `chaski prove` on one that has a `prove:`, and
//! holds the result against its comments.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `gen: ARGS` | More arguments, such as `-f name`, `--steps N` or `-- -DX` |
//! | `prove: ARGS` | The arguments of `chaski prove` |
//! | `config: TOML` | A line of `chaski.toml` |
//! | `expect: all covered` | No objective is unknown, but for those on an `unknown:` line |
//! | `expect: no white-box` | No test is marked white-box |
//! | `fault: KIND certain` or `conditional` | On this line. Any other certain fault is a failure |
//! | `unknown: CAUSE` or `any` | An objective on this line is unknown |
//! | `uncoverable: TEXT` or `any` | An objective on this line is proved, with this in its words or its reason, and not behind a fault. Any other proof is a failure |
//! | `behind-fault: KIND` or `any` | One is proved, and rests on such a fault |
//! | `may-be-proved: TEXT` | An objective with this in its words is dead, so a proof is right but not demanded |
//! | `assumes: TEXT` | A proof on this line lists this precondition. Without it, none does |
//! | `live: WHY` | This line has objectives, and none is proved |
//! | `witness: FLAGS` | Built by gcc with these and `-DWITNESS`, the file runs and exits with 0, which shows that its live lines are |
//! | `guess: TEXT` | Some guess about inputs has this text in it |
//! | `test-contains: TEXT`, `test-lacks: TEXT` | Of the test file |
//!
//! Whatever the comments say, no test may be dropped, the suite must build with gcc or g++
//! without a warning and pass, and the faults file must fail.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::annotations::{self, Annotated};
use crate::project::{Ran, STEPS, assert_contains, column, rows};

const KEYS: &[&str] = &[
    "gen",
    "prove",
    "config",
    "expect",
    "fault",
    "unknown",
    "uncoverable",
    "behind-fault",
    "may-be-proved",
    "assumes",
    "live",
    "witness",
    "guess",
    "test-contains",
    "test-lacks",
];

const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Wshadow", "-fdiagnostics-plain-output"];

pub fn trials() -> Vec<libtest_mimic::Trial> {
    annotations::trials("cases", KEYS, check)
}

fn check(case: &Annotated) {
    let settings = Vec::from_iter(case.values("config"));
    if !settings.is_empty() {
        case.project.write("chaski.toml", format!("format = 1\n{}\n", settings.join("\n")));
    }
    for flags in case.values("witness") {
        let (gcc, name) = (case.gcc(), &case.name);
        case.project
            .shell(&format!("{gcc} -w -DWITNESS {name} {flags} -lm -o witness && ./witness"))
            .success();
    }
    if case.values("prove").next().is_none() {
        return check_generation(case);
    }
    let mut command = case.project.chaski("prove --format json");
    check_objectives(case, &Ran::of(command.arg(&case.name).args(case.words("prove"))).json());
}

fn check_generation(case: &Annotated) {
    let arguments = case.words("gen");
    let mut command = case.project.chaski("gen --format json");
    if !arguments.iter().any(|word| word == "--steps") {
        command.args(["--steps", STEPS]);
    }
    let result = Ran::of(command.arg(&case.name).args(arguments)).json();
    assert_eq!(column(&result, "dropped", "reason"), [""; 0], "tests were dropped");
    check_objectives(case, &result);
    check_faults(case, &result);
    case.values("expect").for_each(|expectation| check_expectation(case, &result, expectation));

    let guesses = column(&result, "guesses", "text").join("\n");
    case.values("guess").for_each(|text| assert_contains(&guesses, text));
    let unit = &result["units"][0];
    let tests = case.project.read(unit["test_file"].as_str().unwrap());
    case.values("test-contains").for_each(|text| assert_contains(&tests, text));
    case.values("test-lacks")
        .for_each(|text| assert!(!tests.contains(text), "`{text}` is in:\n{tests}"));
    check_natively(case, &result);
}

fn unknown(result: &Value) -> impl Iterator<Item = &Value> {
    rows(result, "objectives").iter().filter(|objective| objective["status"] == "unknown")
}

fn check_objectives(case: &Annotated, result: &Value) {
    assert!(!rows(result, "objectives").is_empty(), "there is no objective");
    for (line, cause) in case.placed("unknown") {
        let here: Vec<_> = unknown(result).filter(|objective| objective["line"] == line).collect();
        let is_found = here.iter().any(|objective| cause == "any" || objective["cause"] == cause);
        assert!(is_found, "line {line}: nothing is unknown for the cause {cause}: {here:#?}");
    }
    for (line, _) in case.placed("live") {
        let has_objectives = rows(result, "objectives").iter().any(|it| it["line"] == line);
        assert!(has_objectives, "line {line} has no objective");
    }
    check_proofs(case, result);
}

fn check_proofs(case: &Annotated, result: &Value) {
    let proofs = || rows(result, "objectives").iter().filter(|it| it["status"] == "uncoverable");
    let fits = |proof: &Value, key: &str, (line, text): (usize, &str)| {
        let has = |field: &str| text == "any" || proof[field].to_string().contains(text);
        proof["line"] == line
            && match key {
                "behind-fault" => proof["behind_fault"] == true && has("fault"),
                "assumes" => has("assumptions"),
                "may-be-proved" => has("text"),
                "uncoverable" if proof["behind_fault"] == true => false,
                _ => has("text") || has("reason"),
            }
    };
    let mut problems = Vec::new();
    for proof in proofs() {
        let is_foreseen = |key| case.placed(key).any(|it| fits(proof, key, it));
        if !["uncoverable", "behind-fault", "may-be-proved"].into_iter().any(is_foreseen) {
            problems.push(format!("a proof that no comment allows: {proof}"));
        } else if !rows(proof, "assumptions").is_empty() && !is_foreseen("assumes") {
            problems.push(format!("a proof with other assumptions: {proof}"));
        }
    }
    for key in ["uncoverable", "behind-fault", "assumes"] {
        let unmet = case.placed(key).filter(|it| !proofs().any(|proof| fits(proof, key, *it)));
        problems
            .extend(unmet.map(|(line, text)| format!("line {line}: no proof for `{key}: {text}`")));
    }
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

fn check_expectation(case: &Annotated, result: &Value, expectation: &str) {
    let offenders: Vec<_> = match expectation {
        "all covered" => {
            let is_excused =
                |it: &&Value| case.placed("unknown").any(|(line, _)| it["line"] == line);
            unknown(result).filter(|objective| !is_excused(objective)).collect()
        }
        "no white-box" => {
            rows(result, "tests").iter().filter(|it| it["white_box"] == true).collect()
        }
        _ => panic!("`{expectation}` is not a known expectation"),
    };
    assert!(offenders.is_empty(), "expected {expectation}, but found {offenders:#?}");
}

fn check_faults(case: &Annotated, result: &Value) {
    let expected: BTreeSet<_> =
        case.placed("fault").map(|(line, fault)| format!("{line}: {fault}")).collect();
    let mut found = BTreeSet::new();
    for fault in rows(result, "faults") {
        let certainty = if fault["certain"] == true { "certain" } else { "conditional" };
        found.insert(format!("{}: {} {certainty}", fault["line"], fault["kind"].as_str().unwrap()));
    }
    let mut surprises = found.difference(&expected);
    let is_right = found.is_superset(&expected) && surprises.all(|it| it.ends_with("conditional"));
    assert!(is_right, "expected the faults {expected:?}, but found {found:?}");
}

fn check_natively(case: &Annotated, result: &Value) {
    let unit = &result["units"][0];
    let tests = build_and_run(case, unit, unit["test_file"].as_str().unwrap(), &[]);
    tests.success();
    let has_reproducer = rows(result, "faults").iter().any(|fault| fault["test"].is_string());
    assert_eq!(unit["faults_file"].is_string(), has_reproducer);
    if let Some(file) = unit["faults_file"].as_str() {
        let faults = build_and_run(case, unit, file, &["-fsanitize=address,undefined"]);
        assert_ne!(faults.status, 0, "the reproducers pass: {}", faults.output);
    }
}

/// The case's own source may well earn warnings, since it has faults on purpose. What chaski wrote
/// may not.
fn build_and_run(case: &Annotated, unit: &Value, file: &str, extra_flags: &[&str]) -> Ran {
    let mut gcc = case.project.command(case.gcc());
    gcc.args((!case.is_cxx()).then_some("-Wstrict-prototypes"));
    let given = rows(unit, "flags").iter().chain(rows(unit, "linked"));
    gcc.env("LC_ALL", "C").args(STRICT).args(extra_flags).arg(file);
    let built =
        Ran::of(gcc.args(given.map(|it| it.as_str().unwrap())).args(["-lm", "-o", "suite"]));
    let is_ours = |line: &str| line.starts_with(file) && line.contains(": warning: ");
    assert!(built.status == 0 && !built.errors.lines().any(is_ours), "{}", built.errors);
    Ran::of(&mut case.project.command(case.project.path("suite")))
}
