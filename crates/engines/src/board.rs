//! What the engines share: the best input so far for each label and fault, and inputs to build on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chaski_exec::{EdgeId, Outcome, Program, Site};
use chaski_model::IndexVec;
use chaski_model::case::TestCase;
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::unit::FunctionId;

/// Spare inputs for a label or a fault, in case a native run rejects the best.
const WITNESSES_KEPT: usize = 3;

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

/// What a task needs to know of the others. It works on a copy, so that its result depends only on
/// what it was given.
#[derive(Clone)]
pub struct Standings {
    pub labels: IndexVec<LabelId, Option<Rank>>,
    /// For a label that is only one of several ways to meet its objectives, the grade at which they
    /// are all met.
    excused: Arc<BTreeMap<LabelId, Grade>>,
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

/// What the solver last made of an edge that no run has taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// It contradicts the path before it.
    Contradiction,
    /// An input was found, but it took another path or broke a precondition.
    Divergence,
    TooHard,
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
    pub unsupported: Vec<(Site, String)>,
}

pub struct Board {
    pub standings: Standings,
    /// Best last.
    pub witnesses: IndexVec<LabelId, Vec<Arc<Witness>>>,
    pub reproducers: BTreeMap<(FaultKind, Site), Vec<Arc<Witness>>>,
    pub is_taken: IndexVec<EdgeId, bool>,
    pub obstacles: BTreeMap<EdgeId, Obstacle>,
    /// What stopped runs at each site, and the function that one of them began in.
    pub unsupported: BTreeMap<Site, (String, FunctionId)>,
    /// The labels that the user's own tests fire.
    pub replayed: BTreeSet<LabelId>,
    examples_offered: usize,
    /// The sets of labels of each objective that has more than one.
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
        let (alternatives, plain): (Vec<_>, Vec<_>) = ways.cloned().partition(|it| it.len() > 1);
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
                faults: BTreeMap::new(),
                examples,
            },
            witnesses: unit.labels.iter().map(|_| Vec::new()).collect(),
            reproducers: BTreeMap::new(),
            is_taken: program.edges().iter().map(|_| false).collect(),
            obstacles: BTreeMap::new(),
            unsupported: BTreeMap::new(),
            examples_offered: 0,
            alternatives,
            is_required,
            replayed: replayed.clone(),
        };
        board.excuse_labels();
        board
    }

    /// Takes in what a search from `entry` found, and gives the labels whose grade improved, each
    /// with the grade that it had.
    pub fn absorb(&mut self, entry: FunctionId, finds: Finds) -> Vec<(LabelId, Option<Grade>)> {
        let mut improved = Vec::new();
        for witness in finds.witnesses {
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
        finds.examples.into_iter().for_each(|example| self.add_example(example));
        finds.edges.into_iter().for_each(|edge| self.is_taken[edge] = true);
        for (edge, obstacle) in finds.obstacles {
            let worst = self.obstacles.entry(edge).or_insert(obstacle);
            *worst = obstacle.max(*worst);
        }
        for (site, what) in finds.unsupported {
            self.unsupported.entry(site).or_insert((what, entry));
        }
        if !improved.is_empty() {
            self.excuse_labels();
        }
        improved
    }

    fn excuse_labels(&mut self) {
        let mut grades: BTreeMap<LabelId, Option<Grade>> = BTreeMap::new();
        for sets in &self.alternatives {
            let grade_of = |label: LabelId| Some(self.standings.labels[label]?.grade);
            let met = sets.iter().filter_map(|set| worst_grade(set, grade_of)).min();
            for label in sets.iter().flatten().filter(|label| !self.is_required[**label]) {
                let worst = grades.entry(*label).or_insert(met);
                *worst = worst.zip(met).map(|(worst, met)| worst.max(met));
            }
        }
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
