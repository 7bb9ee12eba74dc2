//! From the inputs that a search found to a small, confirmed suite and a status for every objective.

mod continuity;
mod diagnosis;
mod long;
mod select;
mod shrink;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chaski_exec::{Outcome, Program, Runner};
use chaski_model::IndexVec;
use chaski_model::cxx::Thrown;
use chaski_model::fault::{Fault, FaultKind};
use chaski_model::findings::{Findings, FoundFault, Observer, Phase};
use chaski_model::insight::Insight;
use chaski_model::objective::{LabelId, Status};
use chaski_model::test::{Confirm, Ending, Pace, Test, Verdict};

use crate::board::{Grade, Witness};
use crate::catalogue::Catalogue;
use crate::lab::QUICK_STEPS;
use crate::prove::verdict_on;
use crate::scheduler::Search;
use crate::{Budget, Settings, parallel, resume};
use select::Choice;

/// How often rejected tests are replaced by others. After that they are only dropped.
const ROUNDS_WITH_REPLACEMENT: usize = 2;

/// Minimising may take this share of the budget.
const SHARE_FOR_MINIMISING: f64 = 0.1;
const LEAST_TIME_FOR_MINIMISING: Duration = Duration::from_millis(300);

struct Candidate {
    test: Test,
    witness: Arc<Witness>,
    /// It is in the suite for its fault, whatever it covers.
    is_reproducer: bool,
}

struct Finisher<'a> {
    program: &'a Program,
    catalogue: &'a Catalogue<'a>,
    settings: &'a Settings,
    search: &'a Search,
    /// The witnesses that have had their chance, by address.
    tried: BTreeSet<usize>,
    dropped: Vec<String>,
    /// What a budget in time still allows for minimising.
    time_left: Option<Duration>,
    long_runs: long::Ledger,
}

pub fn finish<C: Confirm>(
    program: &Program,
    catalogue: &Catalogue,
    settings: &Settings,
    search: &Search,
    confirm: &mut C,
    observer: &dyn Observer,
) -> Result<Findings, C::Error> {
    let mut finisher = Finisher {
        program,
        catalogue,
        settings,
        search,
        tried: BTreeSet::new(),
        dropped: Vec::new(),
        long_runs: long::Ledger::default(),
        time_left: match settings.budget {
            Budget::Time(time) => {
                Some(time.mul_f64(SHARE_FOR_MINIMISING).max(LEAST_TIME_FOR_MINIMISING))
            }
            Budget::Steps(_) => None,
        },
    };
    let objectives = &program.unit().objectives;
    let reached = search.board.standings.objectives_reached(program);
    let mut suite = finisher.kept_tests();
    // How often reproducers, and how often any tests, have been rejected.
    let mut setbacks = [0, 0];
    loop {
        if setbacks.iter().all(|count| *count <= ROUNDS_WITH_REPLACEMENT) {
            observer.progress(Phase::Minimising, reached, objectives.len());
            if !settings.written.is_final {
                finisher.top_up(&mut suite);
            }
            finisher.add_long_tests(&mut suite, confirm)?;
        }
        continuity::tidy(program, settings, &mut suite);
        observer.progress(Phase::Confirming, reached, objectives.len());
        // Reproducers are rejected most often, and each time the tests may change too. So the dearer
        // builds of those wait. A file that has been confirmed is not built again.
        if finisher.confirm(&mut suite, |test| test.fault().is_some(), confirm)?.is_none() {
            setbacks[0] += 1;
        } else if let Some(tests) = finisher.confirm(&mut suite, |_| true, confirm)? {
            return Ok(finisher.findings(tests));
        } else {
            setbacks[1] += 1;
        }
    }
}

impl<'a> Finisher<'a> {
    /// The earlier tests as they were, but for reproducers that a better one has outdone.
    fn kept_tests(&self) -> Vec<Candidate> {
        let best = &self.search.board.standings.faults;
        let mut reproduced = BTreeSet::new();
        let mut runner = None;
        let kept = self.search.kept.iter().filter_map(|witness| {
            let is_reproducer = match witness.outcome {
                Outcome::Fault(FaultKind::UninitialisedRead, _) => return None,
                Outcome::Fault(kind, site) => {
                    witness.rank.grade != Grade::ForcedFault
                        && (self.settings.written.is_steady
                            || best
                                .get(&(kind, site))
                                .is_none_or(|it| it.grade >= witness.rank.grade))
                        && reproduced.insert((kind, self.program.location(site)))
                }
                _ => false,
            };
            let choice =
                Choice { witness: Arc::clone(witness), required: Vec::new(), is_reproducer };
            self.make_test(runner.get_or_insert_with(|| Runner::new(self.program)), &choice, 0)
        });
        kept.collect()
    }

    /// Adds tests for the labels and faults that `suite` lacks.
    fn top_up(&mut self, suite: &mut Vec<Candidate>) {
        // A choice can fail to make a test, so the runners-up get a chance at once.
        for _ in 0..2 {
            let (board, is_steady) = (&self.search.board, self.settings.written.is_steady);
            let choices = select::choose(self.program, board, suite, &self.tried, is_steady);
            self.tried.extend(choices.iter().map(|choice| Arc::as_ptr(&choice.witness) as usize));
            suite.extend(self.make_tests(&choices));
        }
    }

    fn make_tests(&mut self, choices: &[Choice]) -> Vec<Candidate> {
        const STEPS_PER_SECOND: f64 = 40e6;
        const LEAST_STEPS: u64 = 100_000;
        let steps = match self.settings.budget {
            Budget::Steps(steps) => steps as f64,
            Budget::Time(time) => time.as_secs_f64() * STEPS_PER_SECOND * self.settings.jobs as f64,
        };
        let steps_each = LEAST_STEPS
            .max((SHARE_FOR_MINIMISING * steps.min(4e9)) as u64 / choices.len().max(1) as u64);
        let (start, time_left) = (Instant::now(), self.time_left);
        // Steps are a poor measure of time on large inputs, so what falls behind is shrunk less.
        let steps_for = |position: usize| match time_left {
            Some(time) if start.elapsed() >= time => 0,
            Some(time)
                if start.elapsed()
                    > time.mul_f64((position + 8) as f64 / (choices.len() + 8) as f64) =>
            {
                steps_each / 32
            }
            _ => steps_each,
        };
        let numbered = Vec::from_iter(choices.iter().enumerate());
        let made = parallel::map(
            &numbered,
            self.settings.jobs,
            || Runner::new(self.program),
            |runner, &(position, choice)| {
                let parts = shrink::split(self.catalogue, runner, choice);
                Vec::from_iter(
                    parts
                        .iter()
                        .filter_map(|part| self.make_test(runner, part, steps_for(position))),
                )
            },
        );
        self.time_left = time_left.map(|time| time.saturating_sub(start.elapsed()));
        made.into_iter().flatten().collect()
    }

    fn make_test(&self, runner: &mut Runner<'a>, choice: &Choice, steps: u64) -> Option<Candidate> {
        let witness = &choice.witness;
        let max_steps = 2 * witness.steps + QUICK_STEPS;
        let small = (steps > 0)
            .then(|| shrink::shrink(self.program, self.catalogue, runner, choice, steps));
        let (case, seen) = small.into_iter().chain([witness.case.clone()]).find_map(|case| {
            let seen = runner.observe(&case, max_steps)?;
            let standings = &self.search.board.standings;
            (!standings.is_impossible(self.program, &case, &seen.outcome, &seen.labels))
                .then_some((case, seen))
        })?;
        let shapes = self.program.shapes();
        let ending = match seen.outcome {
            Outcome::Returned => Ending::Returns,
            Outcome::Exited(status) => Ending::Exits(status),
            Outcome::Aborted => Ending::Aborts,
            Outcome::Threw(exception) => {
                Ending::Throws(Thrown { exception, message: seen.message })
            }
            Outcome::CutOff { script, call } => Ending::CutOff { script, call },
            Outcome::Fault(kind, site) => Ending::Faults {
                fault: Fault { kind, location: self.program.location(site) },
                certain: witness.rank.grade != Grade::ForcedFault
                    && runner.is_certain(&case, &seen.outcome, max_steps),
            },
            Outcome::Unsupported(..)
            | Outcome::OutOfSteps
            | Outcome::Rejected
            | Outcome::Invalid => return None,
        };
        let test = Test {
            white_box: shapes.is_white_box(&case),
            case,
            ending,
            checks: seen.checks,
            stub_calls: seen.stub_calls,
            printed: seen.printed,
            labels: seen.labels,
            purpose: Vec::new(),
            pace: Pace::Short,
        };
        Some(Candidate { test, witness: Arc::clone(witness), is_reproducer: choice.is_reproducer })
    }

    /// Gives the chosen tests with their names, or else takes the rejected ones out of the suite.
    fn confirm<C: Confirm>(
        &mut self,
        suite: &mut Vec<Candidate>,
        is_chosen: fn(&Test) -> bool,
        native: &mut C,
    ) -> Result<Option<Vec<(String, Test)>>, C::Error> {
        let tests =
            Vec::from_iter(suite.iter().map(|it| &it.test).filter(|it| is_chosen(it)).cloned());
        let verdicts = native.confirm(&tests)?;
        let names = Vec::from_iter(
            tests.iter().zip(verdicts).map(|(test, verdict)| self.accept(test, verdict)),
        );
        let mut accepted = names.iter().map(Option::is_some);
        suite.retain(|it| !is_chosen(&it.test) || accepted.next() == Some(true));
        Ok(Option::<Vec<_>>::from_iter(names).map(|names| names.into_iter().zip(tests).collect()))
    }

    /// Gives the test's name if its native run agreed with the interpreter.
    fn accept(&mut self, test: &Test, verdict: Verdict) -> Option<String> {
        let reason = match verdict {
            Verdict::Confirmed { name, labels } => {
                // The sanitizers may notice a fault later than the interpreter does.
                let went_as_far =
                    test.labels.iter().all(|label| labels.binary_search(label).is_ok());
                let agrees = self.program.agreed_labels(&test.labels, &labels).is_some();
                if went_as_far && (agrees || test.fault().is_some()) {
                    return Some(name);
                }
                match test.pace {
                    Pace::Short => "its native run took another path than the interpreter",
                    _ => "its path differs from one native run to the next",
                }
                .to_owned()
            }
            Verdict::Measured(_) => unreachable!("a suite holds no unmeasured test"),
            // The interpreter sees faults that the sanitizers do not, so this is no surprise.
            Verdict::Rejected { .. } if test.fault().is_some() => return None,
            Verdict::Rejected { reason } => reason,
        };
        if test.pace == Pace::Long {
            self.long_runs.fail(&test.labels, &reason);
            return None;
        }
        let function =
            test.case.calls.last().map(|call| &self.program.unit().functions[call.function].name);
        self.dropped.extend(function.map(|name| format!("a test of `{name}`: {reason}")));
        None
    }

    fn findings(self, tests: Vec<(String, Test)>) -> Findings {
        let unit = self.program.unit();
        let mut by_label: IndexVec<LabelId, Vec<usize>> =
            unit.labels.iter().map(|_| Vec::new()).collect();
        for (position, (_, test)) in tests.iter().enumerate() {
            test.labels.iter().for_each(|label| by_label[*label].push(position));
        }
        let replayed = &self.settings.replayed - &self.settings.written.excused;
        let has_fired = |label: LabelId| !by_label[label].is_empty() || replayed.contains(&label);
        let proof = |objective| {
            verdict_on(unit, objective, |label| self.search.board.standings.proofs.get(&label))
        };
        let proof = |objective| self.settings.proves().then(|| proof(objective)).flatten();
        let contradictions = unit
            .objectives
            .iter_enumerated()
            .filter(|(_, it)| it.witness(has_fired).is_some() && proof(it).is_some());
        let statuses = unit.objectives.iter().map(|objective| match objective.witness(has_fired) {
            Some(_) => Some(Status::Covered),
            None => proof(objective).or_else(|| self.long_run_status(objective, has_fired)),
        });
        let scene =
            || diagnosis::Scene::new(self.program, self.catalogue, self.settings, self.search);
        let (statuses, blockers) = diagnosis::diagnose(scene, statuses.collect(), has_fired);
        let witnesses = unit.objectives.iter_enumerated().map(|(id, objective)| {
            let preference = |position: &usize| {
                let test = &tests[*position].1;
                (test.fault().is_some(), !test.purpose.contains(&id))
            };
            let best = |label: LabelId| by_label[label].iter().copied().min_by_key(preference);
            objective.labels().into_iter().map(best).collect()
        });
        let entries = self.settings.entries.iter().filter(|entry| self.program.can_enter(**entry));
        let guesses: BTreeSet<_> =
            entries.flat_map(|entry| self.program.shapes().guesses(*entry)).collect();
        Findings {
            statuses,
            contradictions: contradictions.map(|it| it.0).collect(),
            witnesses: witnesses.collect(),
            progress: resume::hand_on(&self.settings.earlier, self.search, &tests),
            faults: self.faults(&tests),
            tests,
            guesses: guesses.into_iter().collect(),
            dropped: self.dropped,
            ranges: Vec::new(),
            insight: Insight { blockers, ..Insight::default() },
            stats: self.search.stats,
        }
    }

    /// The faults that have a reproducer, and those that any caller can cause but no sanitizer shows.
    fn faults(&self, tests: &[(String, Test)]) -> Vec<FoundFault> {
        let mut faults: BTreeMap<Fault, FoundFault> = BTreeMap::new();
        for (name, test) in tests {
            if let (Ending::Faults { fault, certain }, Some(call)) =
                (&test.ending, test.case.calls.last())
                && faults.get(fault).is_none_or(|known| *certain && !known.certain)
            {
                let found = FoundFault {
                    fault: fault.clone(),
                    function: call.function,
                    certain: *certain,
                    test: Some(name.clone()),
                };
                faults.insert(fault.clone(), found);
            }
        }
        for (&(kind, site), witnesses) in &self.search.board.reproducers {
            let documented =
                witnesses.last().filter(|witness| witness.rank.grade == Grade::DocumentedFault);
            // Without a native run, deep recursion and a long loop are only limits of the interpreter.
            if let Some(call) = documented.and_then(|witness| witness.case.calls.last())
                && !matches!(kind, FaultKind::StackOverflow | FaultKind::EndlessLoop)
            {
                let fault = Fault { kind, location: self.program.location(site) };
                faults.entry(fault.clone()).or_insert(FoundFault {
                    fault,
                    function: call.function,
                    certain: false,
                    test: None,
                });
            }
        }
        faults.into_values().collect()
    }
}
