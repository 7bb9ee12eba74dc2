//! The search engines and their scheduler. They know labels, and nothing of clang or output formats.

mod board;
mod catalogue;
mod concolic;
mod constraint;
mod coverage;
mod encode;
pub mod explore;
mod finish;
mod flow;
mod fuzz;
mod lab;
mod parallel;
pub mod prove;
mod ranges;
mod resume;
mod scheduler;
mod searcher;
mod solving;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use chaski_exec::Program;
use chaski_model::findings::{Findings, Observer, Progress};
use chaski_model::objective::LabelId;
use chaski_model::proof::Proof;
use chaski_model::test::{Confirm, Test, Verdict};
use chaski_model::unit::FunctionId;
use prove::Prover;
pub use resume::{Written, WrittenTest};

#[derive(Clone)]
pub struct Settings {
    pub entries: Vec<FunctionId>,
    pub budget: Budget,
    pub seed: u64,
    pub jobs: usize,
    pub engines: Vec<Engine>,
    pub public_only: bool,
    /// The user has asked for `main` alone, so a program is tested only as a whole.
    pub main_only: bool,
    /// The search for faults goes on when every label is reached.
    pub hunts_faults: bool,
    /// The search ends as soon as one label has a public test, or all have proofs.
    pub stops_at_once: bool,
    pub solver: Option<chaski_solve::Backend>,
    /// What the last search has left.
    pub earlier: Progress,
    pub written: Written,
    /// The labels that the user's own tests fire, which need no test.
    pub replayed: BTreeSet<LabelId>,
    /// What other searches of the same code have proved.
    pub proved: Vec<(LabelId, Proof)>,
    /// Once set, the search stops, and what it has found is minimised and confirmed.
    pub cancel: Arc<AtomicBool>,
}

impl Settings {
    /// The refutations of the constraint engine are the prover's business.
    fn proves(&self) -> bool {
        self.engines.contains(&Engine::Prove) || self.engines.contains(&Engine::Constraint)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Time(Duration),
    /// Jumps of the interpreter, with the solver's work counted at a fixed rate. The result is then
    /// the same on every run.
    Steps(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Prove,
    Fuzz,
    Concolic,
    Constraint,
}

/// Searches for tests, minimises them, and has them confirmed natively.
pub fn generate<C: Confirm>(
    program: &Program,
    settings: &Settings,
    confirm: &mut C,
    observer: &dyn Observer,
) -> Result<Findings, C::Error> {
    let start = Instant::now();
    let entries = resume::all_entries(program, settings);
    let catalogue = catalogue::Catalogue::new(program, &entries);
    let prover = prover(program, settings, start);
    let mut search =
        scheduler::search(program, &catalogue, settings, prover.as_ref(), observer, start);
    let goal = program
        .unit()
        .objectives
        .iter()
        .flat_map(|it| it.labels())
        .next()
        .filter(|_| settings.stops_at_once);
    let ranges = prover.zip(goal).and_then(|(prover, goal)| prover.ranges(goal));
    let mut timed = Timed { confirm, spent: Duration::ZERO };
    let mut findings =
        finish::finish(program, &catalogue, settings, &search, &mut timed, observer)?;
    findings.insight.trees =
        explore::trees(program, std::mem::take(&mut search.sketches), &findings.tests);
    findings.insight.timeline = search.timeline;
    findings.stats.seconds = (start.elapsed() - timed.spent).as_secs_f64();
    findings.ranges = ranges.unwrap_or_default();
    Ok(findings)
}

/// A unit too large to analyse in its share of a time budget is searched without proofs.
fn prover<'p>(program: &'p Program, settings: &Settings, start: Instant) -> Option<Prover<'p>> {
    const SHARE: f64 = 0.12;
    const LEAST_TIME: Duration = Duration::from_millis(500);
    let must_stop = || {
        settings.cancel.load(Ordering::Relaxed)
            || matches!(settings.budget, Budget::Time(time) if start.elapsed() > time.mul_f64(SHARE).max(LEAST_TIME))
    };
    settings.proves().then_some(())?;
    Prover::new(program.unit(), program.module(), &settings.entries, settings.jobs, &must_stop)
}

/// Keeps native builds and runs out of the time that counts against the budget.
struct Timed<'a, C> {
    confirm: &'a mut C,
    spent: Duration,
}

impl<C: Confirm> Confirm for Timed<'_, C> {
    type Error = C::Error;

    fn confirm(&mut self, tests: &[Test]) -> Result<Vec<Verdict>, C::Error> {
        let start = Instant::now();
        let verdicts = self.confirm.confirm(tests);
        self.spent += start.elapsed();
        verdicts
    }
}
