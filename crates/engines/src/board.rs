//! What the engines share: the best input so far for each label and fault, and inputs to build on.

mod setbacks;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chaski_exec::{EdgeId, Outcome, Program, Site};
use chaski_model::IndexVec;
use chaski_model::case::TestCase;
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::proof::Proof;
use chaski_model::unit::FunctionId;
use rustc_hash::FxHashSet;

use crate::prove::is_improvable;
pub use setbacks::{Attempts, Obstacle, Sight, Spoiler};

/// Spare inputs for a label or a fault, in case a native run rejects the best.
const WITNESSES_KEPT: usize = 3;

/// The engine sends small ones first, and each costs seconds to try.
const LONG_RUNS_KEPT: usize = 3;

/// A label with a long run counts as reached, but as one for which a better test is wanted.
const LONG_RUN_GRADE: Grade = Grade::WhiteBox;

const EXAMPLES_KEPT: usize = 48;

/// How good a test an input makes, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// It keeps to the public interface.
    Public,
    /// It fills in a struct that the unit has functions to make, or sets a global.
    Invented,
    WhiteBox,
    /// It orders pointers to different objects, so another build may take another path.
    Fragile,
    /// It ends in a fault that any caller can cause.
    DocumentedFault,
    ConditionalFault,
    /// It ends in a fault that says more about the input than about the code, such as a null
    /// argument that is never checked.
    ForcedFault,
}

impl Grade {
    pub fn is_fault(self) -> bool {
        self >= Self::DocumentedFault
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub grade: Grade,
    /// Roughly the length of the written test.
    pub size: u32,
}

impl Rank {
    /// Whether it is worth replacing `other` for.
    pub fn improves_on(self, other: Option<Rank>) -> bool {
        other.is_none_or(|other| {
            self.grade < other.grade || self.grade == other.grade && 4 * self.size < 3 * other.size
        })
    }
}

/// An input, and what the interpreter saw it do.
#[derive(Debug)]
pub struct Witness {
    pub case: TestCase,
    pub outcome: Outcome,
    pub labels: Vec<LabelId>,
    pub rank: Rank,
    pub steps: u64,
}

impl Witness {
    pub fn is_impossible(&self, program: &Program, standings: &Standings) -> bool {
        standings.is_impossible(program, &self.case, &self.outcome, &self.labels)
    }
}

/// What a task needs to know of the others. It works on a copy, so that its result depends only on
/// what it was given.
#[derive(Clone)]
pub struct Standings {
    pub labels: IndexVec<LabelId, Option<Rank>>,
    /// For a label that is only one of several ways to meet its objectives, the grade at which they
    /// are all met. It is the best one if the label, or every way that it is part of, is ruled out.
    /// A label with a long run is here too, since any witness of it is still to be kept.
    excused: Arc<BTreeMap<LabelId, Grade>>,
    /// Of the labels that cannot fire.
    pub proofs: Arc<BTreeMap<LabelId, Proof>>,
    pub faults: BTreeMap<(FaultKind, Site), Rank>,
    /// Inputs that end with a call of each function, for others to start from.
    pub examples: Arc<IndexVec<FunctionId, Arc<Vec<Arc<TestCase>>>>>,
}

impl Standings {
    /// That of the best input that fires the label or makes it needless.
    pub fn grade(&self, label: LabelId) -> Option<Grade> {
        let own = self.labels[label].map(|rank| rank.grade);
        own.into_iter().chain(self.excused.get(&label).copied()).min()
    }

    /// Whether a label still lacks a passing test.
    pub fn is_open(&self, label: LabelId) -> bool {
        self.grade(label).is_none_or(|grade| grade >= Grade::Fragile)
    }

    /// Whether it is worth looking for a proof that a label cannot fire, or for a better one.
    pub fn wants_proof(&self, label: LabelId) -> bool {
        match self.proofs.get(&label) {
            Some(proof) => is_improvable(proof),
            None => self.grade(label).is_none_or(|grade| grade >= Grade::WhiteBox),
        }
    }

    /// Whether a run has fired a label that cannot fire, by starting from a state that no caller can
    /// bring about. Any other run that does so contradicts the proof.
    pub fn is_impossible(
        &self,
        program: &Program,
        case: &TestCase,
        outcome: &Outcome,
        labels: &[LabelId],
    ) -> bool {
        let mut proofs = labels.iter().filter_map(|label| self.proofs.get(label)).peekable();
        proofs.peek().is_some()
            && (!outcome.is_clean()
                || program.shapes().is_white_box(case)
                || proofs.any(|it| !it.assumptions.is_empty()))
    }

    /// How many objectives have an input that meets them.
    pub fn objectives_reached(&self, program: &Program) -> usize {
        let objectives = program.unit().objectives.iter();
        objectives
            .filter(|objective| objective.witness(|label| self.labels[label].is_some()).is_some())
            .count()
    }

    pub fn leads_to_open_label(&self, program: &Program, edge: EdgeId) -> bool {
        program.edges()[edge].labels.iter().any(|label| self.is_open(*label))
    }
}

/// What one task found.
#[derive(Default)]
pub struct Finds {
    pub witnesses: Vec<Arc<Witness>>,
    pub examples: Vec<Arc<TestCase>>,
    /// Inputs for the other engines that work on the same function.
    pub shared: Vec<Arc<TestCase>>,
    pub edges: Vec<EdgeId>,
    pub obstacles: Vec<(EdgeId, Obstacle)>,
    pub sights: FxHashSet<(EdgeId, Sight)>,
    pub unsupported: Vec<(Site, String)>,
    pub spoiled: BTreeMap<LabelId, Spoiler>,
    /// How many runs ran out of steps.
    pub cut_off: u64,
    pub proofs: Vec<(LabelId, Proof)>,
    /// Inputs that run for too long to be interpreted, each with a label that it is meant to fire.
    pub long_runs: Vec<(TestCase, LabelId)>,
    /// Tests of the last search that run for too long to be interpreted.
    pub earlier_long_runs: Vec<TestCase>,
}

pub struct Board {
    pub standings: Standings,
    /// Best last.
    pub witnesses: IndexVec<LabelId, Vec<Arc<Witness>>>,
    pub reproducers: BTreeMap<(FaultKind, Site), Vec<Arc<Witness>>>,
    /// In the order in which they came. Only a native run can tell whether one fires its label.
    pub long_runs: BTreeMap<LabelId, Vec<TestCase>>,
    pub earlier_long_runs: Vec<TestCase>,
    pub is_taken: IndexVec<EdgeId, bool>,
    pub attempts: BTreeMap<EdgeId, Attempts>,
    pub sights: IndexVec<EdgeId, Sight>,
    /// The labels that runs fired before they had a witness. Some have one by now.
    pub spoiled: BTreeMap<LabelId, Spoiler>,
    /// How many runs of each function's search ran out of steps, if any did.
    pub cut_off: BTreeMap<FunctionId, u64>,
    /// What stopped runs at each site, and the function that one of them began in.
    pub unsupported: BTreeMap<Site, (String, FunctionId)>,
    /// The labels that the user's own tests fire.
    pub replayed: BTreeSet<LabelId>,
    examples_offered: usize,
    /// The sets of labels of each objective that has more than one label.
    alternatives: Vec<Vec<Vec<LabelId>>>,
    /// Whether some objective cannot do without the label.
    is_required: IndexVec<LabelId, bool>,
}

impl Board {
    pub fn new(program: &Program, replayed: &BTreeSet<LabelId>) -> Self {
        const UNBEATABLE: Rank = Rank { grade: Grade::Public, size: 0 };
        let unit = program.unit();
        let examples = Arc::new(unit.functions.iter().map(|_| Arc::default()).collect());
        let ways = unit.objectives.iter().map(|objective| &objective.met_by);
        let (alternatives, plain): (Vec<_>, Vec<_>) =
            ways.cloned().partition(|it| it.iter().flatten().count() > 1);
        let mut is_required: IndexVec<LabelId, _> = unit.labels.iter().map(|_| false).collect();
        plain.iter().flatten().flatten().for_each(|label| is_required[*label] = true);
        let mut board = Self {
            standings: Standings {
                labels: unit
                    .labels
                    .indices()
                    .map(|it| replayed.contains(&it).then_some(UNBEATABLE))
                    .collect(),
                excused: Arc::default(),
                proofs: Arc::default(),
                faults: BTreeMap::new(),
                examples,
            },
            witnesses: unit.labels.iter().map(|_| Vec::new()).collect(),
            reproducers: BTreeMap::new(),
            long_runs: BTreeMap::new(),
            earlier_long_runs: Vec::new(),
            is_taken: program.edges().iter().map(|_| false).collect(),
            attempts: BTreeMap::new(),
            sights: program.edges().iter().map(|_| Sight::Unseen).collect(),
            spoiled: BTreeMap::new(),
            cut_off: BTreeMap::new(),
            unsupported: BTreeMap::new(),
            examples_offered: 0,
            alternatives,
            is_required,
            replayed: replayed.clone(),
        };
        board.excuse_labels();
        board
    }

    /// Takes in what a search from `entry` found, and gives the labels whose grade changed, each
    /// with the grade that it had.
    pub fn absorb(
        &mut self,
        program: &Program,
        entry: FunctionId,
        finds: Finds,
    ) -> Vec<(LabelId, Option<Grade>)> {
        let mut improved = self.add_proofs(program, finds.proofs);
        for witness in finds.witnesses {
            if witness.is_impossible(program, &self.standings) {
                continue;
            }
            for &label in &witness.labels {
                let best = &mut self.standings.labels[label];
                if witness.rank.improves_on(*best) {
                    let old = best.replace(witness.rank).map(|rank| rank.grade);
                    improved.extend((old != Some(witness.rank.grade)).then_some((label, old)));
                    keep(&mut self.witnesses[label], &witness);
                }
            }
            if let Outcome::Fault(kind, site) = witness.outcome
                && witness.rank.improves_on(self.standings.faults.get(&(kind, site)).copied())
            {
                self.standings.faults.insert((kind, site), witness.rank);
                keep(self.reproducers.entry((kind, site)).or_default(), &witness);
            }
        }
        for (case, label) in finds.long_runs {
            let runs = self.long_runs.entry(label).or_default();
            improved.extend(runs.is_empty().then(|| (label, self.standings.grade(label))));
            if runs.len() < LONG_RUNS_KEPT && !runs.contains(&case) {
                runs.push(case);
            }
        }
        self.earlier_long_runs.extend(finds.earlier_long_runs);
        finds.examples.into_iter().for_each(|example| self.add_example(example));
        finds.edges.into_iter().for_each(|edge| self.is_taken[edge] = true);
        for (edge, obstacle) in finds.obstacles {
            self.attempts.entry(edge).or_default().count(obstacle);
        }
        for (edge, sight) in finds.sights {
            self.sights[edge] = sight.max(self.sights[edge]);
        }
        for (label, spoiler) in finds.spoiled {
            spoiler.note(label, &mut self.spoiled);
        }
        if finds.cut_off > 0 {
            *self.cut_off.entry(entry).or_default() += finds.cut_off;
        }
        for (site, what) in finds.unsupported {
            self.unsupported.entry(site).or_insert((what, entry));
        }
        if !improved.is_empty() {
            self.excuse_labels();
        }
        improved
    }

    /// Drops the inputs that the proofs show to be impossible. Gives labels as [`Self::absorb`] does.
    pub fn add_proofs(
        &mut self,
        program: &Program,
        mut proofs: Vec<(LabelId, Proof)>,
    ) -> Vec<(LabelId, Option<Grade>)> {
        proofs.retain(|(label, _)| !self.replayed.contains(label));
        let mut changed =
            Vec::from_iter(proofs.iter().map(|(label, _)| (*label, self.standings.grade(*label))));
        if changed.is_empty() {
            return changed;
        }
        let has_fired = proofs.iter().any(|(label, _)| self.standings.labels[*label].is_some());
        Arc::make_mut(&mut self.standings.proofs).extend(proofs);
        for (label, witnesses) in
            self.witnesses.iter_mut_enumerated().filter(|it| has_fired && !it.1.is_empty())
        {
            witnesses.retain(|witness| !witness.is_impossible(program, &self.standings));
            let best = witnesses.last().map(|witness| witness.rank);
            let old = std::mem::replace(&mut self.standings.labels[label], best);
            changed.extend((old != best).then_some((label, old.map(|rank| rank.grade))));
        }
        self.reproducers.retain(|fault, witnesses| {
            witnesses.retain(|witness| !witness.is_impossible(program, &self.standings));
            match witnesses.last() {
                Some(best) => self.standings.faults.insert(*fault, best.rank),
                None => self.standings.faults.remove(fault),
            };
            !witnesses.is_empty()
        });
        self.excuse_labels();
        changed
    }

    fn excuse_labels(&mut self) {
        let mut grades: BTreeMap<LabelId, Option<Grade>> = BTreeMap::new();
        for sets in &self.alternatives {
            let grade_of = |label: LabelId| Some(self.standings.labels[label]?.grade);
            let met = sets.iter().filter_map(|set| worst_grade(set, grade_of)).min();
            for set in sets {
                let is_ruled_out =
                    set.iter().any(|label| self.standings.proofs.contains_key(label));
                let met = if is_ruled_out { Some(Grade::Public) } else { met };
                for label in set.iter().filter(|label| !self.is_required[**label]) {
                    let worst = grades.entry(*label).or_insert(met);
                    *worst = worst.zip(met).map(|(worst, met)| worst.max(met));
                }
            }
        }
        for label in self.long_runs.keys() {
            let grade = grades.entry(*label).or_default();
            *grade = grade.iter().copied().chain([LONG_RUN_GRADE]).min();
        }
        grades.extend(self.standings.proofs.keys().map(|label| (*label, Some(Grade::Public))));
        let excused = grades.into_iter().filter_map(|(label, grade)| Some((label, grade?)));
        self.standings.excused = Arc::new(excused.collect());
    }

    /// The first examples are the simplest, and stay; later ones take turns in the other places.
    fn add_example(&mut self, example: Arc<TestCase>) {
        const PERMANENT: usize = EXAMPLES_KEPT / 4;
        let Some(last) = example.calls.last() else { return };
        let examples =
            Arc::make_mut(&mut Arc::make_mut(&mut self.standings.examples)[last.function]);
        self.examples_offered += 1;
        if examples.len() < EXAMPLES_KEPT {
            examples.push(example);
        } else {
            examples[PERMANENT + self.examples_offered % (EXAMPLES_KEPT - PERMANENT)] = example;
        }
    }
}

/// None if a label has no grade.
pub fn worst_grade(set: &[LabelId], grade_of: impl Fn(LabelId) -> Option<Grade>) -> Option<Grade> {
    set.iter().try_fold(Grade::Public, |worst, label| Some(worst.max(grade_of(*label)?)))
}

fn keep(witnesses: &mut Vec<Arc<Witness>>, best: &Arc<Witness>) {
    if witnesses.len() == WITNESSES_KEPT {
        witnesses.remove(0);
    }
    witnesses.push(Arc::clone(best));
}
