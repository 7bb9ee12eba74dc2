//! What each declaration at file scope mentions, token by token. libclang hides the attributes that
//! the target lacks and the operands that clang has folded, and the tokens have them all.

use std::collections::BTreeSet;

use clang_sys::{CXCursor_CompoundLiteralExpr, CXCursor_FunctionDecl, CXCursor_VarDecl};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::libclang::{Cursor, Parsed};
use crate::preprocessed::Preprocessed;
use crate::seams::ANSWER_PREFIX;
use crate::syntax::{Span, walk};
use crate::tokens;
use crate::unit::{
    add_names, has_written_body, is_namespace, named_functions, project_declarations,
};

const ASSEMBLY: [&[u8]; 3] = [b"asm", b"__asm", b"__asm__"];

/// Another compiler, or another level of optimisation, gives these another value.
const UNSTABLE: [&str; 3] =
    ["__builtin_constant_p", "__builtin_object_size", "__builtin_dynamic_object_size"];

/// clang folds what is read through a constant pointer to one, although it may have been written.
const WRITABLE_LITERAL: &str = "a writable compound literal";

/// These may fail although the values are equal.
const WEAK_EXCHANGES: [&[u8]; 3] = [
    b"__c11_atomic_compare_exchange_weak",
    b"__atomic_compare_exchange",
    b"__atomic_compare_exchange_n",
];

const HANDLER_ATTRIBUTES: &str =
    "interrupt interrupt_handler signal isr exception_handler nmi_handler";
const EXPOSING_ATTRIBUTES: &str = "used retain section alias ifunc weak weakref symver naked \
    externally_visible noinit persistent address at target_clones";

#[derive(Default)]
pub struct Mentions {
    /// The declarations stay for [`Self::spread`], which needs them once the IR is known.
    text: Vec<u8>,
    declarations: Vec<Declaration>,
    /// Those that have a body or an initialiser for a name.
    by_name: FxHashMap<String, Vec<usize>>,
    /// Functions, each with what it holds.
    pub opaque: Vec<(String, String)>,
    pub exposed: BTreeSet<String>,
    pub handlers: BTreeSet<String>,
    /// What `#pragma weak` names.
    pub weakened: BTreeSet<String>,
    /// A pragma gives a section or the like to whatever follows it.
    pub exposes_all: bool,
}

/// Up to a semicolon, or to the end of a function.
#[derive(Default)]
struct Declaration {
    span: Span,
    names: BTreeSet<String>,
    /// The function that it defines.
    function: Option<String>,
    /// The builtin, or the kind of literal, that clang may have folded into it.
    unstable: Option<&'static str>,
}

impl Mentions {
    pub fn read(parsed: &Parsed, preprocessed: &Preprocessed) -> Self {
        let text = &preprocessed.text[..];
        let declarations = if preprocessed.is_cxx() {
            split_cxx(parsed, preprocessed)
        } else {
            split(parsed, text)
        };
        let mut this = Self { text: text.to_vec(), declarations, ..Self::default() };
        (0..this.declarations.len()).for_each(|at| this.scan(at, text));
        this.spread_instability();
        this.read_pragmas(text);
        this
    }

    fn scan(&mut self, at: usize, text: &[u8]) {
        let declaration = &mut self.declarations[at];
        let (mut depth, mut attribute_depth, mut previous) = (0, None, &b""[..]);
        let (mut is_exposed, mut is_handler, mut held) = (false, false, None);
        let (mut strings, mut is_definition) = (Vec::new(), declaration.function.is_some());
        for token in tokens::tokens(&text[declaration.span.clone()]) {
            depth += tokens::nesting(token[0]);
            match token {
                b"__attribute__" | b"__attribute" => {
                    attribute_depth = attribute_depth.or(Some(depth))
                }
                b"[" if previous == b"[" => attribute_depth = attribute_depth.or(Some(depth - 2)),
                b")" | b"]" => drop(attribute_depth.take_if(|outside| *outside >= depth)),
                b"=" => is_definition = true,
                [b'"', ..] => strings.push(token),
                _ if ASSEMBLY.contains(&token) => held = Some("inline assembly"),
                _ if token.starts_with(ANSWER_PREFIX.as_bytes()) => held = Some("inline assembly"),
                _ if WEAK_EXCHANGES.contains(&token) => {
                    held = held.or(Some("an exchange that may fail for no reason"))
                }
                _ if attribute_depth.is_some() && is_among(token, HANDLER_ATTRIBUTES) => {
                    is_handler = true
                }
                _ if attribute_depth.is_some() && is_among(token, EXPOSING_ATTRIBUTES) => {
                    is_exposed = true
                }
                _ => {
                    let builtin = UNSTABLE.into_iter().find(|it| it.as_bytes() == token);
                    declaration.unstable = declaration.unstable.or(builtin);
                }
            }
            previous = token;
        }
        match (&declaration.function, held) {
            (Some(function), Some(what)) => self.opaque.push((function.clone(), what.to_owned())),
            // An assembler label, or assembly at file scope.
            (None, Some(_)) => is_exposed = true,
            _ => {}
        }
        if is_exposed || is_handler {
            self.exposed.extend(declaration.names.iter().cloned());
            if declaration.function.is_none() {
                self.exposed.extend(words_of(strings.into_iter()));
            }
        }
        self.handlers.extend(declaration.names.iter().filter(|_| is_handler).cloned());
        for name in declaration.names.iter().filter(|_| is_definition) {
            self.by_name.entry(name.clone()).or_default().push(at);
        }
    }

    /// A constant, type or table that is made with an unstable builtin passes that on to its users.
    fn spread_instability(&mut self) {
        let mut tainted: FxHashMap<Vec<u8>, &str> = FxHashMap::default();
        // A tentative definition lets a use come ahead of the initialiser, so once is not enough.
        loop {
            let known = tainted.len();
            for declaration in &mut self.declarations {
                if declaration.unstable.is_none() && !tainted.is_empty() {
                    let mut words = tokens::tokens(&self.text[declaration.span.clone()]);
                    declaration.unstable = words.find_map(|word| tainted.get(word).copied());
                }
                if let (Some(builtin), None) = (declaration.unstable, &declaration.function) {
                    tainted.extend(
                        declaration.names.iter().map(|it| (it.clone().into_bytes(), builtin)),
                    );
                }
            }
            if tainted.len() == known {
                break;
            }
        }
        self.opaque.extend(self.declarations.iter().filter_map(|it| {
            let source = match it.unstable? {
                WRITABLE_LITERAL => WRITABLE_LITERAL.to_owned(),
                builtin => format!("`{builtin}`"),
            };
            Some((it.function.clone()?, format!("a value that comes from {source}")))
        }));
    }

    fn read_pragmas(&mut self, text: &[u8]) {
        let lines = text.split(|byte| *byte == b'\n');
        for pragma in lines.filter_map(|line| line.trim_ascii_start().strip_prefix(b"#pragma")) {
            let all = Vec::from_iter(tokens::tokens(pragma));
            let names = || words_of(all[1..].iter().copied());
            match all[..] {
                [b"weak", ..] => self.weakened.extend(names()),
                [b"redefine_extname", ..] => self.exposed.extend(names()),
                [b"interrupt" | b"interrupt_handler", ..] => self.handlers.extend(names()),
                [b"clang", b"section", ..] => self.exposes_all = true,
                [b"clang", b"attribute", ..] => {
                    self.exposes_all |= all.iter().any(|word| is_among(word, EXPOSING_ATTRIBUTES));
                }
                _ => {}
            }
        }
    }

    /// Whether a declaration of `name` has one of these tokens.
    pub fn has(&self, name: &str, words: &[&str]) -> bool {
        self.tokens_of(name).any(|token| words.iter().any(|word| word.as_bytes() == token))
    }

    /// `names`, and all that they mention. It goes on through those for which `passes_on` holds.
    pub fn spread(
        &self,
        names: Vec<String>,
        passes_on: impl Fn(&str) -> bool,
    ) -> FxHashSet<String> {
        let mut reached = FxHashSet::from_iter(names.iter().cloned());
        let mut pending = names;
        while let Some(name) = pending.pop() {
            for word in words_of(self.tokens_of(&name)) {
                if reached.insert(word.clone()) && passes_on(&word) {
                    pending.push(word);
                }
            }
        }
        reached
    }

    fn tokens_of(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        let positions = self.by_name.get(name).into_iter().flatten();
        positions.flat_map(|at| tokens::tokens(&self.text[self.declarations[*at].span.clone()]))
    }
}

fn split(parsed: &Parsed, text: &[u8]) -> Vec<Declaration> {
    let mut cursors = parsed.top_level();
    cursors.retain(|cursor| cursor.spot().file().is_some());
    let is_function = |it: &&Cursor| it.kind() == CXCursor_FunctionDecl && it.is_definition();
    let mut bodies = cursors.iter().filter(is_function).map(|it| it.span()).peekable();
    let (mut declarations, mut start) = (Vec::new(), 0);
    for token in tokens::outermost(text) {
        // The parameters of an old-style definition have semicolons too.
        let ends = match bodies.peek() {
            Some(body) if body.start <= token.start => {
                bodies.next_if(|it| it.end <= token.end).is_some()
            }
            _ => text[token.start] == b';',
        };
        if ends {
            declarations.push(Declaration { span: start..token.end, ..Declaration::default() });
            start = token.end;
        }
    }
    declarations.push(Declaration { span: start..text.len(), ..Declaration::default() });
    for cursor in &cursors {
        let offset = cursor.spot().offset();
        let at = declarations.partition_point(|it| it.span.end <= offset);
        let Some(declaration) = declarations.get_mut(at) else { continue };
        match cursor.kind() {
            CXCursor_FunctionDecl | CXCursor_VarDecl => {
                declaration.names.insert(cursor.name());
            }
            _ => add_names(*cursor, &mut declaration.names),
        }
        if is_constant_with_writable_literal(*cursor) {
            declaration.unstable = Some(WRITABLE_LITERAL);
        }
        if is_function(&cursor) {
            declaration.function = Some(cursor.name());
        }
    }
    declarations
}

/// Those of the project. A variable goes by its own name, which is how others mention it.
fn split_cxx(parsed: &Parsed, text: &Preprocessed) -> Vec<Declaration> {
    let functions = named_functions(parsed, |_| true).into_iter().map(|it| Declaration {
        span: it.cursor.span(),
        function: has_written_body(it.cursor, text).then(|| it.name.clone()),
        names: [it.name].into(),
        unstable: None,
    });
    let is_other = |it: &Cursor| {
        !it.is_function()
            && !it.is_class()
            && (!is_namespace(*it) || it.children().iter().all(|it| !it.is_declaration()))
    };
    let others = project_declarations(parsed).into_iter().filter(is_other).map(|cursor| {
        let mut names = BTreeSet::from([cursor.name()]);
        add_names(cursor, &mut names);
        Declaration { span: cursor.span(), names, ..Declaration::default() }
    });
    functions.chain(others).filter(|it| text.text.get(it.span.clone()).is_some()).collect()
}

fn is_constant_with_writable_literal(declaration: Cursor) -> bool {
    let mut is_found = false;
    if declaration.kind() == CXCursor_VarDecl && declaration.ty().is_const() {
        walk(declaration, |part| {
            is_found |= part.kind() == CXCursor_CompoundLiteralExpr && !part.ty().is_const();
            !is_found
        });
    }
    is_found
}

fn is_among(attribute: &[u8], names: &str) -> bool {
    let plain = str::from_utf8(attribute).unwrap_or_default().trim_matches('_');
    names.split_whitespace().any(|name| name == plain)
}

/// The identifiers among these tokens, and those within their strings, which are joined as C does.
fn words_of<'a>(all: impl Iterator<Item = &'a [u8]>) -> BTreeSet<String> {
    let (mut apart, mut joined) = (String::new(), String::new());
    for token in all {
        let text = String::from_utf8_lossy(token).replace("\\n", " ").replace("\\t", " ");
        joined += if token[0] == b'"' { text.trim_matches('"') } else { " " };
        apart.extend([&text, " "]);
    }
    let is_gap = |it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && it != '_';
    // `$` may be part of a name, and in assembly it also marks an address.
    let words = [&apart, &joined]
        .into_iter()
        .flat_map(|text| text.split(is_gap).chain(text.split(move |it| it != '$' && is_gap(it))));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
