//! What can be read off a unit's IR without running it: loops, calls, and where pointers may lead.
//!
//! Only the unit's own code is trusted. Linked code and the models of the C library are unknown.

mod body;
mod effects;
mod library;
mod loops;
mod world;

pub use body::{Body, Definition, Object, Place};
pub use effects::Effects;
pub use loops::{Element, Loop, LoopId};
pub use world::{Callee, Storage, World, direct_callee};
