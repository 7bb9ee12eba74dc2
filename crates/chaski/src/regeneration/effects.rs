//! What a run does beyond giving its results. A test checks only what there was, so it still passes
//! if there is more.

use std::collections::BTreeSet;

use chaski_exec::{Program, Runner, Variation};
use chaski_model::case::{Source, TestCase};
use chaski_model::test::{Check, Root};

/// As for a search. A longer run is judged by its native test alone.
pub(super) const MAX_STEPS: u64 = 4_000_000;

/// Each starts with a verb. `checks` and `printed` are what has been observed of `case`.
pub(super) fn of(
    (program, runner): (&Program, &mut Runner),
    case: &TestCase,
    checks: &[Check],
    printed: Option<&[u8]>,
) -> Vec<String> {
    let unit = program.unit();
    let changed = checks.iter().filter_map(|check| match check.place.root {
        Root::Global(global) => Some(format!("changes `{}`", unit.globals[global].name)),
        Root::Object(object) | Root::Stream(object) => {
            Some(format!("changes input {}", object.index() + 1))
        }
        _ => None,
    });
    let mut effects = BTreeSet::from_iter(changed);
    effects.extend(printed.filter(|it| !it.is_empty()).map(|_| "prints".to_owned()));
    // Which functions a program calls is its own affair.
    if case.process.is_none() {
        runner.replay(case, MAX_STEPS, Variation::Usual);
        effects.extend(runner.sources_used(case).map(|source| match source {
            Source::Stub(function) => format!("calls `{}`", unit.functions[*function].name),
            Source::Callback { name, .. } => format!("calls `{name}`"),
            Source::Register { address, .. } => format!("uses the register at {address:#x}"),
        }));
    }
    Vec::from_iter(effects)
}
