//! Which probes inside an assertion's condition fire only when that is false.

use super::assertions::restatement;
use crate::criteria::{Event, Probe};
use crate::syntax::{Body, Kind, NodeId, Tree};

/// The truth that `test` is sure to have once the probe has fired.
pub(super) fn implied_truth(body: &Body, text: &[u8], probe: &Probe, test: NodeId) -> Option<bool> {
    let tree = &body.tree;
    let (mut node, mut truth) = (probe.node, outcome(tree, probe)?);
    while node != test {
        (node, truth) = match restatement(body, text, node) {
            Some((parent, negates)) => (parent, truth != negates),
            None => {
                let parent = tree[node].parent?;
                let is_last = tree[parent].children.last() == Some(&node);
                (truth == settling(tree, parent)? || is_last).then_some((parent, truth))?
            }
        };
    }
    Some(truth)
}

/// The truth of the probe's own node.
fn outcome(tree: &Tree, Probe { node, event }: &Probe) -> Option<bool> {
    match event {
        Event::True | Event::False => Some(*event == Event::True),
        // A condition that nothing masks gives its decision its value, but for negations.
        Event::Unmasked(condition, value) => {
            let (mut inner, mut truth) = (*condition, *value);
            while inner != *node {
                inner = tree[inner].parent?;
                truth ^= tree[inner].kind == Kind::Not;
            }
            Some(truth)
        }
        Event::Values(vector) => evaluate(tree, *node, vector),
        _ => None,
    }
}

fn evaluate(tree: &Tree, node: NodeId, vector: &[(NodeId, bool)]) -> Option<bool> {
    if let Some((_, value)) = vector.iter().find(|it| it.0 == node) {
        return Some(*value);
    }
    match (tree[node].kind, &tree[node].children[..]) {
        (Kind::Parentheses, &[inner]) => evaluate(tree, inner, vector),
        (Kind::Not, &[inner]) => evaluate(tree, inner, vector).map(|it| !it),
        (_, &[left, right]) => {
            let settling = settling(tree, node)?;
            let both = [left, right].map(|it| evaluate(tree, it, vector));
            if both.contains(&Some(settling)) { Some(settling) } else { both[0].and(both[1]) }
        }
        _ => None,
    }
}

/// The value with which one operand settles `&&` or `||`.
fn settling(tree: &Tree, node: NodeId) -> Option<bool> {
    matches!(tree[node].kind, Kind::And | Kind::Or).then_some(tree[node].kind == Kind::Or)
}
