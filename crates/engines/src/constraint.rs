//! The constraint engine, after InKa and Euclide: an entry point with all its paths, and one goal,
//! become one system of constraints.
//!
//! Loops, calls and shapes are unfolded lazily. At first most of each is only summarised. If the
//! system has no solution, or its solution misses the goal when it is run, more is written out.

use std::collections::BTreeMap;
use std::sync::Arc;

use chaski_exec::Outcome;
use chaski_model::case::TestCase;
use chaski_model::objective::LabelId;
use chaski_model::scalar::Operator;
use chaski_model::unit::FunctionId;
use chaski_solve::{Assignment, Term, Terms};

use crate::coverage::Seen;
use crate::encode::{Encoding, Goal, Inputs, Limits, Plan};
use crate::lab::{Lab, MAX_STEPS, QUICK_STEPS};
use crate::prove::{Finding, Prover, Session};
use crate::searcher::{Prospect, Searcher, first_case};

struct Level {
    /// The rounds of each loop, and the instructions in all, that are written out.
    rounds: u128,
    instructions: usize,
    shape: Limits,
    effort: u8,
}

const LEVELS: [Level; 5] = [
    Level { rounds: 1, instructions: 300, shape: Limits { depth: 2, elements: 4 }, effort: 0 },
    Level { rounds: 4, instructions: 1200, shape: Limits { depth: 3, elements: 8 }, effort: 1 },
    Level { rounds: 20, instructions: 4000, shape: Limits { depth: 6, elements: 32 }, effort: 1 },
    Level { rounds: 1, instructions: 1200, shape: Limits { depth: 3, elements: 8 }, effort: 3 },
    Level {
        rounds: 130,
        instructions: 12_000,
        shape: Limits { depth: 12, elements: 256 },
        effort: 2,
    },
];

/// A solution is sought that skips no more rounds than the first of these that allows one.
const SHORT_RUNS: [u128; 3] = [1 << 10, 1 << 18, 1 << 25];

/// A longer one is shortened until no more than one part in this many may be needless.
const NEAR_ENOUGH: u128 = 16;

pub struct Constraint {
    entry: FunctionId,
    seen: Seen,
    level: usize,
    /// The labels up to this one have been tried at this level.
    last_tried: Option<LabelId>,
}

/// One level of one entry point.
struct System {
    encoding: Encoding,
    inputs: Inputs,
}

impl Constraint {
    pub fn new(lab: &Lab, entry: FunctionId) -> Self {
        Self { entry, seen: Seen::new(&lab.catalogue.edges), level: 0, last_tried: None }
    }

    fn system(
        &self,
        lab: &mut Lab,
        prover: &Prover,
        terms: &mut Terms,
        level: &Level,
    ) -> Option<System> {
        let thunk =
            lab.program.thunk(self.entry).filter(|it| prover.world.body_if_known(*it).is_some())?;
        let plan = Plan {
            max_rounds: level.rounds + 1,
            unfolded: Some(level.rounds),
            invariants: None,
            inlining: level.instructions,
            always_inlined: lab.program.body(self.entry),
            recursion: usize::from(level.shape.depth / 2),
        };
        let mut inputs =
            Inputs::new(first_case(lab.program, lab.catalogue, self.entry), level.shape);
        let encoding = Encoding::of_test(
            terms,
            &prover.world,
            prover.boldest(),
            thunk,
            plan,
            (lab.program, &mut inputs),
        );
        lab.desk.spent += encoding.cost();
        Some(System { encoding, inputs })
    }

    fn try_solution(
        &mut self,
        lab: &mut Lab,
        mut case: TestCase,
        label: LabelId,
        skipped_rounds: u128,
    ) {
        let steps =
            (skipped_rounds.saturating_mul(64) + u128::from(8 * QUICK_STEPS)).min(MAX_STEPS.into());
        let run = lab.try_case(&mut case, &mut self.seen, steps as u64).run;
        if run.outcome == Outcome::OutOfSteps
            && steps == MAX_STEPS.into()
            && lab.may_use(&case, &run.outcome)
        {
            lab.finds.long_runs.push((case, label));
        }
    }
}

impl System {
    /// Values that meet one of the goals, with as few rounds of loops skipped as is easy to have.
    fn solve(&self, session: &mut Session, goals: &[Goal], effort: u8) -> Option<Assignment> {
        let (links, goal) = self.encoding.unite(&mut session.terms, goals);
        (session.ask(&links, goal, effort) == Finding::Possible).then_some(())?;
        let mut skipped = self.skipped_rounds(&session.terms, &session.model);
        // Gives how many rounds a solution skips that keeps to a limit.
        let mut within = |most: u128| {
            let terms = &mut session.terms;
            let limits = self.encoding.summaries.iter().map(|summary| {
                let limit = terms.constant(most, 64);
                let (is_short, is_unused) = (
                    terms.apply(Operator::UnsignedLess, 1, summary.rounds, limit),
                    terms.not(summary.is_used),
                );
                terms.or(is_unused, is_short)
            });
            let conditions: Vec<Term> = limits.chain([goal]).collect();
            let goal = terms.all(&conditions);
            (session.ask(&links, goal, effort.min(1)) == Finding::Possible)
                .then(|| self.skipped_rounds(&session.terms, &session.model))
        };
        let mut ladder = [0].into_iter().chain(SHORT_RUNS).take_while(|most| *most < skipped);
        skipped = ladder.find_map(&mut within).unwrap_or(skipped);
        // Past the ladder, a test takes seconds, so the factor that is left is halved each time.
        let mut too_few = SHORT_RUNS[SHORT_RUNS.len() - 1];
        while skipped > too_few + too_few / NEAR_ENOUGH {
            let middle = (too_few * skipped).isqrt();
            match within(middle) {
                Some(fewer) => skipped = fewer.min(middle),
                None => too_few = middle,
            }
        }
        Some(session.model.clone())
    }

    fn skipped_rounds(&self, terms: &Terms, model: &Assignment) -> u128 {
        let used =
            self.encoding.summaries.iter().filter(|it| terms.evaluate(it.is_used, model) == 1);
        used.map(|summary| terms.evaluate(summary.rounds, model) + 1).max().unwrap_or(0)
    }
}

impl Searcher for Constraint {
    fn work(&mut self, lab: &mut Lab, _: Vec<Arc<TestCase>>) -> Prospect {
        let (Some(prover), Some(level), mut terms) =
            (lab.prover, LEVELS.get(self.level), Terms::new())
        else {
            return Prospect::Nothing;
        };
        let Some(system) = self.system(lab, prover, &mut terms, level) else {
            return Prospect::Nothing;
        };
        lab.desk.forget_terms();
        lab.desk.first = system.inputs.choices.iter().map(|choice| choice.1).collect();
        let goals = system
            .encoding
            .goals
            .iter()
            .filter_map(|((_, event), goals)| Some((event.label()?, goals)));
        let goals = BTreeMap::from_iter(goals.filter(|it| Some(it.0) > self.last_tried));
        for (label, goals) in goals {
            if !lab.standings.is_open(label) {
                continue;
            }
            let mut session = Session::with_terms(&mut lab.desk, terms);
            let solution = system.solve(&mut session, goals, level.effort);
            terms = session.terms;
            if let Some(solution) = solution {
                let case = system.inputs.case_of(
                    lab.program,
                    &mut terms,
                    &system.encoding.guards,
                    &solution,
                );
                self.try_solution(lab, case, label, system.skipped_rounds(&terms, &solution));
            }
            self.last_tried = Some(label);
            // What the system took to build is not worth paying again for a small task.
            if !lab.desk.has_allowance()
                && (lab.desk.spent > 4 * system.encoding.cost() || lab.desk.is_out_of_time())
            {
                return Prospect::Routine;
            }
        }
        (self.level, self.last_tried) = (self.level + 1, None);
        Prospect::Routine
    }
}
