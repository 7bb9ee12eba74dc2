//! `chaski report`: its arguments, and the choice of a format.

use std::path::PathBuf;

use chaski_model::record::Results;
use chaski_report::exchange::measures_lines;
use clap::{Args, ValueEnum};

use super::arguments::ConfigChoice;
use super::{DONE, print_bytes, tell_notes};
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
    /// Coverage, for genhtml and Codecov
    Lcov,
    /// Coverage, for GitLab and Jenkins
    Cobertura,
    /// Faults, dead code and unknown objectives, for code scanning
    Sarif,
    /// Tests and faults, for test viewers
    Junit,
}

pub(super) fn report(Arguments { out, format, config }: Arguments) -> Result<u8, Error> {
    let (out, justifications) = config.stored(out)?;
    let report = Report::load(&out)?.justified_by(justifications, &out)?;
    tell_notes(report.notes());
    tell_notes(&caveats(&report.results, format));
    print_bytes(&match format {
        Format::Text => report.to_text().into(),
        Format::Json => report.to_json().into(),
        Format::Html => report.to_html_from(&out).into(),
        Format::Lcov => report.to_lcov(),
        Format::Cobertura => report.to_cobertura().into(),
        Format::Sarif => report.to_sarif().into(),
        Format::Junit => report.to_junit().into(),
    })
    .map(|()| DONE)
}

/// Why another tool would make nothing of the report.
fn caveats(results: &Results, format: Format) -> Vec<String> {
    let is_coverage = matches!(format, Format::Lcov | Format::Cobertura);
    let no_lines = (is_coverage && !measures_lines(results)).then(|| {
        "no objective says which lines ran; run `chaski gen -c function,branch,statement`".into()
    });
    let names_files = is_coverage || matches!(format, Format::Sarif);
    let mut sources = results.units.iter().map(|unit| &unit.provenance.source);
    let astray = sources.find(|source| names_files && !source.exists()).map(|source| {
        format!(
            "there is no {} here; run this in the folder where `chaski gen` ran",
            source.display()
        )
    });
    no_lines.into_iter().chain(astray).collect()
}
