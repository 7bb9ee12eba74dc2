//! The scalars inside a type, as a flat list.

use chaski_model::case::{Object, Pointer, TestCase};
use chaski_model::types::{PointerSize, RecordId, TypeId, TypeKind};
use chaski_model::unit::Unit;

use super::roles::{self, Role};
use super::{Shapes, Span};

/// Of an array of structs inside a struct, only so many elements are inputs; the rest stay zero.
const MAX_NESTED_ELEMENTS: u64 = 32;

const MAX_LEAVES: usize = 4096;

/// A scalar, or a row of `count` scalars.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub bit_offset: u64,
    pub bits: u8,
    pub count: u32,
    /// In bytes, from one scalar of the row to the next.
    pub stride: u32,
    pub ty: TypeId,
    pub kind: LeafKind,
    pub in_union: bool,
    /// Of the pointers that may lie over it in a union.
    pub pointer_size: PointerSize,
    /// It is in an element of an array other than the first.
    pub is_repeat: bool,
    /// The innermost field that it is, or is an element of.
    pub field: Option<(RecordId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    Bool,
    Int {
        signed: bool,
    },
    Float,
    /// A [`Span::Paired`] length is given as its distance in bytes from the pointer.
    Pointer(Role),
}

impl Leaf {
    /// The scalar at `index` of the row.
    pub fn at(self, index: u32) -> Self {
        let bit_offset = self.bit_offset + 8 * u64::from(index) * u64::from(self.stride);
        Self { bit_offset, count: 1, ..self }
    }

    /// Whether it shares a byte with a pointer at `offset`.
    pub fn meets_pointer_at(self, offset: u32) -> bool {
        offset < self.bytes().end && self.bytes().start < offset + self.pointer_size.bytes() as u32
    }

    pub fn offset(self) -> u32 {
        (self.bit_offset / 8) as u32
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, LeafKind::Pointer(_))
    }

    pub fn is_bit_field(self) -> bool {
        !self.bit_offset.is_multiple_of(8) || !self.bits.is_multiple_of(8)
    }

    /// The bytes of the whole row.
    pub fn bytes(self) -> std::ops::Range<u32> {
        let last = self.at(self.count.saturating_sub(1));
        self.offset()..(last.bit_offset + u64::from(self.bits)).div_ceil(8) as u32
    }
}

#[derive(Default)]
pub(super) struct Layout {
    pub leaves: Vec<Leaf>,
    /// The offsets of the pointers that are in no union.
    pub pointers: Vec<u32>,
    /// The pointers that have a length beside them.
    pub paired: Vec<Leaf>,
    pub tail: Option<Tail>,
}

/// A flexible array member.
#[derive(Clone, Copy)]
pub(super) struct Tail {
    pub offset: u32,
    pub element: TypeId,
    /// A paired length is given as its distance from `offset`.
    pub span: Span,
}

impl Layout {
    fn of(unit: &Unit, ty: TypeId) -> Self {
        let types = &unit.types;
        let mut layout = Self::default();
        let kind = LeafKind::Pointer(roles::unpaired(types, ty, false));
        let whole = Leaf {
            bit_offset: 0,
            bits: 0,
            count: 1,
            stride: 0,
            ty,
            kind,
            in_union: false,
            pointer_size: unit.types.pointer_size,
            is_repeat: false,
            field: None,
        };
        layout.add(unit, whole);
        for leaf in layout.leaves.iter().filter(|leaf| !leaf.in_union) {
            if let LeafKind::Pointer(role) = leaf.kind {
                layout.pointers.extend((0..leaf.count).map(|index| leaf.at(index).offset()));
                if matches!(role.span, Span::Paired(_)) {
                    layout.paired.push(*leaf);
                }
            }
        }
        layout
    }

    /// Adds the scalars of `place.ty`. `place.kind` holds the role that a pointer there would have,
    /// and `place.bits` the width of a bit-field, or 0.
    fn add(&mut self, unit: &Unit, place: Leaf) {
        let types = &unit.types;
        let ty = &types[place.ty];
        let (kind, bits) = match ty.kind {
            _ if self.leaves.len() >= MAX_LEAVES => return,
            TypeKind::Record(record) => return self.add_fields(unit, record, place),
            TypeKind::Bool => (LeafKind::Bool, 8),
            TypeKind::Float { bits } => (LeafKind::Float, bits),
            TypeKind::Pointer(_) => (place.kind, types.pointer_size.bits()),
            _ => match (types.signedness(place.ty), types.elements(place.ty)) {
                (Some(signed), _) if ty.size <= 16 => (LeafKind::Int { signed }, 8 * ty.size as u8),
                (_, Some((element, length))) => {
                    return self.add_elements(unit, element, length, place);
                }
                _ => return,
            },
        };
        let bits = if place.bits == 0 { bits } else { place.bits };
        self.leaves.push(Leaf { kind, bits, stride: ty.size as u32, ..place });
    }

    fn add_elements(&mut self, unit: &Unit, element: TypeId, length: u64, place: Leaf) {
        let types = &unit.types;
        let kind = LeafKind::Pointer(roles::unpaired(types, element, false));
        let place = Leaf { ty: element, kind, ..place };
        let mut innermost = element;
        while let Some((inner, _)) = types.elements(innermost) {
            innermost = inner;
        }
        if types.record(innermost).is_some() {
            for index in 0..length.min(MAX_NESTED_ELEMENTS) {
                let bit_offset = place.bit_offset + 8 * index * types[element].size;
                self.add(
                    unit,
                    Leaf { bit_offset, is_repeat: place.is_repeat || index > 0, ..place },
                );
            }
        } else if let Ok(count @ 1..) = u32::try_from(u64::from(place.count) * length) {
            self.add(unit, Leaf { count, ..place });
        }
    }

    fn add_fields(&mut self, unit: &Unit, id: RecordId, place: Leaf) {
        let types = &unit.types;
        let record = &types.records[id];
        let is_outermost = place.field.is_none() && !place.is_repeat;
        for ((position, field), role) in (0..).zip(&record.fields).zip(roles::of_fields(unit, id)) {
            let bit_offset = place.bit_offset + field.bit_offset;
            if let TypeKind::Array { element, length: None | Some(0) } = types[field.ty].kind {
                if is_outermost && types[element].size > 0 {
                    self.tail =
                        Some(Tail { offset: (bit_offset / 8) as u32, element, span: role.span });
                }
                continue;
            }
            self.add(
                unit,
                Leaf {
                    bit_offset,
                    bits: field.bit_width.unwrap_or(0),
                    ty: field.ty,
                    kind: LeafKind::Pointer(role),
                    in_union: place.in_union || record.is_union,
                    field: Some((id, position)),
                    ..place
                },
            );
        }
    }
}

impl Shapes {
    pub(super) fn layout(&self, ty: TypeId) -> &Layout {
        self.layouts[ty].get_or_init(|| Layout::of(&self.unit, ty))
    }

    /// Whether a type is complete, and holds no pointer and no flexible array.
    pub fn is_flat(&self, ty: TypeId) -> bool {
        let layout = self.layout(ty);
        self.types()[ty].size > 0
            && layout.tail.is_none()
            && !layout.leaves.iter().any(|leaf| leaf.is_pointer())
    }

    pub(crate) fn leaves_of(&self, ty: TypeId) -> &[Leaf] {
        &self.layout(ty).leaves
    }

    /// Decides the pointers of `case` as its written test does: what is undecided is null.
    pub fn settle_pointers(&self, case: &mut TestCase) {
        for object in &mut case.objects {
            for offset in Vec::from_iter(self.open_pointers(object)) {
                object.set_pointer(offset, Some(Pointer::Null));
            }
        }
    }

    /// The scalars of an object. Those in unions overlap.
    pub fn leaves(&self, object: &Object) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.add_row(&mut leaves, object.element, 0, object.count);
        if let Some((tail, count)) = self.tail_of(object) {
            self.add_row(&mut leaves, tail.element, tail.offset, count);
        }
        leaves
    }

    /// The flexible array of an object, and how many elements it has.
    pub(super) fn tail_of(&self, object: &Object) -> Option<(Tail, u32)> {
        let tail = self.layout(object.element).tail.filter(|_| object.count == 1)?;
        let bytes = (object.bytes.len() as u64).saturating_sub(tail.offset.into());
        Some((tail, (bytes / self.types()[tail.element].size) as u32))
    }

    fn add_row(&self, leaves: &mut Vec<Leaf>, element: TypeId, offset: u32, count: u32) {
        let size = self.types()[element].size;
        let shifted = |leaf: &Leaf, index: u32| Leaf {
            bit_offset: leaf.bit_offset + 8 * (u64::from(offset) + u64::from(index) * size),
            is_repeat: leaf.is_repeat || index > 0,
            ..*leaf
        };
        match self.layout(element).leaves.as_slice() {
            _ if count == 0 => {}
            [leaf] if leaf.field.is_none() => {
                leaves.push(Leaf { count: leaf.count * count, ..shifted(leaf, 0) });
            }
            inner => {
                let elements = (0..count).take(MAX_LEAVES.div_ceil(inner.len().max(1)));
                leaves.extend(
                    elements.flat_map(|index| inner.iter().map(move |leaf| shifted(leaf, index))),
                );
            }
        }
    }

    /// The offsets of an object's undecided pointers. A pointer in a union is null until it is set,
    /// since its bytes may be read as another member.
    pub(crate) fn open_pointers<'a>(
        &'a self,
        object: &'a Object,
    ) -> impl Iterator<Item = u32> + 'a {
        let row = |element: TypeId, start: u32, count: u32| {
            let (offsets, size) =
                (&self.layout(element).pointers, self.types()[element].size as u32);
            let count = if offsets.is_empty() { 0 } else { count };
            (0..count).flat_map(move |index| {
                offsets.iter().map(move |offset| start + index * size + offset)
            })
        };
        let tail = self
            .tail_of(object)
            .into_iter()
            .flat_map(move |(tail, count)| row(tail.element, tail.offset, count));
        row(object.element, 0, object.count)
            .chain(tail)
            .filter(|offset| object.pointer_at(*offset).is_none())
    }
}
