//! Lowers calls: arguments by value, variadic arguments, chaski's hooks and block copies.

use chaski_ir::{Constant, Kind, Overlap, Ty, Value};
use chaski_model::objective::LabelId;
use chaski_model::scalar::Operator;
use chaski_model::types::TypeId;

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Argument, Call, Callee, Operand};
use crate::llvm::types::{Type, Types};

impl<'a> Lowering<'a, '_> {
    pub fn call(&mut self, call: &Call<'a>, is_check: bool) -> Attempt<Parts> {
        let callee = match &call.callee {
            Callee::Assembly { template, constraints } => {
                return self.assembly(call, template, constraints);
            }
            Callee::Operand(Operand::Global(name)) if name.starts_with("llvm.") => {
                return self.intrinsic(&name["llvm.".len()..], call, is_check);
            }
            Callee::Operand(callee) => callee,
        };
        let (named, extras) = call
            .arguments
            .split_at_checked(call.named.unwrap_or(usize::MAX))
            .unwrap_or((&call.arguments, &[]));
        let arguments = self.arguments(named)?;
        if let Some(results) = self.built_in(call, &arguments)? {
            return Ok(results);
        }
        if self.allocates_words(call) {
            let results = self.new_values(call.returns)?;
            return self.call_library("__chaski_new_words", arguments, results);
        }
        self.calls_setjmp |= self.returns_twice(call);
        self.check_references(call)?;
        let (mut callee, landing_pad) =
            (self.operand(Types::POINTER, callee)?[0], self.landing_pad_of(call));
        if landing_pad.is_some() {
            callee = self.attempt(callee)?;
        }
        let results = self.new_values(call.returns)?;
        if call.named.is_some() && !self.is_unprototyped(call) {
            let extras = self.extras(extras)?;
            self.builder.call_variadic(callee, arguments, &extras, results.clone());
        } else {
            let variadic = call.named.map(|_| self.address(Constant::Bits(0)));
            self.builder.push(Kind::Call { callee, arguments, variadic }, results.clone());
        }
        if let Some(landing_pad) = landing_pad {
            self.unwinding = Some((self.has_thrown()?, landing_pad));
        }
        Ok(results)
    }

    pub fn arguments(&mut self, arguments: &[Argument<'a>]) -> Attempt<Parts> {
        let mut values = Vec::new();
        for argument in arguments {
            let parts = self.parts(&argument.value)?;
            if !argument.attributes.noundef {
                self.hints.partly_defined.extend(&parts);
            }
            values.extend(parts);
        }
        Ok(values)
    }

    /// The callee makes its own copy of a struct that is passed by value in memory.
    pub fn receive(&mut self, parameter: &Argument, parts: Parts) -> Attempt<Parts> {
        let (Some(ty), &[from]) = (parameter.attributes.byval, &parts[..]) else {
            return Ok(parts);
        };
        let layout = self.types.layout(ty)?;
        let to = self.frame_slot(layout.size, parameter.attributes.align.unwrap_or(layout.align));
        let size = self.builder.size(layout.size);
        self.builder.effect(Kind::Copy { to, from, size, overlap: Overlap::Forbidden });
        Ok(vec![to])
    }

    pub fn call_library(&mut self, name: &str, arguments: Parts, results: Parts) -> Attempt<Parts> {
        let callee = self.globals.library_function(name)?;
        let callee = self.address(callee);
        self.builder.push(Kind::Call { callee, arguments, variadic: None }, results.clone());
        Ok(results)
    }

    fn returns_twice(&self, call: &Call) -> bool {
        let groups = &self.globals.source.returning_twice;
        let name = call.name().unwrap_or_default().trim_start_matches('_');
        matches!(name, "setjmp" | "sigsetjmp")
            || call.attribute_group.is_some_and(|group| groups.contains(group))
    }

    /// Whether the callee is known to take no variadic arguments, whatever the type of the call.
    fn is_unprototyped(&self, call: &Call) -> bool {
        let callee = call.name().and_then(|name| self.globals.functions.get(name));
        call.named == Some(call.arguments.len())
            && callee.is_some_and(|callee| {
                !callee.variadic || (callee.parameters.is_empty() && callee.blocks.is_empty())
            })
    }

    /// Lowers a call of a hook or of a block operation. Gives `None` for any other.
    fn built_in(&mut self, call: &Call, arguments: &[Value]) -> Attempt<Option<Parts>> {
        let callee = call.name().and_then(|name| self.globals.functions.get(name));
        let Some(callee) = callee.filter(|callee| callee.blocks.is_empty()) else {
            return Ok(None);
        };
        let index = |value| self.immediate(value).map(|bits| bits as u32);
        let (kind, result) = match (callee.name, arguments) {
            ("__chaski_hit", &[label]) => {
                (Kind::Label { label: LabelId::from_raw(index(label)?), predicate: None }, None)
            }
            ("__chaski_label", &[label, predicate]) => {
                let label = LabelId::from_raw(index(label)?);
                let predicate = Some(self.builder.with_bits(Operator::NotEqual, predicate, 0));
                (Kind::Label { label, predicate }, None)
            }
            ("__chaski_view", &[ty, pointer]) => {
                (Kind::View { pointer, pointee: TypeId::from_raw(index(ty)?) }, Some(pointer))
            }
            ("__chaski_unsigned_index", &[index]) => (Kind::UnsignedIndex(index), Some(index)),
            ("__chaski_expect_variadic", &[ty]) => {
                (Kind::ExpectVariadic(TypeId::from_raw(index(ty)?)), None)
            }
            (name @ ("memcpy" | "memmove" | "memset"), &[to, source, size])
                if self.types[call.returns] == Type::Scalar(Ty::Pointer) =>
            {
                let Some(kind) = self.block_operation(name, to, source, size) else {
                    return Ok(None);
                };
                (kind, Some(to))
            }
            _ => return Ok(None),
        };
        self.builder.effect(kind);
        Ok(Some(Vec::from_iter(result)))
    }

    /// `memcpy`, `memmove` or `memset`, if the arguments are of the right kinds.
    pub fn block_operation(
        &mut self,
        name: &str,
        to: Value,
        from: Value,
        size: Value,
    ) -> Option<Kind> {
        let [Ty::Pointer, source, Ty::Int(_)] = [to, from, size].map(|each| self.builder.ty(each))
        else {
            return None;
        };
        let size = self.builder.resize(size, Ty::Int(64));
        match (name, source) {
            ("memcpy", Ty::Pointer) => {
                Some(Kind::Copy { to, from, size, overlap: Overlap::Forbidden })
            }
            ("memmove", Ty::Pointer) => {
                Some(Kind::Copy { to, from, size, overlap: Overlap::Allowed })
            }
            ("memset", Ty::Int(_)) => {
                Some(Kind::Fill { to, byte: self.builder.resize(from, Ty::Int(8)), size })
            }
            _ => None,
        }
    }
}
