//! Puts text around pieces of the preprocessed source. No line break is added or taken away, so
//! every line keeps its number.

use std::cmp::Reverse;

use crate::preprocessed::Preprocessed;
use crate::syntax::Span;

/// In C++, each call of these is skipped while the compiler evaluates a constant.
const HOOKS: [&str; 2] = ["__chaski_hit(", "__chaski_label("];

/// Spans must nest or be apart. Of two equal ones, the first is the outer.
pub struct Rewrite {
    pub is_cxx: bool,
    wraps: Vec<Wrap>,
    prefixes: Vec<(usize, String)>,
}

struct Wrap {
    span: Span,
    before: String,
    after: String,
}

impl Rewrite {
    pub fn new(text: &Preprocessed) -> Self {
        Self { is_cxx: text.is_cxx(), wraps: Vec::new(), prefixes: Vec::new() }
    }

    pub fn wrap(&mut self, span: Span, before: impl Into<String>, after: impl Into<String>) {
        self.wraps.push(Wrap { span, before: before.into(), after: after.into() });
    }

    /// Puts `text` ahead of all that is wrapped around what starts at `offset`.
    pub fn prefix(&mut self, offset: usize, text: String) {
        self.prefixes.push((offset, text));
    }

    /// `declarations` go after the first line, which is the marker that names the file.
    pub fn apply(mut self, text: &[u8], declarations: &str) -> Vec<u8> {
        let declarations =
            &if self.is_cxx { self.fit_to_cxx(declarations) } else { declarations.to_owned() };
        self.wraps.sort_by_key(|wrap| (wrap.span.start, Reverse(wrap.span.end)));
        let closings = self.wraps.iter().rev().map(|wrap| (wrap.span.end, wrap.after.as_str()));
        let openings = self.wraps.iter().map(|wrap| (wrap.span.start, wrap.before.as_str()));
        let second_line = text.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let mut insertions = vec![(second_line, declarations.as_str())];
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

    /// Gives the declarations with C's linkage, and with the promise that no probe throws.
    fn fit_to_cxx(&mut self, declarations: &str) -> String {
        let wraps = self.wraps.iter_mut().flat_map(|wrap| [&mut wrap.before, &mut wrap.after]);
        for text in wraps.chain(self.prefixes.iter_mut().map(|it| &mut it.1)) {
            for hook in HOOKS {
                *text =
                    text.replace(hook, &format!("__builtin_is_constant_evaluated()?void():{hook}"));
            }
        }
        match declarations.trim_end() {
            "" => String::new(),
            all => format!(
                "extern \"C\" {{ {} }}\n",
                all.replace(");", ") __attribute__((__nothrow__));")
            ),
        }
    }
}
