//! The one error type of the library: a message for the user, and whose fault it is.

use std::fmt::Display;

use chaski_report::printable_lines;

use crate::regeneration::{Change, listed};

/// Why a command could not do its job. The message names the cause, and is safe to print.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", printable_lines(message))]
pub struct Error {
    kind: ErrorKind,
    message: String,
    changes: Vec<Change>,
}

/// What sort of [`Error`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option, a source, the output folder or an installed tool needs the user's attention.
    Input,
    /// The run was cancelled before it had anything to write.
    Cancelled,
    /// A defect of chaski.
    Internal,
    /// The earlier tests no longer hold, or were edited, so no file was touched. See
    /// [`Error::changes`].
    Changed,
}

impl Error {
    /// What sort of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What must be accepted, if its kind is [`ErrorKind::Changed`].
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub(crate) fn changed(changes: Vec<Change>) -> Self {
        let message = listed("Changed since the tests were written", &changes);
        Self { changes, ..Self::new(ErrorKind::Changed, message) }
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string().trim_end().to_owned(), changes: Vec::new() }
    }

    pub(crate) fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn internal(message: impl Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted before there was anything to write")
    }

    /// For what was proved impossible and then happened in a test, if there is any.
    pub(crate) fn contradicted(proved: &[String]) -> Option<Self> {
        (!proved.is_empty()).then(|| {
            Self::internal(format_args!(
                "chaski has a defect, please report it: tests contradict its proofs for these. The \
                 tests stand, but do not rely on the other proofs.\n  {}",
                proved.join("\n  ")
            ))
        })
    }

    // These are not `From` impls, which would make the inner crates part of the public API.

    pub(crate) fn front(error: chaski_front::Error) -> Self {
        if error.is_internal() { Self::internal(error) } else { Self::input(error) }
    }

    pub(crate) fn suite(error: chaski_suite::Error) -> Self {
        if error.is_internal() { Self::internal(error) } else { Self::input(error) }
    }
}
