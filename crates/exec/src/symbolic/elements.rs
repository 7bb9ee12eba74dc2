//! Remembers which terms stand for an element at an index that depends on an input. To a solver
//! each is a choice among all the entries, and to a reader it is `table[i]`.

use chaski_ir::{DataId, Origin};
use chaski_model::case::ObjectId;
use chaski_model::scalar::{Operator, signed};
use chaski_model::types::TypeKind;
use chaski_solve::{Shape, Term};

use super::{Input, Symbolic};
use crate::memory::{Region, Slot};

/// Its value is unsigned unless the table's type says otherwise.
#[derive(Clone, Debug)]
pub struct Element {
    pub table: Table,
    pub index: Term,
}

#[derive(Clone, Debug)]
pub enum Table {
    /// One that has not been written to.
    Input(ObjectId),
    /// Its name, and whether its elements are signed.
    Constant(String, bool),
}

impl Symbolic<'_> {
    /// Notes that `value` is the `bytes` at `offset` of an object.
    pub(super) fn log_element(&mut self, value: Term, slot: &Slot, offset: Term, bytes: usize) {
        if self.log.is_none() || !matches!(self.terms.shape(value), Shape::Ite(..)) {
            return;
        }
        let table = match slot.region {
            Region::Input(object) if self.is_as_given(object, slot, bytes) => {
                Some(Table::Input(object))
            }
            Region::Data(data) => self.constant_table(data, bytes),
            _ => None,
        };
        if let Some((table, index)) = table.zip(self.index(offset, bytes))
            && let Some(log) = &mut self.log
        {
            log.elements.insert(value, Element { table, index });
        }
    }

    fn is_as_given(&self, object: ObjectId, slot: &Slot, bytes: usize) -> bool {
        (0..slot.size).step_by(bytes).all(|offset| {
            let given = Shape::Variable(Input::Bits(object, offset).variable());
            self.cells.get(slot.start + offset as usize).is_some_and(|(term, _)| {
                self.terms.shape(term) == given && usize::from(self.terms.width(term)) == 8 * bytes
            })
        })
    }

    fn constant_table(&self, id: DataId, bytes: usize) -> Option<Table> {
        let (data, unit) = (&self.program.module().data[id], self.program.unit());
        let Some(global) = self.program.storage.position(|it| *it == Some(id)) else {
            let is_named =
                data.is_constant && data.origin == Origin::Library && !data.name.starts_with('.');
            return is_named.then(|| Table::Constant(format!("libc_{}", data.name), bytes == 4));
        };
        let element = unit.types.elements(unit.globals[global].ty)?.0;
        let is_scalar = unit.types.signedness(element).is_some()
            || matches!(unit.types[element].kind, TypeKind::Pointer(_));
        (data.is_constant && is_scalar && unit.types[element].size == bytes as u64).then(|| {
            Table::Constant(
                unit.globals[global].name.clone(),
                unit.types.signedness(element) == Some(true),
            )
        })
    }

    /// `offset` in elements, if it is plainly a multiple of their size.
    fn index(&mut self, offset: Term, bytes: usize) -> Option<Term> {
        let Shape::Apply(operator, a, b) = self.terms.shape(offset) else {
            return (bytes == 1).then_some(offset);
        };
        let constant =
            self.terms.as_constant(b).map(|it| signed(it, 64)).filter(|it| it % bytes as i128 == 0);
        let rest = match operator {
            _ if bytes == 1 => return Some(offset),
            Operator::Add => self.index(a, bytes)?,
            Operator::Mul => a,
            _ => return None,
        };
        Some(self.with_constant(operator, rest, (constant? / bytes as i128).cast_unsigned()))
    }
}
