//! Tries other command lines on the runs of a program that a suite has.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use chaski_exec::input::compact;
use chaski_exec::{Outcome, Program, Runner, Variation};
use chaski_model::case::TestCase;
use chaski_model::objective::LabelId;

use crate::board::{Grade, Rank, Witness};
use crate::finish::Candidate;
use crate::finish::select::Choice;
use crate::lab::QUICK_STEPS;

/// What one kind of experiment may cost in all.
const STEPS_FOR_EXPERIMENTS: u64 = 150_000_000;

pub(super) type Words = Vec<Vec<u8>>;

/// A run that has ended with an exit status.
pub(super) struct Run {
    pub case: TestCase,
    pub status: i32,
    pub labels: BTreeSet<LabelId>,
    /// Of all that it printed and did to files.
    digest: u64,
    steps: u64,
    rank: Rank,
}

impl Run {
    pub fn words(&self) -> Words {
        self.case.words()
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        (self.status, self.digest) == (other.status, other.digest)
    }

    /// A run that succeeds, and does much, has the most to show.
    pub fn depth(&self) -> (bool, usize) {
        (self.status == 0, self.labels.len())
    }

    pub fn into_choice(mut self) -> Choice {
        compact(&mut self.case);
        let Self { case, status, labels, steps, rank, .. } = self;
        let (outcome, labels) = (Outcome::Exited(status), Vec::from_iter(labels));
        let witness = Arc::new(Witness { case, outcome, labels, rank, steps });
        Choice { witness, required: Vec::new(), is_reproducer: false }
    }
}

pub(super) struct Trials<'a, 'p> {
    pub program: &'p Program,
    runner: &'a mut Runner<'p>,
    steps_left: u64,
}

impl<'a, 'p> Trials<'a, 'p> {
    pub fn new(program: &'p Program, runner: &'a mut Runner<'p>) -> Self {
        Self { program, runner, steps_left: STEPS_FOR_EXPERIMENTS }
    }

    pub fn run_of(&mut self, Candidate { test, witness, .. }: &Candidate) -> Option<Run> {
        let is_plain = test.case.process.is_some() && witness.rank.grade == Grade::Public;
        is_plain.then(|| self.run(test.case.clone(), witness.steps, witness.rank, true))?
    }

    /// The deepest come first.
    pub fn runs_of(&mut self, suite: &[Candidate]) -> Vec<Run> {
        let mut runs = Vec::from_iter(suite.iter().filter_map(|it| self.run_of(it)));
        runs.sort_by_key(|run| Reverse(run.depth()));
        runs
    }

    /// The same run with another command line. Files keep their bytes under new names.
    pub fn retyped(&mut self, run: &Run, change: impl FnOnce(&mut Words)) -> Option<Run> {
        let (mut case, mut words) = (run.case.clone(), run.words());
        change(&mut words);
        self.program.shapes().set_command_line(&mut case, &words)?;
        self.with_files_renamed(run, case)
    }

    pub fn with_files_renamed(&mut self, like: &Run, case: TestCase) -> Option<Run> {
        self.run(case, like.steps, like.rank, true)
    }

    pub fn with_same_files(&mut self, like: &Run, case: TestCase) -> Option<Run> {
        self.run(case, like.steps, like.rank, false)
    }

    fn run(&mut self, mut case: TestCase, like: u64, rank: Rank, renames: bool) -> Option<Run> {
        let steps = self.steps_left.min(4 * like + 20 * QUICK_STEPS);
        let run = (steps > 0).then(|| match renames {
            true => self.runner.replay_renaming(&mut case, steps),
            false => self.runner.replay(&case, steps, Variation::Usual),
        })?;
        self.steps_left = self.steps_left.saturating_sub(run.work);
        let Outcome::Exited(status) = run.outcome else { return None };
        (!run.depends_on_addresses).then(|| Run {
            labels: self.runner.labels().iter().copied().collect(),
            digest: self.runner.reply_digest(&case),
            steps: run.steps,
            case,
            status,
            rank,
        })
    }
}
