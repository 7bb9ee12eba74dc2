//! Tells when a branch only passes on what another has decided, as `if (parse(text) < 0)` does while
//! no run gets to the `return -1` in `parse`.

use chaski_ir::{FuncId, Function, Kind, Origin, Terminator, Value};
use chaski_model::scalar::Operator;
use rustc_hash::FxHashSet;

use super::Scene;
use super::progress::Spot;
use crate::flow::{Definition, direct_callee};

const MAX_VALUES: usize = 200;

/// An operation on a value and a constant.
#[derive(Clone, Copy)]
struct Step {
    operator: Operator,
    widths: (u8, u8),
    /// The value stands for each operand that is missing.
    operands: (Option<u128>, Option<u128>),
}

/// A value that may flow into the condition, the block that hands it on, and the steps from there.
struct Source {
    spot: Spot,
    value: Value,
    steps: Vec<Step>,
}

impl Source {
    fn result(&self, function: &Function) -> Option<u128> {
        let apply = |bits, step: &Step| {
            let (a, b) = step.operands;
            step.operator.apply(step.widths.0, step.widths.1, a.unwrap_or(bits), b.unwrap_or(bits))
        };
        Some(self.steps.iter().rev().fold(function.bits(self.value)?, apply))
    }
}

impl Scene<'_> {
    /// A block that no run entered and that could open the branch, if nothing that runs did can.
    pub(super) fn missing_supplier(&self, branch: Spot) -> Option<Spot> {
        let terminator = &self.function(branch.0).blocks[branch.1].terminator;
        let (&value, untaken) = (terminator.own_operands().first()?, self.untaken_ways(branch));
        let opens = |bits| {
            terminator
                .edge_for(bits)
                .is_some_and(|edge| untaken.iter().any(|it| it.1 == edge.target))
        };
        let mut pending = vec![Source { spot: branch, value, steps: Vec::new() }];
        let (mut seen, mut suppliers) = (FxHashSet::<(FuncId, Value)>::default(), Vec::new());
        while let Some(source) = pending.pop() {
            let result = source.result(self.function(source.spot.0));
            if !self.progress.has_reached(source.spot) {
                suppliers
                    .extend(result.is_none_or(opens).then_some((result.is_none(), source.spot)));
            } else if result.is_some_and(opens) || seen.len() > MAX_VALUES {
                return None;
            } else if result.is_none() && seen.insert((source.spot.0, source.value)) {
                pending.extend(self.sources_of(source)?);
            }
        }
        Some(suppliers.into_iter().min()?.1)
    }

    /// None if the value is more than a choice among others.
    fn sources_of(&self, Source { spot, value, mut steps }: Source) -> Option<Vec<Source>> {
        let (id, body) = (spot.0, self.body(spot.0));
        let function = body.function;
        let place = match body.definitions[value] {
            Definition::Parameter(place) if place.0 != Function::ENTRY => {
                let source =
                    |(from, value)| Source { spot: (id, from), value, steps: steps.clone() };
                return Some(body.arguments(place).map(source).collect());
            }
            Definition::Instruction(place) => place,
            _ => return None,
        };
        match body.instruction(place).kind {
            Kind::Compute { operator, a, b } => {
                let operands = (function.bits(a), function.bits(b));
                steps.push(Step { operator, widths: (body.width(a), body.width(value)), operands });
                let value = if operands.0.is_some() { b } else { a };
                (a == b || operands != (None, None)).then(|| vec![Source { spot, value, steps }])
            }
            Kind::Call { callee, .. } => {
                let callee = direct_callee(function, callee)?;
                let called = self.function(callee);
                let position =
                    body.instruction(place).results.iter().position(|it| *it == value)?;
                let returns = called.blocks.iter_enumerated().filter_map(|(at, block)| {
                    let Terminator::Return(values) = &block.terminator else { return None };
                    Some(Source {
                        spot: (callee, at),
                        value: *values.get(position)?,
                        steps: steps.clone(),
                    })
                });
                (called.is_defined() && called.origin != Origin::Library).then(|| returns.collect())
            }
            _ => None,
        }
    }
}
