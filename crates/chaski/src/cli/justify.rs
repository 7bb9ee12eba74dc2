//! `chaski justify`: its arguments, and the objectives that they mean.

use std::ffi::OsString;
use std::path::PathBuf;

use chaski_model::record::{Justification, ObjectiveRecord, Outcome, UnitRecord};
use chaski_report::printable;
use clap::Args;

use super::arguments::ConfigChoice;
use super::explain::{Files, file_and_line, objectives_at};
use super::{DONE, print};
use crate::justifications::Justifications;
use crate::{Error, Report};

#[derive(Args)]
pub(super) struct Arguments {
    /// The line whose unknown objectives need no test
    #[arg(value_name = "FILE:LINE")]
    place: OsString,
    /// Why they need none
    #[arg(long, value_name = "TEXT", value_parser = not_blank, allow_hyphen_values = true)]
    reason: String,
    /// Who vouches for that
    #[arg(long, value_name = "NAME", value_parser = not_blank)]
    author: String,
    /// Only the objectives whose text has this in it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    only: Option<String>,
    /// The folder that `chaski gen` wrote [default: chaski-out]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    config: ConfigChoice,
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|it| !it.is_empty()).map(Into::into).ok_or("it must not be empty")
}

pub(super) fn justify(
    Arguments { place, reason, author, only, out, config }: Arguments,
) -> Result<u8, Error> {
    let (file, Some(line)) = file_and_line(&place)? else {
        return Err(Error::input("give a line too, as in parser.c:120"));
    };
    let (out, path) = config.stored(out)?;
    let (justifications, report) = (Justifications::read(Some(&path))?, Report::load(&out)?);
    // The entry would vouch for code that is no longer there.
    if let Some(change) = report.notes().first() {
        return Err(Error::input(change));
    }
    let on_line = objectives_at(&report.results, &Files::new(out.clone()), file, Some(line))?;
    let is_meant = |objective: &ObjectiveRecord| {
        matches!(objective.outcome, Outcome::Unknown { .. })
            && on_line.iter().any(|it| std::ptr::eq(*it, objective))
            && only.as_ref().is_none_or(|part| objective.text.contains(part))
    };
    let all = report
        .results
        .units
        .iter()
        .flat_map(|unit| unit.objectives.iter().map(move |it| (unit, it)));
    let chosen: Vec<(&UnitRecord, _)> = all.filter(|(_, objective)| is_meant(objective)).collect();
    if chosen.is_empty() {
        let with = only.map(|part| format!(" with `{part}` in it")).unwrap_or_default();
        return Err(Error::input(format_args!(
            "{} has no unknown objective{with}; see `chaski explain`",
            place.display()
        )));
    }
    justifications.write(&chosen, &Justification { reason, author }, &out)?;
    let lines = chosen
        .iter()
        .map(|(_, it)| printable(format_args!("  {}: {}", it.criterion, it.text)) + "\n");
    print(format_args!("Justified in {}:\n{}", printable(path.display()), String::from_iter(lines)))
        .map(|()| DONE)
}
