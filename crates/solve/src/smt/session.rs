//! The queries that one solver process answers, and how each solver's effort is limited.
//!
//! Effort is measured in z3's steps, to which the other solvers' measures are converted.

use std::time::{Duration, Instant};

use super::dialect::Dialect;
use super::process::{Patience, Process};
use super::reply::{self, Verdict};
use super::{BASE_STEPS, Backend, floats, script};
use crate::tape::Tape;
use crate::{Answer, Assignment};

/// z3 keeps something of every query, and slows down.
const QUERIES_PER_PROCESS: u32 = 500;
const STEPS_PER_CVC5_UNIT: u64 = 20;
/// Bitwuzla counts nothing, so the clock has to limit it.
const BITWUZLA_TIME_PER_STEP: Duration = Duration::from_micros(1);

pub(super) struct Session {
    dialect: Dialect,
    process: Process,
    queries: u32,
    /// The steps that the solver has taken in all.
    pub steps: u64,
    was_interrupted: bool,
}

impl Session {
    pub fn start(backend: &Backend) -> Option<Self> {
        let (dialect, process) = (backend.dialect, backend.start().ok()?);
        Some(Self { dialect, process, queries: 0, steps: 0, was_interrupted: false })
    }

    pub fn is_fit_for_more(&self) -> bool {
        self.queries < QUERIES_PER_PROCESS && self.steps < 1 << 28 && !self.was_interrupted
    }

    /// `None` if the solver failed or was stopped.
    pub fn solve(&mut self, tape: &Tape, steps: u64, patience: Patience) -> Option<Answer> {
        let opening = if self.queries == 0 { self.dialect.opening() } else { "(pop 1)" };
        self.queries += 1;
        let problem = format!("{opening}\n(push 1)\n{}", script::write(tape));
        let verdict = match self.dialect {
            Dialect::Z3 => {
                self.ask_z3(problem, floats::widths(tape).count() > 0, steps, patience)?
            }
            Dialect::Cvc5 => self.ask_cvc5(problem, steps, patience)?,
            Dialect::Bitwuzla => self.ask_bitwuzla(problem, steps, patience)?,
        };
        self.was_interrupted = verdict == Verdict::Unknown && self.dialect != Dialect::Z3;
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

    /// The incremental solver is the quickest to start, and the tactics go furthest.
    fn ask_z3(
        &mut self,
        problem: String,
        has_floats: bool,
        steps: u64,
        patience: Patience,
    ) -> Option<Verdict> {
        let mut check = |mut request: String, command: &str, steps: u64| {
            request += &format!("(set-option :rlimit {steps})\n{command}\n");
            request += "(set-option :rlimit 0)\n(get-info :rlimit)";
            let (verdict, total) = reply::verdict(&self.process.ask(request, patience)?)?;
            self.steps = total.clamp(self.steps, self.steps + steps);
            Some(verdict)
        };
        if has_floats {
            return check(problem, "(check-sat-using qffp)", steps);
        }
        match check(problem, "(check-sat)", BASE_STEPS)? {
            Verdict::Unknown if steps > BASE_STEPS => {
                check(String::new(), "(check-sat-using qfbv)", steps)
            }
            verdict => Some(verdict),
        }
    }

    fn ask_cvc5(&mut self, problem: String, steps: u64, patience: Patience) -> Option<Verdict> {
        let units = steps / STEPS_PER_CVC5_UNIT;
        let request = format!(
            "{problem}(set-option :reproducible-resource-limit {units})\n(check-sat)\n\
             (set-option :reproducible-resource-limit 0)\n(get-info :all-statistics)"
        );
        let (verdict, total) = reply::verdict_of_cvc5(&self.process.ask(request, patience)?)?;
        self.steps =
            total.saturating_mul(STEPS_PER_CVC5_UNIT).clamp(self.steps, self.steps + steps);
        Some(verdict)
    }

    /// Its own time limit cannot change once it runs, so it is killed instead.
    fn ask_bitwuzla(&mut self, problem: String, steps: u64, patience: Patience) -> Option<Verdict> {
        let limit = Instant::now() + BITWUZLA_TIME_PER_STEP * steps as u32;
        let patience = Patience { until: patience.until.min(limit), ..patience };
        match self.process.ask(problem + "(check-sat)", patience) {
            Some(reply) => reply::bare_verdict(&reply),
            None => {
                self.steps += steps;
                (Instant::now() >= limit).then_some(Verdict::Unknown)
            }
        }
    }

    fn model(&mut self, tape: &Tape, patience: Patience) -> Option<Assignment> {
        let names: Vec<_> = tape.inputs.iter().map(|input| script::name(input.slot)).collect();
        let mut model = Assignment::default();
        if names.is_empty() {
            return Some(model);
        }
        let reply = self.process.ask(format!("(get-value ({}))", names.join(" ")), patience)?;
        for (input, value) in tape.inputs.iter().zip(reply::values(&reply, &names)?) {
            model.set(input.variable, input.width, value);
        }
        Some(model)
    }
}
