//! Which expressions can be evaluated once more, even where the program would skip them.

use rustc_hash::FxHashSet;

use super::{Form, Jumps, Kind, NodeId, Number, Operator, Tree};

pub struct Harmless<'a> {
    tree: &'a Tree,
    /// Variables go by the offset of their declaration.
    initialised: FxHashSet<usize>,
    /// What has its address taken is memory, which anything may write.
    addressed: FxHashSet<usize>,
}

impl<'a> Harmless<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let jumps = Jumps::of(tree);
        let (mut initialised, mut addressed) = (FxHashSet::default(), FxHashSet::default());
        let variables = |root: NodeId| {
            tree.subtree(root).iter().filter_map(|node| match node.form {
                Form::Variable { declared_at, .. } => Some(declared_at),
                _ => None,
            })
        };
        for (id, node) in tree.nodes.iter_enumerated() {
            match (node.form, &node.children[..]) {
                (Form::Initialised { declared_at }, _) => {
                    let scope = tree.ancestors(id).find(|outer| {
                        matches!(tree[*outer].kind, Kind::Block | Kind::Loop | Kind::If)
                    });
                    let end = tree[scope.unwrap_or(Tree::BODY)].span.end;
                    if !jumps.enter(&(node.span.end..end))
                        && variables(id).all(|used| used != declared_at)
                    {
                        initialised.insert(declared_at);
                    }
                }
                (Form::AddressOf, &[operand]) => {
                    let core = tree.layers(operand, &[Kind::Parentheses]).last().unwrap_or(operand);
                    addressed.extend(variables(core).filter(|_| tree[core].children.is_empty()));
                }
                _ => {}
            }
        }
        Self { tree, initialised, addressed }
    }

    /// Whether it reads no memory, calls nothing, changes nothing and is always defined.
    pub fn is(&self, expression: NodeId) -> bool {
        let tree = self.tree;
        tree.subtree(expression).iter().all(|node| match (node.form, &node.children[..]) {
            (Form::Variable { declared_at, is_parameter }, _) => {
                (is_parameter || self.initialised.contains(&declared_at))
                    && !self.addressed.contains(&declared_at)
            }
            (Form::Literal | Form::SafeCast, _) => node.can_be_copied,
            (Form::Complement, _) => true,
            (Form::Negate, &[operand]) => {
                tree[operand].form == Form::Literal
                    && tree[operand].value.is_none_or(|value| value >= 0)
            }
            (Form::Binary(Operator::Equal | Operator::NotEqual, _), _) => true,
            (Form::Binary(operator, Some(number)), &[left, right]) => {
                is_defined(operator, number, tree[left].value, tree[right].value)
            }
            _ => matches!(node.kind, Kind::Parentheses | Kind::Not),
        })
    }
}

/// The operands are given where they are constant.
fn is_defined(operator: Operator, number: Number, left: Option<i128>, right: Option<i128>) -> bool {
    if number.is_float() {
        return operator.compares();
    }
    let (least, greatest) = number.limits();
    let fits = |exact: fn(i128, i128) -> Option<i128>| {
        let result = left.zip(right).and_then(|(left, right)| exact(left, right));
        number.is_unsigned() || result.is_some_and(|result| (least..=greatest).contains(&result))
    };
    let is_shift_count = right.is_some_and(|count| (0..number.bits().into()).contains(&count));
    match operator {
        Operator::Add => fits(i128::checked_add),
        Operator::Subtract => fits(i128::checked_sub),
        Operator::Multiply => fits(i128::checked_mul),
        Operator::Divide | Operator::Remainder => right.is_some_and(|divisor| divisor > 0),
        Operator::ShiftLeft => {
            is_shift_count && fits(|left, count| (left >= 0).then(|| left << count))
        }
        Operator::ShiftRight => is_shift_count,
        _ => true,
    }
}
