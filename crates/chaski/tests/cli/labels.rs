//! The user's own objectives: labels in the source, and labels and partitions in `chaski.toml`.

use serde_json::Value;

use crate::project::{Project, assert_all_covered, column, rows};

trials![
    ltest_labels_in_each_of_their_forms,
    a_label_brings_no_fault_of_its_own,
    configured_labels_survive_edits_and_renaming,
    partitions_come_from_types_or_the_configuration,
    too_many_combinations_are_reported,
    each_mistake_names_its_file_and_line,
];

#[track_caller]
fn assert_sound(project: &Project, result: &Value) {
    for (list, field) in [("dropped", "reason"), ("skipped", "reason"), ("faults", "kind")] {
        assert_eq!(column(result, list, field), [""; 0], "{list}");
    }
    project.assert_suites_pass(result);
}

fn texts(result: &Value) -> Vec<String> {
    let mut texts = column(result, "objectives", "text");
    texts.sort();
    texts
}

fn ltest_labels_in_each_of_their_forms() {
    let heads = [
        "",
        "#define pc_label(...)",
        "#define pc_label(cond, id...) do { if (cond) {} } while (0)",
        "void pc_label(int, int, const char *);",
        "extern unsigned pc_label(int condition, ...);",
        "static void pc_label(int holds, int id, const char *tag) {}",
    ];
    for head in heads {
        let text = format!(
            "{head}\nint f(int a, int b)\n{{\n    pc_label(a == 4242 && b < a, 1, \"MCC\");\n    \
             if (b) pc_label(b == -77, 2, \"WM\"); else a = 0;\n    return a;\n}}\n"
        );
        let project = Project::new(&[("a.c", &text)]);
        let result = project.generate("a.c -c custom");
        assert_eq!(
            texts(&result),
            ["a == 4242 && b < a holds at label 1, \"MCC\"", "b == -77 holds at label 2, \"WM\""],
            "{head}"
        );
        assert_all_covered(&result);
        assert_sound(&project, &result);
    }
}

fn a_label_brings_no_fault_of_its_own() {
    let text = "struct s { int n; };
int f(struct s *p, int a, int b, double d)
{
    // chaski label: p->n > 0
    // chaski label: a / b > 1
    // chaski label: a + b > 0
    // chaski label: a << b == 64
    // chaski label: (short)d == 3
    return p->n;
}
";
    let project = Project::new(&[("a.c", text)]);
    let result = project.generate("a.c -c custom");
    assert_eq!(rows(&result, "objectives").len(), 5);
    assert_all_covered(&result);
    assert_sound(&project, &result);
}

const PROGRAM: &str = "#define TOP 900
int sensor(void);
int clamp(int x, const char *name)
{
    int seen = sensor();
    if (x > TOP)
        return TOP;
    return x > seen;
}
int main(void) { return clamp(1, 0); }
";

fn configured(settings: &str) -> Project {
    Project::new(&[("a.c", PROGRAM), ("chaski.toml", &format!("format = 1\n{settings}\n"))])
}

fn configured_labels_survive_edits_and_renaming() {
    let project = configured(
        r#"[functions]
clamp.labels = [{ name = "edge */", when = "x == TOP" }, { when = "seen == 4321", before = "return TOP" }]
main.labels = [{ when = "1" }]"#,
    );
    let result = project.generate("a.c -c custom");
    assert_eq!(
        texts(&result),
        ["1 holds", "seen == 4321 holds", "x == TOP holds at label \"edge */\""]
    );
    assert_all_covered(&result);
    assert_sound(&project, &result);

    project
        .write("a.c", format!("\n\n{}", PROGRAM.replace("return TOP", "return /* most */\nTOP")));
    let edited = project.generate("a.c -c custom");
    assert_eq!(column(&edited, "objectives", "id"), column(&result, "objectives", "id"));
    assert_all_covered(&edited);
}

fn partitions_come_from_types_or_the_configuration() {
    let result = configured("").generate("a.c -c idc");
    assert_eq!(rows(&result, "objectives").len(), 5 * 2);
    assert_all_covered(&result);

    let classes = "[functions.clamp.parameters]\nx.partition = [\"x < TOP\", \"x - 1 == TOP\"]";
    let project = configured(classes);
    let result = project.generate("a.c -c idc");
    assert_eq!(texts(&result)[0], "clamp is called when x - 1 == TOP, name is not null");
    assert_eq!(rows(&result, "objectives").len(), 2 * 2);
    assert_all_covered(&result);
    assert_sound(&project, &result);

    for left_out in ["name.partition = []", "name.nullable = false"] {
        let result = configured(&format!("{classes}\n{left_out}")).generate("a.c -c idc");
        assert_eq!(
            texts(&result),
            ["clamp is called when x - 1 == TOP", "clamp is called when x < TOP"]
        );
    }
}

fn too_many_combinations_are_reported() {
    let project = Project::new(&[("a.c", "int f(int a, int b, int c, int d) { return 0; }")]);
    let result = project.generate("a.c -c idc");
    let open = rows(&result, "objectives").iter().filter(|it| it["status"] != "covered");
    assert_eq!(
        Vec::from_iter(open.map(|it| &it["text"])),
        ["f has more than 256 combinations of inputs"]
    );
    assert_eq!(rows(&result, "objectives").len(), 4 * 5 + 1);
}

fn each_mistake_names_its_file_and_line() {
    let mistakes = [
        (r#"clamp.labels = [{ when = "x++" }]"#, "must have no effect"),
        (r#"clamp.labels = [{ when = "seen" }]"#, "undeclared identifier 'seen'"),
        (r#"clamp.labels = [{ when = "x", before = "return" }]"#, "on lines 7, 8"),
        (r#"clamp.labels = [{ when = "x", before = "x > TOP" }]"#, "no statement of `clamp`"),
        (r#"clamp.labels = [{ name = "x" }]"#, "`when`"),
        (r#"clump.labels = [{ when = "x" }]"#, "did you mean `clamp`?"),
        (r#"sensor.labels = [{ when = "1" }]"#, "no source defines `sensor`"),
        (r#"clamp.parameters.y.partition = ["y"]"#, "no parameter `y`"),
        (r#"clamp.parameters.x.partition = ["sensor()"]"#, "the class `sensor()` calls `sensor`"),
    ];
    for (line, words) in mistakes {
        let ran = configured(&format!("[functions]\n{line}")).run("gen a.c -c custom,idc");
        ran.assert_refused(&["chaski.toml:3:", words]);
    }
    let project =
        Project::new(&[("a.c", "int f(int x)\n{\n    return /* chaski label: x */ x;\n}\n")]);
    project.run("gen a.c -c custom").assert_refused(&["a.c:3:12", "where no statement can stand"]);
}
