//! The choice of a test framework.

use std::str::FromStr;

use crate::Error;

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
}

const NAMES: [(&str, Framework); 5] = [
    ("plain", Framework::Plain),
    ("bare", Framework::Bare),
    ("unity", Framework::Unity),
    ("cmocka", Framework::Cmocka),
    ("gtest", Framework::Gtest),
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
