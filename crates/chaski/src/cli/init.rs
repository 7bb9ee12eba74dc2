//! `chaski init`, which writes a first `chaski.toml`.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use chaski_exec::Program;

use super::complain;
use crate::compiler::Compiler;
use crate::config::{self, FILE_NAME};
use crate::units::Units;
use crate::{Error, Options};

pub(super) fn init(options: &Options) -> Result<String, Error> {
    if Path::new(FILE_NAME).symlink_metadata().is_ok() {
        return Err(Error::input(format_args!(
            "{FILE_NAME} is already there; move it away to start afresh"
        )));
    }
    let Units { jobs, failures, notes } =
        options.on_cores(|| Units::prepare(&mut Compiler::new(options)?, options))?;
    let skipped = failures.0.iter().map(|(_, error)| format!("skipped: {error}"));
    skipped.chain(notes).for_each(|note| complain(format_args!("note: {note}")));
    let units = jobs
        .into_iter()
        .map(|job| (Program::new(job.analysed.unit, job.analysed.module), job.entries));
    let text = config::template(options, units);
    File::create_new(FILE_NAME)
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| Error::input(format_args!("cannot write {FILE_NAME}: {error}")))?;
    Ok(format!("Wrote {FILE_NAME}. Correct the guesses in it, then run:\n  chaski gen\n"))
}
