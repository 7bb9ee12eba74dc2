//! Justifications, and what becomes of them when code changes.

use serde_json::{Value, json};

use crate::project::{Project, Ran, assert_contains, column, rows};

trials![
    the_guide_works,
    an_entry_goes_stale_with_its_function_and_can_be_renewed,
    an_entry_for_what_is_covered_is_needless,
    text_stays_text_however_the_file_is_saved,
    mistakes_are_told_and_change_nothing,
];

const GUIDE: &str = include_str!("../../../../docs/justifications.md");
const FILE: &str = "justifications.toml";
const JUSTIFY: &str = "justify guard.c:5 --reason why --author who";

fn source() -> &'static str {
    GUIDE.split("```c\n").nth(1).unwrap().split("```").next().unwrap()
}

fn justified() -> Project {
    let project = Project::new(&[("guard.c", source())]);
    project.generate("guard.c");
    project.run(JUSTIFY).success();
    project
}

fn counts(result: &Value) -> [&Value; 3] {
    ["justified", "uncoverable", "unknown"].map(|status| &result["coverage"]["all"][status])
}

fn the_guide_works() {
    let project = Project::new(&[("guard.c", source())]);
    let printed = &project.follow_guide(GUIDE)[0].output;
    assert_contains(printed, "2 of 2 covered (100%), 1 more justified (66.6% of all 3 covered)");
    assert_contains(&project.read("report.html"), "Safety team");
    let result = project.report();
    assert_eq!(
        (counts(&result), &result["blockers"]),
        ([&json!(1), &json!(0), &json!(0)], &json!([]))
    );
    let objective =
        rows(&result, "objectives").iter().find(|it| it["status"] == "justified").unwrap();
    assert_eq!(
        (&objective["text"], &objective["author"]),
        (&json!("*word != first is true"), &json!("Safety team"))
    );
    let text = project.run("report").success();
    assert_contains(&text, "Justified, and not proved (1):");
    assert_contains(
        &text,
        &format!(
            "XXH3 {}: guard.c",
            result["units"][0]["source_hashes"]["guard.c"].as_str().unwrap()
        ),
    );
    assert_contains(&project.run("explain guard.c:5").success(), "justified: Only a fault");
}

fn an_entry_goes_stale_with_its_function_and_can_be_renewed() {
    let project = justified();
    project.write(
        "guard.c",
        format!(
            "{}/* A note. */ int other(void) {{ return 1; }}\n",
            source().replace("    ", "\t")
        ),
    );
    assert_eq!(counts(&project.generate("guard.c --accept")), [1, 0, 0]);

    project.write(FILE, project.read(FILE) + "# Reviewed.\n");
    project.write("guard.c", source().replace("return -1", "return -2"));
    project.run(JUSTIFY).assert_refused(&["guard.c has changed"]);
    let ran = project.run("gen guard.c --accept --steps 2000000 --fail-under 100");
    assert_eq!(ran.status, 1);
    assert_contains(
        &ran.errors,
        "the justification of `*word != first is true` in checked is stale",
    );
    assert_eq!(counts(&project.report()), [0, 0, 1]);

    project.run("justify guard.c:5 --reason again --author other").success();
    let (result, file) = (project.report(), project.read(FILE));
    assert_eq!(
        (counts(&result), &result["warnings"]),
        ([&json!(1), &json!(0), &json!(0)], &json!([]))
    );
    assert_eq!(file.matches("[[justification]]").count(), 1);
    assert!(file.ends_with("reason = \"again\"\nauthor = \"other\"\n# Reviewed.\n"), "{file}");
}

fn an_entry_for_what_is_covered_is_needless() {
    let project = Project::new(&[("a.c", "int f(int x) { return x == 7 ? 1 : 2; }\n")]);
    project.run("prove a.c").success();
    assert_contains(
        &project.run("justify a.c:1 --only 'is true' --reason never --author who").success(),
        "x == 7 is true",
    );
    assert_eq!(counts(&project.run("prove a.c --format json").json()), [1, 0, 2]);
    let result = project.generate("a.c");
    assert_eq!(column(&result, "objectives", "status"), ["covered"; 3]);
    assert_contains(result["warnings"][0].as_str().unwrap(), "needless and may be wrong");
}

fn text_stays_text_however_the_file_is_saved() {
    let config = "format = 1\n[project]\njustifications = \"safety/why not.toml\"\n";
    let project =
        Project::new(&[("src/guard.c", source()), ("chaski.toml", config), ("safety/.keep", "")]);
    project.generate("src/guard.c");
    let reason = "\"\"\"\n[[justification]] </script> \\ é '";
    let mut justify = project.chaski("justify guard.c:5 --author who --reason");
    Ran::of(justify.arg(reason).current_dir(project.path("src"))).success();
    let file = project.read("safety/why not.toml");
    assert_contains(&file, "file = \"../src/guard.c\"");
    let stored = |result: Value| {
        rows(&result, "objectives")
            .iter()
            .find(|it| it["status"] == "justified")
            .map(|it| it["reason"].clone())
    };
    assert_eq!(stored(project.report()), Some(json!(reason)));
    project.write("safety/why not.toml", format!("\u{feff}{}", file.replace('\n', "\r\n")));
    assert_eq!(stored(project.report()), Some(json!(reason)));
}

fn mistakes_are_told_and_change_nothing() {
    let project = justified();
    let good = project.read(FILE);
    project
        .run("justify guard.c:1 --reason why --author who")
        .assert_refused(&["no unknown objective"]);
    project.run("justify guard.c --reason why --author who").assert_refused(&["a line"]);
    project
        .run("justify guard.c:5 --reason ' ' --author who")
        .assert_refused(&["--reason", "empty"]);
    assert_eq!(project.read(FILE), good);
    for (bad, words) in [
        (
            good.replace("\"who\"", "\"\"").into_bytes(),
            "justifications.toml:12: a justification needs a reason and an author",
        ),
        (good.replace("author", "autor").into_bytes(), "`autor`"),
        (good.replace("format = 1", "format = 2").into_bytes(), "format = 1"),
        ([good.as_bytes(), b"# \xe9\n"].concat(), "justifications.toml:13: this is not UTF-8"),
    ] {
        project.write(FILE, &bad);
        for command in ["gen guard.c", "report", JUSTIFY] {
            project.run(command).assert_refused(&[words]);
        }
        assert_eq!(std::fs::read(project.path(FILE)).unwrap(), bad);
    }
}
