//! The combinator `w`. A short loop is written out. Another is unfolded for some rounds and then
//! summarised, or cut: one round stands for all.

use chaski_ir::{BlockId, Value};
use chaski_model::scalar::Operator;
use chaski_solve::Term;

use super::counters::Skipped;
use super::wrapping::Cycle;
use super::{Arrival, Encoder, Frame, Origin, Point, Summary};
use crate::flow::{Loop, LoopId};
use crate::ranges::step_of;

/// No loop is written out past this many instructions in all.
const MAX_SIZE: usize = 12_000;

/// The ways out of a loop whose rounds are written one after another.
struct Departures {
    exits: Vec<BlockId>,
    /// What the loop defines for the code after it.
    results: Vec<Value>,
    /// Each with the values of `results` in its round.
    taken: Vec<Arrival>,
}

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
        let room = if self.has_room() {
            (MAX_SIZE.saturating_sub(self.out.size) / size) as u128
        } else {
            0
        };
        let is_short = |trips: &u128| *trips == 0 || *trips < self.plan.max_rounds.min(room);
        match (frame.facts.trips[id].filter(is_short), self.plan.unfolded) {
            (Some(trips), _) => self.unfold(frame, id, entry, trips + 1, false),
            // Half of the room is left for the loops in it and after it.
            (None, Some(rounds)) if room >= 2 => {
                self.unfold(frame, id, entry, rounds.min(room >> (1 + 2 * looping.height)), true)
            }
            _ => _ = self.cut(frame, id, entry),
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

    /// Writes out so many rounds and, if there `may_be_more`, one that stands for any later one.
    fn unfold(
        &mut self,
        frame: &mut Frame<'w>,
        id: LoopId,
        entry: Arrival,
        rounds: u128,
        may_be_more: bool,
    ) {
        let looping = &frame.body.loops.all[id];
        self.out.is_unrolled |= rounds > 1;
        let mut departures = Departures {
            exits: exits(frame, looping),
            results: results(frame, looping),
            taken: Vec::new(),
        };
        let (mut at_head, mut done) = (Some(entry), 0);
        while let Some(arrival) =
            at_head.take_if(|_| done < rounds && (done == 0 || self.has_room()))
        {
            at_head = self.round_that_may_leave(frame, looping, arrival, &mut departures);
            done += 1;
        }
        let last = at_head.filter(|_| may_be_more || done < rounds).and_then(|start| {
            self.out.remainders.push(start.point.guard);
            let is_used = self.fresh(1);
            let is_unused = self.terms.not(is_used);
            let [now, later] = [is_unused, is_used].map(|it| {
                Some(Arrival {
                    point: self.assume(start.point, it, Origin::Range, None)?,
                    ..start.clone()
                })
            });
            let later = later.and_then(|start| self.skip_rounds(frame, id, start, done, is_used));
            self.merge(now.into_iter().chain(later).collect())
        });
        last.and_then(|at_head| {
            self.round_that_may_leave(frame, looping, at_head, &mut departures)
        });
        if !departures.results.is_empty()
            && let Some(merged) = self.merge(departures.taken)
        {
            let results = departures.results.into_iter().zip(merged.values);
            results.for_each(|(result, term)| frame.values[result] = Some(term));
        }
    }

    fn round_that_may_leave(
        &mut self,
        frame: &mut Frame<'w>,
        looping: &Loop,
        at_head: Arrival,
        departures: &mut Departures,
    ) -> Option<Arrival> {
        let Departures { exits, results, taken } = departures;
        let earlier = Vec::from_iter(exits.iter().map(|exit| frame.arrivals[*exit].len()));
        let memory = at_head.point.memory;
        let back = self.round(frame, looping, at_head);
        let values = Vec::from_iter(results.iter().map(|result| self.term(frame, *result)));
        let leaving =
            exits.iter().zip(earlier).flat_map(|(exit, earlier)| &frame.arrivals[*exit][earlier..]);
        taken.extend(
            leaving
                .map(|it| Arrival { point: Point { memory, ..it.point }, values: values.clone() }),
        );
        back
    }

    /// The state after one or more further rounds. The last of them is written out, which tells that
    /// the loop had not ended by then.
    fn skip_rounds(
        &mut self,
        frame: &mut Frame<'w>,
        id: LoopId,
        start: Arrival,
        done: u128,
        is_used: Term,
    ) -> Option<Arrival> {
        let (looping, first_variable) = (&frame.body.loops.all[id], self.variables + 1);
        let most =
            frame.facts.trips[id].map_or(Some(u128::MAX), |trips| trips.checked_sub(done + 1))?;
        let (at_head, rounds) = self.summarise(frame, id, &start, most)?;
        self.out.summaries.push(Summary { is_used, rounds });
        let exits = exits(frame, looping);
        let earlier = Vec::from_iter(exits.iter().map(|exit| frame.arrivals[*exit].len()));
        let was_muted = std::mem::replace(&mut self.is_muted, true);
        let back = self.round(frame, looping, at_head.clone());
        self.is_muted = was_muted;
        exits
            .iter()
            .zip(earlier)
            .for_each(|(exit, earlier)| frame.arrivals[*exit].truncate(earlier));
        let mut back = back?;
        if self.inputs.is_some() {
            let skipped = Skipped { looping, rounds, most, first_variable, back: back.point.guard };
            for (position, (start, now)) in start.values.iter().zip(&at_head.values).enumerate() {
                if let Some(gain) = self.gain(frame, &skipped, position) {
                    let expected = self.binary(Operator::Add, *start, gain);
                    let holds = self.binary(Operator::Equal, *now, expected);
                    back.point = self.assume(back.point, holds, Origin::Range, None)?;
                }
            }
        }
        Some(back)
    }

    /// The state at the head after any number of rounds up to `most`, and that number. A variable
    /// that has no closed form is bounded by what widening has found.
    fn summarise(
        &mut self,
        frame: &mut Frame<'w>,
        id: LoopId,
        start: &Arrival,
        most: u128,
    ) -> Option<(Arrival, Term)> {
        let (body, mut point) = (frame.body, start.point);
        let looping = &body.loops.all[id];
        self.forget(frame, &mut point, &self.world.effects_of_loop(frame.id, looping));
        let narrow = self.fresh((128 - most.leading_zeros()).clamp(1, 64) as u8);
        let rounds = self.terms.apply(Operator::Resize, 64, narrow, narrow);
        let is_within =
            self.with_constant(Operator::UnsignedLessOrEqual, rounds, most.min(u64::MAX.into()));
        point = self.assume(point, is_within, Origin::Range, None)?;
        let mut values = Vec::new();
        for (position, &parameter) in
            body.function.blocks[looping.head].parameters.iter().enumerate()
        {
            let term = match constant_step(frame, looping, position) {
                Some(step) => self.after_rounds(start.values[position], step, rounds),
                None => (self.inputs.is_some().then(|| Cycle::of(frame, looping, position)))
                    .and_then(|cycle| self.in_cycle(&cycle?, start.values[position], rounds))
                    .unwrap_or_else(|| self.fresh(body.width(parameter))),
            };
            point = self.define(frame, point, parameter, term)?;
            values.push(term);
        }
        Some((Arrival { point, values }, rounds))
    }

    fn cut(&mut self, frame: &mut Frame<'w>, id: LoopId, entry: Arrival) -> Option<()> {
        let (mut at_head, rounds) =
            self.summarise(frame, id, &entry, frame.facts.trips[id].unwrap_or(u128::MAX))?;
        self.out.remainders.push(entry.point.guard);
        let zero = self.terms.constant(0, 64);
        self.oblige(frame, id, &entry.values, &entry, zero);
        at_head.point =
            self.assume_invariants(frame, id, &entry.values, at_head.clone(), rounds)?;
        let back = self.round(frame, &frame.body.loops.all[id], at_head)?;
        let next = self.with_constant(Operator::Add, rounds, 1);
        self.oblige(frame, id, &entry.values, &back, next);
        Some(())
    }

    /// The closed form of an induction variable, which holds with wrap-around too.
    pub(super) fn after_rounds(&mut self, start: Term, step: i128, rounds: Term) -> Term {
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
