//! A tape under values that change one variable at a time, with only what depends on that variable
//! evaluated again.

use std::rc::Rc;

use chaski_model::scalar::Operator;

use crate::Assignment;
use crate::tape::{Input, Slot, Tape};
use crate::terms::Shape;

pub(crate) struct Trial<'a> {
    pub tape: &'a Tape,
    values: Vec<u128>,
    is_condition: Vec<bool>,
    failing: usize,
    /// For each variable that has been changed, the steps that depend on it, itself first.
    cones: Vec<Option<Rc<[Slot]>>>,
    /// The values that were overwritten since [`Trial::keep`].
    trail: Vec<(Slot, u128)>,
    /// The steps evaluated or inspected so far.
    pub spent: u64,
    limit: u64,
}

impl<'a> Trial<'a> {
    pub fn new(tape: &'a Tape, start: &Assignment) -> Self {
        let length = tape.steps.len();
        let mut values = Vec::with_capacity(length);
        tape.evaluate(&mut values, start);
        let mut is_condition = vec![false; length];
        for &condition in &tape.conditions {
            is_condition[condition] = true;
        }
        let failing = (0..length).filter(|&slot| is_condition[slot] && values[slot] == 0).count();
        let (cones, trail) = (vec![None; length], Vec::new());
        Self { tape, values, is_condition, failing, cones, trail, spent: length as u64, limit: 0 }
    }

    /// Allows `steps` more steps, in place of what was left.
    pub fn allow(&mut self, steps: u64) {
        self.limit = self.spent + steps;
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent >= self.limit
    }

    pub fn is_satisfied(&self) -> bool {
        self.failing == 0
    }

    pub fn value(&self, slot: Slot) -> u128 {
        self.values[slot]
    }

    pub fn is_condition(&self, slot: Slot) -> bool {
        self.is_condition[slot]
    }

    pub fn failing_conditions(&self) -> impl Iterator<Item = Slot> {
        self.tape.conditions.iter().copied().filter(|&slot| self.values[slot] == 0)
    }

    pub fn assignment(&self) -> Assignment {
        let mut assignment = Assignment::default();
        for input in &self.tape.inputs {
            assignment.set(input.variable, input.width, self.values[input.slot]);
        }
        assignment
    }

    /// The variables below a step, the latest on the tape first.
    pub fn inputs_of(&mut self, slot: Slot) -> Vec<Input> {
        self.spent += slot as u64 / 4 + 1;
        let mut is_below = vec![false; slot + 1];
        is_below[slot] = true;
        let mut inputs = Vec::new();
        for (slot, step) in self.tape.steps[..=slot].iter().enumerate().rev() {
            if is_below[slot] {
                step.shape.operands().for_each(|operand| is_below[operand] = true);
                if let Shape::Variable(variable) = step.shape {
                    inputs.push(Input { slot, variable, width: step.width });
                }
            }
        }
        inputs
    }

    /// The steps that depend on `input`, in order.
    pub fn cone(&mut self, input: Input) -> Rc<[Slot]> {
        let steps = &self.tape.steps;
        let cone = self.cones[input.slot].get_or_insert_with(|| {
            self.spent += (steps.len() - input.slot) as u64 / 2;
            let mut depends = vec![false; steps.len()];
            let in_cone = |&slot: &Slot| {
                depends[slot] =
                    slot == input.slot || steps[slot].shape.operands().any(|at| depends[at]);
                depends[slot]
            };
            (input.slot..steps.len()).filter(in_cone).collect()
        });
        Rc::clone(cone)
    }

    /// The steps that depend on `input` and on no other variable, in order.
    pub fn steps_of_only(&mut self, input: Input) -> Vec<Slot> {
        let cone = self.cone(input);
        self.spent += cone.len() as u64;
        let shape = |slot: Slot| self.tape.steps[slot].shape;
        let mut own = Vec::new();
        for &slot in cone.iter() {
            let is_known =
                |at| matches!(shape(at), Shape::Constant(_)) || own.binary_search(&at).is_ok();
            if shape(slot).operands().all(is_known) {
                own.push(slot);
            }
        }
        own
    }

    /// Whether the variable's bits, or a choice or sign change of them, are read as a float.
    pub fn is_float(&mut self, input: Input) -> bool {
        use Operator::{SignedToFloat, UnsignedToFloat};
        self.cone(input).iter().any(|&slot| {
            matches!(self.tape.steps[slot].shape, Shape::Apply(operator, a, _)
                if operator.is_float()
                    && !matches!(operator, SignedToFloat | UnsignedToFloat)
                    && self.tape.steps[a].width == input.width
                    && self.passes_bits_to(input, slot))
        })
    }

    fn passes_bits_to(&self, input: Input, user: Slot) -> bool {
        const MAX_STEPS_BETWEEN: usize = 3;
        let mut sources: Vec<Slot> = self.tape.steps[user].shape.operands().collect();
        for _ in 0..MAX_STEPS_BETWEEN {
            if sources.contains(&input.slot) {
                return true;
            }
            let shapes = sources.iter().map(|&slot| self.tape.steps[slot].shape);
            let copying =
                shapes.filter(|shape| !matches!(shape, Shape::Apply(op, ..) if op.is_float()));
            sources = copying.flat_map(Shape::operands).collect();
        }
        sources.contains(&input.slot)
    }

    pub fn set(&mut self, input: Input, value: u128) {
        self.write(input.slot, value);
        for &slot in &self.cone(input)[1..] {
            self.update(slot);
        }
    }

    /// Sets the variable if all conditions then hold.
    pub fn try_value(&mut self, input: Input, value: u128) -> bool {
        let (mark, cone) = (self.mark(), self.cone(input));
        let fits = self.passes(&cone, value) && self.is_satisfied();
        if !fits {
            self.undo(mark);
        }
        fits
    }

    /// Gives the first of `steps` the value and evaluates the others, until a condition fails.
    /// Unless they are a whole cone and none fails, this must be undone.
    pub fn passes(&mut self, steps: &[Slot], value: u128) -> bool {
        self.write(steps[0], value);
        steps.iter().all(|&slot| {
            self.update(slot);
            !self.is_condition[slot] || self.values[slot] == 1
        })
    }

    /// Gives the first of `steps` the value and evaluates the others. This must be undone.
    pub fn preview(&mut self, steps: &[Slot], value: u128) {
        self.write(steps[0], value);
        steps[1..].iter().for_each(|&slot| self.update(slot));
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        while self.trail.len() > mark
            && let Some((slot, value)) = self.trail.pop()
        {
            self.store(slot, value);
        }
    }

    /// Keeps a long search from filling the memory. It invalidates all marks but 0.
    pub fn condense(&mut self) {
        if self.trail.len() > 4 * self.values.len() {
            let mut is_listed = vec![false; self.values.len()];
            self.trail.retain(|(slot, _)| !std::mem::replace(&mut is_listed[*slot], true));
        }
    }

    /// Makes the present values final, which invalidates all marks.
    pub fn keep(&mut self) {
        self.trail.clear();
    }

    fn update(&mut self, slot: Slot) {
        self.spent += 1;
        self.write(slot, self.tape.compute(slot, &self.values));
    }

    fn write(&mut self, slot: Slot, value: u128) {
        if self.values[slot] != value {
            self.trail.push((slot, self.values[slot]));
            self.store(slot, value);
        }
    }

    fn store(&mut self, slot: Slot, value: u128) {
        if self.is_condition[slot] {
            self.failing = self.failing + self.values[slot] as usize - value as usize;
        }
        self.values[slot] = value;
    }
}
