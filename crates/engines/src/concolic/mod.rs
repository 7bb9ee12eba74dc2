//! Concolic search, as in DART and DSE*: run, collect the path condition, flip one choice, solve.
//!
//! Each input is looked at twice. First only its promising forks are solved: edges that no run has
//! taken, open labels, possible faults. Later, when there is nothing better to do, all the others
//! are, so that a small function has every path taken.

mod forks;
mod repair;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use chaski_exec::input::Pair;
use chaski_exec::symbolic::{self, Aim, Fork, Symbolic};
use chaski_exec::{EdgeId, Outcome, Site};
use chaski_model::case::TestCase;
use chaski_model::fault::FaultKind;
use chaski_model::unit::FunctionId;
use chaski_solve::{Answer, Terms};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::forks::{MAX_EFFORT, depends_on_path, is_direct, keyed_forks};
use self::repair::Repair;
use crate::board::Obstacle;
use crate::coverage::{Novelty, Seen};
use crate::explore::{Phrases, Shadowed, Sketch, Trail, Verdict, search_sketch};
use crate::lab::{Lab, QUICK_STEPS};
use crate::searcher::{Prospect, Searcher, first_run};

const MAX_QUEUED: usize = 4000;

/// How many forks of one input are solved before the next input has its turn.
const FORKS_PER_TURN: usize = 48;

/// How many bytes a buffer is lengthened by, to show the solver what would be read next.
const PADDING: usize = 4;

/// The store of terms, and with it the solver's cache, starts afresh past this size.
const MAX_TERMS: usize = 200_000;

/// The order in which inputs are looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    NewEdge,
    Repair,
    NewCount,
    Routine,
}

#[derive(Clone)]
struct Seed {
    case: Arc<TestCase>,
    /// The forks before this many conditions belong to the input that this one came from.
    inherited: u32,
    max_steps: u64,
    repair: Option<Repair>,
}

pub struct Concolic {
    entry: FunctionId,
    seen: Seen,
    /// By priority, then by arrival: newest first while they are new edges, else oldest first.
    queue: BTreeMap<(Priority, Reverse<i64>), Seed>,
    arrivals: i64,
    paths: FxHashSet<u64>,
    /// Each fork that has been settled, by the choices that lead to it.
    solved: FxHashSet<u64>,
    /// How often each goal has been sighted while it was of interest.
    sightings: FxHashMap<(Aim, Site, Site), u32>,
    /// How often the solver has given up on each goal, which earns it a larger budget.
    defeats: FxHashMap<(Aim, Site, Site), u8>,
    /// All the work so far. No query may take much more.
    spent: u64,
    /// Each edge with a context and a number of earlier visits that has been aimed at.
    aimed: FxHashSet<(EdgeId, Site, u32)>,
    /// No path has been lost so far.
    is_complete: bool,
    sketch: Sketch,
}

/// One look at one input.
struct Turn<'s, 'p> {
    seed: Seed,
    case: TestCase,
    symbolic: &'s mut Symbolic<'p>,
    edges: Arc<FxHashSet<EdgeId>>,
    /// Empty if the tree had no room for it.
    trail: Trail,
}

impl Concolic {
    pub fn new(lab: &Lab, entry: FunctionId) -> Self {
        let mut concolic = Self {
            entry,
            seen: Seen::new(&lab.catalogue.edges),
            queue: BTreeMap::new(),
            arrivals: 0,
            paths: FxHashSet::default(),
            solved: FxHashSet::default(),
            sightings: FxHashMap::default(),
            defeats: FxHashMap::default(),
            spent: 0,
            aimed: FxHashSet::default(),
            is_complete: true,
            sketch: search_sketch(lab.program, entry),
        };
        concolic.enqueue(Priority::NewEdge, Seed::new(first_run(lab, entry), 0, QUICK_STEPS));
        concolic
    }

    fn enqueue(&mut self, priority: Priority, seed: Seed) {
        self.arrivals += 1;
        let order = if priority == Priority::NewEdge { self.arrivals } else { -self.arrivals };
        self.queue.insert((priority, Reverse(order)), seed);
        if self.queue.len() > MAX_QUEUED {
            self.queue.pop_last();
            self.is_complete = false;
        }
    }

    /// Runs an input, and queues it if its path is new. Tells whether the run counts.
    fn admit(&mut self, lab: &mut Lab, mut case: TestCase, inherited: u32, max_steps: u64) -> bool {
        let trial = lab.try_case(&mut case, &mut self.seen, max_steps);
        let is_new_path = self
            .paths
            .insert(lab.trace.path_hash ^ FxBuildHasher.hash_one(trial.run.outcome.is_clean()));
        lab.desk.stats.paths += u64::from(is_new_path);
        let counts = !matches!(trial.run.outcome, Outcome::Invalid);
        self.is_complete &= is_whole_path(&trial.run.outcome);
        let priority = match trial.novelty {
            _ if trial.run.outcome == Outcome::OutOfSteps && trial.novelty != Novelty::Edge => {
                return counts;
            }
            Novelty::Edge => Priority::NewEdge,
            Novelty::Count => Priority::NewCount,
            Novelty::None if is_new_path && counts => Priority::Routine,
            Novelty::None => return counts,
        };
        if let Some(longer) = padded(lab, &case).filter(|_| priority == Priority::NewEdge) {
            self.enqueue(Priority::NewCount, Seed::new(longer, 0, trial.steps_to_allow()));
        }
        self.enqueue(priority, Seed::new(case, inherited, trial.steps_to_allow()));
        counts
    }

    fn look_at<'p>(
        &mut self,
        lab: &mut Lab<'p>,
        (symbolic, phrases): (&mut Symbolic<'p>, &mut Phrases<'p>),
        priority: Priority,
        seed: Seed,
    ) {
        if symbolic.terms.len() > MAX_TERMS {
            symbolic.terms = Terms::new();
            lab.desk.forget_terms();
            phrases.forget();
        }
        symbolic.log = self.sketch.log_to_keep();
        let mut case = (*seed.case).clone();
        let run = lab.shadow_case(&mut case, &mut self.seen, seed.max_steps, symbolic).run;
        // The names of a program's files are not followed symbolically.
        self.is_complete &=
            case.process.is_none() && symbolic.path.is_exact && is_whole_path(&run.outcome);
        let edges = Arc::new(lab.trace.edges().collect());
        let (program, runner, outcome) = (lab.program, &lab.runner, &run.outcome);
        let trail =
            self.sketch.add(Shadowed { program, runner, symbolic, phrases, case: &case, outcome });
        let turn = Turn { seed, case, symbolic, edges, trail: trail.unwrap_or_default() };
        match turn.seed.repair.clone() {
            Some(repair) => self.repair(lab, turn, repair),
            None => self.expand(lab, turn, priority),
        }
    }

    fn expand(&mut self, lab: &mut Lab, mut turn: Turn, priority: Priority) {
        let forks = keyed_forks(&turn.symbolic.path.forks);
        // A fault that rests on an invented state is not worth looking for.
        let seeks_faults = lab.catalogue.is_entry(self.entry) && lab.catalogue.is_fair(&turn.case);
        let (mut solved, mut is_unfinished, mut is_too_hard) = (0, false, false);
        // Those that lead straight to an open label go first; the others may not get their turn.
        let (direct, others): (Vec<_>, Vec<_>) =
            forks.into_iter().partition(|(fork, _)| is_direct(lab, fork));
        for (fork, key) in direct.into_iter().chain(others) {
            if self.solved.contains(&key) {
                continue;
            }
            let is_wanted =
                self.is_wanted(lab, &fork) && (seeks_faults || !matches!(fork.aim, Aim::Cause(_)));
            let is_routine = matches!(fork.aim, Aim::Edge(_) | Aim::Avoid | Aim::Elsewhere)
                && fork.prefix >= turn.seed.inherited;
            if solved >= FORKS_PER_TURN
                || lab.desk.is_out_of_time()
                || solved > 0 && lab.desk.spent > 4 * lab.desk.allowance.steps
            {
                is_unfinished |= is_wanted || is_routine;
                continue;
            }
            let is_next_step =
                priority == Priority::NewEdge && is_routine && depends_on_path(lab, &fork);
            let is_promising =
                is_wanted && (is_next_step || self.is_due(&fork)) || self.is_unusual(&fork);
            if !is_promising && !(priority == Priority::Routine && (is_routine || is_wanted)) {
                is_unfinished |= is_wanted || is_routine;
                continue;
            }
            solved += 1;
            if self.flip(lab, &mut turn, &fork, is_wanted && is_promising) {
                self.solved.insert(key);
            } else {
                self.is_complete = false;
                let defeats = self.defeats.entry((fork.aim, fork.site, fork.context)).or_default();
                *defeats = defeats.saturating_add(1);
                let deserves_retry = is_wanted && *defeats <= 2 * MAX_EFFORT;
                is_too_hard |= deserves_retry && is_direct(lab, &fork);
                is_unfinished |= deserves_retry;
                self.solved.extend((!deserves_retry).then_some(key));
            }
        }
        if is_unfinished {
            let is_urgent = solved >= FORKS_PER_TURN || is_too_hard;
            self.enqueue(
                if is_urgent { priority.max(Priority::NewCount) } else { Priority::Routine },
                turn.seed,
            );
        }
    }

    /// Solves a fork under the last `conditions` of the path to it.
    fn ask(&self, lab: &mut Lab, turn: &mut Turn, fork: &Fork, conditions: u32) -> Answer {
        let Symbolic { terms, path, .. } = turn.symbolic;
        let effort = self.effort(lab, fork);
        let kept = fork.prefix.saturating_sub(conditions) as usize..fork.prefix as usize;
        lab.desk.solve(terms, &path.conditions[kept], fork.goal, &path.inputs, effort)
    }

    /// Solves a fork and runs the result. Tells whether the solver reached a verdict.
    fn flip(
        &mut self,
        lab: &mut Lab,
        turn: &mut Turn,
        fork: &Fork,
        is_worth_optimism: bool,
    ) -> bool {
        let answer = self.ask(lab, turn, fork, fork.prefix);
        let obstacle = match &answer {
            Answer::Sat(solution) => {
                let case = symbolic::apply(lab.program, &turn.case, solution);
                let counts = self.admit(
                    lab,
                    case,
                    fork.prefix + u32::from(matches!(fork.aim, Aim::Edge(_))),
                    turn.seed.max_steps,
                );
                let has_arrived = !matches!(fork.aim, Aim::Edge(edge) if !lab.trace.took(lab.catalogue.edges.feature(edge, fork.context)));
                if counts && has_arrived {
                    self.sketch.note(&turn.trail, fork, Verdict::Solved);
                    return true;
                }
                self.is_complete = false;
                Obstacle::Divergence
            }
            Answer::Unsat => Obstacle::Contradiction,
            Answer::Unknown => Obstacle::TooHard,
        };
        let verdict = if answer == Answer::Unsat { Verdict::Infeasible } else { Verdict::Unsolved };
        self.sketch.note(&turn.trail, fork, verdict);
        let goal = match fork.aim {
            _ if !is_worth_optimism || fork.context != 0 => None,
            Aim::Edge(edge) => {
                lab.finds.obstacles.push((edge, obstacle));
                Some(Some(edge))
            }
            // Most overflows that the path rules out are ruled out for good.
            Aim::Cause(kind) => (kind != FaultKind::SignedOverflow).then_some(None),
            _ => None,
        };
        if let Some(goal) = goal.filter(|_| obstacle != Obstacle::Divergence) {
            self.be_optimistic(lab, turn, fork, goal);
        }
        obstacle != Obstacle::TooHard
    }

    /// Whether an access has been seen that some other path might take out of bounds.
    fn suspects_overrun(&self, lab: &Lab) -> bool {
        const OVERRUN: FaultKind = FaultKind::OutOfBounds;
        let is_unfound = |site: Site| !lab.standings.faults.contains_key(&(OVERRUN, site));
        self.sightings.keys().any(|&(aim, site, context)| {
            aim == Aim::Cause(OVERRUN) && context == 0 && is_unfound(site)
        })
    }

    /// Whether one call with solved values is all that can matter: no state is kept between calls,
    /// and no pointer can be an alias or part of a larger shape.
    fn has_closed_inputs(&self, lab: &Lab) -> bool {
        let unit = lab.program.unit();
        let parameters = &unit.functions[self.entry].parameters;
        let is_flat = |ty| lab.program.shapes().is_flat(ty);
        let pointees: Vec<_> =
            parameters.iter().filter_map(|parameter| unit.types.pointee(parameter.ty)).collect();
        lab.catalogue.reach(self.entry).state.is_empty()
            && pointees.len() <= 1
            && pointees.iter().all(|ty| is_flat(*ty) && unit.types.record(*ty).is_none())
            && parameters.iter().all(|parameter| {
                is_flat(parameter.ty) || unit.types.pointee(parameter.ty).is_some()
            })
    }
}

impl Seed {
    fn new(case: TestCase, inherited: u32, max_steps: u64) -> Self {
        Self { case: Arc::new(case), inherited, max_steps, repair: None }
    }
}

/// The same input with more bytes in a buffer that is only read. Code that copies its input first
/// compares no length with what it then reads, so no fork would ask for them.
fn padded(lab: &Lab, case: &TestCase) -> Option<TestCase> {
    let (shapes, types) = (lab.program.shapes(), &lab.program.unit().types);
    let is_input = |pair: &Pair| {
        pair.element_size == 1
            && pair.start == 0
            && types[case.objects[pair.buffer].element].is_const
    };
    let buffer = shapes.pairs(case).into_iter().rfind(is_input)?.buffer;
    let mut longer = case.clone();
    let object = &mut longer.objects[buffer];
    object.bytes.extend([b'a'; PADDING]);
    object.count += PADDING as u32;
    shapes.adopt_length(&mut longer, buffer);
    shapes.normalise(&mut longer);
    Some(longer)
}

fn is_whole_path(outcome: &Outcome) -> bool {
    outcome.is_clean() || matches!(outcome, Outcome::Fault(..) | Outcome::Rejected)
}

impl Searcher for Concolic {
    fn work(&mut self, lab: &mut Lab, inbox: Vec<Arc<TestCase>>) -> Prospect {
        let was_complete = self.is_complete;
        for case in inbox {
            self.admit(lab, (*case).clone(), 0, QUICK_STEPS);
        }
        self.is_complete = was_complete;
        lab.finds.shared.clear();
        lab.finds.examples.clear();
        lab.desk.forget_terms();
        let (mut symbolic, mut phrases) =
            (Symbolic::new(lab.program), Phrases::for_trees(lab.program));
        while let Some(((priority, _), seed)) = self.queue.pop_first() {
            self.look_at(lab, (&mut symbolic, &mut phrases), priority, seed);
            if !lab.desk.has_allowance() {
                break;
            }
        }
        self.spent += lab.desk.spent;
        match self.queue.first_key_value() {
            Some(((Priority::Routine, _), _)) if !self.suspects_overrun(lab) => Prospect::Routine,
            Some(_) => Prospect::Leads,
            None if self.is_complete && self.has_closed_inputs(lab) => Prospect::AllPathsTaken,
            None => Prospect::Nothing,
        }
    }

    fn into_sketch(self: Box<Self>) -> Option<Sketch> {
        Some(self.sketch)
    }
}
