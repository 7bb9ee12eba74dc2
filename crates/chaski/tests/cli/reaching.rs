//! `chaski reach`: one goal is reached by a test that runs, proved unreachable, or unknown.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::project::{Project, SIGN, STEPS, assert_contains};

trials![
    a_statement_is_reached_by_a_test_that_passes,
    the_results_of_gen_stay,
    a_proof_is_told_with_what_it_rests_on,
    a_white_box_test_and_a_reproducer_are_marked,
    what_is_not_settled_is_unknown,
    lines_are_those_of_the_file_as_written,
    any_copy_that_a_macro_makes_of_a_statement_will_do,
    a_condition_holds_just_before_the_statement,
    lines_are_passed_in_order,
    lines_are_passed_within_one_call_of_an_entry_point,
    a_way_through_several_functions_can_be_unreachable,
    a_long_jump_stays_within_its_call,
    a_definition_reaches_a_use,
    a_use_in_the_head_of_a_loop_can_follow_its_body,
    a_bad_goal_is_refused,
    a_condition_that_may_be_undefined_is_refuted_without_a_fault,
    earlier_calls_are_listed,
    a_use_does_not_count_the_current_pass_of_its_line,
    several_pairs_are_named_by_their_line,
    only_narrowed_ranges_are_printed,
    advice_fits_the_engines,
];

const GRADE: &str = "#define LIMIT 40
int grade(int a, int b)
{
    int x = 0;
    if (a > 10)
        x = 1;
    if (a < 5)
        x = 2;

    if (b == 77)
        x = a;
    if (0)
        x = 9;
    return x;
}
";

/// The exit status must agree with the verdict, and a test must do what it is said to.
fn reach(project: &Project, arguments: &str) -> Value {
    let steps =
        if arguments.contains("--steps") { String::new() } else { format!("--steps {STEPS}") };
    let ran = project.run(&format!("reach --format json {steps} {arguments}"));
    let result: Value = serde_json::from_str(&ran.output).unwrap_or_else(|_| panic!("{ran:?}"));
    assert_eq!(ran.status, i32::from(result["verdict"] != "reached"), "{ran:?}");
    if result["verdict"] == "reached" {
        let text = |field: &str| result[field].as_str().unwrap();
        assert_contains(&project.read(text("test_file")), text("test_text"));
        assert_contains(text("test_text"), text("test"));
        let fails = project.shell(text("test_command")).status != 0;
        assert_eq!(result["on_fault_path"], fails, "{result:#}");
    }
    result
}

#[track_caller]
pub fn expect(verdict: &str, project: &Project, arguments: &str) -> Value {
    let result = reach(project, arguments);
    assert_eq!(result["verdict"], verdict, "{arguments}: {result:#}");
    result
}

pub fn input(result: &Value, name: &str) -> i64 {
    result["inputs"][name].as_i64().unwrap_or_else(|| panic!("no {name} in {result:#}"))
}

fn a_statement_is_reached_by_a_test_that_passes() {
    let project = Project::new(&[("a: b:7.c", GRADE)]);
    let result = expect("reached", &project, "'a: b:7.c:11'");
    assert_eq!(input(&result, "b"), 77);
    assert_eq!([&result["function"], &result["text"]], ["grade", "x = a is reached"]);
    assert_eq!([&result["white_box"], &result["format"]], [&json!(false), &json!(1)]);
    let text = project.run(&format!("reach 'a: b:7.c:11' --steps {STEPS}")).success();
    for part in ["b = 77", "static void test_grade", result["test_command"].as_str().unwrap()] {
        assert_contains(&text, part);
    }
}

fn the_results_of_gen_stay() {
    let project = Project::new(&[("a.c", SIGN)]);
    project.generate("a.c");
    let files = ["test_a.c", "Makefile", "chaski.db"].map(|it| Path::new("chaski-out").join(it));
    let contents = || files.each_ref().map(|file| fs::read(project.path(file)).unwrap());
    let before = contents();
    expect("reached", &project, "a.c:4");
    assert!(before == contents());
}

fn a_proof_is_told_with_what_it_rests_on() {
    let divide = "int f(int a)\n{\n    int q = 100 / a;\n    if (a == 0)\n        return 1;\n    return q;\n}\n";
    let project = Project::new(&[("a.c", GRADE), ("b.c", divide)]);
    for engines in ["prove", "constraint", "prove,fuzz"] {
        let result = expect("unreachable", &project, &format!("a.c:13 --engines {engines}"));
        assert_eq!(result["reason"], "`0` on line 12 is always false");
        assert_eq!([&result["method"], &result["inputs"]], [&json!("constants"), &json!({})]);
    }
    let result = expect("unreachable", &project, "a.c:6 -f grade --requires 'a < 3'");
    assert_eq!(result["assumptions"], json!(["`grade` requires `a < 3`"]));
    let result = expect("unreachable", &project, "b.c:5");
    assert_eq!([&result["behind_fault"], &result["fault"]["line"]], [&json!(true), &json!(3)]);
    let text = project.run(&format!("reach b.c:5 --steps {STEPS}")).output;
    assert_contains(&text, "Unreachable without undefined behaviour:");
}

fn a_white_box_test_and_a_reproducer_are_marked() {
    let source = "static int inner(int x)\n{\n    if (x == 5)\n        return 100 / (x - 5);\n    return 1;\n}\n\
        int outer(int x) { return inner(x); }\n";
    let project = Project::new(&[("a.c", source)]);
    let result = expect("reached", &project, "a.c:4");
    assert_eq!([&result["on_fault_path"], &result["white_box"]], [true, false]);
    assert_eq!(result["fault"]["kind"], "division-by-zero");

    let source = "static int inner(int x)\n{\n    if (x == 5)\n        return 2;\n    return 1;\n}\n\
        int outer(void) { return inner(0); }\n";
    project.write("b.c", source);
    assert_eq!(expect("reached", &project, "b.c:4 --engines fuzz")["white_box"], true);
    expect("unknown", &project, "b.c:4 --engines fuzz --public-only");
}

fn what_is_not_settled_is_unknown() {
    let project = Project::new(&[("a.c", GRADE)]);
    let result = expect("unknown", &project, "a.c:6 --when 'a < 0' --engines fuzz --steps 20000");
    assert!(result["cause"].is_string() && result["test"].is_null(), "{result:#}");
    assert_ne!(result["reason"], "");
}

fn lines_are_those_of_the_file_as_written() {
    let source = "\u{feff}#define EACH(body) for (int i = 0; i < 2; i++) body\r\n#line 500\r\n\
        int main(int n, char **v)\r\n{\r\n    EACH({\r\n        if (n == 3)\r\n            return 4;\r\n    })\r\n\
        if (n == 9) return 1; else return 0;\r\n}\r\n";
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(input(&expect("reached", &project, "a.c:7 --when 'i == 0'"), "n"), 3);
    assert_eq!(expect("reached", &project, "a.c:9")["text"], "if (n == 9) is reached");
}

fn any_copy_that_a_macro_makes_of_a_statement_will_do() {
    let source = "#define EITHER(c, s) if (c) { s } else { s }
int f(int x)
{
    EITHER(0,
        x /= 2;
    )
    return x;
}
";
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(input(&expect("reached", &project, "a.c:5 --when 'x == 12'"), "x"), 12);
    expect("reached", &project, "a.c:7 --via 5");
}

fn a_condition_holds_just_before_the_statement() {
    let project = Project::new(&[("a.c", GRADE)]);
    let result = expect("reached", &project, "a.c:11 --when 'x == 1 && a == LIMIT'");
    assert_eq!(result["inputs"], json!({"a": 40, "b": 77}));
    expect("unreachable", &project, "a.c:6 --when 'x == 1'");
    // It is false where it is undefined.
    expect("unreachable", &project, "a.c:6 --when 'a / x == 0'");
}

fn lines_are_passed_in_order() {
    let rounds = "int f(int n)\n{\n    int sum = 0;\n    for (int i = 0; i < n && i < 3; i++)\n        sum += 2;\n    return sum;\n}\n";
    let project = Project::new(&[("a.c", GRADE), ("b.c", rounds)]);
    let result = expect("reached", &project, "a.c:14 --via 6,11");
    assert!(input(&result, "a") > 10 && input(&result, "b") == 77, "{result:#}");
    expect("unreachable", &project, "a.c:14 --via 11,6");
    expect("unreachable", &project, "a.c:14 --via 6,8");
    expect("unreachable", &project, "a.c:14 --via 14");
    assert!(input(&expect("reached", &project, "b.c:5 --via 5,5"), "n") >= 3);
    expect("unreachable", &project, "b.c:5 --via 5,5,5");
}

fn lines_are_passed_within_one_call_of_an_entry_point() {
    let source = "static int kind(int x)
{
    if (x == 3)
        return 1;
    if (x == 8)
        return 2;
    return 0;
}
int both(int a, int b)
{
    int first = kind(a);
    return first * 10 + kind(b);
}
static int is_open;
void open_it(void)
{
    is_open = 1;
}
int use_it(void)
{
    if (is_open)
        return 1;
    return 0;
}
";
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(expect("reached", &project, "a.c:6 --via 4")["inputs"], json!({"a": 3, "b": 8}));
    assert_eq!(input(&expect("reached", &project, "a.c:4 --via 6,12"), "a"), 8);
    expect("reached", &project, "a.c:22 --public-only");
    let result = reach(&project, "a.c:22 --via 17 --steps 300000");
    assert_ne!(result["verdict"], "reached");
    assert!(!result["reason"].as_str().unwrap().contains("dropped"), "{result:#}");
}

fn a_way_through_several_functions_can_be_unreachable() {
    let source = "static int is_three(int x)
{
    if (x == 3)
        return 1;
    return 0;
}
int f(int a)
{
    int result = is_three(a);
    if (a > 5)
        result = 2;
    return result;
}
";
    let project = Project::new(&[("a.c", source)]);
    expect("unreachable", &project, "a.c:11 --via 4");
    expect("unreachable", &project, "a.c:5 --via 4");
    expect("reached", &project, "a.c:11 --via 5");

    // Linked code makes two calls of `is_three` one call of `f`.
    let exported = source.replace("static ", "").replace("is_three(a)", "twice(a)");
    project.write("b.c", format!("int twice(int); {exported}"));
    let twice = "int is_three(int);\nint twice(int a) { is_three(3); return is_three(a); }\n";
    project.write("twice.c", twice);
    expect("reached", &project, "b.c:5 --via 4 --link twice.c");
}

fn a_long_jump_stays_within_its_call() {
    let source = "#include <setjmp.h>
static jmp_buf back;
static void fail(int code)
{
    longjmp(back, code);
}
static int recover(void)
{
    return -1;
}
int parse(int x)
{
    if (setjmp(back))
        return recover();
    if (x == 6)
        fail(1);
    return 0;
}
";
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(input(&expect("reached", &project, "a.c:9 --via 5"), "x"), 6);
}

fn a_use_in_the_head_of_a_loop_can_follow_its_body() {
    let source = "int f(int n)\n{\n    while (n > 4)\n        n /= 2;\n    return n;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    assert!(input(&expect("reached", &project, "a.c --def-use n:4:3 --via 4,4"), "n") >= 10);
    expect("unreachable", &project, "a.c --def-use n:1:3 --via 4");
}

fn a_definition_reaches_a_use() {
    let project = Project::new(&[("a.c", GRADE)]);
    let result = expect("reached", &project, "a.c --def-use x:4:14");
    assert!((5..=10).contains(&input(&result, "a")) && input(&result, "b") != 77, "{result:#}");
    assert_eq!(input(&expect("reached", &project, "a.c:11 --def-use a:2:11"), "b"), 77);
    let result = expect("reached", &project, "a.c:14 --def-use x:11:14 --via 8 --when 'a == -6'");
    assert_eq!(result["inputs"], json!({"a": -6, "b": 77}));
    expect("unreachable", &project, "a.c --def-use x:13:14");
    expect("unreachable", &project, "a.c --def-use x:6:14 --via 11");
}

fn a_bad_goal_is_refused() {
    let project = Project::new(&[("a.c", &format!("{GRADE}int other(void) {{ return 0; }}\n"))]);
    for (arguments, message) in [
        ("a.c", "is not FILE:LINE"),
        ("a.c:0", "lines count from 1"),
        ("b.c:3", "cannot read b.c"),
        ("a.c:9", "a.c:9: no statement starts on this line; the nearest are on lines 8 and 10"),
        ("a.c:99", "the nearest is on line 16"),
        ("a.c:14 --via 1", "a.c:1: no statement starts"),
        ("a.c:14 --via 6,x", "a line is a number"),
        ("a.c:14 --when 'y > 0'", "the condition `y > 0` does not compile"),
        ("a.c:14 --when 'x = 1'", "must have no effect"),
        ("a.c:14 --when 'x) || (1'", "cannot be read"),
        ("a.c --def-use x:4", "a variable and two lines"),
        ("a.c:6 --def-use x:4:14", "its use on line 14"),
        ("a.c --def-use x:5:14", "a.c:5: this line does not define"),
        ("a.c --def-use x:4:6", "a.c:6: this line reads no `x`"),
        ("a.c --def-use b:2:14", "a.c:14: this line does not use `b`"),
        ("a.c:14 -f other", "the goal is in `grade`"),
        ("a.c:14 -c branch", "takes no criteria"),
    ] {
        project.run(&format!("reach {arguments}")).assert_refused(&[message]);
    }
    assert!(!project.path("chaski-out").exists());
}

fn a_condition_that_may_be_undefined_is_refuted_without_a_fault() {
    let source = "int f(int a)\n{\n    if (a < 0) a = 0;\n    return a;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    for condition in ["a+1==0", "a*2==7", "1/a==7", "a>5&&a*2==7"] {
        let result = expect("unreachable", &project, &format!("a.c:4 --when '{condition}'"));
        assert_eq!(result["behind_fault"], false, "{result:#}");
    }
    assert_eq!(input(&expect("reached", &project, "a.c:4 --when 'a*2==14'"), "a"), 7);
}

fn earlier_calls_are_listed() {
    let source = "int swap(int a)\n{\n    static int kept;\n    int old = kept;\n    kept = a;\n    return old;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let result = expect("reached", &project, "a.c:6 --when old==77");
    assert_eq!(result["earlier_calls"], json!([{"function": "swap", "inputs": {"a": 77}}]));
    let text = project.run(&format!("reach a.c:6 --when old==77 --steps {STEPS}")).success();
    assert_contains(&text, "after a call of swap(a = 77)");
}

fn a_use_does_not_count_the_current_pass_of_its_line() {
    let source = "int f(int n)\n{\n    int x = 1, sum = 0;\n    for (int i = 0; i < n && i < 3; i++)\n        sum += x;\n    return sum + x;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    expect("unreachable", &project, "a.c --def-use x:3:6 --via 6");
    assert!(input(&expect("reached", &project, "a.c --def-use x:3:5 --via 5"), "n") >= 2);
    assert!(input(&expect("reached", &project, "a.c --def-use n:1:4 --via 4,5"), "n") >= 1);
}

fn several_pairs_are_named_by_their_line() {
    let source = "int f(int a)\n{\n    int x;\n    x = 1, a = x, x = 2;\n    return a + x;\n}\n";
    let result = expect("reached", &Project::new(&[("a.c", source)]), "a.c --def-use x:4:5");
    assert_eq!(result["text"], "x of line 4 reaches its use");
}

fn only_narrowed_ranges_are_printed() {
    let source = "int f(int a, unsigned long b, _Bool c, signed char d)\n{\n    if (a == 3)\n        return b + c + d;\n    return 0;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let text = |line: u32| project.run(&format!("reach a.c:{line} --steps {STEPS}")).success();
    assert_contains(&text(4), "in the call that gets there:\n  a == 3\n\n");
    assert!(!text(3).contains("Propagation"));
}

fn advice_fits_the_engines() {
    let result = expect("unknown", &Project::new(&[("a.c", GRADE)]), "a.c:6 --engines prove");
    assert_contains(result["reason"].as_str().unwrap(), "add another engine to --engines");
}
