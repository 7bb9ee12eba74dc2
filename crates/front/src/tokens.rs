//! Just enough of a C lexer to find punctuation and words between the nodes that clang reports.

use crate::syntax::Span;

/// Words, numbers, quoted literals and single punctuation marks. White space, comments and
/// directives come between them.
pub fn spans(text: &[u8]) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = skip_blanks(text, at);
        at = start + token_length(text.get(start..)?)?;
        Some(start..at)
    })
}

pub fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    spans(text).map(|span| &text[span])
}

/// The tokens that no brackets enclose, the outermost brackets included.
pub fn outermost(text: &[u8]) -> impl Iterator<Item = Span> {
    let mut depth = 0;
    spans(text).filter(move |span| {
        let before = depth;
        depth += nesting(text[span.start]);
        before.min(depth) <= 0
    })
}

/// How a token that starts with `byte` changes the depth of brackets.
pub fn nesting(byte: u8) -> i32 {
    match byte {
        b'(' | b'[' | b'{' => 1,
        b')' | b']' | b'}' => -1,
        _ => 0,
    }
}

/// The text on one line, with one space wherever there was anything between two tokens.
pub fn normalise(text: &[u8]) -> String {
    let mut line = Vec::new();
    let mut end = None;
    for span in spans(text) {
        if end.replace(span.end).is_some_and(|end| end < span.start) {
            line.push(b' ');
        }
        line.extend(&text[span]);
    }
    String::from_utf8_lossy(&line).replace("\\\r\n", "").replace("\\\n", "")
}

/// A user's expression, normalised. Whatever is wrong with it, it cannot spoil the code around it.
pub fn one_line(condition: &str) -> Result<String, String> {
    let mut awaited = Vec::new();
    let is_closed = tokens(condition.as_bytes()).all(|token| match *token {
        [opener @ (b'(' | b'[' | b'{')] => {
            awaited.push(if opener == b'(' { b')' } else { opener + 2 });
            true
        }
        [closer @ (b')' | b']' | b'}')] => awaited.pop() == Some(closer),
        [quote @ (b'"' | b'\''), ref rest @ ..] => {
            rest.ends_with(&[quote]) && !rest.contains(&b'\n')
        }
        _ => true,
    });
    match is_closed && awaited.is_empty() {
        true => Ok(normalise(condition.as_bytes())),
        false => Err("its brackets or quotes are not balanced".to_owned()),
    }
}

pub fn is_identifier(text: &[u8]) -> bool {
    text.first().is_some_and(|first| !first.is_ascii_digit()) && text.iter().all(is_word_byte)
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub fn token_length(text: &[u8]) -> Option<usize> {
    let first = *text.first()?;
    Some(match first {
        b'"' | b'\'' => 1 + length_through(&text[1..], first),
        b'0'..=b'9' => text.iter().take_while(|byte| is_word_byte(byte) || **byte == b'\'').count(),
        _ => text.iter().take_while(|byte| is_word_byte(byte)).count().max(1),
    })
}

fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    let mut starts_line = false;
    loop {
        at += match &text[at..] {
            [b'\n', ..] => {
                starts_line = true;
                1
            }
            [b' ' | b'\t' | b'\r' | 0x0b | 0x0c, ..] => 1,
            [b'\\', b'\n', ..] => 2,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'#', rest @ ..] if starts_line => 1 + length_through(rest, b'\n'),
            [b'/', b'/', rest @ ..] => {
                starts_line = true;
                2 + length_through(rest, b'\n')
            }
            [b'/', b'*', rest @ ..] => {
                2 + rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |end| end + 2)
            }
            _ => return at,
        }
    }
}

/// The length up to and with the first `end` that no backslash escapes.
pub fn length_through(text: &[u8], end: u8) -> usize {
    let mut at = 0;
    while at < text.len() && text[at] != end {
        at += match text[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    text.len().min(at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalising_leaves_literals_alone() {
        let text = b" a /* x */ ==\r\n\t\"b  \\\" /*\" // y\n# 3 \"f\"\n|| \\\r\n ' '+1'0 ";
        assert_eq!(normalise(text), "a == \"b  \\\" /*\" || ' '+1'0");
    }

    #[test]
    fn brackets_hide_what_they_enclose() {
        let text = b"f(a; ')'); b[{;}])";
        let shown: Vec<u8> = outermost(text).flat_map(|span| text[span].to_vec()).collect();
        assert_eq!(shown, b"f();b[])");
    }
}
