//! Mutation of strings, byte buffers and arrays, their lengths included.

use chaski_model::case::{Form, Object, ObjectId, Pointer, TestCase};

use super::{Mutator, pick};

/// Text that parsers commonly look for but seldom spell out.
const NUMERALS: [&str; 10] =
    ["0", "1", "-1", "42", "1.5", "1e9", "0x1F", "255", "4294967296", "1e999"];

impl Mutator<'_, '_> {
    pub(super) fn change_buffer(&mut self, case: &mut TestCase) -> Option<()> {
        let (shapes, types) = (self.lab.program.shapes(), &self.lab.program.unit().types);
        let pairs = shapes.pairs(case);
        let is_paired =
            |id: ObjectId| pairs.iter().any(|pair| pair.buffer == id && pair.start == 0);
        let is_row = |(id, object): &(ObjectId, &Object)| {
            let has_tail =
                object.bytes.len() as u64 != u64::from(object.count) * types[object.element].size;
            object.form != Form::Value
                && !has_tail
                && (is_paired(*id) || object.count > 1 || types[object.element].size == 1)
        };
        let rows: Vec<ObjectId> =
            case.objects.iter_enumerated().filter(is_row).map(|(id, _)| id).collect();
        // What is only written to gains little from new contents.
        let drawn = [*pick(self.rng, &rows)?, *pick(self.rng, &rows)?];
        let id = drawn[usize::from(types[case.objects[drawn[1]].element].is_const)];
        let object = &mut case.objects[id];
        let is_fixed = object.form == Form::Sized && !is_paired(id);
        let (old_count, size) = (object.count, types[object.element].size as usize);
        if size == 1 && types.record(object.element).is_none() {
            self.change_bytes(object);
        } else if shapes.is_flat(object.element) {
            self.change_elements(&mut object.bytes, size);
        } else if old_count > 0 && self.rng.bool() {
            let model = self.rng.usize(..old_count as usize) * size;
            repeat_element(case, id, model..model + size);
        } else {
            shapes.resize(object, self.rng.u32(..old_count + 4));
        }
        let object = &mut case.objects[id];
        object.count = (object.bytes.len() / size) as u32;
        shapes.resize(
            object,
            if is_fixed { old_count } else { object.count.min(shapes.max_count(object)) },
        );
        if object.form == Form::Growing && object.count == 0 {
            shapes.resize(object, 1);
        }
        shapes.adopt_length(case, id);
        Some(())
    }

    /// A short range, more often than a long one.
    fn span(&mut self, length: usize) -> std::ops::Range<usize> {
        let start = self.rng.usize(..=length);
        let longest = [1, 2, 4, 8, 32, length][self.rng.usize(..6)].min(length - start);
        start..start + self.rng.usize(longest.min(1)..=longest)
    }

    fn byte(&mut self) -> u8 {
        match self.rng.u8(..8) {
            0..4 => pick(self.rng, &self.dictionary.bytes).copied().unwrap_or(b'a'),
            4..6 => self.rng.u8(b' '..=b'~'),
            _ => self.rng.u8(..),
        }
    }

    fn fragment(&mut self, own: &[u8]) -> Vec<u8> {
        match self.rng.u8(..16) {
            0..5 => vec![self.byte()],
            5..7 => (0..self.rng.u8(2..6)).map(|_| self.byte()).collect(),
            7..9 => pick(self.rng, &self.dictionary.strings).cloned().unwrap_or_default(),
            9 => NUMERALS[self.rng.usize(..NUMERALS.len())].into(),
            10 => {
                let word = pick(self.rng, &self.dictionary.integers).copied().unwrap_or(0);
                match self.rng.u8(..4) {
                    0 => word.to_string().into(),
                    1 => word.to_be_bytes()[8 - (2 << self.rng.u8(..2))..].into(),
                    _ => word.to_le_bytes()[..2 << self.rng.u8(..3)].into(),
                }
            }
            11 => own[self.span(own.len())].into(),
            12 => {
                let piece = if self.rng.bool() {
                    own[self.span(own.len().min(16))].into()
                } else {
                    vec![self.byte()]
                };
                let longest = [8, 8, 40, 40, 300, 1200][self.rng.usize(..6)];
                piece.repeat(self.rng.usize(2..longest))
            }
            13 => (0..self.rng.usize(..48)).map(|_| self.rng.u8(..)).collect(),
            _ => {
                let is_bytes = |object: &&Object| {
                    object.form != Form::Value && object.bytes.len() == object.count as usize
                };
                let buffers: Vec<&Object> = self.donor.objects.iter().filter(is_bytes).collect();
                let donor = pick(self.rng, &buffers).map_or(&[][..], |object| &object.bytes);
                if self.rng.bool() { donor.into() } else { donor[self.span(donor.len())].into() }
            }
        }
    }

    fn change_bytes(&mut self, object: &mut Object) {
        let (bytes, is_text) = (&mut object.bytes, object.form == Form::Text);
        if is_text {
            bytes.pop();
        }
        let mut fragment = self.fragment(bytes);
        if is_text {
            fragment.retain(|byte| *byte != 0);
        }
        let span = self.span(bytes.len());
        let replaced = match self.rng.u8(..12) {
            0..3 => span.start..span.start,
            3..5 => bytes.len()..bytes.len(),
            5..9 => span.start..bytes.len().min(span.start + fragment.len()),
            9 => span.start..bytes.len(),
            _ => {
                fragment.clear();
                span
            }
        };
        bytes.splice(replaced, fragment);
        bytes.extend(is_text.then_some(0));
    }

    fn change_elements(&mut self, bytes: &mut Vec<u8>, size: usize) {
        let count = bytes.len() / size;
        let span = self.span(count);
        let range = span.start * size..span.end * size;
        match self.rng.u8(..4) {
            0 => drop(bytes.drain(range)),
            1 => bytes.resize(bytes.len() + size * self.rng.usize(1..8), 0),
            2 => bytes.extend_from_within(range),
            _ if count == 0 => bytes.resize(size, 0),
            _ => {
                let model = self.rng.usize(..count) * size;
                range.step_by(size).for_each(|start| bytes.copy_within(model..model + size, start));
            }
        }
    }
}

/// Appends a copy of one element, with copies of what it points to.
fn repeat_element(case: &mut TestCase, id: ObjectId, element: std::ops::Range<usize>) {
    let shift = (case.objects[id].bytes.len() - element.start) as u32;
    let mut pointers = case.objects[id].pointers.clone();
    pointers.retain(|(offset, _)| element.contains(&(*offset as usize)));
    for (offset, mut pointer) in pointers {
        if let Pointer::Object { object, .. } = &mut pointer
            && *object != id
        {
            *object = case.objects.push(case.objects[*object].clone());
        }
        case.objects[id].pointers.push((offset + shift, pointer));
    }
    case.objects[id].bytes.extend_from_within(element);
}
