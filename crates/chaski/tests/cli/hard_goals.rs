//! Goals that the constraint engine settles alone, with no SMT solver.

use serde_json::{Value, json};

use crate::project::{Project, assert_contains};
use crate::reaching::{expect, input};

trials![
    propagation_gives_the_range_of_an_input,
    a_goal_behind_a_loop_is_reached,
    a_goal_behind_more_rounds_than_can_be_interpreted_is_reached,
    a_goal_that_no_count_of_rounds_gives_is_unreachable,
    a_product_that_wraps_around_equals_a_sum,
    an_exact_product_does_not,
    slow_convergence_is_cut_short,
];

const SCALED: &str = include_str!("../../../../examples/cases/scaled.c");
const COUNTDOWN: &str = include_str!("../../../../examples/cases/countdown.c");
const PRODUCT_SUM: &str = include_str!("../../../../examples/cases/product_sum.c");
const SLOW_BOUNDS: &str = include_str!("../../../../examples/cases/slow_bounds.c");

const ALONE: &str = "--engines constraint --solver none --steps 50000000";

#[track_caller]
fn settle(verdict: &str, source: &str, line: u32) -> Value {
    let project = Project::new(&[("a.c", source)]);
    let result = expect(verdict, &project, &format!("a.c:{line} {ALONE}"));
    assert_eq!(result["stats"]["smt_queries"], 0);
    result
}

fn propagation_gives_the_range_of_an_input() {
    let result = settle("reached", SCALED, 6);
    assert!((5..=16).contains(&input(&result, "n")), "{result:#}");
    assert_eq!(result["ranges"], json!({"n": [5, 16]}));
    let text = Project::new(&[("a.c", SCALED)]).run(&format!("reach a.c:6 {ALONE}")).success();
    assert_contains(&text, "5 <= n <= 16");
}

fn a_goal_behind_a_loop_is_reached() {
    assert!(input(&settle("reached", COUNTDOWN, 10), "steps") >= 402);
}

fn a_goal_behind_more_rounds_than_can_be_interpreted_is_reached() {
    let source = COUNTDOWN.replace("level > 1000000000", "level > 20000000");
    assert!(input(&settle("reached", &source, 8), "steps") >= 19_999_902);
}

fn a_goal_that_no_count_of_rounds_gives_is_unreachable() {
    settle("unreachable", COUNTDOWN, 12);
}

fn a_product_that_wraps_around_equals_a_sum() {
    let result = settle("reached", PRODUCT_SUM, 15);
    let (a, b) = (input(&result, "a"), input(&result, "b"));
    assert!(i64::from((a * b) as i16) == a + b && a + b > 4, "{result:#}");
}

fn an_exact_product_does_not() {
    assert_eq!(settle("unreachable", PRODUCT_SUM, 7)["behind_fault"], false);
}

fn slow_convergence_is_cut_short() {
    assert_eq!(settle("unreachable", SLOW_BOUNDS, 5)["behind_fault"], false);
}
