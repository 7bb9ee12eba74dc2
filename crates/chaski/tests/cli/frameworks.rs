//! Tests for Unity, cmocka, GoogleTest and bare targets, built and run against the real thing.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::project::{
    Project, Ran, SIGN, assert_all_covered, assert_contains, column, rows, words,
};

trials![
    unity_runs_every_kind_of_test,
    cmocka_runs_every_kind_of_test,
    gtest_runs_every_kind_of_test,
    the_bare_runner_runs_every_kind_of_test,
    the_plain_runner_builds_under_strict_flags,
    cmake_builds_each_framework,
    a_missing_framework_has_a_stand_in,
    the_guide_works,
    a_cortex_m_runs_every_kind_of_test,
    tests_that_cannot_run_on_the_target_are_dropped,
    a_runner_that_fails_claims_nothing,
];

/// Those of cJSON's Makefile, but for `-Wc++-compat`, which the unit is meant to defy.
const STRICT: &str = "-std=c89 -fPIC -pedantic -Wall -Werror -Wstrict-prototypes -Wwrite-strings \
    -Wshadow -Winit-self -Wcast-align -Wformat=2 -Wmissing-prototypes -Wstrict-overflow=2 -Wcast-qual \
    -Wundef -Wswitch-default -Wconversion -fstack-protector-strong";

const QEMU: &str = "--target arm-none-eabi \
    --runner 'qemu-system-arm -M mps2-an386 -display none -semihosting -kernel' \
    --runner-link '--specs=rdimon.specs vectors.c -Wl,--section-start=.vectors=0'";

const VECTORS: &str = "void _start(void);\n__attribute__((section(\".vectors\"), used))\n\
    static void (*const vectors[])(void) = {(void (*)(void))0x20400000, _start};\n";

const KINDS: &str = include_str!("../frameworks/kinds.c");

const TWICE: &str =
    "int twice(int x);\nint twice(int x) { static int calls; return 2 * x + calls++; }\n";

fn unity() -> PathBuf {
    let fetched = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/unity/src");
    let folder = std::env::var_os("UNITY_DIR").map_or(fetched, Into::into);
    folder.canonicalize().expect("Unity is missing; run ./dev setup")
}

fn shell(project: &Project, line: &str) -> Ran {
    Ran::of(project.command("sh").args(["-c", line]).env("UNITY_DIR", unity()))
}

fn generate(project: &Project, arguments: &str) -> Ran {
    let mut command = project.chaski("gen --format json --steps 1500000");
    Ran::of(command.args(words(arguments)).env("UNITY_DIR", unity()))
}

fn test_command(result: &Value) -> String {
    column(result, "units", "test_command").remove(0)
}

/// What has changed, with its old and its new value, from a `gen` that finds just that.
#[track_caller]
fn change(ran: Ran) -> [String; 3] {
    assert_eq!(ran.status, 1, "{}", ran.errors);
    let result = serde_json::from_str(&ran.output).unwrap();
    ["text", "old", "new"].map(|field| column(&result, "changes", field).join(" and "))
}

/// Covers the unit with every kind of test, under strict flags with both compilers. Gives what
/// `make test` prints when one function gives another result and another crashes.
fn every_kind(framework: &str, own_words: &[&str]) -> String {
    let project = Project::new(&[("kinds.c", KINDS), ("twice.c", TWICE)]);
    let ran =
        generate(&project, &format!("kinds.c --link twice.c --framework {framework} -- {STRICT}"));
    assert!(!ran.errors.contains("stand-in"), "{}", ran.errors);
    let result = ran.json();
    assert_all_covered(&result);
    let text = project.read("chaski-out/test_kinds.c");
    let kinds = "ANSWER( CHECK_EXITS( CHECK_ABORTS( CHECK_CUT_OFF( CHECK_PRINTED( FAIL_ALLOCATION( STANDARD_INPUT( STREAM(";
    for word in kinds.split(' ').chain(own_words.iter().copied()) {
        assert_contains(&text, &format!(" {word}"));
    }
    shell(&project, &test_command(&result)).success();
    let clang = std::env::var("CHASKI_CLANG").unwrap_or("clang".into());
    let files = "chaski-out/test_kinds.c chaski-out/faults_kinds.c";
    for compiler in ["gcc", &clang] {
        shell(
            &project,
            &format!("{compiler} {STRICT} -isystem \"$UNITY_DIR\" -fsyntax-only {files}"),
        )
        .success();
    }

    let changed =
        KINDS.replace("twice(21)", "twice(22)").replace("return -1.5;", "__builtin_trap();");
    project.write("kinds.c", changed);
    let ran = shell(&project, "make -s -C chaski-out test 2>&1");
    assert_ne!(ran.status, 0, "{}", ran.output);
    let line =
        text.lines().position(|line| line.contains("level()") && line.contains("42")).unwrap() + 1;
    ran.output.replace(&format!("test_kinds.c:{line}:"), "test_kinds.c:LINE:")
}

fn unity_runs_every_kind_of_test() {
    let own = [
        "TEST_ASSERT_EQUAL_INT(42, level())",
        "TEST_ASSERT_EQUAL_STRING(",
        "TEST_ASSERT_NULL(",
        "TEST_ASSERT_EQUAL_MEMORY(",
    ];
    let output = every_kind("unity", &own);
    assert_contains(&output, "test_kinds.c:LINE:test_level_returns_42:FAIL: Expected 42 Was 44\n");
    assert_contains(&output, ":FAIL: killed by signal");
    assert_contains(&output, " Tests 2 Failures 0 Ignored");
}

fn cmocka_runs_every_kind_of_test() {
    let own = [
        "assert_int_equal(level(), 42)",
        "assert_string_equal(",
        "assert_null(",
        "assert_memory_equal(",
    ];
    let output = every_kind("cmocka", &own);
    assert_contains(
        &output,
        "[  ERROR   ] --- 0x2c != 0x2a\n[   LINE   ] --- test_kinds.c:LINE: error",
    );
    assert_contains(&output, "[  FAILED  ] test_level_returns_42");
    assert_contains(&output, " 2 FAILED TEST(S)");
}

fn gtest_runs_every_kind_of_test() {
    let output = every_kind("gtest", &["ASSERT_EQ(level(), 42)", "ASSERT_STREQ(", "ASSERT_TRUE("]);
    assert_contains(&output, "test_kinds.c:LINE: Failure");
    assert_contains(&output, "actual is level()\n    Expected equality");
    assert_contains(&output, "Which is: 44");
    assert_contains(&output, "[  FAILED  ] KindsTest.test_level_returns_42");
    assert_contains(&output, " 2 FAILED TESTS");
}

fn the_bare_runner_runs_every_kind_of_test() {
    let output = every_kind("bare", &["CHECK_INT(level(), 42)"]);
    assert_contains(
        &output,
        "FAIL test_level_returns_42\n    test_kinds.c:LINE: level() is 44, expected 42\n",
    );
    let last_start = output.lines().rfind(|line| line.starts_with("run  ")).unwrap();
    assert_contains(last_start, "test_half");
}

fn the_plain_runner_builds_under_strict_flags() {
    assert_contains(
        &every_kind("plain", &["CHECK_INT(level(), 42)"]),
        "level() is 44, expected 42",
    );
}

/// With a space in its path, a program is built by a script.
fn cmake_builds_each_framework() {
    let units = [
        ("a.c", "unity"),
        ("b.c", "cmocka"),
        ("c.c", "gtest"),
        ("d e.c", "unity"),
        ("f g.c", "gtest"),
    ];
    let project = Project::new(&units.map(|(name, _)| (name, SIGN)));
    for (name, framework) in units {
        generate(&project, &format!("'{name}' --framework {framework}")).success();
    }
    let output =
        shell(&project, "cmake -S chaski-out -B b && cmake --build b && cd b && ctest").success();
    assert_contains(&output, "100% tests passed, 0 tests failed out of 5");

    project.write("c.c", SIGN.replace("-1", "-2"));
    assert_eq!(change(generate(&project, "c.c")), ["sign(-1)", "-1", "-2"]);
    generate(&project, "c.c --accept").success();
    assert!(!project.path("chaski-out/gtest_c.cpp").exists());
}

fn a_missing_framework_has_a_stand_in() {
    let project = Project::new(&[("kinds.c", KINDS), ("twice.c", TWICE), ("sign.c", SIGN)]);
    let arguments = "kinds.c --link twice.c --framework unity";
    let mut without = project.chaski(&format!("gen --format json --steps 1500000 {arguments}"));
    let ran = Ran::of(without.env_remove("UNITY_DIR"));
    assert_contains(
        &ran.errors,
        "Unity was not found, so the tests were confirmed against a stand-in",
    );
    let result = ran.json();
    assert_all_covered(&result);
    shell(&project, &test_command(&result)).success();
    project.write("kinds.c", KINDS.replace("twice(21)", "twice(22)"));
    assert_eq!(change(Ran::of(&mut without)), ["level()", "42", "44"]);
    Ran::of(project.chaski("gen sign.c --framework unity").env("UNITY_DIR", "nowhere"))
        .assert_refused(&["UNITY_DIR is", "nowhere"]);

    let ran = generate(&project, "sign.c --framework unity -o unity --target arm-none-eabi");
    assert!(!ran.errors.contains("stand-in"), "{}", ran.errors);
    shell(&project, &test_command(&ran.json())).success();

    // The libraries are installed for this machine only.
    for framework in ["cmocka", "gtest"] {
        let ran = generate(
            &project,
            &format!("sign.c --framework {framework} -o {framework} --target arm-none-eabi"),
        );
        assert_contains(&ran.errors, "against a stand-in");
        assert_all_covered(&ran.json());
    }
}

fn the_guide_works() {
    let project = Project::new(&[("packet.c", include_str!("../../../../examples/packet.c"))]);
    project.write("chaski.toml", "format = 1\n[project]\nsteps = 500000\n");
    project.write("vendor/README", "");
    std::os::unix::fs::symlink(unity().parent().unwrap(), project.path("vendor/unity")).unwrap();
    let outputs = project.follow_guide(include_str!("../../../../docs/frameworks.md"));
    assert_contains(&outputs[0].output, " Tests 0 Failures 0 Ignored");
    assert_contains(&outputs[1].output, "-semihosting -kernel board/test_packet");
}

/// The small C library allocates its streams before `main`.
fn a_cortex_m_runs_every_kind_of_test() {
    let high = "#include <assert.h>\n#include <ctype.h>\n#include <errno.h>\n\
        int is_high(char c) { assert(c != 7); errno = 1; if (c > 127) return 1; return isdigit(c) ? 2 : 0; }\n";
    let project = Project::new(&[
        ("kinds.c", &[KINDS, high].concat()),
        ("twice.c", TWICE),
        ("vectors.c", VECTORS),
    ]);
    let arguments =
        format!("kinds.c --link twice.c {QEMU} -- -mcpu=cortex-m4 -mthumb -Os --specs=nano.specs");
    let result = generate(&project, &arguments).json();
    assert_all_covered(&result);
    let output = shell(&project, &test_command(&result)).success();
    let count =
        column(&result, "tests", "name").iter().filter(|it| it.starts_with("test_")).count();
    assert_contains(&output, &format!("{count} of {count} passed"));

    project.write("kinds.c", KINDS.replace("return -1.5;", "return -2.25;") + high);
    assert_eq!(change(generate(&project, &arguments))[1..], ["-1.5", "-2.25"]);
}

/// The runner here is this machine, on which two functions are made to fail.
fn tests_that_cannot_run_on_the_target_are_dropped() {
    let unit = "#include <stdlib.h>\n\
        int crashes(void) { return abs(-1); }\nint hangs(void) { return (int)labs(-1); }\n\
        int polls(void) { return *(volatile int *)0x40001000; }\nint works(void) { return 1; }\n";
    let board = "int abs(int x) { __builtin_trap(); }\nlong labs(long x) { for (;;); }\n";
    let project = Project::new(&[("unit.c", unit), ("board.c", board)]);
    project.write(
        "board.sh",
        "echo booting; \"$1\"; status=$?; [ $status = 0 ] && sleep 600; exit $status",
    );
    let result = generate(
        &project,
        "unit.c --runner 'sh board.sh' --runner-link board.c --runner-timeout 3 -- -fno-builtin",
    )
    .json();
    let covered = rows(&result, "objectives").iter().filter(|it| it["status"] == "covered");
    assert_eq!(Vec::from_iter(covered.map(|it| &it["function"])), ["works"]);
    let report = project.run("report").success();
    assert_contains(&report, "test_crashes_returns_1: it fails on the target: it crashed");
    assert_contains(&report, "test_hangs_returns_1: it fails on the target: ran out of time");
    assert_contains(&report, "its MAP_REGISTER needs an operating system");
}

fn a_runner_that_fails_claims_nothing() {
    let project = Project::new(&[("sign.c", SIGN)]);
    project.write("lossy.sh", "\"$1\" | grep -v probes");
    project.write("failing.sh", "\"$1\"; exit 3");
    let cases = [
        ("--runner true", "it ended before the first test"),
        ("--runner no-such-emulator", "no-such-emulator: not found"),
        ("--runner 'sleep 600; :' --runner-timeout 1", "no test began or ended for 1 s"),
        ("--runner 'while sleep 0.2; do echo waiting; done; :' --runner-timeout 1", "waiting"),
        ("--runner 'sh lossy.sh'", "output was lost"),
        ("--runner 'sh failing.sh'", "it failed, although the tests passed"),
        ("--runner true --target arm-none-eabi", "in --runner-link"),
        ("--runner true --runner-link \"'\"", "a quote is left open"),
        ("--runner true --framework unity", "use the framework `bare`"),
    ];
    for (arguments, cause) in cases {
        generate(&project, &format!("sign.c {arguments}")).assert_refused(&[cause]);
        assert!(!project.path("chaski-out/test_sign.c").exists());
    }
}
