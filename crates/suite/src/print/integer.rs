//! Integers as the author of the code would write them: by name where they have one.

use std::collections::BTreeSet;

use chaski_model::test::Test;
use chaski_model::types::{NamedConstant, TypeId, TypeKind};
use chaski_model::unit::Dialect;

use super::{Scope, text};

/// Where a value stands, which decides how it reads best.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot<'a> {
    /// Of the parameter, field or variable; empty for a result.
    pub name: &'a str,
    pub constants: Constants<'a>,
}

/// The names that the code gives to integers.
#[derive(Clone, Copy, Default)]
pub(super) struct Constants<'a> {
    /// In the function that is called.
    pub own: &'a [NamedConstant],
    /// In any function that the test runs.
    pub nearby: &'a [NamedConstant],
}

const AMOUNTS: &str = "n i len length size count num idx index offset off pos position cap \
    capacity width height depth start end";
const LIMITS: &str = "max min maximum minimum size len length limit count capacity";
const KINDS: &str = "type kind state mode flag flags tag op opcode cmd command status";
const OUTCOMES: &str = "ok success err error fail failed failure pass true false done end invalid";
const BIT_SETS: &str = "mask flag flags crc checksum hash magic register address addr";

impl Scope<'_> {
    /// `value` is the type's own bits, sign-extended if it is signed.
    pub(super) fn integer(&self, value: u128, ty: TypeId, slot: Slot) -> String {
        let signed = self.types.signedness(ty) == Some(true);
        let name = match &self.types[ty].kind {
            TypeKind::Bool if self.has_standard("true") || self.unit.dialect == Dialect::C23 => {
                Some((value != 0).to_string())
            }
            TypeKind::Bool => None,
            TypeKind::Char { .. } => Some(text::character(value as u8)),
            TypeKind::Enum { enumerators, .. } => enumerator(enumerators, value as i128),
            _ if !signed && value > i128::MAX as u128 => None,
            _ => self.constant(value as i128, slot),
        };
        let size = self.types[ty].size;
        name.or_else(|| self.limit(value, signed, size))
            .unwrap_or_else(|| self.number(value, signed, slot))
    }

    fn constant(&self, value: i128, slot: Slot) -> Option<String> {
        let only = |constants: &[NamedConstant], fits: fn(&NamedConstant, &str) -> bool| {
            let mut candidates = constants.iter().filter(|constant| {
                let name = &constant.name;
                constant.value == value
                    && !name.starts_with('_')
                    && self.has_constant(name)
                    && fits(constant, slot.name)
            });
            let first = candidates.next()?;
            candidates.all(|other| other.name == first.name).then(|| first.name.clone())
        };
        only(slot.constants.own, is_plausible).or_else(|| only(slot.constants.nearby, is_linked))
    }

    /// The constants of every function that a test runs.
    pub(super) fn nearby_constants(&self, test: &Test) -> Vec<NamedConstant> {
        let labels = test.labels.iter().filter_map(|label| self.unit.labels.get(*label));
        let functions: BTreeSet<_> = labels.map(|label| label.function).collect();
        functions.into_iter().flat_map(|id| &self.unit.functions[id].constants).cloned().collect()
    }

    fn limit(&self, value: u128, signed: bool, size: u64) -> Option<String> {
        let stem = match size {
            2 if signed => "SHRT",
            4 => "INT",
            8 => "LONG",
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
fn enumerator(enumerators: &[NamedConstant], value: i128) -> Option<String> {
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

/// Small numbers equal some macro by chance, so their names must suggest a link as well.
fn is_plausible(constant: &NamedConstant, slot: &str) -> bool {
    match has_word(slot, AMOUNTS) {
        true => constant.value > 1 && has_word(&constant.name, LIMITS),
        false => !(-1..=16).contains(&constant.value) || is_linked(constant, slot),
    }
}

/// Whether the names alone suggest that a constant belongs in a slot.
fn is_linked(constant: &NamedConstant, slot: &str) -> bool {
    let name = &constant.name;
    let is_kind = has_word(slot, KINDS) && constant.value != 0 && !has_word(name, LIMITS);
    let shares_word = has_word(name, &words(slot).join(" ")) && !has_word(slot, AMOUNTS);
    slot.is_empty() && has_word(name, OUTCOMES) || is_kind || shares_word
}

fn has_word(name: &str, known: &str) -> bool {
    words(name).iter().any(|word| known.split_whitespace().any(|known| known == word))
}

/// The lower-case words of `snake_case` or `camelCase`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str, value: i128) -> NamedConstant {
        NamedConstant { name: name.to_owned(), value }
    }

    #[test]
    fn a_small_number_takes_a_name_only_where_it_fits() {
        assert!(is_plausible(&named("Z_NO_FLUSH", 0), "flush"));
        assert!(is_plausible(&named("Z_OK", 0), ""));
        assert!(is_plausible(&named("BUSY", -11), ""));
        assert!(is_plausible(&named("NODE_LEAF", 2), "nodeType"));
        assert!(!is_plausible(&named("NODE_LEAF", 2), "x"));
        assert!(!is_plausible(&named("NODE_TEXT", 64), "length"));
        assert!(is_plausible(&named("NAME_MAX_SIZE", 64), "length"));
    }

    #[test]
    fn only_flags_are_joined() {
        let flags = [named("R", 1), named("W", 2), named("X", 4)];
        assert_eq!(enumerator(&flags, 5).as_deref(), Some("R | X"));
        assert_eq!(enumerator(&flags, 9), None);
        assert_eq!(enumerator(&flags[..2], 3), None);
    }
}
