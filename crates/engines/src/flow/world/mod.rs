//! A whole unit, and how far the unknown code around it can reach into it.

mod doom;
mod escapes;
mod writes;

use std::collections::BTreeSet;
use std::sync::Arc;

use chaski_ir::{
    BlockId, Constant, DataId, FuncId, Function, Kind, Linkage, Module, Origin, Position, Symbol,
    Ty, Value,
};
use chaski_model::IndexVec;
use chaski_model::fault::FaultKind;
use chaski_model::types::Home;
use chaski_model::unit::{FunctionId, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::library::Library;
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
    /// Of the thunks that test no precondition, which only a search goes through.
    thunks: FxHashMap<FuncId, Body<'m>>,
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
    non_returning: FxHashSet<&'m str>,
    /// The functions that system headers declare.
    of_system: FxHashSet<&'m str>,
    doomed: FxHashMap<(FuncId, BlockId), Option<Position>>,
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
                .map(|(id, it)| (id, &it.symbol))
                .chain(
                    unit.cxx
                        .iter()
                        .flat_map(|it| &it.instances)
                        .flat_map(|(id, all)| all.iter().map(|it| (*id, it))),
                )
                .filter_map(|(id, symbol)| Some((*by_symbol.get(&**symbol)?, id)))
                .collect(),
            callers: callees.iter().map(|_| BTreeSet::new()).collect(),
            effects: callees.iter().map(|_| Arc::default()).collect(),
            thunks: unit
                .functions
                .iter()
                .filter_map(|it| by_symbol.get(it.thunk.as_deref()?))
                .map(|id| (*id, Body::new(&module.functions[*id])))
                .collect(),
            callees,
            storage: IndexVec::new(),
            roots: FxHashMap::default(),
            groups: Vec::new(),
            is_interrupted: false,
            escaped_locals: FxHashSet::default(),
            escaped: FxHashSet::default(),
            non_returning: unit
                .functions
                .iter()
                .filter(|it| it.never_returns)
                .map(|it| &*it.symbol)
                .collect(),
            doomed: FxHashMap::default(),
            of_system: unit
                .functions
                .iter()
                .filter(|it| it.home == Home::SystemHeader)
                .map(|it| &*it.symbol)
                .collect(),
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
        world.find_doom();
        world
    }

    pub fn body(&self, function: FuncId) -> &Body<'m> {
        self.body_if_known(function).expect("only known functions are analysed")
    }

    /// Of a thunk too.
    pub fn body_if_known(&self, function: FuncId) -> Option<&Body<'m>> {
        self.bodies[function].as_ref().or_else(|| self.thunks.get(&function))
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
        let is_literal = |value: &Value| matches!(caller.values[*value].constant, Some(Constant::Address { symbol, offset: 0 }) if self.module.name(symbol).starts_with(".str"));
        let mut pointers = arguments.iter().filter(|it| caller.ty(**it) == Ty::Pointer);
        match self.callees[id] {
            Callee::AssertionMark => Some(FaultKind::AssertionFailure),
            _ if matches!(name, "__assert_fail" | "__assert_func" | "__assert") => {
                Some(FaultKind::AssertionFailure)
            }
            Callee::Library(_) if pointers.clone().next().is_some() => Some(FaultKind::OutOfBounds),
            Callee::Unknown
                if (self.module.functions[id].variadic || !pointers.all(is_literal))
                    && self.of_system.contains(name) =>
            {
                Some(FaultKind::OutOfBounds)
            }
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

pub fn direct_callee(caller: &Function, callee: Value) -> Option<FuncId> {
    match caller.values[callee].constant? {
        Constant::Address { symbol: Symbol::Function(id), offset: 0 } => Some(id),
        _ => None,
    }
}
