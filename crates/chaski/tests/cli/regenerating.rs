//! Committed tests: what `gen` refuses to take silently, and what it leaves as it is.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::project::{
    Project, Ran, SIGN, assert_all_covered, assert_contains, column, distinct, rows,
};

trials![
    the_guide_works,
    a_clone_writes_the_same_bytes_and_searches_nothing,
    a_changed_value_stops_every_unit_until_it_is_accepted,
    tests_that_no_longer_compile_do_not_hide_the_others,
    crashes_new_effects_and_new_calls_are_changes,
    new_uses_of_stubs_and_registers_are_changes,
    the_tests_of_a_renamed_source_go_only_with_consent,
    a_mended_fault_is_only_noted,
    linking_more_is_no_change_but_an_edit_there_is,
    another_framework_is_no_change_and_hides_none,
    new_code_only_adds_lines,
    edits_by_hand_are_kept_and_line_endings_are_none,
    tests_without_inputs_are_still_run,
    marked_copies_are_made_afresh_for_the_earlier_tests,
    a_clone_keeps_what_a_run_leaves_out,
    what_is_left_to_a_replay_gets_no_test_in_a_clone,
    since_narrows_to_what_an_edit_can_affect,
    damaged_inputs_are_refused,
    the_gates_fail_a_run_that_has_written_its_tests,
    the_library_gives_the_changes,
];

const GIT: &str = "git init -q && git config user.name A && git config user.email a@example.org";
const TWICE: &str = "int twice(int x)\n{\n    return x > 9 ? 0 : x > 0 ? 2 * x : -1;\n}\n";
const SHARE: &str = "int share(unsigned a, unsigned b)\n{\n    return a / b > 1;\n}\n";

fn generate(project: &Project, arguments: &str) -> Ran {
    project.run(&format!("gen --format json --tests t --steps 300000 {arguments}"))
}

/// The changes that a run refuses. It must leave the tests alone.
#[track_caller]
fn refused(project: &Project, arguments: &str) -> Vec<Value> {
    let (before, ran) = (files(project), generate(project, arguments));
    assert_eq!(ran.status, 1, "{}{}", ran.output, ran.errors);
    assert_contains(&ran.errors, "--accept");
    assert_eq!(files(project), before);
    rows(&serde_json::from_str(&ran.output).unwrap(), "changes").to_vec()
}

/// Some fields of each change.
fn gist(changes: &[Value], fields: &[&str]) -> Value {
    changes
        .iter()
        .map(|it| Value::from_iter(fields.iter().map(|field| it[field].clone())))
        .collect()
}

fn files(project: &Project) -> BTreeMap<String, String> {
    let names = project.shell("find t -type f").success();
    names.lines().map(|name| (name.to_owned(), project.read(name))).collect()
}

/// The same files in another folder, with no database.
fn clone(project: &Project) -> Project {
    let clone = Project::new(&[]);
    let copy = format!("cp -r . '{0}' && rm -r '{0}/chaski-out'", clone.path("").display());
    project.shell(&copy).success();
    clone
}

#[track_caller]
fn edit(project: &Project, file: &str, old: &str, new: &str) {
    assert_contains(&project.read(file), old);
    project.write(file, project.read(file).replace(old, new));
}

fn the_guide_works() {
    let page = include_str!("../../../../docs/maintaining.md");
    let block = |tag: &str| page.split_once(tag).unwrap().1.split_once("```").unwrap().0;
    let project = Project::new(&[("src/fee.c", block("```c\n"))]);
    project.shell(GIT).success();
    let ran = project.follow_guide(page);
    let without_line =
        |text: &str| text.split_once(".c:").unwrap().1.split_once(':').unwrap().1.to_owned();
    assert_eq!(without_line(&ran[2].output), without_line(block("```text\n")));
    assert_contains(&ran[3].output, "+    CHECK_INT(fee(65), 5);");
}

fn a_clone_writes_the_same_bytes_and_searches_nothing() {
    let hard = "int hard(unsigned long x)\n{\n    for (int i = 0; i < 9; i++)\n        \
                x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;\n    return x == 7 ? 1 : x % 2 == 2 ? 2 : 0;\n}\n";
    let source = format!("{}{hard}", include_str!("../../../../examples/packet.c"));
    let project = Project::new(&[("my src/a.c", &source)]);
    let command = "gen --format json --tests t --time 1 --engines fuzz,prove 'my src/a.c'";
    let (first, before) = (project.run(command).json(), files(&project));
    let folder = project.path("").file_name().unwrap().to_string_lossy().into_owned();
    assert!(before.values().all(|text| !text.contains(&folder)));
    for project in [&clone(&project), &project] {
        let ran = project.run(command);
        assert_contains(&ran.errors, "has had this search already");
        let again = ran.json();
        assert_eq!(files(project), before);
        assert_eq!([&again["coverage"], &again["tests"]], [&first["coverage"], &first["tests"]]);
    }
    assert_eq!(project.report()["blockers"], first["blockers"]);
    assert_eq!(project.run(&format!("{command} --seed 1")).errors, "");
}

fn a_changed_value_stops_every_unit_until_it_is_accepted() {
    let project = Project::new(&[("a.c", &format!("{SIGN}{TWICE}")), ("b.c", SIGN)]);
    generate(&project, "a.c b.c").success();
    let project = clone(&project);
    edit(&project, "a.c", "return 1;", "return 2;");
    project.write("b.c", format!("{SIGN}{TWICE}"));
    let expected =
        json!([["value", "a.c", "t/test_a.c", "test_sign_returns_1", "sign(0)", "1", "2"]]);
    let fields = ["kind", "unit", "file", "test", "text", "old", "new"];
    for arguments in ["a.c b.c", "a.c --fresh", "a.c -f twice", "a.c -c mcdc --framework bare"] {
        assert_eq!(gist(&refused(&project, arguments), &fields), expected, "{arguments}");
    }
    let before = project.read("t/test_a.c");
    assert_eq!(
        gist(rows(&generate(&project, "a.c b.c --accept").json(), "changes"), &fields),
        expected
    );
    let renamed = before.replace("sign_returns_1", "sign_returns_2");
    assert_eq!(project.read("t/test_a.c"), renamed.replace("sign(0), 1", "sign(0), 2"));
    assert_eq!(generate(&project, "a.c b.c").json()["changes"], json!([]));
}

fn tests_that_no_longer_compile_do_not_hide_the_others() {
    let rest = "int get(void);\nint gone(void) { return 1; }\nint wide(int x) { return x; }\n\
                int fetch(void) { return get(); }\n";
    let project = Project::new(&[("a.c", &format!("{SIGN}{rest}"))]);
    generate(&project, "a.c").success();
    let rest = "long get(int);\nint wide(int x, int y) { return x; }\nint fetch(void) { return get(1); }\n";
    project.write("a.c", SIGN.replace("-1", "-2") + rest);
    let changes = refused(&project, "a.c");
    let kinds = json!([["value"], ["does-not-compile"], ["does-not-compile"], ["failure"]]);
    assert_eq!(gist(&changes, &["kind"]), kinds, "{changes:#?}");
    assert_contains(changes[1]["text"].as_str().unwrap(), "gone");
    assert_eq!(changes[3]["text"], "it now calls get");
    let accepted = generate(&project, "a.c --accept").json();
    assert_all_covered(&accepted);
    project.assert_suites_pass(&accepted);
}

fn crashes_new_effects_and_new_calls_are_changes() {
    let source = "#include <stdio.h>\nint count;\nint a(void) { return 1; }\nint b(void) { return 2; }\n\
                  int c(void) { return 3; }\n";
    let project = Project::new(&[("a.c", source), ("precious", "")]);
    generate(&project, "a.c").success();
    edit(&project, "a.c", "return 1", "return 1 / count");
    edit(&project, "a.c", "return 2", &format!("remove({:?}); return 2", project.path("precious")));
    edit(&project, "a.c", "return 3", "count++; return 3");
    let expected = json!([
        ["failure", "runtime error: division by zero"],
        ["failure", "it now calls remove"],
        ["effect", "it now also changes `count`"],
    ]);
    assert_eq!(gist(&refused(&project, "a.c"), &["kind", "text"]), expected);
    assert!(project.path("precious").exists());
}

fn new_uses_of_stubs_and_registers_are_changes() {
    let source = "void motor(int);\nint a(int x) { if (x > 0) motor(1); return 0; }\n\
                  void b(void) { *(volatile unsigned *)0xe000e010 = 5; }\n\
                  void c(void) { *(volatile unsigned *)0xe000e014 = 1; }\n";
    let project = Project::new(&[("a.c", source)]);
    generate(&project, "a.c").success();
    generate(&project, "a.c").success();
    edit(&project, "a.c", "motor(1);", "motor(1); else motor(9);");
    edit(&project, "a.c", "= 5", "= 6");
    edit(&project, "a.c", "= 1;", "= 1; *(volatile unsigned *)0xe000ed0c = 4;");
    let changes = refused(&project, "a.c");
    assert_eq!(gist(&changes[..1], &["old", "new"]), json!([["5", "6"]]), "{changes:#?}");
    for effect in ["calls `motor`", "uses the register at 0xe000ed0c"] {
        let is_told = |it: &Value| it["text"] == format!("it now also {effect}");
        assert!(changes.iter().any(is_told), "{changes:#?}");
    }
}

fn the_tests_of_a_renamed_source_go_only_with_consent() {
    let project = Project::new(&[("a.c", SIGN)]);
    generate(&project, "a.c").success();
    project.shell("mv a.c b.c").success();
    assert_contains(refused(&project, "b.c")[0]["text"].as_str().unwrap(), "a.c is gone");
    project.assert_suites_pass(&generate(&project, "b.c --accept").json());
    assert!(files(&project).keys().all(|name| !name.contains("test_a")));
}

fn a_mended_fault_is_only_noted() {
    let project = Project::new(&[("a.c", SHARE)]);
    generate(&project, "a.c").success();
    assert!(project.path("t/faults_a.c").exists());
    edit(&project, "a.c", "return a", "return b && a");
    let ran = generate(&project, "a.c --fail-on-fault");
    assert_contains(&ran.errors, "the fault that fault_share_division_by_zero showed is mended");
    assert_eq!((ran.status, project.path("t/faults_a.c").exists()), (0, false));
}

fn another_framework_is_no_change_and_hides_none() {
    let project = Project::new(&[("a.c", SIGN)]);
    generate(&project, "a.c --framework cmocka").success();
    edit(&project, "a.c", "-1", "-2");
    let changes = refused(&project, "a.c");
    assert_eq!(gist(&changes, &["old", "new"]), json!([["-1", "-2"]]));
    assert_contains(changes[0]["text"].as_str().unwrap(), "sign(-1)");
    project.write("a.c", SIGN);
    project.assert_suites_pass(&generate(&project, "a.c").json());
}

fn linking_more_is_no_change_but_an_edit_there_is() {
    let files = [
        ("a.c", "int get(void);\nint f(void) { return get(); }\n"),
        ("b.c", "int get(void) { return 4; }\n"),
    ];
    let project = Project::new(&files);
    generate(&project, "a.c").success();
    assert_contains(&generate(&project, "a.c --link b.c").errors, "was for other stubs or linked");
    edit(&project, "b.c", "4", "5");
    assert_eq!(gist(&refused(&project, "a.c --link b.c"), &["old", "new"]), json!([["4", "5"]]));
    refused(&project, "a.c");
}

fn new_code_only_adds_lines() {
    let project = Project::new(&[("a.c", &format!("{TWICE}{SIGN}"))]);
    generate(&project, "a.c").success();
    project.shell("cp t/test_a.c before").success();
    edit(
        &project,
        "a.c",
        "    return 1;",
        "    if (x == 77)\n        return twice(1) - 1;\n    return 1;",
    );
    edit(
        &project,
        "a.c",
        "int twice",
        "struct new { double d; };\nint first(struct new n) { return 0; }\nint twice",
    );
    assert_all_covered(&generate(&project, "a.c").json());
    let diff = project.shell("diff before t/test_a.c").output;
    assert_contains(&diff, ">     CHECK_INT(sign(77), 1);");
    // One test has a new objective to name.
    let lost = Vec::from_iter(diff.lines().filter(|line| line.starts_with('<')));
    assert_eq!(lost, ["< /* Covers: `x < 0` is false. */"], "{diff}");
}

fn edits_by_hand_are_kept_and_line_endings_are_none() {
    let project = Project::new(&[("a.c", SIGN)]);
    generate(&project, "a.c").success();
    let project = clone(&project);
    project.shell("sed -i 's/$/\\r/' a.c t/*").success();
    let before = files(&project);
    assert_eq!(generate(&project, "a.c").errors, "");
    assert_eq!(files(&project), before);

    edit(&project, "t/test_a.c", "sign(0)", "sign(42)");
    assert_eq!(
        gist(&refused(&project, "a.c"), &["kind", "file"]),
        json!([["edited", "t/test_a.c"]])
    );
    assert_contains(
        &generate(&project, "a.c --accept").errors,
        "kept as chaski-out/test_a.c.old-1",
    );
    assert_contains(&project.read("chaski-out/test_a.c.old-1"), "sign(42)");
    assert_contains(&project.read("t/test_a.c"), "sign(0)");
}

/// The file is one that an earlier release wrote, in the output folder.
fn tests_without_inputs_are_still_run() {
    let released = include_str!("../released/test_sign.c");
    let project = Project::new(&[
        ("sign.c", &SIGN.replace("-1", "-5")),
        ("chaski-out/test_sign.c", released),
    ]);
    project.shell("mkdir t").success();
    assert_eq!(gist(&refused(&project, "sign.c"), &["old", "new"]), json!([["-1", "-5"]]));
    project.write("sign.c", format!("{SIGN}{TWICE}"));
    let ran = project.run("gen sign.c --steps 300000");
    assert_eq!(
        (ran.status, project.read("chaski-out/test_sign.c.old-1")),
        (0, released.to_owned())
    );
}

fn marked_copies_are_made_afresh_for_the_earlier_tests() {
    let source =
        "static int sense(void) { return 3; }\nint alarm_level(void) { return sense() ? 7 : 0; }\n";
    let project = Project::new(&[("a.c", source)]);
    generate(&project, "a.c --stub sense").success();
    let (project, before) = (clone(&project), files(&project));
    generate(&project, "a.c --stub sense").success();
    assert_eq!(files(&project), before);
    edit(&project, "a.c", "7", "8");
    assert_eq!(gist(&refused(&project, "a.c --stub sense"), &["old", "new"]), json!([["7", "8"]]));
    project.write("a.c", source);
    edit(&project, "t/a.seams/a.c", "7", "3 + 4");
    assert_eq!(gist(&refused(&project, "a.c --stub sense"), &["file"]), json!([["t/a.seams/a.c"]]));
}

fn a_clone_keeps_what_a_run_leaves_out() {
    let project = Project::new(&[("x/a.c", &format!("{SIGN}{SHARE}")), ("y/a.c", TWICE)]);
    generate(&project, "x/a.c y/a.c").success();
    let (project, mut before) = (clone(&project), files(&project));
    assert_contains(&generate(&project, "x/a.c -f sign").errors, "the tests of y/a.c");
    let mut after = files(&project);
    // It has had one more search.
    assert_ne!(before.remove("t/x/test_a.inputs"), after.remove("t/x/test_a.inputs"));
    assert_eq!(after, before);
}

fn what_is_left_to_a_replay_gets_no_test_in_a_clone() {
    let own = "#include \"a.c\"\nint main(void) { return sign(5) - 1; }\n";
    let project = Project::new(&[("a.c", &format!("{SIGN}{TWICE}")), ("own.c", own)]);
    Ran::of(project.command(env!("CARGO_BIN_EXE_chaski-cc")).args(["own.c", "-o", "own"]))
        .success();
    project.run("replay a.c -- ./own").success();
    assert_all_covered(&generate(&project, "a.c").json());
    let (project, before) = (clone(&project), files(&project));
    let result = generate(&project, "a.c").json();
    assert_eq!(files(&project), before);
    let open = Vec::from_iter(
        rows(&result, "objectives").iter().filter(|it| it["status"] != "covered").cloned(),
    );
    let reason = "it is left to your own tests; run `chaski replay`";
    assert_eq!(gist(&open, &["text", "reason"]), json!([["x < 0 is false", reason]]));
    edit(&project, "a.c", ": -1", ": -3");
    edit(&project, "a.c", "return 1;", "return 7;");
    let tests = column(&generate(&project, "a.c --accept").json(), "tests", "function");
    assert_eq!(tests.iter().filter(|it| *it == "sign").count(), 1);
}

fn since_narrows_to_what_an_edit_can_affect() {
    let caller = "int caller(int x) { return twice(x); }\n";
    let project = Project::new(&[
        ("a.c", &format!("#include \"a.h\"\n{SIGN}{TWICE}{caller}")),
        ("a.h", ""),
        ("b.c", SIGN),
    ]);
    generate(&project, "a.c --since HEAD")
        .assert_refused(&["--since HEAD", "not a git repository"]);
    project.shell(&format!("{GIT} && git add . && git commit -qm first")).success();
    generate(&project, "a.c --since=--nothing").assert_refused(&["no such revision"]);
    let measured =
        |field| distinct(&generate(&project, "a.c b.c --since HEAD").json(), "objectives", field);
    assert_eq!(measured("function"), [""; 0]);
    edit(&project, "a.c", "x > 9", "x > 8");
    assert_eq!(measured("function"), ["caller", "twice"]);
    project.write("a.h", "typedef int number;\n");
    assert_eq!(measured("function"), ["caller", "sign", "twice"]);
    assert!(!project.path("t/test_b.c").exists());
}

fn damaged_inputs_are_refused() {
    let project = Project::new(&[("a.c", SIGN)]);
    generate(&project, "a.c").success();
    let whole = project.read("t/test_a.inputs");
    for (old, new, problem) in [
        ("\"format\":1", "\"format\":2", ":1: a newer chaski"),
        ("{\"context\"", "<<<<<<< HEAD\n{\"context\"", ":3: this is a merge conflict"),
        ("\"arguments\":[0]", "\"arguments\":[9]", "this line is damaged"),
    ] {
        project.write("t/test_a.inputs", whole.replace(old, new));
        generate(&project, "a.c").assert_refused(&["t/test_a.inputs", problem, "--fresh"]);
    }
    generate(&project, "a.c --fresh").success();
    assert_eq!(project.read("t/test_a.inputs"), whole);
}

fn the_gates_fail_a_run_that_has_written_its_tests() {
    let half = "int half(unsigned x) { return x * 2654435761u == 12345 ? 1 : 0; }\n";
    let project = Project::new(&[("a.c", half), ("b.c", SHARE), ("bad.c", "int;;(")]);
    let verdict = |arguments: &str| {
        let ran = project.run(&format!("gen --engines fuzz {arguments}"));
        (
            ran.status,
            ran.errors.lines().find_map(|it| it.strip_prefix("failed: ")).map(str::to_owned),
        )
    };
    let failed = |text: &str| (1, Some(text.to_owned()));
    let under = "2 of 3 objectives are covered (66.6%), which is under 66.7%";
    assert_eq!(verdict("a.c --steps 1 --fail-under 66.7"), failed(under));
    assert!(project.path("chaski-out/test_a.c").exists());
    assert_eq!(verdict("a.c --steps 1 --fail-under 66.6% --fail-on-fault"), (0, None));
    let skipped = "a source was skipped, so its coverage is not known";
    assert_eq!(verdict("a.c bad.c --steps 1 --fail-under 0"), failed(skipped));
    assert_eq!(verdict("b.c --steps 100000 --fail-on-fault"), failed("there is a certain fault"));
    for percent in ["101", "-1", "nan"] {
        project.run(&format!("gen a.c --fail-under {percent}")).assert_refused(&["from 0 to 100"]);
    }
}

fn the_library_gives_the_changes() {
    let project = Project::new(&[("a.c", SIGN)]);
    let mut options = chaski::Options::new([project.path("a.c")]);
    (options.out, options.budget) = (project.path("out"), chaski::Budget::Steps(100_000));
    chaski::generate(&options).unwrap();
    edit(&project, "a.c", "-1", "-2");
    let error = chaski::generate(&options).unwrap_err();
    let [change] = error.changes() else { panic!("{error}") };
    assert_eq!(
        (error.kind(), change.kind),
        (chaski::ErrorKind::Changed, chaski::ChangeKind::Value)
    );
    assert_eq!([change.old.as_deref(), change.new.as_deref()], [Some("-1"), Some("-2")]);
    options.accept = true;
    assert_eq!(chaski::generate(&options).unwrap().changes(), error.changes());
}
