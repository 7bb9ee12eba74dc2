//! Bit-vector terms and the chain of solvers that answers queries about them.

mod assignment;
mod terms;

pub use assignment::{Assignment, Variable};
pub use terms::{Term, Terms};
