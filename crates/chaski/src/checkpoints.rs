//! Stores the inputs of a search while it goes on, so that a run which is killed loses little.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use chaski_model::case::TestCase;
use chaski_model::findings::Progress;

const LEAST_PAUSE: Duration = Duration::from_secs(1);

/// Storing takes no more than one part in so many of the time.
const PAUSE_PER_COST: u32 = 50;

pub(crate) struct Checkpoints<'a> {
    state: Mutex<State>,
    save: &'a (dyn Fn(&Progress) + Sync),
}

struct State {
    progress: Progress,
    is_saved: bool,
    due: Instant,
}

impl<'a> Checkpoints<'a> {
    pub fn new(progress: Progress, save: &'a (dyn Fn(&Progress) + Sync)) -> Self {
        let state = State { progress, is_saved: true, due: Instant::now() + LEAST_PAUSE };
        Self { state: state.into(), save }
    }

    /// Adds these inputs, and stores all if it is time to.
    pub fn add(&self, found: &[&TestCase]) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.progress.leads.extend(found.iter().copied().cloned());
        state.is_saved &= found.is_empty();
        let start = Instant::now();
        if !state.is_saved && start >= state.due {
            (self.save)(&state.progress);
            state.due = start + LEAST_PAUSE.max(start.elapsed() * PAUSE_PER_COST);
            state.is_saved = true;
        }
    }
}
