//! Inputs that are too long to interpret: what a later run keeps, and what makes no test.

use crate::project::{Project, assert_all_covered, assert_contains, column, rows};

trials![
    a_second_run_keeps_a_long_test_until_a_short_one_will_do,
    a_long_run_that_makes_no_test_leaves_a_reason,
    what_cannot_be_modelled_is_not_run_unseen,
    what_differs_between_builds_makes_no_long_test,
    a_long_input_is_hardly_longer_than_it_must_be,
];

const SOLVE: &str = "gen --format json --engines constraint --steps 20000000 a.c";

/// Too little to find anything new.
const IDLE: &str = "gen --format json --engines fuzz --steps 1 a.c";

fn counter(goal: u32, then: &str) -> String {
    format!(
        "long count(int rounds)
{{
    long level = 0;
    for (; rounds > 0; rounds--)
        level++;
    if (level == {goal}) {{
        {then}
    }}
    return 0;
}}
"
    )
}

fn a_second_run_keeps_a_long_test_until_a_short_one_will_do() {
    let project = Project::new(&[("a.c", &counter(20_000_000, "return level + 1;"))]);
    let first = project.run(SOLVE).json();
    assert_all_covered(&first);
    let path = "chaski-out/test_a.c";
    let text = project.read(path);
    assert_contains(&text, "CHECK_INT(count(20000000), 20000001);");

    assert_all_covered(&project.run(IDLE).json());
    assert_eq!(project.read(path), text);

    project.write("a.c", counter(20_000_000, "return level + 2;"));
    assert_all_covered(&project.run(&format!("{IDLE} --accept")).json());
    assert_contains(&project.read(path), "CHECK_INT(count(20000000), 20000002);");

    project.write("a.c", counter(20, "return level;"));
    assert_all_covered(&project.run(&format!("{SOLVE} --accept")).json());
    assert!(!project.read(path).contains("ALLOW_SECONDS"));
}

fn a_long_run_that_makes_no_test_leaves_a_reason() {
    for (then, reason) in [
        ("return level * level * level;", "signed integer overflow"),
        ("static int place; return (long)&place;", "was not confirmed"),
        ("long unset[2]; unset[0] = 0; return unset[rounds + 1];", "was not confirmed"),
    ] {
        let project = Project::new(&[("a.c", &counter(20_000_000, then))]);
        let result = project.run(SOLVE).json();
        assert_contains(&column(&result, "objectives", "reason").join("\n"), reason);
        assert!(rows(&result, "dropped").is_empty(), "{then}: {result}");
        project.assert_suites_pass(&result);
    }
}

fn what_cannot_be_modelled_is_not_run_unseen() {
    let project = Project::new(&[("a.c", &counter(20_000_000, "return level;"))]);
    assert_all_covered(&project.run(SOLVE).json());
    let assembly = r#"long copy = 1; __asm__ volatile("nop" : "+r"(copy)); return copy;"#;
    project.write("a.c", counter(20_000_000, assembly));
    project.run(&format!("{IDLE} --accept")).json();
    assert!(!project.read("chaski-out/test_a.c").contains("ALLOW_SECONDS"));
}

fn what_differs_between_builds_makes_no_long_test() {
    let with_headers = |then| {
        let head = "#include <assert.h>\n#include <string.h>\nconst char *stamp(void);\n";
        let linked = "const char *stamp(void) { return __TIME__; }\n";
        Project::new(&[("a.c", &(head.to_owned() + &counter(20_000_000, then))), ("b.c", linked)])
    };
    for then in ["return strlen(__FILE__);", "return __DATE__[5];", "return stamp()[1];"] {
        let result = with_headers(then).run(&format!("{SOLVE} --link b.c")).json();
        assert_contains(&column(&result, "objectives", "reason").join("\n"), "from build to build");
    }
    let project = with_headers("assert(rounds == 0); return level;");
    project.run(SOLVE).json();
    assert_contains(&project.read("chaski-out/test_a.c"), "count(20000000)");
}

fn a_long_input_is_hardly_longer_than_it_must_be() {
    let source = "int drain(unsigned steps)\n{\n    long long level = -50;\n    while (steps--)\n        level -= 2;\n    if (level < -100000000)\n        return 2;\n    return 0;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let result = crate::reaching::expect("reached", &project, "a.c:7 --engines constraint");
    assert!(crate::reaching::input(&result, "steps") < 54_000_000, "{result:#}");
}
