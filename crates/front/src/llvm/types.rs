//! LLVM's types, their layout on x86-64 and i386, and the scalars that each is split into.

use chaski_ir::Ty;
use chaski_model::types::PointerSize;
use chaski_model::{IndexVec, index_types};
use rustc_hash::FxHashMap;

use super::Attempt;

index_types! {
    TypeRef;
}

/// Integers beyond 128 bits, which hold long runs of bit-fields, are split into limbs this wide.
pub const LIMB_BITS: u32 = 64;
const MAX_DEPTH: u32 = 200;
const MAX_LEAVES: usize = 1 << 14;
const MAX_SIZE: u64 = 1 << 62;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(Ty),
    WideInt(u32),
    Array(u64, TypeRef),
    Vector(u64, TypeRef),
    Struct {
        fields: Vec<TypeRef>,
        packed: bool,
    },
    /// A struct with no body, or a type that chaski has no values of.
    Opaque(String),
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
    /// Of a struct's fields.
    pub offsets: Vec<u64>,
}

/// One scalar of a value, and where it lies in memory.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub ty: Ty,
    pub offset: u64,
}

pub struct Types {
    types: IndexVec<TypeRef, Type>,
    literal: FxHashMap<Type, TypeRef>,
    named: FxHashMap<String, TypeRef>,
    layouts: IndexVec<TypeRef, Option<Attempt<Layout>>>,
    pub pointer_size: PointerSize,
}

impl std::ops::Index<TypeRef> for Types {
    type Output = Type;

    fn index(&self, id: TypeRef) -> &Type {
        &self.types[id]
    }
}

impl Default for Types {
    fn default() -> Self {
        let (types, literal, named, layouts, pointer_size) = Default::default();
        let mut this = Self { types, literal, named, layouts, pointer_size };
        this.intern(Type::Scalar(Ty::Pointer));
        this
    }
}

impl Types {
    /// The first type of every table.
    pub const POINTER: TypeRef = TypeRef::from_raw_unchecked(0);

    pub fn intern(&mut self, ty: Type) -> TypeRef {
        *self.literal.entry(ty).or_insert_with_key(|ty| self.types.push(ty.clone()))
    }

    pub fn named(&mut self, name: &str) -> TypeRef {
        let opaque = |name: &String| self.types.push(Type::Opaque(name.clone()));
        *self.named.entry(name.into()).or_insert_with_key(opaque)
    }

    pub fn define(&mut self, name: &str, body: TypeRef) {
        let id = self.named(name);
        self.types[id] = self.types[body].clone();
    }

    /// That of a named struct. It takes a search.
    pub fn name(&self, id: TypeRef) -> Option<&str> {
        self.named.iter().find(|named| *named.1 == id).map(|named| named.0.as_str())
    }

    /// Computes every layout, once all types are known. `int_align` is that of the widest integers.
    pub fn lay_out(&mut self, int_align: u32) {
        self.layouts = self.types.iter().map(|_| None).collect();
        for id in self.types.indices() {
            // A failure is kept in the table, and matters only where the type is used.
            let _ = self.size_and_align(id, int_align, 0);
        }
    }

    fn size_and_align(&mut self, id: TypeRef, int_align: u32, depth: u32) -> Attempt<(u64, u32)> {
        if self.layouts[id].is_none() {
            self.layouts[id] = Some(Err("a type that is nested too deeply".into()));
            if depth < MAX_DEPTH {
                self.layouts[id] = Some(self.compute_layout(id, int_align, depth + 1));
            }
        }
        self.layout(id).map(|layout| (layout.size, layout.align))
    }

    fn compute_layout(&mut self, id: TypeRef, int_align: u32, depth: u32) -> Attempt<Layout> {
        let natural = |bytes: u128| bytes.next_power_of_two().min(1 << 30) as u32;
        // Even with `-malign-double`, which clang applies by padding and by explicit alignments.
        let word = self.pointer_size.bytes() as u32;
        let integer = |bits: u32| {
            let bytes = u128::from(bits.div_ceil(8));
            (bytes, natural(bytes).min(if bits > 64 && int_align > 8 { int_align } else { word }))
        };
        let mut offsets = Vec::new();
        let (bytes, align) = match self[id].clone() {
            Type::Void => (0, 1),
            Type::Scalar(Ty::Int(bits)) => integer(bits.into()),
            Type::WideInt(bits) => integer(bits),
            Type::Scalar(ty) => {
                let bytes = ty.bytes(self.pointer_size).into();
                let is_word_aligned = word == 4 && matches!(ty, Ty::Float(64 | 80));
                (bytes, if is_word_aligned { word } else { natural(bytes) })
            }
            Type::Opaque(name) if name == "bfloat" => (2, 2),
            Type::Opaque(name) => return Err(format!("the type `{name}`")),
            Type::Array(count, element) => {
                let (size, align) = self.size_and_align(element, int_align, depth)?;
                (u128::from(count) * u128::from(size), align)
            }
            Type::Vector(count, element) => {
                let bytes =
                    (u128::from(count) * u128::from(self.scalar(element)?.bits())).div_ceil(8);
                (bytes, natural(bytes))
            }
            Type::Struct { fields, packed } => {
                let (mut end, mut strictest) = (0u128, 1);
                for field in fields {
                    let (size, align) = self.size_and_align(field, int_align, depth)?;
                    let align = if packed { 1 } else { align };
                    let start = end.next_multiple_of(align.into());
                    offsets.push(start as u64);
                    (end, strictest) = (start + u128::from(size), strictest.max(align));
                }
                (end, strictest)
            }
        };
        match u64::try_from(bytes.next_multiple_of(align.into())) {
            Ok(size @ ..=MAX_SIZE) => Ok(Layout { size, align, offsets }),
            _ => Err("a type that is too large".into()),
        }
    }

    pub fn layout(&self, id: TypeRef) -> Attempt<&Layout> {
        match &self.layouts[id] {
            Some(layout) => layout.as_ref().map_err(String::clone),
            None => Err("a type with no layout".into()),
        }
    }

    pub fn scalar(&self, id: TypeRef) -> Attempt<Ty> {
        match &self[id] {
            Type::Scalar(ty) => Ok(*ty),
            Type::WideInt(bits) => Err(format!("this operation on an integer of {bits} bits")),
            Type::Opaque(name) => Err(format!("the type `{name}`")),
            _ => Err("this operation on an aggregate".into()),
        }
    }

    /// The type of a scalar, or of each lane of a vector.
    pub fn lane(&self, id: TypeRef) -> Attempt<Ty> {
        match self[id] {
            Type::Vector(_, element) => self.scalar(element),
            _ => self.scalar(id),
        }
    }

    /// The type and the byte offset of a field or an element.
    pub fn member(&self, id: TypeRef, index: u64) -> Attempt<(TypeRef, u64)> {
        let offsets = &self.layout(id)?.offsets;
        match self[id] {
            Type::Struct { ref fields, .. } if index < fields.len() as u64 => {
                Ok((fields[index as usize], offsets[index as usize]))
            }
            Type::Array(_, element) | Type::Vector(_, element) => {
                Ok((element, index.wrapping_mul(self.layout(element)?.size)))
            }
            _ => Err("a member that its type does not have".into()),
        }
    }

    pub fn member_count(&self, id: TypeRef) -> u64 {
        match &self[id] {
            Type::Struct { fields, .. } => fields.len() as u64,
            Type::Array(count, _) | Type::Vector(count, _) => *count,
            _ => 0,
        }
    }

    pub fn leaves(&self, id: TypeRef) -> Attempt<Vec<Leaf>> {
        if let Type::Scalar(ty) = self[id] {
            return Ok(vec![Leaf { ty, offset: 0 }]);
        }
        let (mut leaves, mut pending, mut room) = (Vec::new(), vec![(id, 0)], MAX_LEAVES as u64);
        while let Some((id, offset)) = pending.pop() {
            let count = match self[id] {
                Type::WideInt(bits) => bits.div_ceil(LIMB_BITS).into(),
                _ => self.member_count(id),
            };
            room = room.checked_sub(count).ok_or("a value that is too large")?;
            match self[id] {
                Type::WideInt(bits) => leaves.extend(limbs(bits, offset)),
                Type::Scalar(_) | Type::Opaque(_) => {
                    leaves.push(Leaf { ty: self.scalar(id)?, offset })
                }
                _ => {
                    for index in (0..count).rev() {
                        let (member, start) = self.member(id, index)?;
                        pending.push((member, offset + start));
                    }
                }
            }
        }
        Ok(leaves)
    }

    /// The leaves of a type that is loaded or stored.
    pub fn stored_leaves(&self, id: TypeRef) -> Attempt<Vec<Leaf>> {
        if let Type::Vector(_, element) = self[id]
            && u64::from(self.scalar(element)?.bits()) != self.layout(element)?.size * 8
        {
            return Err("a vector of bits in memory".into());
        }
        self.leaves(id)
    }
}

fn limbs(bits: u32, start: u64) -> impl Iterator<Item = Leaf> {
    (0..bits).step_by(LIMB_BITS as usize).map(move |low| Leaf {
        ty: Ty::Int((bits - low).min(LIMB_BITS) as u8),
        offset: start + u64::from(low / 8),
    })
}
