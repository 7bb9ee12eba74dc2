//! What a condition depends on: a bounded backward slice through the code that runs have entered.
//!
//! Values come first, and then the branches that choose among them. It is no proof: it follows
//! memory by name, and stops after a few hundred values.

use std::collections::VecDeque;

use chaski_ir::{BlockId, DataId, FuncId, Function, Kind, Origin, Terminator, Ty, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use super::memory::{Address, Field, Root};
use super::progress::Spot;
use super::signs::{Signs, note};
use crate::flow::{Definition, direct_callee};

const MAX_VALUES: usize = 400;

/// How many branches deep the choice of a value is followed.
const MAX_CHOICES: u8 = 2;

/// How many of the branches before a block are taken to decide whether it runs.
const MAX_DECIDERS: usize = 6;

const MAX_WRITERS: usize = 6;

struct Slicer<'s, 'a> {
    scene: &'s Scene<'a>,
    /// By the number of choices between them and the condition.
    pending: [VecDeque<(FuncId, Value)>; MAX_CHOICES as usize + 1],
    seen: FxHashSet<(FuncId, Value)>,
    places: FxHashSet<(FuncId, Address)>,
    /// The call through which the slice entered each function.
    calls: FxHashMap<FuncId, (FuncId, &'a [Value])>,
    choices: u8,
    signs: Signs,
}

impl<'a> Scene<'a> {
    pub(super) fn slice(&self, function: FuncId, values: &[Value]) -> Signs {
        let mut slicer = Slicer {
            scene: self,
            pending: Default::default(),
            seen: FxHashSet::default(),
            places: FxHashSet::default(),
            calls: FxHashMap::default(),
            choices: 0,
            signs: Signs::default(),
        };
        values.iter().for_each(|value| slicer.add(function, *value));
        for choices in 0..=MAX_CHOICES {
            slicer.choices = choices;
            while let Some((id, value)) = slicer.pending[usize::from(choices)].pop_front() {
                if slicer.seen.len() < MAX_VALUES && slicer.seen.insert((id, value)) {
                    slicer.look_at(id, value);
                }
            }
        }
        slicer.signs
    }

    /// The conditions of the nearest branches on the ways to a block, back to one that all pass.
    pub(super) fn deciders(&self, (id, block): Spot, passes_dominators: bool) -> Vec<Value> {
        let (body, mut conditions) = (self.body(id), Vec::new());
        let (mut pending, mut seen) = (VecDeque::from([block]), FxHashSet::from_iter([block]));
        while let Some(next) = pending.pop_front().filter(|_| conditions.len() < MAX_DECIDERS) {
            for &from in body.dominators.predecessors(next) {
                // What comes before a loop has no say in how often it goes round.
                let is_way_in =
                    body.loops.all.iter().any(|it| it.head == next && !it.contains(from));
                if !self.progress.has_reached((id, from))
                    || is_way_in && next == block && !passes_dominators
                {
                    continue;
                }
                let condition = body.function.blocks[from].terminator.own_operands().first();
                let is_last = condition.is_some()
                    && !passes_dominators
                    && body.dominators.dominates(from, block);
                conditions.extend(condition);
                pending.extend((seen.insert(from) && !is_last).then_some(from));
            }
        }
        conditions
    }
}

impl<'a> Slicer<'_, 'a> {
    fn add(&mut self, id: FuncId, value: Value) {
        if self.scene.function(id).values[value].constant.is_none() {
            self.pending[usize::from(self.choices)].push_back((id, value));
        }
    }

    fn add_deciders(&mut self, spot: Spot) {
        if let Some(pending) = self.pending.get_mut(usize::from(self.choices) + 1) {
            pending.extend(self.scene.deciders(spot, false).into_iter().map(|it| (spot.0, it)));
        }
    }

    fn look_at(&mut self, id: FuncId, value: Value) {
        let (scene, body) = (self.scene, self.scene.body(id));
        let place = match body.definitions[value] {
            Definition::Constant => return,
            Definition::Parameter((Function::ENTRY, position)) => {
                return self.parameter(id, position);
            }
            Definition::Parameter(place) => {
                if body.loops.all.iter().any(|it| it.head == place.0) {
                    let line = body.function.blocks[place.0].position.map_or(0, |it| it.line);
                    self.signs.work_in(id, self.choices).loop_line.get_or_insert(line);
                }
                let arguments =
                    body.arguments(place).filter(|it| scene.progress.has_reached((id, it.0)));
                arguments.for_each(|(_, argument)| self.add(id, argument));
                return self.add_deciders((id, place.0));
            }
            Definition::Instruction(place) => place,
        };
        let instruction = body.instruction(place);
        match &instruction.kind {
            &Kind::Compute { operator, a, b } | &Kind::Checked { operator, a, b } => {
                let constant = body.number(b).or(body.number(a));
                self.signs.work_in(id, self.choices).count(operator, constant);
                [a, b].into_iter().for_each(|operand| self.add(id, operand));
            }
            &Kind::Load { address, .. } => {
                let place = scene.address(body, address);
                // The index into a table decides its value. Elsewhere it only picks an input.
                if matches!(place.root, Root::Data(data) if scene.program.module().data[data].is_constant)
                {
                    self.signs.work_in(id, self.choices).lookups += u32::from(place.is_indexed);
                    self.add(id, address);
                }
                self.read(id, place);
            }
            Kind::Call { callee, arguments, .. } => {
                let position = instruction.results.iter().position(|it| *it == value);
                let is_float = matches!(body.function.ty(value), Ty::Float(_));
                let Some(callee) = self.enter(id, *callee, arguments, is_float) else { return };
                if callee == id && self.choices == 0 {
                    let work = self.signs.work_in(id, 0);
                    work.is_recursive |= work.loop_line.is_none();
                    work.loop_line.get_or_insert(instruction.position.map_or(0, |it| it.line));
                }
                for (at, block) in scene.function(callee).blocks.iter_enumerated() {
                    if let (Terminator::Return(values), Some(position)) =
                        (&block.terminator, position)
                        && let Some(value) = values.get(position)
                        && scene.progress.has_reached((callee, at))
                    {
                        self.add(callee, *value);
                        self.add_deciders((callee, at));
                    }
                }
            }
            kind => kind.for_each_operand(|operand| self.add(id, operand)),
        }
    }

    fn add_pointer(&mut self, id: FuncId, value: Value) {
        let body = self.scene.body(id);
        if body.function.ty(value) == Ty::Pointer {
            self.read(id, self.scene.address(body, value));
        }
    }

    /// Notes a call, and gives the callee if its code is to be followed.
    fn enter(
        &mut self,
        id: FuncId,
        callee: Value,
        arguments: &'a [Value],
        gives_float: bool,
    ) -> Option<FuncId> {
        let (scene, caller) = (self.scene, self.scene.function(id));
        let Some(callee) = direct_callee(caller, callee) else {
            self.signs.callback_caller.get_or_insert(id);
            return None;
        };
        let called = scene.function(callee);
        if scene.program.is_stub(callee) {
            note(&mut self.signs.stubs, (callee, id));
        } else if called.is_defined() && called.origin != Origin::Library {
            self.calls.entry(callee).or_insert((id, arguments));
            return Some(callee);
        } else {
            if gives_float || arguments.iter().any(|it| matches!(caller.ty(*it), Ty::Float(_))) {
                self.signs.work_in(id, self.choices).host_call.get_or_insert(callee);
            }
            note(&mut self.signs.library_calls, callee);
            for &argument in arguments {
                self.add(id, argument);
                self.add_pointer(id, argument);
            }
        }
        None
    }

    /// The calls whose arguments a function's parameters stand for. There are none if tests call it.
    fn callers(&self, id: FuncId) -> Vec<(FuncId, &'a [Value])> {
        match self.calls.get(&id) {
            Some(call) => vec![*call],
            None if self.scene.is_searched(id) => Vec::new(),
            None => self.scene.calls_of(id).take(MAX_WRITERS).collect(),
        }
    }

    fn parameter(&mut self, id: FuncId, position: usize) {
        let callers = self.callers(id);
        if callers.is_empty() {
            note(&mut self.signs.parameters, (id, position));
        }
        for (caller, arguments) in callers {
            arguments.get(position).into_iter().for_each(|argument| self.add(caller, *argument));
        }
    }

    fn read(&mut self, id: FuncId, address: Address) {
        let scene = self.scene;
        if self.places.len() >= MAX_VALUES || !self.places.insert((id, address)) {
            return;
        }
        let field = scene.field(id, address, 0);
        let is_field = field.is_some();
        field.into_iter().for_each(|field| note(&mut self.signs.fields, field));
        match address.root {
            Root::Errno => note(&mut self.signs.errno_readers, id),
            Root::Register => self.signs.has_register = true,
            Root::Data(data) => return self.read_static(id, data, address),
            Root::Parameter(position) => {
                let callers = self.callers(id);
                if callers.is_empty() {
                    note(&mut self.signs.parameters, (id, position));
                }
                for (caller, arguments) in callers {
                    let Some(argument) = arguments.get(position) else { continue };
                    let outer = scene.address(scene.body(caller), *argument);
                    let is_indexed = outer.is_indexed || address.is_indexed;
                    self.read(
                        caller,
                        Address {
                            offset: outer.offset.wrapping_add(address.offset),
                            is_indexed,
                            ..outer
                        },
                    );
                }
            }
            Root::Behind(pointer) => match scene.body(id).kind(pointer) {
                // Where a cursor stands says little about what is there.
                Some(&Kind::Load { address: holder, .. }) => {
                    let holder = scene.address(scene.body(id), holder);
                    match scene.field(id, holder, 0) {
                        Some(_) if is_field => {}
                        Some(field) => {
                            note(&mut self.signs.fields, Field { is_target: true, ..field })
                        }
                        None => self.read(id, holder),
                    }
                }
                _ => self.add(id, pointer),
            },
            Root::Local(_) => {
                for stub in scene.stubs_led_to(id, address.root) {
                    note(&mut self.signs.stubs, (stub, id));
                }
            }
        }
        self.follow_writes(id, address);
    }

    fn read_static(&mut self, id: FuncId, data: DataId, address: Address) {
        let variable = &self.scene.program.module().data[data];
        if !variable.is_constant && variable.origin != Origin::Library {
            note(&mut self.signs.statics, data);
            note(&mut self.signs.readers, (data, id));
            for writer in self.scene.writers_of(data).into_iter().take(MAX_WRITERS) {
                self.follow_writes(writer, address);
            }
        }
    }

    fn follow_writes(&mut self, id: FuncId, address: Address) {
        let (scene, body) = (self.scene, self.scene.body(id));
        let is_reached = |block: BlockId| scene.progress.has_reached((id, block));
        for write in scene.writes(id).iter().filter(|it| it.address.root == address.root) {
            let offset = address.offset.wrapping_sub(write.address.offset);
            let is_near = offset == 0 || address.is_indexed && write.address.is_indexed;
            match (&body.instruction((write.block, write.position)).kind, write.argument) {
                _ if !is_reached(write.block) => {
                    let could_change = is_near || offset >= 0 && write.argument.is_some();
                    self.signs.unwritten =
                        self.signs.unwritten.or(could_change.then_some((id, write.block)));
                }
                (&Kind::Store { value, .. }, _) if is_near => {
                    if let Some(within) = body.loops.all.iter().find(|it| it.contains(write.block))
                    {
                        let line =
                            body.function.blocks[within.head].position.map_or(0, |it| it.line);
                        self.signs.work_in(id, self.choices).loop_line.get_or_insert(line);
                    }
                    self.add(id, value);
                    self.add_deciders((id, write.block));
                }
                (&Kind::Copy { from, .. }, _) if offset >= 0 => self.add_pointer(id, from),
                (Kind::Call { callee, arguments, .. }, Some(position))
                    if offset >= 0 && matches!(address.root, Root::Local(_))
                        || offset == 0 && self.calls.contains_key(&id) =>
                {
                    let Some(callee) = self.enter(id, *callee, arguments, false) else { continue };
                    let inner = Address { root: Root::Parameter(position), offset, ..address };
                    if position < scene.function(callee).parameters().len()
                        && self.places.insert((callee, inner))
                    {
                        self.follow_writes(callee, inner);
                    }
                }
                _ => {}
            }
        }
    }
}
