//! Where the subject of a goal lies, and the words for it.

use chaski_model::objective::Location;
use chaski_model::unit::Function;
use rustc_hash::FxHashSet;

use crate::criteria::Subject;
use crate::original::{Original, Piece, Wording};
use crate::preprocessed::Preprocessed;
use crate::syntax::{Body, Kind, NodeId};
use crate::tokens;

/// In characters. What nested macros expand to can fill pages.
const LONGEST_EXPANSION: usize = 100;

/// A subject as the user knows it.
#[derive(Default)]
pub struct Description {
    pub location: Location,
    pub subject: String,
    /// ` in NAME` if the subject is in the body of a macro.
    pub context: String,
    /// What was written there. Unlike an expansion, it holds no `__LINE__` or `__FILE__`.
    pub written: String,
}

#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub text: &'a Preprocessed,
    pub original: &'a Original<'a>,
}

impl<'a> Describer<'a> {
    pub fn describe(&self, subject: Subject, function: &Function, body: &Body<'a>) -> Description {
        match subject {
            Subject::Function => Description {
                location: function.location.clone(),
                subject: function.name.clone(),
                ..Description::default()
            },
            Subject::Expression(node) => {
                let mut description = self.describe_expression(body, node);
                if body.tree[node].is_implicit && body.tree[node].children.is_empty() {
                    description.subject += " has more";
                }
                description
            }
            Subject::Statement(node) => self.describe_statement(body, node),
            Subject::SwitchLabel(node) => self.describe_switch_label(body, node),
            Subject::UserLabel(at) => {
                let label = &body.tree.labels[at];
                Description {
                    location: Location {
                        column: label.column,
                        ..self.original.line_only(label.line)
                    },
                    subject: label.wording.clone(),
                    context: String::new(),
                    written: label.identity.clone(),
                }
            }
            Subject::Flow { definition, used } => self.describe_flow(body, definition, used),
        }
    }

    /// It lies at the use, and names the test or else the statement that holds that.
    fn describe_flow(
        &self,
        body: &Body<'a>,
        definition: Option<NodeId>,
        used: NodeId,
    ) -> Description {
        let tree = &body.tree;
        let is_whole = |id: &NodeId| {
            tree.is_statement(*id)
                || tree[*id].parent.is_some_and(|it| matches!(tree[it].kind, Kind::If | Kind::Loop))
        };
        let holder = std::iter::once(used).chain(tree.ancestors(used)).find(is_whole);
        let holder = self.describe_statement(body, holder.unwrap_or(used));
        let name = self.describe_expression(body, used);
        let source = definition.map(|node| self.describe_statement(body, node));
        let Description { subject, written, .. } = source.as_ref().unwrap_or(&name);
        Description {
            subject: subject.clone(),
            context: format!(" in {}{}", holder.subject, holder.context),
            written: format!("{written};{};{}", name.written, holder.written),
            location: name.location,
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
        let has_body = matches!(
            body.tree[node].kind,
            Kind::If | Kind::Loop | Kind::Switch | Kind::Scoped | Kind::Try | Kind::Handler
        );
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

pub fn shorten(text: &mut String) {
    if let Some((cut, _)) = text.char_indices().nth(LONGEST_EXPANSION) {
        text.replace_range(cut.., "...");
    }
}
