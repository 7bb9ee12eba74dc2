//! Where in a function a label can run, and how it is written there.

use crate::rewrite::Rewrite;
use crate::syntax::{Form, Kind, Span, Tree};

#[derive(Clone, Debug)]
pub enum Place {
    /// Ahead of this body of a function.
    Entry(Span),
    /// Among the statements of a block.
    InBlock(usize),
    /// Ahead of a statement that has to remain a single one.
    Ahead(usize),
}

impl Place {
    /// Whether `gap`, which lies between two tokens, is inside the braces of the body.
    pub(super) fn is_within(tree: &Tree, gap: &Span) -> bool {
        tree.nodes.first().is_some_and(|body| encloses(&body.span, gap))
    }

    /// None if no statement can stand in `gap`.
    pub(super) fn find(tree: &Tree, text: &[u8], gap: &Span) -> Option<Self> {
        let body = &tree[Tree::BODY].span;
        if gap.start == body.start + 1 {
            return Some(Self::Entry(body.clone()));
        }
        let holder = tree.nodes.indices().rfind(|id| encloses(&tree[*id].span, gap))?;
        if tree[holder].kind == Kind::Block && b";{}".contains(&text[gap.start - 1]) {
            // The last statement of `({ … })` is its value.
            let has_value = !tree.is_statement(holder)
                && tree[holder].parent.is_some_and(|it| tree[it].form != Form::Attributed);
            let is_last = gap.end + 1 == tree[holder].span.end;
            return (!(has_value && is_last)).then_some(Self::InBlock(gap.start));
        }
        let mut children = tree[holder].children.iter().copied();
        let next = children.find(|id| tree[*id].span.start == gap.end && tree.is_statement(*id))?;
        Some(if tree.is_in_block(next) { Self::InBlock(gap.end) } else { Self::Ahead(gap.end) })
    }

    pub fn offset(&self) -> usize {
        match *self {
            Self::Entry(Span { start: offset, .. })
            | Self::InBlock(offset)
            | Self::Ahead(offset) => offset,
        }
    }

    pub fn insert(&self, expression: &str, rewrite: &mut Rewrite) {
        match self {
            Self::Entry(body) => rewrite.wrap(body.clone(), format!("{{{expression};"), "}"),
            Self::InBlock(offset) => rewrite.prefix(*offset, format!("{expression};")),
            Self::Ahead(offset) => rewrite.prefix(*offset, format!("if({expression},0){{}}else ")),
        }
    }
}

fn encloses(span: &Span, gap: &Span) -> bool {
    span.start < gap.start && gap.end < span.end
}
