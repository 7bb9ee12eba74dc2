//! What the symbols of C++ tell.

use std::borrow::Cow;

use cpp_demangle::DemangleOptions;

use crate::{Module, Symbol};

/// A symbol as its source would write it, without parameters.
pub fn readable(symbol: &str) -> Cow<'_, str> {
    let options = DemangleOptions::new().no_params().no_return_type();
    let parsed = is_mangled(symbol).then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    let name = parsed.and_then(|it| it.demangle_with_options(&options).ok());
    name.map_or(symbol.into(), |it| it.replace("(anonymous namespace)::", "").into())
}

pub fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with("_Z")
}

/// Whether a function, a variable, a virtual table or a type's description is in the namespaces of
/// the standard library.
pub fn is_of_standard_library(symbol: &str) -> bool {
    let Some(rest) = symbol.strip_prefix("_Z") else { return false };
    let rest = ["TV", "TI", "TS", "TT"].iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest);
    let scope = rest.trim_start_matches(['Z', 'N', 'K', 'R', 'O']);
    ["St", "Sa", "Sb", "Ss", "Si", "So", "Sd", "9__gnu_cxx", "10__cxxabiv1"]
        .iter()
        .any(|start| scope.starts_with(start))
}

/// Whether it is the destructor of a whole object or of a base.
pub fn is_destructor(symbol: &str) -> bool {
    (symbol.ends_with("D1Ev") || symbol.ends_with("D2Ev"))
        && readable(symbol).rsplit("::").next().is_some_and(|own| own.starts_with('~'))
}

impl Module {
    /// Those that the user's classes have.
    pub fn virtual_tables(&self) -> impl Iterator<Item = Symbol> {
        let is_table = |name: &str| name.starts_with("_ZTV") && !is_of_standard_library(name);
        self.data
            .iter_enumerated()
            .filter(move |(_, it)| is_table(&it.name))
            .map(|(id, _)| Symbol::Data(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_are_read() {
        assert_eq!(readable("_ZNK3geo5Shape4areaEv"), "geo::Shape::area");
        assert_eq!(readable("plain"), "plain");
        assert!(is_destructor("_ZN5ValveD2Ev") && !is_destructor("_ZN5Valve4LED2Ev"));
        assert!(
            ["_ZNKSt6vectorIiSaIiEE4sizeEv", "_ZTISt9exception"].map(is_of_standard_library)
                == [true; 2]
        );
        assert!(!is_of_standard_library("_ZN5Stack4pushEi"));
    }
}
