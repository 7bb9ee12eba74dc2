//! Lowers the float operations that are not operators: to bit operations, or to calls of libm.

use chaski_ir::{Ty, Value};
use chaski_model::scalar::{Operator, mask};

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Access, Typed};

/// The intrinsics that are named after their function in libm.
const LIBM: &[&str] = &[
    "sqrt",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "pow",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "fma",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "nearbyint",
    "round",
    "roundeven",
    "lround",
    "llround",
    "lrint",
    "llrint",
    "ldexp",
];

fn sign_bit(ty: Ty) -> u128 {
    1 << (ty.bits() - 1)
}

/// The first and last encoding of each class, with the bits that stand for the class in the mask of
/// `llvm.is.fpclass` when it is positive and when it is negative.
fn classes(width: u8) -> [(u128, u128, u32, u32); 6] {
    // x87 stores the leading 1 of the significand.
    let (fraction_bits, leading_one) = match width {
        16 => (10, 0),
        32 => (23, 0),
        64 => (52, 0),
        80 => (63, 1 << 63),
        _ => (112, 0),
    };
    let greatest = mask(width - 1);
    let normal = (1 << (fraction_bits + u8::from(leading_one != 0))) | leading_one;
    let infinity = greatest & !mask(fraction_bits);
    let quiet = infinity | 1 << (fraction_bits - 1);
    [
        (0, 0, 6, 5),
        (1, normal - 1, 7, 4),
        (normal, infinity - 1, 8, 3),
        (infinity, infinity, 9, 2),
        (infinity + 1, quiet - 1, 0, 0),
        (quiet, greatest, 1, 1),
    ]
}

impl<'a> Lowering<'a, '_> {
    pub fn float_negate(&mut self, value: &Typed<'a>) -> Attempt<Parts> {
        let (lanes, sign) = (self.lanes(value)?, sign_bit(self.types.lane(value.ty)?));
        Ok(lanes
            .into_iter()
            .map(|lane| self.builder.with_bits(Operator::Xor, lane, sign))
            .collect())
    }

    pub fn float_remainder(&mut self, a: &Typed<'a>, b: &Typed<'a>) -> Attempt<Parts> {
        let lanes = self.lanes(a)?.into_iter().zip(self.lanes(b)?);
        lanes.map(|(a, b)| self.call_libm("fmod", &[a, b], self.builder.ty(a))).collect()
    }

    /// Calls the variant of a function that suits its first operand.
    pub fn call_libm(&mut self, name: &str, operands: &[Value], returns: Ty) -> Attempt<Value> {
        let suffix = match self.builder.ty(operands[0]).bits() {
            16 => return self.call_libm_for_half(name, operands, returns),
            32 => "f",
            64 => "",
            80 => "l",
            _ => "f128",
        };
        let result = self.builder.function.new_value(returns);
        self.call_library(&format!("{name}{suffix}"), operands.to_vec(), vec![result])?;
        Ok(result)
    }

    fn call_libm_for_half(
        &mut self,
        name: &str,
        operands: &[Value],
        returns: Ty,
    ) -> Attempt<Value> {
        let mut widen = |operand: Value| match self.builder.ty(operand).bits() {
            16 => self.builder.unary(Operator::FloatConvert, operand, Ty::Float(32)),
            _ => operand,
        };
        let operands: Parts = operands.iter().copied().map(&mut widen).collect();
        if returns != Ty::Float(16) {
            return self.call_libm(name, &operands, returns);
        }
        let result = self.call_libm(name, &operands, Ty::Float(32))?;
        Ok(self.builder.unary(Operator::FloatConvert, result, returns))
    }

    /// Gives `None` for an intrinsic that is not known.
    pub fn float_intrinsic(
        &mut self,
        words: &[&str],
        operands: &[Value],
        results: &[Ty],
    ) -> Attempt<Option<Parts>> {
        let (ty, returns) = (self.builder.ty(operands[0]), results[0]);
        let result = match (words, operands) {
            (["fabs", _], &[a]) => self.magnitude(a),
            (["copysign", _], &[a, b]) => {
                let magnitude = self.magnitude(a);
                let sign = self.builder.with_bits(Operator::And, b, sign_bit(ty));
                self.builder.binary(Operator::Or, magnitude, sign)
            }
            (["fmuladd", _], &[a, b, c]) => {
                let product = self.builder.binary(Operator::FloatMul, a, b);
                self.builder.binary(Operator::FloatAdd, product, c)
            }
            (["canonicalize", _], &[a]) => a,
            (["is", "fpclass", _], &[a, wanted]) => self.is_in_classes(a, self.immediate(wanted)?),
            (["minnum", _], _) => self.call_libm("fmin", operands, ty)?,
            (["maxnum", _], _) => self.call_libm("fmax", operands, ty)?,
            (["powi", ..], &[a, power]) => {
                let power = self.builder.unary(Operator::SignedToFloat, power, ty);
                self.call_libm("pow", &[a, power], ty)?
            }
            ([name @ ("frexp" | "modf"), ..], &[a]) if results.len() == 2 && ty.bits() > 16 => {
                let slot = self.frame_slot(16, 16);
                let first = self.call_libm(name, &[a, slot], ty)?;
                let second =
                    self.load_scalar(results[1], slot, Access { align: 1, volatile: false });
                return Ok(Some(vec![first, second]));
            }
            ([name, ..], _) if LIBM.contains(name) => self.call_libm(name, operands, returns)?,
            _ => return Ok(None),
        };
        Ok(Some(vec![result]))
    }

    fn magnitude(&mut self, value: Value) -> Value {
        self.builder.with_bits(Operator::And, value, !sign_bit(self.builder.ty(value)))
    }

    /// Each class is a range of encodings, so this tests the bits against a few ranges.
    fn is_in_classes(&mut self, value: Value, wanted: u128) -> Value {
        let ty = self.builder.ty(value);
        let ranges = |negative: bool| {
            let mut ranges: Vec<(u128, u128)> = Vec::new();
            for (first, last, if_positive, if_negative) in classes(ty.bits()) {
                match ranges.last_mut() {
                    _ if wanted >> (if negative { if_negative } else { if_positive }) & 1 == 0 => {}
                    Some(range) if range.1 + 1 == first => range.1 = last,
                    _ => ranges.push((first, last)),
                }
            }
            ranges
        };
        let (mut ranges, negative) = (ranges(false), ranges(true));
        let mut bits = self.builder.resize(value, Ty::Int(ty.bits()));
        if ranges == negative {
            bits = self.magnitude(bits);
        } else {
            let sign = sign_bit(ty);
            ranges.extend(negative.iter().map(|(first, last)| (first | sign, last | sign)));
        }
        let none = self.builder.bits(Ty::Int(1), 0);
        ranges.into_iter().fold(none, |earlier, (first, last)| {
            let distance = self.builder.with_bits(Operator::Sub, bits, first);
            let within =
                self.builder.with_bits(Operator::UnsignedLessOrEqual, distance, last - first);
            self.builder.binary(Operator::Or, within, earlier)
        })
    }
}
