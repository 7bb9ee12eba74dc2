//! Brings the types that a user names into the type table, whether or not the code uses them.

use chaski_model::types::TypeId;
use clang_sys::*;
use rustc_hash::FxHashMap;

use super::{Direction, Effect, Fact, NameKind, Owner};
use crate::libclang::Parsed;
use crate::syntax::walk;
use crate::unit::TypeTable;
use crate::{Source, Toolchain, tokens};

const BUILTIN_WORDS: &str = "char short int long signed unsigned float double _Bool void const *";

/// Types such as `unsigned int`, which no declaration names. Each has a typedef parsed for it.
pub struct BuiltinTypes(Vec<(String, Parsed)>);

pub struct NamedTypes(FxHashMap<String, TypeId>);

impl BuiltinTypes {
    pub fn parse(toolchain: &Toolchain, source: &Source, directions: &[Direction]) -> Self {
        let is_builtin = |word: &str| BUILTIN_WORDS.split(' ').any(|known| known == word);
        let parsed = names(directions).into_iter().filter_map(|name| {
            let text = name.split(' ').all(is_builtin).then(|| format!("typedef {name} t;"))?;
            let flags = source.preprocessed_flags();
            Some((name, Parsed::text(toolchain, &source.directory, &flags, text.as_bytes())?))
        });
        Self(parsed.collect())
    }
}

impl NamedTypes {
    pub fn intern<'a>(
        directions: &[Direction],
        parsed: &'a Parsed,
        builtin: &'a BuiltinTypes,
        types: &mut TypeTable<'a>,
    ) -> Self {
        let wanted = names(directions);
        let mut found = FxHashMap::default();
        for declaration in if wanted.is_empty() { Vec::new() } else { parsed.top_level() } {
            walk(declaration, |cursor| {
                let keyword = match cursor.kind() {
                    CXCursor_StructDecl => "struct ",
                    CXCursor_UnionDecl => "union ",
                    CXCursor_EnumDecl => "enum ",
                    CXCursor_TypedefDecl => "",
                    _ => return false,
                };
                let name = format!("{keyword}{}", cursor.name());
                if wanted.contains(&name) {
                    found.insert(name, types.intern(cursor.ty()));
                }
                true
            });
        }
        for (name, parsed) in &builtin.0 {
            let typedef = parsed.top_level().pop();
            found.extend(typedef.map(|it| (name.clone(), types.intern(it.aliased_type()))));
        }
        Self(found)
    }

    pub fn get(&self, name: &str) -> Result<TypeId, Effect> {
        self.0.get(&spaced(name)).copied().ok_or_else(|| Effect::absent(NameKind::Type, name))
    }
}

fn names(directions: &[Direction]) -> Vec<String> {
    let named = directions.iter().filter_map(|direction| match direction {
        Direction::Exists(Owner::Type(name))
        | Direction::Member { fact: Fact::PointsTo(name), .. } => Some(spaced(name)),
        _ => None,
    });
    std::collections::BTreeSet::from_iter(named).into_iter().collect()
}

/// With one space between tokens.
fn spaced(name: &str) -> String {
    let words: Vec<_> = tokens::tokens(name.as_bytes()).collect();
    String::from_utf8_lossy(&words.join(&b' ')).into_owned()
}
