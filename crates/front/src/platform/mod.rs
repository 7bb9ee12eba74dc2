//! A processor other than this machine's, and its twin: flags that make a compiler for this machine
//! give C the same meaning. The twin is what is analysed, and what confirms tests on the host.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Platform {
    /// As the compiler names it, such as `arm-none-eabi`.
    pub triple: String,
    /// The compiler that builds for the real thing.
    pub compiler: PathBuf,
    pub version: String,
    /// The flags of that compiler which choose the processor and its library.
    pub real_flags: Vec<OsString>,
    /// What stands in their place in the flags of a [`Source`]. Both gcc and clang take them.
    pub twin_flags: Vec<OsString>,
}

impl Platform {
    /// `source` with the flags for [`Self::compiler`].
    pub fn real(&self, source: &Source) -> Source {
        let mut flags = source.flags.clone();
        let count = self.twin_flags.len();
        if let Some(at) = flags.windows(count).position(|run| run == self.twin_flags) {
            flags.splice(at..at + count, self.real_flags.iter().cloned());
        }
        Source { flags, ..source.clone() }
    }
}
