//! Pointers of 32 bits. The term of an address has 64 on every target, and memory gets the low half.

use chaski_model::scalar::Operator;
use chaski_model::types::PointerSize;
use chaski_solve::{Shape, Term};

use super::Symbolic;
use crate::code::Register;
use crate::machine::State;

const NARROW_BITS: u8 = 32;

impl Symbolic<'_> {
    /// Cuts a term to `bits`. If that makes a narrow pointer, loading it gives back the same term.
    pub(super) fn as_stored(&mut self, term: Term, bits: u8) -> Term {
        let stored = self.resize(term, bits);
        if self.program.module().pointer_size == PointerSize::Narrow
            && (self.terms.width(term), bits) == (64, NARROW_BITS)
        {
            self.addressing.widened.insert(stored, term);
        }
        stored
    }

    pub(super) fn widen_register(&mut self, state: &State, register: Register) {
        if let Some(term) = self.shadow(register) {
            let low = self.resize(term, NARROW_BITS);
            let address = self.widened(state, low, state.memory.widen(state.get(register)));
            self.assign(register, address);
        }
    }

    /// The address that a stored pointer stands for, which in this run is `address`.
    pub(super) fn widened(&mut self, state: &State, stored: Term, address: u64) -> Term {
        if self.terms.width(stored) != NARROW_BITS {
            return stored;
        }
        let term = match (self.addressing.widened.get(&stored), self.terms.shape(stored)) {
            (Some(&known), _) => known,
            (_, Shape::Constant(low)) => {
                return self.terms.constant(state.memory.widen(low.get() as u64).into(), 64);
            }
            (_, Shape::Ite(condition, if_true, if_false)) => {
                let [if_true, if_false] =
                    [if_true, if_false].map(|it| self.widened(state, it, address));
                self.terms.ite(condition, if_true, if_false)
            }
            // A computed address is taken to stay in the object that it is in now.
            _ => {
                let (low, upper) = (self.resize(stored, 64), address >> NARROW_BITS << NARROW_BITS);
                self.path.is_exact &= upper == 0;
                self.with_constant(Operator::Add, low, upper.into())
            }
        };
        self.addressing.widened.insert(stored, term);
        if self.addressing.is_picked(stored) {
            self.addressing.picked.insert(term);
        }
        term
    }
}
