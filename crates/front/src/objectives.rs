//! Gives the goals of the criteria their labels, places, wording and ids.

use std::collections::BTreeMap;

use chaski_model::IndexVec;
use chaski_model::objective::{ConstantCondition, Label, LabelId, Objective, ObjectiveId};
use chaski_model::unit::{Function, FunctionId};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::Criteria;
use crate::criteria::{Needs, Probe, Subject, outcome_at};
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::probes::Keys;
use crate::syntax::{Body, Decision, Kind, NodeId, Tree};
use crate::wording::{Describer, Description, shorten};

/// A longer vector does not name the conditions that are skipped.
const MOST_NAMED: usize = 16;

pub struct Objectives<'a> {
    describer: Describer<'a>,
    keys: Keys,
    pub labels: IndexVec<LabelId, Label>,
    pub all: IndexVec<ObjectiveId, Objective>,
    pub constant_conditions: Vec<ConstantCondition>,
}

impl<'a> Objectives<'a> {
    pub fn new(text: &'a Preprocessed, original: &'a Original<'a>) -> Self {
        Self {
            describer: Describer { text, original },
            keys: Keys::default(),
            labels: IndexVec::new(),
            all: IndexVec::new(),
            constant_conditions: Vec::new(),
        }
    }

    /// Adds those of the next function, and gives the probes that they need.
    pub fn add(
        &mut self,
        id: FunctionId,
        function: &Function,
        body: &Body<'a>,
        criteria: &Criteria,
    ) -> BTreeMap<Probe, LabelId> {
        self.keys.enter(&body.tree, self.describer.text);
        let mut probes = BTreeMap::new();
        let mut descriptions = FxHashMap::default();
        let mut with_vectors = FxHashSet::default();
        for criterion in criteria.iter() {
            let first = self.all.len();
            let mut repeats: FxHashMap<String, u32> = FxHashMap::default();
            for goal in criterion.goals(&body.tree) {
                let Description { location, subject, context, written } = descriptions
                    .entry(goal.subject)
                    .or_insert_with(|| self.describer.describe(goal.subject, function, body));
                let identity = written.replace(' ', "") + &goal.claim;
                let ordinal = repeats.entry(identity.clone()).and_modify(|n| *n += 1).or_default();
                let hash = xxh3_64(format!("{identity} {ordinal}").as_bytes()) >> 16;
                let mut label_of = |probe: &Probe| {
                    let label = || {
                        self.labels.push(Label {
                            function: id,
                            key: self.keys.of(probe),
                            vector: String::new(),
                            outcome: None,
                        })
                    };
                    *probes.entry(probe.clone()).or_insert_with(label)
                };
                let met_by = goal.met_by.iter().map(|set| set.iter().map(&mut label_of).collect());
                self.all.push(Objective {
                    id: format!("{}:{}:{hash:012x}", function.name, criterion.name()),
                    criterion: criterion.name().to_owned(),
                    function: id,
                    location: location.clone(),
                    text: format!("{subject} {}{context}", goal.claim),
                    subject: subject.clone(),
                    met_by: met_by.collect(),
                    is_cut_short: goal.is_cut_short,
                    shows_vectors: criterion.has_vectors(),
                });
            }
            if criterion.has_vectors() {
                let labels = self.all.raw[first..].iter().flat_map(|it| it.met_by.iter().flatten());
                with_vectors.extend(labels.copied());
            }
        }
        if !with_vectors.is_empty() {
            let labels = probes.iter().filter(|(_, label)| with_vectors.contains(*label));
            self.add_vectors(
                labels.map(|(probe, label)| (*label, probe)).collect(),
                function,
                body,
            );
        }
        if criteria.iter().any(|criterion| criterion.looks_at_conditions()) {
            self.add_constant_conditions(function, body);
        }
        probes
    }

    fn add_vectors(
        &mut self,
        labels: BTreeMap<LabelId, &Probe>,
        function: &Function,
        body: &Body<'a>,
    ) {
        let decisions = Decision::all(&body.tree);
        // The probes of a decision with one condition are on that condition.
        let probed = |decision: &Decision| match decision.conditions[..] {
            [only] => only,
            _ => decision.node,
        };
        let decisions: FxHashMap<_, _> = decisions.iter().map(|it| (probed(it), it)).collect();
        let mut names = FxHashMap::default();
        for (label, probe) in labels {
            let decision = decisions.get(&probe.node).copied();
            let Needs(mut parts) = Needs::of(probe, decision, &body.tree);
            self.labels[label].outcome = decision.and_then(|it| outcome_at(probe, it));
            let count = parts.len();
            parts.retain(|(_, value)| count <= MOST_NAMED || value.is_some());
            let words = parts.iter().map(|&(node, value)| {
                let name = names.entry(node).or_insert_with(|| {
                    let mut part =
                        self.describer.describe(Subject::Expression(node), function, body);
                    shorten(&mut part.subject);
                    part.subject
                });
                value.map_or(format!("{name} is skipped"), |value| format!("{name} is {value}"))
            });
            let rest = (parts.len() < count).then(|| "the others are skipped".to_owned());
            self.labels[label].vector = Vec::from_iter(words.chain(rest)).join(", ");
        }
    }

    fn add_constant_conditions(&mut self, function: &Function, body: &Body<'a>) {
        let tree = &body.tree;
        for (id, node) in tree.nodes.iter_enumerated() {
            if let Some(value) = node.truth.filter(|_| tree.is_condition(id) && !is_idiom(tree, id))
            {
                let Description { location, subject, context, .. } =
                    self.describer.describe(Subject::Expression(id), function, body);
                let (function, text) = (function.name.clone(), subject + &context);
                self.constant_conditions.push(ConstantCondition {
                    function,
                    location,
                    text,
                    value,
                });
            }
        }
    }
}

/// Whether a constant condition is the literal of `while (1)` or of `do … while (0)`.
fn is_idiom(tree: &Tree, condition: NodeId) -> bool {
    let core = tree.layers(condition, &[Kind::Parentheses]).last().unwrap_or(condition);
    let looping = tree[condition].parent.filter(|parent| tree[*parent].kind == Kind::Loop);
    tree[core].children.is_empty()
        && looping
            .and_then(|it| tree.loop_body(it))
            .is_some_and(|body| tree[condition].truth == Some(true) || body < condition)
}
