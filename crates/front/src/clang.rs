//! Runs clang as a child process.

use std::ffi::{OsStr, OsString};
use std::io::Write;

use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use chaski_ir::{Module, Origin};
use chaski_model::types::PointerSize;

use crate::llvm::{self, CHECK_FLAGS, IR_FLAGS, Notes, ReadError};
use crate::{Error, Source, Toolchain, build_marks};

/// How the driver tells of a crash that it has caught.
const CRASHED: &str = "clang frontend command failed";

/// What clang printed: its output, or its complaints if it failed.
pub type Outcome = Result<Vec<u8>, String>;

/// The preprocessed text, with line markers and macro definitions.
pub fn preprocess(toolchain: &Toolchain, source: &Source) -> Result<Vec<u8>, Error> {
    let text = run_on_file(toolchain, source, &["-E", "-dD"])?;
    crate::limits::check(&text)
        .map_err(|problem| Error::Unsupported { path: source.path.clone(), problem })?;
    Ok(text)
}

/// A file for clang to read.
pub fn save(text: &[u8]) -> Result<tempfile::NamedTempFile, Error> {
    tempfile::NamedTempFile::new()
        .and_then(|file| std::fs::write(&file, text).map(|()| file))
        .map_err(|cause| Error::Unreadable { path: std::env::temp_dir(), cause })
}

/// The LLVM IR of the file as it is.
pub fn compile_file(toolchain: &Toolchain, source: &Source) -> Result<Vec<u8>, Error> {
    if source.is_cxx() {
        let ir = compile_text(toolchain, source, &run_on_file(toolchain, source, &["-E"])?)?;
        return ir.map_err(|message| Error::Compile { path: source.path.clone(), message });
    }
    run_on_file(toolchain, source, &[IR_FLAGS, CHECK_FLAGS, &["-o", "-"]].concat())
}

/// The LLVM IR of a text that was made by preprocessing `source`.
pub fn compile_text(toolchain: &Toolchain, source: &Source, text: &[u8]) -> Result<Outcome, Error> {
    let ours = [IR_FLAGS, CHECK_FLAGS, &["-ferror-limit=0", "-o", "-"]];
    let mut arguments = source.preprocessed_flags();
    arguments.extend(ours.concat().iter().map(OsString::from));
    arguments.extend(["-x", source.preprocessed_language(), "-"].map(OsString::from));
    match source.is_cxx() {
        true => run(toolchain, &source.directory, &arguments, &with_bodies_of_strings(text)),
        false => run(toolchain, &source.directory, &arguments, text),
    }
}

/// Blanks each `extern template` that would leave a body of `std::string` to the shared library.
fn with_bodies_of_strings(text: &[u8]) -> Vec<u8> {
    const SIGNS: [&str; 3] = ["basic_string<char>", "allocator<char>", "const string&"];
    let mut result = text.to_vec();
    for start in memchr::memmem::find_iter(text, b"extern template") {
        let length = memchr::memchr(b';', &text[start..]).map_or(0, |end| end + 1);
        let statement = &mut result[start..start + length];
        if SIGNS.iter().any(|sign| memchr::memmem::find(statement, sign.as_bytes()).is_some()) {
            statement.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    result
}

/// Makes machine code of every function in such a text, to hear what the assembler says.
pub fn assemble(toolchain: &Toolchain, source: &Source, text: &[u8]) -> Result<Outcome, Error> {
    let ours = "-c -femit-all-decls -ferror-limit=0 -fno-caret-diagnostics -o -";
    let mut arguments = source.preprocessed_flags();
    arguments.extend(ours.split(' ').map(OsString::from));
    arguments.extend(["-x", source.preprocessed_language(), "-"].map(OsString::from));
    run(toolchain, &source.directory, &arguments, text)
}

pub fn compile_freestanding(
    toolchain: &Toolchain,
    text: &str,
    pointers: PointerSize,
) -> Result<Outcome, Error> {
    let width = if pointers == PointerSize::Narrow { "-m32" } else { "-m64" };
    let arguments =
        [IR_FLAGS, &[width, "-ffreestanding", "-w", "-o", "-", "-x", "c", "-"]].concat();
    run(toolchain, Path::new(""), &arguments, text.as_bytes())
}

/// Tells whose fault a failure is. If the user's own file does not compile either, clang's message
/// about that is the one to show.
pub fn blame(toolchain: &Toolchain, source: &Source, problem: String) -> Error {
    let internal = Error::Internal { path: source.path.clone(), problem };
    compile_file(toolchain, source).err().unwrap_or(internal)
}

pub fn lower(text: &[u8], origin: Origin, path: &Path) -> Result<Module, Error> {
    let (mut module, _) = lower_with_notes(text, origin, path)?;
    if origin == Origin::Linked {
        build_marks::note_literals(&mut module);
    }
    Ok(module)
}

pub fn lower_with_notes(
    text: &[u8],
    origin: Origin,
    path: &Path,
) -> Result<(Module, Notes), Error> {
    llvm::lower_with_notes(text, origin).map_err(|error| {
        let (path, problem) = (path.to_owned(), error.to_string());
        match error {
            ReadError::Target(_) => Error::Unsupported { path, problem },
            _ => Error::Internal { path, problem },
        }
    })
}

fn run_on_file(toolchain: &Toolchain, source: &Source, job: &[&str]) -> Result<Vec<u8>, Error> {
    let mut arguments = source.arguments();
    arguments.extend(job.iter().map(OsString::from));
    run(toolchain, &source.directory, &arguments, &[])?
        .map_err(|message| Error::Compile { path: source.path.clone(), message })
}

fn run(
    toolchain: &Toolchain,
    directory: &Path,
    arguments: &[impl AsRef<OsStr>],
    input: &[u8],
) -> Result<Outcome, Error> {
    let cannot_run = |cause| Error::Run { program: toolchain.clang().to_owned(), cause };
    let mut command = Command::new(toolchain.clang());
    // Ctrl-C only ends the search, whose results must still be compiled.
    chaski_lifeline::tie(&mut command);
    let mut child = command
        .arg("-fno-crash-diagnostics")
        .args(arguments)
        .current_dir(Path::new(".").join(directory))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(cannot_run)?;
    let stdin = child.stdin.take();
    let output = thread::scope(|scope| {
        // If clang stops reading, its own message says why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output().map_err(cannot_run)
    })?;
    Ok(match String::from_utf8_lossy(&output.stderr).trim_end() {
        _ if output.status.success() => Ok(output.stdout),
        message if output.status.code().is_none() || message.contains(CRASHED) => {
            return Err(cannot_run(std::io::Error::other(format!(
                "it crashed with {}\n{message}",
                output.status
            ))));
        }
        "" => Err(format!("clang ended with {}", output.status)),
        message => Err(message.to_owned()),
    })
}
