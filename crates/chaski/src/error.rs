//! The one error type of the library: a message for the user, and whose fault it is.

use std::fmt::Display;

use chaski_report::printable_lines;

/// Why a command could not do its job. The message names the cause, and is safe to print.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", printable_lines(message))]
pub struct Error {
    kind: ErrorKind,
    message: String,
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
}

impl Error {
    /// What sort of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string().trim_end().to_owned() }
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
