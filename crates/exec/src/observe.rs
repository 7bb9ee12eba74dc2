//! Works out what a test should check: its results, and what it changed.
//!
//! The test case runs twice, under the two variations, and only what agrees is kept. So no check
//! depends on an address, on uninitialised memory or on the last bits of a maths function.

use chaski_model::case::{Form, ObjectId, Pointer, ScriptId, Source, TestCase, read_bits};
use chaski_model::objective::LabelId;
use chaski_model::scalar::{float_to_f64, signed};
use chaski_model::test::{Check, Expected, Place, Root, Step};
use chaski_model::types::{Field, Record, TypeId, TypeKind, Types};

use crate::machine::State;
use crate::memory::{Region, Variation};
use crate::runner::{Outcome, Runner};

/// Nobody reads more checks than this in one test.
const MAX_CHECKS: usize = 24;

/// How many pointers deep a result is inspected.
const MAX_DEPTH: usize = 2;

const MAX_CHECKED_BYTES: usize = 256;
const MAX_PRINTED_BYTES: usize = 4096;

/// How far apart two results of the maths library may be, relative to their size.
const TOLERANCE: f64 = 1e-5;

#[derive(Clone, Debug)]
pub struct Observation {
    pub outcome: Outcome,
    /// Sorted.
    pub labels: Vec<LabelId>,
    pub checks: Vec<Check>,
    pub stub_calls: Vec<(ScriptId, u32)>,
    pub printed: Option<Vec<u8>>,
}

impl Runner<'_> {
    /// Gives `None` if the path that `case` takes depends on what C leaves open.
    pub fn observe(&mut self, case: &TestCase, max_steps: u64) -> Option<Observation> {
        let mut usual = self.observe_once(case, max_steps, Variation::Usual);
        let other = self.observe_once(case, max_steps, Variation::Perturbed);
        if (&usual.outcome, &usual.labels, &usual.stub_calls)
            != (&other.outcome, &other.labels, &other.stub_calls)
        {
            return None;
        }
        usual.checks.retain_mut(|check| {
            let twin = other
                .checks
                .iter()
                .find(|twin| (twin.after_call, &twin.place) == (check.after_call, &check.place));
            let width = match self.state.program.unit().types[check.ty].kind {
                TypeKind::Float { bits } => bits,
                _ => 0,
            };
            twin.is_some_and(|twin| reconcile(&mut check.expected, &twin.expected, width))
        });
        // `__FILE__` is spelled as the compiler was given it, which differs from build to build.
        let files = self.state.program.module.files.iter().filter_map(|file| file.file_name());
        let names: Vec<&[u8]> = files.map(|name| name.as_encoded_bytes()).collect();
        let names_a_file = |text: &[u8]| {
            names.iter().any(|name| text.windows(name.len()).any(|window| window == *name))
        };
        usual.checks.retain(|check| !matches!(&check.expected, Expected::Text(text) | Expected::Bytes(text) if names_a_file(text)));
        usual.checks.truncate(MAX_CHECKS);
        usual
            .printed
            .take_if(|printed| Some(&*printed) != other.printed.as_ref() || names_a_file(printed));
        Some(usual)
    }

    fn observe_once(
        &mut self,
        case: &TestCase,
        max_steps: u64,
        variation: Variation,
    ) -> Observation {
        let outcome = self.replay(case, max_steps, variation).outcome;
        let state = &self.state;
        let mut labels = state.labels.clone();
        labels.sort_unstable();
        let program = state.program;
        let white_box = program.shapes.is_white_box(case);
        let mut inspector = Inspector {
            state,
            case,
            types: &program.unit().types,
            white_box,
            after_call: 0,
            checks: Vec::new(),
            visited: Vec::new(),
        };
        inspector.results();
        if outcome == Outcome::Returned {
            inspector.inputs();
            inspector.globals();
            inspector.environment();
        }
        let calls =
            state.environment.calls.iter_enumerated().map(|(script, count)| (script, *count));
        let is_function = |(script, _): &(ScriptId, u32)| {
            !matches!(case.scripts[*script].source, Source::Register { .. })
        };
        let printed = &state.environment.streams[1].bytes;
        Observation {
            outcome,
            labels,
            checks: inspector.checks,
            stub_calls: calls.filter(is_function).collect(),
            printed: (printed.len() <= MAX_PRINTED_BYTES).then(|| printed.clone()),
        }
    }
}

/// Whether two observations of one place agree, if need be by making the first approximate.
fn reconcile(expected: &mut Expected, other: &Expected, width: u8) -> bool {
    match (expected, other) {
        (expected, other) if expected == other => true,
        (Expected::Float { bits, approximate }, Expected::Float { bits: other, .. }) => {
            *approximate = true;
            let (a, b) = (float_to_f64(*bits, width), float_to_f64(*other, width));
            (a - b).abs() <= a.abs() * TOLERANCE.powi(if width > 32 { 2 } else { 1 }) / 16.0
        }
        _ => false,
    }
}

/// What a piece of memory held before the calls.
#[derive(Clone, Copy)]
enum Before<'a> {
    /// Nothing: all of it is news.
    Nothing,
    /// The code made it, and its zeros are not worth a check.
    Zeros,
    /// This input object, from this offset on.
    Input(ObjectId, u64),
    Static(&'a [u8]),
}

impl Before<'_> {
    fn advance(self, distance: u64) -> Self {
        match self {
            Self::Input(object, offset) => Self::Input(object, offset + distance),
            Self::Static(bytes) => Self::Static(bytes.get(distance as usize..).unwrap_or_default()),
            other => other,
        }
    }
}

/// A value in memory, and how a test would name it.
#[derive(Clone)]
struct Spot<'a> {
    place: Place,
    ty: TypeId,
    address: u64,
    before: Before<'a>,
    depth: usize,
}

impl<'a> Spot<'a> {
    fn root(root: Root, ty: TypeId, address: u64, before: Before<'a>) -> Self {
        Self { place: Place { root, path: Vec::new() }, ty, address, before, depth: 0 }
    }

    fn inner(&self, step: Step, ty: TypeId, distance: u64) -> Self {
        let mut place = self.place.clone();
        place.path.push(step);
        Self {
            place,
            ty,
            address: self.address + distance,
            before: self.before.advance(distance),
            depth: self.depth,
        }
    }
}

struct Inspector<'a, 'p> {
    state: &'a State<'p>,
    case: &'a TestCase,
    types: &'a Types,
    white_box: bool,
    after_call: u32,
    checks: Vec<Check>,
    visited: Vec<u64>,
}

impl<'a> Inspector<'a, '_> {
    fn results(&mut self) {
        let unit = self.state.program.unit();
        for (position, (call, &address)) in
            (0..).zip(self.case.calls.iter().zip(&self.state.results))
        {
            self.after_call = position;
            let spot = Spot::root(
                Root::Result(position),
                unit.functions[call.function].result,
                address,
                Before::Nothing,
            );
            if position as usize + 1 == self.case.calls.len() {
                self.value(&spot);
            } else if self.types.pointee(spot.ty).is_some() {
                // What it pointed to may have changed since.
                let is_null = self.state.peek(address, 8) == 0;
                self.check(&spot, if is_null { Expected::Null } else { Expected::NotNull });
            } else if self.types.record(spot.ty).is_none() {
                self.value(&spot);
            }
        }
    }

    fn inputs(&mut self) {
        for (id, object) in self.case.objects.iter_enumerated() {
            let address = self.state.inputs[id];
            let ty = &self.types[object.element];
            if matches!(object.form, Form::Value | Form::Content)
                || self.state.memory.object(address).is_none()
            {
                continue;
            }
            // A zero that the code stored in an output looks like no change.
            let is_output = object.count == 1
                && object.form == Form::Growing
                && !ty.is_const
                && ty.size > 1
                && self.is_number(object.element);
            let before = if is_output { Before::Nothing } else { Before::Input(id, 0) };
            self.row(
                &Spot::root(Root::Object(id), object.element, address, before),
                object.element,
                object.count.into(),
            );
        }
    }

    /// A test that reads a static breaks when the code is rearranged, so it does so only if it is
    /// white-box anyway, or has nothing else to check.
    fn globals(&mut self) {
        let program = self.state.program;
        let with_statics = self.white_box || self.checks.is_empty();
        for (id, global) in program.unit().globals.iter_enumerated() {
            let Some(address) = program.address_of_global(id) else { continue };
            if self.types[global.ty].is_const
                || global.is_static && !with_statics
                || global.home == chaski_model::types::Home::SystemHeader
            {
                continue;
            }
            let initial = program.image.memory.bytes(program.image.memory.extent(address));
            let before = match self.case.globals.iter().find(|input| input.0 == id) {
                Some(&(_, value)) => Before::Input(value, 0),
                None if self.state.memory.bytes(self.state.memory.extent(address)) == initial => {
                    continue;
                }
                None => Before::Static(initial),
            };
            self.value(&Spot::root(Root::Global(id), global.ty, address, before));
        }
    }

    fn environment(&mut self) {
        let (environment, unit) = (&self.state.environment, self.state.program.unit());
        let mut add = |root, ty, expected| {
            self.checks.push(Check {
                after_call: self.after_call,
                place: Place { root, path: Vec::new() },
                ty,
                expected,
            });
        };
        for received in environment.received.iter().filter(|received| !received.bytes.is_empty()) {
            let root = Root::StubArgument {
                script: received.script,
                call: received.call,
                position: received.position,
            };
            if let Some(expected) = number(self.state, received.ty, &received.bytes, 0, None) {
                add(root, received.ty, expected);
            }
        }
        for &(script, value) in &environment.written {
            let is_word = |ty: &chaski_model::types::Type| {
                matches!(self.case.scripts[script].source, Source::Register { bytes, .. } if ty.size == u64::from(bytes))
                    && ty.kind == TypeKind::Int { signed: false }
            };
            if let Some(ty) = self.types.types.position(is_word) {
                add(Root::Register(script), ty, Expected::Int(value.into()));
            }
        }
        for stream in environment.streams.iter().filter(|stream| stream.is_written) {
            if let Some(content) = stream.content {
                let bytes = &stream.bytes[..stream.bytes.len().min(MAX_PRINTED_BYTES)];
                add(Root::Stream(content), unit.character, Expected::Bytes(bytes.to_vec()));
            }
        }
    }

    fn is_number(&self, ty: TypeId) -> bool {
        self.types.signedness(ty).is_some() || matches!(self.types[ty].kind, TypeKind::Float { .. })
    }

    fn check(&mut self, spot: &Spot, expected: Expected) {
        self.checks.push(Check {
            after_call: self.after_call,
            place: spot.place.clone(),
            ty: spot.ty,
            expected,
        });
    }

    /// The `size` bytes that a spot held before, if it had any.
    fn old_bytes(&self, spot: &Spot<'a>, size: usize) -> Option<Vec<u8>> {
        match spot.before {
            Before::Nothing => None,
            Before::Zeros => Some(vec![0; size]),
            Before::Input(object, offset) => self.case.objects[object]
                .bytes
                .get(offset as usize..)?
                .get(..size)
                .map(<[u8]>::to_vec),
            Before::Static(bytes) => bytes.get(..size).map(<[u8]>::to_vec),
        }
    }

    fn value(&mut self, spot: &Spot<'a>) {
        // Some are lost when the two variations are compared.
        if self.checks.len() >= 2 * MAX_CHECKS {
            return;
        }
        if let Some(record) = self.types.record(spot.ty) {
            self.record(spot, record);
        } else if let Some((element, count)) = self.types.elements(spot.ty) {
            self.row(spot, element, count);
        } else if let Some(pointee) = self.types.pointee(spot.ty) {
            self.pointer(spot, pointee);
        } else {
            self.scalar(spot, 0, None);
        }
    }

    fn scalar(&mut self, spot: &Spot<'a>, first_bit: u64, width: Option<u8>) {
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
            && read_bits(memory.undefined(range), first_bit, bits) == 0
            && let Some(expected) = number(self.state, spot.ty, bytes, first_bit, width)
        {
            self.check(spot, expected);
        }
    }

    fn record(&mut self, spot: &Spot<'a>, record: &Record) {
        if !self.white_box && spot.depth > 0 && self.state.program.shapes.is_private(spot.ty) {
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

    fn row(&mut self, spot: &Spot<'a>, element: TypeId, count: u64) {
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
            if self.checks.len() >= 2 * MAX_CHECKS {
                return;
            } else if has_pointers || !is_unchanged() {
                self.value(&inner);
            }
        }
    }

    fn bytes(&mut self, spot: &Spot<'a>, element: TypeId, count: u64) {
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

    fn pointer(&mut self, spot: &Spot<'a>, pointee: TypeId) {
        if self.state.bytes_at(spot.address, 8).is_none() {
            return;
        }
        let address = self.state.peek(spot.address, 8);
        let as_input = self.state.as_input_pointer(address);
        let is_unchanged = match spot.before {
            Before::Input(object, offset) => {
                as_input
                    == Some(
                        self.case.objects[object]
                            .pointer_at(offset as u32)
                            .unwrap_or(Pointer::Null),
                    )
            }
            _ => self.old_bytes(spot, 8).is_some_and(|old| old == address.to_le_bytes()),
        };
        match (as_input, self.state.memory.object(address).map(|slot| slot.region)) {
            _ if is_unchanged => {}
            (Some(Pointer::Null), _) => self.check(spot, Expected::Null),
            (Some(Pointer::Object { object, offset }), _) => {
                self.check(spot, Expected::PointsTo { object, offset })
            }
            // Even reading a dangling pointer is undefined.
            (_, None | Some(Region::Stack)) => {}
            (_, Some(region)) => self.target(spot, pointee, address, region),
        }
    }

    /// Checks what the code made, or what it holds in static memory, through a pointer to it.
    fn target(&mut self, spot: &Spot<'a>, pointee: TypeId, address: u64, region: Region) {
        if matches!(self.types[pointee].kind, TypeKind::Char { .. })
            && let Some(text) = self.text_at(address)
        {
            return self.check(spot, Expected::Text(text));
        }
        self.check(spot, Expected::NotNull);
        let is_whole = self.state.memory.readable(address, self.types[pointee].size).is_some()
            && address.is_multiple_of(self.types[pointee].align.max(1).into());
        if matches!(region, Region::Heap | Region::Data(_))
            && self.types.record(pointee).is_some()
            && is_whole
            && spot.depth < MAX_DEPTH
            && !self.visited.contains(&address)
        {
            self.visited.push(address);
            let inner = spot.inner(Step::Index(0), pointee, 0);
            self.value(&Spot { address, before: Before::Zeros, depth: spot.depth + 1, ..inner });
        }
    }

    fn text_at(&self, address: u64) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() <= MAX_CHECKED_BYTES {
            match self.state.bytes_at(address + text.len() as u64, 1)? {
                [0] => return Some(text),
                byte => text.extend(byte),
            }
        }
        None
    }
}

/// What to expect of an integer or a float, unless it is invalid or holds an address.
fn number(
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
    let is_address = bits == 64 && state.memory.readable(value as u64, 0).is_some() && value != 0;
    let is_invalid = types[ty].kind == TypeKind::Bool && value > 1;
    (!is_address && !is_invalid)
        .then(|| Expected::Int(if is_signed { signed(value, bits) as u128 } else { value }))
}
