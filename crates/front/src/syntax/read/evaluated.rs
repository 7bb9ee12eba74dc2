//! Which children of a node run. No probe may go into the others.

use clang_sys::*;

use super::{Cursor, Kind, Reader, Twin};

/// Builtins that look at their arguments without evaluating them.
const UNEVALUATING: [&[u8]; 7] = [
    b"__builtin_constant_p",
    b"__builtin_classify_type",
    b"__builtin_object_size",
    b"__builtin_dynamic_object_size",
    b"__builtin_types_compatible_p",
    b"__builtin_assume",
    b"__builtin_offsetof",
];

impl<'a> Reader<'a, '_> {
    /// Drops the children that must stay constant or never run.
    pub(super) fn evaluated(
        &mut self,
        twin: &Twin<'a>,
        kind: Kind,
        mut all: Vec<Twin<'a>>,
    ) -> Vec<Twin<'a>> {
        let cursor = twin.cursor;
        match cursor.kind() {
            CXCursor_UnaryExpr | CXCursor_AsmStmt | CXCursor_MSAsmStmt => all.clear(),
            CXCursor_VarDecl => return self.evaluated_in_variable(cursor, all),
            CXCursor_ArraySubscriptExpr
            | CXCursor_BinaryOperator
            | CXCursor_CompoundAssignOperator => self.note_index(cursor, &all),
            CXCursor_MemberRefExpr if cursor.ty().is_array() => self.note_address_of(cursor),
            CXCursor_UnaryOperator if cursor.unary_operator() == CXUnaryOperator_AddrOf => {
                all.iter().for_each(|it| self.note_address_of(it.cursor))
            }
            // What comes before the operand is part of the type.
            CXCursor_CStyleCastExpr | CXCursor_CompoundLiteralExpr => {
                all = Vec::from_iter(all.pop());
                if let (CXCursor_CStyleCastExpr, [operand]) = (cursor.kind(), &all[..]) {
                    self.note_conversion(cursor, operand.cursor);
                }
            }
            // libclang does not tell which association is chosen, but its type narrows it down.
            CXCursor_GenericSelectionExpr => {
                let chosen = |twin: &Twin| twin.cursor.ty().identity() == cursor.ty().identity();
                let control_end = self.first_argument_end(twin);
                all.retain(|twin| twin.span.start >= control_end && chosen(twin));
            }
            _ if matches!(kind, Kind::OrElse { .. }) => drop(all.drain(1..3)),
            CXCursor_CallExpr | CXCursor_UnexposedExpr => {
                return self.evaluated_in_builtin(twin, all);
            }
            _ => {}
        }
        all
    }

    fn evaluated_in_variable(&self, variable: Cursor, mut all: Vec<Twin<'a>>) -> Vec<Twin<'a>> {
        if variable.has_static_storage() {
            return Vec::new();
        }
        let initialiser = variable.has_initialiser().then(|| all.pop()).flatten();
        let is_variable_array = variable.ty().canonical().kind() == CXType_VariableArray;
        let is_bound =
            |twin: &Twin| self.text.text[..twin.span.start].trim_ascii_end().ends_with(b"[");
        all.retain(|twin| is_variable_array && is_bound(twin));
        all.sort_by_key(|bound| bound.span.start);
        all.extend(initialiser);
        all
    }

    fn evaluated_in_builtin(&mut self, twin: &Twin<'a>, mut all: Vec<Twin<'a>>) -> Vec<Twin<'a>> {
        let name = self.text.token_at(twin.span.start);
        // In `__builtin_choose_expr(c, f, g)(x)` the call only starts with a builtin.
        let name_end = twin.span.start + name.len();
        if all.iter().any(|child| child.span.start == twin.span.start && child.span.end > name_end)
        {
            return all;
        }
        match name {
            b"__builtin_va_arg" => {
                self.body.variadic_reads.push(twin.cursor);
                all.sort_by_key(|child| child.span.start);
                all.truncate(1);
            }
            b"__builtin_choose_expr" if all.len() == 3 => {
                let chosen = if all[0].cursor.integer_value() == Some(0) { 2 } else { 1 };
                return vec![all.swap_remove(chosen)];
            }
            _ if UNEVALUATING.contains(&name) => all.clear(),
            _ => {}
        }
        all
    }

    fn first_argument_end(&self, twin: &Twin) -> usize {
        self.separators(twin, b',').next().unwrap_or(twin.span.start)
    }
}
