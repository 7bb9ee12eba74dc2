//! Where C++ declarations stand, and what they are declarations of.

use clang_sys::*;

use super::{Cursor, Type, call, take_string};

impl<'a> Cursor<'a> {
    /// The namespace, class or function that a declaration belongs to, wherever it is written.
    pub fn scope(self) -> Option<Self> {
        let parent = Self::new(call!(clang_getCursorSemanticParent(self.raw())));
        (call!(clang_isDeclaration(parent.kind())) != 0).then_some(parent)
    }

    pub fn first_declaration(self) -> Self {
        Self::new(call!(clang_getCanonicalCursor(self.raw())))
    }

    pub fn is_declaration(self) -> bool {
        call!(clang_isDeclaration(self.kind())) != 0
    }

    /// The same for two cursors of one kind only if they are of one node.
    pub fn address(self) -> usize {
        self.raw().data[usize::from(!self.is_declaration())].addr()
    }

    /// The same for all declarations of one thing.
    pub fn identity(self) -> usize {
        self.first_declaration().raw().data[0].addr()
    }

    /// The template, or the member of one, that this is an instance or a specialisation of.
    pub fn pattern(self) -> Option<Self> {
        let pattern = Self::new(call!(clang_getSpecializedCursorTemplate(self.raw())));
        (call!(clang_isDeclaration(pattern.kind())) != 0).then_some(pattern)
    }

    /// With the arguments of a class template, and the parameters of a function.
    pub fn display_name(self) -> String {
        take_string(call!(clang_getCursorDisplayName(self.raw())))
    }

    /// A method, constructor, destructor, conversion or function template too.
    pub fn is_function(self) -> bool {
        matches!(
            self.kind(),
            CXCursor_FunctionDecl
                | CXCursor_CXXMethod
                | CXCursor_Constructor
                | CXCursor_Destructor
                | CXCursor_ConversionFunction
                | CXCursor_FunctionTemplate
        )
    }

    /// A struct, a union or a template of one too.
    pub fn is_class(self) -> bool {
        matches!(
            self.kind(),
            CXCursor_StructDecl
                | CXCursor_UnionDecl
                | CXCursor_ClassDecl
                | CXCursor_ClassTemplate
                | CXCursor_ClassTemplatePartialSpecialization
        )
    }

    /// Of a template, the kind of its instances.
    pub fn instance_kind(self) -> CXCursorKind {
        match call!(clang_getTemplateCursorKind(self.raw())) {
            CXCursor_NoDeclFound => self.kind(),
            kind => kind,
        }
    }

    /// Whether it is a template, or within one.
    pub fn is_templated(self) -> bool {
        std::iter::successors(Some(self), |inner| inner.scope())
            .any(|it| it.instance_kind() != it.kind())
    }

    pub fn is_const_method(self) -> bool {
        call!(clang_CXXMethod_isConst(self.raw())) != 0
    }

    pub fn is_in_system_header(self) -> bool {
        let location = call!(clang_getCursorLocation(self.raw()));
        call!(clang_Location_isInSystemHeader(location)) != 0
    }

    /// The symbol of a function or variable, which must be no template, nor part of one.
    pub fn mangled_name(self) -> String {
        take_string(call!(clang_Cursor_getMangling(self.raw())))
    }

    /// Those of an instance of a free function template. What is no type or integer is `…`.
    pub fn template_argument_spellings(self) -> Vec<String> {
        let count = call!(clang_Cursor_getNumTemplateArguments(self.raw())).max(0) as u32;
        let spell = |at| match call!(clang_Cursor_getTemplateArgumentKind(self.raw(), at)) {
            CXTemplateArgumentKind_Type => {
                Type::new(call!(clang_Cursor_getTemplateArgumentType(self.raw(), at))).spelling()
            }
            CXTemplateArgumentKind_Integral => {
                call!(clang_Cursor_getTemplateArgumentValue(self.raw(), at)).to_string()
            }
            _ => "…".to_owned(),
        };
        (0..count).map(spell).collect()
    }
}

impl Type<'_> {
    /// Of a method's type: `&`, `&&` or nothing.
    pub fn reference_qualifier(self) -> &'static str {
        match call!(clang_Type_getCXXRefQualifier(self.raw())) {
            CXRefQualifier_LValue => "&",
            CXRefQualifier_RValue => "&&",
            _ => "",
        }
    }
}
