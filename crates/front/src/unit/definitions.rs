//! Finds definitions at any depth of namespaces, classes, friends and templates.

use chaski_model::types::Home;
use clang_sys::*;

use super::attributes::has_attribute;
use crate::libclang::{Cursor, Parsed};
use crate::preprocessed::Preprocessed;

/// Each declaration of a function, a variable or a field outside system headers and function
/// bodies, in the order of the text. A template is there once, and its instances are not.
pub fn project_declarations(parsed: &Parsed) -> Vec<Cursor<'_>> {
    let mut found = Vec::new();
    let mut pending = parsed.top_level();
    pending.reverse();
    while let Some(cursor) = pending.pop() {
        let is_scope = cursor.is_class()
            || matches!(
                cursor.kind(),
                CXCursor_Namespace
                    | CXCursor_LinkageSpec
                    | CXCursor_UnexposedDecl
                    | CXCursor_FriendDecl
            );
        let is_wanted =
            cursor.is_function() || matches!(cursor.kind(), CXCursor_VarDecl | CXCursor_FieldDecl);
        if !is_scope && !is_wanted || cursor.is_in_system_header() {
        } else if is_scope {
            pending.extend(cursor.children().into_iter().rev());
        } else {
            found.push(cursor);
        }
    }
    found
}

/// The definitions that get probes, in their order. A naked function can hold only assembly.
pub fn measured_functions<'a>(parsed: &'a Parsed, text: &Preprocessed) -> Vec<Cursor<'a>> {
    let mut all = if text.is_cxx() { project_declarations(parsed) } else { parsed.top_level() };
    all.retain(|cursor| {
        cursor.is_function()
            && text.home(*cursor) == Home::Source
            && has_written_body(*cursor, text)
            && !has_attribute(text, *cursor, "naked")
    });
    all
}

/// Not so with `= default`, for which clang makes one up once it is needed.
pub fn has_written_body(function: Cursor, text: &Preprocessed) -> bool {
    function.is_definition() && (!text.is_cxx() || text.text_of(function).ends_with(b"}"))
}
