//! Types as clang has them.

use std::marker::PhantomData;

use clang_sys::*;

use super::{Cursor, Parsed, call, take_string};

/// That of a parameter is an array or function if it was written as one.
#[derive(Clone, Copy)]
pub struct Type<'a>(CXType, PhantomData<&'a Parsed>);

impl<'a> Type<'a> {
    pub(super) fn new(raw: CXType) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn raw(self) -> CXType {
        self.0
    }

    /// The same for two types that are written alike.
    pub fn identity(self) -> usize {
        self.0.data[0].addr()
    }

    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    pub fn canonical(self) -> Self {
        Self::new(call!(clang_getCanonicalType(self.0)))
    }

    /// Without typedefs and qualifiers.
    pub fn bare(self) -> Self {
        match self.kind() {
            CXType_Invalid => self,
            _ => Self::new(call!(clang_getUnqualifiedType(self.canonical().0))),
        }
    }

    pub fn spelling(self) -> String {
        take_string(call!(clang_getTypeSpelling(self.0)))
    }

    pub fn declaration(self) -> Cursor<'a> {
        Cursor::new(call!(clang_getTypeDeclaration(self.0)))
    }

    /// What an elaborated type, such as `struct node`, stands for.
    pub fn named(self) -> Self {
        Self::new(call!(clang_Type_getNamedType(self.0)))
    }

    pub fn atomic_value(self) -> Self {
        Self::new(call!(clang_Type_getValueType(self.0)))
    }

    pub fn pointee(self) -> Self {
        Self::new(call!(clang_getPointeeType(self.0)))
    }

    pub fn element(self) -> Self {
        Self::new(call!(clang_getElementType(self.0)))
    }

    pub fn length(self) -> Option<u64> {
        call!(clang_getNumElements(self.0)).try_into().ok()
    }

    pub fn result(self) -> Self {
        Self::new(call!(clang_getResultType(self.0)))
    }

    pub fn parameters(self) -> Vec<Self> {
        let count = call!(clang_getNumArgTypes(self.0)).max(0) as u32;
        (0..count).map(|at| Self::new(call!(clang_getArgType(self.0, at)))).collect()
    }

    pub fn is_variadic(self) -> bool {
        self.kind() == CXType_FunctionProto && call!(clang_isFunctionTypeVariadic(self.0)) != 0
    }

    pub fn is_const(self) -> bool {
        call!(clang_isConstQualifiedType(self.canonical().0)) != 0
    }

    pub fn is_volatile(self) -> bool {
        call!(clang_isVolatileQualifiedType(self.canonical().0)) != 0
    }

    pub fn is_array(self) -> bool {
        let kind = self.canonical().kind();
        matches!(kind, CXType_ConstantArray | CXType_IncompleteArray | CXType_VariableArray)
    }

    pub fn is_function(self) -> bool {
        matches!(self.canonical().kind(), CXType_FunctionProto | CXType_FunctionNoProto)
    }

    /// In bytes, for a complete object type of constant size.
    pub fn size(self) -> Option<u64> {
        self.is_object().then(|| call!(clang_Type_getSizeOf(self.0)))?.try_into().ok()
    }

    pub fn align(self) -> Option<u32> {
        self.is_object().then(|| call!(clang_Type_getAlignOf(self.0)))?.try_into().ok()
    }

    fn is_object(self) -> bool {
        match self.canonical().kind() {
            CXType_Void | CXType_FunctionProto | CXType_FunctionNoProto => false,
            // To ask for the layout of `<builtin fn type>` and its like crashes libclang.
            CXType_Unexposed => !self.spelling().starts_with('<'),
            _ => true,
        }
    }

    /// With anonymous members and unnamed bit-fields.
    pub fn fields(self) -> Vec<Cursor<'a>> {
        extern "C" fn visit(field: CXCursor, list: CXClientData) -> CXVisitorResult {
            // SAFETY: `list` is the vector below, which nothing else uses during the visit.
            unsafe { &mut *list.cast::<Vec<Cursor>>() }.push(Cursor::new(field));
            CXVisit_Continue
        }
        let mut fields: Vec<Cursor<'a>> = Vec::new();
        call!(clang_Type_visitFields(self.0, visit, (&raw mut fields).cast()));
        fields
    }
}
