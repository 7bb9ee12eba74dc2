//! What a caller may ask of [`generate`](crate::generate) and [`prove`](crate::prove).

use std::ffi::OsString;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use chaski_engines::Settings;
use chaski_front::{Criteria, Target};
use chaski_model::unit::FunctionId;

use crate::budget::Share;
use crate::config::Config;
use crate::solver::Found;
use crate::test_comp::Property;
use crate::{Budget, Error, Framework, STACK_SIZE, Shard, Solver};

pub(crate) const DEFAULT_OUT: &str = "chaski-out";

/// The options of `chaski gen`. Relative paths start from the current directory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `.c`, `.h` or `.i` files, each one a unit. Without any, all those of `compile_commands`.
    pub sources: Vec<PathBuf>,
    /// A `compile_commands.json` or its folder, which gives each file its flags. The files in it
    /// that a unit needs are linked with it.
    pub compile_commands: Option<PathBuf>,
    /// Compiler flags, for sources and linked files alike.
    pub flags: Vec<OsString>,
    /// Code that is executed but not measured.
    pub link: Vec<PathBuf>,
    /// Like `link`, but their definitions replace those of other linked files.
    pub stubs: Vec<PathBuf>,
    /// Globs that name functions to stub, although a source, a header or linked code defines them.
    pub stub: Vec<String>,
    /// Globs that name the entry points. Without any, they are the functions with external linkage,
    /// or all the functions of a header.
    pub functions: Vec<String>,
    /// Preconditions, in C, of the functions that `functions` names.
    pub requires: Vec<String>,
    /// Globs that name files or functions not to measure.
    pub exclude: Vec<String>,
    /// The names of the criteria, such as `branch`. Without any, `function` and `branch`.
    pub criteria: Vec<String>,
    /// How long to search, for all sources together.
    pub budget: Budget,
    /// With [`Budget::Steps`], the same seed gives the same tests.
    pub seed: u64,
    /// How many cores to use; all by default.
    pub jobs: Option<NonZeroUsize>,
    /// Without any, all are used.
    pub engines: Vec<Engine>,
    /// For the prover, and the concolic and constraint engines.
    pub solver: Solver,
    /// Forbids tests that call static functions or set private state.
    pub public_only: bool,
    /// Uses neither the inputs that earlier runs left in `out`, nor what replays have covered.
    pub fresh: bool,
    /// The folder for the tests and the status database.
    pub out: PathBuf,
    /// The folder for the tests, if it is not `out`.
    pub tests: Option<PathBuf>,
    /// What the tests are written for.
    pub framework: Framework,
    /// The triple of the processor to analyse for. Without one, that of the compile commands, or
    /// else the host's.
    pub target: Option<String>,
    /// A shell command that runs a program built for the target, whose path is added to it.
    pub runner: Option<String>,
    /// What the target's compiler needs to link a program: specs, a linker script, start-up files.
    pub runner_link: Option<String>,
    /// How many seconds the runner may be silent; 30 by default.
    pub runner_timeout: Option<NonZeroU64>,
    /// Takes changed behaviour as the new expectation, and replaces tests that were edited.
    pub accept: bool,
    /// A git revision: only what has changed since, or can be affected by that, is searched.
    pub since: Option<String>,
    /// Only this part of the work is done, for [`merge`](crate::merge) to join with the others. Its
    /// tests stay in `out`, and are replaced whatever has changed.
    pub shard: Option<Shard>,
    /// A property file of Test-Comp. It brings [`Framework::TestComp`] with it.
    pub property: Option<PathBuf>,
    /// The file that says why some objectives need no test.
    pub justifications: Option<PathBuf>,
    /// Draws a progress bar on standard error, if that is a terminal.
    pub show_progress: bool,
    /// Once it is set the search stops, and what it has found is confirmed and written.
    pub cancel: Arc<AtomicBool>,
    pub(crate) config: Option<Arc<Config>>,
    /// The goal of `chaski reach`, which replaces the criteria.
    pub(crate) goal: Option<Target>,
    /// What a run for Test-Comp is to cover, once its file has been read.
    pub(crate) test_comp: Option<Arc<Property>>,
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Vec::<PathBuf>::new())
    }
}

impl Options {
    /// The defaults of the command line, but with no progress bar.
    pub fn new(sources: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            sources: sources.into_iter().map(Into::into).collect(),
            compile_commands: None,
            flags: Vec::new(),
            link: Vec::new(),
            stubs: Vec::new(),
            stub: Vec::new(),
            functions: Vec::new(),
            requires: Vec::new(),
            exclude: Vec::new(),
            criteria: Vec::new(),
            budget: Budget::default(),
            seed: 0,
            jobs: None,
            engines: Vec::new(),
            solver: Solver::default(),
            public_only: false,
            fresh: false,
            out: DEFAULT_OUT.into(),
            show_progress: false,
            cancel: Arc::default(),
            config: None,
            goal: None,
            tests: None,
            framework: Framework::default(),
            target: None,
            runner: None,
            runner_link: None,
            runner_timeout: None,
            accept: false,
            since: None,
            shard: None,
            property: None,
            test_comp: None,
            justifications: None,
        }
    }

    /// The settings of a `chaski.toml`, with all that it says about inputs.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Config::read(path.as_ref())?.into_options()
    }

    pub(crate) fn tests_folder(&self) -> &Path {
        self.tests.as_ref().unwrap_or(&self.out)
    }

    /// Gives `work` a pool of as many threads as there are cores to use.
    pub(crate) fn on_cores<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.job_count()).stack_size(STACK_SIZE);
        let pool = pool
            .build()
            .map_err(|error| Error::input(format_args!("cannot start a thread: {error}")))?;
        // A signal from the terminal stops the compiler too, whose failure then says nothing.
        pool.install(work)
            .map_err(|error| if self.is_cancelled() { Error::cancelled() } else { error })
    }

    /// Fails once the run is cancelled.
    pub(crate) fn go_on(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    pub(crate) fn job_count(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    /// The criteria, with all that the configuration adds to them.
    pub(crate) fn chosen_criteria(&self) -> Result<Criteria, Error> {
        if let Some(target) = &self.goal {
            return Ok(Criteria::only(target.clone()));
        }
        let configured = self.config.iter().flat_map(|config| config.predicates());
        Ok(parse_criteria(&self.criteria)?.with(configured))
    }

    /// For one unit, of which nothing is known yet.
    pub(crate) fn settings(
        &self,
        entries: &[FunctionId],
        solver: &Found,
        share: Share,
    ) -> Settings {
        let chosen = ENGINES.iter().filter(|(_, engine, _)| self.names(*engine));
        Settings {
            entries: entries.into(),
            replayed: Default::default(),
            earlier: Default::default(),
            proved: Vec::new(),
            written: Default::default(),
            budget: share.budget.for_engines(),
            seed: self.seed,
            jobs: share.cores,
            engines: chosen.map(|(_, _, inner)| *inner).collect(),
            public_only: self.public_only,
            main_only: self.functions == ["main"],
            solver: solver.backend.clone(),
            hunts_faults: false,
            stops_at_once: false,
            cancel: self.cancel.clone(),
        }
    }

    /// Whether any of the engines looks for inputs.
    pub(crate) fn searches(&self) -> bool {
        self.engines.is_empty() || self.engines.iter().any(|engine| *engine != Engine::Prove)
    }

    /// The constraint engine brings the prover with it, since its refutations are proofs.
    pub(crate) fn uses(&self, engine: Engine) -> bool {
        self.names(engine) || engine == Engine::Prove && self.names(Engine::Constraint)
    }

    fn names(&self, engine: Engine) -> bool {
        self.engines.is_empty() || self.engines.contains(&engine)
    }
}

pub(crate) fn parse_criteria(names: &[String]) -> Result<Criteria, Error> {
    match names {
        [] => Ok(Criteria::default()),
        _ => names.join(",").parse().map_err(Error::front),
    }
}

/// A way of settling objectives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Mutates typed inputs, guided by coverage and branch distance.
    Fuzz,
    /// Follows a run symbolically, and solves for the branches that it did not take. It needs z3.
    Concolic,
    /// Proves objectives uncoverable. Without z3, it does what needs no solver.
    Prove,
    /// Solves for one goal over all paths at once, and so gets past many paths and long loops. It
    /// needs no SMT solver, and brings [`Engine::Prove`] with it.
    Constraint,
}

const ENGINES: [(&str, Engine, chaski_engines::Engine); 4] = [
    ("prove", Engine::Prove, chaski_engines::Engine::Prove),
    ("fuzz", Engine::Fuzz, chaski_engines::Engine::Fuzz),
    ("concolic", Engine::Concolic, chaski_engines::Engine::Concolic),
    ("constraint", Engine::Constraint, chaski_engines::Engine::Constraint),
];

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = ENGINES.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, engine, _)| *engine).ok_or_else(|| {
            let known = ENGINES.map(|(name, ..)| name).join(", ");
            Error::input(format_args!("unknown engine `{name}`; the engines are {known}"))
        })
    }
}
