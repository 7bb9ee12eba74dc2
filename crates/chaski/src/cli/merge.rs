//! The arguments of `chaski merge`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::arguments::{ConfigChoice, Format};
use super::gates::Gates;
use super::settle;
use crate::shards::merge_in_spite_of_defects;
use crate::{Error, Options};

#[derive(Args)]
pub(super) struct Arguments {
    /// The output folders of `chaski gen --shard`
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder for the tests and the status database [default: chaski-out]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The folder for the tests [default: that of -o]
    #[arg(long, value_name = "DIR")]
    tests: Option<PathBuf>,
    /// Take changed behaviour as the new expectation, and replace tests that were edited
    #[arg(long)]
    accept: bool,
    /// Cores to use [default: all]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// What to print: a summary, or the whole result as JSON
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    gates: Gates,
    #[command(flatten)]
    config: ConfigChoice,
}

pub(super) fn merge(arguments: Arguments) -> Result<u8, Error> {
    let Arguments { folders, out, tests, accept, jobs, format, gates, config } = arguments;
    let base = config.options()?;
    let options = Options {
        out: out.unwrap_or(base.out),
        tests: tests.or(base.tests),
        engines: Vec::new(),
        accept,
        jobs,
        show_progress: true,
        ..base
    };
    settle(format, gates, &options, |options| merge_in_spite_of_defects(&folders, options))
}
