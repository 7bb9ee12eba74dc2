//! Several units in one output folder, in one run or in many.

use crate::project::{Project, SIGN, STEPS, assert_all_covered, assert_contains, column};

trials![
    the_summary_says_how_to_run_the_tests,
    the_packet_example_shows_its_overflow,
    a_report_repeats_what_gen_printed,
    a_bad_unit_is_skipped_until_it_is_mended,
    it_is_an_error_if_every_unit_is_bad,
    a_run_keeps_the_results_of_other_units,
    units_of_one_name_get_subfolders,
    steps_and_a_seed_give_the_same_bytes_on_any_number_of_cores,
];

const ONE: &str = "int one(void) { return 1; }\n";

fn the_summary_says_how_to_run_the_tests() {
    let project = Project::new(&[("sign.c", SIGN)]);
    let ran = project.run(&format!("gen sign.c --steps {STEPS} -o 'my out'"));
    assert_eq!(ran.errors, "", "no progress is drawn without a terminal");
    let summary = ran.success();
    assert_contains(&summary, "sign.c: 3 of 3 covered (100%)");
    assert_contains(&summary, "chaski report -o 'my out'");
    let command = summary.lines().skip_while(|line| !line.starts_with("To run the")).nth(1);
    project.shell(command.unwrap()).success();
    project.write("sign.c", SIGN.replace("-1", "-2"));
    assert_ne!(project.shell(command.unwrap()).status, 0, "the tests miss a change");
}

fn the_packet_example_shows_its_overflow() {
    let project = Project::new(&[("packet.c", include_str!("../../../../examples/packet.c"))]);
    let result = project.run("gen packet.c --format json --steps 200000000").json();
    assert_all_covered(&result);
    assert_eq!(column(&result, "faults", "file"), ["packet.c"]);
    let report = project.run("report").success();
    assert_contains(&report, "out->name[length] = ");
}

fn a_report_repeats_what_gen_printed() {
    let project = Project::new(&[("a.c", "int f(int x) { return x > 0 ? 1 : 5 / x; }\n")]);
    assert_eq!(project.generate("a.c gone.c"), project.report());
    assert_contains(&project.run("report").success(), "fault: division by zero");
}

fn a_bad_unit_is_skipped_until_it_is_mended() {
    let project = Project::new(&[("bad.c", "int f(void) { return }\n"), ("sign.c", SIGN)]);
    let result = project.generate("bad.c gone.c sign.c");
    assert_eq!(column(&result, "skipped", "file"), ["bad.c", "gone.c"]);
    assert_contains(&column(&result, "skipped", "reason")[0], "expected expression");
    assert_all_covered(&result);

    project.generate("sign.c");
    assert_eq!(column(&project.report(), "skipped", "file"), ["bad.c"]);
    project.write("bad.c", ONE);
    project.generate("bad.c");
    assert_eq!(column(&project.report(), "skipped", "file"), [""; 0]);
}

fn it_is_an_error_if_every_unit_is_bad() {
    Project::new(&[("bad.c", "?\n")])
        .run("gen bad.c gone.c")
        .assert_refused(&["bad.c:1", "gone.c"]);
}

fn a_run_keeps_the_results_of_other_units() {
    let project = Project::new(&[("one.c", ONE), ("sign.c", SIGN)]);
    project.generate("one.c sign.c");
    assert_eq!(column(&project.generate("./one.c one.c"), "units", "file"), ["./one.c"]);
    assert_eq!(column(&project.report(), "units", "file"), ["./one.c", "sign.c"]);
}

fn units_of_one_name_get_subfolders() {
    let project = Project::new(&[("a/util.c", ONE), ("b/util.c", SIGN)]);
    let together = project.generate("a/util.c b/util.c -o both");
    assert_eq!(
        column(&together, "units", "test_file"),
        ["both/a/test_util.c", "both/b/test_util.c"]
    );
    project.assert_suites_pass(&together);

    project.generate("a/util.c");
    project.generate("b/util.c");
    assert_contains(&project.read("chaski-out/test_util.c"), "one()");
    assert_contains(&project.read("chaski-out/b/test_util.c"), "sign(");
}

fn steps_and_a_seed_give_the_same_bytes_on_any_number_of_cores() {
    let source = "int pick(const char *s, int n) { return s[0] == 'x' && n % 977 == 123; }\n";
    let project = Project::new(&[("a.c", &format!("{SIGN}{source}"))]);
    let [one, four] = [1, 4].map(|jobs| {
        project.generate(&format!("a.c --seed 7 -j {jobs}"));
        project.read("chaski-out/test_a.c")
    });
    assert_eq!(one, four);
}
