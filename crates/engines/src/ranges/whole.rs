//! Analyses a whole unit: results from the bottom up, arguments from the roots down, and all of that
//! again until the invariants of static variables hold.

use std::collections::BTreeSet;
use std::rc::Rc;

use chaski_ir::{BlockId, Constant, DataId, FuncId, Symbol, Value};
use chaski_model::IndexVec;
use chaski_model::objective::LabelId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fixpoint::{Outcome, Run};
use super::statics::{Statics, Writes, add_write};
use super::{Event, Fact, FaultSite, Mode, Obstacle, ObstacleKind, all_include, pairwise};
use crate::flow::{Body, LoopId, World};

/// The calls of a function are told apart in this many groups.
const MAX_CONTEXTS: usize = 6;

/// A function of at most this size is analysed anew for the arguments of each call, this deep.
const SMALL_FUNCTION: usize = 200;
const MAX_DEPTH: u32 = 3;
const MAX_CACHED: usize = 24;

/// In a larger group of recursive functions, a result that is not known yet counts as arbitrary.
const SMALL_GROUP: usize = 8;

const ROUNDS_WITH_THRESHOLDS: usize = 5;

/// What holds of a function in all its calls.
#[derive(Default)]
pub struct Facts {
    pub events: FxHashSet<Event>,
    /// Why the labels that are not among the events never fire.
    pub obstacles: FxHashMap<LabelId, Obstacle>,
    pub is_reached: IndexVec<BlockId, bool>,
    /// Of the parameters, loads and results that cannot be just anything.
    pub values: FxHashMap<Value, Fact>,
    pub trips: IndexVec<LoopId, Option<u128>>,
    /// The known functions that it calls.
    pub callees: FxHashSet<FuncId>,
}

pub struct Analysis {
    pub mode: Mode,
    /// There are none for a function that no run calls.
    pub functions: IndexVec<FuncId, Option<Facts>>,
}

#[derive(Clone)]
enum Summary {
    Arbitrary,
    Returns(Vec<Fact>),
    NeverReturns,
}

pub struct Analyser<'w> {
    pub world: &'w World<'w>,
    pub mode: Mode,
    pub statics: Statics,
    /// Each function's results for any arguments.
    summaries: IndexVec<FuncId, Summary>,
    cache: IndexVec<FuncId, Vec<Cached>>,
    /// Its summary and cache may rest on invariants that have changed.
    is_stale: IndexVec<FuncId, bool>,
    is_recursive: IndexVec<FuncId, bool>,
    depth: u32,
    must_stop: &'w (dyn Fn() -> bool + Sync),
}

/// Arguments, and what the function does with them.
type Cached = (Vec<Fact>, Rc<Outcome>);

type Outcomes = IndexVec<FuncId, Vec<Rc<Outcome>>>;

impl Analysis {
    /// Gives nothing if it `must_stop` before it is done.
    pub fn of(world: &World, mode: Mode, must_stop: &(dyn Fn() -> bool + Sync)) -> Option<Self> {
        let functions = &world.module.functions;
        let mut analyser = Analyser {
            statics: Statics::default(),
            summaries: functions.iter().map(|_| Summary::Arbitrary).collect(),
            cache: functions.iter().map(|_| Vec::new()).collect(),
            is_stale: functions.iter().map(|_| true).collect(),
            is_recursive: functions.iter().map(|_| false).collect(),
            depth: 0,
            world,
            mode,
            must_stop,
        };
        let recursive = world.groups.iter().filter(|group| world.is_recursive(group)).flatten();
        recursive.for_each(|id| analyser.is_recursive[*id] = true);
        let mut round = 0;
        let writes = loop {
            let writes = writes(&analyser.round()?);
            round += 1;
            let thresholds = |id| {
                if round < ROUNDS_WITH_THRESHOLDS { &world.body(id).thresholds[..] } else { &[] }
            };
            match analyser.statics.widen(&writes, thresholds) {
                grown if grown.is_empty() => break writes,
                grown => analyser.invalidate(&grown),
            }
        };
        let narrowed = analyser.statics.narrow(writes);
        analyser.invalidate(&narrowed);
        let functions = analyser.round()?.iter().map(|outcomes| Facts::of(outcomes)).collect();
        Some(Self { mode, functions })
    }
}

fn writes(outcomes: &Outcomes) -> Writes {
    let mut writes = Writes::new();
    outcomes
        .iter()
        .flatten()
        .flat_map(|it| &it.notes.writes)
        .for_each(|write| add_write(&mut writes, write));
    writes
}

impl Facts {
    /// Those that hold of any function.
    pub fn none(body: &Body) -> Self {
        Self {
            is_reached: body.function.blocks.iter().map(|_| true).collect(),
            trips: body.loops.all.iter().map(|_| None).collect(),
            ..Self::default()
        }
    }

    fn of(outcomes: &[Rc<Outcome>]) -> Option<Self> {
        let first = outcomes.first()?;
        let mut facts = Self {
            is_reached: first.is_reached.clone(),
            trips: first.trips.clone(),
            ..Self::default()
        };
        for outcome in outcomes {
            facts.events.extend(&outcome.notes.events);
            facts.callees.extend(outcome.notes.calls.iter().map(|call| call.0));
            for (label, obstacle) in &outcome.notes.blocked {
                facts
                    .obstacles
                    .entry(*label)
                    .and_modify(|known| known.blend(obstacle))
                    .or_insert(*obstacle);
            }
            facts
                .is_reached
                .iter_mut()
                .zip(&outcome.is_reached)
                .for_each(|(ours, theirs)| *ours |= theirs);
            for (value, fact) in &outcome.sources {
                facts
                    .values
                    .entry(*value)
                    .and_modify(|known| *known = known.join(fact))
                    .or_insert(*fact);
            }
            for (ours, theirs) in facts.trips.iter_mut().zip(&outcome.trips) {
                *ours = ours.zip(*theirs).map(|(ours, theirs)| ours.max(theirs));
            }
        }
        facts.values.retain(|_, fact| !fact.values.is_any());
        Some(facts)
    }
}

impl Obstacle {
    /// Makes it true of another call as well. The one that lets runs get furthest stands for both.
    fn blend(&mut self, other: &Self) {
        use ObstacleKind::*;
        let hull = |ours: Option<super::Compared>, theirs: Option<super::Compared>| {
            let (ours, theirs) = ours.zip(theirs).filter(|it| it.0.limits == it.1.limits)?;
            Some(super::Compared {
                low: ours.low.min(theirs.low),
                high: ours.high.max(theirs.high),
                ..ours
            })
        };
        self.fault = self.fault.or(other.fault);
        self.kind = match (self.kind, other.kind) {
            (Predicate(ours), Predicate(theirs)) => Predicate(hull(ours, theirs)),
            (Edge { from, to, compared }, Edge { from: other, compared: theirs, .. })
                if from == other =>
            {
                Edge { from, to, compared: hull(compared, theirs) }
            }
            (Edge { from, .. }, Edge { from: other, .. }) if from > other => self.kind,
            (Predicate(_), _) => self.kind,
            _ => other.kind,
        };
    }
}

impl Analyser<'_> {
    fn anything(&self, id: FuncId) -> Vec<Fact> {
        let body = self.world.body(id);
        body.function.parameters().iter().map(|it| Fact::any(body.width(*it))).collect()
    }

    /// Arguments that do not match the parameters, as without a prototype, count as arbitrary.
    pub fn fitted(&self, id: FuncId, arguments: Vec<Fact>) -> Vec<Fact> {
        let body = self.world.body(id);
        let widths = body.function.parameters().iter().map(|it| body.width(*it));
        if widths.eq(arguments.iter().map(|it| it.values.width())) {
            arguments
        } else {
            self.anything(id)
        }
    }

    /// `None` if the call never returns. An empty list says nothing.
    pub fn results(&mut self, id: FuncId, arguments: &[Fact]) -> Option<Vec<Fact>> {
        let is_small = !self.is_recursive[id] && self.world.body(id).size <= SMALL_FUNCTION;
        match self.summaries[id].clone() {
            Summary::Arbitrary => Some(Vec::new()),
            Summary::NeverReturns => None,
            Summary::Returns(results) if results.is_empty() || !is_small => Some(results),
            Summary::Returns(results) => {
                let has_room = self.depth <= MAX_DEPTH && self.cache[id].len() < MAX_CACHED;
                match has_room || self.cached(id, arguments).is_some() {
                    true => self.outcome(id, arguments).notes.results.clone(),
                    false => Some(results),
                }
            }
        }
    }

    /// A fault that may be what keeps a call from returning.
    pub fn why_no_return(&self, id: FuncId, arguments: &[Fact]) -> Option<FaultSite> {
        let outcome = self.cached(id, arguments).or_else(|| self.cached(id, &self.anything(id)))?;
        outcome.notes.events.iter().rev().find_map(|event| match event {
            Event::Fault(site) => Some(*site),
            Event::Label(_) => None,
        })
    }

    fn cached(&self, id: FuncId, arguments: &[Fact]) -> Option<Rc<Outcome>> {
        let is_same = |known: &[Fact]| {
            known
                .iter()
                .zip(arguments)
                .all(|(a, b)| a.values == b.values && a.fault.is_some() == b.fault.is_some())
        };
        self.cache[id].iter().find(|it| is_same(&it.0)).map(|it| Rc::clone(&it.1))
    }

    fn outcome(&mut self, id: FuncId, arguments: &[Fact]) -> Rc<Outcome> {
        self.cached(id, arguments).unwrap_or_else(|| {
            self.depth += 1;
            let outcome = Rc::new(Run::outcome(self, id, arguments));
            self.depth -= 1;
            self.cache[id].push((arguments.to_vec(), Rc::clone(&outcome)));
            outcome
        })
    }

    fn invalidate(&mut self, changed: &BTreeSet<DataId>) {
        let names = |info: &chaski_ir::ValueInfo| matches!(info.constant, Some(Constant::Address { symbol: Symbol::Data(data), .. }) if changed.contains(&data));
        let readers = self.world.known().filter(|(_, body)| body.function.values.iter().any(names));
        let mut pending = Vec::from_iter(readers.map(|it| it.0));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut self.is_stale[id], true) {
                self.cache[id].clear();
                pending.extend(&self.world.callers[id]);
            }
        }
    }

    fn round(&mut self) -> Option<Outcomes> {
        for group in &self.world.groups {
            if self.is_stale[group[0]] {
                self.summarise(group)?;
                group.iter().for_each(|id| self.is_stale[*id] = false);
            }
        }
        self.follow_calls()
    }

    fn summarise(&mut self, group: &[FuncId]) -> Option<()> {
        let is_iterated = self.is_recursive[group[0]] && group.len() <= SMALL_GROUP;
        for id in group {
            self.summaries[*id] =
                if is_iterated { Summary::NeverReturns } else { Summary::Arbitrary };
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            group.iter().for_each(|id| self.cache[*id].clear());
            for &id in group {
                (!(self.must_stop)()).then_some(())?;
                let outcome = self.outcome(id, &self.anything(id));
                self.summaries[id] = match (&self.summaries[id], &outcome.notes.results) {
                    (Summary::Arbitrary, None) => Summary::NeverReturns,
                    (_, None) => continue,
                    (Summary::Returns(known), Some(found)) if all_include(known, found) => continue,
                    (Summary::Returns(known), Some(found)) => {
                        Summary::Returns(pairwise(known, found, |a, b| a.widen(b, &[])))
                    }
                    (_, Some(found)) => Summary::Returns(found.clone()),
                };
                has_grown = is_iterated;
            }
        }
        Some(())
    }

    fn follow_calls(&mut self) -> Option<Outcomes> {
        let world = self.world;
        let order = Vec::from_iter(world.groups.iter().rev().flatten().copied());
        let ranks: FxHashMap<FuncId, usize> = order.iter().copied().zip(0..).collect();
        let mut contexts: IndexVec<FuncId, Vec<Vec<Fact>>> =
            self.cache.iter().map(|_| Vec::new()).collect();
        let mut outcomes: Outcomes = self.cache.iter().map(|_| Vec::new()).collect();
        let mut pending = BTreeSet::new();
        for (&root, &thunk) in &world.roots {
            let id = thunk.filter(|_| self.mode.preconditions).unwrap_or(root);
            contexts[id] = vec![self.anything(id)];
            pending.insert(ranks[&id]);
        }
        while let Some(id) = pending.pop_first().map(|rank| order[rank]) {
            (!(self.must_stop)()).then_some(())?;
            outcomes[id] =
                contexts[id].iter().map(|arguments| self.outcome(id, arguments)).collect();
            for (callee, arguments) in outcomes[id].iter().flat_map(|it| &it.notes.calls) {
                let known = &mut contexts[*callee];
                if known
                    .iter()
                    .any(|it| it.iter().zip(arguments).all(|(a, b)| a.values.includes(&b.values)))
                {
                    continue;
                }
                known.retain(|context| {
                    self.is_recursive[*callee] || !all_include(arguments, context)
                });
                let is_revisit = !outcomes[*callee].is_empty();
                let limit = if self.is_recursive[*callee]
                    || world.body(*callee).size > 4 * SMALL_FUNCTION
                {
                    1
                } else {
                    MAX_CONTEXTS
                };
                let merge =
                    |a: &Fact, b: &Fact| if is_revisit { a.widen(b, &[]) } else { a.join(b) };
                let last = known.len() >= limit;
                let merged = known.pop_if(|_| last).map(|last| pairwise(&last, arguments, merge));
                known.push(merged.unwrap_or_else(|| arguments.clone()));
                pending.insert(ranks[callee]);
            }
        }
        Some(outcomes)
    }
}
