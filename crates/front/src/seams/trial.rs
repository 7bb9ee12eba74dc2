//! The preprocessed text that clang is asked to assemble, and where its errors are in it.

use std::collections::{BTreeMap, BTreeSet};

use crate::tokens;

/// The same offsets, but no line markers to change what errors say, and no body that is only inline.
pub fn for_trial(text: &[u8]) -> Vec<u8> {
    let mut trial = text.to_vec();
    for span in tokens::spans(text) {
        if matches!(&text[span.clone()], b"inline" | b"__inline" | b"__inline__") {
            trial[span].fill(b' ');
        }
    }
    let lines = trial.split_mut(|byte| *byte == b'\n');
    lines.filter(|line| line.starts_with(b"# ")).for_each(|line| line.fill(b' '));
    trial
}

/// By their offsets.
pub fn errors<'a>(text: &[u8], message: &'a str) -> BTreeMap<usize, &'a str> {
    let breaks = text.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
    let starts = Vec::from_iter([0].into_iter().chain(breaks.map(|(at, _)| at + 1)));
    let errors = message.lines().filter_map(|line| {
        let (place, problem) = line.strip_prefix("<stdin>:")?.split_once(" error: ")?;
        let mut numbers = place.split(':').map(|it| it.parse::<usize>().ok()?.checked_sub(1));
        Some((starts.get(numbers.next()??)? + numbers.next()??, problem))
    });
    errors.collect()
}

/// Where the declarations at file scope start.
pub fn at_file_scope(text: &[u8]) -> BTreeSet<usize> {
    let mut previous = b';';
    let starts = tokens::outermost(text).map(|span| span.start);
    starts.filter(|at| matches!(std::mem::replace(&mut previous, text[*at]), b';' | b'}')).collect()
}

/// Whether the keyword at `start` follows no declarator.
pub fn is_statement(text: &[u8], start: usize) -> bool {
    let before = tokens::tokens(&text[..start]).last().unwrap_or_default();
    !tokens::is_identifier(before) || matches!(before, b"else" | b"do")
}
