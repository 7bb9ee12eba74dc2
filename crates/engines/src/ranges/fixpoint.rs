//! Runs one function on abstract arguments, and each of its loops until nothing changes.

use chaski_ir::{BlockId, Edge, FuncId, Function, Terminator, Value};
use chaski_model::IndexVec;
use chaski_model::objective::LabelId;

use super::state::{Arrival, Base, State};
use super::statics::Write;
use super::whole::Analyser;
use super::{Event, Fact, FaultSite, Obstacle, ObstacleKind, pairwise};
use crate::flow::{Body, Element, LoopId, World};

/// A loop that holds more levels of loops gets one round, with its variables arbitrary.
const MAX_HEIGHT: u32 = 2;

/// So does every loop once each instruction has been visited this often, on average.
const MAX_VISITS: usize = 120;

const ROUNDS_WITH_THRESHOLDS: usize = 3;
const MAX_ROUNDS: usize = 12;

/// Beyond so many, the oldest refinements and cells are forgotten.
const MAX_REMEMBERED: usize = 64;

/// What a block, or a whole function, may do.
#[derive(Default)]
pub struct Notes {
    pub events: Vec<Event>,
    pub blocked: Vec<(LabelId, Obstacle)>,
    pub calls: Vec<(FuncId, Vec<Fact>)>,
    pub writes: Vec<Write>,
    pub results: Option<Vec<Fact>>,
}

pub struct Outcome {
    pub notes: Notes,
    pub is_reached: IndexVec<BlockId, bool>,
    /// The values that no formula gives: parameters, loads and results of calls.
    pub sources: Vec<(Value, Fact)>,
    /// How often each loop may go round again.
    pub trips: IndexVec<LoopId, Option<u128>>,
}

pub type Flow = Result<Arrival, Obstacle>;

pub struct Run<'a, 'w> {
    pub analyser: &'a mut Analyser<'w>,
    pub world: &'w World<'w>,
    pub id: FuncId,
    pub body: &'w Body<'w>,
    /// Of each value where it was last defined. For a pointer into one known object, of its offset.
    pub facts: IndexVec<Value, Option<Fact>>,
    /// For a load, an earlier value that it is bound to equal.
    pub twins: IndexVec<Value, Option<Value>>,
    /// Of the block in hand.
    pub notes: Notes,
    /// What each block did when it was last visited, and what went to each of its targets.
    visits: IndexVec<BlockId, Option<Notes>>,
    flows: IndexVec<BlockId, Vec<(BlockId, Flow)>>,
    pub is_reached: IndexVec<BlockId, bool>,
    trips: IndexVec<LoopId, Option<u128>>,
    work: usize,
}

const UNCALLED: Obstacle = Obstacle { kind: ObstacleKind::Uncalled, fault: None };

impl<'a, 'w> Run<'a, 'w> {
    pub fn outcome(analyser: &'a mut Analyser<'w>, id: FuncId, arguments: &[Fact]) -> Outcome {
        let world = analyser.world;
        let body = world.body(id);
        let function = body.function;
        let mut run = Self {
            facts: function.values.iter().map(|_| None).collect(),
            twins: function.values.iter().map(|_| None).collect(),
            notes: Notes::default(),
            visits: function.blocks.iter().map(|_| None).collect(),
            flows: function.blocks.iter().map(|_| Vec::new()).collect(),
            is_reached: function.blocks.iter().map(|_| false).collect(),
            trips: body.loops.all.iter().map(|_| None).collect(),
            work: 0,
            analyser,
            world,
            id,
            body,
        };
        run.block(
            Function::ENTRY,
            Ok(Arrival { state: State::default(), arguments: arguments.to_vec() }),
        );
        run.elements(&body.loops.order[1..]);
        run.finish()
    }

    fn finish(self) -> Outcome {
        let is_source = |value: Value| {
            self.body.block_of(value).is_some_and(|block| self.is_reached[block])
                && self.body.points_to[value].only().is_none()
                && self.body.kind(value).is_none_or(|it| {
                    matches!(it, chaski_ir::Kind::Load { .. } | chaski_ir::Kind::Call { .. })
                })
        };
        let sources = self.facts.iter_enumerated().filter(|it| is_source(it.0));
        let sources = sources.filter_map(|(value, fact)| Some((value, (*fact)?))).collect();
        let mut all = Notes::default();
        for notes in self.visits.into_iter().flatten() {
            all.events.extend(notes.events);
            all.blocked.extend(notes.blocked);
            all.calls.extend(notes.calls);
            all.writes.extend(notes.writes);
            let results = all.results.take().into_iter().chain(notes.results);
            all.results = results.reduce(|a, b| pairwise(&a, &b, Fact::join));
        }
        Outcome { notes: all, is_reached: self.is_reached, sources, trips: self.trips }
    }

    fn elements(&mut self, elements: &[Element]) {
        for element in elements {
            match *element {
                Element::Block(block) => self.block(block, self.inflow(block, |_| true)),
                Element::Loop(id) => self.settle(id),
            }
        }
    }

    /// All that comes to a block from the chosen ones.
    fn inflow(&self, block: BlockId, is_chosen: impl Fn(BlockId) -> bool) -> Flow {
        let sources = self.body.dominators.predecessors(block).iter().filter(|it| is_chosen(**it));
        let flows = sources.flat_map(|from| &self.flows[*from]).filter(|flow| flow.0 == block);
        let mut joined = Err(UNCALLED);
        for (_, flow) in flows {
            joined = match (joined, flow) {
                (Ok(ours), Ok(theirs)) => Ok(self.join(block, &ours, theirs)),
                (Ok(ours), Err(_)) => Ok(ours),
                (Err(ours), Err(theirs)) if ours.fault.is_some() && theirs.fault.is_none() => {
                    Err(ours)
                }
                (Err(_), flow) => flow.clone(),
            };
        }
        joined
    }

    fn join(&self, block: BlockId, ours: &Arrival, theirs: &Arrival) -> Arrival {
        let implied = |arrival| move |x, y| self.implied_difference(block, arrival, x, y);
        let differences =
            ours.state.differences.join(&theirs.state.differences, implied(ours), implied(theirs));
        ours.join(theirs, differences)
    }

    fn round(&mut self, id: LoopId, at_head: Flow) -> Flow {
        let looping = &self.body.loops.all[id];
        self.block(looping.head, at_head);
        self.elements(&looping.body);
        self.inflow(looping.head, |from| looping.contains(from))
    }

    fn settle(&mut self, id: LoopId) {
        let looping = &self.body.loops.all[id];
        let head = looping.head;
        self.trips[id] = None;
        let entry = self.inflow(head, |from| !looping.contains(from));
        if !looping.is_reducible {
            return self.round_with_anything(id, State::default());
        }
        let Ok(entry) = entry else { return drop(self.round(id, entry)) };
        let mut at_head = entry.clone();
        for round in 0..MAX_ROUNDS {
            if looping.height > MAX_HEIGHT || self.work > MAX_VISITS * self.body.size {
                break;
            }
            let Ok(back) = self.round(id, Ok(at_head.clone())) else {
                self.trips[id] = Some(0);
                return;
            };
            let joined = self.join(head, &at_head, &back);
            let differences = at_head.state.differences.widen(&joined.state.differences);
            if at_head.includes(&back)
                && differences.len() == at_head.state.differences.len()
                && round > 0
            {
                // One more round from what really arrives takes back much of the widening.
                let mut narrowed = self.join(head, &entry, &back);
                narrowed.state.refined.clone_from(&entry.state.refined);
                let trips = self.count_trips(
                    id,
                    &entry.arguments,
                    &back.arguments,
                    &mut narrowed.arguments,
                );
                _ = self.round(id, Ok(narrowed));
                self.trips[id] = trips;
                return;
            }
            let thresholds =
                if round < ROUNDS_WITH_THRESHOLDS { &self.body.thresholds[..] } else { &[] };
            // The first round is the only one that can find relations which the entry just implies.
            let differences =
                if round == 0 { joined.state.differences.clone() } else { differences };
            at_head = at_head.widen(&back, thresholds, differences);
        }
        self.round_with_anything(id, State { refined: entry.state.refined, ..State::default() });
    }

    fn round_with_anything(&mut self, id: LoopId, state: State) {
        let parameters = &self.body.function.blocks[self.body.loops.all[id].head].parameters;
        let arguments = parameters.iter().map(|it| Fact::any(self.body.width(*it))).collect();
        _ = self.round(id, Ok(Arrival { state, arguments }));
    }

    fn block(&mut self, id: BlockId, inflow: Flow) {
        let block = &self.body.function.blocks[id];
        self.work += block.instructions.len() + 1;
        self.is_reached[id] = inflow.is_ok();
        let mut state = inflow.map(|arrival| {
            let parameters = block.parameters.iter().zip(arrival.arguments);
            parameters.for_each(|(parameter, fact)| self.facts[*parameter] = Some(fact));
            arrival.state
        });
        for (position, instruction) in block.instructions.iter().enumerate() {
            state = match state {
                Ok(mut state) => self.instruction(&mut state, (id, position)).map(|()| state),
                Err(obstacle) => {
                    instruction.results.iter().for_each(|result| self.facts[*result] = None);
                    if let chaski_ir::Kind::Label { label, .. } = instruction.kind {
                        self.notes.blocked.push((label, obstacle));
                    }
                    Err(obstacle)
                }
            };
        }
        let edges = block.terminator.edges();
        let flows = edges.iter().enumerate().map(|(position, edge)| {
            let taken = state
                .as_ref()
                .map_err(|it| *it)
                .and_then(|it| self.take_edge(it, id, position, edge));
            (edge.target, taken.map(|state| self.arrive(state, edge)))
        });
        self.flows[id] = flows.collect();
        match (&block.terminator, &state) {
            (Terminator::Return(results), Ok(state)) => {
                self.notes.results =
                    Some(results.iter().map(|it| self.scalar(state, *it)).collect());
            }
            (_, Ok(_)) if self.world.is_fault(self.body.function, block) => {
                let kind = chaski_model::fault::FaultKind::UnreachableReached;
                self.notes.events.push(Event::Fault(FaultSite { kind, position: block.position }));
            }
            _ => {}
        }
        self.visits[id] = Some(std::mem::take(&mut self.notes));
    }

    /// Binds the parameters of an edge's target, and forgets what is of no use or no longer true there.
    fn arrive(&self, mut state: State, edge: &Edge) -> Arrival {
        let (body, target) = (self.body, edge.target);
        let parameters = body.function.blocks[target].parameters.iter();
        let arguments = parameters
            .zip(&edge.arguments)
            .map(|(to, from)| self.as_seen_by(&state, *to, *from))
            .collect();
        state.differences = self.carry_differences(&state, edge);
        let stays = |value: Value| body.is_defined_before(value, target);
        state.cells.retain(|address, _| !matches!(address.base, Base::Pointer(it) if !stays(it)));
        let parting = state.cells.iter().filter(|it| it.1.twin.is_some_and(|twin| !stays(twin)));
        let parted =
            Vec::from_iter(parting.map(|(address, cell)| (*address, state.untwinned(cell))));
        state.cells.extend(parted);
        let is_wanted = |value: Value| {
            body.last_uses[value] >= body.ranks[target]
                || matches!(body.kind(value), Some(chaski_ir::Kind::Load { .. }))
                || state.cells.values().any(|cell| cell.twin == Some(value))
        };
        state.refined.retain(|value, _| stays(*value) && is_wanted(*value));
        while state.refined.len() > MAX_REMEMBERED {
            let mut computed = state.refined.keys().filter(|it| body.kind(**it).is_some());
            let oldest = computed.next().or(state.refined.keys().next()).copied();
            state.refined.retain(|value, _| Some(*value) != oldest);
        }
        while state.cells.len() > MAX_REMEMBERED {
            state.cells.pop_first();
        }
        Arrival { state, arguments }
    }
}
