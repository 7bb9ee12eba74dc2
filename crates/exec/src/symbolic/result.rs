//! What the last call of a shadowed run has returned, in terms of its inputs.

use chaski_model::case::TestCase;
use chaski_model::scalar::Operator;
use chaski_model::types::{TypeId, TypeKind};
use chaski_solve::Term;

use super::Symbolic;
use super::names::{Names, script_name};
use crate::Runner;
use crate::machine::State;
use crate::memory::Region;

/// Of a struct, only so many scalars are told.
const MAX_MEMBERS: usize = 16;

const MAX_TEXT: usize = 60;

#[derive(Clone, Debug)]
pub enum Returned {
    Number(Term, TypeId),
    /// `base` plus a number of bytes, which are elements of this size.
    Inside {
        base: String,
        bytes: Term,
        element_size: u64,
    },
    /// A pointer from a table.
    Picked(Term),
    Text(Vec<u8>),
    /// A name, or a phrase in angle brackets.
    Named(String),
    /// Each with its designator, and whether those are all.
    Members(Vec<(String, Returned)>, bool),
}

impl Symbolic<'_> {
    /// `None` for `void`. The last call of `case` has just returned in `runner`.
    pub fn returned(
        &mut self,
        runner: &Runner,
        case: &TestCase,
        names: &Names,
    ) -> Option<Returned> {
        let (state, unit) = (&runner.state, self.program.unit());
        let (address, ty) =
            (*state.results.last()?, unit.functions[case.calls.last()?.function].result);
        if unit.types[ty].size == 0 {
            return None;
        } else if unit.types.record(ty).is_none() {
            return Some(self.scalar(state, case, names, address, ty));
        }
        let rows = self.program.shapes.leaves_of(ty);
        let mut leaves = rows.iter().flat_map(|row| (0..row.count).map(|index| row.at(index)));
        let members = leaves.by_ref().take(MAX_MEMBERS).filter_map(|leaf| {
            let at = address + u64::from(leaf.offset());
            let value = if leaf.is_bit_field() {
                let bytes = leaf.bytes().len().min(16);
                let whole = self.read_cells(state, state.memory.readable(at, bytes as u64)?, bytes);
                Returned::Number(
                    self.terms.extract(whole, (leaf.bit_offset % 8) as u8, leaf.bits),
                    leaf.ty,
                )
            } else {
                self.scalar(state, case, names, at, leaf.ty)
            };
            Some((names.member(ty, leaf.bit_offset, leaf.bits)?.0, value))
        });
        let members = members.collect();
        Some(Returned::Members(members, leaves.next().is_none()))
    }

    fn scalar(
        &mut self,
        state: &State,
        case: &TestCase,
        names: &Names,
        address: u64,
        ty: TypeId,
    ) -> Returned {
        let types = &self.program.unit().types;
        let size = match types[ty].kind {
            TypeKind::Float { bits } => u64::from(bits / 8),
            TypeKind::Pointer(_) => types[ty].size,
            _ if types.signedness(ty).is_some() && types[ty].size <= 16 => types[ty].size,
            _ => return Returned::Named("<a value that is not shown>".into()),
        };
        let Some(at) = state.bytes_at(address, size).and(state.memory.readable(address, size))
        else {
            return Returned::Named("<uninitialised>".into());
        };
        self.settle_writes(&(at..at + size as usize));
        let term = self.read_cells(state, at, size as usize);
        match types.pointee(ty) {
            Some(_) => {
                let target = state.pointer_at(address);
                let term = self.widened(state, term, target);
                self.pointer(state, case, names, target, term)
            }
            None => Returned::Number(term, ty),
        }
    }

    fn pointer(
        &mut self,
        state: &State,
        case: &TestCase,
        names: &Names,
        address: u64,
        term: Term,
    ) -> Returned {
        let named = |text: &str| Returned::Named(text.to_owned());
        let term = match self.addressing.target(term) {
            Some(_) if address == 0 => return named("NULL"),
            target => target.unwrap_or(term),
        };
        let (slot, module) = (state.memory.slot(address), self.program.module());
        let bytes = self.with_constant(Operator::Sub, term, slot.base.into());
        let inside =
            |base: String, bytes, element_size| Returned::Inside { base, bytes, element_size };
        match slot.region {
            _ if self.addressing.is_picked(term) => Returned::Picked(term),
            _ if address == 0 => named("NULL"),
            Region::Input(object) => match names.pointer_to(object) {
                Some((base, offset, size)) => inside(
                    base.to_owned(),
                    self.with_constant(Operator::Sub, bytes, offset.into()),
                    size,
                ),
                None => named("<an input>"),
            },
            Region::Undecided(holder, offset) => {
                named(&names.variable(super::Input::IsNull(holder, offset).variable(), 1).text)
            }
            Region::Function(function) => named(&module.functions[function].name),
            Region::Callback(script) => named(&script_name(self.program.unit(), case, script)),
            Region::Data(data) => {
                let global = self.program.storage.position(|it| *it == Some(data));
                let rest = state
                    .bytes_at(address, (slot.base + u64::from(slot.size)).saturating_sub(address));
                match (global, rest.and_then(|it| it.strip_suffix(&[0]))) {
                    (Some(global), _) => {
                        inside(format!("&{}", self.program.unit().globals[global].name), bytes, 0)
                    }
                    (_, Some(text))
                        if text.len() <= MAX_TEXT && self.terms.as_constant(term).is_some() =>
                    {
                        Returned::Text(text.to_vec())
                    }
                    _ => named("<a static object>"),
                }
            }
            Region::Heap => named("<an object on the heap>"),
            _ => named("<a pointer>"),
        }
    }
}
