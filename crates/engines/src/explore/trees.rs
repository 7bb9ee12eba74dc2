//! The trees of a search: the first runs of the concolic engine, and then those of the tests.

use std::collections::BTreeMap;

use chaski_exec::symbolic::{Bounds, Log, Symbolic};
use chaski_exec::{Program, Runner};
use chaski_model::test::{Pace, Test};
use chaski_model::tree::Tree;
use chaski_model::unit::FunctionId;
use chaski_solve::Terms;

use super::{Phrases, Shadowed, Sketch};
use crate::lab::QUICK_STEPS;

/// The functions of a unit share these, within the next two limits.
const NODES_FOR_ALL: usize = 40_000;
const LEAST_NODES: usize = 40;
const MOST_NODES: usize = 200;

/// A search that only repeats itself is not followed further.
const MAX_RUNS: u32 = 1000;

const BOUNDS: Bounds = Bounds { rounds: 8, depth: 32, end_shadowing: false };

const OPERATIONS_IN_A_CONDITION: u32 = 24;

const STEPS_FOR_A_TEST: u64 = 10 * QUICK_STEPS;

fn bound(program: &Program) -> usize {
    let functions = program.unit().functions.iter().filter(|it| it.is_defined).count();
    (NODES_FOR_ALL / functions.max(1)).clamp(LEAST_NODES, MOST_NODES)
}

/// It leaves half of the tree to the tests.
pub(crate) fn search_sketch(program: &Program, function: FunctionId) -> Sketch {
    Sketch::new(function, bound(program) / 2)
}

impl Sketch {
    /// What the next run of a search must keep to be added.
    pub fn log_to_keep(&mut self) -> Option<Log> {
        self.is_truncated |= self.is_full() || self.runs() >= MAX_RUNS;
        (!self.is_truncated).then(|| Log::new(BOUNDS))
    }
}

impl<'p> Phrases<'p> {
    pub fn for_trees(program: &'p Program) -> Self {
        Self::new(program.unit(), OPERATIONS_IN_A_CONDITION)
    }
}

pub(crate) fn trees(
    program: &Program,
    mut sketches: BTreeMap<FunctionId, Sketch>,
    tests: &[(String, Test)],
) -> Vec<Tree> {
    let (mut runner, mut symbolic) = (Runner::new(program), Symbolic::new(program));
    let (mut phrases, bound) = (Phrases::for_trees(program), bound(program));
    symbolic.log = Some(Log::new(Bounds { end_shadowing: true, ..BOUNDS }));
    sketches.values_mut().for_each(|sketch| sketch.bound = bound);
    for (name, test) in tests.iter().filter(|(_, test)| test.pace == Pace::Short) {
        let Some(function) = test.case.calls.last().map(|call| call.function) else { continue };
        let sketch = sketches.entry(function).or_insert_with(|| Sketch::new(function, bound));
        if sketch.is_full() {
            sketch.is_truncated = true;
            continue;
        }
        let mut case = test.case.clone();
        program.shapes().settle_pointers(&mut case);
        symbolic.terms = Terms::new();
        phrases.forget();
        let outcome = &runner.explore(&mut case, STEPS_FOR_A_TEST, &mut (), &mut symbolic).outcome;
        let mut labels = runner.labels().to_vec();
        labels.sort_unstable();
        let is_same_run = program.agreed_labels(&labels, &test.labels).is_some();
        let (runner, symbolic, phrases) = (&runner, &mut symbolic, &mut phrases);
        if let Some(trail) =
            sketch.add(Shadowed { program, runner, symbolic, phrases, case: &case, outcome })
            && is_same_run
        {
            sketch.name_test(trail.leaf, name);
        }
    }
    let grown = sketches.into_values().filter(|sketch| sketch.runs() > 0);
    grown.map(|sketch| sketch.finish(program).0).collect()
}
