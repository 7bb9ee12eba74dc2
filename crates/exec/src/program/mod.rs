//! A unit made ready to run: decoded, with its static memory and its input model.

mod undefined;

use std::sync::Arc;

use chaski_ir::{Contents, DataId, FuncId, Linkage, Module, Origin, Symbol};
use chaski_model::IndexVec;
use chaski_model::case::{Form, ObjectId, Pointer, TestCase};
use chaski_model::cxx::Passing;
use chaski_model::objective::{LabelId, Location};
use chaski_model::types::{RecordId, TypeId};
use chaski_model::unit::{FunctionId, GlobalId, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{self, Code, Edge, EdgeId, Site};
use crate::image::Image;
use crate::input::{MAX_OBJECT_BYTES, Makers, Quota, Shapes};
use crate::library::{self, Pure, hosting};
use crate::machine::Primitive;
use crate::memory::Region;
use crate::references::References;

/// The front end's thunks and adapters are named so.
const SCAFFOLDING_PREFIX: &str = "__chaski_";

/// What calling a function does.
pub(crate) enum Callee {
    Code,
    Primitive(Primitive),
    Host(Pure),
    Stub(FunctionId),
    /// Undefined, and only linked code knows its type.
    Missing,
}

pub struct Program {
    unit: Arc<Unit>,
    pub(crate) module: Module,
    pub(crate) code: Code,
    pub(crate) image: Image,
    pub(crate) shapes: Shapes,
    pub(crate) callees: IndexVec<FuncId, Callee>,
    pub(crate) references: References,
    pub(crate) bodies: IndexVec<FunctionId, Option<FuncId>>,
    pub(crate) storage: IndexVec<GlobalId, Option<DataId>>,
    /// The model that replaces each undefined function in a run of `main`.
    pub(crate) hosted: FxHashMap<FuncId, FuncId>,
    main: Option<FunctionId>,
    declarations: FxHashMap<FuncId, FunctionId>,
    thunks: IndexVec<FunctionId, Option<FuncId>>,
    adapters: FxHashMap<TypeId, FuncId>,
    upcasts: FxHashMap<(RecordId, RecordId), FuncId>,
    destroyers: IndexVec<FunctionId, Option<FuncId>>,
    /// The defined functions, in the order of their code.
    by_site: Vec<FuncId>,
    linked_allocations_can_fail: bool,
    /// The labels that ask how large a number is, and say nothing about the path.
    magnitudes: FxHashSet<LabelId>,
}

impl Program {
    /// `module` holds the unit, the code linked with it, and the library models that they need.
    pub fn new(unit: Unit, module: Module) -> Self {
        let unit = Arc::new(unit);
        let symbols = symbol_table(&module);
        let function = |name: &str| match symbols.get(name) {
            Some(Symbol::Function(id)) => Some(*id),
            _ => None,
        };
        let bodies: IndexVec<FunctionId, _> = unit
            .functions
            .iter()
            .map(|declared| {
                // What C++ implies or leaves pure has no body but its thunk.
                let thunk = declared.thunk.as_ref().filter(|_| unit.cxx.is_some());
                function(&declared.symbol).or_else(|| function(thunk?))
            })
            .collect();
        let declarations: FxHashMap<_, _> =
            bodies.iter_enumerated().filter_map(|(id, body)| Some(((*body)?, id))).collect();
        let storage = unit.globals.iter().map(|global| match symbols.get(global.symbol.as_str()) {
            Some(Symbol::Data(id)) => Some(*id),
            _ => None,
        });
        let callees = module.functions.iter_enumerated().map(|(id, function)| {
            let is_stubbable =
                |it: &FunctionId| unit.cxx.as_ref().is_none_or(|cxx| cxx.stubbable.contains(it));
            let stub = || declarations.get(&id).copied().filter(is_stubbable).map(Callee::Stub);
            if function.is_seam() {
                return stub().unwrap_or(Callee::Missing);
            } else if function.is_defined() {
                return Callee::Code;
            }
            let primitive = Primitive::named(&function.name).map(Callee::Primitive);
            let host = || library::pure(&function.name).map(Callee::Host);
            primitive.or_else(host).or_else(stub).unwrap_or(Callee::Missing)
        });
        let hosted = module.functions.iter_enumerated().filter_map(|(id, model)| {
            let replaced = function(model.name.strip_prefix(hosting::PREFIX)?)?;
            (!module.functions[replaced].is_defined()).then_some((replaced, id))
        });
        let classes = unit.cxx.iter().flat_map(|cxx| &cxx.classes);
        let upcasts = classes.flat_map(|(id, class)| {
            class.upcasts.iter().filter_map(|(base, thunk)| Some(((*id, *base), function(thunk)?)))
        });
        let destroyers = unit.functions.indices().map(|id| function(destroyer_of(&unit, id)?));
        let image = Image::new(&module);
        let mut program = Self {
            upcasts: upcasts.collect(),
            destroyers: destroyers.collect(),
            code: code::decode(&module, &image),
            shapes: Shapes::new(Arc::clone(&unit)),
            callees: callees.collect(),
            references: References::of(&module),
            storage: storage.collect(),
            hosted: hosted.collect(),
            main: function(hosting::MARK).and(unit.function_named("main")),
            thunks: unit
                .functions
                .iter()
                .map(|declared| function(declared.thunk.as_ref()?))
                .collect(),
            adapters: unit
                .adapters
                .iter()
                .filter_map(|(ty, name)| Some((*ty, function(name)?)))
                .collect(),
            by_site: module
                .functions
                .indices()
                .filter(|id| module.functions[*id].is_defined())
                .collect(),
            linked_allocations_can_fail: unit.cxx.is_none()
                && undefined::links_with_standard_allocator(&module),
            magnitudes: unit
                .objectives
                .iter()
                .filter(|objective| matches!(objective.criterion.as_str(), "boundary" | "wm-aor"))
                .flat_map(|objective| objective.labels())
                .collect(),
            image,
            bodies,
            declarations,
            unit,
            module,
        };
        program.shapes.makers = Makers::of(&program);
        program.shapes.quotas = Quota::of_inputs(&program);
        program
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The unit's `main`, if tests run it as a program.
    pub fn main(&self) -> Option<FunctionId> {
        self.main
    }

    pub fn shapes(&self) -> &Shapes {
        &self.shapes
    }

    /// The labels that two runs of one input both fired, or `None` if they took different paths.
    /// They may disagree on the size of a number that C leaves open, such as what `strcmp` returns.
    pub fn agreed_labels(&self, ours: &[LabelId], theirs: &[LabelId]) -> Option<Vec<LabelId>> {
        let marks_path = |label: &&LabelId| !self.magnitudes.contains(label);
        ours.iter().filter(marks_path).eq(theirs.iter().filter(marks_path)).then(|| {
            let theirs = FxHashSet::from_iter(theirs);
            ours.iter().filter(|label| theirs.contains(label)).copied().collect()
        })
    }

    pub fn edges(&self) -> &IndexVec<EdgeId, Edge> {
        &self.code.edges
    }

    /// How many operations there are.
    pub fn sites(&self) -> usize {
        self.code.ops.len()
    }

    /// Whether a test can call this function, and the call runs real code.
    pub fn can_enter(&self, function: FunctionId) -> bool {
        let is_real = |body: FuncId| {
            let body = &self.module.functions[body];
            body.is_defined() && !body.is_seam() && body.origin != Origin::Library
        };
        // A constructor has several symbols, and the thunk tells which it needs.
        let is_missing = |symbol: &Symbol| matches!(*symbol, Symbol::Function(id) if matches!(self.callees[id], Callee::Missing) && chaski_ir::mangling::is_mangled(&self.module.functions[id].name));
        self.thunks[function].is_some_and(|thunk| {
            self.unit.cxx.is_none()
                || !self.references.functions[thunk].symbols.iter().any(is_missing)
        }) && self.bodies[function].is_some_and(is_real)
            && self.shapes.can_call(function)
            && (!self.unit.hints.is_closed || self.unit.functions[function].name == "main")
            && self
                .unit
                .callable(function)
                .is_none_or(|it| !it.result.owns_result() || self.destroyers[function].is_some())
    }

    /// Whether a test can give this global another value.
    pub fn can_set(&self, global: GlobalId) -> bool {
        let ty = &self.unit.types[self.unit.globals[global].ty];
        let is_writable = |data: DataId| {
            let data = &self.module.data[data];
            !data.is_constant && data.origin != Origin::Library && data.size == ty.size
        };
        let is_fixed =
            ty.is_const || self.unit.hints.is_closed && self.unit.globals[global].is_defined;
        !is_fixed
            && (1..=MAX_OBJECT_BYTES / 16).contains(&ty.size)
            && self.storage[global].is_some_and(is_writable)
    }

    /// Makes a global an input of `case`, starting from its initial value.
    pub fn add_global(&self, case: &mut TestCase, global: GlobalId) -> Option<ObjectId> {
        let memory = &self.image.memory;
        let initial = memory.bytes(memory.extent(self.address_of_global(global)?));
        let id = self.shapes.new_object(case, self.unit.globals[global].ty, 1, Form::Value);
        let value = &mut case.objects[id];
        if initial.len() == value.bytes.len() {
            value.bytes.copy_from_slice(initial);
        }
        for leaf in self.shapes.leaves(value).into_iter().filter(|leaf| leaf.is_pointer()) {
            for offset in (0..leaf.count).map(|index| leaf.at(index).offset()) {
                let bytes = value.bytes[offset as usize..].get_mut(..usize::from(leaf.bits / 8))?;
                let address =
                    memory.widen(chaski_model::case::read_bits(bytes, 0, leaf.bits) as u64);
                bytes.fill(0);
                if let Region::Function(function) = memory.slot(address).region {
                    value.set_pointer(offset, self.declaration(function).map(Pointer::Function));
                }
            }
        }
        case.globals.push((global, id));
        Some(id)
    }

    pub fn thunk(&self, function: FunctionId) -> Option<FuncId> {
        self.thunks[function]
    }

    pub(crate) fn upcast(&self, class: RecordId, base: RecordId) -> Option<FuncId> {
        self.upcasts.get(&(class, base)).copied()
    }

    /// The thunk that ends what a function returns, if a test owns that.
    pub fn destroyer(&self, function: FunctionId) -> Option<FuncId> {
        self.destroyers[function]
    }

    pub(crate) fn adapter(&self, ty: TypeId) -> Option<FuncId> {
        let similar = || self.unit.adapters.keys().find(|other| self.unit.types.same(**other, ty));
        self.adapters.get(&ty).or_else(|| self.adapters.get(similar()?)).copied()
    }

    /// The unit's declaration of a function.
    pub fn declaration(&self, function: FuncId) -> Option<FunctionId> {
        self.declarations.get(&function).copied()
    }

    pub fn storage(&self, global: GlobalId) -> Option<DataId> {
        self.storage[global]
    }

    pub fn body(&self, function: FunctionId) -> Option<FuncId> {
        self.bodies[function]
    }

    pub(crate) fn address_of_function(&self, function: FunctionId) -> Option<u64> {
        self.bodies[function].map(|body| self.image.functions[body])
    }

    pub(crate) fn address_of_global(&self, global: GlobalId) -> Option<u64> {
        self.storage[global].map(|data| self.image.data[data])
    }

    pub(crate) fn why_unavailable(&self, data: DataId) -> String {
        let data = &self.module.data[data];
        match &data.contents {
            Contents::Declared if library::cxx::is_cxx_symbol(&data.name) => {
                library::cxx::lacking(&data.name)
            }
            Contents::Unsupported(reason) => {
                format!("the initialiser of `{}`: {reason}", data.name)
            }
            Contents::Declared => format!("`{}`, which has no definition and no size", data.name),
            Contents::Defined { .. } => format!("`{}`, which is larger than 256 MiB", data.name),
        }
    }

    pub fn function_at(&self, site: Site) -> Option<FuncId> {
        let position = self.by_site.partition_point(|id| self.code.routines[*id].ops.end <= site);
        self.by_site.get(position).copied()
    }

    /// In a thunk, or in the library code with which one of C++ makes its arguments.
    pub(crate) fn is_outside_users_code(&self, site: Site) -> bool {
        let has_no_place = self.code.positions.get(site as usize).is_none_or(Option::is_none);
        self.is_scaffolding(site) || self.unit.cxx.is_some() && has_no_place
    }

    pub(crate) fn is_scaffolding(&self, site: Site) -> bool {
        self.function_at(site)
            .is_some_and(|id| self.module.functions[id].name.starts_with(SCAFFOLDING_PREFIX))
    }

    pub fn location(&self, site: Site) -> Location {
        match self.code.positions.get(site as usize).copied().flatten() {
            Some(position) => Location {
                file: self.module.files[position.file].clone(),
                line: position.line,
                column: 0,
            },
            None => Location { file: self.unit.source.clone(), line: 0, column: 0 },
        }
    }
}

fn destroyer_of(unit: &Unit, function: FunctionId) -> Option<&str> {
    let class = &unit.cxx.as_ref()?.classes[&unit.class_behind(unit.functions[function].result)?];
    match unit.callable(function)?.result {
        Passing::Value => class.destroy.as_deref(),
        Passing::Unique => class.delete.as_deref(),
        _ => None,
    }
}

/// The unit's own symbols hide the internal ones of other files.
fn symbol_table(module: &Module) -> FxHashMap<&str, Symbol> {
    let is_visible = |linkage, origin| linkage != Linkage::Internal || origin == Origin::Unit;
    let functions = module
        .functions
        .iter_enumerated()
        .filter(|(_, function)| is_visible(function.linkage, function.origin));
    let data =
        module.data.iter_enumerated().filter(|(_, data)| is_visible(data.linkage, data.origin));
    let mut symbols: FxHashMap<&str, Symbol> =
        module.aliases.iter().map(|(name, symbol)| (name.as_str(), *symbol)).collect();
    // Later entries win, and the unit comes first in a module.
    symbols.extend(
        functions.rev().map(|(id, function)| (function.name.as_str(), Symbol::Function(id))),
    );
    symbols.extend(data.rev().map(|(id, data)| (data.name.as_str(), Symbol::Data(id))));
    symbols
}
