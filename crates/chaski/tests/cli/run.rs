//! `chaski run`, `annotate`, `ir` and `doctor`, beyond what the files in `programs/` show.

use serde_json::Value;

use crate::project::{Project, SIGN, assert_contains, column, distinct};

trials![
    a_run_prints_and_writes_nothing_of_its_own,
    a_fault_shows_its_line,
    what_a_run_meets_is_interpreted_and_not_covered,
    a_run_and_gen_keep_each_other_s_results,
    annotate_prints_c_that_fires_the_labels_it_lists,
    ir_prints_the_unit,
    doctor_finds_the_tools,
];

const MAIN: &str =
    "int sign(int);\nint main(int count, char **words) { return sign(2 - count) + 5; }\n";

fn interpreted(result: &Value) -> Vec<String> {
    let marks = column(result, "objectives", "interpreted");
    let marked = column(result, "objectives", "text").into_iter().zip(marks);
    marked.filter(|(text, mark)| mark == "true" && text.starts_with('x')).map(|it| it.0).collect()
}

fn a_run_prints_and_writes_nothing_of_its_own() {
    let project = Project::new(&[("main.c", MAIN), ("sign.c", SIGN)]);
    let ran = project.run("run main.c --link sign.c --arg -v --arg two");
    assert_eq!((ran.status, ran.output.as_str(), ran.errors.as_str()), (4, "", ""));
    assert!(!project.path("chaski-out").exists());
}

fn a_fault_shows_its_line() {
    let source = "int main(int count, char **words)\n{\n    return 1 / (count - 1);\n}\n";
    let ran = Project::new(&[("a.c", source)]).run("run a.c");
    assert_eq!(ran.status, 125);
    assert_contains(&ran.errors, "fault: division by zero");
    assert_contains(&ran.errors, "--> a.c:3\n");
    assert_contains(&ran.errors, "3 |     return 1 / (count - 1);");
}

fn what_a_run_meets_is_interpreted_and_not_covered() {
    let project = Project::new(&[("a.c", &format!("{SIGN}{MAIN}"))]);
    assert_eq!(project.run("run a.c -o chaski-out").status, 6);
    assert_eq!(interpreted(&project.report()), ["x < 0 is false"]);
    assert_eq!(project.run("run a.c -o chaski-out -a one -a two").status, 4);
    assert_eq!(interpreted(&project.report()), ["x < 0 is true", "x < 0 is false"]);
    assert_eq!(distinct(&project.report(), "objectives", "status"), ["unknown"]);
    assert_contains(&project.run("report").success(), "0 of 4 covered (0.0%), 4 interpreted");
}

fn a_run_and_gen_keep_each_other_s_results() {
    // No test may call `main`, so only a run meets it.
    let settings = "format = 1\nfunctions.main.requires = ['0']";
    let project = Project::new(&[("a.c", &format!("{SIGN}{MAIN}")), ("chaski.toml", settings)]);
    let both = "3 of 4 covered (75.0%), 1 interpreted";
    project.generate("a.c");
    project.run("run a.c -o chaski-out");
    assert_contains(&project.run("report").success(), both);
    project.generate("a.c");
    assert_contains(&project.run("report").success(), both);
    project
        .run("run a.c -o chaski-out -- -fwrapv")
        .assert_refused(&["other code, flags or preconditions"]);
}

fn annotate_prints_c_that_fires_the_labels_it_lists() {
    let unit = "int f(int a, int b) { return a && b != sizeof \"*/\"; }\n";
    let driver = "int printf(const char *, ...), f(int, int);
        void __chaski_hit(unsigned label) { printf(\"labels: %u */\", label); }
        void __chaski_label(unsigned label, int holds) { if (holds) __chaski_hit(label); }
        int main(void) { return f(0, 0); }";
    let project = Project::new(&[("a.c", unit), ("driver.c", driver)]);
    let annotated = project.run("annotate a.c -c mcc").success();
    project.write("probed.c", &annotated);
    let fired = project.shell("gcc probed.c driver.c && ./a.out");
    let expected = format!("has the conditions (false, true); {}", fired.success());
    assert_contains(&annotated, &expected);
}

fn ir_prints_the_unit() {
    let project = Project::new(&[("a.c", "int NAME(void) { return 4321; }\n")]);
    let text = project.run("ir a.c -- -DNAME=answer").success();
    assert_contains(&text, "answer");
    assert_contains(&text, "4321");
}

fn doctor_finds_the_tools() {
    let text = Project::new(&[]).run("doctor").success();
    let tools: Vec<_> = text.lines().filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(tools, ["clang", "libclang", "sanitizers", "z3"]);
}
