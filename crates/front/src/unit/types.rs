//! Copies types and their layouts from clang into the model's table, each when it is first needed.

use chaski_model::types::{
    Field, Home, NamedConstant, PointerSize, Record, RecordId, Signature, Type, TypeId, TypeKind,
    Types,
};
use clang_sys::*;
use rustc_hash::FxHashMap;

use super::{qualified_name, spelling};
use crate::cxx::kinds;
use crate::libclang::{self, Cursor};
use crate::preprocessed::Preprocessed;
use crate::tokens::is_identifier;

/// What a `va_list` is an array of on x86-64. Its tag is hidden from programs.
const VA_LIST_ELEMENT: (&str, &str) = ("__va_list_tag", "__typeof__(**(__builtin_va_list *)0)");

pub struct TypeTable<'a> {
    text: &'a Preprocessed,
    types: Types,
    ids: FxHashMap<Type, TypeId>,
    by_identity: FxHashMap<usize, TypeId>,
    records: FxHashMap<usize, RecordId>,
    /// Records whose fields are yet to be read. Putting that off ends the recursion of linked types.
    pending: Vec<(RecordId, libclang::Type<'a>)>,
    /// The records of C++ that are not as C has them. They count as incomplete.
    pub classes: Vec<RecordId>,
}

/// Sees through the outermost typedefs, and keeps those further in. Qualifiers may be lost.
pub fn without_aliases(ty: libclang::Type) -> libclang::Type {
    aliases(ty).last().unwrap_or(ty)
}

/// `ty`, and each type that it stands for in turn.
fn aliases(ty: libclang::Type) -> impl Iterator<Item = libclang::Type> {
    std::iter::successors(Some(ty), |ty| match ty.kind() {
        CXType_Elaborated => Some(ty.named()),
        CXType_Typedef => Some(ty.declaration().aliased_type()),
        kind => Some(ty.canonical()).filter(|canonical| canonical.kind() != kind),
    })
}

impl<'a> TypeTable<'a> {
    pub fn new(text: &'a Preprocessed) -> Self {
        let is_narrow = text.macros.number("__SIZEOF_POINTER__") == Some(4);
        let pointer_size = if is_narrow { PointerSize::Narrow } else { PointerSize::Wide };
        Self {
            text,
            types: Types { pointer_size, ..Types::default() },
            ids: FxHashMap::default(),
            by_identity: FxHashMap::default(),
            records: FxHashMap::default(),
            pending: Vec::new(),
            classes: Vec::new(),
        }
    }

    pub fn finish(mut self) -> Types {
        while let Some((record, ty)) = self.pending.pop() {
            let fields = ty.fields().into_iter().filter_map(|field| self.field(field)).collect();
            self.types.records[record].fields = fields;
        }
        // A write to a register is checked as an integer, even in a unit that declares none.
        if !self
            .types
            .types
            .iter()
            .any(|it| matches!(it.kind, TypeKind::Int { .. }) && it.size >= 8)
        {
            self.add_plain(TypeKind::Int { signed: false }, 8, Some("unsigned long long"));
        }
        self.types
    }

    pub fn byte(&mut self) -> TypeId {
        self.add_plain(TypeKind::Int { signed: false }, 1, Some("unsigned char"))
    }

    pub fn character(&mut self) -> TypeId {
        let signed = !self.text.macros.is_defined("__CHAR_UNSIGNED__");
        self.add_plain(TypeKind::Char { signed }, 1, Some("char"))
    }

    pub fn is_pointer(&self, ty: TypeId) -> bool {
        self.types.pointee(ty).is_some()
    }

    pub fn intern(&mut self, ty: libclang::Type<'a>) -> TypeId {
        if let Some(id) = self.by_identity.get(&ty.identity()) {
            return *id;
        }
        let (is_const, is_volatile) = (ty.is_const(), ty.is_volatile());
        let mut kind = self.kind(without_aliases(ty));
        if let TypeKind::Array { element, .. } = &mut kind {
            // C puts an array's qualifiers on its elements, and clang the other way round.
            *element = self.add(Type { is_const, is_volatile, ..self.types[*element].clone() });
        }
        let is_class = matches!(kind, TypeKind::Record(id) if self.classes.contains(&id));
        let (size, align) = (ty.size().filter(|_| !is_class).unwrap_or(0), ty.align().unwrap_or(1));
        let name = aliases(ty).find_map(|alias| self.name(alias));
        let id = self.add(Type { kind, size, align, name, is_const, is_volatile });
        self.by_identity.insert(ty.identity(), id);
        id
    }

    pub fn without_prototype(&mut self, function: TypeId) -> TypeId {
        let mut ty = self.types[function].clone();
        if let TypeKind::Function(signature) = &mut ty.kind {
            signature.prototyped = false;
        }
        self.add(ty)
    }

    /// Arrays and functions decay.
    pub fn intern_parameter(&mut self, ty: libclang::Type<'a>) -> TypeId {
        let written = self.intern(ty);
        let target = match self.types[written].kind {
            TypeKind::Array { element, .. } => element,
            TypeKind::Function(_) => written,
            _ => return written,
        };
        self.pointer_to(target)
    }

    pub fn pointer_to(&mut self, target: TypeId) -> TypeId {
        self.add_plain(TypeKind::Pointer(target), self.types.pointer_size.bytes(), None)
    }

    pub fn with_const(&mut self, ty: TypeId, is_const: bool) -> TypeId {
        self.add(Type { is_const, ..self.types[ty].clone() })
    }

    pub fn void(&mut self) -> TypeId {
        self.add(Type {
            kind: TypeKind::Void,
            size: 0,
            align: 1,
            name: Some("void".into()),
            is_const: false,
            is_volatile: false,
        })
    }

    pub fn function_type(&mut self, result: TypeId, parameters: Vec<TypeId>) -> TypeId {
        let kind =
            TypeKind::Function(Signature { result, parameters, variadic: false, prototyped: true });
        self.add(Type { kind, size: 0, align: 1, name: None, is_const: false, is_volatile: false })
    }

    /// A struct that the unit does not have, laid out as C would. Without fields it is incomplete.
    pub fn invent_record(
        &mut self,
        name: String,
        members: Vec<(String, TypeId)>,
    ) -> (RecordId, TypeId) {
        let (mut size, mut align, mut fields) = (0u64, 1, Vec::new());
        for (name, ty) in members {
            let offset = size.next_multiple_of(self.types[ty].align.into());
            (size, align) = (offset + self.types[ty].size, align.max(self.types[ty].align));
            fields.push(Field { name, ty, bit_offset: 8 * offset, bit_width: None });
        }
        let record = self.types.records.push(Record {
            is_complete: !fields.is_empty(),
            home: Home::Header,
            fields,
            ..Record::default()
        });
        let (kind, size) = (TypeKind::Record(record), size.next_multiple_of(align.into()));
        (
            record,
            self.add(Type {
                kind,
                size,
                align,
                name: Some(name),
                is_const: false,
                is_volatile: false,
            }),
        )
    }

    pub fn array_of(&mut self, element: TypeId, length: u64) -> TypeId {
        let Type { size, align, .. } = self.types[element];
        let kind = TypeKind::Array { element, length: Some(length) };
        self.add(Type {
            kind,
            size: size * length,
            align,
            name: None,
            is_const: false,
            is_volatile: false,
        })
    }

    /// Records may still lack their fields.
    pub fn so_far(&self) -> &Types {
        &self.types
    }

    pub fn add_plain(&mut self, kind: TypeKind, size: u64, name: Option<&str>) -> TypeId {
        let (align, name) = (size as u32, name.map(str::to_owned));
        self.add(Type { kind, size, align, name, is_const: false, is_volatile: false })
    }

    fn add(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| self.types.types.push(ty.clone()))
    }

    fn kind(&mut self, ty: libclang::Type<'a>) -> TypeKind {
        match ty.kind() {
            CXType_Void => TypeKind::Void,
            CXType_Bool => TypeKind::Bool,
            CXType_Char_S | CXType_Char_U => TypeKind::Char { signed: is_signed(ty) },
            CXType_UChar..=CXType_Int128 => TypeKind::Int { signed: is_signed(ty) },
            CXType_Half | CXType_Float16 => TypeKind::Float { bits: 16 },
            CXType_LongDouble if self.text.macros.number("__LDBL_MANT_DIG__") == Some(64) => {
                TypeKind::Float { bits: 80 }
            }
            CXType_Float | CXType_Double | CXType_LongDouble | CXType_Float128 => {
                TypeKind::Float { bits: ty.size().unwrap_or(0) as u8 * 8 }
            }
            CXType_Complex => TypeKind::Complex(self.intern(ty.element())),
            CXType_Pointer => TypeKind::Pointer(self.intern(ty.pointee())),
            CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray => {
                TypeKind::Array { element: self.intern(ty.element()), length: ty.length() }
            }
            CXType_Vector | CXType_ExtVector => TypeKind::Vector {
                element: self.intern(ty.element()),
                lanes: ty.length().unwrap_or(0),
            },
            CXType_Enum => enumeration(ty.declaration(), self.text.is_cxx()),
            CXType_FunctionProto if self.text.is_cxx() && !kinds::is_plain(ty, self.text) => {
                TypeKind::Unsupported
            }
            CXType_Record => TypeKind::Record(self.record(ty.bare())),
            CXType_FunctionProto | CXType_FunctionNoProto => TypeKind::Function(self.signature(ty)),
            CXType_Atomic => self.kind(without_aliases(ty.atomic_value())),
            _ => TypeKind::Unsupported,
        }
    }

    fn signature(&mut self, ty: libclang::Type<'a>) -> Signature {
        Signature {
            result: self.intern(ty.result()),
            parameters: ty.parameters().into_iter().map(|ty| self.intern_parameter(ty)).collect(),
            variadic: ty.is_variadic(),
            prototyped: ty.kind() == CXType_FunctionProto,
        }
    }

    fn record(&mut self, ty: libclang::Type<'a>) -> RecordId {
        if let Some(id) = self.records.get(&ty.identity()) {
            return *id;
        }
        let definition = ty.declaration().definition();
        let declaration = definition.unwrap_or(ty.declaration());
        let is_class = self.text.is_cxx() && kinds::is_class(ty, self.text);
        let id = self.types.records.push(Record {
            tag: self.tag(declaration),
            is_union: declaration.kind() == CXCursor_UnionDecl,
            is_complete: definition.is_some() && !is_class,
            home: self.text.home(declaration),
            fields: Vec::new(),
        });
        self.records.insert(ty.identity(), id);
        if is_class {
            self.classes.push(id)
        } else {
            self.pending.push((id, ty))
        }
        id
    }

    fn field(&mut self, field: Cursor<'a>) -> Option<Field> {
        let name = Some(field.name()).filter(|name| is_identifier(name.as_bytes()));
        let bit_width = field.bit_width();
        if name.is_none() && bit_width.is_some() {
            return None;
        }
        let (name, ty) = (name.unwrap_or_default(), self.intern(field.ty()));
        Some(Field { name, ty, bit_offset: field.bit_offset()?, bit_width })
    }

    /// libclang makes up a name for a type without a tag, but that name is not in the text.
    fn tag(&self, declaration: Cursor) -> Option<String> {
        let spot = declaration.spot();
        Some(declaration.name()).filter(|name| {
            spot.file().is_none() || self.text.token_at(spot.offset()) == name.as_bytes()
        })
    }

    /// The name that this very layer of a type has at file scope.
    fn name(&self, ty: libclang::Type<'a>) -> Option<String> {
        let declaration = ty.declaration();
        match ty.kind() {
            CXType_Typedef | CXType_Record | CXType_Enum if !declaration.is_at_file_scope() => None,
            CXType_Typedef | CXType_Record | CXType_Enum if self.text.is_cxx() => name_in_cxx(ty),
            CXType_Typedef => Some(declaration.name()),
            CXType_Record | CXType_Enum => {
                let keyword = match declaration.kind() {
                    CXCursor_StructDecl => "struct",
                    CXCursor_UnionDecl => "union",
                    _ => "enum",
                };
                match self.tag(declaration) {
                    Some(tag) if tag == VA_LIST_ELEMENT.0 => Some(VA_LIST_ELEMENT.1.to_owned()),
                    Some(tag) => Some(format!("{keyword} {tag}")),
                    // That of the typedef which defines it, if one does.
                    None => Some(declaration.name()).filter(|name| is_identifier(name.as_bytes())),
                }
            }
            CXType_Atomic => {
                let value = ty.atomic_value();
                let name = aliases(value).find_map(|alias| self.name(alias));
                Some(format!("_Atomic({})", name.unwrap_or_else(|| value.spelling())))
            }
            CXType_Pointer | CXType_Vector | CXType_ExtVector => None,
            kind if ty.is_array() || ty.is_function() || kind != ty.canonical().kind() => None,
            _ => Some(ty.bare().spelling()),
        }
    }
}

/// The typedefs of a class are left out, since it may be a template or keep them private.
fn name_in_cxx(ty: libclang::Type) -> Option<String> {
    let declaration = ty.declaration();
    if ty.kind() == CXType_Typedef {
        let is_member = declaration.scope().is_some_and(Cursor::is_class);
        return (!is_member && !declaration.is_templated()).then(|| qualified_name(declaration));
    }
    let name = spelling(ty.bare());
    // A function of the C library may hide the struct of its name, as `stat` does.
    let is_of_c = declaration.is_in_system_header()
        && declaration.kind() == CXCursor_StructDecl
        && !name.contains(':');
    let keyword = if is_of_c && !name.ends_with("_t") { "struct " } else { "" };
    (!name.contains("(unnamed") && !name.contains("(anonymous") && !name.contains("(lambda"))
        .then(|| format!("{keyword}{name}"))
}

fn is_signed(integer: libclang::Type) -> bool {
    (CXType_Char_S..=CXType_Int128).contains(&integer.canonical().kind())
}

fn enumeration(declaration: Cursor, is_cxx: bool) -> TypeKind {
    let declaration = declaration.definition().unwrap_or(declaration);
    let signed = is_signed(declaration.enum_integer_type());
    let members = declaration.children().into_iter();
    let enumerators = members.filter(|member| member.kind() == CXCursor_EnumConstantDecl);
    let scope = if declaration.is_scoped_enum() { Some(declaration) } else { declaration.scope() };
    let scope = scope.filter(|_| is_cxx).map(qualified_name).filter(|it| !it.is_empty());
    let enumerators = enumerators.map(|member| NamedConstant {
        name: scope
            .as_ref()
            .map_or_else(|| member.name(), |scope| format!("{scope}::{}", member.name())),
        value: member.enumerator_value(signed),
    });
    TypeKind::Enum { signed, enumerators: enumerators.collect() }
}
