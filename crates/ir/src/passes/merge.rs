//! Joins a block to the one before it when nothing else leads there.

use chaski_model::IndexVec;
use index_vec::index_vec;

use super::Replacements;
use crate::{BlockId, Function, Terminator};

/// Tells whether anything changed. Every block must be reachable; those merged away no longer are.
pub fn merge_blocks(function: &mut Function) -> bool {
    let mut incoming: IndexVec<BlockId, u32> = index_vec![0; function.blocks.len()];
    for edge in function.blocks.iter().flat_map(|block| block.terminator.edges()) {
        incoming[edge.target] += 1;
    }
    let mut replacements = Replacements::new(function);
    let mut changed = false;
    for id in function.blocks.indices() {
        while let Terminator::Jump(edge) = &function.blocks[id].terminator
            && incoming[edge.target] == 1
        {
            let edge = edge.clone();
            let next = std::mem::take(&mut function.blocks[edge.target]);
            for (&parameter, argument) in next.parameters.iter().zip(edge.arguments) {
                replacements.set(parameter, argument);
            }
            let block = &mut function.blocks[id];
            block.instructions.extend(next.instructions);
            (block.terminator, block.position) = (next.terminator, next.position);
            changed = true;
        }
    }
    if changed {
        replacements.apply(function);
    }
    changed
}
