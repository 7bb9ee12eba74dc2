//! Guesses invariants for a loop from its own comparisons. Those that survive are true by induction.

use std::collections::BTreeSet;

use chaski_ir::{FuncId, Kind, Ty, Value};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::Term;
use rustc_hash::FxHashSet;

use super::loops::constant_step;
use super::{Arrival, Encoder, Frame, Guard, Origin, Point};
use crate::flow::{Body, Definition, Loop, LoopId};
use crate::ranges::{Event, FaultSite};

const MAX_CANDIDATES: usize = 32;

/// A function, a loop in it, and a place among the candidates of that.
pub type CandidateId = (FuncId, LoopId, usize);

/// All candidates but these are taken to hold.
#[derive(Clone, Default)]
pub struct Invariants {
    pub refuted: FxHashSet<CandidateId>,
}

/// Wherever the guard holds, so must each of the conditions.
pub struct Obligation {
    pub guard: Guard,
    pub conditions: Vec<(CandidateId, Term)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Candidate {
    /// The variable at this position, read as signed or not, has never wrapped around.
    Exact(usize, bool),
    AtMost(Operand, Operand, bool),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Operand {
    /// A parameter of the head, by position.
    Variable(usize),
    /// The same, on entering the loop.
    Start(usize),
    /// From outside the loop.
    Fixed(Value),
}

fn candidates(frame: &Frame, looping: &Loop) -> Vec<Candidate> {
    let body = frame.body;
    let mut found = BTreeSet::new();
    let mut relate = |a, b, signs: &[bool]| {
        found.extend(
            signs
                .iter()
                .flat_map(|it| [Candidate::AtMost(a, b, *it), Candidate::AtMost(b, a, *it)]),
        );
    };
    let instructions = looping.blocks.iter().flat_map(|it| &body.function.blocks[*it].instructions);
    for instruction in instructions {
        use Operator::*;
        let Kind::Compute { operator, a, b } = instruction.kind else { continue };
        let signs = match operator {
            SignedLess | SignedLessOrEqual => &[true][..],
            UnsignedLess | UnsignedLessOrEqual => &[false],
            Equal | NotEqual => &[true, false],
            _ => continue,
        };
        let mut leaves = BTreeSet::new();
        [a, b].into_iter().for_each(|it| add_leaves(body, looping, it, 3, &mut leaves));
        let variables = leaves.iter().filter(|it| matches!(it, Operand::Variable(_)));
        variables
            .for_each(|a| leaves.iter().filter(|b| a < *b).for_each(|b| relate(*a, *b, signs)));
    }
    let parameters = body.function.blocks[looping.head].parameters.iter().enumerate();
    let mut exact = Vec::new();
    for (position, parameter) in
        parameters.filter(|it| matches!(body.function.ty(*it.1), Ty::Int(2..=64)))
    {
        match constant_step(frame, looping, position) {
            Some(step) if step != 0 && step.abs() < 1 << 30 && body.width(*parameter) <= 32 => {
                exact.extend([true, false].map(|it| Candidate::Exact(position, it)))
            }
            _ => relate(Operand::Variable(position), Operand::Start(position), &[true, false]),
        }
    }
    exact.into_iter().chain(found).take(MAX_CANDIDATES).collect()
}

/// The variables and fixed values that a sum is made of. Ranges take care of constants.
fn add_leaves(
    body: &Body,
    looping: &Loop,
    value: Value,
    depth: u8,
    leaves: &mut BTreeSet<Operand>,
) {
    use Operator::*;
    match (body.definitions[value], body.kind(value)) {
        (Definition::Constant, _) => {}
        _ if matches!(body.function.ty(value), Ty::Float(_)) => {}
        (Definition::Parameter((block, position)), _) if block == looping.head => {
            _ = leaves.insert(Operand::Variable(position))
        }
        _ if body.is_defined_before(value, looping.head) => {
            _ = leaves.insert(Operand::Fixed(value))
        }
        (
            _,
            Some(
                &(Kind::Compute { operator: Add | Sub | Resize | SignExtend, a, b }
                | Kind::Checked { operator: Add | Sub, a, b }
                | Kind::Offset { base: a, index: b, .. }),
            ),
        ) if depth > 0 => {
            [a, b].into_iter().for_each(|it| add_leaves(body, looping, it, depth - 1, leaves));
        }
        _ => {}
    }
}

impl Encoder<'_> {
    /// What the candidates that are left say of the variables `now`, after so many rounds.
    fn conditions(
        &mut self,
        frame: &Frame,
        id: LoopId,
        start: &[Term],
        now: &[Term],
        rounds: Term,
    ) -> Vec<(CandidateId, Term)> {
        let (Some(invariants), looping) = (self.plan.invariants, &frame.body.loops.all[id]) else {
            return Vec::new();
        };
        let numbered = candidates(frame, looping)
            .into_iter()
            .enumerate()
            .map(|(number, it)| ((frame.id, id, number), it));
        let conditions =
            numbered.filter(|it| !invariants.refuted.contains(&it.0)).map(|(name, candidate)| {
                let condition = match candidate {
                    Candidate::Exact(position, is_signed) => {
                        let step = constant_step(frame, looping, position).unwrap_or_default();
                        let width = self.terms.width(now[position]);
                        let [start, now] =
                            [start, now].map(|it| self.extend(it[position], is_signed, 64));
                        let gained = self.with_constant(Operator::Mul, rounds, step as u128);
                        let expected = self.binary(Operator::Add, start, gained);
                        let both = [
                            self.binary(Operator::Equal, now, expected),
                            self.with_constant(Operator::UnsignedLess, rounds, 1 << width),
                        ];
                        self.terms.all(&both)
                    }
                    Candidate::AtMost(a, b, is_signed) => {
                        let terms = [a, b].map(|operand| match operand {
                            Operand::Variable(position) => now[position],
                            Operand::Start(position) => start[position],
                            Operand::Fixed(value) => self.term(frame, value),
                        });
                        let width = self.terms.width(terms[0]).max(self.terms.width(terms[1]));
                        let [a, b] = terms.map(|it| self.extend(it, is_signed, width));
                        self.binary(
                            if is_signed {
                                Operator::SignedLessOrEqual
                            } else {
                                Operator::UnsignedLessOrEqual
                            },
                            a,
                            b,
                        )
                    }
                };
                (name, condition)
            });
        conditions.collect()
    }

    fn extend(&mut self, term: Term, is_signed: bool, width: u8) -> Term {
        self.terms.apply(
            if is_signed { Operator::SignExtend } else { Operator::Resize },
            width,
            term,
            term,
        )
    }

    pub(super) fn oblige(
        &mut self,
        frame: &Frame,
        id: LoopId,
        start: &[Term],
        arrival: &Arrival,
        rounds: Term,
    ) {
        let mut conditions = self.conditions(frame, id, start, &arrival.values, rounds);
        conditions.retain(|it| self.terms.as_constant(it.1) != Some(1));
        self.out.obligations.extend(
            (!conditions.is_empty())
                .then_some(Obligation { guard: arrival.point.guard, conditions }),
        );
    }

    pub(super) fn assume_invariants(
        &mut self,
        frame: &Frame,
        id: LoopId,
        start: &[Term],
        at_head: Arrival,
        rounds: Term,
    ) -> Option<Point> {
        let looping = &frame.body.loops.all[id];
        let origin = Origin::Invariant { function: frame.id, head: looping.head };
        let lines =
            looping.blocks.iter().flat_map(|it| &frame.body.function.blocks[*it].instructions);
        let sites = lines
            .filter(|it| matches!(it.kind, Kind::Checked { .. }))
            .map(|it| FaultSite { kind: FaultKind::SignedOverflow, position: it.position });
        let fault =
            sites.into_iter().find(|site| frame.facts.events.contains(&Event::Fault(*site)));
        let conditions = self.conditions(frame, id, start, &at_head.values, rounds);
        conditions
            .into_iter()
            .try_fold(at_head.point, |point, (_, holds)| self.assume(point, holds, origin, fault))
    }
}
