//! The metrics in the JSON result, against values worked out from their definitions.

use serde_json::{Value, json};

use crate::project::{Project, column, rows};

trials![
    an_exploration_has_the_metrics_of_its_code_and_shape,
    a_path_has_the_metrics_of_its_condition_and_calls,
    a_path_has_the_metrics_of_its_test,
    a_reproducer_is_measured_too,
    code_is_measured_as_it_is_written,
];

const GRADE: &str = "\
static unsigned mix(unsigned a, unsigned b) { return a ^ b; }

unsigned grade(unsigned a, unsigned b)
{
    /* No code. */

    if (a > 10) {
        if (b == 7)
            return mix(mix(a, b), a);
        return mix(a, b);
    }
    return 0;
}
";

fn explore(source: &str, function: &str) -> Value {
    let project = Project::new(&[("unit.c", source)]);
    let result = project.generate("unit.c");
    assert_eq!(result["explorations"], project.report()["explorations"]);
    let found = rows(&result, "explorations").iter().find(|it| it["function"] == function);
    found.unwrap_or_else(|| panic!("no tree of {function}: {result}")).clone()
}

fn path<'a>(exploration: &'a Value, condition: &str) -> &'a Value {
    let found = rows(exploration, "paths").iter().find(|it| it["condition"] == condition);
    found.unwrap_or_else(|| panic!("only {:?}", column(exploration, "paths", "condition")))
}

/// These metrics of a node or path, as a list.
fn metrics(owner: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| owner["metrics"][name].clone()).collect()
}

const OF_CONDITION: [&str; 3] = ["condition_length", "condition_variables", "condition_constants"];
const OF_TEST: [&str; 4] = ["assertions", "assertion_kinds", "test_lines", "test_constants"];

fn an_exploration_has_the_metrics_of_its_code_and_shape() {
    // Operators: unsigned ( , { if > == return ; are 9. Operands: grade 10 7 0 once, mix 3 times,
    // a 5 times and b 4 times are 16 uses of 7. The tree is root - {a <= 10, a > 10 - {two leaves}}.
    let expected = json!({
        "lines": 9, "cyclomatic_complexity": 3, "halstead_difficulty": 10.29, "calls": 3,
        "branching_factor": 0.8, "height": 2, "leaves": 3, "diameter": 3,
    });
    assert_eq!(explore(GRADE, "grade")["metrics"], expected);
}

fn a_path_has_the_metrics_of_its_condition_and_calls() {
    let grade = explore(GRADE, "grade");
    assert_eq!(rows(&grade, "paths").len(), 3);
    for (condition, of_condition, calls, comparisons) in [
        ("a <= 10", [2, 1, 1], 0, 1),
        ("a > 10 && b != 7", [5, 2, 2], 1, 2),
        ("a > 10 && b == 7", [5, 2, 2], 2, 2),
    ] {
        let path = path(&grade, condition);
        let leaf = &rows(&grade, "nodes")[path["leaf"].as_u64().unwrap() as usize];
        for owner in [path, leaf] {
            assert_eq!(metrics(owner, &OF_CONDITION), json!(of_condition), "{owner}");
            assert_eq!(owner["metrics"]["calls"], calls, "{owner}");
        }
        let vector = &path["metrics"]["description_vector"];
        let counted =
            json!([vector["call"], vector["bitwise"], vector["comparison"], vector["float"]]);
        assert_eq!(counted, json!([calls, calls, comparisons, 0]), "{path}");
    }
    let inner = rows(&grade, "nodes").iter().find(|it| it["condition"] == "a > 10").unwrap();
    assert_eq!(
        json!([inner["parent"], inner["line"], inner["metrics"]["calls"]]),
        json!([0, 7, 0])
    );
    assert_eq!(metrics(inner, &OF_CONDITION), json!([2, 1, 1]));
}

fn a_path_has_the_metrics_of_its_test() {
    let source = "int count;\ndouble level;\nint set(int x)\n{\n    if (x != 5)\n        return 0;\n    \
                  count = 3;\n    level = 1.5;\n    return 1;\n}\n";
    // CHECK_INT(set(5), 1); CHECK_INT(count, 3); CHECK_FLOAT(level, 1.5); a head and two braces.
    let set = explore(source, "set");
    assert_eq!(metrics(path(&set, "x == 5"), &OF_TEST), json!([3, 2, 6, 4]));
}

fn a_reproducer_is_measured_too() {
    let source =
        "unsigned f(unsigned x)\n{\n    unsigned none = 0;\n    return x == 4 ? x / none : 1;\n}\n";
    let f = explore(source, "f");
    let path = path(&f, "x == 4");
    assert_eq!(json!([path["outcome"], path["kind"]]), json!(["fault", "division-by-zero"]));
    // (void)f(4);
    assert_eq!(metrics(path, &OF_TEST), json!([0, 0, 4, 1]));
}

fn code_is_measured_as_it_is_written() {
    let source = "\u{feff}#define ODD(x) ((x) & 1 ? 1 : 0)\r\nint f(int x)\r\n{\r\n#if 0\r\n    \
                  while (x) x--;\r\n#endif\r\n    return ODD(x);\r\n}\r\n";
    // Operators: int ( { while -- ; return are 7. Operands: f, ODD and x 4 times are 6 uses of 3.
    let names = ["lines", "cyclomatic_complexity", "halstead_difficulty"];
    assert_eq!(metrics(&explore(source, "f"), &names), json!([5, 2, 7.0]));
}
