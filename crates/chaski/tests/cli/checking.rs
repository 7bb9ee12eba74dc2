//! `chaski check`: each property is proved, refuted by a test that fails, or unknown.

use serde_json::{Value, json};

use crate::project::{Project, Ran, SIGN, STEPS, assert_contains, column, rows};

trials![
    what_holds_is_proved_and_nothing_is_built,
    assertions_and_errors_are_refuted_by_tests_that_fail,
    the_results_of_gen_stay,
    a_postcondition_is_proved_or_refuted,
    preconditions_hold_for_postconditions,
    a_postcondition_goes_to_the_entry_points_that_it_fits,
    any_signature_can_have_a_postcondition,
    a_postcondition_must_not_fault_itself,
    a_bad_postcondition_is_refused,
    an_invented_state_refutes_nothing,
    a_fault_that_no_proof_is_about_is_a_property_too,
    an_assertion_macro_is_a_property,
    no_error_is_passed_over,
    a_copy_of_a_global_is_set,
];

const CLAMP: &str = "#include <assert.h>
int clamp(int x)
{
    if (x < 0)
        x = 0;
    if (x > 100)
        x = 100;
    assert(x <= 100);
    return x + 1;
}
";

/// The exit status must agree with the verdicts.
fn check(project: &Project, arguments: &str) -> Value {
    let ran = project.run(&format!("check --format json --steps {STEPS} {arguments}"));
    let result = serde_json::from_str(&ran.output).unwrap_or_else(|_| panic!("{ran:?}"));
    let is_open = column(&result, "properties", "verdict").iter().any(|it| it != "proved");
    assert_eq!(ran.status, i32::from(is_open), "{ran:?}");
    result
}

fn of_kind<'a>(result: &'a Value, kind: &str) -> Vec<&'a Value> {
    rows(result, "properties").iter().filter(|it| it["kind"] == kind).collect()
}

#[track_caller]
fn only<'a>(result: &'a Value, kind: &str, verdict: &str) -> &'a Value {
    let found = of_kind(result, kind);
    assert!(found.len() == 1 && found[0]["verdict"] == verdict, "{result:#}");
    found[0]
}

fn reproduce(project: &Project, result: &Value) -> Ran {
    project.shell(result["units"][0]["faults_command"].as_str().unwrap())
}

fn what_holds_is_proved_and_nothing_is_built() {
    let project = Project::new(&[("a.c", CLAMP)]);
    let result = check(&project, "a.c");
    let assertion = only(&result, "assertion-failure", "proved");
    let shown = ["file", "function", "line", "text"].map(|field| &assertion[field]);
    assert_eq!(json!(shown), json!(["a.c", "clamp", 8, "assert(x <= 100);"]));
    assert!(only(&result, "signed-overflow", "proved")["method"].is_string());
    assert_eq!(project.shell("find chaski-out -name '*.c'").success(), "");
    assert_contains(&project.run("check a.c").success(), "a.c: 2 proved, 0 refuted, 0 unknown");
}

fn assertions_and_errors_are_refuted_by_tests_that_fail() {
    let source = "#include <assert.h>
unsigned share(unsigned total, unsigned people)
{
    assert(total != 48213);
    return total / (people - 7);
}
";
    let project = Project::new(&[("a.c", source)]);
    let result = check(&project, "a.c");
    let failures = reproduce(&project, &result);
    assert_ne!(failures.status, 0);
    for (kind, parameter, value) in
        [("assertion-failure", "total", 48213), ("division-by-zero", "people", 7)]
    {
        let property = only(&result, kind, "refuted");
        assert_eq!(
            [&property["inputs"][parameter], &property["certain"]],
            [&json!(value), &json!(true)]
        );
        assert_contains(
            &(failures.output.clone() + &failures.errors),
            property["test"].as_str().unwrap(),
        );
    }
    assert_contains(&project.run(&format!("check a.c --steps {STEPS}")).output, "people = 7");
}

fn the_results_of_gen_stay() {
    let project = Project::new(&[("sign.c", SIGN)]);
    project.generate("sign.c");
    let state = || {
        project
            .shell("cat chaski-out/*.c chaski-out/Makefile chaski-out/chaski.db | cksum")
            .success()
    };
    let before = state();
    only(&check(&project, "sign.c --ensures 'result > 0'"), "ensures", "refuted");
    assert_eq!(state(), before);
}

fn a_postcondition_is_proved_or_refuted() {
    let project = Project::new(&[
        ("my src/a.c", &format!("\u{feff}#include \"a.h\"\r\n{CLAMP}")),
        ("my src/a.h", "#define TOP 101\n"),
    ]);
    // `clamp` changes `x`, which means its value on entry all the same.
    let arguments =
        "'my src/a.c' --ensures 'result <= TOP' --ensures 'x != 4321 || result != TOP' -- -DNDEBUG";
    let result = check(&project, arguments);
    let [holds, fails] = of_kind(&result, "ensures")[..] else { panic!("{result:#}") };
    let shown = ["file", "function", "line", "text", "verdict"].map(|field| &holds[field]);
    assert_eq!(json!(shown), json!(["my src/a.c", "clamp", 3, "result <= TOP", "proved"]));
    assert_eq!([&fails["verdict"], &fails["inputs"]], [&json!("refuted"), &json!({"x": 4321})]);
    let overflow = only(&result, "signed-overflow", "proved");
    assert_eq!(json!([overflow["file"], overflow["line"]]), json!(["my src/a.c", 10]));

    assert_ne!(reproduce(&project, &result).status, 0);
    project.write("my src/a.c", project.read("my src/a.c").replace("x + 1", "x"));
    reproduce(&project, &result).success();
}

fn preconditions_hold_for_postconditions() {
    let project = Project::new(&[("sign.c", SIGN)]);
    let given = check(&project, "sign.c -f sign --requires 'x > 3' --ensures 'result == 1'");
    project.write("chaski.toml", "format = 1\n[functions.sign]\nrequires = [\"x > 3\"]\n");
    for result in [given, check(&project, "sign.c --ensures 'result == 1'")] {
        assert_eq!(
            only(&result, "ensures", "proved")["assumptions"],
            json!(["`sign` requires `x > 3`"])
        );
    }
}

fn a_postcondition_goes_to_the_entry_points_that_it_fits() {
    let others = "void idle(int x) { (void)x; }\nstatic int hidden(int x) { return x & 1; }\nint other(int y) { return hidden(y); }\n";
    let project = Project::new(&[("sign.c", SIGN), ("others.c", others)]);
    let result = check(&project, "sign.c others.c --ensures 'x >= 0 || result < 0'");
    assert_eq!(only(&result, "ensures", "proved")["function"], "sign");
    let named = check(&project, "others.c -f hidden --ensures 'result == 0'");
    assert_eq!(only(&named, "ensures", "refuted")["certain"], false);
}

fn any_signature_can_have_a_postcondition() {
    let source = "struct point { int x; unsigned flag : 3; };
struct point same(struct point p) { return p; }
int first(const char *text) { return text[0] == 'k'; }
void put(int count, short cells[count], double *result) { if (count > 0) cells[0] = 1; *result = 2.5; }
int call(int (*pick)(int), int grid[2][2]) { return grid[1][1] == 9 && pick; }
";
    let project = Project::new(&[("a.c", source)]);
    let inputs = |function: &str, condition: &str| {
        let result = check(&project, &format!("a.c -f {function} --ensures '{condition}'"));
        only(&result, "ensures", "refuted")["inputs"].clone()
    };
    assert_eq!(inputs("same", "result.x != -3 || p.flag != 5"), json!({"p": {"x": -3, "flag": 5}}));
    assert_eq!(inputs("first", "!result")["text"], "k");
    assert!(inputs("put", "*result < 2")["result"].is_array());
    assert_eq!(inputs("call", "!result")["grid"][1][1], 9);
}

fn a_postcondition_must_not_fault_itself() {
    let project = Project::new(&[("sign.c", SIGN)]);
    let result = check(&project, "sign.c --ensures 'x + 1 > x'");
    let overflow = only(&result, "signed-overflow", "refuted");
    assert_eq!(overflow["text"], "no signed overflow in `x + 1 > x`");
    assert_eq!(overflow["inputs"]["x"], i32::MAX);
}

fn a_bad_postcondition_is_refused() {
    let project =
        Project::new(&[("sign.c", SIGN), ("sum.c", "int sum(int n, ...) { return n; }\n")]);
    let refusals = [
        ("sign.c --ensures 'reslt > 0'", "undeclared identifier 'reslt'"),
        ("sign.c -f sign --ensures 'result >'", "it does not fit `sign`"),
        ("sign.c --ensures 'result = 1'", "const"),
        ("sign.c --ensures 'is_odd(x)'", "is_odd"),
        ("sign.c --ensures '0) || (1'", "not balanced"),
        ("sign.c --ensures 'x // y'", "comment"),
        ("sign.c --ensures ' '", "empty"),
        ("sum.c --ensures 'result == n'", "variable number of arguments"),
    ];
    for (arguments, problem) in refusals {
        project.run(&format!("check {arguments}")).assert_refused(&["--ensures `", problem]);
    }
}

fn an_invented_state_refutes_nothing() {
    // Only after 2 to the 62 calls would it fail.
    let source = "#include <assert.h>
static unsigned long calls;
void tick(void)
{
    assert(calls != 1ul << 62);
    calls++;
}
";
    let result = check(&Project::new(&[("a.c", source)]), "a.c");
    let reason = &only(&result, "assertion-failure", "unknown")["reason"];
    assert_contains(reason.as_str().unwrap(), "private state");
}

fn a_fault_that_no_proof_is_about_is_a_property_too() {
    let source = "#include <stdlib.h>
unsigned twice(unsigned x)
{
    char *volatile block = malloc(1);
    free(block);
    if (x == 77)
        free(block);
    return 10 / x;
}
";
    let result = check(&Project::new(&[("a.c", source)]), "a.c");
    assert_eq!(only(&result, "double-free", "refuted")["inputs"], json!({"x": 77}));
}

fn an_assertion_macro_is_a_property() {
    let source = "void panic(void);
#define CHECK(c) do { if (!(c)) panic(); } while (0)
void limit(unsigned char x)
{
    CHECK(x < 256);
    CHECK(x != 200);
}
";
    let settings = "format = 1\n[assertions.CHECK]\nfailure = \"fault\"\n";
    let result = check(&Project::new(&[("a.c", source), ("chaski.toml", settings)]), "a.c");
    let verdicts = of_kind(&result, "assertion-failure")
        .into_iter()
        .map(|it| json!([it["line"], it["verdict"]]));
    assert_eq!(Value::from_iter(verdicts), json!([[5, "proved"], [6, "refuted"]]));
}

fn no_error_is_passed_over() {
    for (source, kind) in [
        (
            "void g(void); void f(int x) { if (x > 5) { g(); __builtin_unreachable(); } }",
            "unreachable-reached",
        ),
        (
            "#include <stdio.h>\nvoid f(void) { char text[4] = \"abcd\"; puts(text); }",
            "out-of-bounds",
        ),
        ("static int f(int x) { return 10 / x; }", "division-by-zero"),
    ] {
        only(&check(&Project::new(&[("a.c", source)]), "a.c -f f"), kind, "refuted");
    }
}

fn a_copy_of_a_global_is_set() {
    let project = Project::new(&[(
        "a.c",
        "int level; int f(int c) { int copy = level; return c ? copy / 2 : 0; }",
    )]);
    only(&check(&project, "a.c"), "uninitialised-read", "proved");
}
