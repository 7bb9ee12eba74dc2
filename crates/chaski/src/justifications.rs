//! The file in which people say why an objective needs no test.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use chaski_model::record::{Justification, ObjectiveRecord, Outcome, Results, UnitRecord};
use serde::Deserialize;
use toml::Spanned;
use toml_writer::ToTomlValue;

use crate::layout::{self, real_path};
use crate::{Error, without_mark};

pub(crate) const FILE_NAME: &str = "justifications.toml";

const FORMAT: i64 = 1;

const HEAD: &str = "\
# Objectives that need no test, and why. `chaski justify` adds and renews entries. One goes stale
# when the `code` of its function changes.
format = 1
";

#[derive(Default, Deserialize)]
struct Preamble {
    format: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "format")]
    _format: i64,
    #[serde(default)]
    justification: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// The way to the unit from this file's folder.
    file: String,
    function: String,
    /// For the reader.
    objective: String,
    id: String,
    code: Spanned<String>,
    reason: Spanned<String>,
    author: Spanned<String>,
}

#[derive(Default)]
pub(crate) struct Justifications {
    path: PathBuf,
    text: String,
    entries: Vec<Entry>,
}

/// Changes with the tokens of a function, and with the macros, types and variables that it uses.
fn code(unit: &UnitRecord, function: &str) -> Option<String> {
    unit.outline
        .functions
        .get(function)
        .map(|it| format!("{:016x}", it.written.rotate_left(1) ^ it.expanded))
}

impl Justifications {
    /// A file that is not there has none.
    pub fn read(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Ok(Self::default()) };
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => HEAD.into(),
            read => read.map_err(|error| {
                Error::input(format_args!("cannot read {}: {error}", path.display()))
            })?,
        };
        let bytes = without_mark(&bytes);
        let refuse = |at: usize, problem: &str| {
            let line = 1 + bytes[..at].iter().filter(|byte| **byte == b'\n').count();
            Error::input(format_args!("{}:{line}: {problem}", path.display()))
        };
        let mistake = |error: toml::de::Error| {
            refuse(error.span().map_or(0, |it| it.start), error.message().trim())
        };
        let text = str::from_utf8(bytes).map_err(|error| {
            refuse(error.valid_up_to(), "this is not UTF-8, which TOML must be")
        })?;
        if toml::from_str::<Preamble>(text).map_err(mistake)?.format != Some(FORMAT) {
            return Err(refuse(
                0,
                &format!(
                    "this version of chaski reads only a file that starts with `format = {FORMAT}`"
                ),
            ));
        }
        let entries = toml::from_str::<Document>(text).map_err(mistake)?.justification;
        let words = Vec::from_iter(entries.iter().flat_map(|it| [&it.reason, &it.author]));
        match words.into_iter().find(|it| it.get_ref().trim().is_empty()).map(Spanned::span) {
            Some(blank) => Err(refuse(blank.start, "a justification needs a reason and an author")),
            None => Ok(Self { path: path.into(), text: text.into(), entries }),
        }
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(self.path.parent().unwrap_or(&self.path))
    }

    /// `out` is the folder that holds the results of `unit`.
    fn entries_of(&self, unit: &UnitRecord, out: &Path) -> Vec<&Entry> {
        let (source, folder) = (real_path(&out.join(&unit.provenance.key)), self.folder());
        self.entries.iter().filter(|entry| real_path(&folder.join(&entry.file)) == source).collect()
    }

    /// Marks the objectives whose justifications hold, and notes the entries that no longer do.
    pub fn apply(&self, results: &mut Results, out: &Path) {
        for unit in results.units.iter_mut().filter(|_| !self.entries.is_empty()) {
            for entry in self.entries_of(unit, out) {
                let is_stale = code(unit, &entry.function).as_ref() != Some(entry.code.get_ref());
                let found = unit
                    .objectives
                    .iter_mut()
                    .find(|it| it.id == entry.id && it.function == entry.function);
                let lapse = match found {
                    _ if is_stale => {
                        "is stale, since that function has changed; review it, and run `chaski justify` again"
                    }
                    // It is of a criterion or function that this run has left out.
                    None => continue,
                    Some(objective) => match objective.outcome {
                        Outcome::Covered { .. } => {
                            "is needless and may be wrong, since a test covers it"
                        }
                        Outcome::Uncoverable(_) => "is needless, since it is proved uncoverable",
                        Outcome::Unknown { .. } => {
                            let [reason, author] = [&entry.reason, &entry.author]
                                .map(|it| it.get_ref().replace("\r\n", "\n"));
                            objective.justification = Some(Justification { reason, author });
                            continue;
                        }
                    },
                };
                let (path, Entry { objective, function, .. }) = (self.path.display(), entry);
                let line = 1 + self.text[..entry.code.span().start].matches('\n').count();
                unit.lapsed.push(format!(
                    "{path}:{line}: the justification of `{objective}` in {function} {lapse}."
                ));
            }
        }
    }

    /// Adds an entry for each objective or renews the one that it has, and leaves all else as it is.
    pub fn write(
        &self,
        objectives: &[(&UnitRecord, &ObjectiveRecord)],
        Justification { reason, author }: &Justification,
        out: &Path,
    ) -> Result<(), Error> {
        let (mut renewals, mut added) = (Vec::new(), String::new());
        for (unit, objective) in objectives {
            let code = code(unit, &objective.function).ok_or_else(|| {
                Error::input(
                    "these results do not say what code they are for; run `chaski gen` first",
                )
            })?;
            let values = [("code", &code), ("reason", reason), ("author", author)];
            if let Some(entry) =
                self.entries_of(unit, out).into_iter().find(|it| it.id == objective.id)
            {
                let spans = [&entry.code, &entry.reason, &entry.author].map(Spanned::span);
                renewals
                    .extend(spans.into_iter().zip(values.map(|(_, value)| value.to_toml_value())));
                continue;
            }
            let way = layout::key(&self.folder(), &out.join(&unit.provenance.key));
            let way = way.into_os_string().into_string().map_err(|way| {
                Error::input(format_args!(
                    "the name {} is not UTF-8, which TOML must be",
                    way.display()
                ))
            })?;
            let names = [
                ("file", &way),
                ("function", &objective.function),
                ("objective", &objective.text),
                ("id", &objective.id),
            ];
            added += "\n[[justification]]\n";
            added.extend(
                names
                    .iter()
                    .chain(&values)
                    .map(|(key, value)| format!("{key} = {}\n", value.to_toml_value())),
            );
        }
        let mut text = self.text.clone();
        renewals.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        renewals.into_iter().for_each(|(span, value)| text.replace_range(span, &value));
        text += &if self.text.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
        chaski_lifeline::replace(&real_path(&self.path), text.as_bytes()).map_err(|error| {
            Error::input(format_args!("cannot write {}: {error}", self.path.display()))
        })
    }
}
