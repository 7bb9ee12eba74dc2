//! Works a wanted value back from a failing condition to one variable, with the others as they are.
//! Conditions that then fail are repaired in the same way, each through a variable not yet moved.
//!
//! An inverse here is only a good guess: evaluation has the last word.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};
use fastrand::Rng;

use super::Outcome;
use crate::tape::{Input, Slot};
use crate::terms::Shape;
use crate::trial::Trial;

/// The first round takes the nearest inverses, and later ones stray from them at random.
const ROUNDS: usize = 6;
const MAX_MOVES: usize = 64;

pub(super) fn search(trial: &mut Trial, inputs: &[Input]) -> Outcome {
    let mut chance = Chance { random: super::random(), strays: false };
    for _ in 0..ROUNDS {
        for &first in inputs {
            if trial.is_exhausted() {
                return Outcome::Open;
            }
            if repair(trial, first, &mut chance) {
                return Outcome::Found;
            }
            trial.undo(0);
        }
        chance.strays = true;
    }
    Outcome::Open
}

struct Chance {
    random: Rng,
    strays: bool,
}

impl Chance {
    /// How far beyond a boundary to go.
    fn margin(&mut self) -> u128 {
        if self.strays { self.random.u128(..4) << (2 * self.random.u8(..4)) } else { 0 }
    }

    fn second_way(&mut self) -> bool {
        self.strays && self.random.bool()
    }
}

fn repair(trial: &mut Trial, first: Input, chance: &mut Chance) -> bool {
    let mut moved = Vec::new();
    while moved.len() < MAX_MOVES && !trial.is_exhausted() {
        let Some(condition) = trial.failing_conditions().next() else { break };
        let input = if moved.is_empty() {
            first
        } else {
            let mut free = trial.inputs_of(condition);
            free.retain(|input| !moved.contains(input));
            if free.is_empty() {
                break;
            }
            free[if chance.strays { chance.random.usize(..free.len()) } else { 0 }]
        };
        moved.push(input);
        let cone = trial.cone(input);
        if let Some(value) = (Way { trial, cone: &cone, chance }).follow(condition) {
            trial.set(input, value);
        }
    }
    trial.is_satisfied()
}

/// The way down from a condition to the variable whose cone is given.
struct Way<'a, 'tape> {
    trial: &'a mut Trial<'tape>,
    cone: &'a [Slot],
    chance: &'a mut Chance,
}

impl Way<'_, '_> {
    /// A value for the variable that should make `condition` hold.
    fn follow(&mut self, condition: Slot) -> Option<u128> {
        let (mut slot, mut wanted) = (condition, 1);
        while slot != self.cone[0] {
            self.trial.spent += 4;
            (slot, wanted) = self.step_down(slot, wanted)?;
            wanted &= mask(self.width(slot));
        }
        Some(wanted)
    }

    fn leads_there(&self, slot: Slot) -> bool {
        self.cone.binary_search(&slot).is_ok()
    }

    fn width(&self, slot: Slot) -> u8 {
        self.trial.tape.steps[slot].width
    }

    /// An operand of `slot`, and the value that it needs for `slot` to be `wanted`.
    fn step_down(&mut self, slot: Slot, wanted: u128) -> Option<(Slot, u128)> {
        let width = self.width(slot);
        Some(match self.trial.tape.steps[slot].shape {
            Shape::Constant(_) | Shape::Variable(_) => return None,
            Shape::Extract(whole, low) => {
                (whole, self.trial.value(whole) & !(mask(width) << low) | wanted << low)
            }
            Shape::Concat(_, low) if self.leads_there(low) => (low, wanted),
            Shape::Concat(high, low) => (high, wanted >> self.width(low)),
            Shape::Ite(condition, a, b) => self.step_into_choice(condition, a, b, wanted),
            Shape::Apply(operator, a, _) if operator.is_unary() => {
                (a, invert_unary(operator, self.width(a), width, wanted))
            }
            Shape::Apply(operator, a, b) => {
                let is_settled =
                    |at| matches!(operator, And | Or) && self.trial.value(at) == wanted;
                let is_left = match (self.leads_there(a), self.leads_there(b)) {
                    (true, true) if is_settled(a) != is_settled(b) => is_settled(b),
                    (true, true) => !self.chance.second_way(),
                    (left, _) => left,
                };
                let (free, fixed) = if is_left { (a, b) } else { (b, a) };
                let (own, other) = (self.trial.value(free), self.trial.value(fixed));
                let equation = Equation { width: self.width(a), is_left, own, other, wanted };
                (free, equation.solve(operator, self.chance)?)
            }
        })
    }

    fn step_into_choice(
        &mut self,
        condition: Slot,
        a: Slot,
        b: Slot,
        wanted: u128,
    ) -> (Slot, u128) {
        let truth = self.trial.value(condition);
        let (taken, other) = if truth == 1 { (a, b) } else { (b, a) };
        let can_switch = self.leads_there(condition);
        if can_switch && self.trial.value(other) == wanted && !self.leads_there(other) {
            return (condition, truth ^ 1);
        }
        let arm = [taken, other].into_iter().find(|&arm| self.leads_there(arm));
        match arm {
            Some(arm) if !(can_switch && self.chance.second_way()) => (arm, wanted),
            _ => (condition, truth ^ 1),
        }
    }
}

fn invert_unary(operator: Operator, from: u8, to: u8, wanted: u128) -> u128 {
    let back = |inverse: Operator| inverse.apply(to, from, wanted, wanted);
    match operator {
        CountOnes => !ShiftLeft.apply(from, from, mask(from), wanted),
        LeadingZeros => ShiftRightLogical.apply(from, from, 1 << (from - 1), wanted),
        TrailingZeros => ShiftLeft.apply(from, from, 1, wanted),
        SignedToFloat => back(FloatToSigned),
        UnsignedToFloat => back(FloatToUnsigned),
        FloatToSigned => back(SignedToFloat),
        FloatToUnsigned => back(UnsignedToFloat),
        _ => back(operator),
    }
}

/// `x operator other == wanted`, or `other operator x == wanted`, where `x` is now `own`.
struct Equation {
    width: u8,
    is_left: bool,
    own: u128,
    other: u128,
    wanted: u128,
}

impl Equation {
    fn solve(&self, operator: Operator, chance: &mut Chance) -> Option<u128> {
        let Self { width, is_left, own, other, wanted } = *self;
        let apply = |operator: Operator, a, b| operator.apply(width, width, a, b);
        Some(match (operator, is_left) {
            _ if operator.is_predicate() => self.solve_predicate(operator, chance),
            (Add, _) => wanted.wrapping_sub(other),
            (Sub, true) => wanted.wrapping_add(other),
            (Sub, false) => other.wrapping_sub(wanted),
            (Mul, _) => self.solve_product()?,
            (Xor, _) => wanted ^ other,
            (And, _) => own & !other | wanted,
            (Or, _) => wanted,
            (UnsignedDiv | SignedDiv, true) => wanted.wrapping_mul(other),
            (UnsignedDiv | SignedDiv, false) => apply(operator, other, wanted),
            (UnsignedRem | SignedRem, true) => {
                wanted.wrapping_add(other.wrapping_mul(chance.margin()))
            }
            (UnsignedRem | SignedRem, false) => other.wrapping_sub(wanted),
            (ShiftLeft, true) => apply(ShiftRightLogical, wanted, other),
            (ShiftRightLogical | ShiftRightArithmetic, true) => apply(ShiftLeft, wanted, other),
            (ShiftLeft | ShiftRightLogical | ShiftRightArithmetic, false) => {
                (0..width.into()).find(|&amount| apply(operator, other, amount) == wanted)?
            }
            (FloatAdd, _) => apply(FloatSub, wanted, other),
            (FloatSub, true) => apply(FloatAdd, wanted, other),
            (FloatMul, _) => apply(FloatDiv, wanted, other),
            (FloatDiv, true) => apply(FloatMul, wanted, other),
            _ => apply(operator, other, wanted),
        })
    }

    /// The exact quotient, or else the factor that gives the product by wrapping round.
    fn solve_product(&self) -> Option<u128> {
        let Self { width, other, wanted, .. } = *self;
        let quotient = signed(wanted, width).checked_div(signed(other, width))? as u128;
        let is_exact = Mul.apply(width, width, quotient, other) == wanted;
        let twos = other.trailing_zeros();
        let odd = other >> twos;
        if odd == 1 {
            return Some(if is_exact { quotient } else { wanted >> twos });
        }
        if is_exact || wanted.trailing_zeros() < twos {
            return Some(quotient);
        }
        // Newton's iteration doubles the correct low bits of the inverse, starting from 3.
        let refine = |x: u128, _| x.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(x)));
        Some((wanted >> twos).wrapping_mul((0..6).fold(odd, refine)))
    }

    fn solve_predicate(&self, operator: Operator, chance: &mut Chance) -> u128 {
        let Self { width, is_left, other, wanted, .. } = *self;
        let holds = wanted == 1;
        let gives_wanted = |x: &u128| {
            let (a, b) = if is_left { (*x, other) } else { (other, *x) };
            operator.apply(width, 1, a, b) == wanted
        };
        let margin = chance.margin();
        let (above, below) = (other.wrapping_add(margin), other.wrapping_sub(margin));
        let sign = 1 << (width - 1);
        let mut candidates = match operator {
            FloatCompare(_) => float_neighbours(other, width, margin),
            Equal | NotEqual if holds == (operator == Equal) => return other,
            Equal | NotEqual | UnsignedLess | UnsignedLessOrEqual | SignedLess
            | SignedLessOrEqual => [above, below, above.wrapping_add(1), below.wrapping_sub(1)],
            _ if holds => [sign - 1, sign, u128::MAX, 2],
            _ => [margin, 1, 0, u128::MAX],
        };
        if chance.second_way() {
            candidates[..3].rotate_left(1);
        }
        candidates.map(|x| x & mask(width)).into_iter().find(gives_wanted).unwrap_or(other)
    }
}

/// A float equal to `bits`, one above, one below, and one that has no order with it.
fn float_neighbours(bits: u128, width: u8, margin: u128) -> [u128; 4] {
    let value = float_to_f64(bits, width);
    let step = (value.abs() / 512.0).max(1.0) / (1 + margin) as f64;
    let near = |value| float_from_f64(value, width);
    [bits, near(value + step), near(value - step), near(f64::NAN)]
}
