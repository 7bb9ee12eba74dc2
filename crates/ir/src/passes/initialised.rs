//! Works out which bits of each load must be initialised, and which are only carried to a store.
//!
//! Bit-fields and structs passed by value are loaded together with their neighbours and padding.
//! That is no fault unless the program goes on to use those bits.

use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, mask};
use index_vec::index_vec;
use rustc_hash::FxHashSet;

use super::promote::Variables;
use crate::{Carried, Function, Kind, Terminator, Value};

/// What the pass needs to know of a value's definition.
#[derive(Clone, Copy)]
enum Source {
    Other,
    /// A load from memory.
    Memory,
    /// A load from a variable that will be promoted.
    Variable,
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
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut demand = Demand {
        function,
        variables,
        sources,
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

fn source(
    function: &Function,
    kind: &Kind,
    variables: &Variables,
    sources: &IndexVec<Value, Source>,
) -> Source {
    match *kind {
        Kind::Load { address, .. } if variables.contains(address) => Source::Variable,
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
            if !(returns && matches!(self.sources[value], Source::Memory | Source::Variable)) {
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
            Kind::Store { address, value, carried, .. } if !self.variables.contains(*address) => {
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

    /// The bits of a stored value that come straight from a load. The others are demanded.
    fn carry(&mut self, value: Value) -> Option<Carried> {
        match self.sources[value] {
            Source::Memory => {
                Some(Carried { from: value, bits: mask(self.function.ty(value).bits()) })
            }
            Source::Masked(kept) => Some(kept),
            Source::Merged(kept, new) => {
                self.all(new);
                // Bits that a constant sets are initialised, whatever they were.
                Some(Carried { bits: kept.bits & !self.function.bits(new).unwrap_or(0), ..kept })
            }
            Source::Variable | Source::Other => {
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
