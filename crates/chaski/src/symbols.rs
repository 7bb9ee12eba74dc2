//! What a module defines for others, and what its code refers to.

use std::collections::HashSet;

use chaski_ir::{Constant, Kind, Linkage, Module, Symbol};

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
        linkage => {
            Some(Export { name: module.name(symbol), symbol, is_weak: linkage == Linkage::Weak })
        }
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

/// What one function or variable mentions.
pub(crate) fn referents(module: &Module, symbol: Symbol) -> Vec<Symbol> {
    let constants: Vec<_> = match symbol {
        Symbol::Function(id) => {
            module.functions[id].values.iter().filter_map(|it| it.constant).collect()
        }
        Symbol::Data(id) => module.data[id].relocations().iter().map(|entry| entry.1).collect(),
    };
    constants.into_iter().filter_map(address).collect()
}

/// The roots, and what they refer to directly or by way of code and data, in a fixed order.
pub(crate) fn reachable(module: &Module, roots: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
    let (mut pending, mut seen, mut reached) = (Vec::from_iter(roots), HashSet::new(), Vec::new());
    while let Some(symbol) = pending.pop() {
        if seen.insert(symbol) {
            reached.push(symbol);
            pending.extend(referents(module, symbol));
        }
    }
    reached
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
        let mut mentioned = referents(module, Symbol::Function(id));
        if mentioned.iter().any(|symbol| variables.contains(symbol)) {
            let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
            let called =
                Vec::from_iter(instructions.filter_map(|instruction| match instruction.kind {
                    Kind::Call { callee, .. } => address(function.values[callee].constant?),
                    _ => None,
                }));
            mentioned
                .retain(|symbol| matches!(symbol, Symbol::Function(_)) && !called.contains(symbol));
            stored.extend(mentioned);
        }
    }
    stored
}

fn address(constant: Constant) -> Option<Symbol> {
    match constant {
        Constant::Address { symbol, .. } => Some(symbol),
        _ => None,
    }
}
