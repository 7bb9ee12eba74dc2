//! `--stub`, and assembly for another processor.

use serde_json::Value;

use crate::project::{Project, STEPS, assert_all_covered, assert_contains, column, distinct, rows};

trials![
    a_function_is_stubbed_however_it_is_defined,
    one_stub_serves_the_unit_its_headers_and_linked_code,
    a_stale_copy_is_noticed_and_a_needless_one_removed,
    proofs_heed_what_a_stubbed_body_does,
    runs_with_and_without_a_stub_share_a_folder,
    reach_and_check_take_stubs,
    stubs_that_name_nothing_are_refused,
    foreign_assembly_is_cut_out,
    proofs_heed_foreign_assembly,
    assembly_for_the_host_stays_unless_it_is_stubbed,
];

/// Its branch is dead as long as `level` is real.
const GAUGE: &str = "static int level(void) { return 1; }
int gauge(void)
{
    if (level() == 42)
        return __LINE__;
    return 0;
}
";

/// No real function here returns what its caller tests for.
const KINDS: &str = r#"#include <string.h>
#define GETTER(name) static int get_##name(void) { return 0; } int has_##name(void) { return get_##name() == 3 ? 1 : 2; }
#define LOCAL static __inline__ __attribute__((always_inline, const))
static int helper(int), listed(int), *other(void);
static int ahead(int);
static int counter;
struct ops { int (*ahead)(int); };
static const struct ops table[] = {{ahead}, {helper}};
GETTER(a) GETTER(b)
LOCAL int twice(int x) { return x & 0; }
static int helper(int x) { return x + !other(); }
static int *other(void) { return &counter; }
static int listed(int x) { return x & 0; }
static int only_for_ahead(void) { return counter++ & 0; }
static int ahead(int n)
{
#define LIMIT 9
    return n > 0 ? ahead(n - 1) : only_for_ahead();
}
#ifndef __clang_analyzer__
static long old(c, p) char c; const char *p;
#else
static long old(char c, const char *p)
#endif
{ return (c + *p) & 0; }
static int toupper(int c) { return c & 0; }
int use(int x)
{
    if (table[0].ahead(x) == LIMIT) return 1;
    if (twice(1) == 4 && twice(1) == 5) return 2;
    if (old('a', "b") == 6) return 3;
    if (listed(x) == 7) return helper(0);
    if (toupper('a') == 8) return 5;
    return __LINE__ + 100 * (int)strspn(__FILE__, "src/kind.");
}
"#;

#[track_caller]
fn assert_confirmed(project: &Project, result: &Value) {
    assert_eq!(column(result, "dropped", "reason"), [""; 0]);
    project.assert_suites_pass(result);
    for compiler in ["gcc".to_owned(), clang()] {
        let flags = "-O2 -Wall -Wno-unknown-warning-option -Wno-deprecated-non-prototype -Werror";
        project
            .shell(&format!("make -B -C chaski-out test CC={compiler} CFLAGS='{flags}'"))
            .success();
    }
}

fn clang() -> String {
    chaski_front::Toolchain::find().unwrap().clang().display().to_string()
}

fn status_of(result: &Value, text: &str) -> String {
    let found = rows(result, "objectives").iter().find(|it| it["text"] == text);
    found.unwrap_or_else(|| panic!("no `{text}` in {result:#}"))["status"].as_str().unwrap().into()
}

fn a_function_is_stubbed_however_it_is_defined() {
    let text = format!("\u{feff}{}", KINDS.replace('\n', "\r\n"));
    let project = Project::new(&[("src/kinds.c", &text)]);
    let stubs =
        ["get_?", "twice", "ahead", "old", "listed", "toupper"].map(|it| format!("--stub '{it}'"));
    let result =
        project.generate(&format!("src/kinds.c --exclude only_for_ahead {}", stubs.join(" ")));
    assert_eq!(
        distinct(&result, "objectives", "function"),
        ["has_a", "has_b", "helper", "other", "use"]
    );
    assert_all_covered(&result);
    assert_confirmed(&project, &result);
    let tests = project.read("chaski-out/test_kinds.c");
    assert_contains(tests.split("*/").next().unwrap(), "a stub replaces ahead");
    assert_contains(&tests, "), 1134);");
    assert_eq!(project.read("src/kinds.c"), text);
}

fn one_stub_serves_the_unit_its_headers_and_linked_code() {
    let project = Project::new(&[
        (
            "chaski.toml",
            "format = 1\n[project]\nstub = ['read_*']\nlink = ['far.c']\nflags = ['-I', 'my inc']\n",
        ),
        (
            "my inc/all.h",
            "#pragma once\n#include \"types.h\"\n#define PINS \"hw/pins.h\"\n#include PINS\n",
        ),
        ("my inc/types.h", "#pragma once\ntypedef int pin;\n"),
        (
            "my inc/hw/pins.h",
            "#pragma once\n#include \"../types.h\"\nstatic inline pin read_pin(int n) { return n & 0; }\n",
        ),
        ("near.h", "#include <hw/pins.h>\nint far(void), read_far(void);\n"),
        (
            "far.c",
            "#include \"near.h\"\nstatic int read_own(void) { return 1; }\nint read_far(void) { return 0; }\nint far(void) { return (read_pin(2) == 4) + (read_far() == 5) + read_own(); }\n",
        ),
        (
            "unit.c",
            "#include \"all.h\"\n#include \"near.h\"\nint near(void) { return read_pin(1) == 3 ? 1 : 0; }\nint both(void) { return far() == 2 ? 1 : 0; }\n",
        ),
    ]);
    let result = project.generate("unit.c");
    assert_all_covered(&result);
    assert_confirmed(&project, &result);
    assert_contains(&column(&result, "guesses", "owner").join(" "), "read_far read_own read_pin");
}

fn a_stale_copy_is_noticed_and_a_needless_one_removed() {
    let project = Project::new(&[("my gauge.c", GAUGE)]);
    let result = project.generate("'my gauge.c' --stub level");
    let ctest = "cmake -S chaski-out -B build && cmake --build build && ctest --test-dir build --output-on-failure";
    let commands = [&column(&result, "units", "test_command")[0], "make -C chaski-out test", ctest];
    commands.iter().for_each(|command| drop(project.shell(command).success()));
    project.write("my gauge.c", GAUGE.replace("42", "43"));
    for ran in commands.map(|command| project.shell(command)) {
        assert_ne!(ran.status, 0);
        assert_contains(&(ran.output + &ran.errors), "my gauge.c has changed");
    }
    assert_all_covered(&project.generate("'my gauge.c' --stub level --accept"));
    project.shell(commands[1]).success();

    let result = project.generate("'my gauge.c'");
    assert_eq!(status_of(&result, "level() == 43 is true"), "uncoverable");
    assert!(!project.path("chaski-out/my gauge.seams").exists());
    project.shell(commands[1]).success();
    // The proof was of another fingerprint.
    assert_all_covered(&project.generate("'my gauge.c' --stub level"));
}

fn proofs_heed_what_a_stubbed_body_does() {
    let source = "static int state, never;
        static int scale(int x) { return x > 9 ? 1 : 0; }
        static void start(void) { state = scale(10); }
        static int abs(int x) { return -1; }
        int run(int x) {
            start();
            if (state) return 1;
            if (never) return 2;
            if (abs(x) == -1) return 3;
            return scale(0);
        }";
    let project = Project::new(&[("a.c", source)]);
    let result = project
        .run(&format!("prove a.c --stub start --stub abs --format json --steps {STEPS}"))
        .json();
    let proved = rows(&result, "objectives").iter().filter(|it| it["status"] == "uncoverable");
    assert_eq!(Vec::from_iter(proved.map(|it| &it["text"])), ["never is true"]);
}

fn runs_with_and_without_a_stub_share_a_folder() {
    let project = Project::new(&[("gauge.c", &GAUGE.replace("static ", ""))]);
    let real = project.generate("gauge.c -c function,branch,statement");
    assert_eq!(status_of(&real, "level() == 42 is true"), "uncoverable");
    let stubbed = project.generate("gauge.c --stub level");
    assert_all_covered(&stubbed);
    assert_eq!(distinct(&stubbed, "tests", "function"), ["gauge"]);
    assert_ne!(column(&real, "units", "fingerprint"), column(&stubbed, "units", "fingerprint"));
    // The test that a stub's answer has led there is still in the folder, and contradicts nothing.
    project.run(&format!("prove gauge.c --steps {STEPS}")).success();
    let real = project.generate("gauge.c");
    assert_eq!(status_of(&real, "level() == 42 is true"), "uncoverable");
    project.assert_suites_pass(&real);
}

fn reach_and_check_take_stubs() {
    let project = Project::new(&[("gauge.c", GAUGE)]);
    let verdict = |arguments: &str, pointer: &str| {
        let ran = project.run(&format!("{arguments} --format json --steps {STEPS}"));
        let result: Value = serde_json::from_str(&ran.output).expect(&ran.errors);
        assert!(ran.status < 2, "{}", ran.errors);
        result.pointer(pointer).unwrap().as_str().unwrap().to_owned()
    };
    assert_eq!(verdict("reach gauge.c:5", "/verdict"), "unreachable");
    assert_eq!(verdict("reach gauge.c:5 --via 4 --stub '*' -f gauge", "/verdict"), "reached");
    let check = "check gauge.c --ensures 'result == 0'";
    assert_eq!(verdict(check, "/properties/0/verdict"), "proved");
    assert_eq!(verdict(&format!("{check} --stub level"), "/properties/0/verdict"), "refuted");
    let watch = "sh chaski-out/check.d/ensures_gauge.seams/check.sh";
    project.shell(watch).success();
    project.write("gauge.c", GAUGE.replace("42", "43"));
    assert_contains(&project.shell(watch).errors, "../gauge.c has changed");
}

fn stubs_that_name_nothing_are_refused() {
    let project = Project::new(&[("gauge.c", GAUGE)]);
    project.run("gen gauge.c --stub levle").assert_refused(&["`levle`", "did you mean `level`"]);
    project.run("prove gauge.c --stub '[a'").assert_refused(&["is not a glob"]);
    project.run("gen gauge.c --stub gauge -f gauge").assert_refused(&["both an entry point and"]);
    project.run("reach gauge.c:1 --stub level").assert_refused(&["stubbed"]);
    assert!(!project.path("chaski-out").exists());
}

const PORT: &str = r#"#define ASM __asm
#define YIELD() do { ASM volatile("dsb 0xF" ::: "memory"); \
                     ASM volatile("isb"); ASM volatile("nop"); } while (0)
#define WRAPPED(...) __asm__(__VA_ARGS__)
__attribute__((always_inline)) static inline unsigned raise_mask(void)
{
    unsigned old, new;
    __asm volatile("mrs %0, basepri\n"
#ifdef QUICK
                   "cpsid i\n"
#endif
                   "mov %1, %2" : "=r"(old), [n] "=&l"(new) : "I"(191) : "r3", "memory");
    return old;
}
static inline int call(int number)
{
    register int r0 __asm("r0") = number;
    __asm volatile("svc 1" : "+r"(r0));
    return r0;
}
static inline void *caller(void) { register void *lr __asm("lr"); return lr; }
static inline int hidden(void) { int x; WRAPPED("mrs %0, psp" : "=l"(x)); return x; }
"#;

const FIRMWARE: &str = r#"#include "port.h"
#define CHASKI_LABEL(x)
void start(void) __attribute__((naked));
__asm__(".thumb_func\n.syntax unified");
void start(void) { __asm volatile("cpsie i\n bx lr"); }
int step(int x)
{
    unsigned char zeros;
    CHASKI_LABEL(x == 77);
    YIELD();
    __asm("clz %0, %1" : "=r"(zeros) : "r"(x));
    start();
    __builtin_arm_dsb(15);
    if (zeros == 31) return 1;
    if (raise_mask() == 5) return 2;
    if (call(1) == 6) return 3;
    if (hidden() == 7) return 4;
    if (caller()) return 6;
    return __builtin_arm_rbit(x) == 8 ? 5 : 0;
}
"#;

fn foreign_assembly_is_cut_out() {
    let project = Project::new(&[("cmsis/port.h", PORT), ("step.c", FIRMWARE)]);
    for include in ["-I", "-isystem"] {
        let ran = project.run(&format!(
            "gen step.c -c branch,custom --format json --steps {STEPS} -- {include} cmsis"
        ));
        assert_contains(&ran.errors, "for another processor is cut out");
        let result = ran.json();
        assert_all_covered(&result);
        assert_eq!(distinct(&result, "objectives", "criterion"), ["branch", "custom"]);
        assert_confirmed(&project, &result);
        let guesses = column(&result, "guesses", "text").join("\n");
        assert_contains(
            &guesses,
            "`mrs basepri` gets its outputs from the stubs `chaski_asm_mrs_basepri`, ",
        );
        assert_contains(&guesses, "`isb` does nothing");
    }
}

fn proofs_heed_foreign_assembly() {
    let source = r#"static int flag, other, never;
        static void poke(void) { __asm volatile("ldr r0, =flag\n str r0, [r0]" ::: "r0"); }
        static void store(void) { __builtin_arm_strex(1, &other); }
        int run(void) {
            flag = other = 0;
            poke();
            store();
            return flag ? 1 : other ? 2 : never ? 3 : 0;
        }"#;
    let project = Project::new(&[("a.c", source)]);
    let result = project.run(&format!("prove a.c --format json --steps {STEPS}")).json();
    let proved = rows(&result, "objectives").iter().filter(|it| it["status"] == "uncoverable");
    assert_eq!(Vec::from_iter(proved.map(|it| &it["text"])), ["never is true"]);
}

fn assembly_for_the_host_stays_unless_it_is_stubbed() {
    let source = r#"static int ticks(void) { int t; __asm__("rdtsc" : "=a"(t) : : "edx"); return t; }
        int late(void) { return ticks() > 9 ? 1 : 0; }"#;
    let project = Project::new(&[("a.c", source)]);
    assert_eq!(status_of(&project.generate("a.c"), "ticks() > 9 is true"), "unknown");
    assert!(!project.path("chaski-out/a.seams").exists());
    assert_all_covered(&project.generate("a.c --stub ticks"));
}
