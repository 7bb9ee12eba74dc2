//! Block order and dominators, by the iterative method of Cooper, Harvey and Kennedy.

use chaski_model::IndexVec;
use index_vec::index_vec;

use crate::{BlockId, Function};

impl Function {
    /// The reachable blocks, each before its successors except along the back edges of loops.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let mut seen: IndexVec<BlockId, bool> = index_vec![false; self.blocks.len()];
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut stack = Vec::from_iter(self.is_defined().then_some((Self::ENTRY, false)));
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block], true) {
                stack.push((block, true));
                let edges = self.blocks[block].terminator.edges();
                stack.extend(edges.iter().map(|edge| (edge.target, false)));
            }
        }
        order.reverse();
        order
    }
}

/// The shape of a function's reachable control flow.
pub struct Dominators {
    order: Vec<BlockId>,
    predecessors: IndexVec<BlockId, Vec<BlockId>>,
    parent: IndexVec<BlockId, Option<BlockId>>,
    /// A block's place in a preorder walk of the tree, and the size of its subtree.
    subtree: IndexVec<BlockId, (u32, u32)>,
}

impl Dominators {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut this = Self {
            order: function.reverse_postorder(),
            predecessors: index_vec![Vec::new(); count],
            parent: index_vec![None; count],
            subtree: index_vec![(0, 0); count],
        };
        for &block in &this.order {
            for edge in function.blocks[block].terminator.edges() {
                let predecessors = &mut this.predecessors[edge.target];
                if predecessors.last() != Some(&block) {
                    predecessors.push(block);
                }
            }
        }
        this.find_parents();
        this.number_subtrees();
        this
    }

    fn find_parents(&mut self) {
        let mut rank: IndexVec<BlockId, usize> = index_vec![0; self.parent.len()];
        for (index, &block) in self.order.iter().enumerate() {
            rank[block] = index;
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let mut climbed = index_vec![None; self.parent.len()];
            for &block in self.order.iter().skip(1) {
                let parent = self.common_ancestor(block, &rank, &mut climbed);
                changed |= std::mem::replace(&mut self.parent[block], parent) != parent;
            }
        }
    }

    /// Of those predecessors of `join` that are in the tree so far. `climbed` marks the blocks
    /// already passed for this join, so that many edges to one block cost one climb in all.
    fn common_ancestor(
        &self,
        join: BlockId,
        rank: &IndexVec<BlockId, usize>,
        climbed: &mut IndexVec<BlockId, Option<BlockId>>,
    ) -> Option<BlockId> {
        let is_placed =
            |block: &BlockId| *block == Function::ENTRY || self.parent[*block].is_some();
        let placed = self.predecessors[join].iter().copied().filter(is_placed);
        placed.reduce(|mut ancestor, mut other| {
            while ancestor != other && climbed[other] != Some(join) {
                let lower = if rank[ancestor] > rank[other] { &mut ancestor } else { &mut other };
                climbed[*lower] = Some(join);
                *lower = self.parent[*lower].unwrap_or(Function::ENTRY);
            }
            ancestor
        })
    }

    fn number_subtrees(&mut self) {
        for &block in self.order.iter().rev() {
            self.subtree[block].1 += 1;
            if let Some(parent) = self.parent[block] {
                self.subtree[parent].1 += self.subtree[block].1;
            }
        }
        let mut next_free: IndexVec<BlockId, u32> = index_vec![0; self.parent.len()];
        for &block in &self.order {
            if let Some(parent) = self.parent[block] {
                self.subtree[block].0 = next_free[parent];
                next_free[parent] += self.subtree[block].1;
            }
            next_free[block] = self.subtree[block].0 + 1;
        }
    }

    /// The reachable blocks in reverse postorder.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// The reachable blocks in an order where those that a block dominates directly follow it.
    pub fn tree_order(&self) -> Vec<BlockId> {
        let mut order = self.order.clone();
        order.sort_unstable_by_key(|&block| self.subtree[block].0);
        order
    }

    /// The reachable blocks with an edge to `block`, each once.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// Whether every path to the reachable block `b` passes through `a`, which may be `b`.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (start, size) = self.subtree[a];
        (start..start + size).contains(&self.subtree[b].0)
    }

    /// For each block, the blocks where its dominance ends.
    pub fn frontiers(&self) -> IndexVec<BlockId, Vec<BlockId>> {
        let mut frontiers: IndexVec<BlockId, Vec<BlockId>> =
            index_vec![Vec::new(); self.parent.len()];
        for &join in &self.order {
            for &predecessor in &self.predecessors[join] {
                for block in std::iter::successors(Some(predecessor), |&block| self.parent[block]) {
                    if Some(block) == self.parent[join] || frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                }
            }
        }
        frontiers
    }
}
