//! Gives the goals of the criteria their labels, places, wording and ids.

use std::collections::BTreeMap;

use chaski_model::IndexVec;
use chaski_model::objective::{Label, LabelId, Location, Objective, ObjectiveId};
use chaski_model::unit::{Function, FunctionId};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::Criteria;
use crate::criteria::{Probe, Subject};
use crate::original::{Original, Piece, Wording};
use crate::preprocessed::Preprocessed;
use crate::probes::Keys;
use crate::syntax::{Body, Kind, NodeId};
use crate::tokens;

/// In characters. What nested macros expand to can fill pages.
const LONGEST_EXPANSION: usize = 100;

pub struct Objectives<'a> {
    text: &'a Preprocessed,
    original: &'a Original<'a>,
    keys: Keys,
    pub labels: IndexVec<LabelId, Label>,
    pub all: IndexVec<ObjectiveId, Objective>,
}

/// A subject as the user knows it.
#[derive(Default)]
struct Description {
    location: Location,
    subject: String,
    /// ` in NAME` if the subject is in the body of a macro.
    context: String,
    /// What was written there. Unlike an expansion, it holds no `__LINE__` or `__FILE__`.
    written: String,
}

impl<'a> Objectives<'a> {
    pub fn new(text: &'a Preprocessed, original: &'a Original<'a>) -> Self {
        Self {
            text,
            original,
            keys: Keys::default(),
            labels: IndexVec::new(),
            all: IndexVec::new(),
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
        self.keys.enter(&body.tree, self.text);
        let mut probes = BTreeMap::new();
        let mut descriptions = FxHashMap::default();
        for criterion in criteria.iter() {
            let mut repeats: FxHashMap<String, u32> = FxHashMap::default();
            for goal in criterion.goals(&body.tree) {
                let Description { location, subject, context, written } = descriptions
                    .entry(goal.subject)
                    .or_insert_with(|| self.describe(goal.subject, function, body));
                let identity = written.replace(' ', "") + &goal.claim;
                let ordinal = repeats.entry(identity.clone()).and_modify(|n| *n += 1).or_default();
                let hash = xxh3_64(format!("{identity} {ordinal}").as_bytes()) >> 16;
                let mut label_of = |probe: &Probe| {
                    let label = || {
                        self.labels.push(Label {
                            function: id,
                            key: self.keys.of(probe),
                            vector: String::new(),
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
                });
            }
        }
        probes
    }

    fn describe(&self, subject: Subject, function: &Function, body: &Body<'a>) -> Description {
        match subject {
            Subject::Function => Description {
                location: function.location.clone(),
                subject: function.name.clone(),
                ..Description::default()
            },
            Subject::Expression(node) => self.describe_expression(body, node),
            Subject::Statement(node) => self.describe_statement(body, node),
            Subject::SwitchLabel(node) => self.describe_switch_label(body, node),
        }
    }

    fn describe_expression(&self, body: &Body<'a>, node: NodeId) -> Description {
        let written = |piece| tokens::normalise(self.original.text(piece));
        match &self.original.wording(body, node) {
            Some(Wording::Written(piece)) => Description {
                location: self.original.start(piece),
                subject: written(piece),
                context: String::new(),
                written: written(piece),
            },
            Some(Wording::Expanded(invocation)) => Description {
                location: self.original.start(invocation),
                subject: self.expansion(body, node),
                context: self.context(invocation),
                written: written(invocation),
            },
            None => Description {
                location: self.rough_location(body, node),
                subject: self.expansion(body, node),
                ..Description::default()
            },
        }
    }

    /// One that holds other statements goes by its head, so that edits to them leave its id alone.
    fn describe_statement(&self, body: &Body<'a>, node: NodeId) -> Description {
        let mut description = self.describe_expression(body, node);
        let has_body = matches!(body.tree[node].kind, Kind::If | Kind::Loop | Kind::Switch);
        for text in [&mut description.subject, &mut description.written] {
            let head =
                tokens::outermost(text.as_bytes()).find_map(|token| match &text[token.clone()] {
                    ")" | "do" if has_body => Some(token.end),
                    "{" if has_body => Some(token.start),
                    ";" => Some(token.start),
                    _ => None,
                });
            text.truncate(text[..head.unwrap_or(text.len())].trim_end().len());
        }
        shorten(&mut description.subject);
        description
    }

    fn describe_switch_label(&self, body: &Body<'a>, node: NodeId) -> Description {
        let values = body.tree.case_values(node).iter();
        let values: Vec<_> = values.map(|value| self.describe_expression(body, *value)).collect();
        let joined = |part: fn(&Description) -> &str| {
            values.iter().map(part).collect::<Vec<_>>().join(" ... ")
        };
        let start = self.original.piece_of(body, node).map(|piece| self.original.start(&piece));
        Description {
            location: start.unwrap_or_else(|| self.rough_location(body, node)),
            subject: match body.tree[node].kind {
                Kind::Case => format!("case {}", joined(|value| &value.subject)),
                _ => "default".to_owned(),
            },
            context: values.first().map(|value| value.context.clone()).unwrap_or_default(),
            written: joined(|value| &value.written),
        }
    }

    fn context(&self, invocation: &Piece<'a>) -> String {
        let name = tokens::tokens(self.original.text(invocation)).next().unwrap_or_default();
        format!(" in {}", String::from_utf8_lossy(name))
    }

    /// Without the parentheses that macros heap around their arguments.
    fn expansion(&self, body: &Body, node: NodeId) -> String {
        let tree = &body.tree;
        let core = tree.layers(node, &[Kind::Parentheses]).last().unwrap_or(node);
        let (whole, span) = (&self.text.text, tree[core].span.clone());
        let needless = tree.subtree(core).iter().filter(|node| {
            let is_whole =
                |id: &NodeId| matches!(tree[*id].kind, Kind::Parentheses | Kind::Operand);
            let follows_word = whole[node.span.start - 1].is_ascii_alphabetic();
            node.kind == Kind::Parentheses
                && whole[node.span.start] == b'('
                && node.children.iter().any(is_whole)
                && !follows_word
        });
        let dropped: FxHashSet<_> =
            needless.flat_map(|node| [node.span.start, node.span.end - 1]).collect();
        let kept: Vec<_> = span.filter(|at| !dropped.contains(at)).map(|at| whole[at]).collect();
        let mut text = tokens::normalise(&kept).replace("((void*)0)", "NULL");
        shorten(&mut text);
        text
    }

    fn rough_location(&self, body: &Body, node: NodeId) -> Location {
        self.original.line_only(self.text.line_number(body.tree[node].span.start))
    }
}

fn shorten(text: &mut String) {
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_EXPANSION) {
        text.replace_range(cut.., "...");
    }
}
