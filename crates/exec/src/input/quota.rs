//! How often a stub answers before it repeats itself, and before it ends the test.
//!
//! An input function of Test-Comp is commonly called once for each element of an array. It gets as many
//! more answers as the counting loops around its calls have rounds.

use chaski_ir::{Block, Function, Kind, Symbol, Terminator, Value};
use chaski_model::case::Source;
use chaski_model::scalar::Operator::{
    SignedLess, SignedLessOrEqual, UnsignedLess, UnsignedLessOrEqual,
};
use chaski_model::unit::FunctionId;
use rustc_hash::FxHashMap;

use super::{INPUT_PREFIX, Shapes};
use crate::Program;

/// Each distinct answer is an object, which every run has to set up.
const MAX_ANSWERS: usize = 1024;

/// A longer loop would not end within the steps of one run.
const MAX_ROUNDS: u128 = 250_000;
const ROUNDS_UP_TO_A_VARIABLE: u32 = 10_000;

#[derive(Clone, Copy)]
pub(crate) struct Quota {
    /// A script grows to this many answers; after that its last one repeats.
    pub answers: usize,
    /// A script that is asked this often is taken to be asked for ever.
    pub calls: u32,
}

impl Quota {
    const USUAL: Self = Self { answers: 64, calls: 1000 };

    /// Those that are not the usual one.
    pub fn of_inputs(program: &Program) -> FxHashMap<FunctionId, Self> {
        let mut quotas = FxHashMap::default();
        for caller in &program.module.functions {
            let instructions = caller.blocks.iter().flat_map(|block| &block.instructions);
            let inputs = Vec::from_iter(instructions.filter_map(|it| {
                let Kind::Call { callee, .. } = it.kind else { return None };
                let Symbol::Function(id) = caller.values[callee].constant?.symbol()? else {
                    return None;
                };
                program
                    .declaration(id)
                    .filter(|_| program.module.functions[id].name.starts_with(INPUT_PREFIX))
            }));
            let loops = caller.blocks.iter().filter(|_| !inputs.is_empty());
            let bounds = Vec::from_iter(
                loops.filter_map(|block| bound_of_loop(caller, block)).map(|it| caller.bits(it)),
            );
            let known = bounds
                .iter()
                .flatten()
                .filter(|it| **it <= MAX_ROUNDS)
                .sum::<u128>()
                .min(MAX_ROUNDS) as u32;
            let unknown = if bounds.contains(&None) { ROUNDS_UP_TO_A_VARIABLE } else { 0 };
            for input in inputs {
                let quota = quotas.entry(input).or_insert(Self::USUAL);
                quota.answers = MAX_ANSWERS.min(quota.answers + known as usize);
                quota.calls = quota.calls.saturating_add(known + unknown);
            }
        }
        quotas
    }
}

/// The bound of a loop such as `for (...; i < 100; ...)`, if this block is its head.
fn bound_of_loop(function: &Function, block: &Block) -> Option<Value> {
    let Terminator::Branch { condition, .. } = block.terminator else { return None };
    let test = block.instructions.iter().find(|it| it.results.first() == Some(&condition))?;
    match test.kind {
        Kind::Compute {
            operator: SignedLess | SignedLessOrEqual | UnsignedLess | UnsignedLessOrEqual,
            a,
            b,
        } if block.parameters.contains(&a)
            && !function.blocks[Function::ENTRY].parameters.contains(&a) =>
        {
            Some(b)
        }
        _ => None,
    }
}

impl Shapes {
    pub(crate) fn quota(&self, source: &Source) -> Quota {
        match source {
            Source::Stub(function) => self.quotas.get(function).copied().unwrap_or(Quota::USUAL),
            _ => Quota::USUAL,
        }
    }
}
