//! Finds text that differs from one build to the next: `__FILE__`, `__DATE__` and `__TIME__`.

use chaski_ir::{Contents, Module};

/// `9` stands for a digit, `_` for a digit or a space, and `A` for a letter.
const STAMPS: [&[u8]; 2] = [b"AAA _9 9999", b"99:99:99"];

pub(super) fn is_in(text: &[u8], module: &Module) -> bool {
    let contains =
        |whole: &[u8], part: &[u8]| whole.windows(part.len()).any(|window| window == part);
    let is_literal = |part: &[u8]| {
        module.data.iter().any(|data| matches!(&data.contents, Contents::Defined { bytes, .. } if contains(bytes, part)))
    };
    let has_stamp = |stamp: &[u8]| {
        text.windows(stamp.len()).any(|window| fits(window, stamp) && is_literal(window))
    };
    // The models have no file, and come from one called `-`.
    let mut names = module
        .files
        .iter()
        .filter(|file| file.extension().is_some())
        .filter_map(|file| file.file_name());
    names.any(|name| contains(text, name.as_encoded_bytes())) || STAMPS.into_iter().any(has_stamp)
}

fn fits(text: &[u8], stamp: &[u8]) -> bool {
    text.iter().zip(stamp).all(|(byte, class)| match class {
        b'9' => byte.is_ascii_digit(),
        b'_' => byte.is_ascii_digit() || *byte == b' ',
        b'A' => byte.is_ascii_alphabetic(),
        _ => byte == class,
    })
}
