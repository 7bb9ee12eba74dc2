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
mod cli;
mod compiler;
mod error;
mod generate;
mod interpreted;
mod layout;
mod options;
mod progress;
mod report;
mod scope;
mod search;

pub use budget::Budget;
pub use cli::command_line;
pub use error::{Error, ErrorKind};
pub use generate::generate;
pub use options::{Engine, Options};
pub use report::{Counts, Report};
