//! Runs test cases, completing each as the code asks for more.

use chaski_model::case::{ScriptId, Source, TestCase};
use chaski_model::cxx::{ExceptionId, Thrown};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::unit::FunctionId;

use crate::Program;
use crate::code::Site;
use crate::input::{Leaf, Need, Usage};
use crate::machine::{Mode, State, Stop};
use crate::memory::Variation;
use crate::trace::{Shadow, Tracer};

/// How often one test case may grow and start again.
const MAX_REPAIRS: usize = 200;
const MIN_STEPS_FOR_REPAIRS: u64 = 60_000;

/// How many jumps to follow in search of a state that repeats.
const MAX_CYCLE: usize = 256;

const MAX_UNION_GUESSES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returned,
    Exited(i32),
    Aborted,
    /// With the type of the exception, if a test can name it.
    Threw(Option<ExceptionId>),
    CutOff {
        script: ScriptId,
        call: u32,
    },
    /// The site is in the user's code.
    Fault(FaultKind, Site),
    Unsupported(String, Site),
    OutOfSteps,
    /// A precondition that the user gave does not hold. The path to it is still worth following.
    Rejected,
    /// The input breaks a precondition or a limit, so the run says nothing about the code.
    Invalid,
}

impl Outcome {
    /// Whether a passing test can end so.
    pub fn is_clean(&self) -> bool {
        matches!(
            self,
            Self::Returned | Self::Exited(_) | Self::Aborted | Self::Threw(_) | Self::CutOff { .. }
        )
    }
}

#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    /// Of the last attempt, in jumps.
    pub steps: u64,
    /// Of all attempts.
    pub work: u64,
    /// Pointers to different objects were ordered or subtracted.
    pub depends_on_addresses: bool,
    /// How many allocations could have been made to fail.
    pub allocations: u32,
}

/// One interpreter, reset between runs.
pub struct Runner<'p> {
    pub(crate) state: State<'p>,
    /// That of the last exception to end a run.
    pub(crate) message: Option<Vec<u8>>,
}

impl<'p> Runner<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { state: State::new(program), message: None }
    }

    /// The labels that fired in the last run, in the order in which they first did.
    pub fn labels(&self) -> &[LabelId] {
        &self.state.labels
    }

    pub fn has_fired(&self, labels: &[LabelId]) -> bool {
        labels.iter().all(|label| self.state.has_fired[*label])
    }

    /// How often each script was asked in the last run.
    pub fn script_calls(&self) -> &[u32] {
        &self.state.environment.calls.raw
    }

    /// Of the last run, which was a replay, in order.
    pub fn stubs_called(&self) -> &[FunctionId] {
        &self.state.environment.stubs_called
    }

    /// The stubs, callbacks and registers that the last run used, which was a replay of `case`.
    pub fn sources_used<'a>(&'a self, case: &'a TestCase) -> impl Iterator<Item = &'a Source> {
        let scripts = case.scripts.iter().zip(self.script_calls());
        let asked = scripts.filter(|(_, calls)| **calls > 0).map(|(script, _)| &script.source);
        let written = self.state.environment.written.iter().map(|it| &case.scripts[it.0].source);
        asked.chain(written).chain(&self.state.environment.unscripted)
    }

    /// Runs a normalised `case` for at most `max_steps`, adding to it whatever the code needs.
    /// Calls after one that does not return are dropped.
    pub fn explore(
        &mut self,
        case: &mut TestCase,
        max_steps: u64,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Run {
        let mut run = self.complete(case, max_steps, tracer, shadow);
        if matches!(run.outcome, Outcome::Fault(FaultKind::NullDereference, _)) {
            self.try_union_pointers(case, max_steps, &mut run, tracer, shadow);
        }
        if run.outcome != Outcome::Invalid {
            case.calls.truncate(self.state.results.len() + 1);
        }
        self.prune(case, &run);
        run
    }

    fn prune(&self, case: &mut TestCase, run: &Run) {
        if run.outcome.is_clean() || matches!(run.outcome, Outcome::Fault(..)) {
            self.state.environment.process.prune(case);
        }
    }

    /// As [`Self::replay`], but a program's files follow the changes of their names.
    pub fn replay_renaming(&mut self, case: &mut TestCase, max_steps: u64) -> Run {
        let mut work = 0;
        self.state.environment.process.follows_names = true;
        let run = loop {
            match self.run_settled(case, max_steps, Variation::Usual) {
                Stop::Need(need @ Need::File { .. }) => {
                    work += self.steps(max_steps);
                    self.state.program.shapes.repair(case, need);
                }
                stop => break self.conclude_settled(stop, case, max_steps),
            }
        };
        self.state.environment.process.follows_names = false;
        self.prune(case, &run);
        Run { work: work + run.work, ..run }
    }

    /// What the last run wrote to standard output and to files.
    pub fn products(&self) -> impl Iterator<Item = &[u8]> {
        let streams = self.state.environment.streams.iter().enumerate();
        streams.filter(|(number, it)| it.is_written && *number != 2).map(|(_, it)| &it.bytes[..])
    }

    fn complete(
        &mut self,
        case: &mut TestCase,
        max_steps: u64,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Run {
        let (mut work, mut repairs) = (0, 0);
        loop {
            self.state.reset(Mode::Exploring, Variation::Usual, max_steps);
            let mut stop = self
                .state
                .run_case(case, tracer, shadow)
                .map_or_else(|stop| *stop, |()| Stop::Returned);
            let mut needs = std::mem::take(&mut self.state.environment.deferred);
            if let Stop::Need(need) = &stop {
                needs.push(need.clone());
            }
            if !needs.is_empty() {
                repairs += 1;
                work += self.steps(max_steps);
                let shapes = &self.state.program.shapes;
                let is_affordable =
                    repairs <= MAX_REPAIRS && work <= 3 * max_steps + MIN_STEPS_FOR_REPAIRS;
                if is_affordable
                    && needs.into_iter().all(|need| shapes.repair(case, need).is_some())
                {
                    shapes.normalise(case);
                    continue;
                }
                stop = Stop::Invalid;
            }
            let run = self.conclude(stop, case, max_steps);
            return Run { work: work + run.work, ..run };
        }
    }

    /// A pointer in a union starts as null, and nothing shows which one was dereferenced. So each
    /// is given a target in turn, and the first that gets the run further is kept.
    fn try_union_pointers(
        &mut self,
        case: &mut TestCase,
        max_steps: u64,
        run: &mut Run,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) {
        let shapes = &self.state.program.shapes;
        let unset = case.objects.iter_enumerated().rev().flat_map(|(id, object)| {
            let is_unset = |leaf: &Leaf| {
                leaf.in_union && leaf.is_pointer() && object.pointer_at(leaf.offset()).is_none()
            };
            shapes.leaves(object).into_iter().filter(is_unset).map(move |leaf| (id, leaf.at(0)))
        });
        let guesses: Vec<_> = unset.take(MAX_UNION_GUESSES).collect();
        for &(object, leaf) in &guesses {
            let mut guess = case.clone();
            if shapes.point(&mut guess, object, leaf, Usage::Dereferenced).is_some() {
                shapes.normalise(&mut guess);
                let next = self.complete(&mut guess, max_steps, tracer, shadow);
                run.work += next.work;
                if next.outcome != run.outcome && next.outcome != Outcome::Invalid {
                    (*case, *run) = (guess, Run { work: run.work, ..next });
                    return;
                }
            }
        }
        if !guesses.is_empty() {
            // The tracer must be left with the run that is reported.
            run.work += self.complete(case, max_steps, tracer, shadow).work;
        }
    }

    /// Runs `case` as its written form would run: nothing is added, and what is undecided is null.
    pub fn replay(&mut self, case: &TestCase, max_steps: u64, variation: Variation) -> Run {
        let stop = self.run_settled(case, max_steps, variation);
        self.conclude_settled(stop, case, max_steps)
    }

    fn run_settled(&mut self, case: &TestCase, max_steps: u64, variation: Variation) -> Stop {
        self.state.reset(Mode::Settled, variation, max_steps);
        self.state.run_case(case, &mut (), &mut ()).map_or_else(|stop| *stop, |()| Stop::Returned)
    }

    fn conclude_settled(&mut self, stop: Stop, case: &TestCase, max_steps: u64) -> Run {
        let run = self.conclude(stop, case, max_steps);
        let is_early =
            run.outcome != Outcome::Returned && self.state.results.len() + 1 < case.calls.len();
        if is_early { Run { outcome: Outcome::Invalid, ..run } } else { run }
    }

    fn steps(&self, max_steps: u64) -> u64 {
        max_steps.saturating_add_signed(-self.state.fuel)
    }

    fn conclude(&mut self, stop: Stop, case: &TestCase, max_steps: u64) -> Run {
        let steps = self.steps(max_steps);
        let outcome = match stop {
            Stop::Returned => Outcome::Returned,
            Stop::Exited(status) | Stop::Quit(status) => Outcome::Exited(status),
            Stop::Aborted => Outcome::Aborted,
            Stop::Threw(Thrown { exception, message }) => {
                self.message = message;
                Outcome::Threw(exception)
            }
            Stop::Rejected => Outcome::Rejected,
            Stop::CutOff { script, call } => Outcome::CutOff { script, call },
            // Only a thunk's own guards can fault before any of the user's code is running.
            Stop::Fault(_) if self.state.program.is_outside_users_code(self.state.user_site()) => {
                Outcome::Invalid
            }
            Stop::Fault(kind) => Outcome::Fault(kind, self.state.user_site()),
            Stop::Unsupported(what) => Outcome::Unsupported(what, self.state.user_site()),
            Stop::OutOfFuel => match self.find_cycle(case) {
                Some(site) => Outcome::Fault(FaultKind::EndlessLoop, site),
                None => Outcome::OutOfSteps,
            },
            Stop::Need(_) | Stop::Invalid | Stop::WantsInput => Outcome::Invalid,
        };
        let state = &self.state;
        // Most such runs go on to a bad access, which tells the user more. The others could not pass natively.
        let outcome = match state.wrapped_pointer.filter(|_| outcome.is_clean()) {
            Some(site) => {
                Outcome::Unsupported("a pointer that an unsigned offset wraps around".into(), site)
            }
            None => outcome,
        };
        Run {
            outcome,
            steps,
            work: steps,
            depends_on_addresses: state.depends_on_addresses,
            allocations: state.environment.allocations,
        }
    }

    /// Goes on a jump at a time. If the whole state comes round again, the loop has no end; this
    /// gives its first site, so that the same loop is always the same fault.
    fn find_cycle(&mut self, case: &TestCase) -> Option<Site> {
        let state = &mut self.state;
        let moment = |state: &State| {
            (state.site, state.depth(), state.environment.calls.iter().sum::<u32>())
        };
        let (start, registers, memory) =
            (moment(state), state.frame_registers().to_vec(), state.memory.written());
        let mut first = (state.depth(), state.user_site());
        for _ in 0..MAX_CYCLE {
            state.fuel = 0;
            if state.execute(case, &mut (), &mut ()) != Stop::OutOfFuel || state.depth() < start.1 {
                return None;
            }
            first = first.min((state.depth(), state.user_site()));
            if moment(state) == start && state.frame_registers() == registers {
                return (state.memory.written() == memory).then_some(first.1);
            }
        }
        None
    }
}
