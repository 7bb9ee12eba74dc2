//! Each kind of bad input gets one clear message and exit status 2.

use crate::project::{Project, Ran, SIGN, assert_all_covered, assert_contains};

trials![
    a_missing_file,
    a_folder_for_a_file,
    a_compile_error_shows_what_clang_said,
    a_bad_linked_file,
    a_missing_clang,
    a_missing_z3_matters_only_to_the_concolic_engine,
    an_unknown_function_suggests_the_nearest,
    a_unit_with_nothing_to_call,
    an_unwritable_folder,
    a_database_that_is_not_ours,
    a_report_before_any_run,
    what_is_not_built,
    values_that_make_no_sense,
    control_characters_in_a_message_are_escaped,
];

fn project() -> Project {
    Project::new(&[("sign.c", SIGN), ("broken.c", "int f(void)\n{\n    return nonesuch;\n}\n")])
}

fn a_missing_file() {
    let project = project();
    for command in ["gen", "run", "annotate", "ir"] {
        project.run(&format!("{command} gone.c")).assert_refused(&["gone.c", "No such file"]);
    }
    assert!(!project.path("chaski-out").exists());
}

fn a_folder_for_a_file() {
    Project::new(&[("src.c/sign.c", SIGN)])
        .run("gen src.c")
        .assert_refused(&["src.c", "directory"]);
}

fn a_compile_error_shows_what_clang_said() {
    project().run("gen broken.c").assert_refused(&["broken.c:3:12", "undeclared identifier"]);
    project().run("gen sign.c -- -fnonesuch").assert_refused(&["-fnonesuch"]);
}

fn a_bad_linked_file() {
    let project = project();
    project.write("twin.c", SIGN);
    project.run("gen sign.c --link gone.c").assert_refused(&["gone.c"]);
    project.run("gen sign.c --link broken.c").assert_refused(&["broken.c:3"]);
    project.run("gen sign.c --link twin.c").assert_refused(&["cannot link twin.c", "sign"]);
}

fn a_missing_clang() {
    let project = project();
    let without = |arguments| Ran::of(project.chaski(arguments).env("CHASKI_CLANG", "./nonesuch"));
    without("gen sign.c").assert_refused(&["nonesuch", "apt install clang"]);
    let doctor = without("doctor");
    assert_eq!(doctor.status, 2);
    assert_contains(&doctor.output, "apt install clang");
}

fn a_missing_z3_matters_only_to_the_concolic_engine() {
    let project = project();
    let without = |arguments| Ran::of(project.chaski(arguments).env("CHASKI_Z3", "./nonesuch"));
    without("gen sign.c").assert_refused(&["z3", "--engines fuzz"]);
    assert_all_covered(&without("gen sign.c --engines fuzz --format json").json());
    let doctor = without("doctor");
    assert_eq!(doctor.status, 2);
    assert_contains(&doctor.output, "install z3");
}

fn an_unknown_function_suggests_the_nearest() {
    let project = project();
    project.run("gen sign.c -f sign -f sing").assert_refused(&["`sing`", "did you mean `sign`?"]);
    project.run("gen sign.c -f '['").assert_refused(&["`[` is not a glob"]);
    project.write("calls.c", "int far(void);\nint near(void) { return far(); }\n");
    project.run("gen calls.c -f far").assert_refused(&["`far` is declared, but not defined"]);
}

fn a_unit_with_nothing_to_call() {
    let project = Project::new(&[("hidden.c", &format!("static {SIGN}"))]);
    project.run("gen hidden.c").assert_refused(&["no function with external linkage", "-f"]);
    project.run("gen hidden.c --exclude '*.c'").assert_refused(&["excluded"]);
    project.run("run hidden.c").assert_refused(&["no `main`"]);
}

fn an_unwritable_folder() {
    // Permissions do not stop root, but a file in the way does.
    project().run("gen sign.c -o broken.c/out").assert_refused(&["cannot write", "broken.c/out"]);
}

fn a_database_that_is_not_ours() {
    let project = project();
    project.write("chaski-out/chaski.db", "my notes\n");
    project.run("gen sign.c").assert_refused(&["chaski.db", "not a chaski database"]);
    project.run("report").assert_refused(&["chaski.db", "not a chaski database"]);
    assert_eq!(project.read("chaski-out/chaski.db"), "my notes\n");
}

fn a_report_before_any_run() {
    project().run("report").assert_refused(&["no results in chaski-out", "chaski gen"]);
}

fn what_is_not_built() {
    let project = Project::new(&[("sign.c", SIGN), ("sign.m", SIGN)]);
    project.run("gen sign.m").assert_refused(&["not a C source", "C++"]);
    project.run("gen sign.c -c paths").assert_refused(&["`paths`", "branch, decision"]);
    project
        .run("gen sign.c --engines fuzz,guess")
        .assert_refused(&["`guess`", "prove, fuzz, concolic"]);
    project.run("report --format pdf").assert_refused(&["pdf", "text, json"]);
}

fn values_that_make_no_sense() {
    for (option, value) in [("--time", "-1"), ("--time", "nan"), ("--steps", "0"), ("--jobs", "0")]
    {
        project().run(&format!("gen sign.c {option} {value}")).assert_refused(&[option, value]);
    }
}

fn control_characters_in_a_message_are_escaped() {
    let ran = project().run("gen '\x1b[2J.c'");
    ran.assert_refused(&["\\u{1b}[2J.c"]);
    assert!(!ran.errors.contains('\x1b'));
}
