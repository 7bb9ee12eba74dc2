//! The first steps of every job: preprocess a file, and parse the result.

use std::path::Path;
use std::thread::{self, ScopedJoinHandle};

use crate::libclang::{self, Parsed};
use crate::preprocessed::Preprocessed;
use crate::{Criteria, Error, Source, Toolchain, clang, labels, target};

/// Syntax is walked by recursion, here and in libclang, and generated code nests thousands deep.
/// Only the pages that are touched cost memory.
const STACK_BYTES: usize = 256 << 20;

pub struct Reading {
    pub text: Preprocessed,
    pub parsed: Parsed,
}

impl Reading {
    /// `unit` is the canonical path of the unit's source, which `file` is or includes.
    pub fn new(toolchain: &Toolchain, file: &Source, unit: &Path) -> Result<Self, Error> {
        Self::parse(toolchain, file, unit, &Self::preprocess(toolchain, file)?)
    }

    /// Until this has checked the limits, libclang must not see the file.
    pub fn preprocess(toolchain: &Toolchain, file: &Source) -> Result<Vec<u8>, Error> {
        thread::scope(|scope| {
            let loading = scope.spawn(|| libclang::load(toolchain));
            let output = clang::preprocess(toolchain, file);
            join(loading).and(output)
        })
    }

    pub fn parse(
        toolchain: &Toolchain,
        file: &Source,
        unit: &Path,
        output: &[u8],
    ) -> Result<Self, Error> {
        let is_unit =
            |name: &Path| file.directory.join(name).canonicalize().is_ok_and(|real| real == unit);
        let text = Preprocessed::new(output, is_unit);
        let parsed =
            Parsed::text(toolchain, &file.directory, &file.preprocessed_flags(), &text.text);
        Ok(Self { text, parsed: parsed.ok_or_else(|| unparsed(toolchain, file))? })
    }

    /// With the user's labels and target, as far as `criteria` have a use for them.
    pub fn labelled(
        self,
        toolchain: &Toolchain,
        file: &Source,
        unit: &Path,
        criteria: &Criteria,
    ) -> Result<Self, Error> {
        let Self { mut text, parsed } = self;
        text.labels = labels::find(toolchain, file, unit, criteria, &text, &parsed)?;
        let mut reading = Self { text, parsed };
        if let Some(target) = criteria.target() {
            reading.text.aims = target::aims(toolchain, file, unit, target, &reading)?;
        }
        Ok(reading)
    }
}

pub fn unparsed(toolchain: &Toolchain, file: &Source) -> Error {
    clang::blame(toolchain, file, "clang compiles it, but libclang cannot parse it".to_owned())
}

pub fn on_deep_stack<T: Send>(job: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job);
        join(thread.map_err(|cause| Error::Run { program: "a thread".into(), cause })?)
    })
}

pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
