//! Drops unreachable blocks and unused values, and numbers the rest densely.

use chaski_model::IndexVec;
use index_vec::index_vec;
use rustc_hash::FxHashMap;

use crate::{BlockId, Function, Value, ValueInfo};

/// Keeps the reachable blocks, in reverse postorder.
pub fn order_blocks(function: &mut Function) {
    let order = function.reverse_postorder();
    let mut new_ids: IndexVec<BlockId, BlockId> =
        index_vec![Function::ENTRY; function.blocks.len()];
    for (index, &old) in order.iter().enumerate() {
        new_ids[old] = BlockId::new(index);
    }
    let blocks = order.iter().map(|&old| std::mem::take(&mut function.blocks[old]));
    function.blocks = blocks.collect();
    for edge in function.blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
        edge.target = new_ids[edge.target];
    }
}

/// Numbers the defined values in order, and after them the constants, each of which is kept once.
pub fn renumber_values(function: &mut Function) {
    let old = std::mem::take(&mut function.values);
    let mut new_ids: IndexVec<Value, Option<Value>> = index_vec![None; old.len()];
    for block in &mut function.blocks {
        let results = block.instructions.iter_mut().flat_map(|each| &mut each.results);
        for value in block.parameters.iter_mut().chain(results) {
            let new = function.values.push(old[*value]);
            new_ids[std::mem::replace(value, new)] = Some(new);
        }
    }
    let mut constants: FxHashMap<ValueInfo, Value> = FxHashMap::default();
    for block in &mut function.blocks {
        block.instructions.shrink_to_fit();
        block.map_operands(|value| {
            new_ids[value].unwrap_or_else(|| {
                *constants.entry(old[value]).or_insert_with(|| function.values.push(old[value]))
            })
        });
    }
}
