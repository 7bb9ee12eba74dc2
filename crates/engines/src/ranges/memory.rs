//! Remembers what was last read or written at an address, until something may have changed it.

use std::rc::Rc;

use chaski_ir::{Kind, Value};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::{Operator, mask};
use chaski_solve::domain::{PointsTo, Values};

use super::fixpoint::Run;
use super::refine::not_null;
use super::state::{Address, Base, Cell, State};
use super::statics::{Content, Write};
use super::transfer::always_faults;
use super::{Event, Fact, FaultSite, Obstacle};
use crate::flow::{Effects, Object, Place, Storage};

/// A narrow pointer on its way to or from memory. Any other value stays as it is.
fn resized(fact: Fact, width: u8) -> Fact {
    let values = match fact.values {
        same if same.width() == width => same,
        address if address == not_null() => Values::unsigned_range(1, mask(width), width),
        other => Values::apply(Operator::Resize, width, &other, &other),
    };
    Fact { values, ..fact }
}

impl Run<'_, '_> {
    /// Gives what a load reads.
    pub fn access(&mut self, state: &mut State, place: Place) -> Result<Option<Fact>, Obstacle> {
        let instruction = self.body.instruction(place);
        let pointers = self.world.module.pointer_size;
        let bytes =
            |value| Values::exactly(self.body.function.ty(value).bytes(pointers).into(), 64);
        match instruction.kind {
            Kind::Load { address, volatile, .. } => {
                let result = instruction.results[0];
                if let (Some(&is_set), Some(Object::Data(_))) =
                    (instruction.results.get(1), self.object(address))
                {
                    self.facts[is_set] = Some(Values::exactly(1, 1).into());
                }
                self.dereference(state, place, address, bytes(result), !volatile)?;
                if volatile {
                    self.forget(state, &Effects::UNKNOWN);
                } else if self.world.is_stable(self.id, address) {
                    return Ok(Some(self.load(state, place, address, result)));
                }
            }
            Kind::Store { address, value, volatile, .. } => {
                self.dereference(state, place, address, bytes(value), !volatile)?;
                self.store(state, place, address, value, volatile);
            }
            Kind::Copy { to, size, .. } | Kind::Fill { to, size, .. } => {
                let size = self.get(state, size).values;
                let content = match instruction.kind {
                    Kind::Fill { byte, .. } => self
                        .get(state, byte)
                        .values
                        .as_constant()
                        .map_or(Content::Unknown, |it| Content::Byte(it as u8)),
                    _ => Content::Unknown,
                };
                if let Kind::Copy { from, .. } = instruction.kind {
                    self.dereference(state, place, from, size, false)?;
                }
                self.dereference(state, place, to, size, false)?;
                self.note_write(state, place, to, size, content);
                self.forget(state, &self.world.effects(self.id, instruction));
            }
            _ => self.forget(state, &self.world.effects(self.id, instruction)),
        }
        Ok(None)
    }

    pub fn forget(&self, state: &mut State, effects: &Effects) {
        if !effects.is_empty() {
            let is_escaped = |object| self.world.is_escaped(self.id, object);
            state
                .cells
                .retain(|address, _| !effects.touch(&self.targets(address.base), is_escaped));
        }
    }

    fn targets(&self, base: Base) -> PointsTo<Object> {
        match base {
            Base::Object(object) => PointsTo::object(object),
            Base::Pointer(pointer) => self.body.points_to[pointer].clone(),
        }
    }

    /// Notes whether an access may be bad. After one that `rules_out_null`, the pointer is not null.
    fn dereference(
        &mut self,
        state: &mut State,
        place: Place,
        pointer: Value,
        bytes: Values,
        rules_out_null: bool,
    ) -> Result<(), Obstacle> {
        let position = self.body.instruction(place).position;
        let room = self.object(pointer).and_then(|object| self.world.size_of(self.id, object));
        let end = self.get(state, pointer).values.unsigned().1 + bytes.unsigned().1;
        if room.is_none_or(|room| end > room.into()) {
            self.notes
                .events
                .push(Event::Fault(FaultSite { kind: FaultKind::OutOfBounds, position }));
        }
        match self.body.nullable_base(pointer) {
            Some(base) if rules_out_null && self.trusts(place) => {
                let site = FaultSite { kind: FaultKind::NullDereference, position };
                self.assume(state, base, not_null(), Some(site)).map_err(always_faults(site))
            }
            _ => Ok(()),
        }
    }

    fn stored_bits(&self, value: Value) -> u8 {
        self.body.function.ty(value).stored_bits(self.world.module.pointer_size)
    }

    /// Where `value` is, once it has been loaded or stored through `pointer`.
    fn address(&self, state: &State, pointer: Value, value: Value) -> Option<Address> {
        let (width, bytes) = (self.body.width(value), self.stored_bits(value).div_ceil(8));
        let offset = self.get(state, pointer).values.as_constant();
        if let Some((object, offset)) = self.object(pointer).zip(offset) {
            return Some(Address {
                base: Base::Object(object),
                offset: offset as i64,
                width,
                bytes,
            });
        }
        let (base, offset) = self.body.split_constant(pointer);
        self.body.block_of(base).map(|_| Address {
            base: Base::Pointer(self.original(base)),
            offset,
            width,
            bytes,
        })
    }

    fn load(&mut self, state: &mut State, place: Place, pointer: Value, result: Value) -> Fact {
        let width = self.body.width(result);
        let address = self.address(state, pointer, result);
        let cell = address.and_then(|address| state.cells.get(&address));
        let fact = match (cell, self.object(pointer)) {
            (Some(cell), _) => *state.untwinned(cell).fact,
            (None, Some(Object::Data(data))) => {
                let offset = self.get(state, pointer);
                let stored = self.stored_bits(result);
                let fact = self.analyser.statics.read(self.world, data, &offset.values, stored);
                Fact { fault: fact.fault.or(offset.fault), ..resized(fact, width) }
            }
            _ => Fact::any(width),
        };
        let is_available = |twin: &Value| {
            let function = self.body.function;
            function.ty(*twin) == function.ty(result)
                && self
                    .body
                    .block_of(*twin)
                    .is_some_and(|it| self.body.dominators.dominates(it, place.0))
        };
        match cell.and_then(|cell| cell.twin).filter(is_available) {
            Some(twin) => {
                self.twins[result] = Some(twin);
                state.refined.insert(
                    twin,
                    Rc::new(Fact {
                        values: fact
                            .values
                            .meet(&self.get(state, twin).values)
                            .unwrap_or(fact.values),
                        ..fact
                    }),
                );
            }
            None => state
                .cells
                .extend(address.map(|it| (it, Cell { fact: Rc::new(fact), twin: Some(result) }))),
        }
        fact
    }

    fn store(
        &mut self,
        state: &mut State,
        place: Place,
        pointer: Value,
        value: Value,
        volatile: bool,
    ) {
        let (fact, stored) = (self.scalar(state, value), self.stored_bits(value));
        let bytes = i64::from(stored.div_ceil(8));
        self.note_write(
            state,
            place,
            pointer,
            Values::exactly(bytes as u128, 64),
            Content::Scalar(resized(fact, stored)),
        );
        let (written, targets) =
            (self.address(state, pointer, value), &self.body.points_to[pointer]);
        state.cells.retain(|other, _| match written {
            Some(own) if own.base == other.base => {
                let distance = other.offset.wrapping_sub(own.offset);
                distance >= bytes || distance <= -i64::from(other.bytes)
            }
            _ => !targets
                .may_meet(&self.targets(other.base), |it| self.world.is_escaped(self.id, it)),
        });
        // The fact of a pointer into a known object is of its offset, which is not what memory holds.
        let twin = Some(self.original(value))
            .filter(|it| self.body.block_of(*it).is_some() && self.object(*it).is_none());
        state.cells.extend(
            written.filter(|_| !volatile).map(|it| (it, Cell { fact: Rc::new(fact), twin })),
        );
    }

    fn note_write(
        &mut self,
        state: &State,
        place: Place,
        pointer: Value,
        bytes: Values,
        content: Content,
    ) {
        let offset = if self.object(pointer).is_some() {
            self.get(state, pointer).values
        } else {
            Values::any(64)
        };
        for object in self.body.points_to[pointer].objects() {
            if let Object::Data(data) = *object
                && self.world.storage[data] == Storage::Private
            {
                self.notes.writes.push(Write {
                    data,
                    site: (self.id, place),
                    offset,
                    bytes,
                    content,
                });
            }
        }
    }
}
