//! Code that is executed but gets no objectives: linked files, and models of the C library.

use std::path::Path;

use chaski_ir::{Module, Origin};
use chaski_model::types::PointerSize;

use crate::{Error, Source, Toolchain, clang};

/// With the checks for undefined behaviour, and without probes or markers.
pub fn compile_linked(toolchain: &Toolchain, source: &Source) -> Result<Module, Error> {
    source.locate()?;
    clang::lower(&clang::compile_file(toolchain, source)?, Origin::Linked, &source.path)
}

/// Freestanding, without checks or positions.
pub fn compile_model(
    toolchain: &Toolchain,
    c_text: &str,
    pointers: PointerSize,
) -> Result<Module, Error> {
    let path = Path::new("the model of the C library");
    let ir = clang::compile_freestanding(toolchain, c_text, pointers)?
        .map_err(|problem| Error::Internal { path: path.to_owned(), problem })?;
    clang::lower(&ir, Origin::Library, path)
}
