//! The C++ file through which GoogleTest runs the tests of a C file.

use super::{SIGNATURE, text};
use crate::layout::{Kind, Layout};

const BRIDGE: &str = include_str!("../../runtime/frameworks/gtest.cpp");

pub(crate) fn file(layout: &Layout, names: &[&str]) -> String {
    let source = text::commentable(&layout.source_name);
    let tests = text::commentable(&layout.file_name(Kind::Tests).to_string_lossy());
    let reason = if layout.is_cxx {
        "Each runs in a process of its own, so"
    } else {
        "The code under test stays C, so"
    };
    let suite = suite_name(&layout.source_name);
    let cases = names
        .iter()
        .map(|name| format!("\nTEST({suite}, {name})\n{{\n    RunInC(\"{name}\");\n}}\n"));
    format!(
        "/* GoogleTest's side of the tests of {source}, {SIGNATURE}.\n \
         * {reason} the bodies of the tests are in {tests}.\n \
         */\n\n{BRIDGE}{}",
        String::from_iter(cases)
    )
}

/// GoogleTest asks for no underscores in it.
fn suite_name(source: &str) -> String {
    let stem = source.rsplit_once('.').map_or(source, |(stem, _)| stem);
    let words = stem.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = String::from_iter(words.map(|word| word[..1].to_uppercase() + &word[1..]));
    let lead = if name.starts_with(char::is_alphabetic) { "" } else { "Unit" };
    format!("{lead}{name}Test")
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_file_name_gives_an_identifier() {
        let names = ["ring_buffer.c", "7 seg.v2.c", "é.c"].map(super::suite_name);
        assert_eq!(names, ["RingBufferTest", "Unit7SegV2Test", "UnitTest"]);
    }
}
