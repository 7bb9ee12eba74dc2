//! The unique names of C++ functions: qualified, and with their parameters if they are overloaded.

use clang_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::project_declarations;
use crate::libclang::{Cursor, Parsed, Type};
use crate::tokens::is_identifier;

/// The source and its preprocessed text give the same names.
pub struct Names {
    /// By [`Cursor::identity`], what follows the qualified name of each function of the project.
    suffixes: FxHashMap<usize, String>,
    /// Those that another of their name may be chosen for, given as many arguments.
    rivalled: FxHashSet<usize>,
}

impl Names {
    pub fn new(parsed: &Parsed) -> Self {
        let mut overloads: FxHashMap<String, Vec<Cursor>> = FxHashMap::default();
        for function in project_declarations(parsed).into_iter().filter(|it| it.is_function()) {
            let known = overloads.entry(qualified_name(function)).or_default();
            if known.iter().all(|other| other.identity() != function.identity()) {
                known.push(function);
            }
        }
        let (mut suffixes, mut rivalled) = (FxHashMap::default(), FxHashSet::default());
        for functions in overloads.values() {
            let mut counts: FxHashMap<String, u32> = FxHashMap::default();
            for &function in functions {
                let mut suffix = if functions.len() > 1 { signature(function) } else { "".into() };
                // Templates may differ in nothing but their constraints.
                let count = counts.entry(suffix.clone()).and_modify(|n| *n += 1).or_insert(1);
                if *count > 1 {
                    suffix += &format!(" #{count}");
                }
                suffixes.insert(function.identity(), suffix);
                let mut others = functions.iter().filter(|it| it.identity() != function.identity());
                rivalled
                    .extend(others.any(|it| is_rival(*it, function)).then(|| function.identity()));
            }
        }
        Self { suffixes, rivalled }
    }

    pub fn is_overloaded(&self, function: Cursor) -> bool {
        let identity = function.pattern().unwrap_or(function).identity();
        self.rivalled.contains(&identity) || !self.suffixes.contains_key(&identity)
    }

    /// That of any declaration of a function, a variable or a field.
    pub fn of(&self, declaration: Cursor) -> String {
        let name = qualified_name(declaration);
        if !declaration.is_function() {
            return name;
        }
        let suffix = |cursor: Cursor| self.suffixes.get(&cursor.identity());
        let is_alone = || match declaration.pattern() {
            Some(pattern) => suffix(pattern).is_some_and(String::is_empty),
            None => has_c_linkage(declaration),
        };
        match suffix(declaration) {
            Some(suffix) => name + suffix,
            None if is_alone() => name,
            None => name + &signature(declaration),
        }
    }
}

fn is_rival(other: Cursor, function: Cursor) -> bool {
    let (theirs, ours) = (other.first_declaration().parameters(), function.parameters());
    if other.is_copy_constructor() || other.is_move_constructor() {
        return matches!(&ours[..], [only] if only.ty().target().is_record());
    }
    let has_default = |parameter: &Cursor| parameter.children().iter().any(|it| it.is_expression());
    let is_open = other.kind() == CXCursor_FunctionTemplate || other.ty().canonical().is_variadic();
    is_open || theirs.len() == ours.len() || theirs.get(ours.len()).is_some_and(has_default)
}

/// Unnamed namespaces are left out. A template goes without parameters, an instance with arguments.
pub fn qualified_name(declaration: Cursor) -> String {
    let scopes = std::iter::successors(Some(declaration), |inner| inner.scope());
    let mut parts = Vec::from_iter(scopes.map(own_name).filter(|name| !name.is_empty()));
    parts.reverse();
    parts.join("::").replace("(anonymous namespace)::", "")
}

/// A type as code at the end of the unit can write it.
pub fn spelling(ty: Type) -> String {
    const SHORTER: [(&str, &str); 4] = [
        ("(anonymous namespace)::", ""),
        ("std::__cxx11::", "std::"),
        ("std::basic_string<char>", "std::string"),
        ("std::basic_string_view<char>", "std::string_view"),
    ];
    SHORTER.iter().fold(ty.canonical().spelling(), |text, (long, short)| text.replace(long, short))
}

fn own_name(declaration: Cursor) -> String {
    let name = declaration.name();
    let class_name = || declaration.scope().map(Cursor::name).filter(|it| is_word(it));
    match declaration.instance_kind() {
        CXCursor_Constructor => class_name().unwrap_or_else(|| "(unnamed)".to_owned()),
        CXCursor_Destructor => format!("~{}", class_name().unwrap_or_default()),
        CXCursor_ConversionFunction => {
            format!("operator {}", declaration.first_declaration().ty().result().spelling())
        }
        CXCursor_LinkageSpec | CXCursor_UnexposedDecl => String::new(),
        // clang calls these after their file and line.
        _ if declaration.is_class() && !is_word(&name) => "(unnamed)".to_owned(),
        CXCursor_Namespace if !is_word(&name) => String::new(),
        _ if declaration.is_class() && declaration.kind() != CXCursor_ClassTemplate => {
            declaration.display_name().replace("std::basic_string<char>", "std::string")
        }
        CXCursor_FunctionDecl => match &declaration.template_argument_spellings()[..] {
            [] => name,
            arguments => format!("{name}<{}>", arguments.join(", ")),
        },
        _ => name,
    }
}

/// As the first declaration writes it.
fn signature(function: Cursor) -> String {
    let ty = function.first_declaration().ty();
    let mut parameters = Vec::from_iter(ty.parameters().into_iter().map(|it| it.spelling()));
    parameters.extend(ty.canonical().is_variadic().then(|| "...".to_owned()));
    let constness = if function.is_const_method() { " const" } else { "" };
    let text = format!("({}){constness} {}", parameters.join(", "), ty.reference_qualifier());
    text.trim_end().replace("(anonymous namespace)::", "")
}

fn has_c_linkage(function: Cursor) -> bool {
    function.kind() == CXCursor_FunctionDecl && !function.mangled_name().starts_with("_Z")
}

fn is_word(name: &str) -> bool {
    is_identifier(name.as_bytes())
}
