//! Which functions and variables mention which.

use std::collections::HashSet;

use crate::{Constant, Module, Symbol};

impl Constant {
    pub fn symbol(self) -> Option<Symbol> {
        match self {
            Self::Address { symbol, .. } => Some(symbol),
            _ => None,
        }
    }
}

impl Module {
    /// What one function or variable mentions.
    pub fn referents(&self, symbol: Symbol) -> Vec<Symbol> {
        let constants: Vec<_> = match symbol {
            Symbol::Function(id) => {
                self.functions[id].values.iter().filter_map(|it| it.constant).collect()
            }
            Symbol::Data(id) => self.data[id].relocations().iter().map(|entry| entry.1).collect(),
        };
        constants.into_iter().filter_map(Constant::symbol).collect()
    }

    /// The roots, and what they refer to directly or by way of code and data, in a fixed order.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Symbol>) -> Vec<Symbol> {
        let (mut pending, mut seen, mut reached) =
            (Vec::from_iter(roots), HashSet::new(), Vec::new());
        while let Some(symbol) = pending.pop() {
            if seen.insert(symbol) {
                reached.push(symbol);
                pending.extend(self.referents(symbol));
            }
        }
        reached
    }
}
