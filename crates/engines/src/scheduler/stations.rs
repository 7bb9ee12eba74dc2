//! Which engines work on which functions, and how much each stands to gain.

use std::collections::BTreeMap;
use std::sync::Arc;

use chaski_model::case::TestCase;
use chaski_model::types::Home;
use chaski_model::unit::FunctionId;

use super::{LONGEST_TASK, Scheduler, Wants};
use crate::searcher::{Prospect, Searcher};
use crate::{Budget, Engine};

/// A static function is called directly only once its public callers have been idle this long.
const WHITE_BOX_DELAY: u64 = 1_500_000;

/// The solver gets the labels of a function once the search has had this long to take the easy ones.
pub(super) const PROOF_DELAY: u64 = 1_500_000;

/// And the constraint engine after this long.
const CONSTRAINT_DELAY: u64 = 3_000_000;

/// Why a function is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Entry,
    /// It can prepare a call of an entry point.
    Partner,
    /// It is static, and an entry point can get to it.
    WhiteBox,
    /// Its own labels may be dead.
    Proof,
}

pub(super) struct Station {
    pub function: FunctionId,
    pub purpose: Purpose,
    pub engine: Engine,
    /// Made by the first task; away while a task runs.
    pub searcher: Option<Box<dyn Searcher>>,
    pub is_busy: bool,
    pub prospect: Prospect,
    pub inbox: Vec<Arc<TestCase>>,
    pub total: u64,
    /// The work since its last find.
    pub idle: u64,
    /// As of its last task; it only falls.
    pub weight: f64,
}

impl Scheduler<'_> {
    /// The `main` of a program that is to be tested only as a whole.
    fn only_program(&self) -> Option<FunctionId> {
        self.program.main().filter(|main| self.settings.main_only && self.program.can_enter(*main))
    }

    pub(super) fn functions_to_search(&self) -> Vec<(FunctionId, Purpose)> {
        let (program, entries) = (self.program, &self.settings.entries);
        if let Some(main) = self.only_program() {
            return vec![(main, Purpose::Entry)];
        }
        let mut purposes: BTreeMap<FunctionId, Purpose> = BTreeMap::new();
        let is_measured = |id: &&FunctionId| {
            program.unit().functions[**id].home == Home::Source && !program.shapes().is_public(**id)
        };
        if !self.settings.public_only {
            purposes.extend(
                self.search.reachable.iter().filter(is_measured).map(|id| (*id, Purpose::WhiteBox)),
            );
        }
        purposes.extend(
            entries
                .iter()
                .flat_map(|entry| self.catalogue.partners(*entry))
                .map(|id| (id, Purpose::Partner)),
        );
        purposes.extend(entries.iter().map(|id| (*id, Purpose::Entry)));
        let mut functions: Vec<_> =
            purposes.into_iter().filter(|(id, _)| program.can_enter(*id)).collect();
        // What makes an object goes first, so that its users have something to start from.
        functions.sort_by_key(|(id, _)| !self.catalogue.is_initialiser(*id));
        functions
    }

    pub(super) fn add_stations(
        &mut self,
        function: FunctionId,
        purpose: Purpose,
        inbox: Vec<Arc<TestCase>>,
    ) {
        // What has had little of the earlier searches goes first, but the others get their turn.
        let earlier = self.settings.earlier.effort.get(&function).map_or(0, |work| work / 8);
        let delay = earlier.min(LONGEST_TASK)
            + if purpose == Purpose::WhiteBox { WHITE_BOX_DELAY } else { 0 };
        let spare_cores = match self.settings.budget {
            Budget::Time(_) => (self.settings.jobs / self.settings.entries.len().max(1))
                .saturating_sub(
                    self.settings
                        .engines
                        .iter()
                        .filter(|it| matches!(it, Engine::Fuzz | Engine::Concolic))
                        .count(),
                ),
            Budget::Steps(_) => 0,
        };
        let extra_fuzzers = if purpose == Purpose::Entry { spare_cores } else { 0 };
        for engine in [Engine::Concolic, Engine::Fuzz]
            .into_iter()
            .chain(std::iter::repeat_n(Engine::Fuzz, extra_fuzzers))
        {
            if self.settings.engines.contains(&engine) {
                self.add_station(function, purpose, engine, delay, inbox.clone());
            }
        }
        // It makes plain calls, and knows nothing of files or of the objects of C++.
        let unit = self.program.unit();
        let is_built = |ty| {
            unit.class_behind(ty).is_some()
                || unit.mirror(unit.types.pointee(ty).unwrap_or(ty)).is_some()
        };
        let suits = purpose != Purpose::Partner
            && self.only_program().is_none()
            && !unit.functions[function].parameters.iter().any(|it| is_built(it.ty));
        if self.settings.engines.contains(&Engine::Constraint) && suits {
            self.add_station(
                function,
                purpose,
                Engine::Constraint,
                delay + CONSTRAINT_DELAY,
                Vec::new(),
            );
        }
    }

    pub(super) fn add_station(
        &mut self,
        function: FunctionId,
        purpose: Purpose,
        engine: Engine,
        delay: u64,
        inbox: Vec<Arc<TestCase>>,
    ) {
        let has_leads = engine == Engine::Concolic && purpose == Purpose::Entry;
        self.stations.push(Station {
            function,
            purpose,
            engine,
            searcher: None,
            is_busy: false,
            prospect: if has_leads { Prospect::Leads } else { Prospect::Routine },
            inbox,
            total: 0,
            idle: delay,
            weight: self.weight(function, purpose),
        });
    }

    /// How much there is to gain from a function. What is nearer counts for more.
    pub(super) fn weight(&self, function: FunctionId, purpose: Purpose) -> f64 {
        const FOR_A_BETTER_TEST: f64 = 0.1;
        const FOR_EXAMPLES_AND_FAULTS: f64 = 0.05;
        const FOR_A_PROOF: f64 = 0.25;
        if purpose == Purpose::Proof {
            let unproved = self.program.body(function).map_or(0, |body| self.wants[body].unproved);
            return (FOR_A_PROOF * f64::from(unproved)).sqrt();
        }
        let functions = self.catalogue.reach(function).functions.iter().enumerate();
        let gains = functions.map(|(nearness, id)| {
            let Wants { open, not_public, .. } = self.wants[*id];
            match purpose {
                Purpose::WhiteBox => f64::from(open) / (1.0 + nearness as f64).powf(1.2),
                _ => {
                    (f64::from(open) + FOR_A_BETTER_TEST * f64::from(not_public))
                        / (1.0 + nearness as f64 / 16.0)
                }
            }
        });
        gains.sum::<f64>().sqrt()
            + if purpose == Purpose::WhiteBox { 0.0 } else { FOR_EXAMPLES_AND_FAULTS }
    }
}
