//! Takes up what an earlier search has left, and decides what to leave for the next.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use chaski_exec::{Outcome, Program, Variation};
use chaski_model::case::TestCase;
use chaski_model::findings::Progress;
use chaski_model::objective::{LabelId, ObjectiveId};
use chaski_model::test::Test;
use chaski_model::unit::FunctionId;

use crate::Settings;
use crate::board::{Finds, Witness};
use crate::coverage::Seen;
use crate::lab::{Lab, MAX_STEPS, QUICK_STEPS};
use crate::scheduler::Search;

/// Beside the tests, so many inputs that end in each function are handed on.
const MAX_LEADS: usize = 32;

/// A larger input costs more to store than to find again.
const MAX_LEAD_BYTES: usize = 16 << 10;

/// The suite as it stands in the user's files. Its inputs are among the earlier tests.
#[derive(Clone, Default)]
pub struct Written {
    pub tests: HashMap<TestCase, WrittenTest>,
    /// It has had this search before the last edits, so no test gives way to a better one.
    pub is_steady: bool,
    /// No test is to be added or dropped, since nothing has changed.
    pub is_final: bool,
    /// Those of the labels given as replayed that no replay at hand has fired. They need no test and
    /// no proof, but are covered only if a test fires them.
    pub excused: BTreeSet<LabelId>,
}

#[derive(Clone)]
pub struct WrittenTest {
    pub position: usize,
    pub purpose: Vec<ObjectiveId>,
    pub is_reproducer: bool,
}

/// With the public functions that reproducers end in, whose faults count as before even if this
/// search leaves them out.
pub fn all_entries(program: &Program, settings: &Settings) -> Vec<FunctionId> {
    let reproducers = settings.written.tests.iter().filter(|(_, test)| test.is_reproducer);
    let earlier = reproducers.filter_map(|(case, _)| last_called(case));
    let mut others = BTreeSet::from_iter(earlier.filter(|it| program.shapes().is_public(*it)));
    settings.entries.iter().for_each(|entry| _ = others.remove(entry));
    settings.entries.iter().copied().chain(others).collect()
}

pub fn last_called(case: &TestCase) -> Option<FunctionId> {
    case.calls.last().map(|call| call.function)
}

/// The earlier inputs by the function that they end in, each with whether it was a test.
pub fn by_function(earlier: &Progress) -> BTreeMap<FunctionId, Vec<(&TestCase, bool)>> {
    let tests = earlier.tests.iter().map(|case| (case, true));
    let mut inputs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for input in tests.chain(earlier.leads.iter().map(|case| (case, false))) {
        if let Some(function) = last_called(input.0) {
            inputs.entry(function).or_default().push(input);
        }
    }
    inputs
}

/// Runs the inputs of one function again. Gives what they find, and the tests that still run.
pub fn recall(lab: &mut Lab, inputs: &[(&TestCase, bool)]) -> (Finds, Vec<Arc<Witness>>) {
    let mut seen = Seen::new(&lab.catalogue.edges);
    let mut tests = Vec::new();
    for &(case, was_test) in inputs {
        let program = lab.program;
        let can_run = case.calls.iter().all(|call| program.can_enter(call.function))
            && case.globals.iter().all(|(global, _)| program.can_set(*global));
        // An interrupt must not cost the user a test.
        if can_run && (was_test || !lab.desk.is_cancelled()) {
            let written = was_test.then(|| as_written(lab, case)).flatten();
            let mut case = case.clone();
            program.shapes().normalise(&mut case);
            let max_steps = if was_test { MAX_STEPS } else { QUICK_STEPS };
            match lab.try_case(&mut case, &mut seen, max_steps).run.outcome {
                _ if !was_test => {}
                Outcome::OutOfSteps if written.is_none() => lab.finds.earlier_long_runs.push(case),
                _ => tests.extend(written.or_else(|| lab.witness(case, &seen))),
            }
        }
    }
    (std::mem::take(&mut lab.finds), tests)
}

/// A search's run adds to an input what shrinking has taken out, which would change the test.
fn as_written(lab: &mut Lab, case: &TestCase) -> Option<Arc<Witness>> {
    let run = lab.runner.replay(case, MAX_STEPS, Variation::Usual);
    let has_ended = run.outcome.is_clean() || matches!(run.outcome, Outcome::Fault(..));
    (has_ended && lab.may_use(case, &run.outcome)).then(|| {
        let (labels, rank) = (lab.runner.labels().to_vec(), lab.rank(case, &run));
        Arc::new(Witness {
            case: case.clone(),
            outcome: run.outcome,
            labels,
            rank,
            steps: run.steps,
        })
    })
}

/// Earlier tests that this suite does without come first among the leads: another choice of
/// functions or criteria may want them back.
pub fn hand_on(earlier: &Progress, search: &Search, suite: &[(String, Test)]) -> Progress {
    let tests = Vec::from_iter(suite.iter().map(|(_, test)| test.case.clone()));
    let mut known = HashSet::<&TestCase>::from_iter(&tests);
    let mut leads = Vec::from_iter(earlier.tests.iter().filter(|case| known.insert(case)));
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    let examples = search.board.standings.examples.iter().flat_map(|it| it.iter().rev());
    for case in examples.map(|case| &**case).chain(&earlier.leads) {
        let count = counts.entry(last_called(case)).or_default();
        let bytes: usize = case.objects.iter().map(|object| object.bytes.len()).sum();
        let is_searched = last_called(case).is_some_and(|it| search.effort.contains_key(&it));
        if (!is_searched || *count < MAX_LEADS && bytes <= MAX_LEAD_BYTES) && known.insert(case) {
            *count += 1;
            leads.push(case);
        }
    }
    let mut effort = earlier.effort.clone();
    search.effort.iter().for_each(|(function, work)| *effort.entry(*function).or_default() += work);
    let leads = leads.into_iter().cloned().collect();
    Progress { leads, tests, effort, searches: earlier.searches + 1 }
}
