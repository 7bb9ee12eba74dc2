//! What proofs about everyday C rely on the domains to see.

use chaski_model::scalar::Operator::{self, *};
use chaski_model::scalar::Relations;

use super::result_width;
use crate::domain::Values;

const MIN: i128 = i32::MIN as i128;
const MAX: i128 = i32::MAX as i128;

fn int(low: i128, high: i128) -> Values {
    Values::from_integers(low, high, 32)
}

fn any() -> Values {
    Values::any(32)
}

fn with(a: Values, operator: Operator, constant: i128) -> Values {
    Values::apply(operator, result_width(operator, 32), &a, &int(constant, constant))
}

fn such_that(a: Values, operator: Operator, constant: i128, result: Values) -> Values {
    Values::narrow(operator, &result, &a, &int(constant, constant)).unwrap().0
}

fn cast(a: Values, operator: Operator, to: u8) -> Values {
    Values::apply(operator, to, &a, &a)
}

fn truth(holds: bool) -> Values {
    Values::exactly(holds.into(), 1)
}

#[test]
fn integer_results() {
    assert_eq!(with(any(), SignedRem, 8).signed(), (-7, 7));
    assert_eq!(with(any(), UnsignedRem, 8), int(0, 7));
    assert_eq!(with(any(), And, 0xff), int(0, 255));
    assert_eq!(with(any(), ShiftRightArithmetic, 3).signed(), (MIN >> 3, MAX >> 3));
    assert_eq!(with(any(), SignedDiv, 10).signed(), (MIN / 10, MAX / 10));
    assert_eq!(with(with(any(), Mul, 4), Add, 1).congruence(), (4, 1));
    assert_eq!(with(int(MAX - 1, MAX), Add, 1).unsigned(), (MAX as u128, 1 << 31));
    assert_eq!(Values::apply(Mul, 32, &int(-3, 5), &int(-3, 5)).signed(), (-15, 25));
    assert_eq!(cast(cast(int(-5, 9), SignExtend, 64), Resize, 32), int(-5, 9));
    assert_eq!(cast(cast(int(5, MAX + 9), Resize, 64), Resize, 32), int(5, MAX + 9));
    assert_eq!(cast(cast(int(-5, 9), Resize, 8), SignExtend, 32), int(-5, 9));
}

#[test]
fn wrap_around_keeps_only_the_power_of_two_in_a_modulus() {
    assert_eq!(with(with(int(0, 1000), Mul, 12), Add, 5).congruence(), (12, 5));
    assert_eq!(with(with(any(), Mul, 12), Add, 5).congruence(), (4, 1));
    let triple = Values::apply_checked(Mul, &any(), &int(3, 3)).unwrap();
    assert_eq!(with(triple, SignedRem, 3), int(0, 0));
    assert_eq!(with(triple, Equal, -7), truth(false));
}

#[test]
fn integer_operands() {
    assert_eq!(such_that(any(), NotEqual, 0, truth(true)).unsigned(), (1, u32::MAX.into()));
    assert_eq!(such_that(any(), SignedLess, 10, truth(false)), int(10, MAX));
    assert_eq!(such_that(any(), Add, 5, int(0, 9)), int(-5, 4));
    assert_eq!(such_that(any(), Mul, 3, int(21, 21)), int(7, 7));
    assert_eq!(such_that(any(), SignedDiv, 10, int(-2, 3)), int(-29, 39));
    assert_eq!(such_that(any(), ShiftRightLogical, 4, int(1, 2)), int(16, 47));
    assert_eq!(such_that(any(), And, 6, int(4, 4)).known_bits(), (2, 4));
    assert_eq!(
        such_that(any(), SignedMulOverflows, 1000, truth(false)),
        int(MIN / 1000, MAX / 1000)
    );
    let dividend = such_that(int(-100, 100), SignedRem, 10, int(3, 3));
    assert_eq!((dividend.signed(), dividend.congruence()), ((3, 93), (10, 3)));
    assert_eq!(Values::narrow(Mul, &int(7, 7), &any(), &int(2, 2)), None);
    assert_eq!(
        Values::narrow_checked(Mul, &int(50, 99), &any(), &int(-7, -7)).unwrap().0,
        int(-14, -8)
    );
    assert_eq!(Values::apply_checked(Add, &int(MAX - 1, MAX), &int(2, 9)), None);
}

#[test]
fn widened_counters() {
    assert_eq!(int(0, 0).widen(&int(1, 1), &[]), int(0, MAX));
    assert_eq!(int(0, 1).widen(&int(1, 2), &[-4, 100, 200]), int(0, 100));
    assert_eq!(int(10, 10).widen(&int(9, 9), &[]), int(0, 10));
    assert_eq!(int(-1, 0).widen(&int(-2, -1), &[]), int(MIN, 0));
    let stepped = int(0, 0).widen(&int(12, 12), &[]);
    assert_eq!((stepped.signed(), stepped.congruence()), ((0, MAX - 7), (12, 0)));
    assert_eq!(stepped.nearest(100), Some(96));
}

fn double(low: f64, high: f64, may_be_nan: bool) -> Values {
    Values::float_range(low, high, may_be_nan, 64)
}

#[test]
fn float_results() {
    let apply = |operator, a, b| Values::apply(operator, 64, &a, &b).float();
    let (sign, infinity) = (1 << 63, f64::INFINITY);
    assert_eq!(
        apply(FloatAdd, double(0.1, 1.0, false), double(0.2, 2.0, false)),
        (Some((0.1 + 0.2, 3.0)), false)
    );
    assert_eq!(
        apply(FloatMul, double(0.0, 1.0, false), double(1.0, infinity, false)),
        (Some((0.0, infinity)), true)
    );
    assert_eq!(
        apply(Xor, double(1.0, 2.0, true), Values::exactly(sign, 64)),
        (Some((-2.0, -1.0)), true)
    );
    assert_eq!(
        apply(And, double(-3.0, 2.0, true), Values::exactly(sign - 1, 64)),
        (Some((0.0, 3.0)), true)
    );
    assert_eq!(cast(double(-2.5, 7.9, false), FloatToSigned, 32), int(-2, 7));
    assert_eq!(cast(any(), SignedToFloat, 64).float(), (Some((MIN as f64, MAX as f64)), false));
    assert_eq!(double(-2.0, -1.0, false).signed().1.signum(), -1);
    assert_eq!(
        double(1.0, 2.0, false).widen(&double(1.0, 3.0, false), &[]).float(),
        (Some((1.0, infinity)), false)
    );
}

#[test]
fn a_nan_result_may_have_any_bits() {
    let zero = Values::exactly(0, 64);
    for nan in [0x7ff0_0000_0000_0001, 0x7ff8 << 48, 0xfff8 << 48, u64::MAX.into()] {
        assert!(Values::apply(FloatDiv, 64, &zero, &zero).contains(nan));
        assert_eq!(
            Values::narrow(FloatDiv, &Values::exactly(nan, 64), &zero, &zero),
            Some((zero, zero))
        );
    }
    assert_eq!(Values::apply(FloatDiv, 64, &zero, &zero).float(), (None, true));
}

#[test]
fn float_operands() {
    let (anything, one) = (Values::any(64), double(1.0, 1.0, false));
    let left =
        |operator, result| Values::narrow(operator, &result, &anything, &one).unwrap().0.float();
    let less = FloatCompare(Relations(Relations::LESS));
    assert_eq!(left(less, truth(true)), (Some((f64::NEG_INFINITY, 1f64.next_down())), false));
    assert_eq!(left(less, truth(false)), (Some((1.0, f64::INFINITY)), true));
    assert_eq!(left(FloatAdd, one), (Some((-f64::EPSILON / 4.0, f64::EPSILON / 2.0)), false));
    assert_eq!(left(FloatToSigned, int(3, 4)), (Some((3.0, 5f64.next_down())), false));
}
