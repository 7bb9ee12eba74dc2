//! Descent on branch distance, for what a solver cannot see into: floats, the maths library and
//! non-linear arithmetic. For each edge that no run has taken, the nearest input is kept and moved.

use std::sync::Arc;

use chaski_exec::input::{Leaf, LeafKind};
use chaski_exec::{EdgeId, Outcome};
use chaski_model::case::{ObjectId, TestCase};
use chaski_model::scalar::{float_from_f64, float_to_f64, signed};
use rustc_hash::FxHashMap;

use super::operands::Operands;
use super::{Fuzzer, numbers, pick_leaf};
use crate::coverage::Trace;
use crate::lab::{Lab, MAX_STEPS};

/// How many scalars are probed in one descent, and how many moves each may make.
const PROBES: usize = 6;
const MOVES: usize = 24;

struct Target {
    edge: EdgeId,
    distance: f64,
    nearest: Arc<TestCase>,
    /// The value profile: the input whose operands agreed in the most bits.
    differing_bits: u32,
    most_alike: Arc<TestCase>,
    /// The steps that a run of either may take.
    steps: u64,
    /// The work spent on it since it last came nearer.
    spent: u64,
}

#[derive(Default)]
pub(super) struct Targets {
    targets: Vec<Target>,
    positions: FxHashMap<EdgeId, usize>,
}

impl Targets {
    pub fn update(&mut self, trace: &Trace, case: &TestCase, steps: u64) {
        let mut copy = None;
        let mut kept = || Arc::clone(copy.get_or_insert_with(|| Arc::new(case.clone())));
        for miss in &trace.near_misses {
            let Some(&position) = self.positions.get(&miss.edge) else {
                self.positions.insert(miss.edge, self.targets.len());
                let (distance, differing_bits) = (miss.distance, miss.differing_bits);
                self.targets.push(Target {
                    edge: miss.edge,
                    distance,
                    nearest: kept(),
                    differing_bits,
                    most_alike: kept(),
                    steps,
                    spent: 0,
                });
                continue;
            };
            let target = &mut self.targets[position];
            if miss.distance < target.distance {
                (target.distance, target.nearest, target.steps) = (miss.distance, kept(), steps);
                target.spent -= target.spent / 4;
            }
            if miss.differing_bits < target.differing_bits {
                (target.differing_bits, target.most_alike) = (miss.differing_bits, kept());
            }
        }
    }
}

/// One scalar of an input, as a coordinate to move along.
struct Axis {
    object: ObjectId,
    leaf: Leaf,
}

impl Axis {
    fn value(&self, case: &TestCase) -> f64 {
        let bits = numbers::read(&case.objects[self.object], self.leaf);
        match self.leaf.kind {
            LeafKind::Float => float_to_f64(bits, self.leaf.bits),
            LeafKind::Int { signed: true } => signed(bits, self.leaf.bits) as f64,
            _ => bits as f64,
        }
    }

    /// Gives `None` if the move is too small to change anything.
    fn moved(&self, case: &TestCase, step: f64) -> Option<TestCase> {
        let object = case
            .objects
            .get(self.object)
            .filter(|object| object.bytes.len() >= self.leaf.bytes().end as usize)?;
        let old = numbers::read(object, self.leaf);
        let new = match self.leaf.kind {
            LeafKind::Float => float_from_f64(self.value(case) + step, self.leaf.bits),
            _ => old.wrapping_add_signed(step.round() as i128),
        };
        let mut case = (new != old && step.is_finite()).then(|| case.clone())?;
        numbers::write(&mut case.objects[self.object], self.leaf, new);
        Some(case)
    }
}

impl Fuzzer {
    /// Works on the target that has had the least effort. Gives `None` if there is none.
    pub(super) fn descend(&mut self, lab: &mut Lab) -> Option<()> {
        let open = self
            .targets
            .targets
            .iter()
            .enumerate()
            .filter(|(_, target)| !self.seen.has(target.edge.index()));
        let load = |target: &Target| {
            (target.spent + 1)
                * if lab.standings.leads_to_open_label(lab.program, target.edge) { 1 } else { 8 }
        };
        let (position, target) = open.min_by_key(|(_, target)| load(target))?;
        let (edge, steps, before) = (target.edge, target.steps, lab.desk.spent);
        match self.rng.u8(..4) {
            // Mutants of the nearest input get off plateaus, and out of local minima.
            choice @ (0 | 1) => {
                let parent =
                    Arc::clone(if choice == 0 { &target.most_alike } else { &target.nearest });
                let operands = Operands::of(lab, &parent, &self.seen, steps);
                self.mutate(lab, &parent, &operands, steps, 0);
            }
            choice => {
                let (mut case, mut distance) = ((*target.nearest).clone(), target.distance);
                if choice == 2 && self.rng.bool() {
                    // A jump along one axis, and then the others make up for it.
                    distance = f64::INFINITY;
                }
                for _ in 0..PROBES {
                    if self.seen.has(edge.index()) || !lab.desk.has_allowance() {
                        break;
                    }
                    self.move_along_an_axis(
                        lab,
                        edge,
                        (&mut case, &mut distance),
                        (16 * steps).min(MAX_STEPS),
                    );
                }
            }
        }
        self.targets.targets[position].spent += lab.desk.spent - before + 1;
        Some(())
    }

    /// Probes one scalar, and then goes to where the line through the last two distances meets zero.
    fn move_along_an_axis(
        &mut self,
        lab: &mut Lab,
        edge: EdgeId,
        (case, distance): (&mut TestCase, &mut f64),
        max_steps: u64,
    ) -> Option<()> {
        let (object, leaf) = pick_leaf(lab, &mut self.rng, case, |leaf| {
            matches!(leaf.kind, LeafKind::Int { .. } | LeafKind::Float)
        })?;
        let axis = Axis { object, leaf };
        let size = match leaf.kind {
            LeafKind::Float => {
                axis.value(case).abs().max(f64::from(self.rng.bool())).max(f64::MIN_POSITIVE)
                    * 2f64.powi(self.rng.i32(-16..3))
            }
            _ => 2f64.powi(self.rng.i32(-3..8).max(0)),
        };
        let mut step = if self.rng.bool() { size } else { -size };
        let mut failures = 0;
        for _ in 0..MOVES {
            let mut moved = axis.moved(case, step)?;
            lab.program.shapes().normalise(&mut moved);
            // Keeping an input renumbers its objects, so the run gets a copy.
            let trial = self.try_case(lab, &mut moved.clone(), max_steps);
            let miss = lab.trace.near_miss(edge).filter(|_| trial.run.outcome != Outcome::Invalid);
            let reached = miss.map_or(f64::INFINITY, |miss| miss.distance);
            let to_zero = step * reached / (*distance - reached);
            if self.seen.has(edge.index()) || !lab.desk.has_allowance() {
                break;
            } else if reached == *distance && reached.is_finite() {
                // A plateau may end further on, but most mean that this scalar does not matter.
                (failures == 0 && self.rng.bool()).then_some(())?;
                step *= 16.0;
            } else if distance.is_infinite() && reached.is_finite() {
                (*case, *distance) = (moved, reached);
                break;
            } else if reached < *distance {
                (*case, *distance) = (moved, reached);
                // A strict comparison needs a little more than zero.
                step = if to_zero.abs() < size / 2.0 && leaf.kind != LeafKind::Float {
                    step.signum()
                } else {
                    to_zero * 1.0000001
                };
            } else if failures >= 4 {
                break;
            } else {
                failures += 1;
                step = if failures == 1 { -step } else { step / -3.0 };
            }
        }
        Some(())
    }
}
