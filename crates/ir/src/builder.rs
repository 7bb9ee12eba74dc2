//! Appending instructions to a function.

use chaski_model::scalar::{Operator, mask};
use chaski_model::types::PointerSize;

use crate::{Constant, Function, Instruction, Kind, Position, Ty, Value};

/// Collects instructions for one block of `function`.
pub struct Builder {
    pub function: Function,
    pub instructions: Vec<Instruction>,
    /// Given to each new instruction.
    pub position: Option<Position>,
    pub pointer_size: PointerSize,
}

impl Builder {
    pub fn new(function: Function, pointer_size: PointerSize) -> Self {
        Self { function, instructions: Vec::new(), position: None, pointer_size }
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.function.ty(value)
    }

    /// A constant, cut to the width of its type.
    pub fn bits(&mut self, ty: Ty, bits: u128) -> Value {
        self.function.new_constant(ty, Constant::Bits(bits & mask(ty.bits())))
    }

    /// A 64-bit constant.
    pub fn size(&mut self, size: u64) -> Value {
        self.bits(Ty::Int(64), size.into())
    }

    pub fn push(&mut self, kind: Kind, results: Vec<Value>) {
        self.instructions.push(Instruction { results, kind, position: self.position });
    }

    /// Adds an instruction with no result.
    pub fn effect(&mut self, kind: Kind) {
        self.push(kind, Vec::new());
    }

    /// Adds an instruction with one result.
    pub fn value(&mut self, kind: Kind, ty: Ty) -> Value {
        let result = self.function.new_value(ty);
        self.push(kind, vec![result]);
        result
    }

    pub fn unary(&mut self, operator: Operator, a: Value, to: Ty) -> Value {
        self.compute(operator, a, a, to)
    }

    /// The result is one bit for a predicate, and else has the type of `a`.
    pub fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let ty = if operator.is_predicate() { Ty::Int(1) } else { self.ty(a) };
        self.compute(operator, a, b, ty)
    }

    /// A binary operation whose second operand is a constant.
    pub fn with_bits(&mut self, operator: Operator, a: Value, b: u128) -> Value {
        let b = self.bits(self.ty(a), b);
        self.binary(operator, a, b)
    }

    pub fn resize(&mut self, value: Value, to: Ty) -> Value {
        if self.ty(value) == to { value } else { self.unary(Operator::Resize, value, to) }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(Kind::Select { condition, if_true, if_false }, self.ty(if_true))
    }

    /// The address `bytes` further on, which wraps around to go back.
    pub fn offset(&mut self, base: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return base;
        }
        let index = self.size(bytes);
        self.value(Kind::Offset { base, index, scale: 1 }, Ty::Pointer)
    }

    pub fn store(&mut self, address: Value, value: Value, align: u32) {
        self.effect(Kind::Store { address, value, align, volatile: false, carried: None });
    }

    fn compute(&mut self, operator: Operator, a: Value, b: Value, to: Ty) -> Value {
        match (self.function.bits(a), self.function.bits(b)) {
            (Some(x), Some(y)) => self.bits(to, operator.apply(self.ty(a).bits(), to.bits(), x, y)),
            _ => self.value(Kind::Compute { operator, a, b }, to),
        }
    }
}
