//! Lowers stack allocation, addresses, loads and stores. Atomic accesses count as volatile.

use chaski_ir::{Instruction, Kind, Ty, Value};
use chaski_model::scalar::{Operator, mask, signed};

use super::Globals;
use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::read::binary_operator;
use crate::llvm::syntax::{Access, Operand, Typed};
use crate::llvm::types::{Type, TypeRef};

/// Where the indices of a `getelementptr` lead.
pub(super) struct ElementPath<'p, 'a> {
    /// The sum of the constant steps.
    pub offset: u64,
    /// The other indices, each with the size of its step.
    pub scaled: Vec<(&'p Typed<'a>, u64)>,
    pub element: TypeRef,
}

impl Globals<'_> {
    pub(super) fn element_path<'p, 'a>(
        &self,
        ty: TypeRef,
        indices: &'p [Typed<'a>],
    ) -> Attempt<ElementPath<'p, 'a>> {
        let mut path = ElementPath { offset: 0, scaled: Vec::new(), element: ty };
        for (depth, index) in indices.iter().enumerate() {
            let constant = match index.operand {
                Operand::Bits(bits) => {
                    Some(signed(bits, self.types.scalar(index.ty)?.bits()) as u64)
                }
                _ => None,
            };
            let step = if depth == 0 {
                constant.unwrap_or(0).wrapping_mul(self.types.layout(ty)?.size)
            } else {
                let (member, offset) = self.types.member(path.element, constant.unwrap_or(0))?;
                path.element = member;
                offset
            };
            path.offset = path.offset.wrapping_add(step);
            if constant.is_none() {
                path.scaled.push((index, self.types.layout(path.element)?.size));
            }
        }
        Ok(path)
    }
}

/// Memory holds whole bytes, so an `i1` or a `_BitInt` is widened to them.
fn in_memory(ty: Ty) -> Ty {
    if let Ty::Int(bits) = ty { Ty::Int(bits.next_multiple_of(8)) } else { ty }
}

impl Access {
    fn at(self, offset: u64) -> Self {
        Self { align: 1 << (u64::from(self.align) | offset).trailing_zeros().min(31), ..self }
    }
}

impl<'a> Lowering<'a, '_> {
    pub fn alloca(&mut self, ty: TypeRef, count: Option<&Typed<'a>>, align: u32) -> Attempt<Parts> {
        let size = self.types.layout(ty)?.size;
        if count.is_none() && self.current == 0 {
            let address = self.frame_slot(size, align);
            if let Type::Scalar(ty) = self.types[ty] {
                self.hints.variables.push((address, in_memory(ty)));
            }
            return Ok(vec![address]);
        }
        let mut size = self.builder.size(size);
        if let Some(count) = count {
            let count = self.scalar(count)?;
            let count = self.builder.resize(count, Ty::Int(64));
            // A size that wraps around must not look small.
            let wraps = self.builder.binary(Operator::UnsignedMulOverflows, count, size);
            let product = self.builder.binary(Operator::Mul, count, size);
            let largest = self.builder.size(u64::MAX);
            size = self.builder.select(wraps, largest, product);
        }
        Ok(vec![self.builder.value(Kind::Allocate { size, align }, Ty::Pointer)])
    }

    /// Memory that is allocated once, when the function is entered.
    pub fn frame_slot(&mut self, size: u64, align: u32) -> Value {
        let (size, address) =
            (self.builder.size(size), self.builder.function.new_value(Ty::Pointer));
        let kind = Kind::Allocate { size, align };
        self.frame.push(Instruction { results: vec![address], kind, position: None });
        address
    }

    pub fn element_pointer(
        &mut self,
        ty: TypeRef,
        base: &Typed<'a>,
        indices: &[Typed<'a>],
    ) -> Attempt<Parts> {
        let path = self.globals.element_path(ty, indices)?;
        let mut address = self.scalar(base)?;
        // The address of a label is a number, which points into no object.
        let is_label = matches!(base.operand, Operand::BlockAddress { .. });
        for (index, scale) in path.scaled {
            let index = self.scalar(index)?;
            let index = match self.builder.ty(index).bits() {
                ..64 => self.builder.unary(Operator::SignExtend, index, Ty::Int(64)),
                _ => self.builder.resize(index, Ty::Int(64)),
            };
            address = if is_label {
                let step = self.builder.with_bits(Operator::Mul, index, scale.into());
                let step = self.builder.resize(step, Ty::Pointer);
                self.builder.binary(Operator::Add, address, step)
            } else {
                self.builder.value(Kind::Offset { base: address, index, scale }, Ty::Pointer)
            };
        }
        // So is a constant such as `&((struct s *)0)->field`.
        if self.builder.function.bits(address).is_some() {
            return Ok(vec![self.builder.with_bits(Operator::Add, address, path.offset.into())]);
        }
        let is_member = matches!(self.types[ty], Type::Struct { .. }) && indices.len() > 1;
        let is_local = || self.frame.iter().any(|slot| slot.results == [address]);
        if is_member && path.offset == 0 && !is_local() {
            let first = Kind::Offset { base: address, index: self.builder.size(0), scale: 0 };
            return Ok(vec![self.builder.value(first, Ty::Pointer)]);
        }
        Ok(vec![self.builder.offset(address, path.offset)])
    }

    pub fn load(&mut self, ty: TypeRef, address: &Typed<'a>, access: Access) -> Attempt<Parts> {
        let base = self.scalar(address)?;
        let loaded = self.types.stored_leaves(ty)?.into_iter().map(|leaf| {
            let address = self.builder.offset(base, leaf.offset);
            self.load_scalar(leaf.ty, address, access.at(leaf.offset))
        });
        Ok(loaded.collect())
    }

    pub fn store(
        &mut self,
        value: &Typed<'a>,
        address: &Typed<'a>,
        access: Access,
    ) -> Attempt<Parts> {
        let (parts, base) = (self.parts(value)?, self.scalar(address)?);
        for (leaf, part) in self.types.stored_leaves(value.ty)?.into_iter().zip(parts) {
            let address = self.builder.offset(base, leaf.offset);
            self.store_scalar(part, address, access.at(leaf.offset));
        }
        Ok(Vec::new())
    }

    pub fn load_scalar(&mut self, ty: Ty, address: Value, access: Access) -> Value {
        let (Access { align, volatile }, stored) = (access, in_memory(ty));
        let load = Kind::Load { address, align, volatile, needed: mask(stored.bits()) };
        let loaded = self.builder.value(load, stored);
        self.builder.resize(loaded, ty)
    }

    pub fn store_scalar(
        &mut self,
        value: Value,
        address: Value,
        Access { align, volatile }: Access,
    ) {
        let value = self.builder.resize(value, in_memory(self.builder.ty(value)));
        self.builder.effect(Kind::Store { address, value, align, volatile, carried: None });
    }

    pub fn compare_exchange(
        &mut self,
        operands: &[Typed<'a>; 3],
        access: Access,
    ) -> Attempt<Parts> {
        let [address, expected, new] = operands.each_ref().map(|operand| self.scalar(operand));
        let (address, expected, new) = (address?, expected?, new?);
        let old = self.load_scalar(self.builder.ty(new), address, access);
        let matches = self.builder.binary(Operator::Equal, old, expected);
        let stored = self.builder.select(matches, new, old);
        self.store_scalar(stored, address, access);
        Ok(vec![old, matches])
    }

    pub fn modify(
        &mut self,
        change: &str,
        [address, operand]: &[Typed<'a>; 2],
        access: Access,
    ) -> Attempt<Parts> {
        let (address, operand) = (self.scalar(address)?, self.scalar(operand)?);
        let old = self.load_scalar(self.builder.ty(operand), address, access);
        let new = match change {
            "xchg" => operand,
            "nand" => {
                let both = self.builder.binary(Operator::And, old, operand);
                self.builder.with_bits(Operator::Xor, both, u128::MAX)
            }
            "min" | "max" | "umin" | "umax" => self.extreme(change, old, operand),
            "fmin" | "fmax" => self.call_libm(change, &[old, operand], self.builder.ty(old))?,
            _ => {
                let operator = binary_operator(change);
                let operator =
                    operator.ok_or_else(|| format!("the atomic operation `{change}`"))?;
                self.builder.binary(operator, old, operand)
            }
        };
        self.store_scalar(new, address, access);
        Ok(vec![old])
    }
}
