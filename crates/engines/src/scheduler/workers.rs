//! Runs the scheduler's tasks on threads. Under a budget in steps, tasks are planned a fixed number
//! ahead and merged in order, so the result is the same on any machine.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use chaski_exec::Program;
use chaski_model::case::TestCase;
use chaski_model::findings::{Observer, Phase, Stats};
use chaski_model::insight::Moment;
use chaski_model::unit::FunctionId;
use rustc_hash::FxBuildHasher;

use super::{Scheduler, Search};
use crate::board::{Finds, Standings};
use crate::catalogue::Catalogue;
use crate::concolic::Concolic;
use crate::constraint::Constraint;
use crate::fuzz::Fuzzer;
use crate::lab::Lab;
use crate::parallel::STACK_BYTES;
use crate::prove::{Deducer, Prover};
use crate::searcher::{Prospect, Searcher};
use crate::solving::{Allowance, STEPS_PER_MICROSECOND};
use crate::{Budget, Engine, Settings};

const TASKS_AHEAD: usize = 4;

const STEPS_PER_SECOND: f64 = STEPS_PER_MICROSECOND as f64 * 1e6;

pub(super) struct Task {
    pub number: usize,
    pub station: usize,
    pub function: FunctionId,
    pub engine: Engine,
    pub searcher: Option<Box<dyn Searcher>>,
    pub inbox: Vec<Arc<TestCase>>,
    pub standings: Standings,
    pub allowance: Allowance,
}

pub(super) struct Done {
    pub number: usize,
    pub station: usize,
    pub searcher: Box<dyn Searcher>,
    pub prospect: Prospect,
    pub finds: Finds,
    pub stats: Stats,
    pub cost: u64,
}

pub fn search(
    program: &Program,
    catalogue: &Catalogue,
    settings: &Settings,
    prover: Option<&Prover>,
    observer: &dyn Observer,
    start: Instant,
) -> Search {
    let mut scheduler = Scheduler::new(program, catalogue, settings, prover, start);
    scheduler.search.mark_time(program, start);
    let (to_workers, tasks) = mpsc::channel::<Task>();
    let (to_scheduler, results) = mpsc::channel::<Option<Done>>();
    let tasks = Mutex::new(tasks);
    let is_repeatable = matches!(settings.budget, Budget::Steps(_));
    let window = if is_repeatable { TASKS_AHEAD } else { settings.jobs.max(1) };
    std::thread::scope(|scope| {
        for _ in 0..settings.jobs.clamp(1, window) {
            let (tasks, results) = (&tasks, Results(to_scheduler.clone()));
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
            worker
                .spawn_scoped(scope, move || {
                    work(program, catalogue, settings, prover, tasks, results)
                })
                .expect("a worker thread starts");
        }
        drop(to_scheduler);
        let (mut planned, mut merged, mut early) = (0, 0, BTreeMap::new());
        loop {
            while planned - merged < window
                && let Some(task) = scheduler.plan(planned)
                && to_workers.send(task).is_ok()
            {
                planned += 1;
            }
            if planned == merged {
                break;
            }
            let Some(done) = early.remove(&merged).or_else(|| results.recv().ok().flatten()) else {
                break;
            };
            if is_repeatable && done.number != merged {
                early.insert(done.number, done);
                continue;
            }
            merged += 1;
            if scheduler.merge(done, observer) {
                let reached = scheduler.search.mark_time(program, start);
                observer.progress(Phase::Searching, reached, program.unit().objectives.len());
            }
        }
        drop(to_workers);
    });
    let Scheduler { stations, mut search, .. } = scheduler;
    search.mark_time(program, start);
    let sketches =
        stations.into_iter().filter_map(|it| Some((it.function, it.searcher?.into_sketch()?)));
    Search { sketches: sketches.collect(), ..search }
}

impl Search {
    /// Adds this moment to the timeline, and gives how many objectives are reached.
    fn mark_time(&mut self, program: &Program, start: Instant) -> usize {
        /// A moment replaces the last unless it is this much later than the one before that.
        const SPACING: f64 = 1.03;
        let (seconds, reached) =
            (start.elapsed().as_secs_f64(), self.board.standings.objectives_reached(program));
        if matches!(self.timeline[..], [.., before, _] if seconds < SPACING * before.seconds) {
            self.timeline.pop();
        }
        self.timeline.push(Moment { seconds, reached });
        reached
    }
}

/// Tells the scheduler when a worker is gone, so that a panic ends the search instead of hanging it.
struct Results(mpsc::Sender<Option<Done>>);

impl Drop for Results {
    fn drop(&mut self) {
        _ = self.0.send(None);
    }
}

fn work(
    program: &Program,
    catalogue: &Catalogue,
    settings: &Settings,
    prover: Option<&Prover>,
    tasks: &Mutex<mpsc::Receiver<Task>>,
    results: Results,
) {
    let mut lab = None;
    while let Some(task) = tasks.lock().ok().and_then(|tasks| tasks.recv().ok()) {
        let start = Instant::now();
        let lab: &mut Lab = lab.get_or_insert_with(|| {
            Lab::new(program, catalogue, settings, prover, task.standings.clone())
        });
        lab.standings = task.standings;
        lab.desk.begin_task(task.allowance);
        let mut searcher = task.searcher.unwrap_or_else(|| match task.engine {
            Engine::Fuzz => Box::new(Fuzzer::new(
                lab,
                task.function,
                FxBuildHasher.hash_one((
                    settings.seed ^ settings.earlier.searches.rotate_right(16),
                    task.station,
                )),
            )),
            Engine::Concolic => Box::new(Concolic::new(lab, task.function)),
            Engine::Constraint => Box::new(Constraint::new(lab, task.function)),
            Engine::Prove => Box::new(Deducer::new(lab, task.function)),
        });
        let prospect = searcher.work(lab, task.inbox);
        let cost = match settings.budget {
            Budget::Steps(_) => lab.desk.spent,
            Budget::Time(_) => (start.elapsed().as_secs_f64() * STEPS_PER_SECOND) as u64,
        };
        let finds = std::mem::take(&mut lab.finds);
        let done = Done {
            number: task.number,
            station: task.station,
            searcher,
            prospect,
            finds,
            stats: lab.desk.stats,
            cost: cost.max(1),
        };
        if results.0.send(Some(done)).is_err() {
            return;
        }
    }
}
