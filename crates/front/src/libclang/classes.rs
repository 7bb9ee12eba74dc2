//! What clang knows of classes and their members.

use clang_sys::*;

use super::{Cursor, Type, call, read_string};

impl Cursor<'_> {
    /// What is no member is public too.
    pub fn is_public(self) -> bool {
        !matches!(call!(clang_getCXXAccessSpecifier(self.raw())), CX_CXXPrivate | CX_CXXProtected)
    }

    pub fn is_private(self) -> bool {
        call!(clang_getCXXAccessSpecifier(self.raw())) == CX_CXXPrivate
    }

    pub fn is_deleted(self) -> bool {
        call!(clang_getCursorAvailability(self.raw())) == CXAvailability_NotAvailable
    }

    pub fn is_static_method(self) -> bool {
        call!(clang_CXXMethod_isStatic(self.raw())) != 0
    }

    pub fn is_virtual(self) -> bool {
        call!(clang_CXXMethod_isVirtual(self.raw())) != 0
    }

    pub fn is_pure(self) -> bool {
        call!(clang_CXXMethod_isPureVirtual(self.raw())) != 0
    }

    pub fn is_abstract(self) -> bool {
        call!(clang_CXXRecord_isAbstract(self.raw())) != 0
    }

    pub fn is_copy_constructor(self) -> bool {
        call!(clang_CXXConstructor_isCopyConstructor(self.raw())) != 0
    }

    pub fn is_move_constructor(self) -> bool {
        call!(clang_CXXConstructor_isMoveConstructor(self.raw())) != 0
    }

    pub fn is_scoped_enum(self) -> bool {
        call!(clang_EnumDecl_isScoped(self.raw())) != 0
    }

    pub fn has_exception_specification(self) -> bool {
        call!(clang_getCursorExceptionSpecificationType(self.raw()))
            > CXCursor_ExceptionSpecificationKind_None
    }

    /// What a using-declaration names.
    pub fn used(self) -> Vec<Self> {
        let sets = self.children().into_iter().filter(|it| it.kind() == CXCursor_OverloadedDeclRef);
        let members = sets.flat_map(|set| {
            let count = call!(clang_getNumOverloadedDecls(set.raw()));
            (0..count).map(move |at| Self::new(call!(clang_getOverloadedDecl(set.raw(), at))))
        });
        members.collect()
    }

    /// Of the symbols of a constructor or destructor, the one with the body. It must be in no template.
    pub fn base_variant(self) -> Option<String> {
        let set = call!(clang_Cursor_getCXXManglings(self.raw()));
        // SAFETY: a set that is not null has `Count` strings, and lives until it is disposed of below.
        let first = unsafe { set.as_ref().filter(|it| it.Count > 0).map(|it| *it.Strings) };
        let symbol = first.map(read_string);
        if !set.is_null() {
            call!(clang_disposeStringSet(set));
        }
        symbol
    }
}

impl Type<'_> {
    /// None unless that argument is a type.
    pub fn template_argument(self, position: u32) -> Option<Self> {
        let argument = Self::new(call!(clang_Type_getTemplateArgumentAsType(self.raw(), position)));
        (argument.kind() != CXType_Invalid).then(|| argument.canonical())
    }

    pub fn is_reference(self) -> bool {
        matches!(self.canonical().kind(), CXType_LValueReference | CXType_RValueReference)
    }

    pub fn is_record(self) -> bool {
        self.canonical().kind() == CXType_Record
    }

    /// What a pointer or a reference leads to, or else the type itself, without qualifiers.
    pub fn target(self) -> Self {
        let is_indirect = self.is_reference() || self.canonical().kind() == CXType_Pointer;
        if is_indirect { self.canonical().pointee().bare() } else { self.bare() }
    }
}
