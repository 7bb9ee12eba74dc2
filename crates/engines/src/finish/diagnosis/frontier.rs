//! Finds the gate of each label: the nearest place before it that no run got past.
//!
//! One breadth-first search from all gates, through the blocks that no run entered and the
//! functions that those mention, does it in linear time. A gate that dominates a block is the only
//! one that gets to it.

use std::collections::VecDeque;

use chaski_ir::{Block, FuncId, Function, Kind, Origin, Symbol};
use chaski_model::objective::LabelId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use super::progress::{Spot, Visit, callees};
use crate::board::Spoiler;

/// A chain of branches that only pass on each other's results is followed this far.
const MAX_HANDOVERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gate {
    /// Runs get to this branch, and some way out of it was never taken.
    Branch(Spot),
    /// Runs get to this block, and the predicates of labels in it never held.
    Predicate(Spot),
    /// No run called it.
    Call(FuncId),
    /// The runs in this function ended so, and make no tests.
    Spoiled(FuncId, Spoiler),
    /// No run got to the end of this block, and nothing says why.
    Stop(Spot),
}

pub struct Frontier {
    gates: FxHashMap<Spot, Gate>,
    pending: VecDeque<Spot>,
    pub places: FxHashMap<LabelId, Spot>,
}

impl Frontier {
    pub fn new(scene: &Scene) -> Self {
        let (program, functions) = (scene.program, &scene.program.module().functions);
        let mut frontier = Self {
            gates: FxHashMap::default(),
            pending: VecDeque::new(),
            places: FxHashMap::default(),
        };
        let own = || functions.iter_enumerated().filter(|(_, it)| it.origin != Origin::Library);
        let entries = scene.settings.entries.iter().filter(|it| program.can_enter(**it));
        for entry in entries.filter_map(|it| program.body(*it)) {
            frontier.offer(scene, (entry, Function::ENTRY), Gate::Call(entry));
        }
        let mut called = FxHashSet::default();
        for (id, function) in own() {
            for (at, block) in function.blocks.iter_enumerated() {
                frontier.start_from(scene, (id, at));
                for instruction in &block.instructions {
                    if let Kind::Label { label, .. } = instruction.kind {
                        frontier.places.entry(label).or_insert((id, at));
                    }
                }
                if program.declaration(id).is_some() {
                    called.extend(callees(function, at));
                }
            }
        }
        frontier.spread(scene);
        // Of the functions that are left, those that nothing calls hold up the others.
        let mut rest =
            Vec::from_iter(own().map(|it| it.0).filter(|id| program.declaration(*id).is_some()));
        rest.sort_by_key(|id| called.contains(id));
        for id in rest {
            frontier.offer(scene, (id, Function::ENTRY), Gate::Call(id));
            frontier.spread(scene);
        }
        frontier
    }

    fn start_from(&mut self, scene: &Scene, spot: Spot) {
        match scene.progress.visit(spot) {
            Visit::Never => {}
            Visit::Stopped => self.go_on(scene, spot, scene.stop_in(spot)),
            Visit::Passed => {
                for (_, target) in scene.untaken_ways(spot) {
                    self.offer(scene, (spot.0, target), Gate::Branch(spot));
                }
            }
        }
    }

    fn offer(&mut self, scene: &Scene, spot: Spot, gate: Gate) {
        let function = scene.function(spot.0);
        let is_dead = |label| scene.board.standings.proofs.contains_key(&label);
        if function.is_defined()
            && function.origin != Origin::Library
            && !scene.progress.has_reached(spot)
            && !self.gates.contains_key(&spot)
            && !labels_on_entry(&function.blocks[spot.1]).any(is_dead)
        {
            self.gates.insert(spot, gate);
            self.pending.push_back(spot);
        }
    }

    fn spread(&mut self, scene: &Scene) {
        while let Some(spot) = self.pending.pop_front() {
            self.go_on(scene, spot, self.gates[&spot]);
        }
    }

    fn go_on(&mut self, scene: &Scene, (id, at): Spot, gate: Gate) {
        let (function, block) = (scene.function(id), &scene.function(id).blocks[at]);
        for edge in block.terminator.edges() {
            self.offer(scene, (id, edge.target), gate);
        }
        block.for_each_operand(|value| {
            if let Some(Symbol::Function(callee)) =
                function.values[value].constant.and_then(|it| it.symbol())
            {
                self.offer(scene, (callee, Function::ENTRY), gate);
            }
        });
    }

    /// Of a label that has no test.
    pub fn gate_of(&self, scene: &Scene, label: LabelId) -> Option<Gate> {
        let spot = *self.places.get(&label)?;
        let spoiler = scene.spoiler(label).filter(|it| it.is_on_record());
        match (spoiler, scene.progress.visit(spot)) {
            (Some(spoiler), _) => Some(scene.spoiled(spot.0, spoiler)),
            (None, Visit::Never) => self.gates.get(&spot).copied(),
            (None, Visit::Passed) if scene.catalogue.is_conditional(label) => {
                Some(Gate::Predicate(spot))
            }
            (None, _) => Some(scene.stop_in(spot)),
        }
    }

    /// A branch such as `if (error)` is shut only because the code that would supply the value is.
    pub fn root_of(&self, scene: &Scene, gate: Gate) -> Gate {
        let supplier = |gate: &Gate| match gate {
            Gate::Branch(spot) => {
                let supplier = scene.missing_supplier(*spot)?;
                match scene.progress.visit(supplier) {
                    Visit::Never => self.gates.get(&supplier).copied(),
                    Visit::Stopped => Some(scene.stop_in(supplier)),
                    Visit::Passed => Some(Gate::Branch(supplier)),
                }
            }
            _ => None,
        };
        let chain = Vec::from_iter(std::iter::successors(Some(gate), supplier).take(MAX_HANDOVERS));
        if chain.len() < MAX_HANDOVERS { chain[chain.len() - 1] } else { gate }
    }
}

/// Those that fire whenever a run gets to the block. A later one may lie behind a call that never returns.
fn labels_on_entry(block: &Block) -> impl Iterator<Item = LabelId> {
    let start = block.instructions.iter().take_while(|it| !matches!(it.kind, Kind::Call { .. }));
    start.filter_map(|it| match it.kind {
        Kind::Label { label, predicate: None } => Some(label),
        _ => None,
    })
}
