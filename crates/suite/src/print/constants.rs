//! Finds the macro or enumerator by which the code's author would call an integer. A wrong name is
//! worse than none.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use chaski_model::test::Test;
use chaski_model::types::{NamedConstant, TypeId, TypeKind};
use chaski_model::unit::Unit;

use super::integer::enumerator;
use super::words::{has_word, words};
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

/// What the unit as a whole shows of where its constants belong.
pub(super) struct Vocabulary<'a> {
    all: BTreeMap<&'a str, &'a NamedConstant>,
    /// By the name of a variable or field, the constants that conditions hold it against.
    compared: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The enumerators of types that fields have, which a plain `int` only equals by chance.
    typed: HashSet<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        let constants = unit.functions.iter().flat_map(|function| &function.constants);
        let all: BTreeMap<_, _> = constants.map(|known| (known.name.as_str(), known)).collect();
        let mut compared: HashMap<_, BTreeSet<_>> = HashMap::new();
        for subject in unit.objectives.iter().map(|objective| &objective.subject) {
            let names: Vec<_> = text::identifiers(subject).collect();
            for pair in names.windows(2) {
                let between = &subject[pair[0].end..pair[1].start];
                let [left, right] = [0, 1].map(|at| &subject[pair[at].clone()]);
                let (slot, constant) =
                    if all.contains_key(left) { (right, left) } else { (left, right) };
                let compares = ["==", "!=", "&"].iter().any(|operator| between.contains(operator));
                if compares && !between.contains("&&") && all.contains_key(constant) {
                    compared.entry(slot).or_default().insert(constant);
                }
            }
        }
        let fields = unit.types.records.iter().flat_map(|record| &record.fields);
        let enumerators = fields.flat_map(|field| match &unit.types[field.ty].kind {
            TypeKind::Enum { enumerators, .. } => &enumerators[..],
            _ => &[],
        });
        Self { all, compared, typed: enumerators.map(|member| member.name.as_str()).collect() }
    }

    fn compared_with(&self, slot: &str) -> impl Iterator<Item = &'a NamedConstant> {
        self.compared.get(slot).into_iter().flatten().map(|name| self.all[name])
    }

    /// The constants whose names start as two or more of those compared with a slot do.
    fn family_of(&self, slot: &str) -> impl Iterator<Item = &'a NamedConstant> {
        let stem = |constant: &'a NamedConstant| Some(constant.name.rsplit_once('_')?.0);
        let stems: Vec<_> = self.compared_with(slot).filter_map(stem).collect();
        let is_kin = move |constant: &&'a NamedConstant| {
            stems.iter().filter(|known| Some(**known) == stem(constant)).count() > 1
        };
        self.all.values().copied().filter(is_kin)
    }
}

impl Scope<'_> {
    /// The name for a value of the integer type `ty`, from the strongest evidence first.
    pub(super) fn constant(&self, value: i128, ty: TypeId, slot: Slot) -> Option<String> {
        let vocabulary = &self.vocabulary;
        let is_truth = |constant: &&NamedConstant| {
            matches!(constant.name.to_lowercase().as_str(), "true" | "false")
        };
        if self.types[ty].name.as_ref().is_some_and(|name| has_word(name, "bool boolean")) {
            return self.only(value, vocabulary.all.values().copied().filter(is_truth));
        }
        let is_free = |constant: &&NamedConstant| {
            !vocabulary.typed.contains(constant.name.as_str()) && !is_truth(constant)
        };
        let own = slot.constants.own.iter().filter(|known| is_plausible(known, slot.name));
        let nearby = slot.constants.nearby.iter().filter(|known| is_linked(known, slot.name));
        self.only(value, vocabulary.compared_with(slot.name))
            .or_else(|| self.kin(value, slot.name))
            .or_else(|| self.only(value, own.filter(is_free)))
            .or_else(|| self.only(value, nearby.filter(is_free)))
    }

    /// A kind, or several flags, from the family that a slot is compared with.
    fn kin(&self, value: i128, slot: &str) -> Option<String> {
        if value == 0 || !has_word(slot, KINDS) {
            return None;
        }
        let flags = || {
            let family = self.vocabulary.family_of(slot).filter(|flag| self.is_usable(flag));
            enumerator(&family.cloned().collect::<Vec<_>>(), value)
                .filter(|_| value.count_ones() > 1)
        };
        self.only(value, self.vocabulary.family_of(slot)).or_else(flags)
    }

    fn is_usable(&self, constant: &NamedConstant) -> bool {
        !constant.name.starts_with('_') && self.has_constant(&constant.name)
    }

    /// The name of the one constant with this value.
    fn only<'c>(
        &self,
        value: i128,
        constants: impl Iterator<Item = &'c NamedConstant>,
    ) -> Option<String> {
        let mut equal = constants.filter(|known| known.value == value && self.is_usable(known));
        let first = equal.next()?;
        equal.all(|other| other.name == first.name).then(|| first.name.clone())
    }

    /// The constants of every function that a test runs.
    pub(super) fn nearby_constants(&self, test: &Test) -> Vec<NamedConstant> {
        let labels = test.labels.iter().filter_map(|label| self.unit.labels.get(*label));
        let functions: BTreeSet<_> = labels.map(|label| label.function).collect();
        functions.into_iter().flat_map(|id| &self.unit.functions[id].constants).cloned().collect()
    }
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
    let telling: Vec<_> = words(slot).into_iter().filter(|word| word.len() > 2).collect();
    let shares_word = has_word(name, &telling.join(" ")) && !has_word(slot, AMOUNTS);
    slot.is_empty() && has_word(name, OUTCOMES) || is_kind || shares_word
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
        assert!(!is_plausible(&named("SEND_TO_BACK", 0), "ticksToWait"));
        assert!(!is_plausible(&named("NODE_TEXT", 64), "length"));
        assert!(is_plausible(&named("NAME_MAX_SIZE", 64), "length"));
    }
}
