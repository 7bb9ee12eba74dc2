//! Lays out the extra arguments of a variadic call.
//!
//! clang passes a value of 16 bytes as two arguments, and `va_arg` looks for them at the alignment
//! of the whole. The call does not state that alignment, so it is read from how the halves are loaded.

use chaski_ir::{Extra, ExtraSource, Ty, variadic_place};
use chaski_model::types::PointerSize;

use super::control::Lowering;
use crate::llvm::Attempt;
use crate::llvm::syntax::{Argument, Operand, Operation, Typed};
use crate::llvm::types::{Type, TypeRef};

/// The alignment of `__int128` and `long double`.
const WIDE_ALIGN: u32 = 16;
const WIDE_INT: Type = Type::Scalar(Ty::Int(128));

impl<'a> Lowering<'a, '_> {
    pub fn extras(&mut self, arguments: &[Argument<'a>]) -> Attempt<Vec<Extra>> {
        let (mut extras, mut end) = (Vec::new(), 0);
        for argument in arguments {
            let mut extra = self.extra(argument)?;
            if self.types.pointer_size == PointerSize::Wide
                && end % u64::from(WIDE_ALIGN) != 0
                && extra.size == 8
                && self.opens_wide_value(argument)?
            {
                extra.align = WIDE_ALIGN;
            }
            end = variadic_place(end, extra.size, extra.align, self.types.pointer_size).end;
            extras.push(extra);
        }
        Ok(extras)
    }

    fn extra(&mut self, Argument { value, attributes }: &Argument<'a>) -> Attempt<Extra> {
        let layout = self.types.layout(attributes.byval.unwrap_or(value.ty))?;
        if attributes.byval.is_some() {
            let align = attributes.align.unwrap_or(layout.align);
            let source = ExtraSource::Memory(self.scalar(value)?);
            return Ok(Extra { size: layout.size, align, source });
        }
        let is_wide = self.types[value.ty] == WIDE_INT;
        let align = if is_wide { WIDE_ALIGN } else { layout.align };
        let offsets = self.types.stored_leaves(value.ty)?.into_iter().map(|leaf| leaf.offset);
        let source = ExtraSource::Parts(offsets.zip(self.parts(value)?).collect());
        Ok(Extra { size: layout.size, align, source })
    }

    /// Whether this is the first half of a value whose type is aligned to 16.
    fn opens_wide_value(&self, Argument { value, attributes }: &Argument) -> Attempt<bool> {
        let Some(Operation::Load { address, access, .. }) = self.origin(value) else {
            return Ok(false);
        };
        // Halves are loaded through an unnamed struct type, except that of a global, which is folded.
        let whole = match (self.origin(address), &address.operand) {
            _ if access.align < WIDE_ALIGN => return Ok(false),
            (Some(Operation::ElementPointer { ty, base, .. }), _)
                if self.types.name(*ty).is_none()
                    && matches!(self.types[*ty], Type::Struct { .. }) =>
            {
                base
            }
            (_, Operand::Global(_)) if !attributes.noundef => address,
            _ => return Ok(false),
        };
        let container = self.container(whole);
        if attributes.noundef {
            // Not a struct, so a part of a complex number or of an `__int128`.
            return Ok(container.is_some_and(|(ty, _)| self.types[ty] == WIDE_INT));
        }
        let Some((container, is_whole)) = container else { return Ok(true) };
        let layout = self.types.layout(container)?;
        let is_union = self.types.name(container).is_some_and(|name| name.starts_with("union."));
        match self.types[container] {
            // An array is aligned to 16 whatever its elements are.
            Type::Array(..) if layout.align < WIDE_ALIGN => Ok(false),
            _ if is_whole && !is_union && layout.size == WIDE_ALIGN.into() => Ok(true),
            // The alignment may be that of the member, or only of what surrounds it.
            _ => Err("a variadic struct argument of unknown alignment".into()),
        }
    }

    /// The type of the object that an address lies in, and whether it is the address of all of it.
    fn container(&self, address: &Typed) -> Option<(TypeRef, bool)> {
        match (self.origin(address), &address.operand) {
            (Some(Operation::ElementPointer { ty, indices, .. }), _) => {
                Some((*ty, indices.len() == 1))
            }
            (Some(Operation::Alloca { ty, .. }), _) => Some((*ty, true)),
            (_, Operand::Global(name)) => Some((self.globals.variables.get(name)?.ty, true)),
            _ => None,
        }
    }
}
