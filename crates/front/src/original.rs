//! The source as it was written: the places and the wording that preprocessing loses.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use chaski_model::objective::Location;
use clang_sys::{CXCursor_FunctionDecl, CXCursor_MacroExpansion};
use rustc_hash::FxHashMap;

use crate::libclang::{Cursor, File, Parsed};
use crate::syntax::{Body, Kind, NodeId, Span};
use crate::tokens;
use crate::unit::{Named, named_functions};

pub struct Original<'a> {
    parsed: &'a Parsed,
    /// Of the unit, as the user gave it.
    path: &'a Path,
    /// The macro invocations of each file, by their start. Those in arguments are among them.
    invocations: FxHashMap<File<'a>, Vec<Span>>,
    /// The definition of each function, or else its first declaration.
    functions: FxHashMap<String, Cursor<'a>>,
    line_starts: RefCell<FxHashMap<File<'a>, Vec<usize>>>,
}

/// A stretch of a file.
#[derive(Clone, PartialEq)]
pub struct Piece<'a> {
    file: File<'a>,
    span: Span,
    /// The start of the outermost invocation that `span` starts in, or else that of `span`.
    outer_start: usize,
}

/// How a node came to be.
pub enum Wording<'a> {
    /// This piece is the node, no more and no less.
    Written(Piece<'a>),
    /// The node is a part of what this invocation expands to.
    Expanded(Piece<'a>),
}

impl<'a> Original<'a> {
    pub fn new(parsed: &'a Parsed, path: &'a Path, is_cxx: bool) -> Self {
        let mut invocations: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut functions = FxHashMap::default();
        for cursor in parsed.top_level() {
            match (cursor.kind(), cursor.spot().file()) {
                (CXCursor_MacroExpansion, Some(file)) => {
                    invocations.entry(file).or_default().push(cursor.span());
                }
                (CXCursor_FunctionDecl, _) => {
                    functions.entry(cursor.name()).or_insert(cursor.definition().unwrap_or(cursor));
                }
                _ => {}
            }
        }
        if is_cxx {
            for Named { name, cursor, .. } in named_functions(parsed, |_| true) {
                functions.insert(
                    name,
                    cursor.definition().filter(|_| cursor.is_function()).unwrap_or(cursor),
                );
            }
        }
        invocations.values_mut().for_each(|spans| spans.sort_by_key(|span| span.start));
        Self { parsed, path, invocations, functions, line_starts: RefCell::default() }
    }

    pub fn function(&self, name: &str) -> Option<Cursor<'a>> {
        self.functions.get(name).copied()
    }

    pub fn text(&self, piece: &Piece<'a>) -> &'a [u8] {
        self.parsed.contents(piece.file).get(piece.span.clone()).unwrap_or_default()
    }

    pub fn start(&self, piece: &Piece<'a>) -> Location {
        self.location(piece.file, piece.span.start)
    }

    pub fn name_location(&self, declaration: Cursor<'a>) -> Option<Location> {
        let spot = declaration.spot();
        Some(self.location(spot.file()?, spot.offset()))
    }

    /// For what has no counterpart in the original.
    pub fn line_only(&self, line: u32) -> Location {
        Location { file: self.path.to_owned(), line, column: 0 }
    }

    /// Where a macro's body gives the first or last token, the piece takes in its invocation.
    pub fn piece(&self, cursor: Cursor<'a>) -> Option<Piece<'a>> {
        let [start, end] = cursor.ends();
        let file = start.file()?;
        // Within an argument, libclang ends `p != NULL` where `NULL` starts.
        let end = match self.invocations_in(file, end.offset()..end.offset() + 1) {
            _ if end.file() != Some(file) => start.offset(),
            [last, ..] => last.end,
            [] => end.offset(),
        };
        Some(Piece { file, span: start.offset()..end, outer_start: start.expansion_offset() })
    }

    /// The macro's name, if the piece is nothing but an object-like macro.
    pub fn macro_name(&self, piece: &Piece<'a>) -> Option<&'a str> {
        let is_invocation =
            self.invocations_in(piece.file, piece.span.clone()).first()? == &piece.span;
        let text = self.text(piece);
        str::from_utf8(text).ok().filter(|_| is_invocation && tokens::is_identifier(text))
    }

    /// Outer parentheses are left out where the rest is written as such.
    pub fn wording(&self, body: &Body<'a>, node: NodeId) -> Option<Wording<'a>> {
        let layers: Vec<_> = body.tree.layers(node, &[Kind::Parentheses]).collect();
        let written = layers.iter().rev().find_map(|layer| {
            let piece = self.piece_of(body, *layer)?;
            let is_plain = piece.outer_start == piece.span.start
                && self.invocations_in(piece.file, piece.span.clone()).is_empty();
            let is_exact = is_plain
                || self.is_all_of(&piece, body, *layer) && self.is_no_more_than(&piece, body, node);
            (is_exact && !piece.span.is_empty()).then_some(piece)
        });
        let expanded = || self.invocation_around(&self.piece_of(body, node)?);
        written.map(Wording::Written).or_else(|| expanded().map(Wording::Expanded))
    }

    pub fn piece_of(&self, body: &Body<'a>, node: NodeId) -> Option<Piece<'a>> {
        self.piece(body.originals[node]?)
    }

    /// Whether no token of `node` lies outside its piece, as some do in `a > b` made of two
    /// arguments or in `a * a` made of one.
    fn is_all_of(&self, piece: &Piece<'a>, body: &Body<'a>, node: NodeId) -> bool {
        let text = self.text(piece);
        let mut depth = 0;
        let in_one_argument = tokens::tokens(text).all(|token| {
            depth += tokens::nesting(token[0]);
            depth > 0 || depth == 0 && token != b","
        });
        let has_invocations = !self.invocations_in(piece.file, piece.span.clone()).is_empty();
        let first_child = body.tree[node].children.first();
        let repeats =
            first_child.and_then(|child| self.piece_of(body, *child)).as_ref() == Some(piece);
        in_one_argument && depth == 0 && (has_invocations || !repeats)
    }

    /// Whether the piece yields no tokens before or after `node`. If it did, the nearest ancestor
    /// that reaches further would seem to start or end in the same place.
    fn is_no_more_than(&self, piece: &Piece<'a>, body: &Body<'a>, node: NodeId) -> bool {
        let tree = &body.tree;
        let sides: [fn(&Span) -> usize; 2] = [|span| span.start, |span| span.end];
        sides.into_iter().all(|side| {
            let wider =
                tree.ancestors(node).find(|id| side(&tree[*id].span) != side(&tree[node].span));
            let wider = wider.and_then(|wider| self.piece_of(body, wider));
            wider.is_none_or(|wider| side(&wider.span) != side(&piece.span))
        })
    }

    /// The innermost invocation that holds all of the piece, or else the first that it touches.
    fn invocation_around(&self, piece: &Piece<'a>) -> Option<Piece<'a>> {
        let Span { start, end } = piece.span;
        let (low, high) = (start.min(end), start.max(end));
        let touched = self.invocations_in(piece.file, piece.outer_start..high.max(low + 1));
        let holder = touched.iter().rfind(|span| span.start <= low && high <= span.end);
        Some(Piece { span: holder.or(touched.first())?.clone(), ..*piece })
    }

    /// Those that start within `span`.
    fn invocations_in(&self, file: File<'a>, span: Span) -> &[Span] {
        let all = self.invocations.get(&file).map_or(&[][..], Vec::as_slice);
        let position = |offset| all.partition_point(|invocation| invocation.start < offset);
        all.get(position(span.start)..position(span.end)).unwrap_or_default()
    }

    /// Columns count characters, so that neither the encoding nor a byte order mark shifts them.
    fn location(&self, file: File<'a>, offset: usize) -> Location {
        let text = self.parsed.contents(file);
        let mut line_starts = self.line_starts.borrow_mut();
        let starts = line_starts.entry(file).or_insert_with(|| {
            let breaks = text.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
            std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|start| *start <= offset);
        let before =
            String::from_utf8_lossy(text.get(starts[line - 1]..offset).unwrap_or_default());
        let column = before.trim_start_matches('\u{feff}').chars().count() + 1;
        let file = if self.parsed.main_file() == Some(file) {
            self.path.to_owned()
        } else {
            PathBuf::from(file.name())
        };
        Location { file, line: line as u32, column: column as u32 }
    }
}
