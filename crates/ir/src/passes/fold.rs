//! Folds constants, applies identities, and reuses what a dominating block has computed.

use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, mask, signed};
use index_vec::index_vec;
use rustc_hash::FxHashMap;

use super::Replacements;
use crate::{
    BlockId, Constant, Dominators, Function, Instruction, Kind, Terminator, Ty, Value, ValueInfo,
};

/// Further from its object than this, an address is left for the interpreter to judge.
const MAX_CONSTANT_OFFSET: u64 = 1 << 30;

/// A pure instruction, as a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Expression {
    Compute(Operator, Value, Value),
    Offset(Value, Value, u64),
    Select(Value, Value, Value),
}

/// What a pure instruction comes to.
enum Outcome {
    Value(Value),
    Simpler(Expression),
}

struct Folder<'a> {
    function: &'a mut Function,
    replacements: Replacements,
    constants: FxHashMap<ValueInfo, Value>,
    definitions: IndexVec<Value, Option<Expression>>,
    available: FxHashMap<(Expression, Ty), (BlockId, Value)>,
    dominators: Dominators,
}

/// Tells whether the control flow changed. Every block must be reachable.
pub fn fold(function: &mut Function) -> bool {
    let mut folder = Folder {
        replacements: Replacements::new(function),
        constants: FxHashMap::default(),
        definitions: index_vec![None; function.values.len()],
        available: FxHashMap::default(),
        dominators: Dominators::new(function),
        function,
    };
    let mut changed = false;
    for id in folder.dominators.tree_order() {
        let mut block = std::mem::take(&mut folder.function.blocks[id]);
        block.instructions.retain_mut(|instruction| folder.keeps(instruction, id));
        changed |= folder.terminator(&mut block.terminator);
        folder.function.blocks[id] = block;
    }
    changed
}

impl Folder<'_> {
    /// The value that stands for this one. Equal constants become one value.
    fn current(&mut self, value: Value) -> Value {
        let value = self.replacements.get(value);
        let info = self.function.values[value];
        if info.constant.is_some() { *self.constants.entry(info).or_insert(value) } else { value }
    }

    fn constant(&mut self, ty: Ty, constant: Constant) -> Value {
        let info = ValueInfo { ty, constant: Some(constant) };
        *self.constants.entry(info).or_insert_with(|| self.function.values.push(info))
    }

    fn number(&mut self, ty: Ty, bits: u128) -> Value {
        self.constant(ty, Constant::Bits(bits & mask(ty.bits())))
    }

    fn definition(&self, value: Value) -> Option<Expression> {
        self.definitions.get(value).copied().flatten()
    }

    /// Rewrites an instruction, and tells whether it is still needed.
    fn keeps(&mut self, instruction: &mut Instruction, block: BlockId) -> bool {
        instruction.kind.map_operands(|operand| self.current(operand));
        let expression = match instruction.kind {
            Kind::Compute { operator, a, b } => Expression::Compute(operator, a, b),
            Kind::Offset { base, index, scale } => Expression::Offset(base, index, scale),
            Kind::Select { condition, if_true, if_false } => {
                Expression::Select(condition, if_true, if_false)
            }
            Kind::Checked { operator, a, b } if self.cannot_overflow(operator, a, b) => {
                Expression::Compute(operator, a, b)
            }
            Kind::Check { holds, .. } => return self.function.bits(holds) != Some(1),
            Kind::Label { ref mut predicate, .. } => {
                predicate.take_if(|bit| self.function.bits(*bit) == Some(1));
                return true;
            }
            Kind::Store { ref mut carried, .. } => {
                carried.take_if(|carried| self.function.bits(carried.from) == Some(1));
                return true;
            }
            _ => return true,
        };
        let result = instruction.results[0];
        match self.settle(expression, result, block) {
            Outcome::Value(value) => {
                self.replacements.set(result, value);
                false
            }
            Outcome::Simpler(expression) => {
                self.definitions[result] = Some(expression);
                instruction.kind = expression.into();
                true
            }
        }
    }

    fn cannot_overflow(&self, operator: Operator, a: Value, b: Value) -> bool {
        let overflows = operator.overflow_test();
        let operands = self.function.bits(a).zip(self.function.bits(b));
        operands.is_some_and(|(x, y)| overflows.apply(self.function.ty(a).bits(), 1, x, y) == 0)
    }

    fn settle(&mut self, mut expression: Expression, result: Value, block: BlockId) -> Outcome {
        let ty = self.function.ty(result);
        while let Some(outcome) = self.step(expression, ty) {
            match outcome {
                Outcome::Simpler(simpler) => expression = simpler,
                Outcome::Value(_) => return outcome,
            }
        }
        let known = self.available.entry((expression, ty)).or_insert((block, result));
        if known.1 != result && self.dominators.dominates(known.0, block) {
            return Outcome::Value(known.1);
        }
        *known = (block, result);
        Outcome::Simpler(expression)
    }

    fn step(&mut self, expression: Expression, ty: Ty) -> Option<Outcome> {
        match expression {
            Expression::Compute(operator, a, b) => {
                let from = self.function.ty(a).bits();
                match (self.function.bits(a), self.function.bits(b)) {
                    (Some(a), Some(b)) => {
                        Some(Outcome::Value(self.number(ty, operator.apply(from, ty.bits(), a, b))))
                    }
                    _ if operator.is_unary() => self.conversion(operator, a, ty),
                    (Some(_), None) if commutes(operator) => Some(simpler(operator, b, a)),
                    (_, Some(bits)) => self.with_constant(operator, a, bits),
                    _ => None,
                }
            }
            // A step of no size names a first member, and is there to fault on a null pointer.
            Expression::Offset(base, _, 0) if self.function.values[base].constant.is_none() => None,
            Expression::Offset(base, index, scale) => {
                let step =
                    (self.function.bits(index)? as i64).checked_mul(scale.try_into().ok()?)?;
                self.constant_offset(base, step)
            }
            Expression::Select(condition, if_true, if_false) => {
                self.select(condition, if_true, if_false, ty)
            }
        }
    }

    /// The narrower integer that a value extends, and the operator that does so.
    fn extension(&self, value: Value) -> Option<(Operator, Value)> {
        let Expression::Compute(operator @ (Operator::Resize | Operator::SignExtend), inner, _) =
            self.definition(value)?
        else {
            return None;
        };
        match (self.function.ty(inner), self.function.ty(value)) {
            (Ty::Int(from), Ty::Int(to)) if from < to => Some((operator, inner)),
            _ => None,
        }
    }

    fn conversion(&self, operator: Operator, value: Value, to: Ty) -> Option<Outcome> {
        let from = self.function.ty(value);
        match (operator, to) {
            (Operator::Resize | Operator::SignExtend, _) if from == to => {
                Some(Outcome::Value(value))
            }
            (Operator::Resize | Operator::SignExtend, Ty::Int(width)) => {
                let (first, inner) = self.extension(value)?;
                if width <= self.function.ty(inner).bits() {
                    return Some(simpler(Operator::Resize, inner, inner));
                }
                let zeros_follow_signs = (first, operator)
                    == (Operator::SignExtend, Operator::Resize)
                    && width > from.bits();
                (!zeros_follow_signs).then(|| simpler(first, inner, inner))
            }
            _ => None,
        }
    }

    /// Simplifies an operation whose second operand is `bits`.
    fn with_constant(&mut self, operator: Operator, a: Value, bits: u128) -> Option<Outcome> {
        use Operator::*;
        let ty = self.function.ty(a);
        let (all_ones, is_bit) = (bits == mask(ty.bits()), ty == Ty::Int(1));
        Some(match (operator, bits) {
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRightLogical | ShiftRightArithmetic, 0)
            | (Mul | UnsignedDiv | SignedDiv, 1) => Outcome::Value(a),
            (And, _) if all_ones => Outcome::Value(a),
            (Or, _) if all_ones => Outcome::Value(self.number(ty, bits)),
            (And | Mul, 0) => Outcome::Value(self.number(ty, 0)),
            (NotEqual, 0) | (Equal, 1) if is_bit => Outcome::Value(a),
            (NotEqual, 1) | (Equal, 0) if is_bit => simpler(Xor, a, self.number(ty, 1)),
            (Xor, 1) if is_bit => return self.negation(a),
            (Equal | NotEqual, _) => return self.narrow_equality(operator, a, bits),
            _ => return None,
        })
    }

    /// Compares before an extension rather than after it.
    fn narrow_equality(&mut self, operator: Operator, a: Value, bits: u128) -> Option<Outcome> {
        let (extend, inner) = self.extension(a)?;
        let (narrow, wide) = (self.function.ty(inner), self.function.ty(a));
        let cut = bits & mask(narrow.bits());
        Some(if extend.apply(narrow.bits(), wide.bits(), cut, cut) == bits {
            simpler(operator, inner, self.number(narrow, cut))
        } else {
            Outcome::Value(self.number(Ty::Int(1), (operator == Operator::NotEqual).into()))
        })
    }

    /// The bit that this one is the opposite of.
    fn negated(&self, bit: Value) -> Option<Value> {
        match self.definition(bit)? {
            Expression::Compute(Operator::Xor, inner, one)
                if self.function.bits(one) == Some(1) =>
            {
                Some(inner)
            }
            _ => None,
        }
    }

    fn negation(&self, bit: Value) -> Option<Outcome> {
        use Operator::*;
        let Expression::Compute(operator, a, b) = self.definition(bit)? else { return None };
        Some(match operator {
            Equal => simpler(NotEqual, a, b),
            NotEqual => simpler(Equal, a, b),
            UnsignedLess => simpler(UnsignedLessOrEqual, b, a),
            UnsignedLessOrEqual => simpler(UnsignedLess, b, a),
            SignedLess => simpler(SignedLessOrEqual, b, a),
            SignedLessOrEqual => simpler(SignedLess, b, a),
            _ => Outcome::Value(self.negated(bit)?),
        })
    }

    fn constant_offset(&mut self, base: Value, step: i64) -> Option<Outcome> {
        let near = |start: i64| {
            start
                .checked_add(step)
                .filter(|sum| sum.unsigned_abs().max(start.unsigned_abs()) < MAX_CONSTANT_OFFSET)
        };
        if step == 0 {
            return Some(Outcome::Value(base));
        }
        if let Some(Constant::Address { symbol, offset }) = self.function.values[base].constant {
            let address = Constant::Address { symbol, offset: near(offset)? };
            return Some(Outcome::Value(self.constant(Ty::Pointer, address)));
        }
        // Two steps in one direction: if the first leaves the object, so does their sum.
        let Expression::Offset(root, first, 1) = self.definition(base)? else { return None };
        let first = signed(self.function.bits(first)?, 64) as i64;
        let sum = near(first).filter(|_| first.signum() == step.signum())?;
        Some(Outcome::Simpler(Expression::Offset(root, self.number(Ty::Int(64), sum as u128), 1)))
    }

    fn select(&self, condition: Value, if_true: Value, if_false: Value, ty: Ty) -> Option<Outcome> {
        let bits = |value| self.function.bits(value);
        match (bits(condition), bits(if_true), bits(if_false), ty) {
            (Some(0), ..) => Some(Outcome::Value(if_false)),
            (Some(_), ..) => Some(Outcome::Value(if_true)),
            (_, Some(1), Some(0), Ty::Int(_)) => {
                Some(simpler(Operator::Resize, condition, condition))
            }
            _ => (if_true == if_false).then_some(Outcome::Value(if_true)),
        }
    }

    /// Tells whether the terminator became a jump.
    fn terminator(&mut self, terminator: &mut Terminator) -> bool {
        terminator.map_operands(|operand| self.current(operand));
        if let Terminator::Branch { condition, if_true, if_false } = terminator
            && let Some(opposite) = self.negated(*condition)
        {
            *condition = opposite;
            std::mem::swap(if_true, if_false);
        }
        let (Terminator::Branch { condition: value, if_false: last, .. }
        | Terminator::Switch { value, default: last, .. }) = &*terminator
        else {
            return false;
        };
        let only = match self.function.bits(*value) {
            Some(bits) => terminator.edge_for(bits),
            None => terminator.edges().iter().all(|edge| *edge == last).then_some(last),
        };
        only.cloned().map(|edge| *terminator = Terminator::Jump(edge)).is_some()
    }
}

fn simpler(operator: Operator, a: Value, b: Value) -> Outcome {
    Outcome::Simpler(Expression::Compute(operator, a, b))
}

fn commutes(operator: Operator) -> bool {
    use Operator::*;
    matches!(operator, Add | Mul | And | Or | Xor | Equal | NotEqual)
}

impl From<Expression> for Kind {
    fn from(expression: Expression) -> Self {
        match expression {
            Expression::Compute(operator, a, b) => Self::Compute { operator, a, b },
            Expression::Offset(base, index, scale) => Self::Offset { base, index, scale },
            Expression::Select(condition, if_true, if_false) => {
                Self::Select { condition, if_true, if_false }
            }
        }
    }
}
