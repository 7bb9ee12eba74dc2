//! Describes what a unit declares, in the terms of the model.

mod attributes;
mod constants;
mod declarations;
mod definitions;
mod entities;
mod inventory;
mod naming;
mod types;

pub use attributes::has_attribute;
use chaski_model::unit::Dialect;
pub use constants::constants;
pub use declarations::{Declarations, Entity, add_names, is_entity};
pub use definitions::{
    Named, has_written_body, is_namespace, measured_functions, named_functions,
    project_declarations,
};
pub use entities::{function, global, parameters};
pub use inventory::Inventory;
pub use naming::{Names, qualified_name, spelling};
pub use types::{TypeTable, without_aliases};

use crate::macros::Macros;

pub fn dialect(macros: &Macros) -> Dialect {
    match macros.number("__STDC_VERSION__").unwrap_or(0) {
        _ if macros.is_defined("__cplusplus") => Dialect::Cxx,
        ..199901 => Dialect::C89,
        199901..201112 => Dialect::C99,
        201112..202000 => Dialect::C11,
        202000.. => Dialect::C23,
    }
}
