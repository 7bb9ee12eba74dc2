//! Why a suite cannot be confirmed or written at all. One bad test is a verdict, not an error.

use std::io;
use std::path::{Path, PathBuf};

use crate::UNITY_DIR;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Front(#[from] chaski_front::Error),
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} was not written by chaski; move it, or choose another folder for the tests", path.display())]
    NotOurs { path: PathBuf },
    #[error("no #include can name {path:?}; rename it, or put the tests beside it")]
    Unincludable { path: PathBuf },
    #[error("{function} is defined in {}, so a test that includes the file cannot stub it", path.display())]
    StubOfOwnFunction { function: String, path: PathBuf },
    #[error(
        "{} has no sanitizer runtime, which chaski needs to confirm tests. Install it with one of:\n  \
         sudo apt install libclang-rt-{major}-dev\n  \
         sudo dnf install compiler-rt",
        clang.display()
    )]
    NoSanitizers { clang: PathBuf, major: String },
    /// `message` is what the compiler or linker printed.
    #[error("cannot build {} natively:\n{message}", path.display())]
    Build { path: PathBuf, message: String },
    #[error("the tests of {} do not start:\n{message}", path.display())]
    Start { path: PathBuf, message: String },
    #[error("{UNITY_DIR} is {}, which does not hold unity.c and unity.h", folder.display())]
    NoUnity { folder: PathBuf },
    #[error("the runner `{command}` confirmed nothing: {problem}")]
    Runner { command: String, problem: String },
    /// A defect of chaski, not of the input.
    #[error("internal error on the tests of {}: {problem}", path.display())]
    Internal { path: PathBuf, problem: String },
}

impl Error {
    pub fn is_internal(&self) -> bool {
        match self {
            Self::Front(error) => error.is_internal(),
            other => matches!(other, Self::Internal { .. }),
        }
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
