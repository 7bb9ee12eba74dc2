//! What is listed beside the objectives: the vectors of MC/DC, and constant conditions.

use chaski_model::objective::LabelId;
use chaski_model::unit::Unit;

use crate::labels::analysed;

fn unit(text: &str, criteria: &str) -> Unit {
    analysed(text.as_bytes(), criteria).unwrap()
}

/// The sets that meet the objective with this text.
fn vectors(unit: &Unit, text: &str) -> Vec<String> {
    let objective = unit.objectives.iter().find(|it| it.text == text).unwrap();
    let set = |set: &Vec<LabelId>| {
        Vec::from_iter(set.iter().map(|it| &*unit.labels[*it].vector)).join(" / ")
    };
    objective.met_by.iter().map(set).collect()
}

#[test]
fn labels_of_mcdc_say_what_they_need() {
    let text = "int f(int a, int b, int c, int *p) { if (p) return a > 0 && (b || c); return 0; }
        int g(int *p, int d, int e) { return !(*p || d) || e; }";
    let unit = unit(text, "branch,mcc,mcdc,mcdc-unique");
    let expected: [(&str, &[&str]); 8] = [
        ("a > 0 is true and decides the outcome", &["a > 0 is true, b || c is true"]),
        ("a > 0 is false and decides the outcome", &["a > 0 is false"]),
        ("b is true and decides the outcome", &["a > 0 is true, b is true"]),
        ("b is false and decides the outcome", &["a > 0 is true, b is false, c is false"]),
        ("d is true and decides the outcome", &["*p is false, d is true, e is false"]),
        ("e is true and decides the outcome", &["!(*p || d) is false, e is true"]),
        ("p alone changes the outcome", &["p is false / p is true"]),
        (
            "b alone changes the outcome",
            &["a > 0 is true, b is false, c is false / a > 0 is true, b is true, c is skipped"],
        ),
    ];
    for (text, sets) in expected {
        assert_eq!(vectors(&unit, text), sets, "{text}");
    }
    assert_eq!(vectors(&unit, "b is true"), [""]);
}

#[test]
fn labels_of_mcdc_say_what_the_decision_comes_to() {
    let text = "int f(int a, int b, int c) { return !(a || b) || c; }
        int g(int d) { return !(d && 1); }";
    let unit = unit(text, "mcdc,mcdc-unique");
    for (vector, outcome) in [
        ("a is true, c is false", false),
        ("a is false, b is false", true),
        ("!(a || b) is false, c is true", true),
        ("a is false, b is true, c is false", false),
        ("a is false, b is false, c is skipped", true),
        ("d is true", false),
        ("d is false", true),
    ] {
        let labels = unit.labels.iter().filter(|label| label.vector == vector);
        let mut outcomes = Vec::from_iter(labels.map(|label| label.outcome));
        outcomes.dedup();
        assert_eq!(outcomes, [Some(outcome)], "{vector}");
    }
}

#[test]
fn the_vectors_of_the_longest_decision_stay_small() {
    let pairs = Vec::from_iter((0..64).map(|at| format!("(x == {at} || y == {at})")));
    let text = format!("int f(int x, int y) {{ return {}; }}", pairs.join(" && "));
    let unit = unit(&text, "mcdc,mcdc-unique");
    let bytes: usize = unit.labels.iter().map(|label| label.vector.len()).sum();
    assert!(bytes < 16 << 20, "{bytes}");
    let shortest = "x == 0 is false, y == 0 is false, the others are skipped";
    assert!(unit.labels.iter().any(|label| label.vector == shortest));
}

#[test]
fn constant_conditions_are_listed_but_for_two_idioms() {
    let text = "#define DEBUG 0\n#define CHECK(x) do { if (sizeof(x) > 2) n++; } while (0)
        int f(int n) {
            if (DEBUG && n) n++;
            CHECK(n);
            while (0) n++;
            n += n > 1 && \"why\" ? 0.5 ? 1 : 2 : 3;
            while (1) if ((void *)0) n++; else return n;
        }";
    let listed = unit(text, "decision").constant_conditions;
    let listed = listed
        .iter()
        .map(|it| format!("{} {} {}: {}", it.function, it.location.line, it.value, it.text));
    assert_eq!(
        Vec::from_iter(listed),
        [
            "f 4 false: DEBUG",
            "f 5 true: sizeof(n) > 2 in CHECK",
            "f 6 false: 0",
            "f 7 true: \"why\"",
            "f 7 true: 0.5",
            "f 8 false: (void *)0",
        ]
    );
    assert_eq!(unit(text, "function,wm").constant_conditions, []);
}

#[test]
fn an_assigned_comparison_leaves_the_ids_of_tests_alone() {
    let ids = |start: &str| {
        let unit =
            unit(&format!("int f(int a) {{ {start}\nif (a < 3) a++; return a; }}"), "decision");
        let of_test = unit.objectives.iter().filter(|it| it.location.line == 2);
        (Vec::from_iter(of_test.map(|it| it.id.clone())), unit.objectives.len())
    };
    assert_eq!(ids("int ok = a < 3;"), (ids("").0, 4));
}
