//! The command line: what is printed where, signals, and exit statuses.

mod annotate;
mod arguments;
mod doctor;
mod explain;
mod gates;
mod init;
mod justify;
mod manual;
mod memory;
mod merge;
mod paths;
mod reach;
mod replay;
mod report;
mod run;
mod slurm;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{panic, thread};

use chaski_report::{Commands, printable_lines};
use clap::Parser;
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::check::Outcome;
use crate::generate::generate_in_spite_of_defects;
use crate::options::DEFAULT_OUT;
use crate::regeneration::listed;
use crate::shards::merge_in_spite_of_defects;
use crate::{Engine, Error, ErrorKind, Options, Report, STACK_SIZE};
use arguments::{Command, Format, Gen};
use gates::Gates;
use slurm::Part;

const DONE: u8 = 0;
const GATE_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
const INTERNAL_ERROR: u8 = 3;
/// As shells report a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

/// The whole of the `chaski` command: reads the process's arguments, and gives its exit status.
///
/// It installs a panic hook and signal handlers, so it is fit only to be a program's `main`.
pub fn command_line() -> ExitCode {
    report_panics();
    ExitCode::from(status_of(|| match Command::try_parse() {
        Ok(command) => execute(command),
        Err(help) if !help.use_stderr() => print(help).map(|()| DONE),
        Err(error) => {
            complain(error.to_string().trim_end());
            Ok(BAD_INPUT)
        }
    }))
}

/// The whole of the `chaski-cc` command. Like [`command_line`], it is fit only to be a `main`.
pub fn compiler_command_line() -> ExitCode {
    report_panics();
    ExitCode::from(status_of(|| replay::compile(false)))
}

/// The whole of the `chaski-cxx` command, which is to clang++ what `chaski-cc` is to clang.
pub fn cxx_compiler_command_line() -> ExitCode {
    report_panics();
    ExitCode::from(status_of(|| replay::compile(true)))
}

fn report_panics() {
    panic::set_hook(Box::new(|panic| {
        complain(format_args!("error: chaski has a defect, please report it: {panic}"));
        let trace = std::backtrace::Backtrace::capture();
        if trace.status() == std::backtrace::BacktraceStatus::Captured {
            complain(trace);
        }
    }));
}

fn status_of(command: fn() -> Result<u8, Error>) -> u8 {
    let outcome = match thread::Builder::new().stack_size(STACK_SIZE).spawn(command) {
        Ok(thread) => thread.join().unwrap_or(Ok(INTERNAL_ERROR)),
        Err(error) => Err(Error::input(format_args!("cannot start a thread: {error}"))),
    };
    outcome.unwrap_or_else(|error| {
        complain(format_args!("error: {error}"));
        match error.kind() {
            ErrorKind::Changed => GATE_FAILED,
            ErrorKind::Input => BAD_INPUT,
            ErrorKind::Cancelled if memory::has_stopped_search() => BAD_INPUT,
            ErrorKind::Cancelled => INTERRUPTED,
            ErrorKind::Internal => INTERNAL_ERROR,
        }
    })
}

fn execute(command: Command) -> Result<u8, Error> {
    let text = match command {
        Command::Gen(arguments) => return generate(arguments),
        Command::Merge(arguments) => return merge::merge(arguments),
        Command::Prove(work) => {
            let format = work.effort.format;
            let options = Options { engines: vec![Engine::Prove], ..work.into_options()? };
            return settle(format, Gates::default(), &options, generate_in_spite_of_defects);
        }
        Command::Completions { shell } => manual::completions(shell),
        Command::Manual { folder } => return manual::write_pages(&folder).map(|()| DONE),
        Command::Reach(arguments) => return reach::reach(arguments),
        Command::Check { work, ensures } => {
            return check(work.effort.format, &work.into_options()?, &ensures);
        }
        Command::Report(arguments) => return report::report(arguments),
        Command::Explain(arguments) => return explain::explain(arguments),
        Command::Justify(arguments) => return justify::justify(arguments),
        Command::Paths(arguments) => return paths::paths(arguments),
        Command::Init(sources) => init::init(&sources.over(Options::default()))?,
        Command::Annotate { sources, functions, out, build, config } => {
            let options = Options { functions, ..build.over(config.options()?) };
            let text = annotate::annotate(&sources, out.as_deref(), &options)?;
            return print_bytes(&text).map(|()| DONE);
        }
        Command::Ir { file, build, config } => {
            let options = build.over(config.options()?);
            printable_lines(run::load(&file, &options)?.0.module)
        }
        Command::Run(arguments) => return run::run(arguments),
        Command::Replay(arguments) => return replay::replay(arguments),
        Command::Doctor => return doctor::doctor(),
    };
    print(text).map(|()| DONE)
}

fn generate(arguments: Gen) -> Result<u8, Error> {
    let (format, gates, count) = (arguments.work.effort.format, arguments.gates, arguments.slurm);
    let options = arguments.into_options()?;
    let Some(count) = count else {
        return settle(format, gates, &options, generate_in_spite_of_defects);
    };
    match slurm::part(&options, count)? {
        Part::Submit => stop_on_interrupt(&options).and_then(|()| slurm::submit(&options, count)),
        Part::Search(options) => {
            settle(format, Gates::default(), &options, generate_in_spite_of_defects)
        }
        Part::Merge(folders) => {
            settle(format, gates, &options, |it| merge_in_spite_of_defects(&folders, it))
        }
    }
}

/// Does the work of `gen`, `merge` or `prove`, and prints its results.
fn settle(
    format: Format,
    gates: Gates,
    options: &Options,
    work: impl FnOnce(&Options) -> Result<(Report, Option<Error>), Error>,
) -> Result<u8, Error> {
    stop_on_interrupt(options)?;
    let (report, defect) = match work(options) {
        Err(error) if error.kind() == ErrorKind::Changed => return refuse(format, &error),
        outcome => outcome?,
    };
    tell_notes(report.notes());
    tell_warnings(&report);
    tell_if_interrupted(options);
    print(match format {
        Format::Text if report.results.units.is_empty() && report.results.skipped.is_empty() => {
            String::new()
        }
        Format::Text if options.searches() => {
            let accepted =
                (!report.changes.is_empty()).then(|| listed("Accepted", &report.changes) + "\n");
            accepted.unwrap_or_default()
                + &chaski_report::summary(
                    &report.results,
                    &commands(&options.out, options.tests_folder()),
                )
        }
        Format::Text => chaski_report::proof_summary(&report.results),
        Format::Json => report.to_json(),
    })?;
    defect.map_or_else(|| Ok(pass(gates, &report)), Err)
}

fn refuse(format: Format, error: &Error) -> Result<u8, Error> {
    let changes = error.changes().to_vec();
    print(match format {
        Format::Text => format!("{error}\n"),
        Format::Json => Report { changes, ..Report::new(Default::default(), Vec::new()) }.to_json(),
    })?;
    complain("failed: no test was rewritten; if these changes are meant, run again with --accept");
    Ok(GATE_FAILED)
}

fn pass(gates: Gates, report: &Report) -> u8 {
    let failures = gates.failures(report);
    failures.iter().for_each(|failure| complain(format_args!("failed: {failure}")));
    if failures.is_empty() { DONE } else { GATE_FAILED }
}

fn check(format: Format, options: &Options, ensures: &[String]) -> Result<u8, Error> {
    stop_on_interrupt(options)?;
    let Outcome { checked, notes, defect } = crate::check::check(options, ensures)?;
    tell_notes(&notes);
    tell_if_interrupted(options);
    print(match format {
        Format::Text => checked.to_text(),
        Format::Json => checked.to_json(),
    })?;
    defect.map_or(Ok(if checked.is_all_proved() { DONE } else { GATE_FAILED }), Err)
}

fn stop_on_interrupt(options: &Options) -> Result<(), Error> {
    // In this order, the first Ctrl-C sets the flag, and the second finds it set and exits.
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED.into(), options.cancel.clone())
        .and_then(|_| flag::register(SIGINT, options.cancel.clone()))
        .map_err(Error::internal)?;
    Ok(())
}

fn tell_if_interrupted(options: &Options) {
    if options.is_cancelled() {
        complain("Interrupted: these are the results so far.");
    }
}

fn tell_notes(notes: &[String]) {
    notes.iter().for_each(|note| complain(format_args!("note: {note}")));
}

fn tell_warnings(report: &Report) {
    report.warnings().iter().for_each(|warning| complain(format_args!("warning: {warning}")));
}

fn commands(out: &Path, tests: &Path) -> Commands {
    let quoted =
        |path: &Path| shlex::try_quote(&path.to_string_lossy()).unwrap_or_default().into_owned();
    let (out, tests) = (quoted(out), quoted(tests));
    let option = if out == DEFAULT_OUT { String::new() } else { format!(" -o {out}") };
    Commands { report: format!("chaski report{option}"), make: format!("make -C {tests}") }
}

fn print(text: impl Display) -> Result<(), Error> {
    print_bytes(text.to_string().as_bytes())
}

/// To standard output. A reader that has gone, as `head` does, has had all that it wanted.
fn print_bytes(text: &[u8]) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    match output.write_all(text).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::input(format_args!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// To standard error. If that fails there is nowhere left to say so.
fn complain(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable_lines(text));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_internal_error() {
        assert_eq!(status_of(|| panic!("on purpose")), INTERNAL_ERROR);
    }
}
