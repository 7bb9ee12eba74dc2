//! Mutation of integers and floats, and the dictionary that it draws on.

use chaski_exec::input::{Leaf, LeafKind};
use chaski_ir::Ty;
use chaski_model::case::{Object, TestCase, read_bits, write_bits};
use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};
use chaski_model::types::TypeKind;
use chaski_model::unit::FunctionId;
use fastrand::Rng;

use super::operands::Operands;
use super::{Mutator, pick, pick_leaf};
use crate::lab::Lab;

const MAX_WORDS: usize = 512;

/// The constants of only the nearest functions are worth trying.
const NEAR_FUNCTIONS: usize = 24;

const SPECIAL_FLOATS: [f64; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    1e8,
    1e-8,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    f64::MAX,
    f64::MIN_POSITIVE,
    5e-324,
    f32::MAX as f64,
    1e-45,
];

/// Constants from the source, and values that runs have compared inputs with.
#[derive(Default)]
pub(super) struct Dictionary {
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
    pub strings: Vec<Vec<u8>>,
    /// The integers that fit a byte, which are most of a parser's.
    pub bytes: Vec<u8>,
}

impl Dictionary {
    pub fn new(lab: &Lab, entry: FunctionId) -> Self {
        let reach = lab.catalogue.reach(entry);
        let mut dictionary = Self {
            strings: reach.strings.iter().take(MAX_WORDS).cloned().collect(),
            ..Self::default()
        };
        let mut rng = Rng::with_seed(0);
        for &id in reach.functions.iter().take(NEAR_FUNCTIONS) {
            let function = &lab.program.module().functions[id];
            for value in function.values.indices() {
                match (function.ty(value), function.bits(value)) {
                    (Ty::Int(width @ 8..=64), Some(bits)) => {
                        dictionary.add_integer(signed(bits, width) as i64, &mut rng)
                    }
                    (Ty::Float(width), Some(bits)) => {
                        add(&mut dictionary.floats, float_to_f64(bits, width), &mut rng)
                    }
                    _ => {}
                }
            }
        }
        dictionary
    }

    fn add_integer(&mut self, value: i64, rng: &mut Rng) {
        add(&mut self.integers, value, rng);
        if let Ok(byte) = u8::try_from(value) {
            add(&mut self.bytes, byte, rng);
        }
    }

    pub fn learn(&mut self, operands: &Operands, rng: &mut Rng) {
        for pair in &operands.pairs {
            if pair.is_float {
                add(&mut self.floats, float_to_f64(pair.wanted.into(), pair.bits), rng);
            } else {
                self.add_integer(signed(pair.wanted.into(), pair.bits) as i64, rng);
            }
        }
    }
}

fn add<T: PartialEq>(words: &mut Vec<T>, word: T, rng: &mut Rng) {
    if words.contains(&word) {
        return;
    }
    match words.len() {
        MAX_WORDS => words[rng.usize(..MAX_WORDS)] = word,
        _ => words.push(word),
    }
}

pub(super) fn read(object: &Object, leaf: Leaf) -> u128 {
    read_bits(&object.bytes, leaf.bit_offset, leaf.bits)
}

/// A number written into a union replaces a pointer that was there.
pub(super) fn write(object: &mut Object, leaf: Leaf, value: u128) {
    if leaf.in_union {
        object.pointers.retain(|(offset, _)| !leaf.meets_pointer_at(*offset));
    }
    write_bits(&mut object.bytes, leaf.bit_offset, leaf.bits, value);
}

impl Mutator<'_, '_> {
    pub(super) fn change_number(&mut self, case: &mut TestCase) -> Option<()> {
        let (id, leaf) = pick_leaf(self.lab, self.rng, case, |leaf| !leaf.is_pointer())?;
        let old = read(&case.objects[id], leaf);
        let mut new = match leaf.kind {
            LeafKind::Bool => u128::from(old == 0),
            _ if self.rng.u8(..12) == 0 => {
                let (other, source) = pick_leaf(self.lab, self.rng, case, |other| {
                    other.kind == leaf.kind && other.bits == leaf.bits
                })?;
                read(&case.objects[other], source)
            }
            LeafKind::Float => self.float(old, leaf.bits),
            _ => self.integer(old, leaf),
        } & mask(leaf.bits);
        // Long buffers make slow runs and poor tests, so most lengths stay short.
        const SHORT: u128 = 300;
        if new > SHORT
            && leaf.kind != LeafKind::Float
            && self.rng.u8(..8) != 0
            && case.objects.iter().any(|object| object.form == chaski_model::case::Form::Sized)
        {
            let is_length = |pair: &chaski_exec::input::Pair| {
                (pair.length.object, pair.length.offset) == (id, leaf.offset())
            };
            if self.lab.program.shapes().pairs(case).iter().any(is_length) {
                new %= 64;
            }
        }
        write(&mut case.objects[id], leaf, new);
        Some(())
    }

    pub(super) fn integer(&mut self, old: u128, leaf: Leaf) -> u128 {
        let (rng, bits) = (&mut *self.rng, leaf.bits);
        if let TypeKind::Enum { enumerators, .. } = &self.lab.program.unit().types[leaf.ty].kind
            && rng.u8(..8) != 0
            && let Some(enumerator) = pick(rng, enumerators)
        {
            return enumerator.value as u128;
        }
        let nudge = [0, 0, 1, u128::MAX][rng.usize(..4)];
        match rng.u8(..16) {
            0..4 => pick(rng, &self.dictionary.integers)
                .map_or(0, |word| *word as u128)
                .wrapping_add(nudge),
            4..7 => rng.u128(..20),
            7..9 => old.wrapping_add_signed(rng.i128(-8..=8)),
            9 => old ^ 1 << rng.u8(..bits),
            10 => rng.i128(-4..0) as u128,
            11 => (1u128 << rng.u8(..bits)).wrapping_add(nudge),
            12 => [0, mask(bits), mask(bits) >> 1, !(mask(bits) >> 1)][rng.usize(..4)],
            13 => [old << 1, old >> 1, old.wrapping_neg()][rng.usize(..3)],
            14 => rng.u128(..) >> (128 - rng.u8(1..=bits)),
            _ => rng.u128(..),
        }
    }

    fn float(&mut self, old: u128, bits: u8) -> u128 {
        let (rng, value) = (&mut *self.rng, float_to_f64(old, bits));
        let scale = |rng: &mut Rng, range| 2f64.powi(rng.i32(range));
        let new = match rng.u8(..14) {
            0..2 => SPECIAL_FLOATS[rng.usize(..SPECIAL_FLOATS.len())],
            2..4 => pick(rng, &self.dictionary.floats).copied().unwrap_or(1.0),
            4 => pick(rng, &self.dictionary.integers).map_or(0.0, |word| *word as f64),
            5..7 => f64::from(rng.i32(-20..=120)),
            7 => -value,
            8 => value * scale(rng, -12..13),
            9 => value + (rng.f64() - 0.5) * scale(rng, -10..12),
            10 => (rng.f64() - 0.5) * scale(rng, -30..64),
            // Code that takes floats apart compares their bits, and most of all the upper ones.
            11 if bits <= 64 => return old ^ 1 << rng.u8(..bits),
            12 if bits <= 64 => {
                let word = pick(rng, &self.dictionary.integers).map_or(0, |word| *word as u128);
                let upper = word.wrapping_add_signed(rng.i128(-1..=1)) << (bits.max(32) - 32);
                return if bits == 64 && rng.bool() { upper | (old & mask(32)) } else { upper };
            }
            _ if bits <= 64 => return rng.u128(..),
            _ => f64::from_bits(rng.u64(..)),
        };
        float_from_f64(new, bits)
    }
}
