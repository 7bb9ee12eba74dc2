//! Walking over and rewriting what instructions and terminators refer to.

use crate::{Block, BlockId, Constant, Edge, Function, Kind, Terminator, Ty, Value, ValueInfo};

/// Calls `$visit` on a reference to each operand, whether `$kind` is shared or mutable.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident) => {
        match $kind {
            Kind::Compute { a, b, .. }
            | Kind::Checked { a, b, .. }
            | Kind::Offset { base: a, index: b, .. }
            | Kind::Store { address: a, value: b, carried: None, .. } => {
                [a, b].into_iter().for_each($visit)
            }
            Kind::Select { condition: a, if_true: b, if_false: c }
            | Kind::Copy { to: a, from: b, size: c, .. }
            | Kind::Fill { to: a, byte: b, size: c }
            | Kind::Store {
                address: a,
                value: b,
                carried: Some(crate::Carried { from: c, .. }),
                ..
            } => [a, b, c].into_iter().for_each($visit),
            Kind::Check { holds: a, .. }
            | Kind::Allocate { size: a, .. }
            | Kind::RestoreStack(a)
            | Kind::BeginLifetime(a)
            | Kind::EndLifetime(a)
            | Kind::UnsignedIndex(a)
            | Kind::Load { address: a, .. }
            | Kind::Label { predicate: Some(a), .. }
            | Kind::View { pointer: a, .. } => $visit(a),
            Kind::Call { callee, arguments, variadic } => {
                std::iter::once(callee).chain(arguments).chain(variadic).for_each($visit)
            }
            Kind::SaveStack
            | Kind::VariadicArguments
            | Kind::Label { predicate: None, .. }
            | Kind::ExpectVariadic(_)
            | Kind::Unsupported(_) => {}
        }
    };
}

impl Kind {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |operand: &Value| visit(*operand);
        visit_operands!(self, visit);
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |operand: &mut Value| *operand = map(*operand);
        visit_operands!(self, visit);
    }

    /// Whether the instruction does nothing but give its result.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::Compute { .. } | Self::Select { .. } | Self::Offset { .. })
    }
}

impl Terminator {
    pub fn edges_mut(&mut self) -> Vec<&mut Edge> {
        match self {
            Self::Jump(edge) => vec![edge],
            Self::Branch { if_true, if_false, .. } => vec![if_true, if_false],
            Self::Switch { cases, default, .. } => {
                cases.iter_mut().map(|(_, edge)| edge).chain([default]).collect()
            }
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }

    /// The edge that a branch or a switch takes when its operand is `bits`.
    pub fn edge_for(&self, bits: u128) -> Option<&Edge> {
        match self {
            Self::Branch { if_true, if_false, .. } => {
                Some(if bits == 0 { if_false } else { if_true })
            }
            Self::Switch { cases, default, .. } => {
                Some(cases.iter().find(|case| case.0 == bits).map_or(default, |case| &case.1))
            }
            Self::Jump(_) | Self::Return(_) | Self::Unreachable => None,
        }
    }

    /// The operands that are not arguments of an edge.
    pub fn own_operands(&self) -> &[Value] {
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => {
                std::slice::from_ref(value)
            }
            Self::Return(values) => values,
            Self::Jump(_) | Self::Unreachable => &[],
        }
    }

    pub fn for_each_operand(&self, visit: impl FnMut(Value)) {
        let arguments = self.edges().into_iter().flat_map(|edge| &edge.arguments);
        self.own_operands().iter().chain(arguments).copied().for_each(visit);
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |operand: &mut Value| *operand = map(*operand);
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => visit(value),
            Self::Return(values) => values.iter_mut().for_each(&mut visit),
            Self::Jump(_) | Self::Unreachable => {}
        }
        self.edges_mut().into_iter().flat_map(|edge| &mut edge.arguments).for_each(visit);
    }
}

impl Edge {
    /// An edge with no arguments.
    pub fn to(target: BlockId) -> Self {
        Self { target, arguments: Vec::new() }
    }
}

impl Default for Block {
    fn default() -> Self {
        let terminator = Terminator::Unreachable;
        Self { parameters: Vec::new(), instructions: Vec::new(), terminator, position: None }
    }
}

impl Block {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        for instruction in &self.instructions {
            instruction.kind.for_each_operand(&mut visit);
        }
        self.terminator.for_each_operand(visit);
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        for instruction in &mut self.instructions {
            instruction.kind.map_operands(&mut map);
        }
        self.terminator.map_operands(map);
    }

    /// The parameters and the results of the instructions.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        let results = self.instructions.iter().flat_map(|instruction| &instruction.results);
        self.parameters.iter().chain(results).copied()
    }
}

impl Function {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    /// Empty for a declaration.
    pub fn parameters(&self) -> &[Value] {
        self.blocks.first().map_or(&[], |entry| &entry.parameters)
    }

    /// Whether two values are one, or equal constants.
    pub(crate) fn same(&self, a: Value, b: Value) -> bool {
        a == b || (self.values[a].constant.is_some() && self.values[a] == self.values[b])
    }

    /// A value for a parameter or an instruction to define.
    pub fn new_value(&mut self, ty: Ty) -> Value {
        self.values.push(ValueInfo { ty, constant: None })
    }

    pub fn new_constant(&mut self, ty: Ty, constant: Constant) -> Value {
        self.values.push(ValueInfo { ty, constant: Some(constant) })
    }
}
