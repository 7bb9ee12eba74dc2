//! The interpreter's part in the exceptions of C++: leaving frames until a call has a landing pad.

use chaski_model::case::TestCase;
use chaski_model::cxx::{ExceptionId, Thrown};

use super::{State, Step, Stop, stop};
use crate::code::{Site, transfer};
use crate::trace::Shadow;

/// No call has more results.
const MAX_RESULTS: u32 = 4;

#[derive(Default)]
pub(crate) struct Unwinding {
    /// How many frames there were at each call in progress that has a landing pad.
    pub attempts: Vec<usize>,
    is_in_progress: bool,
    /// What has left the last call of the test case.
    pub thrown: Option<Thrown>,
}

impl State<'_> {
    pub(super) fn attempt(&mut self) {
        self.unwinding.attempts.push(self.depth());
    }

    /// Ends the innermost attempt.
    pub(super) fn has_thrown(&mut self) -> bool {
        self.unwinding.attempts.pop();
        std::mem::take(&mut self.unwinding.is_in_progress)
    }

    /// Gives the site after the call of the innermost attempt.
    pub(super) fn raise(&mut self, shadow: &mut dyn Shadow) -> Step<Site> {
        let Some(&depth) = self.unwinding.attempts.last() else { return stop(Stop::Aborted) };
        let mut site = self.leave(shadow)?;
        while self.depth() > depth {
            site = self.leave(shadow)?;
        }
        (0..MAX_RESULTS).for_each(|position| shadow.clear_register(transfer(position)));
        self.unwinding.is_in_progress = true;
        Ok(site)
    }

    /// A thunk has caught an exception. It gives -1 and null for what it does not know.
    pub(super) fn note_caught(&mut self, exception: i32, message: u64, case: &TestCase) {
        let message = self.read_text(message, case).ok().map(<[u8]>::to_vec);
        let exception = u32::try_from(exception).ok().map(ExceptionId::from_raw);
        self.unwinding.thrown = Some(Thrown { exception, message });
    }
}
