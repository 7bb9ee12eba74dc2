//! `chaski run`, which behaves as the program does until something is wrong.

use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use chaski_exec::{End, Program};
use chaski_front::Analysed;
use chaski_model::objective::Location;

use super::arguments::Run;
use super::complain;
use crate::compiler::{Compiler, Files, source_line};
use crate::interpreted::Recorder;
use crate::{Error, Options};

/// As shells report a command that `abort` ended.
const ABORTED: u8 = 134;
const STOPPED: u8 = 125;

/// One unit, with all that it needs linked into its module.
pub(super) fn load(file: &Path, options: &Options) -> Result<(Analysed, Files, Compiler), Error> {
    let mut compiler = Compiler::new(options)?;
    let mut analysed = compiler.analyse(file)?;
    options.on_cores(|| compiler.prepare_linking(file, options))?;
    let (module, files) = compiler.link(&analysed.unit, std::mem::take(&mut analysed.module))?;
    Ok((Analysed { module, ..analysed }, files, compiler))
}

pub(super) fn run(Run { file, arguments, out, build, config }: Run) -> Result<u8, Error> {
    // A whole program has no scripts for stubs to follow.
    let mut options = Options { stub: Vec::new(), ..build.over(config.options()?) };
    if out.is_none() && options.criteria.is_empty() {
        // Nothing is recorded, so the fewest probes will do.
        options.criteria.push("function".into());
    }
    let (Analysed { unit, mut module, fingerprint, .. }, files, compiler) = load(&file, &options)?;
    chaski_front::make_preconditions_faults(&mut module);
    let program = Program::new(unit, module);
    let recorder =
        out.map(|out| Recorder::open(&out, &compiler, &files, fingerprint)).transpose()?;

    let name = file.with_extension("").into_os_string();
    let arguments: Vec<_> =
        [name].into_iter().chain(arguments).map(OsStringExt::into_vec).collect();
    let (mut input, mut output, mut errors) = (io::stdin(), io::stdout(), io::stderr());
    let finished =
        chaski_exec::run_main(&program, &arguments, &mut input, &mut output, &mut errors);

    let status = status(finished.end, &files)?;
    recorder.map(|recorder| recorder.save(program.unit(), &finished.labels)).transpose()?;
    Ok(status)
}

fn status(end: End, files: &Files) -> Result<u8, Error> {
    let stop = |heading, message: &str, mut location: Location| {
        files.respell(&mut location);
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
            files.unit.path.display()
        ))),
    }
}
