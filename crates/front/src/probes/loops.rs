//! Probes that count the rounds of a loop, up to two.

use chaski_model::objective::LabelId;

use super::{Plan, label_if};
use crate::criteria::Event;
use crate::syntax::{NodeId, Tree};

pub fn plan(node: NodeId, labels: &[(&Event, LabelId)], tree: &Tree, plan: &mut Plan) {
    let rounds = format!("__chaski_rounds_{}", node.raw());
    let probe = |wanted: Event, count: u8| {
        let (_, label) = labels.iter().find(|(event, _)| **event == wanted)?;
        Some(label_if(*label, &format!("{rounds}=={count}")))
    };
    let (none, one) = (probe(Event::NoRound, 0), probe(Event::OneRound, 1));
    let (Some(second), Some(body)) = (probe(Event::SecondRound, 1), tree.loop_body(node)) else {
        return;
    };
    plan.declare("int", &rounds);
    plan.at(node).ahead.push(format!("{rounds}=0"));
    plan.at(body).ahead.extend([second, format!("{rounds}+={rounds}<2")]);
    tree.loop_exits(node).for_each(|exit| plan.at(exit).ahead.extend(one.clone()));
    if let Some(test) = tree[node].test.filter(|test| !tree[*test].is_constant) {
        plan.after(test, false).extend(none.into_iter().chain(one));
    }
}
