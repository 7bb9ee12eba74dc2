//! Checks objects of C++ as their users can: through public fields and const methods.

use chaski_model::case::{Pointer, TestCase};
use chaski_model::test::{Check, Place, Root};
use chaski_model::unit::FunctionId;

use super::Observation;
use super::roots::Inspector;
use super::values::{Baseline, Spot};
use crate::machine::Epilogue;
use crate::memory::Variation;
use crate::runner::{Outcome, Runner};

const MAX_OBSERVERS: usize = 4;
/// So many are tried on one object.
const MAX_TRIED: usize = 24;

/// The call that gave an object, and what is asked of that.
type Observer = (u32, FunctionId);

impl Runner<'_> {
    /// Adds the checks of observers to what was `seen` up to the end of the last call, and the labels
    /// that they and the destructors fire.
    pub(super) fn observe_objects(
        &mut self,
        case: &TestCase,
        max_steps: u64,
        seen: &mut Observation,
    ) -> Option<()> {
        let is_open = matches!(seen.outcome, Outcome::Returned | Outcome::Threw(_));
        let chosen =
            if is_open { self.choose_observers(case, max_steps, seen) } else { Vec::new() };
        for observers in [&chosen[..], &[]] {
            let epilogue = Epilogue { observers: observers.to_vec(), keeps_objects: false };
            let runs = [Variation::Usual, Variation::Perturbed].map(|variation| {
                let outcome = self.replay_with(&epilogue, case, max_steps, variation);
                let mut labels = self.state.labels.clone();
                labels.sort_unstable();
                (outcome, labels)
            });
            let [(outcome, labels), (other_outcome, other_labels)] = runs;
            let labels = self.state.program.agreed_labels(&labels, &other_labels);
            let checks = self.agreed_readings(observers, case, max_steps, seen);
            if let (Some(labels), Some(checks)) = (labels, checks)
                && outcome == other_outcome
                && (outcome == seen.outcome || observers.is_empty())
            {
                seen.checks.extend(checks);
                (seen.outcome, seen.labels) = (outcome, labels);
                return Some(());
            }
        }
        None
    }

    /// Those whose answers the last call has changed, or that tell of the object that it gave. If it
    /// has no other check, then those that show that it left the objects alone.
    fn choose_observers(
        &mut self,
        case: &TestCase,
        max_steps: u64,
        seen: &Observation,
    ) -> Vec<Observer> {
        let mut earlier = case.clone();
        let Some(last) = earlier.calls.pop() else { return Vec::new() };
        let given =
            last.arguments.iter().filter_map(|it| match case.objects[*it].pointer_at(0)? {
                Pointer::Result { call } => Some(call),
                _ => None,
            });
        let mut subjects = Vec::from_iter(given);
        let result = earlier.calls.len() as u32;
        self.replay_with(
            &Epilogue { observers: Vec::new(), keeps_objects: true },
            case,
            max_steps,
            Variation::Usual,
        );
        let object = |call: u32| self.state.object_of(call as usize);
        if !subjects.iter().any(|it| object(*it) == object(result)) {
            subjects.insert(0, result);
        }
        subjects.dedup();
        subjects.retain(|it| object(*it).is_some());
        let (mut changed, mut unchanged) = (Vec::new(), Vec::new());
        for call in subjects {
            for observer in self.observers_of(case.calls[call as usize].function) {
                let asked = [(call, observer)];
                let Some(now) = self.agreed_readings(&asked, case, max_steps, seen) else {
                    continue;
                };
                let before = self.readings(&asked, &earlier, max_steps, Variation::Usual);
                let is_same = before
                    .is_some_and(|it| it.iter().map(|it| &it.expected).eq([&now[0].expected]));
                if is_same { &mut unchanged } else { &mut changed }.extend(asked);
            }
        }
        let is_silent = seen.outcome == Outcome::Returned
            && seen.checks.iter().all(|it| it.after_call != result);
        changed.extend(
            unchanged.into_iter().filter(|_| is_silent).take(2usize.saturating_sub(changed.len())),
        );
        changed.truncate(MAX_OBSERVERS);
        changed
    }

    /// Those of the class of what `maker` gives, then those of its bases.
    fn observers_of(&self, maker: FunctionId) -> Vec<FunctionId> {
        let program = self.state.program;
        let (unit, own) = (program.unit(), program.shapes.class_made_by(maker));
        let Some((cxx, own)) = unit.cxx.as_ref().zip(own) else { return Vec::new() };
        if cxx.classes[&own].fake.is_some() {
            return Vec::new();
        }
        let classes = [&own].into_iter().chain(cxx.classes[&own].upcasts.keys());
        let mut found: Vec<FunctionId> = Vec::new();
        for &id in classes.flat_map(|class| &cxx.classes[class].observers) {
            let syntax = |id| &cxx.callables[id].syntax;
            if program.can_enter(id)
                && found.iter().all(|it| syntax(it) != &cxx.callables[&id].syntax)
            {
                found.push(id);
            }
        }
        found.truncate(MAX_TRIED);
        found
    }

    /// A check for each observer, provided that none has an effect or an answer that varies.
    fn agreed_readings(
        &mut self,
        observers: &[Observer],
        case: &TestCase,
        max_steps: u64,
        seen: &Observation,
    ) -> Option<Vec<Check>> {
        if observers.is_empty() {
            return Some(Vec::new());
        }
        let other = self.readings(observers, case, max_steps, Variation::Perturbed)?;
        let usual = self.readings(observers, case, max_steps, Variation::Usual)?;
        let environment = &self.state.environment;
        let has_no_effect =
            seen.stub_calls.iter().all(|(script, count)| environment.calls[*script] == *count)
                && environment.unscripted.is_empty()
                && seen.printed.as_ref().is_none_or(|it| *it == environment.streams[1].bytes);
        (usual == other && has_no_effect).then_some(usual)
    }

    fn readings(
        &mut self,
        observers: &[Observer],
        case: &TestCase,
        max_steps: u64,
        variation: Variation,
    ) -> Option<Vec<Check>> {
        self.replay_with(
            &Epilogue { observers: observers.to_vec(), keeps_objects: true },
            case,
            max_steps,
            variation,
        );
        let state = &self.state;
        let mut inspector = Inspector::new(state, &state.memory, case);
        inspector.after_call = case.calls.len().checked_sub(1)? as u32;
        for (at, &(call, observer)) in observers.iter().enumerate() {
            let (root, ty) = (
                Root::Observed { call, observer },
                state.program.unit().functions[observer].result,
            );
            inspector.value(&Spot::root(
                root,
                ty,
                *state.objects.observed.get(at)?,
                Baseline::Nothing,
            ));
            let is_whole = |check: &Check| check.place == Place { root, path: Vec::new() };
            (inspector.checks.len() == at + 1 && is_whole(&inspector.checks[at])).then_some(())?;
        }
        Some(inspector.checks)
    }

    pub(super) fn replay_with(
        &mut self,
        epilogue: &Epilogue,
        case: &TestCase,
        max_steps: u64,
        variation: Variation,
    ) -> Outcome {
        self.state.objects.epilogue = epilogue.clone();
        let outcome = self.replay(case, max_steps, variation).outcome;
        self.state.objects.epilogue = Epilogue::default();
        outcome
    }
}
