//! Looks up the names in directions, checks that what is said of them fits, and makes hints of it.

use chaski_model::hints::{Hints, Member, PointerHint, PointerReach};
use chaski_model::types::{Home, RecordId, TypeId, TypeKind, Types};
use chaski_model::unit::{FunctionId, Unit};

use super::{Direction, Effect, Fact, Marks, NameKind, NamedTypes, Owner};

/// A parameter or a field.
struct Slot<'a> {
    member: Member,
    name: &'a str,
    ty: TypeId,
    /// It is neither a bit-field nor in a union.
    is_whole: bool,
}

struct Resolver<'a> {
    unit: &'a Unit,
    types: &'a Types,
    named: &'a NamedTypes,
    marks: &'a Marks,
    hints: Hints,
    handlers: Vec<String>,
}

/// Gives an effect for each direction. Conditions are yet to be compiled.
pub fn add_hints(
    unit: &mut Unit,
    named: &NamedTypes,
    marks: &Marks,
    directions: &[Direction],
) -> Vec<Effect> {
    let (hints, handlers) = Default::default();
    let mut resolver = Resolver { unit, types: &unit.types, named, marks, hints, handlers };
    let effects = directions.iter().map(|it| resolver.apply(it).err().unwrap_or(Effect::Applied));
    let effects = effects.collect();
    let Resolver { hints, handlers, .. } = resolver;
    unit.hints = hints;
    unit.caveats.interrupt_handlers.extend(handlers);
    effects
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Effect> {
    if holds { Ok(()) } else { Err(Effect::Misfit(otherwise())) }
}

impl<'a> Resolver<'a> {
    fn apply(&mut self, direction: &Direction) -> Result<(), Effect> {
        match direction {
            Direction::Exists(owner) => self.slots(owner).map(drop),
            Direction::Defined(name) => {
                let function = self.unit.function_named(name).map(|id| &self.unit.functions[id]);
                let is_here = function.is_some_and(|it| it.is_defined && it.home == Home::Source);
                is_here.then_some(()).ok_or_else(|| Effect::absent(NameKind::Definition, name))
            }
            Direction::Member { owner, member, fact } => self.describe(owner, member, fact),
            Direction::Requires { function, .. } => self.function(function).map(drop),
            Direction::EntriesRequire { .. } => Ok(()),
            Direction::Factory { ty, function } => self.add_factory(ty, function),
            Direction::SetUp(name) => self.add_set_up(name),
            Direction::Assertion(assertion) => self.marks.fit(assertion),
            Direction::Interrupts { glob, matches } => {
                let known = self.handlers.len();
                let found =
                    self.unit.functions.iter().filter(|it| it.is_defined && matches(&it.name));
                self.handlers.extend(found.map(|it| it.symbol.clone()));
                let is_found = self.handlers.len() > known;
                is_found.then_some(()).ok_or_else(|| Effect::absent(NameKind::Handler, glob))
            }
        }
    }

    fn function(&self, name: &str) -> Result<FunctionId, Effect> {
        self.unit.function_named(name).ok_or_else(|| Effect::absent(NameKind::Function, name))
    }

    fn record(&self, name: &str) -> Result<RecordId, Effect> {
        let record = self.record_behind(self.named.get(name)?);
        record.ok_or_else(|| Effect::Misfit(format!("`{name}` is not a struct or a union")))
    }

    fn record_behind(&self, ty: TypeId) -> Option<RecordId> {
        match self.types[ty].kind {
            TypeKind::Record(record) => Some(record),
            TypeKind::Pointer(target) => self.record_behind(target),
            _ => None,
        }
    }

    fn slots(&self, owner: &Owner) -> Result<Vec<Slot<'a>>, Effect> {
        Ok(match owner {
            Owner::Function(name) => {
                let id = self.function(name)?;
                let parameters = self.unit.functions[id].parameters.iter().enumerate();
                Vec::from_iter(parameters.map(|(position, parameter)| Slot {
                    member: Member::Parameter(id, position),
                    name: &parameter.name,
                    ty: parameter.ty,
                    is_whole: true,
                }))
            }
            Owner::Type(name) => {
                let id = self.record(name)?;
                let record = &self.types.records[id];
                Vec::from_iter(record.fields.iter().enumerate().map(|(position, field)| Slot {
                    member: Member::Field(id, position),
                    name: &field.name,
                    ty: field.ty,
                    is_whole: field.bit_width.is_none() && !record.is_union,
                }))
            }
        })
    }

    fn describe(&mut self, owner: &Owner, name: &str, fact: &Fact) -> Result<(), Effect> {
        let slots = self.slots(owner)?;
        let slot = &slots[self.position(owner, &slots, name)?];
        let reach = match fact {
            Fact::Exists => return Ok(()),
            Fact::AtLeast(bound) | Fact::AtMost(bound) => return self.check_bound(slot, bound),
            Fact::IsNullable(nullable) => {
                self.hint(slot)?.nullable = Some(*nullable);
                return Ok(());
            }
            Fact::PointsTo(ty) => return self.set_pointee(slot, ty),
            Fact::IsText(false) => PointerReach::Open,
            Fact::IsText(true) => {
                let element = &self.types[self.element(slot)?];
                let is_bytes = element.kind == TypeKind::Void || element.size == 1;
                require(is_bytes, || format!("`{name}` does not point to characters"))?;
                PointerReach::Text
            }
            Fact::Count(count) => PointerReach::Elements(*count),
            Fact::Length(length) => {
                let position = self.position(owner, &slots, length)?;
                let Slot { ty, is_whole, .. } = slots[position];
                require(self.types.signedness(ty).is_some() && is_whole, || {
                    format!("`{length}` must be an integer, and neither a bit-field nor in a union")
                })?;
                PointerReach::Length(position)
            }
        };
        self.hint(slot)?.reach = Some(reach);
        Ok(())
    }

    fn position(&self, owner: &Owner, slots: &[Slot], name: &str) -> Result<usize, Effect> {
        let (owner, noun) = match owner {
            Owner::Function(function) => (function, "parameter"),
            Owner::Type(ty) if !self.types.records[self.record(ty)?].is_complete => {
                return Err(Effect::absent(NameKind::Type, ty));
            }
            Owner::Type(ty) => (ty, "field"),
        };
        let named = || slots.iter().enumerate().filter(|(_, slot)| !slot.name.is_empty());
        let found = named().find(|(_, slot)| slot.name == name);
        found.map(|(position, _)| position).ok_or_else(|| {
            let names: Vec<_> = named().map(|(_, slot)| slot.name).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            Effect::Misfit(format!("`{owner}` has no {noun} `{name}`; it has {known}"))
        })
    }

    /// What a pointer points to, or a flexible array holds.
    fn element(&self, slot: &Slot) -> Result<TypeId, Effect> {
        match self.types[slot.ty].kind {
            TypeKind::Pointer(element) | TypeKind::Array { element, length: None | Some(0) } => {
                Ok(element)
            }
            _ => Err(Effect::Misfit(format!("`{}` is not a pointer", slot.name))),
        }
    }

    fn hint(&mut self, slot: &Slot) -> Result<&mut PointerHint, Effect> {
        self.element(slot)?;
        Ok(self.hints.pointers.entry(slot.member).or_default())
    }

    fn set_pointee(&mut self, slot: &Slot, name: &str) -> Result<(), Effect> {
        let is_untyped = self.types[self.element(slot)?].kind == TypeKind::Void;
        require(is_untyped, || format!("`{}` is not a `void *`", slot.name))?;
        let ty = self.named.get(name)?;
        require(self.types[ty].size > 0, || format!("`{name}` is an incomplete type"))?;
        self.hint(slot)?.pointee = Some(ty);
        Ok(())
    }

    fn check_bound(&self, slot: &Slot, bound: &str) -> Result<(), Effect> {
        let (name, signedness) = (slot.name, self.types.signedness(slot.ty));
        let is_float = matches!(self.types[slot.ty].kind, TypeKind::Float { .. });
        require(signedness.is_some() || is_float, || format!("`{name}` is not a number"))?;
        // C would compare with a very large number instead.
        require(signedness != Some(false) || !bound.starts_with('-'), || {
            format!("`{name}` is unsigned, so its bounds cannot be negative")
        })
    }

    fn add_factory(&mut self, ty: &str, name: &str) -> Result<(), Effect> {
        let record = self.record(ty)?;
        // A unit that does not know the factory must not fill such an object in either.
        self.hints.factories.entry(record).or_default();
        let id = self.function(name)?;
        let function = &self.unit.functions[id];
        let outputs = function.parameters.iter().filter_map(|it| self.types.pointee(it.ty));
        let mut made = outputs.filter(|ty| !self.types[*ty].is_const).chain([function.result]);
        require(made.any(|ty| self.record_behind(ty) == Some(record)), || {
            format!(
                "`{name}` neither returns a `{ty}` nor takes a pointer through which to set one"
            )
        })?;
        self.hints.factories.entry(record).or_default().push(id);
        Ok(())
    }

    fn add_set_up(&mut self, name: &str) -> Result<(), Effect> {
        let id = self.function(name)?;
        require(self.unit.functions[id].parameters.is_empty(), || {
            format!("`{name}` takes arguments, which a set-up function must not")
        })?;
        self.hints.set_up.push(id);
        Ok(())
    }
}
