//! chaski-cc and chaski-cxx: clang, with probes in the C and C++ that it compiles.
//!
//! clang first checks each source as it is, which gives the user their own diagnostics and
//! dependency files. The code then comes from the text with probes, in silence.

mod invocation;
mod probed;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, fs};

use chaski_front::Toolchain;
use invocation::{Invocation, Item, starts_with_any};
use tempfile::TempDir;

use crate::Error;
use crate::project::flags::Sieve;
use crate::replay::environment;

/// So that gcc's own warning and tuning flags do not fail a build with `-Werror`.
const LENIENT: [&str; 2] = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"];

/// For a step that needs only some of the flags.
const PART_OF_JOB: &str = "-Qunused-arguments";

/// Flags whose work the check has done.
const DONE_BY_CHECK: &str = "-M -Wp,-M --serialize-diagnostics";

/// The flags that may be gcc's alone, with those that decide which are valid.
const DOUBTFUL: &str = "-f -m -specs --specs -target --target";

/// A mistake in one of these is the user's to see.
const NEVER_DROPPED: &str = "-fsanitize -fuse-ld -march -target --target";

/// In bytes. A longer command line goes through a response file.
const LONGEST_COMMAND: usize = 100_000;

struct Driver<'a> {
    toolchain: Toolchain,
    scratch: TempDir,
    warn: &'a dyn Fn(&str),
    /// It stands for clang++.
    is_cxx: bool,
}

/// Does what clang would do with `words`, and gives its exit status.
pub(crate) fn compile(words: &[OsString], is_cxx: bool, warn: &dyn Fn(&str)) -> Result<u8, Error> {
    let toolchain = Toolchain::find().map_err(Error::front)?;
    let scratch = tempfile::tempdir()
        .map_err(|error| Error::input(format_args!("cannot make a temporary folder: {error}")))?;
    let status = Driver { toolchain, scratch, warn, is_cxx }.drive(Invocation::new(words))?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

impl Driver<'_> {
    fn drive(&self, mut invocation: Invocation) -> Result<ExitStatus, Error> {
        self.drop_foreign_flags(&mut invocation);
        let has_output = invocation.flags().any(|flag| starts_with_any("-o --output", flag));
        let is_refused = has_output && !invocation.links() && invocation.input_count() > 1;
        let has_c = invocation.items.iter().any(|item| item.source(self.is_cxx).is_some());
        if !has_c || !invocation.makes_code() || is_refused || is_probe_of_cmake() {
            return self.run(invocation.words());
        }
        invocation.include_headers_as_text();
        let mut failure = None;
        let mut rest = Invocation { items: Vec::new() };
        for (position, item) in invocation.items.iter().enumerate() {
            let Some(source) = item.source(self.is_cxx) else {
                rest.items.push(item.clone());
                continue;
            };
            let object = self.scratch.path().join(format!("{position}.o"));
            let status = self.compile(&invocation, source, &object)?;
            failure = failure.or(Some(status).filter(|status| !status.success()));
            if invocation.links() {
                rest.items.push(Item::Input { path: object.into(), language: "none".into() });
            }
        }
        if rest.input_count() == 0 || failure.is_some() && invocation.links() {
            return Ok(failure.unwrap_or_default());
        }
        let status = self.run([vec![PART_OF_JOB.into()], rest.words()].concat())?;
        Ok(failure.unwrap_or(status))
    }

    fn drop_foreign_flags(&self, invocation: &mut Invocation) {
        let doubtful = invocation.flags().filter(|flag| starts_with_any(DOUBTFUL, flag));
        let mut sieve = Sieve::new(self.toolchain.clang());
        sieve.sift(&Vec::from_iter(doubtful.flatten().cloned()));
        let refused = sieve.refused();
        invocation.items.retain(|item| {
            let Item::Flag(flag) = item else { return true };
            let text = flag.join(" ".as_ref()).to_string_lossy().into_owned();
            let is_dropped = refused.contains(&text) && !starts_with_any(NEVER_DROPPED, flag);
            if is_dropped {
                (self.warn)(&format!("{text} is dropped, since clang does not take it"));
            }
            !is_dropped
        });
    }

    /// The code goes to `object` if it is to be linked, and else to where the user wants it.
    fn compile(
        &self,
        invocation: &Invocation,
        (source, language): (&Path, &str),
        object: &Path,
    ) -> Result<ExitStatus, Error> {
        let options = environment::options(source)?;
        let criteria = options.chosen_criteria()?;
        let as_it_is = vec![PART_OF_JOB.into(), "-x".into(), language.into(), source.into()];
        let check = [invocation.flags_without("-save-temps"), vec!["-fsyntax-only".into()]];
        let status = self.run([check.concat(), as_it_is.clone()].concat())?;
        if !status.success() {
            return Ok(status);
        }

        let mut flags = invocation.flags_without(DONE_BY_CHECK);
        flags.extend(["-w", "-Wno-everything", PART_OF_JOB].map(OsString::from));
        if invocation.links() {
            flags.extend(["-c".into(), "-o".into(), object.into()]);
        }
        let problem = match probed::text(
            &self.toolchain,
            invocation,
            (source, language),
            &options,
            &criteria,
        ) {
            Ok(Some(text)) => self.compile_text(&flags, (source, language), &text)?.err().map(Some),
            Ok(None) => Some(None),
            Err(error) => Some(Some(error.to_string())),
        };
        let Some(problem) = problem else { return Ok(status) };
        let status = self.run([flags, as_it_is].concat())?;
        // Otherwise the fault is the source's, and clang has said so.
        if let Some(problem) = problem.filter(|_| status.success()) {
            (self.warn)(&format!("{} is compiled without probes: {problem}", source.display()));
        }
        Ok(status)
    }

    /// Gives clang's first complaint if it fails.
    fn compile_text(
        &self,
        flags: &[OsString],
        (source, language): (&Path, &str),
        text: &[u8],
    ) -> Result<Result<(), String>, Error> {
        // Without `-o`, the output is named after this file.
        let name = Path::new(source.file_name().unwrap_or_default()).with_extension("i");
        let file = self.write(&name, text)?;
        let ours = [
            "-undef".into(),
            "-x".into(),
            if language == "c" { "cpp-output" } else { "c++-cpp-output" }.into(),
            file,
        ];
        let mut clang = self.clang([flags, &ours].concat())?;
        let ran = clang.stdout(std::io::stdout()).output().map_err(|it| self.cannot_run(it))?;
        let message = String::from_utf8_lossy(&ran.stderr);
        let first = message.lines().find(|line| line.contains("error")).unwrap_or("clang fails");
        Ok(if ran.status.success() { Ok(()) } else { Err(first.to_owned()) })
    }

    fn run(&self, words: Vec<OsString>) -> Result<ExitStatus, Error> {
        self.clang(words)?.status().map_err(|error| self.cannot_run(error))
    }

    fn clang(&self, mut words: Vec<OsString>) -> Result<Command, Error> {
        if words.iter().map(|word| word.len() + 1).sum::<usize>() > LONGEST_COMMAND {
            let file = self.write("words".as_ref(), &invocation::response(&words))?;
            words = vec![OsString::from_iter(["@".into(), file])];
        }
        let mut clang = Command::new(self.toolchain.clang());
        clang.args(self.is_cxx.then_some("--driver-mode=g++"));
        if words.iter().any(|word| word.as_encoded_bytes().starts_with(b"-Werror")) {
            clang.args(LENIENT);
        }
        clang.args(words);
        Ok(clang)
    }

    fn write(&self, name: &Path, bytes: &[u8]) -> Result<OsString, Error> {
        let file = self.scratch.path().join(name);
        match fs::write(&file, bytes) {
            Ok(()) => Ok(file.into()),
            Err(error) => {
                Err(Error::input(format_args!("cannot write {}: {error}", file.display())))
            }
        }
    }

    fn cannot_run(&self, error: std::io::Error) -> Error {
        Error::input(format_args!("cannot run {}: {error}", self.toolchain.clang().display()))
    }
}

/// CMake identifies the compiler, and runs `try_compile`, in folders under `CMakeFiles`.
fn is_probe_of_cmake() -> bool {
    env::current_dir().is_ok_and(|here| here.iter().any(|folder| folder == "CMakeFiles"))
}
