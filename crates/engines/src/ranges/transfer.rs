//! What each instruction does to the abstract state.

use chaski_ir::{Function, Instruction, Kind, Value};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::scalar::Operator;
use chaski_solve::domain::Values;

use super::fixpoint::Run;
use super::refine::{Refuted, not_null};
use super::state::State;
use super::{Event, Fact, FaultSite, Obstacle, ObstacleKind};
use crate::flow::{Callee, Place};

pub fn always_faults(site: FaultSite) -> impl Fn(Refuted) -> Obstacle {
    move |_| Obstacle { kind: ObstacleKind::Fault, fault: Some(site) }
}

impl Run<'_, '_> {
    pub fn instruction(&mut self, state: &mut State, place: Place) -> Result<(), Obstacle> {
        let instruction @ Instruction { results, kind, position } = self.body.instruction(place);
        let site = |kind| FaultSite { kind, position: *position };
        let width = results.first().map_or(1, |result| self.body.width(*result));
        let unordered = self.world.unordered(self.id, place).map(|it| &*it.effects);
        unordered.inspect(|effects| self.forget(state, effects));
        for result in results {
            (self.facts[*result], self.twins[*result]) = (None, None);
        }
        let fact = match *kind {
            Kind::Compute { operator, a, b } => Some(self.operation(state, operator, width, a, b)),
            Kind::Checked { operator, a, b } => Some(self.checked(
                state,
                place,
                operator,
                [a, b],
                site(FaultKind::SignedOverflow),
            )?),
            Kind::Check { holds, fault: fault @ FaultKind::InvalidShift }
                if self.analyser.mode.wraps_shifts =>
            {
                match self.body.count_check(holds) {
                    Some(holds) => self.check(state, place, holds, site(fault)).map(|()| None)?,
                    None => None,
                }
            }
            Kind::Check { holds, fault } => {
                self.check(state, place, holds, site(fault)).map(|()| None)?
            }
            Kind::Select { condition, if_true, if_false } => {
                self.select(state, results[0], condition, [if_false, if_true])
            }
            Kind::Allocate { .. } if self.object(results[0]).is_some() => {
                Some(Values::exactly(0, 64).into())
            }
            Kind::Allocate { .. } => Some(not_null().into()),
            Kind::Offset { base, index, scale } => {
                let (base, index) =
                    (self.as_seen_by(state, results[0], base), self.get(state, index));
                let step = Values::apply(
                    Operator::Mul,
                    64,
                    &index.values,
                    &Values::exactly(scale.into(), 64),
                );
                Some(Fact {
                    values: Values::apply(Operator::Add, 64, &base.values, &step),
                    fault: index.fault.or(base.fault),
                })
            }
            Kind::Load { .. }
            | Kind::Store { .. }
            | Kind::Copy { .. }
            | Kind::Fill { .. }
            | Kind::BeginLifetime(_) => self.access(state, place)?,
            Kind::Call { callee, ref arguments, .. } => {
                self.call(state, place, instruction, callee, arguments).map(|()| None)?
            }
            Kind::Label { label, predicate } => {
                self.label(state, place, label, predicate);
                None
            }
            _ => None,
        };
        for (position, &result) in results.iter().enumerate() {
            let fact = fact.filter(|_| position == 0).or(self.facts[result]);
            self.facts[result] = Some(fact.unwrap_or_else(|| Fact::any(self.body.width(result))));
        }
        unordered.inspect(|effects| self.forget(state, effects));
        Ok(())
    }

    fn operation(&self, state: &State, operator: Operator, width: u8, a: Value, b: Value) -> Fact {
        let ([x, y], _) = self.operands(state, operator, a, b);
        Fact {
            values: self.compute(state, operator, width, (a, &x), (b, &y)),
            fault: x.fault.or(y.fault),
        }
    }

    fn checked(
        &mut self,
        state: &mut State,
        place: Place,
        operator: Operator,
        [a, b]: [Value; 2],
        site: FaultSite,
    ) -> Result<Fact, Obstacle> {
        let width = self.body.width(a);
        let wrapped = self.operation(state, operator, width, a, b);
        let [x, y] = [a, b].map(|operand| self.get(state, operand).values);
        if Values::apply(operator.overflow_test(), 1, &x, &y).as_constant() == Some(0) {
            return Ok(wrapped);
        }
        self.notes.events.push(Event::Fault(site));
        if !self.trusts(place) {
            return Ok(wrapped);
        }
        let exact = Values::apply_checked(operator, &x, &y).and_then(|it| it.meet(&wrapped.values));
        let operands = exact.and_then(|values| Values::narrow_checked(operator, &values, &x, &y));
        let (values, (x, y)) = exact.zip(operands).ok_or(None).map_err(always_faults(site))?;
        let assumed = self
            .assume(state, a, x, Some(site))
            .and_then(|()| self.assume(state, b, y, Some(site)));
        assumed.map_err(always_faults(site))?;
        Ok(Fact {
            values,
            fault: if values == wrapped.values { wrapped.fault } else { Some(site) },
        })
    }

    fn check(
        &mut self,
        state: &mut State,
        place: Place,
        holds: Value,
        site: FaultSite,
    ) -> Result<(), Obstacle> {
        if self.assume(&mut state.clone(), holds, Values::exactly(0, 1), None).is_err() {
            return Ok(());
        }
        self.notes.events.push(Event::Fault(site));
        // An uninitialised value is arbitrary, and no proof rests on its not being read.
        if !self.trusts(place) || site.kind == FaultKind::UninitialisedRead {
            return Ok(());
        }
        self.assume(state, holds, Values::exactly(1, 1), Some(site)).map_err(always_faults(site))
    }

    fn select(
        &self,
        state: &State,
        result: Value,
        condition: Value,
        arms: [Value; 2],
    ) -> Option<Fact> {
        let facts = arms.into_iter().zip(0..).filter_map(|(arm, truth)| {
            let mut state = state.clone();
            self.assume(&mut state, condition, Values::exactly(truth, 1), None).ok()?;
            Some(self.as_seen_by(&state, result, arm))
        });
        let fact = facts.reduce(|a, b| a.join(&b))?;
        Some(Fact { fault: fact.fault.or(self.get(state, condition).fault), ..fact })
    }

    fn label(&mut self, state: &State, place: Place, label: LabelId, predicate: Option<Value>) {
        let holds = predicate
            .map_or(Ok(()), |it| self.assume(&mut state.clone(), it, Values::exactly(1, 1), None));
        let obstacle = match holds {
            Err(fault) => Obstacle {
                kind: ObstacleKind::Predicate(predicate.and_then(|it| self.compared(state, it))),
                fault,
            },
            Ok(())
                if self.analyser.mode.preconditions
                    && self.world.is_rejected_at(self.id, place) =>
            {
                Obstacle { kind: ObstacleKind::Precondition, fault: None }
            }
            Ok(()) => return self.notes.events.push(Event::Label(label)),
        };
        self.notes.blocked.push((label, obstacle));
    }

    fn call(
        &mut self,
        state: &mut State,
        place: Place,
        instruction: &Instruction,
        callee: Value,
        arguments: &[Value],
    ) -> Result<(), Obstacle> {
        let (function, results) = (self.body.function, &instruction.results);
        if let Some(kind) = self.world.hazard_of_call(function, callee, arguments) {
            self.notes
                .events
                .push(Event::Fault(FaultSite { kind, position: instruction.position }));
        }
        match self.world.callee(function, callee) {
            Callee::Known(callee) => {
                let arguments = arguments.iter().map(|argument| self.scalar(state, *argument));
                let arguments = self.analyser.fitted(callee, arguments.collect());
                match self.analyser.results(callee, &arguments) {
                    Some(facts)
                        if facts
                            .iter()
                            .map(|it| it.values.width())
                            .eq(results.iter().map(|it| self.body.width(*it))) =>
                    {
                        results
                            .iter()
                            .zip(facts)
                            .for_each(|(result, fact)| self.facts[*result] = Some(fact));
                    }
                    None if self.world.unordered(self.id, place).is_none()
                        && (self.analyser.mode.no_faults
                            || self.world.doom(callee, Function::ENTRY).is_none()) =>
                    {
                        let fault = self.analyser.why_no_return(callee, &arguments);
                        self.notes.calls.push((callee, arguments));
                        return Err(Obstacle {
                            kind: ObstacleKind::NoReturn(callee, instruction.position),
                            fault,
                        });
                    }
                    _ => {}
                }
                self.notes.calls.push((callee, arguments));
            }
            Callee::Library(library) => {
                if let [result] = results[..] {
                    self.facts[result] = Some(library.result(function.ty(result)).into());
                }
            }
            Callee::Reject if self.analyser.mode.preconditions => {
                return Err(Obstacle { kind: ObstacleKind::Precondition, fault: None });
            }
            _ => {}
        }
        self.forget(state, &self.world.effects(self.id, instruction));
        Ok(())
    }
}
