//! `chaski-cc` and `chaski replay`: the user's own suite, against the objectives of `chaski gen`.

use serde_json::Value;

use crate::project::{Project, Ran, SIGN, assert_contains, column, distinct, rows};

trials![
    included_sources_have_the_objectives_of_gen,
    builds_that_differ_share_only_like_objectives,
    no_way_of_running_or_ending_loses_a_probe,
    replays_add_up_until_a_fresh_one,
    a_build_inside_the_replay_follows_the_settings,
    cmake_takes_it_as_its_compiler,
    it_answers_as_clang_does,
    sanitizers_still_work,
    an_object_of_an_edited_source_is_left_out,
    a_command_that_fails_or_records_nothing_is_told,
];

/// Calls `sign` with a negative number if it has an argument.
const MAIN: &str = "int sign(int);
int main(int count, char **words) { (void)words; sign(count > 1 ? -1 : 1); return 0; }
";

const CALLED: &str = "sign is called";
const NEGATIVE: &str = "x < 0 is true";
const POSITIVE: &str = "x < 0 is false";

/// Runs a shell script that finds `chaski` and `chaski-cc`.
fn shell(project: &Project, script: &str) -> Ran {
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_chaski-cc")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    Ran::of(project.command("sh").args(["-ec", script]).env("PATH", path))
}

/// It must succeed, and say nothing.
#[track_caller]
pub fn build(project: &Project, script: &str) {
    let ran = shell(project, script);
    assert_eq!((ran.status, ran.errors.as_str()), (0, ""), "{}", ran.output);
}

pub fn replay(project: &Project, arguments: &str) -> Ran {
    shell(project, &format!("chaski replay --format json {arguments}"))
}

fn covered(result: &Value) -> Vec<&str> {
    let covered = rows(result, "objectives").iter().filter(|it| it["status"] == "covered");
    covered.map(|it| it["text"].as_str().unwrap()).collect()
}

fn with_sign() -> Project {
    let project = Project::new(&[("sign.c", SIGN), ("main.c", MAIN)]);
    build(&project, "chaski-cc sign.c main.c -o test");
    project
}

fn included_sources_have_the_objectives_of_gen() {
    let unit = "#include <ctype.h>
#define BOTH(a, b) ((a) && (b))
static int both(int a, int b) { return BOTH(a > 0, b > 0) ? tolower(a) : 0; }
int main(void) { int n = 0; while (n < 2) n++; /* chaski label: n + 1 > 2 */ return both(n, 0); }
";
    let test = |path: &str, call: &str| {
        format!("#define main app\n#include \"{path}\"\n#undef main\nint main(void) {{ {call}; }}")
    };
    let project = Project::new(&[
        ("my src/unit.c", unit),
        ("one.c", &test("./my src/unit.c", "both(1, 1)")),
        ("tests/two.c", &test("../my src/unit.c", "both(0, 1)")),
    ]);
    let criteria = "function,statement,branch,mcdc,mcdc-unique,loop,boundary,wm,def-use,idc,custom";
    build(
        &project,
        &format!(
            "export CHASKI_CRITERIA={criteria} CHASKI_OUT=measured
             chaski-cc -O2 one.c -o one; cd tests; chaski-cc -g two.c -o two"
        ),
    );
    let result = replay(&project, "'my src/unit.c' -- sh -c './one & tests/two; wait'").json();
    let generated = project.generate(&format!("'my src/unit.c' -c {criteria} --engines fuzz"));
    for field in ["id", "file", "function", "line", "column", "text"] {
        assert_eq!(column(&result, "objectives", field), column(&generated, "objectives", field));
    }
    let unique = rows(&result, "objectives").iter().filter(|it| it["criterion"] == "mcdc-unique");
    let statuses = Vec::from_iter(unique.map(|it| it["status"].as_str().unwrap()));
    // The pair for `a > 0` has a half in each program.
    assert_eq!(statuses, ["covered", "unknown", "unknown"]);
    assert_eq!(distinct(&result, "tests", "name"), ["one", "tests/two"]);
    assert!(project.path("measured/chaski.db").exists());
}

/// The first `x < 0` of the function has one id, whichever line it is on.
fn builds_that_differ_share_only_like_objectives() {
    let unit =
        "int sign(int x) {\n#ifdef FLIP\nif (x < 0) x = -x;\n#endif\nreturn x < 0 ? -1 : 1; }";
    let flipped = format!("#define FLIP\n#include \"sign.c\"\n{MAIN}");
    let project = Project::new(&[("sign.c", unit), ("main.c", MAIN), ("flip.c", &flipped)]);
    build(&project, "chaski-cc sign.c main.c -o test; chaski-cc flip.c -o flip");
    for command in ["sh -c './flip -; ./test'", "./flip -"] {
        let result = replay(&project, &format!("sign.c --fresh -- {command}")).json();
        assert_eq!(covered(&result), [CALLED, POSITIVE]);
        assert_eq!(column(&result, "objectives", "line"), ["1", "5", "5"]);
    }
}

fn no_way_of_running_or_ending_loses_a_probe() {
    let ways = "constructor thread child loaded reloaded moved exit crash kill destructor";
    let cases = ways.split(' ').chain(["outside"]).map(|way| format!("case {way}_: break;\n"));
    let library = format!(
        "#include \"ways.h\"\nvoid note(int way) {{ switch (way) {{\n{}}} }}\n",
        String::from_iter(cases)
    );
    let header = format!("enum {{ {}_, outside_ }};\nvoid note(int);\n", ways.replace(' ', "_, "));
    let test = r#"#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "ways.h"
int open(const char *path, int flags, ...) { abort(); }
__attribute__((constructor(0))) static void first(void) { note(constructor_); }
__attribute__((destructor)) static void last(void) { note(destructor_); }
static void *thread(void *nothing) { note(thread_); return 0; }
static void load(int way) {
    void *library = dlopen("./libways.so", RTLD_NOW);
    ((void (*)(int))dlsym(library, "note"))(way);
    dlclose(library);
}
int main(int count, char **words) {
    pthread_t other;
    switch (*words[1]) {
    case 'o': note(outside_); return 7;
    case 'e': note(exit_); _exit(0);
    case 'c': note(crash_); *(volatile int *)0 = 0;
    case 'k': note(kill_); raise(SIGKILL);
    }
    load(loaded_), load(reloaded_);
    pthread_create(&other, 0, thread, 0), pthread_join(other, 0);
    if (!fork()) note(child_), _exit(0);
    wait(0);
    if (!chdir("/")) note(moved_);
}
"#;
    let project = Project::new(&[("ways.c", &library), ("ways.h", &header), ("test.c", test)]);
    build(
        &project,
        "chaski-cc -O2 -c ways.c; ar rc libways.a ways.o; gcc -w -c test.c
         chaski-cc -shared -fPIC ways.c -o libways.so; gcc test.o libways.a -pthread -ldl -o test",
    );
    assert_eq!(
        shell(&project, "./test outside"),
        Ran { status: 7, output: "".into(), errors: "".into() }
    );
    let suite = "ulimit -c 0; for way in exit crash kill rest; do ./test $way & done; wait";
    let result = replay(&project, &format!("-- sh -c '{suite}'")).json();
    let taken = ways.split(' ').map(|way| format!("case {way}_ is taken"));
    assert_eq!(
        covered(&result),
        Vec::from_iter(["note is called".into()].into_iter().chain(taken))
    );
}

fn replays_add_up_until_a_fresh_one() {
    let project = with_sign();
    let result = replay(&project, "-- ./test").json();
    assert_eq!(distinct(&result, "objectives", "file"), ["main.c", "sign.c"]);
    assert_eq!(distinct(&result, "tests", "origin"), ["replayed"]);
    let result = replay(&project, "--exclude 'm*.c' -- ./test -").json();
    assert_eq!(covered(&result), [CALLED, NEGATIVE, POSITIVE]);
    assert_eq!(covered(&replay(&project, "sign.c --fresh -- ./test -").json()), [CALLED, NEGATIVE]);
}

fn a_build_inside_the_replay_follows_the_settings() {
    let settings = "format = 1\n[project]\nsources = ['sign.h']\ncriteria = ['branch']\n";
    let makefile = "CFLAGS = -std=c89 -pedantic -Wall -Werror -Wlogical-op -MMD
check: one two
\t./one; ./two -; echo all is well
one two: %: %.o
";
    let test = format!("#include \"../sign.h\"\n{MAIN}");
    let project = Project::new(&[
        ("chaski.toml", settings),
        ("sign.h", SIGN),
        ("tests/Makefile", makefile),
        ("tests/one.c", &test),
        ("tests/two.c", &test),
    ]);
    let ran = project.run("replay --format json -- make -j2 -C tests CC=chaski-cc");
    assert_contains(&ran.errors, "\nall is well\n");
    let result = ran.json();
    assert_eq!(covered(&result), [NEGATIVE, POSITIVE]);
    assert_eq!(distinct(&result, "objectives", "file"), ["sign.h"]);
    assert_eq!(project.read("tests/one.d"), "one.o: one.c ../sign.h\n");
}

fn cmake_takes_it_as_its_compiler() {
    let lists = "cmake_minimum_required(VERSION 3.16)
project(sign C)
include(CheckCSourceRuns)
check_c_source_runs(\"int main(void) { return 0; }\" RUNS)
if(NOT RUNS OR NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR \"not clang\")
endif()
add_compile_options(-fvisibility=hidden)
add_library(sign SHARED sign.c)
add_executable(check main.c)
target_link_libraries(check sign)
target_precompile_headers(sign PRIVATE <stdio.h>)
";
    let exported = format!("__attribute__((visibility(\"default\"))) {SIGN}");
    let project =
        Project::new(&[("CMakeLists.txt", lists), ("sign.c", &exported), ("main.c", MAIN)]);
    let suite = "cmake -B build -DCMAKE_C_COMPILER=chaski-cc && make -C build && build/check";
    let result = replay(&project, &format!("--exclude main -- sh -c '{suite}'")).json();
    assert_eq!(covered(&result), [CALLED, POSITIVE]);
    assert_eq!(distinct(&result, "units", "file"), ["main.c", "sign.c"]);
}

fn it_answers_as_clang_does() {
    let project = Project::new(&[
        ("sign.c", SIGN),
        ("main.c", MAIN),
        ("bad.c", "int f(void) { return missing; }\n"),
        ("loose.c", "int f(int x) { int unused; return x ? 1 : 2; }\n"),
        ("data.S", "#ifdef __x86_64__\n.section .note.GNU-stack\n#else\n#error\n#endif\n"),
        ("the words", "main.c 'sign.s' data.S\r\n-o \"a test\""),
    ]);
    let clang = chaski_front::Toolchain::find().unwrap().clang().display().to_string();
    for words in [
        "--version",
        "-E sign.c",
        "-MM main.c",
        "-c bad.c",
        "-c gone.c",
        "-c -Wall loose.c",
        "-c -Wall -Werror loose.c",
        "-c sign.c main.c -o both.o",
        "-include sign.c -Dsign=other -c loose.c",
        "-MD -MF - -c sign.c -o other.o",
    ] {
        let ran = |compiler: &str| shell(&project, &format!("{compiler} {words}"));
        assert_eq!(ran("chaski-cc"), ran(&clang), "{words}");
    }
    let ran = shell(&project, "chaski-cc -g -S -fconserve-stack sign.c");
    assert_contains(&ran.errors, "-fconserve-stack is dropped");
    assert_contains(&project.read("sign.s"), "\"sign.c\"");
    let ran = shell(&project, "chaski-cc --target=x86_64-freebsd -c sign.c");
    assert_contains(&ran.errors, "sign.c is compiled without probes");
    ran.success();
    build(&project, "chaski-cc '@the words'");
    assert_eq!(covered(&replay(&project, "sign.c -- './a test'").json()), [CALLED, POSITIVE]);
    shell(&project, "CHASKI_CRITERIA=twig chaski-cc -c sign.c").assert_refused(&["`twig`"]);
}

fn sanitizers_still_work() {
    let test = "#if !__has_feature(address_sanitizer)\n#error\n#endif
int cells[2];
int main(int count, char **words) { int *cell = cells; return cell[count + 1] ? 1 : 0; }
";
    let project = Project::new(&[("test.c", test)]);
    build(&project, "chaski-cc -fsanitize=address,undefined test.c -o test");
    let ran = replay(&project, "-- env ASAN_OPTIONS=symbolize=0 ./test");
    assert_contains(&ran.errors, "global-buffer-overflow");
    assert_eq!(covered(&project.report()), ["main is called"]);
}

fn an_object_of_an_edited_source_is_left_out() {
    let project = with_sign();
    project.write("sign.c", SIGN.replace("-1", "-2"));
    let ran = replay(&project, "-- ./test");
    assert_contains(&ran.errors, "sign.c has changed");
    assert_eq!(distinct(&ran.json(), "objectives", "file"), ["main.c"]);
    replay(&project, "sign.c -- ./test").assert_refused(&["out of date"]);

    build(&project, "chaski-cc sign.c main.c -o new; rm main.c");
    let result = replay(&project, "-- sh -c './test; ./new -'").json();
    assert_eq!(covered(&result), [CALLED, NEGATIVE]);
}

fn a_command_that_fails_or_records_nothing_is_told() {
    let project = with_sign();
    replay(&project, "-- true").assert_refused(&["make CC=chaski-cc"]);
    replay(&project, "-- ./absent").assert_refused(&["cannot run ./absent"]);
    replay(&project, "absent.c -- ./test").assert_refused(&["cannot read absent.c"]);
    assert!(!project.path("chaski-out").exists());

    // The inner replay could not write if the outer one held the folder.
    let ran =
        replay(&project, "sign.c -- sh -c './test; chaski replay sign.c -- ./test -; exit 9'");
    assert_eq!(ran.status, 1);
    assert_contains(&ran.errors, "exit status: 9. What it covered is recorded");
    assert_eq!(covered(&project.report()), [CALLED, NEGATIVE, POSITIVE]);
}
