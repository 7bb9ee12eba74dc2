//! Keeps users' text from steering a terminal.

use std::fmt::Display;

/// One line, with each control character written as an escape.
pub fn printable(text: impl Display) -> String {
    escape(text.to_string(), &[])
}

/// As [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: impl Display) -> String {
    escape(text.to_string(), &['\n', '\t'])
}

/// Controls, and the marks that reorder text.
pub(crate) fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: String, kept: &[char]) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text;
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if steers_terminal(character) && !kept.contains(&character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
