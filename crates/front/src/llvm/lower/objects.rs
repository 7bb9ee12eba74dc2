//! What lowering does for the objects of C++, and for its standard library.

use chaski_ir::{Function, Origin, mangling};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;

use super::control::Lowering;
use crate::llvm::Attempt;
use crate::llvm::syntax::{self, Call, Operand, Operation};

/// Whether a function is from the standard library's headers, or is a helper of a thunk. A
/// specialisation that has probes is the user's.
pub(super) fn is_library(function: &syntax::Function) -> bool {
    let name = function.name.trim_matches('"');
    let is_probe = |it: &syntax::Instruction| matches!(&it.operation, Operation::Call(call) if matches!(call.name(), Some("__chaski_hit" | "__chaski_label")));
    (mangling::is_of_standard_library(name)
        || mangling::is_mangled(name) && name.contains("__chaski"))
        && !function.blocks.iter().flat_map(|block| &block.instructions).any(is_probe)
}

impl<'a> Lowering<'a, '_> {
    /// A method is not called on null, nor a reference bound to it, even if neither is used.
    pub fn check_references(&mut self, call: &Call<'a>) -> Attempt<()> {
        if self.builder.function.origin == Origin::Library
            || !call.name().is_some_and(mangling::is_mangled)
        {
            return Ok(());
        }
        for argument in call.arguments.iter().filter(|it| it.attributes.nonnull) {
            let is_place = matches!(
                self.origin(&argument.value),
                Some(Operation::Alloca { .. } | Operation::ElementPointer { .. })
            );
            if !is_place && matches!(argument.value.operand, Operand::Local(_) | Operand::Zero) {
                let pointer = self.scalar(&argument.value)?;
                let is_valid = self.builder.with_bits(Operator::NotEqual, pointer, 0);
                self.check(is_valid, FaultKind::NullDereference);
            }
        }
        Ok(())
    }

    /// `std::vector<bool>` sets single bits of words that it has not initialised, so they start as zero.
    pub fn allocates_words(&self, call: &Call<'a>) -> bool {
        call.name() == Some("_Znwm")
            && self.builder.function.name.contains("new_allocatorImE8allocate")
    }

    /// Tells the interpreter of an object's end, which its memory may outlast.
    pub fn announce_destruction(&mut self) -> Attempt<()> {
        let function = &self.builder.function;
        match function.blocks[Function::ENTRY].parameters.first() {
            Some(&this)
                if function.origin != Origin::Library
                    && mangling::is_destructor(&function.name) =>
            {
                self.call_library("__chaski_destroyed", vec![this], Vec::new()).map(drop)
            }
            _ => Ok(()),
        }
    }
}
