//! One test file in a scratch folder, and the ways in which it is tried.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use chaski_front::{Instrumented, Source};
use chaski_model::objective::LabelId;
use chaski_model::test::{Pace, Test};

use super::compilers::{self, CLANG_QUIET, SANITIZED, WARNINGS, build_flags};
use super::diagnostics::{self, Diagnostic};
use super::kit::{self, Kit};
use super::outcome::Outcomes;
use super::process::Finished;
use super::quick_probes::with_quick_probes;
use super::{GCC, Native};
use crate::layout::{Kind, SANITIZE};
use crate::print::{self, Listing, Scope};
use crate::{Error, Framework, gtest_file};

pub(super) struct Draft<'a> {
    pub kind: Kind,
    /// For each test in the file, its position among those to confirm.
    pub positions: Vec<usize>,
    pub names: Vec<&'a str>,
    pub paces: Vec<Pace>,
    pub listing: Listing,
    /// Holds what is built from it, and is where that runs.
    pub folder: PathBuf,
    pub path: PathBuf,
    pub framework: Framework,
    pub kit: Kit,
    /// That of GoogleTest's C++ file, which the builds share.
    gtest_object: Mutex<Option<PathBuf>>,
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
        let (names, paces) = tests.iter().map(|(name, test)| (*name, test.pace)).unzip();
        Ok(Self { positions, ..Self::new(native, kind, names, paces, listing)? })
    }

    /// A test file that an earlier run wrote.
    pub fn of_earlier(
        native: &Native,
        names: Vec<&'a str>,
        listing: Listing,
    ) -> Result<Self, Error> {
        let pace =
            |text: &str| if text.contains("ALLOW_SECONDS") { Pace::Long } else { Pace::Short };
        let paces = listing.tests.iter().map(|(_, text)| pace(text)).collect();
        Self::new(native, Kind::Tests, names, paces, listing)
    }

    fn new(
        native: &Native,
        kind: Kind,
        names: Vec<&'a str>,
        paces: Vec<Pace>,
        listing: Listing,
    ) -> Result<Self, Error> {
        let framework = Framework::of_file(&listing.text);
        let kit =
            if framework == Framework::Plain { Kit::default() } else { native.kit()?.clone() };
        let folder = native.scratch.path().join(match kind {
            Kind::Tests if framework == Framework::Bare => "bare",
            Kind::Tests => "tests",
            Kind::Faults => "faults",
        });
        // However far the #include climbs, it finds nothing here, and is then sought from the tests' folder.
        let nest = folder.join("_/".repeat(native.layout.depth + 1));
        let path = nest.join(native.layout.file_name(kind));
        fs::create_dir_all(&nest)
            .and_then(|()| fs::write(&path, &listing.text))
            .map_err(Error::io("write", &path))?;
        Ok(Self {
            kind,
            positions: Vec::new(),
            names,
            paces,
            listing,
            folder,
            path,
            framework,
            kit,
            gtest_object: Mutex::default(),
        })
    }

    /// A compiler with the flags that the user would give it.
    fn plain(&self, native: &Native, compiler: &Path, options: &[&str]) -> Command {
        let source = native.plan.source;
        let mut command = compilers::command(
            compiler,
            source,
            [OsStr::new("-iquote"), native.layout.folder.as_os_str()],
        );
        command
            .args(build_flags(source))
            .args(&self.kit.compile_flags)
            .args(WARNINGS)
            .args(options)
            .arg(&self.path);
        command
    }

    pub fn trial(&self, built: Finished) -> Trial {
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

    /// What gcc warns of in a file that it need not run.
    pub fn gcc_lint(&self, native: &Native) -> Result<Trial, Error> {
        let options =
            [SANITIZE, "-S", "-o/dev/null", "-fmax-errors=0", "-fno-diagnostics-show-caret"];
        Ok(self.trial(compilers::compile(self.plain(native, Path::new(GCC), &options))?))
    }

    /// Builds and runs the file as it is with gcc, optimised.
    pub fn optimised(&self, native: &Native, objects: &[PathBuf]) -> Result<Trial, Error> {
        let options = ["-O2", "-g0", "-pipe", "-fmax-errors=0", "-fno-diagnostics-show-caret"];
        self.build_and_run(
            native,
            self.plain(native, Path::new(GCC), &options),
            objects,
            "optimised",
        )
    }

    /// Builds and runs the file as it is: on the target, or else with clang and, unless their own
    /// state would be restored between tests, its sanitizers.
    pub fn unprobed(&self, native: &Native, options: &[&str]) -> Result<Trial, Error> {
        let clang = native.plan.toolchain.clang();
        if let Some(runner) = native.plan.runner() {
            return self.on_target(native, &runner, options);
        }
        let (options, objects) = match self.framework {
            Framework::Bare => (options.to_vec(), native.compile_linked(clang, &CLANG_QUIET)?),
            _ => ([&SANITIZED[..], options].concat(), native.objects()?.sanitized.clone()),
        };
        self.build_and_run(native, self.plain(native, clang, &options), &objects, "unprobed")
    }

    fn build_and_run(
        &self,
        native: &Native,
        mut command: Command,
        objects: &[PathBuf],
        name: &str,
    ) -> Result<Trial, Error> {
        let program = self.folder.join(name);
        self.link(native, &mut command, objects, &program)?;
        let mut trial = self.trial(compilers::compile(command)?);
        if trial.refusal.is_none() {
            trial.outcomes = match self.framework {
                Framework::Bare => self.run_bare_on_host(native, &program)?.outcomes,
                _ => Some(self.run(native, &program)?),
            };
        }
        Ok(trial)
    }

    /// The file with its probes, preprocessed with these flags, or else what clang has against it.
    pub fn instrumented(
        &self,
        native: &Native,
        flags: &[OsString],
    ) -> Result<Result<Instrumented, Trial>, Error> {
        let plan = &native.plan;
        let folder = native.layout.folder.clone().into_os_string();
        let flags = ["-iquote".into(), folder].into_iter().chain(flags.iter().cloned());
        let file = Source {
            path: self.path.clone(),
            flags: flags.chain(self.kit.compile_flags.iter().cloned()).collect(),
            directory: plan.source.directory.clone(),
        };
        let (toolchain, unit, criteria) = (plan.toolchain, plan.unit, plan.criteria);
        let instrumented = match plan.copies.and_then(|it| it.unit.as_deref()) {
            Some(copy) => chaski_front::instrument_copy(toolchain, &file, unit, copy, criteria),
            None => chaski_front::instrument(toolchain, &file, unit, criteria),
        };
        match instrumented {
            Err(chaski_front::Error::Compile { message, .. }) => {
                Ok(Err(self.trial(Finished { succeeded: false, signal: None, output: message })))
            }
            other => Ok(Ok(other?)),
        }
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
        let mut instrumented = match self.instrumented(native, &plan.source.flags)? {
            Ok(instrumented) => instrumented,
            Err(refused) => return Ok(refused),
        };
        let row_size = native.row_size();
        let file_size = row_size * (self.names.len() + 1);
        if self.paces.iter().any(|pace| *pace != Pace::Short) {
            instrumented.text = with_quick_probes(&instrumented.text, 8 * row_size);
        }
        instrumented.text.extend(print::probes(scope, row_size, file_size).bytes());
        let [text, probes] = ["sanitized.i", "probes"].map(|name| self.folder.join(name));
        fs::write(&text, instrumented.text).map_err(Error::io("write", &text))?;
        fs::write(&probes, vec![0; file_size]).map_err(Error::io("write", &probes))?;

        let mut command =
            compilers::command(plan.toolchain.clang(), plan.source, instrumented.flags);
        command
            .args(SANITIZED)
            .args(CLANG_QUIET)
            .args(["-ferror-limit=0", "-fno-caret-diagnostics"])
            .arg(&text)
            .args(["-x", "none"]);
        // What an uninitialised variable then holds differs from what it will when it is confirmed.
        if matches!(self.paces[..], [Pace::Unmeasured(_)]) {
            command.arg("-ftrivial-auto-var-init=pattern");
        }
        if let Some(folder) = shared_runtime.and_then(Path::parent) {
            command.args(["-shared-libasan", "-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
        }
        let mut trial = self.build_and_run(native, command, objects, "sanitized")?;
        if trial.refusal.is_none() {
            trial.labels = fired(&fs::read(&probes).map_err(Error::io("read", &probes))?, row_size);
        }
        Ok(trial)
    }

    /// The user's libraries come again, since a linker takes them only after what needs them.
    pub fn link(
        &self,
        native: &Native,
        command: &mut Command,
        objects: &[PathBuf],
        program: &Path,
    ) -> Result<(), Error> {
        let flags = native.plan.source.flags.iter();
        let libraries =
            flags.filter(|flag| flag.len() > 2 && flag.as_encoded_bytes().starts_with(b"-l"));
        command
            .env("TMPDIR", &self.folder)
            .args(objects)
            .args(self.gtest_object(native)?)
            .args(libraries)
            .args(&self.kit.link_flags)
            .args(["-lm", "-o"])
            .arg(program);
        if native.plan.has_cxx() {
            let is_clang = command.get_program() == native.plan.toolchain.clang();
            command.arg("-lstdc++").args(is_clang.then_some("-fsanitize-link-c++-runtime"));
        }
        Ok(())
    }

    fn gtest_object(&self, native: &Native) -> Result<Option<PathBuf>, Error> {
        let mut object = self.gtest_object.lock().unwrap_or_else(PoisonError::into_inner);
        if object.is_none() && self.framework == Framework::Gtest && !self.kit.is_stand_in {
            let path = gtest_file(&self.path);
            fs::write(&path, print::gtest::file(&native.layout, &self.names))
                .map_err(Error::io("write", &path))?;
            *object = Some(kit::compile_own(native, &path, &[])?);
        }
        Ok(object.clone())
    }
}

/// The first row is of what fired outside any test, and so in the run of each.
pub(super) fn fired(rows: &[u8], row_size: usize) -> Vec<Vec<LabelId>> {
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
