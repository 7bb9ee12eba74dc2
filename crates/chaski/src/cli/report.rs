//! `chaski report`: its arguments, and the choice of a format.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::arguments::ConfigChoice;
use super::{DONE, print, tell_notes};
use crate::{Error, Report};

#[derive(Args)]
pub(super) struct Arguments {
    /// The folder that `chaski gen` wrote [default: chaski-out]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigChoice,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// One page that works offline
    Html,
}

pub(super) fn report(Arguments { out, format, config }: Arguments) -> Result<u8, Error> {
    let report = Report::load(out.map_or_else(|| config.out(), Ok)?)?;
    tell_notes(report.notes());
    print(match format {
        Format::Text => report.to_text(),
        Format::Json => report.to_json(),
        Format::Html => report.to_html(),
    })
    .map(|()| DONE)
}
