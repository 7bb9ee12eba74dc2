//! Lays out a function's blocks, and turns their terminators into jumps and moves.

use chaski_ir::{BlockId, Kind, Terminator};
use chaski_model::IndexVec;
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;

use super::decode::Decoder;
use super::{Edge, EdgeId, Op, Register, Site, SwitchTable, transfer};

/// Until a function is laid out, a jump's target is an index into this table of sites. The first
/// entries are the blocks; the others are the moves that edges with arguments need.
type Targets = Vec<Site>;

impl Decoder<'_> {
    pub(super) fn blocks(&mut self) {
        let blocks: &IndexVec<BlockId, _> = &self.function.blocks;
        let (first_op, first_switch) = (self.code.ops.len(), self.code.switches.len());
        let mut targets: Targets = vec![0; blocks.len()];
        for (id, block) in blocks.iter_enumerated() {
            targets[id.index()] = self.next_site();
            for instruction in &block.instructions {
                self.instruction(instruction);
            }
            self.position = block.position.or(self.position);
            self.terminator(id, &block.terminator, &mut targets);
        }
        let resolve = |target: &mut Site| *target = targets[*target as usize];
        for op in &mut self.code.ops[first_op..] {
            match op {
                Op::Jump { target } => resolve(target),
                Op::Branch { if_true, if_false, .. } => {
                    [if_true, if_false].into_iter().for_each(resolve)
                }
                _ => {}
            }
        }
        let switches = &mut self.code.switches[first_switch..];
        switches.iter_mut().flat_map(|table| &mut table.targets).for_each(resolve);
    }

    fn terminator(&mut self, block: BlockId, terminator: &Terminator, targets: &mut Targets) {
        match terminator {
            Terminator::Jump(edge) => {
                self.pass_arguments(edge);
                if edge.target != block + 1 {
                    self.emit(Op::Jump { target: edge.target.raw() });
                }
            }
            Terminator::Branch { condition, if_true, if_false } => {
                let condition = self.register(*condition);
                let site = self.next_site();
                let (edge, ways) = self.fork(&[if_true, if_false], targets);
                self.code.ops[site as usize] =
                    Op::Branch { condition, if_true: ways[0], if_false: ways[1], edge };
            }
            Terminator::Switch { value, cases, default } => {
                let (bits, value) = (self.bits(*value), self.register(*value));
                let mut cases: Vec<_> = cases.iter().collect();
                cases.sort_by_key(|(value, _)| *value);
                let edges: Vec<_> = cases.iter().map(|(_, edge)| edge).chain([default]).collect();
                let site = self.next_site();
                let (first_edge, ways) = self.fork(&edges, targets);
                let table = self.code.switches.len() as u32;
                let values = cases.iter().map(|(value, _)| *value).collect();
                self.code.switches.push(SwitchTable { values, targets: ways, first_edge });
                self.code.ops[site as usize] = Op::Switch { value, bits, table };
            }
            Terminator::Return(values) => {
                self.send(values);
                self.emit(Op::Return);
            }
            Terminator::Unreachable => self.emit(Op::Fault(FaultKind::UnreachableReached)),
        }
    }

    /// Keeps a place for a branching operation, and follows it with the moves of its edges.
    fn fork(&mut self, edges: &[&chaski_ir::Edge], targets: &mut Targets) -> (EdgeId, Vec<Site>) {
        let (first_edge, site) = (self.code.edges.next_idx(), self.next_site());
        self.emit(Op::Return);
        let ways = edges.iter().map(|edge| {
            let labels = self.labels_from(edge.target);
            self.code.edges.push(Edge { function: self.id, site, labels });
            if edge.arguments.is_empty() {
                return edge.target.raw();
            }
            targets.push(self.next_site());
            self.pass_arguments(edge);
            self.emit(Op::Jump { target: edge.target.raw() });
            targets.len() as Site - 1
        });
        (first_edge, ways.collect())
    }

    fn labels_from(&self, start: BlockId) -> Vec<LabelId> {
        const MAX_BLOCKS: usize = 4;
        let blocks =
            std::iter::successors(Some(&self.function.blocks[start]), |block| {
                match &block.terminator {
                    Terminator::Jump(edge) => Some(&self.function.blocks[edge.target]),
                    _ => None,
                }
            });
        let instructions = blocks.take(MAX_BLOCKS).flat_map(|block| &block.instructions);
        instructions
            .filter_map(|instruction| match instruction.kind {
                Kind::Label { label, .. } => Some(label),
                _ => None,
            })
            .collect()
    }

    /// Assigns a block's parameters all at once: one that is also a source goes by way of a
    /// transfer register, or a spare one when those run out.
    fn pass_arguments(&mut self, edge: &chaski_ir::Edge) {
        let parameters = &self.function.blocks[edge.target].parameters;
        let mut moves: Vec<(Register, Register, u8)> = Vec::new();
        for (&parameter, &argument) in parameters.iter().zip(&edge.arguments) {
            if parameter != argument {
                moves.push((
                    self.register(parameter),
                    self.register(argument),
                    self.bits(parameter),
                ));
            }
        }
        let mut parked = 0;
        for position in 0..moves.len() {
            let (_, from, bits) = moves[position];
            if moves[..position].iter().any(|earlier| earlier.0 == from) {
                let spare = if parked < super::MAX_TRANSFERS {
                    transfer(parked)
                } else {
                    self.fresh_register(bits)
                };
                parked += 1;
                self.copy(spare, from, bits);
                moves[position].1 = spare;
            }
        }
        for (to, from, bits) in moves {
            self.copy(to, from, bits);
        }
    }
}
