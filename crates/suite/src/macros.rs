//! The macros that are in force after the unit, where the tests begin.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Macro {
    Object,
    Function,
    /// It is defined, but has had another meaning before.
    Redefined,
    Undefined,
}

#[derive(Debug, Default)]
pub(crate) struct Macros(HashMap<String, Macro>);

impl Macros {
    /// Reads the output of `clang -E -dD`.
    pub fn read(preprocessed: &str) -> Self {
        let mut macros = HashMap::new();
        for line in preprocessed.lines() {
            if let Some(name) = line.strip_prefix("#undef ") {
                macros.entry(name.trim().to_owned()).and_modify(|old| *old = Macro::Undefined);
            } else if let Some(definition) = line.strip_prefix("#define ") {
                let end = definition.find([' ', '(']).unwrap_or(definition.len());
                let (name, rest) = definition.split_at(end);
                let state = match macros.get(name) {
                    _ if rest.starts_with('(') => Macro::Function,
                    None | Some(Macro::Object) => Macro::Object,
                    Some(_) => Macro::Redefined,
                };
                macros.insert(name.to_owned(), state);
            }
        }
        Self(macros)
    }

    pub fn get(&self, name: &str) -> Option<Macro> {
        self.0.get(name).copied()
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.get(name).is_some_and(|state| state != Macro::Undefined)
    }
}
