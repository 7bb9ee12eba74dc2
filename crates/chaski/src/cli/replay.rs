//! `chaski replay`, and the command line of `chaski-cc`.

use std::io;
use std::process::Command;

use super::arguments::{self, Format};
use super::{DONE, GATE_FAILED, commands, complain, print, stop_on_interrupt, tell_warnings};
use crate::justifications::Justifications;
use crate::replay::{Replay, Replayed, environment};
use crate::{Error, Options};

pub(super) fn replay(arguments: arguments::Replay) -> Result<u8, Error> {
    let arguments::Replay {
        sources,
        functions,
        exclude,
        fresh,
        out,
        format,
        config,
        command: words,
    } = arguments;
    let config_path = config.path();
    let base = config.options()?;
    let options = Options {
        sources: arguments::or(sources, base.sources),
        exclude: arguments::or(exclude, base.exclude),
        functions,
        fresh,
        ..base
    };
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    if matches!(format, Format::Json) {
        command.stdout(io::stderr());
    }
    // Ctrl-C ends the command, and what that has recorded is kept.
    stop_on_interrupt(&options)?;
    let out = out.or_else(|| environment::out().map(Into::into));
    let justifications = Justifications::read(options.justifications.as_deref())?;
    let tests = options.tests.clone();
    let replay = Replay { command, options, out, config: config_path };
    let Replayed { mut report, out, status } =
        replay.run(|note| complain(format_args!("note: {note}")))?;
    justifications.apply(&mut report.results, &out);
    tell_warnings(&report);
    print(match format {
        Format::Text => {
            chaski_report::summary(&report.results, &commands(&out, tests.as_ref().unwrap_or(&out)))
        }
        Format::Json => report.to_json(),
    })?;
    if status.success() {
        return Ok(DONE);
    }
    complain(format_args!("The command ended with {status}. What it covered is recorded."));
    Ok(GATE_FAILED)
}

pub(super) fn compile(is_cxx: bool) -> Result<u8, Error> {
    let words = Vec::from_iter(std::env::args_os().skip(1));
    crate::cc::compile(&words, is_cxx, &|warning| {
        complain(format_args!("chaski-cc: warning: {warning}"))
    })
}
