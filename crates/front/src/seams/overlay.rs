//! Lets clang read edited texts under the names of the user's files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::preprocessed::Preprocessed;
use crate::syntax::Span;
use crate::{Error, Source, Toolchain, clang, tokens};

/// The name is fixed, since it ends up in the preprocessed text and so in its fingerprint.
const PRELUDE: &str = "/chaski/seams.h";
const MARK: &str = "__chaski_mark_";

/// A stretch of a text, and what takes its place.
pub type Edit = (Span, Vec<u8>);

#[derive(Clone, Default)]
pub struct Overlay {
    /// By canonical path.
    pub texts: BTreeMap<PathBuf, Vec<u8>>,
    /// Whole lines, which come before all else.
    pub prelude: String,
}

/// A source whose flags put an overlay in place, for as long as this lives.
pub struct Overlaid {
    pub source: Source,
    _saved: Vec<NamedTempFile>,
}

/// Preprocessed text in which spaces have replaced the marks.
pub struct Traced {
    pub text: Preprocessed,
    /// The number and the offset of each mark, in the order of the text.
    pub marks: Vec<(usize, usize)>,
}

impl Overlay {
    pub fn over(&self, source: &Source) -> Result<Overlaid, Error> {
        let (mut flags, mut saved) = (Vec::<OsString>::new(), Vec::new());
        let mut texts = Vec::from_iter(self.texts.iter().map(|(path, text)| (&**path, &**text)));
        if !self.prelude.is_empty() {
            texts.push((Path::new(PRELUDE), self.prelude.as_bytes()));
            flags.extend(["-include".into(), PRELUDE.into()]);
        }
        for (path, text) in texts {
            if path.as_os_str().as_encoded_bytes().contains(&b';') {
                let problem = "a file with seams cannot have a semicolon in its path".to_owned();
                return Err(Error::Unsupported { path: path.into(), problem });
            }
            let file = clang::save(text)?;
            let pair = [path.as_os_str(), file.path().as_os_str()].join(";".as_ref());
            flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
            saved.push(file);
        }
        flags.extend(source.flags.iter().cloned());
        Ok(Overlaid { source: Source { flags, ..source.clone() }, _saved: saved })
    }

    /// The text that clang reads for the file with this canonical path.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>, Error> {
        self.texts.get(path).cloned().map_or_else(|| read(path), Ok)
    }

    /// Shows where the [`mark`]s in the texts end up.
    pub fn trace(&self, toolchain: &Toolchain, source: &Source) -> Result<Traced, Error> {
        let output = clang::preprocess(toolchain, &self.over(source)?.source)?;
        let mut text = Preprocessed::new(&output, |_| false);
        let marks = Vec::from_iter(tokens::spans(&text.text).filter_map(|span| {
            let digits = text.text[span.clone()].strip_prefix(MARK.as_bytes())?;
            Some((str::from_utf8(digits).ok()?.parse().ok()?, span))
        }));
        marks.iter().for_each(|(_, span)| text.text[span.clone()].fill(b' '));
        Ok(Traced { text, marks: marks.into_iter().map(|(it, span)| (it, span.start)).collect() })
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause })
}

pub fn real_path(source: &Source, name: impl AsRef<Path>) -> Option<PathBuf> {
    source.directory.join(name).canonicalize().ok()
}

pub fn mark(offset: usize, number: usize) -> Edit {
    (offset..offset, format!(" {MARK}{number} ").into_bytes())
}

/// An edit that starts within an earlier one is left out.
pub fn edited(text: &[u8], edits: impl IntoIterator<Item = Edit>) -> Vec<u8> {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|(span, _)| (span.start, !span.is_empty()));
    let (mut result, mut copied) = (Vec::new(), 0);
    for (span, replacement) in edits {
        if span.start >= copied {
            result.extend(&text[copied..span.start]);
            result.extend(replacement);
            copied = span.end;
        }
    }
    result.extend(&text[copied..]);
    result
}

/// As [`tokens::normalise`], but it keeps bytes that are not UTF-8.
pub fn on_one_line(text: &[u8]) -> Vec<u8> {
    let (mut line, mut end) = (Vec::new(), None);
    for span in tokens::spans(text) {
        line.extend(end.replace(span.end).filter(|end| *end < span.start).map(|_| b' '));
        for piece in text[span].split_inclusive(|byte| *byte == b'\n') {
            line.extend(before_splice(piece).unwrap_or(piece));
        }
    }
    line
}

fn before_splice(line: &[u8]) -> Option<&[u8]> {
    line.strip_suffix(b"\\\n").or(line.strip_suffix(b"\\\r\n"))
}

/// What must stay of code that is taken out: its line breaks, and the directives that reach beyond.
pub fn remains(code: &[u8]) -> Vec<u8> {
    const KEPT: &str = "if ifdef ifndef elif elifdef elifndef else endif define undef line";
    let (mut kept, mut is_in_directive, mut is_spliced) = (Vec::new(), false, false);
    for (number, line) in code.split_inclusive(|byte| *byte == b'\n').enumerate() {
        if !is_spliced {
            let directive = line.trim_ascii_start().strip_prefix(b"#").filter(|_| number > 0);
            let name = directive.and_then(|it| tokens::tokens(it).next());
            is_in_directive = KEPT.split(' ').any(|it| name == Some(it.as_bytes()));
        }
        is_spliced = before_splice(line).is_some();
        if is_in_directive && is_spliced {
            kept.extend(line);
        } else if line.ends_with(b"\n") {
            // A comment that starts here may end on a line that goes.
            let end = tokens::spans(line).last().filter(|_| is_in_directive).map_or(0, |it| it.end);
            kept.extend(&line[..end]);
            kept.extend(if is_spliced { &b" \\\n"[..] } else { b"\n" });
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removed_code_leaves_its_lines_and_conditionals() {
        let code =
            b"f(a)\r\n#else /* b\n c */\n#pragma x\n # define A \\\n 1\n#endif\n{ g(); \\\n}";
        assert_eq!(remains(code), b"\n#else\n\n\n # define A \\\n 1\n#endif\n \\\n");
    }
}
