//! What tests are written for, and what that adds to their build.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::print::SIGNATURE;

/// The environment variable that names the folder of `unity.c` and `unity.h`.
pub const UNITY_DIR: &str = "UNITY_DIR";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Framework {
    #[default]
    Plain,
    Bare,
    Unity,
    Cmocka,
    Gtest,
}

impl Framework {
    /// What a test file was written for, as its first line says.
    pub fn of_file(text: &[u8]) -> Self {
        let first_line = text.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let first_line = String::from_utf8_lossy(first_line);
        let signed = first_line.rfind(SIGNATURE).map_or("", |at| &first_line[at..]);
        let others = [Self::Bare, Self::Unity, Self::Cmocka, Self::Gtest];
        others.into_iter().find(|it| signed.starts_with(&it.signature())).unwrap_or_default()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Plain => "the plain runner",
            Self::Bare => "a bare target",
            Self::Unity => "Unity",
            Self::Cmocka => "cmocka",
            Self::Gtest => "GoogleTest",
        }
    }

    pub(crate) fn signature(self) -> String {
        match self {
            Self::Plain => SIGNATURE.to_owned(),
            _ => format!("{SIGNATURE} for {}", self.title()),
        }
    }

    /// What follows the objects when a program is linked by a C compiler.
    pub fn libraries(self) -> &'static [&'static str] {
        match self {
            Self::Cmocka => &["-lcmocka"],
            Self::Gtest => &["-lgtest", "-lstdc++", "-pthread"],
            Self::Plain | Self::Bare | Self::Unity => &[],
        }
    }
}

/// The C++ file that gives GoogleTest the tests of `test_NAME.c`, which is `gtest_NAME.cpp`.
pub fn gtest_file(test_file: &Path) -> PathBuf {
    let mut name = OsStr::new("g").to_owned();
    name.push(test_file.file_name().unwrap_or_default());
    test_file.with_file_name(name).with_extension("cpp")
}
