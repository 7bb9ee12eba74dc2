//! Evidence for the labels that are missing from the IR. Absence alone proves nothing: either the
//! syntax shows what cuts a label off, or clang emitted it and exact simplification removed it.

use std::collections::BTreeMap;

use chaski_model::objective::LabelId;
use chaski_model::unit::{Function, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dead::{Cut, cuts};
use crate::criteria::{Event, Probe, Subject};
use crate::syntax::{Body, Kind, NodeId, Tree};
use crate::tokens;
use crate::wording::{Describer, shorten};

#[derive(Default)]
pub struct Evidence {
    /// What the syntax shows.
    reasons: FxHashMap<LabelId, String>,
    /// For the label of one outcome of a test, that outcome and the label of the other.
    outcomes: FxHashMap<LabelId, (bool, LabelId)>,
    /// The labels of the nearest outcomes that a label cannot be reached without.
    guards: FxHashMap<LabelId, Vec<LabelId>>,
}

impl Evidence {
    pub fn add<'a>(
        &mut self,
        describer: Describer<'a>,
        function: &Function,
        body: &Body<'a>,
        labels: &BTreeMap<Probe, LabelId>,
        never_returns: &dyn Fn(NodeId) -> bool,
    ) {
        let tree = &body.tree;
        let (cuts, mut words) = (cuts(tree, never_returns), FxHashMap::default());
        let outcome = |node, value| labels.get(&Probe::outcome(node, value)).copied();
        for (probe, &label) in labels {
            if let Some(cut) = cuts[probe.node] {
                let reason =
                    words.entry(cut).or_insert_with(|| reason(cut, describer, function, body));
                self.reasons.insert(label, reason.clone());
                continue;
            }
            if let Event::True | Event::False = probe.event {
                let value = probe.event == Event::True;
                self.outcomes.extend(outcome(probe.node, !value).map(|it| (label, (value, it))));
            }
            let guards = needed_outcomes(tree, probe.node).into_iter();
            self.guards
                .insert(label, guards.filter_map(|(it, value)| outcome(it, value)).collect());
        }
    }

    /// `missing` are not in the simplified IR, and `removed` are those of them that clang emitted.
    pub fn explain(
        mut self,
        unit: &Unit,
        missing: &FxHashSet<LabelId>,
        removed: &FxHashSet<LabelId>,
    ) -> BTreeMap<LabelId, String> {
        for objective in &unit.objectives {
            if let [set] = &objective.met_by[..]
                && let [label] = set[..]
                && removed.contains(&label)
                && let Some((value, _)) =
                    self.outcomes.get(&label).filter(|it| !missing.contains(&it.1))
                && objective.text.starts_with(&format!("{} is {value}", objective.subject))
            {
                let reason = always(&objective.subject, objective.location.line, !value);
                self.reasons.entry(label).or_insert(reason);
            }
        }
        let explained = missing.iter().filter_map(|label| {
            let reason = match removed.contains(label) {
                true => self
                    .nearest_reason(*label, missing)
                    .unwrap_or("constants settle a test on every way to it"),
                false => self.reasons.get(label)?,
            };
            Some((*label, reason.to_owned()))
        });
        explained.collect()
    }

    fn nearest_reason(&self, label: LabelId, missing: &FxHashSet<LabelId>) -> Option<&str> {
        let guard = |label: &LabelId| {
            self.guards.get(label)?.iter().copied().find(|it| missing.contains(it))
        };
        std::iter::successors(Some(label), guard)
            .find_map(|it| Some(self.reasons.get(&it)?.as_str()))
    }
}

/// Those of the nearest test that leads to `node`, and of its conditions.
fn needed_outcomes(tree: &Tree, node: NodeId) -> Vec<(NodeId, bool)> {
    let inner = std::iter::once(node).chain(tree.ancestors(node));
    let nearest = inner.zip(tree.ancestors(node)).find_map(|(inner, outer)| {
        let (parts, test) = (&tree[outer].children, tree[outer].test);
        match tree[outer].kind {
            _ if inner == parts[0] => None,
            Kind::If | Kind::Conditional => Some((parts[0], inner == parts[1])),
            kind @ (Kind::And | Kind::Or) => Some((parts[0], kind == Kind::And)),
            Kind::Loop => test.filter(|test| *test < inner).map(|test| (test, true)),
            _ => None,
        }
    });
    let (mut pending, mut all) = (Vec::from_iter(nearest), Vec::new());
    while let Some((test, value)) = pending.pop() {
        all.push((test, value));
        let inner = match (tree[test].kind, value) {
            (Kind::Parentheses, _) | (Kind::And, true) | (Kind::Or, false) => value,
            (Kind::Not, _) => !value,
            _ => continue,
        };
        pending.extend(tree[test].children.iter().rev().map(|part| (*part, inner)));
    }
    // A condition that is long in parts is explained by the first few.
    all.truncate(8);
    all.reverse();
    all
}

fn reason<'a>(cut: Cut, describer: Describer<'a>, function: &Function, body: &Body<'a>) -> String {
    let (Cut::Constant(node, _)
    | Cut::Selects(node)
    | Cut::BeforeCases(node)
    | Cut::Jump(node)
    | Cut::Call(node)
    | Cut::Endless(node)) = cut;
    let mut description = describer.describe(Subject::Expression(node), function, body);
    shorten(&mut description.subject);
    let (subject, line) = (description.subject, description.location.line);
    let text = &describer.text.text[body.tree[node].span.clone()];
    let first = String::from_utf8_lossy(tokens::tokens(text).next().unwrap_or_default());
    match cut {
        Cut::Constant(_, value) => always(&subject, line, value),
        Cut::Selects(_) => {
            format!("`{subject}` on line {line} is a constant that selects another case")
        }
        Cut::BeforeCases(_) => format!("the `switch` on line {line} always jumps past it"),
        Cut::Jump(_) => format!("the `{first}` on line {line} always leaves first"),
        Cut::Call(_) => format!("`{subject}` on line {line} never returns"),
        Cut::Endless(_) => format!("the loop on line {line} has no test and no `break`"),
    }
}

fn always(subject: &str, line: u32, value: bool) -> String {
    format!("`{subject}` on line {line} is always {value}")
}
