//! Statements, and the jumps that enter and leave them.

use super::{Form, Kind, Node, NodeId, Span, Tree};

/// The jumps of a function, other than those of loops.
pub struct Jumps {
    /// The offset that each one starts from, and the one that it goes to.
    known: Vec<(usize, usize)>,
    /// Where those start that may go to any label.
    computed: Vec<usize>,
    labels: Vec<usize>,
}

impl Jumps {
    pub fn of(tree: &Tree) -> Self {
        let mut jumps = Self { known: Vec::new(), computed: Vec::new(), labels: Vec::new() };
        for (id, node) in tree.nodes.iter_enumerated() {
            let here = node.span.start;
            match (node.kind, node.form) {
                (Kind::Case | Kind::Default, _) => {
                    jumps.known.extend(tree.switch_of(id).map(|it| (tree[it].span.start, here)));
                }
                (Kind::Label, _) => jumps.labels.push(here),
                (_, Form::Goto(Some(target))) => jumps.known.push((here, target)),
                (_, Form::Goto(None)) => jumps.computed.push(here),
                _ => {}
            }
        }
        jumps
    }

    /// Whether one of them may lead into `span` from outside.
    pub fn enter(&self, span: &Span) -> bool {
        self.known.iter().any(|(from, to)| !span.contains(from) && span.contains(to))
            || self.computed.iter().any(|from| !span.contains(from))
                && self.labels.iter().any(|label| span.contains(label))
    }
}

impl Tree {
    /// Whether `node` stands where any other statement could.
    pub fn is_statement(&self, node: NodeId) -> bool {
        self[node].parent.is_some_and(|parent| match self[parent].kind {
            Kind::Block => true,
            Kind::If | Kind::Switch => self[parent].test != Some(node),
            Kind::Loop => self.loop_body(parent) == Some(node),
            Kind::Case | Kind::Default | Kind::Label => self[parent].children.last() == Some(&node),
            _ => false,
        })
    }

    /// The statements that do something, in the order of the text.
    pub fn acting_statements(&self) -> impl Iterator<Item = NodeId> {
        let acts = |node: &Node| match node.form {
            Form::Empty | Form::Attributed => false,
            Form::Declaration => node.children.iter().any(|it| !self[*it].children.is_empty()),
            _ => !matches!(
                node.kind,
                Kind::Block | Kind::Case | Kind::Default | Kind::Label | Kind::Initialisers
            ),
        };
        self.nodes.indices().filter(move |id| self.is_statement(*id) && acts(&self[*id]))
    }

    /// Whether a statement is one of a block's, perhaps under labels.
    pub fn is_in_block(&self, statement: NodeId) -> bool {
        let mut kinds = self.ancestors(statement).map(|ancestor| self[ancestor].kind);
        kinds.find(|kind| !matches!(kind, Kind::Case | Kind::Default | Kind::Label))
            == Some(Kind::Block)
    }

    pub fn loop_body(&self, looping: NodeId) -> Option<NodeId> {
        self[looping].children.iter().copied().rfind(|child| self[looping].test != Some(*child))
    }

    /// The `break`, `return` and `goto` statements that leave a loop.
    pub fn loop_exits(&self, looping: NodeId) -> impl Iterator<Item = NodeId> {
        let inside = self
            .loop_body(looping)
            .into_iter()
            .flat_map(|body| (body.index()..).take(self.subtree(body).len()).map(NodeId::new));
        let is_breakable = |id: &NodeId| matches!(self[*id].kind, Kind::Loop | Kind::Switch);
        inside.filter(move |id| match self[*id].form {
            Form::Break => self.ancestors(*id).find(is_breakable) == Some(looping),
            Form::Return => self.is_statement(*id),
            Form::Goto(Some(target)) => {
                !self[looping].span.contains(&target) && self.is_statement(*id)
            }
            _ => false,
        })
    }
}
