//! What C++ adds to the reading of a function: which parts run, and which variables can be followed.

use clang_sys::*;
use rustc_hash::FxHashSet;

use super::{Form, Kind, Span, Tree, walk};
use crate::libclang::Cursor;
use crate::preprocessed::Preprocessed;
use crate::tokens;

/// The body of a function or a lambda. Nothing can stand between a constructor's `try` and its block.
pub fn block_of(function: Cursor) -> Option<Cursor> {
    let body = function.children().into_iter().rfind(|it| it.is_statement())?;
    let is_special = matches!(function.instance_kind(), CXCursor_Constructor | CXCursor_Destructor);
    match body.kind() {
        CXCursor_CompoundStmt => Some(body),
        CXCursor_CXXTryStmt if !is_special => Some(body),
        // That, or a coroutine.
        _ => body.children().into_iter().find(|it| it.kind() == CXCursor_CompoundStmt),
    }
}

/// What a constructor's initialisers evaluate.
pub(super) fn initialisers(function: Cursor) -> Vec<Cursor> {
    let children = Vec::from_iter(
        (function.instance_kind() == CXCursor_Constructor).then(|| function.children()),
    )
    .concat();
    let names = |it: Cursor| {
        matches!(it.kind(), CXCursor_MemberRef | CXCursor_TypeRef | CXCursor_TemplateRef)
    };
    children
        .windows(2)
        .filter(|pair| names(pair[0]) && pair[1].is_expression())
        .map(|pair| pair[1])
        .collect()
}

/// Leaves those `children` of `cursor` that are evaluated as a part of it, and may hold probes.
pub(super) fn keep_evaluated<T>(
    cursor: Cursor,
    text: &Preprocessed,
    children: &mut Vec<T>,
    span_of: impl Fn(&T) -> Span,
) {
    let span = cursor.span();
    match cursor.kind() {
        CXCursor_LambdaExpr
        | CXCursor_CXXTypeidExpr
        | CXCursor_DeclRefExpr
        | CXCursor_RequiresExpr
        | CXCursor_ConceptSpecializationExpr => children.clear(),
        CXCursor_UnexposedExpr | CXCursor_UnexposedStmt
            if text.token_at(span.start).starts_with(b"co_") =>
        {
            children.clear()
        }
        CXCursor_VarDecl if is_constexpr(cursor, text) => children.clear(),
        // The others are arguments of templates.
        CXCursor_MemberRefExpr => children.retain(|it| span_of(it).start == span.start),
        CXCursor_CXXStaticCastExpr..=CXCursor_CXXFunctionalCastExpr
        | CXCursor_UnexposedDecl
        | CXCursor_CXXCatchStmt => {
            children.drain(..children.len().saturating_sub(1));
        }
        _ => {}
    }
}

fn is_constexpr(variable: Cursor, text: &Preprocessed) -> bool {
    let specifiers = text.text.get(variable.span().start..variable.spot().offset());
    tokens::tokens(specifiers.unwrap_or_default()).any(|word| word == b"constexpr")
}

/// Whether a call is written as one. The others construct, convert, or apply an operator.
pub(super) fn is_written_call(call: Cursor, text: &Preprocessed) -> bool {
    let is_implied = call.referenced().is_some_and(|callee| {
        let name = callee.name();
        let is_operator = name
            .strip_prefix("operator")
            .is_some_and(|sign| sign != "()" && !tokens::is_identifier(name.as_bytes()));
        is_operator || callee.kind() == CXCursor_Constructor
    });
    !is_implied && text.text_of(call).ends_with(b")")
}

/// Whether it is made of constants and of a template's arguments, and so has one value in each instance.
pub(super) fn is_fixed_by_template(expression: Cursor) -> bool {
    let mut is_fixed = true;
    walk(expression, |part| {
        is_fixed &= match part.kind() {
            CXCursor_UnaryExpr | CXCursor_SizeOfPackExpr | CXCursor_ConceptSpecializationExpr => {
                return false;
            }
            CXCursor_DeclRefExpr => part.referenced().is_none_or(is_constant_name),
            CXCursor_IntegerLiteral..=CXCursor_CharacterLiteral
            | CXCursor_CXXBoolLiteralExpr
            | CXCursor_ParenExpr
            | CXCursor_UnaryOperator
            | CXCursor_BinaryOperator
            | CXCursor_ConditionalOperator
            | CXCursor_CStyleCastExpr
            | CXCursor_CXXStaticCastExpr => true,
            CXCursor_UnexposedExpr => {
                matches!(part.children()[..], [only] if only.span() == part.span())
            }
            _ => !part.is_expression(),
        };
        is_fixed
    });
    is_fixed
}

fn is_constant_name(declaration: Cursor) -> bool {
    match declaration.kind() {
        CXCursor_NonTypeTemplateParameter
        | CXCursor_EnumConstantDecl
        | CXCursor_OverloadedDeclRef => true,
        CXCursor_VarDecl if declaration.ty().is_const() && !declaration.ty().is_volatile() => {
            let initialiser = declaration.children().pop().filter(|it| it.is_expression());
            // One that names its own variable would have no end.
            let names_itself = |value: Cursor| {
                let mut is_named = false;
                walk(value, |part| {
                    is_named |=
                        part.referenced().is_some_and(|it| it.address() == declaration.address());
                    true
                });
                is_named
            };
            initialiser.is_some_and(|value| !names_itself(value) && is_fixed_by_template(value))
        }
        _ => false,
    }
}

/// Takes [`Form::Variable`] from the variables that something other than their name may change: a
/// reference, a lambda within, or the function around.
pub(super) fn forget_shared_variables(function: Cursor, nested: &[Cursor], tree: &mut Tree) {
    let mut own = FxHashSet::from_iter(function.parameters().iter().map(|it| it.spot().offset()));
    own.extend(tree.nodes.iter().filter_map(|node| match node.form {
        Form::Initialised { declared_at } | Form::Uninitialised { declared_at } => {
            Some(declared_at)
        }
        _ => None,
    }));
    for inner in nested {
        walk(*inner, |part| {
            if let Some(named) = part.referenced().filter(|_| part.kind() == CXCursor_DeclRefExpr) {
                own.remove(&named.spot().offset());
            }
            true
        });
    }
    let is_early =
        |tree: &Tree, id| tree.ancestors(id).any(|it| tree[it].kind == Kind::Initialisers);
    for (id, node) in tree.nodes.iter_enumerated() {
        if let Form::Variable { declared_at, .. } = node.form
            && !tree[tree.outer_layer(id)].is_read
            && (tree.writer_of(id).is_none() || is_early(tree, id))
        {
            own.remove(&declared_at);
        }
    }
    for id in tree.nodes.indices() {
        if matches!(tree[id].form, Form::Variable { declared_at, .. } if !own.contains(&declared_at) || is_early(tree, id))
        {
            tree.nodes[id].form = Form::Other;
        }
    }
}
