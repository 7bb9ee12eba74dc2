//! From C source to objectives, probes and chaski IR, through clang.

mod criteria;
mod error;
pub mod llvm;
mod source;
mod syntax;
mod toolchain;

pub use criteria::Criteria;
pub use error::Error;
pub use source::Source;
pub use toolchain::Toolchain;

/// Preprocessed C with probes in it.
#[derive(Clone, Debug)]
pub struct Instrumented {
    pub text: Vec<u8>,
    /// What clang needs to compile `text`, saved as a `.i` file, in the source's directory.
    pub flags: Vec<std::ffi::OsString>,
}
