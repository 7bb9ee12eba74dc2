//! On which line of the unit's source each node starts. These are the lines of reports.

use std::collections::BTreeMap;

use chaski_model::objective::Location;

use crate::libclang::Parsed;
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::syntax::{Body, NodeId, Span, Tree};
use crate::tokens;
use crate::unit::{Named, measured_functions};

pub struct Lines<'a> {
    text: &'a Preprocessed,
    original: &'a Original<'a>,
    pub functions: Vec<Function<'a>>,
}

pub struct Function<'a> {
    /// In the preprocessed text.
    pub start: usize,
    pub name: String,
    pub location: Location,
    pub body: Body<'a>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a Preprocessed, parsed: &'a Parsed, original: &'a Original<'a>) -> Self {
        let functions = measured_functions(parsed, text).into_iter().map(
            |Named { name, cursor: definition, .. }| {
                let start = definition.span().start;
                let written = original.function(&name);
                let location = written.and_then(|it| original.name_location(it));
                let location =
                    location.unwrap_or_else(|| original.line_only(text.line_number(start)));
                Function { start, name, location, body: Body::read(text, definition, written) }
            },
        );
        Self { text, original, functions: functions.collect() }
    }

    /// None for what the function includes from another file.
    pub fn of(&self, function: &Function<'a>, node: NodeId) -> Option<u32> {
        match self.original.piece_of(&function.body, node).map(|it| self.original.start(&it)) {
            Some(start) => (start.file == function.location.file).then_some(start.line),
            None => Some(self.text.line_number(function.body.tree[node].span.start)),
        }
    }

    pub fn spelling(&self, span: &Span) -> &[u8] {
        &self.text.text[span.clone()]
    }

    /// The first that starts on `line`, or else what to tell the user. A macro may make several
    /// nodes of one statement in its argument.
    pub fn statement(&self, line: u32) -> Result<(&Function<'a>, Vec<NodeId>), String> {
        let mut firsts = BTreeMap::new();
        for function in &self.functions {
            for node in function.body.tree.acting_statements() {
                if let Some(line) = self.of(function, node) {
                    firsts.entry(line).or_insert((function, node));
                }
            }
        }
        let copies =
            firsts.get(&line).map(|&(function, node)| (function, self.copies(function, node)));
        copies.ok_or_else(|| {
            let nearest = match (firsts.range(..line).next_back(), firsts.range(line..).next()) {
                (Some((before, _)), Some((after, _))) => {
                    format!("the nearest are on lines {before} and {after}")
                }
                (Some((only, _)), None) | (None, Some((only, _))) => {
                    format!("the nearest is on line {only}")
                }
                (None, None) => "the file has none".to_owned(),
            };
            format!("no statement starts on this line; {nearest}")
        })
    }

    fn copies(&self, function: &Function<'a>, first: NodeId) -> Vec<NodeId> {
        let Function { body, .. } = function;
        let start = |node| self.original.piece_of(body, node).map(|it| self.original.start(&it));
        let words = |node: NodeId| tokens::tokens(self.spelling(&body.tree[node].span));
        let is_copy = |node: &NodeId| {
            words(*node).eq(words(first)) && start(*node).is_some_and(|it| Some(it) == start(first))
        };
        body.tree.acting_statements().filter(|node| *node == first || is_copy(node)).collect()
    }
}

impl Function<'_> {
    /// In the source: where `node` starts, or the macro that holds it, or else the body.
    pub fn source_offset(&self, node: NodeId) -> usize {
        let written = self.body.originals[node].or(self.body.originals[Tree::BODY]);
        written.map_or(0, |cursor| cursor.ends()[0].expansion_offset())
    }
}
