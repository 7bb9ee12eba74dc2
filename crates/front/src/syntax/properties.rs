//! What clang knows of a single node.

use clang_sys::*;

use super::{NodeId, Tree, walk};
use crate::libclang::Cursor;

/// Whether the value is known when compiling: a number, a string literal, or a cast of one.
pub fn is_constant(cursor: Cursor) -> bool {
    let core = core(cursor, &[CXCursor_ParenExpr, CXCursor_CStyleCastExpr]);
    core.kind() == CXCursor_StringLiteral
        || core.kind() == CXCursor_CallExpr && core.name() == "__builtin_constant_p"
        || core.folds()
}

/// Of what is constant.
pub fn truth(cursor: Cursor) -> Option<bool> {
    cursor.truth().or_else(|| {
        let core = core(cursor, &[CXCursor_ParenExpr, CXCursor_CStyleCastExpr]);
        core.truth().or((core.kind() == CXCursor_StringLiteral).then_some(true))
    })
}

/// Whether it is a comparison or a negation of scalars, and not constant.
pub fn is_varying_truth(cursor: Cursor) -> bool {
    let core = core(cursor, &[CXCursor_ParenExpr]);
    let is_truth = match core.kind() {
        CXCursor_BinaryOperator => {
            (CXBinaryOperator_LT..=CXBinaryOperator_NE).contains(&core.binary_operator())
        }
        CXCursor_UnaryOperator => core.unary_operator() == CXUnaryOperator_LNot,
        _ => false,
    };
    is_truth && matches!(core.ty().canonical().kind(), CXType_Int | CXType_Bool) && !core.folds()
}

/// Whether it is a `const` variable whose value clang knows. One may stand where only a constant can.
pub fn is_folded_name(cursor: Cursor) -> bool {
    cursor.ty().is_const() && cursor.folds()
}

/// Notes in `tree` how a call or an `asm` goes beyond what its children show.
pub fn note_control(cursor: Cursor, id: NodeId, tree: &mut Tree) {
    match cursor.kind() {
        CXCursor_AsmStmt | CXCursor_MSAsmStmt => walk(cursor, |part| {
            let named = part.referenced().filter(|_| part.kind() == CXCursor_DeclRefExpr);
            tree.in_assembly.extend(named.map(|variable| variable.spot().offset()));
            true
        }),
        CXCursor_CXXThrowExpr => tree.nodes[id].never_returns = true,
        CXCursor_CallExpr => {
            let callee = cursor.referenced().filter(|it| it.kind() == CXCursor_FunctionDecl);
            let Some((name, ty)) = callee.map(|it| (it.name(), it.ty().canonical())) else {
                return;
            };
            tree.returns_twice |=
                ["setjmp", "vfork", "getcontext"].iter().any(|it| name.ends_with(it));
            tree.nodes[id].never_returns = ty.spelling().ends_with("__attribute__((noreturn))");
        }
        _ => {}
    }
}

/// What is left without implicit conversions, and without wrappers of these kinds.
fn core<'a>(cursor: Cursor<'a>, wrappers: &[CXCursorKind]) -> Cursor<'a> {
    let wraps = |outer: &Cursor| match outer.kind() {
        CXCursor_UnexposedExpr => {
            matches!(outer.children()[..], [only] if only.span() == outer.span())
        }
        kind => wrappers.contains(&kind),
    };
    let inner = |outer: &Cursor<'a>| wraps(outer).then(|| outer.children().pop()).flatten();
    std::iter::successors(Some(cursor), inner).last().unwrap_or(cursor)
}
