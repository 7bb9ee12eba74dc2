//! What a user says about a unit, by name, and what comes of it there.

mod assertions;
mod conditions;
mod failing;
mod hints;
mod named_types;
mod startup;

use std::sync::Arc;

pub(crate) use assertions::{Marks, linked_ir};
pub use assertions::{compile_linked_directed, make_preconditions_faults};
use chaski_model::unit::Function;
pub(crate) use conditions::{Guard, guards};
pub(crate) use hints::add_hints;
pub(crate) use named_types::{BuiltinTypes, NamedTypes};
pub(crate) use startup::guard_main;

use crate::{Error, Source, Toolchain, clang, tokens};

/// One statement of the user's. The same list serves all the units of a project.
#[derive(Clone)]
pub enum Direction {
    /// There is such a function or type.
    Exists(Owner),
    /// A source file, rather than a header, has the body of this function.
    Defined(String),
    Member {
        owner: Owner,
        member: String,
        fact: Fact,
    },
    Requires {
        function: String,
        condition: String,
    },
    /// A precondition of each function that `is_entry` picks.
    EntriesRequire {
        is_entry: Arc<dyn Fn(&Function) -> bool + Send + Sync>,
        condition: String,
    },
    Factory {
        ty: String,
        function: String,
    },
    SetUp(String),
    Assertion(Assertion),
    /// The functions whose names `matches` accepts, as it does for `glob`, may run at any moment.
    Interrupts {
        glob: String,
        matches: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    },
}

/// What has parameters or fields.
#[derive(Clone, Debug)]
pub enum Owner {
    Function(String),
    /// A struct or union by its tag, as in `struct node`, or a typedef of one or of a pointer to one.
    Type(String),
}

/// About a parameter or a field.
#[derive(Clone, Debug)]
pub enum Fact {
    Exists,
    IsText(bool),
    Count(u32),
    /// The name of the sibling that counts its elements.
    Length(String),
    IsNullable(bool),
    PointsTo(String),
    /// A C expression.
    AtLeast(String),
    AtMost(String),
}

/// A macro that checks a condition.
#[derive(Clone, Debug)]
pub struct Assertion {
    pub name: String,
    /// The position of the condition among its arguments, from 0.
    pub argument: usize,
    /// Whether a failure is the code's fault, and not the caller's.
    pub is_fault: bool,
}

/// What came of a direction in one unit. The texts are messages for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Applied,
    /// The unit does not know this name.
    Absent {
        kind: NameKind,
        name: String,
    },
    /// It does not fit what has that name here, though it may fit a namesake in another unit.
    Misfit(String),
    /// It is wrong, whatever other units make of it.
    Wrong(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Function,
    /// Of a function, in a source file.
    Definition,
    /// A glob for functions with a body.
    Handler,
    Type,
    Macro,
}

impl Effect {
    fn absent(kind: NameKind, name: &str) -> Self {
        Self::Absent { kind, name: name.to_owned() }
    }
}

/// Those of `words` that occur neither in the preprocessed source nor in its macros.
pub fn unmentioned<'a>(
    toolchain: &Toolchain,
    source: &Source,
    mut words: Vec<&'a str>,
) -> Result<Vec<&'a str>, Error> {
    let text = clang::preprocess(toolchain, source)?;
    for token in lines(&text).flat_map(tokens::tokens) {
        words.retain(|word| word.as_bytes() != token);
    }
    Ok(words)
}

/// The `#define` and `#undef` lines among these.
fn macro_lines<'a>(lines: impl Iterator<Item = &'a [u8]>) -> impl Iterator<Item = &'a [u8]> {
    lines.filter(|line| line.starts_with(b"#define ") || line.starts_with(b"#undef "))
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|byte| *byte == b'\n')
}

/// Preprocesses a text that brings all the macros of `source` with it.
fn preprocess_again(toolchain: &Toolchain, source: &Source, text: &[u8]) -> Result<Vec<u8>, Error> {
    let saved = clang::save(text)?;
    let (path, flags) = (saved.path().into(), source.preprocessed_flags());
    clang::preprocess(toolchain, &Source { path, flags, directory: source.directory.clone() })
}
