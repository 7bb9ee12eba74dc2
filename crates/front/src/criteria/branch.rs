//! Branch coverage, as llvm-cov counts it: each condition is true and false as it is evaluated, and
//! each way out of a `switch` is taken. Beyond that, each `catch` is entered.

use rustc_hash::FxHashSet;

use super::{Criterion, Event, Goal, Subject};
use crate::syntax::{Kind, NodeId, Tree};

pub struct Branch;

impl Criterion for Branch {
    fn name(&self) -> &'static str {
        "branch"
    }

    fn looks_at_conditions(&self) -> bool {
        true
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal> {
        let defaults = tree.nodes.indices().filter(|id| tree[*id].kind == Kind::Default);
        let with_default: FxHashSet<_> = defaults.filter_map(|id| tree.switch_of(id)).collect();
        let varying_test = |switch: NodeId| tree[switch].test.filter(|id| !tree[*id].is_constant);
        let mut goals = Vec::new();
        for (id, node) in tree.nodes.iter_enumerated() {
            if tree.is_condition(id) && !node.is_constant {
                goals.extend(Goal::outcomes(id, ""));
            }
            goals.extend(match node.kind {
                Kind::Case | Kind::Default => tree.switch_of(id).and_then(varying_test).map(|_| {
                    Goal::new(Subject::SwitchLabel(id), "is taken", id, Event::Dispatched)
                }),
                Kind::Switch if !with_default.contains(&id) => varying_test(id).map(|test| {
                    Goal::new(Subject::Expression(test), "matches no case", id, Event::Unmatched)
                }),
                Kind::Handler => node.children.first().map(|block| {
                    Goal::new(Subject::Statement(id), "is entered", *block, Event::Entered)
                }),
                _ => None,
            });
        }
        goals
    }
}
