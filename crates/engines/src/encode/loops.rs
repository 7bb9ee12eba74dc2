//! A loop is written out if it is known to be short. Otherwise one round stands for all.

use chaski_ir::{BlockId, Value};
use chaski_model::scalar::Operator;
use chaski_solve::Term;

use super::{Arrival, Encoder, Frame, Origin, Point};
use crate::flow::{Loop, LoopId};
use crate::ranges::step_of;

/// No loop is written out past this many instructions in all.
const MAX_SIZE: usize = 12_000;

impl<'w> Encoder<'w> {
    pub(super) fn looping(&mut self, frame: &mut Frame<'w>, id: LoopId) {
        let looping = &frame.body.loops.all[id];
        if !looping.is_reducible {
            return self.tangle(frame, looping);
        }
        let Some(entry) = self.merge(std::mem::take(&mut frame.arrivals[looping.head])) else {
            return;
        };
        let size: usize = looping
            .blocks
            .iter()
            .map(|it| frame.body.function.blocks[*it].instructions.len() + 1)
            .sum();
        let is_short = |trips: &u128| {
            *trips < self.plan.max_rounds
                && self.out.size + size * (*trips as usize + 1) <= MAX_SIZE
        };
        match frame.facts.trips[id].filter(|trips| *trips == 0 || is_short(trips)) {
            Some(trips) => self.unroll(frame, looping, entry, trips),
            None => _ = self.cut(frame, id, entry),
        }
    }

    /// Gives what goes round again.
    fn round(
        &mut self,
        frame: &mut Frame<'w>,
        looping: &Loop,
        at_head: Arrival,
    ) -> Option<Arrival> {
        self.block(frame, looping.head, at_head);
        self.elements(frame, &looping.body);
        self.merge(std::mem::take(&mut frame.arrivals[looping.head]))
    }

    fn unroll(&mut self, frame: &mut Frame<'w>, looping: &Loop, entry: Arrival, trips: u128) {
        self.out.has_unrolled_loop |= trips > 0;
        let (exits, results) = (exits(frame, looping), results(frame, looping));
        let mut left: Vec<Arrival> = Vec::new();
        let mut at_head = Some(entry);
        for _ in 0..=trips {
            let Some(arrival) = at_head else { break };
            let earlier = Vec::from_iter(exits.iter().map(|exit| frame.arrivals[*exit].len()));
            let memory = arrival.point.memory;
            at_head = self.round(frame, looping, arrival);
            let values = Vec::from_iter(results.iter().map(|result| self.term(frame, *result)));
            let leaving = exits
                .iter()
                .zip(earlier)
                .flat_map(|(exit, earlier)| &frame.arrivals[*exit][earlier..]);
            left.extend(
                leaving.map(|it| Arrival {
                    point: Point { memory, ..it.point },
                    values: values.clone(),
                }),
            );
        }
        // What is used after the loop has the value of the round that left it.
        if let Some(merged) = self.merge(left).filter(|_| !results.is_empty()) {
            results
                .into_iter()
                .zip(merged.values)
                .for_each(|(result, term)| frame.values[result] = Some(term));
        }
    }

    fn cut(&mut self, frame: &mut Frame<'w>, id: LoopId, entry: Arrival) -> Option<()> {
        let (body, mut point) = (frame.body, entry.point);
        let looping = &body.loops.all[id];
        self.out.has_cut_loop = true;
        self.forget(frame, &mut point, &self.world.effects_of_loop(frame.id, looping));
        let rounds = self.fresh(64);
        if let Some(trips) = frame.facts.trips[id].filter(|it| *it <= u64::MAX.into()) {
            let limit = self.terms.constant(trips, 64);
            let is_within = self.binary(Operator::UnsignedLessOrEqual, rounds, limit);
            point = self.assume(point, is_within, Origin::Range, None)?;
        }
        let mut values = Vec::new();
        for (position, &parameter) in
            body.function.blocks[looping.head].parameters.iter().enumerate()
        {
            let term = match constant_step(frame, looping, position) {
                Some(step) => self.after_rounds(entry.values[position], step, rounds),
                None => self.fresh(body.width(parameter)),
            };
            point = self.define(frame, point, parameter, term)?;
            values.push(term);
        }
        let zero = self.terms.constant(0, 64);
        self.oblige(frame, id, &entry.values, &entry, zero);
        point = self.assume_invariants(
            frame,
            id,
            &entry.values,
            Arrival { point, values: values.clone() },
            rounds,
        )?;
        let back = self.round(frame, looping, Arrival { point, values })?;
        let next = self.with_constant(Operator::Add, rounds, 1);
        self.oblige(frame, id, &entry.values, &back, next);
        Some(())
    }

    /// The closed form of an induction variable, which holds with wrap-around too.
    fn after_rounds(&mut self, start: Term, step: i128, rounds: Term) -> Term {
        let rounds = self.terms.apply(Operator::Resize, self.terms.width(start), rounds, rounds);
        let gained = self.with_constant(Operator::Mul, rounds, step.unsigned_abs());
        self.binary(if step < 0 { Operator::Sub } else { Operator::Add }, start, gained)
    }

    /// A loop with several ways in. Its last round starts at the head, or is the first.
    fn tangle(&mut self, frame: &mut Frame<'w>, looping: &Loop) {
        let entries = Vec::from_iter(
            looping
                .blocks
                .iter()
                .copied()
                .filter(|it| *it == looping.head || !frame.arrivals[*it].is_empty()),
        );
        let arrivals = entries.iter().flat_map(|entry| std::mem::take(&mut frame.arrivals[*entry]));
        let arrivals = arrivals.map(|arrival| Arrival { values: Vec::new(), ..arrival }).collect();
        let Some(Arrival { mut point, .. }) = self.merge(arrivals) else { return };
        self.out.has_cut_loop = true;
        self.forget(frame, &mut point, &self.world.effects_of_loop(frame.id, looping));
        let choice = self.fresh(32);
        for (entry, number) in entries.into_iter().zip(0..) {
            let is_chosen = self.with_constant(Operator::Equal, choice, number);
            let parameters = frame.body.function.blocks[entry].parameters.iter();
            let values = parameters.map(|it| self.fresh(frame.body.width(*it))).collect();
            frame.arrivals[entry].extend(
                self.assume(point, is_chosen, Origin::Range, None)
                    .map(|point| Arrival { point, values }),
            );
        }
        if let Some(at_head) = frame.arrivals[looping.head].pop() {
            self.round(frame, looping, at_head);
        }
    }
}

pub(super) fn constant_step(frame: &Frame, looping: &Loop, position: usize) -> Option<i128> {
    let (low, high) = step_of(frame.body, looping, position, &|value| {
        frame.body.number(value).map(|it| (it, it))
    })?;
    (low == high).then_some(low)
}

fn exits(frame: &Frame, looping: &Loop) -> Vec<BlockId> {
    let edges =
        looping.blocks.iter().flat_map(|it| frame.body.function.blocks[*it].terminator.edges());
    let exits = edges.map(|edge| edge.target).filter(|target| !looping.contains(*target));
    Vec::from_iter(std::collections::BTreeSet::from_iter(exits))
}

/// The values that a loop defines and that are used outside it.
fn results(frame: &Frame, looping: &Loop) -> Vec<Value> {
    let mut results = std::collections::BTreeSet::new();
    for (_, block) in
        frame.body.function.blocks.iter_enumerated().filter(|it| !looping.contains(it.0))
    {
        block.for_each_operand(|value| {
            results.extend(
                frame.body.block_of(value).filter(|it| looping.contains(*it)).map(|_| value),
            )
        });
    }
    Vec::from_iter(results)
}
