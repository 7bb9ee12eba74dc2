//! Values for variables.

use chaski_model::scalar::mask;
use rustc_hash::FxHashMap;

/// The caller's name for an unknown. The same key at two widths is two variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u64);

/// A value for every variable: 0 unless it was set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment {
    values: FxHashMap<(Variable, u8), u128>,
}

impl Assignment {
    pub fn get(&self, variable: Variable, width: u8) -> u128 {
        self.lookup(variable, width).unwrap_or(0)
    }

    pub(crate) fn lookup(&self, variable: Variable, width: u8) -> Option<u128> {
        self.values.get(&(variable, width)).copied()
    }

    pub fn set(&mut self, variable: Variable, width: u8, value: u128) {
        self.values.insert((variable, width), value & mask(width));
    }

    /// The variables that were set, with their widths and values, in an order that is the same
    /// on every run.
    pub fn iter(&self) -> impl Iterator<Item = (Variable, u8, u128)> + '_ {
        self.values.iter().map(|(&(variable, width), &value)| (variable, width, value))
    }

    pub fn clear(&mut self) {
        self.values.clear();
    }

    /// Takes over every value that was set in `changes`.
    pub fn update(&mut self, changes: &Assignment) {
        self.values.extend(&changes.values);
    }
}
