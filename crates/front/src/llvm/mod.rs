//! From clang's textual LLVM IR to chaski IR.
//!
//! What cannot be read or lowered becomes an `Unsupported` instruction or initialiser in its place,
//! so only a run that gets there is lost.

mod flags;
mod lower;
mod notes;
mod positions;
mod read;
mod syntax;
mod types;

use chaski_ir::{Module, Origin, VerifyError, verify};

pub use flags::{CHECK_FLAGS, IR_FLAGS};
pub(crate) use notes::Notes;

/// A result, or a phrase that names what is not supported.
type Attempt<T> = Result<T, String>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error(
        "the target `{0}` is not supported: chaski needs x86-64 or i386 here; name any other with --target"
    )]
    Target(String),
    #[error("cannot read line {line} of clang's output, which has {what}")]
    Syntax { line: usize, what: String },
    #[error(transparent)]
    IllFormed(#[from] VerifyError),
}

/// Reads the output of clang run with [`IR_FLAGS`], and gives it as simplified SSA.
pub fn lower(text: &[u8], origin: Origin) -> Result<Module, ReadError> {
    lower_with_notes(text, origin).map(|(module, _)| module)
}

pub(crate) fn lower_with_notes(text: &[u8], origin: Origin) -> Result<(Module, Notes), ReadError> {
    let ((mut module, hints), notes) = {
        let text = String::from_utf8_lossy(text);
        let source = read::read(&text)?;
        (lower::lower(&source, origin), Notes::of(&source))
    };
    // The passes rely on well-formed input.
    verify(&module)?;
    for (id, hints) in hints {
        module.functions[id].optimise(&hints);
    }
    module.adapt_unprototyped_calls();
    if cfg!(debug_assertions) {
        verify(&module)?;
    }
    Ok((module, notes))
}
