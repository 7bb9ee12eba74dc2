//! What the program lacks, and a test must supply or can make fail.

use chaski_ir::{Contents, DataId, FuncId, Function, Linkage, Module, Origin, Symbol};
use chaski_model::unit::{FunctionId, GlobalId};

use super::{Callee, Program, SCAFFOLDING_PREFIX};
use crate::library;

/// The functions whose failure a written test can script.
const FALLIBLE: [&str; 6] = ["malloc", "calloc", "realloc", "aligned_alloc", "strdup", "strndup"];

impl Program {
    /// The symbols that the program itself, and not just a thunk, refers to.
    fn used_symbols(&self) -> Vec<Symbol> {
        let functions = self.module.functions.iter_enumerated();
        let real = functions.filter(|(_, function)| !function.name.starts_with(SCAFFOLDING_PREFIX));
        let mut used: Vec<Symbol> =
            real.flat_map(|(id, _)| &self.references.functions[id].symbols).copied().collect();
        let data = self
            .module
            .data
            .iter_enumerated()
            .filter(|(_, data)| !data.name.starts_with(SCAFFOLDING_PREFIX));
        used.extend(data.flat_map(|(id, _)| &self.references.data[id]));
        used.sort_by_key(|symbol| match symbol {
            Symbol::Function(id) => (0, id.raw()),
            Symbol::Data(id) => (1, id.raw()),
        });
        used.dedup();
        used
    }

    /// The functions that tests must define: they have no definition and no model, or are seams.
    pub fn stubbed(&self) -> Vec<FunctionId> {
        let is_needed = |it: &Function| it.linkage != Linkage::Weak || it.is_seam();
        let stub = |symbol| match symbol {
            Symbol::Function(id) if is_needed(&self.module.functions[id]) => {
                match self.callees[id] {
                    Callee::Stub(function) => Some(function),
                    _ => None,
                }
            }
            _ => None,
        };
        // A test may point to a seam that the code never names.
        let mut used = self.used_symbols();
        let seams = self.module.functions.iter_enumerated().filter(|(_, it)| it.is_seam());
        let unused = seams.map(|(id, _)| Symbol::Function(id)).filter(|it| !used.contains(it));
        used.extend(Vec::from_iter(unused));
        used.into_iter().filter_map(stub).collect()
    }

    pub fn undefined_globals(&self) -> Vec<GlobalId> {
        self.storage.indices().filter(|global| self.is_undefined_global(*global)).collect()
    }

    pub fn is_undefined_global(&self, global: GlobalId) -> bool {
        self.storage[global].is_some_and(|data| self.is_undefined(data))
    }

    pub fn is_stub(&self, function: FuncId) -> bool {
        matches!(self.callees[function], Callee::Stub(_))
    }

    pub(super) fn is_undefined(&self, data: DataId) -> bool {
        let data = &self.module.data[data];
        matches!(data.contents, Contents::Declared) && data.linkage != Linkage::Weak
    }

    /// The undefined symbols that only linked code refers to.
    pub fn foreign_symbols(&self) -> Vec<String> {
        let foreign = |symbol| match symbol {
            Symbol::Function(id) if matches!(self.callees[id], Callee::Missing) => {
                Some(self.module.functions[id].name.clone())
            }
            Symbol::Data(id)
                if self.is_undefined(id) && !self.storage.iter().any(|data| *data == Some(id)) =>
            {
                Some(self.module.data[id].name.clone())
            }
            _ => None,
        };
        let mut names = Vec::from_iter(self.used_symbols().into_iter().filter_map(foreign));
        names.retain(|name| {
            !name.starts_with(SCAFFOLDING_PREFIX) && !library::cxx::is_of_runtime(name)
        });
        let descriptions = self
            .unit
            .cxx
            .iter()
            .flat_map(|it| it.classes.values())
            .flat_map(|it| &it.foreign_description);
        let is_lacking = |name: &&String| {
            !names.contains(name)
                && !self.module.data.iter().any(|it| it.name == **name && it.is_defined())
        };
        names.extend(Vec::from_iter(descriptions.filter(is_lacking).cloned()));
        names
    }

    /// Whether a test file may take over the allocator's symbols, to reach linked code's calls.
    pub fn linked_allocations_can_fail(&self) -> bool {
        self.linked_allocations_can_fail
    }

    /// Whether a test can make this call of the library fail.
    pub(crate) fn is_fallible(&self, caller: Origin, callee: &str) -> bool {
        // The macro that would divert them does not survive `<cstdlib>`.
        let is_diverted = caller == Origin::Unit && self.unit.cxx.is_none();
        (is_diverted || self.linked_allocations_can_fail)
            && FALLIBLE.contains(&callee)
            && !self.unit.hints.is_closed
    }
}

pub(super) fn links_with_standard_allocator(module: &Module) -> bool {
    let mut own = module.functions.iter().filter(|f| f.is_defined() && f.origin != Origin::Library);
    own.clone().any(|function| function.origin == Origin::Linked)
        && !own.any(|f| f.linkage != Linkage::Internal && FALLIBLE.contains(&f.name.as_str()))
}
