//! Suites for Test-Comp. A harness of the tests' own feeds their values to the program.

use std::process::Stdio;

use crate::process::HARD;
use crate::project::{Project, assert_all_covered, assert_contains};

trials![
    the_guide_works,
    tests_are_written_as_they_are_found,
    what_makes_no_sense_is_refused,
    an_error_without_a_body_is_met_by_its_calls,
    files_of_others_stay
];

const HARNESS: &str = r#"#include <stdio.h>
#include <stdlib.h>
#define INPUT(type, name, read, format) \
    type __VERIFIER_nondet_##name(void) { read it; if (scanf(format, &it) != 1) exit(99); return it; }
INPUT(int, int, int, "%d") INPUT(char, char, char, "%hhd") INPUT(_Bool, bool, int, "%d")
INPUT(unsigned long, ulong, unsigned long, "%lu") INPUT(double, double, double, "%lf")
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
