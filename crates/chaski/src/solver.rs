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
    /// The program that `CHASKI_CVC5` names, or else `cvc5` on the `PATH`.
    Cvc5,
    /// The program that `CHASKI_BITWUZLA` names, or else `bitwuzla` on the `PATH`.
    Bitwuzla,
}

impl Solver {
    pub(crate) const ALL: [Self; 4] = [Self::Bitwuzla, Self::Cvc5, Self::Z3, Self::None];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Z3 => "z3",
            Self::Cvc5 => "cvc5",
            Self::Bitwuzla => "bitwuzla",
            Self::None => "none",
        }
    }

    /// Its program, unless it is [`Solver::None`].
    pub(crate) fn locate(self) -> Result<Option<Backend>, chaski_solve::Error> {
        Ok(Some(match self {
            Self::Z3 => Backend::find()?,
            Self::Cvc5 => Backend::find_cvc5()?,
            Self::Bitwuzla => Backend::find_bitwuzla()?,
            Self::None => return Ok(None),
        }))
    }

    /// Its program, and the version that this tells.
    pub(crate) fn find(self) -> Result<Option<(Backend, String)>, chaski_solve::Error> {
        let Some(backend) = self.locate()? else { return Ok(None) };
        let version = backend.version()?;
        Ok(Some((backend, version)))
    }
}

impl FromStr for Solver {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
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
        let (backend, version) = solver.find()?.unzip();
        let tool = version.map(|version| (solver.name().into(), version));
        Ok(Self { backend, tool, note: None })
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
