//! Invariants of static variables: each holds its initial value, or what some store has put there.

use std::collections::{BTreeMap, BTreeSet};

use chaski_ir::{Contents, Data, DataId, FuncId};
use chaski_model::case::read_bits;
use chaski_solve::domain::Values;
use rustc_hash::FxHashMap;

use super::Fact;
use crate::flow::{Place, Storage, World};

/// A table with more entries in reach counts as arbitrary.
const MAX_ENTRIES: u128 = 4096;

/// All that one instruction may write to one variable.
#[derive(Clone, Copy)]
pub struct Write {
    pub data: DataId,
    pub site: (FuncId, Place),
    pub offset: Values,
    pub bytes: Values,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub enum Content {
    Scalar(Fact),
    Byte(u8),
    Unknown,
}

pub type Writes = BTreeMap<DataId, BTreeMap<(FuncId, Place), Write>>;

/// The offsets from `low` to `high`, `stride` apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Offsets {
    low: i128,
    high: i128,
    stride: u128,
}

#[derive(Default)]
pub struct Statics {
    pub writes: Writes,
    initial: FxHashMap<(DataId, Offsets, u8), Values>,
}

impl Offsets {
    fn of(values: &Values) -> Self {
        let (low, high) = values.unsigned();
        let (stride, residue) = values.congruence();
        let low = if stride > 1 {
            low + (residue % stride + stride - low % stride) % stride
        } else {
            low
        };
        Self { low: low as i128, high: high as i128, stride }
    }
}

impl Write {
    fn includes(&self, other: &Self) -> bool {
        let holds_content = match (self.content, other.content) {
            (Content::Scalar(ours), Content::Scalar(theirs)) => ours.includes(&theirs),
            (Content::Byte(ours), Content::Byte(theirs)) => ours == theirs,
            (ours, _) => matches!(ours, Content::Unknown),
        };
        holds_content && self.offset.includes(&other.offset) && self.bytes.includes(&other.bytes)
    }

    fn combine(&self, other: &Self, combine: impl Fn(&Fact, &Fact) -> Fact) -> Self {
        let content = match (self.content, other.content) {
            (Content::Scalar(ours), Content::Scalar(theirs)) => {
                Content::Scalar(combine(&ours, &theirs))
            }
            (Content::Byte(ours), Content::Byte(theirs)) if ours == theirs => self.content,
            _ => Content::Unknown,
        };
        let both = |ours: Values, theirs: Values| combine(&ours.into(), &theirs.into()).values;
        Self {
            offset: both(self.offset, other.offset),
            bytes: both(self.bytes, other.bytes),
            content,
            ..*self
        }
    }

    /// What it may leave for a read of `width` bits at `read`. `None` if it never touches that.
    fn leaves(&self, read: Offsets, width: u8) -> Option<Fact> {
        let (own, wanted) = (Offsets::of(&self.offset), i128::from(width.div_ceil(8)));
        let most = self.bytes.unsigned().1 as i128;
        if read.low >= own.high + most || own.low >= read.high + wanted {
            return None;
        }
        let (stride, distance) = (gcd(own.stride, read.stride) as i128, read.low - own.low);
        let can_be = |apart: &i128| {
            if stride == 0 { *apart == distance } else { (apart - distance) % stride == 0 }
        };
        match self.content {
            Content::Scalar(fact) => match Vec::from_iter((1 - wanted..most).filter(can_be))[..] {
                [] => None,
                [0] if fact.values.width() == width => Some(fact),
                _ => Some(Fact::any(width)),
            },
            Content::Byte(byte)
                if own.high <= read.low
                    && read.high + wanted <= own.low + self.bytes.unsigned().0 as i128 =>
            {
                Some(Values::exactly(read_bits(&[byte; 16], 0, width), width).into())
            }
            _ => Some(Fact::any(width)),
        }
    }
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub fn add_write(writes: &mut Writes, write: &Write) {
    let known = writes.entry(write.data).or_default().entry(write.site).or_insert(*write);
    *known = known.combine(write, Fact::join);
}

impl Statics {
    pub fn read(&mut self, world: &World, id: DataId, offset: &Values, width: u8) -> Fact {
        let (data, offsets) = (&world.module.data[id], Offsets::of(offset));
        let is_inside = offsets.high + i128::from(width.div_ceil(8)) <= data.size.into();
        if !is_inside || !matches!(world.storage[id], Storage::Constant | Storage::Private) {
            return Fact::any(width);
        }
        let initial = self.initial.entry((id, offsets, width)).or_insert_with(|| {
            initial(data, offsets, width, world.module.pointer_size.bytes())
                .unwrap_or(Values::any(width))
        });
        let writes = self.writes.get(&id).into_iter().flat_map(BTreeMap::values);
        writes
            .filter_map(|write| write.leaves(offsets, width))
            .fold((*initial).into(), |all, fact| fact.join(&all))
    }

    /// Takes in what a round of analysis has found, and gives the variables that may now hold more.
    pub fn widen<'t>(
        &mut self,
        found: &Writes,
        thresholds: impl Fn(FuncId) -> &'t [i128],
    ) -> BTreeSet<DataId> {
        let mut grown = BTreeSet::new();
        for write in found.values().flat_map(BTreeMap::values) {
            let writes = self.writes.entry(write.data).or_default();
            let known = writes.get(&write.site);
            if known.is_none_or(|known| !known.includes(write)) {
                let widen =
                    |ours: &Fact, theirs: &Fact| ours.widen(theirs, thresholds(write.site.0));
                writes
                    .insert(write.site, known.map_or(*write, |known| known.combine(write, widen)));
                grown.insert(write.data);
            }
        }
        grown
    }

    /// Replaces invariants that hold with the writes found under them, and gives what that changes.
    pub fn narrow(&mut self, found: Writes) -> BTreeSet<DataId> {
        let is_kept = |write: &&Write| {
            found
                .get(&write.data)
                .and_then(|it| it.get(&write.site))
                .is_some_and(|it| it.includes(write))
        };
        let lost = self.writes.values().flat_map(BTreeMap::values).filter(|write| !is_kept(write));
        let changed = lost.map(|write| write.data).collect();
        self.writes = found;
        changed
    }
}

fn initial(
    data: &Data,
    Offsets { low, high, stride }: Offsets,
    width: u8,
    pointer_bytes: u64,
) -> Option<Values> {
    let Contents::Defined { bytes, relocations } = &data.contents else { return None };
    let (size, stride) = (i128::from(width.div_ceil(8)), stride.max(1));
    let end = relocations.iter().map(|it| it.0 + pointer_bytes).fold(bytes.len() as u64, u64::max);
    // All is zero past the end, so one entry from there stands for the rest.
    let last = high.min(low.max(end.into()) + stride as i128);
    if (last - low).max(0) as u128 / stride > MAX_ENTRIES {
        return None;
    }
    let mut entries = (low..=last).step_by(usize::try_from(stride).ok()?).map(|offset| {
        let is_address = relocations.iter().any(|it| {
            (offset + 1 - i128::from(pointer_bytes)..offset + size).contains(&it.0.into())
        });
        let image = Vec::from_iter(
            (offset..offset + size).map(|at| bytes.get(at as usize).copied().unwrap_or(0)),
        );
        (!is_address).then(|| Values::exactly(read_bits(&image, 0, width), width))
    });
    let first = entries.next()??;
    entries.try_fold(first, |all, entry| Some(all.join(&entry?)))
}
