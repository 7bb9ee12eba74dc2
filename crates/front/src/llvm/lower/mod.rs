//! Lowers an LLVM module: its symbols first, then their contents.

mod aggregates;
mod arithmetic;
mod assembly;
mod calls;
mod checks;
mod control;
mod data;
mod exceptions;
mod extras;
mod floats;
mod intrinsics;
mod memory;
mod objects;
mod operands;

use chaski_ir::{Constant, FuncId, Function, Hints, Linkage, Module, Origin, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::types::Types;
use super::{Attempt, syntax};

/// The module, not yet optimised, and what the optimiser needs to know of each definition.
pub fn lower(source: &syntax::Module, origin: Origin) -> (Module, Vec<(FuncId, Hints)>) {
    let mut globals = Globals::new(source, origin);
    let functions: Vec<_> = (source.functions.iter())
        .filter(|function| !function.name.starts_with("llvm."))
        .map(|function| (globals.declare_function(function), function))
        .collect();
    globals.lower_variables();
    let definitions = functions.into_iter().filter(|(_, function)| !function.blocks.is_empty());
    let hints = definitions.map(|(id, function)| {
        let header = globals.module.functions[id].clone();
        let (lowered, hints) = control::lower_function(&mut globals, function, header);
        globals.module.functions[id] = lowered;
        (id, hints)
    });
    let hints = hints.collect();
    (globals.module, hints)
}

/// The module under construction, and what each global name stands for.
struct Globals<'a> {
    source: &'a syntax::Module<'a>,
    types: &'a Types,
    origin: Origin,
    module: Module,
    addresses: FxHashMap<String, Constant>,
    functions: FxHashMap<&'a str, &'a syntax::Function<'a>>,
    variables: FxHashMap<&'a str, &'a syntax::Variable<'a>>,
    never_throwing: FxHashSet<&'a str>,
    /// The number that landing pads give for each description of a type.
    caught_types: FxHashMap<Constant, u128>,
}

impl<'a> Globals<'a> {
    fn new(source: &'a syntax::Module<'a>, origin: Origin) -> Self {
        Self {
            source,
            types: &source.types,
            origin,
            module: Module {
                files: source.debug_info.files.clone(),
                pointer_size: source.types.pointer_size,
                ..Module::default()
            },
            addresses: FxHashMap::default(),
            functions: source.functions.iter().map(|each| (each.name, each)).collect(),
            variables: source.variables.iter().map(|each| (each.name, each)).collect(),
            never_throwing: match source.functions.iter().any(|it| it.handles_exceptions) {
                true => exceptions::never_throwing(source),
                false => FxHashSet::default(),
            },
            caught_types: FxHashMap::default(),
        }
    }

    fn declare_function(&mut self, function: &syntax::Function) -> FuncId {
        let id = self.add_function(function.name, function.linkage, function.variadic);
        if !function.blocks.is_empty() && objects::is_library(function) {
            self.module.functions[id].origin = Origin::Library;
        }
        id
    }

    fn add_function(&mut self, name: &str, linkage: Linkage, variadic: bool) -> FuncId {
        let function =
            Function::declared(syntax::symbol_name(name), linkage, self.origin, variadic);
        let id = self.module.functions.push(function);
        self.bind(name, Symbol::Function(id));
        id
    }

    fn bind(&mut self, name: &str, symbol: Symbol) {
        self.addresses.insert(name.into(), Constant::Address { symbol, offset: 0 });
    }

    fn address(&self, name: &str) -> Attempt<Constant> {
        self.addresses.get(name).copied().ok_or_else(|| format!("the symbol `{name}`"))
    }

    /// A function of the C library, which is declared at its first use.
    fn library_function(&mut self, name: &str) -> Attempt<Constant> {
        if !self.addresses.contains_key(name) {
            self.add_function(name, Linkage::External, false);
        }
        self.address(name)
    }

    /// The address of a label is its place among the function's blocks. The entry block, which
    /// would be null, cannot have its address taken.
    fn block_address(&self, function: &str, label: &str) -> Attempt<Constant> {
        let blocks = self.functions.get(function).map_or(&[][..], |function| &function.blocks);
        let index = blocks.iter().position(|block| block.label == label);
        Ok(Constant::Bits(index.ok_or("the address of an unknown label")? as u128))
    }
}
