//! Probes that tell which definition gave a variable its value. Each variable has a shadow that
//! holds the number of its last definition, or 0 for what the caller passed.

use std::collections::BTreeSet;

use chaski_model::objective::LabelId;

use super::{Plan, label_if};
use crate::syntax::{Definitions, Form, NodeId, Tree};
use crate::tokens;

/// `labels` are those of uses, each with its definition. None fires unless all of `also` hold.
pub fn plan(
    labels: &[(NodeId, Option<NodeId>, LabelId)],
    also: &[String],
    tree: &Tree,
    text: &[u8],
    plan: &mut Plan,
) {
    if labels.is_empty() {
        return;
    }
    let also = String::from_iter(also.iter().map(|predicate| format!("&&{predicate}")));
    let mut shadowed = BTreeSet::new();
    for &(used, definition, label) in labels {
        let Form::Variable { declared_at, .. } = tree[used].form else { continue };
        if shadowed.insert(declared_at) {
            plan.declare("int", &format!("{}=0", shadow(declared_at)));
        }
        let number = definition.map_or(0, NodeId::raw);
        let probe = label_if(label, &format!("{}=={number}{also}", shadow(declared_at)));
        // The operand of `++` or `+=` has to remain an lvalue.
        plan.at(tree.writer_of(used).unwrap_or(used)).before.push(probe);
    }
    for (node, variable) in Definitions::of(tree).nodes {
        if !shadowed.contains(&variable) {
            continue;
        }
        let note = format!("{}={}", shadow(variable), node.raw());
        match (tree.declaring_statement(node), &tree[node].children[..]) {
            (Some(statement), _) => plan.at(statement).ahead.push(note),
            // The right side still sees the definition before this one.
            (None, &[target, _]) => {
                let name = tokens::normalise(&text[tree[target].span.clone()]);
                plan.at(node).around = Some(("(".to_owned(), format!(",{note},{name})")));
            }
            _ => plan.at(node).before.push(note),
        }
    }
}

fn shadow(variable: usize) -> String {
    format!("__chaski_last_{variable}")
}
