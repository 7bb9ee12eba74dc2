//! Asks a solver about what abstract interpretation has left in one function, with ever more effort.

use std::collections::BTreeMap;

use chaski_ir::FuncId;
use chaski_model::proof::{Method, Proof};
use rustc_hash::FxHashMap;

use super::Prover;
use super::query::{Finding, Session};
use crate::encode::{Encoding, Guard, Invariants, Origin, Plan};
use crate::ranges::Event;
use crate::solving::Desk;

const MAX_EFFORT: u8 = 4;

/// How many instructions an encoding may have before callees are left out.
const INLINING: usize = 600;
const MAX_ROUNDS: u128 = 130;
const MAX_RECURSION: usize = 8;
const MAX_CALLERS: usize = 8;

/// From the cheapest to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Strategy {
    /// The function alone, with its loops cut.
    Alone,
    Induction,
    /// With the first rounds of each loop written out, and the last two.
    Unfolding,
    Unrolling,
    /// Within each of its callers.
    Callers,
}

/// A level of effort for the solver, and a strategy.
pub type Stage = (u8, Strategy);

/// What is still to be tried in one function.
pub struct Attempts {
    function: FuncId,
    /// An event leaves a strategy for good once that finds it possible.
    pending: BTreeMap<Stage, Vec<Event>>,
    /// By analysis, strategy and the function that is encoded; with whether they are proved yet.
    invariants: FxHashMap<(usize, Strategy, FuncId), (Invariants, bool)>,
}

/// One stage, for as long as the budget allows.
struct Turn<'a, 'd> {
    prover: &'a Prover<'a>,
    attempts: &'a mut Attempts,
    session: Session<'a, 'd>,
    strategy: Strategy,
    /// By analysis. An event is impossible if it is in each encoding; without any, it is not.
    views: BTreeMap<usize, Option<Vec<Encoding>>>,
    /// The budget ran out while the invariants were being weeded.
    is_interrupted: bool,
}

impl Attempts {
    pub fn new(prover: &Prover, function: FuncId, events: Vec<Event>) -> Self {
        let (world, facts) = (&prover.world, prover.boldest().functions[function].as_ref());
        let has_loop =
            |id: &FuncId| !world.body(*id).loops.all.is_empty() || world.callers[*id].contains(id);
        let has_loop =
            has_loop(&function) || facts.is_some_and(|it| it.callees.iter().any(has_loop));
        let has_few_callers = world.callers[function].len() <= MAX_CALLERS
            && world.roots.get(&function) != Some(&None);
        let strategies = [
            (Strategy::Alone, true),
            (Strategy::Induction, has_loop),
            (Strategy::Unfolding, has_loop),
            (Strategy::Unrolling, has_loop),
            (Strategy::Callers, has_few_callers),
        ];
        let pending = strategies
            .into_iter()
            .filter(|it| it.1 && !events.is_empty())
            .map(|it| ((0, it.0), events.clone()));
        Self { function, pending: pending.collect(), invariants: FxHashMap::default() }
    }

    pub fn next_stage(&self) -> Option<Stage> {
        self.pending.keys().next().copied()
    }

    /// Goes on with the next stage, for the events that are still wanted.
    pub fn work(
        &mut self,
        prover: &Prover,
        desk: &mut Desk,
        is_wanted: impl Fn(Event) -> bool,
    ) -> Vec<(Event, Proof)> {
        let Some(((effort, strategy), mut events)) = self.pending.pop_first() else {
            return Vec::new();
        };
        events.retain(|event| is_wanted(*event));
        let session = Session::new(desk);
        let mut turn = Turn {
            prover,
            attempts: self,
            session,
            strategy,
            views: BTreeMap::new(),
            is_interrupted: false,
        };
        let (mut proofs, mut harder, mut done) = (Vec::new(), Vec::new(), 0);
        while let Some(&event) = events.get(done) {
            let verdict = turn.settle(event, effort);
            if turn.is_interrupted {
                break;
            }
            match verdict {
                Ok(proof) => proofs.push((event, proof)),
                Err(Finding::Undecided) if effort < MAX_EFFORT => harder.push(event),
                Err(_) => {}
            }
            done += 1;
            if !turn.session.desk.has_allowance() {
                break;
            }
        }
        for (effort, events) in [(effort, events.split_off(done)), (effort + 1, harder)] {
            if !events.is_empty() {
                self.pending.entry((effort, strategy)).or_default().extend(events);
            }
        }
        proofs
    }
}

impl Turn<'_, '_> {
    fn settle(&mut self, event: Event, effort: u8) -> Result<Proof, Finding> {
        let (prover, boldest) = (self.prover, self.prover.analyses.len() - 1);
        match self.judge(boldest, event, effort) {
            Finding::Impossible => {}
            finding => return Err(finding),
        }
        let mut doubt = Finding::Possible;
        for (index, analysis) in prover.analyses_for(event) {
            let facts = analysis.functions[self.attempts.function].as_ref();
            if facts.is_none_or(|facts| !facts.events.contains(&event)) {
                // Ranges have a proof as modest, unless it could not name its fault.
                break;
            }
            // It is worth some more effort to find that a proof needs less.
            match if index == boldest {
                Finding::Impossible
            } else {
                self.judge(index, event, effort + 1)
            } {
                Finding::Impossible => {
                    let proof = self.proof(index, event, effort).ok_or(doubt)?;
                    let function = self.attempts.function;
                    let holds_anyway =
                        || self.judge(boldest + 1, event, effort + 1) == Finding::Impossible;
                    return Ok(prover.weigh_shifts(proof, function, holds_anyway));
                }
                Finding::Undecided => doubt = Finding::Undecided,
                Finding::Possible => {}
            }
        }
        Err(doubt)
    }

    fn judge(&mut self, analysis: usize, event: Event, effort: u8) -> Finding {
        if !self.views.contains_key(&analysis) {
            let views = self.encode_all(analysis);
            self.views.insert(analysis, views);
        }
        let Some(views) = &self.views[&analysis] else { return Finding::Possible };
        let mut findings = views.iter().filter_map(|encoding| {
            let (links, goal) = encoding.unite(
                &mut self.session.terms,
                encoding.goals.get(&(self.attempts.function, event))?,
            );
            Some(self.session.ask(&links, goal, effort))
        });
        findings.find(|finding| *finding != Finding::Impossible).unwrap_or(Finding::Impossible)
    }

    fn encode_all(&mut self, analysis: usize) -> Option<Vec<Encoding>> {
        let (function, world, found) =
            (self.attempts.function, &self.prover.world, self.prover.analysis(analysis));
        if self.strategy != Strategy::Callers {
            return found.functions[function]
                .iter()
                .map(|_| self.encode(analysis, function))
                .collect();
        }
        if world
            .roots
            .get(&function)
            .is_some_and(|thunk| thunk.is_none() || !found.mode.preconditions)
        {
            return None;
        }
        let calls = |caller: &&FuncId| {
            found.functions[**caller].as_ref().is_some_and(|it| it.callees.contains(&function))
        };
        let callers = world.callers[function].iter().filter(calls);
        callers
            .map(|caller| {
                self.encode(analysis, *caller).filter(|it| !it.skipped.contains(&function))
            })
            .collect()
    }

    fn encode(&mut self, analysis: usize, id: FuncId) -> Option<Encoding> {
        let plain = Plan { inlining: INLINING, ..Plan::default() };
        let plan = match self.strategy {
            Strategy::Alone | Strategy::Induction => plain,
            Strategy::Unfolding => Plan { unfolded: Some(1), ..plain },
            Strategy::Unrolling => Plan {
                max_rounds: MAX_ROUNDS,
                unfolded: Some(MAX_ROUNDS / 2),
                inlining: 8 * INLINING,
                recursion: MAX_RECURSION,
                ..plain
            },
            Strategy::Callers => Plan {
                max_rounds: MAX_ROUNDS / 8,
                always_inlined: Some(self.attempts.function),
                ..plain
            },
        };
        let guesses = matches!(self.strategy, Strategy::Induction | Strategy::Callers);
        let (invariants, are_proved) =
            self.attempts.invariants.entry((analysis, self.strategy, id)).or_default();
        loop {
            let plan = Plan { invariants: guesses.then_some(invariants), ..plan };
            let mut encoding = Encoding::of(
                &mut self.session.terms,
                &self.prover.world,
                self.prover.analysis(analysis),
                id,
                plan,
            );
            self.session.desk.spent += encoding.cost();
            *are_proved = *are_proved || self.session.weed(&mut encoding, invariants);
            if *are_proved {
                return Some(encoding)
                    .filter(|it| self.strategy != Strategy::Unrolling || it.is_unrolled);
            }
            self.is_interrupted |= !self.session.desk.has_allowance();
            (!self.is_interrupted).then_some(())?;
        }
    }

    fn proof(&mut self, analysis: usize, event: Event, effort: u8) -> Option<Proof> {
        let (views, function) = (self.views[&analysis].as_ref()?, self.attempts.function);
        let goals = Vec::from_iter(views.iter().flat_map(|it| {
            it.goals.get(&(function, event)).into_iter().flatten().map(move |goal| (it, goal))
        }));
        let links = goals
            .last()
            .map(|(encoding, goal)| encoding.guards.links(Guard::TRUE, goal.guard))
            .unwrap_or_default();
        let core = match goals[..] {
            [(_, goal)] if effort == 0 => self.session.core(&links, goal.condition),
            _ => None,
        };
        let needed = core.as_ref().unwrap_or(&links);
        let always = self.session.terms.constant(1, 1);
        let mut is_exhausted = |it: &Encoding| {
            let is_idle = |rest: &Guard| {
                self.session.ask(&it.guards.links(Guard::TRUE, *rest), always, effort)
                    == Finding::Impossible
            };
            it.is_unrolled && it.remainders.iter().all(is_idle)
        };
        let has_invariant =
            needed.iter().any(|link| matches!(link.origin, Origin::Invariant { .. }));
        let method = match self.strategy {
            Strategy::Alone => Method::Solver,
            Strategy::Unrolling if views.iter().all(&mut is_exhausted) => Method::Exhaustion,
            Strategy::Callers if !has_invariant => Method::Solver,
            _ => Method::Induction,
        };
        let check = needed.iter().rfind(|link| matches!(link.origin, Origin::Check));
        let fault = check
            .into_iter()
            .chain(needed.iter().rev())
            .chain(links.iter().rev())
            .find_map(|link| link.fault);
        let has_predicate =
            goals.iter().any(|it| self.session.terms.as_constant(it.1.condition).is_none());
        let mut reason = self.prover.explain_links(needed, core.is_some(), has_predicate);
        if self.strategy == Strategy::Callers {
            reason += &format!(
                ", in any call of `{}`",
                chaski_ir::mangling::readable(&self.prover.world.module.functions[function].name)
            );
        }
        self.prover.proof(
            self.prover.analysis(analysis).mode,
            (function, event),
            reason,
            method,
            fault,
        )
    }
}
