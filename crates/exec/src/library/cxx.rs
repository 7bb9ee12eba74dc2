//! The model of the C++ runtime: what the compiler calls for exceptions, casts and static objects, and
//! the little of libstdc++ that is not in its headers. The rest of that is interpreted as it is.

use chaski_ir::mangling;

use super::text_of;

macro_rules! models {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../models/cxx/", $name))),*) };
}

const RUNTIME: &str = models!("types.c", "exceptions.c", "lifetimes.c");
/// Each is taken if an undefined symbol has one of these in it.
const OTHERS: [(&str, &[&str]); 2] = [
    (
        models!("containers.c"),
        &["_Rb_tree_", "_List_node_base", "_Prime_rehash_policy", "_Hash_bytes"],
    ),
    (models!("streams.c"), &["_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"]),
];

/// Whether only C++ has a symbol like this.
pub(crate) fn is_cxx_symbol(name: &str) -> bool {
    mangling::is_mangled(name)
        || name.starts_with("__cxa_")
        || matches!(name, "__dynamic_cast" | "__chaski_exception")
}

/// Whether the shared library of C++, or the linker, defines it. A user's symbol has a name in it, and
/// so that name's length.
pub(crate) fn is_of_runtime(symbol: &str) -> bool {
    [
        "_Znw",
        "_Zna",
        "_Zdl",
        "_Zda",
        "__cxa_",
        "__gxx_",
        "__dso_handle",
        "__dynamic_cast",
        "_Unwind_",
    ]
    .iter()
    .any(|it| symbol.starts_with(it))
        || mangling::is_of_standard_library(symbol)
        || mangling::is_mangled(symbol) && !symbol.contains(|it: char| it.is_ascii_digit())
}

/// One C text with the models for code that lacks these symbols, if it is C++. It may need models of
/// the C library in turn.
pub fn cxx_source_for(undefined: &[&str]) -> Option<String> {
    let is_wanted =
        |signs: &[&str]| undefined.iter().any(|name| signs.iter().any(|it| name.contains(it)));
    let others = OTHERS.iter().filter(|(_, signs)| is_wanted(signs)).map(|(text, _)| *text);
    let texts = [text_of("primitives.h"), RUNTIME].into_iter().chain(others);
    undefined.iter().any(|name| is_cxx_symbol(name)).then(|| texts.collect())
}

/// What to say of a symbol of C++ that nothing defines.
pub(crate) fn lacking(symbol: &str) -> String {
    let name = mangling::readable(symbol).replace("std::__cxx11::", "std::");
    match is_of_runtime(symbol) {
        true => format!("`{name}` of the C++ library"),
        false => format!("`{name}`, which no linked file defines"),
    }
}
