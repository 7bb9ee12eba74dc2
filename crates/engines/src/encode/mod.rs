//! Turns a function, with all its paths merged, into one formula for each event in it.
//!
//! Every real run satisfies the formulas of the events that it causes, so a formula with no solution
//! is a proof. What is not modelled becomes a fresh variable.
//!
//! With [`Inputs`] the formulas are of one test instead. They rest on guesses, and prove nothing.

mod blocks;
mod calls;
mod counters;
mod guards;
mod inputs;
mod instructions;
mod invariants;
mod loops;
mod memory;
mod objects;
mod wrapping;

use chaski_exec::Program;
use chaski_ir::{BlockId, Constant, FuncId, Value};
use chaski_model::IndexVec;
use chaski_model::scalar::Operator;
use chaski_solve::{Term, Terms, Variable};
pub use guards::{Guard, Guards, Link, Origin};
use inputs::Region;
pub use inputs::{Inputs, Limits};
pub use invariants::{Invariants, Obligation};
use memory::{Memories, Memory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{Body, World};
use crate::ranges::{Analysis, Event, Facts, FaultSite};

/// What is to become of loops and calls.
#[derive(Clone, Copy, Default)]
pub struct Plan<'a> {
    /// A loop that is known to end within this many rounds is written out.
    pub max_rounds: u128,
    /// Of other loops, so many rounds are, and the rest are summarised.
    pub unfolded: Option<u128>,
    /// Failing that they are cut: one round stands for all, and starts in any state that has these.
    pub invariants: Option<&'a Invariants>,
    /// Callees are written out until this many instructions have been, but for this one.
    pub inlining: usize,
    pub always_inlined: Option<FuncId>,
    /// How often a function may be written out within itself.
    pub recursion: usize,
}

/// One place at which an event happens if `condition` holds.
#[derive(Clone, Copy)]
pub struct Goal {
    pub guard: Guard,
    pub condition: Term,
}

/// The rounds of a loop that lie between those that are written out.
#[derive(Clone, Copy)]
pub struct Summary {
    pub is_used: Term,
    pub rounds: Term,
}

#[derive(Default)]
pub struct Encoding {
    pub guards: Guards,
    pub goals: FxHashMap<(FuncId, Event), Vec<Goal>>,
    /// What must be shown for the invariants to hold.
    pub obligations: Vec<Obligation>,
    /// The known functions that some call stands in for with arbitrary results.
    pub skipped: FxHashSet<FuncId>,
    /// Of the outermost call.
    pub parameters: Vec<Term>,
    pub summaries: Vec<Summary>,
    /// Several rounds of a loop, or levels of a recursion, are written out.
    pub is_unrolled: bool,
    /// The guards of the rounds and of the recursive calls that are not.
    pub remainders: Vec<Guard>,
    /// In instructions, and in new terms.
    pub size: usize,
    terms: usize,
}

/// How far a run has got.
#[derive(Clone, Copy)]
struct Point {
    guard: Guard,
    memory: Memory,
}

#[derive(Clone)]
struct Arrival {
    point: Point,
    values: Vec<Term>,
}

/// One call of a function.
struct Frame<'w> {
    id: FuncId,
    /// Tells its locals from those of other calls.
    number: u32,
    body: &'w Body<'w>,
    facts: &'w Facts,
    values: IndexVec<Value, Option<Term>>,
    arrivals: IndexVec<BlockId, Vec<Arrival>>,
    returns: Vec<Arrival>,
    /// Of each block, when it was last entered.
    guards: IndexVec<BlockId, Option<Guard>>,
}

struct Encoder<'w> {
    world: &'w World<'w>,
    analysis: &'w Analysis,
    plan: Plan<'w>,
    terms: &'w mut Terms,
    out: Encoding,
    memories: Memories,
    variables: u64,
    first_term: usize,
    frames: u32,
    /// The functions that are being written out, outermost first.
    stack: Vec<FuncId>,
    inputs: Option<&'w mut Inputs>,
    program: Option<&'w Program>,
    /// The round in hand only stands for a state, so its events are no goals.
    is_muted: bool,
}

impl Encoding {
    /// What several goals have in common, and the condition that any of them is met.
    pub fn unite(&self, terms: &mut Terms, goals: &[Goal]) -> (Vec<Link>, Term) {
        let start = self.guards.common_start(&Vec::from_iter(goals.iter().map(|goal| goal.guard)));
        let ways = Vec::from_iter(goals.iter().map(|goal| {
            let rest = self.guards.links(start, goal.guard).into_iter().map(|link| link.term);
            terms.all(&Vec::from_iter(rest.chain([goal.condition])))
        }));
        (self.guards.links(Guard::TRUE, start), terms.any(&ways))
    }

    /// What it took to make, in steps of the interpreter.
    pub fn cost(&self) -> u64 {
        const STEPS_PER_INSTRUCTION: u64 = 200;
        const STEPS_PER_TERM: u64 = 40;
        STEPS_PER_INSTRUCTION * self.size as u64 + STEPS_PER_TERM * self.terms as u64
    }

    /// `id` is a function that `analysis` finds called, and starts with any memory.
    pub fn of(
        terms: &mut Terms,
        world: &World,
        analysis: &Analysis,
        id: FuncId,
        plan: Plan,
    ) -> Self {
        let mut encoder = Encoder::new(terms, world, analysis, plan, None);
        let body = world.body(id);
        let values = Vec::from_iter(
            body.function.parameters().iter().map(|it| encoder.fresh(body.width(*it))),
        );
        encoder.out.parameters.clone_from(&values);
        let point = Point { guard: Guard::TRUE, memory: encoder.memories.start() };
        encoder.function(id, Arrival { point, values });
        encoder.out
    }

    /// Of a test that makes the one call of `inputs`, through this thunk. It adds to `inputs` what
    /// the code reads.
    pub fn of_test(
        terms: &mut Terms,
        world: &World,
        analysis: &Analysis,
        thunk: FuncId,
        plan: Plan,
        test: (&Program, &mut Inputs),
    ) -> Self {
        let facts = Facts::none(world.body(thunk));
        let mut encoder = Encoder::new(terms, world, analysis, plan, Some(test));
        let values = vec![encoder.region(Region::Arguments), encoder.block_of(u32::MAX.into())];
        let point = Point { guard: Guard::TRUE, memory: encoder.memories.start() };
        encoder.call_with(thunk, &facts, Arrival { point, values });
        encoder.out
    }
}

impl<'w> Encoder<'w> {
    fn new(
        terms: &'w mut Terms,
        world: &'w World,
        analysis: &'w Analysis,
        plan: Plan<'w>,
        test: Option<(&'w Program, &'w mut Inputs)>,
    ) -> Self {
        let (program, inputs) = test.unzip();
        let (out, memories) = Default::default();
        Self {
            world,
            analysis,
            plan,
            first_term: terms.len(),
            terms,
            out,
            memories,
            variables: 0,
            frames: 0,
            stack: Vec::new(),
            inputs,
            program,
            is_muted: false,
        }
    }

    /// Whether loops and calls may still be written out. Reads of memory can take many terms each.
    fn has_room(&self) -> bool {
        const MAX_TERMS: usize = 40_000;
        self.out.terms < MAX_TERMS
    }

    fn fresh(&mut self, width: u8) -> Term {
        self.variables += 1;
        self.terms.variable(Variable(self.variables), width)
    }

    fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let to = if operator.is_predicate() { 1 } else { self.terms.width(a) };
        self.terms.apply(operator, to, a, b)
    }

    fn with_constant(&mut self, operator: Operator, a: Term, bits: u128) -> Term {
        let constant = self.terms.constant(bits, self.terms.width(a));
        self.binary(operator, a, constant)
    }

    /// `None` if no run is left.
    fn assume(
        &mut self,
        point: Point,
        term: Term,
        origin: Origin,
        fault: Option<FaultSite>,
    ) -> Option<Point> {
        let guard = self.out.guards.push(self.terms, point.guard, Link { term, origin, fault })?;
        Some(Point { guard, ..point })
    }

    fn add_goal(&mut self, frame: &Frame, event: Event, point: Point, condition: Term) {
        if !self.is_muted
            && self.terms.as_constant(condition) != Some(0)
            && frame.facts.events.contains(&event)
        {
            self.out
                .goals
                .entry((frame.id, event))
                .or_default()
                .push(Goal { guard: point.guard, condition });
        }
    }

    /// Each use of an undefined value may see other bits.
    fn term(&mut self, frame: &Frame, value: Value) -> Term {
        let width = frame.body.width(value);
        match frame.body.function.values[value].constant {
            Some(Constant::Bits(bits)) => self.terms.constant(bits, width),
            Some(Constant::Address { symbol, offset }) if width == 64 => {
                let base = self.address_of(symbol);
                self.with_constant(Operator::Add, base, offset as u128)
            }
            _ => frame.values[value].unwrap_or_else(|| self.fresh(width)),
        }
    }

    /// Gives a value that no formula tells, and assumes what is known of it.
    fn define(
        &mut self,
        frame: &mut Frame,
        point: Point,
        value: Value,
        term: Term,
    ) -> Option<Point> {
        frame.values[value] = Some(term);
        let Some(fact) = frame.facts.values.get(&value) else { return Some(point) };
        let holds = self.terms.within(term, &fact.values);
        self.assume(point, holds, Origin::Range, fact.fault)
    }
}
