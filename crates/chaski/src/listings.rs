//! The text of each written test, and its metrics.

use std::collections::{BTreeMap, BTreeSet};

use chaski_model::insight::Listing;
use chaski_model::record::Suite;

/// Reads the files that have just been written.
pub(crate) fn of(suite: &Suite) -> BTreeMap<String, Listing> {
    let files = [&suite.tests].into_iter().chain(&suite.faults);
    let texts = files.filter_map(|it| std::fs::read(&it.file).ok());
    texts.flat_map(|text| in_file(&String::from_utf8_lossy(&text))).collect()
}

/// The printer starts a line with a function's head, its closing brace and the comment before it.
fn in_file(text: &str) -> Vec<(String, Listing)> {
    let lines = Vec::from_iter(text.lines());
    let macros = lines.iter().filter_map(|line| line.strip_prefix("#define ")?.split_once('('));
    let own =
        macros.map(|it| it.0).filter(|it| it.starts_with("CHECK_") || it.starts_with("ASSERT_"));
    let assertions = Vec::from_iter(own.chain(chaski_suite::framework_assertions()));
    let tests = BTreeSet::from_iter(lines.iter().filter_map(|line| registered(line)));
    let listing = |(head, line): (usize, &&str)| {
        let rest = line.strip_prefix("static void ")?;
        let name = rest.strip_suffix("(void)").or(rest.strip_suffix("()"))?;
        tests.get(name)?;
        let end = head + lines[head..].iter().position(|line| *line == "}")?;
        let has_comment = lines[..head].last().is_some_and(|line| line.ends_with("*/"));
        let comment = || lines[..head].iter().rposition(|line| line.starts_with("/*"));
        let text = lines[has_comment.then(comment).flatten().unwrap_or(head)..=end].join("\n");
        let metrics = chaski_front::test_metrics(&text, &assertions);
        Some((name.to_owned(), Listing { text, metrics }))
    };
    lines.iter().enumerate().filter_map(listing).collect()
}

/// The test that a line of the runner's table names.
fn registered(line: &str) -> Option<&str> {
    line.strip_prefix("    TEST")?.trim_start_matches('_').strip_prefix('(')?.strip_suffix("),")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_assertions_of_frameworks_count() {
        let file = "#define ASSERT_EQ(a, b)\nstatic void test_a(void)\n{\n    ASSERT_EQ(f(), 1);\n    \
                    TEST_ASSERT_NULL(p);\n    assert_null(p);\n    assert_f(p);\n}\n    TEST(test_a),\n";
        assert_eq!(in_file(file)[0].1.metrics.assertions, 3);
    }

    #[test]
    fn only_tests_are_listed_and_each_with_its_own_comment() {
        let first = "/* Covers: `a`;\n *         `b`. */\nstatic void test_a(void)\n{\n    \
                     CHECK_INT_(CHECK_INT(\"}\"), 1);\n}";
        let second = "static void test_b(void)\n{\n    {\n    }\n}";
        let file = format!(
            "/* Tests. */\n#define CHECK_INT_(a, b)\n{first}\n\n{second}\n\n\
             static void chaski_abandon(void)\n{{\n}}\n    TEST_(test_a),\n    TEST_(test_b),\n"
        );
        let listings = in_file(&file);
        let found = listings.iter().map(|(name, it)| (&**name, &*it.text, it.metrics.assertions));
        assert_eq!(Vec::from_iter(found), [("test_a", first, 1), ("test_b", second, 0)]);
    }
}
