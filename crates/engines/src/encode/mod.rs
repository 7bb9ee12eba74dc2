//! Turns a function, with all its paths merged, into one formula for each event in it.
//!
//! Every real run satisfies the formulas of the events that it causes, so a formula with no solution
//! is a proof. What is not modelled becomes a fresh variable.

mod calls;
mod guards;
mod instructions;
mod invariants;
mod loops;
mod memory;

use chaski_ir::{BlockId, Constant, Edge, FuncId, Function, Terminator, Value};
use chaski_model::IndexVec;
use chaski_model::fault::FaultKind;
use chaski_model::scalar::Operator;
use chaski_solve::{Term, Terms, Variable};
pub use guards::{Guard, Guards, Link, Origin};
pub use invariants::{Invariants, Obligation};
use memory::{Memories, Memory};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{Body, Element, World};
use crate::ranges::{Analysis, Event, Facts, FaultSite};

/// What is to become of loops and calls.
#[derive(Clone, Copy, Default)]
pub struct Plan<'a> {
    /// A loop that is known to end within this many rounds is written out.
    pub max_rounds: u128,
    /// Other loops are cut: one round stands for all, and starts in any state that has these.
    pub invariants: Option<&'a Invariants>,
    /// Callees are written out until this many instructions have been, but for this one.
    pub inlining: usize,
    pub always_inlined: Option<FuncId>,
}

/// One place at which an event happens if `condition` holds.
#[derive(Clone, Copy)]
pub struct Goal {
    pub guard: Guard,
    pub condition: Term,
}

#[derive(Default)]
pub struct Encoding {
    pub guards: Guards,
    pub goals: FxHashMap<(FuncId, Event), Vec<Goal>>,
    /// What must be shown for the invariants to hold.
    pub obligations: Vec<Obligation>,
    /// The known functions that some call stands in for with arbitrary results.
    pub skipped: FxHashSet<FuncId>,
    pub has_cut_loop: bool,
    pub has_unrolled_loop: bool,
    /// In instructions.
    pub size: usize,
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
}

struct Encoder<'w> {
    world: &'w World<'w>,
    analysis: &'w Analysis,
    plan: Plan<'w>,
    terms: &'w mut Terms,
    out: Encoding,
    memories: Memories,
    variables: u64,
    frames: u32,
    /// The functions that are being written out, outermost first.
    stack: Vec<FuncId>,
}

impl Encoding {
    /// `id` is a function that `analysis` finds called, and starts with any memory.
    pub fn of(
        terms: &mut Terms,
        world: &World,
        analysis: &Analysis,
        id: FuncId,
        plan: Plan,
    ) -> Self {
        let out = Self::default();
        let memories = Memories::default();
        let mut encoder = Encoder {
            world,
            analysis,
            plan,
            terms,
            out,
            memories,
            variables: 0,
            frames: 0,
            stack: Vec::new(),
        };
        let body = world.body(id);
        let values =
            body.function.parameters().iter().map(|it| encoder.fresh(body.width(*it))).collect();
        let point = Point { guard: Guard::TRUE, memory: encoder.memories.arbitrary() };
        encoder.function(id, Arrival { point, values });
        encoder.out
    }
}

impl<'w> Encoder<'w> {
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
        if self.terms.as_constant(condition) != Some(0) && frame.facts.events.contains(&event) {
            self.out
                .goals
                .entry((frame.id, event))
                .or_default()
                .push(Goal { guard: point.guard, condition });
        }
    }

    /// Gives the state and the results on returning.
    fn function(&mut self, id: FuncId, entry: Arrival) -> Option<Arrival> {
        let (body, facts) = (self.world.body(id), self.analysis.functions[id].as_ref()?);
        self.frames += 1;
        let mut frame = Frame {
            number: self.frames,
            values: body.function.values.iter().map(|_| None).collect(),
            arrivals: body.function.blocks.iter().map(|_| Vec::new()).collect(),
            returns: Vec::new(),
            id,
            body,
            facts,
        };
        frame.arrivals[Function::ENTRY].push(entry);
        self.stack.push(id);
        self.elements(&mut frame, &body.loops.order);
        self.stack.pop();
        self.merge(frame.returns)
    }

    fn elements(&mut self, frame: &mut Frame<'w>, elements: &[Element]) {
        for element in elements {
            match *element {
                Element::Block(block) => {
                    let arrival = self.merge(std::mem::take(&mut frame.arrivals[block]));
                    arrival.and_then(|arrival| self.block(frame, block, arrival));
                }
                Element::Loop(id) => self.looping(frame, id),
            }
        }
    }

    /// The arrivals exclude each other.
    fn merge(&mut self, mut arrivals: Vec<Arrival>) -> Option<Arrival> {
        let guards = Vec::from_iter(arrivals.iter().map(|arrival| arrival.point.guard));
        let mut merged = arrivals.pop()?;
        if arrivals.is_empty() {
            return Some(merged);
        }
        let (guard, choices) = self.out.guards.merge(self.terms, &guards)?;
        for (arrival, &choice) in arrivals.iter().zip(&choices).rev() {
            for (value, &chosen) in merged.values.iter_mut().zip(&arrival.values) {
                *value = self.terms.ite(choice, chosen, *value);
            }
            merged.point.memory =
                self.memories.choose(choice, arrival.point.memory, merged.point.memory);
        }
        merged.point.guard = guard;
        Some(merged)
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

    fn block(
        &mut self,
        frame: &mut Frame<'w>,
        id: BlockId,
        Arrival { mut point, values }: Arrival,
    ) -> Option<()> {
        let block = &frame.body.function.blocks[id];
        frame.facts.is_reached[id].then_some(())?;
        self.out.size += block.instructions.len() + 1;
        for (&parameter, term) in block.parameters.iter().zip(values) {
            frame.values[parameter] = Some(term);
            if id == Function::ENTRY && self.stack.len() == 1 {
                point = self.define(frame, point, parameter, term)?;
            }
        }
        for position in 0..block.instructions.len() {
            point = self.instruction(frame, point, (id, position))?;
        }
        self.terminator(frame, point, id);
        Some(())
    }

    fn terminator(&mut self, frame: &mut Frame<'w>, point: Point, id: BlockId) {
        let blocks = &frame.body.function.blocks;
        let (terminator, position) = (&blocks[id].terminator, blocks[id].position);
        let edges = terminator.edges();
        let fault = edges.iter().find(|edge| frame.body.is_fault(edge.target));
        let fault = fault.map(|it| FaultSite {
            kind: FaultKind::UnreachableReached,
            position: blocks[it.target].position,
        });
        let mut tested = |value| match fault.is_some() && !self.analysis.mode.no_faults {
            true => self.fresh(frame.body.width(value)),
            false => self.term(frame, value),
        };
        let conditions = match *terminator {
            Terminator::Jump(_) => vec![self.terms.constant(1, 1)],
            Terminator::Branch { condition, .. } => {
                let condition = tested(condition);
                vec![condition, self.terms.not(condition)]
            }
            Terminator::Switch { value, ref cases, .. } => {
                let value = tested(value);
                let mut conditions = Vec::from_iter(
                    cases.iter().map(|case| self.with_constant(Operator::Equal, value, case.0)),
                );
                let matched = self.terms.any(&conditions);
                conditions.push(self.terms.not(matched));
                conditions
            }
            Terminator::Return(ref results) => {
                let values = results.iter().map(|result| self.term(frame, *result)).collect();
                return frame.returns.push(Arrival { point, values });
            }
            Terminator::Unreachable => {
                let (site, always) = (
                    FaultSite { kind: FaultKind::UnreachableReached, position },
                    self.terms.constant(1, 1),
                );
                return self.add_goal(frame, Event::Fault(site), point, always);
            }
        };
        for (Edge { target, arguments }, condition) in edges.into_iter().zip(conditions) {
            let origin = Origin::Edge { function: frame.id, from: id, to: *target };
            if let Some(point) = self.assume(point, condition, origin, fault) {
                let values = arguments.iter().map(|argument| self.term(frame, *argument)).collect();
                frame.arrivals[*target].push(Arrival { point, values });
            }
        }
    }
}
