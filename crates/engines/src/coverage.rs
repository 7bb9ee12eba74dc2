//! What makes one run different from those before it: the edges that it took, how often, and how
//! near it came to edges that no run has taken.

use chaski_exec::{Compute, EdgeId, Program, Site, Tracer};
use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, float_to_f64, signed};

use crate::lab::Patience;

/// Edges inside the C library count apart for each call into it, in a table of this size.
const LIBRARY_FEATURES: usize = 1 << 13;

/// A comparison decides a branch if it is at most this many operations before it.
const MAX_GAP: Site = 8;

/// The edges of a program, as the tracers need them.
pub struct Edges {
    /// For an edge of a two-way branch, the other one and the branch's site.
    siblings: IndexVec<EdgeId, Option<(EdgeId, Site)>>,
}

impl Edges {
    pub fn of(program: &Program) -> Self {
        let edges = program.edges();
        let mut siblings = IndexVec::from_vec(vec![None; edges.len()]);
        let mut first = EdgeId::new(0);
        for branch in edges.raw.chunk_by(|a, b| a.site == b.site) {
            if let [edge, _] = branch {
                siblings[first] = Some((first + 1, edge.site));
                siblings[first + 1] = Some((first, edge.site));
            }
            first += branch.len();
        }
        Self { siblings }
    }

    pub fn len(&self) -> usize {
        self.siblings.len()
    }

    pub fn sibling(&self, edge: EdgeId) -> Option<EdgeId> {
        self.siblings[edge].map(|(other, _)| other)
    }

    /// An index for an edge as taken in a context.
    #[inline(always)]
    pub fn feature(&self, edge: EdgeId, context: Site) -> usize {
        if context == 0 {
            return edge.index();
        }
        let mixed =
            (edge.raw() ^ context.wrapping_mul(0x9e37_79b1)).wrapping_mul(0x85eb_ca6b) >> 16;
        self.len() + mixed as usize % LIBRARY_FEATURES
    }
}

/// The classes of counts that have been seen for each feature, one bit a class.
#[derive(Clone)]
pub struct Seen {
    /// By runs that made their objects through the unit's own functions.
    built: Vec<u16>,
    /// By any run.
    all: Vec<u16>,
    pub patience: Patience,
}

impl Seen {
    pub fn new(edges: &Edges) -> Self {
        let blank = || vec![0; edges.len() + LIBRARY_FEATURES];
        Self { built: blank(), all: blank(), patience: Patience::default() }
    }

    #[inline(always)]
    pub fn has(&self, feature: usize) -> bool {
        self.all[feature] != 0
    }

    /// An invented state does not hide what a sequence of calls finds, which makes a better test.
    pub fn novelty(&self, trace: &Trace, is_invented: bool) -> Novelty {
        let known = if is_invented { &self.all } else { &self.built };
        let novelties = trace.classes().map(|(feature, class)| match known[feature] {
            0 => Novelty::Edge,
            classes if classes & class == 0 => Novelty::Count,
            _ => Novelty::None,
        });
        novelties.max().unwrap_or(Novelty::None)
    }

    pub fn add(&mut self, trace: &Trace, is_invented: bool) {
        for (feature, class) in trace.classes() {
            self.all[feature] |= class;
            self.built[feature] |= if is_invented { 0 } else { class };
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    None,
    /// An edge was taken a new number of times.
    Count,
    Edge,
}

/// How near a run came to an edge that it did not take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearMiss {
    pub edge: EdgeId,
    /// How far apart the operands were.
    pub distance: f64,
    /// For a test of equality, in how many bits they differed; otherwise 0.
    pub differing_bits: u32,
}

/// The record of one run.
pub struct Trace {
    first_library_feature: usize,
    counts: Vec<u8>,
    touched: Vec<u32>,
    pub path_hash: u64,
    pub near_misses: Vec<NearMiss>,
    /// For each edge, its position in `near_misses` plus one.
    miss_positions: IndexVec<EdgeId, u32>,
    last_comparison: Comparison,
}

#[derive(Clone, Copy)]
struct Comparison {
    site: Site,
    operator: Operator,
    bits: u8,
    operands: (u64, u64),
}

impl Comparison {
    fn distance(&self) -> f64 {
        let (a, b) = self.operands;
        let [signed_a, signed_b] = [a, b].map(|operand| signed(operand.into(), self.bits) as i64);
        let half = (1u64 << (self.bits - 1)) as f64;
        let gap = match self.operator {
            Operator::FloatCompare(_) => {
                float_to_f64(a.into(), self.bits) - float_to_f64(b.into(), self.bits)
            }
            Operator::UnsignedLess | Operator::UnsignedLessOrEqual => a.abs_diff(b) as f64,
            Operator::UnsignedAddOverflows => a as f64 + b as f64 - 2.0 * half,
            Operator::UnsignedMulOverflows => a as f64 * b as f64 - 2.0 * half,
            Operator::SignedAddOverflows => (signed_a as f64 + signed_b as f64).abs() - half,
            Operator::SignedSubOverflows => (signed_a as f64 - signed_b as f64).abs() - half,
            Operator::SignedMulOverflows => (signed_a as f64 * signed_b as f64).abs() - half,
            _ => signed_a.abs_diff(signed_b) as f64,
        };
        if gap.is_nan() { f64::INFINITY } else { gap.abs() }
    }
}

impl Trace {
    pub fn new(edges: &Edges) -> Self {
        Self {
            first_library_feature: edges.len(),
            counts: vec![0; edges.len() + LIBRARY_FEATURES],
            touched: Vec::new(),
            path_hash: 0,
            near_misses: Vec::new(),
            miss_positions: IndexVec::from_vec(vec![0; edges.len()]),
            last_comparison: Comparison {
                site: 0,
                operator: Operator::Equal,
                bits: 1,
                operands: (0, 0),
            },
        }
    }

    /// The edges outside the library that were taken.
    pub fn edges(&self) -> impl Iterator<Item = EdgeId> + '_ {
        self.touched
            .iter()
            .filter(|feature| (**feature as usize) < self.first_library_feature)
            .map(|edge| EdgeId::from_raw(*edge))
    }

    pub fn took(&self, feature: usize) -> bool {
        self.counts[feature] != 0
    }

    pub fn near_miss(&self, edge: EdgeId) -> Option<&NearMiss> {
        self.near_misses.get((self.miss_positions[edge] as usize).checked_sub(1)?)
    }

    /// Each feature with the class of its count. In the library every small count is a class, since
    /// each is one more character of a string that matched.
    fn classes(&self) -> impl Iterator<Item = (usize, u16)> + '_ {
        self.touched.iter().map(|&feature| {
            let (feature, count) = (feature as usize, u32::from(self.counts[feature as usize]));
            let exact_up_to = if feature < self.first_library_feature { 3 } else { 11 };
            let class = if count <= exact_up_to {
                count - 1
            } else {
                exact_up_to + count.ilog2() - (exact_up_to + 1).ilog2()
            };
            (feature, 1 << class)
        })
    }

    fn miss(&mut self, miss: NearMiss) {
        match self.miss_positions[miss.edge].checked_sub(1) {
            Some(position) => {
                let best = &mut self.near_misses[position as usize];
                best.distance = best.distance.min(miss.distance);
                best.differing_bits = best.differing_bits.min(miss.differing_bits);
            }
            None => {
                self.near_misses.push(miss);
                self.miss_positions[miss.edge] = self.near_misses.len() as u32;
            }
        }
    }
}

/// Writes a [`Trace`].
pub struct Recorder<'a> {
    pub trace: &'a mut Trace,
    pub edges: &'a Edges,
    pub seen: &'a Seen,
}

impl Tracer for Recorder<'_> {
    fn begin(&mut self) {
        let trace = &mut *self.trace;
        for feature in trace.touched.drain(..) {
            trace.counts[feature as usize] = 0;
        }
        for miss in trace.near_misses.drain(..) {
            trace.miss_positions[miss.edge] = 0;
        }
        trace.path_hash = 0;
        trace.last_comparison.site = 0;
    }

    #[inline(always)]
    fn edge(&mut self, edge: EdgeId, context: Site) {
        let trace = &mut *self.trace;
        let feature = self.edges.feature(edge, context);
        let count = &mut trace.counts[feature];
        if *count == 0 {
            trace.touched.push(feature as u32);
        }
        *count = count.saturating_add(1);
        trace.path_hash = (trace.path_hash.rotate_left(5) ^ u64::from(edge.raw() + 1))
            .wrapping_mul(0x517c_c1b7_2722_0a95);
        if let (0, Some((other, site))) = (context, self.edges.siblings[edge])
            && !self.seen.has(other.index())
            && site.wrapping_sub(trace.last_comparison.site) <= MAX_GAP
        {
            let comparison = trace.last_comparison;
            let is_equality = matches!(comparison.operator, Operator::Equal | Operator::NotEqual);
            let differing_bits = if is_equality {
                (comparison.operands.0 ^ comparison.operands.1).count_ones()
            } else {
                0
            };
            trace.miss(NearMiss { edge: other, distance: comparison.distance(), differing_bits });
        }
    }

    #[inline(always)]
    fn compared(&mut self, site: Site, _: Site, compute: &Compute, (a, b): (u128, u128), _: bool) {
        let last = &mut self.trace.last_comparison;
        // `!!x` and its like only pass on the comparison before them.
        if a | b <= 1 && site.wrapping_sub(last.site) <= 2 {
            last.site = site;
        } else if compute.from_bits <= 64 {
            *last = Comparison {
                site,
                operator: compute.operator,
                bits: compute.from_bits,
                operands: (a as u64, b as u64),
            };
        } else if compute.operator.is_float() {
            let narrow = |value| float_to_f64(value, compute.from_bits).to_bits();
            *last = Comparison {
                site,
                operator: compute.operator,
                bits: 64,
                operands: (narrow(a), narrow(b)),
            };
        }
    }
}
