//! The closed form of a counter that starts again at a constant: `if (++phase == 60) phase = 0;`.
//!
//! Like those of `counters`, it is a guess, fit for finding inputs and not for proofs.

use std::collections::BTreeSet;

use chaski_ir::{BlockId, Kind, Terminator, Value};
use chaski_model::scalar::Operator::*;
use chaski_model::scalar::mask;
use chaski_solve::Term;

use super::counters::MAX_PERIOD;
use super::{Encoder, Frame};
use crate::flow::{Body, Definition, Loop};

/// The values `first`, `first + step` and so on, `period` of them, over and over.
pub(super) struct Cycle {
    first: i128,
    step: i128,
    pub period: u128,
}

impl Cycle {
    /// That of the parameter at `position` of the head.
    pub fn of(frame: &Frame, looping: &Loop, position: usize) -> Option<Self> {
        let body = frame.body;
        let own = body.function.blocks[looping.head].parameters[position];
        (body.width(own) <= 64).then_some(())?;
        let back = Vec::from_iter(
            body.arguments((looping.head, position)).filter(|it| looping.contains(it.0)),
        );
        let (mut pending, mut seen) = (back.clone(), BTreeSet::new());
        let (mut resets, mut steps) = (Vec::new(), BTreeSet::new());
        while let Some((from, value)) = pending.pop() {
            match body.definitions[value] {
                Definition::Constant => resets.push((from, body.number(value)?)),
                Definition::Parameter(place) if place.0 != looping.head => {
                    looping.contains(place.0).then_some(())?;
                    if seen.insert(value) {
                        pending.extend(body.arguments(place));
                    }
                }
                _ => _ = steps.insert(offset(body, own, value)?),
            }
        }
        let (&[(reset, first)], &[step]) = (&resets[..], &Vec::from_iter(steps)[..]) else {
            return None;
        };
        let (test, condition) = test_before(body, looping, reset)?;
        back.iter().all(|it| body.dominators.dominates(test, it.0)).then_some(())?;
        let &Kind::Compute { operator, a, b } = body.kind(condition)? else { return None };
        let (width, has_constant) = (body.width(a), body.number(a).or(body.number(b)).is_some());
        (has_constant && width <= 64).then_some(())?;
        // Each operand in the first round, and what a round adds to it.
        let line = |value| match body.number(value) {
            Some(constant) => Some((constant, 0)),
            None => Some((first + offset(body, own, value)?, step)),
        };
        let operands = [line(a)?, line(b)?];
        let outcome = |round: u128| {
            let [a, b] = operands.map(|it| (it.0 + it.1 * round as i128) as u128 & mask(width));
            operator.apply(width, 1, a, b)
        };
        let at_first = outcome(0);
        let last = (1..MAX_PERIOD).find(|round| outcome(*round) != at_first)?;
        Some(Self { first, step, period: last + 1 })
    }
}

/// The constant by which `value` exceeds `own`.
fn offset(body: &Body, own: Value, mut value: Value) -> Option<i128> {
    let mut sum = 0;
    while value != own {
        let &(Kind::Compute { operator, a, b } | Kind::Checked { operator, a, b }) =
            body.kind(value)?
        else {
            return None;
        };
        sum += match operator {
            _ if body.width(value) > 64 => return None,
            Resize | SignExtend => 0,
            Add => body.number(b)?,
            Sub => -body.number(b)?,
            _ => return None,
        };
        value = a;
    }
    Some(sum)
}

/// The branch that alone decides whether `block` is left, and its condition.
fn test_before(body: &Body, looping: &Loop, mut block: BlockId) -> Option<(BlockId, Value)> {
    while looping.contains(block) {
        if let Terminator::Branch { condition, .. } = body.function.blocks[block].terminator {
            return Some((block, condition));
        }
        let &[only] = body.dominators.predecessors(block) else { break };
        block = only;
    }
    None
}

impl Encoder<'_> {
    /// What a counter holds after so many rounds, if it is known where in its cycle it starts.
    pub(super) fn in_cycle(&mut self, cycle: &Cycle, start: Term, rounds: Term) -> Option<Term> {
        let (bits, width) = (self.terms.as_constant(start)?, self.terms.width(start));
        let value = |phase: u128| (cycle.first + cycle.step * phase as i128) as u128 & mask(width);
        let phase = (0..cycle.period).find(|phase| value(*phase) == bits)?;
        let rounds = self.with_constant(Add, rounds, phase);
        let phase = self.with_constant(UnsignedRem, rounds, cycle.period);
        let first = self.terms.constant(value(0), width);
        Some(self.after_rounds(first, cycle.step, phase))
    }
}
