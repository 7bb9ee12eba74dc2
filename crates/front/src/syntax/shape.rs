//! What a node is, in the detail that the order of evaluation needs.

use clang_sys::*;

use crate::libclang::Cursor;
use crate::preprocessed::Preprocessed;

/// How the names of the builtins without effects start, after `__builtin_`.
const PURE_BUILTINS: [&str; 16] = [
    "expect",
    "bswap",
    "clz",
    "ctz",
    "ffs",
    "popcount",
    "parity",
    "rotate",
    "fabs",
    "is",
    "inf",
    "huge_val",
    "nan",
    "signbit",
    "fpclassify",
    "offsetof",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A string, or the name of a function.
    Fixed,
    /// An object. That of an array gives its address, and is not read.
    Place {
        way: Way,
        is_array: bool,
    },
    /// Also what else may write memory, such as `va_arg` or an atomic operation.
    Call,
    PureCall,
    /// An initialiser list.
    List,
    /// An entry of one, with its designators.
    Designated,
    /// Any other operator whose operands are evaluated in no fixed order.
    Unsequenced,
    Other,
}

/// How an object is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Named,
    /// `a.b`
    Within,
    /// `*p`, `p->b` or `p[i]`
    Through,
}

impl Shape {
    /// `children` are those that are evaluated.
    pub(super) fn of(
        cursor: Cursor,
        children: &[Cursor],
        start: usize,
        text: &Preprocessed,
    ) -> Self {
        let place = |way| Self::Place { way, is_array: cursor.ty().is_array() };
        match (cursor.kind(), children) {
            (CXCursor_StringLiteral, _) => Self::Fixed,
            (CXCursor_DeclRefExpr, _) => match cursor.referenced().map(Cursor::kind) {
                Some(CXCursor_FunctionDecl | CXCursor_CXXMethod) => Self::Fixed,
                Some(CXCursor_VarDecl) => place(Way::Named),
                _ => Self::Place { way: Way::Named, is_array: false },
            },
            (CXCursor_MemberRefExpr, [base]) if base.ty().canonical().kind() == CXType_Record => {
                place(Way::Within)
            }
            (CXCursor_MemberRefExpr | CXCursor_ArraySubscriptExpr, _) => place(Way::Through),
            (CXCursor_UnaryOperator, _) if cursor.unary_operator() == CXUnaryOperator_Deref => {
                place(Way::Through)
            }
            (CXCursor_InitListExpr, _) => Self::List,
            (CXCursor_CXXNewExpr | CXCursor_CXXDeleteExpr, _) => Self::Call,
            (CXCursor_BinaryOperator, _) => match cursor.binary_operator() {
                CXBinaryOperator_LAnd | CXBinaryOperator_LOr | CXBinaryOperator_Comma => {
                    Self::Other
                }
                _ => Self::Unsequenced,
            },
            (CXCursor_CompoundAssignOperator, _) => Self::Unsequenced,
            // The bounds of an array of variable length, or a `cleanup` attribute.
            (CXCursor_VarDecl, _) if cursor.children().iter().any(|it| it.is_attribute()) => {
                Self::Call
            }
            (CXCursor_VarDecl, [_, _, ..]) => Self::Unsequenced,
            (CXCursor_UnaryExpr, _) if !cursor.folds() => Self::Call,
            (CXCursor_CallExpr | CXCursor_UnexposedExpr, _) => {
                Self::of_call(cursor, text.token_at(start))
            }
            _ => Self::Other,
        }
    }

    fn of_call(cursor: Cursor, first: &[u8]) -> Self {
        let builtin = first.strip_prefix(b"__builtin_").unwrap_or_default();
        match first {
            _ if PURE_BUILTINS.iter().any(|it| builtin.starts_with(it.as_bytes())) => {
                Self::PureCall
            }
            b"." | b"[" => Self::Designated,
            _ if cursor.kind() == CXCursor_CallExpr => Self::Call,
            b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__" => Self::Fixed,
            _ if first.starts_with(b"__") => Self::Call,
            _ => Self::Other,
        }
    }

    pub fn has_unsequenced_operands(self) -> bool {
        !matches!(self, Self::Fixed | Self::Designated | Self::Other)
    }
}
