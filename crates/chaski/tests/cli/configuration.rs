//! `chaski.toml`, `chaski init` and `--requires`.

use serde_json::Value;

use crate::project::{
    Project, Ran, SIGN, STEPS, assert_all_covered, assert_contains, column, distinct, rows,
};

trials![
    preconditions_and_ranges_keep_faults_away,
    requires_on_the_command_line,
    what_is_said_of_pointers_replaces_the_guesses,
    factories_set_up_and_the_users_stubs,
    assertion_macros_are_faults_or_preconditions,
    each_mistake_points_at_its_line,
    settings_are_found_from_below_and_the_command_line_wins,
    a_name_need_only_be_in_one_source_of_the_project,
    the_file_that_init_writes_changes_nothing,
];

fn configured(files: &[(&str, &str)], settings: &str) -> Project {
    let project = Project::new(files);
    project.write("chaski.toml", format!("format = 1\n{settings}\n"));
    project
}

fn unknown(result: &Value) -> Vec<&str> {
    let open = rows(result, "objectives").iter().filter(|it| it["status"] != "covered");
    open.map(|objective| objective["text"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_sound(project: &Project, result: &Value) {
    assert_eq!(column(result, "dropped", "reason"), [""; 0]);
    assert_eq!(column(result, "skipped", "reason"), [""; 0]);
    project.assert_suites_pass(result);
}

const SHARE: &str = "#define MOST 9000
typedef struct pot { int total; } pot;
int scale;
int share(const pot *pot, int parts, const int weights[static 2])
{
    if (parts > MOST) return -1;
    if (parts == 8765) return weights[1];
    return pot->total / parts / scale;
}
";

fn preconditions_and_ranges_keep_faults_away() {
    let settings = r#"[functions.share]
requires = ["pot != NULL && pot->total >= 0 // or it overflows", "scale == 3", "weights[1] == 77"]
parameters.parts = { min = 1, max = "MOST" }"#;
    let project = configured(&[("a.c", SHARE)], settings);
    let result = project.generate("a.c");
    assert_eq!(unknown(&result), ["parts > MOST is true"]);
    assert_eq!(column(&result, "faults", "kind"), [""; 0]);
    assert_contains(&project.read("chaski-out/test_a.c"), ", 77);");
    assert_sound(&project, &result);

    let free = project.generate("a.c --no-config");
    assert_contains(&column(&free, "faults", "kind").join(" "), "division-by-zero");
    assert_ne!(column(&free, "units", "fingerprint"), column(&result, "units", "fingerprint"));
}

fn requires_on_the_command_line() {
    let project = Project::new(&[("sign.c", SIGN)]);
    assert_eq!(
        unknown(&project.generate("sign.c -f 's*' --requires '-x > 1000'")),
        ["x < 0 is false"]
    );
    project.run("gen sign.c --requires x").assert_refused(&["no -f"]);
    project
        .run("gen sign.c -f sign --requires 'y > 0'")
        .assert_refused(&["--requires `y > 0`", "undeclared identifier 'y'"]);
}

fn what_is_said_of_pointers_replaces_the_guesses() {
    let source = "#include <string.h>
struct frame { unsigned char *body; int flags; unsigned short octets; };
struct state { int mode; };
int last(const struct frame *f) { return f->octets == 3 ? f->body[f->octets] : 0; }
int key(const unsigned char *bytes) { return bytes[0] == 1 ? 1 : 2; }
int name(const unsigned char *text) { return text[0] == 'a' && text[1] == 'b' ? 1 : 2; }
int mode(void *context) { int m; memcpy(&m, context, sizeof m); return m == 5 ? 1 : 2; }
int word(void *raw) { unsigned short w; memcpy(&w, raw, 2); return w == 300 ? 1 : 2; }
int first(const int *maybe) { return *maybe; }
";
    let settings = r#"[functions]
key.parameters.bytes = { count = 16 }
name.parameters.text = { string = true }
mode.parameters.context = { points-to = "struct state" }
word.parameters.raw = { points-to = "unsigned short" }
first.parameters.maybe = { nullable = true }
[types."struct frame".fields]
body = { length = "octets" }"#;
    let project = configured(&[("a.c", source)], settings);
    let result = project.generate("a.c");
    assert_all_covered(&result);
    assert_eq!(distinct(&result, "faults", "kind"), ["null-dereference", "out-of-bounds"]);
    let tests = project.read("chaski-out/test_a.c");
    for text in ["bytes[16]", "text[] = \"", ".mode = 5", "unsigned short raw"] {
        assert_contains(&tests, text);
    }
    assert_sound(&project, &result);
}

fn factories_set_up_and_the_users_stubs() {
    let header = "struct box { int magic, size; };\nstruct box *box_new(int size);\n";
    let unit = "#include \"box.h\"
int ticks(void);
static int is_ready;
void start(void) { is_ready = 1; }
int is_large(const struct box *box) { return box->size > 500 ? box->magic + is_ready + ticks() : is_ready; }
";
    let maker = "#include <stdlib.h>
#include \"box.h\"
struct box *box_new(int size) { struct box *b = malloc(sizeof *b); if (!b) abort(); b->magic = 4000; b->size = size; return b; }
int ticks(void) { return 100; }
";
    let settings = r#"[project]
sources = ["a.c"]
link = ["maker.c"]
stubs = ["fake.c"]
set-up = ["start"]
[types."struct box"]
factories = ["box_new"]"#;
    let fake = "int ticks(void) { return 20; }\n";
    let project = configured(
        &[("box.h", header), ("a.c", unit), ("maker.c", maker), ("fake.c", fake)],
        settings,
    );
    let result = project.generate("");
    assert_all_covered(&result);
    let tests = project.read("chaski-out/test_a.c");
    assert_contains(&tests, "4021");
    assert!(!tests.contains(".size ="), "{tests}");
    assert_sound(&project, &result);
    project.shell("make -C chaski-out test").success();
    project.run("gen --link fake.c").assert_refused(&["cannot call `box_new`"]);
}

fn assertion_macros_are_faults_or_preconditions() {
    let header = "void report(int line);
#define HALT_UNLESS(x) if ((x) == 0) { for (;;) {} }
#define VERIFY(what, x) do { if (__builtin_expect(!(x), 0)) report(__LINE__); } while (0)
#define POSITIVE(n) VERIFY(#n, (n) > 0)
";
    let unit = "#include \"checks.h\"
int deep(int);
int halts(int a) { HALT_UNLESS(a != 7); return a; }
int reports(int b) { POSITIVE(b); return b; }
int calls(int c) { return deep(c); }
";
    let linked = "#include \"checks.h\"\nint deep(int c) { VERIFY(\"c\", c != 9); return c; }\n";
    let project = Project::new(&[("checks.h", header), ("a.c", unit), ("deep.c", linked)]);
    let generate = |failure: &str| {
        let macros = format!(
            "HALT_UNLESS = {{ failure = '{failure}' }}\nVERIFY = {{ failure = '{failure}', argument = 2 }}"
        );
        project.write("chaski.toml", format!("format = 1\n[assertions]\n{macros}"));
        let result = project.generate("a.c --link deep.c");
        assert_sound(&project, &result);
        result
    };
    let faults = generate("fault");
    assert_all_covered(&faults);
    assert_eq!(column(&faults, "faults", "kind"), ["assertion-failure"; 3]);
    assert_eq!(column(&faults, "faults", "certain"), ["true"; 3]);
    assert_eq!(distinct(&faults, "faults", "line"), ["2", "3", "4"]);
    assert_contains(&project.shell("make -C chaski-out faults").output, "0 of 3 passed");

    let preconditions = generate("precondition");
    assert_eq!(column(&preconditions, "faults", "kind"), [""; 0]);
    assert_eq!(rows(&preconditions, "objectives").len(), rows(&faults, "objectives").len());
    let statuses = column(&preconditions, "objectives", "status");
    assert_eq!(statuses.iter().filter(|status| *status == "uncoverable").count(), 2);
    assert_eq!(unknown(&preconditions).len(), 2);

    project.write("main.c", "int deep(int);\nint main(void) { return deep(9); }\n");
    let ran = project.run("run main.c --link deep.c");
    assert_eq!(ran.status, 125);
    assert_contains(&ran.errors, "assertion failure\n --> deep.c:2\n");
}

fn each_mistake_points_at_its_line() {
    let source = "#define TWICE(x) (2 * (x))\nstruct s { char *p; int n; };\nint copy(struct s *to, unsigned size, void *any) { return 0; }\n";
    let project = Project::new(&[("a.c", source)]);
    let mistakes = [
        ("project.tme = 5", "unknown key `tme`"),
        ("project.time = 0", "above 0"),
        ("project.criteria = ['mcd']", "unknown criterion"),
        ("project.link = ['gone*.c']", "no file matches"),
        ("project.set-up = ['copy']", "takes arguments"),
        ("project.interrupts = ['*_isr']", "no source defines a function that matches `*_isr`"),
        ("project.interrupts = ['[']", "is not a glob"),
        ("functions.cpoy = {}", "did you mean `copy`?"),
        ("functions.copy.parameters.from = {}", "it has to, size, any"),
        ("functions.copy.parameters.to = { length = 'any' }", "must be an integer"),
        ("functions.copy.parameters.to = { length = 'size', count = 2 }", "only one of"),
        ("functions.copy.parameters.size = { string = true }", "not a pointer"),
        ("functions.copy.parameters.size = { min = -1 }", "unsigned"),
        ("functions.copy.parameters.size = { min = 2, max = 1 }", "above its `max`"),
        (
            "functions.copy.parameters.any = { points-to = 'struct t' }",
            "no source has a type `struct t`",
        ),
        ("functions.copy.requires = ['to->m']", "no member named 'm'"),
        ("functions.copy.requires = ['is_valid(to)']", "undeclared function"),
        ("functions.copy.requires = ['TWICE(1, 2)']", "too many arguments"),
        ("functions.copy.requires = ['size) || (1']", "not balanced"),
        ("types.'struct s'.fields.q = {}", "no field `q`"),
        ("types.'struct s'.factories = ['gone']", "no source has a function `gone`"),
        ("assertions.ASSERT = { failure = 'fault' }", "no source has a macro"),
        ("assertions.TWICE = { failure = 'fault', argument = 2 }", "no argument number 2"),
        ("oops", "expected `=`"),
    ];
    for (line, message) in mistakes {
        project.write("chaski.toml", format!("\u{feff}format = 1\r\n# é\r\n{line}\r\n"));
        project.run("gen a.c").assert_refused(&["chaski.toml:3:", line, message]);
    }
    for (text, message) in [("[project]", "format = 1"), ("format = 2\nnew = 1", "only format 1")] {
        project.write("chaski.toml", text);
        project.run("gen a.c").assert_refused(&["chaski.toml:1:", message]);
    }
    assert!(!project.path("chaski-out").exists());
}

fn settings_are_found_from_below_and_the_command_line_wins() {
    let files = [
        ("src/a.c", "#include <sign.h>\nint f(int x) { return x ? LOW : 0; }\n"),
        ("src/old.c", SIGN),
        ("inc/sign.h", "#define LOW 1\n"),
    ];
    let settings = "[project]\nsources = ['src/*.c']\nexclude = ['src/old*']\nflags = ['-Iinc']\ncriteria = ['function']\nout = 'made'";
    let project = configured(&files, settings);
    let below = |arguments: &str| {
        Ran::of(project.chaski(arguments).current_dir(project.path("src"))).json()
    };
    let result = below(&format!("gen --format json --steps {STEPS}"));
    assert_eq!(column(&result, "objectives", "file"), ["a.c"]);
    assert_eq!(below("report --format json"), result);
    project.shell("make -C made test").success();

    std::fs::rename(project.path("chaski.toml"), project.path("other.toml")).unwrap();
    let result = project.generate("--config other.toml -c branch -o elsewhere");
    assert_eq!(column(&result, "objectives", "criterion"), ["branch"; 2]);
    assert!(project.path("elsewhere/test_a.c").exists());
}

fn a_name_need_only_be_in_one_source_of_the_project() {
    let settings = "[project]\nsources = ['*.c']\n[functions.sign]\nrequires = ['x > 0']";
    let project =
        configured(&[("sign.c", SIGN), ("one.c", "int one(void) { return 1; }\n")], settings);
    assert_eq!(unknown(&project.generate("")), ["x < 0 is true"]);
    assert_all_covered(&project.generate("one.c"));
    project.write("sign.c", SIGN.replace("sign", "signum"));
    project.run("gen one.c").assert_refused(&["no source has a function `sign`"]);
}

fn the_file_that_init_writes_changes_nothing() {
    let source = "struct list { int *items; int count; };
int find(const char *name, const int *values, int count) { return *name == LETTER && count > 1 ? values[1] : 0; }
int head(const struct list *list) { return list->count > 0 ? list->items[0] : -1; }
";
    let project = Project::new(&[("it's.c", source)]);
    let arguments = r#""it's.c" -- "-DLETTER='\"'""#;
    let suite = |arguments: &str| {
        project.generate(arguments);
        project.read("chaski-out/test_it's.c")
    };
    let before = suite(arguments);
    project.run(&format!("init {arguments}")).success();
    let written = project.read("chaski.toml");
    assert_eq!(suite(""), before);

    let guesses = [
        "find.parameters.name = { string = true }",
        "find.parameters.values = { length = \"count\" }",
        "\"struct list\".fields.items = { length = \"count\" }",
    ];
    let uncommented = guesses.iter().fold(written, |text, guess| {
        assert_contains(&text, guess);
        text.replace(&format!("# {guess}"), guess)
    });
    project.write("chaski.toml", &uncommented);
    assert_eq!(suite(""), before);
    project.run(&format!("init {arguments}")).assert_refused(&["already there"]);
    assert_eq!(project.read("chaski.toml"), uncommented);
}
