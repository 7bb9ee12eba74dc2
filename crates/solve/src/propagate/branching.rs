//! What the search decides next, and which values it tries first.

use std::cmp::Reverse;

use chaski_model::scalar::mask;
use fastrand::Rng;

use super::candidate::Candidate;
use super::ite;
use super::store::Store;
use crate::domain::Values;
use crate::tape::Slot;
use crate::terms::Shape;

/// No way of branching suits all problems, so each restart takes the next.
#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// Gives values to variables, the one with the smallest domain and the most failures first.
    Values,
    /// Decides choices first, which picks a path through merged code.
    Choices,
    /// Halves the widest domain, which refutes whole regions of smooth arithmetic.
    Halves,
    /// Decides the lowest open bit, on which wrapping arithmetic depends first.
    LowBits,
}

const STRATEGIES: [Strategy; 4] =
    [Strategy::Values, Strategy::Choices, Strategy::Halves, Strategy::LowBits];

/// Parts that together cover the domain of a slot, in the order in which to try them.
pub(super) struct Branch {
    pub slot: Slot,
    pub parts: Vec<Values>,
}

pub(super) struct Brancher {
    /// The slots to decide before all others.
    first: Vec<Slot>,
    failures: Vec<u32>,
    restarts: usize,
    random: Rng,
}

impl Brancher {
    pub fn new(first: Vec<Slot>, slots: usize) -> Self {
        Self { first, failures: vec![0; slots], restarts: 0, random: Rng::with_seed(0) }
    }

    pub fn note_failure(&mut self, slot: Slot) {
        self.failures[slot] = self.failures[slot].saturating_add(1);
    }

    pub fn restart(&mut self) {
        self.restarts += 1;
    }

    /// How often every strategy has had its turn.
    pub fn cycles(&self) -> usize {
        self.restarts / STRATEGIES.len()
    }

    /// `None` if nothing is left to decide that could mend the `failing` condition. `is_split` tells
    /// whether the search has branched on a slot on its way here.
    pub fn branch(
        &mut self,
        store: &mut Store,
        candidate: &mut Candidate,
        failing: Slot,
        is_split: impl Fn(Slot) -> bool,
    ) -> Option<Branch> {
        let (slot, strategy) = match self.first.iter().find(|&&slot| !store.is_fixed(slot)) {
            Some(&slot) => (slot, Strategy::Values),
            None => {
                let strategy = STRATEGIES[self.restarts % STRATEGIES.len()];
                let culprit = candidate.culprit(store, failing);
                let below = candidate.unsettled_below(store, culprit);
                (self.select(store, &below, strategy)?, strategy)
            }
        };
        let domain = store.domain(slot);
        // Every other cycle leaves the current values, which may be a poor place to look.
        let wanted = match domain.unsigned() {
            (low, high) if self.cycles() % 2 == 1 => self.random.u128(low..=high),
            _ => candidate.value(slot),
        };
        let value = domain.nearest(wanted).unwrap_or(wanted);
        let mut parts = match strategy {
            Strategy::LowBits => by_lowest_bit(domain),
            Strategy::Values | Strategy::Choices if !is_split(slot) => around(domain, value),
            _ => domain.split().map(<[Values; 2]>::from)?.to_vec(),
        };
        parts.sort_by_key(|part| !part.contains(value));
        store.spent += 40;
        Some(Branch { slot, parts })
    }

    /// One of `steps`, which start with the culprit, or a condition that one of them turns on.
    fn select(&self, store: &Store, steps: &[Slot], strategy: Strategy) -> Option<Slot> {
        let looked_at = if strategy == Strategy::Choices { steps } else { &steps[..1] };
        let conditions = looked_at.iter().filter_map(|&slot| ite::open_condition(store, slot));
        if let Some(condition) = conditions.min_by_key(|&slot| Reverse(self.failures[slot])) {
            return Some(condition);
        }
        let is_variable = |slot: Slot| matches!(store.tape().steps[slot].shape, Shape::Variable(_));
        let variables = steps.iter().copied().filter(|&at| is_variable(at) && !store.is_fixed(at));
        variables.min_by_key(|&slot| {
            let bits = 128 - store.domain(slot).spread().leading_zeros();
            match strategy {
                Strategy::Halves => 128 - bits,
                Strategy::LowBits => lowest_open_bit(store.domain(slot)),
                _ => 256 * bits / (8 + self.failures[slot].saturating_add(1).ilog2()),
            }
        })
    }
}

/// The value, what lies above it, and what lies below.
fn around(domain: &Values, value: u128) -> Vec<Values> {
    let width = domain.width();
    let above = (value < mask(width)).then(|| (value + 1, mask(width)));
    let below = value.checked_sub(1).map(|last| (0, last));
    let ranges = [Some((value, value)), above, below].into_iter().flatten();
    ranges
        .filter_map(|(low, high)| domain.meet(&Values::unsigned_range(low, high, width)))
        .collect()
}

fn lowest_open_bit(domain: &Values) -> u32 {
    let (zeros, ones) = domain.known_bits();
    (zeros | ones).trailing_ones()
}

fn by_lowest_bit(domain: &Values) -> Vec<Values> {
    let bit = 1 << lowest_open_bit(domain);
    [0, bit].into_iter().filter_map(|value| domain.matching(value, bit)).collect()
}
