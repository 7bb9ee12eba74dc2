//! Works out what a test should check: its results, and what its last call changed.
//!
//! The test case runs twice, under the two variations, and only what agrees is kept. So no check
//! depends on an address, on uninitialised memory or on the last bits of a maths function.

mod build_marks;
mod literals;
mod observers;
mod process;
mod roots;
mod values;

use std::hash::BuildHasher;

use chaski_model::case::{ScriptId, Source, TestCase};
use chaski_model::objective::LabelId;
use chaski_model::scalar::float_to_f64;
use chaski_model::test::{Check, Expected};
use chaski_model::types::TypeKind;
use rustc_hash::FxBuildHasher;

use self::roots::Inspector;
use crate::machine::Epilogue;
use crate::memory::Variation;
use crate::runner::{Outcome, Runner};

/// Nobody reads more checks than this after one call.
const MAX_CHECKS: usize = 14;

const MAX_PRINTED_BYTES: usize = 4096;

/// How far apart two results of the maths library may be, relative to their size.
const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Debug)]
pub struct Observation {
    pub outcome: Outcome,
    /// Sorted.
    pub labels: Vec<LabelId>,
    pub checks: Vec<Check>,
    pub stub_calls: Vec<(ScriptId, u32)>,
    pub printed: Option<Vec<u8>>,
    /// That of the exception, if the run ends in one.
    pub message: Option<Vec<u8>>,
}

impl Runner<'_> {
    /// Gives `None` if the path that `case` takes depends on what C leaves open.
    pub fn observe(&mut self, case: &TestCase, max_steps: u64) -> Option<Observation> {
        let mut usual = self.observe_once(case, max_steps, Variation::Usual);
        let other = self.observe_once(case, max_steps, Variation::Perturbed);
        if (&usual.outcome, &usual.stub_calls) != (&other.outcome, &other.stub_calls) {
            return None;
        }
        usual.labels = self.state.program.agreed_labels(&usual.labels, &other.labels)?;
        usual.checks.retain_mut(|check| {
            let twin = other
                .checks
                .iter()
                .find(|twin| (twin.after_call, &twin.place) == (check.after_call, &check.place));
            let width = match self.state.program.unit().types[check.ty].kind {
                TypeKind::Float { bits } => bits,
                _ => 0,
            };
            twin.is_some_and(|twin| reconcile(&mut check.expected, &twin.expected, width))
        });
        let module = &self.state.program.module;
        let varies_by_build = |text: &[u8]| build_marks::is_in(text, module);
        usual.checks.retain(|check| !matches!(&check.expected, Expected::Text(text) | Expected::Bytes(text) if varies_by_build(text)));
        trim(&mut usual.checks, case.calls.len().saturating_sub(1) as u32);
        usual.printed.take_if(|printed| {
            Some(&*printed) != other.printed.as_ref() || varies_by_build(printed)
        });
        usual.message.take_if(|it| Some(&*it) != other.message.as_ref() || varies_by_build(it));
        if self.state.program.unit().cxx.is_some() && usual.outcome.is_clean() {
            self.observe_objects(case, max_steps, &mut usual)?;
        }
        Some(usual)
    }

    /// A hash of what the last run, which was of `case`, returned, printed and called. It tells
    /// results apart far more cheaply than [`Self::observe`], but sees no change to memory.
    pub fn reply_digest(&self, case: &TestCase) -> u64 {
        let (state, unit) = (&self.state, self.state.program.unit());
        let results = case.calls.iter().zip(&state.results).map(|(call, address)| {
            let size = unit.types[unit.functions[call.function].result].size;
            Vec::from_iter((0..size).step_by(8).map(|at| state.peek(address + at, size - at)))
        });
        let (calls, printed) = (self.script_calls(), &state.environment.streams[1].bytes);
        let effects =
            case.process.as_ref().map(|_| process::effects_as(state, |it| Some(it.into())));
        // A program's tests check few of its calls.
        let calls = effects.is_none().then_some(calls);
        FxBuildHasher.hash_one((Vec::from_iter(results), calls, printed, effects))
    }

    fn observe_once(
        &mut self,
        case: &TestCase,
        max_steps: u64,
        variation: Variation,
    ) -> Observation {
        let mut preparation = case.clone();
        preparation.calls.pop();
        let epilogue = Epilogue { observers: Vec::new(), keeps_objects: true };
        self.replay_with(&epilogue, &preparation, max_steps, variation);
        let earlier = self.state.memory.clone();
        let outcome = self.replay_with(&epilogue, case, max_steps, variation);
        let state = &self.state;
        let mut labels = state.labels.clone();
        labels.sort_unstable();
        let checks = Inspector::new(state, &earlier, case).inspect(outcome == Outcome::Returned);
        let calls =
            state.environment.calls.iter_enumerated().map(|(script, count)| (script, *count));
        let is_function = |(script, _): &(ScriptId, u32)| {
            !matches!(case.scripts[*script].source, Source::Register { .. })
        };
        let printed = &state.environment.streams[1].bytes;
        Observation {
            message: self.message.clone().filter(|_| matches!(outcome, Outcome::Threw(_))),
            outcome,
            labels,
            checks,
            stub_calls: calls.filter(is_function).collect(),
            printed: (printed.len() <= MAX_PRINTED_BYTES && case.process.is_none())
                .then(|| printed.clone()),
        }
    }
}

/// Whether two observations of one place agree, if need be by making the first approximate.
fn reconcile(expected: &mut Expected, other: &Expected, width: u8) -> bool {
    match (expected, other) {
        (expected, other) if expected == other => true,
        (Expected::Effects(ours), Expected::Effects(theirs)) => {
            process::keep_agreed(ours, theirs);
            true
        }
        (Expected::Float { bits, approximate }, Expected::Float { bits: other, .. }) => {
            *approximate = true;
            let (a, b) = (float_to_f64(*bits, width), float_to_f64(*other, width));
            (a - b).abs() <= a.abs() * TOLERANCE.powi(if width > 32 { 2 } else { 1 }) / 16.0
        }
        _ => false,
    }
}

/// Keeps the checks after the `last` call few. That a field is not null says least, so it goes first.
fn trim(checks: &mut Vec<Check>, last: u32) {
    let most = MAX_CHECKS + checks.iter().filter(|check| check.after_call < last).count();
    if checks.len() > most {
        checks.retain(|check| check.expected != Expected::NotNull || check.place.path.is_empty());
        checks.truncate(most);
    }
}
