//! What a `chaski.toml` may hold. Within a format, keys may be added, and none may change or go.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};

use serde::Deserialize;
use toml::Spanned;

pub(super) const FORMAT: i64 = 1;

pub(super) type Text = Spanned<String>;
type Table<T> = BTreeMap<Text, T>;

/// What every format has, so that a newer file is told from a wrong one.
#[derive(Deserialize)]
pub(super) struct Preamble {
    pub format: Option<Spanned<i64>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    #[serde(rename = "format")]
    _format: i64,
    pub project: Project,
    pub assertions: Table<Assertion>,
    pub functions: Table<Function>,
    pub types: Table<Type>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a table")]
pub(super) struct Project {
    pub sources: Vec<Text>,
    pub compile_commands: Option<String>,
    pub flags: Vec<String>,
    pub link: Vec<Text>,
    pub stubs: Vec<Text>,
    pub stub: Vec<Text>,
    pub functions: Vec<Text>,
    pub exclude: Vec<Text>,
    pub criteria: Vec<Text>,
    pub engines: Vec<Text>,
    pub solver: Option<Text>,
    pub public_only: bool,
    pub time: Option<Spanned<f64>>,
    pub steps: Option<NonZeroU64>,
    pub seed: u64,
    pub out: Option<String>,
    pub tests: Option<String>,
    pub framework: Option<Text>,
    pub target: Option<String>,
    pub runner: Option<String>,
    pub runner_link: Option<String>,
    pub runner_timeout: Option<std::num::NonZeroU64>,
    pub justifications: Option<String>,
    pub set_up: Vec<Text>,
    pub interrupts: Vec<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { failure = \"fault\" }")]
pub(super) struct Assertion {
    pub failure: Failure,
    /// Counted from 1.
    pub argument: Option<NonZeroU32>,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Failure {
    Precondition,
    Fault,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Function {
    pub requires: Vec<Text>,
    pub parameters: Table<Member>,
    pub labels: Vec<Label>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { when = \"size == 0\" }")]
pub(super) struct Label {
    pub when: Text,
    pub name: Option<String>,
    /// How a statement starts. Without it, the label is at the entry.
    pub before: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Type {
    pub factories: Vec<Text>,
    pub fields: Table<Member>,
}

/// A parameter or a field.
#[derive(Debug, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a table such as { string = true }"
)]
pub(super) struct Member {
    pub length: Option<Text>,
    pub count: Option<Spanned<NonZeroU32>>,
    pub string: Option<Spanned<bool>>,
    pub nullable: Option<Spanned<bool>>,
    pub points_to: Option<Text>,
    pub min: Option<Spanned<Bound>>,
    pub max: Option<Spanned<Bound>>,
    pub partition: Option<Vec<Text>>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number, or a C expression in quotes")]
pub(super) enum Bound {
    Integer(i64),
    Float(f64),
    Expression(String),
}

impl Bound {
    pub fn to_c(&self) -> String {
        match self {
            // Without its sign, this one would be unsigned.
            Self::Integer(i64::MIN) => format!("{} - 1", i64::MIN + 1),
            Self::Integer(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Expression(text) => text.trim().to_owned(),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            Self::Expression(_) => None,
        }
    }
}
