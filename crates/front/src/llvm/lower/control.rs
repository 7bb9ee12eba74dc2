//! Lowers a function: its parameters, its blocks and the control flow between them.

use std::collections::VecDeque;

use chaski_ir::{
    Block, BlockId, Builder, Constant, Edge, Function, Hints, Instruction, Kind, Origin,
    Terminator, Ty, Value,
};
use chaski_model::scalar::mask;
use rustc_hash::FxHashMap;

use super::Globals;
use crate::llvm::Attempt;
use crate::llvm::syntax::{self, Operand, Operation, Typed};
use crate::llvm::types::Types;

/// The scalars of one LLVM value.
pub type Parts = Vec<Value>;

pub struct Lowering<'a, 'g> {
    pub(super) globals: &'g mut Globals<'a>,
    pub types: &'a Types,
    pub source: &'a syntax::Function<'a>,
    pub builder: Builder,
    /// `None` for the result of something unsupported.
    pub locals: FxHashMap<&'a str, Option<Parts>>,
    /// The operations that define addresses and loaded values.
    pub origins: FxHashMap<&'a str, &'a Operation<'a>>,
    /// The allocations of fixed size, which open the entry block.
    pub frame: Vec<Instruction>,
    pub hints: Hints,
    pub calls_setjmp: bool,
    /// After an `invoke`: whether it has thrown, and where that leads.
    pub unwinding: Option<(Value, &'a str)>,
    /// The place in `source` of the block that is being lowered.
    pub current: usize,
    places: FxHashMap<&'a str, usize>,
    blocks: Vec<Option<BlockId>>,
    /// A block waits here from the first edge to it, so it is lowered after its dominators.
    pending: VecDeque<(usize, BlockId)>,
}

pub(super) fn lower_function<'a>(
    globals: &mut Globals<'a>,
    source: &'a syntax::Function<'a>,
    header: Function,
) -> (Function, Hints) {
    let pointer_size = globals.types.pointer_size;
    let mut lowering = Lowering {
        types: globals.types,
        globals,
        source,
        builder: Builder::new(header, pointer_size),
        locals: FxHashMap::default(),
        origins: FxHashMap::default(),
        frame: Vec::new(),
        hints: Hints::default(),
        calls_setjmp: false,
        unwinding: None,
        current: 0,
        places: source.blocks.iter().zip(0..).map(|(block, at)| (&*block.label, at)).collect(),
        blocks: vec![None; source.blocks.len()],
        pending: VecDeque::new(),
    };
    lowering.enter();
    while let Some((place, id)) = lowering.pending.pop_front() {
        lowering.block(place, id);
    }
    let Lowering { builder: Builder { mut function, .. }, frame, mut hints, .. } = lowering;
    function.blocks[Function::ENTRY].instructions.splice(..0, frame);
    if lowering.calls_setjmp {
        // After `longjmp`, variables hold what was last stored, which SSA form cannot say.
        hints.variables.clear();
    }
    (function, hints)
}

impl<'a> Lowering<'a, '_> {
    fn enter(&mut self) {
        let entry = self.builder.function.blocks.push(Block::default());
        self.pending.push_back((0, entry));
        for parameter in &self.source.parameters {
            let parts = self.new_values(parameter.value.ty).and_then(|parts| {
                self.builder.function.blocks[entry].parameters.extend(&parts);
                self.receive(parameter, parts)
            });
            let name = match parameter.value.operand {
                Operand::Local(name) => Some(name),
                _ => None,
            };
            self.define(name, parts);
        }
        let announced = self.announce_destruction().map(|()| Vec::new());
        self.define(None, announced);
    }

    /// Names a result, or says why there is none.
    fn define(&mut self, name: Option<&'a str>, parts: Attempt<Parts>) {
        let parts = parts.map_err(|what| self.builder.effect(Kind::Unsupported(what))).ok();
        if let Some(name) = name {
            self.locals.insert(name, parts);
        }
    }

    fn block(&mut self, place: usize, id: BlockId) {
        self.current = place;
        let mut terminator = Terminator::Unreachable;
        if let Some((last, body)) = self.source.blocks[place].instructions.split_last() {
            for instruction in body {
                self.instruction(instruction);
            }
            self.move_to(last);
            terminator = self.terminator(last).unwrap_or_else(|what| self.give_up(what, last));
        }
        let block = &mut self.builder.function.blocks[id];
        block.instructions = std::mem::take(&mut self.builder.instructions);
        (block.terminator, block.position) = (terminator, self.builder.position);
    }

    /// An instruction with no position of its own keeps that of the one before. The library has
    /// none, so that what happens in it is put down to its caller.
    fn move_to(&mut self, instruction: &syntax::Instruction) {
        if self.builder.function.origin == Origin::Library {
            return;
        }
        let debug_info = &self.globals.source.debug_info;
        let position = instruction.location.and_then(|node| debug_info.position(node));
        self.builder.position = position.or(self.builder.position);
    }

    fn instruction(&mut self, instruction: &'a syntax::Instruction<'a>) {
        self.move_to(instruction);
        let syntax::Instruction { result, operation, is_check, .. } = instruction;
        let parts = match operation {
            Operation::Phi(..) => return,
            Operation::Call(call) => self.call(call, *is_check),
            _ => self.operation(operation),
        };
        if let Some(name) = result
            && let Operation::Alloca { .. }
            | Operation::ElementPointer { .. }
            | Operation::Load { .. } = operation
        {
            self.origins.insert(name, operation);
        }
        self.define(*result, parts);
    }

    pub fn operation(&mut self, operation: &Operation<'a>) -> Attempt<Parts> {
        match operation {
            Operation::Binary(operator, a, b) => self.binary(*operator, a, b),
            Operation::FloatRemainder(a, b) => self.float_remainder(a, b),
            Operation::FloatNegate(value) => self.float_negate(value),
            Operation::Convert(operator, value, to) => self.convert(*operator, value, *to),
            Operation::Bitcast(value, to) => self.bitcast(value, *to),
            Operation::Freeze(value) => self.parts(value),
            Operation::Select(operands) => self.select(operands),
            Operation::ExtractValue(aggregate, path) => self.extract_value(aggregate, path),
            Operation::InsertValue(operands, path) => self.insert_value(operands, path),
            Operation::ExtractElement(operands) => self.extract_element(operands),
            Operation::InsertElement(operands) => self.insert_element(operands),
            Operation::Shuffle(operands) => self.shuffle(operands),
            Operation::Alloca { ty, count, align } => self.alloca(*ty, count.as_ref(), *align),
            Operation::Load { ty, address, access } => self.load(*ty, address, *access),
            Operation::Store { value, address, access } => self.store(value, address, *access),
            Operation::ElementPointer { ty, base, indices } => {
                self.element_pointer(*ty, base, indices)
            }
            Operation::CompareExchange(operands, access) => {
                self.compare_exchange(operands, *access)
            }
            Operation::Modify(change, operands, access) => self.modify(change, operands, *access),
            Operation::LandingPad(ty, clauses) => self.landing_pad(*ty, clauses),
            Operation::Nothing => Ok(Vec::new()),
            Operation::Unknown { what, .. } => Err(what.clone()),
            _ => Err("an LLVM instruction that is out of place".into()),
        }
    }

    fn terminator(&mut self, last: &syntax::Instruction<'a>) -> Attempt<Terminator> {
        Ok(match &last.operation {
            Operation::Jump(label) => match self.unwinding.take() {
                None => Terminator::Jump(self.edge(label)?),
                Some((condition, landing_pad)) => {
                    let (if_true, if_false) = (self.edge(landing_pad)?, self.edge(label)?);
                    Terminator::Branch { condition, if_true, if_false }
                }
            },
            Operation::Resume(pair) => self.resume(pair).map(|()| Terminator::Unreachable)?,
            Operation::Branch { condition, if_true, if_false } => {
                let condition = self.scalar(condition)?;
                if last.is_check && self.fold_check(condition, if_false)? {
                    return Ok(Terminator::Jump(self.edge(if_true)?));
                }
                let (if_true, if_false) = (self.edge(if_true)?, self.edge(if_false)?);
                Terminator::Branch { condition, if_true, if_false }
            }
            Operation::Switch { value, default, cases } => {
                let (default, cases) = match cases.split_last() {
                    Some((last, others)) if self.is_spare_default(default) => (last.1, others),
                    _ => (*default, &cases[..]),
                };
                let (value, default) = (self.scalar(value)?, self.edge(default)?);
                self.switch(value, cases, default)?
            }
            Operation::IndirectJump(address, labels) => {
                let value = self.scalar(address)?;
                let value = self.builder.resize(value, Ty::Int(64));
                self.jump_by_place(value, labels)?
            }
            Operation::Return(None) => Terminator::Return(Vec::new()),
            Operation::Return(Some(value)) => Terminator::Return(self.parts(value)?),
            Operation::Unreachable => Terminator::Unreachable,
            Operation::Unknown { what, .. } => return Err(what.clone()),
            _ => return Err("a block with no end".into()),
        })
    }

    /// Where several jumps leave a scope, clang tells them apart by a `switch` whose default no run
    /// takes. Unlike `__builtin_unreachable()`, that has no place in the source.
    fn is_spare_default(&self, label: &str) -> bool {
        let blocks = &self.source.blocks;
        let is_bare = self.place(label).is_ok_and(|place| {
            matches!(
                blocks[place].instructions[..],
                [syntax::Instruction { operation: Operation::Unreachable, location: None, .. }]
            )
        });
        is_bare && blocks.iter().flat_map(|it| &it.instructions).any(|it| it.location.is_some())
    }

    fn switch(
        &mut self,
        value: Value,
        cases: &[(u128, &str)],
        default: Edge,
    ) -> Attempt<Terminator> {
        let width = self.builder.ty(value).bits();
        let cases = cases.iter().map(|(bits, label)| Ok((bits & mask(width), self.edge(label)?)));
        Ok(Terminator::Switch { value, cases: cases.collect::<Attempt<_>>()?, default })
    }

    /// Goes to the one of `labels` whose address is `value`. Any other address is a fault.
    fn jump_by_place(&mut self, value: Value, labels: &[&str]) -> Attempt<Terminator> {
        let cases = labels.iter().map(|label| Ok((self.place(label)? as u128, *label)));
        let mut cases: Vec<_> = cases.collect::<Attempt<_>>()?;
        cases.sort_unstable();
        cases.dedup();
        let position = self.builder.position;
        let nowhere = self.builder.function.blocks.push(Block { position, ..Block::default() });
        self.switch(value, &cases, Edge::to(nowhere))
    }

    /// Ends a block with something unsupported. The blocks behind it stay, with their probes.
    fn give_up(&mut self, what: String, last: &syntax::Instruction<'a>) -> Terminator {
        self.define(last.result, Err(what));
        let targets = match &last.operation {
            Operation::Unknown { targets, .. } => targets.clone(),
            Operation::Switch { default, cases, .. } => {
                cases.iter().map(|case| case.1).chain([*default]).collect()
            }
            _ => return Terminator::Unreachable,
        };
        let anywhere = self.builder.function.new_constant(Ty::Int(64), Constant::Undefined);
        self.jump_by_place(anywhere, &targets).unwrap_or(Terminator::Unreachable)
    }

    pub fn place(&self, label: &str) -> Attempt<usize> {
        let place = self.places.get(label).copied().filter(|&place| place > 0);
        place.ok_or_else(|| "a jump to an unknown label".into())
    }

    fn edge(&mut self, label: &str) -> Attempt<Edge> {
        let (source, place) = (self.source, self.place(label)?);
        let target = self.blocks[place].map_or_else(|| self.open_block(place), Ok)?;
        let from = &source.blocks[self.current].label;
        let mut arguments = Vec::new();
        for instruction in &source.blocks[place].instructions {
            let Operation::Phi(ty, incoming) = &instruction.operation else { break };
            let (operand, _) = incoming.iter().find(|each| each.1 == from).ok_or("a bad phi")?;
            arguments.extend(self.operand(*ty, operand)?);
        }
        Ok(Edge { target, arguments })
    }

    /// Makes a block whose parameters are the phi nodes.
    fn open_block(&mut self, place: usize) -> Attempt<BlockId> {
        let mut block = Block::default();
        for instruction in &self.source.blocks[place].instructions {
            let Operation::Phi(ty, _) = instruction.operation else { break };
            let parts = self.new_values(ty)?;
            block.parameters.extend(&parts);
            self.define(instruction.result, Ok(parts));
        }
        let id = self.builder.function.blocks.push(block);
        self.blocks[place] = Some(id);
        self.pending.push_back((place, id));
        Ok(id)
    }

    /// The operation that defines a local address or loaded value.
    pub fn origin(&self, value: &Typed) -> Option<&'a Operation<'a>> {
        let Operand::Local(name) = value.operand else { return None };
        self.origins.get(name).copied()
    }
}
