//! Refuses text that would overflow the stack of libclang, which runs in our process.

use crate::tokens::{self, is_identifier};

const MAX_BYTES: usize = 256 << 20;
const MAX_BRACKETS: usize = 1024;
const MAX_PREFIXES: u32 = 1024;
const MAX_ALTERNATIVES: u32 = 4096;
const MAX_MARKS: u32 = 16384;

/// An assignment or a label takes so much more of the stack than another operator.
const MARKS_OF_ASSIGNMENT: u32 = 16;

/// What has piled up between one pair of brackets. Each count is a depth of recursion for a parser.
#[derive(Default)]
struct Level {
    /// Its commas part the items of an initialiser or an enum, and are no operators.
    is_list: bool,
    /// Operators, casts and heads of statements since the last operand.
    prefixes: u32,
    /// Of one chain of `else if`.
    alternatives: u32,
    /// Characters of punctuation in one expression.
    marks: u32,
}

/// `text` has been preprocessed. The error says which limit it passes, and where.
pub fn check(text: &[u8]) -> Result<(), String> {
    if text.len() > MAX_BYTES {
        return Err(format!("with its headers it has more than {} MiB", MAX_BYTES >> 20));
    }
    let (mut outer, mut level, mut previous) = (Vec::new(), Level::default(), &b""[..]);
    let mut before = previous;
    for span in tokens::spans(text) {
        let token = &text[span.clone()];
        match token {
            b"(" | b"[" | b"{" => {
                level.prefixes += 1;
                let is_list = token == b"{" && (previous != b")" || before == b"]");
                outer.push(std::mem::replace(&mut level, Level { is_list, ..Level::default() }));
            }
            b")" | b"]" => level = outer.pop().unwrap_or_default(),
            b"}" => level = Level { prefixes: 0, marks: 0, ..outer.pop().unwrap_or_default() },
            b";" => (level.prefixes, level.marks) = (0, 0),
            b"," if level.is_list => (level.prefixes, level.marks) = (0, 0),
            b"else" => level.alternatives += 1,
            b"if" if previous != b"else" => level.alternatives = 0,
            b"if" | b"while" | b"for" | b"do" | b"sizeof" => {}
            [mark] if mark.is_ascii_punctuation() && !is_identifier(token) => {
                let follows_group = matches!(previous, b")" | b"]");
                let is_infix = follows_group && !b"!~".contains(mark);
                level.prefixes = if is_infix { 0 } else { level.prefixes + 1 };
                let is_comparison = matches!(previous, b"=" | b"!" | b"<" | b">")
                    || text.get(span.end) == Some(&b'=');
                let is_heavy = *mark == b'=' && !is_comparison || *mark == b':' && before == b":";
                level.marks += if is_heavy { MARKS_OF_ASSIGNMENT } else { 1 };
            }
            _ => level.prefixes = 0,
        }
        let (most, what) = match () {
            () if outer.len() > MAX_BRACKETS => {
                (MAX_BRACKETS as u32, "brackets within one another")
            }
            () if level.prefixes > MAX_PREFIXES => {
                (MAX_PREFIXES, "operators or statements around one operand")
            }
            () if level.alternatives > MAX_ALTERNATIVES => {
                (MAX_ALTERNATIVES, "times `else` in one chain")
            }
            () if level.marks > MAX_MARKS => {
                (MAX_MARKS, "characters of operators in one expression")
            }
            () => {
                (before, previous) = (previous, token);
                continue;
            }
        };
        let near = &text[span.start..text.len().min(span.start + 40)];
        let near =
            String::from_utf8_lossy(near.split(|it| *it == b'\n').next().unwrap_or_default());
        return Err(format!(
            "it has more than {most} {what}, which is chaski's limit, at `{near}`"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn depth_is_refused_and_length_is_not() {
        let passes = |part: &str, times| {
            check(format!("f() {{ {} }}", part.repeat(times)).as_bytes()).is_ok()
        };
        for part in [
            "(",
            "!",
            "(int)",
            "if (a) ",
            "if (a) b; else ",
            "a + ",
            "case 1: ",
            "a = ",
            "a: ",
            "a, ",
        ] {
            assert!(passes(part, 1000) && !passes(part, 20_000), "{part}");
        }
        for list in ["int a[] = {", "(int[]){", "enum e {"] {
            assert!(check(format!("{list}{}}}", "a = -1, ".repeat(100_000)).as_bytes()).is_ok());
        }
        for part in ["a = -b + c;", "{-1, 2},", "if (a) { b; } else c;", "case 1: break;", "\"a\" "]
        {
            assert!(passes(part, 100_000), "{part}");
        }
        assert!(passes("(a) + ", 10_000));
    }
}
