//! Chooses few inputs that together reach every label, and says what each is for.

mod contrast;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::sync::Arc;

use chaski_exec::{Outcome, Program};
use chaski_model::IndexVec;
use chaski_model::case::TestCase;
use chaski_model::fault::{Fault, FaultKind};
use chaski_model::objective::LabelId;
use rustc_hash::FxHashMap;

use super::Candidate;
use crate::board::{Board, Grade, Witness, worst_grade};
use contrast::Contrasts;

/// An input to make a test of, and the labels that the test must keep. With none, a passing
/// input is kept as it is.
pub(super) struct Choice {
    pub witness: Arc<Witness>,
    pub required: Vec<LabelId>,
    pub is_reproducer: bool,
}

/// Chooses for the labels and faults that `suite` lacks, among the witnesses not yet `tried`.
pub(super) fn choose(
    program: &Program,
    board: &Board,
    suite: &[Candidate],
    tried: &BTreeSet<usize>,
    is_steady: bool,
) -> Vec<Choice> {
    let is_untried = |witness: &&Arc<Witness>| !tried.contains(&(Arc::as_ptr(witness) as usize));
    let mut seen = BTreeSet::new();
    let pool: Vec<&Arc<Witness>> = board
        .witnesses
        .iter()
        .flatten()
        .filter(is_untried)
        .filter(|witness| seen.insert(Arc::as_ptr(witness)))
        .collect();
    let mut is_needed = needed_labels(program, &board.replayed, &pool, suite, is_steady);
    let (passing, failing): (Vec<_>, Vec<_>) =
        pool.into_iter().partition(|witness| !witness.rank.grade.is_fault());
    let mut choices = cover(&passing, &mut is_needed);

    let mut reproduced: BTreeSet<Fault> = suite
        .iter()
        .filter(|candidate| candidate.is_reproducer)
        .filter_map(|candidate| candidate.test.fault().cloned())
        .collect();
    let mut reproducers: Vec<_> = board
        .reproducers
        .values()
        .filter_map(|witnesses| witnesses.iter().rfind(is_untried))
        .collect();
    reproducers.sort_by_key(|witness| witness.rank);
    for witness in
        reproducers.into_iter().filter(|witness| witness.rank.grade != Grade::ForcedFault)
    {
        if let Outcome::Fault(kind, site) = witness.outcome
            && kind != FaultKind::UninitialisedRead
            && reproduced.insert(Fault { kind, location: program.location(site) })
        {
            choices.push(Choice { is_reproducer: true, ..claim(witness, &mut is_needed) });
        }
    }
    choices.extend(cover(&failing, &mut is_needed));
    // Tests have a purpose once they have been run natively. From then on a contrast could only
    // push out a test that is confirmed.
    if suite.iter().all(|candidate| candidate.test.purpose.is_empty())
        && !suite.is_empty()
        && let Some(mut contrasts) = Contrasts::new(program)
    {
        choices.extend(contrasts.choose(suite, &board.replayed));
    }
    choices
}

/// What `suite` lacks of one set of labels for each objective: the set that makes the best tests,
/// and then the one that adds the fewest labels.
fn needed_labels(
    program: &Program,
    replayed: &BTreeSet<LabelId>,
    pool: &[&Arc<Witness>],
    suite: &[Candidate],
    is_steady: bool,
) -> IndexVec<LabelId, bool> {
    let unit = program.unit();
    let mut grades: IndexVec<LabelId, Option<Grade>> = unit.labels.iter().map(|_| None).collect();
    for witness in pool {
        for label in &witness.labels {
            grades[*label] = grades[*label].into_iter().chain([witness.rank.grade]).min();
        }
    }
    let mut is_taken: IndexVec<LabelId, bool> = unit.labels.iter().map(|_| false).collect();
    let mut is_needed = is_taken.clone();
    // A test from an earlier search gives way where there is now a better kind of test.
    let in_suite = suite.iter().flat_map(|Candidate { test, witness, .. }| {
        test.labels
            .iter()
            .filter(|label| is_steady || grades[**label].is_none_or(|it| witness.rank.grade <= it))
    });
    for label in Vec::from_iter(in_suite.chain(replayed)) {
        (grades[*label], is_taken[*label]) = (Some(Grade::Public), true);
    }
    for objective in &unit.objectives {
        let offers = objective.met_by.iter().filter_map(|set| {
            let added = set.iter().filter(|label| !is_taken[**label]).count();
            Some((worst_grade(set, |label| grades[label])?, added, set))
        });
        for label in offers.min().into_iter().flat_map(|(_, _, set)| set) {
            is_needed[*label] |= !std::mem::replace(&mut is_taken[*label], true);
        }
    }
    is_needed
}

fn claim(witness: &Arc<Witness>, is_needed: &mut IndexVec<LabelId, bool>) -> Choice {
    let required = witness
        .labels
        .iter()
        .copied()
        .filter(|label| std::mem::take(&mut is_needed[*label]))
        .collect();
    Choice { witness: Arc::clone(witness), required, is_reproducer: false }
}

/// Greedy set cover, grade by grade. A witness is worth its new labels over the root of its size,
/// so that a few plain tests win over one that does everything.
fn cover(pool: &[&Arc<Witness>], is_needed: &mut IndexVec<LabelId, bool>) -> Vec<Choice> {
    let worth = |witness: &Witness, is_needed: &IndexVec<LabelId, bool>| {
        let gain = witness.labels.iter().filter(|label| is_needed[**label]).count() as u64;
        (gain << 16) / u64::from(witness.rank.size + 16).isqrt()
    };
    let entry = |position: usize, worth: u64| {
        (Reverse(pool[position].rank.grade), worth, Reverse(position))
    };
    let mut heap: BinaryHeap<_> =
        (0..pool.len()).map(|position| entry(position, worth(pool[position], is_needed))).collect();
    let mut choices = Vec::new();
    while let Some((_, stale, Reverse(position))) = heap.pop() {
        match worth(pool[position], is_needed) {
            0 => {}
            current if current < stale => heap.push(entry(position, current)),
            _ => choices.push(claim(pool[position], is_needed)),
        }
    }
    choices
}

/// The labels that each test shows in its result, of those that no replayed suite fires.
fn shown_labels(
    program: &Program,
    replayed: &BTreeSet<LabelId>,
    suite: &[Candidate],
) -> FxHashMap<TestCase, BTreeSet<LabelId>> {
    let Some(mut contrasts) = Contrasts::new(program) else { return FxHashMap::default() };
    suite.iter().map(|it| (it.test.case.clone(), &contrasts.shown_by(it) - replayed)).collect()
}

/// Drops the tests that add nothing, unless one `stays` anyway. Orders the rest as the source is
/// ordered, and gives each the objectives that it is there for.
pub(super) fn tidy(
    program: &Program,
    replayed: &BTreeSet<LabelId>,
    stays: &dyn Fn(&Candidate) -> bool,
    suite: &mut Vec<Candidate>,
) {
    let unit = program.unit();
    let grade = |candidate: &Candidate| candidate.witness.rank.grade;
    // A test goes only if ones of its own grade or better do its work.
    suite.sort_by_key(|candidate| (Reverse(grade(candidate)), candidate.test.labels.len()));
    let mut users: IndexVec<LabelId, BTreeMap<Grade, u32>> =
        unit.labels.iter().map(|_| BTreeMap::new()).collect();
    replayed.iter().for_each(|label| _ = users[*label].insert(Grade::Public, 1));
    for candidate in suite.iter() {
        candidate
            .test
            .labels
            .iter()
            .for_each(|label| *users[*label].entry(grade(candidate)).or_default() += 1);
    }
    let shown = shown_labels(program, replayed, suite);
    let word_users = contrast::users_of_words(program, suite);
    let shown_by = |candidate: &Candidate| shown.get(&candidate.test.case).into_iter().flatten();
    let mut showers: BTreeMap<LabelId, u32> = BTreeMap::new();
    suite.iter().flat_map(shown_by).for_each(|label| *showers.entry(*label).or_default() += 1);
    suite.retain(|candidate| {
        let peers = |label: &LabelId| {
            users[*label].range(..=grade(candidate)).map(|(_, count)| count).sum::<u32>()
        };
        let is_redundant = !candidate.is_reproducer
            && !stays(candidate)
            && !word_users.contains(&candidate.test.case)
            && candidate.test.labels.iter().all(|label| peers(label) > 1)
            && shown_by(candidate).all(|label| showers[label] > 1);
        if is_redundant {
            shown_by(candidate).for_each(|label| *showers.entry(*label).or_default() -= 1);
            candidate
                .test
                .labels
                .iter()
                .for_each(|label| *users[*label].entry(grade(candidate)).or_default() -= 1);
        }
        !is_redundant
    });

    // Each label goes to the best and shortest test that shows it, or else that fires it.
    // Ties must not depend on the old order: a file whose text stays is not confirmed again.
    suite.sort_by_cached_key(|candidate| {
        (grade(candidate), candidate.test.labels.len(), candidate.test.labels.clone())
    });
    let mut owners: IndexVec<LabelId, Option<usize>> = unit.labels.iter().map(|_| None).collect();
    for (position, candidate) in suite.iter().enumerate() {
        shown_by(candidate).for_each(|label| _ = owners[*label].get_or_insert(position));
    }
    for (position, candidate) in suite.iter_mut().enumerate() {
        candidate.test.purpose.clear();
        candidate.test.labels.iter().for_each(|label| _ = owners[*label].get_or_insert(position));
    }
    for (id, objective) in unit.objectives.iter_enumerated() {
        let is_replayed = |label: LabelId| replayed.contains(&label);
        let labels = objective
            .witness(is_replayed)
            .or_else(|| objective.witness(|label| owners[label].is_some() || is_replayed(label)));
        let labels = labels.into_iter().flatten().filter(|label| !is_replayed(**label));
        for position in labels.filter_map(|label| owners[*label]).collect::<BTreeSet<_>>() {
            suite[position].test.purpose.push(id);
        }
    }
    // What only this test covers is what a reader most wants to know.
    let sharers = |id: &chaski_model::objective::ObjectiveId| {
        let labels = unit.objectives[*id].met_by.iter().flatten();
        let passing = |label: &LabelId| users[*label].range(..Grade::DocumentedFault);
        labels.map(|label| passing(label).map(|(_, count)| count).sum::<u32>()).min()
    };
    for candidate in suite.iter_mut() {
        candidate.test.purpose.sort_by_key(sharers);
    }
    suite.sort_by_cached_key(|candidate| {
        let function =
            candidate.test.case.calls.last().map(|call| &unit.functions[call.function].location);
        (function.cloned(), candidate.test.purpose.first().copied())
    });
}
