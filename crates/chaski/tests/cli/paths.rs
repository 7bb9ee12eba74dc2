//! `chaski paths`, and the trees that `gen` stores.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::project::{Project, assert_contains, column, rows};

trials![
    a_switch_has_a_leaf_for_each_way,
    three_paths_remain_beside_overflow,
    an_endless_loop_shows_its_conjunction_and_is_cut_off,
    every_combination_of_independent_branches_is_listed,
    conditions_use_the_names_of_the_source,
    printed_conditions_and_results_mean_what_the_code_does,
    a_stubbed_function_gives_an_input,
    smt_lib_conditions_can_be_met,
    text_of_the_source_stays_text,
    limits_and_mistakes_are_told,
];

const ZERO_DIVISOR: &str = include_str!("../../../../examples/cases/zero_divisor.c");
const DOUBLED: &str = include_str!("../../../../examples/cases/doubled.c");
const ENDLESS_SUM: &str = include_str!("../../../../examples/cases/endless_sum.c");

fn paths(source: &str, options: &str) -> Value {
    Project::new(&[("a.c", source)]).run(&format!("paths a.c --format json {options}")).json()
}

fn conditions(result: &Value) -> Vec<String> {
    let mut conditions = column(result, "paths", "condition");
    conditions.sort();
    conditions
}

fn a_switch_has_a_leaf_for_each_way() {
    let result = paths(ZERO_DIVISOR, "");
    assert_eq!(
        column(&result, "paths", "result"),
        ["10", "20", "30", "division by zero on line 9"]
    );
    assert_eq!(result["paths"][1]["inputs"], json!({"selector": 1}));
    assert_eq!(result["complete"], true);

    let result = Project::new(&[("a.c", ZERO_DIVISOR)]).generate("a.c");
    let tree = &result["explorations"][0];
    assert_eq!(column(tree, "paths", "outcome"), ["returns", "returns", "returns", "fault"]);
    let mut tests = column(tree, "paths", "test");
    tests.sort();
    let mut written = column(&result, "tests", "name");
    written.sort();
    assert_eq!(tests, written);
}

fn three_paths_remain_beside_overflow() {
    let expected = [
        "__builtin_add_overflow(b, b, &(int){0})",
        "a != b + b",
        "a == b + b && a - b <= 10",
        "a == b + b && a - b > 10",
    ];
    assert_eq!(conditions(&paths(DOUBLED, "")), expected);
    let result = Project::new(&[("a.c", DOUBLED)]).generate("a.c");
    let tree = rows(&result, "explorations").iter().find(|tree| tree["function"] == "unit");
    assert_eq!(conditions(tree.unwrap()), expected);
}

fn an_endless_loop_shows_its_conjunction_and_is_cut_off() {
    let result = paths(&ENDLESS_SUM.replace("__VERIFIER_nondet_int", "n"), "--max-loop 3");
    let expected = [
        "n_1 <= 0",
        "n_1 > 0 && n_2 <= 0",
        "n_1 > 0 && n_2 > 0 && n_3 <= 0",
        "n_1 > 0 && n_2 > 0 && n_3 > 0",
    ];
    assert_eq!(column(&result, "paths", "condition"), expected);
    assert_eq!(column(&result, "paths", "outcome"), ["returns", "returns", "returns", "cut-off"]);
    assert_eq!(result["paths"][1]["inputs"], json!({"n_1": 1, "n_2": 0}));
    assert_eq!(result["complete"], false);
}

fn every_combination_of_independent_branches_is_listed() {
    let source = "int f(const char s[7]) { int m = 0;\n\
                  for (int i = 0; i < 7; i++) if (s[i] > 3 * i) m += 1 << i;\nreturn m; }\n";
    let result = paths(source, "");
    let mut results = Vec::from_iter(
        column(&result, "paths", "result").iter().map(|it| it.parse::<u32>().unwrap()),
    );
    results.sort_unstable();
    assert_eq!((results, &result["complete"]), (Vec::from_iter(0..128), &json!(true)));
    assert_eq!(rows(&paths(source, "--max-paths 5"), "paths").len(), 5);
    assert_eq!(column(&paths(source, "--max-depth 2"), "paths", "outcome"), ["cut-off"; 4]);
}

fn conditions_use_the_names_of_the_source() {
    let source = r#"
        enum mode { OFF, ON };
        struct node { struct node *next; enum mode mode; unsigned a : 3; int wide : 11; short grid[2][3]; };
        static const unsigned char weights[] = {3, 1, 4, 1, 5, 9, 2, 6};
        static const char *const words[] = {"no", "yes"};
        extern int limit;
        int poll(void);
        int shape(struct node *n) { return n->next && n->next->mode == ON && n->grid[1][2] <= 10; }
        int fields(struct node *n) { return n->a == 5 && n->wide < -300; }
        int world(const char *s) { return s[0] == '\'' && poll() >= limit; }
        int table(unsigned i, int x) { return i < 8 && x == weights[i]; }
        int real(float x) { return x * 0.5f > 2 ? 1 : 0; }
        const char *word(unsigned i) { return i < 2 ? words[i] : "a\n"; }
        const int *skip(const int *p, unsigned char n) { return p + n; }
        struct pair { int low; double high; } pair(int x) { return (struct pair){x & 15, x}; }
    "#;
    let of = |function: &str| paths(source, &format!("-f {function}"));
    for (function, condition) in [
        ("shape", "n->next != NULL && n->next->mode == ON && n->grid[1][2] <= 10"),
        ("fields", "n->a == 5 && n->wide < -300"),
        ("world", r"s[0] == '\'' && limit <= poll_1"),
        ("table", "i < 8 && x == weights[i]"),
        ("real", "x * 0.5f > 2.0f"),
    ] {
        let result = of(function);
        let path = rows(&result, "paths").iter().find(|path| path["result"] == "1");
        assert_eq!(path.unwrap()["condition"], condition);
    }
    assert_eq!(column(&of("word"), "paths", "result"), ["words[i]", r#""a\n""#]);
    assert_eq!(of("skip")["paths"][0]["result"], "p + n");
    assert_eq!(of("pair")["paths"][0]["result"], "{.low = x & 0xf, .high = (double)x}");
}

fn a_stubbed_function_gives_an_input() {
    let source = "static int twice(int x) { return x + x; }\n\
                  int f(int x) { if (twice(x) == 7) return 1; return 0; }\n";
    let project = Project::new(&[("a.c", source)]);
    let listed =
        |options| conditions(&project.run(&format!("paths a.c --format json {options}")).json());
    assert_eq!(listed("--stub 'tw*'"), ["twice_1 != 7", "twice_1 == 7"]);
    project.run("paths a.c --stub thrice").assert_refused(&["thrice"]);
    project.write("chaski.toml", "format = 1\n[project]\nstub = [\"twice\"]\n");
    assert_eq!(listed(""), ["twice_1 != 7", "twice_1 == 7"]);
}

const TYPES: [&str; 8] =
    ["int8_t", "uint8_t", "int16_t", "uint16_t", "int", "unsigned", "int64_t", "uint64_t"];

/// It has no undefined behaviour where signed arithmetic wraps.
fn random_expression(random: &mut fastrand::Rng, depth: u32) -> String {
    const CONSTANTS: [&str; 10] = [
        "0",
        "1",
        "7",
        "-3",
        "255",
        "4096",
        "0x7fffffff",
        "0x80000000u",
        "-5000000000",
        "0xf0f0f0f0f0f0f0f0u",
    ];
    if depth == 0 {
        return if random.u8(..4) == 0 {
            CONSTANTS[random.usize(..10)].into()
        } else {
            ["a", "b", "c"][random.usize(..3)].into()
        };
    }
    let (shallower, ty) = (random.u32(..depth), TYPES[random.usize(..8)]);
    let (left, right) =
        (random_expression(random, depth - 1), random_expression(random, shallower));
    match random.u8(..12) {
        0 | 1 => format!("({ty})({left})"),
        2 => format!("{}({left})", ["-", "~"][random.usize(..2)]),
        3 => format!("(({left}) >> {})", random.u8(1..31)),
        4 => format!("(({left}) >> (({right}) & 15))"),
        5 => format!("((uint64_t)({left}) << {})", random.u8(1..50)),
        6 => format!("(({left}) {} ((({right}) & 63) + 1))", ["/", "%"][random.usize(..2)]),
        7 => format!("(({left}) {} ({right}))", ["<", "==", ">="][random.usize(..3)]),
        _ => format!("(({left}) {} ({right}))", ["+", "-", "*", "&", "|", "^"][random.usize(..6)]),
    }
}

/// Each input must meet the printed condition of exactly one path, whose result is the function's.
fn printed_conditions_and_results_mean_what_the_code_does() {
    let count = std::env::var("CHASKI_PRINTED_FUNCTIONS").map_or(24, |it| it.parse().unwrap());
    for seed in 0..count {
        let random = &mut fastrand::Rng::with_seed(seed);
        let [a, b, c, result] = [(); 4].map(|()| TYPES[random.usize(..8)]);
        let mut source = format!("#include <stdint.h>\n{result} f({a} a, {b} b, {c} c) {{\n");
        for sign in ["<", "==", ">="] {
            let [left, right, value] = [2, 1, 3].map(|depth| random_expression(random, depth));
            writeln!(source, "if (({left}) {sign} ({right})) return {value};").unwrap();
        }
        source += &format!("return {}; }}\n", random_expression(random, 4));
        let project = Project::new(&[("a.c", &source)]);
        let listed = project.run("paths a.c --format json --time 20 -- -fwrapv").json();
        let mut check = format!(
            "#include <limits.h>\n{source}static int agrees({a} a, {b} b, {c} c) {{ int met = 0;\n"
        );
        let mut inputs = String::new();
        for path in rows(&listed, "paths") {
            let (condition, value) =
                (path["condition"].as_str().unwrap(), path["result"].as_str().unwrap());
            writeln!(check, "if ({condition}) met += (__int128)({value}) == f(a, b, c) ? 1 : 2;")
                .unwrap();
            let given = &path["inputs"];
            write!(inputs, "bad |= !agrees({}u, {}u, {}u);", given["a"], given["b"], given["c"])
                .unwrap();
        }
        let (least, inputs) = (u8::from(listed["complete"] == true), inputs.replace('u', "ull"));
        check += &format!(
            "return met >= {least} && met <= 1; }}\n\
             static uint64_t s = 1;\n\
             static uint64_t any(void) {{ s = s * 6364136223846793005u + 1; return (int64_t)s >> (s >> 20 & 63); }}\n\
             int main(void) {{ int bad = 0; {inputs}\n\
             for (int i = 0; i < 20000; i++) bad |= !agrees(any(), any(), any());\nreturn bad; }}\n"
        );
        project.write("check.c", &check);
        let ran = project.shell("gcc -w -fwrapv check.c && ./a.out");
        assert_eq!(ran.status, 0, "seed {seed}: {}\n{check}", ran.errors);
    }
}

fn smt_lib_conditions_can_be_met() {
    let source = "int f(int t0, double bvadd) { return t0 / 3 == 4 ? bvadd > 1 : 100 / t0; }\n";
    let project = Project::new(&[("a.c", source)]);
    let script = project.run("paths a.c --format smt2").success();
    assert_contains(&script, "(declare-const |$t0| (_ BitVec 32))");
    project.write("a.smt2", script);
    let count = rows(&paths(source, ""), "paths").len();
    assert!(count >= 3);
    assert_eq!(project.shell("\"${CHASKI_Z3:-z3}\" a.smt2").success(), "sat\n".repeat(count));
}

fn text_of_the_source_stays_text() {
    let source = "const char *f(char c) { return c == '\"' ? \"\\\"];\\033[2J&lt;\" : 0; }\n";
    let project = Project::new(&[("a \"b\".c", source)]);
    let print =
        |format: &str| project.run(&format!("paths 'a \"b\".c' --format {format}")).success();
    assert_contains(
        &print("dot"),
        r#"[label="c == '\"' (line 1)\nreturns \"\\\"];\\033[2J&amp;lt;\"\nc = 34""#,
    );
    assert_contains(&print("dot"), r#"[label="f (a \"b\".c:1)"]"#);
    assert_contains(&print("tree"), "├─ c != '\"' (line 1) → returns NULL  [c = 0]\n");
    assert_contains(&print("text"), "f has 2 paths.\n");
}

fn limits_and_mistakes_are_told() {
    let project =
        Project::new(&[("a.c", "int f(int x) { return x > 3 && x < 2; }\nvoid g(void) {}\n")]);
    project.run("paths a.c").assert_refused(&["-f", "f, g"]);
    project.run("paths a.c -f h").assert_refused(&["`h`"]);
    project.run("paths a.c -f f --max-loop 0").assert_refused(&["--max-loop"]);
    project.run("paths a.c -f f --time -1").assert_refused(&["--time"]);
    assert_contains(
        &project.run("paths a.c -f f --format tree").success(),
        "x < 2 (line 1) → infeasible",
    );
    let required = project.run("paths a.c -f f --requires x>5 --format json").json();
    assert_eq!(column(&required, "paths", "condition"), ["x > 5 && x > 3 && x >= 2"]);
    assert_eq!(project.run("paths a.c -f g --format json").json()["paths"][0]["condition"], "1");
}
