//! Attributes, most of which libclang shows only as a place in the text.

use crate::libclang::Cursor;
use crate::preprocessed::Preprocessed;
use crate::tokens::tokens;

/// For each attribute of this name on the declaration, the tokens that follow the name.
pub fn attributes<'text>(
    text: &'text Preprocessed,
    declaration: Cursor,
    name: &str,
) -> Vec<Vec<&'text [u8]>> {
    let all = declaration.children().into_iter().filter(|child| child.is_attribute());
    let named = all.filter_map(|attribute| {
        let mut words = tokens(text.text_of(attribute))
            .skip_while(|word| matches!(*word, b"gnu" | b"__gnu__" | b"clang" | b":"));
        // `__noreturn__` and `_Noreturn` are `noreturn`.
        let written = str::from_utf8(words.next()?).ok()?.trim_matches('_');
        written.eq_ignore_ascii_case(name).then(|| words.collect())
    });
    named.collect()
}

pub fn has_attribute(text: &Preprocessed, declaration: Cursor, name: &str) -> bool {
    !attributes(text, declaration, name).is_empty()
}
