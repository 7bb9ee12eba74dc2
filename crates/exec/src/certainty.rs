//! Tells a fault of the code from a fault of the guesses about its inputs, by experiment.

use chaski_model::case::{Form, ObjectId, TestCase};
use chaski_model::fault::FaultKind;

use crate::memory::Variation;
use crate::runner::{Outcome, Runner};

/// A length at which an overrun by one stays within half as much again, and one by a factor does not.
const TELLING_LENGTH: u32 = 32;

const STEPS_FOR_LONGER_INPUT: u64 = 200_000;

impl Runner<'_> {
    /// Whether any caller can make `case` end in `fault`. It must invent nothing, the memory that it
    /// gives for results must not be read first, and an input that is overrun must have the size
    /// that the code means.
    pub fn is_certain(&mut self, case: &TestCase, fault: &Outcome, max_steps: u64) -> bool {
        let has_outputs = case.objects.iter().any(|object| object.form == Form::Growing);
        let leaves_an_object =
            matches!(fault, Outcome::Fault(FaultKind::InvalidPointerArithmetic, _));
        if !self.state.program.shapes.is_documented(case) || has_outputs && leaves_an_object {
            return false;
        }
        self.state.blanks_outputs = true;
        let outcome = self.replay(case, max_steps, Variation::Usual).outcome;
        self.state.blanks_outputs = false;
        if outcome != *fault || self.state.environment.has_assumed_zeros {
            return false;
        }
        match self.state.overrun_input.get() {
            Some(input) if case.objects[input].form == Form::Text => {
                !self.may_be_bytes(case, input, max_steps)
            }
            Some(input) => !self.may_count_larger_items(case, input, max_steps),
            None => true,
        }
    }

    /// A `char *` may be no string if a length comes with it, or if it is overrun whatever it says.
    fn may_be_bytes(&mut self, case: &TestCase, text: ObjectId, max_steps: u64) -> bool {
        let shapes = &self.state.program.shapes;
        let mut emptied = case.clone();
        emptied.objects[text].bytes.fill(0);
        shapes.normalise(&mut emptied);
        case.calls.iter().any(|call| shapes.takes_a_length(call.function))
            || self.overruns(&emptied, text, max_steps)
    }

    /// A length may count rows, pixels or items of a given size, if the overrun grows with it.
    fn may_count_larger_items(
        &mut self,
        case: &TestCase,
        buffer: ObjectId,
        max_steps: u64,
    ) -> bool {
        let shapes = &self.state.program.shapes;
        if !shapes.pairs(case).iter().any(|pair| pair.buffer == buffer) {
            return false;
        }
        let mut longer = case.clone();
        let length = TELLING_LENGTH.max(case.objects[buffer].count);
        shapes.resize(&mut longer.objects[buffer], length);
        shapes.adopt_length(&mut longer, buffer);
        shapes.normalise(&mut longer);
        shapes.resize(&mut longer.objects[buffer], length + length / 2);
        case.calls.iter().any(|call| shapes.has_stray_length(call.function))
            || self.overruns(&longer, buffer, max_steps + STEPS_FOR_LONGER_INPUT)
    }

    fn overruns(&mut self, case: &TestCase, input: ObjectId, max_steps: u64) -> bool {
        self.replay(case, max_steps, Variation::Usual);
        self.state.overrun_input.get() == Some(input)
    }
}
