//! Picks, from all that a unit and its headers declare, the functions and variables that matter.

use std::collections::BTreeSet;

use chaski_model::types::Home;
use clang_sys::*;
use rustc_hash::FxHashMap;

use super::attributes::has_attribute;
use crate::libclang::{Cursor, Parsed};
use crate::preprocessed::Preprocessed;
use crate::syntax::walk;
use crate::tokens::{is_identifier, tokens};

/// The compiler's own, which have neither an address nor a symbol.
const BUILTIN_PREFIXES: [&str; 4] = ["__builtin_", "__sync_", "__atomic_", "__c11_atomic_"];

/// A function or a variable with linkage.
pub struct Entity<'a> {
    pub name: String,
    /// Those at file scope or, if there are none, the one that is referred to.
    pub declarations: Vec<Cursor<'a>>,
    pub is_at_file_scope: bool,
}

pub struct Declarations<'a> {
    /// In the order of their first declaration.
    pub functions: Vec<Entity<'a>>,
    pub variables: Vec<Entity<'a>>,
    /// All that the project declares at file scope.
    pub names: BTreeSet<String>,
}

#[derive(Default)]
struct Entities<'a> {
    all: Vec<Entity<'a>>,
    positions: FxHashMap<String, usize>,
}

impl<'a> Entity<'a> {
    /// A tentative one too.
    pub fn definition(&self) -> Option<Cursor<'a>> {
        let is_tentative =
            |cursor: &Cursor| cursor.kind() == CXCursor_VarDecl && !cursor.is_declared_extern();
        let all = || self.declarations.iter().copied();
        all().find(|cursor| cursor.is_definition()).or_else(|| all().rfind(is_tentative))
    }

    /// The declaration that knows the most, since each inherits from those before it.
    pub fn latest(&self) -> Cursor<'a> {
        self.declarations[self.declarations.len() - 1]
    }

    pub fn home(&self, text: &Preprocessed) -> Home {
        let homes = || self.declarations.iter().map(|cursor| text.home(*cursor));
        let declared = [Home::SystemHeader, Home::Header]
            .into_iter()
            .find(|home| homes().any(|at| at == *home));
        self.definition().map(|cursor| text.home(cursor)).or(declared).unwrap_or(Home::Source)
    }

    fn is_function(&self) -> bool {
        self.latest().kind() == CXCursor_FunctionDecl
    }

    /// Whether it matters even if nothing refers to it.
    fn is_root(&self, text: &Preprocessed) -> bool {
        let is_in = |code: &str| tokens(code.as_bytes()).any(|word| word == self.name.as_bytes());
        match self.home(text) {
            _ if text.labels.iter().any(|label| is_in(&label.code)) => true,
            Home::SystemHeader => false,
            Home::Header if self.is_function() => true,
            _ => self.definition().is_some() || has_attribute(text, self.latest(), "alias"),
        }
    }
}

impl<'a> Entities<'a> {
    fn declare(&mut self, cursor: Cursor<'a>, is_at_file_scope: bool) -> usize {
        let position = *self.positions.entry(cursor.name()).or_insert_with_key(|name| {
            self.all.push(Entity {
                name: name.clone(),
                declarations: Vec::new(),
                is_at_file_scope,
            });
            self.all.len() - 1
        });
        let declarations = &mut self.all[position].declarations;
        if is_at_file_scope || declarations.is_empty() {
            declarations.push(cursor);
        }
        position
    }

    /// The positions of the roots, and of all that they refer to in turn.
    fn reachable(&mut self, text: &Preprocessed) -> BTreeSet<usize> {
        let mut pending =
            Vec::from_iter((0..self.all.len()).filter(|at| self.all[*at].is_root(text)));
        let mut reached = BTreeSet::from_iter(pending.iter().copied());
        while let Some(position) = pending.pop() {
            let Some(definition) = self.all[position].definition() else { continue };
            walk(definition, |cursor| {
                if cursor.kind() == CXCursor_DeclRefExpr
                    && let Some(target) = cursor.referenced().filter(|target| is_entity(*target))
                {
                    let target = self.declare(target, false);
                    pending.extend(reached.insert(target).then_some(target));
                }
                true
            });
        }
        reached
    }
}

impl<'a> Declarations<'a> {
    pub fn read(parsed: &'a Parsed, text: &Preprocessed) -> Self {
        let mut entities = Entities::default();
        let mut names = BTreeSet::from_iter(text.macros.project_names());
        for cursor in parsed.top_level() {
            if is_entity(cursor) {
                entities.declare(cursor, true);
            }
            if text.home(cursor) != Home::SystemHeader {
                add_names(cursor, &mut names);
            }
        }
        let reached = entities.reachable(text);
        let listed = entities.all.into_iter().enumerate().filter_map(|(position, entity)| {
            let is_builtin = BUILTIN_PREFIXES.iter().any(|prefix| entity.name.starts_with(prefix));
            (reached.contains(&position) && (entity.is_at_file_scope || !is_builtin))
                .then_some(entity)
        });
        let (functions, variables): (Vec<_>, Vec<_>) = listed.partition(Entity::is_function);
        let undeclared =
            functions.iter().chain(&variables).filter(|entity| !entity.is_at_file_scope);
        names.extend(undeclared.map(|entity| entity.name.clone()));
        Self { functions, variables, names }
    }
}

pub fn is_entity(cursor: Cursor) -> bool {
    matches!(cursor.kind(), CXCursor_FunctionDecl | CXCursor_VarDecl)
        && cursor.linkage() != CXLinkage_NoLinkage
}

/// Tags and enumerators are at file scope even if they are declared within a struct.
pub fn add_names(declaration: Cursor, names: &mut BTreeSet<String>) {
    walk(declaration, |cursor| {
        let is_tag = cursor.is_class() || cursor.kind() == CXCursor_EnumDecl;
        let is_ordinary = matches!(
            cursor.kind(),
            CXCursor_FunctionDecl
                | CXCursor_VarDecl
                | CXCursor_TypedefDecl
                | CXCursor_EnumConstantDecl
                | CXCursor_TypeAliasDecl
                | CXCursor_TypeAliasTemplateDecl
                | CXCursor_FunctionTemplate
                | CXCursor_Namespace
        );
        if is_tag || is_ordinary {
            names.extend(Some(cursor.name()).filter(|name| is_identifier(name.as_bytes())));
        }
        is_tag
    });
}
