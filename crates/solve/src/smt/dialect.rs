//! What differs between the SMT solvers: how each is found and started, and what it can be asked.

use std::fmt;

use crate::tape::Tape;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Z3,
    Cvc5,
    Bitwuzla,
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Dialect {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Z3 => "z3",
            Self::Cvc5 => "cvc5",
            Self::Bitwuzla => "bitwuzla",
        }
    }

    /// The environment variable that names its program.
    pub(super) fn variable(self) -> String {
        format!("CHASKI_{}", self.name().to_uppercase())
    }

    pub(super) fn advice(self) -> String {
        let install = match self {
            Self::Z3 => {
                "with `sudo apt-get install z3`, `sudo dnf install z3` or `brew install z3`"
            }
            Self::Cvc5 => "with `sudo apt-get install cvc5` or from https://cvc5.github.io",
            Self::Bitwuzla => "from https://bitwuzla.github.io",
        };
        format!("install it {install}, or set {} to its path", self.variable())
    }

    /// They make it answer commands from its standard input. Memory is in megabytes.
    pub(super) fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Z3 => &["-in", "-smt2", "-memory:1024"],
            // A condition is a bit in the script, which hides equations from cvc5 unless it is lifted.
            Self::Cvc5 => &["--lang=smt2", "--incremental", "--bv-to-bool"],
            Self::Bitwuzla => &["--lang", "smt2", "--memory-limit", "1024"],
        }
    }

    /// What comes before the first query.
    pub(super) fn opening(self) -> &'static str {
        match self {
            // This spares z3 an unknown function for each conversion that the script guards anyway.
            Self::Z3 => "(set-option :rewriter.hi_fp_unspecified true)",
            Self::Cvc5 | Self::Bitwuzla => "(set-option :produce-models true)\n(set-logic QF_BVFP)",
        }
    }

    /// The makers of cvc5 and Bitwuzla call the other float formats experimental, and a proof must
    /// not rest on those.
    pub(super) fn understands(self, tape: &Tape) -> bool {
        super::floats::widths(tape).all(|width| match self {
            Self::Z3 => true,
            Self::Cvc5 => matches!(width, 32 | 64),
            Self::Bitwuzla => width != 80,
        })
    }
}
