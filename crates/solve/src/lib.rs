//! Bit-vector terms and the chain of solvers that answers queries about them.

mod assignment;
mod cache;
mod chain;
mod concrete;
pub mod domain;
mod propagate;
mod query;
mod relax;
mod shrink;
mod simplify;
mod smt;
mod solver;
mod split;
mod subsume;
mod tape;
mod terms;
#[cfg(test)]
mod tests;
mod trial;
mod verify;

pub use assignment::{Assignment, Variable};
pub use chain::Chain;
pub use propagate::ranges;
pub use query::{Answer, Counts, Effort, Query};
pub use smt::{Backend, Error, smt_lib};
pub use terms::{Shape, Term, Terms};
