//! Keeps each paired buffer exactly as long as its length says.

use chaski_model::case::{Form, Object, ObjectId, Pointer, TestCase, read_bits, write_bits};
use chaski_model::scalar::{mask, signed};

use super::roles::Sibling;
use super::{LeafKind, MAX_OBJECT_BYTES, Shapes, Span};

/// An array of structs is unreadable long before it is large.
const MAX_RECORDS: u64 = 64;

/// The place in a test case of an integer that is a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Length {
    pub object: ObjectId,
    pub offset: u32,
    pub bits: u8,
    pub signed: bool,
}

/// An object, and the length that goes with it.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub buffer: ObjectId,
    pub length: Length,
    /// Where the counted elements start: 0, except for a flexible array.
    pub start: u32,
    pub element_size: u32,
}

impl Length {
    pub fn read(self, case: &TestCase) -> i128 {
        let bits =
            read_bits(&case.objects[self.object].bytes, 8 * u64::from(self.offset), self.bits);
        if self.signed { signed(bits, self.bits) } else { bits as i128 }
    }

    fn write(self, case: &mut TestCase, count: u32) {
        let largest = mask(self.bits) >> u8::from(self.signed);
        let bytes = &mut case.objects[self.object].bytes;
        write_bits(bytes, 8 * u64::from(self.offset), self.bits, u128::from(count).min(largest));
    }
}

impl Shapes {
    pub fn pairs(&self, case: &TestCase) -> Vec<Pair> {
        let types = self.types();
        let mut pairs = Vec::new();
        let length = |object, offset, sibling: Sibling| {
            let signed = types.signedness(sibling.ty) == Some(true);
            Length { object, offset, bits: 8 * types[sibling.ty].size.min(16) as u8, signed }
        };
        let through = |pointer, length| match pointer {
            Some(Pointer::Object { object: buffer, offset: 0 }) => {
                let element_size = types[case.objects[buffer].element].size as u32;
                Some(Pair { buffer, length, start: 0, element_size })
            }
            _ => None,
        };
        for call in &case.calls {
            for (position, role) in (0..).zip(self.parameter_roles(call.function)) {
                if let Span::Paired(sibling) = role.span {
                    let holder = call.arguments[(position + sibling.distance) as usize];
                    let pointer = case.objects[call.arguments[position as usize]].pointer_at(0);
                    pairs.extend(through(pointer, length(holder, 0, sibling)));
                }
            }
        }
        for (id, object) in case.objects.iter_enumerated() {
            let layout = self.layout(object.element);
            let beside = |offset: u32, sibling: Sibling| {
                length(id, offset.wrapping_add_signed(sibling.distance), sibling)
            };
            for leaf in &layout.paired {
                let LeafKind::Pointer(super::Role { span: Span::Paired(sibling), .. }) = leaf.kind
                else {
                    continue;
                };
                for index in 0..object.count {
                    let offset = leaf.offset() + index * types[object.element].size as u32;
                    pairs.extend(through(object.pointer_at(offset), beside(offset, sibling)));
                }
            }
            if let Some((tail, _)) = self.tail_of(object)
                && let (Span::Paired(sibling), false) = (tail.span, object.form == Form::Value)
            {
                let element_size = types[tail.element].size as u32;
                pairs.push(Pair {
                    buffer: id,
                    length: beside(tail.offset, sibling),
                    start: tail.offset,
                    element_size,
                });
            }
        }
        pairs
    }

    /// How many elements an object of this kind may have.
    pub fn max_count(&self, object: &Object) -> u32 {
        let types = self.types();
        let by_size = MAX_OBJECT_BYTES / types[object.element].size.max(1);
        let is_plain =
            types.record(object.element).is_none() && types.pointee(object.element).is_none();
        (if is_plain { by_size } else { by_size.min(MAX_RECORDS) }).max(1) as u32
    }

    /// Cuts an object, or extends it with zeros.
    pub fn resize(&self, object: &mut Object, count: u32) {
        if count != object.count {
            object.count = count;
            self.set_size(object, u64::from(count) * self.types()[object.element].size);
        }
    }

    /// Makes the lengths that go with `buffer` say how long it is now.
    pub fn adopt_length(&self, case: &mut TestCase, buffer: ObjectId) {
        for pair in self.pairs(case) {
            if pair.buffer == buffer && pair.start == 0 {
                pair.length.write(case, case.objects[buffer].count);
            }
        }
    }

    /// The count that a pair's length asks for, unless it is negative or past the limit.
    pub(super) fn stated_count(&self, case: &TestCase, pair: Pair) -> Option<u32> {
        let limit = match pair.start {
            0 => self.max_count(&case.objects[pair.buffer]),
            _ => (MAX_OBJECT_BYTES / u64::from(pair.element_size)).min(64 * MAX_RECORDS) as u32,
        };
        u32::try_from(pair.length.read(case)).ok().filter(|count| *count <= limit)
    }

    /// A length that no buffer can have is still worth passing, since code checks for it. Its buffer
    /// then grows to what is touched, so that an overrun is not blamed on the code.
    pub(super) fn fit_buffers(&self, case: &mut TestCase) {
        for pair in self.pairs(case) {
            // An earlier pair may have cut off the element that holds this length.
            let length = pair.length;
            if case.objects[length.object].bytes.len()
                < (length.offset + u32::from(length.bits / 8)) as usize
            {
                continue;
            }
            let count = self.stated_count(case, pair);
            let buffer = &mut case.objects[pair.buffer];
            buffer.form = if count.is_some() { Form::Sized } else { Form::Growing };
            match (count, pair.start) {
                (None, _) => {}
                (Some(count), 0) => self.resize(buffer, count),
                (Some(count), start) => {
                    let size = u64::from(start) + u64::from(count) * u64::from(pair.element_size);
                    self.set_size(buffer, size.max(self.types()[buffer.element].size));
                }
            }
        }
    }

    pub(super) fn set_size(&self, object: &mut Object, size: u64) {
        let pointer_bytes = self.types().pointer_size.bytes();
        object.bytes.resize(size as usize, 0);
        object.pointers.retain(|(offset, _)| u64::from(*offset) + pointer_bytes <= size);
    }
}
