//! What is saved is read back, and what is not ours is left alone.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use chaski_model::evidence::{Part, Replay};
use chaski_model::fault::{Fault, FaultKind};
use chaski_model::findings::{Guess, Stats};
use chaski_model::insight::{Insight, Moment};
use chaski_model::objective::{Cause, ConstantCondition, Location};
use chaski_model::outline::{FunctionOutline, Outline};
use chaski_model::proof::{Method, Proof};
use chaski_model::record::*;
use tempfile::{TempDir, tempdir};

use super::*;

fn proof(fault: Option<FaultKind>) -> Proof {
    let location = Location { file: "b.h".into(), line: 3, column: 5 };
    Proof {
        reason: "x <= 0".into(),
        method: Method::Induction,
        behind_fault: fault.map(|kind| Fault { kind, location }),
        assumptions: vec!["`f` requires `c != '\"'`".into()],
    }
}

fn objective(id: &str, outcome: Outcome) -> ObjectiveRecord {
    ObjectiveRecord {
        justification: None,
        id: id.into(),
        criterion: "branch".into(),
        function: "f".into(),
        location: Location { file: "a.c".into(), line: 7, column: 9 },
        text: "c == '\\''); DROP TABLE units; --".into(),
        interpreted: matches!(outcome, Outcome::Unknown { .. }),
        overturned: matches!(outcome, Outcome::Covered { .. }).then(|| proof(None)),
        outcome,
        parts: vec![
            Part {
                vector: "a is true".into(),
                outcome: Some(false),
                generated: Some("z".into()),
                replayed: None,
            },
            Part::default(),
        ],
        ways: vec![vec![0, 1], vec![1]],
    }
}

/// A record in which every field is used.
fn unit(key: &str) -> UnitRecord {
    let latin_1 = OsString::from_vec(b"caf\xe9 'x'.c".to_vec());
    let runnable = |name: &str| Runnable { file: name.into(), command: format!("cc {name}") };
    let test = |name: &str, origin, white_box, reproducer| TestRecord {
        name: name.into(),
        function: "f".into(),
        origin,
        white_box,
        reproducer,
    };
    let fault = |certain: bool| FaultRecord {
        kind: FaultKind::DivisionByZero,
        location: Location { file: latin_1.clone().into(), line: 9, column: 0 },
        function: "f".into(),
        certain,
        test: certain.then(|| "z".into()),
        source_line: certain.then(|| b"1 / x; /* \xe9 */".to_vec()),
    };
    UnitRecord {
        provenance: Provenance {
            key: key.into(),
            source: latin_1.clone().into(),
            fingerprint: "0123".into(),
            flags: vec!["-I".into(), latin_1.clone(), "-DX".into()],
            linked: vec!["b.c".into()],
            tools: vec![("clang".into(), "19".into())],
        },
        suite: Some(Suite {
            subfolder: "sub".into(),
            tests: runnable("test_a.c"),
            faults: Some(runnable("faults_a.c")),
        }),
        objectives: vec![
            objective(
                "c",
                Outcome::Covered { tests: vec!["z".into(), "y".into()], on_fault_path: true },
            ),
            objective("b", Outcome::Uncoverable(proof(Some(FaultKind::SignedOverflow)))),
            objective("a", Outcome::Unknown { cause: Cause::ObjectCreation, reason: "why".into() }),
        ],
        tests: vec![
            test("z", TestOrigin::Generated, false, true),
            test("y", TestOrigin::Replayed, true, false),
        ],
        faults: vec![fault(true), fault(false)],
        guesses: vec![Guess { owner: "f".into(), text: "`buf` holds `len` elements".into() }],
        dropped: vec!["it differed".into()],
        lapsed: Vec::new(),
        insight: Insight {
            timeline: vec![Moment { seconds: 0.5, reached: 3 }],
            ..Insight::default()
        },
        constant_conditions: vec![ConstantCondition {
            function: "f".into(),
            location: Location::default(),
            text: "ON".into(),
            value: true,
        }],
        outline: Outline {
            files: [("a.c".into(), u64::MAX)].into(),
            functions: [("f".into(), FunctionOutline::default())].into(),
        },
        replays: vec![Replay {
            name: "y".into(),
            fired: [("f".into(), [("c".into(), 1)].into())].into(),
            builds: [7].into(),
        }],
        premises: Some(Premises {
            fingerprint: "4567".into(),
            flags: vec!["-DY".into()],
            entries: vec!["f".into()],
            linked: vec!["89".into()],
        }),
        stats: Stats { runs: 1 << 40, paths: 2, solver_queries: 3, smt_queries: 4, seconds: 0.5 },
    }
}

fn filled_folder() -> TempDir {
    let folder = tempdir().unwrap();
    Store::open(folder.path()).unwrap().save(&unit("a.c")).unwrap();
    folder
}

fn tamper(folder: &TempDir, sql: &str) {
    Connection::open(folder.path().join(DATABASE)).unwrap().execute_batch(sql).unwrap();
}

fn assert_refused_unchanged(folder: &TempDir, words: &str) {
    let file = folder.path().join(DATABASE);
    let before = fs::read(&file).unwrap();
    for error in [Store::open(folder.path()).unwrap_err(), load(folder.path()).unwrap_err()] {
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn every_field_is_read_back() {
    assert_eq!(load(filled_folder().path()).unwrap().units, [unit("a.c")]);
}

#[test]
fn saving_a_unit_replaces_it_and_keeps_the_others() {
    let folder = filled_folder();
    let mut store = Store::open(folder.path()).unwrap();
    let bare = UnitRecord { provenance: unit("b.c").provenance, ..UnitRecord::default() };
    store.save(&unit("b.c")).unwrap();
    store.save(&bare).unwrap();
    assert_eq!(store.results().unwrap().units, [unit("a.c"), bare]);
}

#[test]
fn a_save_that_fails_changes_nothing() {
    let folder = filled_folder();
    tamper(
        &folder,
        "CREATE TRIGGER t BEFORE INSERT ON guesses BEGIN SELECT RAISE(FAIL, 'no'); END",
    );
    let changed = UnitRecord { objectives: Vec::new(), ..unit("a.c") };
    assert!(Store::open(folder.path()).unwrap().save(&changed).is_err());
    assert_eq!(load(folder.path()).unwrap().units, [unit("a.c")]);
}

#[test]
fn a_source_is_listed_as_skipped_until_it_is_saved() {
    let folder = tempdir().unwrap();
    let mut store = Store::open(folder.path()).unwrap();
    let skipped = |key: &str| Skipped { key: key.into(), source: key.into(), reason: "no".into() };
    store.save_skipped(&[skipped("a.c"), skipped("b.c")]).unwrap();
    store.save(&unit("a.c")).unwrap();
    assert_eq!(store.results().unwrap().skipped, [skipped("b.c")]);
}

#[test]
fn a_second_writer_is_turned_away_but_a_reader_is_not() {
    let folder = filled_folder();
    let first = Store::open(folder.path()).unwrap();
    assert!(matches!(Store::open(folder.path()), Err(Error::Locked { .. })));
    assert_eq!(load(folder.path()).unwrap().units.len(), 1);
    drop(first);
    assert!(Store::open(folder.path()).is_ok());
}

#[test]
fn a_newer_database_is_refused() {
    let folder = filled_folder();
    tamper(&folder, &format!("PRAGMA user_version = {}", schema::VERSION + 1));
    assert_refused_unchanged(&folder, "newer chaski");
}

#[test]
fn a_foreign_file_is_refused() {
    let folder = tempdir().unwrap();
    tamper(&folder, "CREATE TABLE recipes (name)");
    assert_refused_unchanged(&folder, "not a chaski database");
    fs::write(folder.path().join(DATABASE), "my notes\n").unwrap();
    assert_refused_unchanged(&folder, "not a chaski database");
}

#[test]
fn a_damaged_database_is_refused() {
    let folder = filled_folder();
    let file = folder.path().join(DATABASE);
    let mut bytes = fs::read(&file).unwrap();
    fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    assert_refused_unchanged(&folder, "damaged");
    bytes[4096..8192].fill(0xaa);
    fs::write(&file, bytes).unwrap();
    assert_refused_unchanged(&folder, "damaged");
}

#[test]
fn a_folder_without_results_says_so() {
    let folder = tempdir().unwrap();
    assert!(matches!(load(folder.path()), Err(Error::NoResults { .. })));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    drop(Store::open(folder.path()).unwrap());
    assert!(matches!(load(folder.path()), Err(Error::NoResults { .. })));
}

#[test]
fn a_recipe_is_replaced_as_a_whole_and_outlives_a_plain_save() {
    let folder = tempdir().unwrap();
    let mut store = Store::open(folder.path()).unwrap();
    let flags = vec!["-D".into(), OsString::new(), OsString::from_vec(b"caf\xe9\n".to_vec())];
    let [tests, faults] =
        ["t.c", "f.c"].map(|file| Compilation { file: file.into(), flags: flags.clone() });
    let linked = vec![Compilation { file: "z.c".into(), flags: Vec::new() }, tests.clone()];
    let full = Recipe { key: "a".into(), tests: tests.clone(), faults: Some(faults), linked };
    let bare = Recipe { key: "a".into(), tests, ..Recipe::default() };
    for recipe in [full, bare] {
        store.save_with_recipe(&unit("a"), &recipe).unwrap();
        store.save(&unit("a")).unwrap();
        assert_eq!(store.recipes().unwrap(), [recipe]);
    }
}
