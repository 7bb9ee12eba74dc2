//! Abstract domains, shared by the prover and by propagation.
//!
//! Each describes a set that holds at least the values that can occur, with
//! [`Operator::apply`](chaski_model::scalar::Operator::apply) as the concrete semantics.

mod congruence;
mod differences;
mod float_range;
mod image;
mod interval;
mod known_bits;
mod points_to;
#[cfg(test)]
mod tests;
mod values;

pub use differences::Differences;
pub use points_to::PointsTo;
pub use values::Values;

/// `a / b`, without the slow 128-bit division where 64 bits do.
fn quotient(a: u128, b: u128) -> u128 {
    if (a | b) >> 64 == 0 { (a as u64 / b as u64).into() } else { a / b }
}

fn remainder(a: u128, b: u128) -> u128 {
    if (a | b) >> 64 == 0 { (a as u64 % b as u64).into() } else { a % b }
}

/// The lowest `count` bits set; `count` may be 0, or over 128.
fn low_mask(count: u32) -> u128 {
    !u128::MAX.checked_shl(count).unwrap_or(0)
}

/// The largest number with no more bits than `value`.
fn fill(value: u128) -> u128 {
    u128::MAX.checked_shr(value.leading_zeros()).unwrap_or(0)
}

fn sign_bit(width: u8) -> u128 {
    1 << (width - 1)
}

fn signed_limits(width: u8) -> (i128, i128) {
    let max = (sign_bit(width) - 1) as i128;
    (-max - 1, max)
}
