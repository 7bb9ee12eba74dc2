//! Which objects and functions unknown code can get hold of.

use chaski_ir::{
    Constant, Contents, DataId, FuncId, Instruction, Kind, Linkage, Origin, Symbol, Ty, Value,
    mangling,
};
use chaski_model::unit::FunctionId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Callee, Storage, World, direct_callee};
use crate::flow::{Body, Object};

impl World<'_> {
    /// Whether a pointer from elsewhere may point into an object of this function.
    pub fn is_escaped(&self, function: FuncId, object: Object) -> bool {
        match object {
            Object::Local(value) => self.escaped_locals.contains(&(function, value)),
            Object::Data(data) => {
                self.module.data[data].linkage != Linkage::Internal
                    || self.escaped.contains(&Symbol::Data(data))
            }
        }
    }

    pub(super) fn storage_of(&self, id: DataId) -> Storage {
        let data = &self.module.data[id];
        let is_own =
            data.origin == Origin::Unit && matches!(data.contents, Contents::Defined { .. });
        match data.linkage {
            Linkage::Weak => Storage::Arbitrary,
            _ if data.is_constant => {
                if is_own {
                    Storage::Constant
                } else {
                    Storage::Shared
                }
            }
            Linkage::Internal if self.is_exposed(&data.name) => Storage::Arbitrary,
            Linkage::Internal if is_own && !self.is_escaped_symbol(Symbol::Data(id)) => {
                Storage::Private
            }
            Linkage::Internal => Storage::Shared,
            Linkage::External | Linkage::Repeated => Storage::Arbitrary,
        }
    }

    fn is_escaped_symbol(&self, symbol: Symbol) -> bool {
        self.escaped.contains(&symbol)
    }

    /// A static variable of the C function `f` is called `f.name`.
    fn is_exposed(&self, name: &str) -> bool {
        let exposed = &self.unit.caveats.exposed;
        exposed.contains(name) || name.split_once('.').is_some_and(|it| exposed.contains(it.0))
    }

    pub(super) fn find_escapes(&mut self) {
        let module = self.module;
        let mut escaped = FxHashSet::from_iter(module.aliases.iter().map(|alias| alias.1));
        let symbols = module
            .functions
            .indices()
            .map(Symbol::Function)
            .chain(module.data.indices().map(Symbol::Data));
        // An initialiser that could not be read may hold the address of anything.
        let is_blind = module
            .data
            .iter()
            .any(|it| it.origin == Origin::Unit && matches!(it.contents, Contents::Unsupported(_)));
        escaped.extend(symbols.filter(|symbol| is_blind || self.is_exposed(module.name(*symbol))));
        escaped.extend(
            module.constructors.iter().chain(&module.destructors).map(|id| Symbol::Function(*id)),
        );
        escaped.extend(
            module.data.iter().flat_map(|data| data.relocations()).filter_map(|it| it.1.symbol()),
        );
        let mut locals = FxHashSet::default();
        for (id, function) in module.functions.iter_enumerated() {
            let Some(body) = &self.bodies[id] else {
                // The templates of the C++ library call the unit's lambdas and local classes by name.
                let is_template =
                    function.origin == Origin::Library && mangling::is_mangled(&function.name);
                if (function.origin == Origin::Unit || is_template) && !self.is_scaffolding(id) {
                    escaped.extend(function.values.iter().filter_map(|it| it.constant?.symbol()));
                }
                continue;
            };
            self.for_each_leak(body, |value| {
                escaped.extend(function.values[value].constant.and_then(Constant::symbol));
                for object in body.points_to[value].objects() {
                    match *object {
                        Object::Data(data) => escaped.insert(Symbol::Data(data)),
                        Object::Local(local) => locals.insert((id, local)),
                    };
                }
            });
        }
        (self.escaped, self.escaped_locals) = (escaped, locals);
    }

    /// Visits the values that go where [`Body::points_to`] does not follow them.
    fn for_each_leak(&self, body: &Body, mut leak: impl FnMut(Value)) {
        let function = body.function;
        let is_followed = |value: Value| {
            function.ty(value) == Ty::Pointer
                && !matches!(
                    function.values[value].constant.and_then(Constant::symbol),
                    Some(Symbol::Function(_))
                )
        };
        for block in &function.blocks {
            for Instruction { kind, .. } in &block.instructions {
                let is_harmless = match *kind {
                    Kind::Store { value, .. } => {
                        leak(value);
                        true
                    }
                    Kind::Call { callee, ref arguments, variadic } => {
                        if !matches!(self.callee(function, callee), Callee::Library(it) if it.is_pure)
                        {
                            arguments.iter().copied().chain(variadic).for_each(&mut leak);
                        }
                        if direct_callee(function, callee).is_none() {
                            leak(callee);
                        }
                        continue;
                    }
                    Kind::Compute { operator, .. } => operator.is_predicate(),
                    _ => true,
                };
                kind.for_each_operand(|value| {
                    if !(is_harmless && is_followed(value)) {
                        leak(value)
                    }
                });
            }
            let returns = matches!(block.terminator, chaski_ir::Terminator::Return(_));
            block.terminator.for_each_operand(|value| {
                if returns || !is_followed(value) {
                    leak(value)
                }
            });
        }
    }

    pub(super) fn find_roots(
        &mut self,
        entries: &[FunctionId],
        thunks: &FxHashMap<FuncId, FuncId>,
    ) {
        let mut roots = FxHashMap::default();
        for (id, body) in self.known().filter(|it| !self.is_scaffolding(it.0)) {
            let is_named = self
                .declarations
                .get(&id)
                .is_some_and(|it| entries.contains(it) || self.unit.functions[*it].is_inline_only);
            if self.is_escaped_symbol(Symbol::Function(id)) {
                roots.insert(id, None);
            } else if is_named || body.function.linkage != Linkage::Internal {
                roots.insert(id, thunks.get(&id).copied().filter(|it| self.bodies[*it].is_some()));
            }
        }
        self.roots = roots;
    }
}
