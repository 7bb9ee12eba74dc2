//! `chaski explain`: its arguments, and the objectives that they mean.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use chaski_model::record::{ObjectiveRecord, Results};
use chaski_report::explain::Explanation;
use clap::Args;

use super::arguments::{ConfigChoice, Format};
use super::{DONE, print, tell_notes};
use crate::layout::real_path;
pub(super) use crate::user_files::Files;
use crate::{Error, Report};

const BLOCKERS_SHOWN: usize = 10;

#[derive(Args)]
pub(super) struct Arguments {
    /// The objectives to explain, whatever their status; :LINE may be left out [default: all unknown ones]
    #[arg(value_name = "FILE:LINE")]
    place: Option<OsString>,
    /// How many blockers to show [default: 10; in JSON, all]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Show every blocker, and every objective behind it
    #[arg(long, conflicts_with = "top")]
    all: bool,
    /// The folder that `chaski gen` wrote [default: chaski-out]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigChoice,
}

pub(super) fn explain(
    Arguments { place, top, all, out, format, config }: Arguments,
) -> Result<u8, Error> {
    let place = place.as_deref().map(file_and_line).transpose()?;
    let (out, justifications) = config.stored(out)?;
    let report = Report::load(&out)?.justified_by(justifications, &out)?;
    tell_notes(report.notes());
    let files = Files::new(out);
    let mut explanation = Explanation::new(&report.results, &files);
    if let Some((file, line)) = place {
        explanation = explanation.about(objectives_at(&report.results, &files, file, line)?);
    }
    let top = top.map(NonZeroUsize::get);
    print(match format {
        Format::Text => explanation.to_text((!all).then_some(top.unwrap_or(BLOCKERS_SHOWN))),
        Format::Json => explanation.to_json(top.unwrap_or(usize::MAX)),
    })
    .map(|()| DONE)
}

/// The name of a source ends in an extension, so digits after the last colon are no part of it.
pub(super) fn file_and_line(place: &OsStr) -> Result<(&Path, Option<u32>), Error> {
    let bytes = place.as_bytes();
    let colon = bytes.iter().rposition(|byte| *byte == b':');
    let Some(colon) = colon.filter(|it| !bytes[*it..].contains(&b'.')) else {
        return Ok((Path::new(place), None));
    };
    match str::from_utf8(&bytes[colon + 1..]).ok().and_then(|it| it.parse().ok()) {
        Some(line @ 1..) if colon > 0 => {
            Ok((Path::new(OsStr::from_bytes(&bytes[..colon])), Some(line)))
        }
        _ => Err(Error::input(format_args!(
            "`{}` is not FILE:LINE, as in parser.c:120; lines count from 1",
            place.display()
        ))),
    }
}

/// A file goes by any path to it, or else by the end of its path.
pub(super) fn objectives_at<'a>(
    results: &'a Results,
    files: &Files,
    file: &Path,
    line: Option<u32>,
) -> Result<Vec<&'a ObjectiveRecord>, Error> {
    let mut by_file: BTreeMap<PathBuf, Vec<&ObjectiveRecord>> = BTreeMap::new();
    for unit in &results.units {
        for same in unit.objectives.chunk_by(|a, b| a.location.file == b.location.file) {
            by_file.entry(files.path(unit, &same[0].location.file)).or_default().extend(same);
        }
    }
    let (exact, name) = (real_path(file), file.display());
    let is_meant = |path: &PathBuf| {
        if by_file.contains_key(&exact) { *path == exact } else { path.ends_with(file) }
    };
    let objectives = match Vec::from_iter(by_file.iter().filter(|it| is_meant(it.0)))[..] {
        [(_, objectives)] => objectives,
        [] => {
            return Err(Error::input(format_args!(
                "there are no results for {name}; run `chaski gen` on it"
            )));
        }
        [(one, _), (other, _), ..] => {
            let (one, other) = (one.display(), other.display());
            return Err(Error::input(format_args!(
                "{name} may be {one} or {other}; give more of its path"
            )));
        }
    };
    let Some(line) = line else { return Ok(objectives.clone()) };
    let here = Vec::from_iter(objectives.iter().copied().filter(|it| it.location.line == line));
    if !here.is_empty() {
        return Ok(here);
    }
    let lines = BTreeSet::from_iter(objectives.iter().map(|it| it.location.line));
    let nearest = lines.range(..line).next_back().into_iter().chain(lines.range(line..).next());
    let nearest = Vec::from_iter(nearest.map(|it| format!("line {it}"))).join(" and ");
    Err(Error::input(format_args!("{name}:{line} has no objective; the nearest are on {nearest}")))
}
