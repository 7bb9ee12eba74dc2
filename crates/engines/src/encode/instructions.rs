//! The formula of each instruction.

use chaski_ir::{Instruction, Kind, Value};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::Term;

use super::inputs::Region;
use super::{Encoder, Frame, Origin, Point};
use crate::flow::{Effects, Place};
use crate::ranges::{Event, FaultSite};

impl<'w> Encoder<'w> {
    /// `None` if no run gets past it.
    pub(super) fn instruction(
        &mut self,
        frame: &mut Frame<'w>,
        mut point: Point,
        place: Place,
    ) -> Option<Point> {
        let instruction @ Instruction { results, kind, .. } = frame.body.instruction(place);
        let unordered = self.world.unordered(frame.id, place).map(|it| &it.effects);
        let is_access = matches!(
            kind,
            Kind::Load { .. } | Kind::Store { .. } | Kind::Copy { .. } | Kind::Fill { .. }
        );
        let unordered = unordered.filter(|_| is_access && self.inputs.is_none());
        unordered.inspect(|effects| self.forget(frame, &mut point, effects));
        results.iter().for_each(|result| frame.values[*result] = None);
        let width = results.first().map_or(1, |result| frame.body.width(*result));
        let term = match *kind {
            Kind::Compute { operator, a, b } => {
                let (x, y) = (self.term(frame, a), self.term(frame, b));
                // Processors and libraries differ on the odd encodings of the other formats.
                let is_plain = |value: Value| {
                    !matches!(frame.body.function.ty(value), chaski_ir::Ty::Float(16 | 80..))
                };
                (!operator.is_float() || is_plain(a) && is_plain(results[0]))
                    .then(|| self.compute(frame, instruction, operator, [x, y]))
            }
            Kind::Checked { operator, a, b } => {
                let (x, y) = (self.term(frame, a), self.term(frame, b));
                let overflows = self.binary(operator.overflow_test(), x, y);
                point = self.check(frame, point, place, overflows, FaultKind::SignedOverflow)?;
                Some(self.binary(operator, x, y))
            }
            Kind::Check { mut holds, fault } => {
                if fault == FaultKind::InvalidShift && self.analysis.mode.wraps_shifts {
                    let Some(on_count) = frame.body.count_check(holds) else { return Some(point) };
                    holds = on_count;
                }
                let holds = self.term(frame, holds);
                let fails = self.terms.not(holds);
                return self.check(frame, point, place, fails, fault);
            }
            Kind::Select { condition, if_true, if_false } => {
                let [condition, if_true, if_false] =
                    [condition, if_true, if_false].map(|it| self.term(frame, it));
                Some(self.terms.ite(condition, if_true, if_false))
            }
            Kind::Allocate { size, .. } if self.inputs.is_some() => {
                let size = self.term(frame, size);
                Some(self.region(Region::Block { size, is_zeroed: false }))
            }
            Kind::Allocate { .. } => Some(self.new_address()),
            Kind::Offset { base, index, scale } => {
                let (base, index) = (self.term(frame, base), self.term(frame, index));
                let step = self.with_constant(Operator::Mul, index, scale.into());
                Some(if self.inputs.is_some() {
                    self.step_within(base, step)
                } else {
                    self.binary(Operator::Add, base, step)
                })
            }
            Kind::Load { address, volatile, .. } => {
                point = self.dereference(frame, point, place, address, results[0], volatile)?;
                let volatile = volatile && self.inputs.is_none();
                let term = match volatile || !self.is_stable(frame, address) {
                    true => self.fresh(width),
                    false => self.load(frame, point.memory, address, results[0]),
                };
                if volatile {
                    self.forget(frame, &mut point, &Effects::UNKNOWN);
                }
                point = self.define(frame, point, results[0], term)?;
                None
            }
            Kind::Store { address, value, volatile, .. } => {
                point = self.dereference(frame, point, place, address, value, volatile)?;
                point.memory = self.store(frame, point.memory, address, value);
                None
            }
            Kind::Copy { to, size, .. } | Kind::Fill { to, size, .. } => {
                let from = if let Kind::Copy { from, .. } = *kind { Some(from) } else { None };
                let size = self.term(frame, size);
                for pointer in [Some(to), from].into_iter().flatten() {
                    point = self.access(frame, point, place, pointer, size)?;
                }
                point.memory = self.write_block(frame, point.memory, kind, to, size);
                None
            }
            Kind::BeginLifetime(address) => {
                self.begin_lifetime(frame, &mut point, address);
                None
            }
            Kind::Call { callee, ref arguments, .. } => {
                return self.call(frame, point, place, instruction, callee, arguments);
            }
            Kind::Label { label, predicate } => {
                let holds = match predicate {
                    Some(predicate) => self.term(frame, predicate),
                    None => self.terms.constant(1, 1),
                };
                if !(self.analysis.mode.preconditions && self.world.is_rejected_at(frame.id, place))
                {
                    self.add_goal(frame, Event::Label(label), point, holds);
                }
                None
            }
            _ => None,
        };
        for (position, &result) in results.iter().enumerate() {
            let term = term.filter(|_| position == 0).or(frame.values[result]);
            frame.values[result] =
                Some(term.unwrap_or_else(|| self.fresh(frame.body.width(result))));
        }
        unordered.inspect(|effects| self.forget(frame, &mut point, effects));
        Some(point)
    }

    /// Where runs go on past undefined behaviour, an undefined operation may give anything.
    fn compute(
        &mut self,
        frame: &Frame,
        instruction: &Instruction,
        operator: Operator,
        [x, y]: [Term; 2],
    ) -> Term {
        use Operator::*;
        let width = frame.body.width(instruction.results[0]);
        let result = self.terms.apply(operator, width, x, y);
        let cast = FaultSite { kind: FaultKind::FloatCastOverflow, position: instruction.position };
        let is_defined = match operator {
            _ if self.analysis.mode.no_faults => return result,
            ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => {
                self.with_constant(UnsignedLess, y, width.into())
            }
            UnsignedDiv | SignedDiv | UnsignedRem | SignedRem => self.with_constant(NotEqual, y, 0),
            LeadingZeros | TrailingZeros => self.with_constant(NotEqual, x, 0),
            FloatToSigned | FloatToUnsigned if frame.facts.events.contains(&Event::Fault(cast)) => {
                self.terms.constant(0, 1)
            }
            _ => return result,
        };
        let anything = self.fresh(width);
        self.terms.ite(is_defined, result, anything)
    }

    fn check(
        &mut self,
        frame: &Frame,
        point: Point,
        place: Place,
        fails: Term,
        kind: FaultKind,
    ) -> Option<Point> {
        let site = FaultSite { kind, position: frame.body.instruction(place).position };
        self.add_goal(frame, Event::Fault(site), point, fails);
        match kind {
            FaultKind::UninitialisedRead => Some(point),
            _ if !frame.facts.events.contains(&Event::Fault(site)) => Some(point),
            _ => self.rule_out(frame, point, place, fails, site),
        }
    }

    fn rule_out(
        &mut self,
        frame: &Frame,
        point: Point,
        place: Place,
        fails: Term,
        site: FaultSite,
    ) -> Option<Point> {
        if !self.analysis.mode.no_faults
            || self.inputs.is_none()
                && self.world.unordered(frame.id, place).is_some_and(|it| it.precedes_call)
        {
            return Some(point);
        }
        let holds = self.terms.not(fails);
        self.assume(point, holds, Origin::Check, Some(site))
    }

    /// An access to as many bytes as `value` has.
    fn dereference(
        &mut self,
        frame: &Frame,
        point: Point,
        place: Place,
        pointer: Value,
        value: Value,
        volatile: bool,
    ) -> Option<Point> {
        let size = self.terms.constant(self.bytes_of(frame, value).into(), 64);
        let point = self.access(frame, point, place, pointer, size)?;
        if volatile || frame.body.nullable_base(pointer).is_none() {
            return Some(point);
        }
        // Not the term of the base itself, which may be from another round of a loop.
        let (address, offset) = (self.term(frame, pointer), frame.body.split_constant(pointer).1);
        let is_null = self.with_constant(Operator::Equal, address, offset as u128);
        let site = FaultSite {
            kind: FaultKind::NullDereference,
            position: frame.body.instruction(place).position,
        };
        self.rule_out(frame, point, place, is_null, site)
    }

    fn access(
        &mut self,
        frame: &Frame,
        point: Point,
        place: Place,
        pointer: Value,
        size: Term,
    ) -> Option<Point> {
        if self.inputs.is_some() {
            let address = self.term(frame, pointer);
            return self.keep_inside(point, address, size);
        }
        self.aim_outside(frame, point, place, pointer, size);
        Some(point)
    }

    /// Adds the goal that an access leaves its object. Nothing bounds one whose object is unknown.
    fn aim_outside(
        &mut self,
        frame: &Frame,
        point: Point,
        place: Place,
        pointer: Value,
        size: Term,
    ) {
        let event = Event::Fault(FaultSite {
            kind: FaultKind::OutOfBounds,
            position: frame.body.instruction(place).position,
        });
        let address = self.term(frame, pointer);
        let leaves = match self.extent(frame, pointer, address) {
            Some((offset, room)) => {
                let room = self.terms.constant(room.into(), 64);
                let rest = self.binary(Operator::Sub, room, offset);
                let outside = [(room, offset), (rest, size)]
                    .map(|(a, b)| self.binary(Operator::UnsignedLess, a, b));
                self.terms.any(&outside)
            }
            None => self.terms.constant(1, 1),
        };
        self.add_goal(frame, event, point, leaves);
    }
}
