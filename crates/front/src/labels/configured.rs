//! Finds the places of the labels and partitions that the configuration gives by function.

use std::path::Path;

use chaski_model::objective::Location;
use clang_sys::CXCursor_CompoundStmt;

use super::{Request, Role, Written, checked};
use crate::libclang::{Cursor, Parsed};
use crate::syntax::Span;
use crate::unit::{Names, project_declarations};
use crate::{Error, Source, Toolchain, reading, tokens};

/// A predicate that the user gives outside the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Configured {
    pub function: String,
    pub purpose: Purpose,
    /// Where it is written, for messages.
    pub origin: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// For `custom`. It is at the entry, or before the one statement that starts with these tokens.
    Label { name: Option<String>, predicate: String, before: Option<String> },
    /// For `idc`: one of the classes that replace those of the parameter's type.
    Class { parameter: String, predicate: String },
    /// For `idc`: the parameter is left out.
    NoClasses { parameter: String },
}

pub(super) fn requests(
    toolchain: &Toolchain,
    file: &Source,
    unit: &Path,
    source: &Written,
    configured: &[&Configured],
) -> Result<Vec<Request>, Error> {
    if configured.is_empty() {
        return Ok(Vec::new());
    }
    let parsed = Parsed::file(toolchain, &file.directory, &file.arguments())
        .ok_or_else(|| reading::unparsed(toolchain, file))?;
    let is_unit =
        |name| file.directory.join::<String>(name).canonicalize().is_ok_and(|it| it == unit);
    let mut functions =
        if file.is_cxx() { project_declarations(&parsed) } else { parsed.top_level() };
    let names = file.is_cxx().then(|| Names::new(&parsed));
    functions.retain(|cursor| {
        cursor.is_function()
            && cursor.is_definition()
            && cursor.spot().file().is_some_and(|it| is_unit(it.name()))
    });
    let requests = configured.iter().filter_map(|configured| {
        let function = functions.iter().find(|it| match &names {
            Some(names) => names.of(**it) == configured.function,
            None => is_named(**it, &configured.function, source),
        })?;
        let refuse = |problem| Error::Label { location: configured.origin.clone(), problem };
        request(configured, *function, source).map_err(refuse).transpose()
    });
    requests.collect()
}

/// A test file renames some things with macros, so the name as it is written counts too.
fn is_named(declaration: Cursor, name: &str, source: &Written) -> bool {
    let rest = source.bytes.get(declaration.spot().offset()..).unwrap_or_default();
    declaration.name() == name || tokens::tokens(rest).next() == Some(name.as_bytes())
}

/// None for a parameter that the function lacks, since it may be meant for a namesake.
fn request(
    Configured { function: name, purpose, origin }: &Configured,
    function: Cursor,
    source: &Written,
) -> Result<Option<Request>, String> {
    let position = |name| function.parameters().iter().position(|it| is_named(*it, name, source));
    let (role, predicate, before) = match purpose {
        Purpose::Label { name, predicate, before } => {
            let name = name.as_ref().map(|name| format!("{name:?}")).unwrap_or_default();
            (Some(Role::Label(name)), &**predicate, before.as_deref())
        }
        Purpose::Class { parameter, predicate } => {
            (position(parameter).map(Role::Class), &**predicate, None)
        }
        Purpose::NoClasses { parameter } => (position(parameter).map(Role::NoClasses), "1", None),
    };
    let Some(role) = role else { return Ok(None) };
    let body = function.children().into_iter().rfind(|it| it.kind() == CXCursor_CompoundStmt);
    let body = body.filter(|body| body.spot().expansion_offset() == body.span().start);
    let body = body
        .map(Cursor::span)
        .filter(|span| source.bytes.get(span.clone()).is_some_and(|text| text.starts_with(b"{")));
    let body = body.ok_or(format!("a macro writes the body of `{name}`; put a label in that"))?;
    let offset = match before {
        None => body.start + 1,
        Some(start) => match statements(source.bytes, body, start)[..] {
            [only] => only,
            [] => return Err(format!("no statement of `{name}` starts with `{start}`")),
            ref several => {
                let lines = several.iter().map(|it| source.location(*it).line.to_string());
                return Err(format!(
                    "`{start}` starts several statements of `{name}`, on lines {}; give more of \
                     the text, which may run on into the statements that follow",
                    Vec::from_iter(lines).join(", ")
                ));
            }
        },
    };
    let (predicate, origin) = (checked::one_line(predicate)?, Some(origin.clone()));
    Ok(Some(Request { role, predicate, offset, origin, is_call: false, is_in_macro: false }))
}

/// Where the tokens of `start` stand in `body` at the start of a statement.
fn statements(text: &[u8], body: Span, start: &str) -> Vec<usize> {
    let (text, wanted) = (&text[body.clone()], Vec::from_iter(tokens::tokens(start.as_bytes())));
    let spans = Vec::from_iter(tokens::spans(text));
    let mut open = Vec::new();
    let found = spans.windows(wanted.len().max(1) + 1).filter(|window| {
        let previous = &text[window[0].clone()];
        match tokens::nesting(previous[0]) {
            1 => open.push(previous),
            -1 => drop(open.pop()),
            _ => {}
        }
        open.last().is_some_and(|innermost| *innermost == b"{")
            && matches!(previous, b";" | b"{" | b"}" | b")" | b":" | b"else" | b"do")
            && window[1..].iter().map(|span| &text[span.clone()]).eq(wanted.iter().copied())
    });
    found.map(|window| body.start + window[1].start).collect()
}
