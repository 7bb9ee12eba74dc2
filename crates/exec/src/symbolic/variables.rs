//! The variables that stand for the parts of a test case, and the way back from a solution.

use chaski_model::case::{Form, Object, ObjectId, Pointer, TestCase, read_bits, write_bits};
use chaski_model::scalar::Operator;
use chaski_solve::{Assignment, Term, Variable};

use super::Symbolic;
use super::addressing::Bound;
use crate::Program;
use crate::input::{Leaf, LeafKind, Pair, PointerSlot, Shapes, Usage};
use crate::machine::State;

/// Of a row of scalars, only so many get variables.
const MAX_ROW: u32 = 1024;

/// A solver may make an unpaired buffer this long.
const ELASTIC_BYTES: u64 = 4096;

/// Stands for the object that a null input would point to.
const ELSEWHERE: u128 = 1 << 62 | 1 << 30;

/// A part of a test case. Offsets are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// As many bits as the variable is wide; one bit for a `_Bool`.
    Bits(ObjectId, u32),
    /// A `long double` or wider, as a `double`: most of its own encodings are no numbers.
    WideFloat(ObjectId, u32, u8),
    IsNull(ObjectId, u32),
    /// Which element of a shared buffer a pointer is at.
    Position(ObjectId, u32),
    Length(ObjectId),
    AllocationFails(u32),
}

impl Input {
    pub fn variable(self) -> Variable {
        let nowhere = ObjectId::new(0);
        let (tag, object, offset) = match self {
            Self::Bits(object, offset) => (0, object, offset),
            Self::IsNull(object, offset) => (1, object, offset),
            Self::Position(object, offset) => (2, object, offset),
            Self::Length(object) => (3, object, 0),
            Self::AllocationFails(ordinal) => (4, nowhere, ordinal),
            Self::WideFloat(object, offset, bits) => (bits, object, offset),
        };
        Variable(u64::from(tag) << 56 | u64::from(object.raw()) << 32 | u64::from(offset))
    }

    pub fn of(Variable(key): Variable) -> Self {
        let (object, offset) = (ObjectId::from_raw((key >> 32) as u32 & 0xff_ffff), key as u32);
        match (key >> 56) as u8 {
            0 => Self::Bits(object, offset),
            1 => Self::IsNull(object, offset),
            2 => Self::Position(object, offset),
            3 => Self::Length(object),
            4 => Self::AllocationFails(offset),
            bits => Self::WideFloat(object, offset, bits),
        }
    }
}

impl Symbolic<'_> {
    pub(super) fn input(&mut self, input: Input, bits: u8, value: u128) -> Term {
        self.path.inputs.set(input.variable(), bits, value);
        self.terms.variable(input.variable(), bits)
    }

    pub(super) fn bind_inputs(&mut self, state: &State, case: &TestCase) {
        let shapes = &self.program.shapes;
        let mut referrers = vec![0u32; case.objects.len()];
        for (_, pointer) in case.objects.iter().flat_map(|object| &object.pointers) {
            if let Pointer::Object { object, .. } = pointer {
                referrers[object.index()] += 1;
            }
        }
        for (id, object) in case.objects.iter_enumerated() {
            let start = state.memory.slot(state.inputs[id]).start;
            let mut leaves = shapes.leaves(object);
            // Of the members of a union, pointers that are set come first, then the widest.
            leaves.sort_by_key(|leaf| {
                (leaf.in_union, !leaf.is_pointer(), std::cmp::Reverse(leaf.bits))
            });
            for row in leaves {
                self.path.is_exact &= row.count <= MAX_ROW;
                for leaf in (0..row.count.min(MAX_ROW)).map(|index| row.at(index)) {
                    if leaf.is_pointer() {
                        self.bind_pointer(state, case, id, leaf, &referrers);
                    } else {
                        self.bind_number(id, object, leaf, start);
                    }
                }
            }
            if matches!(object.form, Form::Growing | Form::Text) {
                let element_size = self.program.unit().types[object.element].size;
                let largest = ELASTIC_BYTES.min(u64::from(shapes.max_count(object)) * element_size);
                self.addressing.input_bounds.insert(state.inputs[id], Bound::Elastic(largest));
            }
        }
        for pair in shapes
            .pairs(case)
            .into_iter()
            .filter(|pair| case.objects[pair.buffer].form == Form::Sized)
        {
            self.bind_size(state, pair);
        }
    }

    fn bind_number(&mut self, id: ObjectId, object: &Object, leaf: Leaf, start: usize) {
        let bytes = leaf.bytes();
        let (offset, size) = (bytes.start, bytes.len());
        let at = start + offset as usize;
        if leaf.is_bit_field() {
            for offset in bytes {
                let byte =
                    self.input(Input::Bits(id, offset), 8, object.bytes[offset as usize].into());
                self.cells.store(start + offset as usize, byte, 1);
            }
            return;
        }
        let holds_pointer =
            || object.pointers.iter().any(|(pointer, _)| leaf.meets_pointer_at(*pointer));
        if leaf.in_union && (holds_pointer() || !self.cells.is_concrete(at..at + size)) {
            return;
        }
        let value = read_bits(&object.bytes, leaf.bit_offset, leaf.bits);
        let term = match leaf.kind {
            LeafKind::Bool => {
                let bit = self.input(Input::Bits(id, offset), 1, value & 1);
                self.resize(bit, 8)
            }
            LeafKind::Float if leaf.bits > 64 => {
                let narrow = Operator::FloatConvert.apply(leaf.bits, 64, value, value);
                let double = self.input(Input::WideFloat(id, offset, leaf.bits), 64, narrow);
                self.path.is_exact = false;
                self.terms.apply(Operator::FloatConvert, leaf.bits, double, double)
            }
            _ => self.input(Input::Bits(id, offset), leaf.bits, value),
        };
        self.cells.store(at, term, size);
    }

    fn bind_pointer(
        &mut self,
        state: &State,
        case: &TestCase,
        id: ObjectId,
        leaf: Leaf,
        referrers: &[u32],
    ) {
        let (offset, place) = (leaf.offset(), state.inputs[id] + u64::from(leaf.offset()));
        let target = match case.objects[id].pointer_at(offset) {
            // Other calls would leave another object.
            Some(Pointer::Result { .. }) if self.program.unit().cxx.is_some() => {
                self.path.is_exact = false;
                return;
            }
            None | Some(Pointer::Result { .. } | Pointer::Stored(_)) => return,
            Some(Pointer::Null) => self.terms.constant(ELSEWHERE, 64),
            Some(Pointer::Object { object, offset: distance })
                if referrers[object.index()] > 1 && self.is_buffer(&case.objects[object]) =>
            {
                let size = self.program.unit().types[case.objects[object].element].size;
                let position = self.input(
                    Input::Position(id, offset),
                    16,
                    (u64::from(distance) / size).into(),
                );
                let position = self.resize(position, 64);
                let scaled = self.with_constant(Operator::Mul, position, size.into());
                self.with_constant(
                    Operator::Add,
                    scaled,
                    (state.inputs[object] + u64::from(distance) % size).into(),
                )
            }
            Some(_) => self.terms.constant(state.pointer_at(place).into(), 64),
        };
        let role = self.program.shapes.role(case, id, leaf).0;
        let pointer = if role.is_nonnull() {
            target
        } else {
            let is_null =
                self.input(Input::IsNull(id, offset), 1, (state.pointer_at(place) == 0).into());
            self.nullable(is_null, target, role.nullable == Some(true))
        };
        let stored = self.as_stored(pointer, leaf.bits);
        let at = state.memory.slot(place).start + offset as usize;
        self.cells.store(at, stored, usize::from(leaf.bits / 8));
    }

    fn is_buffer(&self, object: &Object) -> bool {
        object.form == Form::Growing && (2..1 << 16).contains(&object.count)
    }

    fn bind_size(&mut self, state: &State, pair: Pair) {
        let length = pair.length;
        let at = state.memory.slot(state.inputs[length.object]).start + length.offset as usize;
        let count = self.read_cells(state, at, usize::from(length.bits / 8));
        let count = self.resize(count, 64);
        let size = self.with_constant(Operator::Mul, count, pair.element_size.into());
        let size = self.with_constant(Operator::Add, size, pair.start.into());
        self.addressing.input_bounds.insert(state.inputs[pair.buffer], Bound::Size(size));
    }
}

/// The test case that differs from `case` as `solution` says. `case` is the one that was shadowed.
pub fn apply(program: &Program, case: &TestCase, solution: &Assignment) -> TestCase {
    let shapes = &program.shapes;
    let mut changed = case.clone();
    let mut values: Vec<_> = solution
        .iter()
        .map(|(variable, bits, value)| (variable, Input::of(variable), bits, value))
        .collect();
    // Lengths come first, since they make room for bytes; the rest is sorted to be repeatable.
    values.sort_by_key(|(variable, input, ..)| (!matches!(input, Input::Length(_)), variable.0));
    for (_, input, bits, value) in values {
        set(program, shapes, &mut changed, input, bits, value);
    }
    shapes.normalise(&mut changed);
    changed
}

fn set(
    program: &Program,
    shapes: &Shapes,
    case: &mut TestCase,
    input: Input,
    bits: u8,
    value: u128,
) -> Option<()> {
    let mut write = |object: ObjectId, offset: u32, bits: u8, value: u128| {
        let bytes = case
            .objects
            .get_mut(object)?
            .bytes
            .get_mut(offset as usize..offset as usize + usize::from(bits / 8))?;
        write_bits(bytes, 0, bits, value);
        Some(())
    };
    match input {
        Input::Bits(object, offset) => write(object, offset, bits.max(8), value)?,
        Input::WideFloat(object, offset, width) => {
            write(object, offset, width, Operator::FloatConvert.apply(64, width, value, value))?;
        }
        Input::Length(object) => shapes.resize(case.objects.get_mut(object)?, value as u32),
        Input::AllocationFails(ordinal) => {
            match (case.failing_allocations.binary_search(&ordinal), value) {
                (Ok(position), 0) => drop(case.failing_allocations.remove(position)),
                (Err(position), 1) => case.failing_allocations.insert(position, ordinal),
                _ => {}
            }
        }
        Input::IsNull(object, offset) if value == 1 => {
            case.objects.get_mut(object)?.set_pointer(offset, Some(Pointer::Null))
        }
        Input::IsNull(object, offset) => {
            if case.objects.get(object)?.pointer_at(offset) == Some(Pointer::Null) {
                let leaf = shapes.leaf_at(case, PointerSlot { object, offset })?;
                shapes.point(case, object, leaf, Usage::Dereferenced)?;
            }
        }
        Input::Position(holder, offset) => {
            let Pointer::Object { object, .. } = case.objects.get(holder)?.pointer_at(offset)?
            else {
                return None;
            };
            let distance = value as u64 * program.unit().types[case.objects[object].element].size;
            if distance > case.objects[object].bytes.len() as u64 {
                shapes.grow(case, object, distance)?;
            }
            case.objects[holder]
                .set_pointer(offset, Some(Pointer::Object { object, offset: distance as u32 }));
        }
    }
    Some(())
}
