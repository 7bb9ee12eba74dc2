//! The command lines with which test files and linked files are built.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use chaski_front::Source;

use super::process::{self, Finished};
use crate::Error;
use crate::layout::{SANITIZE, locate};
use crate::macros::Macros;

/// gcc -O2 says nothing for minutes on a very large unit.
const PATIENCE: Duration = Duration::from_secs(1200);

pub(super) const SANITIZED: [&str; 3] = ["-O0", SANITIZE, "-fno-sanitize-recover=all"];

/// Warnings about the user's code are not ours, nor are those that clang makes errors of.
pub(super) const CLANG_QUIET: [&str; 3] = ["-w", "-Wno-everything", "-Qunused-arguments"];

pub(super) const WARNINGS: [&str; 5] =
    ["-Wall", "-Wextra", "-Wno-error", "-Wno-fatal-errors", "-fdiagnostics-color=never"];

/// The user's flags, without those that say what to write and where, or that add a runtime.
pub fn build_flags(source: &Source) -> Vec<&OsStr> {
    let prefixes = [
        "-M",
        "-Wp,-M",
        "-o",
        "-x",
        "-save-temps",
        "-fprofile",
        "-fsanitize",
        "-flto",
        "-fdiagnostics",
    ];
    let mut words = source.flags.iter().map(OsString::as_os_str);
    let mut kept = Vec::new();
    while let Some(flag) = words.next() {
        match &*flag.to_string_lossy() {
            "-o" | "-x" | "-MF" | "-MT" | "-MQ" | "-MJ" => drop(words.next()),
            "-I" | "-include" | "-Xclang" | "-Xlinker" | "-mllvm" => {
                kept.extend([flag].into_iter().chain(words.next()))
            }
            "-c" | "-S" | "-E" | "-P" | "-pg" | "-fsyntax-only" | "--coverage"
            | "-ftest-coverage" | "-fcoverage-mapping" => {}
            other if prefixes.iter().any(|prefix| other.starts_with(prefix)) => {}
            _ => kept.push(flag),
        }
    }
    kept
}

/// A compiler that runs where `source` is compiled, with these arguments first.
pub(super) fn command<S: AsRef<OsStr>>(
    compiler: &Path,
    source: &Source,
    arguments: impl IntoIterator<Item = S>,
) -> Command {
    let mut command = Command::new(compiler);
    command.current_dir(Path::new(".").join(&source.directory)).args(arguments);
    command
}

/// A compiler that breaks down is an error, or the tests would get the blame.
pub(super) fn compile(command: Command) -> Result<Finished, Error> {
    const SIGNS: [&str; 3] =
        ["frontend command failed", "internal compiler error", "No space left on device"];
    let program = Path::new(command.get_program()).to_owned();
    let finished = process::run(command, PATIENCE)?;
    // Lines of the source are quoted with a margin.
    let mut messages =
        finished.output.lines().filter(|it| !finished.succeeded && !it.starts_with(' '));
    let told =
        messages.find(|line| SIGNS.iter().any(|sign| line.contains(sign))).map(str::to_owned);
    match told.or(finished.signal.map(|signal| format!("it crashed with signal {signal}"))) {
        Some(problem) => Err(Error::io("run", &program)(std::io::Error::other(problem))),
        None => Ok(finished),
    }
}

/// Compiles one of the user's files to `object`.
pub(super) fn compile_object(
    compiler: &Path,
    source: &Source,
    options: &[&str],
    object: &Path,
) -> Result<(), Error> {
    let mut command = command(compiler, source, build_flags(source));
    command
        .args(options)
        .args(["-c", "-x", source.language()])
        .arg(locate(source)?)
        .arg("-o")
        .arg(object);
    output_of(command, source).map(drop)
}

fn output_of(command: Command, source: &Source) -> Result<String, Error> {
    match compile(command)? {
        Finished { succeeded: true, output, .. } => Ok(output),
        Finished { output, .. } => Err(Error::Build { path: source.path.clone(), message: output }),
    }
}

/// What must be asked of clang once for each unit.
pub(super) struct Survey {
    pub macros: Macros,
    /// The shared AddressSanitizer runtime, which links much faster than the static one.
    pub shared_runtime: Option<PathBuf>,
}

impl Survey {
    pub fn take(clang: &Path, source: &Source) -> Result<Self, Error> {
        let mut preprocess = command(clang, source, build_flags(source));
        preprocess
            .args(CLANG_QUIET)
            .args(["-O0", "-E", "-dD", "-x", source.language()])
            .arg(locate(source)?);
        let macros = Macros::read(&output_of(preprocess, source)?);
        let is_narrow = !macros.is_defined("__LP64__");
        let architecture = if is_narrow { "i386" } else { std::env::consts::ARCH };
        let names =
            [format!("libclang_rt.asan-{architecture}.so"), "libclang_rt.asan.so".to_owned()];
        let shared_runtime = names.iter().find_map(|name| {
            let answer =
                output_of(command(clang, source, [format!("-print-file-name={name}")]), source);
            Some(PathBuf::from(answer.ok()?.trim())).filter(|path| path.is_absolute())
        });
        Ok(Self { macros, shared_runtime })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_that_would_write_elsewhere_are_dropped() {
        let flags = "-c -o a.o -MD -MF a.d -I -odd -O2 -Wall -DX=1 -Wp,-MD,b.d -lz";
        let flags = flags.split(' ').map(OsString::from).collect();
        let source = Source { path: "a.c".into(), flags, directory: ".".into() };
        assert_eq!(build_flags(&source), ["-I", "-odd", "-O2", "-Wall", "-DX=1", "-lz"]);
    }
}
