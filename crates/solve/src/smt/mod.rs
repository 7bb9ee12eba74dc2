//! The last resort: z3, as a child process that speaks SMT-LIB.

mod backend;
mod floats;
mod lifeline;
mod process;
mod reply;
mod script;
mod size;

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::solver::{Context, Problem, Solver};
use crate::tape::Tape;
use crate::{Answer, Assignment};
pub use backend::{Backend, Error};
use process::{Patience, Process};
use reply::Verdict;

/// What effort level 0 allows, in z3's own steps and in the gates of [`size`].
const BASE_STEPS: u64 = 200_000;
const BASE_GATES: u64 = 30_000;
/// z3 counts its steps in 32 bits.
const MAX_LEVEL: u8 = 7;
/// z3 does not count all that it does. It is taken to hang after this, plus `STEP_ALLOWANCE`
/// for each step allowed.
const BASE_ALLOWANCE: Duration = Duration::from_secs(10);
const STEP_ALLOWANCE: Duration = Duration::from_micros(10);
/// z3 keeps something of every query, and slows down.
const QUERIES_PER_PROCESS: u32 = 500;

pub(crate) struct Smt {
    backend: Backend,
    session: Option<Session>,
    /// By a problem's hash, the highest level at which it was tried in vain.
    too_hard: FxHashMap<u64, u8>,
}

impl Smt {
    pub fn new(backend: &Backend) -> Self {
        Self { backend: backend.clone(), session: None, too_hard: FxHashMap::default() }
    }

    /// `None` if the solver failed or was stopped, in which case the next query gets a new one.
    fn ask(&mut self, context: &mut Context, problem: &Problem, level: u8) -> Option<Answer> {
        let steps = BASE_STEPS << (2 * level);
        let hung = Instant::now() + BASE_ALLOWANCE + STEP_ALLOWANCE * steps as u32;
        let until = problem.effort.deadline.map_or(hung, |deadline| deadline.min(hung));
        let patience = Patience { until, cancel: context.cancel };

        let mut session = self.session.take().or_else(|| Session::start(&self.backend))?;
        let before = session.steps;
        let answer = session.solve(problem.tape(context), steps, patience);
        context.counts.work += if answer.is_some() { session.steps - before } else { steps } / 4;
        if answer.is_some() && session.queries < QUERIES_PER_PROCESS && session.steps < 1 << 28 {
            self.session = Some(session);
        }
        answer
    }
}

impl Solver for Smt {
    fn solve(&mut self, context: &mut Context, problem: &Problem) -> Answer {
        let level = problem.effort.level.min(MAX_LEVEL);
        let key = FxBuildHasher.hash_one((problem.goal, problem.path));
        let gates = size::gates(problem.tape(context));
        if gates > BASE_GATES << (2 * level)
            || self.too_hard.get(&key).is_some_and(|&tried| tried >= level)
            || context.must_stop(problem.effort)
        {
            return Answer::Unknown;
        }
        context.counts.smt_queries += 1;
        context.counts.work += 500 + 2 * gates;
        match self.ask(context, problem, level) {
            Some(Answer::Unknown) => {}
            Some(answer) => return answer,
            None if context.must_stop(problem.effort) => return Answer::Unknown,
            None => context.counts.smt_failures += 1,
        }
        self.too_hard.insert(key, level);
        Answer::Unknown
    }

    fn forget(&mut self) {
        self.too_hard.clear();
    }
}

struct Session {
    process: Process,
    queries: u32,
    /// The steps that the solver has taken in all.
    steps: u64,
}

impl Session {
    fn start(backend: &Backend) -> Option<Self> {
        Some(Self { process: Process::start(backend.path()).ok()?, queries: 0, steps: 0 })
    }

    fn solve(&mut self, tape: &Tape, steps: u64, patience: Patience) -> Option<Answer> {
        // The option spares z3 an unknown function for each conversion that the script guards anyway.
        let opening = match self.queries {
            0 => "(set-option :rewriter.hi_fp_unspecified true)",
            _ => "(pop 1)",
        };
        self.queries += 1;
        let problem = format!("{opening}\n(push 1)\n{}", script::write(tape));

        // The incremental solver is the quickest to start, and the tactics go furthest.
        let mut verdict;
        if floats::occur_in(tape) {
            verdict = self.check(problem, "(check-sat-using qffp)", steps, patience)?;
        } else {
            verdict = self.check(problem, "(check-sat)", BASE_STEPS, patience)?;
            if verdict == Verdict::Unknown && steps > BASE_STEPS {
                verdict = self.check(String::new(), "(check-sat-using qfbv)", steps, patience)?;
            }
        }
        Some(match verdict {
            Verdict::Unsat => Answer::Unsat,
            Verdict::Unknown => Answer::Unknown,
            // The script leaves the bits of a NaN open, so a model may not be a real one.
            Verdict::Sat => match self.model(tape, patience)? {
                model if tape.is_satisfied_by(&model) => Answer::Sat(model),
                _ => Answer::Unknown,
            },
        })
    }

    fn check(
        &mut self,
        mut request: String,
        command: &str,
        steps: u64,
        patience: Patience,
    ) -> Option<Verdict> {
        request += &format!("(set-option :rlimit {steps})\n{command}\n");
        request += "(set-option :rlimit 0)\n(get-info :rlimit)";
        let (verdict, total) = reply::verdict(&self.process.ask(request, patience)?)?;
        self.steps = total.clamp(self.steps, self.steps + steps);
        Some(verdict)
    }

    fn model(&mut self, tape: &Tape, patience: Patience) -> Option<Assignment> {
        let names: Vec<_> = tape.inputs.iter().map(|input| script::name(input.slot)).collect();
        let reply = self.process.ask(format!("(get-value ({}))", names.join(" ")), patience)?;
        let mut model = Assignment::default();
        for (input, value) in tape.inputs.iter().zip(reply::values(&reply, &names)?) {
            model.set(input.variable, input.width, value);
        }
        Some(model)
    }
}
