//! Code for another processor, and for 32-bit pointers.

use serde_json::{Value, json};

use crate::project::{Project, assert_all_covered, assert_contains, column, distinct, rows};

trials![
    the_firmware_guide_works,
    the_data_model_is_the_real_compilers,
    pointers_of_32_bits_work_in_every_engine,
    proofs_know_how_wide_a_stored_pointer_is,
    programs_run_as_they_do_with_32_bits,
    newlibs_headers_work_on_the_host,
    registers_in_the_sanitizers_shadow_are_scripted,
    what_the_host_cannot_match_is_refused,
    nothing_is_claimed_that_the_host_cannot_run,
];

const CORTEX_M: &str = "--target arm-none-eabi -- -mcpu=cortex-m4 -mthumb";

fn compile_commands(command: &str) -> String {
    json!([{"directory": ".", "file": "a.c", "command": format!("{command} -c a.c")}]).to_string()
}

fn proved(result: &Value) -> Vec<&str> {
    let all = rows(result, "objectives").iter().filter(|it| it["status"] == "uncoverable");
    all.map(|it| it["text"].as_str().unwrap()).collect()
}

fn assert_confirmed(project: &Project, result: &Value) {
    assert_eq!(column(result, "dropped", "reason"), [""; 0]);
    assert_all_covered(result);
    project.assert_suites_pass(result);
}

fn the_firmware_guide_works() {
    let guide = include_str!("../../../../docs/firmware.md");
    let block = |language: &str| {
        guide.split("```").find_map(|it| it.strip_prefix(language)?.strip_prefix('\n')).unwrap()
    };
    let files = [("uart.c", "c"), ("CMakeLists.txt", "cmake"), ("chaski.toml", "toml")];
    let project = Project::new(&files.map(|(name, language)| (name, block(language))));
    let printed = project.follow_guide(guide);
    assert_contains(&printed[1].output, "target arm-none-eabi -mcpu=cortex-m4 -mthumb");
    assert_contains(&project.read("report.html"), "Needs the interrupt between two statements.");
    let result = project.report();
    let statuses = |line: u32| {
        let here = rows(&result, "objectives").iter().filter(|it| it["line"] == line);
        let mut all = Vec::from_iter(here.map(|it| it["status"].as_str().unwrap()));
        all.sort_unstable();
        all.dedup();
        all
    };
    assert_eq!(statuses(12), ["covered", "uncoverable"]);
    assert_eq!(statuses(13), ["covered"]);
    assert_eq!(statuses(16), ["covered", "justified"]);
    project
        .shell("cmake -S chaski-out -B host && cmake --build host && ctest --test-dir host")
        .success();
}

fn the_data_model_is_the_real_compilers() {
    let source = "#include <stddef.h>
#include <stdint.h>
enum colour { red };
struct padded { char c; long long n; };
int f(char c, unsigned long n, int_fast8_t fast, unsigned k)
{
    int sum = 0;
    if (c > 127) sum++;
    if (n >> 16 >> 16) sum++;
    if (fast > 127) sum++;
    if (k % 2 == sizeof(enum colour)) sum++;
    if (k % 8 == offsetof(struct padded, n)) sum++;
#ifdef __ARM_ARCH_7EM__
    if (k % 3 == 3) sum++;
#endif
    return sum;
}
";
    let [sign, long, fast, colour, padding, core] = [
        "c > 127",
        "n >> 16 >> 16",
        "fast > 127",
        "k % 2 == sizeof(enum colour)",
        "k % 8 == offsetof(struct padded, n)",
        "k % 3 == 3",
    ];
    for (command, dead) in [
        ("cc", &[sign, fast, colour, padding][..]),
        ("cc -m32", &[sign, long, fast, colour]),
        (
            "ccache arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb --specs=nano.specs",
            &[long, padding, core],
        ),
        (
            "/elsewhere/arm-none-eabi-gcc -mcpu=cortex-m0 -fsigned-char -fno-short-enums",
            &[sign, long, colour, padding],
        ),
        ("clang --target=riscv32-unknown-elf", &[long, fast, colour, padding]),
    ] {
        let project =
            Project::new(&[("a.c", source), ("compile_commands.json", &compile_commands(command))]);
        let result = project.run("prove -p . --format json").json();
        let expected = Vec::from_iter(dead.iter().map(|it| format!("{it} is true")));
        assert_eq!(proved(&result), expected, "{command}");
    }
}

fn pointers_of_32_bits_work_in_every_engine() {
    let source = "#include <stdint.h>
struct node { struct node *next; uint16_t key; struct node *other; };
extern struct node *lookup(const char *name);
int third(const struct node *list)
{
    if (list && list->next && list->next->key == 7 && list->other == 0)
        return 1;
    return 0;
}
int tagged(struct node *node)
{
    uintptr_t bits = (uintptr_t)node | 1;
    if (((struct node *)(bits & ~(uintptr_t)1))->key == 9)
        return 1;
    return 0;
}
int low_byte(struct node *node) { return (unsigned char)(uintptr_t)node + node->key; }
int known(void)
{
    struct node *node = lookup(\"x\");
    if (node && node->key == 3)
        return 1;
    return 0;
}
";
    for engines in ["fuzz", "concolic", "constraint -f third"] {
        let project = Project::new(&[("a.c", source)]);
        assert_confirmed(
            &project,
            &project.generate(&format!("a.c --engines {engines} {CORTEX_M}")),
        );
    }
}

fn proofs_know_how_wide_a_stored_pointer_is() {
    let source = "struct pair { int *pointer; int number; };
union both { struct pair pair; unsigned long long whole; };
static int cell;
static const struct pair table[2] = {{0, 5}, {&cell, 6}};
int neighbour(struct pair *pair, int *pointer)
{
    pair->number = 1;
    pair->pointer = pointer;
    return pair->number != 1 ? 1 : 0;
}
int halves(union both *both)
{
    both->pair.pointer = 0;
    return both->whole != 0 ? 1 : 0;
}
int low_half(union both *both)
{
    both->whole = 1ull << 32;
    return both->pair.pointer == 0 ? 1 : 0;
}
int entry(unsigned i)
{
    return table[i & 1].pointer == 0 ? 1 : table[i & 1].number > 6 ? 2 : 0;
}
";
    let result = Project::new(&[("a.c", source)]).run("prove a.c --format json -- -m32").json();
    let dead = [
        "pair->number != 1 is true",
        "both->pair.pointer == 0 is false",
        "table[i & 1].number > 6 is true",
    ];
    assert_eq!(proved(&result), dead);
}

fn programs_run_as_they_do_with_32_bits() {
    let source = "#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
static int table[3] = {1, 2, 3};
static uintptr_t address = (uintptr_t)&table[2] - sizeof(int);
int main(int count, char **words)
{
    long big = strtol(\"-3000000000\", 0, 10);
    int **cell = malloc(sizeof *cell);
    printf(\"%ld %d %s\\n\", big, errno == ERANGE, words[count] ? \"more\" : \"end\");
    printf(\"%lu %lld %jd %zu %Lg\\n\", strtoul(\"-1\", 0, 0), strtoll(\"3000000000\", 0, 0),
           imaxabs(-5000000000), sizeof cell, 1.5L);
    *cell = (int *)address;
    printf(\"%d %td %d\\n\", **cell, *cell - table, !calloc(1 << 16, (1 << 16) + count));
    free(cell);
    return 0;
}
";
    let project = Project::new(&[("a.c", source)]);
    let native = project.shell("gcc -m32 -w a.c -o a && ./a").success();
    assert_contains(&native, "-2147483648 1 end");
    assert_eq!(project.run("run a.c -- -m32").success(), native);
}

fn newlibs_headers_work_on_the_host() {
    let source = "#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdint.h>
unsigned long digit(char c);
uint32_t digit(char c)
{
    assert(c != 'x');
    if (isdigit((unsigned char)c))
        return c - '0';
    errno = EINVAL;
    return UINT32_MAX;
}
";
    let project = Project::new(&[("a.c", source)]);
    let result = project.generate(&format!("a.c {CORTEX_M}"));
    assert_confirmed(&project, &result);
    assert_eq!(distinct(&result, "faults", "kind"), ["assertion-failure"]);
    assert_contains(&project.read("chaski-out/test_a.c"), "CHECK_UINT(digit('0'), 0)");
}

fn registers_in_the_sanitizers_shadow_are_scripted() {
    let source = "#define AT(address) (*(volatile unsigned *)address)
int pending(void)
{
    AT(0xe000e010) = 7;
    if (AT(0xe000ed04) & 0x400000 && AT(0x22000100) == 1 && AT(0xa0001000) == 2)
        return 1;
    return 0;
}
";
    for flags in ["", "-- -m32"] {
        let project = Project::new(&[("a.c", source)]);
        assert_confirmed(&project, &project.generate(&format!("a.c {flags}")));
    }
}

fn what_the_host_cannot_match_is_refused() {
    let source =
        "struct gap { char a; int : 0; char b; };\nint f(struct gap *g) { return g->b; }\n";
    let project = Project::new(&[("a.c", source)]);
    for (arguments, cause) in [
        ("--target msp430-none-elf", "its `int` has 16 bits"),
        ("--target arm-none-eabi -- -mbig-endian", "it is big-endian"),
        ("--target arm-none-eabi -- -fsingle-precision-constant", "`sizeof(1.0)` is 4 there"),
        ("--target arm-none-eabi -- -mcpu=z80", "z80"),
        ("--target nonsense", "nonsense"),
        (CORTEX_M, "lays out `struct gap`"),
    ] {
        let ran = project.run(&format!("prove a.c {arguments}"));
        assert_eq!(ran.status, 2, "{arguments}");
        assert_contains(&ran.errors, cause);
    }
    for (command, cause) in [("odd-none-elf-gcc", "is not installed"), ("iccarm", "--target")] {
        project.write("compile_commands.json", compile_commands(command));
        project.run("prove -p .").assert_refused(&[cause]);
    }
}

fn nothing_is_claimed_that_the_host_cannot_run() {
    let project = Project::new(&[("a.c", crate::project::SIGN), ("bin/ld", "#!/bin/sh\nexit 1\n")]);
    let chaski = env!("CARGO_BIN_EXE_chaski");
    let line = format!("chmod +x bin/ld && COMPILER_PATH=$PWD/bin '{chaski}' gen a.c {CORTEX_M}");
    project
        .shell(&line)
        .assert_refused(&["no test for arm-none-eabi can be confirmed", "--runner"]);
    assert!(!project.path("chaski-out/test_a.c").exists());
}
