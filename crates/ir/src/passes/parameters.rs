//! Removes the block parameters that always get the same value.

use chaski_model::IndexVec;
use index_vec::index_vec;

use super::Replacements;
use crate::{BlockId, Function, Value};

/// What is known so far of the values that reach a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Incoming {
    Nothing,
    Only(Value),
    Several,
}

impl Incoming {
    /// Tells whether that was news.
    fn add(&mut self, value: Value, function: &Function) -> bool {
        *self = match *self {
            Self::Nothing => Self::Only(value),
            Self::Only(known) if !function.same(known, value) => Self::Several,
            _ => return false,
        };
        true
    }
}

/// Tells whether anything changed. Every block must be reachable.
pub fn remove_trivial(function: &mut Function) -> bool {
    let around_loops = remove(function, find_incoming(function));
    around_loops | remove(function, find_direct_incoming(function))
}

fn remove(function: &mut Function, incoming: IndexVec<Value, Incoming>) -> bool {
    let mut replacements = Replacements::new(function);
    let mut changed = false;
    for (parameter, &incoming) in incoming.iter_enumerated() {
        if let Incoming::Only(value) = incoming {
            replacements.set(parameter, value);
            changed = true;
        }
    }
    if changed {
        retain(function, |parameter| !matches!(incoming[parameter], Incoming::Only(_)));
        replacements.apply(function);
    }
    changed
}

/// Supposes that each parameter is trivial until shown otherwise, so that a value which only goes
/// round loops is seen through.
fn find_incoming(function: &Function) -> IndexVec<Value, Incoming> {
    let mut incoming = nothing_incoming(function);
    let mut flows = flows(function);
    let mut pending: Vec<_> = flows.iter().rev().copied().collect();
    flows.sort_unstable();
    while let Some((argument, parameter)) = pending.pop() {
        let arriving = match incoming[argument] {
            Incoming::Nothing => continue,
            Incoming::Only(value) => value,
            Incoming::Several => argument,
        };
        if incoming[parameter].add(arriving, function) {
            let start = flows.partition_point(|flow| flow.0 < parameter);
            pending.extend(flows[start..].iter().take_while(|flow| flow.0 == parameter));
        }
    }
    incoming
}

/// Looks at the arguments alone. This finds the copies of a parameter that was thought trivial at
/// first, which [`find_incoming`] takes to get two values.
fn find_direct_incoming(function: &Function) -> IndexVec<Value, Incoming> {
    let mut incoming = nothing_incoming(function);
    for (argument, parameter) in flows(function) {
        if argument != parameter {
            incoming[parameter].add(argument, function);
        }
    }
    incoming
}

fn nothing_incoming(function: &Function) -> IndexVec<Value, Incoming> {
    let mut incoming = index_vec![Incoming::Several; function.values.len()];
    for &parameter in function.blocks.iter().skip(1).flat_map(|block| &block.parameters) {
        incoming[parameter] = Incoming::Nothing;
    }
    incoming
}

/// Each argument of each edge, with the parameter that it is for.
pub fn flows(function: &Function) -> Vec<(Value, Value)> {
    let edges = function.blocks.iter().flat_map(|block| block.terminator.edges());
    let pairs =
        edges.flat_map(|edge| edge.arguments.iter().zip(&function.blocks[edge.target].parameters));
    pairs.map(|(&argument, &parameter)| (argument, parameter)).collect()
}

/// Drops the other parameters, and their arguments. Those of the function all stay.
pub fn retain(function: &mut Function, keep: impl Fn(Value) -> bool) {
    let mut kept: IndexVec<BlockId, Vec<bool>> = index_vec![Vec::new(); function.blocks.len()];
    for (id, block) in function.blocks.iter_mut_enumerated().skip(1) {
        kept[id] = block.parameters.iter().map(|&parameter| keep(parameter)).collect();
        block.parameters.retain(|&parameter| keep(parameter));
    }
    for edge in function.blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
        let mut kept = kept[edge.target].iter();
        edge.arguments.retain(|_| kept.next() == Some(&true));
    }
}
