//! What can go wrong between a source file and its IR.

use std::io;
use std::path::PathBuf;

use chaski_model::objective::Location;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is not a C source, nor one in C++; give a file such as .c, .h, .cpp or .hpp", path.display())]
    NotC { path: PathBuf },
    /// `message` is what clang printed.
    #[error("{} does not compile:\n{message}", path.display())]
    Compile { path: PathBuf, message: String },
    #[error("{}: {problem}", path.display())]
    Unsupported { path: PathBuf, problem: String },
    /// clang or its libclang is missing, too old or broken.
    #[error(
        "{problem}\nchaski needs clang 17 or later, with its libclang. Install them with one of:\n  \
         sudo apt install clang-19 libclang1-19 libclang-rt-19-dev\n  \
         sudo dnf install clang clang-libs compiler-rt\n  \
         brew install llvm\n\
         CHASKI_CLANG names a clang that is not on the PATH."
    )]
    Toolchain { problem: String },
    #[error("cannot run {}: {cause}", program.display())]
    Run { program: PathBuf, cause: io::Error },
    #[error("unknown criterion `{name}`; the criteria are {known}")]
    UnknownCriterion { name: String, known: String },
    /// A label or a class of the user's is wrong.
    #[error("{}:{}:{}: {problem}", location.file.display(), location.line, location.column)]
    Label { location: Location, problem: String },
    /// The goal of `chaski reach` does not fit this line.
    #[error("{}:{line}: {problem}", path.display())]
    Target { path: PathBuf, line: u32, problem: String },
    /// A defect of chaski, not of the input.
    #[error("internal error on {}: {problem}", path.display())]
    Internal { path: PathBuf, problem: String },
}

impl Error {
    pub fn is_internal(&self) -> bool {
        matches!(self, Self::Internal { .. })
    }
}
