//! The choice of a test framework.

use std::str::FromStr;
use std::time::Duration;

use chaski_suite::Runner;

use crate::{Error, Options};

/// What generated tests are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framework {
    /// A runner in the test file itself, which forks for each test.
    #[default]
    Plain,
    /// A runner in the test file itself that needs no `fork`, for a target without an operating system.
    Bare,
    /// Unity, of ThrowTheSwitch.
    Unity,
    /// cmocka.
    Cmocka,
    /// GoogleTest.
    Gtest,
    /// The XML files of Test-Comp, for a whole program, beside tests as for [`Framework::Plain`].
    TestComp,
}

const NAMES: [(&str, Framework); 6] = [
    ("plain", Framework::Plain),
    ("bare", Framework::Bare),
    ("unity", Framework::Unity),
    ("cmocka", Framework::Cmocka),
    ("gtest", Framework::Gtest),
    ("test-comp", Framework::TestComp),
];

impl FromStr for Framework {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, framework)| *framework).ok_or_else(|| {
            let known = NAMES.map(|(name, _)| name).join(", ");
            Error::input(format_args!("unknown framework `{name}`; the frameworks are {known}"))
        })
    }
}

impl Framework {
    pub(crate) fn name(self) -> &'static str {
        NAMES.iter().find(|it| it.1 == self).map_or("", |it| it.0)
    }

    fn for_suite(self) -> chaski_suite::Framework {
        match self {
            Self::Plain | Self::TestComp => chaski_suite::Framework::Plain,
            Self::Bare => chaski_suite::Framework::Bare,
            Self::Unity => chaski_suite::Framework::Unity,
            Self::Cmocka => chaski_suite::Framework::Cmocka,
            Self::Gtest => chaski_suite::Framework::Gtest,
        }
    }
}

const RUNNER_SECONDS: u64 = 30;

impl Options {
    /// A runner makes tests bare, unless they are asked to be something else.
    pub(crate) fn suite_framework(&self) -> Result<chaski_suite::Framework, Error> {
        match (self.framework, &self.runner) {
            (framework, None) => Ok(framework.for_suite()),
            (_, Some(command)) if command.trim().is_empty() => {
                Err(Error::input("the runner is an empty command"))
            }
            (Framework::Plain | Framework::Bare, Some(_)) => Ok(chaski_suite::Framework::Bare),
            (other, Some(_)) => Err(Error::input(format_args!(
                "tests for {} need an operating system, so they cannot go through a runner; use the framework `bare`",
                other.for_suite().title()
            ))),
        }
    }

    pub(crate) fn runner_link_flags(&self) -> Result<Vec<String>, Error> {
        let flags = self.runner_link.as_deref().unwrap_or_default();
        shlex::split(flags).ok_or_else(|| {
            Error::input(format_args!("a quote is left open in the runner's link flags: {flags}"))
        })
    }

    pub(crate) fn suite_runner<'a>(&'a self, link_flags: &'a [String]) -> Option<Runner<'a>> {
        let patience = Duration::from_secs(self.runner_timeout.map_or(RUNNER_SECONDS, Into::into));
        self.runner.as_deref().map(|command| Runner { command, link_flags, patience })
    }
}
