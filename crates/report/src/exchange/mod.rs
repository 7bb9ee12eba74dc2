//! The formats of other tools. Each names the files under `root` by the way there from it.

mod cobertura;
mod coverage;
mod junit;
mod lcov;
mod merged;
mod rules;
mod sarif;
pub mod test_comp;
#[cfg(test)]
mod tests;
mod xml;

pub use cobertura::cobertura;
pub use coverage::measures_lines;
pub use junit::junit;
pub use lcov::lcov;
pub use sarif::sarif;

const VERSION: &str = env!("CARGO_PKG_VERSION");
