//! Finds the expressions whose meaning may depend on the order in which operands are evaluated.
//! The IR shows only the order that clang chose.

use std::ops::RangeInclusive;

use chaski_model::IndexVec;
use rustc_hash::FxHashSet;

use crate::preprocessed::Preprocessed;
use crate::syntax::{Form, Kind, NodeId, Shape, Tree, Way};

pub struct Order<'a> {
    tree: &'a Tree,
    /// Variables go by the offset of their declaration.
    addressed: FxHashSet<usize>,
    /// Those whose reading is an event of its own.
    probed: FxHashSet<NodeId>,
    holds: IndexVec<NodeId, Holds>,
}

/// What is in a node or under it.
#[derive(Clone, Copy, Default)]
struct Holds {
    call: bool,
    write: bool,
    /// A write that a callee could see.
    store: bool,
    /// One in a statement expression, which may be beside a read without being undefined.
    store_in_statement: bool,
    /// A jump, or a call that does not return.
    exit: bool,
}

impl<'a> Order<'a> {
    pub fn new(
        tree: &'a Tree,
        probed: FxHashSet<NodeId>,
        never_returns: impl Fn(NodeId) -> bool,
    ) -> Self {
        let addressed = addressed_variables(tree);
        let mut holds = IndexVec::from_vec(vec![Holds::default(); tree.nodes.len()]);
        for (id, node) in tree.nodes.iter_enumerated().rev() {
            let own = &mut holds[id];
            own.call |= node.shape == Shape::Call && !node.is_constant;
            if let Some(target) = target(tree, id) {
                own.write = true;
                own.store |= !matches!(target, Form::Variable { declared_at, .. } if !addressed.contains(&declared_at));
            }
            own.store_in_statement |= own.store && node.kind == Kind::Block;
            own.exit |= never_returns(id) || leaves_expression(tree, id);
            let own = *own;
            if let Some(outer) = node.parent.map(|parent| &mut holds[parent]) {
                outer.call |= own.call;
                outer.write |= own.write;
                outer.store |= own.store;
                outer.store_in_statement |= own.store_in_statement;
                outer.exit |= own.exit;
            }
        }
        Self { tree, addressed, probed, holds }
    }

    /// The lines on which a call may run before or after another operand.
    pub fn unordered_lines(&self, text: &Preprocessed) -> Vec<RangeInclusive<u32>> {
        let tree = self.tree;
        let (mut ranges, mut covered_until) = (Vec::new(), 0);
        for id in tree.nodes.indices() {
            if id.index() < covered_until || !self.races(id, |it| it.call) {
                continue;
            }
            // The stores of an initialiser are placed at its variable.
            let is_holder = |outer: &NodeId| {
                matches!(tree[*outer].shape, Shape::List | Shape::Designated)
                    || matches!(tree[*outer].form, Form::Initialised { .. })
            };
            let holders = tree.ancestors(id).take_while(is_holder);
            let whole = holders.last().filter(|_| tree[id].shape == Shape::List).unwrap_or(id);
            covered_until = whole.index() + tree.subtree(whole).len();
            // With `#line` or `#include` within, lines need not rise.
            let ends = tree.subtree(whole).iter().flat_map(|it| [it.span.start, it.span.end]);
            let lines = ends.map(|offset| text.line_number(offset));
            let (first, last) = lines.fold((u32::MAX, 0), |(a, b), it| (a.min(it), b.max(it)));
            ranges.push(first..=last);
        }
        ranges.dedup();
        ranges
    }

    /// What makes the order matter in a way that forgetting memory does not make up for.
    pub fn obstacle(&self) -> Option<&'static str> {
        self.tree.nodes.iter_enumerated().find_map(|(id, node)| {
            if self.races(id, |it| it.exit) {
                Some("an operand that may not return, beside one that may come first")
            } else if node.shape == Shape::List && self.races(id, |it| it.write)
                || self.is_unsequenced_write(id)
                || self.races(id, |it| it.store_in_statement)
                || self.stores_beside_call(id)
            {
                Some("an assignment whose order among other operands is open")
            } else {
                None
            }
        })
    }

    /// Whether one operand holds this, and another is not inert.
    fn races(&self, id: NodeId, what: fn(Holds) -> bool) -> bool {
        let node = &self.tree[id];
        if !node.shape.has_unsequenced_operands() || node.children.len() < 2 {
            return false;
        }
        let Some(&first) = node.children.iter().find(|it| what(self.holds[**it])) else {
            return false;
        };
        node.children.iter().enumerate().any(|(position, &other)| {
            let is_target = node.form == Form::Assign && position == 0;
            other != first
                && !if is_target { self.is_inert_place(other) } else { self.is_inert(other) }
        })
    }

    fn stores_beside_call(&self, id: NodeId) -> bool {
        let node = &self.tree[id];
        let having =
            |what: fn(Holds) -> bool| node.children.iter().filter(move |it| what(self.holds[**it]));
        node.shape.has_unsequenced_operands()
            && having(|it| it.store).any(|store| having(|it| it.call).any(|call| call != store))
    }

    /// Whether this assigns to a variable that an operand beside it uses, as in `f(i++, i)`.
    fn is_unsequenced_write(&self, id: NodeId) -> bool {
        let tree = self.tree;
        let Some(variable @ Form::Variable { .. }) = target(tree, id) else { return false };
        let inner = std::iter::once(id).chain(tree.ancestors(id));
        inner.zip(tree.ancestors(id)).any(|(inner, outer)| {
            let outer = &tree[outer];
            // The store of an assignment follows both its sides.
            let is_stored = |it: NodeId| {
                outer.form == Form::Assign && it == outer.children[0] && tree[it].form == variable
            };
            let mut others = outer.children.iter().filter(|it| **it != inner && !is_stored(**it));
            outer.shape.has_unsequenced_operands()
                && others.any(|other| tree.subtree(*other).iter().any(|it| it.form == variable))
        })
    }

    /// Whether its value is the same before and after any call, and getting it is no event.
    fn is_inert(&self, id: NodeId) -> bool {
        let node = &self.tree[id];
        let all = |is: fn(&Self, NodeId) -> bool| node.children.iter().all(|it| is(self, *it));
        match (node.form, node.shape) {
            (Form::Literal, _) | (_, Shape::Fixed) => true,
            _ if node.is_constant => !self.holds[id].call && !self.holds[id].write,
            (Form::Variable { declared_at, .. }, _) => {
                !self.addressed.contains(&declared_at) && !self.probed.contains(&id)
            }
            (Form::AddressOf, _) => all(Self::is_inert_place),
            (Form::Negate, _) => {
                node.children.iter().all(|it| self.tree[*it].form == Form::Literal)
            }
            (_, Shape::Place { is_array: true, .. }) => self.is_inert_place(id),
            (Form::SafeCast, _) | (_, Shape::List | Shape::Designated) => all(Self::is_inert),
            _ => node.kind == Kind::Parentheses && all(Self::is_inert),
        }
    }

    /// As [`Self::is_inert`], of its address.
    fn is_inert_place(&self, id: NodeId) -> bool {
        let node = &self.tree[id];
        let all = |is: fn(&Self, NodeId) -> bool| node.children.iter().all(|it| is(self, *it));
        match node.shape {
            Shape::Fixed | Shape::Place { way: Way::Named, .. } => true,
            Shape::Place { way: Way::Within, .. } => all(Self::is_inert_place),
            Shape::Place { way: Way::Through, .. } => all(Self::is_inert),
            _ => node.kind == Kind::Parentheses && all(Self::is_inert_place),
        }
    }
}

/// What an assignment, `++` or `--` changes.
fn target(tree: &Tree, id: NodeId) -> Option<Form> {
    let &first = tree[id]
        .children
        .first()
        .filter(|_| matches!(tree[id].form, Form::Assign | Form::Update))?;
    Some(tree[tree.layers(first, &[Kind::Parentheses]).last()?].form)
}

fn addressed_variables(tree: &Tree) -> FxHashSet<usize> {
    let operators = tree.nodes.iter().filter(|node| node.form == Form::AddressOf);
    let mut pending = Vec::from_iter(operators.flat_map(|node| &node.children));
    let mut addressed = FxHashSet::default();
    while let Some(node) = pending.pop().map(|id| &tree[*id]) {
        match (node.form, node.shape) {
            (Form::Variable { declared_at, .. }, _) => addressed.extend([declared_at]),
            (_, Shape::Place { way: Way::Through, .. }) => {}
            _ => pending.extend(&node.children),
        }
    }
    addressed
}

/// Whether this is a jump that may leave a statement expression. One that stays within its own loop
/// or `switch` does not.
fn leaves_expression(tree: &Tree, id: NodeId) -> bool {
    let stays_in = |kinds: &[Kind]| {
        let statements = tree.ancestors(id).take_while(|it| tree.is_statement(*it));
        statements.map(|it| tree[it].kind).any(|kind| kinds.contains(&kind))
    };
    match tree[id].form {
        Form::Return | Form::Goto(_) => true,
        Form::Break => !stays_in(&[Kind::Loop, Kind::Switch]),
        Form::Continue => !stays_in(&[Kind::Loop]),
        _ => false,
    }
}
