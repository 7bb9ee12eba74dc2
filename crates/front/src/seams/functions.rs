//! Turns definitions into declarations of external functions, which a test file can then define.
//!
//! A macro may have made any part of a declaration. So the edits are made in the preprocessed
//! text, and that text replaces the stretch of the file that it came from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use chaski_model::types::Home;
use clang_sys::{CXCursor_AsmLabelAttr, CXCursor_FunctionDecl, CXCursor_MacroExpansion};

use super::Stubs;
use super::foreign::{Foreign, UNREAD};
use super::overlay::{self, Edit, Overlay, Traced};
use crate::libclang::{Cursor, Parsed};
use crate::preprocessed::Preprocessed;
use crate::reading::{self, Reading};
use crate::syntax::Span;
use crate::unit::{has_attribute, is_entity};
use crate::{Error, Source, Toolchain, tokens};

/// With one of these a stub would not compile, or would not get each call and no other.
const UNFIT_ATTRIBUTES: &str =
    "naked const pure always_inline gnu_inline artificial weak constructor destructor";

/// Whether the user has named it, or it has assembly whose operands could not be kept.
pub fn is_stubbed(text: &Preprocessed, definition: Cursor, stubs: Option<Stubs>) -> bool {
    stubs.is_some_and(|stubs| stubs(&definition.name(), text.home(definition)))
        || memchr::memmem::find(text.text_of(definition), UNREAD.as_bytes()).is_some()
}

/// By name, the symbols of the functions to stub: those, and the naked ones of another processor.
pub fn choose(
    Reading { text, parsed }: &Reading,
    foreign: &Foreign,
    stubs: Option<Stubs>,
) -> BTreeMap<String, String> {
    let is_lost = |cursor| !foreign.cuts.is_empty() && has_attribute(text, cursor, "naked");
    let chosen = parsed.top_level().into_iter().filter(|cursor| {
        cursor.kind() == CXCursor_FunctionDecl
            && cursor.is_definition()
            && (is_stubbed(text, *cursor, stubs) || is_lost(*cursor))
    });
    let symbol = |cursor: Cursor| {
        let label = cursor.children().into_iter().find(|it| it.kind() == CXCursor_AsmLabelAttr);
        label.unwrap_or(cursor).name()
    };
    chosen.map(|cursor| (cursor.name(), symbol(cursor))).collect()
}

/// The edits of each file, as `overlay` has it and `written` has parsed it.
pub fn cut(
    toolchain: &Toolchain,
    source: &Source,
    overlay: &Overlay,
    written: &Parsed,
    names: &BTreeSet<&str>,
) -> Result<BTreeMap<PathBuf, Vec<Edit>>, Error> {
    let stretches = stretches(source, written, names);
    let mut marks: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (number, (path, span)) in stretches.iter().enumerate() {
        let both = [overlay::mark(span.start, number), overlay::mark(span.end, number)];
        marks.entry(path).or_default().extend(both);
    }
    let (mut marked, mut texts) = (overlay.clone(), BTreeMap::new());
    for (path, marks) in marks {
        let text = overlay.read(path)?;
        marked.texts.insert(path.clone(), overlay::edited(&text, marks));
        texts.insert(path, text);
    }
    let Traced { text, marks } = marked.trace(toolchain, source)?;
    let parsed =
        Parsed::text(toolchain, &source.directory, &source.preprocessed_flags(), &text.text);
    let edits = edits(&parsed.ok_or_else(|| reading::unparsed(toolchain, source))?, &text, names);

    let mut cuts: BTreeMap<PathBuf, Vec<Edit>> = BTreeMap::new();
    for (number, (path, span)) in stretches.iter().enumerate() {
        let offsets = Vec::from_iter(marks.iter().filter(|it| it.0 == number).map(|it| it.1));
        let (mut versions, mut is_edited) = (BTreeSet::new(), false);
        for (start, end) in offsets.chunks_exact(2).map(|pair| (pair[0], pair[1])) {
            let within = edits.iter().filter(|(it, _)| start <= it.start && it.end <= end);
            let within = within.map(|(it, new)| (it.start - start..it.end - start, new.clone()));
            let within = Vec::from_iter(within);
            is_edited |= !within.is_empty();
            versions.insert(overlay::on_one_line(&overlay::edited(&text.text[start..end], within)));
        }
        let Some(code) = versions.pop_first().filter(|_| is_edited) else { continue };
        if !versions.is_empty() {
            let problem = "it defines another function each time that it is included, so none \
                of them can be stubbed";
            return Err(Error::Unsupported { path: path.clone(), problem: problem.to_owned() });
        }
        let remains = overlay::remains(&texts[path][span.clone()]);
        cuts.entry(path.clone()).or_default().push((span.clone(), [code, remains].concat()));
    }
    Ok(cuts)
}

fn declarations<'a>(parsed: &'a Parsed, names: &BTreeSet<&str>) -> Vec<Cursor<'a>> {
    let mut all = parsed.top_level();
    all.retain(|it| it.kind() == CXCursor_FunctionDecl && names.contains(&*it.name()));
    all
}

/// Where the declarations and their attributes are written, with the whole of any macro's use.
fn stretches(source: &Source, written: &Parsed, names: &BTreeSet<&str>) -> Vec<(PathBuf, Span)> {
    let mut uses = written.top_level();
    uses.retain(|it| it.kind() == CXCursor_MacroExpansion);
    let parts = declarations(written, names).into_iter().flat_map(|declaration| {
        declaration.children().into_iter().filter(|it| it.is_attribute()).chain([declaration])
    });
    let mut all = Vec::from_iter(parts.filter_map(|part| {
        let [start, end] = part.ends();
        let (file, last) =
            (start.file().filter(|it| end.file() == Some(*it))?, end.expansion_offset());
        let around = uses.iter().filter(|it| it.spot().file() == Some(file)).map(|it| it.span());
        let end = around.filter(|it| it.contains(&last)).map(|it| it.end).max().unwrap_or(last);
        Some((overlay::real_path(source, file.name())?, start.expansion_offset()..end))
    }));
    all.sort_by_key(|(path, span)| (path.clone(), span.start));
    all.dedup_by(|(path, span), (earlier_path, earlier)| {
        let overlaps = path == earlier_path && span.start <= earlier.end;
        earlier.end = if overlaps { earlier.end.max(span.end) } else { earlier.end };
        overlaps
    });
    all
}

fn edits(parsed: &Parsed, text: &Preprocessed, names: &BTreeSet<&str>) -> Vec<Edit> {
    let (all, mut edits) = (parsed.top_level(), Vec::new());
    let is_of_system = |cursor: Cursor| text.home(cursor) == Home::SystemHeader;
    for declaration in declarations(parsed, names) {
        // The C library's headers stay as they are, though the unit defines one of their functions.
        let is_ours = |it| !is_of_system(it) || declaration.definition().is_some_and(is_of_system);
        if !is_ours(declaration) {
            continue;
        }
        let start = declaration.span().start;
        let is_declarator = |it: &&Cursor| it.span().start == start && it.spot().offset() > start;
        let mut declarators = all.iter().filter(is_declarator).filter(|it| is_entity(**it));
        match (declarators.next(), declarators.next()) {
            (Some(first), Some(_)) => edits.extend(set_apart(&text.text, declaration, *first)),
            _ => edits.extend(made_external(&text.text, start..declaration.spot().offset())),
        }
        let attributes = declaration.children().into_iter().filter(|it| it.is_attribute());
        let unfit = attributes.filter(|it| is_ours(*it)).filter(|it| {
            let mut words = tokens::tokens(text.text_of(*it)).map(String::from_utf8_lossy);
            words.any(|word| UNFIT_ATTRIBUTES.split(' ').any(|it| it == word.trim_matches('_')))
        });
        edits.extend(unfit.map(|attribute| (attribute.span(), Vec::new())));
        if declaration.is_definition() {
            edits.extend(without_body(&text.text, declaration));
        }
    }
    edits
}

/// Linked files have their own copies of a header's static function, and all must get one stub.
fn made_external(text: &[u8], specifiers: Span) -> Vec<Edit> {
    let start = specifiers.start;
    let spans = tokens::spans(&text[specifiers]).map(|it| start + it.start..start + it.end);
    let edits = spans.filter_map(|span| match &text[span.clone()] {
        b"static" => Some((span, b"extern".to_vec())),
        b"inline" | b"__inline" | b"__inline__" => Some((span, Vec::new())),
        _ => None,
    });
    edits.collect()
}

/// In `static int f(void), g(void);` the others stay static, so `g` gets a declaration of its own.
fn set_apart(text: &[u8], declaration: Cursor, first: Cursor) -> Vec<Edit> {
    let (Span { start, end }, name) = (declaration.span(), declaration.spot().offset());
    let before_first = &text[start..first.spot().offset()];
    let star = tokens::outermost(before_first).find(|it| before_first[it.start] == b'*');
    let specifiers = &before_first[..star.map_or(before_first.len(), |it| it.start)];
    let edits = made_external(specifiers, 0..specifiers.len());
    if edits.is_empty() {
        return edits;
    }
    let comma = tokens::outermost(&text[start..name]).filter(|it| text[start + it.start] == b',');
    let declarator = &text[start + comma.last().map_or(specifiers.len(), |it| it.end)..end];
    let own = [&overlay::edited(specifiers, edits)[..], declarator, b"; "].concat();
    vec![(start..start, own), (name..name, b"chaski_unused_".to_vec())]
}

/// An old-style definition also loses the names and the declarations of its parameters.
fn without_body(text: &[u8], definition: Cursor) -> Vec<Edit> {
    let Some(body) = definition.children().into_iter().rfind(|it| it.is_statement()) else {
        return Vec::new();
    };
    let (mut body, name, parameters) =
        (body.span(), definition.spot().offset(), definition.parameters());
    let head = &text[name..body.start];
    let list = tokens::spans(head).skip_while(|it| head[it.start] != b'(').skip(1);
    let mut list = list.peekable();
    let is_listed = |span: &Span| {
        let word = &head[span.clone()];
        word == b"," || parameters.iter().any(|it| it.name().as_bytes() == word)
    };
    let names = Vec::from_iter(std::iter::from_fn(|| list.next_if(is_listed)));
    let mut edits = Vec::new();
    if let Some(close) = list.next().filter(|it| head[it.start] == b')') {
        edits.extend(names.iter().map(|it| (name + it.start..name + it.end, Vec::new())));
        let declared = parameters.iter().map(|it| it.span().start);
        body.start = declared.filter(|at| *at > name + close.start).min().unwrap_or(body.start);
    }
    edits.push((body, b";".to_vec()));
    edits
}
