//! The passes that turn unoptimised code into tight SSA form. None of them loses a fault or a probe.

mod compact;
mod dead_code;
mod fold;
mod initialised;
mod merge;
mod parameters;
mod promote;
mod thread;

use chaski_model::IndexVec;

use crate::{Function, Ty, Value};

/// Simplifying stops after this many rounds, which keeps its time linear. Few functions need three.
const MAX_ROUNDS: usize = 6;

/// What only the producer of a function knows about it.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// The addresses of the scalar variables that may become SSA values, and their types.
    pub variables: Vec<(Value, Ty)>,
    /// Arguments that may hold padding or unset members: the pieces of structs passed by value.
    pub partly_defined: Vec<Value>,
}

impl Function {
    /// Promotes variables, simplifies, and works out which loaded bits must be initialised. The
    /// function must be well formed. Its values and blocks get new numbers.
    pub fn optimise(&mut self, hints: &Hints) {
        let variables = promote::Variables::new(self, &hints.variables);
        initialised::mark_needed_bits(self, &variables, &hints.partly_defined);
        // Joins are easier to thread before they carry variables.
        simplify(self);
        initialised::add_second_results(self, &variables);
        promote::promote(self, &variables);
        initialised::check_at_loads(self);
        simplify(self);
        compact::renumber_values(self);
    }
}

fn simplify(function: &mut Function) {
    compact::order_blocks(function);
    merge::merge_blocks(function);
    for _ in 0..MAX_ROUNDS {
        compact::order_blocks(function);
        let mut changed = parameters::remove_trivial(function);
        changed |= fold::fold(function);
        dead_code::remove(function);
        changed |= thread::thread_edges(function);
        compact::order_blocks(function);
        changed |= merge::merge_blocks(function);
        if !changed {
            break;
        }
    }
    compact::order_blocks(function);
}

/// Values that other values are to stand in for.
struct Replacements(IndexVec<Value, Value>);

impl Replacements {
    fn new(function: &Function) -> Self {
        Self(function.values.indices().collect())
    }

    fn set(&mut self, old: Value, new: Value) {
        self.0[old] = new;
    }

    /// Follows a chain of replacements to its end, and shortens it on the way.
    fn get(&mut self, mut value: Value) -> Value {
        while let Some(&next) = self.0.get(value)
            && next != value
        {
            self.0[value] = self.0.get(next).copied().unwrap_or(next);
            value = next;
        }
        value
    }

    fn apply(&mut self, function: &mut Function) {
        for block in &mut function.blocks {
            block.map_operands(|value| self.get(value));
        }
    }
}
