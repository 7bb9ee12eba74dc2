//! The grammar of the command line. Its doc comments are the help text.

use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};

use super::gates::Gates;
use super::reach::Reach;
use crate::config::{self, Config};
use crate::justifications;
use crate::options::DEFAULT_OUT;
use crate::{Budget, Engine, Error, Framework, Options, Shard, Solver};

/// Writes tests for C and C++, with no harness, and finds faults on the way.
#[derive(Parser)]
#[command(name = "chaski", version, after_help = "To start: chaski gen FILE.c -- -Iinclude")]
pub(super) enum Command {
    /// Write tests that cover the sources, and reproducers for the faults found
    Gen(Gen),
    /// Mark the objectives that no test can cover, each with its reason
    Prove(Work),
    /// Find an input that gets to a line, or prove that none does
    Reach(Reach),
    /// Prove or refute assertions, postconditions and the absence of run-time errors
    Check {
        #[command(flatten)]
        work: Work,
        /// A postcondition, in C, over `result` and the parameters; repeatable
        #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
        ensures: Vec<String>,
    },
    /// Run a suite that was built with chaski-cc, and record what it covers
    Replay(Replay),
    /// Join the results of shards, and confirm their tests together
    Merge(super::merge::Arguments),
    /// Print the results that an output folder holds
    Report(super::report::Arguments),
    /// Say why objectives are unknown or uncoverable, and what to do about it
    Explain(super::explain::Arguments),
    /// Record why the unknown objectives of a line need no test
    Justify(super::justify::Arguments),
    /// List the paths of a function, each with its condition, its result and an input
    Paths(super::paths::Arguments),
    /// Write a commented chaski.toml that holds the guesses about inputs
    Init(Sources),
    /// Interpret `main` with every check on; exit as it does, or with 125 on a fault
    Run(Run),
    /// Export units with the probes of their objectives, as preprocessed C
    Annotate {
        /// C or C++ files
        #[arg(required = true)]
        sources: Vec<PathBuf>,
        /// The functions to annotate; repeatable [default: all]
        #[arg(short, long = "function", value_name = "GLOB")]
        functions: Vec<String>,
        /// Write a file for each source into this folder [default: print the only one]
        #[arg(short, long, value_name = "DIR")]
        out: Option<PathBuf>,
        #[command(flatten)]
        build: Build,
        #[command(flatten)]
        config: ConfigChoice,
    },
    /// Print the intermediate representation that chaski interprets
    Ir {
        /// A C or C++ file
        file: PathBuf,
        #[command(flatten)]
        build: Build,
        #[command(flatten)]
        config: ConfigChoice,
    },
    /// Check clang, its sanitizers and z3, and say how to install what is missing
    Doctor,
    /// Print the script that makes a shell complete chaski's commands
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Manual {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Args)]
pub(super) struct ConfigChoice {
    /// The settings [default: chaski.toml, here or in a folder above]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no chaski.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

#[derive(Args)]
pub(super) struct Build {
    /// A compile_commands.json or its folder: each file's flags, and the code to link
    #[arg(short = 'p', long, value_name = "PATH")]
    compile_commands: Option<PathBuf>,
    /// What to cover: function, call, statement, branch, decision, condition, mcc, mcdc,
    /// mcdc-unique, boundary, loop, def-use, idc, custom, wm (or wm-aor, wm-ror, wm-cor, wm-abs)
    /// [default: function,branch]
    #[arg(short, long, value_name = "LIST")]
    pub criteria: Vec<String>,
    /// Code that is executed but not measured; repeatable
    #[arg(long, value_name = "FILE")]
    link: Vec<PathBuf>,
    /// The processor to analyse for, such as thumbv7em-none-eabi [default: the compile command's,
    /// else the host's]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Compiler flags
    #[arg(last = true)]
    flags: Vec<OsString>,
}

#[derive(Args)]
pub(super) struct Sources {
    /// C or C++ files, each one a unit [default: all those of -p]
    sources: Vec<PathBuf>,
    /// Entry points, static ones too; repeatable [default: all with external linkage; in a header, all]
    #[arg(short, long = "function", value_name = "GLOB")]
    functions: Vec<String>,
    /// Files or functions not to measure; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    #[command(flatten)]
    build: Build,
}

/// What `gen`, `prove` and `check` have in common.
#[derive(Args)]
pub(super) struct Work {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    pub effort: Effort,
}

/// What `reach` has in common with those too.
#[derive(Args)]
pub(super) struct Effort {
    /// A precondition, in C, of the functions that -f names; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    requires: Vec<String>,
    /// Functions to stub although they are defined; repeatable
    #[arg(long, value_name = "GLOB")]
    stub: Vec<String>,
    /// How long to work, in all; it ends early when nothing is unknown [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    time: Option<Budget>,
    /// A budget in work instead of time, which gives the same results on every run
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroU64>,
    /// Cores to use [default: all]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The memory for chaski and the tools that it starts, such as 4G; the search stops in time
    #[arg(long, value_name = "SIZE", value_parser = super::memory::size)]
    max_memory: Option<u64>,
    /// The SMT solver: z3, cvc5, bitwuzla, or none; CHASKI_Z3, CHASKI_CVC5 and CHASKI_BITWUZLA name
    /// their programs [default: z3]
    #[arg(long, value_name = "NAME")]
    solver: Option<Solver>,
    /// The folder for the tests and the status database [default: chaski-out]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to print: a summary, or the whole result as JSON
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    config: ConfigChoice,
}

#[derive(Args)]
pub(super) struct Gen {
    #[command(flatten)]
    pub work: Work,
    /// Start from nothing: use neither the inputs of earlier runs nor what replays have covered
    #[arg(long)]
    fresh: bool,
    /// The folder for the tests [default: that of -o]
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    /// What to write the tests for: plain, bare, unity, cmocka, gtest, test-comp [default: plain]
    #[arg(long, value_name = "NAME")]
    framework: Option<Framework>,
    /// Take changed behaviour as the new expectation, and replace tests that were edited
    #[arg(long)]
    accept: bool,
    /// Search only what has changed since this git revision, or can be affected by that
    #[arg(long, value_name = "GIT-REF")]
    since: Option<String>,
    /// Do only this part of the work, with I from 0, for `chaski merge` to join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Have Slurm run so many shards and their merge, and wait for it
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    pub slurm: Option<u32>,
    /// A property file of Test-Comp, which says what to cover
    #[arg(long, value_name = "FILE")]
    property: Option<PathBuf>,
    /// The sizes of `long` and pointers, as Test-Comp names them [default: the target's]
    #[arg(long, value_enum, value_name = "NAME", ignore_case = true)]
    data_model: Option<DataModel>,
    #[command(flatten)]
    pub gates: Gates,
    #[command(flatten)]
    search: Search,
}

/// What `gen` and `reach` have in common.
#[derive(Args)]
pub(super) struct Search {
    /// Write no test that calls a static function or sets private state
    #[arg(long)]
    public_only: bool,
    /// The seed of all random choices [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How to settle objectives: prove, fuzz, concolic, constraint [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    engines: Vec<Engine>,
    /// A command that runs a program built for the target, to confirm tests there
    #[arg(long, value_name = "CMD")]
    runner: Option<String>,
    /// What the target's compiler needs to link a program: specs, linker script, start-up files
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    runner_link: Option<String>,
    /// The seconds that start-up and each test may take on the target [default: 30]
    #[arg(long, value_name = "SECONDS")]
    runner_timeout: Option<NonZeroU64>,
}

#[derive(Args)]
pub(super) struct Replay {
    /// The files to report [default: all that the programs were built from]
    pub sources: Vec<PathBuf>,
    /// The functions to report; repeatable [default: all]
    #[arg(short, long = "function", value_name = "GLOB")]
    pub functions: Vec<String>,
    /// Files or functions not to report; repeatable
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Forget what earlier replays have covered in these files
    #[arg(long)]
    pub fresh: bool,
    /// The folder for the status database [default: $CHASKI_OUT, or chaski-out]
    #[arg(short, long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// What to print; with json, the command's own output goes to standard error
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub config: ConfigChoice,
    /// What runs the suite, such as `make test`
    #[arg(last = true, required = true)]
    pub command: Vec<OsString>,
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
    #[command(flatten)]
    pub config: ConfigChoice,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum DataModel {
    Ilp32,
    Lp64,
}

/// The command line's list replaces the configuration's.
pub(super) fn or<T>(given: Vec<T>, configured: Vec<T>) -> Vec<T> {
    if given.is_empty() { configured } else { given }
}

impl ConfigChoice {
    /// It is empty with `--no-config`.
    pub fn path(&self) -> Option<PathBuf> {
        self.no_config.then(PathBuf::new).or_else(|| self.config.clone()).or_else(config::find)
    }

    fn read(self) -> Result<Option<Config>, Error> {
        let path = self.path().filter(|_| !self.no_config);
        path.map(|path| Config::read(&path)).transpose()
    }

    pub fn options(self) -> Result<Options, Error> {
        let unconfigured = || {
            Ok(Options {
                justifications: Some(justifications::FILE_NAME.into()),
                ..Options::default()
            })
        };
        self.read()?.map_or_else(unconfigured, Config::into_options)
    }

    /// The output folder, unless one is `given`, and the file of justifications.
    pub fn stored(self, given: Option<PathBuf>) -> Result<(PathBuf, PathBuf), Error> {
        let (out, justifications) = match self.read()? {
            Some(config) => (config.out(), config.justifications()),
            None => (DEFAULT_OUT.into(), justifications::FILE_NAME.into()),
        };
        Ok((given.unwrap_or(out), justifications))
    }
}

impl Build {
    pub fn over(self, base: Options) -> Options {
        Options {
            compile_commands: self.compile_commands.or(base.compile_commands),
            criteria: or(self.criteria, base.criteria),
            link: or(self.link, base.link),
            target: self.target.or(base.target),
            flags: or(self.flags, base.flags),
            ..base
        }
    }
}

impl Sources {
    pub fn over(self, base: Options) -> Options {
        self.build.over(Options {
            sources: or(self.sources, base.sources),
            functions: or(self.functions, base.functions),
            exclude: or(self.exclude, base.exclude),
            ..base
        })
    }
}

impl Work {
    pub fn into_options(self) -> Result<Options, Error> {
        self.effort.into_options(|base| self.sources.over(base))
    }
}

impl Effort {
    /// `sources` puts what the command line says of them over the configuration.
    pub fn into_options(self, sources: impl FnOnce(Options) -> Options) -> Result<Options, Error> {
        let base = sources(self.config.options()?);
        self.max_memory.map_or(Ok(()), |limit| super::memory::watch(limit, base.cancel.clone()))?;
        let steps = self.steps.map(|steps| Budget::Steps(steps.get()));
        Ok(Options {
            requires: self.requires,
            stub: or(self.stub, base.stub),
            budget: steps.or(self.time).unwrap_or(base.budget),
            jobs: self.jobs,
            solver: self.solver.unwrap_or(base.solver),
            out: self.out.unwrap_or(base.out),
            show_progress: true,
            ..base
        })
    }
}

impl Gen {
    pub fn into_options(self) -> Result<Options, Error> {
        let mut base = self.search.over(self.work.into_options()?);
        base.flags.extend(self.data_model.map(|model| match model {
            DataModel::Ilp32 => "-m32".into(),
            DataModel::Lp64 => "-m64".into(),
        }));
        Ok(Options {
            fresh: self.fresh,
            tests: self.tests.or(base.tests),
            framework: self.framework.unwrap_or(base.framework),
            accept: self.accept,
            since: self.since,
            shard: self.shard,
            property: self.property,
            ..base
        })
    }
}

impl Search {
    pub fn over(self, base: Options) -> Options {
        Options {
            seed: self.seed.unwrap_or(base.seed),
            engines: or(self.engines, base.engines),
            runner: self.runner.or(base.runner),
            runner_link: self.runner_link.or(base.runner_link),
            runner_timeout: self.runner_timeout.or(base.runner_timeout),
            public_only: self.public_only || base.public_only,
            ..base
        }
    }
}

fn seconds(text: &str) -> Result<Budget, &'static str> {
    Budget::seconds(text.parse().unwrap_or(f64::NAN))
}
