//! Suites for Test-Comp. A harness of the tests' own feeds their values to the program.

use std::process::Stdio;

use crate::process::HARD;
use crate::project::{Project, assert_all_covered, assert_contains};

trials![
    the_guide_works,
    tests_are_written_as_they_are_found,
    what_makes_no_sense_is_refused,
    an_error_without_a_body_is_met_by_its_calls,
    files_of_others_stay,
    an_error_that_the_search_misses_is_not_called_dead,
    tests_hold_nothing_but_inputs,
    a_long_double_is_written_exactly,
    a_source_that_gcc_has_preprocessed_is_read,
    a_loop_gets_a_value_for_each_round,
    an_error_behind_dead_code_does_not_blame_the_budget
];

const HARNESS: &str = r#"#include <stdio.h>
#include <stdlib.h>
#define INPUT(type, name, read, format) \
    type __VERIFIER_nondet_##name(void) { read it; if (scanf(format, &it) != 1) exit(99); return it; }
INPUT(int, int, int, "%d") INPUT(char, char, char, "%hhd") INPUT(_Bool, bool, int, "%d")
INPUT(unsigned long, ulong, unsigned long, "%lu") INPUT(double, double, double, "%lf")
INPUT(long double, longdouble, long double, "%Lf")
void __VERIFIER_assume(int holds) { if (!holds) exit(3); }
"#;

fn project() -> Project {
    Project::new(&[
        ("boiler.c", include_str!("../../../../examples/competition/boiler.c")),
        ("branches.prp", include_str!("../../../../examples/competition/branches.prp")),
        ("error.prp", include_str!("../../../../examples/competition/error.prp")),
        ("harness.c", HARNESS),
    ])
}

/// The distinct exit statuses that the tests in a folder lead to.
fn endings(project: &Project, folder: &str, flag: &str) -> String {
    project
        .shell(&format!(
            r"gcc {flag} boiler.c harness.c && for test in {folder}/test-suite/test-*.xml; do
                sed -n 's/.*<input>\(.*\)<.*/\1/p' $test | ./a.out 2>/dev/null; echo $?
            done | grep -vx 3 | sort -nu | xargs"
        ))
        .success()
}

fn the_guide_works() {
    let project = project();
    project.follow_guide(include_str!("../../../../docs/test-comp.md"));
    assert_eq!(endings(&project, "branches", "-m32"), "0 2 134\n");
    assert_eq!(endings(&project, "error", "-m64"), "134\n");
    let metadata = project.read("branches/test-suite/metadata.xml");
    assert!(metadata.lines().nth(1).unwrap().starts_with("<!DOCTYPE test-metadata "));
    assert_contains(&metadata, "<architecture>32bit<");
    assert_contains(&metadata, &project.shell("sha256sum boiler.c").success()[..64]);
    assert_contains(
        &project.shell("cat error/test-suite/test-*").success(),
        "coversError=\"true\"",
    );
}

fn tests_are_written_as_they_are_found() {
    let main = "unsigned long __VERIFIER_nondet_ulong(void);\nint main(void) { return hard(__VERIFIER_nondet_ulong()); }\n";
    let project = Project::new(&[("hard.c", &format!("{HARD}{main}"))]);
    let mut command =
        project.chaski("gen hard.c --framework test-comp --engines fuzz --time 600 -j 1");
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while project.shell("grep -qs '<input>' chaski-out/test-suite/test-*.xml").status != 0 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(!project.path("chaski-out/test_hard.c").exists());
    child.kill().and_then(|()| child.wait()).unwrap();
}

fn an_error_without_a_body_is_met_by_its_calls() {
    let (project, head) =
        (project(), "int __VERIFIER_nondet_int(void);\nvoid reach_error(void);\n");
    let body = "int main(void) { if (__VERIFIER_nondet_int() == 3) CALL; return 0; }\n";
    project.write("a.c", format!("{head}{}", body.replace("CALL", "reach_error()")));
    assert_all_covered(&project.generate("a.c --property error.prp"));
    assert_contains(&project.shell("cat chaski-out/test-suite/test-*").success(), "<input>3<");
    project.write(
        "b.c",
        format!("{head}{}", body.replace("CALL", "{ void (*p)(void) = reach_error; p(); }")),
    );
    project.run("gen b.c --property error.prp").assert_refused(&["through a pointer"]);
}

fn files_of_others_stay() {
    let (project, own) = (project(), "void __VERIFIER_assume(int it) { (void)it; }\n");
    project.write("verifier_assume.c", own);
    project.write("test-suite/metadata.xml", "<other/>");
    project
        .run("gen boiler.c --property error.prp --tests .")
        .assert_refused(&["another tool's suite"]);
    assert_eq!(
        [project.read("verifier_assume.c"), project.read("test-suite/metadata.xml")],
        [own, "<other/>"]
    );
}

fn what_makes_no_sense_is_refused() {
    let project = project();
    project.write("safe.prp", "CHECK( init(main()), LTL(G valid-free) )");
    project.run("gen boiler.c --property safe.prp").assert_refused(&["safe.prp is not a property"]);
    project.run("gen boiler.c --property none.prp").assert_refused(&["cannot read none.prp"]);
    project.run("gen boiler.c harness.c --property error.prp").assert_refused(&["one source"]);
    project.run("gen boiler.c --property error.prp -c mcdc").assert_refused(&["criteria"]);
}

fn a_loop_gets_a_value_for_each_round() {
    let project = project();
    project.write(
        "boiler.c",
        "int __VERIFIER_nondet_int(void);\nvoid exit(int);\nvoid reach_error(void) { exit(7); }\n\
         int main(void)\n{\n    static int a[1200];\n    for (int i = 0; i < 1200; i++)\n        a[i] = __VERIFIER_nondet_int();\n\
         if (a[200] == 5 && a[201] == 6)\n        reach_error();\n    return 0;\n}\n",
    );
    assert_all_covered(&project.generate("boiler.c --property error.prp"));
    assert_eq!(endings(&project, "chaski-out", "-m64"), "7\n");
}

fn an_error_behind_dead_code_does_not_blame_the_budget() {
    let project = project();
    project.write(
        "a.c",
        "int __VERIFIER_nondet_int(void);\nvoid reach_error(void) {}\n\
         int main(void) { if (__VERIFIER_nondet_int() % 4 == 9) reach_error(); return 0; }\n",
    );
    let result = project.generate("a.c --property error.prp");
    assert_contains(&result["objectives"][0]["reason"].to_string(), "only from uncoverable code");
}

const HEAD: &str =
    "int __VERIFIER_nondet_int(void);\nvoid exit(int);\nvoid reach_error(void) { exit(7); }\n";

fn tests_hold_nothing_but_inputs() {
    let project = project();
    let body = r"void *malloc(__SIZE_TYPE__);
        int state, calls;
        static void check(int it) { if (it == 77) reach_error(); }
        int main(void)
        {
            if (!malloc(4) || calls++)
                reach_error();
            check(state);
            for (int left = __VERIFIER_nondet_int(); left > 1500; left--)
                if (__VERIFIER_nondet_int() == 3 + 2 * state)
                    state++;
            if (state == 3)
                reach_error();
            return 0;
        }";
    project.write("boiler.c", format!("{HEAD}{body}"));
    assert_all_covered(&project.generate("boiler.c --property error.prp -o error"));
    assert_eq!(endings(&project, "error", "-m64"), "7\n");
    let result = project.generate("boiler.c --property branches.prp");
    let objectives = result["objectives"].as_array().unwrap();
    for impossible in ["!malloc(4) is true", "calls++ is true", "it == 77 is true"] {
        let objective = objectives.iter().find(|it| it["text"] == impossible).unwrap();
        assert_ne!(objective["status"], "covered", "{impossible}");
    }
}

fn a_long_double_is_written_exactly() {
    for (value, folder) in [("0.5L", "half"), ("-0.1", "tenth")] {
        let project = project();
        let body = format!(
            "long double __VERIFIER_nondet_longdouble(void);\n\
             int main(void) {{ if (__VERIFIER_nondet_longdouble() == {value}) reach_error(); return 0; }}\n"
        );
        project.write("boiler.c", format!("{HEAD}{body}"));
        project.generate(&format!("boiler.c --property error.prp -o {folder}"));
        assert_eq!(endings(&project, folder, "-m64"), "7\n", "{value}");
    }
}

fn a_source_that_gcc_has_preprocessed_is_read() {
    let project = project();
    let body = "int main(void) { if (__VERIFIER_nondet_int() == 4) reach_error(); return 0; }\n";
    project.write("a.c", format!("#include <stdlib.h>\n{HEAD}{body}"));
    project.shell("gcc -E a.c -o a.i").success();
    assert_all_covered(&project.generate("a.i --property error.prp"));
}

fn an_error_that_the_search_misses_is_not_called_dead() {
    let project = project();
    let body = "void abort(void);\nvoid check(int holds) { if (!holds) { reach_error(); abort(); } }\n\
        int main(void)\n{\n    for (int i = 0; i < 1000000; i++)\n        __VERIFIER_nondet_int();\n\
        check(__VERIFIER_nondet_int());\n    return 0;\n}\n";
    project.write("a.c", format!("{HEAD}{body}"));
    let result = project.generate("a.c --property error.prp");
    assert_contains(&result["objectives"][0]["reason"].to_string(), "behind line 8 of `main`");
}
