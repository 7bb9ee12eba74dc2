//! Lowers LLVM's intrinsic functions, apart from those on floats.

use chaski_ir::{Kind, Overlap, Ty, Value};
use chaski_model::scalar::{Operator, mask};
use chaski_model::types::PointerSize;

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::read::binary_operator;
use crate::llvm::syntax::Call;

/// On x86-64. On i386, a `va_list` is just a pointer to the next argument.
const VA_LIST_SIZE: u64 = 24;
/// The offsets in a `va_list` that say that all integer and all vector registers are used up.
const REGISTERS_EXHAUSTED: [u128; 2] = [48, 176];

pub fn unknown<T>(name: &str) -> Attempt<T> {
    Err(format!("the intrinsic `llvm.{name}`"))
}

impl<'a> Lowering<'a, '_> {
    /// `name` comes without `llvm.`, and ends with the types that the intrinsic is used at.
    pub fn intrinsic(&mut self, name: &str, call: &Call<'a>, is_check: bool) -> Attempt<Parts> {
        let arguments = call.arguments.iter().map(|argument| self.parts(&argument.value));
        let arguments = arguments.collect::<Attempt<Vec<_>>>()?;
        let words: Vec<&str> = name.split('.').collect();
        let results: Vec<Ty> =
            self.types.leaves(call.returns)?.iter().map(|leaf| leaf.ty).collect();
        let kind = match (&words[..], &arguments.concat()[..]) {
            (["lifetime", "start", ..], &[.., address]) => Kind::BeginLifetime(address),
            (["lifetime", "end", ..], &[.., address]) => Kind::EndLifetime(address),
            ([block @ ("memcpy" | "memmove" | "memset"), ..], &[to, from, size, _]) => {
                self.block_operation(block, to, from, size).map_or_else(|| unknown(name), Ok)?
            }
            (["stackrestore", ..], &[saved]) => Kind::RestoreStack(saved),
            (["va_copy", ..], &[to, from]) => {
                let size = self.builder.size(match self.types.pointer_size {
                    PointerSize::Wide => VA_LIST_SIZE,
                    narrow => narrow.bytes(),
                });
                Kind::Copy { to, from, size, overlap: Overlap::Forbidden }
            }
            ([operation, "with", "overflow", _], &[a, b]) => {
                return self
                    .with_overflow(operation, a, b, is_check)
                    .map_or_else(|| unknown(name), Ok);
            }
            (["vector", "reduce", operation, _], lanes) => {
                return self.reduce(operation, lanes).map_or_else(|| unknown(name), Ok);
            }
            (words, scalars) => {
                return match self.environment(words, scalars, &results)? {
                    Some(parts) => Ok(parts),
                    None => self.lane_by_lane(name, words, &arguments, &results),
                };
            }
        };
        self.builder.effect(kind);
        Ok(Vec::new())
    }

    /// The intrinsics that deal with the stack, the flow of control or the compiler's knowledge.
    fn environment(&mut self, words: &[&str], all: &[Value], to: &[Ty]) -> Attempt<Option<Parts>> {
        Ok(Some(match (words, all, to) {
            (["va_end" | "assume" | "prefetch" | "donothing" | "sideeffect", ..], _, [])
            | (["clear_cache"] | ["var", "annotation", ..], _, [])
            | (["x86", "sse" | "sse2", "pause" | "sfence" | "lfence" | "mfence"], _, []) => {
                Vec::new()
            }
            (["expect" | "threadlocal" | "annotation", ..], &[value, ..], _)
            | (["ptr", "annotation", ..] | ["arithmetic", "fence", _], &[value, ..], [_]) => {
                vec![value]
            }
            (["is", "constant", _], _, &[ty]) => vec![self.builder.bits(ty, 0)],
            (["objectsize", ..], &[_, wants_least, ..], &[ty]) => {
                let unknown = if self.immediate(wants_least)? == 1 { 0 } else { u128::MAX };
                vec![self.builder.bits(ty, unknown)]
            }
            // `FLT_ROUNDS`: to nearest.
            (["get", "rounding"], [], &[ty]) => vec![self.builder.bits(ty, 1)],
            (["stacksave", ..], [], _) => vec![self.builder.value(Kind::SaveStack, Ty::Pointer)],
            (["frameaddress", ..], &[level], _) if self.immediate(level)? == 0 => {
                vec![self.frame_slot(16, 16)]
            }
            (["va_start", ..], &[list], _) => {
                self.start_variadic(list);
                Vec::new()
            }
            (["trap" | "debugtrap"], [], _) => {
                self.call_library("abort", Vec::new(), Vec::new())?
            }
            (["eh", "sjlj", "setjmp"], &[buffer], &[ty]) => {
                self.calls_setjmp = true;
                let result = self.builder.function.new_value(ty);
                self.call_library("_setjmp", vec![buffer], vec![result])?
            }
            (["eh", "sjlj", "longjmp"], &[buffer], _) => {
                let one = self.builder.bits(Ty::Int(32), 1);
                self.call_library("longjmp", vec![buffer, one], Vec::new())?
            }
            (["eh", "typeid", "for", ..], &[description], _) => {
                vec![self.number_of_type(description)]
            }
            (["ptrmask", ..], &[base, kept], [_]) => vec![self.mask_pointer(base, kept)],
            _ => return Ok(None),
        }))
    }

    /// Makes `va_arg` take every argument from the overflow area.
    fn start_variadic(&mut self, list: Value) {
        let overflow_area = self.builder.value(Kind::VariadicArguments, Ty::Pointer);
        if self.types.pointer_size == PointerSize::Narrow {
            return self.builder.store(list, overflow_area, 4);
        }
        let [integers, vectors] =
            REGISTERS_EXHAUSTED.map(|end| self.builder.bits(Ty::Int(32), end));
        let register_area = self.builder.bits(Ty::Pointer, 0);
        for (offset, field) in
            [(0, integers), (4, vectors), (8, overflow_area), (16, register_area)]
        {
            let address = self.builder.offset(list, offset);
            self.builder.store(address, field, 4);
        }
    }

    /// Rounds by an `Offset`, so that the result plainly points into the same object.
    fn mask_pointer(&mut self, base: Value, kept: Value) -> Value {
        let address = self.builder.resize(base, self.builder.ty(kept));
        let masked = self.builder.binary(Operator::And, address, kept);
        let mut index = self.builder.binary(Operator::Sub, masked, address);
        if self.builder.ty(index) != Ty::Int(64) {
            index = self.builder.unary(Operator::SignExtend, index, Ty::Int(64));
        }
        self.builder.value(Kind::Offset { base, index, scale: 1 }, Ty::Pointer)
    }

    /// The result, and whether it overflowed. In a sanitizer's check, overflow is a fault.
    fn with_overflow(&mut self, name: &str, a: Value, b: Value, is_check: bool) -> Option<Parts> {
        use Operator::*;
        let (operator, overflows) = match name {
            "sadd" => (Add, SignedAddOverflows),
            "ssub" => (Sub, SignedSubOverflows),
            "smul" => (Mul, SignedMulOverflows),
            "uadd" => (Add, UnsignedAddOverflows),
            "usub" => (Sub, UnsignedLess),
            "umul" => (Mul, UnsignedMulOverflows),
            _ => return None,
        };
        Some(if is_check && name.starts_with('s') {
            let result = self.builder.value(Kind::Checked { operator, a, b }, self.builder.ty(a));
            vec![result, self.builder.bits(Ty::Int(1), 0)]
        } else {
            vec![self.builder.binary(operator, a, b), self.builder.binary(overflows, a, b)]
        })
    }

    fn reduce(&mut self, name: &str, lanes: &[Value]) -> Option<Parts> {
        let (&first, rest) = lanes.split_first()?;
        let result = rest.iter().try_fold(first, |a, &b| match name {
            "smin" | "smax" | "umin" | "umax" => Some(self.extreme(name, a, b)),
            _ => Some(self.builder.binary(binary_operator(name)?, a, b)),
        });
        Some(vec![result?])
    }

    /// Applies a pure intrinsic to each lane. A scalar argument is the same for all lanes.
    fn lane_by_lane(
        &mut self,
        name: &str,
        words: &[&str],
        arguments: &[Parts],
        results: &[Ty],
    ) -> Attempt<Parts> {
        let count = arguments.first().map_or(0, Vec::len);
        if count == 0 || results.is_empty() || arguments.iter().any(Vec::is_empty) {
            return unknown(name);
        }
        let mut parts = Vec::new();
        for lane in 0..count {
            let operands: Parts = arguments.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
            let lane = match self.builder.ty(operands[0]) {
                Ty::Float(_) => self.float_intrinsic(words, &operands, results)?,
                _ => self.integer_intrinsic(words, &operands).map(|result| vec![result]),
            };
            parts.extend(lane.map_or_else(|| unknown(name), Ok)?);
        }
        Ok(parts)
    }

    fn integer_intrinsic(&mut self, words: &[&str], operands: &[Value]) -> Option<Value> {
        use Operator::*;
        let ty = self.builder.ty(operands[0]);
        Some(match (words, operands) {
            (["ctpop", _], &[a]) => self.builder.unary(CountOnes, a, ty),
            (["ctlz", _], &[a, _]) => self.builder.unary(LeadingZeros, a, ty),
            (["cttz", _], &[a, _]) => self.builder.unary(TrailingZeros, a, ty),
            (["bswap", _], &[a]) => self.builder.unary(SwapBytes, a, ty),
            (["bitreverse", _], &[a]) => self.builder.unary(ReverseBits, a, ty),
            (["abs", _], &[a, _]) => {
                let zero = self.builder.bits(ty, 0);
                let negated = self.builder.binary(Sub, zero, a);
                self.extreme("smax", a, negated)
            }
            ([name @ ("smin" | "smax" | "umin" | "umax"), _], &[a, b]) => self.extreme(name, a, b),
            ([name @ ("fshl" | "fshr"), _], &[high, low, by]) => {
                self.funnel_shift(high, low, by, *name == "fshl")
            }
            ([name @ ("sadd" | "ssub" | "uadd" | "usub"), "sat", _], &[a, b]) => {
                let [wrapped, overflows] = self.with_overflow(name, a, b, false)?[..] else {
                    return None;
                };
                let limit = self.saturation_limit(name, a);
                self.builder.select(overflows, limit, wrapped)
            }
            _ => return None,
        })
    }

    /// Relies on a shift by the whole width giving 0.
    fn funnel_shift(&mut self, high: Value, low: Value, by: Value, leftwards: bool) -> Value {
        let ty = self.builder.ty(high);
        let width = self.builder.bits(ty, ty.bits().into());
        let by = self.builder.binary(Operator::UnsignedRem, by, width);
        let rest = self.builder.binary(Operator::Sub, width, by);
        let (left, right) = if leftwards { (by, rest) } else { (rest, by) };
        let high = self.builder.binary(Operator::ShiftLeft, high, left);
        let low = self.builder.binary(Operator::ShiftRightLogical, low, right);
        self.builder.binary(Operator::Or, high, low)
    }

    /// Where an operation that overflows stops. A signed one does so on the side of its first operand.
    fn saturation_limit(&mut self, name: &str, first: Value) -> Value {
        let ty = self.builder.ty(first);
        match name {
            "uadd" => self.builder.bits(ty, u128::MAX),
            "usub" => self.builder.bits(ty, 0),
            _ => {
                let top = u128::from(ty.bits() - 1);
                let sign = self.builder.with_bits(Operator::ShiftRightArithmetic, first, top);
                self.builder.with_bits(Operator::Xor, sign, mask(ty.bits()) >> 1)
            }
        }
    }
}
