//! The prover on its own, with no search beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use chaski_ir::{FuncId, Module};
use chaski_model::IndexVec;
use chaski_model::findings::Stats;
use chaski_model::objective::{Cause, ObjectiveId, Status};
use chaski_model::proof::Property;
use chaski_model::unit::Unit;

use super::deduce::Attempts;
use super::{Proofs, Prover, is_improvable, verdict_on};
use crate::ranges::Event;
use crate::solving::{Allowance, Desk};
use crate::{Budget, Settings, parallel};

/// What one function gets before the next has its turn.
const STEPS_PER_TURN: u64 = 12_000_000;

/// Marks each objective uncoverable or unknown. Of `settings`, it heeds the entries, the budget,
/// the jobs, the solver and `cancel`, and it spends no effort on the `replayed` labels. `module` may
/// be linked or not.
pub fn objectives(
    unit: &Unit,
    module: &Module,
    settings: &Settings,
) -> (IndexVec<ObjectiveId, Status>, Stats) {
    let (start, mut proofs, mut stats, mut is_done) =
        (Instant::now(), BTreeMap::new(), Stats::default(), false);
    if let Some(prover) = prover(unit, module, settings) {
        proofs = prover.cheap_proofs();
        let measured =
            BTreeSet::from_iter(unit.objectives.iter().flat_map(|it| it.met_by.iter().flatten()));
        let is_open = |label: &&_| {
            measured.contains(label)
                && !settings.replayed.contains(label)
                && proofs.get(label).is_none_or(is_improvable)
        };
        let open = prover.labels.iter().map(|(id, labels)| {
            (*id, labels.iter().filter(is_open).map(|it| Event::Label(*it)).collect())
        });
        let found;
        (found, stats, is_done) = campaign(&prover, open.collect(), settings, start);
        proofs.extend(prover.of_labels(&found));
    }
    let statuses = unit.objectives.iter().map(|objective| {
        verdict_on(unit, objective, |label| proofs.get(&label)).unwrap_or_else(|| {
            let (cause, reason) =
                match unit.caveats.opaque.get(&unit.functions[objective.function].symbol) {
                    Some(what) => {
                        (Cause::Unsupported, format!("nothing is proved in a function with {what}"))
                    }
                    None if is_done => {
                        (Cause::Budget, "there is no proof; `chaski gen` may cover it".into())
                    }
                    None => (
                        Cause::Budget,
                        "there is no proof so far; run `chaski gen`, or raise --time".into(),
                    ),
                };
            Status::Unknown { cause, reason }
        })
    });
    (statuses.collect(), Stats { seconds: start.elapsed().as_secs_f64(), ..stats })
}

/// The assertions and possible run-time errors in all that the entries can call.
pub fn properties(unit: &Unit, module: &Module, settings: &Settings) -> (Vec<Property>, Stats) {
    let start = Instant::now();
    let Some(prover) = prover(unit, module, settings) else { return Default::default() };
    let hazards = prover.hazards(&settings.entries);
    let (mut proofs, mut open) = (Proofs::default(), BTreeMap::<_, Vec<_>>::new());
    for &(id, site) in hazards.iter().filter(|it| prover.labels.contains_key(&it.0)) {
        match prover.by_ranges(id, Event::Fault(site)) {
            Some(proof) => _ = proofs.insert((id, Event::Fault(site)), proof),
            None => open.entry(id).or_default().push(Event::Fault(site)),
        }
    }
    let (found, stats, is_done) = campaign(&prover, open, settings, start);
    proofs.extend(found);
    let properties = hazards.into_iter().filter_map(|(id, site)| {
        let why_not = || match unit.caveats.opaque.get(&module.functions[id].name) {
            Some(what) => format!("nothing is proved in a function with {what}"),
            None if is_done => "there is no proof for all arguments and states".into(),
            None => "there is no proof so far; raise --time".into(),
        };
        let proof = proofs.remove(&(id, Event::Fault(site))).ok_or_else(why_not);
        Some(Property {
            function: *prover.world.declarations.get(&id)?,
            kind: site.kind,
            location: prover.location(site.position),
            proof,
        })
    });
    (properties.collect(), Stats { seconds: start.elapsed().as_secs_f64(), ..stats })
}

fn prover<'m>(unit: &'m Unit, module: &'m Module, settings: &Settings) -> Option<Prover<'m>> {
    Prover::new(unit, module, &settings.entries, settings.jobs, &|| {
        settings.cancel.load(Ordering::Relaxed)
    })
}

/// Takes all functions through each stage before the next. Also tells whether nothing is left to try.
fn campaign(
    prover: &Prover,
    open: BTreeMap<FuncId, Vec<Event>>,
    settings: &Settings,
    start: Instant,
) -> (Proofs, Stats, bool) {
    let (deadline, steps) = match settings.budget {
        Budget::Time(time) => (start.checked_add(time), u64::MAX),
        Budget::Steps(steps) => (None, steps),
    };
    let all = Vec::from_iter(
        open.into_iter().map(|(id, events)| (id, Mutex::new(Attempts::new(prover, id, events)))),
    );
    let stage_of =
        |it: &Mutex<Attempts>| it.lock().unwrap_or_else(PoisonError::into_inner).next_stage();
    let (mut proofs, mut stats, mut spent) = (Proofs::default(), Stats::default(), 0);
    while let Some(stage) = all.iter().filter_map(|it| stage_of(&it.1)).min() {
        let due = Vec::from_iter(all.iter().filter(|it| stage_of(&it.1) == Some(stage)));
        if spent >= steps
            || settings.cancel.load(Ordering::Relaxed)
            || deadline.is_some_and(|it| Instant::now() >= it)
        {
            return (proofs, stats, false);
        }
        let allowance =
            Allowance { steps: STEPS_PER_TURN.min((steps - spent) / due.len() as u64), deadline };
        let turns = parallel::map(
            &due,
            settings.jobs,
            || Desk::new(settings),
            |desk, (id, attempts)| {
                desk.begin_task(allowance);
                let mut attempts = attempts.lock().unwrap_or_else(PoisonError::into_inner);
                let found = (!desk.is_out_of_time()).then(|| {
                    attempts.work(prover, desk, |event| !proofs.contains_key(&(*id, event)))
                });
                (*id, found.unwrap_or_default(), desk.stats, desk.spent)
            },
        );
        for (id, found, own, cost) in turns {
            proofs.extend(found.into_iter().map(|(event, proof)| ((id, event), proof)));
            stats += own;
            spent += cost.max(1);
        }
    }
    (proofs, stats, true)
}
