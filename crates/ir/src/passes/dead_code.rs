//! Removes the pure instructions, block parameters and second results of loads that
//! nothing depends on.

use chaski_model::IndexVec;
use index_vec::index_vec;

use super::parameters;
use crate::{Function, Kind, Value};

pub fn remove(function: &mut Function) {
    let live = live_values(function);
    for block in &mut function.blocks {
        block.instructions.retain(|each| !each.kind.is_pure() || live[each.results[0]]);
        for each in &mut block.instructions {
            if matches!((&each.kind, &each.results[..]), (Kind::Load { .. }, &[_, bit]) if !live[bit])
            {
                each.results.pop();
            }
        }
    }
    parameters::retain(function, |parameter| live[parameter]);
}

fn live_values(function: &Function) -> IndexVec<Value, bool> {
    let mut pure: IndexVec<Value, Option<&Kind>> = index_vec![None; function.values.len()];
    let mut pending = Vec::new();
    for block in &function.blocks {
        for instruction in &block.instructions {
            if instruction.kind.is_pure() {
                pure[instruction.results[0]] = Some(&instruction.kind);
            } else {
                instruction.kind.for_each_operand(|operand| pending.push(operand));
            }
        }
        pending.extend(block.terminator.own_operands());
    }
    let mut flows = parameters::flows(function);
    flows.sort_unstable_by_key(|&(_, parameter)| parameter);
    let mut live = index_vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        if let Some(kind) = pure[value] {
            kind.for_each_operand(|operand| pending.push(operand));
        } else {
            let into_it = &flows[flows.partition_point(|flow| flow.1 < value)..];
            pending.extend(into_it.iter().take_while(|flow| flow.1 == value).map(|flow| flow.0));
        }
    }
    live
}
