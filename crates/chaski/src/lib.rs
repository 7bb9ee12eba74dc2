//! chaski takes C as it is, with no harness, and writes tests that cover it.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! let mut options = chaski::Options::new(["src/parser.c"]);
//! options.flags.push("-Iinclude".into());
//! options.budget = chaski::Budget::Time(Duration::from_secs(10));
//!
//! let report = chaski::generate(&options)?;
//! println!("{} objectives are covered", report.counts().covered);
//! # Ok::<(), chaski::Error>(())
//! ```

#![warn(missing_docs)]

mod budget;
mod build_files;
mod cc;
mod check;
mod checkpoints;
mod cli;
mod compiler;
mod config;
mod error;
mod files;
mod framework;
mod generate;
mod inputs;
mod interpreted;
mod justifications;
mod layout;
mod ledger;
mod linker;
mod listings;
mod options;
mod page;
mod paths;
mod progress;
mod project;
mod prove;
mod reach;
mod regeneration;
mod replay;
mod report;
mod scope;
mod seams;
mod search;
mod shards;
mod since;
mod solver;
mod symbols;
mod test_comp;
mod uninterrupted;
mod units;
mod user_files;

pub use budget::Budget;
pub use cli::{command_line, compiler_command_line, cxx_compiler_command_line};
pub use error::{Error, ErrorKind};
pub use framework::Framework;
pub use generate::generate;
pub use options::{Engine, Options};
pub use prove::prove;
pub use regeneration::{Change, ChangeKind};
pub use report::{Counts, Report};
pub use shards::{Shard, merge};
pub use solver::Solver;

/// Syntax trees are walked by recursion, and generated C nests deeply. Only what is used is paid for.
const STACK_SIZE: usize = 256 << 20;

/// A file's text without its byte order mark.
fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
