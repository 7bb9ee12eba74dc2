//! A whole unit, and how far the unknown code around it can reach into it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use chaski_ir::{
    Constant, Contents, DataId, FuncId, Function, Instruction, Kind, Linkage, Module, Origin,
    Symbol, Ty, Value,
};
use chaski_model::IndexVec;
use chaski_model::fault::FaultKind;
use chaski_model::unit::{FunctionId, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::library::Library;
use super::loops::{Loop, components};
use super::{Body, Effects, Object, Place};

/// The front end's thunks, adapters and hooks are named so.
const SCAFFOLDING_PREFIX: &str = "__chaski_";

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A function of the unit that does what its IR says.
    Known(FuncId),
    Library(Library),
    /// A precondition does not hold. The real code has no such call.
    Reject,
    /// An assertion macro has failed. The real code has no such call.
    AssertionMark,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Constant,
    /// Only the unit's own loads and stores get at it.
    Private,
    /// Its address has escaped.
    Shared,
    /// Each read may give anything.
    Arbitrary,
}

/// An instruction in an expression whose order of evaluation is open.
pub struct Unordered {
    /// Of the calls in the expression, any of which may run just before or after it.
    pub effects: Arc<Effects>,
    /// One of them comes later in the IR, so it cannot count on this instruction having succeeded.
    pub precedes_call: bool,
}

pub struct World<'m> {
    pub unit: &'m Unit,
    pub module: &'m Module,
    /// Of the known functions.
    bodies: IndexVec<FuncId, Option<Body<'m>>>,
    callees: IndexVec<FuncId, Callee>,
    pub storage: IndexVec<DataId, Storage>,
    /// The functions that unknown code may call, each with the thunk that tests its preconditions.
    pub roots: FxHashMap<FuncId, Option<FuncId>>,
    /// The known functions that call each one.
    pub callers: IndexVec<FuncId, BTreeSet<FuncId>>,
    /// Groups of functions that call each other, each after those that it calls.
    pub groups: Vec<Vec<FuncId>>,
    /// An interrupt handler may write shared memory at any time.
    pub is_interrupted: bool,
    /// The unit's function for each one here.
    pub declarations: FxHashMap<FuncId, FunctionId>,
    effects: IndexVec<FuncId, Arc<Effects>>,
    escaped_locals: FxHashSet<(FuncId, Value)>,
    escaped: FxHashSet<Symbol>,
    unordered: FxHashMap<(FuncId, Place), Unordered>,
}

impl<'m> World<'m> {
    pub fn new(unit: &'m Unit, module: &'m Module, entries: &[FunctionId]) -> Self {
        let own = module
            .functions
            .iter_enumerated()
            .filter(|(_, it)| it.origin == Origin::Unit && it.is_defined());
        let by_symbol: FxHashMap<&str, FuncId> = own.map(|(id, it)| (&*it.name, id)).collect();
        let guarded = unit.caveats.preconditions.iter().filter_map(|it| it.function);
        // The thunk of `main` also holds limits that only tests keep to.
        let guarded = guarded.map(|id| &unit.functions[id]).filter(|it| it.name != "main");
        let thunks: FxHashMap<FuncId, FuncId> = guarded
            .filter_map(|it| {
                Some((*by_symbol.get(&*it.symbol)?, *by_symbol.get(it.thunk.as_deref()?)?))
            })
            .collect();
        let callees: IndexVec<FuncId, _> = module
            .functions
            .iter_enumerated()
            .map(|(id, function)| classify(unit, id, function, thunks.values().any(|it| *it == id)))
            .collect();
        let bodies = module.functions.iter().zip(&callees);
        let declarations = unit.functions.iter_enumerated();
        let mut world = Self {
            bodies: bodies
                .map(|(function, callee)| {
                    matches!(callee, Callee::Known(_)).then(|| Body::new(function))
                })
                .collect(),
            declarations: declarations
                .filter_map(|(id, it)| Some((*by_symbol.get(&*it.symbol)?, id)))
                .collect(),
            callers: callees.iter().map(|_| BTreeSet::new()).collect(),
            effects: callees.iter().map(|_| Arc::default()).collect(),
            callees,
            storage: IndexVec::new(),
            roots: FxHashMap::default(),
            groups: Vec::new(),
            is_interrupted: false,
            escaped_locals: FxHashSet::default(),
            escaped: FxHashSet::default(),
            unordered: FxHashMap::default(),
            unit,
            module,
        };
        world.find_escapes();
        world.storage = module.data.indices().map(|data| world.storage_of(data)).collect();
        world.find_roots(entries, &thunks);
        world.find_effects();
        world.heed_interrupts();
        world.find_unordered();
        world
    }

    pub fn body(&self, function: FuncId) -> &Body<'m> {
        self.bodies[function].as_ref().expect("only known functions are analysed")
    }

    pub fn known(&self) -> impl Iterator<Item = (FuncId, &Body<'m>)> {
        self.bodies.iter_enumerated().filter_map(|(id, body)| Some((id, body.as_ref()?)))
    }

    pub fn is_scaffolding(&self, function: FuncId) -> bool {
        self.module.functions[function].name.starts_with(SCAFFOLDING_PREFIX)
    }

    pub fn callee(&self, caller: &Function, callee: Value) -> Callee {
        direct_callee(caller, callee).map_or(Callee::Unknown, |id| self.callees[id])
    }

    /// The fault that a call itself may be: a failed assertion, a bad pointer for the C library, or
    /// a bad pointer to a function.
    pub fn hazard_of_call(
        &self,
        caller: &Function,
        callee: Value,
        arguments: &[Value],
    ) -> Option<FaultKind> {
        let Some(id) = direct_callee(caller, callee) else { return Some(FaultKind::InvalidCall) };
        let name = self.module.functions[id].name.as_str();
        let takes_pointer = arguments.iter().any(|it| caller.ty(*it) == Ty::Pointer);
        match self.callees[id] {
            Callee::AssertionMark => Some(FaultKind::AssertionFailure),
            _ if matches!(name, "__assert_fail" | "__assert_func" | "__assert") => {
                Some(FaultKind::AssertionFailure)
            }
            Callee::Library(_) if takes_pointer => Some(FaultKind::OutOfBounds),
            _ => None,
        }
    }

    /// Whether nothing but probes lies between an instruction and the news that a precondition fails.
    pub fn is_rejected_at(&self, function: FuncId, (block, position): Place) -> bool {
        let function = &self.module.functions[function];
        let mut rest = function.blocks[block].instructions[position..].iter().map(|it| &it.kind);
        let next = rest.find(|kind| !matches!(kind, Kind::Label { .. }) && !kind.is_pure());
        matches!(next, Some(Kind::Call { callee, .. }) if matches!(self.callee(function, *callee), Callee::Reject))
    }

    pub fn is_recursive(&self, group: &[FuncId]) -> bool {
        group.len() > 1 || self.callers[group[0]].contains(&group[0])
    }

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

    /// Whether two reads through a pointer give the same value if nothing is written in between.
    pub fn is_stable(&self, function: FuncId, address: Value) -> bool {
        let targets = &self.body(function).points_to[address];
        let is_arbitrary = |object: &Object| matches!(object, Object::Data(data) if self.storage[*data] == Storage::Arbitrary);
        !(targets.objects().iter().any(is_arbitrary)
            || self.is_interrupted
                && Effects::SHARED.touch(targets, |it| self.is_escaped(function, it)))
    }

    /// Whether the address of a symbol may be null.
    pub fn is_weak(&self, symbol: Symbol) -> bool {
        Linkage::Weak
            == match symbol {
                Symbol::Function(id) => self.module.functions[id].linkage,
                Symbol::Data(id) => self.module.data[id].linkage,
            }
    }

    pub fn size_of(&self, function: FuncId, object: Object) -> Option<u64> {
        let body = self.body(function);
        match object {
            Object::Data(data) => {
                let data = &self.module.data[data];
                (data.is_defined() && data.linkage != Linkage::Weak).then_some(data.size)
            }
            Object::Local(value) => match *body.kind(value)? {
                Kind::Allocate { size, .. } => Some(body.function.bits(size)? as u64),
                _ => None,
            },
        }
    }

    pub fn unordered(&self, function: FuncId, place: Place) -> Option<&Unordered> {
        self.unordered.get(&(function, place))
    }

    /// A volatile or atomic read may be waiting for an interrupt or another thread, so it counts as
    /// unknown code.
    pub fn effects(&self, function: FuncId, instruction: &Instruction) -> Arc<Effects> {
        let body = self.body(function);
        let written = |address: Value| {
            Effects::of_write(&body.points_to[address], |it| self.is_escaped(function, it))
        };
        Arc::new(match instruction.kind {
            Kind::Load { volatile: true, .. } => Effects::UNKNOWN,
            Kind::Store { address: to, .. }
            | Kind::Copy { to, .. }
            | Kind::Fill { to, .. }
            | Kind::BeginLifetime(to) => written(to),
            Kind::Call { callee, .. } => match self.callee(body.function, callee) {
                Callee::Known(callee) => return Arc::clone(&self.effects[callee]),
                Callee::Library(library) if !library.is_pure => Effects::SHARED,
                Callee::Unknown => Effects::UNKNOWN,
                _ => Effects::default(),
            },
            _ => Effects::default(),
        })
    }

    pub fn effects_of_loop(&self, function: FuncId, looping: &Loop) -> Effects {
        let mut effects = Effects::default();
        for block in looping.blocks.iter().map(|id| &self.module.functions[function].blocks[*id]) {
            block.instructions.iter().for_each(|it| effects.add(&self.effects(function, it)));
        }
        effects
    }

    fn storage_of(&self, id: DataId) -> Storage {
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
            Linkage::External => Storage::Arbitrary,
        }
    }

    fn is_escaped_symbol(&self, symbol: Symbol) -> bool {
        self.escaped.contains(&symbol)
    }

    /// A static variable of the function `f` is called `f.name`.
    fn is_exposed(&self, name: &str) -> bool {
        let exposed = &self.unit.caveats.exposed;
        exposed.contains(name) || name.split_once('.').is_some_and(|it| exposed.contains(it.0))
    }

    fn find_escapes(&mut self) {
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
                if function.origin == Origin::Unit && !self.is_scaffolding(id) {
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

    fn find_roots(&mut self, entries: &[FunctionId], thunks: &FxHashMap<FuncId, FuncId>) {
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

    fn find_effects(&mut self) {
        let mut calls = Vec::new();
        for (id, body) in self.known() {
            for (_, instruction) in body.instructions() {
                if let Kind::Call { callee, .. } = instruction.kind
                    && let Callee::Known(callee) = self.callee(body.function, callee)
                {
                    calls.push((id.raw(), callee.raw()));
                }
            }
        }
        calls.iter().for_each(|call| {
            _ = self.callers[FuncId::from_raw(call.1)].insert(FuncId::from_raw(call.0))
        });
        let groups = components(self.bodies.len(), calls).into_iter();
        self.groups = groups.map(|group| group.into_iter().map(FuncId::new).collect()).collect();
        self.groups.retain(|group| self.bodies[group[0]].is_some());
        for group in self.groups.clone() {
            let mut effects = Effects::default();
            for &id in &group {
                let body = self.body(id);
                // A caller cannot see what happens to the locals of this call.
                let is_local =
                    |to: Value| matches!(body.points_to[to].only(), Some(Object::Local(_)));
                for (_, instruction) in body.instructions() {
                    if !matches!(instruction.kind, Kind::Store { address: to, .. } | Kind::Copy { to, .. } | Kind::Fill { to, .. } | Kind::BeginLifetime(to) if is_local(to))
                    {
                        effects.add(&self.effects(id, instruction));
                    }
                }
            }
            effects.private.retain(|object| matches!(object, Object::Data(_)));
            let effects = Arc::new(effects);
            group.iter().for_each(|id| self.effects[*id] = Arc::clone(&effects));
        }
    }

    fn heed_interrupts(&mut self) {
        let mut effects = Effects::default();
        for (id, function) in self.module.functions.iter_enumerated() {
            if self.unit.caveats.interrupt_handlers.contains(&function.name) {
                effects.add(
                    &self.bodies[id]
                        .as_ref()
                        .map_or(Effects::UNKNOWN, |_| (*self.effects[id]).clone()),
                );
            }
        }
        if effects.reenters {
            self.effects.iter().for_each(|it| effects.add(it));
        }
        self.is_interrupted = effects.shared;
        for object in effects.private {
            if let Object::Data(data) = object {
                self.storage[data] = Storage::Arbitrary;
            }
        }
    }

    fn find_unordered(&mut self) {
        let mut unordered = FxHashMap::default();
        for (id, body) in self.known() {
            let Some(ranges) = self.unit.caveats.unordered.get(&body.function.name) else {
                continue;
            };
            let lines =
                body.instructions().filter_map(|(place, it)| Some((it.position?.line, place)));
            let lines = BTreeSet::from_iter(lines);
            for range in merged(ranges) {
                let within = lines
                    .range((*range.start(), (Function::ENTRY, 0))..)
                    .take_while(|it| it.0 <= *range.end());
                let places = Vec::from_iter(within.map(|it| it.1));
                let rank = |place: &Place| (body.ranks[place.0], place.1);
                let calls = places
                    .iter()
                    .filter(|it| matches!(body.instruction(**it).kind, Kind::Call { .. }));
                let mut effects = Effects::default();
                calls
                    .clone()
                    .for_each(|call| effects.add(&self.effects(id, body.instruction(*call))));
                let (effects, last_call) = (Arc::new(effects), calls.map(rank).max());
                for place in places {
                    let precedes_call = Some(rank(&place)) < last_call;
                    unordered.insert(
                        (id, place),
                        Unordered { effects: Arc::clone(&effects), precedes_call },
                    );
                }
            }
        }
        self.unordered = unordered;
    }
}

fn classify(unit: &Unit, id: FuncId, function: &Function, is_guard: bool) -> Callee {
    let name = function.name.as_str();
    let is_clear = || {
        let mut instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        !unit.caveats.opaque.contains_key(name)
            && !instructions.any(|it| matches!(it.kind, Kind::Unsupported(_)))
    };
    match (name, function.origin) {
        ("__chaski_reject", _) => Callee::Reject,
        ("__chaski_assertion_failed", _) => Callee::AssertionMark,
        _ if function.linkage == Linkage::Weak
            || name.starts_with(SCAFFOLDING_PREFIX) && !is_guard =>
        {
            Callee::Unknown
        }
        (_, Origin::Unit) if function.is_defined() && is_clear() => Callee::Known(id),
        (_, Origin::Unit | Origin::Linked) if function.is_defined() => Callee::Unknown,
        _ => Library::named(name).map_or(Callee::Unknown, Callee::Library),
    }
}

fn direct_callee(caller: &Function, callee: Value) -> Option<FuncId> {
    match caller.values[callee].constant? {
        Constant::Address { symbol: Symbol::Function(id), offset: 0 } => Some(id),
        _ => None,
    }
}

/// Ranges that share a line become one.
fn merged(ranges: &[RangeInclusive<u32>]) -> Vec<RangeInclusive<u32>> {
    let mut merged: Vec<RangeInclusive<u32>> = Vec::new();
    for (start, end) in BTreeSet::from_iter(ranges.iter().map(|it| (*it.start(), *it.end()))) {
        match merged.last_mut() {
            Some(last) if start <= *last.end() => *last = *last.start()..=end.max(*last.end()),
            _ => merged.push(start..=end),
        }
    }
    merged
}
