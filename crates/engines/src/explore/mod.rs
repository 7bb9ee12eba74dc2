//! Shows a search: execution trees, and the classic symbolic execution of `chaski paths`.

mod expression;
mod floats;
mod integers;
mod paths;
mod phrases;
mod places;
mod sketch;
mod trees;

pub use paths::{Exploration, Leaf, Limits, paths};
pub(crate) use phrases::Phrases;
pub(crate) use sketch::{Shadowed, Sketch, Trail, Verdict};
pub(crate) use trees::{search_sketch, trees};
