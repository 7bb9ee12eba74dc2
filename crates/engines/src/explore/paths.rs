//! Classic symbolic execution: every path of one call, depth first, each taken by a real run.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use chaski_exec::symbolic::{self, Aim, Bounds, Fork, Log, Meaning, Reason, Symbolic};
use chaski_exec::{Outcome, Program, Runner};
use chaski_model::case::TestCase;
use chaski_model::findings::Stats;
use chaski_model::tree::{Ending, Tree};
use chaski_model::types::TypeId;
use chaski_model::unit::FunctionId;
use chaski_solve::{Answer, Backend, Chain, Effort, Query, Term};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Phrases, Shadowed, Sketch, Trail, Verdict};
use crate::catalogue::Catalogue;
use crate::lab::{MAX_STEPS, QUICK_STEPS};
use crate::searcher::first_case;

const OPERATIONS_IN_A_CONDITION: u32 = 400;

/// Each is tried in turn.
const EFFORTS: [u8; 2] = [0, 2];

/// It keeps a search within a few hundred megabytes.
const MAX_TERMS: usize = 4_000_000;

pub struct Limits {
    pub paths: usize,
    /// How often inputs may decide one branch on a path.
    pub rounds: u32,
    /// How many branches they may decide on a path.
    pub depth: u32,
    pub deadline: Option<Instant>,
    pub cancel: Arc<AtomicBool>,
    pub solver: Option<Backend>,
    pub wants_smt_lib: bool,
}

pub struct Exploration {
    pub tree: Tree,
    /// In the order in which they were found.
    pub leaves: Vec<Leaf>,
    /// Why there may be more paths, a sentence for each reason.
    pub gaps: BTreeSet<String>,
    pub stats: Stats,
}

/// A path, and an input that takes it.
pub struct Leaf {
    /// A place in the tree.
    pub node: u32,
    pub case: TestCase,
    /// The inputs in its condition that are no arguments: name, type, width and bits.
    pub other_inputs: Vec<(String, Option<TypeId>, u8, u128)>,
    /// Its condition, with all the checks on the way, if that was wanted.
    pub smt_lib: String,
}

/// A solved fork that is yet to be run.
struct Pending {
    case: TestCase,
    /// The choices that the run should begin with.
    expected: Option<u64>,
}

struct Explorer<'a> {
    program: &'a Program,
    limits: &'a Limits,
    runner: Runner<'a>,
    symbolic: Symbolic<'a>,
    phrases: Phrases<'a>,
    chain: Chain,
    sketch: Sketch,
    pending: Vec<Pending>,
    /// The forks that have been taken or solved, each named by the choices before it. One that picks
    /// among several has what is left to pick.
    settled: FxHashMap<u64, Option<Term>>,
    /// For each length of the last run's conditions, a hash of the choices among them.
    prefixes: Vec<u64>,
    leaves: Vec<Leaf>,
    gaps: BTreeSet<String>,
    stats: Stats,
}

pub fn paths(program: &Program, function: FunctionId, limits: &Limits) -> Exploration {
    let (start, cancel) = (Instant::now(), Arc::clone(&limits.cancel));
    let case = first_case(program, &Catalogue::new(program, &[function]), function);
    let mut explorer = Explorer {
        program,
        limits,
        runner: Runner::new(program),
        symbolic: Symbolic::new(program),
        phrases: Phrases::new(program.unit(), OPERATIONS_IN_A_CONDITION),
        chain: match &limits.solver {
            Some(backend) => Chain::new(backend, cancel),
            None => Chain::without_smt(cancel),
        },
        sketch: Sketch::new(function, usize::MAX),
        pending: vec![Pending { case, expected: None }],
        settled: FxHashMap::default(),
        prefixes: Vec::new(),
        leaves: Vec::new(),
        gaps: BTreeSet::new(),
        stats: Stats::default(),
    };
    let bounds = Bounds { rounds: limits.rounds, depth: limits.depth, end_shadowing: true };
    explorer.symbolic.log = Some(Log::new(bounds));
    while let Some(pending) = explorer.pending.pop() {
        match explorer.reason_to_stop() {
            Some(reason) => {
                explorer.gaps.insert(reason);
                break;
            }
            None => explorer.explore(pending),
        }
    }
    let Explorer { sketch, chain, mut leaves, mut gaps, stats, .. } = explorer;
    let (tree, places) = sketch.finish(program);
    leaves.iter_mut().for_each(|leaf| leaf.node = places[leaf.node as usize]);
    gaps.extend(tree.nodes.iter().filter_map(|node| match node.ending.as_ref()? {
        Ending::CutOff { bound } => Some(format!("paths are cut off: {bound}")),
        Ending::Unsupported { what } => Some(format!("chaski cannot model {what}")),
        _ => None,
    }));
    let stats = Stats {
        paths: leaves.len() as u64,
        solver_queries: chain.counts().queries,
        smt_queries: chain.counts().smt_queries,
        seconds: start.elapsed().as_secs_f64(),
        ..stats
    };
    Exploration { tree, leaves, gaps, stats }
}

fn after(choices: u64, reason: Reason, pick: Option<Term>) -> u64 {
    // This hash leaves zeros as they are, so something else must come first.
    FxBuildHasher.hash_one((!choices, reason, pick))
}

impl Explorer<'_> {
    fn reason_to_stop(&self) -> Option<String> {
        if self.leaves.len() >= self.limits.paths {
            Some(format!("the limit of {} paths is reached; raise --max-paths", self.limits.paths))
        } else if self.limits.cancel.load(Ordering::Relaxed) {
            Some("the search was interrupted".into())
        } else if self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Some("time ran out; raise --time".into())
        } else {
            (self.symbolic.terms.len() > MAX_TERMS)
                .then(|| "the conditions have grown too large".into())
        }
    }

    fn run(&mut self, case: &mut TestCase, max_steps: u64) -> Outcome {
        self.stats.runs += 1;
        self.runner.explore(case, max_steps, &mut (), &mut self.symbolic).outcome
    }

    fn is_cut(&self) -> bool {
        self.symbolic.log.as_ref().is_some_and(|log| log.cut.is_some())
    }

    fn explore(&mut self, Pending { mut case, expected }: Pending) {
        let mut outcome = self.run(&mut case, QUICK_STEPS);
        if matches!(outcome, Outcome::OutOfSteps | Outcome::Invalid) && !self.is_cut() {
            outcome = self.run(&mut case, MAX_STEPS);
        }
        let Self { program, runner, symbolic, phrases, sketch, .. } = self;
        let run = Shadowed { program, runner, symbolic, phrases, case: &case, outcome: &outcome };
        let Some(trail) = sketch.add(run) else {
            self.gaps.insert("some inputs are past chaski's limits on size".into());
            return;
        };
        self.note_choices();
        if expected.is_some_and(|choices| !self.prefixes.contains(&choices)) {
            self.gaps.insert("some inputs took another path than they were solved for".into());
        }
        if !self.symbolic.path.is_exact && !self.is_cut() {
            self.gaps.insert(
                "some values were taken as they happened to be, such as those of library calls"
                    .into(),
            );
        }
        // The deepest fork comes last, and so is run first.
        for position in 0..self.symbolic.path.forks.len() {
            self.solve(&case, &trail, self.symbolic.path.forks[position]);
        }
        if trail.is_new && (outcome != Outcome::Rejected || self.is_cut()) {
            let leaf = self.leaf(case, &trail);
            self.leaves.push(leaf);
        }
    }

    fn note_choices(&mut self) {
        let Symbolic { log, path, .. } = &self.symbolic;
        let mut choices = 0;
        self.prefixes.clear();
        self.prefixes.push(choices);
        for (entry, condition) in log.iter().flat_map(|log| &log.entries).zip(&path.conditions) {
            if entry.reason != Reason::Check {
                choices = after(
                    choices,
                    entry.reason,
                    (entry.reason == Reason::Pick).then_some(*condition),
                );
                self.settled.insert(choices, None);
            }
            self.prefixes.push(choices);
        }
    }

    fn solve(&mut self, case: &TestCase, trail: &Trail, fork: Fork) {
        let Some(Some(_)) = trail.nodes.get(fork.prefix as usize) else { return };
        let (choices, Symbolic { terms, path, .. }) =
            (self.prefixes[fork.prefix as usize], &mut self.symbolic);
        let key = match fork.aim {
            Aim::Label(_) => return,
            Aim::Edge(edge) => after(choices, Reason::Edge(edge), None),
            aim => FxBuildHasher.hash_one((choices, aim, fork.site, fork.context, fork.visit)),
        };
        let goal = match self.settled.get(&key) {
            None => fork.goal,
            Some(&Some(left)) if terms.evaluate(left, &path.inputs) == 1 => {
                terms.and(left, fork.goal)
            }
            Some(_) => return,
        };
        self.settled.insert(key, (fork.aim == Aim::Elsewhere).then_some(goal));
        let mut answers = EFFORTS.into_iter().map(|level| {
            let (conditions, effort) = (
                &path.conditions[..fork.prefix as usize],
                Effort { level, deadline: self.limits.deadline },
            );
            self.chain.solve(
                terms,
                &Query { path: conditions, goal, current: &path.inputs, first: &[], effort },
            )
        });
        let verdict = match answers.find(|answer| *answer != Answer::Unknown) {
            Some(Answer::Sat(solution)) => {
                let expected = matches!(fork.aim, Aim::Edge(_)).then_some(key);
                self.pending.push(Pending {
                    case: symbolic::apply(self.program, case, &solution),
                    expected,
                });
                Verdict::Solved
            }
            Some(_) => Verdict::Infeasible,
            None => {
                let site = if fork.context == 0 { fork.site } else { fork.context };
                self.gaps.insert(format!(
                    "the solver gave up on line {}",
                    self.program.location(site).line
                ));
                Verdict::Unsolved
            }
        };
        self.sketch.note(trail, &fork, verdict);
    }

    fn leaf(&mut self, case: TestCase, trail: &Trail) -> Leaf {
        let Symbolic { terms, path, .. } = &mut self.symbolic;
        let has_others = !(case.scripts.is_empty()
            && case.globals.is_empty()
            && case.failing_allocations.is_empty())
            || case.standard_input.is_some()
            || case.objects.iter().any(|it| it.form == chaski_model::case::Form::Content);
        let (mut other_inputs, mut smt_lib) = (Vec::new(), String::new());
        if has_others || self.limits.wants_smt_lib {
            let mut conditions = path.conditions[..self.prefixes.len() - 1].to_vec();
            let failed = path
                .forks
                .last()
                .filter(|it| it.aim == Aim::Avoid && it.prefix as usize == conditions.len());
            conditions.extend(failed.map(|fork| terms.not(fork.goal)));
            let names = &self.phrases.of(&case).names;
            let whole = terms.all(&conditions);
            for (variable, bits) in terms.variables(whole) {
                let name = names.variable(variable, bits);
                let value = path.inputs.get(variable, bits);
                other_inputs.extend(match name.meaning {
                    _ if name.is_argument => None,
                    Meaning::Typed(ty) => Some((name.text, Some(ty), bits, value)),
                    Meaning::Unsigned => Some((name.text, None, bits, value)),
                    Meaning::IsNull => Some((format!("{} == NULL", name.text), None, bits, value)),
                });
            }
            if self.limits.wants_smt_lib {
                smt_lib = chaski_solve::smt_lib(terms, &conditions, |variable, bits| {
                    let name = names.variable(variable, bits);
                    name.text + if name.meaning == Meaning::IsNull { " == NULL" } else { "" }
                });
            }
        }
        Leaf { node: trail.leaf, case, other_inputs, smt_lib }
    }
}
