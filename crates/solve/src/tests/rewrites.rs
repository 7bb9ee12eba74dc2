//! The shapes that an interpreter builds most come out simple.

use chaski_model::scalar::Operator::*;

use super::Bench;
use crate::Term;

const BASE: i128 = 0x7100_0000_2000;

fn address(bench: &mut Bench, index: Term, scale: i128) -> Term {
    let wide = bench.convert(Resize, index, 64);
    let offset = bench.op_constant(Mul, wide, scale);
    bench.op_constant(Add, offset, BASE)
}

#[test]
fn constants_are_gathered() {
    let mut b = Bench::without_smt();
    let [x, y] = b.variables(32);
    let (x3, y1) = (b.op_constant(Add, x, 3), b.op_constant(Add, y, 1));
    assert_eq!(b.op_constant(Sub, x3, 3), x);
    assert_eq!(b.op_constant(Equal, x3, 10), b.op_constant(Equal, x, 7));
    let (difference, sum) = (b.op(Sub, x, y), b.op(Add, y, x));
    assert_eq!(b.op(Sub, x3, y1), b.op_constant(Add, difference, 2));
    assert_eq!(b.op(Add, x, y), sum);
    assert_eq!(b.op(Sub, sum, y), x);
    assert_eq!(b.op(Sub, x3, x), b.terms.constant(3, 32));
}

#[test]
fn values_survive_memory() {
    let mut b = Bench::without_smt();
    let ([flag], [byte], [word], [x, y]) =
        (b.variables(1), b.variables(8), b.variables(32), b.variables(64));
    let (null, pointer) = (b.terms.constant(0, 64), address(&mut b, byte, 256));
    let values = [
        x,
        pointer,
        b.op(Add, x, y),
        b.terms.ite(flag, null, pointer),
        b.convert(Resize, flag, 32),
        b.convert(Resize, byte, 64),
        b.convert(SignExtend, byte, 32),
        b.convert(SignExtend, word, 64),
        b.op_constant(ShiftRightLogical, word, 3),
        b.op_constant(ShiftRightArithmetic, word, 11),
        b.op_constant(ShiftLeft, x, 3),
        b.terms.concat(word, byte),
    ];
    for (index, value) in values.into_iter().enumerate() {
        let offsets = (0..b.terms.width(value)).step_by(8);
        let bytes: Vec<_> = offsets.map(|low| b.terms.extract(value, low, 8)).collect();
        let upwards = bytes.iter().copied().reduce(|low, high| b.terms.concat(high, low));
        let downwards = bytes.into_iter().rev().reduce(|high, low| b.terms.concat(high, low));
        assert_eq!((upwards, downwards), (Some(value), Some(value)), "value {index}");
    }
}

#[test]
fn promoted_values_are_compared_at_their_own_width() {
    let mut b = Bench::without_smt();
    let [x, y] = b.variables(8);
    let [signed_x, signed_y] = [x, y].map(|byte| b.convert(SignExtend, byte, 32));
    let unsigned_x = b.convert(Resize, x, 32);
    assert_eq!(b.op_constant(Equal, signed_x, -3), b.op_constant(Equal, x, -3));
    assert_eq!(b.op(SignedLess, signed_x, signed_y), b.op(SignedLess, x, y));
    assert_eq!(b.op_constant(SignedLess, unsigned_x, 200), b.op_constant(UnsignedLess, x, 200));
    let never = b.terms.constant(0, 1);
    assert_eq!(b.op_constant(Equal, signed_x, 200), never);
    assert_eq!(b.op(SignedMulOverflows, signed_x, signed_y), never);
    assert_eq!(b.op_constant(SignedSubOverflows, unsigned_x, 48), never);
}

#[test]
fn truth_values_come_back_as_conditions() {
    let mut b = Bench::without_smt();
    let [x, y] = b.variables(32);
    let less = b.op(SignedLess, x, y);
    let [zero, one, five] = [0, 1, 5].map(|value| b.terms.constant(value, 32));
    let (number, choice) = (b.terms.ite(less, one, zero), b.terms.ite(less, five, one));
    assert_eq!(number, b.convert(Resize, less, 32));
    assert_eq!(b.op(NotEqual, number, zero), less);
    assert_eq!(b.op(Equal, choice, five), less);
    let not_less = b.terms.not(less);
    assert_eq!(not_less, b.op(SignedLessOrEqual, y, x));
    assert_eq!(b.op(Equal, number, zero), not_less);
    assert_eq!(b.terms.and(less, not_less), b.terms.constant(0, 1));
}

#[test]
fn addresses_keep_their_range_and_alignment() {
    let mut b = Bench::without_smt();
    let ([flag], [index]) = (b.variables(1), b.variables(8));
    let (null, pointer) = (b.terms.constant(0, 64), address(&mut b, index, 12));
    assert_eq!(b.terms.bounds(pointer), (BASE as u128, BASE as u128 + 255 * 12));
    assert_eq!(b.terms.known_low_bits(pointer), (2, 0));
    assert_eq!(b.op_constant(Equal, pointer, BASE + 36), b.op_constant(Equal, index, 3));
    let offset = b.op_constant(Sub, pointer, BASE);
    assert_eq!(b.op_constant(SignedDiv, offset, 12), b.convert(Resize, index, 64));
    let nullable = b.terms.ite(flag, null, pointer);
    assert_eq!(b.op(Equal, nullable, null), flag);
}
