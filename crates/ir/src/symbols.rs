//! Finding functions and data by name, and what a module still lacks.

use rustc_hash::FxHashSet;

use crate::{Constant, Contents, Data, DataId, FuncId, Function, Linkage, Module, Origin, Symbol};

/// What functions and data have in common.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub origin: Origin,
    pub is_defined: bool,
}

impl Function {
    /// A function with no body yet.
    pub fn declared(name: String, linkage: Linkage, origin: Origin, variadic: bool) -> Self {
        let (values, blocks) = Default::default();
        Self { name, linkage, origin, variadic, values, blocks }
    }
}

impl Data {
    pub fn is_defined(&self) -> bool {
        !matches!(self.contents, Contents::Declared)
    }

    pub fn relocations(&self) -> &[(u64, Constant)] {
        match &self.contents {
            Contents::Defined { relocations, .. } => relocations,
            Contents::Declared | Contents::Unsupported(_) => &[],
        }
    }
}

impl Module {
    pub fn name(&self, symbol: Symbol) -> &str {
        self.header(symbol).name
    }

    /// The function with this name or alias: the unit's own if it has one, else an external one.
    pub fn function_named(&self, name: &str) -> Option<FuncId> {
        self.best_named(name, |symbol| match symbol {
            Symbol::Function(id) => Some(id),
            Symbol::Data(_) => None,
        })
    }

    /// The data with this name or alias: the unit's own if it has any, else external data.
    pub fn data_named(&self, name: &str) -> Option<DataId> {
        self.best_named(name, |symbol| match symbol {
            Symbol::Data(id) => Some(id),
            Symbol::Function(_) => None,
        })
    }

    /// The names that code or data refers to, but that nothing defines.
    pub fn undefined_symbols(&self) -> Vec<&str> {
        let values = self.functions.iter().flat_map(|function| &function.values);
        let relocations = self.data.iter().flat_map(Data::relocations);
        let referred_to: FxHashSet<Symbol> = values
            .filter_map(|value| value.constant)
            .chain(relocations.map(|&(_, constant)| constant))
            .filter_map(|constant| match constant {
                Constant::Address { symbol, .. } => Some(symbol),
                Constant::Bits(_) | Constant::Undefined => None,
            })
            .collect();
        self.symbols()
            .filter(|symbol| !self.header(*symbol).is_defined && referred_to.contains(symbol))
            .map(|symbol| self.name(symbol))
            .collect()
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        let functions = self.functions.indices().map(Symbol::Function);
        functions.chain(self.data.indices().map(Symbol::Data))
    }

    pub(crate) fn header(&self, symbol: Symbol) -> Header<'_> {
        match symbol {
            Symbol::Function(id) => {
                let function @ &Function { ref name, linkage, origin, .. } = &self.functions[id];
                Header { name, linkage, origin, is_defined: function.is_defined() }
            }
            Symbol::Data(id) => {
                let data @ &Data { ref name, linkage, origin, .. } = &self.data[id];
                Header { name, linkage, origin, is_defined: data.is_defined() }
            }
        }
    }

    fn best_named<T>(&self, name: &str, select: impl Fn(Symbol) -> Option<T>) -> Option<T> {
        let aliased = self.aliases.iter().filter(|(alias, _)| alias == name).map(|alias| alias.1);
        self.symbols()
            .filter(|&symbol| self.name(symbol) == name)
            .chain(aliased)
            .filter(|&symbol| select(symbol).is_some())
            .min_by_key(|&symbol| {
                let Header { origin, linkage, is_defined, .. } = self.header(symbol);
                (origin != Origin::Unit || !is_defined, linkage == Linkage::Internal, !is_defined)
            })
            .and_then(select)
    }
}
