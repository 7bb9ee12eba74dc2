//! What clang's IR says that lowering and simplifying lose.

use std::collections::BTreeMap;

use chaski_model::objective::LabelId;
use rustc_hash::FxHashSet;

use super::syntax::{self, Call, Callee, Operand, Operation};

#[derive(Default)]
pub struct Notes {
    /// The functions that may do more than their lowered form, each with what it holds.
    pub simplified: BTreeMap<String, &'static str>,
    /// All that clang emitted, reachable or not.
    pub labels: FxHashSet<LabelId>,
}

impl Notes {
    pub(super) fn of(module: &syntax::Module) -> Self {
        let mut notes = Self::default();
        for function in &module.functions {
            for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
                let what = match &instruction.operation {
                    Operation::Nothing => Some("a memory fence"),
                    // It is lowered to a small number, which no real address is.
                    Operation::IndirectJump(..) => Some("the address of a label"),
                    Operation::Call(call) => {
                        notes.labels.extend(label(call));
                        simplified_call(call, module)
                    }
                    _ => None,
                };
                if let Some(what) = what {
                    let name = syntax::symbol_name(function.name);
                    notes.simplified.entry(name).or_insert(what);
                }
            }
        }
        notes
    }
}

fn label(call: &Call) -> Option<LabelId> {
    match (call.name()?, &call.arguments.first()?.value.operand) {
        ("__chaski_hit" | "__chaski_label", Operand::Bits(number)) => {
            Some(LabelId::from_raw(*number as u32))
        }
        _ => None,
    }
}

fn simplified_call(call: &Call, module: &syntax::Module) -> Option<&'static str> {
    const TWICE: &str = "a call that returns twice";
    if matches!(call.callee, Callee::Assembly { .. }) {
        return Some("inline assembly");
    }
    if call.attribute_group.is_some_and(|group| module.returning_twice.contains(group)) {
        return Some(TWICE);
    }
    let words = Vec::from_iter(call.name()?.strip_prefix("llvm.")?.split('.'));
    Some(match words[..] {
        ["memcpy" | "memmove", ..]
            if matches!(call.arguments.last()?.value.operand, Operand::Bits(1)) =>
        {
            "a copy of a volatile struct"
        }
        ["eh", "sjlj", "setjmp"] => TWICE,
        ["x86", _, "sfence" | "lfence" | "mfence"] => "a memory fence",
        ["frameaddress", ..] => "the address of its frame",
        ["get", "rounding"] => "a test of the rounding mode",
        _ => return None,
    })
}
