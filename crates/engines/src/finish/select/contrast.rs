//! Prefers tests in which a comparison's boundary shows in the result.
//!
//! `mode == 5 && trim < 0` meets its boundaries with `mode` at 4 whatever `trim` is, but only a
//! negative `trim` lets a test notice `mode <= 5`. A test *shows* a label of a comparison if changing
//! one number by one loses the label, turns the comparison and changes the result.

mod options;
mod runs;
mod tables;
mod variables;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use chaski_exec::input::{Leaf, LeafKind, compact};
use chaski_exec::{Outcome, Program, Runner, Variation};
use chaski_model::IndexVec;
use chaski_model::case::{Form, ObjectId, Pointer, TestCase, read_bits, write_bits};
use chaski_model::objective::{LabelId, Objective};
use chaski_model::scalar::mask;
use chaski_model::test::Ending;
use chaski_model::types::TypeKind;

use self::runs::{Run, Trials};
use super::{Candidate, Choice};
use crate::board::{Grade, Rank, Witness};
use crate::lab::QUICK_STEPS;

/// How many numbers of one test are varied.
const MAX_NUMBERS: usize = 12;

#[derive(Clone, Copy)]
enum Role<'p> {
    Comparison(&'p Objective),
    /// It looks at some other operands, and says nothing about the path.
    Operands,
    Path,
}

/// What an input that returned did.
struct Sample {
    case: TestCase,
    /// In the order in which they fired.
    labels: Vec<LabelId>,
    reply: u64,
    steps: u64,
}

pub(super) struct Contrasts<'p> {
    program: &'p Program,
    runner: Runner<'p>,
    roles: IndexVec<LabelId, Role<'p>>,
    has_boundaries: bool,
}

/// The runs of a program that are worth keeping for the words of their command lines.
pub(super) fn users_of_words(program: &Program, suite: &[Candidate]) -> HashSet<TestCase> {
    tables::users(program, suite).into_iter().chain(options::counterparts_in(suite)).collect()
}

impl<'p> Contrasts<'p> {
    /// `None` unless the boundaries of some comparison are asked for, or the unit is a program.
    pub fn new(program: &'p Program) -> Option<Self> {
        let unit = program.unit();
        let mut roles: IndexVec<LabelId, _> = unit.labels.iter().map(|_| Role::Operands).collect();
        for objective in &unit.objectives {
            let role = match objective.criterion.as_str() {
                "boundary" | "wm-ror" => Role::Comparison(objective),
                "wm-abs" | "wm-aor" | "wm-cor" => continue,
                _ => Role::Path,
            };
            objective.met_by.iter().flatten().for_each(|label| roles[*label] = role);
        }
        let has_boundaries = roles.iter().any(|role| matches!(role, Role::Comparison(_)));
        (has_boundaries || program.main().is_some()).then(|| Self {
            program,
            runner: Runner::new(program),
            roles,
            has_boundaries,
        })
    }

    pub fn shown_by(&mut self, candidate: &Candidate) -> BTreeSet<LabelId> {
        let mut trials = Trials::new(self.program, &mut self.runner);
        let shown = trials
            .run_of(candidate)
            .map(|run| &options::shown(&mut trials, &run) | &variables::shown(&mut trials, &run));
        let shown = shown.or_else(|| self.sample_of(candidate).map(|sample| self.shown(&sample)));
        shown.into_iter().flatten().filter(|label| candidate.test.labels.contains(label)).collect()
    }

    /// Neighbours of the tests that show what neither they nor a replayed suite do.
    pub fn choose(&mut self, suite: &[Candidate], replayed: &BTreeSet<LabelId>) -> Vec<Choice> {
        let mut pending: Vec<(Rank, Sample)> =
            suite.iter().filter_map(|it| Some((it.witness.rank, self.sample_of(it)?))).collect();
        pending.sort_by_key(|(rank, _)| std::cmp::Reverse(*rank));
        let mut known = replayed.clone();
        pending.iter().for_each(|(_, sample)| known.extend(self.shown(sample)));
        let mut choices = Vec::new();
        while let Some((rank, parent)) = pending.pop() {
            for neighbour in self.neighbours(&parent) {
                if self.parting(&neighbour, &parent).iter().all(|label| known.contains(label)) {
                    continue;
                }
                let shown = self.shown(&neighbour);
                if shown.is_subset(&known) {
                    continue;
                }
                known.extend(shown);
                let (case, labels) = (neighbour.case.clone(), neighbour.labels.clone());
                let (outcome, steps) = (Outcome::Returned, neighbour.steps);
                let witness = Arc::new(Witness { case, outcome, labels, rank, steps });
                choices.push(Choice { witness, required: Vec::new(), is_reproducer: false });
                pending.push((rank, neighbour));
            }
        }
        for showcases in [options::showcases, variables::showcases, tables::showcases] {
            let mut trials = Trials::new(self.program, &mut self.runner);
            let runs = trials.runs_of(suite);
            for choice in showcases(&mut trials, &runs).into_iter().map(Run::into_choice) {
                let mut earlier = (suite.iter().map(|it| &it.test.case))
                    .chain(choices.iter().map(|it| &it.witness.case));
                if earlier.all(|case| *case != choice.witness.case) {
                    choices.push(choice);
                }
            }
        }
        choices
    }

    fn shown(&mut self, sample: &Sample) -> BTreeSet<LabelId> {
        self.neighbours(sample).iter().flat_map(|other| self.parting(sample, other)).collect()
    }

    /// The labels that only `own` fires at the last comparison before the two paths part.
    fn parting(&self, own: &Sample, other: &Sample) -> Vec<LabelId> {
        let theirs = BTreeSet::from_iter(&other.labels);
        let news = own.labels.iter().filter(|label| !theirs.contains(label));
        let before_parting = news.take_while(|label| !matches!(self.roles[**label], Role::Path));
        let places = Vec::from_iter(before_parting.filter_map(|label| match self.roles[*label] {
            Role::Comparison(objective) => Some((*label, &objective.location)),
            _ => None,
        }));
        let last = places.last().map(|(_, place)| *place);
        places.iter().filter(|(_, place)| Some(*place) == last).map(|(label, _)| *label).collect()
    }

    fn sample_of(&mut self, Candidate { test, witness, .. }: &Candidate) -> Option<Sample> {
        let is_sound = test.ending == Ending::Returns && witness.rank.grade < Grade::Fragile;
        (is_sound && self.has_boundaries).then(|| self.sample(test.case.clone()))?
    }

    fn sample(&mut self, case: TestCase) -> Option<Sample> {
        let run = self.runner.replay(&case, QUICK_STEPS, Variation::Usual);
        (run.outcome == Outcome::Returned && !run.depends_on_addresses).then(|| Sample {
            labels: self.runner.labels().to_vec(),
            reply: self.runner.reply_digest(&case),
            steps: run.steps,
            case,
        })
    }

    /// The inputs that differ by one in one number, and have another result.
    fn neighbours(&mut self, sample: &Sample) -> Vec<Sample> {
        let shapes = self.program.shapes();
        let mut neighbours = Vec::new();
        for (id, leaf) in self.numbers(&sample.case) {
            for step in [-1, 1] {
                let mut case = sample.case.clone();
                let bytes = &mut case.objects[id].bytes;
                let value = read_bits(bytes, leaf.bit_offset, leaf.bits).wrapping_add_signed(step);
                write_bits(bytes, leaf.bit_offset, leaf.bits, value & mask(leaf.bits));
                shapes.normalise(&mut case);
                if shapes.is_well_formed(&case) && self.complete(&mut case) {
                    neighbours.extend(self.sample(case).filter(|it| it.reply != sample.reply));
                }
            }
        }
        neighbours
    }

    /// Adds the stubs that a new path calls, so that the test checks those calls. Tells whether
    /// that was all it took: anything more could make a worse kind of test.
    fn complete(&mut self, case: &mut TestCase) -> bool {
        let (shapes, unit) = (self.program.shapes(), self.program.unit());
        let inventions = |case: &TestCase| {
            let pointers = case.objects.iter().flat_map(|object| &object.pointers);
            let globals = case.globals.iter().filter(|(id, _)| unit.globals[*id].is_defined);
            let targets = pointers.filter(|(_, pointer)| *pointer != Pointer::Null);
            (targets.count(), globals.count(), shapes.is_white_box(case))
        };
        let before = inventions(case);
        if self.runner.explore(case, QUICK_STEPS, &mut (), &mut ()).outcome != Outcome::Returned {
            return false;
        }
        compact(case);
        inventions(case) == before && shapes.is_well_formed(case)
    }

    /// Shrinking has left zeros where a value does not matter, so the others go first.
    fn numbers(&self, case: &TestCase) -> Vec<(ObjectId, Leaf)> {
        let (shapes, types) = (self.program.shapes(), &self.program.unit().types);
        let is_number = |row: &Leaf| {
            matches!(row.kind, LeafKind::Int { .. })
                && !row.in_union
                && !matches!(types[row.ty].kind, TypeKind::Enum { .. })
        };
        let objects = case.objects.iter_enumerated().filter(|(_, it)| it.form != Form::Text);
        let numbers = objects.flat_map(|(id, object)| {
            let rows = shapes.leaves(object).into_iter().filter(is_number);
            rows.flat_map(move |row| (0..row.count).map(move |index| (id, row.at(index))))
        });
        let (zeros, others): (Vec<_>, Vec<_>) = numbers.partition(|(id, leaf)| {
            read_bits(&case.objects[*id].bytes, leaf.bit_offset, leaf.bits) == 0
        });
        others.into_iter().chain(zeros).take(MAX_NUMBERS).collect()
    }
}
