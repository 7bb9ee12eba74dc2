//! The SSA form that chaski executes and analyses. It knows nothing of C syntax.
//!
//! Every value is one scalar: structs and vectors are split into their parts, so calls may have
//! several results. Blocks take parameters in place of phi nodes.

mod builder;
mod dominators;
mod instruction;
mod link;
pub mod mangling;
mod module;
mod operands;
mod passes;
mod print;
mod references;
mod seam;
mod symbols;
mod variadic;
mod verify;

pub use builder::Builder;
pub use dominators::Dominators;
pub use instruction::*;
pub use link::LinkError;
pub use module::*;
pub use passes::Hints;
pub use variadic::{Extra, ExtraSource, variadic_place};
pub use verify::{VerifyError, verify};
