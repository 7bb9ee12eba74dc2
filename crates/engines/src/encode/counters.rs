//! Closed forms for the variables that a loop adds to in some rounds only, or by varying amounts.
//!
//! They are guesses, fit for finding inputs and not for proofs: a run tells whether they were right.

use std::collections::BTreeSet;

use chaski_ir::{BlockId, Kind, Ty, Value};
use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::signed;
use chaski_solve::{Assignment, Term, Variable};

use super::loops::constant_step;
use super::wrapping::Cycle;
use super::{Encoder, Frame, Guard, Origin};
use crate::flow::{Definition, Loop};
use crate::ranges::{derives_from, step_of};

pub(super) const MAX_PERIOD: u128 = 1 << 17;

/// How many separate stretches of a period a block may run in.
const MAX_STRETCHES: usize = 8;

/// Rounds that are not written out, and the one after them, which has just been.
pub(super) struct Skipped<'a> {
    pub looping: &'a Loop,
    pub rounds: Term,
    pub most: u128,
    /// The number of the variable behind `rounds`. Those after it stand for what a round changes.
    pub first_variable: u64,
    /// That of going round once more.
    pub back: Guard,
}

/// `variable += amount`, or `-=`, in a block.
struct Addition {
    block: BlockId,
    operator: Operator,
    amount: Value,
}

/// The additions that lead from a parameter of the head to what it is in the next round.
fn additions(frame: &Frame, looping: &Loop, position: usize) -> Vec<Addition> {
    let body = frame.body;
    let back = body.arguments((looping.head, position)).filter(|it| looping.contains(it.0));
    let (mut pending, mut seen, mut found) =
        (Vec::from_iter(back.map(|it| it.1)), BTreeSet::new(), Vec::new());
    let own = body.function.blocks[looping.head].parameters[position];
    while let Some(value) = pending.pop() {
        match (body.definitions[value], body.kind(value)) {
            _ if value == own || !seen.insert(value) => {}
            (Definition::Parameter(place), _) => {
                pending.extend(body.arguments(place).map(|it| it.1))
            }
            (
                Definition::Instruction((block, _)),
                Some(&(Kind::Compute { operator, a, b } | Kind::Checked { operator, a, b })),
            ) => {
                let is_first = operator != Add || derives_from(body, looping, own, a);
                pending.push(if is_first { a } else { b });
                found.extend(matches!(operator, Add | Sub).then_some(Addition {
                    block,
                    operator,
                    amount: if is_first { b } else { a },
                }));
            }
            _ => {}
        }
    }
    found
}

/// The least common multiple of the constants that a loop takes remainders by, and of the periods
/// of its counters that wrap.
fn period(frame: &Frame, looping: &Loop) -> Option<u128> {
    let instructions =
        looping.blocks.iter().flat_map(|it| &frame.body.function.blocks[*it].instructions);
    let moduli = instructions.filter_map(|instruction| match instruction.kind {
        Kind::Compute { operator: UnsignedRem | SignedRem, b, .. } => frame.body.function.bits(b),
        Kind::Compute { operator: And, b, .. } => {
            frame.body.function.bits(b)?.checked_add(1)?.checked_next_power_of_two()
        }
        _ => None,
    });
    let positions = 0..frame.body.function.blocks[looping.head].parameters.len();
    let cycles = positions.filter_map(|position| Cycle::of(frame, looping, position));
    moduli.chain(cycles.map(|cycle| cycle.period)).try_fold(1, |all: u128, it| {
        (1..=it.min(MAX_PERIOD))
            .map(|times| all * times)
            .find(|multiple| multiple % it == 0)
            .filter(|it| *it <= MAX_PERIOD)
    })
}

impl Encoder<'_> {
    /// What the skipped rounds add to the parameter at `position` of the head, if they only add.
    pub(super) fn gain(
        &mut self,
        frame: &Frame,
        skipped: &Skipped,
        position: usize,
    ) -> Option<Term> {
        let looping = skipped.looping;
        step_of(frame.body, looping, position, &|_| Some((0, 0)))
            .filter(|_| constant_step(frame, looping, position).is_none())?;
        let function = frame.body.function;
        let Ty::Int(width) = function.ty(function.blocks[looping.head].parameters[position]) else {
            return None;
        };
        let mut gain = self.terms.constant(0, 64);
        for Addition { block, operator, amount } in additions(frame, looping, position) {
            let Some(guard) = frame.guards[block].filter(|_| frame.facts.is_reached[block]) else {
                continue;
            };
            let (times, amount) = (self.times(frame, skipped, guard)?, self.term(frame, amount));
            let wide = self.terms.apply(SignExtend, 64, amount, amount);
            let mut sum = self.binary(Mul, times, wide);
            if self.varies(skipped, amount) {
                // An arithmetic series, counted back from the round that is written out.
                (times == skipped.rounds && self.follows_count(skipped, amount)).then_some(())?;
                let [first, second] =
                    [0, 1].map(|round| signed(self.in_round(skipped, wide, round), 64));
                let next = self.with_constant(Add, times, 1);
                let twice = self.binary(Mul, times, next);
                let triangle = self.with_constant(ShiftRightLogical, twice, 1);
                let excess = self.with_constant(Mul, triangle, (second - first) as u128);
                sum = self.binary(Sub, sum, excess);
            }
            gain = self.binary(operator, gain, sum);
        }
        Some(self.terms.apply(Resize, width, gain, gain))
    }

    fn varies(&self, skipped: &Skipped, term: Term) -> bool {
        self.terms.variables(term).iter().any(|it| it.0.0 >= skipped.first_variable)
    }

    /// Whether nothing that the rounds change bears on a term, but their number.
    fn follows_count(&self, skipped: &Skipped, term: Term) -> bool {
        self.terms.variables(term).iter().all(|it| it.0.0 <= skipped.first_variable)
    }

    fn in_round(&self, skipped: &Skipped, term: Term, round: u128) -> u128 {
        let mut assignment = Assignment::default();
        for (variable, width) in self.terms.variables(skipped.rounds) {
            assignment.set(variable, width, round);
        }
        self.terms.evaluate(term, &assignment)
    }

    /// In how many of the skipped rounds the block with this guard runs.
    fn times(&mut self, frame: &Frame, skipped: &Skipped, guard: Guard) -> Option<Term> {
        let start = self.out.guards.common_start(&[guard, skipped.back]);
        let tests = self
            .out
            .guards
            .links(start, guard)
            .into_iter()
            .filter(|it| matches!(it.origin, Origin::Edge { .. }));
        let (varying, fixed): (Vec<_>, Vec<_>) =
            tests.map(|link| link.term).partition(|it| self.varies(skipped, *it));
        let [varying, fixed] = [varying, fixed].map(|terms| self.terms.all(&terms));
        let count = Variable(skipped.first_variable);
        let times = match period(frame, skipped.looping) {
            _ if !self.varies(skipped, varying) => skipped.rounds,
            _ if self.terms.variables(varying).iter().any(|it| it.0 != count) => return None,
            Some(1) => self.times_by_threshold(skipped, varying),
            period => self.times_by_period(skipped, varying, period?)?,
        };
        let never = self.terms.constant(0, 64);
        Some(self.terms.ite(fixed, times, never))
    }

    /// For a condition that changes once at most.
    fn times_by_threshold(&mut self, skipped: &Skipped, condition: Term) -> Term {
        let at_first = self.in_round(skipped, condition, 0);
        let (mut same, mut other) = (0, skipped.most.min(i32::MAX as u128 / 2) + 1);
        while other - same > 1 {
            let middle = (same + other) / 2;
            *(if self.in_round(skipped, condition, middle) == at_first {
                &mut same
            } else {
                &mut other
            }) = middle;
        }
        let early = self.at_most(skipped.rounds, other);
        if at_first == 1 { early } else { self.binary(Sub, skipped.rounds, early) }
    }

    fn times_by_period(
        &mut self,
        skipped: &Skipped,
        condition: Term,
        period: u128,
    ) -> Option<Term> {
        let hits = Vec::from_iter(
            (0..period).filter(|round| self.in_round(skipped, condition, *round) == 1),
        );
        let stretches = Vec::from_iter(hits.chunk_by(|a, b| a + 1 == *b));
        (stretches.len() <= MAX_STRETCHES).then_some(())?;
        let (whole, rest) = (
            self.with_constant(UnsignedDiv, skipped.rounds, period),
            self.with_constant(UnsignedRem, skipped.rounds, period),
        );
        let mut times = self.with_constant(Mul, whole, hits.len() as u128);
        for stretch in stretches {
            let (start, end) = (
                self.at_most(rest, stretch[0]),
                self.at_most(rest, stretch[0] + stretch.len() as u128),
            );
            let within = self.binary(Sub, end, start);
            times = self.binary(Add, times, within);
        }
        Some(times)
    }

    fn at_most(&mut self, term: Term, limit: u128) -> Term {
        let limit = self.terms.constant(limit, 64);
        let is_less = self.binary(UnsignedLess, term, limit);
        self.terms.ite(is_less, term, limit)
    }
}
