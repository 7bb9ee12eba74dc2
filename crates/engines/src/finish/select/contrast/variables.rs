//! Prefers tests in which a variable of the environment makes a difference, as for options.

use std::collections::BTreeSet;

use chaski_exec::input::Copier;
use chaski_model::case::{Entry, Presence, TestCase};
use chaski_model::objective::LabelId;

use super::runs::{Run, Trials};

fn set_in(case: &TestCase) -> impl Iterator<Item = &Entry> {
    let variables = case.process.iter().flat_map(|process| &process.variables);
    variables.filter(|variable| variable.presence(case) != Presence::Absent)
}

/// The labels that `run` loses without a variable, if it then also behaves differently.
fn shown_for(trials: &mut Trials, run: &Run, variable: &Entry) -> Option<BTreeSet<LabelId>> {
    let mut case = run.case.clone();
    case.objects[variable.presence].bytes[0] = Presence::Absent as u8;
    let without = trials.with_same_files(run, case)?;
    (!run.looks_like(&without)).then(|| &run.labels - &without.labels)
}

pub(super) fn shown(trials: &mut Trials, run: &Run) -> BTreeSet<LabelId> {
    set_in(&run.case).filter_map(|variable| shown_for(trials, run, variable)).flatten().collect()
}

/// For each variable that `runs` only read, another of them with that variable set.
pub(super) fn showcases(trials: &mut Trials, runs: &[Run]) -> Vec<Run> {
    let settings = || runs.iter().flat_map(|run| set_in(&run.case).map(move |it| (run, it)));
    let shown = settings().filter(|(run, variable)| shown_for(trials, run, variable).is_some());
    let mut done = BTreeSet::from_iter(shown.map(|(_, variable)| &variable.name));
    let open = settings().filter(|(_, variable)| done.insert(&variable.name));
    let showcase = |(owner, variable): (&Run, &Entry)| {
        runs.iter().find_map(|base| {
            let mut case = base.case.clone();
            let mut copier = Copier::new(&owner.case, &mut case);
            let [presence, content] =
                [variable.presence, variable.content].map(|it| copier.object(it));
            let copy = Entry { name: variable.name.clone(), presence, content };
            let variables = &mut case.process.as_mut()?.variables;
            variables.retain(|it| it.name != copy.name);
            variables.push(copy.clone());
            let run = trials.with_files_renamed(base, case)?;
            shown_for(trials, &run, &copy).map(|_| run)
        })
    };
    open.filter_map(showcase).collect()
}
