//! `chaski explain`, and the diagnosis of the inputs under `planted/`.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `planted: CAUSE` | The top blocker is on a line with this comment, and has this cause |
//! | `gen: ARGS` | More arguments |
//! | `config: TOML` | A line of `chaski.toml`, with a dotted key |
//!
//! Each `.inc` file beside an input is in its project as a `.c` file, which `gen` is not given.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::annotations::{self, Annotated};
use crate::project::{Project, Ran, assert_contains, column, rows};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    let planted = annotations::trials("planted", &["planted", "gen", "config"], check_planted);
    planted.into_iter().chain(commands::trials()).collect()
}

/// Enough for every engine to have its turn.
const STEPS: &str = "4000000";

/// The arguments and settings of `chaski gen`.
struct Call {
    words: Vec<String>,
    settings: Vec<String>,
}

impl Call {
    fn run(&self, project: &Project, out: &str) -> Value {
        project.write("chaski.toml", format!("format = 1\n{}\n", self.settings.join("\n")));
        Ran::of(project.chaski("gen --format json -o").arg(out).args(&self.words)).json()
    }

    /// Does what a remedy says, and no more.
    fn apply(&mut self, remedy: &Value) {
        let texts = |field| rows(remedy, field).iter().map(|it| it.as_str().unwrap().to_owned());
        for option in texts("drop_options") {
            let at = self.words.iter().position(|it| *it == option).unwrap();
            let has_value = self.words.get(at + 1).is_some_and(|it| !it.starts_with('-'));
            self.words.drain(at..=at + usize::from(has_value));
        }
        texts("drop_keys").for_each(|key| self.settings.retain(|line| !line.starts_with(&key)));
        self.words.extend(texts("options"));
        self.settings.push(remedy["toml"].as_str().unwrap().to_owned());
    }
}

fn with_status<'a>(result: &'a Value, status: &str) -> BTreeSet<&'a str> {
    let objectives = rows(result, "objectives").iter().filter(|it| it["status"] == status);
    objectives.map(|it| it["id"].as_str().unwrap()).collect()
}

fn check_planted(case: &Annotated) {
    let project = &case.project;
    project
        .shell(r#"for file in *.inc; do [ ! -e "$file" ] || mv "$file" "${file%.inc}.c"; done"#)
        .success();
    let mut words = [vec![case.name.clone()], case.words("gen")].concat();
    if !words.iter().any(|it| it == "--steps") {
        words.extend(["--steps", STEPS].map(str::to_owned));
    }
    let mut call = Call { words, settings: case.values("config").map(str::to_owned).collect() };
    let before = call.run(project, "before");
    let explanation = project.run("explain -o before --format json").json();
    let blockers = rows(&explanation, "blockers");
    let behind = Vec::from_iter(blockers.iter().flat_map(|it| column(it, "objectives", "id")));
    let unknown = with_status(&before, "unknown");
    assert!(
        behind.len() == unknown.len() && behind.iter().all(|it| unknown.contains(&**it)),
        "{explanation:#}"
    );

    let top = blockers.first().expect("NOT DEFEATED: nothing is unknown");
    let is_named =
        case.placed("planted").any(|(line, cause)| top["line"] == line && top["cause"] == cause);
    assert!(is_named && !rows(top, "evidence").is_empty(), "CAUSE MISSED: {top:#}");

    // A new folder, so that the first search does not add to the second's budget.
    call.apply(rows(top, "remedies").first().expect("REMEDY FAILED: there is none"));
    let after = call.run(project, "after");
    let share = |result: &Value| result["coverage"]["all"]["percent_of_all"].as_f64().unwrap();
    let covered = with_status(&after, "covered");
    let has_opened = column(top, "objectives", "id").iter().any(|it| covered.contains(&**it));
    assert!(
        has_opened && share(&after) > share(&before),
        "REMEDY FAILED: {top:#}\n{:#}",
        after["objectives"]
    );
    project.assert_suites_pass(&after);
}

mod commands {
    use super::*;

    trials![
        blockers_are_ranked_and_shown_with_their_source,
        a_result_that_is_passed_on_has_its_suppliers_blocker,
        a_place_shows_tests_proofs_and_blockers,
        a_place_without_objectives_is_refused,
        what_no_search_has_seen_keeps_its_reason,
        an_edited_source_is_not_quoted,
        missing_engines_come_first,
        an_overrun_by_an_invented_field_is_not_blamed_on_the_buffer,
        names_stay_text_in_a_remedy,
        factories_are_offered_until_they_are_in_force,
        a_pointer_that_is_cast_to_two_types_gets_the_right_one,
        a_blocker_that_no_option_opens_says_what_else_to_do,
    ];

    const GATES: &str = "\
static unsigned stamp(void)
{
    unsigned low;
    __asm__ volatile(\"rdtsc\" : \"=a\"(low) : : \"edx\");
    return low;
}
static int late(int x) { return x > 5 ? 1 : x < -5 ? 2 : 3; }
int gate(int x, unsigned char c)
{
    if (c > 255)
        return -1;
    if (x > 0)
        return stamp() ? late(x) : 0;
    return 0;
}
static int misses;
void miss(void) { misses++; }
int has_given_up(void)
{
    if (misses > 99)
        return 1;
    return 0;
}
";

    fn gates() -> Project {
        let project = Project::new(&[("src/a.c", GATES)]);
        project.generate("src/a.c --public-only");
        project
    }

    fn blockers_are_ranked_and_shown_with_their_source() {
        let project = gates();
        let all = project.run("explain --format json").json();
        assert_eq!(column(&all, "blockers", "line"), ["4", "20"]);
        assert_eq!(column(&all, "blockers", "cause"), ["unsupported", "object-creation"]);
        assert_eq!(column(&all, "blockers", "file"), ["src/a.c"; 2]);
        assert!(column(&all["blockers"][0], "objectives", "function").contains(&"late".to_owned()));
        let text = project.run("explain").success();
        for part in [
            "1. unsupported: in stamp",
            "4 |     __asm__",
            "\n    --stub stamp\n",
            "the variable `misses`",
        ] {
            assert_contains(&text, part);
        }
        assert_contains(
            &project.run("explain --top 1").success(),
            "--all shows 1 more blocker with 1 objective.",
        );
        assert_contains(&project.run("explain --all").success(), "in late: x < -5 is false");
        let elsewhere = project.shell(&format!(
            "cd src && '{}' explain -o ../chaski-out",
            env!("CARGO_BIN_EXE_chaski")
        ));
        assert_eq!(elsewhere.success(), text);
    }

    fn a_result_that_is_passed_on_has_its_suppliers_blocker() {
        let source = "static int uses;\nvoid use(void) { uses++; }\n\
            static int check(void)\n{\n    if (uses > 99)\n        return -7;\n    return 0;\n}\n\
            int run(int x)\n{\n    if (check() < 0)\n        return x ? 1 : 2;\n    return 0;\n}\n";
        let project = Project::new(&[("a.c", source)]);
        let result = project.generate("a.c --public-only");
        let explanation = project.run("explain --format json").json();
        assert_eq!(column(&explanation, "blockers", "text"), ["uses > 99 is true"]);
        assert_eq!(
            column(&explanation["blockers"][0], "objectives", "line"),
            ["5", "11", "12", "12"]
        );
        let last = rows(&result, "objectives").last().unwrap();
        assert_eq!(last["cause"], "object-creation");
        assert_contains(last["reason"].as_str().unwrap(), "behind line 5 of `check`");
    }

    fn a_place_shows_tests_proofs_and_blockers() {
        let project = gates();
        let line = project.run("explain a.c:20 --format json").json();
        assert_eq!(column(&line, "objectives", "status"), ["unknown", "covered"]);
        assert_eq!(
            (&line["objectives"][0]["blocker"], column(&line, "blockers", "rank")),
            (&2.into(), vec!["2".to_owned()])
        );
        let text = project.run("explain ./src/a.c:10").success();
        assert_contains(&text, "c > 255 is true\n    uncoverable: ");
        assert_contains(&text, "c > 255 is false\n    covered by test_gate");
        let file = project.run("explain src/a.c --format json").json();
        assert_eq!(
            column(&file, "objectives", "id"),
            column(&project.report(), "objectives", "id")
        );
    }

    fn a_place_without_objectives_is_refused() {
        let project = gates();
        project.run("explain src/a.c:11").assert_refused(&["no objective", "line 10 and line 12"]);
        project.run("explain b.c:1").assert_refused(&["no results for b.c"]);
        for place in ["a.c:0", "a.c:", "a.c:ten", ":3", "a.c:99999999999"] {
            project.run(&format!("explain {place}")).assert_refused(&["is not FILE:LINE"]);
        }
        project.run("explain -o nowhere").assert_refused(&["nowhere"]);
        project.write("lib/a.c", crate::project::SIGN);
        project.generate("lib/a.c");
        project.run("explain a.c:3").assert_refused(&["lib/a.c", "src/a.c"]);
    }

    fn what_no_search_has_seen_keeps_its_reason() {
        let project = Project::new(&[("a.c", crate::project::SIGN)]);
        project.run("prove a.c").success();
        let text = project.run("explain").success();
        for part in
            ["3 unknown objectives behind 1 blocker", "there is no proof", "Run `chaski gen`"]
        {
            assert_contains(&text, part);
        }
        project.generate("a.c");
        assert_contains(&project.run("explain").success(), "No objective is unknown");
    }

    fn an_edited_source_is_not_quoted() {
        let project = gates();
        project.write("src/a.c", format!("int a;\nint b;\nint c;\nint fourth;\n{GATES}"));
        let ran = project.run("explain");
        assert_contains(&ran.errors, "has changed");
        assert!(!ran.success().contains("fourth"));
    }

    fn missing_engines_come_first() {
        let source = "int f(unsigned a, unsigned b)\n{\n    if ((a * 40503u ^ a >> 7) * b == 0x1234567u && b > 99999)\n        return 1;\n    return 0;\n}\n";
        let project = Project::new(&[("a.c", source)]);
        project.run("gen a.c --engines prove,fuzz --solver none --steps 1000").success();
        let explanation = project.run("explain --format json").json();
        let remedies =
            rows(&explanation, "blockers").iter().flat_map(|it| column(it, "remedies", "options"));
        let remedies = BTreeSet::from_iter(remedies);
        assert!(
            remedies.contains(r#"["--engines","prove,fuzz,concolic,constraint"]"#),
            "{explanation:#}"
        );
        assert!(remedies.contains(r#"["--solver","z3"]"#) && !remedies.contains(r#"["-f","f"]"#));
    }

    fn an_overrun_by_an_invented_field_is_not_blamed_on_the_buffer() {
        let source = "struct cursor { unsigned at; };\nstatic int uses;\nvoid use(void) { uses++; }\n\
            int peek(const struct cursor *cursor, const int *items, unsigned count)\n{\n\
            if (count == 0 || items[cursor->at] == 0)\n    return 0;\n\
            if (uses > 99 + (int)(count % 2))\n    return 1;\nreturn 2;\n}\n";
        let project = Project::new(&[("a.c", source)]);
        let result = project.generate("a.c --public-only");
        assert_contains(&column(&result, "faults", "kind").join(" "), "out-of-bounds");
        assert_contains(
            &project.run("explain").success(),
            "Why: it depends on the variable `uses`",
        );
    }

    fn factories_are_offered_until_they_are_in_force() {
        let source = "#include <stdlib.h>\nstruct ring { int side; };\n\
            struct ring *ring_new(void) { return calloc(1, sizeof(struct ring)); }\n\
            int ring_put(struct ring *r, int c)\n{\n    int spare[2];\n\
            if (spare[r->side & 1])\n    return c > 3 ? 2 : 1;\nreturn 0;\n}\n";
        let project = Project::new(&[("a.c", source)]);
        let top = |out| {
            project.run(&format!("gen a.c --steps 1500000 -o {out}")).success();
            project.run(&format!("explain -o {out} --format json")).json()["blockers"][0].take()
        };
        let before = top("before");
        // A failed `ring_new` makes a null dereference earlier on the line.
        assert_contains(before["reason"].as_str().unwrap(), "uninitialised");
        let toml = &column(&before, "remedies", "toml")[0];
        assert_eq!(toml, "[types.\"struct ring\"]\nfactories = [\"ring_new\"]\n");
        project.write("chaski.toml", format!("format = 1\n{toml}"));
        assert_eq!(column(&top("after"), "remedies", "toml").concat(), "");
    }

    fn a_pointer_that_is_cast_to_two_types_gets_the_right_one() {
        let source = "struct job { int id; struct job *next; };\nstruct note { double a, b, c; };\n\
            static int is_blank(const void *p) { return ((const struct note *)p)->a == 0; }\n\
            int is_last(void *context)\n{\nif (is_blank(context))\n    return -1;\n\
            struct job *job = context;\nif (job->next == job)\n    return 1;\nreturn 0;\n}\n";
        let project = Project::new(&[("a.c", source)]);
        project.run("gen a.c --steps 1500000 -o before").success();
        let explanation = project.run("explain -o before --format json").json();
        let toml = &column(&explanation["blockers"][0], "remedies", "toml")[0];
        assert_contains(toml, "parameters.context.points-to = \"struct job\"");
        project.write("chaski.toml", format!("format = 1\n{toml}"));
        crate::project::assert_all_covered(&project.generate("a.c"));
    }

    fn a_blocker_that_no_option_opens_says_what_else_to_do() {
        let advice = |source, options| {
            let project = Project::new(&[("a.c", source)]);
            project.run(&format!("gen a.c --steps 1500000 {options}")).success();
            project.run("explain").success()
        };
        let counter = "int f(void) { static unsigned n; if (++n == 500) return 1; return 0; }\n";
        assert_contains(&advice(counter, ""), "Try: Move the variable `n` to file scope");
        let assembly =
            "int f(int x)\n{\n__asm__(\"rorl $3, %0\" : \"+r\"(x));\nreturn x ? 1 : 2;\n}\n";
        assert_contains(&advice(assembly, ""), "Try: Move line 3 into a function of its own");
        let seam = "int state;\nstatic void step(void) { state = 2; }\n\
            int f(void) { state = 0; step(); if (state == 2) return 1; return 0; }\n";
        let text = advice(seam, "--stub step");
        assert_contains(&text, "Try: Run the real `step`: take it out of --stub");
        assert!(!text.contains("--link") && !text.contains("Write your own"), "{text}");
    }

    fn names_stay_text_in_a_remedy() {
        let user = "#include <errno.h>\nint dial(int);\nint call(int n)\n{\n    if (dial(n) && errno == EBUSY)\n        return 1;\n    return 0;\n}\n";
        let definer = "#include <errno.h>\r\nint dial(int n)\r\n{\r\n    errno = n;\r\n    return n;\r\n}\r\n";
        let project = Project::new(&[("my code/a.c", user), ("my code/it's $HOME.c", definer)]);
        project.generate("'my code/a.c'");
        let text = project.run("explain").success();
        let pasted = text.lines().find(|it| it.starts_with("    --link")).unwrap();
        let page = project.run("report --format html").success();
        assert_contains(&page, &Value::from(pasted.trim()).to_string());
        project
            .shell(&format!(
                "'{}' gen 'my code/a.c' --steps {STEPS} {pasted}",
                env!("CARGO_BIN_EXE_chaski")
            ))
            .success();
        crate::project::assert_all_covered(&project.report());
    }
}
