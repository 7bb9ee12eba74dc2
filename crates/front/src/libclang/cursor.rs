//! Nodes of clang's syntax tree, and places in its files.

use std::marker::PhantomData;
use std::ptr::null_mut;

use clang_sys::*;

use super::{File, Parsed, Type, call, take_string};
use crate::syntax::Span;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Cursor<'a>(CXCursor, PhantomData<&'a Parsed>);

/// The place of a token. For one that a macro produced, that is where the argument was written or,
/// if it comes from the macro's body, where the macro was named.
#[derive(Clone, Copy)]
pub struct Spot<'a>(CXSourceLocation, PhantomData<&'a Parsed>);

impl<'a> Cursor<'a> {
    pub(super) fn new(raw: CXCursor) -> Self {
        Self(raw, PhantomData)
    }

    pub(super) fn raw(self) -> CXCursor {
        self.0
    }

    fn unless_null(raw: CXCursor) -> Option<Self> {
        (call!(clang_Cursor_isNull(raw)) == 0).then(|| Self::new(raw))
    }

    pub fn kind(self) -> CXCursorKind {
        self.0.kind
    }

    pub fn is_expression(self) -> bool {
        call!(clang_isExpression(self.kind())) != 0
    }

    pub fn is_statement(self) -> bool {
        call!(clang_isStatement(self.kind())) != 0
    }

    pub fn is_attribute(self) -> bool {
        call!(clang_isAttribute(self.kind())) != 0
    }

    pub fn name(self) -> String {
        take_string(call!(clang_getCursorSpelling(self.0)))
    }

    pub fn ty(self) -> Type<'a> {
        Type::new(call!(clang_getCursorType(self.0)))
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn visit(
            child: CXCursor,
            _: CXCursor,
            list: CXClientData,
        ) -> CXChildVisitResult {
            // SAFETY: `list` is the vector below, which nothing else uses during the visit.
            unsafe { &mut *list.cast::<Vec<Cursor>>() }.push(Cursor::new(child));
            CXChildVisit_Continue
        }
        let mut children: Vec<Self> = Vec::new();
        call!(clang_visitChildren(self.0, visit, (&raw mut children).cast()));
        children
    }

    /// Where its name is.
    pub fn spot(self) -> Spot<'a> {
        Spot(call!(clang_getCursorLocation(self.0)), PhantomData)
    }

    /// Its start, and the place after its end.
    pub fn ends(self) -> [Spot<'a>; 2] {
        let range = call!(clang_getCursorExtent(self.0));
        [call!(clang_getRangeStart(range)), call!(clang_getRangeEnd(range))]
            .map(|location| Spot(location, PhantomData))
    }

    pub fn span(self) -> Span {
        let [start, end] = self.ends();
        start.offset()..end.offset()
    }

    pub fn referenced(self) -> Option<Self> {
        Self::unless_null(call!(clang_getCursorReferenced(self.0)))
    }

    pub fn definition(self) -> Option<Self> {
        Self::unless_null(call!(clang_getCursorDefinition(self.0)))
    }

    pub fn included_file(self) -> Option<File<'a>> {
        let file = call!(clang_getIncludedFile(self.0));
        (!file.is_null()).then_some(File(file, PhantomData))
    }

    pub fn is_definition(self) -> bool {
        call!(clang_isCursorDefinition(self.0)) != 0
    }

    /// Whether no function encloses this declaration.
    pub fn is_at_file_scope(self) -> bool {
        let parent =
            |inner: &Self| Self::unless_null(call!(clang_getCursorSemanticParent(inner.0)));
        std::iter::successors(parent(&self), parent).all(|outer| !outer.is_function())
    }

    pub fn linkage(self) -> CXLinkageKind {
        call!(clang_getCursorLinkage(self.0))
    }

    pub fn is_declared_extern(self) -> bool {
        call!(clang_Cursor_getStorageClass(self.0)) == CX_SC_Extern
    }

    pub fn is_thread_local(self) -> bool {
        call!(clang_getCursorTLSKind(self.0)) != CXTLS_None
    }

    /// Whether this declaration or an earlier one says `inline`.
    pub fn is_inline(self) -> bool {
        call!(clang_Cursor_isFunctionInlined(self.0)) != 0
    }

    pub fn has_initialiser(self) -> bool {
        Self::unless_null(call!(clang_Cursor_getVarDeclInitializer(self.0))).is_some()
    }

    pub fn has_static_storage(self) -> bool {
        call!(clang_Cursor_hasVarDeclGlobalStorage(self.0)) == 1
    }

    pub fn parameters(self) -> Vec<Self> {
        if matches!(self.kind(), CXCursor_FunctionTemplate | CXCursor_LambdaExpr) {
            return self
                .children()
                .into_iter()
                .filter(|it| it.kind() == CXCursor_ParmDecl)
                .collect();
        }
        let count = call!(clang_Cursor_getNumArguments(self.0)).max(0) as u32;
        (0..count).map(|at| Self::new(call!(clang_Cursor_getArgument(self.0, at)))).collect()
    }

    pub fn binary_operator(self) -> CXBinaryOperatorKind {
        call!(clang_getCursorBinaryOperatorKind(self.0))
    }

    pub fn unary_operator(self) -> CXUnaryOperatorKind {
        call!(clang_getCursorUnaryOperatorKind(self.0))
    }

    /// The low 64 bits of an integer expression that clang can fold. Side effects are ignored.
    pub fn integer_value(self) -> Option<i128> {
        self.evaluate(|result| {
            let is_unsigned = call!(clang_EvalResult_isUnsignedInt(result)) != 0;
            (call!(clang_EvalResult_getKind(result)) == CXEval_Int).then(|| match is_unsigned {
                true => i128::from(call!(clang_EvalResult_getAsUnsigned(result))),
                false => i128::from(call!(clang_EvalResult_getAsLongLong(result))),
            })
        })?
    }

    /// Whether a number that clang can fold is other than zero. Side effects are ignored.
    pub fn truth(self) -> Option<bool> {
        let of_float = self.evaluate(|result| {
            let is_float = call!(clang_EvalResult_getKind(result)) == CXEval_Float;
            is_float.then(|| call!(clang_EvalResult_getAsDouble(result)) != 0.0)
        });
        of_float?.or_else(|| self.integer_value().map(|value| value != 0))
    }

    /// Whether clang can fold this to a number. Side effects are ignored.
    pub fn folds(self) -> bool {
        let kind = self.evaluate(|result| call!(clang_EvalResult_getKind(result)));
        matches!(kind, Some(CXEval_Int | CXEval_Float))
    }

    fn evaluate<T>(self, read: impl FnOnce(CXEvalResult) -> T) -> Option<T> {
        // Initialiser lists and designators as written lack a type, and crash the evaluator.
        let is_safe = self.is_expression()
            && self.kind() != CXCursor_InitListExpr
            && !matches!(self.ty().canonical().kind(), CXType_Invalid | CXType_Void);
        let result = is_safe.then(|| call!(clang_Cursor_Evaluate(self.0)));
        let result = result.filter(|result| !result.is_null())?;
        let value = read(result);
        call!(clang_EvalResult_dispose(result));
        Some(value)
    }

    pub fn enum_integer_type(self) -> Type<'a> {
        Type::new(call!(clang_getEnumDeclIntegerType(self.0)))
    }

    pub fn enumerator_value(self, signed: bool) -> i128 {
        match signed {
            true => call!(clang_getEnumConstantDeclValue(self.0)).into(),
            false => call!(clang_getEnumConstantDeclUnsignedValue(self.0)).into(),
        }
    }

    pub fn aliased_type(self) -> Type<'a> {
        Type::new(call!(clang_getTypedefDeclUnderlyingType(self.0)))
    }

    pub fn bit_offset(self) -> Option<u64> {
        call!(clang_Cursor_getOffsetOfField(self.0)).try_into().ok()
    }

    pub fn bit_width(self) -> Option<u8> {
        call!(clang_getFieldDeclBitWidth(self.0)).try_into().ok()
    }
}

impl<'a> Spot<'a> {
    pub(super) fn new(raw: CXSourceLocation) -> Self {
        Self(raw, PhantomData)
    }

    /// What the compiler itself declares is in no file.
    pub fn file(self) -> Option<File<'a>> {
        let mut file = null_mut();
        call!(clang_getFileLocation(self.0, &raw mut file, null_mut(), null_mut(), null_mut()));
        (!file.is_null()).then_some(File(file, PhantomData))
    }

    pub fn offset(self) -> usize {
        let mut offset = 0;
        call!(clang_getFileLocation(self.0, null_mut(), null_mut(), null_mut(), &raw mut offset));
        offset as usize
    }

    /// Where the outermost macro that produced the token was named.
    pub fn expansion_offset(self) -> usize {
        let (mut offset, none) = (0, null_mut());
        call!(clang_getExpansionLocation(self.0, null_mut(), none, none, &raw mut offset));
        offset as usize
    }
}
