//! Lowers arithmetic and conversions: lane by lane for vectors, limb by limb for wide integers.

use chaski_ir::{Ty, Value};
use chaski_model::scalar::Operator;
use chaski_model::types::PointerSize;

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::Typed;
use crate::llvm::types::{Type, TypeRef};

impl<'a> Lowering<'a, '_> {
    pub fn binary(&mut self, operator: Operator, a: &Typed<'a>, b: &Typed<'a>) -> Attempt<Parts> {
        use Operator::*;
        let is_wide = self.is_wide(a.ty);
        if is_wide && matches!(operator, ShiftLeft | ShiftRightLogical | ShiftRightArithmetic) {
            return self.wide_shift(operator, a, b);
        }
        if !(is_wide && matches!(operator, And | Or | Xor)) {
            self.types.lane(a.ty)?;
        }
        let lanes = self.parts(a)?.into_iter().zip(self.parts(b)?);
        let lane = |(a, b)| {
            self.check_division(operator, a, b);
            self.builder.binary(operator, a, b)
        };
        Ok(lanes.map(lane).collect())
    }

    pub fn convert(
        &mut self,
        operator: Operator,
        value: &Typed<'a>,
        to: TypeRef,
    ) -> Attempt<Parts> {
        if (self.is_wide(value.ty) || self.is_wide(to)) && !operator.is_float() {
            let parts = self.parts(value)?;
            return self.regroup(&parts, 0, operator == Operator::SignExtend, to);
        }
        let (lanes, to) = (self.lanes(value)?, self.types.lane(to)?);
        let convert = |mut lane| {
            // Between pointers and integers, only the bits that the target has pass.
            if (self.builder.ty(lane) == Ty::Pointer) != (to == Ty::Pointer)
                && self.types.pointer_size == PointerSize::Narrow
            {
                lane = self.builder.resize(lane, Ty::Int(PointerSize::Narrow.bits()));
                return self.builder.resize(lane, to);
            }
            self.builder.unary(operator, lane, to)
        };
        Ok(lanes.into_iter().map(convert).collect())
    }

    pub fn bitcast(&mut self, value: &Typed<'a>, to: TypeRef) -> Attempt<Parts> {
        let parts = self.parts(value)?;
        self.regroup(&parts, 0, false, to)
    }

    pub fn select(&mut self, [condition, if_true, if_false]: &[Typed<'a>; 3]) -> Attempt<Parts> {
        let conditions = self.lanes(condition)?.into_iter().cycle();
        let choices = self.parts(if_true)?.into_iter().zip(self.parts(if_false)?);
        Ok(conditions.zip(choices).map(|(bit, (a, b))| self.builder.select(bit, a, b)).collect())
    }

    /// `smin`, `umax` and their like, as `llvm.*` and `atomicrmw` name them.
    pub fn extreme(&mut self, name: &str, a: Value, b: Value) -> Value {
        let less =
            if name.starts_with('u') { Operator::UnsignedLess } else { Operator::SignedLess };
        let is_less = self.builder.binary(less, a, b);
        let (if_less, otherwise) = if name.ends_with("max") { (b, a) } else { (a, b) };
        self.builder.select(is_less, if_less, otherwise)
    }

    fn is_wide(&self, ty: TypeRef) -> bool {
        matches!(self.types[ty], Type::WideInt(_))
    }

    fn wide_shift(&mut self, operator: Operator, a: &Typed<'a>, by: &Typed<'a>) -> Attempt<Parts> {
        let (parts, by) = (self.parts(a)?, self.parts(by)?);
        let by = by.first().and_then(|&low| self.builder.function.bits(low));
        let by = i64::from(by.ok_or("a variable shift of more than 128 bits")? as u32);
        let start = if operator == Operator::ShiftLeft { -by } else { by };
        self.regroup(&parts, start, operator == Operator::ShiftRightArithmetic, a.ty)
    }

    /// Reads `parts` as one row of bits, and cuts a value of type `to` from it, beginning at bit
    /// `start`. Below the row there are zeros; above it, zeros or copies of the sign.
    fn regroup(
        &mut self,
        parts: &[Value],
        start: i64,
        signed: bool,
        to: TypeRef,
    ) -> Attempt<Parts> {
        let leaves = self.types.leaves(to)?;
        let mut row = parts.to_vec();
        if let (true, Some(&top)) = (signed, parts.last()) {
            let top = self.builder.unary(Operator::SignExtend, top, Ty::Int(128));
            let sign = self.builder.with_bits(Operator::ShiftRightArithmetic, top, 127);
            row.extend(std::iter::repeat_n(sign, leaves.len()));
        }
        let mut low = start;
        let cut = leaves.iter().map(|leaf| {
            let bits = self.bit_range(&row, low, leaf.ty.bits());
            low += i64::from(leaf.ty.bits());
            self.builder.resize(bits, leaf.ty)
        });
        Ok(cut.collect())
    }

    fn bit_range(&mut self, row: &[Value], low: i64, width: u8) -> Value {
        let mut result = None;
        // Where the next part begins, counted from `low`.
        let mut next = -low;
        for &part in row {
            let (at, part_width) = (next, self.builder.ty(part).bits());
            next += i64::from(part_width);
            if next > 0 && at < width.into() {
                let part = self.builder.resize(part, Ty::Int(part_width));
                let part = self.shift(Operator::ShiftRightLogical, part, -at);
                let part = self.builder.resize(part, Ty::Int(width));
                let part = self.shift(Operator::ShiftLeft, part, at);
                result =
                    Some(result.map_or(part, |rest| self.builder.binary(Operator::Or, rest, part)));
            }
        }
        result.unwrap_or_else(|| self.builder.bits(Ty::Int(width), 0))
    }

    /// Shifts only by a positive amount.
    fn shift(&mut self, operator: Operator, value: Value, by: i64) -> Value {
        if by > 0 { self.builder.with_bits(operator, value, by as u128) } else { value }
    }
}
