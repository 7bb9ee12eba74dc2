//! Shares the budget among engines and entry points.
//!
//! Work is done in short tasks. The next goes to the searcher that has gone least long without a
//! find, weighed by how much is still open within its reach.

mod stations;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use chaski_exec::Program;
use chaski_ir::FuncId;
use chaski_model::IndexVec;
use chaski_model::case::TestCase;
use chaski_model::findings::{Observer, Stats};
use chaski_model::insight::Moment;
use chaski_model::unit::FunctionId;

pub use workers::search;

use crate::board::{Board, Grade, Witness};
use crate::catalogue::Catalogue;
use crate::explore::Sketch;
use crate::lab::Lab;
use crate::prove::{Prover, constant_proofs};
use crate::searcher::Prospect;
use crate::solving::Allowance;
use crate::{Budget, Engine, Settings, resume};
use stations::{PROOF_DELAY, Purpose, Station};
use workers::{Done, Task};

/// A searcher's tasks grow from the first length to the second, in steps.
const SHORTEST_TASK: u64 = 40_000;
const LONGEST_TASK: u64 = 4_000_000;

/// The rest of a time budget is for minimising.
const SHARE_FOR_SEARCH: f64 = 0.94;

/// Once every label is reached, the search for faults and for better tests may take this long, or
/// as long as the search has so far.
const GRACE: u64 = 30_000_000;

/// Few goals need that engine, so its work counts for this much more.
const COST_OF_CONSTRAINTS: f64 = 3.0;

const MAX_INBOX: usize = 256;

/// What the search leaves for the tests to be made from.
pub struct Search {
    pub board: Board,
    /// The tests of the last search that still run.
    pub kept: Vec<Arc<Witness>>,
    pub stats: Stats,
    /// The work spent on each function that was called directly.
    pub effort: BTreeMap<FunctionId, u64>,
    /// The functions all of whose paths were taken.
    pub exhausted: BTreeSet<FunctionId>,
    /// The functions of the unit that an entry point can get to.
    pub reachable: BTreeSet<FunctionId>,
    pub sketches: BTreeMap<FunctionId, Sketch>,
    pub timeline: Vec<Moment>,
}

struct Scheduler<'a> {
    program: &'a Program,
    catalogue: &'a Catalogue<'a>,
    settings: &'a Settings,
    deadline: Option<Instant>,
    stations: Vec<Station>,
    /// For each function, what is still to be gained in its own body.
    wants: IndexVec<FuncId, Wants>,
    search: Search,
    /// When the last reachable label was reached.
    all_reached_at: Option<u64>,
    spent: u64,
}

#[derive(Clone, Copy, Default)]
struct Wants {
    unreached: u32,
    /// Labels with no passing test.
    open: u32,
    /// Labels with no test that keeps to the public interface.
    not_public: u32,
    unproved: u32,
}

/// The functions of the unit that the entry points can get to.
fn reachable(
    program: &Program,
    catalogue: &Catalogue,
    entries: &[FunctionId],
) -> BTreeSet<FunctionId> {
    let mut reachable: BTreeSet<FunctionId> = entries.iter().copied().collect();
    let mut pending = entries.to_vec();
    while let Some(function) = pending.pop() {
        let callees = catalogue
            .reach(function)
            .functions
            .iter()
            .filter_map(|callee| program.declaration(*callee));
        pending.extend(callees.filter(|callee| reachable.insert(*callee)));
    }
    reachable
}

impl<'a> Scheduler<'a> {
    fn new(
        program: &'a Program,
        catalogue: &'a Catalogue<'a>,
        settings: &'a Settings,
        prover: Option<&'a Prover<'a>>,
        start: Instant,
    ) -> Self {
        let reachable = reachable(program, catalogue, &settings.entries);
        let proofs = settings
            .proves()
            .then(|| prover.map_or_else(|| constant_proofs(program.unit()), Prover::cheap_proofs));
        let mut search = Search {
            board: Board::new(program, &settings.replayed),
            kept: Vec::new(),
            stats: Stats::default(),
            effort: BTreeMap::new(),
            exhausted: BTreeSet::new(),
            reachable,
            sketches: BTreeMap::new(),
            timeline: Vec::new(),
        };
        let proofs = proofs.unwrap_or_default().into_iter().chain(settings.proved.clone());
        search.board.add_proofs(program, proofs.collect());
        let deadline = match settings.budget {
            Budget::Time(time) => start.checked_add(time.mul_f64(SHARE_FOR_SEARCH)),
            Budget::Steps(_) => None,
        };
        let wants = program.module().functions.iter().map(|_| Wants::default()).collect();
        let mut scheduler = Self {
            program,
            catalogue,
            settings,
            deadline,
            stations: Vec::new(),
            wants,
            search,
            all_reached_at: None,
            spent: 0,
        };
        let functions = scheduler.functions_to_search();
        let mut inboxes = scheduler.resume(&functions);
        for function in scheduler.search.reachable.clone() {
            scheduler.count_wants(function);
        }
        for (function, purpose) in functions {
            scheduler.add_stations(
                function,
                purpose,
                inboxes.remove(&function).unwrap_or_default(),
            );
        }
        for function in scheduler.search.reachable.clone().into_iter().filter(|_| prover.is_some())
        {
            scheduler.add_station(function, Purpose::Proof, Engine::Prove, PROOF_DELAY, Vec::new());
        }
        scheduler
    }

    /// Puts what the earlier inputs reach on the board, and gives those worth going on from.
    fn resume(
        &mut self,
        functions: &[(FunctionId, Purpose)],
    ) -> BTreeMap<FunctionId, Vec<Arc<TestCase>>> {
        let (inputs, search) = (resume::by_function(&self.settings.earlier), &mut self.search);
        let (mut lab, mut inboxes) = (None, BTreeMap::new());
        let measured = self.program.unit().objectives.iter().map(|objective| objective.function);
        let written = self.settings.written.tests.keys().filter_map(resume::last_called);
        let wanted =
            BTreeSet::from_iter(functions.iter().map(|it| it.0).chain(measured).chain(written));
        for (function, inputs) in inputs.iter().filter(|it| wanted.contains(it.0)) {
            let lab = lab.get_or_insert_with(|| {
                Lab::new(
                    self.program,
                    self.catalogue,
                    self.settings,
                    None,
                    search.board.standings.clone(),
                )
            });
            let (mut finds, tests) = resume::recall(lab, inputs);
            inboxes.insert(*function, std::mem::take(&mut finds.shared));
            search.board.absorb(self.program, *function, finds);
            search.kept.extend(tests);
        }
        search.stats += lab.map(|lab| lab.desk.stats).unwrap_or_default();
        inboxes
    }

    fn count_wants(&mut self, function: FunctionId) {
        let Some(body) =
            self.program.body(function).filter(|_| self.search.reachable.contains(&function))
        else {
            return;
        };
        let standings = &self.search.board.standings;
        let count = |is_wanted: &dyn Fn(Option<Grade>) -> bool| {
            self.program
                .labels_in(body)
                .iter()
                .filter(|label| is_wanted(standings.grade(**label)))
                .count() as u32
        };
        self.wants[body] = Wants {
            unreached: count(&|grade| grade.is_none()),
            open: count(&|grade| grade.is_none_or(|grade| grade >= Grade::Fragile)),
            not_public: count(&|grade| grade != Some(Grade::Public)),
            unproved: self
                .program
                .labels_in(body)
                .iter()
                .filter(|it| standings.wants_proof(**it))
                .count() as u32,
        };
    }

    /// Whether any label has a public test, or all have proofs.
    fn is_settled(&self) -> bool {
        let standings = &self.search.board.standings;
        standings.labels.iter().flatten().any(|rank| rank.grade == Grade::Public)
            || self.wants.iter().all(|wants| wants.not_public == 0)
    }

    fn is_over(&self) -> bool {
        let is_spent = matches!(self.settings.budget, Budget::Steps(steps) if self.spent >= steps);
        is_spent
            || self.settings.stops_at_once && self.is_settled()
            || self.settings.cancel.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.all_reached_at.is_some_and(|then| self.spent > then + then.max(GRACE))
    }

    /// Whether a station has anything to do. When every label is reached, that is only to follow
    /// leads to faults, or to replace a test that is white-box or fails.
    fn is_ready(&self, station: &Station, wants_better_tests: bool, has_paths_left: bool) -> bool {
        let has_mail = !station.inbox.is_empty() && station.engine == Engine::Concolic;
        let is_useful = match station.prospect {
            prospect if station.engine == Engine::Prove => prospect == Prospect::Routine,
            _ if !has_paths_left || self.search.exhausted.contains(&station.function) => false,
            Prospect::Leads => {
                self.all_reached_at.is_none()
                    || wants_better_tests
                    || station.purpose == Purpose::Entry
            }
            _ if has_mail => self.all_reached_at.is_none() || station.purpose == Purpose::Entry,
            Prospect::Routine => self.all_reached_at.is_none() || wants_better_tests,
            Prospect::Nothing | Prospect::AllPathsTaken => false,
        };
        is_useful && !station.is_busy && station.weight > 0.0
    }

    /// Whether every path of every entry point has been taken, so that whatever else a white-box
    /// test could reach is dead.
    fn has_nothing_left(&self) -> bool {
        self.settings
            .entries
            .iter()
            .all(|entry| self.search.exhausted.contains(entry) || !self.program.can_enter(*entry))
    }

    fn plan(&mut self, number: usize) -> Option<Task> {
        if self.is_over() {
            return None;
        }
        let has_paths_left = !self.has_nothing_left();
        let wants_better_tests = self.wants.iter().any(|wants| wants.not_public > 0);
        let index = loop {
            let ready =
                self.stations.iter().enumerate().filter(|(_, station)| {
                    self.is_ready(station, wants_better_tests, has_paths_left)
                });
            let load = |station: &Station| {
                let cost =
                    if station.engine == Engine::Constraint { COST_OF_CONSTRAINTS } else { 1.0 };
                cost * (station.idle + SHORTEST_TASK) as f64 / station.weight
            };
            let (index, station) = ready.min_by(|a, b| load(a.1).total_cmp(&load(b.1)))?;
            let (weight, stale) = (self.weight(station.function, station.purpose), station.weight);
            self.stations[index].weight = weight;
            if weight >= 0.8 * stale {
                break index;
            }
        };
        let station = &mut self.stations[index];
        station.is_busy = true;
        Some(Task {
            number,
            station: index,
            function: station.function,
            engine: station.engine,
            searcher: station.searcher.take(),
            inbox: std::mem::take(&mut station.inbox),
            standings: self.search.board.standings.clone(),
            allowance: Allowance {
                steps: (station.total / 3).clamp(SHORTEST_TASK, LONGEST_TASK),
                deadline: self.deadline,
            },
        })
    }

    /// Tells whether any label is better off.
    fn merge(&mut self, mut done: Done, observer: &dyn Observer) -> bool {
        let function = self.stations[done.station].function;
        let shared = std::mem::take(&mut done.finds.shared);
        let found_edges = !done.finds.edges.is_empty();
        let improved = self.search.board.absorb(self.program, function, done.finds);
        let best = improved.iter().filter_map(|it| self.search.board.witnesses[it.0].last());
        let mut told = BTreeSet::new();
        observer.found(&Vec::from_iter(
            best.filter(|it| told.insert(Arc::as_ptr(it))).map(|it| &it.case),
        ));
        let labels = &self.program.unit().labels;
        for owner in
            improved.iter().map(|(label, _)| labels[*label].function).collect::<BTreeSet<_>>()
        {
            self.count_wants(owner);
        }
        self.spent += done.cost;
        self.search.stats += done.stats;
        if self.stations[done.station].engine != Engine::Prove {
            *self.search.effort.entry(function).or_default() += done.cost;
        }
        if done.prospect == Prospect::AllPathsTaken {
            self.search.exhausted.insert(function);
        }
        // A proof may take away the only input of another label.
        let is_all_reached =
            !self.settings.hunts_faults && self.wants.iter().all(|wants| wants.unreached == 0);
        self.all_reached_at = is_all_reached.then(|| self.all_reached_at.unwrap_or(self.spent));
        for (index, other) in self.stations.iter_mut().enumerate() {
            if other.function == function
                && index != done.station
                && matches!(other.engine, Engine::Fuzz | Engine::Concolic)
            {
                other.inbox.extend(shared.iter().cloned());
                other.inbox.drain(..other.inbox.len().saturating_sub(MAX_INBOX));
            }
        }
        let standings = &self.search.board.standings;
        let has_closed_a_label = improved.iter().any(|(label, old)| {
            old.is_none_or(|old| old >= Grade::Fragile) && !standings.is_open(*label)
        });
        let station = &mut self.stations[done.station];
        station.idle = match (has_closed_a_label, !improved.is_empty() || found_edges) {
            (true, _) => station.idle / 4,
            (false, true) => station.idle - station.idle / 8,
            (false, false) => station.idle,
        } + done.cost;
        (station.searcher, station.is_busy, station.prospect) =
            (Some(done.searcher), false, done.prospect);
        station.total += done.cost;
        !improved.is_empty()
    }
}
