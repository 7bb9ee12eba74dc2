//! `chaski run`, which behaves as the program does until something is wrong.

use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use chaski_exec::{End, Program};
use chaski_front::Analysed;
use chaski_model::objective::Location;

use super::arguments::Run;
use super::complain;
use crate::Error;
use crate::compiler::{Compiler, source_line};
use crate::interpreted::Recorder;
use crate::options::parse_criteria;

/// As shells report a command that `abort` ended.
const ABORTED: u8 = 134;
const STOPPED: u8 = 125;

pub(super) fn run(Run { file, arguments, out, mut build }: Run) -> Result<u8, Error> {
    if out.is_none() && build.criteria.is_empty() {
        // Nothing is recorded, so the fewest probes will do.
        build.criteria.push("function".into());
    }
    let compiler = Compiler::new(parse_criteria(&build.criteria)?, &build.flags, &build.link)?;
    let Analysed { unit, module, fingerprint, .. } = compiler.analyse(&file)?;
    let program = Program::new(unit, compiler.link(&file, module)?);
    let recorder =
        out.map(|out| Recorder::open(&out, &compiler, &file, fingerprint)).transpose()?;

    let name = file.with_extension("").into_os_string();
    let arguments: Vec<_> =
        [name].into_iter().chain(arguments).map(OsStringExt::into_vec).collect();
    let (mut input, mut output, mut errors) = (io::stdin(), io::stdout(), io::stderr());
    let finished =
        chaski_exec::run_main(&program, &arguments, &mut input, &mut output, &mut errors);

    let status = status(finished.end, &file, &compiler)?;
    recorder.map(|recorder| recorder.save(program.unit(), &finished.labels)).transpose()?;
    Ok(status)
}

fn status(end: End, file: &Path, compiler: &Compiler) -> Result<u8, Error> {
    let stop = |heading, message: &str, mut location: Location| {
        compiler.respell(file, &mut location);
        let line = source_line(&location);
        complain(chaski_report::snippet(heading, message, &location, line.as_deref(), &[]));
        STOPPED
    };
    match end {
        End::Exited(status) => Ok(status as u8),
        End::Aborted => Ok(ABORTED),
        End::Fault(fault) => Ok(stop("fault", fault.kind.describe(), fault.location)),
        End::Unsupported { what, location } => Ok(stop("unsupported", &what, location)),
        End::NoMain => Err(Error::input(format_args!(
            "{} has no `main` to run; `chaski gen` tests code without one",
            file.display()
        ))),
    }
}
