//! Sorts the types of C++: those that C has too, values that a literal can write, and classes.

use chaski_model::cxx::Mirror;
use clang_sys::*;

use crate::libclang::{Cursor, Type};
use crate::preprocessed::Preprocessed;
use crate::tokens;
use crate::unit::spelling;

/// A value that nests deeper may hold itself.
const MAX_DEPTH: u8 = 5;
const MAX_ARRAY_LENGTH: u64 = 256;

/// How a value is made of others.
pub enum Composition<'a> {
    Text,
    Sequence { element: Type<'a>, template: String },
    Set(Type<'a>),
    Map([Type<'a>; 2]),
    Array(Type<'a>, u64),
    Optional(Type<'a>),
    Unique(Type<'a>),
    Fields(Mirror, Vec<(String, Type<'a>)>),
}

impl<'a> Composition<'a> {
    pub fn of(ty: Type<'a>, text: &Preprocessed) -> Option<Self> {
        let ty = ty.bare();
        if ty.kind() == CXType_ConstantArray {
            return Some(Self::Array(
                ty.element(),
                ty.length().filter(|it| (1..=MAX_ARRAY_LENGTH).contains(it))?,
            ));
        }
        let Some(template) = standard_name(ty) else {
            let fields = is_aggregate(ty).then(|| ty.fields())?;
            let is_simple = |it: &Cursor| {
                it.bit_width().is_none() && tokens::is_identifier(it.name().as_bytes())
            };
            let is_struct =
                ty.declaration().kind() != CXCursor_UnionDecl && fields.iter().all(is_simple);
            // Until C++14, braces cannot fill in a struct whose members have initialisers.
            let takes_braces = text.macros.number("__cplusplus") >= Some(201402)
                || !fields.iter().any(|it| has_initialiser(*it, text));
            let fields = fields.into_iter().map(|it| (it.name(), it.ty()));
            return (is_struct && takes_braces)
                .then(|| Self::Fields(Mirror::Aggregate, fields.collect()));
        };
        let (first, second) = (ty.template_argument(0)?, ty.template_argument(1));
        Some(match template.as_str() {
            "basic_string" | "basic_string_view" if spelling(ty).starts_with("std::string") => {
                Self::Text
            }
            "vector" | "deque" | "list" => Self::Sequence { element: first, template },
            "set" | "multiset" | "unordered_set" => Self::Set(first),
            "map" | "multimap" | "unordered_map" => Self::Map([first, second?]),
            "optional" => Self::Optional(first),
            "unique_ptr" => Self::Unique(owned_by(ty)?),
            "pair" => Self::Fields(
                Mirror::Pair,
                vec![("first".into(), first), ("second".into(), second?)],
            ),
            "array" => {
                let name = spelling(ty);
                let length = name
                    .rsplit(' ')
                    .next()?
                    .trim_end_matches(|it: char| !it.is_ascii_digit())
                    .parse()
                    .ok();
                Self::Array(first, length.filter(|it| (1..=MAX_ARRAY_LENGTH).contains(it))?)
            }
            _ => return None,
        })
    }

    fn parts(&self) -> Vec<Type<'a>> {
        match self {
            Self::Text => Vec::new(),
            &(Self::Sequence { element, .. }
            | Self::Set(element)
            | Self::Array(element, _)
            | Self::Optional(element)
            | Self::Unique(element)) => vec![element],
            Self::Map(both) => both.to_vec(),
            Self::Fields(_, fields) => fields.iter().map(|it| it.1).collect(),
        }
    }
}

/// The name of a class of the standard library, without arguments.
fn standard_name(ty: Type) -> Option<String> {
    (ty.is_record() && spelling(ty.bare()).starts_with("std::"))
        .then(|| ty.canonical().declaration().name())
}

/// What a `std::unique_ptr` with the usual deleter points to.
pub fn owned_by(ty: Type) -> Option<Type> {
    let ty = Some(ty.bare()).filter(|it| standard_name(*it).as_deref() == Some("unique_ptr"))?;
    let deletes = standard_name(ty.template_argument(1)?)? == "default_delete";
    ty.template_argument(0).filter(|it| deletes && !it.is_array())
}

pub fn is_number(ty: Type) -> bool {
    matches!(ty.canonical().kind(), CXType_Bool..=CXType_ULongLong | CXType_Char_S..=CXType_LongLong | CXType_Float | CXType_Double | CXType_Enum)
}

/// A list in braces copies its elements, so only the whole may be a `std::unique_ptr`.
fn is_value(ty: Type, text: &Preprocessed, depth: u8) -> bool {
    let is_composed = |it: Composition| {
        (depth == 0 || !matches!(it, Composition::Unique(_)))
            && it
                .parts()
                .into_iter()
                .all(|part| !part.is_const() && is_value(part, text, depth + 1))
    };
    !ty.is_volatile()
        && (is_number(ty)
            || depth < MAX_DEPTH && Composition::of(ty, text).is_some_and(is_composed))
}

pub fn is_mirrored(ty: Type, text: &Preprocessed) -> bool {
    ty.is_record() && is_value(ty, text, 0) && !is_plain(ty, text)
}

/// Whether it is a record that tests cannot fill in as they do in C.
pub fn is_class(ty: Type, text: &Preprocessed) -> bool {
    let ty = ty.canonical();
    let is_declared_only =
        || ty.declaration().definition().is_none() && ty.declaration().pattern().is_none();
    ty.is_record() && !is_declared_only() && !is_plain(ty, text)
}

/// Whether a value of it may refer to an argument of an earlier call, which a temporary would not outlive.
pub fn may_borrow(ty: Type, depth: u8) -> bool {
    let ty = ty.canonical();
    match (ty.kind(), standard_name(ty)) {
        (CXType_Pointer | CXType_LValueReference | CXType_RValueReference, _) => true,
        (CXType_Record, Some(_)) => {
            let name = ty.spelling();
            ["*", "_view<", "span<", "iterator", "reference_wrapper<", "function<"]
                .iter()
                .any(|it| name.contains(it))
        }
        (CXType_Record, None) => {
            let bases =
                written_members(ty).into_iter().filter(|it| it.kind() == CXCursor_CXXBaseSpecifier);
            depth < MAX_DEPTH && bases.chain(ty.fields()).any(|it| may_borrow(it.ty(), depth + 1))
        }
        _ => false,
    }
}

/// Whether C has such a type. Its pointers may be to classes.
pub fn is_plain(ty: Type, text: &Preprocessed) -> bool {
    let ty = ty.canonical();
    match ty.kind() {
        CXType_Void | CXType_Complex | CXType_Vector | CXType_Int128 | CXType_UInt128
        | CXType_LongDouble | CXType_Float128 => true,
        CXType_Pointer if ty.pointee().is_record() => !is_mirrored(ty.pointee(), text),
        CXType_Pointer => is_plain(ty.pointee(), text),
        CXType_ConstantArray | CXType_IncompleteArray => is_plain(ty.element(), text),
        CXType_FunctionProto => {
            ty.parameters().into_iter().chain([ty.result()]).all(|it| is_plain(it, text))
        }
        CXType_Record => {
            let is_as_in_c = |it: Cursor| {
                !it.ty().is_const() && !has_initialiser(it, text) && is_plain(it.ty(), text)
            };
            standard_name(ty).is_none()
                && is_aggregate(ty)
                && ty.fields().into_iter().all(is_as_in_c)
        }
        _ => is_number(ty),
    }
}

/// Whether it is a record of public fields, whose making, copying and end run none of the user's code.
fn is_aggregate(ty: Type) -> bool {
    let is_special = |member: &Cursor| {
        matches!(
            member.instance_kind(),
            CXCursor_CXXBaseSpecifier | CXCursor_Constructor | CXCursor_Destructor
        ) || member.is_virtual()
            || member.name() == "operator="
    };
    let fields = if ty.is_record() { ty.fields() } else { Vec::new() };
    !fields.is_empty()
        && fields.iter().all(|it| it.is_public())
        && !written_members(ty).iter().any(is_special)
}

/// What the definition of a class holds or, if it is an instance, that of its template.
pub fn written_members(class: Type) -> Vec<Cursor> {
    let declaration = class.canonical().declaration();
    let is_member = |it: &Cursor| it.is_declaration() || it.kind() == CXCursor_CXXBaseSpecifier;
    let members =
        |of: Cursor<'_>| of.definition().is_some_and(|it| it.children().iter().any(is_member));
    let written = if members(declaration) { Some(declaration) } else { declaration.pattern() };
    let mut all = written.and_then(Cursor::definition).map(Cursor::children).unwrap_or_default();
    all.retain(is_member);
    all
}

fn has_initialiser(field: Cursor, text: &Preprocessed) -> bool {
    let rest = text
        .text
        .get(field.spot().offset()..)
        .filter(|_| tokens::is_identifier(field.name().as_bytes()))
        .unwrap_or_default();
    let mut marks =
        tokens::outermost(rest).map(|it| rest[it.start]).filter(|it| b"={;,".contains(it));
    matches!(marks.next(), Some(b'=' | b'{'))
}
