//! Turns LLVM operands into scalars.

use chaski_ir::{Constant, Ty, Value};

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Operand, Typed};
use crate::llvm::types::{Leaf, TypeRef};

impl<'a> Lowering<'a, '_> {
    /// Values for something of this type to define.
    pub fn new_values(&mut self, ty: TypeRef) -> Attempt<Parts> {
        let leaves = self.types.leaves(ty)?;
        Ok(leaves.iter().map(|leaf| self.builder.function.new_value(leaf.ty)).collect())
    }

    pub fn parts(&mut self, value: &Typed<'a>) -> Attempt<Parts> {
        self.operand(value.ty, &value.operand)
    }

    pub fn scalar(&mut self, value: &Typed<'a>) -> Attempt<Value> {
        self.types.scalar(value.ty)?;
        Ok(self.parts(value)?[0])
    }

    /// The lanes of a vector, or a scalar as one lane.
    pub fn lanes(&mut self, value: &Typed<'a>) -> Attempt<Parts> {
        self.types.lane(value.ty)?;
        self.parts(value)
    }

    /// One value for each leaf of the type.
    pub fn operand(&mut self, ty: TypeRef, operand: &Operand<'a>) -> Attempt<Parts> {
        let leaves = self.types.leaves(ty)?;
        let parts = match operand {
            Operand::Local(name) => match self.locals.get(name) {
                Some(Some(parts)) => parts.clone(),
                Some(None) => self.filled(&leaves, Constant::Undefined),
                None => return Err(format!("the unknown value `%{name}`")),
            },
            Operand::Global(name) => vec![self.address(self.globals.address(name)?)],
            Operand::BlockAddress { function, label } => {
                vec![self.address(self.globals.block_address(function, label)?)]
            }
            Operand::Zero => self.filled(&leaves, Constant::Bits(0)),
            Operand::Undefined => self.filled(&leaves, Constant::Undefined),
            Operand::Bits(bits) => self.numbers(&leaves, &[*bits]),
            Operand::Limbs(limbs) => self.numbers(&leaves, limbs),
            Operand::Bytes(bytes) => self.numbers(&leaves, bytes),
            Operand::Aggregate(members) => {
                let members = members.iter().map(|member| self.parts(member));
                members.collect::<Attempt<Vec<_>>>()?.concat()
            }
            Operand::Splat(lane) => vec![self.scalar(lane)?; leaves.len()],
            Operand::Expression(operation) => self.operation(operation)?,
        };
        if parts.iter().map(|&part| self.builder.ty(part)).eq(leaves.iter().map(|leaf| leaf.ty)) {
            Ok(parts)
        } else {
            Err("an operand of the wrong type".into())
        }
    }

    pub fn address(&mut self, constant: Constant) -> Value {
        self.builder.function.new_constant(Ty::Pointer, constant)
    }

    pub fn filled(&mut self, leaves: &[Leaf], constant: Constant) -> Parts {
        leaves.iter().map(|leaf| self.builder.function.new_constant(leaf.ty, constant)).collect()
    }

    fn numbers<T: Copy + Into<u128>>(&mut self, leaves: &[Leaf], numbers: &[T]) -> Parts {
        let pairs = leaves.iter().zip(numbers);
        pairs.map(|(leaf, &number)| self.builder.bits(leaf.ty, number.into())).collect()
    }

    /// The bits of an argument that must be a constant.
    pub fn immediate(&self, value: Value) -> Attempt<u128> {
        self.builder.function.bits(value).ok_or_else(|| "an argument that is not constant".into())
    }
}
