//! Finds the SMT solver.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::process::{Patience, Process};
use super::reply;

const INSTALL: &str = "install it with `sudo apt-get install z3`, `sudo dnf install z3` or \
                       `brew install z3`, or set CHASKI_Z3 to its path";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find the z3 solver as `{}`: {INSTALL}", .0.display())]
    Missing(PathBuf),
    #[error("cannot run the z3 solver `{}`: {source}", .path.display())]
    Start { path: PathBuf, source: std::io::Error },
    #[error("`{}` does not answer as the z3 solver does: {INSTALL}", .0.display())]
    NotASolver(PathBuf),
}

/// The program that answers SMT-LIB queries.
#[derive(Clone, Debug)]
pub struct Backend {
    path: PathBuf,
}

impl Backend {
    /// The program that `CHASKI_Z3` names, or else `z3` on the `PATH`. It is not started.
    pub fn find() -> Result<Self, Error> {
        let chosen = std::env::var_os("CHASKI_Z3").filter(|name| !name.is_empty());
        Self::named(chosen.unwrap_or_else(|| "z3".into()))
    }

    /// The program at a path, or with a name on the `PATH`.
    pub fn named(program: impl AsRef<OsStr>) -> Result<Self, Error> {
        let path = which::which(&program).map_err(|_| Error::Missing(program.as_ref().into()))?;
        Ok(Self { path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Starts the solver and asks for its version, such as `4.8.12`.
    pub fn version(&self) -> Result<String, Error> {
        let mut process = Process::start(&self.path)
            .map_err(|source| Error::Start { path: self.path.clone(), source })?;
        let until = Instant::now() + Duration::from_secs(10);
        let patience = Patience { until, cancel: &AtomicBool::new(false) };
        let reply = process.ask("(get-info :version)".into(), patience);
        reply
            .as_deref()
            .and_then(reply::version)
            .ok_or_else(|| Error::NotASolver(self.path.clone()))
    }
}
