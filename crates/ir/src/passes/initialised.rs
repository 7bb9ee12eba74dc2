//! Works out which bits of each load must be initialised, and which are only carried to a store.
//!
//! Bit-fields and structs passed by value are loaded together with their neighbours and padding.
//! That is no fault unless the program goes on to use those bits, and nor is a plain assignment.

use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, mask};
use index_vec::index_vec;
use rustc_hash::FxHashSet;

use super::Replacements;
use super::promote::Variables;
use crate::{Carried, Constant, Function, Instruction, Kind, Terminator, Ty, Value};

/// What the pass needs to know of a value's definition.
#[derive(Clone, Copy)]
enum Source {
    Other,
    /// A load from memory.
    Memory,
    /// A load from the variable at this address, which will be promoted.
    Variable(Value),
    /// Some bits of a load, the rest being 0.
    Masked(Carried),
    /// Such bits, joined with a new value for the others.
    Merged(Carried, Value),
}

pub fn mark_needed_bits(function: &mut Function, variables: &Variables, partly_defined: &[Value]) {
    let order = function.reverse_postorder();
    let mut sources = index_vec![Source::Other; function.values.len()];
    for instruction in order.iter().flat_map(|&id| &function.blocks[id].instructions) {
        if let [result] = instruction.results[..] {
            sources[result] = source(function, &instruction.kind, variables, &sources);
        }
    }
    let result_slots = result_slots(function, &sources);
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut demand = Demand {
        function,
        variables,
        sources,
        result_slots,
        partly_defined: partly_defined.iter().copied().collect(),
        bits: index_vec![0; function.values.len()],
    };
    // In this order every use of a value comes before its definition.
    for &id in order.iter().rev() {
        demand.terminator(&blocks[id].terminator);
        for instruction in blocks[id].instructions.iter_mut().rev() {
            demand.instruction(&mut instruction.kind, &instruction.results);
        }
    }
    function.blocks = blocks;
}

/// The variables through which the compiler passes a result: those that are returned, and have no
/// scope. One stays unset if the function ends without `return`, which is no fault in itself.
fn result_slots(function: &Function, sources: &IndexVec<Value, Source>) -> FxHashSet<Value> {
    let mut slots = FxHashSet::default();
    for block in &function.blocks {
        if let Terminator::Return(values) = &block.terminator {
            slots.extend(values.iter().filter_map(|&value| match sources[value] {
                Source::Variable(address) => Some(address),
                _ => None,
            }));
        }
    }
    for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
        if let Kind::BeginLifetime(address) = instruction.kind {
            slots.remove(&address);
        }
    }
    slots
}

/// Gives a second result to each load from memory that can yield uninitialised bits for a variable.
pub fn add_second_results(function: &mut Function, variables: &Variables) {
    let mut blocks = std::mem::take(&mut function.blocks);
    for Instruction { results, kind, .. } in blocks.iter_mut().flat_map(|it| &mut it.instructions) {
        if let (&Kind::Load { address, needed, .. }, &[result]) = (&*kind, &results[..])
            && let bits @ ..=64 = function.ty(result).bits()
            && needed != mask(bits)
            && !variables.contains(address)
        {
            results.push(function.new_value(Ty::Int(1)));
        }
    }
    function.blocks = blocks;
}

/// Lets a load fault by itself where a check of its second result is sure to follow.
pub fn check_at_loads(function: &mut Function) {
    let set = function.new_constant(Ty::Int(1), Constant::Bits(1));
    let mut replacements = Replacements::new(function);
    for block in &mut function.blocks {
        let mut unchecked: Vec<(Value, usize)> = Vec::new();
        for index in 0..block.instructions.len() {
            let instruction = &block.instructions[index];
            match (&instruction.kind, &instruction.results[..]) {
                (Kind::Load { .. }, &[_, bit]) => unchecked.push((bit, index)),
                (Kind::Call { .. } | Kind::Label { .. } | Kind::Unsupported(_), _) => {
                    unchecked.clear();
                }
                (&Kind::Check { holds, .. }, _) => {
                    let Some(&(_, at)) = unchecked.iter().rfind(|load| load.0 == holds) else {
                        continue;
                    };
                    let load = &mut block.instructions[at];
                    if let Kind::Load { needed, .. } = &mut load.kind {
                        *needed = mask(function.values[load.results[0]].ty.bits());
                    }
                    replacements.set(holds, set);
                }
                _ => {}
            }
        }
    }
    replacements.apply(function);
}

fn source(
    function: &Function,
    kind: &Kind,
    variables: &Variables,
    sources: &IndexVec<Value, Source>,
) -> Source {
    match *kind {
        Kind::Load { address, .. } if variables.contains(address) => Source::Variable(address),
        Kind::Load { .. } => Source::Memory,
        Kind::Compute { operator, a, b } => match (operator, sources[a], function.bits(b)) {
            (Operator::And, Source::Memory, Some(bits)) => {
                Source::Masked(Carried { from: a, bits })
            }
            (Operator::Or, Source::Masked(kept), _) => Source::Merged(kept, b),
            _ => Source::Other,
        },
        _ => Source::Other,
    }
}

/// The bits of each value that something depends on.
struct Demand<'a> {
    function: &'a Function,
    variables: &'a Variables,
    sources: IndexVec<Value, Source>,
    result_slots: FxHashSet<Value>,
    partly_defined: FxHashSet<Value>,
    bits: IndexVec<Value, u128>,
}

impl Demand<'_> {
    fn all(&mut self, value: Value) {
        self.bits[value] = u128::MAX;
    }

    fn terminator(&mut self, terminator: &Terminator) {
        let returns = matches!(terminator, Terminator::Return(_));
        terminator.for_each_operand(|value| {
            let may_be_unset = match self.sources[value] {
                Source::Memory => true,
                Source::Variable(address) => self.result_slots.contains(&address),
                _ => false,
            };
            if !(returns && may_be_unset) {
                self.all(value);
            }
        });
    }

    fn instruction(&mut self, kind: &mut Kind, results: &[Value]) {
        let wanted = results
            .first()
            .map_or(0, |&result| self.bits[result] & mask(self.function.ty(result).bits()));
        match kind {
            &mut Kind::Compute { operator, a, b } => self.compute(operator, a, b, wanted),
            Kind::Load { address, needed, .. } => {
                *needed = wanted;
                self.all(*address);
            }
            Kind::Store { address, value, carried, .. } if self.variables.contains(*address) => {
                *carried = self.assign(*address, *value);
            }
            Kind::Store { address, value, carried, .. } => {
                *carried = self.carry(*value);
                self.all(*address);
            }
            Kind::Call { .. } => kind.for_each_operand(|value| {
                let is_loaded = matches!(self.sources[value], Source::Memory);
                if !(is_loaded && self.partly_defined.contains(&value)) {
                    self.all(value);
                }
            }),
            _ => kind.for_each_operand(|value| self.all(value)),
        }
    }

    /// As `carry`, for a variable, which is either set or unset as a whole.
    fn assign(&mut self, address: Value, value: Value) -> Option<Carried> {
        let is_copy = match self.sources[value] {
            _ if self.result_slots.contains(&address) => false,
            Source::Memory => self.function.ty(value).bits() <= 64,
            Source::Variable(_) => true,
            _ => false,
        };
        if !is_copy {
            self.all(value);
            return None;
        }
        self.carry(value)
    }

    /// The bits of a stored value that come straight from a load. The others are demanded.
    fn carry(&mut self, value: Value) -> Option<Carried> {
        match self.sources[value] {
            Source::Memory | Source::Variable(_) => {
                Some(Carried { from: value, bits: mask(self.function.ty(value).bits()) })
            }
            Source::Masked(kept) => Some(kept),
            Source::Merged(kept, new) => {
                self.all(new);
                // Bits that a constant sets are initialised, whatever they were.
                Some(Carried { bits: kept.bits & !self.function.bits(new).unwrap_or(0), ..kept })
            }
            Source::Other => {
                self.all(value);
                None
            }
        }
    }

    fn compute(&mut self, operator: Operator, a: Value, b: Value, wanted: u128) {
        use Operator::*;
        let width = self.function.ty(a).bits();
        let sign = 1 << (width - 1);
        let sign_if = |needed: bool| if needed { sign } else { 0 };
        let constant = self.function.bits(b);
        let shift = constant.filter(|&by| by < width.into());
        let through = match (operator, shift) {
            _ if wanted == 0 => 0,
            (And, _) => wanted & constant.unwrap_or(u128::MAX),
            (Or | Xor | Resize, _) => wanted,
            (SignExtend, _) => wanted | sign_if(wanted > mask(width)),
            (ShiftLeft, Some(by)) => wanted >> by,
            (ShiftRightLogical, Some(by)) => wanted << by,
            (ShiftRightArithmetic, Some(by)) => wanted << by | sign_if(wanted > mask(width) >> by),
            _ => u128::MAX,
        };
        self.bits[a] |= through;
        self.bits[b] |= through;
    }
}
