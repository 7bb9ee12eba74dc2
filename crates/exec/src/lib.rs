//! The one interpreter, its checked memory, and the models of inputs and of the C library. It knows
//! nothing of search policy.

mod certainty;
mod code;
mod image;
pub mod input;
pub mod library;
mod machine;
mod memory;
mod observe;
mod program;
mod references;
mod runner;
pub mod symbolic;
mod trace;
mod whole_program;

pub use code::{Compute, Edge, EdgeId, Site};
pub use memory::Variation;
pub use observe::Observation;
pub use program::Program;
pub use references::Reach;
pub use runner::{Outcome, Run, Runner};
pub use trace::{Redirection, Shadow, Tracer, View};
pub use whole_program::{End, Finished, run_main};
