//! Counts the rounds of a loop by one of its variables, and bounds the others by that count.

use chaski_ir::{Kind, Value};
use chaski_model::scalar::Operator;
use chaski_solve::domain::Values;

use super::Fact;
use super::fixpoint::Run;
use crate::flow::{Body, Definition, Loop, LoopId};

/// How many definitions are followed for one variable.
const FUEL: u32 = 200;

type Range = (i128, i128);

/// The least and the most that one round adds to the parameter at `position` of the loop's head,
/// wrap-around aside. `range` bounds a value that is added.
pub fn step_of(
    body: &Body,
    looping: &Loop,
    position: usize,
    range: &dyn Fn(Value) -> Option<Range>,
) -> Option<Range> {
    let parameter = body.function.blocks[looping.head].parameters[position];
    let mut walk = Walk { body, looping, parameter, range, fuel: FUEL };
    let back = body.arguments((looping.head, position)).filter(|it| looping.contains(it.0));
    walk.hull(back.map(|it| it.1)).filter(|_| looping.is_reducible && body.width(parameter) <= 64)
}

/// Whether a value is a parameter of the loop's head plus something.
pub fn derives_from(body: &Body, looping: &Loop, parameter: Value, value: Value) -> bool {
    Walk { body, looping, parameter, range: &|_| Some((0, 0)), fuel: FUEL }.step(value).is_some()
}

struct Walk<'a> {
    body: &'a Body<'a>,
    looping: &'a Loop,
    parameter: Value,
    range: &'a dyn Fn(Value) -> Option<Range>,
    fuel: u32,
}

impl Walk<'_> {
    fn hull(&mut self, values: impl Iterator<Item = Value>) -> Option<Range> {
        let mut steps = values.map(|value| self.step(value));
        let first = steps.next()??;
        steps.try_fold(first, |hull, step| step.map(|it| (hull.0.min(it.0), hull.1.max(it.1))))
    }

    fn step(&mut self, value: Value) -> Option<Range> {
        let body = self.body;
        self.fuel = self.fuel.checked_sub(1)?;
        if value == self.parameter {
            return Some((0, 0));
        }
        let block = body.block_of(value).filter(|it| self.looping.contains(*it))?;
        if !(body.width(self.parameter)..=64).contains(&body.width(value)) {
            return None;
        }
        if let Definition::Parameter(place) = body.definitions[value] {
            let is_head = body.loops.all.iter().any(|it| it.head == block);
            return if is_head { None } else { self.hull(body.arguments(place).map(|it| it.1)) };
        }
        let (operator, a, b) = match *body.kind(value)? {
            Kind::Compute { operator, a, b } | Kind::Checked { operator, a, b } => (operator, a, b),
            Kind::Select { if_true, if_false, .. } => {
                return self.hull([if_true, if_false].into_iter());
            }
            Kind::Offset { base, index, scale } => {
                let (step, index, scale) = (
                    self.step(base)?,
                    (self.range)(index)?,
                    i128::from(u32::try_from(scale).ok()?),
                );
                return Some((step.0 + index.0 * scale, step.1 + index.1 * scale));
            }
            _ => return None,
        };
        match operator {
            Operator::Resize | Operator::SignExtend => self.step(a),
            Operator::Sub => {
                self.step(a).zip((self.range)(b)).map(|(step, it)| (step.0 - it.1, step.1 - it.0))
            }
            Operator::Add => [(a, b), (b, a)].into_iter().find_map(|(own, added)| {
                self.step(own)
                    .zip((self.range)(added))
                    .map(|(step, it)| (step.0 + it.0, step.1 + it.1))
            }),
            _ => None,
        }
    }
}

/// How often a variable can take such a step from `start`, if it is among `after` after each.
fn trips(step: Range, start: &Values, after: &Values) -> Option<u128> {
    let readings: [fn(&Values) -> Range; 2] =
        [Values::signed, |it| (it.unsigned().0 as i128, it.unsigned().1 as i128)];
    let bounds = readings.into_iter().filter_map(|range| {
        let (limits, start, after) =
            (range(&Values::any(start.width())), range(start), range(after));
        // A step that wraps around lands within its own length of the other limit.
        match step {
            (1.., _) if after.0 >= limits.0 + step.1 => Some((after.1 - start.0) / step.0),
            (_, ..0) if after.1 <= limits.1 + step.0 => Some((after.0 - start.1) / step.1),
            _ => None,
        }
    });
    bounds.min().map(|trips| trips.max(0) as u128)
}

impl Run<'_, '_> {
    /// Gives how often a loop that has settled can go round again, and narrows `at_head` by that.
    pub fn count_trips(
        &self,
        id: LoopId,
        entry: &[Fact],
        back: &[Fact],
        at_head: &mut [Fact],
    ) -> Option<u128> {
        let range = |value: Value| match self.body.number(value) {
            Some(number) => Some((number, number)),
            None => self.facts[value].map(|fact| fact.values.signed()),
        };
        let looping = &self.body.loops.all[id];
        let steps =
            Vec::from_iter((0..entry.len()).map(|it| step_of(self.body, looping, it, &range)));
        let counts = steps.iter().zip(entry.iter().zip(back));
        let counts = counts.filter_map(|(step, (start, after))| {
            Some((trips((*step)?, &start.values, &after.values)?, after.fault))
        });
        let (count, fault) = counts.min_by_key(|it| it.0)?;
        for ((fact, start), step) in at_head.iter_mut().zip(entry).zip(steps) {
            let reach = step.and_then(|step| {
                let [low, high] =
                    [step.0.min(0), step.1.max(0)].map(|it| it.checked_mul(count as i128));
                let gained = Values::from_integers(low?, high?, start.values.width());
                Values::apply(Operator::Add, gained.width(), &start.values, &gained)
                    .meet(&fact.values)
            });
            if let Some(values) = reach.filter(|values| *values != fact.values) {
                *fact = Fact { values, fault: fact.fault.or(fault) };
            }
        }
        Some(count)
    }
}
