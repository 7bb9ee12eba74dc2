//! Runs a program whose tests each have a process of their own.

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use chaski_model::test::Pace;

use super::draft::Draft;
use super::outcome::{self, Outcomes};
use super::process::{self, in_parallel};
use super::{Native, transcript};
use crate::layout::Kind;
use crate::{Error, Framework};

/// The runner prints a line for each test, and allows a test 10 seconds.
const RUNNER_PATIENCE: Duration = Duration::from_secs(60);

/// A long test allows itself far more than a confirmation can wait for.
pub(super) const LONG_PATIENCE: Duration = Duration::from_secs(150);

/// Fewer tests than this are not worth a process of their own.
const SMALLEST_SHARE: usize = 32;

/// A sanitizer's report is only searched for its kind, so all that makes it slow is left out.
const SANITIZER_OPTIONS: &str =
    "symbolize=0:print_legend=0:malloc_context_size=0:verify_asan_link_order=0";

impl Draft<'_> {
    pub(super) fn run(&self, native: &Native, program: &Path) -> Result<Outcomes, Error> {
        let jobs = native.plan.jobs.max(1);
        // A reproducer takes far longer to fail than a test to pass.
        let smallest = if self.kind == Kind::Tests { SMALLEST_SHARE } else { 2 };
        let share = self.names.len().div_ceil(jobs).clamp(smallest, 1000);
        let named = |is_long: bool| -> Vec<_> {
            let tests = self.names.iter().zip(&self.paces);
            tests.filter(|it| (*it.1 != Pace::Short) == is_long).map(|it| *it.0).collect()
        };
        // A long test has a runner of its own, so that giving up on it costs no other its turn.
        let (long, short) = (named(true), named(false));
        let shares: Vec<_> = (long.chunks(1).map(|names| (names, LONG_PATIENCE)))
            .chain(short.chunks(share).map(|names| (names, RUNNER_PATIENCE)))
            .collect();
        let reports = in_parallel(jobs, &shares, |(names, patience)| {
            let mut command = Command::new(program);
            command
                .args(self.selection(names))
                .current_dir(&self.folder)
                .env_remove("LSAN_OPTIONS");
            // These would filter the tests, or change the report.
            for (name, _) in env::vars_os() {
                if ["GTEST_", "CMOCKA_"].iter().any(|it| name.to_string_lossy().starts_with(it)) {
                    command.env_remove(name);
                }
            }
            command.env("ASAN_OPTIONS", SANITIZER_OPTIONS).env("UBSAN_OPTIONS", "symbolize=0");
            process::run(command, *patience)
        });
        let mut outcomes = Outcomes::new();
        for (at, report) in reports.into_iter().enumerate() {
            let output = report?.output;
            let read = match self.framework {
                Framework::Plain | Framework::Bare => outcome::read(&output),
                Framework::Unity if !self.kit.is_stand_in => transcript::of_unity(&output),
                _ => transcript::of_brackets(&output),
            };
            if let Some(name) = long
                .get(at)
                .filter(|_| read.is_empty() && (output.is_empty() || output.contains("[ RUN")))
            {
                outcomes.insert((*name).to_owned(), Some(outcome::OUT_OF_TIME.to_owned()));
            } else if read.is_empty() {
                return Err(Error::Start {
                    path: native.plan.source.path.clone(),
                    message: output,
                });
            }
            outcomes.extend(read);
        }
        Ok(outcomes)
    }

    fn selection(&self, names: &[&str]) -> Vec<String> {
        match self.framework == Framework::Gtest && !self.kit.is_stand_in {
            true => vec![format!("--gtest_filter=*.{}", names.join(":*."))],
            false => names.iter().map(|name| (*name).to_owned()).collect(),
        }
    }
}
