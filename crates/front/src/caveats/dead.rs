//! Follows control through the syntax, to find what constants and jumps cut off. Any `goto` label
//! counts as reached.

use chaski_model::IndexVec;

use crate::syntax::{Form, Kind, NodeId, Tree};

/// Why control does not get to a place.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cut {
    /// This condition always has this value.
    Constant(NodeId, bool),
    /// This test of a `switch` is a constant that leads elsewhere.
    Selects(NodeId),
    /// The place is in this `switch`, ahead of every `case`.
    BeforeCases(NodeId),
    Jump(NodeId),
    /// This call does not return.
    Call(NodeId),
    /// This loop has no test and no `break`.
    Endless(NodeId),
}

/// `None` where control may be.
type State = Option<Cut>;

struct Walker<'a> {
    tree: &'a Tree,
    never_returns: &'a dyn Fn(NodeId) -> bool,
    starts: IndexVec<NodeId, State>,
    /// The loops and switches around the current node.
    open: Vec<Open>,
}

struct Open {
    node: NodeId,
    /// After the test of a `switch`.
    dispatch: State,
    is_broken: bool,
    is_continued: bool,
}

/// For each node, why it is never started.
pub fn cuts(tree: &Tree, never_returns: &dyn Fn(NodeId) -> bool) -> IndexVec<NodeId, Option<Cut>> {
    let starts = IndexVec::from_vec(vec![None; tree.nodes.len()]);
    let mut walker = Walker { tree, never_returns, starts, open: Vec::new() };
    if !tree.nodes.is_empty() {
        walker.walk(Tree::BODY, None);
    }
    walker.starts
}

impl Walker<'_> {
    /// Gives the state after the node.
    fn walk(&mut self, id: NodeId, state: State) -> State {
        let node = &self.tree[id];
        let state = match node.kind {
            Kind::Label => None,
            Kind::Case | Kind::Default => state.and(self.dispatch(id)),
            _ => state,
        };
        self.starts[id] = state;
        match (node.kind, &node.children[..]) {
            (Kind::If | Kind::Conditional, &[test, yes, ref no @ ..]) => {
                let state = self.walk(test, state);
                let after_yes = self.walk(yes, state.or(self.never(test, true)));
                let after_no = self.walk_all(no, state.or(self.never(test, false)));
                // An arm that is never entered says less about what follows than one that leaves.
                let ends = if self.starts[yes].is_some() {
                    [after_yes, after_no]
                } else {
                    [after_no, after_yes]
                };
                ends[0].and(ends[1])
            }
            (Kind::And | Kind::Or | Kind::OrElse { .. }, &[left, right]) => {
                let state = self.walk(left, state);
                self.walk(right, state.or(self.never(left, node.kind == Kind::And)));
                state
            }
            (Kind::Loop, _) => self.walk_loop(id, state),
            (Kind::Switch, &[test, body]) => {
                let dispatch = self.walk(test, state);
                self.enter(id, dispatch);
                let end = self.walk(body, dispatch.or(Some(Cut::BeforeCases(id))));
                let is_broken = self.open.pop().is_some_and(|it| it.is_broken);
                let is_complete = self.labels_of(id).any(|it| self.tree[it].kind == Kind::Default);
                end.filter(|_| !is_broken && (is_complete || dispatch.is_some()))
            }
            (Kind::Block | Kind::Label | Kind::Case | Kind::Default | Kind::Parentheses, all) => {
                self.walk_all(all, state)
            }
            (_, operands) => {
                // Operands have no order, so none cuts off another.
                for operand in operands {
                    self.walk(*operand, state);
                }
                state.or_else(|| self.leave(id))
            }
        }
    }

    fn walk_all(&mut self, nodes: &[NodeId], state: State) -> State {
        nodes.iter().fold(state, |state, node| self.walk(*node, state))
    }

    fn enter(&mut self, node: NodeId, dispatch: State) {
        self.open.push(Open { node, dispatch, is_broken: false, is_continued: false });
    }

    /// What comes of a node that is reached.
    fn leave(&mut self, id: NodeId) -> State {
        let tree = self.tree;
        match tree[id].form {
            Form::Break => self.open.last_mut()?.is_broken = true,
            Form::Continue => {
                let mut loops = self.open.iter_mut().filter(|it| tree[it.node].kind == Kind::Loop);
                loops.next_back()?.is_continued = true;
            }
            Form::Return | Form::Goto(Some(_)) => {}
            _ => return (self.never_returns)(id).then_some(Cut::Call(id)),
        }
        Some(Cut::Jump(id))
    }

    fn walk_loop(&mut self, id: NodeId, state: State) -> State {
        let (tree, node) = (self.tree, &self.tree[id]);
        let body = tree.loop_body(id)?;
        let is_label = |kind| matches!(kind, Kind::Label | Kind::Case | Kind::Default);
        let never = |value| node.test.and_then(|test| self.never(test, value));
        let (never_true, never_false) = (never(true), never(false));
        // A jump into the body may lead round to the head.
        let state = state.filter(|_| !tree.subtree(body).iter().any(|it| is_label(it.kind)));
        self.enter(id, None);
        let is_ahead = |part: &NodeId| *part < body && Some(*part) != node.step;
        let (ahead, behind): (Vec<_>, Vec<_>) =
            node.children.iter().copied().filter(|it| *it != body).partition(is_ahead);
        for part in &ahead {
            self.walk(*part, state);
        }
        let is_tested_first = node.test.is_none_or(|test| test < body);
        let end = self.walk(body, state.or(never_true.filter(|_| is_tested_first)));
        let end = end.filter(|_| !self.open.last().is_some_and(|it| it.is_continued));
        let end = self.walk_all(&behind, end);
        let is_broken = self.open.pop().is_some_and(|it| it.is_broken);
        let endless = node.test.map_or(Some(Cut::Endless(id)), |_| never_false);
        (if is_tested_first { state } else { end }).or(endless).filter(|_| !is_broken)
    }

    /// Why the `switch` does not jump to this `case` or `default`.
    fn dispatch(&self, label: NodeId) -> State {
        let tree = self.tree;
        let switch = self.open.iter().rfind(|it| tree[it.node].kind == Kind::Switch)?;
        switch.dispatch.or_else(|| {
            let test = tree[switch.node].test?;
            let value = tree[test].value?;
            // A value that is not known may match.
            let matches = |label: NodeId| match tree.case_values(label) {
                [] => Some(false),
                [low, .., high] | [low @ high] => {
                    Some((tree[*low].case_value?..=tree[*high].case_value?).contains(&value))
                }
            };
            let is_passed_over = match tree[label].kind {
                Kind::Case => matches(label) == Some(false),
                _ => self.labels_of(switch.node).any(|it| matches(it) == Some(true)),
            };
            is_passed_over.then_some(Cut::Selects(test))
        })
    }

    fn labels_of(&self, switch: NodeId) -> impl Iterator<Item = NodeId> {
        let tree = self.tree;
        let inside = (switch.index()..).take(tree.subtree(switch).len()).map(NodeId::new);
        inside.filter(move |it| {
            matches!(tree[*it].kind, Kind::Case | Kind::Default)
                && tree.switch_of(*it) == Some(switch)
        })
    }

    /// Why `test` cannot have `value`.
    fn never(&self, test: NodeId, value: bool) -> State {
        let node = &self.tree[test];
        let by_parts = match (node.kind, &node.children[..]) {
            (Kind::And | Kind::Or, &[left, right]) if value == (node.kind == Kind::And) => {
                self.never(right, value).or_else(|| self.never(left, value))
            }
            (Kind::And | Kind::Or, &[left, right]) => {
                self.never(right, value).and_then(|_| self.never(left, value))
            }
            (Kind::Parentheses, &[inner]) => self.never(inner, value),
            (Kind::Not, &[inner]) => self.never(inner, !value),
            _ => None,
        };
        let whole = (node.truth == Some(!value)).then_some(Cut::Constant(test, !value));
        if node.kind == Kind::Not { whole.or(by_parts) } else { by_parts.or(whole) }
    }
}
