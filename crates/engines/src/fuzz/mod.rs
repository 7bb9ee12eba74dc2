//! Fuzzing of typed test cases: cheap runs that settle the easy majority, and what solvers cannot
//! see into.

mod buffers;
mod descent;
mod numbers;
mod objects;
mod operands;
mod process;
mod sequences;
mod shapes;
mod words;

use std::sync::Arc;

use chaski_exec::Outcome;
use chaski_exec::input::{Leaf, compact};
use chaski_model::case::{ObjectId, TestCase};
use chaski_model::unit::FunctionId;
use fastrand::Rng;

use crate::coverage::{Novelty, Seen};
use crate::lab::{Lab, QUICK_STEPS, Trial};
use crate::searcher::{Prospect, Searcher, first_run};

use descent::Targets;
use numbers::Dictionary;
use operands::Operands;
use process::Products;

/// How many mutants of one input are tried in a row.
const BATCH: usize = 24;

const MAX_CORPUS: usize = 3000;

struct Member {
    case: Arc<TestCase>,
    steps: u64,
    max_steps: u64,
    allocations: u32,
    /// What its mutants have cost so far, in steps.
    spent: u64,
    /// How many edges it came near that no run had taken.
    frontier: u32,
    is_clean: bool,
    operands: Option<Arc<Operands>>,
}

pub struct Fuzzer {
    entry: FunctionId,
    rng: Rng,
    seen: Seen,
    corpus: Vec<Member>,
    dictionary: Dictionary,
    products: Products,
    targets: Targets,
}

/// What a mutation may draw on.
struct Mutator<'m, 'a> {
    lab: &'m Lab<'a>,
    entry: FunctionId,
    rng: &'m mut Rng,
    dictionary: &'m Dictionary,
    products: &'m Products,
    operands: &'m Operands,
    /// Another input of the same function.
    donor: &'m TestCase,
    allocations: u32,
}

fn pick<'i, T>(rng: &mut Rng, items: &'i [T]) -> Option<&'i T> {
    items.get(rng.usize(..items.len().max(1)))
}

/// Picks one scalar of a test case. Arrays count for more than one field, but for far less than
/// their length, and those inside structs for less again.
fn pick_leaf(
    lab: &Lab,
    rng: &mut Rng,
    case: &TestCase,
    is_suitable: impl Fn(&Leaf) -> bool,
) -> Option<(ObjectId, Leaf)> {
    const TRIES: usize = 6;
    let size = |object: &chaski_model::case::Object| (object.bytes.len() + 8).ilog2().pow(2) - 6;
    let total: u32 = case.objects.iter().map(size).sum();
    (0..TRIES).find_map(|_| {
        let mut ticket = rng.u32(..total.max(1));
        let id = case.objects.position(|object| {
            ticket.checked_sub(size(object)).map(|rest| ticket = rest).is_none()
        })?;
        let mut leaves = lab.program.shapes().leaves(&case.objects[id]);
        let with_repeats = rng.u8(..4) == 0 || case.objects[id].count > 1;
        leaves.retain(|leaf| (with_repeats || !leaf.is_repeat) && is_suitable(leaf));
        let row = pick(rng, &leaves)?;
        let range = if rng.bool() { row.count } else { row.count.min(16) };
        Some((id, row.at(rng.u32(..range))))
    })
}

impl Mutator<'_, '_> {
    /// Tells whether objects may have become unreachable.
    fn mutate(&mut self, case: &mut TestCase) -> bool {
        const TRIES: usize = 8;
        for _ in 0..TRIES {
            let choice = self.rng.u8(..100);
            let is_program = case.process.is_some();
            // An object of a class has no bytes to change, so calls take a larger share.
            let has_objects = self.lab.program.unit().cxx.is_some() && self.has_objects(case);
            let choice = if has_objects && self.rng.u8(..4) == 0 { 99 } else { choice };
            let changed = match choice {
                91.. if has_objects => self.change_objects(case),
                // A command line has no use for other pointers or calls, and few numbers.
                0..20 | 72..81 | 86.. if is_program => self.change_process(case),
                0..32 => self.change_number(case),
                32..46 => self.replace_operand(case),
                46..72 => self.change_buffer(case),
                72..81 => self.change_pointer(case),
                81..86 => self.change_environment(case),
                86..89 => self.borrow_argument(case),
                _ => self.change_sequence(case),
            };
            if changed.is_some() {
                self.lab.program.shapes().normalise(case);
                return choice >= 72 || is_program;
            }
        }
        false
    }
}

impl Fuzzer {
    pub fn new(lab: &Lab, entry: FunctionId, seed: u64) -> Self {
        Self {
            entry,
            rng: Rng::with_seed(seed),
            seen: Seen::new(&lab.catalogue.edges),
            corpus: Vec::new(),
            dictionary: Dictionary::new(lab, entry),
            products: Products::default(),
            targets: Targets::default(),
        }
    }

    /// Runs an input, and keeps it if it is new or nearer to something new.
    fn try_case(&mut self, lab: &mut Lab, case: &mut TestCase, max_steps: u64) -> Trial {
        let trial = lab.try_case(case, &mut self.seen, max_steps);
        if trial.run.outcome == Outcome::Invalid
            || case.calls.last().is_none_or(|call| call.function != self.entry)
        {
            return trial;
        }
        let has_ended = trial.run.outcome != Outcome::OutOfSteps;
        if trial.novelty == Novelty::Edge || trial.novelty == Novelty::Count && has_ended {
            self.keep(lab, case, &trial);
        }
        if has_ended {
            self.targets.update(&lab.trace, case, trial.steps_to_allow());
        }
        trial
    }

    fn keep(&mut self, lab: &Lab, case: &TestCase, trial: &Trial) {
        if case.process.is_some() {
            lab.runner.products().for_each(|product| self.products.add(product, &mut self.rng));
        }
        let member = Member {
            case: Arc::new(case.clone()),
            steps: trial.run.steps,
            max_steps: trial.steps_to_allow(),
            allocations: if lab.is_from_outside { 0 } else { trial.run.allocations },
            spent: if trial.novelty == Novelty::Edge {
                0
            } else {
                20 * BATCH as u64 * trial.run.steps
            },
            frontier: lab.trace.near_misses.len() as u32,
            is_clean: trial.run.outcome.is_clean(),
            operands: None,
        };
        if self.corpus.len() < MAX_CORPUS {
            self.corpus.push(member);
        } else {
            let replaced = self.rng.usize(..MAX_CORPUS);
            self.corpus[replaced] = member;
        }
    }

    /// Of a few members, the one that has had the least of its share.
    fn choose(&mut self) -> usize {
        let count = self.corpus.len();
        let candidates = [
            self.rng.usize(..count),
            self.rng.usize(..count),
            self.rng.usize(..count),
            count - 1 - self.rng.usize(..count.min(8)),
        ];
        let load = |index: &usize| {
            let member = &self.corpus[*index];
            (member.spent + member.steps) / u64::from(2 + member.frontier.isqrt())
                * if member.is_clean { 1 } else { 3 }
        };
        candidates.into_iter().min_by_key(load).unwrap_or(0)
    }

    /// The comparisons that a member makes. The first time, each pair of pointers is made equal.
    fn operands_of(&mut self, lab: &mut Lab, index: usize) -> Arc<Operands> {
        if let Some(operands) = &self.corpus[index].operands {
            return Arc::clone(operands);
        }
        let (case, max_steps) =
            (Arc::clone(&self.corpus[index].case), self.corpus[index].max_steps);
        let operands = Arc::new(Operands::of(lab, &case, &self.seen, max_steps));
        self.dictionary.learn(&operands, &mut self.rng);
        self.corpus[index].operands = Some(Arc::clone(&operands));
        for mut redirected in shapes::redirected(lab, &case, &operands.redirections) {
            self.try_case(lab, &mut redirected, max_steps);
        }
        operands
    }

    fn mutate_member(&mut self, lab: &mut Lab) {
        let index = self.choose();
        let operands = self.operands_of(lab, index);
        let Member { ref case, max_steps, allocations, .. } = self.corpus[index];
        let (parent, before) = (Arc::clone(case), lab.desk.spent);
        self.mutate(lab, &parent, &operands, max_steps, allocations);
        self.corpus[index].spent += lab.desk.spent - before;
    }

    fn mutate(
        &mut self,
        lab: &mut Lab,
        parent: &TestCase,
        operands: &Operands,
        max_steps: u64,
        allocations: u32,
    ) {
        let donor = Arc::clone(&self.corpus[self.rng.usize(..self.corpus.len())].case);
        let mut case = TestCase::default();
        for _ in 0..BATCH {
            copy_into(&mut case, parent);
            let changes = [1, 1, 1, 2, 2, 3, 4, 8][self.rng.usize(..8)];
            let mut mutator = Mutator {
                lab,
                entry: self.entry,
                rng: &mut self.rng,
                dictionary: &self.dictionary,
                products: &self.products,
                operands,
                donor: &donor,
                allocations,
            };
            let has_garbage =
                (0..changes).fold(false, |has_garbage, _| mutator.mutate(&mut case) | has_garbage);
            // What was read back from a device is stale once the calls that wrote it have changed.
            if has_garbage | (self.rng.u8(..3) == 0 && shapes::forget_outputs(&mut case).is_some())
            {
                compact(&mut case);
            }
            self.try_case(lab, &mut case, max_steps);
            if !lab.desk.has_allowance() {
                break;
            }
        }
    }

    /// Looks for a first input that breaks no precondition.
    fn start(&mut self, lab: &mut Lab) {
        let first = first_run(lab, self.entry);
        let mut case = first.clone();
        let nothing = Operands::default();
        loop {
            let trial = self.try_case(lab, &mut case, QUICK_STEPS);
            if self.corpus.is_empty()
                && trial.run.outcome != Outcome::Invalid
                && case.calls.last().is_some_and(|call| call.function == self.entry)
                && (case.calls.len() == 1 || lab.program.unit().cxx.is_some())
            {
                self.keep(lab, &case, &trial);
            }
            if !self.corpus.is_empty() || !lab.desk.has_allowance() {
                return;
            }
            if self.rng.u8(..4) == 0
                || case.calls.last().is_none_or(|call| call.function != self.entry)
            {
                case = first.clone();
            }
            Mutator {
                lab,
                entry: self.entry,
                rng: &mut self.rng,
                dictionary: &self.dictionary,
                products: &self.products,
                operands: &nothing,
                donor: &first,
                allocations: 0,
            }
            .mutate(&mut case);
            compact(&mut case);
        }
    }
}

/// Clones into buffers that are already there, since a run can be cheaper than their allocation.
fn copy_into(copy: &mut TestCase, case: &TestCase) {
    copy.objects.truncate(case.objects.len());
    let reused = copy.objects.len();
    for (target, source) in copy.objects.iter_mut().zip(&case.objects) {
        (target.element, target.count, target.form, target.on_heap) =
            (source.element, source.count, source.form, source.on_heap);
        target.bytes.clone_from(&source.bytes);
        target.pointers.clone_from(&source.pointers);
    }
    copy.objects.extend(case.objects.raw[reused..].iter().cloned());
    copy.globals.clone_from(&case.globals);
    copy.calls.clone_from(&case.calls);
    copy.scripts.clone_from(&case.scripts);
    copy.failing_allocations.clone_from(&case.failing_allocations);
    copy.standard_input = case.standard_input;
    copy.process.clone_from(&case.process);
}

impl Searcher for Fuzzer {
    fn work(&mut self, lab: &mut Lab, inbox: Vec<Arc<TestCase>>) -> Prospect {
        for case in inbox {
            self.try_case(lab, &mut (*case).clone(), QUICK_STEPS);
        }
        lab.finds.shared.clear();
        lab.finds.examples.clear();
        if self.corpus.is_empty() {
            self.start(lab);
        }
        while !self.corpus.is_empty() && lab.desk.has_allowance() {
            if self.rng.u8(..4) != 0 || self.descend(lab).is_none() {
                self.mutate_member(lab);
            }
        }
        Prospect::Routine
    }
}
