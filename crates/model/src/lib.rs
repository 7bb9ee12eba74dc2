//! The vocabulary that all of chaski shares. It knows nothing of clang, solvers or files.

pub mod case;
pub mod cxx;
pub mod diagnosis;
pub mod evidence;
pub mod fault;
pub mod findings;
pub mod hints;
pub mod insight;
pub mod metrics;
pub mod objective;
pub mod outline;
pub mod proof;
pub mod record;
pub mod scalar;
pub mod test;
pub mod tree;
pub mod types;
pub mod unit;

pub use index_vec::{Idx, IndexVec};

/// Defines `u32` index types for [`IndexVec`] tables.
#[macro_export]
macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {
        $($crate::define_index_type! {
            $(#[$doc])*
            pub struct $name = u32;
        })*
    };
}

#[doc(hidden)]
pub use index_vec::define_index_type;
