//! Keeps only the conditions that are tied to the goal by shared variables, or that the current
//! values fail. The others hold already, and no answer disturbs them.
//!
//! One path is asked about at many prefixes, so its tape, values and groups are kept from query to
//! query, and only the part that differs is redone.

use crate::solver::{Context, Problem, Solver};
use crate::tape::{Slot, Tape};
use crate::terms::Shape;
use crate::{Answer, Assignment, Term};

pub(crate) struct Split<Next> {
    next: Next,
    index: PathIndex,
}

impl<Next> Split<Next> {
    pub fn new(next: Next) -> Self {
        Self { next, index: PathIndex::default() }
    }
}

impl<Next: Solver> Solver for Split<Next> {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        self.index.follow(context, problem);
        let mut path = self.index.relevant();
        path.sort_unstable();
        path.dedup();
        self.next.solve(context, &problem.with_path(&path))
    }

    fn forget(&mut self) {
        self.index = PathIndex::default();
        self.next.forget();
    }
}

#[derive(Default)]
struct PathIndex {
    /// The latest query's path, then its goal.
    conditions: Vec<Term>,
    tape: Tape,
    values: Vec<u128>,
    groups: Groups,
}

impl PathIndex {
    fn follow(&mut self, context: &mut Context, problem: &Problem) {
        let shared = self.conditions.iter().zip(problem.path).take_while(|(a, b)| a == b).count();
        self.conditions.truncate(shared);
        self.conditions.extend(problem.path[shared..].iter().chain([&problem.goal]));
        self.tape.truncate(shared);
        let kept = self.tape.steps.len();
        self.groups.truncate(kept);
        self.values.truncate(self.first_changed_input(problem.current).unwrap_or(kept));

        for &condition in &self.conditions[shared..] {
            self.tape.push(context.terms, condition);
        }
        let is_constant = |slot: Slot| matches!(self.tape.steps[slot].shape, Shape::Constant(_));
        for step in &self.tape.steps[kept..] {
            self.groups.push(step.shape.operands().filter(|&operand| !is_constant(operand)));
        }
        let scanned = self.conditions.len() + self.tape.steps.len() - self.values.len();
        context.charge(self.tape.cost_of_building(kept) + scanned as u64);
        self.tape.evaluate(&mut self.values, problem.current);
    }

    fn first_changed_input(&self, current: &Assignment) -> Option<Slot> {
        let mut inputs = self.tape.inputs.iter();
        inputs
            .find(|input| self.values[input.slot] != current.get(input.variable, input.width))
            .map(|input| input.slot)
    }

    fn relevant(&self) -> Vec<Term> {
        let Some((&goal, path)) = self.tape.conditions.split_last() else { return Vec::new() };
        let failed = path.iter().copied().filter(|&slot| self.values[slot] == 0);
        let mut wanted: Vec<_> = failed.chain([goal]).map(|slot| self.groups.find(slot)).collect();
        wanted.sort_unstable();
        path.iter()
            .filter(|&&slot| wanted.binary_search(&self.groups.find(slot)).is_ok())
            .map(|&slot| self.tape.steps[slot].term)
            .collect()
    }
}

/// Union-find over the steps of a tape. It compresses no paths, so that it can be rolled back.
#[derive(Default)]
struct Groups {
    parents: Vec<Slot>,
    sizes: Vec<usize>,
    /// The step that caused each merge, and the root that it put under another.
    merges: Vec<(Slot, Slot)>,
}

impl Groups {
    fn find(&self, mut slot: Slot) -> Slot {
        while self.parents[slot] != slot {
            slot = self.parents[slot];
        }
        slot
    }

    /// Adds a step, in one group with its operands.
    fn push(&mut self, operands: impl Iterator<Item = Slot>) {
        let step = self.parents.len();
        self.parents.push(step);
        self.sizes.push(1);
        for operand in operands {
            let (a, b) = (self.find(step), self.find(operand));
            if a != b {
                let (small, large) = if self.sizes[a] <= self.sizes[b] { (a, b) } else { (b, a) };
                self.parents[small] = large;
                self.sizes[large] += self.sizes[small];
                self.merges.push((step, small));
            }
        }
    }

    fn truncate(&mut self, steps: usize) {
        while let Some((_, small)) = self.merges.pop_if(|(step, _)| *step >= steps) {
            self.sizes[self.parents[small]] -= self.sizes[small];
            self.parents[small] = small;
        }
        self.parents.truncate(steps);
        self.sizes.truncate(steps);
    }
}
