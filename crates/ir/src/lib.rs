//! The SSA form that chaski executes and analyses. It knows nothing of C syntax.
//!
//! Every value is one scalar: structs and vectors are split into their parts, so calls may have
//! several results. Blocks take parameters in place of phi nodes.

mod instruction;
mod module;

pub use instruction::*;
pub use module::*;
