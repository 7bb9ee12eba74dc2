//! Tells when a branch only passes on what another has decided, as `if (parse(text) < 0)` does while
//! no run gets to the `return -1` in `parse`.

use std::collections::VecDeque;

use chaski_ir::{BlockId, FuncId, Function, Kind, Origin, Terminator, Value};
use chaski_model::scalar::Operator;
use rustc_hash::FxHashSet;

use super::Scene;
use super::progress::{Spot, Visit};
use crate::flow::{Body, Definition, direct_callee};

const MAX_VALUES: usize = 600;

/// How many blocks back the tests of a value are looked for.
const MAX_GUARD_DISTANCE: usize = 8;

/// An operation on a value and a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operation {
    operator: Operator,
    widths: (u8, u8),
    /// The value stands for each operand that is missing.
    operands: (Option<u128>, Option<u128>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Compute(Operation),
    /// The value goes on only if a test of it comes out so, as in `if (error) return error`.
    Guard(Operation, bool),
}

/// A value that may flow into the condition, the block that hands it on, and the steps from there.
struct Source {
    spot: Spot,
    /// Runs have handed it on.
    is_live: bool,
    value: Value,
    steps: Vec<Step>,
}

impl Operation {
    /// With the operand that is no constant.
    fn of(body: &Body, value: Value) -> Option<(Self, Value)> {
        let &Kind::Compute { operator, a, b } = body.kind(value)? else { return None };
        let operands = (body.function.bits(a), body.function.bits(b));
        let operation = Self { operator, widths: (body.width(a), body.width(value)), operands };
        (a == b || operands != (None, None))
            .then_some((operation, if operands.0.is_some() { b } else { a }))
    }

    fn apply(self, bits: u128) -> u128 {
        let (a, b) = self.operands;
        self.operator.apply(self.widths.0, self.widths.1, a.unwrap_or(bits), b.unwrap_or(bits))
    }
}

impl Source {
    /// What the condition is if the value is `bits`, unless a guard turns it away.
    fn condition(&self, bits: u128) -> Option<u128> {
        self.steps.iter().rev().try_fold(bits, |bits, step| match *step {
            Step::Compute(operation) => Some(operation.apply(bits)),
            Step::Guard(test, outcome) => ((test.apply(bits) != 0) == outcome).then_some(bits),
        })
    }
}

/// The tests of a value that every way to a block has passed just before.
fn guards(body: &Body, block: BlockId, value: Value) -> impl Iterator<Item = Step> {
    let before = |&(_, block): &(BlockId, BlockId)| match body.dominators.predecessors(block) {
        [only] => Some((block, *only)),
        _ => None,
    };
    let edges = std::iter::successors(before(&(block, block)), before).take(MAX_GUARD_DISTANCE);
    edges.filter_map(move |(to, from)| {
        let Terminator::Branch { condition, if_true, .. } = &body.function.blocks[from].terminator
        else {
            return None;
        };
        let (test, tested) = Operation::of(body, *condition)?;
        (tested == value).then_some(Step::Guard(test, if_true.target == to))
    })
}

impl Scene<'_> {
    /// A block that no run got through and that could open the branch, if nothing that runs did can.
    pub(super) fn missing_supplier(&self, branch: Spot) -> Option<Spot> {
        let terminator = &self.function(branch.0).blocks[branch.1].terminator;
        let (&value, untaken) = (terminator.own_operands().first()?, self.untaken_ways(branch));
        let opens = |bits| {
            terminator
                .edge_for(bits)
                .is_some_and(|edge| untaken.iter().any(|it| it.1 == edge.target))
        };
        let mut pending =
            VecDeque::from([Source { spot: branch, is_live: true, value, steps: Vec::new() }]);
        let (mut seen, mut has_unknown_source) = (FxHashSet::default(), false);
        let (mut certain, mut possible) = (None, None);
        while let Some(mut source) = pending.pop_front() {
            let (id, block) = source.spot;
            if let Some(bits) = self.function(id).bits(source.value) {
                match (source.condition(bits).is_some_and(opens), source.is_live) {
                    (true, true) => return None,
                    (true, false) => certain = certain.or(Some(source.spot)),
                    (false, _) => {}
                }
                continue;
            }
            source.steps.extend(guards(self.body(id), block, source.value));
            // Most guards that matter turn away zero, which stands for success.
            let visit = (id, source.value, source.condition(0).is_some());
            if !source.is_live {
                possible = possible.or(Some(source.spot));
            } else if seen.insert(visit) {
                let sources = self.sources_of(source).filter(|_| seen.len() < MAX_VALUES);
                has_unknown_source |= sources.is_none();
                pending.extend(sources.into_iter().flatten());
            }
        }
        if !has_unknown_source {
            return certain.or(possible);
        }
        // If the solver was never asked, the other sources did not vary with the input either.
        let is_unasked = untaken.iter().all(|it| !self.board.attempts.contains_key(&it.0));
        let unwritten = || self.slice(branch.0, &[value]).only_unwritten();
        is_unasked.then(|| certain.or_else(unwritten))?
    }

    /// None if the value is more than a choice among others.
    fn sources_of(&self, Source { spot, value, mut steps, .. }: Source) -> Option<Vec<Source>> {
        let (id, body) = (spot.0, self.body(spot.0));
        if let Some((operation, value)) = Operation::of(body, value) {
            steps.push(Step::Compute(operation));
            return Some(vec![Source { spot, is_live: true, value, steps }]);
        }
        let source = |spot: Spot, value| Source {
            spot,
            is_live: self.progress.visit(spot) == Visit::Passed,
            value,
            steps: steps.clone(),
        };
        let place = match body.definitions[value] {
            Definition::Parameter(place) if place.0 != Function::ENTRY => {
                let arrival = |(from, value)| {
                    let is_untaken = self.untaken_ways((id, from)).iter().any(|it| it.1 == place.0);
                    let source = source((id, from), value);
                    Source { is_live: source.is_live && !is_untaken, ..source }
                };
                return Some(body.arguments(place).map(arrival).collect());
            }
            Definition::Instruction(place) => place,
            _ => return None,
        };
        match body.instruction(place).kind {
            Kind::Load { address, .. } => {
                let stores = self.stores_that_decide(id, address, place.0)?;
                Some(stores.into_iter().map(|(block, value)| source((id, block), value)).collect())
            }
            Kind::Call { callee, .. } => {
                let callee = direct_callee(body.function, callee)?;
                let called = self.function(callee);
                let position =
                    body.instruction(place).results.iter().position(|it| *it == value)?;
                let returns = called.blocks.iter_enumerated().filter_map(|(at, block)| {
                    let Terminator::Return(values) = &block.terminator else { return None };
                    Some(source((callee, at), *values.get(position)?))
                });
                (called.is_defined() && called.origin != Origin::Library).then(|| returns.collect())
            }
            _ => None,
        }
    }

    /// The function's own stores to an address, if one of them always comes before `reader`.
    fn stores_that_decide(
        &self,
        id: FuncId,
        address: Value,
        reader: BlockId,
    ) -> Option<Vec<(BlockId, Value)>> {
        let body = self.body(id);
        let address = Some(self.address(body, address)).filter(|it| !it.is_indexed)?;
        let stores = self.writes(id).iter().filter(|it| it.address == address).map(|it| match body
            .instruction((it.block, it.position))
            .kind
        {
            Kind::Store { value, .. } => Some((it.block, value)),
            _ => None,
        });
        let stores: Vec<_> = stores.collect::<Option<_>>()?;
        stores
            .iter()
            .any(|it| it.0 != reader && body.dominators.dominates(it.0, reader))
            .then_some(stores)
    }
}
