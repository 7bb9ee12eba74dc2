//! One test file in a scratch folder, and the three ways in which it is tried.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use chaski_front::Source;
use chaski_model::objective::LabelId;
use chaski_model::test::{Pace, Test};

use super::compilers::{self, CLANG_QUIET, SANITIZED, WARNINGS, build_flags};
use super::diagnostics::{self, Diagnostic};
use super::outcome::{self, Outcomes};
use super::process::{self, Finished, in_parallel};
use super::quick_probes::with_quick_probes;
use super::{GCC, Native};
use crate::Error;
use crate::layout::Kind;
use crate::print::{self, Listing, Scope};

/// The runner prints a line for each test, and allows a test 10 seconds.
const RUNNER_PATIENCE: Duration = Duration::from_secs(60);

/// A long test allows itself far more than a confirmation can wait for.
const LONG_PATIENCE: Duration = Duration::from_secs(150);

/// Fewer tests than this are not worth a process of their own.
const SMALLEST_SHARE: usize = 32;

/// A sanitizer's report is only searched for its kind, so all that makes it slow is left out.
const SANITIZER_OPTIONS: &str =
    "symbolize=0:print_legend=0:malloc_context_size=0:verify_asan_link_order=0";

pub(super) struct Draft<'a> {
    pub kind: Kind,
    /// For each test in the file, its position among those to confirm.
    pub positions: Vec<usize>,
    pub names: Vec<&'a str>,
    paces: Vec<Pace>,
    pub listing: Listing,
    /// Holds what is built from it, and is where that runs.
    pub folder: PathBuf,
    path: PathBuf,
}

/// How one build of a draft went.
#[derive(Default)]
pub(super) struct Trial {
    /// What the compiler printed, if it failed.
    pub refusal: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    pub outcomes: Option<Outcomes>,
    /// For each test, the labels that fired.
    pub labels: Vec<Vec<LabelId>>,
}

impl<'a> Draft<'a> {
    pub fn save(
        native: &Native,
        kind: Kind,
        positions: Vec<usize>,
        tests: &[(&'a str, &Test)],
        listing: Listing,
    ) -> Result<Self, Error> {
        let folder =
            native.scratch.path().join(if kind == Kind::Tests { "tests" } else { "faults" });
        // However far the #include climbs, it finds nothing here, and is then sought from the tests' folder.
        let nest = folder.join("_/".repeat(native.layout.depth + 1));
        let path = nest.join(native.layout.file_name(kind));
        fs::create_dir_all(&nest)
            .and_then(|()| fs::write(&path, &listing.text))
            .map_err(Error::io("write", &path))?;
        let (names, paces) = tests.iter().map(|(name, test)| (*name, test.pace)).unzip();
        Ok(Self { kind, positions, names, paces, listing, folder, path })
    }

    /// A compiler with the flags that the user would give it.
    fn plain(&self, native: &Native, compiler: &Path, options: &[&str]) -> Command {
        let source = native.plan.source;
        let mut command = compilers::command(
            compiler,
            source,
            [OsStr::new("-iquote"), native.layout.folder.as_os_str()],
        );
        command.args(build_flags(source)).args(WARNINGS).args(options).arg(&self.path);
        command
    }

    fn trial(&self, built: Finished) -> Trial {
        let path = self.path.to_string_lossy();
        let diagnostics = diagnostics::read(&built.output, &path, &self.listing);
        Trial {
            refusal: (!built.succeeded).then_some(built.output),
            diagnostics,
            ..Trial::default()
        }
    }

    /// What clang thinks of the file as the user gets it.
    pub fn lint(&self, native: &Native) -> Result<Trial, Error> {
        let options =
            ["-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics", "-Qunused-arguments"];
        let linted =
            compilers::compile(self.plain(native, native.plan.toolchain.clang(), &options))?;
        Ok(self.trial(linted))
    }

    /// Builds and runs the file as it is with gcc, optimised.
    pub fn optimised(&self, native: &Native, objects: &[PathBuf]) -> Result<Trial, Error> {
        let program = self.folder.join("optimised");
        let options = ["-O2", "-g0", "-pipe", "-fmax-errors=0", "-fno-diagnostics-show-caret"];
        let mut command = self.plain(native, Path::new(GCC), &options);
        self.link(native, &mut command, objects, &program);
        let mut trial = self.trial(compilers::compile(command)?);
        if trial.refusal.is_none() {
            trial.outcomes = Some(self.run(native, &program)?);
        }
        Ok(trial)
    }

    /// Builds and runs the file with probes and sanitizers.
    pub fn sanitized(
        &self,
        native: &Native,
        scope: &Scope,
        objects: &[PathBuf],
        shared_runtime: Option<&Path>,
    ) -> Result<Trial, Error> {
        let plan = &native.plan;
        let folder = native.layout.folder.clone().into_os_string();
        let flags = ["-iquote".into(), folder].into_iter().chain(plan.source.flags.iter().cloned());
        let file = Source {
            path: self.path.clone(),
            flags: flags.collect(),
            directory: plan.source.directory.clone(),
        };
        let (toolchain, unit, criteria) = (plan.toolchain, plan.unit, plan.criteria);
        let instrumented = match plan.copies.and_then(|it| it.unit.as_deref()) {
            Some(copy) => chaski_front::instrument_copy(toolchain, &file, unit, copy, criteria),
            None => chaski_front::instrument(toolchain, &file, unit, criteria),
        };
        let mut instrumented = match instrumented {
            Err(chaski_front::Error::Compile { message, .. }) => {
                return Ok(self.trial(Finished { succeeded: false, output: message }));
            }
            other => other?,
        };
        let row_size = plan.unit.labels.len() / 8 + 1;
        let file_size = row_size * (self.names.len() + 1);
        if self.paces.iter().any(|pace| *pace != Pace::Short) {
            instrumented.text = with_quick_probes(&instrumented.text, 8 * row_size);
        }
        instrumented.text.extend(print::probes(scope, row_size, file_size).bytes());
        let [text, program, probes] =
            ["sanitized.i", "sanitized", "probes"].map(|name| self.folder.join(name));
        fs::write(&text, instrumented.text).map_err(Error::io("write", &text))?;
        fs::write(&probes, vec![0; file_size]).map_err(Error::io("write", &probes))?;

        let mut command =
            compilers::command(plan.toolchain.clang(), plan.source, instrumented.flags);
        command
            .args(SANITIZED)
            .args(CLANG_QUIET)
            .args(["-ferror-limit=0", "-fno-caret-diagnostics"])
            .arg(&text);
        // What an uninitialised variable then holds differs from what it will when it is confirmed.
        if matches!(self.paces[..], [Pace::Unmeasured(_)]) {
            command.arg("-ftrivial-auto-var-init=pattern");
        }
        if let Some(folder) = shared_runtime.and_then(Path::parent) {
            command.args(["-shared-libasan", "-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
        }
        self.link(native, &mut command, objects, &program);
        let mut trial = self.trial(compilers::compile(command)?);
        if trial.refusal.is_none() {
            trial.outcomes = Some(self.run(native, &program)?);
            trial.labels = fired(&fs::read(&probes).map_err(Error::io("read", &probes))?, row_size);
        }
        Ok(trial)
    }

    /// The user's libraries come again, since a linker takes them only after what needs them.
    fn link(&self, native: &Native, command: &mut Command, objects: &[PathBuf], program: &Path) {
        let flags = native.plan.source.flags.iter();
        let libraries =
            flags.filter(|flag| flag.len() > 2 && flag.as_encoded_bytes().starts_with(b"-l"));
        command
            .env("TMPDIR", &self.folder)
            .args(objects)
            .args(libraries)
            .args(["-lm", "-o"])
            .arg(program);
    }

    fn run(&self, native: &Native, program: &Path) -> Result<Outcomes, Error> {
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
            command.args(*names).current_dir(&self.folder).env_remove("LSAN_OPTIONS");
            command.env("ASAN_OPTIONS", SANITIZER_OPTIONS).env("UBSAN_OPTIONS", "symbolize=0");
            process::run(command, *patience)
        });
        let mut outcomes = Outcomes::new();
        for (at, report) in reports.into_iter().enumerate() {
            let output = report?.output;
            let read = outcome::read(&output);
            if let Some(name) = long.get(at).filter(|_| output.is_empty()) {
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
}

/// The first row is of what fired outside any test, and so in the run of each.
fn fired(rows: &[u8], row_size: usize) -> Vec<Vec<LabelId>> {
    let (common, rows) = rows.split_at(row_size);
    let labels = |row: &[u8]| {
        let bytes = row.iter().zip(common).map(|(own, common)| own | common).enumerate();
        let set = bytes.filter(|(_, byte)| *byte != 0);
        let bits = set.flat_map(|(at, byte)| {
            (0..8).filter(move |bit| byte >> bit & 1 == 1).map(move |bit| at * 8 + bit)
        });
        bits.map(LabelId::new).collect()
    };
    rows.chunks(row_size).map(labels).collect()
}
