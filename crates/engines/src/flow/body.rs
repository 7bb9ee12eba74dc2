//! One function: its loops, the definition of each value, and what each pointer may point into.

use std::collections::BTreeSet;

use chaski_ir::{
    BlockId, Constant, DataId, Dominators, Function, Instruction, Kind, Symbol, Ty, Value,
};
use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, signed};
use chaski_solve::domain::PointsTo;

use super::loops::Loops;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Object {
    Data(DataId),
    /// What this `Allocate` gives in the current call.
    Local(Value),
}

/// A block, and a position among its instructions.
pub type Place = (BlockId, usize);

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    Constant,
    Parameter(Place),
    Instruction(Place),
}

pub struct Body<'m> {
    pub function: &'m Function,
    pub dominators: Dominators,
    pub loops: Loops,
    /// Each block's place in the order of `loops`.
    pub ranks: IndexVec<BlockId, u32>,
    pub definitions: IndexVec<Value, Definition>,
    pub points_to: IndexVec<Value, PointsTo<Object>>,
    /// The rank of the last block that uses each value, or one computed from it.
    pub last_uses: IndexVec<Value, u32>,
    /// The constants that it compares with, and their neighbours: likely bounds, sorted.
    pub thresholds: Vec<i128>,
    /// In instructions.
    pub size: usize,
}

impl<'m> Body<'m> {
    pub fn new(function: &'m Function) -> Self {
        let dominators = Dominators::new(function);
        let loops = Loops::of(function, &dominators);
        let mut blocks = Vec::new();
        loops.flatten(&loops.order, &mut blocks);
        let mut body = Self {
            ranks: function.blocks.iter().map(|_| 0).collect(),
            definitions: function.values.iter().map(|_| Definition::Constant).collect(),
            points_to: function.values.iter().map(|_| PointsTo::nothing()).collect(),
            last_uses: function.values.iter().map(|_| 0).collect(),
            thresholds: Vec::new(),
            size: function.blocks.iter().map(|block| block.instructions.len() + 1).sum(),
            function,
            dominators,
            loops,
        };
        for (&id, rank) in blocks.iter().zip(0..) {
            body.ranks[id] = rank;
            for (position, parameter) in function.blocks[id].parameters.iter().enumerate() {
                body.definitions[*parameter] = Definition::Parameter((id, position));
            }
            for (position, instruction) in function.blocks[id].instructions.iter().enumerate() {
                for result in &instruction.results {
                    body.definitions[*result] = Definition::Instruction((id, position));
                }
            }
        }
        body.find_last_uses(&blocks);
        body.find_targets(&blocks);
        body.thresholds = body.find_thresholds();
        body
    }

    pub fn instructions(&self) -> impl Iterator<Item = (Place, &'m Instruction)> + use<'m> {
        self.function.blocks.iter_enumerated().flat_map(|(id, block)| {
            block.instructions.iter().enumerate().map(move |(position, it)| ((id, position), it))
        })
    }

    pub fn instruction(&self, (block, position): Place) -> &'m Instruction {
        &self.function.blocks[block].instructions[position]
    }

    /// What computes a value, unless it is a constant or a parameter.
    pub fn kind(&self, value: Value) -> Option<&'m Kind> {
        match self.definitions[value] {
            Definition::Instruction(place) => Some(&self.instruction(place).kind),
            _ => None,
        }
    }

    /// The part of a shift's check that is about its count. The rest is about the bits shifted out.
    pub fn count_check(&self, holds: Value) -> Option<Value> {
        match *self.kind(holds)? {
            Kind::Compute { operator: Operator::And, a, .. } => self.count_check(a),
            Kind::Compute { operator: Operator::UnsignedLessOrEqual, .. } => Some(holds),
            _ => None,
        }
    }

    pub fn block_of(&self, value: Value) -> Option<BlockId> {
        match self.definitions[value] {
            Definition::Constant => None,
            Definition::Parameter(place) | Definition::Instruction(place) => Some(place.0),
        }
    }

    pub fn width(&self, value: Value) -> u8 {
        self.function.ty(value).bits()
    }

    /// The value of a constant, read as signed.
    pub fn number(&self, value: Value) -> Option<i128> {
        Some(signed(self.function.bits(value)?, self.width(value)))
    }

    /// Whether a value is there, and stays the same, throughout `block` and all that it dominates.
    pub fn is_defined_before(&self, value: Value, block: BlockId) -> bool {
        self.block_of(value).is_none_or(|own| own != block && self.dominators.dominates(own, block))
    }

    /// Each block that leads to `block`, and the value that it gives the parameter at `position`.
    pub fn arguments(&self, (block, position): Place) -> impl Iterator<Item = (BlockId, Value)> {
        self.dominators.predecessors(block).iter().flat_map(move |&from| {
            let edges = self.function.blocks[from].terminator.edges().into_iter();
            edges
                .filter(move |edge| edge.target == block)
                .map(move |edge| (from, edge.arguments[position]))
        })
    }

    /// A pointer as another one plus a constant.
    pub fn split_constant(&self, mut pointer: Value) -> (Value, i64) {
        let mut offset = 0i64;
        while let Some(&Kind::Offset { base, index, scale }) = self.kind(pointer)
            && let Some(index) = self.number(index)
        {
            offset = offset.wrapping_add((index as i64).wrapping_mul(scale as i64));
            pointer = base;
        }
        (pointer, offset)
    }

    /// The pointer that cannot have been null if an access through this one has succeeded.
    pub fn nullable_base(&self, pointer: Value) -> Option<Value> {
        const FIRST_PAGE: i64 = 4096;
        let (base, offset) = self.split_constant(pointer);
        let is_own = self.block_of(base).is_some() && self.points_to[base].only().is_none();
        (is_own && (0..FIRST_PAGE).contains(&offset)).then_some(base)
    }

    fn find_last_uses(&mut self, blocks: &[BlockId]) {
        for &id in blocks.iter().rev() {
            let (block, uses) = (&self.function.blocks[id], &mut self.last_uses);
            block.for_each_operand(|value| uses[value] = uses[value].max(self.ranks[id]));
            for Instruction { results, kind, .. } in block.instructions.iter().rev() {
                if matches!(kind, Kind::Compute { .. } | Kind::Checked { .. }) {
                    kind.for_each_operand(|value| uses[value] = uses[value].max(uses[results[0]]));
                }
            }
        }
    }

    fn find_targets(&mut self, blocks: &[BlockId]) {
        let function = self.function;
        let is_pointer = |value: Value| function.ty(value) == Ty::Pointer;
        // From a pointer to one that is derived from it.
        let mut flows = Vec::new();
        for value in function.values.indices().filter(|value| is_pointer(*value)) {
            self.points_to[value] = match (function.values[value].constant, self.definitions[value])
            {
                (Some(Constant::Address { symbol: Symbol::Data(data), .. }), _) => {
                    PointsTo::object(Object::Data(data))
                }
                (_, Definition::Parameter((block, _))) if block != Function::ENTRY => continue,
                _ => match self.kind(value) {
                    Some(&Kind::Allocate { size, .. })
                        if function.bits(size).is_some()
                            && self.block_of(value) == Some(Function::ENTRY) =>
                    {
                        PointsTo::object(Object::Local(value))
                    }
                    Some(Kind::Offset { .. } | Kind::Select { .. }) => continue,
                    _ => PointsTo::elsewhere(),
                },
            };
        }
        for block in blocks.iter().map(|id| &function.blocks[*id]) {
            for Instruction { results, kind, .. } in &block.instructions {
                match *kind {
                    Kind::Offset { base, .. } => flows.push((base, results[0])),
                    Kind::Select { if_true, if_false, .. } => {
                        flows.extend([(if_true, results[0]), (if_false, results[0])])
                    }
                    _ => {}
                }
            }
            for edge in block.terminator.edges() {
                let parameters = &function.blocks[edge.target].parameters;
                flows.extend(edge.arguments.iter().copied().zip(parameters.iter().copied()));
            }
        }
        flows.retain(|flow| is_pointer(flow.1));
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &(from, to) in &flows {
                let targets = self.points_to[from].clone();
                has_grown |= self.points_to[to].add(&targets);
            }
        }
    }

    fn find_thresholds(&self) -> Vec<i128> {
        let mut constants = BTreeSet::from([0]);
        for (_, instruction) in self.instructions() {
            if let Kind::Compute { operator, a, b } = instruction.kind
                && operator.is_predicate()
                && !operator.is_float()
            {
                let numbers = [a, b].into_iter().filter_map(|operand| self.number(operand));
                constants.extend(
                    numbers.flat_map(|it| [it.saturating_sub(1), it, it.saturating_add(1)]),
                );
            }
        }
        Vec::from_iter(constants)
    }
}
