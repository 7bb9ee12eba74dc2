//! Unique-cause MC/DC, as clang counts it: two evaluations of a decision differ in the outcome, in
//! one condition, and in no other condition that both evaluate.

use std::collections::BTreeSet;

use super::vectors::{Vector, ways};
use super::{Criterion, Event, Goal, Probe, Subject, mcdc};
use crate::syntax::{Decision, NodeId, Step, Tree};

/// A condition can have exponentially many.
const MOST_PAIRS: usize = 64;

pub struct UniqueCause;

impl Criterion for UniqueCause {
    fn name(&self) -> &'static str {
        "mcdc-unique"
    }

    fn looks_at_conditions(&self) -> bool {
        true
    }

    fn has_vectors(&self) -> bool {
        true
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let mut goals = Vec::new();
        for decision in Decision::all(tree) {
            match mcdc::excess(&decision) {
                Some(excess) => goals.push(excess),
                None => decision.visit_conditions(tree, |condition, steps| {
                    goals.push(goal(&decision, condition, steps));
                }),
            }
        }
        goals
    }
}

fn goal(decision: &Decision, condition: NodeId, steps: &[Step]) -> Goal {
    let mut sets = Vec::from_iter(pairs(condition, steps).into_iter().map(Vec::from));
    let mut claim = "alone changes the outcome".to_owned();
    let is_cut_short = sets.len() > MOST_PAIRS;
    if is_cut_short {
        sets.truncate(MOST_PAIRS);
        claim += &format!(", by one of its first {MOST_PAIRS} pairs");
        if !decision.is_harmless {
            sets.push(stepping_stones(&sets[0]));
        }
    }
    let probe = |vector: Vector| match decision.conditions.len() {
        1 => Probe::outcome(condition, vector[0].1),
        _ => Probe { node: decision.node, event: Event::Values(vector) },
    };
    let met_by = sets.into_iter().map(|set| set.into_iter().map(probe).collect()).collect();
    Goal { subject: Subject::Expression(condition), claim, met_by, is_cut_short }
}

/// Every start of the ways of a pair. They fire whenever the pair does, so they ask no more than it,
/// but they lead a search there one condition at a time.
fn stepping_stones(pair: &[Vector]) -> Vec<Vector> {
    let starts = pair.iter().flat_map(|way| (1..=way.len()).map(|length| way[..length].to_vec()));
    Vec::from_iter(BTreeSet::from_iter(starts))
}

/// Grows the pairs from the condition outwards. Each holds the way on which the part so far is
/// false, and the one on which it is true. They stay apart only if no other operand settles anything.
fn pairs(condition: NodeId, steps: &[Step]) -> Vec<[Vector; 2]> {
    let mut pairs = vec![[false, true].map(|value| vec![(condition, value)])];
    for step in steps.iter().rev() {
        let (junction, other) = match step {
            Step::Not => {
                pairs.iter_mut().for_each(|pair| pair.reverse());
                continue;
            }
            Step::LeftOf(junction) => (junction, &junction.right),
            Step::RightOf(junction) => (junction, &junction.left),
        };
        let onward = usize::from(!junction.settling);
        let others = &ways(other, MOST_PAIRS + 1)[onward];
        let joined = |pair: &[Vector; 2], other: &Vector| {
            [0, 1].map(|side| match step {
                Step::RightOf(_) => [&other[..], &pair[side]].concat(),
                _ if side == onward => [&pair[side][..], other].concat(),
                _ => pair[side].clone(),
            })
        };
        let all = pairs.iter().flat_map(|pair| others.iter().map(|other| joined(pair, other)));
        pairs = all.take(MOST_PAIRS + 1).collect();
    }
    pairs
}
