//! Which forks of a path are worth a query, and how much the solver may spend on it.

use std::hash::BuildHasher;

use chaski_exec::symbolic::{Aim, Fork};
use rustc_hash::FxBuildHasher;

use super::Concolic;
use crate::board::Grade;
use crate::lab::Lab;

/// A goal is tried this often on first sight; after that, on each sighting that is a power of two.
const EAGER_ATTEMPTS: u32 = 4;

pub(super) const MAX_EFFORT: u8 = 3;

/// What a query that uses up the least effort costs.
const STEPS_AT_LEAST_EFFORT: u64 = 3_000_000;

impl Concolic {
    /// Whether a fork aims at something that has not been achieved.
    pub(super) fn is_wanted(&self, lab: &Lab, fork: &Fork) -> bool {
        match fork.aim {
            Aim::Edge(edge) => {
                !self.seen.has(lab.catalogue.edges.feature(edge, fork.context))
                    || lab.standings.leads_to_open_label(lab.program, edge)
            }
            Aim::Label(label) => lab.standings.is_open(label),
            Aim::Cause(kind) => {
                let site = if fork.context == 0 { fork.site } else { fork.context };
                lab.standings
                    .faults
                    .get(&(kind, site))
                    .is_none_or(|rank| rank.grade == Grade::ForcedFault)
            }
            Aim::Avoid | Aim::Elsewhere => true,
        }
    }

    /// Backs off from a goal that keeps being sighted and never achieved, as dead code is.
    pub(super) fn is_due(&mut self, fork: &Fork) -> bool {
        let sightings = self.sightings.entry((fork.aim, fork.site, fork.context)).or_default();
        *sightings += 1;
        *sightings <= EAGER_ATTEMPTS
            || sightings.is_power_of_two()
            || fork.aim == Aim::Avoid && sightings.is_multiple_of(4)
    }

    /// Whether an edge has never been aimed at after this number of visits to its branch.
    pub(super) fn is_unusual(&mut self, fork: &Fork) -> bool {
        let Aim::Edge(edge) = fork.aim else { return false };
        let exact_up_to = if fork.context == 0 { 3 } else { 12 };
        let class =
            if fork.visit <= exact_up_to { fork.visit } else { exact_up_to + fork.visit.ilog2() };
        self.aimed.insert((edge, fork.context, class))
    }

    /// The solver's budget for a goal grows with each defeat, but only as the search as a whole does.
    pub(super) fn effort(&self, lab: &Lab, fork: &Fork) -> u8 {
        let earned = self.defeats.get(&(fork.aim, fork.site, fork.context)).copied().unwrap_or(0);
        let affordable = ((self.spent + lab.desk.spent) / STEPS_AT_LEAST_EFFORT).max(1).ilog(4)
            as u8
            + u8::from(is_direct(lab, fork));
        if earned > 2 * MAX_EFFORT { 0 } else { earned.min(affordable).min(MAX_EFFORT) }
    }
}

pub(super) fn is_direct(lab: &Lab, fork: &Fork) -> bool {
    match fork.aim {
        Aim::Edge(edge) => lab.standings.leads_to_open_label(lab.program, edge),
        aim => aim == Aim::Avoid || matches!(aim, Aim::Label(_)),
    }
}

/// Whether an edge leads to an open label that taking it may or may not fire, so that it is worth
/// taking again from each new start.
pub(super) fn depends_on_path(lab: &Lab, fork: &Fork) -> bool {
    let Aim::Edge(edge) = fork.aim else { return false };
    let mut labels = lab.program.edges()[edge].labels.iter();
    labels.any(|label| lab.catalogue.is_conditional(*label) && lab.standings.is_open(*label))
}

/// Each fork with a key that names it by the choices before it, whatever input made them.
pub(super) fn keyed_forks(forks: &[Fork]) -> Vec<(Fork, u64)> {
    let mut before = 0;
    let mut keyed = Vec::with_capacity(forks.len());
    for choice in forks.chunk_by(|a, b| (a.prefix, a.site) == (b.prefix, b.site)) {
        let mut after = before;
        for fork in choice {
            let key = FxBuildHasher.hash_one((before, fork.site, fork.context, fork.aim));
            // A label is no choice: inputs on one path differ in which labels they have yet to fire.
            if matches!(fork.aim, Aim::Label(_)) {
                keyed.push((*fork, FxBuildHasher.hash_one((key, fork.visit))));
            } else {
                keyed.push((*fork, key));
                after = FxBuildHasher.hash_one((after, key));
            }
        }
        before = after;
    }
    keyed
}
