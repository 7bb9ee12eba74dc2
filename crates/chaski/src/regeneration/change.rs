//! A difference between the tests that were written before and what is there now.

use std::fmt;
use std::path::{Path, PathBuf};

use chaski_report::printable;
use chaski_suite::Failure;
use serde::{Serialize, Serializer};

/// Something that [`generate`](crate::generate) takes as the new expectation only with
/// [`Options::accept`](crate::Options::accept).
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What sort of change it is.
    pub kind: ChangeKind,
    /// The source whose tests show it.
    #[serde(serialize_with = "lossily")]
    pub unit: PathBuf,
    /// The test file.
    #[serde(serialize_with = "lossily")]
    pub file: PathBuf,
    /// In that file: the check that failed, or else the test.
    pub line: Option<usize>,
    /// There is none if it is about the whole file.
    pub test: Option<String>,
    /// What has changed, such as `sign(-1)`, or what happens now.
    pub text: String,
    /// The value that the test expects.
    pub old: Option<String>,
    /// The value that it gets now.
    pub new: Option<String>,
}

/// What sort of [`Change`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// A check gets another value.
    Value,
    /// A test crashes, hangs, or fails in another way.
    Failure,
    /// A test passes, but the code changes or prints something that it did not.
    Effect,
    /// A test, or its whole file, no longer compiles.
    DoesNotCompile,
    /// A file was edited by hand.
    Edited,
}

fn lossily<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

impl Change {
    pub(super) fn new(kind: ChangeKind, unit: &Path, file: &Path, text: impl Into<String>) -> Self {
        let (unit, file, text) = (unit.into(), file.into(), text.into());
        Self { kind, unit, file, line: None, test: None, text, old: None, new: None }
    }

    pub(super) fn of(failure: Failure, unit: &Path, file: &Path) -> Self {
        let Failure { test, line, compiles, message } = failure;
        let change = |kind, text: &str| Self { test, line, ..Self::new(kind, unit, file, text) };
        // A framework does not say what it has checked, but the line does.
        let check = |subject: &str| {
            let line = line.filter(|_| subject == "the value")?;
            let text = std::fs::read(file).ok()?;
            Some(
                String::from_utf8_lossy(&text).lines().nth(line.checked_sub(1)?)?.trim().to_owned(),
            )
        };
        match values(&message) {
            _ if !compiles => change(ChangeKind::DoesNotCompile, &message),
            Some([subject, new, old]) => Self {
                old: Some(old.into()),
                new: Some(new.into()),
                ..change(ChangeKind::Value, check(subject).as_deref().unwrap_or(subject))
            },
            None => change(ChangeKind::Failure, &message),
        }
    }
}

/// From `f(1) is 2, expected 3`. Any of the three may hold a string with those words in it.
fn values(message: &str) -> Option<[&str; 3]> {
    if let Some(subject) = message.strip_suffix(" is not null") {
        return Some([subject, "a pointer", "null"]);
    }
    let (mut is_quoted, mut is_escaped) = (false, false);
    let (at, _) = message.char_indices().find(|&(at, letter)| {
        is_quoted ^= letter == '"' && !is_escaped && !message[..at].ends_with('\'');
        is_escaped = letter == '\\' && !is_escaped;
        !is_quoted && message[at..].starts_with(" is ")
    })?;
    let (subject, rest) = (&message[..at], &message[at + " is ".len()..]);
    let between_texts = rest.find("\", expected \"").map(|at| at + 1);
    let (new, old) = rest.split_at(between_texts.or_else(|| rest.find(", expected "))?);
    Some([subject, new, &old[", expected ".len()..]])
}

/// A few lines that are safe to print.
impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", printable(self.file.display()))?;
        self.line.iter().try_for_each(|line| write!(out, ":{line}"))?;
        self.test.iter().try_for_each(|test| write!(out, ": {}", printable(test)))?;
        let lead = match (self.kind, &self.test) {
            (ChangeKind::DoesNotCompile, Some(_)) => "it no longer compiles: ",
            (ChangeKind::DoesNotCompile, None) => {
                "it no longer compiles, so none of its tests ran: "
            }
            _ => "",
        };
        write!(out, "\n  {lead}{}", printable(&self.text))?;
        match self.old.as_ref().zip(self.new.as_ref()) {
            Some((old, new)) => {
                write!(out, "\n    old: {}\n    new: {}", printable(old), printable(new))
            }
            None => Ok(()),
        }
    }
}

/// A heading with a count, and then the changes.
pub(crate) fn listed(heading: &str, changes: &[Change]) -> String {
    let lines = changes.iter().map(|change| format!("\n{change}").replace('\n', "\n  "));
    format!("{heading} ({}):{}\n", changes.len(), String::from_iter(lines))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_told_from_the_words_in_strings() {
        assert_eq!(values("f(1) is -2, expected 3"), Some(["f(1)", "-2", "3"]));
        assert_eq!(
            values(r#"f("it \" is ", '"') is "a, expected b", expected "c is d""#),
            Some([r#"f("it \" is ", '"')"#, r#""a, expected b""#, r#""c is d""#])
        );
        assert_eq!(values("p->next is not null"), Some(["p->next", "a pointer", "null"]));
        assert_eq!(values("killed by signal 11"), None);
    }
}
