//! The grammar of the command line. Its doc comments are the help text.

use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};

use crate::options::DEFAULT_OUT;
use crate::{Budget, Engine, Options};

/// Writes tests for C code, with no harness, and finds faults on the way.
#[derive(Parser)]
#[command(name = "chaski", version, after_help = "To start: chaski gen FILE.c -- -Iinclude")]
pub(super) enum Command {
    /// Write tests that cover the sources, and reproducers for the faults found
    Gen(Gen),
    /// Print the results that an output folder holds
    Report {
        /// The folder that `chaski gen` wrote
        #[arg(short, long, value_name = "DIR", default_value = DEFAULT_OUT)]
        out: PathBuf,
        /// What to print
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Interpret `main` with every check on; exit as it does, or with 125 on a fault
    Run(Run),
    /// Print the intermediate representation that chaski interprets
    Ir {
        /// A .c, .h or .i file
        file: PathBuf,
        #[command(flatten)]
        build: Build,
    },
    /// Check clang, its sanitizers and z3, and say how to install what is missing
    Doctor,
}

#[derive(Args)]
pub(super) struct Build {
    /// What to cover: function, branch [default: both]
    #[arg(short, long, value_name = "LIST")]
    pub criteria: Vec<String>,
    /// Code that is executed but not measured; repeatable
    #[arg(long, value_name = "FILE")]
    pub link: Vec<PathBuf>,
    /// Compiler flags
    #[arg(last = true)]
    pub flags: Vec<OsString>,
}

#[derive(Args)]
pub(super) struct Gen {
    /// .c, .h or .i files, each one a unit
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// Entry points, static ones too; repeatable [default: all with external linkage; in a header, all]
    #[arg(short, long = "function", value_name = "GLOB")]
    functions: Vec<String>,
    /// Files or functions not to measure; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    #[command(flatten)]
    build: Build,
    /// Write no test that calls a static function or sets private state
    #[arg(long)]
    public_only: bool,
    /// How long to search, in all; it ends early when nothing is unknown [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// A budget in work instead of time, which gives the same tests on every run
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroU64>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Cores to use [default: all]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to search: fuzz, concolic [default: both]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    engines: Vec<Engine>,
    /// The folder for the tests and the status database
    #[arg(short, long, value_name = "DIR", default_value = DEFAULT_OUT)]
    out: PathBuf,
    /// What to print: a summary, or the whole result as JSON
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Args)]
pub(super) struct Run {
    /// A C file
    pub file: PathBuf,
    /// An argument for the program; repeatable
    #[arg(short, long = "arg", value_name = "WORD", allow_hyphen_values = true)]
    pub arguments: Vec<OsString>,
    /// Record the objectives that the run meets in this folder, as interpreted
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub build: Build,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

impl Gen {
    pub fn into_options(self) -> Options {
        let steps = self.steps.map(|steps| Budget::Steps(steps.get()));
        Options {
            flags: self.build.flags,
            link: self.build.link,
            functions: self.functions,
            exclude: self.exclude,
            criteria: self.build.criteria,
            budget: steps.or(self.time.map(Budget::Time)).unwrap_or_default(),
            seed: self.seed,
            jobs: self.jobs,
            engines: self.engines,
            public_only: self.public_only,
            out: self.out,
            show_progress: true,
            ..Options::new(self.sources)
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}
