//! Sends an edge past a block that has no effect, when the edge settles where that block leads.
//!
//! This skips empty blocks, and turns `a && b` back from a computed value into plain branches.

use chaski_model::IndexVec;
use index_vec::index_vec;

use crate::{Block, BlockId, Constant, Edge, Function, Kind, Terminator, Value};

const MAX_INSTRUCTIONS: usize = 6;
/// Bounds the walk round a loop of empty blocks.
const MAX_HOPS: usize = 8;

/// Tells whether anything changed.
pub fn thread_edges(function: &mut Function) -> bool {
    let passable = passable_blocks(function);
    let mut changed = false;
    // Backwards, so that a chain of empty blocks is already short when an edge enters it.
    for id in function.blocks.indices().rev() {
        let mut terminator = function.blocks[id].terminator.clone();
        for edge in terminator.edges_mut() {
            for _ in 0..MAX_HOPS {
                let is_open = passable[edge.target] && edge.target != id;
                let Some(onward) = is_open.then(|| pass(function, edge)).flatten() else { break };
                changed |= onward.target != edge.target;
                *edge = onward;
            }
        }
        function.blocks[id].terminator = terminator;
    }
    changed
}

/// The blocks that only compute a little, and whose values no other block uses.
fn passable_blocks(function: &Function) -> IndexVec<BlockId, bool> {
    let is_light = |block: &Block| {
        block.instructions.len() <= MAX_INSTRUCTIONS
            && block.instructions.iter().all(|each| matches!(each.kind, Kind::Compute { .. }))
    };
    let mut passable: IndexVec<BlockId, bool> = function.blocks.iter().map(is_light).collect();
    let mut homes: IndexVec<Value, Option<BlockId>> = index_vec![None; function.values.len()];
    for (id, block) in function.blocks.iter_enumerated().filter(|(id, _)| passable[*id]) {
        block.definitions().for_each(|value| homes[value] = Some(id));
    }
    for (id, block) in function.blocks.iter_enumerated() {
        block.for_each_operand(|value| {
            if let Some(home) = homes[value].filter(|&home| home != id) {
                passable[home] = false;
            }
        });
    }
    passable
}

/// The edge by which control leaves the target of `edge`, if no instruction need run to know it.
fn pass(function: &mut Function, edge: &Edge) -> Option<Edge> {
    let block = &function.blocks[edge.target];
    let mut computed: Vec<(Value, Option<u128>)> = Vec::new();
    let passed = |value: Value| {
        let place = block.parameters.iter().position(|&parameter| parameter == value);
        place.map_or(value, |place| edge.arguments[place])
    };
    let result = |computed: &[(Value, Option<u128>)], value: Value| {
        computed.iter().find(|each| each.0 == value).map(|each| each.1)
    };
    let bits = |computed: &[_], value| {
        result(computed, value).unwrap_or_else(|| function.bits(passed(value)))
    };
    for instruction in &block.instructions {
        let Kind::Compute { operator, a, b } = instruction.kind else { return None };
        let (from, to) = (function.ty(a).bits(), function.ty(instruction.results[0]).bits());
        let operands = bits(&computed, a).zip(bits(&computed, b));
        computed
            .push((instruction.results[0], operands.map(|(a, b)| operator.apply(from, to, a, b))));
    }
    let onward = match &block.terminator {
        Terminator::Jump(onward) => onward,
        other => other.edge_for(bits(&computed, *other.own_operands().first()?)?)?,
    };
    let target = onward.target;
    let arguments: Vec<_> = (onward.arguments.iter())
        .map(|&argument| (passed(argument), result(&computed, argument)))
        .collect();
    let arguments = arguments.into_iter().map(|(value, result)| match result {
        None => Some(value),
        Some(bits) => Some(function.new_constant(function.ty(value), Constant::Bits(bits?))),
    });
    Some(Edge { target, arguments: arguments.collect::<Option<_>>()? })
}
