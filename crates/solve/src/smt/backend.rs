//! Finds the SMT solver.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::dialect::Dialect;
use super::process::{Patience, Process};
use super::reply;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find the {dialect} solver as `{}`: {}", .path.display(), .dialect.advice())]
    Missing { dialect: Dialect, path: PathBuf },
    #[error("cannot run the {dialect} solver `{}`: {source}", .path.display())]
    Start { dialect: Dialect, path: PathBuf, source: std::io::Error },
    #[error("`{}` does not answer as the {dialect} solver does: {}", .path.display(), .dialect.advice())]
    NotASolver { dialect: Dialect, path: PathBuf },
}

/// The program that answers SMT-LIB queries.
#[derive(Clone, Debug)]
pub struct Backend {
    pub(super) dialect: Dialect,
    path: PathBuf,
}

impl Backend {
    /// The program that `CHASKI_Z3` names, or else `z3` on the `PATH`. It is not started.
    pub fn find() -> Result<Self, Error> {
        Self::installed(Dialect::Z3)
    }

    /// As [`Backend::find`], with `CHASKI_CVC5` and `cvc5`.
    pub fn find_cvc5() -> Result<Self, Error> {
        Self::installed(Dialect::Cvc5)
    }

    /// As [`Backend::find`], with `CHASKI_BITWUZLA` and `bitwuzla`.
    pub fn find_bitwuzla() -> Result<Self, Error> {
        Self::installed(Dialect::Bitwuzla)
    }

    /// The z3 at a path, or with a name on the `PATH`.
    pub fn named(program: impl AsRef<OsStr>) -> Result<Self, Error> {
        Self::at(Dialect::Z3, program.as_ref())
    }

    fn installed(dialect: Dialect) -> Result<Self, Error> {
        let chosen = std::env::var_os(dialect.variable()).filter(|name| !name.is_empty());
        Self::at(dialect, chosen.as_deref().unwrap_or(dialect.name().as_ref()))
    }

    fn at(dialect: Dialect, program: &OsStr) -> Result<Self, Error> {
        let missing = |_| Error::Missing { dialect, path: program.into() };
        Ok(Self { dialect, path: which::which(program).map_err(missing)? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn start(&self) -> std::io::Result<Process> {
        Process::start(&self.path, self.dialect.arguments())
    }

    /// Starts the solver and asks for its version, such as `4.8.12`.
    pub fn version(&self) -> Result<String, Error> {
        let (dialect, path) = (self.dialect, || self.path.clone());
        let mut process =
            self.start().map_err(|source| Error::Start { dialect, path: path(), source })?;
        let until = Instant::now() + Duration::from_secs(10);
        let patience = Patience { until, cancel: &AtomicBool::new(false) };
        let version = if dialect == Dialect::Bitwuzla {
            // It has no `get-info`.
            process.ask(String::new(), patience).and_then(|_| self.printed_version())
        } else {
            process.ask("(get-info :version)".into(), patience).as_deref().and_then(reply::version)
        };
        version.ok_or_else(|| Error::NotASolver { dialect, path: path() })
    }

    fn printed_version(&self) -> Option<String> {
        let output =
            Command::new(&self.path).arg("--version").stdin(Stdio::null()).output().ok()?;
        let version = str::from_utf8(&output.stdout).ok()?.split_whitespace().next()?;
        version.starts_with(|c: char| c.is_ascii_digit()).then(|| version.to_owned())
    }
}
