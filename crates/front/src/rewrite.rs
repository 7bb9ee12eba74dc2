//! Puts text around pieces of the preprocessed source. No line break is added or taken away, so
//! every line keeps its number.

use std::cmp::Reverse;

use crate::syntax::Span;

/// Spans must nest or be apart. Of two equal ones, the first is the outer.
#[derive(Default)]
pub struct Rewrite {
    wraps: Vec<Wrap>,
    prefixes: Vec<(usize, String)>,
}

struct Wrap {
    span: Span,
    before: String,
    after: String,
}

impl Rewrite {
    pub fn wrap(&mut self, span: Span, before: impl Into<String>, after: impl Into<String>) {
        self.wraps.push(Wrap { span, before: before.into(), after: after.into() });
    }

    /// Puts `text` ahead of all that is wrapped around what starts at `offset`.
    pub fn prefix(&mut self, offset: usize, text: String) {
        self.prefixes.push((offset, text));
    }

    /// `declarations` go after the first line, which is the marker that names the file.
    pub fn apply(mut self, text: &[u8], declarations: &str) -> Vec<u8> {
        self.wraps.sort_by_key(|wrap| (wrap.span.start, Reverse(wrap.span.end)));
        let closings = self.wraps.iter().rev().map(|wrap| (wrap.span.end, wrap.after.as_str()));
        let openings = self.wraps.iter().map(|wrap| (wrap.span.start, wrap.before.as_str()));
        let second_line = text.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let mut insertions = vec![(second_line, declarations)];
        let prefixes = self.prefixes.iter().map(|(offset, text)| (*offset, text.as_str()));
        insertions.extend(closings.chain(prefixes).chain(openings));
        insertions.sort_by_key(|(offset, _)| *offset);

        let mut result = Vec::with_capacity(text.len());
        let mut copied = 0;
        for (offset, insertion) in insertions {
            result.extend(&text[copied..offset]);
            // So that it does not run into a keyword such as `return`.
            result.push(b' ');
            result.extend(insertion.as_bytes());
            copied = offset;
        }
        result.extend(&text[copied..]);
        result
    }
}
