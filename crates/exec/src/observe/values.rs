//! Walks a typed value in memory, and makes a check of each part that differs from a baseline.

use chaski_model::case::{Pointer, read_bits};
use chaski_model::scalar::signed;
use chaski_model::test::{Check, Expected, Place, Root, Step};
use chaski_model::types::{Field, Record, TypeId, TypeKind};

use super::literals::literal;
use super::roots::Inspector;
use crate::machine::State;
use crate::memory::{Memory, Region};

/// More than a test keeps, since some are lost when the two variations are compared.
const MAX_CANDIDATES: usize = 64;

/// How many pointers deep a value is inspected.
const MAX_DEPTH: usize = 2;

const MAX_CHECKED_BYTES: usize = 256;

/// What is not worth a check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Baseline {
    /// All of it is news.
    Nothing,
    Zeros,
    /// What it held before the last call, or zeros if it did not exist.
    Earlier,
}

/// A value in memory, and how a test would name it.
#[derive(Clone)]
pub(super) struct Spot {
    place: Place,
    pub ty: TypeId,
    pub address: u64,
    baseline: Baseline,
    depth: usize,
}

impl Spot {
    pub fn root(root: Root, ty: TypeId, address: u64, baseline: Baseline) -> Self {
        Self { place: Place { root, path: Vec::new() }, ty, address, baseline, depth: 0 }
    }

    fn inner(&self, step: Step, ty: TypeId, distance: u64) -> Self {
        let mut place = self.place.clone();
        place.path.push(step);
        Self { place, ty, address: self.address + distance, ..*self }
    }
}

impl Inspector<'_, '_> {
    pub fn is_number(&self, ty: TypeId) -> bool {
        self.types.signedness(ty).is_some() || matches!(self.types[ty].kind, TypeKind::Float { .. })
    }

    pub fn check(&mut self, spot: &Spot, expected: Expected) {
        self.checks.push(Check {
            after_call: self.after_call,
            place: spot.place.clone(),
            ty: spot.ty,
            expected,
        });
    }

    /// The `size` bytes that a spot is compared with, if there are any.
    fn old_bytes(&self, spot: &Spot, size: usize) -> Option<Vec<u8>> {
        match (spot.baseline, self.earlier.readable(spot.address, size as u64)) {
            (Baseline::Nothing, _) => None,
            (Baseline::Earlier, Some(at)) => {
                let masks = self.earlier.undefined(at..at + size);
                let bytes = self.earlier.bytes(at..at + size).iter().zip(masks);
                Some(bytes.map(|(byte, undefined)| byte & !undefined).collect())
            }
            _ => Some(vec![0; size]),
        }
    }

    pub fn value(&mut self, spot: &Spot) {
        if self.checks.len() >= MAX_CANDIDATES {
            return;
        }
        if self.state.program.unit().mirror(spot.ty).is_some() {
            if let Some(literal) = literal(self.state, spot.ty, spot.address) {
                self.check(spot, Expected::Literal(literal));
            }
        } else if let Some(record) = self.types.record(spot.ty) {
            self.record(spot, record);
        } else if let Some((element, count)) = self.types.elements(spot.ty) {
            self.row(spot, element, count);
        } else if let Some(pointee) = self.types.pointee(spot.ty) {
            self.pointer(spot, pointee);
        } else {
            self.scalar(spot, 0, None);
        }
    }

    fn scalar(&mut self, spot: &Spot, first_bit: u64, width: Option<u8>) {
        let bits = match self.types[spot.ty].kind {
            TypeKind::Float { bits } => bits,
            _ => width.unwrap_or(8 * self.types[spot.ty].size.min(16) as u8),
        };
        let size = (first_bit + u64::from(bits)).div_ceil(8);
        let memory = &self.state.memory;
        let Some(range) = memory.readable(spot.address, size).map(|at| at..at + size as usize)
        else {
            return;
        };
        let bytes = memory.bytes(range.clone());
        let is_unchanged = self.old_bytes(spot, bytes.len()).is_some_and(|old| {
            read_bits(&old, first_bit, bits) == read_bits(bytes, first_bit, bits)
        });
        if bits > 0
            && !is_unchanged
            && !self.is_part_of_address(spot.address)
            && read_bits(memory.undefined(range), first_bit, bits) == 0
            && let Some(expected) = number(self.state, spot.ty, bytes, first_bit, width)
        {
            self.check(spot, expected);
        }
    }

    /// Code that has two views of one object can store a pointer over small fields. The low half of
    /// an address is the same in both variations, so comparing them does not show that.
    fn is_part_of_address(&self, address: u64) -> bool {
        let word =
            self.state.initialised_pointer_at(address & !(self.types.pointer_size.bytes() - 1));
        word.is_some_and(|word| word != 0 && self.state.memory.readable(word, 0).is_some())
    }

    fn record(&mut self, spot: &Spot, record: &Record) {
        if !self.sees_private && spot.depth > 0 && self.state.program.shapes.is_private(spot.ty) {
            return;
        }
        let mut fields: Vec<(u32, &Field)> = (0..).zip(&record.fields).collect();
        if record.is_union {
            // Which member is live is not known; the widest number says most about the bytes.
            fields.retain(|(_, field)| self.is_number(field.ty));
            fields.sort_by_key(|(_, field)| {
                std::cmp::Reverse((
                    self.types[field.ty].size,
                    self.types.signedness(field.ty).is_some(),
                ))
            });
            fields.truncate(1);
        }
        for (position, field) in fields {
            let inner = spot.inner(Step::Field(position), field.ty, field.bit_offset / 8);
            match field.bit_width {
                Some(width) => self.scalar(&inner, field.bit_offset % 8, Some(width)),
                None => self.value(&inner),
            }
        }
    }

    pub fn row(&mut self, spot: &Spot, element: TypeId, count: u64) {
        let size = self.types[element].size;
        if size == 1
            && count > 1
            && matches!(self.types[element].kind, TypeKind::Char { .. } | TypeKind::Int { .. })
        {
            return self.bytes(spot, element, count);
        }
        let has_pointers = !self.is_number(element);
        for index in 0..count.min(u32::MAX.into()) {
            let inner = spot.inner(Step::Index(index as u32), element, index * size);
            let is_unchanged = || {
                self.old_bytes(&inner, size as usize).as_deref()
                    == self.state.bytes_at(inner.address, size)
            };
            if self.checks.len() >= MAX_CANDIDATES {
                return;
            } else if has_pointers || !is_unchanged() {
                self.value(&inner);
            }
        }
    }

    fn bytes(&mut self, spot: &Spot, element: TypeId, count: u64) {
        let memory = &self.state.memory;
        let Some(range) = memory.readable(spot.address, count).map(|at| at..at + count as usize)
        else {
            return;
        };
        let defined = memory.undefined(range.clone()).iter().take_while(|mask| **mask == 0).count();
        let bytes = &memory.bytes(range)[..defined];
        let changed = match self.old_bytes(spot, defined) {
            Some(old) => {
                old.iter().zip(bytes).rposition(|(old, new)| old != new).map_or(0, |last| last + 1)
            }
            None => defined,
        };
        let is_char = matches!(self.types[element].kind, TypeKind::Char { .. });
        match bytes.iter().position(|byte| *byte == 0) {
            _ if changed == 0 => {}
            Some(end) if is_char && changed <= end + 1 && end <= MAX_CHECKED_BYTES => {
                self.check(spot, Expected::Text(bytes[..end].to_vec()));
            }
            _ => {
                self.check(spot, Expected::Bytes(bytes[..changed.min(MAX_CHECKED_BYTES)].to_vec()))
            }
        }
    }

    fn pointer(&mut self, spot: &Spot, pointee: TypeId) {
        let Some(address) = self.state.initialised_pointer_at(spot.address) else { return };
        let image = self.types.pointer_size.image(address);
        let old = self.old_bytes(spot, image.len());
        let region = self.state.memory.object(address).map(|slot| slot.region);
        match (self.state.as_input_pointer(address), region) {
            _ if old == Some(image) => self.follow(spot, pointee, address, spot.baseline),
            (Some(Pointer::Null), _) => self.check(spot, Expected::Null),
            (Some(Pointer::Object { object, offset }), _) => {
                self.check(spot, Expected::PointsTo { object, offset })
            }
            // Even reading a dangling pointer is undefined.
            (_, None | Some(Region::Stack)) => {}
            _ => match self.text(&self.state.memory, pointee, address) {
                Some(text) => self.check(spot, Expected::Text(text)),
                None => {
                    if old.iter().flatten().all(|byte| *byte == 0) && spot.depth < MAX_DEPTH {
                        self.check(spot, Expected::NotNull);
                    }
                    self.follow(spot, pointee, address, Baseline::Zeros);
                }
            },
        }
    }

    /// Checks what the code keeps behind a pointer: on the heap or, for a result, in static memory.
    pub fn follow(&mut self, spot: &Spot, pointee: TypeId, address: u64, baseline: Baseline) {
        let (memory, ty) = (&self.state.memory, &self.types[pointee]);
        match memory.object(address).map(|slot| slot.region) {
            Some(Region::Heap) => {}
            Some(Region::Data(_)) if matches!(spot.place.root, Root::Result(_)) => {}
            _ => return,
        }
        let is_whole = memory.readable(address, ty.size).is_some()
            && address.is_multiple_of(ty.align.max(1).into());
        if let Some(text) = self.text(memory, pointee, address) {
            if self.text(self.earlier, pointee, address).as_ref() != Some(&text) {
                self.check(spot, Expected::Text(text));
            }
        } else if self.types.record(pointee).is_some()
            && is_whole
            && spot.depth < MAX_DEPTH
            && !self.visited.contains(&address)
        {
            self.visited.push(address);
            let inner = spot.inner(Step::Index(0), pointee, 0);
            self.value(&Spot { address, baseline, depth: spot.depth + 1, ..inner });
        }
    }

    /// The string that a pointer to `pointee` leads to, if it is a short one.
    fn text(&self, memory: &Memory, pointee: TypeId, address: u64) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        let is_char = matches!(self.types[pointee].kind, TypeKind::Char { .. });
        while is_char && text.len() <= MAX_CHECKED_BYTES {
            let at = memory.readable(address + text.len() as u64, 1)?;
            match (memory.bytes(at..at + 1), memory.undefined(at..at + 1)) {
                ([0], [0]) => return Some(text),
                (byte, [0]) => text.extend(byte),
                _ => break,
            }
        }
        None
    }
}

/// What to expect of an integer or a float, unless it is invalid or holds an address.
pub(super) fn number(
    state: &State,
    ty: TypeId,
    bytes: &[u8],
    first_bit: u64,
    width: Option<u8>,
) -> Option<Expected> {
    let types = &state.program.unit().types;
    if let TypeKind::Float { bits } = types[ty].kind {
        return Some(Expected::Float { bits: read_bits(bytes, 0, bits), approximate: false });
    }
    let is_signed = types.signedness(ty)?;
    let bits = width.unwrap_or(8 * types[ty].size.min(16) as u8);
    let value = read_bits(bytes, first_bit, bits);
    let is_address = bits == types.pointer_size.bits()
        && value != 0
        && state.memory.readable(state.memory.widen(value as u64), 0).is_some();
    let is_invalid = types[ty].kind == TypeKind::Bool && value > 1;
    (!is_address && !is_invalid)
        .then(|| Expected::Int(if is_signed { signed(value, bits) as u128 } else { value }))
}
