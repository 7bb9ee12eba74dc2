//! Sorts clang's nodes into the kinds that criteria tell apart.

use clang_sys::*;

use super::{Cursor, Kind, Preprocessed, Twin, tokens};

pub(super) fn kind_of(cursor: Cursor, children: &[Twin], text: &Preprocessed) -> Kind {
    let is_vector =
        |cursor: Cursor| matches!(cursor.ty().canonical().kind(), CXType_Vector | CXType_ExtVector);
    match cursor.kind() {
        CXCursor_CompoundStmt => Kind::Block,
        // `if consteval` has no test.
        CXCursor_IfStmt
            if !matches!(
                tokens::tokens(text.text_of(cursor)).nth(1),
                Some(b"consteval" | b"!")
            ) =>
        {
            Kind::If
        }
        CXCursor_WhileStmt | CXCursor_DoStmt | CXCursor_ForStmt | CXCursor_CXXForRangeStmt => {
            Kind::Loop
        }
        CXCursor_CXXTryStmt => Kind::Try,
        CXCursor_CXXCatchStmt => Kind::Handler,
        CXCursor_BinaryOperator
            if text.overloads_junctions && cursor.ty().canonical().kind() == CXType_Dependent =>
        {
            Kind::Other
        }
        CXCursor_SwitchStmt => Kind::Switch,
        CXCursor_CaseStmt => Kind::Case,
        CXCursor_DefaultStmt => Kind::Default,
        CXCursor_LabelStmt => Kind::Label,
        CXCursor_ParenExpr => Kind::Parentheses,
        CXCursor_DeclRefExpr
        | CXCursor_MemberRefExpr
        | CXCursor_CallExpr
        | CXCursor_ArraySubscriptExpr
        | CXCursor_IntegerLiteral..=CXCursor_CharacterLiteral => Kind::Operand,
        // On vectors these operators work lane by lane, and do not branch.
        CXCursor_ConditionalOperator if !is_vector(children[0].cursor) => Kind::Conditional,
        CXCursor_BinaryOperator => match cursor.binary_operator() {
            CXBinaryOperator_LAnd if !is_vector(cursor) => Kind::And,
            CXBinaryOperator_LOr if !is_vector(cursor) => Kind::Or,
            _ => Kind::Other,
        },
        CXCursor_UnaryOperator => match cursor.unary_operator() {
            CXUnaryOperator_LNot => Kind::Not,
            CXUnaryOperator_Extension => Kind::Parentheses,
            _ => Kind::Other,
        },
        _ if is_or_else(cursor, &Vec::from_iter(children.iter().map(|twin| twin.cursor))) => {
            let tested = children[0].cursor.ty();
            let decays = tested.is_array() || tested.is_function();
            Kind::OrElse { of_pointer: decays || tested.canonical().kind() == CXType_Pointer }
        }
        _ => Kind::Other,
    }
}

/// libclang has no kind for `a ?: b`, and gives its `a` three times.
pub(super) fn is_or_else(cursor: Cursor, children: &[Cursor]) -> bool {
    cursor.kind() == CXCursor_UnexposedExpr
        && matches!(children, [a, again, _, _] if a.span() == again.span())
}

pub(super) fn is_logical(kind: Kind) -> bool {
    matches!(kind, Kind::And | Kind::Or)
}

/// Whether clang may fold `parent` without a thought for the side effects of a child.
pub(super) fn overlooks(parent: Cursor, is_last_child: bool) -> bool {
    let sequences = [CXBinaryOperator_Comma, CXBinaryOperator_LAnd, CXBinaryOperator_LOr];
    parent.kind() == CXCursor_StmtExpr
        || !is_last_child && sequences.contains(&parent.binary_operator())
}
