//! Keeps the tests of a suite that has been written before in their places and at their jobs, so
//! that a small edit gives a small diff.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use chaski_exec::Program;
use chaski_model::case::TestCase;
use chaski_model::objective::{LabelId, ObjectiveId};

use super::{Candidate, select};
use crate::Settings;
use crate::board::Grade;

/// As [`select::tidy`], but an earlier test stays for as long as it does a job that it had.
pub(super) fn tidy(program: &Program, settings: &Settings, suite: &mut Vec<Candidate>) {
    let (unit, written) = (program.unit(), &settings.written);
    let jobs = jobs_still_done(program, settings, suite);
    let cases = |at: &usize| suite[*at].test.case.clone();
    let jobs =
        Vec::from_iter(jobs.iter().map(|(id, by)| (*id, Vec::from_iter(by.iter().map(cases)))));
    let busy = HashSet::<&TestCase>::from_iter(jobs.iter().flat_map(|(_, cases)| cases));
    let stays = |it: &Candidate| written.is_final || busy.contains(&it.test.case);
    select::tidy(program, &settings.replayed, &stays, suite);

    let taken = BTreeSet::from_iter(jobs.iter().map(|(id, _)| *id));
    for Candidate { test, .. } in suite.iter_mut() {
        let earlier = written.tests.get(&test.case).map(|it| it.purpose.clone());
        let mut purpose = earlier.unwrap_or_default();
        if !written.is_final {
            purpose.retain(|id| taken.contains(id));
            purpose.extend(test.purpose.iter().filter(|id| !taken.contains(id)));
        }
        // A new test may be there only because it shows better what an earlier one covers.
        if !purpose.is_empty() {
            test.purpose = purpose;
        }
    }
    suite.sort_by_cached_key(|Candidate { test, .. }| {
        let function = test.case.calls.last().map(|call| &unit.functions[call.function].location);
        (function.cloned(), written.tests.get(&test.case).map_or(usize::MAX, |it| it.position))
    });
}

/// The objectives that the tests which were written for them still meet, each with the places of
/// those tests. It is not among them if a replay or a better kind of test now does that.
fn jobs_still_done(
    program: &Program,
    settings: &Settings,
    suite: &[Candidate],
) -> BTreeMap<ObjectiveId, Vec<usize>> {
    let mut best: BTreeMap<LabelId, Grade> = BTreeMap::new();
    let mut jobs: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (position, Candidate { test, witness, .. }) in suite.iter().enumerate() {
        for label in &test.labels {
            let grade = best.entry(*label).or_insert(witness.rank.grade);
            *grade = witness.rank.grade.min(*grade);
        }
        let purpose = settings.written.tests.get(&test.case).into_iter().flat_map(|it| &it.purpose);
        purpose.for_each(|id| jobs.entry(*id).or_default().push(position));
    }
    let is_replayed = |label: LabelId| settings.replayed.contains(&label);
    jobs.retain(|id, holders| {
        let fires = |label: LabelId| {
            holders.iter().map(|at| &suite[*at]).any(|it| {
                it.test.labels.binary_search(&label).is_ok()
                    && (settings.written.is_steady || it.witness.rank.grade == best[&label])
            })
        };
        let objective = &program.unit().objectives[*id];
        objective.witness(is_replayed).is_none()
            && objective.witness(|label| is_replayed(label) || fires(label)).is_some()
    });
    jobs
}
