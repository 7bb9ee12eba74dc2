//! What a module defines for others, and what its code refers to.

use std::collections::HashSet;

use chaski_ir::{Kind, Linkage, Module, Symbol};

pub(crate) const MAIN: &str = "main";

/// A function or a variable that other files can refer to.
pub(crate) struct Export<'a> {
    pub name: &'a str,
    pub symbol: Symbol,
    pub is_weak: bool,
}

pub(crate) fn exports(module: &Module) -> impl Iterator<Item = Export<'_>> {
    let functions = module.functions.indices().map(Symbol::Function);
    let symbols = functions.chain(module.data.indices().map(Symbol::Data));
    let aliases = module.aliases.iter().map(|(name, symbol)| (name.as_str(), *symbol));
    let own = symbols.filter_map(|symbol| match definition(module, symbol)? {
        Linkage::Internal => None,
        linkage => Some(Export {
            name: module.name(symbol),
            symbol,
            is_weak: linkage != Linkage::External,
        }),
    });
    own.chain(aliases.map(|(name, symbol)| Export { name, symbol, is_weak: true }))
}

/// The linkage of a symbol, if the module defines it.
pub(crate) fn definition(module: &Module, symbol: Symbol) -> Option<Linkage> {
    match symbol {
        Symbol::Function(id) => {
            module.functions[id].is_defined().then(|| module.functions[id].linkage)
        }
        Symbol::Data(id) => module.data[id].is_defined().then(|| module.data[id].linkage),
    }
}

/// What runs before and after `main`.
pub(crate) fn hooks(module: &Module) -> impl Iterator<Item = Symbol> {
    module.constructors.iter().chain(&module.destructors).copied().map(Symbol::Function)
}

/// The functions that other code may have stored in the variables among `reached`: those whose
/// address is taken, other than to call them, by a function that mentions such a variable.
pub(crate) fn stored_in(module: &Module, reached: &[Symbol]) -> Vec<Symbol> {
    let is_variable =
        |symbol: &&Symbol| matches!(symbol, Symbol::Data(id) if !module.data[*id].is_constant);
    let variables: HashSet<_> = reached.iter().filter(is_variable).collect();
    let mut stored = Vec::new();
    for (id, function) in module.functions.iter_enumerated() {
        let mut mentioned = module.referents(Symbol::Function(id));
        if mentioned.iter().any(|symbol| variables.contains(symbol)) {
            let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
            let called =
                Vec::from_iter(instructions.filter_map(|instruction| match instruction.kind {
                    Kind::Call { callee, .. } => function.values[callee].constant?.symbol(),
                    _ => None,
                }));
            mentioned
                .retain(|symbol| matches!(symbol, Symbol::Function(_)) && !called.contains(symbol));
            stored.extend(mentioned);
        }
    }
    stored
}
