//! Makes tests of inputs that are too long to interpret, from what a native run shows of them.

mod checks;
mod hazards;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use chaski_exec::input::compact;
use chaski_exec::{Outcome, Runner, Variation};
use chaski_model::case::TestCase;
use chaski_model::objective::{Cause, LabelId, Objective, Status};
use chaski_model::test::{Confirm, Ending, Pace, Test, Verdict};

use super::select::Choice;
use super::{Candidate, Finisher};
use crate::board::{Grade, Rank, Witness};
use crate::lab::MAX_STEPS;
use hazards::Hazards;

/// The processor time of one run, with probes and sanitizers.
const TIME_FOR_ONE: Duration = Duration::from_secs(20);

/// For building and measuring all the long runs of a unit.
const TIME_FOR_ALL: Duration = Duration::from_secs(40);

/// A test or the reason why there is none.
type Made = Result<Candidate, String>;

#[derive(Default)]
pub(super) struct Ledger {
    spent: Duration,
    /// The inputs that have had their chance, each with why it failed, if it did.
    tried: HashMap<TestCase, Option<String>>,
    /// Why the tests that fired these labels were not confirmed.
    unconfirmed: BTreeMap<LabelId, String>,
}

impl Ledger {
    pub fn fail(&mut self, labels: &[LabelId], reason: &str) {
        self.unconfirmed.extend(labels.iter().map(|label| (*label, reason.to_owned())));
    }
}

impl Finisher<'_> {
    /// Adds the earlier long tests, and new ones for the objectives that no passing test meets.
    pub(super) fn add_long_tests<C: Confirm>(
        &mut self,
        suite: &mut Vec<Candidate>,
        confirm: &mut C,
    ) -> Result<(), C::Error> {
        // A native run cannot tell what was thrown, nor read a value of the library.
        if self.program.unit().cxx.is_some() {
            return Ok(());
        }
        let board = &self.search.board;
        for case in &board.earlier_long_runs {
            // It must not be lost because the machine is slower today.
            suite.extend(self.try_long_run(case, 2 * TIME_FOR_ONE, confirm)?);
        }
        // Every label's first run goes before any label's second.
        let runs = board.long_runs.iter().flat_map(|(label, runs)| {
            runs.iter().enumerate().map(move |(turn, case)| (turn, *label, case))
        });
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|(turn, ..)| *turn);
        for (_, label, case) in runs {
            let time_left = TIME_FOR_ALL.saturating_sub(self.long_runs.spent);
            if time_left.is_zero() || self.settings.cancel.load(Ordering::Relaxed) {
                break;
            }
            if self.is_lacking(label, suite) {
                suite.extend(self.try_long_run(case, time_left.min(TIME_FOR_ONE), confirm)?);
            }
        }
        Ok(())
    }

    fn is_lacking(&self, label: LabelId, suite: &[Candidate]) -> bool {
        let board = &self.search.board;
        let passing = suite.iter().filter(|candidate| candidate.test.fault().is_none());
        let fired =
            BTreeSet::from_iter(passing.flat_map(|it| &it.test.labels).chain(&board.replayed));
        let needs_label = |objective: &Objective| {
            objective.met_by.iter().any(|set| set.contains(&label))
                && objective.witness(|label| fired.contains(&label)).is_none()
        };
        !fired.contains(&label)
            && !board.standings.proofs.contains_key(&label)
            && self.program.unit().objectives.iter().any(needs_label)
    }

    fn try_long_run<C: Confirm>(
        &mut self,
        case: &TestCase,
        limit: Duration,
        confirm: &mut C,
    ) -> Result<Option<Candidate>, C::Error> {
        if self.long_runs.tried.contains_key(case) {
            return Ok(None);
        }
        let start = Instant::now();
        let made = self.make_long_test(case.clone(), limit, confirm)?;
        self.long_runs.spent += start.elapsed();
        self.long_runs.tried.insert(case.clone(), made.as_ref().err().cloned());
        Ok(made.ok())
    }

    fn make_long_test<C: Confirm>(
        &self,
        mut case: TestCase,
        limit: Duration,
        confirm: &mut C,
    ) -> Result<Made, C::Error> {
        let refused = |reason: &str| Ok(Err(reason.to_owned()));
        let (program, mut runner) = (self.program, Runner::new(self.program));
        compact(&mut case);
        let white_box = program.shapes().is_white_box(&case);
        if !self.catalogue.is_allowed(&case) || white_box && self.settings.public_only {
            return refused("the settings do not allow such a test");
        }
        let start = runner.replay(&case, MAX_STEPS, Variation::Usual);
        let (rank, early_labels) = (self.catalogue.rank(&case), runner.labels().to_vec());
        if start.depends_on_addresses {
            return refused("its path depends on addresses");
        } else if start.outcome.is_clean() {
            let (outcome, steps) = (start.outcome, start.steps);
            let witness = Arc::new(Witness { case, outcome, labels: early_labels, rank, steps });
            let choice = Choice { witness, required: Vec::new(), is_reproducer: false };
            let made = self.make_test(&mut runner, &choice, 0);
            return Ok(made.ok_or_else(|| "its path depends on what C leaves open".to_owned()));
        } else if start.outcome != Outcome::OutOfSteps {
            return refused("it breaks a rule or a limit on the way");
        }
        let hazards = Hazards::of(program, &case);
        if let Some(what) = hazards.unseen {
            return refused(&format!("it may get to {what}, so it is not run unseen"));
        }
        let trial = Test {
            ending: Ending::Returns,
            checks: checks::candidates(program, &case, hazards.uses_library),
            stub_calls: checks::stubs(&case),
            printed: None,
            labels: Vec::new(),
            purpose: Vec::new(),
            white_box,
            pace: Pace::Unmeasured(limit),
            case,
        };
        let seen = match confirm.confirm(std::slice::from_ref(&trial))?.pop() {
            Some(Verdict::Measured(seen)) => seen,
            Some(Verdict::Rejected { reason }) => return refused(&reason),
            _ => unreachable!("an unmeasured test is measured or rejected"),
        };
        let outcome = match seen.ending {
            Ending::Exits(status) => Outcome::Exited(status),
            Ending::Aborts => Outcome::Aborted,
            _ => Outcome::Returned,
        };
        let (mut early_labels, standings) = (early_labels, &self.search.board.standings);
        early_labels.sort_unstable();
        let mut in_common = seen.labels.clone();
        in_common.retain(|label| early_labels.binary_search(label).is_ok());
        if program.agreed_labels(&early_labels, &in_common).is_none() {
            return refused("its native run began otherwise than in the interpreter");
        } else if standings.is_impossible(program, &trial.case, &outcome, &seen.labels) {
            return refused("it starts from a state that no caller can bring about");
        }
        let Some(test) = checks::settle(program, trial, seen) else {
            return refused("it gives nothing that a test of a long run can check");
        };
        // The worst grade of a passing test, so that it never pushes out a short one.
        let rank = Rank { grade: Grade::Fragile, ..rank };
        let (case, labels) = (test.case.clone(), test.labels.clone());
        let witness = Arc::new(Witness { case, outcome, labels, rank, steps: MAX_STEPS });
        Ok(Ok(Candidate { test, witness, is_reproducer: false }))
    }

    /// Why an objective is unknown, if a long run was to meet it.
    pub(super) fn long_run_status(
        &self,
        objective: &Objective,
        has_fired: impl Fn(LabelId) -> bool,
    ) -> Option<Status> {
        let Ledger { tried, unconfirmed, .. } = &self.long_runs;
        let mut missing = objective.met_by.iter().flatten().filter(|label| !has_fired(**label));
        let (cause, why) = missing.find_map(|label| {
            if let Some(reason) = unconfirmed.get(label) {
                return Some((Cause::Unsupported, format!("its test was not confirmed: {reason}")));
            }
            let runs = self.search.board.long_runs.get(label)?;
            Some(match runs.iter().find_map(|case| tried.get(case)) {
                Some(Some(reason)) => (Cause::Unsupported, reason.clone()),
                Some(None) => (Cause::Solver, "its native run took another path".to_owned()),
                None => (Cause::Budget, "no time was left to run it natively".to_owned()),
            })
        })?;
        let reason = format!("the input that was found for it is too long to interpret, and {why}");
        Some(Status::Unknown { cause, reason })
    }
}
