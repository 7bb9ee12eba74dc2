//! C types with their layout, and enough of their spelling to declare them again.

use crate::{IndexVec, index_types};

index_types! {
    /// A type as it was written: `size_t`, `unsigned long` and `const size_t` are three ids.
    TypeId;
    /// A struct or union, whatever typedefs and qualifiers it is seen through.
    RecordId;
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub types: IndexVec<TypeId, Type>,
    pub records: IndexVec<RecordId, Record>,
    pub pointer_size: PointerSize,
}

/// How much memory a pointer takes on the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PointerSize {
    Narrow,
    #[default]
    Wide,
}

impl PointerSize {
    pub fn bytes(self) -> u64 {
        self.bits() as u64 / 8
    }

    pub fn bits(self) -> u8 {
        match self {
            Self::Narrow => 32,
            Self::Wide => 64,
        }
    }

    /// An address as memory holds it.
    pub fn image(self, address: u64) -> Vec<u8> {
        address.to_le_bytes()[..self.bytes() as usize].to_vec()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// What the type is once typedefs are seen through.
    pub kind: TypeKind,
    /// In bytes; 0 for `void`, functions and incomplete types.
    pub size: u64,
    pub align: u32,
    /// The unqualified name at file scope: `unsigned int`, `size_t`, `struct node`. Pointers, arrays
    /// and functions without a typedef have none, nor have anonymous or block-scoped types.
    pub name: Option<String>,
    /// Also set when the qualifier comes from inside a typedef, or from an array's element.
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Bool,
    /// Plain `char`, which is text unless something shows otherwise.
    Char {
        signed: bool,
    },
    Int {
        signed: bool,
    },
    Enum {
        signed: bool,
        enumerators: Vec<NamedConstant>,
    },
    /// `bits` is 16, 32, 64, 80 or 128, as in [`crate::scalar`].
    Float {
        bits: u8,
    },
    Complex(TypeId),
    Pointer(TypeId),
    /// No length means a flexible, incomplete or variable-length array.
    Array {
        element: TypeId,
        length: Option<u64>,
    },
    Vector {
        element: TypeId,
        lanes: u64,
    },
    Record(RecordId),
    Function(Signature),
    Unsupported,
}

/// An enumerator, or a macro that stands for an integer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedConstant {
    pub name: String,
    pub value: i128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: TypeId,
    /// Arrays and functions have decayed to pointers.
    pub parameters: Vec<TypeId>,
    pub variadic: bool,
    /// False for `int f()`, which says nothing about its parameters.
    pub prototyped: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub tag: Option<String>,
    pub is_union: bool,
    pub is_complete: bool,
    pub home: Home,
    /// Without unnamed bit-fields, which are padding.
    pub fields: Vec<Field>,
}

/// Where something is defined, or declared if the unit has no definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Home {
    /// The unit's own source file.
    #[default]
    Source,
    Header,
    SystemHeader,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union member.
    pub name: String,
    pub ty: TypeId,
    pub bit_offset: u64,
    /// Set for bit-fields.
    pub bit_width: Option<u8>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id]
    }
}

impl Types {
    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self[ty].kind {
            TypeKind::Pointer(target) => Some(target),
            _ => None,
        }
    }

    pub fn record(&self, ty: TypeId) -> Option<&Record> {
        match self[ty].kind {
            TypeKind::Record(record) => Some(&self.records[record]),
            _ => None,
        }
    }

    pub fn signature(&self, ty: TypeId) -> Option<&Signature> {
        match &self[ty].kind {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The element type and count of an array, vector or complex number of known length.
    pub fn elements(&self, ty: TypeId) -> Option<(TypeId, u64)> {
        match self[ty].kind {
            TypeKind::Array { element, length } => Some((element, length?)),
            TypeKind::Vector { element, lanes } => Some((element, lanes)),
            TypeKind::Complex(part) => Some((part, 2)),
            _ => None,
        }
    }

    /// Whether an integer type is signed; `None` for every other type.
    pub fn signedness(&self, ty: TypeId) -> Option<bool> {
        match self[ty].kind {
            TypeKind::Bool => Some(false),
            TypeKind::Char { signed }
            | TypeKind::Int { signed }
            | TypeKind::Enum { signed, .. } => Some(signed),
            _ => None,
        }
    }

    /// An unsigned integer type of this size, if the unit has one.
    pub fn unsigned_of_size(&self, bytes: u8) -> Option<TypeId> {
        self.types.position(|ty| {
            ty.kind == TypeKind::Int { signed: false } && ty.size == u64::from(bytes)
        })
    }

    /// Whether this is the C library's `FILE`.
    pub fn is_stream(&self, ty: TypeId) -> bool {
        self.record(ty).is_some_and(|record| {
            record.home == Home::SystemHeader
                && matches!(record.tag.as_deref(), Some("_IO_FILE" | "__sFILE"))
        })
    }

    /// Whether two types have the same representation and meaning, typedefs and qualifiers aside.
    pub fn same(&self, a: TypeId, b: TypeId) -> bool {
        match (&self[a].kind, &self[b].kind) {
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.same(*a, *b),
            (
                TypeKind::Array { element: a, length: a_length },
                TypeKind::Array { element: b, length: b_length },
            ) => a_length == b_length && self.same(*a, *b),
            (TypeKind::Function(a), TypeKind::Function(b)) => {
                self.same(a.result, b.result)
                    && a.variadic == b.variadic
                    && a.parameters.len() == b.parameters.len()
                    && a.parameters.iter().zip(&b.parameters).all(|(a, b)| self.same(*a, *b))
            }
            (a_kind, b_kind) => a_kind == b_kind && self[a].size == self[b].size,
        }
    }
}
