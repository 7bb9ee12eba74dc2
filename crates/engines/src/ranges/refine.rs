//! Reads what is known of a value, and learns from a test what its operands must be.

use std::rc::Rc;

use chaski_ir::{BlockId, Constant, Edge, Kind, Symbol, Terminator, Ty, Value};
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::domain::Values;

use super::fixpoint::Run;
use super::state::State;
use super::{Compared, Fact, FaultSite, Obstacle, ObstacleKind};
use crate::flow::{Definition, Object, Place};

/// How far a value is computed anew from its operands, of which tests may have told more since.
const DEPTH_FORWARDS: u8 = 2;
const DEPTH_BACKWARDS: u8 = 12;

/// The set is empty. With it comes a fault that might have kept it from being so.
pub type Refuted = Option<FaultSite>;

pub fn not_null() -> Values {
    Values::unsigned_range(1, u64::MAX.into(), 64)
}

impl Run<'_, '_> {
    /// Whether the checks of an instruction may be taken to hold after it.
    pub fn trusts(&self, place: Place) -> bool {
        self.analyser.mode.no_faults
            && !self.world.unordered(self.id, place).is_some_and(|it| it.precedes_call)
    }

    /// Whether an operation may be undefined, in an analysis that goes on past that.
    pub fn may_give_anything(&self, operator: Operator, to: u8, a: &Values, b: &Values) -> bool {
        use Operator::*;
        let fits = |least: f64, limit: f64| matches!(a.float(), (Some((low, high)), false) if least <= low && high < limit);
        !self.analyser.mode.no_faults
            && match operator {
                ShiftLeft | ShiftRightLogical | ShiftRightArithmetic => b.unsigned().1 >= to.into(),
                UnsignedDiv | SignedDiv | UnsignedRem | SignedRem => b.contains(0),
                LeadingZeros | TrailingZeros => a.contains(0),
                FloatToSigned => !fits(-2f64.powi(i32::from(to) - 1), 2f64.powi(i32::from(to) - 1)),
                FloatToUnsigned => !fits(0.0, 2f64.powi(to.into())),
                _ => false,
            }
    }

    pub fn original(&self, value: Value) -> Value {
        self.twins[value].unwrap_or(value)
    }

    /// The one object that a pointer points into. Its fact is then of its offset.
    pub fn object(&self, pointer: Value) -> Option<Object> {
        self.body.points_to[pointer].only()
    }

    pub fn get(&self, state: &State, value: Value) -> Fact {
        self.get_within(state, value, DEPTH_FORWARDS)
    }

    fn get_within(&self, state: &State, value: Value, depth: u8) -> Fact {
        let (value, width) = (self.original(value), self.body.width(value));
        let known = match self.body.function.values[value].constant {
            Some(Constant::Bits(bits)) => return Values::exactly(bits, width).into(),
            Some(Constant::Address { offset, .. }) if self.object(value).is_some() => {
                return Values::exactly((offset as u64).into(), 64).into();
            }
            Some(Constant::Address { symbol, offset: 0 })
                if width == 64 && !self.world.is_weak(symbol) =>
            {
                return not_null().into();
            }
            Some(_) => return Fact::any(width),
            None => state
                .refined
                .get(&value)
                .map(|it| **it)
                .or(self.facts[value])
                .unwrap_or(Fact::any(width)),
        };
        if depth == 0 || state.refined.is_empty() || known.values.as_constant().is_some() {
            return known;
        }
        let Definition::Instruction(place) = self.body.definitions[value] else { return known };
        let kind = &self.body.instruction(place).kind;
        let (Kind::Compute { operator, a, b } | Kind::Checked { operator, a, b }) = *kind else {
            return known;
        };
        if self.object(a).or(self.object(b)).is_some() {
            return known;
        }
        let [x, y] = [a, b].map(|operand| self.get_within(state, operand, depth - 1));
        let mut anew = Fact {
            values: self.compute(state, operator, width, (a, &x), (b, &y)),
            fault: x.fault.or(y.fault).or(known.fault),
        };
        if matches!(kind, Kind::Checked { .. })
            && self.trusts(place)
            && let Some(values) = Values::apply_checked(operator, &x.values, &y.values)
                .filter(|it| !it.includes(&anew.values))
        {
            let position = self.body.instruction(place).position;
            anew = Fact {
                values,
                fault: Some(FaultSite { kind: FaultKind::SignedOverflow, position }),
            };
        }
        match known.values.meet(&anew.values) {
            Some(values) if values != known.values => Fact { values, ..anew },
            _ => known,
        }
    }

    /// The bits of a value, even if it points into a known object.
    pub fn scalar(&self, state: &State, value: Value) -> Fact {
        let fact = self.get(state, value);
        match self.object(value) {
            None => fact,
            Some(Object::Data(data)) if self.world.is_weak(Symbol::Data(data)) => Fact::any(64),
            Some(_) if fact.values.signed().0 >= 0 => not_null().into(),
            Some(_) => Fact::any(64),
        }
    }

    /// What `to` is once it has been given the value of `from`.
    pub fn as_seen_by(&self, state: &State, to: Value, from: Value) -> Fact {
        if self.object(to).is_some() { self.get(state, from) } else { self.scalar(state, from) }
    }

    /// Pointers into one object compare as their offsets do, as long as neither lies before it.
    pub fn operands(
        &self,
        state: &State,
        operator: Operator,
        a: Value,
        b: Value,
    ) -> ([Fact; 2], bool) {
        if operator.is_predicate() && self.object(a) == self.object(b) {
            let facts = [a, b].map(|operand| self.get(state, operand));
            let is_ordered = matches!(
                operator,
                Operator::Equal
                    | Operator::NotEqual
                    | Operator::UnsignedLess
                    | Operator::UnsignedLessOrEqual
            );
            if self.object(a).is_none()
                || is_ordered && facts.iter().all(|it| it.values.signed().0 >= 0)
            {
                return (facts, true);
            }
        }
        (
            [a, b].map(|operand| self.scalar(state, operand)),
            self.object(a).or(self.object(b)).is_none(),
        )
    }

    pub fn assume(
        &self,
        state: &mut State,
        value: Value,
        values: Values,
        fault: Option<FaultSite>,
    ) -> Result<(), Refuted> {
        self.refine(state, value, Fact { values, fault }, DEPTH_BACKWARDS)
    }

    fn refine(
        &self,
        state: &mut State,
        value: Value,
        wanted: Fact,
        depth: u8,
    ) -> Result<(), Refuted> {
        let (value, known) = (self.original(value), self.get(state, value));
        let fault = wanted.fault.or(known.fault);
        let values = known.values.meet(&wanted.values).ok_or(fault)?;
        let Some(block) = self.body.block_of(value).filter(|_| !values.includes(&known.values))
        else {
            return Ok(());
        };
        state.refined.insert(value, Rc::new(Fact { values, fault }));
        let (Definition::Instruction((_, position)), Some(depth)) =
            (self.body.definitions[value], depth.checked_sub(1))
        else {
            return Ok(());
        };
        match self.body.instruction((block, position)).kind {
            Kind::Compute { operator, a, b } | Kind::Checked { operator, a, b } => {
                let ([x, y], are_own) = self.operands(state, operator, a, b);
                if self.may_give_anything(operator, self.body.width(value), &x.values, &y.values) {
                    return Ok(());
                }
                let fault = fault.or(x.fault).or(y.fault);
                let is_checked = matches!(self.body.kind(value), Some(Kind::Checked { .. }))
                    && self.trusts((block, position));
                let narrow = if is_checked { Values::narrow_checked } else { Values::narrow };
                let may_overflow = is_checked
                    && Values::apply(operator.overflow_test(), 1, &x.values, &y.values).contains(1);
                let position = self.body.instruction((block, position)).position;
                let fault = may_overflow
                    .then_some(FaultSite { kind: FaultKind::SignedOverflow, position })
                    .or(fault);
                let (left, right) = narrow(operator, &values, &x.values, &y.values).ok_or(fault)?;
                let operands = [(a, left), (b, right)].into_iter().take(if operator.is_unary() {
                    1
                } else {
                    2
                });
                for (operand, values) in operands {
                    if are_own || self.object(operand).is_none() {
                        self.refine(state, operand, Fact { values, fault }, depth)?;
                    }
                }
                match values.as_constant() {
                    Some(truth)
                        if operator.is_predicate()
                            && !self.relate(state, operator, truth == 1, a, b) =>
                    {
                        Err(fault)
                    }
                    _ => Ok(()),
                }
            }
            Kind::Select { condition, if_true, if_false }
                if self.body.function.ty(value) != Ty::Pointer =>
            {
                let fits = |arm| self.get(state, arm).values.meet(&values).is_some();
                let arm = match (fits(if_true), fits(if_false)) {
                    (true, true) => return Ok(()),
                    (is_true, _) => is_true,
                };
                self.refine(
                    state,
                    condition,
                    Fact { values: Values::exactly(arm.into(), 1), fault },
                    depth,
                )?;
                self.refine(
                    state,
                    if arm { if_true } else { if_false },
                    Fact { values, fault },
                    depth,
                )
            }
            _ => Ok(()),
        }
    }

    /// The state on the edge at `position` among those of a block.
    pub fn take_edge(
        &self,
        before: &State,
        from: BlockId,
        position: usize,
        edge: &Edge,
    ) -> Result<State, Obstacle> {
        let terminator = &self.body.function.blocks[from].terminator;
        let mut state = before.clone();
        let mut others = terminator.edges().into_iter().filter(|other| other.target != edge.target);
        let doom = others.find_map(|other| self.world.doom(self.id, other.target));
        let fault =
            doom.map(|position| FaultSite { kind: FaultKind::UnreachableReached, position });
        let (value, wanted) = match *terminator {
            _ if fault.is_some() && !self.analyser.mode.no_faults => return Ok(state),
            Terminator::Branch { condition, .. } => {
                (condition, Some(Values::exactly((position == 0).into(), 1)))
            }
            Terminator::Switch { value, ref cases, .. } => match cases.get(position) {
                Some(case) => (value, Some(Values::exactly(case.0, self.body.width(value)))),
                None => {
                    // Only the ends of a range can go, so once from each end.
                    let mut cases = Vec::from_iter(cases.iter().map(|case| case.0));
                    cases.sort_unstable();
                    let mut cases = cases.iter().chain(cases.iter().rev());
                    (
                        value,
                        cases.try_fold(self.get(before, value).values, |rest, case| {
                            rest.without(*case)
                        }),
                    )
                }
            },
            _ => return Ok(state),
        };
        let wanted = wanted.ok_or(self.get(before, value).fault);
        wanted
            .and_then(|wanted| self.assume(&mut state, value, wanted, fault))
            .map(|()| state)
            .map_err(|fault| {
                let kind = ObstacleKind::Edge {
                    from,
                    to: edge.target,
                    compared: self.compared(before, value),
                };
                Obstacle { kind, fault }
            })
    }

    /// The range of what a condition compares with a constant, if that says anything.
    pub fn compared(&self, state: &State, condition: Value) -> Option<Compared> {
        let &Kind::Compute { operator, a, b } = self.body.kind(condition)? else { return None };
        let (width, is_constant) = (self.body.width(a), |value| self.body.number(value).is_some());
        let is_integer = matches!(self.body.function.ty(a), Ty::Int(2..=64));
        let varying = [(a, b), (b, a)].into_iter().find(|it| is_integer && is_constant(it.1))?.0;
        let (values, any) = (self.get(state, varying).values, Values::any(width));
        let is_signed = match operator {
            Operator::SignedLess | Operator::SignedLessOrEqual => true,
            // What may be a negative number that has been converted would only puzzle.
            Operator::UnsignedLess | Operator::UnsignedLessOrEqual if values.signed().1 >= 0 => {
                false
            }
            // The IR does not tell how equal things are meant, so only what reads the same will do.
            Operator::Equal | Operator::NotEqual if values.signed().0 >= 0 => false,
            _ => return None,
        };
        let range = |it: Values| {
            if is_signed { it.signed() } else { (it.unsigned().0 as i128, it.unsigned().1 as i128) }
        };
        let ((low, high), constant) =
            (range(values), range(self.get(state, if varying == a { b } else { a }).values).0);
        (constant <= low || constant >= high).then_some(Compared { low, high, limits: range(any) })
    }
}
