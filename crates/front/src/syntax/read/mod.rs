//! Builds a [`Tree`] from clang's, walking the preprocessed and the original function in step.

mod evaluated;
mod kinds;
mod notes;
mod statements_of_cxx;

use chaski_model::IndexVec;
use clang_sys::*;

use self::kinds::{is_logical, is_or_else, kind_of, overlooks};
use super::properties::{self, is_constant};
use super::{Form, Kind, Node, NodeId, Parameter, Shape, Span, Tree, cxx, form};
use crate::libclang::{Cursor, Type};
use crate::preprocessed::Preprocessed;
use crate::tokens;

/// A function's tree, and what else the walk came by.
#[derive(Default)]
pub struct Body<'a> {
    pub tree: Tree,
    /// Each node in the source as it was written.
    pub originals: IndexVec<NodeId, Option<Cursor<'a>>>,
    /// Casts and implicit conversions of what is not constant to a pointer: the operand, and the
    /// type that it gets.
    pub conversions: Vec<(Cursor<'a>, Type<'a>)>,
    /// The uses of `va_arg`.
    pub variadic_reads: Vec<Cursor<'a>>,
    /// Each `p` of `&p->member` that points to a union, and is not constant.
    pub union_pointers: Vec<Cursor<'a>>,
    /// What is added to a pointer or taken from one, is unsigned and as wide as that, and is not constant.
    pub unsigned_indices: Vec<Cursor<'a>>,
}

/// One node of clang's, in both texts.
#[derive(Clone)]
struct Twin<'a> {
    cursor: Cursor<'a>,
    span: Span,
    original: Option<Cursor<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Effects {
    any: bool,
    /// Some are where clang's evaluator overlooks them, as in `(f(), 1)`.
    hidden: bool,
}

struct Reader<'a, 'text> {
    text: &'text Preprocessed,
    body: Body<'a>,
    is_templated: bool,
    /// The lambdas and classes within, whose functions have trees of their own.
    nested: Vec<Cursor<'a>>,
}

impl<'a> Body<'a> {
    pub fn read(text: &Preprocessed, function: Cursor<'a>, original: Option<Cursor<'a>>) -> Self {
        let is_templated =
            text.is_cxx() && (function.kind() == CXCursor_LambdaExpr || function.is_templated());
        let mut reader = Reader { text, body: Self::default(), is_templated, nested: Vec::new() };
        if let Some(cursor) = cxx::block_of(function) {
            let originals = original.map(cxx::initialisers).unwrap_or_default();
            let initialisers = cxx::initialisers(function).into_iter().enumerate();
            let initialisers = Vec::from_iter(
                initialisers.map(|(at, it)| Twin::new(it, originals.get(at).copied())),
            );
            reader.add_body(&Twin::new(cursor, original.and_then(cxx::block_of)), &initialisers);
        }
        let (tree, span) = (&mut reader.body.tree, function.span());
        if text.is_cxx() {
            cxx::forget_shared_variables(function, &reader.nested, tree);
        }
        tree.parameters = function.parameters().into_iter().map(Parameter::read).collect();
        let is_own = |offset| {
            span.contains(&offset) && reader.nested.iter().all(|it| !it.span().contains(&offset))
        };
        tree.labels.extend(text.labels.iter().filter(|it| is_own(it.place.offset())).cloned());
        tree.aim = text.aims.get(&span.start).cloned().unwrap_or_default();
        reader.body
    }
}

/// Visits `root` and what is under it, but nothing under a node for which `visit` is false.
pub fn walk<'a>(root: Cursor<'a>, mut visit: impl FnMut(Cursor<'a>) -> bool) {
    let mut pending = vec![root];
    while let Some(cursor) = pending.pop() {
        if visit(cursor) {
            let mut children = cursor.children();
            if is_or_else(cursor, &children) {
                children.drain(1..3);
            }
            pending.extend(children.into_iter().rev());
        }
    }
}

impl<'a> Twin<'a> {
    fn new(cursor: Cursor<'a>, original: Option<Cursor<'a>>) -> Self {
        Self { cursor, span: cursor.span(), original }
    }

    fn children(&self) -> Vec<Self> {
        let children = self.cursor.children();
        let originals = self.original.map(Cursor::children).unwrap_or_default();
        let in_step = originals.len() == children.len();
        let twins = children.into_iter().enumerate().filter_map(|(position, cursor)| {
            let original = in_step.then(|| originals[position]);
            let original = original.filter(|original| original.kind() == cursor.kind());
            let runs = cursor.is_expression()
                || cursor.is_statement()
                || matches!(cursor.kind(), CXCursor_VarDecl | CXCursor_UnexposedDecl);
            runs.then(|| Self { cursor, span: cursor.span(), original })
        });
        twins.filter(|twin| !twin.span.is_empty() || twin.cursor.is_statement()).collect()
    }
}

impl<'a> Reader<'a, '_> {
    fn add(&mut self, twin: &Twin<'a>, parent: Option<NodeId>) -> (NodeId, Effects) {
        let children = twin.children();
        if let (CXCursor_UnexposedExpr, [operand]) = (twin.cursor.kind(), &children[..])
            && operand.span == twin.span
        {
            self.note_conversion(twin.cursor, operand.cursor);
            let (id, effects) = self.add(operand, parent);
            self.body.tree.nodes[id].is_read = !properties::is_folded_name(operand.cursor);
            return (id, effects);
        }
        let kind = kind_of(twin.cursor, &children, self.text);
        let mut children = self.evaluated(twin, kind, children);
        if self.text.is_cxx() {
            let start = self.fit_to_cxx(twin, kind, &mut children);
            if !start.is_empty() {
                let scoped = self.push(twin, Kind::Scoped, parent);
                start.iter().for_each(|it| _ = self.add(it, Some(scoped)));
                return (scoped, self.add_node(twin, kind, &children, Some(scoped)).1);
            }
        }
        self.add_node(twin, kind, &children, parent)
    }

    fn add_body(&mut self, block: &Twin<'a>, initialisers: &[Twin<'a>]) {
        let Some((first, last)) = initialisers.first().zip(initialisers.last()) else {
            self.add(block, None);
            return;
        };
        let body = self.push(block, Kind::Block, None);
        let all = Twin { span: first.span.start..last.span.end, ..first.clone() };
        let list = self.push(&all, Kind::Initialisers, Some(body));
        initialisers.iter().for_each(|it| _ = self.add(it, Some(list)));
        block.children().iter().for_each(|it| _ = self.add(it, Some(body)));
    }

    fn add_node(
        &mut self,
        twin: &Twin<'a>,
        kind: Kind,
        children: &[Twin<'a>],
        parent: Option<NodeId>,
    ) -> (NodeId, Effects) {
        let test = self.test_position(twin, kind, children);
        let step = self.step_position(twin, children);
        let id = self.push(twin, kind, parent);
        let form = self.classify(id, twin, children);
        let is_binary = matches!(form, Form::Binary(..));
        let mut effects = Effects { any: self.acts(twin), hidden: false };
        for (position, child) in children.iter().enumerate() {
            let is_last = position + 1 == children.len();
            if kind == Kind::Case && !is_last {
                let value = self.push(child, Kind::Other, Some(id));
                self.body.tree.nodes[value].case_value = child.cursor.integer_value();
                continue;
            }
            if self.text.is_cxx()
                && test == Some(position)
                && let Some(special) = self.add_special_test(twin, child, id)
            {
                self.body.tree.nodes[id].test = Some(special);
                continue;
            }
            let (child_id, inner) = self.add(child, Some(id));
            effects.any |= inner.any;
            effects.hidden |= inner.hidden || inner.any && overlooks(twin.cursor, is_last);
            let nodes = &mut self.body.tree.nodes;
            if test == Some(position) {
                nodes[id].test = Some(child_id);
            }
            if step == Some(position) {
                nodes[id].step = Some(child_id);
            }
            let assigns = matches!(form, Form::Assign | Form::Update) && position == 1
                || matches!(form, Form::Initialised { .. }) && is_last;
            nodes[child_id].is_assigned_truth =
                assigns && properties::is_varying_truth(child.cursor);
            let is_operand = is_binary || is_logical(kind) && !is_logical(nodes[child_id].kind);
            if (test == Some(position) || is_operand) && !inner.hidden {
                self.fold(child_id, child.cursor);
            }
        }
        if (is_binary || matches!(form, Form::Call | Form::Literal)) && !effects.hidden {
            self.fold(id, twin.cursor);
        }
        (id, effects)
    }

    fn classify(&mut self, id: NodeId, twin: &Twin, children: &[Twin]) -> Form {
        let children = Vec::from_iter(children.iter().map(|child| child.cursor));
        let node = &mut self.body.tree.nodes[id];
        node.form = Form::of(twin.cursor, &children, self.text);
        node.shape = Shape::of(twin.cursor, &children, twin.span.start, self.text);
        node.is_signed = node.kind == Kind::Operand && form::is_signed(twin.cursor.ty());
        // A type name may define a type or evaluate a bound, and probes are UTF-8.
        node.can_be_copied = matches!(node.form, Form::Literal | Form::SafeCast)
            && self.text.text_of(twin.cursor).iter().all(|it| it.is_ascii() && !b"[{".contains(it))
            || twin.cursor.kind() == CXCursor_CharacterLiteral
                && self.text.text_of(twin.cursor).is_ascii();
        let form = node.form;
        properties::note_control(twin.cursor, id, &mut self.body.tree);
        form
    }

    fn fold(&mut self, id: NodeId, cursor: Cursor) {
        let node = &mut self.body.tree.nodes[id];
        node.is_constant = is_constant(cursor);
        let is_exact = node.is_constant && cursor.ty().size().is_some_and(|bytes| bytes <= 8);
        node.value = is_exact.then(|| cursor.integer_value()).flatten();
        node.truth = node.is_constant.then(|| properties::truth(cursor)).flatten();
        node.is_constant =
            node.is_constant || self.is_templated && cxx::is_fixed_by_template(cursor);
    }

    fn push(&mut self, twin: &Twin<'a>, kind: Kind, parent: Option<NodeId>) -> NodeId {
        let (nodes, span) = (&mut self.body.tree.nodes, twin.span.clone());
        let id = nodes.push(Node {
            kind,
            form: Form::Other,
            shape: Shape::Other,
            span,
            parent,
            children: Vec::new(),
            test: None,
            step: None,
            is_constant: false,
            value: None,
            case_value: None,
            truth: None,
            is_assigned_truth: false,
            is_read: false,
            never_returns: false,
            is_signed: false,
            can_be_copied: false,
            is_implicit: false,
        });
        if let Some(parent) = parent {
            nodes[parent].children.push(id);
        }
        self.body.originals.push(twin.original);
        id
    }

    fn test_position(&self, twin: &Twin, kind: Kind, children: &[Twin]) -> Option<usize> {
        match twin.cursor.kind() {
            CXCursor_DoStmt | CXCursor_CXXForRangeStmt => Some(1),
            // Absent parts leave no gap among the children, so only the semicolons tell.
            CXCursor_ForStmt => {
                let mut semicolons = self.separators(twin, b';');
                let between = semicolons.next()?..semicolons.next()?;
                children.iter().position(|child| between.contains(&child.span.start))
            }
            _ => matches!(
                kind,
                Kind::If | Kind::Loop | Kind::Switch | Kind::Conditional | Kind::OrElse { .. }
            )
            .then_some(0),
        }
    }

    fn step_position(&self, twin: &Twin, children: &[Twin]) -> Option<usize> {
        let position =
            children.len().checked_sub(2).filter(|_| twin.cursor.kind() == CXCursor_ForStmt)?;
        (children[position].span.start > self.separators(twin, b';').nth(1)?).then_some(position)
    }

    /// Where `mark` stands directly within the parentheses after a keyword.
    fn separators(&self, twin: &Twin, mark: u8) -> impl Iterator<Item = usize> {
        let (text, start) = (&self.text.text, twin.span.start);
        let opening = tokens::spans(&text[start..]).find(|token| text[start + token.start] == b'(');
        let inside = start + opening.map_or(0, |opening| opening.end);
        let mut depth = 0;
        let offsets = tokens::spans(&text[inside..])
            .map(move |token| inside + token.start)
            .map_while(move |offset| {
                depth += tokens::nesting(text[offset]);
                (depth >= 0).then_some((offset, depth))
            });
        offsets.filter(move |(offset, depth)| *depth == 0 && text[*offset] == mark).map(|it| it.0)
    }

    /// Whether the node itself may change anything.
    fn acts(&self, twin: &Twin) -> bool {
        match twin.cursor.kind() {
            CXCursor_CompoundAssignOperator | CXCursor_AsmStmt => true,
            CXCursor_CallExpr => !self.text.token_at(twin.span.start).starts_with(b"__builtin_"),
            CXCursor_BinaryOperator => twin.cursor.binary_operator() == CXBinaryOperator_Assign,
            CXCursor_UnaryOperator => (CXUnaryOperator_PostInc..=CXUnaryOperator_PreDec)
                .contains(&twin.cursor.unary_operator()),
            _ => false,
        }
    }
}
