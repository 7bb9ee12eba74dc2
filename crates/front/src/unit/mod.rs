//! Describes what a unit declares, in the terms of the model.

mod attributes;
mod constants;
mod declarations;
mod entities;
mod types;

pub use attributes::has_attribute;
use chaski_model::unit::Dialect;
pub use constants::constants;
pub use declarations::{Declarations, Entity, add_names, is_entity, measured_functions};
pub use entities::{function, global};
pub use types::{TypeTable, without_aliases};

use crate::macros::Macros;

pub fn dialect(macros: &Macros) -> Dialect {
    match macros.number("__STDC_VERSION__").unwrap_or(0) {
        ..199901 => Dialect::C89,
        199901..201112 => Dialect::C99,
        201112..202000 => Dialect::C11,
        202000.. => Dialect::C23,
    }
}
