//! An execution tree while it grows, one shadowed run at a time.

mod finish;

use std::collections::hash_map::Entry as Place;
use std::sync::Arc;

use chaski_exec::symbolic::{Aim, Cut, Fork, Log, Reason, Symbolic};
use chaski_exec::{Outcome, Program, Runner, Site};
use chaski_model::case::TestCase;
use chaski_model::metrics::Instructions;
use chaski_model::tree::Ending;
use chaski_model::unit::FunctionId;
use rustc_hash::FxHashMap;

use super::phrases::{Phrase, Phrases};

const ROOT: u32 = 0;

/// A run that has just ended, with a log.
pub(crate) struct Shadowed<'a, 'p> {
    pub program: &'p Program,
    pub runner: &'a Runner<'p>,
    pub symbolic: &'a mut Symbolic<'p>,
    pub phrases: &'a mut Phrases<'p>,
    pub case: &'a TestCase,
    pub outcome: &'a Outcome,
}

/// Where a run went in a tree.
#[derive(Default)]
pub(crate) struct Trail {
    /// The node that it was at before each condition, and after the last that the tree holds.
    pub nodes: Vec<Option<u32>>,
    pub leaf: u32,
    /// No earlier run ended there.
    pub is_new: bool,
}

/// What came of asking the solver for a fork.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Solved,
    Infeasible,
    Unsolved,
}

/// What sets a node apart from its siblings, beside its condition.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Way {
    Choice(Reason),
    Preparation,
    End(Box<Ending>),
}

struct Draft {
    parent: u32,
    way: Way,
    site: Option<Site>,
    condition: Arc<Phrase>,
    runs: u32,
    solver_calls: u32,
    verdict: Verdict,
    instructions: Option<Instructions>,
    test: Option<String>,
}

pub(crate) struct Sketch {
    function: FunctionId,
    drafts: Vec<Draft>,
    children: FxHashMap<(u32, Way, u64), u32>,
    /// The first node for each way out of a node, whatever its condition.
    ways: FxHashMap<(u32, Reason), u32>,
    nothing: Arc<Phrase>,
    pub bound: usize,
    pub is_truncated: bool,
}

impl Sketch {
    pub fn new(function: FunctionId, bound: usize) -> Self {
        let (children, ways, nothing) = Default::default();
        let mut sketch = Self {
            function,
            drafts: Vec::new(),
            children,
            ways,
            nothing,
            bound,
            is_truncated: false,
        };
        sketch.child(u32::MAX, Way::Preparation, None, None);
        sketch
    }

    /// A run needs a node for its ending, and one for the calls that prepare it.
    pub fn is_full(&self) -> bool {
        self.drafts.len() + 2 >= self.bound
    }

    pub fn runs(&self) -> u32 {
        self.drafts[ROOT as usize].runs
    }

    fn child(
        &mut self,
        parent: u32,
        way: Way,
        site: Option<Site>,
        condition: Option<&Arc<Phrase>>,
    ) -> u32 {
        let condition = condition.unwrap_or(&self.nothing);
        let place = match self.children.entry((parent, way, condition.hash)) {
            Place::Occupied(known) => return *known.get(),
            Place::Vacant(place) => place,
        };
        let (id, way) = (self.drafts.len() as u32, place.key().1.clone());
        if let Way::Choice(reason) = way {
            self.ways.entry((parent, reason)).or_insert(id);
        }
        self.drafts.push(Draft {
            parent,
            way,
            site,
            condition: Arc::clone(condition),
            runs: 0,
            solver_calls: 0,
            verdict: Verdict::Solved,
            instructions: None,
            test: None,
        });
        *place.insert(id)
    }

    /// Notes that a run has been through a node, and executed this much in it.
    fn pass(&mut self, node: u32, instructions: Instructions) {
        let draft = &mut self.drafts[node as usize];
        draft.runs += 1;
        draft.instructions.get_or_insert(instructions);
    }

    /// Adds a run of this tree's function, unless the tree is full or the run says nothing.
    pub fn add(&mut self, mut run: Shadowed) -> Option<Trail> {
        let log = run.symbolic.log.take()?;
        let last_call = run.case.calls.len().checked_sub(1);
        let is_own = run.case.calls.last().is_some_and(|call| call.function == self.function)
            && (last_call == Some(log.now.call as usize) || log.cut.is_none());
        let counts = is_own && (*run.outcome != Outcome::Invalid || log.cut.is_some());
        self.is_truncated |= counts && self.is_full();
        let trail = (counts && !self.is_full()).then(|| self.follow(&mut run, &log));
        run.symbolic.log = Some(log);
        trail
    }

    fn follow(&mut self, run: &mut Shadowed, log: &Log) -> Trail {
        let (mut node, mut before) = (self.preparation(run), Instructions::default());
        let Symbolic { terms, path, .. } = &mut *run.symbolic;
        let (book, last_call) = (run.phrases.of(run.case), run.case.calls.len() as u32 - 1);
        let (mut nodes, mut forks) =
            (Vec::with_capacity(log.entries.len() + 1), path.forks.iter().peekable());
        let mut stop = None;
        for ((entry, condition), prefix) in log.entries.iter().zip(&path.conditions).zip(0..) {
            nodes.push((entry.call == last_call).then_some(node));
            if entry.reason == Reason::Check || entry.call != last_call {
                continue;
            } else if self.is_full() {
                self.is_truncated = true;
                stop = Some((Ending::CutOff { bound: "the tree is full".into() }, entry));
                break;
            }
            self.pass(node, entry.instructions - before);
            let phrase = book.condition((terms, &log.elements), *condition, entry.written_constant);
            let child = self.child(node, Way::Choice(entry.reason), Some(entry.site), Some(phrase));
            while let Some(fork) = forks.next_if(|fork| fork.prefix <= prefix) {
                // The ways not taken may fill half of the tree at most.
                if let (Aim::Edge(edge), true) = (fork.aim, fork.prefix == prefix)
                    && self.drafts[child as usize].runs == 0
                    && 2 * self.drafts.len() < self.bound
                    && !self.ways.contains_key(&(node, Reason::Edge(edge)))
                {
                    let phrase =
                        book.condition((terms, &log.elements), fork.goal, entry.written_constant);
                    self.child(
                        node,
                        Way::Choice(Reason::Edge(edge)),
                        Some(entry.site),
                        Some(phrase),
                    );
                }
            }
            (node, before) = (child, entry.instructions);
        }
        let failed_check = match (run.outcome, path.forks.last()) {
            (Outcome::Fault(..), Some(fork))
                if fork.aim == Aim::Avoid && stop.is_none() && log.cut.is_none() =>
            {
                let failure = terms.not(fork.goal);
                Some(Arc::clone(book.condition((terms, &log.elements), failure, None)))
            }
            _ => None,
        };
        nodes.extend(stop.is_none().then_some(log.cut.is_none().then_some(node)));
        let (ending, last) = stop.unwrap_or_else(|| (ending(run, log), &log.now));
        let site = if let Outcome::Fault(_, site) = run.outcome { *site } else { last.site };
        let leaf = self.child(node, Way::End(Box::new(ending)), Some(site), failed_check.as_ref());
        self.pass(node, last.instructions - before);
        self.pass(leaf, Instructions::default());
        Trail { nodes, leaf, is_new: self.drafts[leaf as usize].runs == 1 }
    }

    /// The node at which the last call of a run starts.
    fn preparation(&mut self, run: &Shadowed) -> u32 {
        let earlier = &run.case.calls[..run.case.calls.len() - 1];
        if earlier.is_empty() {
            return ROOT;
        }
        let names = Vec::from_iter(
            earlier.iter().map(|it| &*run.program.unit().functions[it.function].name),
        );
        let comment = Arc::new(Phrase::comment(format!("/* after {} */", names.join(", "))));
        self.pass(ROOT, Instructions::default());
        self.child(ROOT, Way::Preparation, None, Some(&comment))
    }

    /// Notes a query about a fork of the run that left `trail`.
    pub fn note(&mut self, trail: &Trail, fork: &Fork, verdict: Verdict) {
        let Some(&Some(node)) = trail.nodes.get(fork.prefix as usize) else { return };
        let aimed = match fork.aim {
            Aim::Edge(edge) => self.ways.get(&(node, Reason::Edge(edge))).copied(),
            _ => Some(node),
        };
        if let Some(draft) = aimed.map(|it| &mut self.drafts[it as usize]) {
            draft.solver_calls += 1;
            draft.verdict = verdict;
        }
    }

    pub fn name_test(&mut self, leaf: u32, name: &str) {
        self.drafts[leaf as usize].test.get_or_insert_with(|| name.to_owned());
    }
}

fn ending(run: &mut Shadowed, log: &Log) -> Ending {
    let cut_off = |bound: String| Ending::CutOff { bound };
    match (log.cut, run.outcome) {
        (Some((Cut::Rounds, site)), _) => {
            let line = run.program.location(site).line;
            cut_off(format!("more than {} rounds on line {line}", log.bounds.rounds))
        }
        (Some((Cut::Depth, _)), _) => cut_off(format!("more than {} choices", log.bounds.depth)),
        (Some((Cut::Length, _)), _) => cut_off("too long to follow".into()),
        (_, Outcome::Returned) => {
            let book = run.phrases.of(run.case);
            let returned = run.symbolic.returned(run.runner, run.case, &book.names);
            Ending::Returns {
                result: returned
                    .map(|it| book.result((&run.symbolic.terms, &log.elements), &it))
                    .unwrap_or_default(),
            }
        }
        (_, Outcome::Exited(status)) => Ending::Exits { status: *status },
        (_, Outcome::Aborted) => Ending::Aborts,
        (_, Outcome::Threw(exception)) => {
            let known = exception.zip(run.program.unit().cxx.as_ref());
            Ending::Throws {
                exception: known
                    .map(|(id, cxx)| cxx.exceptions[id].spelling.clone())
                    .unwrap_or_default(),
            }
        }
        (_, Outcome::Fault(kind, site)) => {
            let location = run.program.location(*site);
            Ending::Fault {
                kind: *kind,
                file: location.file.to_string_lossy().into(),
                line: location.line,
            }
        }
        (_, Outcome::Unsupported(what, _)) => Ending::Unsupported { what: what.clone() },
        (_, Outcome::Rejected) => Ending::Rejected,
        (_, Outcome::CutOff { .. }) => {
            cut_off("it goes on calling a stub, or that does not return".into())
        }
        (_, Outcome::OutOfSteps | Outcome::Invalid) => cut_off("too many steps".into()),
    }
}
