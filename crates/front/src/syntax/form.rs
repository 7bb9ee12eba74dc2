//! What a node does, in the detail that the criteria beyond branches need.

use clang_sys::*;

use crate::libclang::{Cursor, Type};
use crate::preprocessed::Preprocessed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A number, a character, an enumerator or a constant `sizeof`.
    Literal,
    /// A use of an automatic integer, float or pointer that is not volatile.
    Variable {
        declared_at: usize,
        is_parameter: bool,
    },
    /// An automatic variable with its initialiser.
    Initialised {
        declared_at: usize,
    },
    Uninitialised {
        declared_at: usize,
    },
    /// `=`.
    Assign,
    /// A compound assignment, `++` or `--`.
    Update,
    /// Of anything but a builtin.
    Call,
    /// `__builtin_expect`, whose value is its first argument.
    Expect,
    /// A cast that is defined for every value, and does not expose an address.
    SafeCast,
    AddressOf,
    Complement,
    Negate,
    /// With the type that both operands are converted to, if it is a [`Number`].
    Binary(Operator, Option<Number>),
    Declaration,
    Empty,
    /// A statement with an attribute or a loop pragma, which nothing may come between.
    Attributed,
    Break,
    Continue,
    Return,
    /// With the offset of its label. A computed `goto` or an `asm` may go to any.
    Goto(Option<usize>),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
}

/// A standard type that is left after the usual arithmetic conversions, other than `long double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    kind: CXTypeKind,
    bits: u8,
}

impl Operator {
    pub const ARITHMETIC: [Self; 5] =
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Remainder];
    pub const COMPARISONS: [Self; 6] = [
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
        Self::Equal,
        Self::NotEqual,
    ];

    const ALL: [(Self, CXBinaryOperatorKind, &str); 16] = [
        (Self::Add, CXBinaryOperator_Add, "+"),
        (Self::Subtract, CXBinaryOperator_Sub, "-"),
        (Self::Multiply, CXBinaryOperator_Mul, "*"),
        (Self::Divide, CXBinaryOperator_Div, "/"),
        (Self::Remainder, CXBinaryOperator_Rem, "%"),
        (Self::Less, CXBinaryOperator_LT, "<"),
        (Self::LessOrEqual, CXBinaryOperator_LE, "<="),
        (Self::Greater, CXBinaryOperator_GT, ">"),
        (Self::GreaterOrEqual, CXBinaryOperator_GE, ">="),
        (Self::Equal, CXBinaryOperator_EQ, "=="),
        (Self::NotEqual, CXBinaryOperator_NE, "!="),
        (Self::ShiftLeft, CXBinaryOperator_Shl, "<<"),
        (Self::ShiftRight, CXBinaryOperator_Shr, ">>"),
        (Self::BitAnd, CXBinaryOperator_And, "&"),
        (Self::BitOr, CXBinaryOperator_Or, "|"),
        (Self::BitXor, CXBinaryOperator_Xor, "^"),
    ];

    pub fn sign(self) -> &'static str {
        Self::ALL.iter().find(|known| known.0 == self).map_or("", |known| known.2)
    }

    pub fn compares(self) -> bool {
        Self::COMPARISONS.contains(&self)
    }
}

impl Number {
    fn of(ty: Type) -> Option<Self> {
        let kind = ty.canonical().kind();
        let is_known = matches!(
            kind,
            CXType_UInt..=CXType_ULongLong | CXType_Int..=CXType_LongLong | CXType_Float | CXType_Double
        );
        Some(Self { kind, bits: 8 * is_known.then(|| ty.size())?? as u8 })
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, CXType_Float | CXType_Double)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self.kind, CXType_UInt..=CXType_ULongLong)
    }

    pub fn bits(self) -> u8 {
        self.bits
    }

    /// The least and the greatest value of an integer type.
    pub fn limits(self) -> (i128, i128) {
        let count = 1 << self.bits;
        if self.is_unsigned() { (0, count - 1) } else { (-count / 2, count / 2 - 1) }
    }

    pub fn spelling(self) -> &'static str {
        match self.kind {
            CXType_Int => "int",
            CXType_Long => "long",
            CXType_LongLong => "long long",
            CXType_Float => "float",
            CXType_Double => "double",
            _ => self.unsigned_spelling(),
        }
    }

    /// Of the unsigned type that is as wide as this integer type.
    pub fn unsigned_spelling(self) -> &'static str {
        match self.kind {
            CXType_Int | CXType_UInt => "unsigned",
            CXType_Long | CXType_ULong => "unsigned long",
            _ => "unsigned long long",
        }
    }
}

impl Form {
    /// `children` are those that are evaluated, each with its implicit conversions.
    pub(super) fn of(cursor: Cursor, children: &[Cursor], text: &Preprocessed) -> Self {
        match (cursor.kind(), children) {
            (CXCursor_IntegerLiteral | CXCursor_FloatingLiteral | CXCursor_CharacterLiteral, _) => {
                Self::Literal
            }
            (CXCursor_UnaryExpr, _) if cursor.folds() => Self::Literal,
            (CXCursor_DeclRefExpr, _) => cursor.referenced().map_or(Self::Other, Self::of_name),
            (CXCursor_VarDecl, [_, ..]) if cursor.has_initialiser() => {
                Self::Initialised { declared_at: cursor.spot().offset() }
            }
            (CXCursor_VarDecl, _) => Self::Uninitialised { declared_at: cursor.spot().offset() },
            (CXCursor_CompoundAssignOperator, [_, _]) => Self::Update,
            (CXCursor_BinaryOperator, [_, _])
                if cursor.binary_operator() == CXBinaryOperator_Assign =>
            {
                Self::Assign
            }
            (CXCursor_CallExpr, _) => match text.token_at(cursor.span().start) {
                b"__builtin_expect" | b"__builtin_expect_with_probability" => Self::Expect,
                name if name.starts_with(b"__builtin_") => Self::Other,
                _ if text.is_cxx() && !super::cxx::is_written_call(cursor, text) => Self::Other,
                _ => Self::Call,
            },
            (CXCursor_CStyleCastExpr, [operand])
                if is_pointer(cursor.ty())
                    || is_integer(cursor.ty()) && is_integer(operand.ty()) =>
            {
                Self::SafeCast
            }
            (CXCursor_UnaryOperator, _) => match cursor.unary_operator() {
                CXUnaryOperator_PostInc..=CXUnaryOperator_PreDec => Self::Update,
                CXUnaryOperator_AddrOf => Self::AddressOf,
                CXUnaryOperator_Not => Self::Complement,
                CXUnaryOperator_Minus => Self::Negate,
                _ => Self::Other,
            },
            // Where C++ rewrites a comparison, its operands are not as they are written.
            (CXCursor_BinaryOperator, [left, right]) if left.span().end <= right.span().start => {
                let kind = cursor.binary_operator();
                let number = Number::of(left.ty()).filter(|it| Some(*it) == Number::of(right.ty()));
                let known = Operator::ALL.iter().find(|known| known.1 == kind);
                known.map_or(Self::Other, |known| Self::Binary(known.0, number))
            }
            (CXCursor_DeclStmt, _) => Self::Declaration,
            (CXCursor_NullStmt, _) => Self::Empty,
            (CXCursor_UnexposedStmt, _) => Self::Attributed,
            (CXCursor_BreakStmt, _) => Self::Break,
            (CXCursor_ContinueStmt, _) => Self::Continue,
            (CXCursor_ReturnStmt, _) => Self::Return,
            (CXCursor_GotoStmt, _) => Self::Goto(cursor.referenced().map(|it| it.span().start)),
            (CXCursor_IndirectGotoStmt | CXCursor_AsmStmt, _) => Self::Goto(None),
            _ => Self::Other,
        }
    }

    fn of_name(declaration: Cursor) -> Self {
        let ty = declaration.ty();
        let is_plain = (is_integer(ty) || is_pointer(ty) || Number::of(ty).is_some())
            && !ty.is_volatile()
            && !declaration.has_static_storage();
        match declaration.kind() {
            CXCursor_EnumConstantDecl => Self::Literal,
            kind @ (CXCursor_VarDecl | CXCursor_ParmDecl) if is_plain => Self::Variable {
                declared_at: declaration.spot().offset(),
                is_parameter: kind == CXCursor_ParmDecl,
            },
            _ => Self::Other,
        }
    }
}

fn is_integer(ty: Type) -> bool {
    matches!(ty.canonical().kind(), CXType_Bool..=CXType_Int128 | CXType_Enum)
}

fn is_pointer(ty: Type) -> bool {
    ty.canonical().kind() == CXType_Pointer
}

pub(super) fn is_signed(ty: Type) -> bool {
    matches!(ty.canonical().kind(), CXType_Char_S..=CXType_Double)
}
