//! The worked example of the manual. Only tests have it among the criteria.

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Operator, Tree};

pub struct NegativeRemainder;

impl Criterion for NegativeRemainder {
    fn name(&self) -> &'static str {
        "negative-remainder"
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        tree.operations()
            .filter(|it| it.operator == Operator::Remainder && !it.number.is_unsigned())
            .map(|it| {
                let subject = Subject::Expression(it.node);
                Goal::new(subject, "has a negative dividend", it.node, Event::Negative(0))
            })
            .collect()
    }
}

mod tests {
    use std::fs;
    use std::process::Command;

    use crate::{Source, Toolchain, analyse, instrument};

    const PROGRAM: &str = "int printf(const char *, ...);
        int slot(int key, int turn, unsigned size) { return key % 8 + turn % 2 + size % 4; }
        int main(void) { slot(-3, 5, 1); return 0; }
        void __chaski_label(unsigned label, int holds) { if (holds) printf(\"%u\", label); }";

    #[test]
    fn the_example_has_objectives_that_a_run_meets() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.c"), PROGRAM).unwrap();
        let source =
            Source { path: "a.c".into(), flags: Vec::new(), directory: folder.path().into() };
        let (toolchain, criteria) = (Toolchain::find().unwrap(), "negative-remainder".parse());
        let criteria = criteria.unwrap();
        let unit = analyse(&toolchain, &source, &criteria).unwrap().unit;
        let probed = instrument(&toolchain, &source, &unit, &criteria).unwrap();
        fs::write(folder.path().join("b.i"), probed.text).unwrap();
        let built = Command::new(toolchain.clang()).arg("b.i").current_dir(&folder).status();
        assert!(built.unwrap().success());

        let fired = Command::new(folder.path().join("a.out")).output().unwrap().stdout;
        let outcomes = unit.objectives.iter().map(|objective| {
            let witness = objective.witness(|label| fired == label.raw().to_string().as_bytes());
            (objective.text.as_str(), witness.is_some())
        });
        assert_eq!(
            Vec::from_iter(outcomes),
            [
                ("key % 8 has a negative dividend", true),
                ("turn % 2 has a negative dividend", false)
            ]
        );
    }

    #[test]
    fn the_manual_lists_this_very_code() {
        let (_, code) = include_str!("example.rs").split_once("\n\n").unwrap();
        let (code, _) = code.split_once("\nmod tests").unwrap();
        let manual = include_str!("../../../../docs/criteria.md");
        assert!(manual.contains(&format!("```rust\n{code}```")));
    }
}
