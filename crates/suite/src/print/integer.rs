//! Integers as the author of the code would write them: by name where they have one.

use chaski_model::types::{NamedConstant, TypeId, TypeKind};
use chaski_model::unit::Dialect;

use super::constants::Slot;
use super::words::has_word;
use super::{Scope, text};

const BIT_SETS: &str = "mask flag flags crc checksum hash magic register address addr";

impl Scope<'_> {
    /// `value` is the type's own bits, sign-extended if it is signed.
    pub(super) fn integer(&self, value: u128, ty: TypeId, slot: Slot) -> String {
        let signed = self.types.signedness(ty) == Some(true);
        let name = match &self.types[ty].kind {
            TypeKind::Bool if self.has_standard("true") || self.unit.dialect >= Dialect::C23 => {
                Some((value != 0).to_string())
            }
            TypeKind::Bool => None,
            TypeKind::Char { .. } => Some(text::character(value as u8)),
            TypeKind::Enum { enumerators, .. } if self.is_cxx() => {
                let exact = enumerators
                    .iter()
                    .find(|it| it.value == value as i128)
                    .map(|it| it.name.clone());
                exact.or_else(|| {
                    Some(format!(
                        "static_cast<{}>({})",
                        self.declare_mutable(ty, ""),
                        self.number(value, signed, slot)
                    ))
                })
            }
            TypeKind::Enum { enumerators, .. } => enumerator(enumerators, value as i128),
            _ if !signed && value > i128::MAX as u128 => None,
            _ => self.constant(value as i128, ty, slot),
        };
        let size = self.types[ty].size;
        name.or_else(|| self.limit(value, signed, size))
            .unwrap_or_else(|| self.number(value, signed, slot))
    }

    fn limit(&self, value: u128, signed: bool, size: u64) -> Option<String> {
        let stem = match size {
            2 if signed => "SHRT",
            4 => "INT",
            8 if self.types.pointer_size.bytes() == 8 => "LONG",
            _ => return None,
        };
        let largest = u128::MAX >> (128 - size * 8 + u64::from(signed));
        let name = match (value, signed) {
            _ if !self.has_limits => return None,
            (_, false) if value == largest => format!("U{stem}_MAX"),
            (_, true) if value == largest => format!("{stem}_MAX"),
            (_, true) if value == largest - 1 => format!("{stem}_MAX - 1"),
            (_, true) if value == !largest => format!("{stem}_MIN"),
            (_, true) if value == !largest + 1 => format!("{stem}_MIN + 1"),
            _ => return None,
        };
        Some(name)
    }

    fn number(&self, value: u128, signed: bool, slot: Slot) -> String {
        let is_negative = signed && (value as i128) < 0;
        if is_negative && i64::try_from(value as i128).is_ok() {
            // C has no negative literals, and the magnitude of the least value is out of range.
            let is_least = [i32::MIN.into(), i64::MIN].contains(&(value as i64));
            return match is_least {
                true => format!("{} - 1", value as i128 + 1),
                false => (value as i128).to_string(),
            };
        }
        if value > u128::from(u64::MAX) {
            let halves = [value >> 64, value & u128::from(u64::MAX)];
            let whole = self.helper("UINT128", &halves.map(|half| format!("{half:#x}u")));
            return if signed { format!("(__int128_t){whole}") } else { whole };
        }
        let is_run_of_ones = || (value >> value.trailing_zeros()).wrapping_add(1).is_power_of_two();
        let is_bit_set = value > 9 && has_word(slot.name, BIT_SETS);
        let is_big = !signed && value > 0xffff && !value.is_multiple_of(1000);
        match is_bit_set || is_big || value > 0xffff && is_run_of_ones() || value >> 63 != 0 {
            true => format!("{value:#x}"),
            false => value.to_string(),
        }
    }
}

/// One enumerator or, if they are flags, several.
pub(super) fn enumerator(enumerators: &[NamedConstant], value: i128) -> Option<String> {
    if let Some(exact) = enumerators.iter().find(|enumerator| enumerator.value == value) {
        return Some(exact.name.clone());
    }
    let are_flags = enumerators.iter().all(|enumerator| enumerator.value.count_ones() <= 1)
        && enumerators.iter().any(|enumerator| enumerator.value > 2);
    let set: Vec<_> = enumerators.iter().filter(|flag| flag.value & value != 0).collect();
    let is_whole = value > 0 && set.iter().map(|flag| flag.value).sum::<i128>() == value;
    let names = set.iter().map(|flag| flag.name.as_str());
    (are_flags && is_whole).then(|| names.collect::<Vec<_>>().join(" | "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str, value: i128) -> NamedConstant {
        NamedConstant { name: name.to_owned(), value }
    }

    #[test]
    fn only_flags_are_joined() {
        let flags = [named("R", 1), named("W", 2), named("X", 4)];
        assert_eq!(enumerator(&flags, 5).as_deref(), Some("R | X"));
        assert_eq!(enumerator(&flags, 9), None);
        assert_eq!(enumerator(&flags[..2], 3), None);
    }
}
