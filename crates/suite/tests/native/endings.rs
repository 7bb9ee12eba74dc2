//! Only what really happens is confirmed: returns, exits, aborts and faults.

use chaski_model::case::Form;
use chaski_model::fault::FaultKind;
use chaski_model::test::{Ending, Verdict};

use crate::draft::{Given, int, to};
use crate::project::{Project, shell};

const LEAVER: &str = "#include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int leave(int how) {
        printf(\"how %d\\n\", how);
        fputs(\"ok   noise\\n\", stderr);
        if (how == 1) exit(0);
        if (how == 2) _exit(3);
        if (how == 3) abort();
        return how;
    }";

#[test]
fn a_test_must_end_as_it_says() {
    let project = Project::new(LEAVER, "");
    let test = |how: i128, ending| {
        let mut draft = project.draft();
        draft.test.printed = Some(format!("how {how}\n").into_bytes());
        draft.call("leave", &[Given::Int(how)]).ends(ending)
    };
    let mut misprint = test(0, Ending::Returns);
    misprint.printed = Some(b"how 0".to_vec());
    let suite = project.confirm(&[
        test(0, Ending::Returns),
        test(1, Ending::Exits(0)),
        test(2, Ending::Exits(3)),
        test(3, Ending::Aborts),
        test(1, Ending::Returns),
        test(2, Ending::Exits(4)),
        test(0, Ending::Aborts),
        test(3, Ending::Exits(0)),
        project.draft().call("leave", &[Given::Int(5)]).returns(int(6)),
        misprint,
    ]);
    let expected = [
        "exited with status 0",
        "the exit status is 3, expected 4",
        "leave(0) returned",
        "killed by signal 6",
        "leave(5) is 5, expected 6",
        "expected \"how 0\"",
    ];
    assert_eq!(suite.reasons().len(), expected.len(), "{:?}", suite.reasons());
    for (reason, expected) in suite.reasons().iter().zip(expected) {
        assert!(reason.ends_with(expected), "{reason}");
    }
    let ran = shell(&suite.published.test_command);
    assert_eq!(
        String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()),
        "ok   test_leave_prints\nok   test_leave_exits_with_0\nok   test_leave_exits_with_3\n\
         ok   test_leave_aborts\n4 of 4 passed\n"
    );
    assert!(ran.status.success());
}

#[test]
fn a_reproducer_must_fail_by_its_own_fault() {
    let project = Project::new(
        "#include <assert.h>
        #include <stdlib.h>
        int divide(int a, int b) { return a / b; }
        int peek(const char *p, int i) { return p[i]; }
        void drop(char *p, int twice) { free(p); if (twice) free(p); }
        void insist(int x) { assert(x); }
        void spin(volatile int x) { while (x) continue; }
        int hoard(unsigned long size) { return malloc(size) != 0; }",
        "",
    );
    let scalars = |name, values: &[i128], kind| {
        let given: Vec<_> = values.iter().copied().map(Given::Int).collect();
        project.draft().call(name, &given).faults(kind)
    };
    let buffer = |name, bytes: &[u8], form, second, kind| {
        let mut draft = project.draft();
        let object = draft.object(project.unit.character, form, bytes);
        draft.edit(object).on_heap = name == "drop";
        draft.call(name, &[to(object), Given::Int(second)]).faults(kind)
    };
    let suite = project.confirm(&[
        scalars("divide", &[1, 0], FaultKind::DivisionByZero),
        scalars("divide", &[i32::MIN.into(), -1], FaultKind::SignedOverflow),
        scalars("insist", &[0], FaultKind::AssertionFailure),
        scalars("spin", &[1], FaultKind::EndlessLoop),
        buffer("peek", b"", Form::Sized, 0, FaultKind::OutOfBounds),
        buffer("peek", b"", Form::Sized, -1, FaultKind::OutOfBounds),
        buffer("peek", b"\x01", Form::Sized, 1, FaultKind::OutOfBounds),
        buffer("peek", b"abc", Form::Sized, 3, FaultKind::OutOfBounds),
        buffer("peek", b"abc\0", Form::Text, 4, FaultKind::OutOfBounds),
        buffer("peek", &[0; 100_000], Form::Sized, 100_000, FaultKind::OutOfBounds),
        buffer("drop", b"a\0", Form::Text, 1, FaultKind::DoubleFree),
        project.draft().call("hoard", &[Given::Int(1 << 60)]).returns(int(0)),
        project.draft().call("hoard", &[Given::Int(1)]).returns(int(1)),
        scalars("divide", &[1, 1], FaultKind::DivisionByZero),
        scalars("divide", &[1, 0], FaultKind::InvalidShift),
    ]);
    assert_eq!(
        suite.reasons(),
        [
            "fault_divide_division_by_zero_2: the sanitizers saw no division by zero",
            "fault_divide_invalid_shift: instead of invalid shift, the native run showed: \
             runtime error: division by zero"
        ]
    );
    assert!(matches!(&suite.verdicts[0], Verdict::Confirmed { labels, .. } if labels.len() == 1));
    let ran = shell(suite.published.faults_command.as_ref().unwrap());
    assert!(!ran.status.success() && ran.stdout.ends_with(b"0 of 11 passed\n"), "{ran:?}");

    project.native().unwrap().publish(&[]).unwrap();
    assert!(!suite.published.faults_file.unwrap().exists());
    assert_eq!(shell(&suite.published.test_command).stdout, b"0 of 0 passed\n");
}

#[test]
fn a_test_that_only_one_compiler_accepts_is_rejected_alone() {
    let project = Project::new(
        "int absent(void);
        int call(int (*f)(void)) { return f != 0; }
        __attribute__((deprecated, warn_unused_result)) int old(void) { return 1; }
        #ifdef __clang__
        int which(void) { return 1; }
        int only(void) { return 1; }
        #else
        int which(void) { return 2; }
        #endif
        int (*keep)(void) = __builtin_choose_expr(0, absent, 0);",
        "",
    );
    let absent = Given::Pointer(chaski_model::case::Pointer::Function(project.function("absent")));
    let suite = project.confirm(&[
        project.draft().call("old", &[]).ends(Ending::Returns),
        project.draft().call("which", &[]).returns(int(1)),
        project.draft().call("only", &[]).returns(int(1)),
        project.draft().call("call", &[absent]).returns(int(1)),
    ]);
    let [which, only, call] = suite.reasons()[..] else { panic!("{:?}", suite.reasons()) };
    assert!(which.ends_with("with gcc -O2: which() is 2, expected 1"), "{which}");
    assert!(only.contains("implicit declaration"), "{only}");
    assert!(call.contains("undefined reference to `absent'"), "{call}");
    suite.has(&[
        "GCC diagnostic ignored \"-Wunused-result\"",
        "clang diagnostic ignored \"-Wdeprecated",
    ]);
}
