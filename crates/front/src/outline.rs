//! Hashes each function with all that it depends on, in a way that moving it does not change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use chaski_model::outline::{FunctionOutline, Outline};
use chaski_model::types::Home;
use clang_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::libclang::{Cursor, Parsed, Type};
use crate::metrics::code_metrics;
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::unit::{Named, add_names, is_namespace, measured_functions};
use crate::{Source, tokens};

/// A declaration at file scope, other than of a function of the source.
struct Declaration<'a> {
    hash: u64,
    words: Vec<&'a [u8]>,
    is_variable: bool,
}

struct Outliner<'a> {
    text: &'a Preprocessed,
    declarations: FxHashMap<Vec<u8>, Vec<Declaration<'a>>>,
    /// Those of the source, by the word that names them.
    functions: FxHashMap<Vec<u8>, Vec<String>>,
    /// Those that C++ calls without naming them.
    implied: Vec<String>,
}

/// `source` is the unit's own file, whichever file was preprocessed.
pub fn outline(
    source: &Source,
    text: &Preprocessed,
    parsed: &Parsed,
    original: &Original,
) -> Outline {
    let measured = measured_functions(parsed, text);
    let mut outliner = Outliner {
        text,
        declarations: FxHashMap::default(),
        functions: FxHashMap::default(),
        implied: Vec::new(),
    };
    for Named { name, cursor, .. } in &measured {
        let word = cursor.name();
        if tokens::is_identifier(word.as_bytes()) && cursor.instance_kind() != CXCursor_Constructor
        {
            outliner.functions.entry(word.into_bytes()).or_default().push(name.clone());
        } else {
            outliner.implied.push(name.clone());
        }
    }
    let mut pending = parsed.top_level();
    while let Some(cursor) = pending.pop() {
        match text.is_cxx() && is_namespace(cursor) && !cursor.is_in_system_header() {
            true => pending.extend(cursor.children()),
            false => outliner.declare(cursor),
        }
    }
    let functions = measured.iter().map(|named| {
        let piece = original.function(&named.name).and_then(|it| original.piece(it));
        let written = piece.map(|piece| original.text(&piece)).unwrap_or_default();
        (named.name.clone(), outliner.function(named, written))
    });
    Outline { functions: functions.collect(), files: files(source, text).collect() }
}

fn files(source: &Source, text: &Preprocessed) -> impl Iterator<Item = (String, u64)> {
    let real = |path: &Path| source.directory.join(path).canonicalize().ok();
    let folder = real(&source.path).and_then(|path| path.parent().map(PathBuf::from));
    text.project_files.iter().filter_map(move |path| {
        let path = real(path)?;
        let way = pathdiff::diff_paths(&path, folder.as_ref()?)?;
        Some((way.to_string_lossy().into_owned(), xxh3_64(&std::fs::read(path).ok()?)))
    })
}

impl<'a> Outliner<'a> {
    fn declare(&mut self, cursor: Cursor) {
        if self.text.home(cursor) == Home::SystemHeader {
            return;
        }
        let mut names = BTreeSet::new();
        add_names(cursor, &mut names);
        let tokens = || tokens::tokens(self.text.text_of(cursor));
        let layout = xxh3_64(layout(cursor).as_bytes());
        for name in names.into_iter().map(String::into_bytes) {
            if !self.functions.contains_key(&name) {
                self.declarations.entry(name).or_default().push(Declaration {
                    hash: hash(tokens()) ^ layout,
                    // A string may name a function, as that of an alias does.
                    words: words(tokens().map(|it| {
                        it.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(it)
                    })),
                    is_variable: cursor.kind() == CXCursor_VarDecl && !is_constant(cursor.ty()),
                });
            }
        }
    }

    fn function(
        &self,
        &Named { ref name, cursor: definition, .. }: &Named,
        written: &[u8],
    ) -> FunctionOutline {
        // What comes before the name, such as visibility, often differs between two builds.
        let is_before = |word: &&[u8]| !self.text.is_cxx() && *word != name.as_bytes();
        let mut own = Vec::from_iter(self.without_place(definition, written).skip_while(is_before));
        // A method depends on its class, which it need not name.
        own.extend(tokens::tokens(name.as_bytes()).filter(|_| self.text.is_cxx()));
        let mut outline = FunctionOutline {
            line: self.text.line_number(definition.spot().offset()),
            written: hash(tokens::tokens(written).chain([&label_comments(written)[..]])),
            shares: handles(definition).collect(),
            callees: self.implied.iter().cloned().collect(),
            metrics: code_metrics(written),
            ..FunctionOutline::default()
        };
        let mut pending = words(own.iter().copied());
        let mut seen = FxHashSet::from_iter(pending.iter().copied());
        let mut hashes = BTreeSet::new();
        while let Some(word) = pending.pop() {
            let name = || String::from_utf8_lossy(word).into_owned();
            outline.callees.extend(self.functions.get(word).into_iter().flatten().cloned());
            for declaration in self.declarations.get(word).into_iter().flatten() {
                hashes.insert(declaration.hash);
                outline.shares.extend(declaration.is_variable.then(name));
                pending.extend(declaration.words.iter().filter(|word| seen.insert(word)));
            }
        }
        outline.callees.remove(name);
        if own.iter().skip_while(|token| **token != b"{").any(|token| *token == b"static") {
            outline.shares.insert(name.clone());
        }
        let hashes = Vec::from_iter(hashes.into_iter().map(u64::to_le_bytes));
        let signedness =
            self.text.macros.is_defined("__CHAR_UNSIGNED__").then_some(&b"unsigned"[..]);
        outline.expanded =
            hash(own.into_iter().chain(signedness).chain(hashes.iter().map(|it| &it[..])));
        outline
    }

    /// The tokens of a function, less those that `__LINE__` and `__FILE__` may have given.
    fn without_place(&self, function: Cursor, written: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        let span = function.span();
        let lines = self.text.line_number(span.start)..=self.text.line_number(span.end);
        let written: FxHashSet<_> = tokens::tokens(written).collect();
        tokens::tokens(self.text.text_of(function)).filter(move |token| {
            let number = str::from_utf8(token).ok().and_then(|it| it.parse().ok());
            let is_place = number.is_some_and(|it| lines.contains(&it))
                || [&b".c\""[..], b".cpp\"", b".cc\""].iter().any(|it| token.ends_with(it))
                || token.ends_with(b".h\"");
            !is_place || written.contains(token) || written.contains(&b"__LINE__"[..])
        })
    }
}

/// What pragmas and flags decide of a declaration.
fn layout(declaration: Cursor) -> String {
    let ty = declaration.ty().canonical();
    let fields = if ty.kind() == CXType_Record { ty.fields() } else { Vec::new() };
    let offsets = Vec::from_iter(fields.into_iter().map(Cursor::bit_offset));
    format!("{:?} {offsets:?}", (declaration.kind() != CXCursor_FunctionDecl).then(|| ty.size()))
}

/// Comments are no tokens, so this gives where those with labels stand, and what they say.
fn label_comments(written: &[u8]) -> Vec<u8> {
    let mut found = Vec::new();
    let mut end = 0;
    for (position, span) in tokens::spans(written).enumerate() {
        let gap = &written[std::mem::replace(&mut end, span.end)..span.start];
        if gap.windows(6).any(|word| word == b"chaski") {
            found.extend(position.to_string().bytes().chain(gap.trim_ascii().iter().copied()));
        }
    }
    found
}

/// The structs that a function takes or returns, however many pointers away.
fn handles(function: Cursor) -> impl Iterator<Item = String> {
    let ty = function.ty().canonical();
    let class = function.scope().filter(|it| it.is_class()).map(Cursor::ty);
    ty.parameters().into_iter().chain([ty.result()]).chain(class).filter_map(|ty| {
        let mut ty = ty.canonical();
        while ty.kind() == CXType_Pointer || ty.is_reference() {
            ty = ty.pointee().canonical();
        }
        (ty.kind() == CXType_Record).then(|| ty.declaration().ty().spelling())
    })
}

fn is_constant(ty: Type) -> bool {
    let ty = ty.canonical();
    ty.is_const() || ty.is_array() && is_constant(ty.element())
}

fn words<'a>(tokens: impl Iterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
    Vec::from_iter(BTreeSet::from_iter(tokens.filter(|token| tokens::is_identifier(token))))
}

fn hash<'a>(tokens: impl Iterator<Item = &'a [u8]>) -> u64 {
    let mut hasher = Xxh3::new();
    for token in tokens {
        hasher.update(token);
        hasher.update(b" ");
    }
    hasher.digest()
}
