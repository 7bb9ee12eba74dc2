//! Where every engine tries its inputs: it runs them, and keeps those that are worth keeping.

use std::sync::Arc;

use chaski_exec::input::{PointerSlot, compact};
use chaski_exec::symbolic::{Aim, Symbolic};
use chaski_exec::{Outcome, Program, Run, Runner, Shadow, Variation};
use chaski_model::case::{Pointer, TestCase};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;

use crate::board::{Finds, Grade, Rank, Sight, Spoiler, Standings, Witness};
use crate::catalogue::Catalogue;
use crate::coverage::{Novelty, Recorder, Seen, Trace};
use crate::prove::Prover;
use crate::solving::Desk;

/// No run may take more steps. This is what bounds endless loops.
pub const MAX_STEPS: u64 = 4_000_000;

/// What a run may take at first. One that shows promise by then gets [`MAX_STEPS`].
pub const QUICK_STEPS: u64 = 20_000;

/// What preparing and judging a run costs, in steps.
const RUN_OVERHEAD: u64 = 60;

/// A longer sequence makes a poor start for another.
const MAX_EXAMPLE_CALLS: usize = 5;

/// Keeps runs that go on and on from taking over a search.
#[derive(Clone, Default)]
pub struct Patience {
    in_all: u64,
    on_long_runs: u64,
    /// The length of the last long run, if even that was not enough.
    last_in_vain: u64,
}

impl Patience {
    /// How many steps a run that has been cut off may have on a second try.
    fn steps_for_long_run(&self, shows_promise: bool) -> u64 {
        let share = if shows_promise { self.in_all / 2 + 8 * QUICK_STEPS } else { self.in_all / 8 };
        share.saturating_sub(self.on_long_runs).min(MAX_STEPS)
    }
}

pub struct Trial {
    pub run: Run,
    pub novelty: Novelty,
}

impl Trial {
    /// The steps that the same input, or one like it, should be given.
    pub fn steps_to_allow(&self) -> u64 {
        match self.run.outcome {
            Outcome::OutOfSteps | Outcome::Fault(FaultKind::EndlessLoop, _) => QUICK_STEPS,
            _ => (3 * self.run.steps + QUICK_STEPS).min(MAX_STEPS),
        }
    }
}

/// One worker's tools, and the state of the task that it is on.
pub struct Lab<'a> {
    pub program: &'a Program,
    pub catalogue: &'a Catalogue<'a>,
    pub runner: Runner<'a>,
    pub trace: Trace,
    pub desk: Desk<'a>,
    pub prover: Option<&'a Prover<'a>>,
    public_only: bool,
    /// Tests may only run the program, as its user could.
    pub is_from_outside: bool,
    pub standings: Standings,
    pub finds: Finds,
}

impl<'a> Lab<'a> {
    pub fn new(
        program: &'a Program,
        catalogue: &'a Catalogue<'a>,
        settings: &'a crate::Settings,
        prover: Option<&'a Prover<'a>>,
        standings: Standings,
    ) -> Self {
        Self {
            program,
            catalogue,
            runner: Runner::new(program),
            trace: Trace::new(&catalogue.edges),
            desk: Desk::new(settings),
            prover,
            public_only: settings.public_only,
            is_from_outside: settings.main_only && program.main().is_some(),
            standings,
            finds: Finds::default(),
        }
    }

    /// Runs and judges a normalised input, which grows as the code asks.
    pub fn try_case(&mut self, case: &mut TestCase, seen: &mut Seen, max_steps: u64) -> Trial {
        let mut run = self.run(case, seen, max_steps, &mut ());
        seen.patience.in_all += run.work + RUN_OVERHEAD;
        if run.outcome == Outcome::OutOfSteps {
            let longer =
                seen.patience.steps_for_long_run(seen.novelty(&self.trace, true) != Novelty::None);
            // Saving up for a much longer try gets further than many that are a little longer.
            if longer
                >= MAX_STEPS
                    .min(8 * max_steps)
                    .max(seen.patience.last_in_vain.saturating_mul(2).min(MAX_STEPS))
            {
                run = self.run(case, seen, longer, &mut ());
                seen.patience.on_long_runs += run.work;
                seen.patience.last_in_vain =
                    if run.outcome == Outcome::OutOfSteps { longer } else { 0 };
            }
        }
        self.judge(case, seen, run)
    }

    /// As `try_case`, and leaves the path condition in `symbolic`. The case keeps its numbering.
    pub fn shadow_case(
        &mut self,
        case: &mut TestCase,
        seen: &mut Seen,
        max_steps: u64,
        symbolic: &mut Symbolic,
    ) -> Trial {
        const SLOWDOWN: u64 = 3;
        const STEPS_PER_TERM: u64 = 12;
        let terms = symbolic.terms.len();
        let run = self.run(case, seen, max_steps, symbolic);
        self.desk.spent += SLOWDOWN * run.work
            + STEPS_PER_TERM * (symbolic.terms.len() - terms) as u64
            + self.program.sites() as u64 / 32;
        self.finds.sights.extend(self.trace.edges().map(|edge| (edge, Sight::Concrete)));
        self.finds.sights.extend(symbolic.path.forks.iter().filter_map(|fork| match fork.aim {
            Aim::Edge(edge) => Some((edge, Sight::Symbolic)),
            _ => None,
        }));
        self.judge(&mut case.clone(), seen, run)
    }

    fn run(
        &mut self,
        case: &mut TestCase,
        seen: &Seen,
        max_steps: u64,
        shadow: &mut impl Shadow,
    ) -> Run {
        let mut recorder = Recorder { trace: &mut self.trace, edges: &self.catalogue.edges, seen };
        let run = self.runner.explore(case, max_steps, &mut recorder, shadow);
        self.desk.spent += run.work + RUN_OVERHEAD;
        self.desk.stats.runs += 1;
        run
    }

    fn judge(&mut self, case: &mut TestCase, seen: &mut Seen, run: Run) -> Trial {
        let is_clean = run.outcome.is_clean();
        match &run.outcome {
            Outcome::Invalid => return Trial { run, novelty: Novelty::None },
            Outcome::Unsupported(what, site)
                if self.finds.unsupported.iter().all(|known| known.0 != *site) =>
            {
                self.finds.unsupported.push((*site, what.clone()));
            }
            Outcome::OutOfSteps => self.finds.cut_off += 1,
            _ => {}
        }
        let is_invented = !is_clean || self.catalogue.is_invented(case);
        let mut novelty = seen.novelty(&self.trace, is_invented);
        let is_wanted = match run.outcome {
            Outcome::Fault(kind, site) => {
                !self.standings.faults.contains_key(&(kind, site)) || novelty != Novelty::None
            }
            _ => {
                is_clean
                    && (novelty != Novelty::None
                        || self.runner.labels().iter().any(|label| self.standings.is_open(*label))
                            && !run.depends_on_addresses)
            }
        };
        if novelty == Novelty::None && !is_wanted {
            if !is_clean {
                self.spoil(self.unwitnessed_labels(), Spoiler::of(&run.outcome));
            }
            return Trial { run, novelty };
        }
        compact(case);
        let fresh = self.unwitnessed_labels();
        if !self.may_use(case, &run.outcome) {
            if !self.standings.is_impossible(self.program, case, &run.outcome, self.runner.labels())
            {
                self.spoil(fresh, Spoiler::Forbidden);
            }
            return Trial { run, novelty: Novelty::None };
        }
        let labels = self.runner.labels().to_vec();
        let rank = self.rank(case, &run);
        self.finds.edges.extend(self.trace.edges().filter(|edge| !seen.has(edge.index())));
        seen.add(&self.trace, is_invented);
        if is_wanted && self.offer_witness(case, &run, labels, rank) {
            novelty = Novelty::Edge;
        }
        self.spoil(fresh, Spoiler::of(&run.outcome));
        if novelty != Novelty::None {
            let kept = Arc::new(case.clone());
            if run.outcome == Outcome::Returned
                && rank.grade == Grade::Public
                && case.calls.len() <= MAX_EXAMPLE_CALLS
            {
                self.finds.examples.push(Arc::clone(&kept));
            }
            self.finds.shared.push(kept);
        }
        Trial { run, novelty }
    }

    /// Of the run that has just ended.
    fn unwitnessed_labels(&self) -> Vec<LabelId> {
        let labels = self.runner.labels().iter().copied();
        labels.filter(|label| self.standings.labels[*label].is_none()).collect()
    }

    /// Notes which of the labels that a run fired still have no witness.
    fn spoil(&mut self, labels: Vec<LabelId>, spoiler: Spoiler) {
        for label in labels.into_iter().filter(|label| self.standings.labels[*label].is_none()) {
            spoiler.note(label, &mut self.finds.spoiled);
        }
    }

    /// Of the case that has just run.
    pub fn may_use(&self, case: &TestCase, outcome: &Outcome) -> bool {
        !self.standings.is_impossible(self.program, case, outcome, self.runner.labels())
            && self.catalogue.is_allowed(case)
            && !(self.public_only && self.program.shapes().is_white_box(case))
            && !(self.is_from_outside && case.process.is_some() && self.catalogue.is_invented(case))
    }

    /// An input as a witness, whether or not it is the best for anything.
    pub fn witness(&mut self, mut case: TestCase, seen: &Seen) -> Option<Arc<Witness>> {
        let run = self.run(&mut case, seen, MAX_STEPS, &mut ());
        compact(&mut case);
        let has_ended = run.outcome.is_clean() || matches!(run.outcome, Outcome::Fault(..));
        (has_ended && self.may_use(&case, &run.outcome)).then(|| {
            let (labels, rank) = (self.runner.labels().to_vec(), self.rank(&case, &run));
            Arc::new(Witness { case, outcome: run.outcome, labels, rank, steps: run.steps })
        })
    }

    pub fn rank(&mut self, case: &TestCase, run: &Run) -> Rank {
        let (rank, shapes) = (self.catalogue.rank(case), self.program.shapes());
        let ends_in_entry =
            case.calls.last().is_some_and(|call| self.catalogue.is_entry(call.function));
        let has_uninvited_null = || {
            case.objects.iter_enumerated().any(|(object, holder)| {
                let mut nulls =
                    holder.pointers.iter().filter(|(_, pointer)| *pointer == Pointer::Null);
                nulls.any(|&(offset, _)| {
                    !shapes.is_declared_nullable(case, PointerSlot { object, offset })
                })
            })
        };
        let grade = match run.outcome {
            Outcome::Fault(FaultKind::NullDereference, _)
                if case.process.is_none() && has_uninvited_null() =>
            {
                Grade::ForcedFault
            }
            Outcome::Fault(..) if !ends_in_entry || !self.catalogue.is_fair(case) => {
                Grade::ForcedFault
            }
            Outcome::Fault(..)
                if self.runner.is_certain(case, &run.outcome, run.steps + QUICK_STEPS) =>
            {
                Grade::DocumentedFault
            }
            Outcome::Fault(..) => Grade::ConditionalFault,
            _ if run.depends_on_addresses => Grade::Fragile,
            _ => rank.grade,
        };
        Rank { grade, ..rank }
    }

    /// Keeps an input that is the best so far for a label or a fault. Tells whether a label got a
    /// better grade.
    fn offer_witness(
        &mut self,
        case: &TestCase,
        run: &Run,
        labels: Vec<LabelId>,
        rank: Rank,
    ) -> bool {
        let standings = &mut self.standings;
        let fault = match run.outcome {
            Outcome::Fault(kind, site) => Some((kind, site)),
            _ => None,
        };
        let is_best_reproducer =
            fault.is_some_and(|fault| rank.improves_on(standings.faults.get(&fault).copied()));
        // No sanitizer sees an uninitialised read, so its reproducer would confirm nothing.
        let can_cover = !matches!(fault, Some((FaultKind::UninitialisedRead, _)));
        let labels = if can_cover { labels } else { Vec::new() };
        if !is_best_reproducer
            && !labels.iter().any(|label| rank.improves_on(standings.labels[*label]))
        {
            return false;
        }
        let again = self.runner.replay(case, 2 * run.steps + QUICK_STEPS, Variation::Perturbed);
        self.desk.spent += again.work;
        let fired_again = if can_cover { self.runner.labels() } else { &[] };
        let agreed = self.program.agreed_labels(&labels, fired_again);
        let Some(labels) = agreed.filter(|agreed| {
            again.outcome == run.outcome
                && (is_best_reproducer
                    || agreed.iter().any(|label| rank.improves_on(standings.labels[*label])))
        }) else {
            return false;
        };
        let mut is_progress = false;
        for &label in &labels {
            let best = &mut standings.labels[label];
            if rank.improves_on(*best) {
                is_progress |= best.replace(rank).is_none_or(|old| old.grade != rank.grade);
            }
        }
        if let (Some(fault), true) = (fault, is_best_reproducer) {
            standings.faults.insert(fault, rank);
        }
        let witness = Witness {
            case: case.clone(),
            outcome: run.outcome.clone(),
            labels,
            rank,
            steps: run.steps,
        };
        self.finds.witnesses.push(Arc::new(witness));
        is_progress
    }
}
