//! An unmeasured test notes values in numbered slots, where another test would check them.

use chaski_model::objective::LabelId;
use chaski_model::test::Ending;
use chaski_model::test::{Check, Expected, Measurement, Pace, Reading, Root, Test};

use super::Printed;
use super::body::Body;

const SLOT_BYTES: usize = 16;

/// Each check has two slots, for before and after the last call. The stubs follow.
fn first_stub_slot(test: &Test) -> usize {
    2 * test.checks.len()
}

fn printed_slot(test: &Test) -> usize {
    first_stub_slot(test) + test.stub_calls.len()
}

pub(crate) fn file_size(test: &Test) -> usize {
    SLOT_BYTES * (printed_slot(test) + 1)
}

pub(crate) fn read(test: &Test, file: &[u8], ending: Ending, labels: Vec<LabelId>) -> Measurement {
    let (slots, _) = file.as_chunks::<SLOT_BYTES>();
    let slot = |at: usize| slots.get(at).copied().map_or(0, u128::from_le_bytes);
    let reading = |at| Reading { before: slot(2 * at), after: slot(2 * at + 1) };
    let stubs = test.stub_calls.iter().zip(first_stub_slot(test)..);
    let stub_calls =
        stubs.filter_map(|((script, _), at)| Some((*script, slot(at).try_into().ok()?)));
    Measurement {
        ending,
        labels,
        readings: (0..test.checks.len()).map(reading).collect(),
        stub_calls: stub_calls.collect(),
        has_printed: slot(printed_slot(test)) != 0,
    }
}

impl<'a> Body<'a> {
    pub(super) fn is_unmeasured(&self) -> bool {
        matches!(self.test.pace, Pace::Unmeasured(_))
    }

    pub(super) fn notes_before(&mut self, call: u32) -> Printed<()> {
        for (at, check) in self.test.checks.iter().enumerate() {
            if check.after_call == call && !matches!(check.place.root, Root::Result(_)) {
                self.note(2 * at, check)?;
            }
        }
        Ok(())
    }

    /// The result comes first, since its note may be the one that makes the call.
    pub(super) fn notes_after(&mut self, call: u32) -> Printed<()> {
        let checks = self.test.checks.iter().enumerate();
        let mut checks: Vec<_> = checks.filter(|(_, check)| check.after_call == call).collect();
        checks.sort_by_key(|(_, check)| check.place.root != Root::Result(call));
        checks.into_iter().try_for_each(|(at, check)| self.note(2 * at + 1, check))
    }

    pub(super) fn closing_notes(&mut self) -> Printed<()> {
        let (scope, test) = (self.scope, self.test);
        for ((script, _), slot) in test.stub_calls.iter().zip(first_stub_slot(test)..) {
            if self.reach.scripts.contains(script) {
                let calls = [&slot.to_string(), &self.stub(*script)?.state];
                self.statements.push(scope.helper("NOTE_CALLS", &calls));
            }
        }
        self.statements.push(scope.helper("NOTE_PRINTED", &[printed_slot(test).to_string()]));
        Ok(())
    }

    fn note(&mut self, slot: usize, check: &'a Check) -> Printed<()> {
        let place = self.checked_place(check)?;
        let (helper, value) = match check.expected {
            Expected::Float { .. } => ("NOTE_FLOAT", place),
            Expected::Null | Expected::NotNull => ("NOTE_INT", format!("!!({place})")),
            _ => ("NOTE_INT", place),
        };
        self.statements.push(self.scope.helper(helper, &[slot.to_string(), value]));
        Ok(())
    }
}
