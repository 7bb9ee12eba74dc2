//! A run goes on from what its output folder holds: earlier inputs, replays, and older formats.

use serde_json::Value;

use crate::project::{Project, SIGN, assert_all_covered, assert_contains, column, distinct, rows};

trials![
    a_second_run_keeps_what_it_could_not_find_itself,
    a_second_run_leaves_a_complete_suite_as_it_is,
    inputs_outlive_edits_that_renumber_types_and_functions,
    inputs_that_no_longer_fit_are_replaced,
    a_run_on_some_functions_keeps_the_tests_of_the_others,
    inputs_wait_while_their_function_is_excluded,
    a_top_up_writes_tests_only_for_what_is_missing,
    a_pair_may_be_half_replayed_and_half_generated,
    an_edit_resets_only_the_replayed_statuses_that_it_can_affect,
    a_replay_after_an_edit_resets_the_generated_statuses_that_it_can_affect,
    a_replay_does_not_count_where_other_flags_make_other_code,
    an_edit_need_not_touch_the_tokens_of_a_function,
    a_label_that_leaves_the_settings_leaves_the_results,
    a_report_says_when_it_is_out_of_date,
    a_database_of_the_first_release_opens_whole,
];

/// Only the solver gets to `return 1`.
const LOCK: &str = "struct key { unsigned code; const char *name; };
int unlock(const struct key *key)
{
    if ((key->code * 2654435761u ^ key->code >> 7) == 0x9e3779b1u * 12345u + 96 - 64 * 3)
        return 1;
    return 0;
}
";

/// Too little to find anything but the first input of a function.
const IDLE: &str = "gen --format json --engines fuzz --steps 1 a.c";

fn not_covered(result: &Value) -> Vec<String> {
    let open = rows(result, "objectives").iter().filter(|it| it["status"] != "covered");
    open.map(|it| it["text"].as_str().unwrap().to_owned()).collect()
}

/// The functions that have an objective which the user's own test program covers.
fn replayed(result: &Value) -> Vec<&str> {
    let is_replayed =
        |it: &&Value| it["tests"].as_array().is_some_and(|it| it.contains(&"own".into()));
    let mut functions = Vec::from_iter(
        rows(result, "objectives")
            .iter()
            .filter(is_replayed)
            .map(|it| it["function"].as_str().unwrap()),
    );
    functions.dedup();
    functions
}

fn replay(project: &Project, criteria: &str, calls: &str) -> Value {
    project.write("own.c", format!("#include \"a.c\"\nint main(void) {{ {calls}; return 0; }}\n"));
    let mut build = project.command(env!("CARGO_BIN_EXE_chaski-cc"));
    crate::project::Ran::of(build.args(["own.c", "-o", "own"]).env("CHASKI_CRITERIA", criteria))
        .success();
    project.run("replay --format json a.c -- ./own").json()
}

fn a_second_run_keeps_what_it_could_not_find_itself() {
    let project = Project::new(&[("a.c", LOCK)]);
    assert_all_covered(&project.generate("a.c --engines concolic"));
    let second = project.run(IDLE).json();
    assert_all_covered(&second);
    project.assert_suites_pass(&second);
    assert_eq!(not_covered(&project.run(&format!("{IDLE} --fresh")).json()).len(), 1);
}

fn a_second_run_leaves_a_complete_suite_as_it_is() {
    let project = Project::new(&[("a.c", include_str!("../../../../examples/packet.c"))]);
    project.generate("a.c");
    let first = project.read("chaski-out/test_a.c");
    project.generate("a.c --seed 7");
    assert_eq!(project.read("chaski-out/test_a.c"), first);
}

fn inputs_outlive_edits_that_renumber_types_and_functions() {
    let project = Project::new(&[("a.c", LOCK)]);
    project.generate("a.c --engines concolic");
    project.write(
        "a.c",
        format!("struct new {{ double d; }};\nvoid first(struct new n) {{}}\n{LOCK}"),
    );
    let after = project.run(IDLE).json();
    assert!(not_covered(&after).iter().all(|text| text.starts_with("first")), "{after:#}");
    project.assert_suites_pass(&after);
}

fn inputs_that_no_longer_fit_are_replaced() {
    let edits = [("unsigned code;", "char pad[40]; unsigned code;"), ("*key)", "*key, long more)")];
    for (old, new) in edits {
        let project = Project::new(&[("a.c", LOCK)]);
        project.generate("a.c --engines concolic");
        project.write("a.c", LOCK.replace(old, new));
        let after = project.generate("a.c --engines concolic --accept");
        assert_all_covered(&after);
        project.assert_suites_pass(&after);
    }
}

fn a_run_on_some_functions_keeps_the_tests_of_the_others() {
    let project = Project::new(&[("a.c", &format!("{LOCK}{SIGN}"))]);
    project.generate("a.c --engines concolic");
    let narrow = project.generate("a.c -f sign");
    assert_eq!(distinct(&narrow, "objectives", "function"), ["sign"]);
    assert_eq!(distinct(&narrow, "tests", "function"), ["sign", "unlock"]);
    assert_eq!(distinct(&project.report(), "objectives", "function"), ["sign", "unlock"]);
    assert_all_covered(&project.report());
}

fn inputs_wait_while_their_function_is_excluded() {
    let project = Project::new(&[("a.c", &format!("{LOCK}{SIGN}"))]);
    project.generate("a.c --engines concolic");
    assert_eq!(distinct(&project.generate("a.c --exclude unlock"), "tests", "function"), ["sign"]);
    assert_all_covered(&project.run(IDLE).json());
}

fn a_top_up_writes_tests_only_for_what_is_missing() {
    let project = Project::new(&[("a.c", SIGN)]);
    assert_eq!(rows(&project.generate("a.c"), "tests").len(), 2);
    replay(&project, "function,branch", "sign(5)");
    let result = project.generate("a.c");
    assert_all_covered(&result);
    assert_eq!(column(&result, "tests", "origin"), ["generated", "replayed"]);
    assert_contains(&project.read("chaski-out/test_a.c"), "/* Covers: `x < 0` is true. */");
    let branches = &result["coverage"]["criteria"]["branch"];
    assert_eq!([&branches["covered"], &branches["replayed"], &branches["generated"]], [2, 1, 1]);
    assert_contains(&project.run("report").success(), "by replayed tests: 2 (66.6%)");
    assert_eq!(column(&project.generate("a.c --fresh"), "tests", "origin"), ["generated"; 2]);
}

fn a_pair_may_be_half_replayed_and_half_generated() {
    let project = Project::new(&[("a.c", "int both(int a, int b) { return a && b; }\n")]);
    let before = replay(&project, "mcdc-unique", "both(1, 1)");
    let first = &rows(&before, "objectives")[0];
    assert_eq!(first["status"], "unknown");
    assert_contains(first["missing"][0].as_str().unwrap(), "a is false");
    let after = project.generate("a.c -c mcdc-unique");
    assert_all_covered(&after);
    assert_eq!(column(&after, "tests", "origin"), ["generated", "generated", "replayed"]);
    for objective in rows(&after, "objectives") {
        assert_eq!(column(objective, "pair", "test").iter().filter(|it| *it == "own").count(), 1);
    }
}

const WEB: &str = "#include <assert.h>
#define LIMIT 9
static int total;
static int leaf(int x) { return x + 1; }
int caller(int x) { return leaf(x); }
void writer(int x) { total = x; }
int reader(void) { return total; }
int limited(int x) { return x < LIMIT; }
int apart(int x) { assert(x); return x; }
int never_run(int x) { return leaf(x) + 2; }
";

const WEB_CALLS: &str = "caller(1); writer(2); reader(); limited(3); apart(4)";

fn an_edit_resets_only_the_replayed_statuses_that_it_can_affect() {
    let edits: [(_, _, &[_]); 5] = [
        ("x + 1", "x + 2", &["leaf", "caller"]),
        ("total = x", "total = -x", &["writer", "reader"]),
        ("LIMIT 9", "LIMIT 8", &["limited"]),
        ("static int total;", "/* It moves the rest. */\n\nstatic int total;", &[]),
        ("leaf(x) + 2", "leaf(x) + 3", &[]),
    ];
    for (old, new, reset) in edits {
        let project = Project::new(&[("a.c", WEB)]);
        let before = replay(&project, "function", WEB_CALLS);
        project.write("a.c", WEB.replace(old, new));
        let mut expected = replayed(&before);
        assert_eq!(expected.len(), 6);
        expected.retain(|function| !reset.contains(function));
        assert_eq!(replayed(&project.generate("a.c -c function")), expected, "after {new}");
    }
}

fn a_replay_after_an_edit_resets_the_generated_statuses_that_it_can_affect() {
    let project = Project::new(&[("a.c", WEB)]);
    project.generate("a.c -c function");
    project.write("a.c", WEB.replace("total = x", "total = -x"));
    assert_eq!(
        not_covered(&replay(&project, "function", "apart(1)")),
        ["reader is called", "writer is called"]
    );
}

fn a_replay_does_not_count_where_other_flags_make_other_code() {
    let project = Project::new(&[("a.c", WEB)]);
    replay(&project, "function", WEB_CALLS);
    let ran = project.run("gen a.c --format json --steps 100000 -c function -- -DNDEBUG");
    assert_contains(&ran.errors, "does not count in these functions of a.c: apart\n");
    assert_eq!(replayed(&ran.json()), ["leaf", "caller", "writer", "reader", "limited"]);
}

fn an_edit_need_not_touch_the_tokens_of_a_function() {
    let packed =
        "#pragma pack(1)\nstruct s { char c; int i; };\nint f(void) { return sizeof(struct s); }";
    let aliased = "int f(void);\nint base(void) { return (1); }
        int other(void) __attribute__((alias(\"base\")));\nint f(void) { return other(); }";
    for (source, old, new) in [
        (packed, "(1)", "(4)"),
        (aliased, "(1)", "(4)"),
        ("int f(void) { return __LINE__; }", "int f", "\nint f"),
    ] {
        let project = Project::new(&[("a.c", source)]);
        assert!(replayed(&replay(&project, "function", "f()")).contains(&"f"));
        project.write("a.c", source.replace(old, new));
        assert_eq!(replayed(&project.generate("a.c -c function")), [""; 0], "{source}");
    }
}

fn a_label_that_leaves_the_settings_leaves_the_results() {
    let project = Project::new(&[("a.c", SIGN)]);
    let statuses = ["x == 1", "x == 2"].map(|when| {
        project.write(
            "chaski.toml",
            format!("format = 1\n[functions.sign]\nlabels = [{{ when = \"{when}\" }}]\n"),
        );
        column(&replay(&project, "custom", "sign(1)"), "objectives", "status")
    });
    assert_eq!(statuses, [["covered"], ["unknown"]]);
}

fn a_report_says_when_it_is_out_of_date() {
    let project = Project::new(&[("a.c", SIGN)]);
    project.generate("a.c");
    assert_eq!(project.run("report").errors, "");
    project.write("a.c", SIGN.replace('<', ">"));
    assert_contains(&project.run("report").errors, "a.c has changed since the results for a.c");
}

fn a_database_of_the_first_release_opens_whole() {
    const SOURCE: &str = include_str!("../released/1/a.c");
    let database = include_bytes!("../released/1/chaski.db");
    let project = Project::new(&[("a.c", SOURCE)]);
    project.write("chaski-out/chaski.db", database);
    let released: Value = serde_json::from_str(include_str!("../released/1/report.json")).unwrap();
    let assert_whole = |now: Value| {
        for (name, field) in released.as_object().unwrap() {
            assert_eq!(&now[name], field, "{name}");
        }
    };
    assert_whole(project.report());
    assert!(
        std::fs::read(project.path("chaski-out/chaski.db")).unwrap() == database,
        "a reader writes nothing"
    );

    let proved = crate::proving::prove(&project, "a.c");
    assert_eq!([&proved["tests"], &proved["faults"]], [&released["tests"], &released["faults"]]);

    let joined = replay(&project, "function,branch", "share(4, 2)");
    // Only the clang that made its fingerprint can show that the record is about this code.
    let clang = |result: &Value| result["units"][0]["tools"]["clang"].clone();
    let is_same_clang =
        clang(&Project::new(&[("a.c", SOURCE)]).generate("a.c")) == clang(&released);
    let statuses = Vec::from_iter(rows(&joined, "objectives").iter().map(|it| &it["status"]));
    assert_eq!(statuses, ["covered", if is_same_clang { "covered" } else { "unknown" }, "covered"]);
    assert_eq!(joined["faults"], released["faults"]);
    assert_all_covered(&project.generate("a.c"));

    project.write("chaski-out/chaski.db", database);
    project.write("a.c", SOURCE.replace("total / parts", "parts"));
    assert_eq!(crate::proving::prove(&project, "a.c")["faults"], serde_json::json!([]));
}
