//! Writes tests as C or C++ and confirms them natively, and records what other suites fire.

mod commands;
mod copies;
mod error;
mod framework;
mod layout;
mod macros;
mod native;
mod print;
pub mod recording;
mod system;

use std::path::{Path, PathBuf};
use std::time::Duration;

use chaski_front::{Criteria, Platform, Source, Toolchain};
use chaski_model::unit::{FunctionId, GlobalId, Unit};
pub use copies::{Copies, WithSeams, check_of_copies};
pub use error::Error;
pub use framework::{Framework, UNITY_DIR, framework_assertions, gtest_file, unity_flags};
pub use layout::is_up_to_date;
pub use native::{Failure, Native, ObjectCache, build_flags, earlier_tests, run_earlier};

/// A unit, and all that its tests are built with.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub toolchain: &'a Toolchain,
    pub source: &'a Source,
    pub linked: &'a [Source],
    /// Written already. With them, `linked` are theirs.
    pub copies: Option<&'a Copies<'a>>,
    pub objects: &'a ObjectCache,
    pub unit: &'a Unit,
    pub criteria: &'a Criteria,
    /// Where the files will live, which decides how they include the unit.
    pub tests_folder: &'a Path,
    /// Referred to by the unit or by linked code, but undefined or not to be run.
    pub stubbed: &'a [FunctionId],
    pub undefined_globals: &'a [GlobalId],
    /// Undefined, and referred to only by linked files, so that they have no declaration.
    pub foreign_symbols: &'a [String],
    /// Given if the user's own assertion macros raise faults: the functions that they call then.
    pub assertion_handlers: Option<&'a [FunctionId]>,
    /// Whether the allocations that a test counts, and makes fail, include those of linked files.
    pub linked_allocations_can_fail: bool,
    pub jobs: usize,
    pub framework: Framework,
    /// None for this machine.
    pub platform: Option<&'a Platform>,
    /// Only tests for [`Framework::Bare`] are given to it.
    pub runner: Option<Runner<'a>>,
}

/// How to run a program on the target.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    /// For a shell, which appends the program's path.
    pub command: &'a str,
    /// What the target's compiler needs to link a program.
    pub link_flags: &'a [String],
    /// How long start-up and each test may take.
    pub patience: Duration,
}

impl<'a> Plan<'a> {
    /// Whether its programs need the library of C++.
    fn has_cxx(&self) -> bool {
        self.source.is_cxx() || self.linked.iter().any(Source::is_cxx)
    }

    fn runner(&self) -> Option<Runner<'a>> {
        self.runner.filter(|_| self.framework == Framework::Bare)
    }

    /// The compiler for the target, and one of the plan's sources with its flags for that compiler.
    fn on_target(&self, source: &Source) -> (&'a Path, Source) {
        match self.platform {
            Some(platform) => (&platform.compiler, platform.real(source)),
            None => (Path::new(native::GCC), source.clone()),
        }
    }
}

/// The files of a suite, and the shell commands that build and run them.
#[derive(Clone, Debug)]
pub struct Published {
    pub test_file: PathBuf,
    pub faults_file: Option<PathBuf>,
    pub test_command: String,
    pub faults_command: Option<String>,
    /// What the user should know of how they were confirmed.
    pub note: Option<String>,
}
