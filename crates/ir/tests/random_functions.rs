//! Seeded random functions: optimising keeps what they do, and dominance is what its definition says.

use chaski_ir::{
    Block, BlockId, Builder, Carried, Constant, Dominators, Edge, Function, Hints, Instruction,
    Kind, Linkage, Module, Origin, Terminator, Ty, Value, verify,
};
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;
use chaski_model::scalar::{Operator, mask};
use fastrand::Rng;

const BIT: Ty = Ty::Int(1);
const BYTE: Ty = Ty::Int(8);

/// Writes code as an unoptimising compiler does: every block takes a byte and works on variables.
struct Generator {
    random: Rng,
    builder: Builder,
    variables: Vec<Value>,
    parameter: Value,
}

fn generate(seed: u64) -> (Function, Hints) {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(2..12);
    let mut builder = Builder::new(
        Function::declared("f".into(), Linkage::External, Origin::Unit, false),
        Default::default(),
    );
    let size = builder.size(1);
    let variables = Vec::from_iter(
        (0..4).map(|_| builder.value(Kind::Allocate { size, align: 1 }, Ty::Pointer)),
    );
    // One of them stays in memory, which in odd rounds is the one that starts with no value.
    let promoted = variables.iter().skip(seed as usize % 2).take(3);
    let hints = Hints { variables: promoted.map(|&at| (at, BYTE)).collect(), ..Hints::default() };
    let mut generator = Generator { random, builder, variables, parameter: size };
    for _ in 0..count {
        let block = generator.block(count);
        generator.builder.function.blocks.push(block);
    }
    (generator.builder.function, hints)
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn variable(&mut self) -> Value {
        self.variables[self.random.usize(..self.variables.len())]
    }

    fn block(&mut self, count: usize) -> Block {
        self.parameter = self.builder.function.new_value(BYTE);
        let is_entry = !self.builder.function.is_defined();
        if is_entry {
            for &variable in &self.variables[1..] {
                self.builder.store(variable, self.parameter, 1);
            }
        }
        for _ in 0..self.random.usize(..3) {
            self.statement();
        }
        let terminator = match self.random.u8(..8) {
            0 => Terminator::Return(Vec::new()),
            1..3 => Terminator::Jump(self.edge(count)),
            3 => {
                let cases = vec![(0, self.edge(count)), (1, self.edge(count))];
                Terminator::Switch { value: self.parameter, cases, default: self.edge(count) }
            }
            _ => {
                let (if_true, if_false) = (self.edge(count), self.edge(count));
                Terminator::Branch { condition: self.expression(BIT, 2, false), if_true, if_false }
            }
        };
        let instructions = std::mem::take(&mut self.builder.instructions);
        Block { parameters: vec![self.parameter], instructions, terminator, position: None }
    }

    fn edge(&mut self, count: usize) -> Edge {
        let target = BlockId::new(self.random.usize(1..count));
        Edge { target, arguments: vec![self.expression(BYTE, 0, true)] }
    }

    fn statement(&mut self) {
        let variable = self.variable();
        match self.random.u8(..15) {
            0 => self.builder.effect(Kind::BeginLifetime(variable)),
            1..6 => {
                let label = LabelId::new(self.random.usize(..100));
                let predicate = Some(self.expression(BIT, 3, false));
                self.builder.effect(Kind::Label { label, predicate });
            }
            6..9 => {
                let (align, volatile) = (1, false);
                let load = Kind::Load { address: self.variable(), align, volatile, needed: 0 };
                let value = self.builder.value(load, BYTE);
                let carried = Some(Carried { from: value, bits: mask(8) });
                self.builder.effect(Kind::Store {
                    address: variable,
                    value,
                    align,
                    volatile,
                    carried,
                });
            }
            _ => {
                let value = self.expression(BYTE, 2, false);
                self.builder.store(variable, value, 1);
            }
        }
    }

    fn expression(&mut self, ty: Ty, depth: u32, is_trivial: bool) -> Value {
        use Operator::*;
        let other = self.pick(&[BIT, BYTE, Ty::Int(16), Ty::Int(32)]);
        let (operator, from) = match self.random.u8(..if depth == 0 { 3 } else { 9 }) {
            0 => {
                let bits = self.pick(&[0, 1, 2, 128, 255, u128::MAX]);
                return self.builder.bits(ty, bits);
            }
            1 if !is_trivial => return self.read(ty),
            1 | 2 => return self.builder.resize(self.parameter, ty),
            3 => {
                let [c, a, b] = [BIT, ty, ty].map(|ty| self.expression(ty, depth - 1, false));
                return self.builder.select(c, a, b);
            }
            4 if other.bits() <= ty.bits() => (SignExtend, other),
            4 | 5 => (Resize, other),
            6 | 7 if ty == BIT => {
                (self.pick(&[Equal, NotEqual, SignedLess, UnsignedLessOrEqual]), other)
            }
            _ => (self.pick(&[Add, Sub, Mul, And, Or, Xor, Xor, SignedDiv, ShiftLeft]), ty),
        };
        let a = self.expression(from, depth - 1, false);
        if operator.is_unary() {
            return self.builder.unary(operator, a, ty);
        }
        let b = self.expression(from, depth - 1, false);
        self.builder.binary(operator, a, b)
    }

    /// Reads a variable, and shows it to a check that always passes, so that all of it is needed.
    fn read(&mut self, ty: Ty) -> Value {
        let load =
            Kind::Load { address: self.variable(), align: 1, volatile: false, needed: mask(8) };
        let value = self.builder.value(load, BYTE);
        let holds = self.builder.binary(Operator::Equal, value, value);
        self.builder.effect(Kind::Check { holds, fault: FaultKind::InvalidValue });
        self.builder.resize(value, ty)
    }
}

#[derive(Debug, PartialEq)]
enum Event {
    Label(LabelId),
    Fault(FaultKind),
    Return,
}

/// A value's slot holds its bits or, for an address, what is stored there.
struct Machine<'a> {
    function: &'a Function,
    slots: Vec<Option<u128>>,
    events: Vec<Event>,
}

impl Machine<'_> {
    fn get(&self, value: Value) -> u128 {
        match self.function.values[value].constant {
            Some(Constant::Bits(bits)) => bits,
            Some(_) => 0,
            None => self.slots[value.index()].unwrap_or(0),
        }
    }

    fn step(&mut self, Instruction { results, kind, .. }: &Instruction) -> Result<(), FaultKind> {
        let width = |value| self.function.ty(value).bits();
        let (slot, contents) = match *kind {
            Kind::Compute { operator, a, b } => (
                results[0],
                Some(operator.apply(width(a), width(results[0]), self.get(a), self.get(b))),
            ),
            Kind::Select { condition, if_true, if_false } => (
                results[0],
                Some(self.get(if self.get(condition) == 1 { if_true } else { if_false })),
            ),
            Kind::Load { address, needed, .. } => {
                let contents = self.slots[address.index()];
                if contents.is_none() && needed != 0 {
                    return Err(FaultKind::UninitialisedRead);
                }
                if let Some(is_set) = results.get(1) {
                    self.slots[is_set.index()] = Some(contents.is_some().into());
                }
                (results[0], contents)
            }
            Kind::Store { address, value, carried, .. } => {
                let is_set = carried.is_none_or(|Carried { from, .. }| match width(from) {
                    1 => self.get(from) == 1,
                    _ => self.slots[from.index()].is_some(),
                });
                (address, is_set.then(|| self.get(value)))
            }
            Kind::BeginLifetime(address) => (address, None),
            Kind::Check { holds, fault } if self.get(holds) == 0 => return Err(fault),
            Kind::Label { label, predicate } if predicate.is_none_or(|bit| self.get(bit) == 1) => {
                self.events.push(Event::Label(label));
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.slots[slot.index()] = contents;
        Ok(())
    }

    fn run(&mut self, mut arguments: Vec<u128>, blocks: usize) -> Option<Event> {
        let mut block = &self.function.blocks[Function::ENTRY];
        for _ in 0..blocks {
            for (parameter, argument) in block.parameters.iter().zip(arguments) {
                self.slots[parameter.index()] = Some(argument);
            }
            if let Err(fault) = block.instructions.iter().try_for_each(|each| self.step(each)) {
                return Some(Event::Fault(fault));
            }
            let edge = match &block.terminator {
                Terminator::Return(_) => return Some(Event::Return),
                Terminator::Jump(edge) => edge,
                other => other.edge_for(self.get(other.own_operands()[0])).unwrap(),
            };
            arguments = edge.arguments.iter().map(|&argument| self.get(argument)).collect();
            block = &self.function.blocks[edge.target];
        }
        None
    }
}

fn events(function: &Function, argument: u128, blocks: usize) -> Vec<Event> {
    let mut machine =
        Machine { function, slots: vec![None; function.values.len()], events: Vec::new() };
    let end = machine.run(vec![argument], blocks);
    machine.events.into_iter().chain(end).collect()
}

fn module(function: &Function) -> Module {
    Module { functions: [function.clone()].into_iter().collect(), ..Module::default() }
}

#[test]
fn optimising_keeps_probes_and_faults() {
    for seed in 0..3000 {
        let (original, hints) = generate(seed);
        let mut optimised = original.clone();
        optimised.optimise(&hints);
        assert_eq!(verify(&module(&optimised)), Ok(()), "seed {seed}");
        for argument in [0, 1, 2, 128, 255] {
            // Optimised code gets at least as far in as many blocks.
            let (before, after) =
                (events(&original, argument, 30), events(&optimised, argument, 30));
            assert!(
                after.starts_with(&before),
                "seed {seed}, argument {argument}:\n{}",
                module(&optimised)
            );
        }
    }
}

#[test]
fn a_block_dominates_what_is_cut_off_without_it() {
    for seed in 0..300 {
        let (function, _) = generate(seed);
        let dominators = Dominators::new(&function);
        for &a in dominators.order() {
            let mut cut = function.clone();
            cut.blocks[a].terminator = Terminator::Unreachable;
            let still_reached = cut.reverse_postorder();
            for &b in dominators.order() {
                let expected = a == b || !still_reached.contains(&b);
                assert_eq!(dominators.dominates(a, b), expected, "seed {seed}");
            }
        }
    }
}

#[test]
fn the_verifier_names_what_is_wrong() {
    let problem = |damage: fn(&mut Function)| {
        let (mut function, _) = generate(0);
        damage(&mut function);
        verify(&module(&function)).unwrap_err().problem
    };
    assert!(problem(|f| f.blocks[0].instructions.reverse()).contains("not defined before"));
    assert!(
        problem(|f| f.values[f.blocks[0].instructions[0].results[0]].ty = BYTE).contains("types")
    );
    assert!(
        problem(|f| f.blocks[0].terminator = Terminator::Jump(Edge::to(1.into())))
            .contains("types")
    );
    assert!(
        problem(|f| f.blocks[1].terminator = Terminator::Jump(Edge::to(0.into())))
            .contains("target")
    );
}
