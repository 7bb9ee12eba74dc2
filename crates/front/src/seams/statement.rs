//! Inline assembly as it is written, and the same statement without its instructions.
//!
//! What is left is still `asm`, so it has the objectives that it had, and the prover still knows
//! nothing of its effects.

use std::collections::BTreeSet;

use super::overlay::on_one_line;
use crate::syntax::Span;
use crate::tokens;

const KEYWORDS: [&[u8]; 3] = [b"asm", b"__asm", b"__asm__"];
const QUALIFIERS: &str = "volatile __volatile __volatile__ inline __inline __inline__ goto";

/// The words that start assembly: the keywords, and macros such as CMSIS's `__ASM`.
pub struct Keywords(BTreeSet<Vec<u8>>);

pub struct Statement<'a> {
    pub span: Span,
    /// The template, the outputs, the inputs, the clobbers and the labels, as far as it has them.
    sections: Vec<&'a [u8]>,
}

impl Keywords {
    /// `output` is preprocessed text with the definitions of macros.
    pub fn new(output: &[u8]) -> Self {
        let mut known = BTreeSet::from(KEYWORDS.map(<[u8]>::to_vec));
        for line in output.split(|byte| *byte == b'\n') {
            let Some(definition) = line.strip_prefix(b"#define ") else { continue };
            if let [name, first, rest @ ..] = &Vec::from_iter(tokens::tokens(definition))[..]
                && known.contains(*first)
                && rest.iter().all(|word| is_qualifier(word))
            {
                known.insert(name.to_vec());
            }
        }
        Self(known)
    }

    /// What looks like assembly in a file, in its macros too. Some of it may be in comments.
    pub fn statements<'a>(&self, text: &'a [u8]) -> Vec<Statement<'a>> {
        let (mut found, mut start, mut previous) = (Vec::new(), 0, &b""[..]);
        for word in text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_') {
            if self.0.contains(word) && previous != b"define" && !ends_directive(text, start) {
                found.extend(Statement::read(text, start));
            }
            previous = if word.is_empty() { previous } else { word };
            start += word.len() + 1;
        }
        found
    }
}

/// Whether the word at `start` is in a directive, and no parenthesis follows it there.
fn ends_directive(text: &[u8], start: usize) -> bool {
    let before = text[..start].rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let after = &text[start..][..tokens::length_through(&text[start..], b'\n')];
    before.trim_ascii_start().starts_with(b"#") && !after.contains(&b'(')
}

pub fn is_keyword(word: &[u8]) -> bool {
    KEYWORDS.contains(&word)
}

fn is_qualifier(word: &[u8]) -> bool {
    QUALIFIERS.split(' ').any(|it| it.as_bytes() == word)
}

impl<'a> Statement<'a> {
    /// The keyword is the first token from `start`. A qualifier may be a macro, so any word is one.
    pub fn read(text: &'a [u8], start: usize) -> Option<Self> {
        let rest = &text[start..];
        let mut before = tokens::spans(rest).take(5);
        let open = before.find(|span| !tokens::is_identifier(&rest[span.clone()]))?;
        let (mut sections, mut from, mut depth) = (Vec::new(), open.end, 0);
        for span in tokens::spans(rest).skip_while(|span| span.start < open.start) {
            let byte = rest[span.start];
            depth += tokens::nesting(byte);
            if rest[open.start] != b'(' {
                break;
            } else if depth == 0 || depth == 1 && byte == b':' {
                sections.push(&rest[std::mem::replace(&mut from, span.end)..span.start]);
            }
            if depth == 0 {
                return Some(Self { span: start..start + span.end, sections });
            }
        }
        None
    }

    /// The words of its instructions, without operands such as `%0`, numbers and labels.
    pub fn words(&self) -> Vec<String> {
        let strings = tokens::tokens(self.sections[0]).filter_map(|it| it.strip_prefix(b"\""));
        let text = String::from_iter(strings.map(String::from_utf8_lossy)).replace('"', "");
        let text = text.replace("\\n", " ").replace("\\t", " ");
        let words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_%[".contains(it));
        words.filter(|it| tokens::is_identifier(it.as_bytes())).map(str::to_owned).collect()
    }

    pub fn has_operands(&self) -> bool {
        self.sections.len() > 1
    }

    pub fn outputs(&self) -> usize {
        self.operands(1).len()
    }

    /// On one line. Its inputs are still evaluated, and each output gets the result of a stub.
    pub fn emptied(&self, answers: &[String]) -> Vec<u8> {
        let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
        for (number, (place, answer)) in self.operands(1).iter().zip(answers).enumerate() {
            outputs.push([b"\"=r\"", &place[..]].concat());
            let (before, after) = (format!("\"{number}\"((__typeof__"), format!("){answer}())"));
            inputs.push([before.as_bytes(), place, after.as_bytes()].concat());
        }
        inputs.extend(self.operands(2).iter().map(|value| [b"\"X\"", &value[..]].concat()));
        let mut sections = vec![b"\"\"".to_vec(), outputs.join(&b','), inputs.join(&b',')];
        let labels = self.sections.get(4).map(|labels| on_one_line(labels));
        let head = if labels.is_some() { "__asm__ goto(" } else { "__asm__ __volatile__(" };
        sections.extend(labels.into_iter().flat_map(|labels| [Vec::new(), labels]));
        [head.as_bytes(), &sections.join(&b" : "[..]), b")"].concat()
    }

    /// The expression of each, with its parentheses.
    fn operands(&self, section: usize) -> Vec<Vec<u8>> {
        let text = self.sections.get(section).copied().unwrap_or_default();
        let brackets = tokens::outermost(text).filter(|it| matches!(text[it.start], b'(' | b')'));
        let brackets = Vec::from_iter(brackets);
        brackets.chunks_exact(2).map(|it| on_one_line(&text[it[0].start..it[1].end])).collect()
    }

    /// Whether no macro hides where its operands are.
    pub fn is_like(&self, expanded: &Statement) -> bool {
        self.sections.len() == expanded.sections.len()
            && (1..=2).all(|at| self.operands(at).len() == expanded.operands(at).len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_keeps_its_operands_and_loses_its_instructions() {
        let text = b"#define __ASM __asm\n#define GET(x) __ASM volatile ( \\\n\
            \"mrs %0, base\" \"pri\\n\" : [to] \"=&l\" (x) : \"I\" (a ? 1 : 2) : \"r0\")";
        let [statement] = &Keywords::new(text).statements(text)[..] else { panic!("not one") };
        assert_eq!(statement.words(), ["mrs", "basepri"]);
        assert_eq!(
            String::from_utf8_lossy(&statement.emptied(&["f".into()])),
            r#"__asm__ __volatile__("" : "=r"(x) : "0"((__typeof__(x))f()),"X"(a ? 1 : 2))"#
        );
    }
}
