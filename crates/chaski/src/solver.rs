//! The choice of an SMT solver, and what becomes of a run that cannot have it.

use std::str::FromStr;

use chaski_solve::Backend;

use crate::{Engine, Error, Options};

/// What answers the queries that chaski's own reasoning leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// The program that `CHASKI_Z3` names, or else `z3` on the `PATH`.
    #[default]
    Z3,
    /// No SMT solver: those queries stay open.
    None,
}

const SOLVERS: [(&str, Solver); 2] = [("z3", Solver::Z3), ("none", Solver::None)];

impl FromStr for Solver {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = SOLVERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, solver)| *solver).ok_or_else(|| {
            let known = SOLVERS.map(|(name, _)| name).join(", ");
            Error::input(format_args!("unknown solver `{name}`; the solvers are {known}"))
        })
    }
}

/// The solver of a run, if it has one.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub backend: Option<Backend>,
    /// Its name and version.
    pub tool: Option<(String, String)>,
    /// Why the run goes without the one that was asked for.
    pub note: Option<String>,
}

impl Found {
    fn start(solver: Solver) -> Result<Self, chaski_solve::Error> {
        match solver {
            Solver::Z3 => {
                let backend = Backend::find()?;
                let tool = Some(("z3".into(), backend.version()?));
                Ok(Self { backend: Some(backend), tool, note: None })
            }
            Solver::None => Ok(Self::default()),
        }
    }

    /// Much can be proved without one.
    pub fn for_proofs(options: &Options) -> Self {
        Self::start(options.solver).unwrap_or_else(|error| Self {
            note: Some(format!("only what needs no solver is proved: {error}")),
            ..Self::default()
        })
    }

    pub fn for_search(options: &Options) -> Result<Self, Error> {
        if options.uses(Engine::Concolic) {
            Self::start(options.solver).map_err(|error| {
                Error::input(format_args!(
                    "{error}\nWith `--engines fuzz` or `--solver none`, chaski needs no solver."
                ))
            })
        } else if options.uses(Engine::Prove) {
            Ok(Self::for_proofs(options))
        } else {
            Ok(Self::default())
        }
    }
}
