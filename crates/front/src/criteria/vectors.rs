//! The ways through a decision in short-circuit order.

use crate::syntax::{Logic, NodeId};

/// Conditions in the order of evaluation, each with a value.
pub type Vector = Vec<(NodeId, bool)>;

/// Those that give false, and those that give true. Each list stops at `limit`.
pub fn ways(logic: &Logic, limit: usize) -> [Vec<Vector>; 2] {
    match logic {
        Logic::Known(known) => {
            [false, true].map(|it| Vec::from_iter((it == *known).then(Vec::new)))
        }
        Logic::Condition(node) => [false, true].map(|value| vec![vec![(*node, value)]]),
        Logic::Not(inner) => {
            let [if_false, if_true] = ways(inner, limit);
            [if_true, if_false]
        }
        Logic::Junction(junction) => {
            let (left, right) = (ways(&junction.left, limit), ways(&junction.right, limit));
            let onward = &left[usize::from(!junction.settling)];
            [false, true].map(|value| {
                let early = left[usize::from(value)].iter().filter(|_| value == junction.settling);
                let late = onward.iter().flat_map(|start| {
                    right[usize::from(value)].iter().map(move |end| [&start[..], end].concat())
                });
                early.cloned().chain(late).take(limit).collect()
            })
        }
    }
}
