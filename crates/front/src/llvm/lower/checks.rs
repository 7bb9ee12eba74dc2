//! Turns undefined behaviour into single instructions: the sanitizers' traps, and divisions.

use chaski_ir::{Kind, Value};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::{Operator, mask};

use super::control::Lowering;
use crate::llvm::Attempt;
use crate::llvm::syntax::{Instruction, Operand, Operation};

/// The fault behind the argument of `llvm.ubsantrap`, which is the same from clang 17 to 22.
fn fault_of_trap(handler: u128) -> Attempt<FaultKind> {
    Ok(match handler {
        0 | 3 | 12 | 13 | 21 => FaultKind::SignedOverflow,
        5 => FaultKind::FloatCastOverflow,
        8 | 10 => FaultKind::InvalidValue,
        11 => FaultKind::UnreachableReached,
        18 => FaultKind::OutOfBounds,
        20 => FaultKind::InvalidShift,
        24 => FaultKind::InvalidArrayLength,
        _ => return Err(format!("the sanitizer check number {handler}")),
    })
}

/// The trap for a division that overflows. [`Lowering::check_division`] stands in for it.
const DIVISION_TRAP: u128 = 3;

impl Lowering<'_, '_> {
    /// Deals with a sanitizer's branch that leads to `failure` unless `condition` holds. Tells
    /// whether control may now go straight on to the other target.
    pub fn fold_check(&mut self, condition: Value, failure: &str) -> Attempt<bool> {
        match &self.source.blocks[self.place(failure)?].instructions[..] {
            [Instruction { operation: Operation::Call(call), .. }, ..]
                if call.name() == Some("llvm.ubsantrap") =>
            {
                let handler = call.arguments.first().ok_or("a trap with no number")?;
                let handler = self.scalar(&handler.value)?;
                let handler = self.immediate(handler)?;
                if handler != DIVISION_TRAP {
                    self.check(condition, fault_of_trap(handler)?);
                }
                Ok(true)
            }
            // The check of a left shift skips its second half if the first fails, and then takes
            // the conjunction. Our operations are total, so both halves can always run.
            [
                Instruction { operation: Operation::Phi(..), is_check: true, result, .. },
                Instruction { operation: Operation::Binary(Operator::And, _, second), .. },
                ..,
            ] => Ok(matches!(second.operand, Operand::Local(name) if Some(name) == *result)),
            _ => Ok(false),
        }
    }

    /// Guards a division as the processor does, so with `-fwrapv` and for vectors too.
    pub fn check_division(&mut self, operator: Operator, a: Value, b: Value) {
        use Operator::*;
        if matches!(operator, UnsignedDiv | UnsignedRem | SignedDiv | SignedRem) {
            let is_not_zero = self.builder.with_bits(NotEqual, b, 0);
            self.check(is_not_zero, FaultKind::DivisionByZero);
        }
        if matches!(operator, SignedDiv | SignedRem) {
            let width = self.builder.ty(a).bits();
            let is_not_least = self.builder.with_bits(NotEqual, a, 1 << (width - 1));
            let is_not_minus_one = self.builder.with_bits(NotEqual, b, mask(width));
            let fits = self.builder.binary(Or, is_not_least, is_not_minus_one);
            self.check(fits, FaultKind::SignedOverflow);
        }
    }

    pub fn check(&mut self, holds: Value, fault: FaultKind) {
        if self.builder.function.bits(holds) != Some(1) {
            self.builder.effect(Kind::Check { holds, fault });
        }
    }
}
