//! The operands of a run's comparisons. An input often reaches a comparison unchanged, so putting
//! the other operand in its place passes the check without a solver.

use chaski_exec::input::LeafKind;
use chaski_exec::{Compute, EdgeId, Redirection, Site, Tracer};
use chaski_model::case::{Form, TestCase, read_bits, write_bits};
use chaski_model::scalar::{float_from_f64, float_to_f64, mask, signed};
use rustc_hash::{FxHashMap, FxHashSet};

use super::words::Word;
use super::{Mutator, numbers, pick};
use crate::coverage::{Edges, Seen};
use crate::lab::Lab;

const MAX_PAIRS: usize = 256;
const MAX_REDIRECTIONS: usize = 48;

/// A loop's comparison is logged only the first few times.
const LOGS_PER_EDGE: u8 = 4;

/// Of a long row, only the start is searched for an operand.
const MAX_SEARCHED: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct OperandPair {
    pub found: u64,
    pub wanted: u64,
    pub bits: u8,
    pub is_float: bool,
}

#[derive(Default)]
pub(super) struct Operands {
    /// Those at branches with a way that no run had taken come first.
    pub pairs: Vec<OperandPair>,
    open_pairs: usize,
    pub redirections: Vec<Redirection>,
    pub words: Vec<Word>,
}

struct Logger<'a> {
    edges: &'a Edges,
    seen: &'a Seen,
    last: Option<OperandPair>,
    logs: FxHashMap<(EdgeId, Site), u8>,
    known: FxHashSet<OperandPair>,
    open: Vec<OperandPair>,
    others: Vec<OperandPair>,
    redirections: Vec<Redirection>,
    words: Vec<Word>,
}

impl Logger<'_> {
    fn log(&mut self, pair: OperandPair, is_open: bool) {
        let pairs = if is_open { &mut self.open } else { &mut self.others };
        if pairs.len() < MAX_PAIRS && self.known.insert(pair) {
            pairs.push(pair);
        }
    }

    fn may_log(&mut self, edge: EdgeId, context: Site) -> bool {
        let logs = self.logs.entry((edge, context)).or_default();
        *logs = logs.saturating_add(1);
        *logs <= LOGS_PER_EDGE
    }
}

impl Tracer for Logger<'_> {
    const WANTS_POINTERS: bool = true;

    fn begin(&mut self) {
        self.redirections.clear();
    }

    fn compared(&mut self, _: Site, _: Site, compute: &Compute, (a, b): (u128, u128), _: bool) {
        if (8..=64).contains(&compute.from_bits) && (a | b > 1 || self.last.is_none()) {
            self.last = Some(OperandPair {
                found: a as u64,
                wanted: b as u64,
                bits: compute.from_bits,
                is_float: compute.operator.is_float(),
            });
        }
    }

    fn edge(&mut self, edge: EdgeId, context: Site) {
        if let Some(pair) = self.last.take()
            && self.may_log(edge, context)
        {
            let is_open = self
                .edges
                .sibling(edge)
                .is_some_and(|other| !self.seen.has(self.edges.feature(other, context)));
            self.log(pair, is_open);
            self.log(OperandPair { found: pair.wanted, wanted: pair.found, ..pair }, is_open);
        }
    }

    fn switched(&mut self, first: EdgeId, value: u128, bits: u8, cases: &[u128]) {
        if (8..=64).contains(&bits) && self.may_log(first, Site::MAX) {
            for (position, case) in cases.iter().enumerate() {
                let pair = OperandPair {
                    found: value as u64,
                    wanted: *case as u64,
                    bits,
                    is_float: false,
                };
                self.log(pair, !self.seen.has(first.index() + position));
            }
        }
    }

    fn text_passed(&mut self, text: &[u8], constant: &[u8]) {
        let is_known = |it: &Word| it.found == text && it.wanted == constant;
        if text != constant && self.words.len() < MAX_PAIRS && !self.words.iter().any(is_known) {
            self.words.push(Word { found: text.into(), wanted: constant.into() });
        }
    }

    fn pointers_compared(&mut self, _: Site, redirection: Redirection) {
        if self.redirections.len() < MAX_REDIRECTIONS && !self.redirections.contains(&redirection) {
            self.redirections.push(redirection);
        }
    }
}

impl Operands {
    /// `case` must be complete, so that the run does not change it.
    pub fn of(lab: &mut Lab, case: &TestCase, seen: &Seen, max_steps: u64) -> Self {
        let mut logger = Logger {
            edges: &lab.catalogue.edges,
            seen,
            last: None,
            logs: FxHashMap::default(),
            known: FxHashSet::default(),
            open: Vec::new(),
            others: Vec::new(),
            redirections: Vec::new(),
            words: Vec::new(),
        };
        let mut copy = case.clone();
        lab.desk.spent += 3 * lab.runner.explore(&mut copy, max_steps, &mut logger, &mut ()).work;
        let redirections = if copy == *case { logger.redirections } else { Vec::new() };
        Self {
            open_pairs: logger.open.len(),
            pairs: [logger.open, logger.others].concat(),
            redirections,
            words: logger.words,
        }
    }
}

impl Mutator<'_, '_> {
    /// As `replace_operand`, for a number that was parsed from text.
    fn replace_numeral(&mut self, case: &mut TestCase, pair: OperandPair) -> Option<()> {
        let value = |bits: u64| match pair.is_float {
            true => float_to_f64(bits.into(), pair.bits),
            false => signed(bits.into(), pair.bits) as f64,
        };
        let mut numerals = Vec::new();
        for (id, object) in case.objects.iter_enumerated().filter(|(_, object)| {
            object.form != Form::Value && object.bytes.len() == object.count as usize
        }) {
            let mut start = 0;
            for run in object
                .bytes
                .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
                .take(MAX_SEARCHED as usize)
            {
                let parsed = str::from_utf8(run)
                    .ok()
                    .filter(|_| run[0].is_ascii_digit())
                    .and_then(|text| text.parse::<f64>().ok());
                numerals.extend(
                    (parsed == Some(value(pair.found).abs()))
                        .then_some((id, start..start + run.len())),
                );
                start += run.len();
            }
        }
        let (id, range) = pick(self.rng, &numerals)?.clone();
        let wanted = value(pair.wanted) + [0.0, 0.0, 1.0, -1.0][self.rng.usize(..4)];
        let text = if wanted.abs() < 1e19 { wanted.to_string() } else { format!("{wanted:e}") };
        let (shapes, object) = (self.lab.program.shapes(), &mut case.objects[id]);
        object.bytes.splice(range, text.bytes());
        object.count = object.bytes.len() as u32;
        shapes.adopt_length(case, id);
        Some(())
    }

    /// Finds one operand of a comparison in the input, and puts the other there.
    pub(super) fn replace_operand(&mut self, case: &mut TestCase) -> Option<()> {
        let Operands { pairs, open_pairs, words, .. } = self.operands;
        if !words.is_empty() && self.rng.u8(..4) == 0 && self.replace_word(case).is_some() {
            return Some(());
        }
        let among = if *open_pairs > 0 && self.rng.bool() { *open_pairs } else { pairs.len() };
        let pair = *pick(self.rng, &pairs[..among])?;
        if self.rng.u8(..3) == 0 && self.replace_numeral(case, pair).is_some() {
            return Some(());
        }
        let (mut matches, mut chosen) = (0, None);
        let first = self.rng.usize(..case.objects.len().max(1));
        for id in case.objects.indices().cycle().skip(first).take(case.objects.len()) {
            let object = &case.objects[id];
            for row in self.lab.program.shapes().leaves(object).into_iter().filter(|leaf| {
                matches!(leaf.kind, LeafKind::Int { .. } | LeafKind::Float) && leaf.bits <= 64
            }) {
                let is_float = row.kind == LeafKind::Float;
                // Several bytes of a buffer may have been read as one number.
                let needed = (64 - (pair.found | pair.wanted).leading_zeros())
                    .div_ceil(8)
                    .next_power_of_two();
                let joined = if row.bits == 8
                    && row.count >= needed
                    && signed(pair.wanted.into(), pair.bits) >= 0
                {
                    needed
                } else {
                    1
                };
                let bits = row.bits * joined as u8;
                let found = match (is_float, pair.is_float) {
                    (true, true) => {
                        float_from_f64(float_to_f64(pair.found.into(), pair.bits), bits)
                    }
                    (false, false) => signed(pair.found.into(), pair.bits) as u128 & mask(bits),
                    _ => continue,
                };
                for leaf in
                    (0..(row.count + 1 - joined).min(MAX_SEARCHED)).map(|index| row.at(index))
                {
                    if read_bits(&object.bytes, leaf.bit_offset, bits) == found {
                        matches += 1;
                        chosen = if self.rng.u32(..matches) == 0 {
                            Some((id, leaf, bits))
                        } else {
                            chosen
                        };
                    }
                }
            }
            if matches > 0 && self.rng.bool() {
                break;
            }
        }
        let (id, leaf, bits) = chosen?;
        let wanted = match pair.is_float {
            true => float_from_f64(float_to_f64(pair.wanted.into(), pair.bits), bits),
            false => signed(pair.wanted.into(), pair.bits) as u128,
        };
        let nudge = if bits > 64 { 0 } else { [0, 0, 1, u128::MAX][self.rng.usize(..4)] };
        if bits == leaf.bits {
            numbers::write(&mut case.objects[id], leaf, wanted.wrapping_add(nudge));
        } else {
            let is_big_endian = self.rng.u8(..3) == 0;
            let value = if is_big_endian {
                wanted.swap_bytes() >> (128 - bits)
            } else {
                wanted.wrapping_add(nudge)
            };
            write_bits(&mut case.objects[id].bytes, leaf.bit_offset, bits, value);
        }
        Some(())
    }
}
