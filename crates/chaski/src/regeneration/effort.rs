//! What needs no more work, once an earlier state of the code has had the same search.

use std::collections::{BTreeSet, HashSet};

use chaski_model::objective::{LabelId, Objective};
use chaski_model::unit::Unit;

use super::manifest::Manifest;
use super::named_labels;

/// With nothing changed, that is all but what was proved. A proof that a slower run missed could
/// show a test's state impossible, and drop the test.
pub(super) fn idle_without_edits(unit: &Unit, old: &Manifest) -> BTreeSet<LabelId> {
    labels_only_of(unit, |objective| !old.proved.contains(&objective.id))
}

/// After an edit, it is what that search left unknown in the functions that neither call an edited
/// one nor are called by one.
pub(super) fn idle_after_edits(unit: &Unit, old: &Manifest, next: &Manifest) -> BTreeSet<LabelId> {
    let earlier = |name: &str| old.functions.iter().find(|it| it.name == name);
    let edited = next.functions.iter().filter(|now| {
        earlier(&now.name).is_none_or(|it| (&it.code, it.objectives) != (&now.code, now.objectives))
    });
    let edited = BTreeSet::from_iter(edited.map(|it| &it.name));
    let calls = Vec::from_iter(
        (unit.outline.functions.iter())
            .flat_map(|(caller, it)| it.callees.iter().map(move |callee| (caller, callee))),
    );
    let called_by = Vec::from_iter(calls.iter().map(|&(caller, callee)| (callee, caller)));
    let near = &closure(edited.clone(), &calls) | &closure(edited, &called_by);
    let covered = HashSet::<&String>::from_iter(old.tests.iter().flat_map(|it| &it.covers));
    labels_only_of(unit, |objective| {
        let function = &unit.functions[objective.function].name;
        let replayed = earlier(function).map_or(&[][..], |it| &it.replayed);
        !near.contains(function)
            && !covered.contains(&objective.id)
            && !old.proved.contains(&objective.id)
            && named_labels(objective).all(|(name, _)| !replayed.contains(&name))
    })
}

fn closure<'a>(
    mut reached: BTreeSet<&'a String>,
    edges: &[(&'a String, &'a String)],
) -> BTreeSet<&'a String> {
    let mut pending = Vec::from_iter(reached.iter().copied());
    while let Some(function) = pending.pop() {
        let next = edges.iter().filter(|(from, _)| *from == function).map(|(_, to)| *to);
        pending.extend(next.filter(|to| reached.insert(to)));
    }
    reached
}

/// The labels that no objective has but those that are chosen.
fn labels_only_of(unit: &Unit, is_chosen: impl Fn(&Objective) -> bool) -> BTreeSet<LabelId> {
    let others = unit.objectives.iter().filter(|objective| !is_chosen(objective));
    &BTreeSet::from_iter(unit.labels.indices()) - &others.flat_map(Objective::labels).collect()
}
