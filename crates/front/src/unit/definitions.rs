//! Finds definitions at any depth of namespaces, classes, friends, templates and function bodies.

use chaski_model::types::Home;
use clang_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::has_attribute;
use super::naming::Names;
use crate::libclang::{Cursor, Parsed};
use crate::preprocessed::Preprocessed;
use crate::syntax::{block_of, walk};
use crate::tokens::tokens;

/// A function or a lambda, with a name that no other in the unit has.
#[derive(Clone)]
pub struct Named<'a> {
    pub name: String,
    pub cursor: Cursor<'a>,
    /// It is within a function or an initialiser, so that nothing else can name it.
    pub is_local: bool,
    pub is_templated: bool,
}

/// Whether its children are declarations of their own.
pub fn is_namespace(cursor: Cursor) -> bool {
    matches!(cursor.kind(), CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_UnexposedDecl)
}

/// Each declaration outside system headers and function bodies, in the order of the text. A template
/// is there once, and its instances are not.
pub fn project_declarations(parsed: &Parsed) -> Vec<Cursor<'_>> {
    let (mut found, mut pending) = (Vec::new(), parsed.top_level());
    pending.reverse();
    while let Some(cursor) = pending.pop() {
        if !cursor.is_declaration() || cursor.is_in_system_header() {
            continue;
        }
        if cursor.is_class() || is_namespace(cursor) || cursor.kind() == CXCursor_FriendDecl {
            pending.extend(cursor.children().into_iter().rev());
        }
        found.push(cursor);
    }
    found
}

/// The declarations of functions in a unit of C++, each followed by what is defined within it.
pub fn named_functions<'a>(
    parsed: &'a Parsed,
    is_wanted: impl Fn(Cursor<'a>) -> bool,
) -> Vec<Named<'a>> {
    let (names, mut found) = (Names::new(parsed), Vec::new());
    let holds_code = |it: &Cursor| {
        it.is_function() || matches!(it.kind(), CXCursor_VarDecl | CXCursor_FieldDecl)
    };
    // A lambda in an initialiser may be shown again under what uses that.
    let mut seen = FxHashSet::default();
    for outer in
        project_declarations(parsed).into_iter().filter(|it| holds_code(it) && is_wanted(*it))
    {
        let (name, mut is_templated) = (names.of(outer), outer.is_templated());
        if outer.is_function() {
            found.push(Named { name: name.clone(), cursor: outer, is_local: false, is_templated });
        }
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        for child in outer.children() {
            walk(child, |cursor| {
                let is_lambda = cursor.kind() == CXCursor_LambdaExpr;
                if is_lambda || cursor.is_function() && cursor.is_definition() {
                    if !seen.insert((cursor.kind(), cursor.address())) {
                        return false;
                    }
                    let own = if is_lambda { "lambda".to_owned() } else { cursor.name() };
                    let count = counts.entry(own.clone()).and_modify(|it| *it += 1).or_insert(1);
                    is_templated |= cursor
                        .parameters()
                        .iter()
                        .any(|it| it.ty().target().spelling().contains("auto"));
                    found.push(Named {
                        name: format!("{name}::{own}#{count}"),
                        cursor,
                        is_local: true,
                        is_templated,
                    });
                }
                true
            });
        }
    }
    found
}

/// The definitions that get probes, in their order. A naked function can hold only assembly.
pub fn measured_functions<'a>(parsed: &'a Parsed, text: &Preprocessed) -> Vec<Named<'a>> {
    let is_own = |cursor: Cursor| text.home(cursor) == Home::Source;
    let mut all = if text.is_cxx() {
        let mut all = named_functions(parsed, is_own);
        // What runs only in the compiler has nothing to cover.
        let is_immediate = |it: Cursor| {
            tokens(text.text_of(it))
                .take_while(|word| *word != b"(")
                .any(|word| word == b"consteval")
        };
        all.retain(|it| has_written_body(it.cursor, text) && !is_immediate(it.cursor));
        all
    } else {
        let is_wanted =
            |it: &Cursor| it.kind() == CXCursor_FunctionDecl && it.is_definition() && is_own(*it);
        let definitions = parsed.top_level().into_iter().filter(is_wanted);
        definitions
            .map(|cursor| Named {
                name: cursor.name(),
                cursor,
                is_local: false,
                is_templated: false,
            })
            .collect()
    };
    all.retain(|it| !has_attribute(text, it.cursor, "naked"));
    all
}

/// Not so with `= default`, for which clang makes one up once it is needed.
pub fn has_written_body(function: Cursor, text: &Preprocessed) -> bool {
    text.text_of(function).ends_with(b"}") && block_of(function).is_some()
}
