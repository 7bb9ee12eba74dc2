//! `chaski prove`: what it marks, what it leaves alone, and how long a proof is kept.

use serde_json::{Value, json};

use crate::project::{Project, Ran, STEPS, assert_contains, column, distinct, rows};
use crate::replay::{build, replay};

trials![
    it_only_marks,
    gen_proves_too_and_gives_both_percentages,
    tests_and_covered_statuses_stay,
    a_proof_is_kept_only_for_what_it_holds_for,
    an_edit_ends_a_proof,
    a_proof_is_for_the_linked_code_too,
    what_is_behind_a_fault_is_set_apart,
    it_works_without_a_solver,
    a_replay_that_hits_a_proof_earns_a_warning,
    a_bad_unit_is_skipped,
    the_library_proves,
];

/// The inner condition cannot be true.
const NESTED: &str = "int nested(int x)
{
    if (x > 10) {
        if (x < LIMIT)
            return 2;
        return 1;
    }
    return 0;
}
";

const DEAD: &str = "x < LIMIT is true";

fn nested() -> Project {
    Project::new(&[("a.c", &format!("#ifndef LIMIT\n#define LIMIT 5\n#endif\n{NESTED}"))])
}

pub fn prove(project: &Project, arguments: &str) -> Value {
    project.run(&format!("prove --format json --steps {STEPS} {arguments}")).json()
}

fn with_status<'a>(result: &'a Value, status: &str) -> Vec<&'a Value> {
    rows(result, "objectives").iter().filter(|it| it["status"] == status).collect()
}

fn proved(result: &Value) -> Vec<&str> {
    with_status(result, "uncoverable").iter().map(|it| it["text"].as_str().unwrap()).collect()
}

fn it_only_marks() {
    for command in ["prove", "gen --engines prove"] {
        let project = nested();
        let summary = project.run(&format!("{command} a.c --steps {STEPS}")).success();
        assert_eq!(project.shell("ls chaski-out").success(), "chaski.db\n");
        let result = project.report();
        assert_eq!(proved(&result), [DEAD]);
        let proof = with_status(&result, "uncoverable")[0];
        assert_eq!(
            [&proof["behind_fault"], &proof["fault"], &proof["assumptions"]],
            [&json!(false), &json!(null), &json!([])]
        );
        assert!(proof["method"].is_string());
        assert_eq!(result["units"][0]["proofs_hold_for"]["entries"], json!(["nested"]));
        for part in ["a.c: 1 of 5 uncoverable", DEAD, proof["reason"].as_str().unwrap()] {
            assert_contains(&summary, part);
        }
    }
}

fn gen_proves_too_and_gives_both_percentages() {
    let project = nested();
    let result = project.generate("a.c");
    assert_eq!(proved(&result), [DEAD]);
    let all = &result["coverage"]["all"];
    assert_eq!([&all["percent_of_all"], &all["percent_of_coverable"]], [80.0, 100.0]);
    let text = project.run("report").success();
    assert_contains(&text, "4 of 4 covered (100%), 1 more uncoverable (80.0% of all 5 covered)");
}

fn tests_and_covered_statuses_stay() {
    let project = nested();
    let before = project.generate("a.c --engines fuzz,concolic");
    assert!(proved(&before).is_empty());
    let tests = project.read("chaski-out/test_a.c");
    let asked = prove(&project, "a.c -c branch,decision");
    assert_eq!(distinct(&asked, "objectives", "criterion"), ["branch", "decision"]);

    let after = project.report();
    assert_eq!(project.read("chaski-out/test_a.c"), tests);
    assert_eq!(with_status(&after, "covered"), with_status(&before, "covered"));
    assert_eq!((&after["tests"], proved(&after).len()), (&before["tests"], 2));
    project.assert_suites_pass(&after);
}

fn a_proof_is_kept_only_for_what_it_holds_for() {
    let changes = ["", "-- -DLIMIT=6", "-f nested --requires 'x != 3'", "-f other"];
    for change in changes {
        let project = nested();
        project.write("a.c", project.read("a.c") + "int other(void) { return nested(0); }\n");
        assert_eq!(proved(&prove(&project, "a.c")), [DEAD]);
        project.generate(&format!("a.c --engines fuzz {change}"));
        assert_eq!(proved(&project.report()).len(), usize::from(change.is_empty()), "{change}");
    }
    let project = nested();
    let assuming = prove(&project, "a.c -f nested --requires 'x < 0'");
    let outer = with_status(&assuming, "uncoverable")[0];
    assert_eq!(outer["text"], "x > 10 is true");
    assert_contains(outer["assumptions"][0].as_str().unwrap(), "x < 0");
    // Those of a criterion that is not asked for go as well.
    prove(&project, "a.c -c function");
    assert!(proved(&project.report()).is_empty());
}

fn an_edit_ends_a_proof() {
    let project = nested();
    project.write("a.c", project.read("a.c") + "int apart(int y) { return y ? 1 : 2; }\n");
    assert_eq!(proved(&project.generate("a.c")), [DEAD]);
    project.write("a.c", project.read("a.c").replace("LIMIT 5", "LIMIT 50"));
    let result = prove(&project, "a.c");
    assert!(proved(&result).is_empty());
    let covered = with_status(&result, "covered");
    assert_eq!(Vec::from_iter(covered.iter().map(|it| &it["function"])), ["apart"; 3]);
}

fn a_proof_is_for_the_linked_code_too() {
    let project = nested();
    project.write("b.c", "int helper(void) { return 1; }\n");
    prove(&project, "a.c --link b.c");
    assert_eq!(proved(&project.generate("a.c --link b.c --engines fuzz")), [DEAD]);
    project.write("b.c", "int helper(void) { return 2; }\n");
    assert!(proved(&project.generate("a.c --link b.c --engines fuzz")).is_empty());
}

fn what_is_behind_a_fault_is_set_apart() {
    let source = "int share(unsigned x)\n{\n    unsigned each = 100 / x;\n    if (x == 0)\n        return -1;\n    return each;\n}\n";
    let project = Project::new(&[("a.c", source)]);
    let result = prove(&project, "a.c");
    assert_eq!(proved(&result), ["x == 0 is true"]);
    let proof = with_status(&result, "uncoverable")[0];
    let fault = &proof["fault"];
    assert_eq!(
        json!([proof["behind_fault"], fault["kind"], fault["file"], fault["line"]]),
        json!([true, "division-by-zero", "a.c", 3])
    );
    let text = project.run("report").success();
    assert_contains(&text, "Uncoverable without undefined behaviour (1)");
    assert_contains(&text, "behind: division by zero at a.c:3");
}

fn it_works_without_a_solver() {
    let project = nested();
    let without = |arguments: &str| {
        let arguments = format!("{arguments} a.c --format json --steps {STEPS}");
        Ran::of(project.chaski(&arguments).env("CHASKI_Z3", "./nonesuch"))
    };
    let missing = without("prove -o missing");
    assert_contains(&missing.errors, "note: only what needs no solver is proved");
    assert_eq!(proved(&missing.json()), [DEAD]);
    for command in ["prove -o one", "gen -o two"] {
        let ran = without(&format!("{command} --solver none"));
        assert_eq!(ran.errors, "");
        let result = ran.json();
        assert_eq!((proved(&result), &result["stats"]["smt_queries"]), (vec![DEAD], &json!(0)));
    }
    project.run("prove a.c --solver abacus").assert_refused(&["abacus", "z3, none"]);
}

fn a_replay_that_hits_a_proof_earns_a_warning() {
    let main = "int nested(int);\nint main(int count, char **words) { return !nested(count > 1 ? 11 : 0) - (count == 1); }\n";
    let project = nested();
    project.write("main.c", main);
    build(&project, "chaski-cc a.c main.c -o test");
    prove(&project, "a.c -f nested --requires 'x <= 10'");
    let within = replay(&project, "a.c -- ./test");
    assert_eq!((within.errors.clone(), &within.json()["warnings"]), (String::new(), &json!([])));

    let beyond = replay(&project, "a.c -- ./test beyond");
    assert_contains(&beyond.errors, "warning: a.c:6:9: `x > 10 is true` was proved uncoverable");
    for result in [beyond.json(), project.report()] {
        let outer = rows(&result, "objectives").iter().find(|it| it["text"] == "x > 10 is true");
        assert_eq!(outer.unwrap()["status"], "covered");
        assert!(outer.unwrap()["overturned_proof"]["reason"].is_string());
        assert_eq!((proved(&result), rows(&result, "warnings").len()), (vec![DEAD], 2));
    }
    let forgotten = replay(&project, "a.c --fresh -- ./test").json();
    assert_eq!((proved(&forgotten).len(), &forgotten["warnings"]), (3, &json!([])));
}

fn a_bad_unit_is_skipped() {
    let project = nested();
    project.write("bad.c", "int broken(");
    let result = prove(&project, "bad.c a.c");
    assert_eq!(
        (proved(&result), column(&result, "skipped", "file")),
        (vec![DEAD], vec!["bad.c".into()])
    );
}

fn the_library_proves() {
    let project = nested();
    let mut options = chaski::Options::new([project.path("a.c")]);
    (options.out, options.solver) = (project.path("out"), chaski::Solver::None);
    let counts = chaski::prove(&options).unwrap().counts();
    assert_eq!((counts.uncoverable, counts.unknown), (1, 4));
}
