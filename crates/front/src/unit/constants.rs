//! The integer macros and enumerators that a function names, as far as a test can name them too.

use chaski_model::types::NamedConstant;
use clang_sys::{
    CXCursor_DeclRefExpr, CXCursor_EnumConstantDecl, CXCursor_TypeRef, CXCursor_UnexposedExpr,
};
use rustc_hash::FxHashMap;

use crate::libclang::Cursor;
use crate::macros::Macros;
use crate::original::Original;
use crate::syntax::walk;

/// `function` is in the original, and starts at `offset` in the preprocessed text. The constants
/// are in the order of their first use.
pub fn constants<'a>(
    function: Cursor<'a>,
    offset: usize,
    original: &Original<'a>,
    macros: &Macros,
) -> Vec<NamedConstant> {
    let mut uses: Vec<(String, Option<i128>)> = Vec::new();
    walk(function, |cursor| {
        // An implicit conversion would change the value, as from -1 to the largest `size_t`.
        if cursor.kind() == CXCursor_UnexposedExpr {
            return true;
        }
        if let Some(name) = original.piece(cursor).and_then(|piece| original.macro_name(&piece)) {
            uses.push((name.to_owned(), value(cursor)));
            return false;
        }
        let target = (cursor.kind() == CXCursor_DeclRefExpr).then(|| cursor.referenced()).flatten();
        // In C++ a name alone finds only those of a plain enum at file scope.
        let is_found = |it: &Cursor| {
            !macros.is_defined("__cplusplus")
                || it.scope().is_some_and(|it| it.scope().is_none() && !it.is_scoped_enum())
        };
        let enumerator = target.filter(|it| it.kind() == CXCursor_EnumConstantDecl && is_found(it));
        uses.extend(enumerator.map(|enumerator| (enumerator.name(), value(cursor))));
        true
    });

    // A macro without parentheses can fall apart into several nodes, which then disagree.
    let mut values: FxHashMap<&str, Option<i128>> = FxHashMap::default();
    for (name, value) in &uses {
        let agreed = values.entry(name).or_insert(*value);
        *agreed = agreed.filter(|_| *agreed == *value);
    }
    let first_uses = uses.iter().filter_map(|(name, _)| {
        let value = values.remove(name.as_str())??;
        macros.keeps_its_value(name, offset).then(|| NamedConstant { name: name.clone(), value })
    });
    first_uses.collect()
}

fn value(expression: Cursor) -> Option<i128> {
    let mut is_local = false;
    walk(expression, |cursor| {
        let is_name = matches!(cursor.kind(), CXCursor_DeclRefExpr | CXCursor_TypeRef);
        is_local |= is_name && cursor.referenced().is_none_or(|target| !target.is_at_file_scope());
        !is_local
    });
    let fits = expression.ty().size().is_some_and(|size| size <= 8);
    (fits && !is_local).then(|| expression.integer_value())?
}
