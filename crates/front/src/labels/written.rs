//! Finds the labels that are written in a source file, as comments or as calls.

use super::{Request, Role, Written};
use crate::syntax::Span;
use crate::{Error, tokens};

/// Macros or functions whose first argument is a predicate. The others name it.
const CALLEES: [&[u8]; 3] = [b"CHASKI_LABEL", b"chaski_label", b"pc_label"];

/// After these, such a name is being declared.
const DECLARERS: [&[u8]; 5] = [b"define", b"void", b"int", b"bool", b"_Bool"];

pub(super) fn requests(source: &Written) -> Result<Vec<Request>, Error> {
    let text = source.bytes;
    let (mut requests, mut previous) = (Vec::new(), &b""[..]);
    // The name of the directive that the line holds, which is empty just after its `#`.
    let (mut directive, mut starts_line): (Option<&[u8]>, _) = (None, true);
    for span in lexemes(text) {
        let lexeme = &text[span.clone()];
        let (is_comment, mut found) = (matches!(lexeme, [b'/', b'/' | b'*', ..]), None);
        match lexeme {
            _ if is_comment => found = in_comment(lexeme),
            b"\n" => (directive, starts_line) = (None, true),
            b"#" if starts_line => directive = Some(b""),
            _ if directive == Some(b"") => directive = Some(lexeme),
            _ if CALLEES.contains(&lexeme) && !DECLARERS.contains(&previous) => {
                found = in_call(&text[span.end..]).map(Ok);
            }
            _ => {}
        }
        if !is_comment && lexeme != b"\n" {
            (previous, starts_line) = (lexeme, false);
        }
        let Some(found) = found else { continue };
        let refuse = |problem: &str| Error::Label {
            location: source.location(span.start),
            problem: problem.to_owned(),
        };
        let (name, predicate) = found.map_err(refuse)?;
        let is_in_macro = directive == Some(b"define");
        if directive.is_some() && !is_in_macro {
            return Err(refuse("a label cannot be on the line of a directive; give it its own"));
        }
        requests.push(Request {
            role: Role::Label(name),
            predicate: super::checked::one_line(&predicate).map_err(|it| refuse(&it))?,
            offset: span.start,
            origin: None,
            is_call: !is_comment,
            is_in_macro,
        });
    }
    Ok(requests)
}

/// The name and the predicate of `chaski label "name": predicate`. None for any other comment.
fn in_comment(comment: &[u8]) -> Option<Result<(String, String), &'static str>> {
    let is_odd_space = |it: char| it.is_whitespace() && !it.is_ascii();
    let comment = String::from_utf8_lossy(comment).replace(is_odd_space, " ");
    let body = comment.strip_prefix("/*").map_or(&*comment, |it| it.trim_end_matches("*/"));
    let body = body.trim_start_matches(|it: char| "/*!".contains(it) || it.is_whitespace());
    let mut words = tokens::spans(body.as_bytes()).map(|span| (&body[span.clone()], span.end));
    if !body.starts_with("chaski") || words.next()?.0 != "chaski" || words.next()?.0 != "label" {
        return None;
    }
    Some(match (words.next(), words.next()) {
        (Some((":", end)), _) => Ok((String::new(), body[end..].to_owned())),
        (Some((name, _)), Some((":", end))) if name.starts_with('"') => {
            Ok((tokens::normalise(name.as_bytes()), body[end..].to_owned()))
        }
        _ => Err("a label is written `chaski label \"name\": predicate`, with or without the name"),
    })
}

/// The same of `(predicate, name…)`, if `text` starts with that.
fn in_call(text: &[u8]) -> Option<(String, String)> {
    let opening = tokens::spans(text).next().filter(|span| text[span.start] == b'(')?;
    let closing = tokens::outermost(text).nth(1)?;
    let inside = &text[opening.end..closing.start];
    let comma = tokens::outermost(inside).find(|span| inside[span.start] == b',');
    let Span { start, end } = comma.unwrap_or(inside.len()..inside.len());
    Some((tokens::normalise(&inside[end..]), tokens::normalise(&inside[..start])))
}

/// Tokens, comments and line ends, in directives too. A quote that its line does not close, as in
/// the prose under `#if 0`, is a token by itself.
fn lexemes(text: &[u8]) -> impl Iterator<Item = Span> {
    let mut at = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    std::iter::from_fn(move || {
        loop {
            let rest = &text[at..];
            let line = || tokens::length_through(rest, b'\n');
            let (length, counts) = match rest {
                [] => return None,
                [b'\\', b'\n', ..] => (2, false),
                [b'\\', b'\r', b'\n', ..] => (3, false),
                [b'\n', ..] => (1, true),
                [blank, ..] if blank.is_ascii_whitespace() => (1, false),
                [b'/', b'/', ..] => (rest[..line()].trim_ascii_end().len(), true),
                [b'/', b'*', inside @ ..] => {
                    let end = inside.windows(2).position(|pair| pair == b"*/");
                    (end.map_or(rest.len(), |end| end + 4), true)
                }
                [quote @ (b'"' | b'\''), ..] => {
                    let length = 1 + tokens::length_through(&rest[1..], *quote);
                    let is_closed = tokens::length_through(&rest[..length], b'\n') == length;
                    (if is_closed { length } else { 1 }, true)
                }
                _ => (tokens::token_length(rest)?, true),
            };
            at += length;
            if counts {
                return Some(at - length..at);
            }
        }
    })
}
