//! Takes a function block by block, and merges the ways that meet: the combinator `ite`.

use chaski_ir::{BlockId, Edge, FuncId, Function, Terminator};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;

use super::{Arrival, Encoder, Frame, Origin, Point};
use crate::flow::Element;
use crate::ranges::{Event, Facts, FaultSite};

impl<'w> Encoder<'w> {
    /// Gives the state and the results on returning.
    pub(super) fn function(&mut self, id: FuncId, entry: Arrival) -> Option<Arrival> {
        self.call_with(id, self.analysis.functions[id].as_ref()?, entry)
    }

    pub(super) fn call_with(
        &mut self,
        id: FuncId,
        facts: &'w Facts,
        entry: Arrival,
    ) -> Option<Arrival> {
        let body = self.world.body(id);
        self.frames += 1;
        let mut frame = Frame {
            number: self.frames,
            values: body.function.values.iter().map(|_| None).collect(),
            arrivals: body.function.blocks.iter().map(|_| Vec::new()).collect(),
            returns: Vec::new(),
            guards: body.function.blocks.iter().map(|_| None).collect(),
            id,
            body,
            facts,
        };
        frame.arrivals[Function::ENTRY].push(entry);
        self.stack.push(id);
        self.elements(&mut frame, &body.loops.order);
        self.stack.pop();
        self.merge(frame.returns)
    }

    pub(super) fn elements(&mut self, frame: &mut Frame<'w>, elements: &[Element]) {
        for element in elements {
            match *element {
                Element::Block(block) => {
                    let arrival = self.merge(std::mem::take(&mut frame.arrivals[block]));
                    arrival.and_then(|arrival| self.block(frame, block, arrival));
                }
                Element::Loop(id) => self.looping(frame, id),
            }
        }
    }

    /// The arrivals exclude each other.
    pub(super) fn merge(&mut self, mut arrivals: Vec<Arrival>) -> Option<Arrival> {
        let guards = Vec::from_iter(arrivals.iter().map(|arrival| arrival.point.guard));
        let mut merged = arrivals.pop()?;
        if arrivals.is_empty() {
            return Some(merged);
        }
        let (guard, choices) = self.out.guards.merge(self.terms, &guards)?;
        for (arrival, &choice) in arrivals.iter().zip(&choices).rev() {
            for (value, &chosen) in merged.values.iter_mut().zip(&arrival.values) {
                *value = self.terms.ite(choice, chosen, *value);
            }
            merged.point.memory =
                self.memories.choose(choice, arrival.point.memory, merged.point.memory);
        }
        merged.point.guard = guard;
        Some(merged)
    }

    pub(super) fn block(
        &mut self,
        frame: &mut Frame<'w>,
        id: BlockId,
        Arrival { mut point, values }: Arrival,
    ) -> Option<()> {
        let block = &frame.body.function.blocks[id];
        frame.facts.is_reached[id].then_some(())?;
        frame.guards[id] = Some(point.guard);
        self.out.terms = self.terms.len() - self.first_term;
        self.out.size += block.instructions.len() + 1;
        for (&parameter, term) in block.parameters.iter().zip(values) {
            frame.values[parameter] = Some(term);
            if id == Function::ENTRY && self.stack.len() == 1 {
                point = self.define(frame, point, parameter, term)?;
            }
        }
        for position in 0..block.instructions.len() {
            point = self.instruction(frame, point, (id, position))?;
        }
        self.terminator(frame, point, id);
        Some(())
    }

    fn terminator(&mut self, frame: &mut Frame<'w>, point: Point, id: BlockId) {
        let blocks = &frame.body.function.blocks;
        let (terminator, position) = (&blocks[id].terminator, blocks[id].position);
        let edges = terminator.edges();
        let doom = edges
            .iter()
            .find_map(|edge| self.world.doom(frame.id, edge.target))
            .filter(|_| edges.len() > 1);
        let fault =
            doom.map(|position| FaultSite { kind: FaultKind::UnreachableReached, position });
        let mut tested = |value| match fault.is_some() && !self.analysis.mode.no_faults {
            true => self.fresh(frame.body.width(value)),
            false => self.term(frame, value),
        };
        let conditions = match *terminator {
            Terminator::Jump(_) => vec![self.terms.constant(1, 1)],
            Terminator::Branch { condition, .. } => {
                let condition = tested(condition);
                vec![condition, self.terms.not(condition)]
            }
            Terminator::Switch { value, ref cases, .. } => {
                let value = tested(value);
                let mut conditions = Vec::from_iter(
                    cases.iter().map(|case| self.with_constant(Operator::Equal, value, case.0)),
                );
                let matched = self.terms.any(&conditions);
                conditions.push(self.terms.not(matched));
                conditions
            }
            Terminator::Return(ref results) => {
                let values = results.iter().map(|result| self.term(frame, *result)).collect();
                return frame.returns.push(Arrival { point, values });
            }
            Terminator::Unreachable => {
                let (site, always) = (
                    FaultSite { kind: FaultKind::UnreachableReached, position },
                    self.terms.constant(1, 1),
                );
                return self.add_goal(frame, Event::Fault(site), point, always);
            }
        };
        for (Edge { target, arguments }, condition) in edges.into_iter().zip(conditions) {
            let origin = Origin::Edge { function: frame.id, from: id, to: *target };
            if let Some(point) = self.assume(point, condition, origin, fault) {
                let values = arguments.iter().map(|argument| self.term(frame, *argument)).collect();
                frame.arrivals[*target].push(Arrival { point, values });
            }
        }
    }
}
