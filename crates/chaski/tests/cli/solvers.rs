//! The choice of an SMT solver, or of none.

use serde_json::{Value, json};

use crate::project::{Project, Ran, STEPS, assert_all_covered, assert_contains};

trials![
    cvc5_does_the_work_of_z3,
    no_engine_needs_a_solver,
    a_missing_or_wrong_solver_is_named,
    the_configuration_chooses_one,
];

/// Only an SMT solver can tell that the two sides are always equal.
const IDENTITY: &str = "int same(unsigned a, unsigned b)\n{\n    \
                        if ((a ^ b) + 2 * (a & b) != a + b)\n        return 0;\n    return 1;\n}\n";
const SIGN: &str = "int sign(int x)\n{\n    if (x < 0)\n        return -1;\n    return 1;\n}\n";

fn without_z3(project: &Project, arguments: &str) -> Ran {
    Ran::of(project.chaski(arguments).env("CHASKI_Z3", "./nonesuch"))
}

fn generate(project: &Project, arguments: &str) -> Value {
    let ran = without_z3(project, &format!("gen {arguments} --steps {STEPS} --format json"));
    assert_eq!(ran.errors, "");
    ran.json()
}

fn cvc5_does_the_work_of_z3() {
    let result = generate(&Project::new(&[("a.c", IDENTITY)]), "a.c --solver cvc5");
    let all = &result["coverage"]["all"];
    assert!(all["unknown"] == 0 && all["uncoverable"] != 0, "{all}");
    assert_ne!(result["stats"]["smt_queries"], json!(0));
    assert_contains(&result.to_string(), "\"cvc5\":\"");
}

fn no_engine_needs_a_solver() {
    let project = Project::new(&[("a.c", SIGN)]);
    for engine in ["fuzz", "concolic", "constraint", "prove,fuzz,concolic,constraint"] {
        let result =
            generate(&project, &format!("a.c --solver none --engines {engine} -o {engine}"));
        assert_all_covered(&result);
        assert_eq!(result["stats"]["smt_queries"], json!(0));
    }
}

fn a_missing_or_wrong_solver_is_named() {
    let project = Project::new(&[("a.c", SIGN)]);
    for (name, variable) in [("cvc5", "CHASKI_CVC5"), ("bitwuzla", "CHASKI_BITWUZLA")] {
        for (program, problem) in [("./nonesuch", "cannot find"), ("true", "does not answer")] {
            let with = |arguments: &str| Ran::of(project.chaski(arguments).env(variable, program));
            with(&format!("gen a.c --solver {name}")).assert_refused(&[name, variable, problem]);
            let doctor = with("doctor");
            assert_eq!(doctor.status, 2);
            assert_contains(&doctor.output, &format!("PROBLEM {name}"));
        }
    }
}

fn the_configuration_chooses_one() {
    let toml = |name| format!("format = 1\n[project]\nsources = ['a.c']\nsolver = '{name}'\n");
    let project = Project::new(&[("a.c", SIGN), ("chaski.toml", &toml("cvc5"))]);
    assert_contains(&generate(&project, "-o one").to_string(), "\"cvc5\":\"");
    assert_contains(&without_z3(&project, "doctor").success(), "ok      cvc5");
    without_z3(&project, "gen --solver z3").assert_refused(&["cannot find the z3 solver"]);

    project.write("chaski.toml", toml("abacus"));
    project.run("gen").assert_refused(&["chaski.toml:4", "abacus", "bitwuzla, cvc5, z3, none"]);
}
