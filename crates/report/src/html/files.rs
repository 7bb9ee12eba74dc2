//! The source files of a page: each once, however many units name it and in whichever way.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use chaski_model::record::UnitRecord;
use serde_json::{Value, json};

/// A file that results hold for.
pub struct SourceFile {
    /// The same for every spelling of its path.
    pub real_path: PathBuf,
    pub bytes: Vec<u8>,
}

/// Why a file cannot be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unavailable {
    Changed,
    Unreadable,
    /// The results hold no hash to tell whether it has changed.
    Unrecorded,
}

/// Finds a file by the name that a unit's results give it.
pub type Reader<'a> = &'a dyn Fn(&UnitRecord, &Path) -> Result<SourceFile, Unavailable>;

pub(super) struct Files<'a> {
    read: Reader<'a>,
    list: Vec<Value>,
    /// By the unit's key and the name.
    named: HashMap<(&'a Path, &'a Path), usize>,
    real: HashMap<PathBuf, usize>,
}

impl<'a> Files<'a> {
    pub fn new(read: Reader<'a>) -> Self {
        Self { read, list: Vec::new(), named: HashMap::new(), real: HashMap::new() }
    }

    pub fn place(&mut self, unit: &'a UnitRecord, name: &'a Path) -> usize {
        *self.named.entry((&unit.provenance.key, name)).or_insert_with(|| {
            let mut add = |text: Option<String>, notice: Option<&str>| {
                self.list
                    .push(json!({"name": name.to_string_lossy(), "text": text, "notice": notice}));
                self.list.len() - 1
            };
            match (self.read)(unit, name) {
                Ok(SourceFile { real_path, bytes }) => {
                    *self.real.entry(real_path).or_insert_with(|| add(Some(decode(&bytes)), None))
                }
                Err(cause) => add(None, Some(cause.notice())),
            }
        })
    }

    pub fn into_json(self) -> Value {
        Value::Array(self.list)
    }
}

impl Unavailable {
    fn notice(self) -> &'static str {
        match self {
            Self::Changed => "This file has changed since the results were made. Run `chaski gen`.",
            Self::Unreadable => "This file has gone, or cannot be read from here.",
            Self::Unrecorded => "The results hold no hash of this file, so it may have changed.",
        }
    }
}

/// What is not UTF-8 is taken for Latin-1. Only a line feed ends a line, as in the front end.
pub(super) fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text.replace("\r\n", "\n")
}
