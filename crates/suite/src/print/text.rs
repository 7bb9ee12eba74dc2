//! C as text: literals, comments, layout, and the identifiers in a piece of source.

use std::ops::Range;

pub(super) const WIDTH: usize = 100;
pub(super) const INDENT: &str = "    ";

const KEYWORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue \
    default do double else enum extern false float for goto if inline int long nullptr register \
    restrict return short signed sizeof static static_assert struct switch thread_local true \
    typedef typeof typeof_unqual union unsigned void volatile while";

pub(super) fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

pub(super) fn is_keyword_of_cxx(word: &str) -> bool {
    const MORE: &str = "and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield \
        compl concept const_cast consteval constinit decltype delete dynamic_cast explicit export friend \
        mutable namespace new noexcept not not_eq operator or or_eq private protected public \
        reinterpret_cast requires static_cast std template this throw try typeid typename using virtual \
        wchar_t xor xor_eq";
    MORE.split_whitespace().any(|keyword| keyword == word)
}

/// In parentheses if a macro would take it for several arguments.
pub(super) fn as_one_argument(expression: &str) -> String {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    let has_comma = expression.bytes().any(|byte| {
        match (quote, byte) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(_), b'\\') => is_escaped = true,
            (Some(open), _) => quote = (open != byte).then_some(open),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') => depth -= 1,
            _ => return byte == b',' && depth == 0,
        }
        false
    });
    if has_comma { format!("({expression})") } else { expression.to_owned() }
}

/// Whether a byte reads well in a literal.
pub(super) fn is_legible(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t')
}

fn escape(byte: u8, quote: u8) -> String {
    match byte {
        b'\n' => "\\n".to_owned(),
        b'\r' => "\\r".to_owned(),
        b'\t' => "\\t".to_owned(),
        0x08 => "\\b".to_owned(),
        0x0c => "\\f".to_owned(),
        0 => "\\0".to_owned(),
        _ if byte == quote || byte == b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\x{byte:02x}"),
    }
}

pub(super) fn character(byte: u8) -> String {
    format!("'{}'", escape(byte, b'\''))
}

/// A string literal; a long one is in pieces on lines of their own.
pub(super) fn string(bytes: &[u8]) -> String {
    let mut pieces = vec![String::new()];
    for (at, &byte) in bytes.iter().enumerate() {
        let next = bytes.get(at + 1).copied().unwrap_or_default();
        let mut escaped = escape(byte, b'"');
        if escaped.starts_with("\\x") && next.is_ascii_hexdigit()
            || byte == 0 && next.is_ascii_digit()
        {
            // Only an octal escape has a fixed length.
            escaped = format!("\\{byte:03o}");
        } else if byte == b'?' && bytes[..at].ends_with(b"?") {
            escaped = "\\?".to_owned();
        }
        match pieces.last_mut() {
            Some(piece) if piece.len() < WIDTH - 20 => *piece += &escaped,
            _ => pieces.push(escaped),
        }
    }
    format!("\"{}\"", pieces.join(&format!("\"\n{INDENT}\"")))
}

/// Makes the user's text safe inside a comment, on one line.
pub(super) fn commentable(text: &str) -> String {
    let mut safe = String::new();
    for word in text.split_whitespace() {
        safe += if safe.is_empty() { "" } else { " " };
        for next in word.chars() {
            let pair = (safe.chars().next_back().unwrap_or(' '), next);
            if matches!(pair, ('/', '*') | ('*', '/') | ('?', '?')) {
                safe.push(' ');
            }
            // gcc warns of characters that turn the direction of writing.
            let is_hidden = matches!(next, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            safe.push(if is_hidden || next.is_control() { '\u{fffd}' } else { next });
        }
    }
    safe
}

/// A comment with these paragraphs, which are already [`commentable`].
pub(super) fn comment(paragraphs: &[String]) -> String {
    let lines = paragraphs.iter().flat_map(|paragraph| {
        let lines = fill(paragraph.split(' '), WIDTH - 6).into_iter().enumerate();
        lines.map(|(at, line)| if at == 0 { line } else { INDENT.repeat(3) + &line })
    });
    // A backslash at the end of a line would join it to the next.
    let closed = lines.map(|line| if line.ends_with('\\') { line + " *" } else { line });
    format!("/* {} */\n", closed.collect::<Vec<_>>().join("\n * "))
}

fn fill<S: AsRef<str>>(words: impl Iterator<Item = S>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        let word = word.as_ref();
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

pub(super) fn indented(text: &str) -> String {
    format!("{INDENT}{}", text.replace('\n', &format!("\n{INDENT}")))
}

/// `{a, b}` if it is short. Otherwise small items fill lines, and larger ones get a line each.
pub(super) fn braced(items: &[String]) -> String {
    let flat = items.join(", ");
    if flat.len() <= WIDTH - 40 && !flat.contains('\n') {
        return format!("{{{flat}}}");
    }
    let ended = items.iter().map(|item| format!("{item},"));
    let are_small = items.iter().all(|item| item.len() <= 12 && !item.starts_with('.'));
    let lines = fill(ended, if are_small { WIDTH - 16 } else { 0 });
    format!("{{\n{}\n}}", indented(&lines.join("\n")))
}

/// A declaration with its initialiser, which moves to the next line if both do not fit on one.
pub(super) fn initialised(declaration: &str, initialiser: &str) -> String {
    let is_long = declaration.len() + initialiser.len() > WIDTH - 8 && !initialiser.contains('\n');
    format!("{declaration} ={}{initialiser}", if is_long { "\n    " } else { " " })
}

/// `callee(a, b)`, continued on more lines if it is long.
pub(super) fn call<S: AsRef<str>>(callee: &str, arguments: &[S]) -> String {
    let last = arguments.len().saturating_sub(1);
    let items = arguments.iter().enumerate();
    let ended = items.map(|(at, item)| item.as_ref().to_owned() + if at < last { "," } else { "" });
    let lines = fill(ended, (WIDTH - 8).saturating_sub(callee.len()));
    format!("{callee}({})", lines.join(&format!("\n{INDENT}")))
}

/// Where the identifiers are, outside comments and literals.
pub(super) fn identifiers(source: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = source.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 128..);
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(first) = bytes.get(at) {
            let start = at;
            at += 1;
            if bytes[start..].starts_with(b"/*") {
                at = source[at..].find("*/").map_or(bytes.len(), |length| at + length + 2);
            } else if matches!(first, b'"' | b'\'') {
                while bytes.get(at).is_some_and(|byte| byte != first) {
                    at += 1 + usize::from(bytes[at] == b'\\');
                }
                at += 1;
            } else if is_word(first) {
                at += bytes[at..].iter().take_while(|byte| is_word(byte)).count();
                if !first.is_ascii_digit() {
                    return Some(start..at);
                }
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_do_not_run_into_what_follows() {
        assert_eq!(string(b"a\x01b\x01z\x001\0z"), r#""a\001b\x01z\0001\0z""#);
        assert_eq!(string(b"??/\"\\'"), r#""?\?/\"\\'""#);
        assert_eq!(character(b'\''), r"'\''");
    }

    #[test]
    fn text_cannot_end_or_nest_a_comment() {
        assert_eq!(commentable("a */ b /*/\n ???/"), "a * / b / * / ? ? ?/");
    }

    #[test]
    fn identifiers_are_not_seen_in_comments_and_literals() {
        let source = r#"a("b\"c", '"', 1ul) /* d */ e_1"#;
        assert_eq!(identifiers(source).map(|at| &source[at]).collect::<Vec<_>>(), ["a", "e_1"]);
    }
}
