//! The parameters of a function, and the values that their types allow.

use clang_sys::*;

use crate::libclang::{Cursor, Type};

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub domain: Domain,
}

#[derive(Debug)]
pub enum Domain {
    Bool,
    Integer {
        least: i128,
        greatest: i128,
    },
    /// The first enumerator of each value.
    Enum(Vec<(String, i128)>),
    Float,
    Pointer,
    /// Also that of a parameter which has no name, or which is volatile.
    Other,
}

impl Parameter {
    pub(super) fn read(cursor: Cursor) -> Self {
        let (name, ty) = (cursor.name(), cursor.ty().canonical());
        let is_readable = !name.is_empty() && (!ty.is_volatile() || ty.is_array());
        Self { name, domain: if is_readable { Domain::of(ty) } else { Domain::Other } }
    }
}

impl Domain {
    fn of(ty: Type) -> Self {
        let count = || 1 << (8 * ty.size().unwrap_or(1));
        match ty.kind() {
            CXType_Bool => Self::Bool,
            CXType_Char_U..=CXType_ULongLong => Self::Integer { least: 0, greatest: count() - 1 },
            CXType_Char_S..=CXType_LongLong => {
                Self::Integer { least: -count() / 2, greatest: count() / 2 - 1 }
            }
            CXType_Float | CXType_Double => Self::Float,
            CXType_Enum => Self::Enum(enumerators(ty.declaration())),
            _ if ty.kind() == CXType_Pointer || ty.is_array() || ty.is_function() => Self::Pointer,
            _ => Self::Other,
        }
    }
}

fn enumerators(declaration: Cursor) -> Vec<(String, i128)> {
    let is_signed = super::form::is_signed(declaration.enum_integer_type());
    let mut seen = rustc_hash::FxHashSet::default();
    let constants =
        declaration.children().into_iter().filter(|it| it.kind() == CXCursor_EnumConstantDecl);
    let named = constants.map(|it| (it.name(), it.enumerator_value(is_signed)));
    named.filter(|(_, value)| seen.insert(*value)).collect()
}
