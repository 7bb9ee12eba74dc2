//! Reaching definitions: where the value of a variable may come from, at each of its uses.
//!
//! The tree is walked in the order of execution, again and again until the jumps bring nothing new.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Form, Kind, NodeId, Tree};

/// Of the automatic scalars that nothing but their name can change. A variable goes by the offset
/// of its declaration.
pub struct Definitions {
    /// Each initialisation, assignment, `++` and `--`, with its variable.
    pub nodes: Vec<(NodeId, usize)>,
    pub uses: Vec<Use>,
}

pub struct Use {
    /// The name.
    pub node: NodeId,
    pub origins: Vec<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The variable has no value yet.
    Nothing,
    Argument,
    Node(NodeId),
}

/// The definitions that may be the last of their variables. Where no run gets to there are none.
type State = FixedBitSet;

/// Where jumps meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    /// By its offset.
    Label(usize),
    AnyLabel,
    /// The next round of a loop, or the cases of a `switch`.
    Head(NodeId),
    Continue(NodeId),
    Break(NodeId),
}

struct Flow<'a> {
    tree: &'a Tree,
    /// The origins of each variable with their bits in a state. The first holds at the entry.
    origins: FxHashMap<usize, Vec<(Origin, usize)>>,
    targets: FxHashMap<Target, State>,
    has_grown: bool,
    uses: BTreeMap<NodeId, Vec<Origin>>,
}

impl Definitions {
    pub fn of(tree: &Tree) -> Self {
        let variables = variables(tree);
        let mut nodes =
            Vec::from_iter(tree.nodes.indices().filter_map(|id| Some((id, tree.defined_by(id)?))));
        nodes.retain(|(_, variable)| variables.contains_key(variable));
        let at_entry = variables.iter().map(|(variable, origin)| (*variable, *origin));
        let later = nodes.iter().map(|&(node, variable)| (variable, Origin::Node(node)));
        let mut origins: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (bit, (variable, origin)) in at_entry.chain(later).enumerate() {
            origins.entry(variable).or_default().push((origin, bit));
        }
        let mut entry = State::with_capacity(variables.len() + nodes.len());
        entry.insert_range(..variables.len());
        let (targets, uses) = Default::default();
        let mut flow = Flow { tree, origins, targets, has_grown: !variables.is_empty(), uses };
        while std::mem::take(&mut flow.has_grown) {
            flow.run(Tree::BODY, entry.clone());
        }
        let uses = flow.uses.into_iter().map(|(node, origins)| Use { node, origins });
        Self { nodes, uses: uses.collect() }
    }
}

/// Those that can be followed, each with its origin at the entry.
fn variables(tree: &Tree) -> BTreeMap<usize, Origin> {
    let (mut variables, mut hidden) = (BTreeMap::new(), FxHashSet::default());
    for (id, node) in tree.nodes.iter_enumerated().filter(|_| !tree.returns_twice) {
        match node.form {
            Form::Variable { declared_at, is_parameter } => {
                let origin = if is_parameter { Origin::Argument } else { Origin::Nothing };
                variables.insert(declared_at, origin);
                if !tree[tree.outer_layer(id)].is_read && tree.writer_of(id).is_none() {
                    hidden.insert(declared_at);
                }
            }
            Form::Initialised { declared_at } if tree.declaring_statement(id).is_none() => {
                hidden.insert(declared_at);
            }
            _ => {}
        }
    }
    variables.retain(|it, _| !hidden.contains(it) && !tree.in_assembly.contains(it));
    variables
}

impl Tree {
    /// The assignment, `++` or `--` whose target is `name`.
    pub fn writer_of(&self, name: NodeId) -> Option<NodeId> {
        let outer = self.outer_layer(name);
        self[outer].parent.filter(|parent| {
            matches!(self[*parent].form, Form::Assign | Form::Update)
                && self[*parent].children[0] == outer
        })
    }

    /// For a variable with an initialiser, its declaration or the `for` that starts with that.
    pub fn declaring_statement(&self, variable: NodeId) -> Option<NodeId> {
        let is_variable = matches!(self[variable].form, Form::Initialised { .. });
        let declaration = self[variable].parent.filter(|_| is_variable)?;
        let looping = self[declaration].parent.filter(|it| self[*it].kind == Kind::Loop);
        Some(looping.unwrap_or(declaration)).filter(|it| self.is_statement(*it))
    }

    /// `node` with the parentheses around it.
    pub(super) fn outer_layer(&self, node: NodeId) -> NodeId {
        self.ancestors(node)
            .take_while(|it| self[*it].kind == Kind::Parentheses)
            .last()
            .unwrap_or(node)
    }

    fn defined_by(&self, node: NodeId) -> Option<usize> {
        let target = match self[node].form {
            Form::Initialised { declared_at } => return Some(declared_at),
            Form::Assign | Form::Update => *self[node].children.first()?,
            _ => return None,
        };
        match self[self.layers(target, &[Kind::Parentheses]).last()?].form {
            Form::Variable { declared_at, .. } => Some(declared_at),
            _ => None,
        }
    }
}

impl Flow<'_> {
    /// From the state before `id` to the state after it.
    fn run(&mut self, id: NodeId, mut state: State) -> State {
        let tree = self.tree;
        let node = &tree[id];
        match (node.kind, &node.children[..]) {
            (Kind::And | Kind::Or, _) => return union(self.test(id, state)),
            (Kind::If | Kind::Conditional, [test, arms @ ..]) => {
                let mut states = self.test(*test, state);
                for (arm, state) in arms.iter().zip(states.iter_mut().rev()) {
                    *state = self.run(*arm, std::mem::take(state));
                }
                return union(states);
            }
            (Kind::OrElse { .. }, &[test, other]) => {
                let [no, yes] = self.test(test, state);
                return union([self.run(other, no), yes]);
            }
            (Kind::Loop, _) => return self.run_loop(id, state),
            (Kind::Try, [block, handlers @ ..]) => return self.run_try(*block, handlers, state),
            (Kind::Switch, &[test, body]) => return self.run_switch(id, test, body, state),
            (Kind::Case | Kind::Default, _) => {
                let switch = tree.switch_of(id).unwrap_or(id);
                state = self.meet(Target::Head(switch), state);
            }
            (Kind::Label, _) => {
                state =
                    self.meet(Target::AnyLabel, self.meet(Target::Label(node.span.start), state));
            }
            _ => {}
        }
        for child in &node.children {
            state = self.run(*child, state);
        }
        self.finish(id, state)
    }

    /// What a node does once its children have run.
    fn finish(&mut self, id: NodeId, mut state: State) -> State {
        let tree = self.tree;
        let enclosing =
            |kinds: &[Kind]| tree.ancestors(id).find(|it| kinds.contains(&tree[*it].kind));
        let target = match tree[id].form {
            Form::Variable { declared_at, .. } => {
                let is_assigned =
                    tree.writer_of(id).is_some_and(|it| tree[it].form == Form::Assign);
                if let Some(origins) = self.origins.get(&declared_at).filter(|_| !is_assigned) {
                    let reaching = origins.iter().filter(|(_, bit)| state.contains(*bit));
                    self.uses.insert(id, reaching.map(|(origin, _)| *origin).collect());
                }
                return state;
            }
            Form::Uninitialised { declared_at } => {
                return self.define(declared_at, Origin::Nothing, state);
            }
            Form::Break => enclosing(&[Kind::Loop, Kind::Switch]).map(Target::Break),
            Form::Continue => enclosing(&[Kind::Loop]).map(Target::Continue),
            Form::Goto(Some(label)) => Some(Target::Label(label)),
            // An `asm` may also go on, and has no children.
            Form::Goto(None) if tree[id].children.is_empty() => {
                self.jump(Target::AnyLabel, &state);
                return state;
            }
            Form::Goto(None) => Some(Target::AnyLabel),
            Form::Return => None,
            _ if tree[id].never_returns => None,
            _ => match tree.defined_by(id) {
                Some(variable) => return self.define(variable, Origin::Node(id), state),
                None => return state,
            },
        };
        if let Some(target) = target {
            self.jump(target, &state);
        }
        state.clear();
        state
    }

    /// The state if `id` is false, and the state if it is true.
    fn test(&mut self, id: NodeId, state: State) -> [State; 2] {
        let node = &self.tree[id];
        let mut states = match (node.kind, &node.children[..]) {
            (Kind::Parentheses, &[inner]) => self.test(inner, state),
            (Kind::Not, &[inner]) => {
                let [no, yes] = self.test(inner, state);
                [yes, no]
            }
            (Kind::And | Kind::Or, &[left, right]) => {
                let settling = usize::from(node.kind == Kind::Or);
                let mut early = self.test(left, state);
                let mut late = self.test(right, std::mem::take(&mut early[1 - settling]));
                late[settling].union_with(&early[settling]);
                late
            }
            _ => {
                let state = self.run(id, state);
                [state.clone(), state]
            }
        };
        if let Some(truth) = node.truth {
            states[usize::from(!truth)].clear();
        }
        states
    }

    fn run_loop(&mut self, id: NodeId, mut state: State) -> State {
        let tree = self.tree;
        let (test, step) = (tree[id].test, tree[id].step);
        let Some(body) = tree.loop_body(id) else { return state };
        let start =
            tree[id].children.first().filter(|it| ![test, step, Some(body)].contains(&Some(**it)));
        if let Some(start) = start {
            state = self.run(*start, state);
        }
        state = self.meet(Target::Head(id), state);
        let mut left = State::new();
        if let Some(test) = test.filter(|test| *test < body) {
            [left, state] = self.test(test, state);
        }
        state = self.run(body, state);
        state = self.meet(Target::Continue(id), state);
        if let Some(step) = step {
            state = self.run(step, state);
        }
        if let Some(test) = test.filter(|test| *test > body) {
            [left, state] = self.test(test, state);
        }
        self.jump(Target::Head(id), &state);
        self.meet(Target::Break(id), left)
    }

    /// A handler may be entered from anywhere in the block.
    fn run_try(&mut self, block: NodeId, handlers: &[NodeId], state: State) -> State {
        let inside = block.index()..block.index() + self.tree.subtree(block).len();
        let mut thrown = state.clone();
        for &(origin, bit) in self.origins.values().flatten().filter(|_| !state.is_clear()) {
            if matches!(origin, Origin::Node(node) if inside.contains(&node.index())) {
                thrown.insert(bit);
            }
        }
        let end = self.run(block, state);
        handlers.iter().fold(end, |end, handler| union([end, self.run(*handler, thrown.clone())]))
    }

    fn run_switch(&mut self, id: NodeId, test: NodeId, body: NodeId, state: State) -> State {
        let tree = self.tree;
        let state = self.run(test, state);
        self.jump(Target::Head(id), &state);
        let mut inside = (body.index()..).take(tree.subtree(body).len()).map(NodeId::new);
        if !inside.any(|it| tree[it].kind == Kind::Default && tree.switch_of(it) == Some(id)) {
            self.jump(Target::Break(id), &state);
        }
        let end = self.run(body, State::new());
        self.meet(Target::Break(id), end)
    }

    fn define(&self, variable: usize, origin: Origin, mut state: State) -> State {
        if !state.is_clear() {
            for &(known, bit) in self.origins.get(&variable).into_iter().flatten() {
                state.set(bit, known == origin);
            }
        }
        state
    }

    fn jump(&mut self, target: Target, state: &State) {
        let known = self.targets.entry(target).or_default();
        self.has_grown |= !state.is_subset(known);
        known.union_with(state);
    }

    fn meet(&self, target: Target, mut state: State) -> State {
        if let Some(jumped) = self.targets.get(&target) {
            state.union_with(jumped);
        }
        state
    }
}

fn union([mut first, second]: [State; 2]) -> State {
    first.union_with(&second);
    first
}
