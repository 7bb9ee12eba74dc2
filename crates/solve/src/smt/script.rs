//! Writes a tape as SMT-LIB: one assertion, in which each step is bound once by a `let`. z3 reads
//! that six times faster than a definition for each step.

use chaski_model::scalar::Operator::{self, *};
use rustc_hash::FxHashMap;

use super::floats;
use crate::tape::{Slot, Tape};
use crate::{Shape, Term, Terms, Variable};

/// The name of a step's bits.
pub(super) fn name(slot: Slot) -> String {
    format!("t{slot}")
}

pub(super) fn literal(value: u128, width: u8) -> String {
    format!("(_ bv{value} {width})")
}

pub(super) fn bit(formula: &str) -> String {
    format!("(ite {formula} #b1 #b0)")
}

pub(super) fn extract(bits: &str, low: u8, width: u8) -> String {
    format!("((_ extract {} {low}) {bits})", low + (width - 1))
}

#[derive(Default)]
pub(super) struct Script {
    declarations: String,
    bindings: String,
    open_bindings: usize,
    formulas: String,
    /// The variables that are declared under another name.
    aliases: FxHashMap<Slot, String>,
}

impl Script {
    pub fn declare(&mut self, name: &str, width: u8) {
        self.declarations += &format!("(declare-const {name} (_ BitVec {width}))\n");
    }

    pub fn bind(&mut self, name: &str, value: &str) {
        self.bindings.extend(["(let ((", name, " ", value, "))\n"]);
        self.open_bindings += 1;
    }

    pub fn require(&mut self, formula: &str) {
        self.formulas.extend([" ", formula]);
    }
}

/// The declarations and the assertion that all of the tape's conditions hold.
pub(super) fn write(tape: &Tape) -> String {
    write_onto(Script::default(), tape)
}

/// The same for people, with the caller's name for each variable and its width.
pub fn smt_lib(
    terms: &Terms,
    conditions: &[Term],
    name: impl Fn(Variable, u8) -> String,
) -> String {
    let (mut tape, mut script) = (Tape::default(), Script::default());
    conditions.iter().for_each(|condition| tape.push(terms, *condition));
    for input in &tape.inputs {
        // Bars quote all but themselves and backslashes. They do not keep a name from those of the
        // steps or the theories, so it gets a mark.
        let mut symbol =
            format!("${}", name(input.variable, input.width).replace(['|', '\\'], "_"));
        while script.aliases.values().any(|known| known.trim_matches('|') == symbol) {
            symbol += "'";
        }
        script.aliases.insert(input.slot, format!("|{symbol}|"));
    }
    write_onto(script, &tape)
}

fn write_onto(mut script: Script, tape: &Tape) -> String {
    for (slot, used) in floats::uses(tape).into_iter().enumerate() {
        match tape.steps[slot].shape {
            Shape::Apply(operator, a, b) if operator.is_float() => {
                floats::define(&mut script, tape, slot, (operator, a, b), used);
            }
            _ => define(&mut script, tape, slot),
        }
        floats::read_bits(&mut script, tape, slot, used);
    }
    for condition in &tape.conditions {
        script.require(&format!("(= t{condition} #b1)"));
    }
    let Script { declarations, bindings, open_bindings, formulas, .. } = script;
    format!("{declarations}(assert {bindings}(and true{formulas}){})\n", ")".repeat(open_bindings))
}

fn define(script: &mut Script, tape: &Tape, slot: Slot) {
    let width = tape.steps[slot].width;
    let value = match tape.steps[slot].shape {
        Shape::Variable(_) => match script.aliases.remove(&slot) {
            Some(alias) => {
                script.declare(&alias, width);
                alias
            }
            None => return script.declare(&name(slot), width),
        },
        Shape::Constant(bits) => literal(bits.get(), width),
        Shape::Ite(condition, a, b) => format!("(ite (= t{condition} #b1) t{a} t{b})"),
        Shape::Extract(whole, low) => extract(&name(whole), low, width),
        Shape::Concat(high, low) => format!("(concat t{high} t{low})"),
        Shape::Apply(operator, a, b) => {
            if let Some(lemma) = remainder_lemma(operator, width, slot, b) {
                script.require(&lemma);
            }
            operation(operator, tape.steps[a].width, width, &name(a), &name(b))
        }
    };
    script.bind(&name(slot), &value);
}

/// That a remainder is less than its divisor, which z3 cannot work out from the circuit in time.
fn remainder_lemma(operator: Operator, width: u8, result: Slot, divisor: Slot) -> Option<String> {
    let zero = || literal(0, width);
    match operator {
        UnsignedRem => Some(format!("(or (= t{divisor} {}) (bvult t{result} t{divisor}))", zero())),
        SignedRem => {
            Some(format!("(or (bvsle t{divisor} {}) (bvslt t{result} t{divisor}))", zero()))
        }
        _ => None,
    }
}

fn operation(operator: Operator, from: u8, to: u8, a: &str, b: &str) -> String {
    let call = |function: &str| format!("({function} {a} {b})");
    // The operation overflows if its exact result differs from the extension of the cut one.
    let overflows = |function: &str, extension: &str, extra: u8| {
        let extend = |bits: &str| format!("((_ {extension} {extra}) {bits})");
        let exact = format!("({function} {} {})", extend(a), extend(b));
        bit(&format!("(let ((n {exact})) (distinct n {}))", extend(&extract("n", 0, from))))
    };
    match operator {
        Add => call("bvadd"),
        Sub => call("bvsub"),
        Mul => call("bvmul"),
        UnsignedDiv => call("bvudiv"),
        SignedDiv => call("bvsdiv"),
        UnsignedRem => call("bvurem"),
        SignedRem => call("bvsrem"),
        And => call("bvand"),
        Or => call("bvor"),
        Xor => call("bvxor"),
        ShiftLeft => call("bvshl"),
        ShiftRightLogical => call("bvlshr"),
        ShiftRightArithmetic => call("bvashr"),
        Equal => bit(&call("=")),
        NotEqual => bit(&call("distinct")),
        UnsignedLess => bit(&call("bvult")),
        UnsignedLessOrEqual => bit(&call("bvule")),
        SignedLess => bit(&call("bvslt")),
        SignedLessOrEqual => bit(&call("bvsle")),
        SignedAddOverflows => overflows("bvadd", "sign_extend", 1),
        SignedSubOverflows => overflows("bvsub", "sign_extend", 1),
        SignedMulOverflows => overflows("bvmul", "sign_extend", from),
        UnsignedAddOverflows => overflows("bvadd", "zero_extend", 1),
        UnsignedMulOverflows => overflows("bvmul", "zero_extend", from),
        Resize => format!("((_ zero_extend {}) {a})", to - from),
        SignExtend => format!("((_ sign_extend {}) {a})", to - from),
        _ => bit_by_bit(operator, from, a),
    }
}

/// The operators that count or reorder bits.
fn bit_by_bit(operator: Operator, width: u8, a: &str) -> String {
    let fold = |function: &str, parts: Vec<String>| {
        parts.into_iter().reduce(|x, y| format!("({function} {x} {y})")).unwrap_or_default()
    };
    let bits = (0..width).map(|index| extract(a, index, 1));
    match operator {
        CountOnes => {
            let sum_width = width.min(8);
            let widen = |bit| format!("((_ zero_extend {}) {bit})", sum_width - 1);
            let sum = fold("bvadd", bits.map(widen).collect());
            format!("((_ zero_extend {}) {sum})", width - sum_width)
        }
        LeadingZeros | TrailingZeros => {
            (0..width).rev().fold(literal(width.into(), width), |rest, n| {
                let index = if operator == TrailingZeros { n } else { width - 1 - n };
                format!(
                    "(ite (= {} #b1) {} {rest})",
                    extract(a, index, 1),
                    literal(n.into(), width)
                )
            })
        }
        ReverseBits => fold("concat", bits.collect()),
        _ => {
            let padding = width.next_multiple_of(8) - width;
            let padded = format!("((_ zero_extend {padding}) {a})");
            let bytes = (0..width).step_by(8).map(|low| extract(&padded, low, 8));
            extract(&fold("concat", bytes.collect()), padding, width)
        }
    }
}
