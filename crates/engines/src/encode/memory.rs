//! Memory as its history of writes. A read looks back through that for what it may see.

use std::sync::Arc;

use chaski_ir::{DataId, FuncId, Kind, Symbol, Value};
use chaski_model::scalar::Operator;
use chaski_solve::Term;
use chaski_solve::domain::PointsTo;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Encoder, Frame, Point};
use crate::flow::{Effects, Object, Storage};

/// A read looks through at most this many writes and joins, and all reads through so many.
const MAX_DEPTH: u32 = 400;
const MAX_LOOKUPS: usize = 200_000;

/// A read from a larger constant table is only bounded.
const MAX_TABLE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory(usize);

/// An object, with the number of the frame if it is a local, and whether it has escaped.
type Target = (Object, u32, bool);

#[derive(Clone)]
struct Pointer {
    address: Term,
    /// How many are read there: fewer than the width takes, for a narrow pointer.
    bytes: u8,
    targets: Arc<PointsTo<Target>>,
}

#[derive(Clone)]
enum Step {
    Start,
    Write {
        before: Memory,
        to: Pointer,
        size: Term,
        content: Content,
    },
    /// Of a call in the frame with this number, or of a loop there.
    Forget {
        before: Memory,
        effects: Arc<Effects>,
        frame: u32,
    },
    Choice(Term, Memory, Memory),
}

#[derive(Clone)]
enum Content {
    Scalar(Term),
    Byte(Term),
    Copy(Pointer),
    Unknown,
}

#[derive(Default)]
pub struct Memories {
    steps: Vec<Step>,
    reads: FxHashMap<(Memory, Term, u8, u8), Term>,
    symbols: FxHashMap<Symbol, Term>,
    begun: FxHashSet<(u32, Value)>,
}

impl Memories {
    fn push(&mut self, step: Step) -> Memory {
        self.steps.push(step);
        Memory(self.steps.len() - 1)
    }

    pub fn start(&mut self) -> Memory {
        self.push(Step::Start)
    }

    pub fn choose(&mut self, condition: Term, if_true: Memory, if_false: Memory) -> Memory {
        if if_true == if_false {
            if_true
        } else {
            self.push(Step::Choice(condition, if_true, if_false))
        }
    }
}

fn is_touched(effects: &Effects, frame: u32, targets: &PointsTo<Target>) -> bool {
    let is_written = |&(object, owner, is_escaped): &Target| {
        effects.private.contains(&object) && [0, frame].contains(&owner)
            || effects.shared && is_escaped
            || effects.reenters && owner == 0
    };
    effects.shared && targets.may_be_elsewhere() || targets.objects().iter().any(is_written)
}

impl Encoder<'_> {
    /// That of an object, which is anything but null.
    pub(super) fn new_address(&mut self) -> Term {
        let any = self.fresh(self.world.module.pointer_size.bits());
        let any = self.resized(any, 64);
        let (is_null, instead) =
            (self.with_constant(Operator::Equal, any, 0), self.terms.constant(1, 64));
        self.terms.ite(is_null, instead, any)
    }

    pub(super) fn resized(&mut self, term: Term, width: u8) -> Term {
        self.terms.apply(Operator::Resize, width, term, term)
    }

    pub(super) fn bytes_of(&self, frame: &Frame, value: Value) -> u8 {
        frame.body.function.ty(value).bytes(self.world.module.pointer_size)
    }

    pub(super) fn address_of(&mut self, symbol: Symbol) -> Term {
        if let Some(address) = self.memories.symbols.get(&symbol) {
            return *address;
        }
        let address = match self.inputs {
            Some(_) => self.place_of(symbol),
            None if self.world.is_weak(symbol) => self.fresh(64),
            None => self.new_address(),
        };
        *self.memories.symbols.entry(symbol).or_insert(address)
    }

    /// For a pointer into one known object, its offset and the size of that.
    pub(super) fn extent(
        &mut self,
        frame: &Frame,
        pointer: Value,
        address: Term,
    ) -> Option<(Term, u64)> {
        let object = frame.body.points_to[pointer].only()?;
        let base = match object {
            Object::Data(data) => self.address_of(Symbol::Data(data)),
            Object::Local(local) => frame.values[local]?,
        };
        Some((self.binary(Operator::Sub, address, base), self.world.size_of(frame.id, object)?))
    }

    fn pointer(&mut self, frame: &Frame, pointer: Value) -> Pointer {
        let own = &frame.body.points_to[pointer];
        let mut targets =
            if own.may_be_elsewhere() { PointsTo::elsewhere() } else { PointsTo::nothing() };
        for &object in own.objects() {
            targets.add(&PointsTo::object(self.target(frame.id, frame.number, object)));
        }
        Pointer { address: self.term(frame, pointer), bytes: 0, targets: Arc::new(targets) }
    }

    fn target(&self, function: FuncId, frame: u32, object: Object) -> Target {
        let owner = if matches!(object, Object::Local(_)) { frame } else { 0 };
        (object, owner, self.world.is_escaped(function, object))
    }

    /// A test runs in one thread, with no interrupts.
    pub(super) fn is_stable(&self, frame: &Frame, address: Value) -> bool {
        self.inputs.is_some() || self.world.is_stable(frame.id, address)
    }

    pub(super) fn forget(&mut self, frame: &Frame, point: &mut Point, effects: &Effects) {
        if !effects.is_empty() {
            let effects = Arc::new(effects.clone());
            point.memory = self.memories.push(Step::Forget {
                before: point.memory,
                effects,
                frame: frame.number,
            });
        }
    }

    /// A variable is arbitrary at first in any case, but must not keep what an earlier round left.
    pub(super) fn begin_lifetime(&mut self, frame: &Frame, point: &mut Point, address: Value) {
        if !self.memories.begun.insert((frame.number, address)) {
            let effects = Effects::of_write(&frame.body.points_to[address], |it| {
                self.world.is_escaped(frame.id, it)
            });
            self.forget(frame, point, &effects);
        }
    }

    pub(super) fn store(
        &mut self,
        frame: &Frame,
        before: Memory,
        pointer: Value,
        value: Value,
    ) -> Memory {
        let (to, content) =
            (self.pointer(frame, pointer), Content::Scalar(self.term(frame, value)));
        let size = self.terms.constant(self.bytes_of(frame, value).into(), 64);
        self.memories.push(Step::Write { before, to, size, content })
    }

    pub(super) fn write_block(
        &mut self,
        frame: &Frame,
        before: Memory,
        kind: &Kind,
        to: Value,
        size: Term,
    ) -> Memory {
        let content = match *kind {
            Kind::Fill { byte, .. } => Content::Byte(self.term(frame, byte)),
            Kind::Copy { from, .. } if self.is_stable(frame, from) => {
                Content::Copy(self.pointer(frame, from))
            }
            _ => Content::Unknown,
        };
        let to = self.pointer(frame, to);
        self.memories.push(Step::Write { before, to, size, content })
    }

    pub(super) fn load(
        &mut self,
        frame: &Frame,
        memory: Memory,
        pointer: Value,
        result: Value,
    ) -> Term {
        let pointer =
            Pointer { bytes: self.bytes_of(frame, result), ..self.pointer(frame, pointer) };
        self.read(memory, &pointer, frame.body.width(result), MAX_DEPTH)
    }

    fn read(&mut self, mut memory: Memory, from: &Pointer, width: u8, depth: u32) -> Term {
        if let Some((Object::Data(data), ..)) = from.targets.only()
            && self.world.storage[data] == Storage::Constant
            && self.inputs.is_none()
        {
            return self.read_constant(data, from, width);
        }
        loop {
            memory = match &self.memories.steps[memory.0] {
                Step::Write { before, to, .. }
                    if !to.targets.may_meet(&from.targets, |it| it.2) =>
                {
                    *before
                }
                Step::Forget { before, effects, frame }
                    if !is_touched(effects, *frame, &from.targets) =>
                {
                    *before
                }
                _ => break,
            };
        }
        let key = (memory, from.address, width, from.bytes);
        if let Some(known) = self.memories.reads.get(&key) {
            return *known;
        }
        let term = match self.memories.steps[memory.0].clone() {
            _ if depth == 0 || self.memories.reads.len() > MAX_LOOKUPS => self.fresh(width),
            Step::Choice(condition, if_true, if_false) => {
                let [if_true, if_false] =
                    [if_true, if_false].map(|it| self.read(it, from, width, depth - 1));
                self.terms.ite(condition, if_true, if_false)
            }
            Step::Write { before, to, size, content } => {
                self.read_after(before, (&to, size, &content), from, width, depth - 1)
            }
            Step::Start if self.inputs.is_some() => self.initial(from.address, width, from.bytes),
            Step::Start | Step::Forget { .. } => self.fresh(width),
        };
        self.memories.reads.insert(key, term);
        term
    }

    /// A read that lies partly inside a write, and partly outside, gives anything.
    fn read_after(
        &mut self,
        before: Memory,
        (to, size, content): (&Pointer, Term, &Content),
        from: &Pointer,
        width: u8,
        depth: u32,
    ) -> Term {
        use Operator::{Sub, UnsignedLessOrEqual};
        let (wanted, stored) =
            (self.terms.constant(from.bytes.into(), 64), width.min(8 * from.bytes));
        let (offset, lead) = (
            self.binary(Operator::Sub, from.address, to.address),
            self.binary(Operator::Sub, to.address, from.address),
        );
        let apart =
            [(size, offset), (wanted, lead)].map(|(a, b)| self.binary(UnsignedLessOrEqual, a, b));
        let is_apart = self.terms.all(&apart);
        if self.terms.as_constant(is_apart) == Some(1) {
            return self.read(before, from, width, depth);
        }
        let slack = self.binary(Sub, size, wanted);
        let inside =
            [(wanted, size), (offset, slack)].map(|(a, b)| self.binary(UnsignedLessOrEqual, a, b));
        let is_inside = self.terms.all(&inside);
        let written = match content {
            _ if self.terms.as_constant(is_inside) == Some(0) => self.fresh(width),
            Content::Scalar(value) if size == wanted && self.terms.width(*value) == width => *value,
            Content::Scalar(value) if self.terms.width(*value) >= stored => {
                let whole = self.terms.width(*value);
                let offset = self.terms.apply(Operator::Resize, whole, offset, offset);
                let bits = self.with_constant(Operator::Mul, offset, 8);
                let shifted = if whole == stored {
                    *value
                } else {
                    self.binary(Operator::ShiftRightLogical, *value, bits)
                };
                let part = self.resized(shifted, stored);
                self.resized(part, width)
            }
            Content::Byte(byte) => {
                let wide = self.resized(*byte, stored);
                let repeated = self.with_constant(Operator::Mul, wide, u128::MAX / 0xff);
                self.resized(repeated, width)
            }
            Content::Copy(source) => {
                let address = self.binary(Operator::Add, source.address, offset);
                self.read(
                    before,
                    &Pointer { address, bytes: from.bytes, ..source.clone() },
                    width,
                    depth,
                )
            }
            _ => self.fresh(width),
        };
        if self.terms.as_constant(is_inside) == Some(1) {
            return written;
        }
        let (older, mixed) = (self.read(before, from, width, depth), self.fresh(width));
        let otherwise = self.terms.ite(is_apart, older, mixed);
        self.terms.ite(is_inside, written, otherwise)
    }

    fn read_constant(&mut self, id: DataId, from: &Pointer, width: u8) -> Term {
        let &Pointer { address, bytes, .. } = from;
        let key = (Memory(usize::MAX), address, width, bytes);
        if let Some(known) = self.memories.reads.get(&key) {
            return *known;
        }
        let base = self.address_of(Symbol::Data(id));
        let offset = self.binary(Operator::Sub, address, base);
        let offsets = self.offsets(offset, self.world.module.data[id].size, bytes);
        let mut term = self.fresh(width);
        for at in offsets.clone().filter(|_| offsets.len() <= MAX_TABLE).take(MAX_TABLE) {
            if let Some(entry) = self.initialiser(id, at.into(), width, bytes) {
                let is_here = self.with_constant(Operator::Equal, offset, at.into());
                term = self.terms.ite(is_here, entry, term);
            }
        }
        self.memories.reads.insert(key, term);
        term
    }

    /// Those that a term may be, and at which so many `bytes` lie inside `size`.
    pub(super) fn offsets(
        &self,
        offset: Term,
        size: u64,
        bytes: u8,
    ) -> std::iter::StepBy<std::ops::Range<u32>> {
        let ((low, high), (known_bits, residue)) =
            (self.terms.bounds(offset), self.terms.known_low_bits(offset));
        let stride = 1u128 << known_bits.min(31);
        let first = low.saturating_add(residue.wrapping_sub(low) & (stride - 1));
        let end = high.saturating_add(1).min((size + 1).saturating_sub(bytes.into()).into());
        let [first, end] = [first, end].map(|it| it.min(u32::MAX.into()) as u32);
        (first..end).step_by(stride as usize)
    }
}
