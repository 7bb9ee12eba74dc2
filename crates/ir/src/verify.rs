//! Checks what the interpreter and the analyses take for granted: types, dominance and edges.

use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, mask};
use index_vec::index_vec;

use crate::{
    Block, BlockId, Constant, Contents, Data, Dominators, Edge, Function, Instruction, Kind,
    Module, Symbol, Terminator, Ty, Value, ValueInfo,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ill-formed IR in `{symbol}`: {problem}")]
pub struct VerifyError {
    pub symbol: String,
    pub problem: String,
}

type Verdict = Result<(), String>;

const BIT: Ty = Ty::Int(1);
const SIZE: Ty = Ty::Int(64);

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    module.symbols().try_for_each(|symbol| {
        let verdict = match symbol {
            Symbol::Function(id) => verify_function(module, &module.functions[id]),
            Symbol::Data(id) => verify_data(module, &module.data[id]),
        };
        verdict.map_err(|problem| VerifyError { symbol: module.name(symbol).into(), problem })
    })
}

fn require(holds: bool, problem: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(problem()) }
}

fn verify_data(module: &Module, data: &Data) -> Verdict {
    let Contents::Defined { bytes, relocations } = &data.contents else { return Ok(()) };
    require(bytes.len() as u64 <= data.size, || "the contents exceed the size".into())?;
    relocations.iter().try_for_each(|&(offset, constant)| {
        let inside = offset.saturating_add(module.pointer_size.bytes()) <= data.size;
        let valid = is_valid(module, ValueInfo { ty: Ty::Pointer, constant: Some(constant) });
        require(inside && valid, || format!("bad relocation at {offset}"))
    })
}

fn is_valid(module: &Module, ValueInfo { ty, constant }: ValueInfo) -> bool {
    let exists = |symbol| match symbol {
        Symbol::Function(id) => id < module.functions.len(),
        Symbol::Data(id) => id < module.data.len(),
    };
    matches!(ty, Ty::Int(1..=128) | Ty::Float(16 | 32 | 64 | 80 | 128) | Ty::Pointer)
        && match constant {
            Some(Constant::Bits(bits)) => bits <= mask(ty.bits()),
            Some(Constant::Address { symbol, .. }) => ty == Ty::Pointer && exists(symbol),
            Some(Constant::Undefined) | None => true,
        }
}

fn verify_function(module: &Module, function: &Function) -> Verdict {
    for (value, &info) in function.values.iter_enumerated() {
        require(is_valid(module, info), || format!("v{} is {info:?}", value.index()))?;
    }
    for block in &function.blocks {
        verify_indices(module, function, block)?;
    }
    let dominators = Dominators::new(function);
    let definitions = index_vec![None; function.values.len()];
    let mut verifier = Verifier { function, dominators: &dominators, definitions };
    dominators.order().iter().try_for_each(|&id| {
        verifier.block(id).map_err(|problem| format!("b{}: {problem}", id.index()))
    })
}

fn verify_indices(module: &Module, function: &Function, block: &Block) -> Verdict {
    let mut known = block.definitions().all(|value| value < function.values.len());
    block.for_each_operand(|value| known &= value < function.values.len());
    require(known, || "a value does not exist".into())?;
    let positions = block.instructions.iter().map(|instruction| instruction.position);
    let mut positions = positions.chain([block.position]).flatten();
    require(positions.all(|at| at.file < module.files.len()), || "a file does not exist".into())?;
    let inner = |edge: &&Edge| (1..function.blocks.len()).contains(&edge.target.index());
    require(block.terminator.edges().iter().all(inner), || "an edge has no valid target".into())
}

struct Verifier<'a> {
    function: &'a Function,
    dominators: &'a Dominators,
    /// For the values met so far: their block, and whether a load gave them.
    definitions: IndexVec<Value, Option<(BlockId, bool)>>,
}

impl Verifier<'_> {
    fn block(&mut self, id: BlockId) -> Verdict {
        let block = &self.function.blocks[id];
        self.define(&block.parameters, id, false)?;
        for instruction @ Instruction { results, kind, .. } in &block.instructions {
            let mut available = true;
            kind.for_each_operand(|value| available &= self.is_available(value, id));
            require(available, || format!("an operand of {kind:?} is not defined before it"))?;
            require(self.is_well_typed(instruction), || format!("wrong types in {kind:?}"))?;
            self.define(results, id, matches!(kind, Kind::Load { .. }))?;
        }
        let end = &block.terminator;
        let mut available = true;
        end.for_each_operand(|value| available &= self.is_available(value, id));
        require(available, || format!("an operand of {end:?} is not defined before it"))?;
        require(self.is_well_typed_end(end), || format!("wrong types in {end:?}"))
    }

    fn define(&mut self, values: &[Value], block: BlockId, by_load: bool) -> Verdict {
        values.iter().try_for_each(|&value| {
            let is_new = self.definitions[value].replace((block, by_load)).is_none();
            let is_variable = self.function.values[value].constant.is_none();
            require(is_new && is_variable, || format!("v{} is defined twice", value.index()))
        })
    }

    fn is_available(&self, value: Value, block: BlockId) -> bool {
        self.function.values[value].constant.is_some()
            || self.definitions[value].is_some_and(|(at, _)| self.dominators.dominates(at, block))
    }

    fn is_well_typed(&self, instruction: &Instruction) -> bool {
        let ty = |value| self.function.ty(value);
        let pointer = |value| ty(value) == Ty::Pointer;
        let results: Vec<Ty> = instruction.results.iter().map(|&value| ty(value)).collect();
        match (&instruction.kind, &results[..]) {
            (&Kind::Compute { operator, a, b }, &[result]) if operator.is_unary() => {
                a == b && fits_unary(operator, ty(a), result)
            }
            (&Kind::Compute { operator, a, b }, &[result]) => {
                ty(a) == ty(b)
                    && result == if operator.is_predicate() { BIT } else { ty(a) }
                    && (!operator.is_float() || matches!(ty(a), Ty::Float(_)))
            }
            (&Kind::Checked { operator, a, b }, &[result @ Ty::Int(_)]) => {
                matches!(operator, Operator::Add | Operator::Sub | Operator::Mul)
                    && [ty(a), ty(b)] == [result; 2]
            }
            (&Kind::Check { holds, .. }, []) => ty(holds) == BIT,
            (&Kind::Select { condition, if_true, if_false }, &[result]) => {
                [condition, if_true, if_false].map(ty) == [BIT, result, result]
            }
            (&Kind::Allocate { size, align }, [Ty::Pointer]) => {
                ty(size) == SIZE && align.is_power_of_two()
            }
            (Kind::SaveStack | Kind::VariadicArguments, [Ty::Pointer]) => true,
            (&Kind::RestoreStack(at) | &Kind::View { pointer: at, .. }, [])
            | (&Kind::BeginLifetime(at) | &Kind::EndLifetime(at), []) => pointer(at),
            (&Kind::Offset { base, index, .. }, [Ty::Pointer]) => {
                pointer(base) && ty(index) == SIZE
            }
            (&Kind::Load { address, align, needed, .. }, [result] | [result, BIT]) => {
                pointer(address)
                    && align.is_power_of_two()
                    && needed <= mask(result.bits())
                    && (results.len() == 1 || result.bits() <= 64)
            }
            (&Kind::Store { address, value, align, carried, .. }, []) => {
                let is_source = |from: Value| {
                    matches!(self.definitions[from], Some((_, true)))
                        && ty(from).bits() == ty(value).bits()
                };
                pointer(address)
                    && align.is_power_of_two()
                    && carried
                        .is_none_or(|carried| ty(carried.from) == BIT || is_source(carried.from))
            }
            (&Kind::Copy { to, from, size, .. }, []) => {
                [to, from, size].map(ty) == [Ty::Pointer, Ty::Pointer, SIZE]
            }
            (&Kind::Fill { to, byte, size }, []) => {
                [to, byte, size].map(ty) == [Ty::Pointer, Ty::Int(8), SIZE]
            }
            (&Kind::Call { callee, variadic, .. }, _) => {
                pointer(callee) && variadic.is_none_or(pointer)
            }
            (Kind::Label { predicate, .. }, []) => predicate.is_none_or(|bit| ty(bit) == BIT),
            (Kind::ExpectVariadic(_) | Kind::UnsignedIndex(_), []) | (Kind::Unsupported(_), _) => {
                true
            }
            _ => false,
        }
    }

    fn is_well_typed_end(&self, terminator: &Terminator) -> bool {
        let ty = |value: &Value| self.function.ty(*value);
        let passes_parameters = |edge: &&Edge| {
            let parameters = &self.function.blocks[edge.target].parameters;
            edge.arguments.iter().map(ty).eq(parameters.iter().map(ty))
        };
        terminator.edges().iter().all(passes_parameters)
            && match terminator {
                Terminator::Branch { condition, .. } => ty(condition) == BIT,
                Terminator::Switch { value, cases, .. } => {
                    cases.iter().all(|(bits, _)| *bits <= mask(ty(value).bits()))
                }
                Terminator::Jump(_) | Terminator::Return(_) | Terminator::Unreachable => true,
            }
    }
}

fn fits_unary(operator: Operator, from: Ty, to: Ty) -> bool {
    use Operator::*;
    match (operator, from, to) {
        (Resize, ..)
        | (FloatConvert, Ty::Float(_), Ty::Float(_))
        | (SignedToFloat | UnsignedToFloat, Ty::Int(_), Ty::Float(_))
        | (FloatToSigned | FloatToUnsigned, Ty::Float(_), Ty::Int(_)) => true,
        (SignExtend, Ty::Int(from), Ty::Int(to)) => from <= to,
        (CountOnes | LeadingZeros | TrailingZeros | SwapBytes | ReverseBits, ..) => from == to,
        _ => false,
    }
}
