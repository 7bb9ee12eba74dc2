//! The code that can only end in `__builtin_unreachable()`. A test that avoids it is no real test.

use chaski_ir::{Block, BlockId, FuncId, Function, Kind, Position, Terminator};

use super::{World, direct_callee};

/// The lowering calls these for intrinsics, so the unit need not declare them.
const NEVER_RETURN: [&str; 2] = ["abort", "longjmp"];

impl World<'_> {
    /// Whether a block ends in `__builtin_unreachable()`, and not in a call that does not return.
    pub fn is_fault(&self, function: &Function, block: &Block) -> bool {
        let never_returns = |kind: &Kind| {
            let Kind::Call { callee, .. } = *kind else { return false };
            // In C++ it may be a throw, and not all that never returns is declared in the unit.
            self.unit.cxx.is_some()
                || direct_callee(function, callee).is_some_and(|id| {
                    let name = self.module.functions[id].name.as_str();
                    NEVER_RETURN.contains(&name) || self.non_returning.contains(name)
                })
        };
        block.terminator == Terminator::Unreachable
            && !block.instructions.iter().any(|it| never_returns(&it.kind))
    }

    /// The place of such a fault, if every way on from a block leads to one.
    pub fn doom(&self, function: FuncId, block: BlockId) -> Option<Option<Position>> {
        self.doomed.get(&(function, block)).copied()
    }

    pub(super) fn find_doom(&mut self) {
        for &id in self.groups.iter().flatten() {
            let function = &self.module.functions[id];
            // Successors come first, and a loop may never be left.
            for block_id in self.body(id).dominators.order().to_vec().into_iter().rev() {
                let block = &function.blocks[block_id];
                let in_callee = block.instructions.iter().find_map(|it| match it.kind {
                    Kind::Call { callee, .. } => {
                        self.doom(direct_callee(function, callee)?, Function::ENTRY)
                    }
                    _ => None,
                });
                let onwards =
                    block.terminator.edges().into_iter().map(|edge| self.doom(id, edge.target));
                let onwards = onwards.reduce(|all, it| all.and(it)).flatten();
                let doom = in_callee
                    .or(self.is_fault(function, block).then_some(block.position))
                    .or(onwards);
                self.doomed.extend(doom.map(|position| ((id, block_id), position)));
            }
        }
    }
}
