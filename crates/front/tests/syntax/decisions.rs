//! Holds the criteria on decisions against their definitions, on seeded random decisions.

use std::collections::BTreeSet;
use std::fs;

use crate::{native, source};

const CONDITIONS: usize = 5;

enum Logic {
    Condition(usize),
    Not(Box<Logic>),
    /// With true for `||`.
    Junction(bool, Box<Logic>, Box<Logic>),
}

/// The value of each condition that was evaluated, and whether nothing has masked it.
type Trace = [Option<(bool, bool)>; CONDITIONS];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn logic(&mut self, first: usize, count: usize) -> Logic {
        if self.below(4) == 0 {
            return Logic::Not(self.logic(first, count).into());
        } else if count == 1 {
            return Logic::Condition(first);
        }
        let split = 1 + self.below(count - 1);
        let (left, right) = (self.logic(first, split), self.logic(first + split, count - split));
        Logic::Junction(self.below(2) == 0, left.into(), right.into())
    }
}

impl Logic {
    fn text(&self, prefix: &str) -> String {
        match self {
            Self::Condition(at) => format!("{prefix}c{at}"),
            // The negation of a single condition would be a condition itself.
            Self::Not(inner) => format!("!({} && 1)", inner.text(prefix)),
            Self::Junction(is_or, left, right) => {
                let sign = if *is_or { "||" } else { "&&" };
                format!("({} {sign} {})", left.text(prefix), right.text(prefix))
            }
        }
    }

    fn run(&self, input: usize, trace: &mut Trace) -> bool {
        match self {
            Self::Condition(at) => trace[*at].insert((input >> at & 1 == 1, true)).0,
            Self::Not(inner) => !inner.run(input, trace),
            Self::Junction(is_or, left, right) => {
                let start = trace.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
                if left.run(input, trace) == *is_or {
                    return *is_or;
                }
                let end = trace.iter().rposition(Option::is_some).unwrap();
                let value = right.run(input, trace);
                if value == *is_or {
                    trace[start..=end].iter_mut().flatten().for_each(|it| it.1 = false);
                }
                value
            }
        }
    }

    /// The masking and the unique-cause objectives that these inputs meet, and how many of `mcc`.
    fn expected(&self, inputs: &BTreeSet<usize>, is_ahead: bool) -> (Vec<bool>, Vec<bool>, usize) {
        let runs = Vec::from_iter(inputs.iter().map(|input| {
            let mut trace = Trace::default();
            (self.run(*input, &mut trace), trace)
        }));
        let masking = (0..CONDITIONS).flat_map(|at| {
            [true, false].map(|value| runs.iter().any(|run| run.1[at] == Some((value, true))))
        });
        let differences = |a: &Trace, b: &Trace| {
            Vec::from_iter(
                (0..CONDITIONS).filter(|at| a[*at].zip(b[*at]).is_some_and(|(a, b)| a.0 != b.0)),
            )
        };
        let unique = (0..CONDITIONS).map(|at| {
            runs.iter().any(|a| runs.iter().any(|b| a.0 != b.0 && differences(&a.1, &b.1) == [at]))
        });
        let ways = BTreeSet::from_iter(runs.iter().map(|run| run.1)).len();
        (masking.collect(), unique.collect(), if is_ahead { inputs.len() } else { ways })
    }
}

#[test]
fn mcdc_and_mcc_meet_their_definitions_ahead_and_in_short_circuit_order() {
    let (mut random, mut expected) = (Random(1), Vec::new());
    let (mut functions, mut calls) = (String::new(), String::new());
    for (number, prefix) in ["", "*&"].repeat(30).into_iter().enumerate() {
        let logic = random.logic(0, CONDITIONS);
        let inputs = BTreeSet::from_iter((0..6).map(|_| random.below(1 << CONDITIONS)));
        let text = logic.text(prefix);
        functions += &format!(
            "int f{number}(int c0, int c1, int c2, int c3, int c4) {{ return {text}; }}\n"
        );
        for input in &inputs {
            let values = Vec::from_iter((0..CONDITIONS).map(|at| (input & 1 << at).to_string()));
            calls += &format!("f{number}({});\n", values.join(","));
        }
        expected.push((text, logic.expected(&inputs, prefix.is_empty())));
    }
    let folder = tempfile::tempdir().unwrap();
    let program = format!("{functions}int main(void) {{ {calls} return 0; }}");
    fs::write(folder.path().join("a.c"), program).unwrap();
    let outcomes = native::outcomes(&source(folder.path(), "a.c", ""), "mcc,mcdc,mcdc-unique");
    for (number, (text, expected)) in expected.into_iter().enumerate() {
        let met = |criterion: &str| {
            let start = format!("f{number}:{criterion}:");
            Vec::from_iter(outcomes.iter().filter(|it| it.0.id.starts_with(&start)).map(|it| it.1))
        };
        let combinations = met("mcc").into_iter().filter(|is_met| *is_met).count();
        assert_eq!((met("mcdc"), met("mcdc-unique"), combinations), expected, "{text}");
    }
}
