//! IEEE arithmetic, rounding to nearest even. `float` and `double` use the processor, so that even
//! a NaN's bits are those of a native run; the other formats are computed in software.

use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::{Operator, signed};

/// Evaluates `$body` with `$format` naming the software float that is `$bits` wide.
macro_rules! with_format {
    ($bits:expr, $format:ident => $body:expr) => {
        with_format!($bits, $format => $body; 16 Half, 32 Single, 64 Double, 80 X87DoubleExtended)
    };
    ($bits:expr, $format:ident => $body:expr; $($width:literal $ty:ty),*) => {
        match $bits {
            $($width => {
                type $format = $ty;
                $body
            })*
            _ => {
                type $format = Quad;
                $body
            }
        }
    };
}

macro_rules! in_hardware {
    ($float:ty, $operator:expr, $a:expr, $b:expr) => {{
        let (a, b) = (<$float>::from_bits($a as _), <$float>::from_bits($b as _));
        match $operator {
            Operator::FloatAdd => (a + b).to_bits().into(),
            Operator::FloatSub => (a - b).to_bits().into(),
            Operator::FloatMul => (a * b).to_bits().into(),
            Operator::FloatCompare(relations) => relations.holds(a.partial_cmp(&b)).into(),
            _ => (a / b).to_bits().into(),
        }
    }};
}

pub(super) fn apply(operator: Operator, from: u8, to: u8, a: u128, b: u128) -> u128 {
    match operator {
        Operator::FloatConvert => convert(from, to, a),
        Operator::SignedToFloat if from <= 64 && to == 64 => {
            (signed(a, from) as i64 as f64).to_bits().into()
        }
        Operator::SignedToFloat if from <= 64 && to == 32 => {
            (signed(a, from) as i64 as f32).to_bits().into()
        }
        Operator::UnsignedToFloat if from <= 64 && to == 64 => (a as u64 as f64).to_bits().into(),
        Operator::SignedToFloat => {
            with_format!(to, F => F::from_i128(signed(a, from)).value.to_bits())
        }
        Operator::UnsignedToFloat => with_format!(to, F => F::from_u128(a).value.to_bits()),
        Operator::FloatToSigned => {
            let whole = match from {
                ..=64 if to <= 64 => (float_to_f64(a, from) as i64).into(),
                _ => with_format!(from, F => F::from_bits(a).to_i128(128).value),
            };
            let most = i128::MAX >> (128 - to);
            whole.clamp(-most - 1, most) as u128
        }
        Operator::FloatToUnsigned => {
            with_format!(from, F => F::from_bits(a).to_u128(to.into()).value)
        }
        _ if from == 32 => in_hardware!(f32, operator, a, b),
        _ if from == 64 => in_hardware!(f64, operator, a, b),
        _ => with_format!(from, F => in_software(operator, F::from_bits(a), F::from_bits(b))),
    }
}

fn in_software<F: Float>(operator: Operator, a: F, b: F) -> u128 {
    let result = match operator {
        Operator::FloatAdd => a + b,
        Operator::FloatSub => a - b,
        Operator::FloatMul => a * b,
        Operator::FloatCompare(relations) => return relations.holds(a.partial_cmp(&b)).into(),
        _ => a / b,
    };
    result.value.to_bits()
}

fn convert(from: u8, to: u8, bits: u128) -> u128 {
    match (from, to) {
        (32, 64) => f64::from(f32::from_bits(bits as u32)).to_bits().into(),
        (64, 32) => (f64::from_bits(bits as u64) as f32).to_bits().into(),
        _ if from == to => bits,
        _ => with_format!(from, From => with_format!(to, To => {
            FloatConvert::<To>::convert(From::from_bits(bits), &mut false).value.to_bits()
        })),
    }
}

/// The `f64` nearest to a float that is `width` bits wide.
pub fn float_to_f64(bits: u128, width: u8) -> f64 {
    f64::from_bits(convert(width, 64, bits) as u64)
}

/// The float of `width` bits that is nearest to `value`.
pub fn float_from_f64(value: f64, width: u8) -> u128 {
    convert(64, width, value.to_bits().into())
}
