//! Paths, and what stops a whole suite.

use std::fs;

use chaski_model::test::Confirm;
use chaski_suite::Error;

use crate::draft::{Given, int};
use crate::project::{Project, shell};

const ONE: &str = "int one(void) { return 1; }";

#[test]
fn odd_paths_work_in_the_include_and_in_the_command() {
    for path in ["a b/it's \\n*/$(x) é.c", "say \"hi\"/-u.c"] {
        let project = Project::at(path, ONE, "-DTEXT=\"a;b\"");
        let suite = project.accept(&[project.draft().call("one", &[]).returns(int(1))]);
        let ran = shell(
            &format!(
                "{} test_one_returns_1 other",
                suite.published.test_command.trim_end_matches(')')
            )
            .replacen("(cd", "cd", 1),
        );
        assert_eq!(
            ran.stdout,
            b"ok   test_one_returns_1\nFAIL other: no such test\n1 of 2 passed\n"
        );
    }
}

#[test]
fn a_path_that_no_include_can_name_is_an_error() {
    assert!(matches!(Project::at("a\">/u.c", ONE, "").native(), Err(Error::Unincludable { .. })));
}

#[test]
fn a_file_that_the_user_wrote_is_left_alone() {
    let project = Project::new(ONE, "");
    let [tests, faults] =
        ["test_unit.c", "faults_unit.c"].map(|name| project.tests_folder.join(name));
    let native = project.native().unwrap();
    fs::write(&faults, "/* Mine. */").unwrap();
    native.publish(&[]).unwrap();
    assert!(faults.exists());
    fs::write(&tests, "/* Mine. */").unwrap();
    assert!(matches!(native.publish(&[]), Err(Error::NotOurs { .. })));
    assert!(matches!(project.native(), Err(Error::NotOurs { .. })));
}

#[test]
fn a_missing_sanitizer_runtime_is_an_error() {
    let project = Project::new(ONE, "-resource-dir=no-such-folder");
    let test = project.draft().call("one", &[]).returns(int(1));
    assert!(matches!(project.native().unwrap().confirm(&[test]), Err(Error::NoSanitizers { .. })));
}

#[test]
fn a_unit_that_gcc_refuses_is_confirmed_by_clang_alone() {
    let project =
        Project::new("_BitInt(9) x; int one(void) { return __builtin_elementwise_abs(-1); }", "");
    project.accept(&[project.draft().call("one", &[]).returns(int(1))]);
}

#[test]
fn old_code_builds_with_a_compiler_that_has_turned_against_it() {
    let project =
        Project::new("sum(a, b) short a; { return a + later(b); } int later(b) { return b; }", "");
    let suite =
        project.confirm(&[project.draft().call("sum", &[-3, 1].map(Given::Int)).returns(int(-2))]);
    suite.has(&["CHECK_INT(sum(-3, 1), -2);", "clang diagnostic ignored \"-Wimplicit-int\""]);
}

#[test]
fn a_unit_that_does_not_link_is_an_error() {
    let project = Project::new("int nowhere(void); int f(void) { return nowhere(); }", "");
    let test = project.draft().call("f", &[]).returns(int(0));
    let error = project.native().unwrap().confirm(&[test]).unwrap_err().to_string();
    assert!(
        error.starts_with("cannot build unit.c natively") && error.contains("nowhere"),
        "{error}"
    );
}
