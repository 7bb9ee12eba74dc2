//! Makes numbers small and text legible.

use std::collections::BTreeSet;

use chaski_exec::input::{Leaf, LeafKind, PointerSlot};
use chaski_model::case::{Form, Object, ObjectId, Pointer, TestCase, read_bits, write_bits};
use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};
use chaski_model::types::TypeKind;

use super::Shrinker;

impl Shrinker<'_, '_> {
    pub(super) fn simplify_values(&mut self) {
        let shapes = self.program.shapes();
        for id in self.case.objects.indices() {
            let blank = self.blank(id);
            if blank == 0 && self.edit(|case| case.objects[id].bytes.fill(0)) {
                continue;
            }
            self.clear_padding(id);
            for row in
                shapes.leaves(&self.case.objects[id]).into_iter().filter(|leaf| !leaf.is_pointer())
            {
                let count = row.count - u32::from(self.case.objects[id].form == Form::Text);
                self.blank_out(id, row, 0..count, blank);
            }
        }
    }

    /// The byte that says least: a letter in text, and otherwise zero.
    fn blank(&self, id: ObjectId) -> u8 {
        let is_its_string = |holder: &Object| {
            self.program.unit().cxx.is_some()
                && holder
                    .pointers
                    .iter()
                    .any(|it| it.1 == Pointer::Object { object: id, offset: 0 })
                && self.program.unit().mirror(holder.element).is_some()
        };
        let object = &self.case.objects[id];
        let is_char =
            matches!(self.program.unit().types[object.element].kind, TypeKind::Char { .. });
        if object.form == Form::Text || is_char && self.case.objects.iter().any(is_its_string) {
            b'a'
        } else {
            0
        }
    }

    /// A test cannot spell the bits between fields.
    fn clear_padding(&mut self, id: ObjectId) {
        let object = &self.case.objects[id];
        let mut bytes = vec![0; object.bytes.len()];
        for row in self.program.shapes().leaves(object) {
            for leaf in (0..row.count).map(|index| row.at(index)) {
                write_bits(
                    &mut bytes,
                    leaf.bit_offset,
                    leaf.bits,
                    read_bits(&object.bytes, leaf.bit_offset, leaf.bits),
                );
            }
        }
        self.edit(|case| case.objects[id].bytes = bytes);
    }

    /// Blanks as much of a row as it can, by halves, and simplifies what is left.
    fn blank_out(&mut self, id: ObjectId, row: Leaf, range: std::ops::Range<u32>, blank: u8) {
        let bytes = &self.case.objects[id].bytes;
        if range.is_empty()
            || self.steps_left == 0
            || bytes.len() < row.at(range.end - 1).bytes().end as usize
        {
            return;
        }
        let is_blank = range
            .clone()
            .all(|index| read_bits(bytes, row.at(index).bit_offset, row.bits) == blank.into());
        let fill = |case: &mut TestCase| {
            for index in range.clone() {
                let bytes = &mut case.objects[id].bytes;
                write_bits(bytes, row.at(index).bit_offset, row.bits, blank.into());
            }
        };
        if is_blank || self.edit(fill) {
            return;
        }
        if range.len() == 1 {
            return self.simplify_scalar(id, row.at(range.start));
        }
        let middle = range.start.midpoint(range.end);
        self.blank_out(id, row, range.start..middle, blank);
        self.blank_out(id, row, middle..range.end, blank);
    }

    fn simplify_scalar(&mut self, id: ObjectId, leaf: Leaf) {
        let object = &self.case.objects[id];
        let old = read_bits(&object.bytes, leaf.bit_offset, leaf.bits);
        let set = move |case: &mut TestCase, value: u128| {
            let bytes = &mut case.objects[id].bytes;
            (bytes.len() >= leaf.bytes().end as usize)
                .then(|| write_bits(bytes, leaf.bit_offset, leaf.bits, value))
        };
        let kind = &self.program.unit().types[leaf.ty].kind;
        let is_character =
            matches!(kind, TypeKind::Char { .. }) || leaf.bits == 8 && object.count > 1;
        let plainer: Vec<u128> = match (leaf.kind, kind) {
            (LeafKind::Float, _) => plain_floats(old, leaf.bits),
            (_, TypeKind::Enum { enumerators, .. }) => enumerators
                .iter()
                .take(64)
                .map(|name| name.value as u128 & mask(leaf.bits))
                .collect(),
            _ if is_character && (0x20..0x7f).contains(&old) => return,
            _ if is_character && !matches!(kind, TypeKind::Char { .. }) => {
                vec![1, b'a'.into(), b'0'.into(), b' '.into(), 0x80]
            }
            _ if is_character => vec![b'a'.into(), b'0'.into(), b' '.into(), 1, 0x80],
            _ => Vec::new(),
        };
        if plainer.into_iter().any(|value| value == old || self.attempt(|case| set(case, value)))
            || leaf.kind == LeafKind::Float
            || is_character
        {
            return;
        }
        let value = if leaf.kind == (LeafKind::Int { signed: true }) {
            signed(old, leaf.bits)
        } else {
            old.min(i128::MAX as u128) as i128
        };
        if value < 0 && self.attempt(|case| set(case, 1)) {
            return;
        }
        self.least(value.unsigned_abs(), |this, size| {
            this.attempt(|case| set(case, if value < 0 { size.wrapping_neg() } else { size }))
        });
    }

    /// Gives words to empty strings, and letters to control characters. Strings that must stay
    /// equal can only change together.
    pub(super) fn spell_text(&mut self) {
        let texts = self.case.objects.iter_enumerated().filter(|(_, text)| text.form == Form::Text);
        let texts: Vec<_> = texts.map(|(id, _)| id).collect();
        let bytes = texts.iter().flat_map(|id| &self.case.objects[*id].bytes).copied();
        let odd: BTreeSet<u8> = bytes.filter(|byte| !matches!(byte, 0 | b' '..=b'~')).collect();
        for (old, letter) in odd.into_iter().zip(*b"xyz") {
            self.edit(|case| {
                for id in &texts {
                    let bytes = case.objects[*id].bytes.iter_mut();
                    bytes.filter(|byte| **byte == old).for_each(|byte| *byte = letter);
                }
            });
        }
        let mut empty = texts;
        empty.retain(|&id| {
            let Some(name) = self.name_of_empty_text(id) else { return false };
            !self.edit(|case| write_text(case, id, &name))
        });
        self.edit(|case| empty.iter().for_each(|id| write_text(case, *id, "key")));
    }

    /// The parameter or field through which the code is given an empty string that it only reads.
    fn name_of_empty_text(&self, text: ObjectId) -> Option<String> {
        let (shapes, case) = (self.program.shapes(), &self.case);
        let pointer = Pointer::Object { object: text, offset: 0 };
        let slot = case.objects.iter_enumerated().find_map(|(object, holder)| {
            let &(offset, _) = holder.pointers.iter().find(|entry| entry.1 == pointer)?;
            Some(PointerSlot { object, offset })
        })?;
        let (_, name) = shapes.role(case, slot.object, shapes.leaf_at(case, slot)?);
        let is_argument = shapes.as_argument(case, slot.object).is_some();
        let is_output =
            is_argument && !self.program.unit().types[case.objects[text].element].is_const;
        let word = if name.is_empty() || !name.is_ascii() { "text" } else { name };
        (case.objects[text].bytes == [0] && !is_output).then(|| word.to_owned())
    }
}

fn write_text(case: &mut TestCase, id: ObjectId, text: &str) {
    let object = &mut case.objects[id];
    object.bytes = text.bytes().chain([0]).collect();
    object.count = object.bytes.len() as u32;
}

/// Floats to try in place of `old`, plainest first: small whole numbers, then ever more digits.
fn plain_floats(old: u128, bits: u8) -> Vec<u128> {
    let value = float_to_f64(old, bits);
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    let power_of_ten = 10f64.powf(value.abs().log10().round()).copysign(value);
    let scales = [1.0, -1.0, 2.0, 0.5, 10.0, 1e3, 1e9, -1e9]
        .into_iter()
        .filter(|plain: &f64| value.is_nan() || plain.abs() <= value.abs() || value.abs() < 1.0);
    scales
        .chain([power_of_ten].into_iter().filter(|_| value.is_normal()))
        .chain(rounded)
        .map(|plain| float_from_f64(plain, bits))
        .collect()
}
