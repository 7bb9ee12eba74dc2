//! Functions and globals, from all their declarations together.

use chaski_model::types::Home;
use chaski_model::unit::{Extent, Function, Global, Parameter};
use clang_sys::{CXCursor_AsmLabelAttr, CXLinkage_Internal};

use super::attributes::{attributes, has_attribute};
use super::{Entity, TypeTable};
use crate::libclang::Cursor;
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::tokens::tokens;

/// It has no thunk and no constants yet.
pub fn function<'a>(
    entity: &Entity<'a>,
    text: &Preprocessed,
    original: &Original<'a>,
    types: &mut TypeTable<'a>,
) -> Function {
    let (definition, latest) = (entity.definition(), entity.latest());
    let main = definition.unwrap_or(latest);
    let home = entity.home(text);
    let is_static = latest.linkage() == CXLinkage_Internal;
    let is_inline_only =
        !is_static && definition.is_some_and(|body| is_inline_only(entity, body, text));
    // The inline body of a library function only stands in for the library's.
    let has_body = definition.is_some() && !(is_inline_only && home == Home::SystemHeader);
    let location =
        original.function(&entity.name).and_then(|cursor| original.name_location(cursor));
    let line = text.line_number(main.spot().offset());
    let ty = types.intern(main.ty());
    let is_old_style = definition.is_some_and(|body| is_old_style(body, text));
    Function {
        name: entity.name.clone(),
        symbol: symbol(entity),
        ty: if is_old_style { types.without_prototype(ty) } else { ty },
        result: types.intern(main.ty().result()),
        parameters: parameters(entity, main, text, types),
        variadic: main.ty().canonical().is_variadic(),
        is_static,
        is_inline_only,
        is_defined: has_body || has_attribute(text, latest, "alias"),
        never_returns: latest.ty().canonical().spelling().ends_with("__attribute__((noreturn))")
            || entity.declarations.iter().any(|cursor| has_attribute(text, *cursor, "noreturn")),
        home,
        location: location.unwrap_or_else(|| original.line_only(line)),
        thunk: None,
        constants: Vec::new(),
    }
}

pub fn global<'a>(entity: &Entity<'a>, text: &Preprocessed, types: &mut TypeTable<'a>) -> Global {
    let latest = entity.latest();
    Global {
        name: entity.name.clone(),
        symbol: symbol(entity),
        ty: types.intern(latest.ty()),
        is_static: latest.linkage() == CXLinkage_Internal,
        is_defined: entity.definition().is_some() || has_attribute(text, latest, "alias"),
        is_thread_local: latest.is_thread_local(),
        home: entity.home(text),
    }
}

fn symbol(entity: &Entity) -> String {
    let mut children = entity.declarations.iter().flat_map(|cursor| cursor.children());
    let label = children.find(|child| child.kind() == CXCursor_AsmLabelAttr);
    label.map_or_else(|| entity.name.clone(), Cursor::name)
}

/// Whether the parameters are declared after their list. clang gives such a function a prototype,
/// and gcc does not.
fn is_old_style(definition: Cursor, text: &Preprocessed) -> bool {
    let end = definition.parameters().iter().map(|parameter| parameter.span().end).max();
    let rest = end.and_then(|end| text.text.get(end..definition.span().end)).unwrap_or_default();
    tokens(rest).find(|word| matches!(*word, b";" | b"{")) == Some(b";")
}

/// C99 and GNU C give `extern inline` opposite meanings.
fn is_inline_only(entity: &Entity, definition: Cursor, text: &Preprocessed) -> bool {
    let says_inline = |cursor: Cursor| {
        let specifiers = text.text.get(cursor.span().start..cursor.spot().offset());
        tokens(specifiers.unwrap_or_default())
            .any(|word| matches!(word, b"inline" | b"__inline" | b"__inline__"))
    };
    let is_plain_inline = |cursor: &Cursor| says_inline(*cursor) && !cursor.is_declared_extern();
    if !definition.is_inline() {
        false
    } else if text.macros.is_defined("__GNUC_GNU_INLINE__")
        || has_attribute(text, definition, "gnu_inline")
    {
        says_inline(definition) && !entity.declarations.iter().any(is_plain_inline)
    } else {
        entity.declarations.iter().all(is_plain_inline)
    }
}

/// A header may give the name, length or `nonnull` that the definition leaves out.
pub fn parameters<'a>(
    entity: &Entity<'a>,
    main: Cursor<'a>,
    text: &Preprocessed,
    types: &mut TypeTable<'a>,
) -> Vec<Parameter> {
    let all = || std::iter::once(&main).chain(&entity.declarations);
    let lists: Vec<_> = all().map(|declaration| declaration.parameters()).collect();
    let nonnull: Vec<_> = all().flat_map(|cursor| attributes(text, *cursor, "nonnull")).collect();
    let describe = |(position, parameter): (usize, &Cursor<'a>)| {
        let versions = || lists.iter().filter_map(|list| Some((*list.get(position)?, list)));
        let number = (position + 1).to_string();
        // With no numbers, the attribute is about every pointer.
        let is_named = |words: &Vec<&[u8]>| words.len() <= 2 || words.contains(&number.as_bytes());
        let says_nonnull = |version: Cursor| {
            has_attribute(text, version, "nonnull")
                || bound(version, text).contains(&&b"static"[..])
        };
        let ty = types.intern_parameter(parameter.ty());
        let mut names = versions().map(|(version, _)| version.name());
        Parameter {
            name: names.find(|name| !name.is_empty()).unwrap_or_default(),
            ty,
            extent: versions().find_map(|(version, list)| extent(version, list, text)),
            nonnull: types.is_pointer(ty)
                && (nonnull.iter().any(is_named)
                    || versions().any(|(version, _)| says_nonnull(version))),
        }
    };
    lists[0].iter().enumerate().map(describe).collect()
}

fn extent(parameter: Cursor, siblings: &[Cursor], text: &Preprocessed) -> Option<Extent> {
    let ty = Some(parameter.ty().canonical()).filter(|ty| ty.is_array())?;
    let mut words = bound(parameter, text);
    words.retain(|word| {
        !matches!(
            *word,
            b"static" | b"const" | b"volatile" | b"restrict" | b"__restrict" | b"(" | b")"
        )
    });
    let written = || {
        let [word] = words[..] else { return None };
        let sibling = siblings.iter().position(|sibling| sibling.name().as_bytes() == word);
        // An array of variable-length rows has no length in clang's eyes, even if it is a number.
        let number = || str::from_utf8(word).ok()?.parse().ok().map(Extent::Fixed);
        sibling.map(Extent::Parameter).or_else(number)
    };
    ty.length().map(Extent::Fixed).or_else(written)
}

/// The tokens between the first square brackets of a parameter that is written as an array.
fn bound<'text>(parameter: Cursor, text: &'text Preprocessed) -> Vec<&'text [u8]> {
    let words = tokens(text.text_of(parameter)).skip_while(|word| *word != b"[").skip(1);
    words.take_while(|word| *word != b"]").filter(|_| parameter.ty().is_array()).collect()
}
