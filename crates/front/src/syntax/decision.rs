//! Decisions: the whole tests of statements and `?:`, other expressions made by `&&` and `||`,
//! and comparisons and negations that are assigned.

use rustc_hash::FxHashSet;

use super::harmless::Harmless;
use super::{Form, Kind, NodeId, Tree};

pub struct Decision {
    pub node: NodeId,
    pub logic: Logic,
    /// In the order of evaluation. Those with a known value are not among them.
    pub conditions: Vec<NodeId>,
    /// All conditions can be evaluated ahead of the decision, whichever it would skip.
    pub is_harmless: bool,
}

pub enum Logic {
    Known(bool),
    Condition(NodeId),
    Not(Box<Logic>),
    Junction(Box<Junction>),
}

/// `&&` or `||`.
pub struct Junction {
    pub node: NodeId,
    /// The value with which one operand settles the result: false for `&&`.
    pub settling: bool,
    pub left: Logic,
    pub right: Logic,
}

/// A step from a part of a decision out to the whole.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Not,
    LeftOf(&'a Junction),
    RightOf(&'a Junction),
}

impl Decision {
    /// Those that constants settle are left out.
    pub fn all(tree: &Tree) -> Vec<Self> {
        let harmless = Harmless::new(tree);
        let (mut decisions, mut taken) = (Vec::new(), FxHashSet::default());
        let branching = tree.nodes.indices().filter(|&id| {
            let is_logical = matches!(tree[id].kind, Kind::And | Kind::Or | Kind::Not);
            tree.is_tested(id) || is_logical && has_junction(tree, id)
        });
        // These come last, since objectives that read alike are numbered in this order.
        let assigned = tree
            .nodes
            .indices()
            .filter(|&id| tree[id].is_assigned_truth && !has_junction(tree, id));
        for id in branching.chain(assigned) {
            if taken.contains(&id) {
                continue;
            }
            let mut conditions = Vec::new();
            let logic = read(tree, id, &mut conditions, &mut taken);
            let varies = conditions.iter().any(|condition| !tree[*condition].is_constant);
            if varies && logic.known_value().is_none() {
                let is_harmless = conditions.iter().all(|condition| harmless.is(*condition));
                decisions.push(Self { node: id, logic, conditions, is_harmless });
            }
        }
        decisions
    }

    /// Each part with the steps from it out to the whole, the last step first.
    pub fn visit<'a>(&'a self, mut visitor: impl FnMut(&'a Logic, &[Step<'a>])) {
        self.logic.visit(&mut Vec::new(), &mut visitor);
    }

    /// Each condition that varies and can bear on the outcome, with its steps as in [`Self::visit`].
    pub fn visit_conditions<'a>(
        &'a self,
        tree: &Tree,
        mut visitor: impl FnMut(NodeId, &[Step<'a>]),
    ) {
        let is_open = |step: &Step| match step {
            Step::Not => true,
            Step::LeftOf(junction) => junction.right.known_value() != Some(junction.settling),
            Step::RightOf(junction) => junction.left.known_value() != Some(junction.settling),
        };
        self.visit(|part, steps| match *part {
            Logic::Condition(node) if !tree[node].is_constant && steps.iter().all(is_open) => {
                visitor(node, steps);
            }
            _ => {}
        });
    }
}

impl Logic {
    pub fn known_value(&self) -> Option<bool> {
        match self {
            Self::Known(value) => Some(*value),
            Self::Condition(_) => None,
            Self::Not(inner) => inner.known_value().map(|value| !value),
            Self::Junction(junction) => {
                let values = [junction.left.known_value(), junction.right.known_value()];
                let settled = Some(junction.settling).filter(|it| values.contains(&Some(*it)));
                settled.or(values[0].and(values[1]))
            }
        }
    }

    fn visit<'a>(
        &'a self,
        steps: &mut Vec<Step<'a>>,
        visitor: &mut dyn FnMut(&'a Self, &[Step<'a>]),
    ) {
        visitor(self, steps);
        let parts = match self {
            Self::Known(_) | Self::Condition(_) => Vec::new(),
            Self::Not(inner) => vec![(Step::Not, &**inner)],
            Self::Junction(it) => {
                vec![(Step::LeftOf(it), &it.left), (Step::RightOf(it), &it.right)]
            }
        };
        for (step, part) in parts {
            steps.push(step);
            part.visit(steps, visitor);
            steps.pop();
        }
    }
}

/// What `node` restates or negates.
fn inner(tree: &Tree, node: NodeId) -> Option<NodeId> {
    match (tree[node].kind, tree[node].form) {
        (Kind::Parentheses | Kind::Not, _) => tree[node].children.first().copied(),
        (_, Form::Expect) => tree[node].children.get(1).copied(),
        _ => None,
    }
}

fn has_junction(tree: &Tree, node: NodeId) -> bool {
    std::iter::successors(Some(node), |node| inner(tree, *node))
        .any(|layer| matches!(tree[layer].kind, Kind::And | Kind::Or))
}

fn read(
    tree: &Tree,
    node: NodeId,
    conditions: &mut Vec<NodeId>,
    taken: &mut FxHashSet<NodeId>,
) -> Logic {
    taken.insert(node);
    if let Some(value) = tree[node].value {
        taken.extend((node.index()..).take(tree.subtree(node).len()).map(NodeId::new));
        return Logic::Known(value != 0);
    }
    let wrapped = inner(tree, node).filter(|_| has_junction(tree, node));
    let mut part = |part| read(tree, part, conditions, taken);
    match (tree[node].kind, &tree[node].children[..], wrapped) {
        (kind @ (Kind::And | Kind::Or), &[left, right], _) => {
            let (settling, left, right) = (kind == Kind::Or, part(left), part(right));
            Logic::Junction(Box::new(Junction { node, settling, left, right }))
        }
        (Kind::Not, _, Some(wrapped)) => Logic::Not(Box::new(part(wrapped))),
        (_, _, Some(wrapped)) => part(wrapped),
        _ => {
            conditions.push(node);
            Logic::Condition(node)
        }
    }
}
