//! From C or C++ source to objectives, probes and chaski IR, through clang.
// clang-sys keeps libclang's names for its constants, and we match on them.
#![allow(non_upper_case_globals)]

mod analyse;
mod build_marks;
mod caveats;
mod clang;
mod criteria;
mod cxx;
mod directions;
mod error;
mod glue;
mod instrument;
mod labels;
mod libclang;
mod limits;
pub mod llvm;
mod macros;
mod markers;
mod measure;
mod metrics;
mod objectives;
mod original;
mod outline;
mod platform;
mod preprocessed;
mod probes;
mod reading;
mod rewrite;
mod seams;
mod source;
mod syntax;
mod target;
mod tokens;
mod toolchain;
mod unit;
mod unmeasured;
mod wording;

pub use analyse::{Analysed, analyse, analyse_directed};
pub use criteria::Criteria;
pub use directions::{
    Assertion, Direction, Effect, Fact, NameKind, Owner, compile_linked_directed,
    make_preconditions_faults, unmentioned,
};
pub use error::Error;
pub use instrument::{Instrumented, instrument, instrument_copy};
pub use labels::{Configured, Purpose};
pub use measure::{Measured, MeasuredFile, changed_file, measure};
pub use metrics::test_metrics;
pub use platform::Platform;
pub use seams::{
    CopiedFile, MarkedCopy, Seams, Stubs, analyse_with_seams, compile_linked_with_seams,
};
pub use source::Source;
pub use target::{Definition, Target};
pub use toolchain::Toolchain;
pub use unmeasured::{compile_linked, compile_model};
