//! Which functions are called, and which are measured.

use serde_json::Value;

use crate::project::{Project, SIGN, assert_all_covered, column, distinct, rows};

trials![
    main_is_an_entry_like_any_other,
    main_gets_the_arguments_that_c_promises,
    a_glob_measures_what_its_functions_reach,
    a_glob_measures_what_is_reached_through_pointers_and_linked_code,
    every_function_of_a_header_is_an_entry,
    excluded_functions_and_files_are_not_measured,
    linked_code_runs_but_is_not_measured,
    criteria_choose_the_objectives,
    public_only_forbids_white_box_tests,
    a_unit_without_functions_gets_an_empty_suite,
];

const LIBRARY: &str = "static int halve(int x) { return x / 2; }
static int (*const table[])(int) = {halve};
int get_half(int x) { return table[0](x); }
int get_one(void) { return 1; }
int other(void) { return 2; }
int main(void) { return 0; }
";

fn measured(result: &Value) -> Vec<String> {
    distinct(result, "objectives", "function")
}

fn called(result: &Value) -> Vec<String> {
    distinct(result, "tests", "function")
}

fn main_is_an_entry_like_any_other() {
    let project = Project::new(&[("a.c", LIBRARY)]);
    let result = project.generate("a.c");
    assert_eq!(called(&result), ["get_half", "get_one", "main", "other"]);
    assert_all_covered(&result);
    project.assert_suites_pass(&result);
}

fn main_gets_the_arguments_that_c_promises() {
    let source = "int main(int argc, char **argv)
{
    int dashes = argv[0][0] == '/';
    for (char **word = argv + 1; *word; word++)
        if (**word == '-')
            dashes++;
    return argc == 3 && argv[2][0] == 'x' ? dashes : 9;
}
";
    let project = Project::new(&[("a.c", source)]);
    let result = project.generate("a.c");
    assert_all_covered(&result);
    assert_eq!(column(&result, "faults", "kind"), [""; 0]);
    project.assert_suites_pass(&result);
}

fn a_glob_measures_what_is_reached_through_pointers_and_linked_code() {
    let unit = "int far(void);
static int (*hook)(void);
static int hooked(void) { return 1; }
static void log_it(void) {}
void install(void) { hook = hooked; log_it(); }
int back(void) { return 2; }
int entry(void) { return far() + (hook ? hook() : 0); }
";
    let far = "int back(void);\nint far(void) { return back(); }\nint main(void) { return 0; }\n";
    let project = Project::new(&[("a.c", unit), ("far.c", far)]);
    let result = project.generate("a.c --link far.c -f entry");
    assert_eq!(measured(&result), ["back", "entry", "hooked"]);
    project.assert_suites_pass(&result);
}

fn a_glob_measures_what_its_functions_reach() {
    let project = Project::new(&[("a.c", LIBRARY), ("sign.c", SIGN)]);
    let result = project.generate("a.c sign.c -f 'get_*'");
    assert_eq!(measured(&result), ["get_half", "get_one", "halve"]);
    assert_eq!(column(&result, "units", "file"), ["a.c"]);
    assert_all_covered(&result);
    assert_eq!(called(&project.generate("a.c --fresh -f halve")), ["halve"]);
}

fn every_function_of_a_header_is_an_entry() {
    let project = Project::new(&[("sign.h", &format!("static inline {SIGN}"))]);
    let result = project.generate("sign.h");
    assert_all_covered(&result);
    project.assert_suites_pass(&result);
}

fn excluded_functions_and_files_are_not_measured() {
    let project = Project::new(&[("a.c", LIBRARY), ("vendor/sign.c", SIGN)]);
    let result =
        project.generate("a.c vendor/sign.c --exclude 'vendor/*' --exclude main --exclude 'h*'");
    assert_eq!(measured(&result), ["get_half", "get_one", "other"]);
    assert!(rows(&result, "skipped").is_empty());
}

fn linked_code_runs_but_is_not_measured() {
    let user = "int sign(int);\nint size(int x) { return sign(x) == -1 ? LOW : 2; }\n";
    let project = Project::new(&[("user.c", user), ("sign.c", SIGN)]);
    let result = project.generate("user.c --link sign.c --link user.c -- -DLOW=1");
    assert_eq!(measured(&result), ["size"]);
    assert_eq!(column(&result, "units", "linked"), [r#"["sign.c"]"#]);
    assert_all_covered(&result);
    project.assert_suites_pass(&result);
}

fn criteria_choose_the_objectives() {
    let project = Project::new(&[("sign.c", SIGN)]);
    assert_eq!(column(&project.generate("sign.c -c FC"), "objectives", "criterion"), ["function"]);
    assert_eq!(
        column(&project.generate("sign.c -c Branch"), "objectives", "criterion"),
        ["branch"; 2]
    );
}

fn public_only_forbids_white_box_tests() {
    let project =
        Project::new(&[("a.c", &format!("static {SIGN}int one(void) {{ return sign(1); }}\n"))]);
    let result = project.generate("a.c --public-only");
    assert_eq!(distinct(&result, "tests", "white_box"), ["false"]);
    assert_eq!(distinct(&result, "objectives", "status"), ["covered", "uncoverable"]);
    let unproved = project.generate("a.c --public-only --engines fuzz,concolic --fresh");
    assert_eq!(distinct(&unproved, "objectives", "status"), ["covered", "unknown"]);
}

fn a_unit_without_functions_gets_an_empty_suite() {
    let project = Project::new(&[("table.c", "const int table[] = {1, 2};\n")]);
    let result = project.generate("table.c");
    assert!(rows(&result, "objectives").is_empty());
    project.assert_suites_pass(&result);
}
