//! How far runs got: the blocks that they entered, and those in which they all stopped.

use chaski_exec::{EdgeId, Program};
use chaski_ir::{Block, BlockId, FuncId, Function, Kind, Terminator};
use chaski_model::IndexVec;
use chaski_model::objective::LabelId;

use crate::board::Board;
use crate::flow::direct_callee;

/// A block of a function.
pub type Spot = (FuncId, BlockId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    Never,
    /// No run got to its end.
    Stopped,
    Passed,
}

pub struct Progress {
    visits: IndexVec<FuncId, IndexVec<BlockId, Visit>>,
    first_edges: IndexVec<FuncId, IndexVec<BlockId, EdgeId>>,
}

/// The blocks that a branch leads to, in the order of the interpreter's edges.
fn targets(terminator: &Terminator) -> Vec<BlockId> {
    match terminator {
        Terminator::Branch { if_true, if_false, .. } => vec![if_true.target, if_false.target],
        Terminator::Switch { cases, default, .. } => {
            let mut cases = Vec::from_iter(cases);
            cases.sort_by_key(|(value, _)| *value);
            cases.iter().map(|(_, edge)| edge.target).chain([default.target]).collect()
        }
        _ => Vec::new(),
    }
}

/// The labels that fire whenever a run gets to them.
pub fn plain_labels(block: &Block) -> impl Iterator<Item = LabelId> {
    block.instructions.iter().filter_map(|it| match it.kind {
        Kind::Label { label, predicate: None } => Some(label),
        _ => None,
    })
}

pub fn callees<'f>(function: &'f Function, block: BlockId) -> impl Iterator<Item = FuncId> + 'f {
    function.blocks[block].instructions.iter().filter_map(|it| match it.kind {
        Kind::Call { callee, .. } => direct_callee(function, callee),
        _ => None,
    })
}

impl Progress {
    pub fn new(program: &Program, board: &Board) -> Self {
        let functions = &program.module().functions;
        let mut next = EdgeId::new(0);
        let mut number = |block: &Block| {
            next += targets(&block.terminator).len();
            next - targets(&block.terminator).len()
        };
        let mut progress = Self {
            first_edges: functions
                .iter()
                .map(|it| it.blocks.iter().map(&mut number).collect())
                .collect(),
            visits: functions
                .iter()
                .map(|it| it.blocks.iter().map(|_| Visit::Never).collect())
                .collect(),
        };
        debug_assert_eq!(next, program.edges().next_idx());

        let has_fired = |label: LabelId| {
            !board.witnesses[label].is_empty()
                || board.spoiled.get(&label).is_some_and(|it| it.is_on_record())
        };
        let mut pending: Vec<Spot> = Vec::new();
        // A function without branches and labels shows no trace of its runs.
        let mut is_traceless: IndexVec<FuncId, bool> = functions.iter().map(|_| true).collect();
        let mut is_entered: IndexVec<FuncId, bool> = functions.iter().map(|_| false).collect();
        for (id, function) in functions.iter_enumerated() {
            let known = pending.len();
            for (at, block) in function.blocks.iter_enumerated() {
                for (edge, target) in progress.ways(program, (id, at)) {
                    is_traceless[id] = false;
                    pending.extend(board.is_taken[edge].then_some((id, target)));
                }
                is_traceless[id] &= plain_labels(block).next().is_none();
                pending.extend(plain_labels(block).any(has_fired).then_some((id, at)));
            }
            is_entered[id] =
                pending.len() > known || program.labels_in(id).iter().any(|it| has_fired(*it));
            pending.extend(is_entered[id].then_some((id, Function::ENTRY)));
        }
        while let Some(spot @ (id, at)) = pending.pop() {
            if progress.has_reached(spot) {
                continue;
            }
            let (function, block) = (&functions[id], &functions[id].blocks[at]);
            let ways = progress.ways(program, spot);
            let has_passed = match ways.is_empty() {
                false => ways.iter().any(|(edge, _)| board.is_taken[*edge]),
                true => {
                    plain_labels(block).all(has_fired)
                        && callees(function, at).all(|it| is_traceless[it] || is_entered[it])
                        && !block
                            .instructions
                            .iter()
                            .any(|it| matches!(it.kind, Kind::Unsupported(_)))
                }
            };
            progress.visits[id][at] = if has_passed { Visit::Passed } else { Visit::Stopped };
            if let (Terminator::Jump(edge), true) = (&block.terminator, has_passed) {
                pending.push((id, edge.target));
            }
            let silent =
                callees(function, at).filter(|it| is_traceless[*it] && functions[*it].is_defined());
            pending.extend(silent.map(|callee| (callee, Function::ENTRY)));
        }
        progress
    }

    pub fn visit(&self, (function, block): Spot) -> Visit {
        self.visits[function].get(block).copied().unwrap_or(Visit::Never)
    }

    pub fn has_reached(&self, spot: Spot) -> bool {
        self.visit(spot) != Visit::Never
    }

    /// Each way out of a branch, and where it leads.
    pub fn ways(&self, program: &Program, (function, block): Spot) -> Vec<(EdgeId, BlockId)> {
        let targets = targets(&program.module().functions[function].blocks[block].terminator);
        let edge = |(position, target)| (self.first_edges[function][block] + position, target);
        targets.into_iter().enumerate().map(edge).collect()
    }
}
