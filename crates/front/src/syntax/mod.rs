//! The syntax of a function body, as much of it as criteria need. It holds only what is evaluated
//! at run time, and leaves out implicit conversions.

mod cxx;
mod decision;
mod definitions;
mod flow;
mod form;
mod harmless;
mod parameters;
mod properties;
mod read;
mod shape;

use std::ops::{Index, Range};

use chaski_model::{IndexVec, index_types};
pub use cxx::block_of;
pub use decision::{Decision, Junction, Logic, Step};
pub use definitions::{Definitions, Origin};
pub use flow::Jumps;
pub use form::{Form, Number, Operator};
pub use parameters::{Domain, Parameter};
pub use read::{Body, walk};
pub use shape::{Shape, Way};

use crate::labels::UserLabel;
use crate::target::Aim;

index_types! {
    NodeId;
}

/// Byte offsets into a text.
pub type Span = Range<usize>;

/// The nodes are in pre-order, so the body is the first.
#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: IndexVec<NodeId, Node>,
    pub parameters: Vec<Parameter>,
    /// The user's own, in the order of the text.
    pub labels: Vec<UserLabel>,
    pub aim: Aim,
    /// The variables that an `asm` names, by the offset of their declaration.
    pub in_assembly: Vec<usize>,
    /// It calls `setjmp` or its like.
    pub returns_twice: bool,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub form: Form,
    pub shape: Shape,
    /// In the preprocessed text. That of a statement may stop short of its semicolon.
    pub span: Span,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// The child that a statement or `?:` tests.
    pub test: Option<NodeId>,
    /// The third part of a `for`.
    pub step: Option<NodeId>,
    /// The compiler knows the value. Worked out only for tests, calls, and binary operators and
    /// their operands.
    pub is_constant: bool,
    /// That value, as the parent sees it, if it is an integer.
    pub value: Option<i128>,
    /// That of a `case`, or of an end of its range.
    pub case_value: Option<i128>,
    /// Whether `value`, of any type, is other than zero.
    pub truth: Option<bool>,
    /// A comparison or `!` that varies, and is all that is assigned or initialised with.
    pub is_assigned_truth: bool,
    /// A name whose value is read at run time, or parentheses around one.
    pub is_read: bool,
    /// A call of a function that is declared not to return.
    pub never_returns: bool,
    /// Its type is a signed integer or a float.
    pub is_signed: bool,
    /// A literal or a cast whose text means the same when it is written a second time.
    pub can_be_copied: bool,
    /// A test that is no expression: a variable that is declared as one, or whether a range has more.
    pub is_implicit: bool,
}

/// Arithmetic on two numbers or a comparison of them, which is not constant.
pub struct Operation {
    pub node: NodeId,
    pub operator: Operator,
    pub number: Number,
    pub operands: [NodeId; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Block,
    If,
    Loop,
    Switch,
    /// The children are its value, or the two ends of its range, and then its statement.
    Case,
    Default,
    Label,
    Conditional,
    /// `a ?: b`, whose test is also its value.
    OrElse {
        of_pointer: bool,
    },
    And,
    Or,
    Not,
    /// Also `__extension__`, which means no more.
    Parentheses,
    Try,
    /// A `catch`, whose one child is its block.
    Handler,
    /// An `if` or `switch` that starts with a statement: that, and then the rest.
    Scoped,
    /// What a constructor gives to its bases and members.
    Initialisers,
    /// A name, literal, call, member or element: what no operator can split.
    Operand,
    Other,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    pub const BODY: NodeId = NodeId::from_raw_unchecked(0);

    /// From the parent outwards.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self[node].parent, |node| self[*node].parent)
    }

    /// `node` and all under it.
    pub fn subtree(&self, node: NodeId) -> &[Node] {
        let last =
            std::iter::successors(Some(node), |id| self[*id].children.last().copied()).last();
        &self.nodes.raw[node.index()..=last.unwrap_or(node).index()]
    }

    /// `node` and what it wraps, for as long as the wrappers are of these kinds.
    pub fn layers(&self, node: NodeId, wrappers: &[Kind]) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), move |node| {
            let node = &self[*node];
            node.children.first().copied().filter(|_| wrappers.contains(&node.kind))
        })
    }

    /// Whether the truth of `node` is tested, by a statement or an operator. A `switch` tests a
    /// value, not a truth.
    pub fn is_tested(&self, node: NodeId) -> bool {
        self[node].parent.is_some_and(|parent| match self[parent].kind {
            Kind::And | Kind::Or => true,
            Kind::Switch => false,
            _ => self[parent].test == Some(node),
        })
    }

    /// Whether `node` is tested, and not made of smaller conditions by `&&` or `||`.
    pub fn is_condition(&self, node: NodeId) -> bool {
        self.is_tested(node)
            && self
                .layers(node, &[Kind::Parentheses, Kind::Not])
                .all(|layer| !matches!(self[layer].kind, Kind::And | Kind::Or))
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        self.nodes.indices().filter_map(|node| self.operation(node))
    }

    pub fn operation(&self, node: NodeId) -> Option<Operation> {
        let Form::Binary(operator, Some(number)) = self[node].form else { return None };
        let operands = self[node].children[..].try_into().ok()?;
        let is_wanted = operator.compares() || Operator::ARITHMETIC.contains(&operator);
        (is_wanted && !self[node].is_constant).then_some(Operation {
            node,
            operator,
            number,
            operands,
        })
    }

    /// The `switch` that a `case` or `default` belongs to.
    pub fn switch_of(&self, label: NodeId) -> Option<NodeId> {
        self.ancestors(label).find(|ancestor| self[*ancestor].kind == Kind::Switch)
    }

    /// The value of a `case`, or the two ends of its range. A `default` has none.
    pub fn case_values(&self, label: NodeId) -> &[NodeId] {
        self[label].children.split_last().map_or(&[], |(_statement, values)| values)
    }
}
