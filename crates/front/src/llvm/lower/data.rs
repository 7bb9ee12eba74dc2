//! Lowers variables with their initialisers, aliases, constructors and destructors.

use chaski_ir::{Constant, Contents, Data, FuncId, Linkage, Symbol, Ty, mangling};
use chaski_model::scalar::{Operator, mask, signed};
use chaski_model::types::PointerSize;

use super::Globals;
use crate::llvm::Attempt;
use crate::llvm::syntax::{Operand, Operation, Typed, Variable, symbol_name};
use crate::llvm::types::{Type, TypeRef};

/// How far into a variable its last non-zero byte may lie.
const MAX_IMAGE: u64 = 1 << 30;
const NOT_STATIC: &str = "an initialiser that is neither a number nor an address";

#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    relocations: Vec<(u64, Constant)>,
}

impl Image {
    fn write(&mut self, offset: u64, bytes: &[u8]) -> Attempt<()> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        if offset > MAX_IMAGE {
            return Err("an initialiser of more than 1 GiB".into());
        }
        let range = offset as usize..offset as usize + bytes.len();
        self.bytes.resize(self.bytes.len().max(range.end), 0);
        self.bytes[range].copy_from_slice(bytes);
        Ok(())
    }
}

impl Globals<'_> {
    pub(super) fn lower_variables(&mut self) {
        let source = self.source;
        // The sanitizers leave descriptions of types that nothing uses.
        let is_used = |variable: &&Variable| {
            !variable.name.starts_with("llvm.")
                && (!variable.is_private || source.mentioned.contains(variable.name))
        };
        let mut declared = Vec::new();
        for variable in source.variables.iter().filter(is_used) {
            let id = self.module.data.push(self.declaration(variable));
            self.bind(variable.name, Symbol::Data(id));
            declared.push((id, variable));
        }
        self.bind_aliases();
        for (id, variable) in declared {
            self.module.data[id].contents = self.contents(variable);
        }
        self.module.constructors = self.by_priority("llvm.global_ctors");
        self.module.destructors = self.by_priority("llvm.global_dtors");
        self.module.destructors.reverse();
    }

    fn declaration(&self, variable: &Variable) -> Data {
        // Zeros are no stand-in for a virtual table, a type's description or `std::cout`.
        let is_elaborate =
            variable.name.starts_with("_ZT") || mangling::is_of_standard_library(variable.name);
        let layout = self.types.layout(variable.ty).ok();
        let layout = layout.filter(|_| variable.initialiser.is_some() || !is_elaborate);
        Data {
            name: symbol_name(variable.name),
            linkage: variable.linkage,
            origin: self.origin,
            size: layout.map_or(0, |layout| layout.size),
            align: variable.align.or(layout.map(|layout| layout.align)).unwrap_or(1),
            is_constant: variable.is_constant,
            contents: Contents::Declared,
        }
    }

    /// An alias may stand for another that comes later, so this goes on while any can be bound.
    fn bind_aliases(&mut self) {
        let mut pending: Vec<_> = self.source.aliases.iter().collect();
        let mut before = usize::MAX;
        while pending.len() < before {
            before = pending.len();
            pending.retain(|alias| {
                let Ok(target) = self.evaluate(&alias.target, Ty::Pointer) else { return true };
                self.addresses.insert(alias.name.into(), target);
                if let Constant::Address { symbol, offset: 0 } = target
                    && alias.linkage != Linkage::Internal
                {
                    self.module.aliases.push((symbol_name(alias.name), symbol));
                }
                false
            });
        }
    }

    fn by_priority(&self, list: &str) -> Vec<FuncId> {
        let initialiser = self.variables.get(list).and_then(|list| list.initialiser.as_ref());
        let Some(Ok(Operand::Aggregate(entries))) = initialiser else { return Vec::new() };
        let entry = |entry: &Typed| {
            let Operand::Aggregate(fields) = &entry.operand else { return None };
            match (self.scalar(fields.first()?).ok()?, self.scalar(fields.get(1)?).ok()?) {
                (
                    Constant::Bits(priority),
                    Constant::Address { symbol: Symbol::Function(id), .. },
                ) => Some((priority, id)),
                _ => None,
            }
        };
        let mut functions: Vec<_> = entries.iter().filter_map(entry).collect();
        functions.sort_by_key(|&(priority, _)| priority);
        functions.into_iter().map(|(_, id)| id).collect()
    }

    fn contents(&self, variable: &Variable) -> Contents {
        let mut image = Image::default();
        let written = match &variable.initialiser {
            None => return Contents::Declared,
            Some(Err(what)) => Err(what.clone()),
            Some(Ok(operand)) => self.write(&mut image, 0, variable.ty, operand),
        };
        let Image { bytes, relocations } = image;
        written.map_or_else(Contents::Unsupported, |()| Contents::Defined { bytes, relocations })
    }

    fn write(&self, image: &mut Image, at: u64, ty: TypeRef, operand: &Operand) -> Attempt<()> {
        let (size, count) = (self.types.layout(ty)?.size, self.types.member_count(ty));
        if let Type::Vector(..) = self.types[ty] {
            self.types.stored_leaves(ty)?;
        }
        let mut write_member = |index: u64, member: &Typed| match self.types.member(ty, index)? {
            (ty, offset) if ty == member.ty => self.write(image, at + offset, ty, &member.operand),
            _ => Err("an initialiser of the wrong type".into()),
        };
        match operand {
            Operand::Zero | Operand::Undefined => Ok(()),
            Operand::Aggregate(members) if members.len() as u64 == count => {
                (0..).zip(members).try_for_each(|(index, member)| write_member(index, member))
            }
            Operand::Splat(lane) if matches!(self.types[ty], Type::Vector(..)) => {
                (0..count).try_for_each(|index| write_member(index, lane))
            }
            Operand::Bytes(bytes) if bytes.len() as u64 == size => image.write(at, bytes),
            Operand::Limbs(limbs) => {
                let bytes: Vec<u8> = limbs.iter().flat_map(|limb| limb.to_le_bytes()).collect();
                image.write(at, &bytes)
            }
            _ => self.write_scalar(image, at, self.types.scalar(ty)?, operand),
        }
    }

    fn write_scalar(&self, image: &mut Image, at: u64, ty: Ty, operand: &Operand) -> Attempt<()> {
        let pointers = self.types.pointer_size;
        match self.evaluate(operand, ty)? {
            Constant::Bits(bits) => {
                image.write(at, &bits.to_le_bytes()[..ty.bytes(pointers).into()])
            }
            address if ty.stored_bits(pointers) == pointers.bits() => {
                image.relocations.push((at, address));
                Ok(())
            }
            _ => Err("an address in an integer of another width".into()),
        }
    }

    fn scalar(&self, value: &Typed) -> Attempt<Constant> {
        self.evaluate(&value.operand, self.types.scalar(value.ty)?)
    }

    fn evaluate(&self, operand: &Operand, ty: Ty) -> Attempt<Constant> {
        match operand {
            Operand::Global(name) => self.address(name),
            Operand::Bits(bits) => Ok(Constant::Bits(bits & mask(ty.bits()))),
            Operand::Zero | Operand::Undefined => Ok(Constant::Bits(0)),
            Operand::BlockAddress { function, label } => self.block_address(function, label),
            Operand::Expression(operation) => self.evaluate_expression(operation, ty),
            _ => Err(NOT_STATIC.into()),
        }
    }

    fn evaluate_expression(&self, operation: &Operation, to: Ty) -> Attempt<Constant> {
        let width = |value: &Typed| self.types.scalar(value.ty).map(Ty::bits);
        let apply =
            |operator, from, to, a, b| apply(operator, from, to, a, b, self.types.pointer_size);
        match operation {
            Operation::Bitcast(value, _) => self.scalar(value),
            Operation::Convert(operator, a, _) => {
                apply(*operator, width(a)?, to, self.scalar(a)?, Constant::Bits(0))
            }
            Operation::Binary(operator, a, b) => {
                apply(*operator, width(a)?, to, self.scalar(a)?, self.scalar(b)?)
            }
            Operation::ElementPointer { ty, base, indices } => {
                let path = self.element_path(*ty, indices)?;
                let mut offset = path.offset;
                for (index, scale) in path.scaled {
                    let Constant::Bits(bits) = self.scalar(index)? else {
                        return Err(NOT_STATIC.into());
                    };
                    let index = signed(bits, width(index)?) as u64;
                    offset = offset.wrapping_add(index.wrapping_mul(scale));
                }
                apply(Operator::Add, 64, to, self.scalar(base)?, Constant::Bits(offset.into()))
            }
            _ => Err(NOT_STATIC.into()),
        }
    }
}

/// The arithmetic that a linker can do.
fn apply(
    operator: Operator,
    from: u8,
    to: Ty,
    a: Constant,
    b: Constant,
    pointers: PointerSize,
) -> Attempt<Constant> {
    use Constant::{Address, Bits};
    let fold = |a: u128, b: u128| operator.apply(from, to.bits(), a, b);
    match (operator, a, b) {
        (_, Bits(a), Bits(b)) => Ok(Bits(fold(a, b))),
        (
            Operator::Resize | Operator::Add | Operator::Sub,
            Address { symbol, offset },
            Bits(bits),
        )
        | (Operator::Add, Bits(bits), Address { symbol, offset })
            if to.stored_bits(pointers) == pointers.bits() =>
        {
            let offset = fold(offset as u128 & mask(from), bits) & mask(pointers.bits());
            Ok(Address { symbol, offset: signed(offset, pointers.bits()) as i64 })
        }
        (Operator::Sub, Address { symbol, offset }, Address { symbol: other, offset: start })
            if symbol == other =>
        {
            Ok(Bits(fold(offset as u128 & mask(from), start as u128 & mask(from))))
        }
        _ => Err(NOT_STATIC.into()),
    }
}
