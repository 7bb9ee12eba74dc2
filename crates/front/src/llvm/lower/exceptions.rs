//! Lowers the exceptions of C++ to calls and branches.
//!
//! A call that may throw to a landing pad goes through `__chaski_attempt`, which hands its callee
//! back, and is followed by a branch on `__chaski_has_thrown`. The interpreter unwinds to there. To
//! the prover it is a call of unknown code, after which both ways are open.

use chaski_ir::{Constant, Linkage, Ty, Value};
use chaski_model::scalar::Operator;
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Call, Callee, Clause, Module, Operand, Operation, Typed};
use crate::llvm::types::{TypeRef, Types};

/// What a landing pad gives when an exception breaks a `throw()`.
const FORBIDDEN: u128 = u32::MAX as u128;

/// The functions, and their aliases, that no exception can leave.
pub(super) fn never_throwing<'a>(module: &Module<'a>) -> FxHashSet<&'a str> {
    let is_promised =
        |group: Option<&str>| group.is_some_and(|it| module.never_throwing.contains(it));
    let mut callers: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let mut throwing = Vec::new();
    for function in module.functions.iter().filter(|it| !is_promised(it.attribute_group)) {
        if function.blocks.is_empty() || function.linkage == Linkage::Weak {
            throwing.push(function.name);
        }
        for instruction in function.blocks.iter().flat_map(|block| &block.instructions) {
            match &instruction.operation {
                Operation::Call(call) if is_promised(call.attribute_group) => {}
                Operation::Call(Call {
                    callee: Callee::Operand(Operand::Global(name)), ..
                }) => {
                    callers.entry(name).or_default().push(function.name);
                }
                Operation::Call(_) | Operation::Unknown { .. } => throwing.push(function.name),
                _ => {}
            }
        }
    }
    let mut calm = FxHashSet::from_iter(module.functions.iter().map(|it| it.name));
    for alias in module.aliases.iter().filter(|it| it.linkage != Linkage::Weak) {
        if let Operand::Global(target) = alias.target {
            callers.entry(target).or_default().push(alias.name);
            calm.insert(alias.name);
        }
    }
    throwing.extend(callers.keys().filter(|name| !calm.contains(*name)));
    while let Some(name) = throwing.pop() {
        calm.remove(name);
        throwing.extend(callers.remove(name).unwrap_or_default());
    }
    calm
}

impl<'a> Lowering<'a, '_> {
    /// Where an exception goes that leaves this call, if one can.
    pub fn landing_pad_of(&self, call: &Call<'a>) -> Option<&'a str> {
        let is_calm = call.name().is_some_and(|name| self.globals.never_throwing.contains(name));
        call.landing_pad.filter(|_| self.source.handles_exceptions && !is_calm)
    }

    pub fn attempt(&mut self, callee: Value) -> Attempt<Value> {
        self.ask("__chaski_attempt", vec![callee], Ty::Pointer)
    }

    pub fn has_thrown(&mut self) -> Attempt<Value> {
        self.ask_whether("__chaski_has_thrown", Vec::new())
    }

    /// The exception, and the number of the first clause that takes it. That one is asked last, since
    /// a match also says which part of the exception the handler gets.
    pub fn landing_pad(&mut self, ty: TypeRef, clauses: &[Clause<'a>]) -> Attempt<Parts> {
        if self.types.leaves(ty)?.len() != 2 {
            return Err("a landing pad of an unknown form".into());
        }
        let exception = self.ask("__chaski_exception", Vec::new(), Ty::Pointer)?;
        let mut selector = self.builder.bits(Ty::Int(32), 0);
        for clause in clauses.iter().rev() {
            selector = match clause {
                Clause::Forbid => self.builder.bits(Ty::Int(32), FORBIDDEN),
                Clause::Catch(description) => {
                    let description = self.operand(Types::POINTER, description)?[0];
                    let matches = self.ask_whether("__chaski_matches", vec![description])?;
                    let number = self.number_of_type(description);
                    self.builder.select(matches, number, selector)
                }
            };
        }
        Ok(vec![exception, selector])
    }

    /// `llvm.eh.typeid.for`.
    pub fn number_of_type(&mut self, description: Value) -> Value {
        let constant = self.builder.function.values[description].constant;
        let caught = &mut self.globals.caught_types;
        let next = caught.len() as u128 + 1;
        let number = *caught.entry(constant.unwrap_or(Constant::Undefined)).or_insert(next);
        self.builder.bits(Ty::Int(32), number)
    }

    pub fn resume(&mut self, pair: &Typed<'a>) -> Attempt<()> {
        let exception = *self.parts(pair)?.first().ok_or("a `resume` of nothing")?;
        self.call_library("__chaski_resume", vec![exception], Vec::new()).map(drop)
    }

    fn ask(&mut self, name: &str, arguments: Parts, ty: Ty) -> Attempt<Value> {
        let result = self.builder.function.new_value(ty);
        self.call_library(name, arguments, vec![result]).map(|_| result)
    }

    fn ask_whether(&mut self, name: &str, arguments: Parts) -> Attempt<Value> {
        let answer = self.ask(name, arguments, Ty::Int(32))?;
        Ok(self.builder.with_bits(Operator::NotEqual, answer, 0))
    }
}
