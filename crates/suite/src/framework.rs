//! What tests are written for, and what that adds to their build.

use std::ffi::{OsStr, OsString};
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

/// The assertions of Unity and cmocka that tests use. A test file defines all others itself.
pub fn framework_assertions<'a>() -> impl Iterator<Item = &'a str> {
    let headers = [
        include_str!("../runtime/stand_ins/unity.h"),
        include_str!("../runtime/stand_ins/cmocka.h"),
    ];
    let macros = headers
        .into_iter()
        .flat_map(str::lines)
        .filter_map(|it| it.strip_prefix("#define ")?.split_once('('));
    macros.map(|it| it.0).filter(|it| it.starts_with("TEST_ASSERT_") || it.starts_with("assert_"))
}

/// The C++ file that gives GoogleTest the tests of `test_NAME.c`, which is `gtest_NAME.cpp`.
pub fn gtest_file(test_file: &Path) -> PathBuf {
    let mut name = OsStr::new("g").to_owned();
    name.push(test_file.file_name().unwrap_or_default());
    test_file.with_file_name(name).with_extension("cpp")
}

/// Those of a unit's flags that `unity.c` must share. Others may give it a target's headers.
pub fn unity_flags(flags: &[impl AsRef<OsStr>]) -> Vec<OsString> {
    let mut words = flags.iter().map(AsRef::as_ref);
    let mut joined = Vec::new();
    while let Some(word) = words.next() {
        let value = if word == "-D" || word == "-I" { words.next() } else { None };
        joined.push(OsString::from_iter([word].into_iter().chain(value)));
    }
    let starts =
        |flag: &OsString, start: &str| flag.as_encoded_bytes().starts_with(start.as_bytes());
    let has_config = joined.iter().any(|flag| starts(flag, "-DUNITY_INCLUDE_CONFIG_H"));
    joined.retain(|flag| {
        flag == "-m32" || starts(flag, "-DUNITY_") || has_config && starts(flag, "-I")
    });
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unity_gets_include_folders_only_for_its_configuration() {
        let flags =
            ["-Werror", "-I", "a", "-D", "UNITY_OUTPUT_COLOR", "-DX", "-DUNITY_INCLUDE_CONFIG_H"];
        assert_eq!(unity_flags(&flags[..6]), ["-DUNITY_OUTPUT_COLOR"]);
        assert_eq!(
            unity_flags(&flags),
            ["-Ia", "-DUNITY_OUTPUT_COLOR", "-DUNITY_INCLUDE_CONFIG_H"]
        );
    }
}
