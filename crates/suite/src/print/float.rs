//! Floating-point literals that read back as the same bits, in as few digits as will do.

use chaski_model::scalar::{float_from_f64, float_to_f64};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::Scope;

impl Scope<'_> {
    /// Gives nothing for bits that no constant has, such as a `long double` NaN with a payload.
    pub(super) fn float(&self, bits: u128, width: u8) -> Option<String> {
        let sign = 1 << (width - 1);
        let magnitude = self.magnitude(bits & !sign, width)?;
        Some(format!("{}{magnitude}", if bits & sign == 0 { "" } else { "-" }))
    }

    pub(super) fn math_constant(&self, name: &str) -> String {
        if self.has_standard(name) { name.to_owned() } else { self.own(name) }
    }

    fn magnitude(&self, bits: u128, width: u8) -> Option<String> {
        let near = float_to_f64(bits, width);
        let is_exact = float_from_f64(near, width) == bits;
        Some(match width {
            _ if bits == float_from_f64(f64::NAN, width) => self.math_constant("NAN"),
            32 if near.is_nan() => nan(bits, 22, "f"),
            64 if near.is_nan() => nan(bits, 51, ""),
            _ if near.is_nan() => return None,
            _ if near.is_infinite() && is_exact => self.math_constant("INFINITY"),
            32 if near == f64::from(f32::MAX) && self.has_limits => "FLT_MAX".to_owned(),
            16 | 32 => format!("{:?}f", near as f32),
            _ if near == f64::MAX && is_exact && self.has_limits => "DBL_MAX".to_owned(),
            _ if is_exact => format!("{near:?}"),
            80 => format!("{}L", extended::<X87DoubleExtended>(bits)?),
            _ => format!("__extension__ {}Q", extended::<Quad>(bits)?),
        })
    }
}

fn nan(bits: u128, quiet_bit: u8, suffix: &str) -> String {
    let signalling = if bits >> quiet_bit & 1 == 0 { "s" } else { "" };
    format!("__builtin_nan{signalling}{suffix}(\"{:#x}\")", bits & ((1 << quiet_bit) - 1))
}

fn extended<F: Float>(bits: u128) -> Option<String> {
    let value = Some(F::from_bits(bits)).filter(|value| value.is_finite())?;
    let reads_back = |text: &String| text.parse::<F>().is_ok_and(|read| read.to_bits() == bits);
    // Each try takes long at extreme exponents, so there are few.
    let short = [6, 12].into_iter().map(|digits| format!("{value:.digits$}"));
    let text = short.chain(std::iter::once_with(|| value.to_string())).find(reads_back)?;
    Some(text.to_lowercase() + if text.contains(['.', 'E']) { "" } else { ".0" })
}
