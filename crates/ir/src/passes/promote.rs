//! Turns variables whose address does not escape into SSA values.
//!
//! Being uninitialised stays a fault. A variable that may be read before it is set gets a companion
//! bit that says whether it has been. Its uses check that bit, and assignments pass it on.

use chaski_model::fault::FaultKind;
use chaski_model::{IndexVec, index_types};
use index_vec::index_vec;
use rustc_hash::FxHashMap;

use super::Replacements;
use crate::{BlockId, Constant, Dominators, Function, Instruction, Kind, Ty, Value};

index_types! {
    Variable;
}

/// The variables that are only ever loaded and stored whole.
pub struct Variables {
    by_address: FxHashMap<Value, Variable>,
    types: IndexVec<Variable, Ty>,
}

/// What an instruction does to a variable.
#[derive(Clone, Copy)]
enum Event {
    Read {
        checked: bool,
    },
    Write {
        value: Value,
        /// The value comes from a load, and may be uninitialised.
        is_copy: bool,
    },
    /// It comes into being or into scope, with no value.
    Reset,
    End,
}

impl Variables {
    pub fn new(function: &Function, candidates: &[(Value, Ty)]) -> Self {
        let mut plain: IndexVec<Value, Option<Ty>> = index_vec![None; function.values.len()];
        for &(address, ty) in candidates {
            plain[address] = Some(ty);
        }
        for block in &function.blocks {
            for Instruction { results, kind, .. } in &block.instructions {
                match *kind {
                    Kind::Load { address, volatile: false, .. } => {
                        plain[address].take_if(|ty| *ty != function.ty(results[0]));
                    }
                    Kind::Store { address, value, volatile: false, .. } => {
                        plain[address].take_if(|ty| *ty != function.ty(value));
                        plain[value] = None;
                    }
                    Kind::BeginLifetime(_) | Kind::EndLifetime(_) => {}
                    _ => kind.for_each_operand(|escaping| plain[escaping] = None),
                }
            }
            block.terminator.for_each_operand(|escaping| plain[escaping] = None);
        }
        let mut types = IndexVec::new();
        let promoted = candidates.iter().filter(|(address, _)| plain[*address].is_some());
        let by_address = promoted.map(|&(address, ty)| (address, types.push(ty))).collect();
        Self { by_address, types }
    }

    pub fn contains(&self, address: Value) -> bool {
        self.by_address.contains_key(&address)
    }

    fn event(&self, instruction: &Instruction) -> Option<(Variable, Event)> {
        let (address, event) = match instruction.kind {
            Kind::Load { address, needed, .. } => (address, Event::Read { checked: needed != 0 }),
            Kind::Store { address, value, carried, .. } => {
                (address, Event::Write { value, is_copy: carried.is_some() })
            }
            Kind::Allocate { .. } => (instruction.results[0], Event::Reset),
            Kind::BeginLifetime(address) => (address, Event::Reset),
            Kind::EndLifetime(address) => (address, Event::End),
            _ => return None,
        };
        Some((*self.by_address.get(&address)?, event))
    }
}

/// Every block must be reachable.
pub fn promote(function: &mut Function, variables: &Variables) {
    let dominators = Dominators::new(function);
    let (joins, flagged) = place_parameters(function, variables, &dominators);
    let unset = function.new_constant(Ty::Int(1), Constant::Bits(0));
    let set = function.new_constant(Ty::Int(1), Constant::Bits(1));
    let blank =
        |&ty: &Ty| State { value: function.new_constant(ty, Constant::Undefined), is_set: unset };
    let blanks: IndexVec<Variable, State> = variables.types.iter().map(blank).collect();
    let mut renamer = Renamer {
        replacements: Replacements::new(function),
        states: blanks.clone(),
        undo: Vec::new(),
        loaded: FxHashMap::default(),
        variables,
        joins: &joins,
        flagged,
        blanks,
        set,
    };
    // The blocks that dominate the current one, each with the length that `undo` had before it.
    let mut open: Vec<(BlockId, usize)> = Vec::new();
    for id in dominators.tree_order() {
        while let Some((_, length)) = open.pop_if(|(block, _)| !dominators.dominates(*block, id)) {
            renamer.go_back_to(length);
        }
        open.push((id, renamer.undo.len()));
        renamer.block(function, id);
    }
    renamer.replacements.apply(function);
}

/// The blocks in which a variable is touched.
#[derive(Clone, Default)]
struct Usage {
    /// Those that read it before they change it.
    readers: Vec<BlockId>,
    /// Those that change it, and whether they leave it with no value.
    writers: Vec<(BlockId, bool)>,
    /// It is read straight after a reset, or takes a copy of what may be uninitialised.
    may_be_unset: bool,
}

impl Usage {
    /// Whether one write reaches every read, which spares a walk over all the blocks between.
    fn has_one_source(&self, dominators: &Dominators) -> bool {
        let ([(writer, false)] | [(Function::ENTRY, _), (writer, false)]) = self.writers[..] else {
            return false;
        };
        self.readers.iter().all(|&reader| reader != writer && dominators.dominates(writer, reader))
    }
}

fn find_usage(function: &Function, variables: &Variables) -> IndexVec<Variable, Usage> {
    let mut usages = index_vec![Usage::default(); variables.types.len()];
    for (id, block) in function.blocks.iter_enumerated() {
        for (variable, event) in block.instructions.iter().filter_map(|each| variables.event(each))
        {
            let usage: &mut Usage = &mut usages[variable];
            let is_reset = matches!(event, Event::Reset);
            usage.may_be_unset |= matches!(event, Event::Write { is_copy: true, .. });
            match (event, usage.writers.last_mut().filter(|writer| writer.0 == id)) {
                (Event::End, _) => {}
                (Event::Read { .. }, Some(writer)) => usage.may_be_unset |= writer.1,
                (Event::Read { .. }, None) => usage.readers.push(id),
                (_, Some(writer)) => writer.1 = is_reset,
                (_, None) => usage.writers.push((id, is_reset)),
            }
        }
    }
    usages
}

/// Finds the variables that each block must take as parameters, being live where different writes
/// meet, and the variables that need a companion bit.
fn place_parameters(
    function: &Function,
    variables: &Variables,
    dominators: &Dominators,
) -> (IndexVec<BlockId, Vec<Variable>>, IndexVec<Variable, bool>) {
    let frontiers = dominators.frontiers();
    let count = function.blocks.len();
    let mut joins: IndexVec<BlockId, Vec<Variable>> = index_vec![Vec::new(); count];
    // Each mark names the variable that it is for, so none has to be cleared.
    let unmarked: IndexVec<BlockId, Option<Variable>> = index_vec![None; count];
    let [mut written, mut reset, mut live] = [(); 3].map(|()| unmarked.clone());
    let usages = find_usage(function, variables).into_iter_enumerated();
    let flagged = usages.map(|(variable, usage)| {
        if usage.has_one_source(dominators) {
            return usage.may_be_unset;
        }
        let mark = Some(variable);
        for &(block, is_reset) in &usage.writers {
            (written[block], reset[block]) = (mark, mark.filter(|_| is_reset));
        }
        let (mut pending, mut may_be_unset) = (usage.readers, usage.may_be_unset);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut live[block], mark) != mark {
                let before = dominators.predecessors(block);
                may_be_unset |= before.iter().any(|&block| reset[block] == mark);
                pending.extend(before.iter().filter(|&&block| written[block] != mark));
            }
        }
        pending.extend(usage.writers.iter().map(|writer| writer.0));
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if live[join] == mark && joins[join].last() != Some(&variable) {
                    joins[join].push(variable);
                    pending.push(join);
                }
            }
        }
        may_be_unset
    });
    let flagged = flagged.collect();
    (joins, flagged)
}

#[derive(Clone, Copy)]
struct State {
    value: Value,
    is_set: Value,
}

/// Walks down the dominator tree with the current state of each variable.
struct Renamer<'a> {
    variables: &'a Variables,
    joins: &'a IndexVec<BlockId, Vec<Variable>>,
    flagged: IndexVec<Variable, bool>,
    blanks: IndexVec<Variable, State>,
    /// The constant 1.
    set: Value,
    states: IndexVec<Variable, State>,
    undo: Vec<(Variable, State)>,
    /// The companion bits of the results of loads.
    loaded: FxHashMap<Value, Value>,
    replacements: Replacements,
}

impl Renamer<'_> {
    fn change(&mut self, variable: Variable, state: State) {
        self.undo.push((variable, std::mem::replace(&mut self.states[variable], state)));
    }

    fn go_back_to(&mut self, length: usize) {
        for (variable, state) in self.undo.drain(length..).rev() {
            self.states[variable] = state;
        }
    }

    fn block(&mut self, function: &mut Function, id: BlockId) {
        for &variable in &self.joins[id] {
            let value = function.new_value(self.variables.types[variable]);
            let flag = self.flagged[variable].then(|| function.new_value(Ty::Int(1)));
            function.blocks[id].parameters.extend([value].into_iter().chain(flag));
            self.change(variable, State { value, is_set: flag.unwrap_or(self.set) });
        }
        let block = &mut function.blocks[id];
        block.instructions.retain_mut(|instruction| self.keeps(instruction));
        for edge in block.terminator.edges_mut() {
            for &variable in &self.joins[edge.target] {
                let State { value, is_set } = self.states[variable];
                edge.arguments.push(value);
                edge.arguments.extend(self.flagged[variable].then_some(is_set));
            }
        }
    }

    /// Passes companion bits in from memory, and out to it.
    fn follow_memory(&mut self, Instruction { results, kind, .. }: &mut Instruction) {
        match (kind, &results[..]) {
            (Kind::Load { .. }, &[value, is_set]) => {
                self.loaded.insert(value, is_set);
            }
            // The result of a load from memory has no replacement, and speaks for each of its bits.
            (Kind::Store { carried: Some(carried), .. }, _)
                if self.replacements.get(carried.from) != carried.from =>
            {
                carried.from = self.loaded[&carried.from];
            }
            _ => {}
        }
    }

    /// Follows what an instruction does to a variable, and tells whether any of it is left.
    fn keeps(&mut self, instruction: &mut Instruction) -> bool {
        let Some((variable, event)) = self.variables.event(instruction) else {
            self.follow_memory(instruction);
            return true;
        };
        match event {
            Event::Write { value, is_copy } => {
                let copied = self.loaded.get(&value).filter(|_| is_copy);
                self.change(variable, State { value, is_set: copied.copied().unwrap_or(self.set) });
            }
            Event::Reset => self.change(variable, self.blanks[variable]),
            Event::End => {}
            Event::Read { checked } => {
                let State { value, is_set } = self.states[variable];
                self.replacements.set(instruction.results[0], value);
                self.loaded.insert(instruction.results[0], if checked { self.set } else { is_set });
                if checked && is_set != self.set {
                    instruction.results.clear();
                    instruction.kind =
                        Kind::Check { holds: is_set, fault: FaultKind::UninitialisedRead };
                    self.change(variable, State { value, is_set: self.set });
                    return true;
                }
            }
        }
        false
    }
}
