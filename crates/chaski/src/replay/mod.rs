//! Runs a suite that chaski-cc has built, and stores what it covers.

pub(crate) mod environment;
mod gather;
pub(crate) mod manifest;
mod variants;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use chaski_model::record::Results;
use chaski_store::Store;
use chaski_suite::recording;
use gather::Gathered;

use crate::scope::Selection;
use crate::{Error, Options, Report, layout, ledger};

/// How often to ask for an output folder that another run is writing.
const RETRY_AFTER: Duration = Duration::from_millis(100);

pub(crate) struct Replay {
    pub command: Command,
    pub options: Options,
    /// The folder, if the user has named it for this run.
    pub out: Option<PathBuf>,
    /// The settings, if there are any. An empty path forbids them.
    pub config: Option<PathBuf>,
}

pub(crate) struct Replayed {
    pub report: Report,
    pub out: PathBuf,
    pub status: ExitStatus,
}

impl Replay {
    /// `tell` hears of what is left out, and of waits, as they happen.
    pub fn run(self, tell: impl Fn(&str)) -> Result<Replayed, Error> {
        let Self { mut command, options, out, config } = self;
        let mut gathered = Gathered::new(&options)?;
        check_folder(out.as_deref().or(Some(&*options.out).filter(|out| out.exists())))?;
        let folder = tempfile::Builder::new().prefix("chaski-replay-").tempdir();
        let folder = folder.map_err(|error| {
            Error::input(format_args!("cannot make a temporary folder: {error}"))
        })?;
        environment::pass_on(&mut command, &options, config.as_deref());
        command.env(recording::FOLDER_VARIABLE, layout::real_path(folder.path()));
        let status = command.status().map_err(|error| {
            Error::input(format_args!("cannot run {}: {error}", command.get_program().display()))
        })?;

        for recording in recording::read(folder.path()).map_err(Error::suite)? {
            gathered.add(recording.map_err(Error::suite)?);
        }
        gathered.notes().iter().for_each(|note| tell(note));
        if let Some(problem) = gathered.why_nothing() {
            let ending = (!status.success()).then(|| format!("\nIt ended with {status}."));
            return Err(Error::input(problem.to_owned() + &ending.unwrap_or_default()));
        }
        let out = out.or_else(|| gathered.out_of_build()).unwrap_or_else(|| options.out.clone());
        let mut store = wait_for(&out, &options, tell)?;
        let stored = store.results().map_err(Error::input)?.units;
        let records = variants::reconcile(gathered.into_variants(&out), &stored, &out);
        let mut units = ledger::add_replays(&mut store, records, options.fresh)?;
        let selection = Selection::new(&options)?;
        for unit in &mut units {
            unit.objectives.retain(|objective| selection.measures(&objective.function));
            unit.constant_conditions.retain(|condition| selection.measures(&condition.function));
        }
        let results = Results { units, skipped: Vec::new() };
        Ok(Replayed { report: Report::new(results, Vec::new()), out, status })
    }
}

/// So that no suite runs for results that cannot be kept.
fn check_folder(out: Option<&Path>) -> Result<(), Error> {
    match out.map(Store::open) {
        None | Some(Ok(_) | Err(chaski_store::Error::Locked { .. })) => Ok(()),
        Some(Err(error)) => Err(Error::input(error)),
    }
}

/// Giving up would lose all that the suite has recorded.
fn wait_for(out: &Path, options: &Options, tell: impl Fn(&str)) -> Result<Store, Error> {
    let mut has_told = false;
    loop {
        match Store::open(out) {
            Err(chaski_store::Error::Locked { .. }) => options.go_on()?,
            opened => return opened.map_err(Error::input),
        }
        if !std::mem::replace(&mut has_told, true) {
            tell(&format!("waiting for another chaski run that is using {}", out.display()));
        }
        std::thread::sleep(RETRY_AFTER);
    }
}
