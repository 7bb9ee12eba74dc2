//! Floats in SMT-LIB's floating-point theory. A step's bits are `tN` and its float is `fN`.
//!
//! The theory has one NaN, with no bits. Where the bits of a computed float are used, they are a new
//! unknown that decodes to it. That allows more than the machine does, so `unsat` stays true.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::{Relations, float_from_f64, mask};

use super::script::{Script, bit, extract, literal, name};
use crate::tape::{Slot, Step, Tape};
use crate::terms::Shape;

/// How later steps read a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Use {
    as_bits: bool,
    as_float: bool,
}

/// The widths of the floats that the steps take and give.
pub(super) fn widths(tape: &Tape) -> impl Iterator<Item = u8> {
    let of_step = |step: &Step| match step.shape {
        Shape::Apply(operator, a, _) => [
            takes_floats(operator).then_some(tape.steps[a].width),
            gives_float(operator).then_some(step.width),
        ],
        _ => [None; 2],
    };
    tape.steps.iter().flat_map(of_step).flatten()
}

pub(super) fn uses(tape: &Tape) -> Vec<Use> {
    let mut uses = vec![Use::default(); tape.steps.len()];
    for step in &tape.steps {
        let as_float = matches!(step.shape, Shape::Apply(operator, ..) if takes_floats(operator));
        for operand in step.shape.operands() {
            uses[operand].as_float |= as_float;
            uses[operand].as_bits |= !as_float;
        }
    }
    uses
}

fn takes_floats(operator: Operator) -> bool {
    operator.is_float() && !matches!(operator, SignedToFloat | UnsignedToFloat)
}

fn gives_float(operator: Operator) -> bool {
    operator.is_float() && !matches!(operator, FloatCompare(_) | FloatToSigned | FloatToUnsigned)
}

/// Defines a step whose operator is a float one.
pub(super) fn define(
    script: &mut Script,
    tape: &Tape,
    slot: Slot,
    (operator, a, b): (Operator, Slot, Slot),
    used: Use,
) {
    let (from, to) = (tape.steps[a].width, tape.steps[slot].width);
    let arithmetic = |function: &str| format!("({function} RNE f{a} f{b})");
    let value = match operator {
        FloatAdd => arithmetic("fp.add"),
        FloatSub => arithmetic("fp.sub"),
        FloatMul => arithmetic("fp.mul"),
        FloatDiv => arithmetic("fp.div"),
        FloatConvert => format!("((_ to_fp {}) RNE f{a})", format_of(to)),
        SignedToFloat => format!("((_ to_fp {}) RNE t{a})", format_of(to)),
        UnsignedToFloat => format!("((_ to_fp_unsigned {}) RNE t{a})", format_of(to)),
        FloatCompare(relations) => comparison(relations, a, b),
        _ => to_integer(operator == FloatToSigned, from, to, a),
    };
    if !gives_float(operator) {
        return script.bind(&name(slot), &value);
    }
    script.bind(&format!("f{slot}"), &value);
    if used.as_bits {
        script.declare(&name(slot), to);
        script.require(&format!("(= f{slot} {})", decode(&name(slot), to)));
        if to == 80 {
            // The least exponent has two encodings, and no result has the odd one.
            script.require(&format!("(distinct {} (_ bv1 16))", extract(&name(slot), 63, 16)));
        }
    }
}

/// Defines the float of a step that has only bits so far, if it is needed.
pub(super) fn read_bits(script: &mut Script, tape: &Tape, slot: Slot, used: Use) {
    let step = tape.steps[slot];
    if used.as_float && !matches!(step.shape, Shape::Apply(operator, ..) if gives_float(operator)) {
        script.bind(&format!("f{slot}"), &decode(&name(slot), step.width));
    }
}

/// The sizes of the exponent and the significand.
fn format_of(width: u8) -> &'static str {
    match width {
        16 => "5 11",
        32 => "8 24",
        64 => "11 53",
        80 => "15 64",
        _ => "15 113",
    }
}

fn decode(bits: &str, width: u8) -> String {
    if width != 80 {
        return format!("((_ to_fp {}) {bits})", format_of(width));
    }
    // x87 stores the leading bit of the significand. Set under a zero exponent, it makes the
    // exponent count as 1. Clear under any other, it makes the encoding invalid.
    let (sign, exponent) = (extract(bits, 79, 1), extract(bits, 64, 15));
    let (leading, fraction) = (extract(bits, 63, 1), extract(bits, 0, 63));
    let tiny = format!("(fp {sign} ((_ zero_extend 14) {leading}) {fraction})");
    let other = format!("(ite (= {leading} #b1) (fp {sign} {exponent} {fraction}) (_ NaN 15 64))");
    format!("(ite (= {exponent} (_ bv0 15)) {tiny} {other})")
}

fn comparison(relations: Relations, a: Slot, b: Slot) -> String {
    let cases = [
        (Relations::EQUAL, format!(" (fp.eq f{a} f{b})")),
        (Relations::GREATER, format!(" (fp.gt f{a} f{b})")),
        (Relations::LESS, format!(" (fp.lt f{a} f{b})")),
        (Relations::UNORDERED, format!(" (fp.isNaN f{a}) (fp.isNaN f{b})")),
    ];
    let chosen = cases.into_iter().filter(|(relation, _)| relations.0 & relation != 0);
    bit(&format!("(or false{})", chosen.map(|(_, formula)| formula).collect::<String>()))
}

/// The theory leaves conversions out of range open, and ours saturate.
fn to_integer(is_signed: bool, from: u8, to: u8, a: Slot) -> String {
    let float = |value: f64| decode(&literal(float_from_f64(value, from), from), from);
    let beyond = 2_f64.powi(i32::from(to) - i32::from(is_signed));
    let most = mask(to) >> u8::from(is_signed);
    let (function, floor, least) =
        if is_signed { ("fp.to_sbv", -beyond, most + 1) } else { ("fp.to_ubv", 0.0, 0) };
    let within = format!("((_ {function} {to}) RTZ f{a})");
    let low = format!("(ite (fp.leq f{a} {}) {} {within})", float(floor), literal(least, to));
    let high = format!("(ite (fp.geq f{a} {}) {} {low})", float(beyond), literal(most, to));
    format!("(ite (fp.isNaN f{a}) {} {high})", literal(0, to))
}
