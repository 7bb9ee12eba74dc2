//! A call is written out if that is affordable, and else stands for whatever its callee may do.

use chaski_ir::{FuncId, Function, Instruction, Value};

use super::{Arrival, Encoder, Frame, Point};
use crate::flow::{Callee, Place, direct_callee};
use crate::ranges::{Event, FaultSite};

const MAX_DEPTH: usize = 5;

impl<'w> Encoder<'w> {
    pub(super) fn call(
        &mut self,
        frame: &mut Frame<'w>,
        mut point: Point,
        place: Place,
        instruction: &Instruction,
        callee: Value,
        arguments: &[Value],
    ) -> Option<Point> {
        let (function, results) = (frame.body.function, &instruction.results);
        if let Some(kind) = self.world.hazard_of_call(function, callee, arguments) {
            let always = self.terms.constant(1, 1);
            self.add_goal(
                frame,
                Event::Fault(FaultSite { kind, position: instruction.position }),
                point,
                always,
            );
        }
        match self.world.callee(function, callee) {
            Callee::Known(id) if self.can_inline(frame, place, id, arguments) => {
                self.out.is_unrolled |= self.stack.contains(&id);
                let values = arguments.iter().map(|argument| self.term(frame, *argument)).collect();
                let Arrival { point, values } = self.function(id, Arrival { point, values })?;
                for (position, &result) in results.iter().enumerate() {
                    let width = frame.body.width(result);
                    let term =
                        values.get(position).copied().filter(|it| self.terms.width(*it) == width);
                    frame.values[result] = Some(term.unwrap_or_else(|| self.fresh(width)));
                }
                return Some(point);
            }
            Callee::Known(id) => {
                self.out.remainders.extend(self.stack.contains(&id).then_some(point.guard));
                self.out.skipped.insert(id);
            }
            Callee::Reject if self.analysis.mode.preconditions || self.inputs.is_some() => {
                return None;
            }
            // In a test, a stub writes nothing, and calls nothing back.
            _ if self.inputs.is_some() => {
                let arguments =
                    Vec::from_iter(arguments.iter().map(|argument| self.term(frame, *argument)));
                let ty = results.first().map(|it| function.ty(*it)).filter(|_| results.len() == 1);
                let answer = direct_callee(function, callee)
                    .and_then(|id| self.environment(point, id, &arguments, ty));
                for &result in results {
                    frame.values[result] =
                        Some(answer.unwrap_or_else(|| self.fresh(frame.body.width(result))));
                }
                return Some(point);
            }
            _ => {}
        }
        self.forget(frame, &mut point, &self.world.effects(frame.id, instruction));
        results.iter().try_fold(point, |point, &result| {
            let term = self.fresh(frame.body.width(result));
            self.define(frame, point, result, term)
        })
    }

    fn can_inline(&self, frame: &Frame, place: Place, id: FuncId, arguments: &[Value]) -> bool {
        let callee = self.world.body(id);
        let widths = callee.function.parameters().iter().map(|it| callee.width(*it));
        let is_affordable = self.out.size + callee.size <= self.plan.inlining
            && self.stack.len() < MAX_DEPTH + self.plan.recursion
            || self.plan.always_inlined == Some(id)
                && self.out.size + callee.size <= 8 * self.plan.inlining;
        is_affordable
            && (self.analysis.mode.no_faults || self.world.doom(id, Function::ENTRY).is_none())
            && self.has_room()
            && self.stack.iter().filter(|it| **it == id).count() <= self.plan.recursion
            && (self.inputs.is_some() || self.world.unordered(frame.id, place).is_none())
            && widths.eq(arguments.iter().map(|it| frame.body.width(*it)))
    }
}
