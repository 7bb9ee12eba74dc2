//! `chaski paths`: its arguments, and the choice of a format.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::arguments::{Build, ConfigChoice};
use super::{DONE, print, stop_on_interrupt, tell_notes};
use crate::paths::Request;
use crate::{Budget, Error, Options, Solver};

#[derive(Args)]
#[command(mut_arg("criteria", |it| it.hide(true)))]
pub(super) struct Arguments {
    /// A C or C++ file
    file: PathBuf,
    /// The function; it may be static [default: the only one with external linkage]
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many paths to list at most
    #[arg(long, value_name = "N", default_value = "10000")]
    max_paths: NonZeroUsize,
    /// How often inputs may decide one branch on a path, as in the rounds of a loop
    #[arg(long, value_name = "N", default_value = "16")]
    max_loop: NonZeroU32,
    /// How many branches inputs may decide on a path in all
    #[arg(long, value_name = "N", default_value = "128")]
    max_depth: NonZeroU32,
    /// A precondition, in C, of the function that -f names; repeatable
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    requires: Vec<String>,
    /// Functions to stub although they are defined; repeatable
    #[arg(long, value_name = "GLOB")]
    stub: Vec<String>,
    /// How long to work at most
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, allow_negative_numbers = true)]
    time: f64,
    /// The SMT solver: z3, cvc5, bitwuzla, or none [default: z3]
    #[arg(long, value_name = "NAME")]
    solver: Option<Solver>,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    config: ConfigChoice,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Tree,
    Dot,
    Smt2,
    Json,
}

pub(super) fn paths(arguments: Arguments) -> Result<u8, Error> {
    let Arguments { file, function, format, requires, time, solver, build, config, .. } = arguments;
    if !build.criteria.is_empty() {
        return Err(Error::input("`paths` follows every branch, and takes no criteria"));
    }
    let base = build.over(config.options()?);
    let options = Options {
        sources: vec![file],
        functions: Vec::from_iter(function),
        exclude: Vec::new(),
        // Its probes keep each condition of the source a branch of its own.
        criteria: vec!["branch".into()],
        requires,
        stub: if arguments.stub.is_empty() { base.stub } else { arguments.stub },
        budget: Budget::seconds(time)
            .map_err(|problem| Error::input(format_args!("--time: {problem}")))?,
        solver: solver.unwrap_or(base.solver),
        ..base
    };
    stop_on_interrupt(&options)?;
    let request = Request {
        paths: arguments.max_paths.get(),
        rounds: arguments.max_loop.get(),
        depth: arguments.max_depth.get(),
        wants_smt_lib: format == Format::Smt2,
    };
    let (paths, notes) = crate::paths::paths(&options, request)?;
    tell_notes(&notes);
    print(match format {
        Format::Text => paths.to_text(),
        Format::Tree => paths.to_tree(),
        Format::Dot => paths.to_dot(),
        Format::Smt2 => paths.to_smt_lib(),
        Format::Json => paths.to_json(),
    })
    .map(|()| DONE)
}
