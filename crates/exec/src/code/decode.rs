//! Turns IR instructions into operations on registers.

use chaski_ir::{Constant, FuncId, Function, Instruction, Kind, Module, Origin, Overlap};
use chaski_ir::{Position, Ty, Value};
use chaski_model::IndexVec;
use chaski_model::scalar::{Operator, mask};
use chaski_model::types::PointerSize;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Access, Code, Compute, MAX_TRANSFERS, Op, Register, Routine, Site, ZERO, transfer};
use crate::image::Image;

pub(crate) fn decode(module: &Module, image: &Image) -> Code {
    let mut code = Code { registers: vec![0; transfer(MAX_TRANSFERS) as usize], ..Code::default() };
    let mut constants = FxHashMap::default();
    for (id, function) in module.functions.iter_enumerated() {
        let mut decoder = Decoder {
            code: &mut code,
            constants: &mut constants,
            image,
            id,
            function,
            registers: IndexVec::new(),
            undefined_masks: FxHashMap::default(),
            addresses: FxHashSet::default(),
            scratch: ZERO,
            position: None,
        };
        let routine = decoder.routine();
        code.routines.push(routine);
    }
    code
}

pub(super) struct Decoder<'a> {
    pub code: &'a mut Code,
    constants: &'a mut FxHashMap<u128, Register>,
    image: &'a Image,
    pub id: FuncId,
    pub function: &'a Function,
    registers: IndexVec<Value, Register>,
    /// For each load whose uninitialised bits are carried on, where their mask is kept.
    undefined_masks: FxHashMap<Value, Register>,
    /// Integers that were cast from pointers.
    addresses: FxHashSet<Value>,
    /// A wide register for results that nothing reads.
    scratch: Register,
    pub position: Option<Position>,
}

impl Decoder<'_> {
    fn routine(&mut self) -> Routine {
        let function = self.function;
        if !function.is_defined() {
            return Routine::default();
        }
        let registers = self.assign_registers();
        let start = self.next_site();
        let parameters = &function.blocks[0].parameters;
        self.receive(parameters);
        self.blocks();
        Routine {
            ops: start..self.next_site(),
            registers,
            parameters: parameters.len() as u32,
            variadic: function.variadic,
            in_library: function.origin == Origin::Library,
        }
    }

    /// Gives registers to the values that are defined; constants get theirs when first used.
    fn assign_registers(&mut self) -> std::ops::Range<Register> {
        let function = self.function;
        let start = self.code.registers.len() as Register;
        self.registers = IndexVec::from_vec(vec![ZERO; function.values.len()]);
        self.scratch = self.fresh_register(128);
        for block in &function.blocks {
            let results = block.instructions.iter().flat_map(|instruction| &instruction.results);
            for &value in block.parameters.iter().chain(results) {
                self.registers[value] = self.fresh_register(function.ty(value).bits());
            }
            for instruction in &block.instructions {
                match instruction.kind {
                    Kind::Store { carried: Some(carried), .. } if self.bits(carried.from) > 1 => {
                        self.undefined_mask(carried.from);
                    }
                    Kind::Load { .. } => {
                        if let [value, is_set] = instruction.results[..] {
                            self.registers[is_set] = self.undefined_mask(value) + 1;
                        }
                    }
                    Kind::Compute { operator: Operator::Resize, a, .. }
                        if function.ty(a) == Ty::Pointer =>
                    {
                        self.addresses.insert(instruction.results[0]);
                    }
                    _ => {}
                }
            }
        }
        start..self.code.registers.len() as Register
    }

    fn undefined_mask(&mut self, loaded: Value) -> Register {
        let known = self.undefined_masks.get(&loaded).copied();
        let register = known.unwrap_or_else(|| self.fresh_register(128));
        self.undefined_masks.insert(loaded, register);
        register
    }

    /// Where the mask of the uninitialised bits is, for the source of a store's carried bits.
    fn carried_mask(&mut self, from: Value) -> Register {
        if self.bits(from) > 1 {
            return self.undefined_masks[&from];
        }
        let (to, condition, if_false) =
            (self.scratch, self.register(from), self.constant(u128::MAX));
        self.emit(Op::Select { to, condition, if_true: ZERO, if_false, bits: 128 });
        to
    }

    pub fn fresh_register(&mut self, bits: u8) -> Register {
        let register = self.code.registers.len() as Register;
        self.code.registers.resize(register as usize + usize::from(bits).div_ceil(64), 0);
        register
    }

    fn constant(&mut self, bits: u128) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            self.code.registers.extend([bits as u64, (bits >> 64) as u64]);
            self.code.registers.len() as Register - 2
        })
    }

    pub fn register(&mut self, value: Value) -> Register {
        let bits = self.bits(value);
        match self.function.values[value].constant {
            None => self.registers[value],
            Some(Constant::Undefined) => {
                let to = self.fresh_register(bits);
                self.emit(Op::Junk { to, bits });
                to
            }
            Some(constant) => self.constant(self.image.evaluate(constant) & mask(bits)),
        }
    }

    pub fn bits(&self, value: Value) -> u8 {
        self.function.ty(value).bits()
    }

    pub fn next_site(&self) -> Site {
        self.code.ops.len() as Site
    }

    pub fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.positions.push(self.position);
    }

    pub fn copy(&mut self, to: Register, from: Register, bits: u8) {
        self.emit(Op::Move { to, from });
        if bits > 64 {
            self.emit(Op::Move { to: to + 1, from: from + 1 });
        }
    }

    /// Hands values over to a callee or a caller.
    pub fn send(&mut self, values: &[Value]) {
        if values.len() > MAX_TRANSFERS as usize {
            return self.unsupported("a call with more than 512 arguments");
        }
        for (position, &value) in (0..).zip(values) {
            let from = self.register(value);
            self.copy(transfer(position), from, self.bits(value));
        }
    }

    fn receive(&mut self, values: &[Value]) {
        for (position, &value) in (0..MAX_TRANSFERS).zip(values) {
            let (to, a, bits) = (self.registers[value], transfer(position), self.bits(value));
            if bits < 64 {
                // Without a prototype, the other side may have sent something wider.
                let operator = Operator::Resize;
                self.emit(Op::Resize(Compute {
                    to,
                    a,
                    b: a,
                    operator,
                    from_bits: bits,
                    to_bits: bits,
                }));
            } else {
                self.copy(to, a, bits);
            }
        }
    }

    fn unsupported(&mut self, what: &str) {
        self.emit(Op::Unsupported { message: self.code.messages.len() as u32 });
        self.code.messages.push(what.to_owned());
    }

    pub fn instruction(&mut self, instruction: &Instruction) {
        self.position = instruction.position;
        let result = instruction.results.first().copied();
        let to = result.map_or(self.scratch, |value| self.registers[value]);
        let to_bits = result.map_or(64, |value| self.bits(value));
        let pointers = self.image.memory.pointer_size;
        let op = match instruction.kind {
            Kind::Compute { operator, a, b } => {
                let compute = self.operands(operator, to, to_bits, a, b);
                let is_difference = operator == Operator::Sub
                    && self.addresses.contains(&a)
                    && self.addresses.contains(&b);
                if is_difference || self.function.ty(a) == Ty::Pointer {
                    Op::OnPointers(compute)
                } else {
                    fastest(compute)
                }
            }
            Kind::Checked { operator, a, b } => {
                let compute = self.operands(operator, to, to_bits, a, b);
                match operator {
                    Operator::Add if to_bits <= 64 => Op::CheckedAdd(compute),
                    Operator::Sub if to_bits <= 64 => Op::CheckedSub(compute),
                    _ => Op::Checked(compute),
                }
            }
            Kind::Check { holds, fault } => Op::Check { holds: self.register(holds), fault },
            Kind::Select { condition, if_true, if_false } => Op::Select {
                to,
                condition: self.register(condition),
                if_true: self.register(if_true),
                if_false: self.register(if_false),
                bits: to_bits,
            },
            Kind::Allocate { size, align } => Op::Allocate { to, size: self.register(size), align },
            Kind::SaveStack => Op::SaveStack { to },
            Kind::RestoreStack(mark) => Op::RestoreStack { mark: self.register(mark) },
            Kind::BeginLifetime(address) => Op::BeginLifetime { address: self.register(address) },
            Kind::EndLifetime(address) => Op::EndLifetime { address: self.register(address) },
            Kind::Offset { base, index, scale } => match u32::try_from(scale) {
                Ok(scale) => {
                    Op::Offset { to, base: self.register(base), index: self.register(index), scale }
                }
                Err(_) => return self.unsupported("an array element larger than 4 GiB"),
            },
            Kind::Load { address, align, volatile, needed } => {
                let to_bits = self.function.ty(instruction.results[0]).stored_bits(pointers);
                let access = self.access(to, to_bits, address, align, volatile);
                let undefined = result.and_then(|value| self.undefined_masks.get(&value)).copied();
                if to_bits <= 64 && needed & mask(to_bits) == mask(to_bits) && undefined.is_none() {
                    Op::Load(access)
                } else {
                    let undefined = undefined.unwrap_or(self.scratch);
                    Op::LoadPartial { access, needed: self.constant(needed), undefined }
                }
            }
            Kind::Store { address, value, align, volatile, carried } => {
                let register = self.register(value);
                let bits = self.function.ty(value).stored_bits(pointers);
                let access = self.access(register, bits, address, align, volatile);
                match carried {
                    None if access.bits <= 64 => Op::Store(access),
                    None => Op::StorePartial { access, undefined: ZERO, carried: ZERO },
                    Some(carried) => Op::StorePartial {
                        access,
                        undefined: self.carried_mask(carried.from),
                        carried: self.constant(carried.bits),
                    },
                }
            }
            Kind::Copy { to, from, size, overlap } => Op::Copy {
                to: self.register(to),
                from: self.register(from),
                size: self.register(size),
                may_overlap: overlap == Overlap::Allowed,
            },
            Kind::Fill { to, byte, size } => Op::Fill {
                to: self.register(to),
                byte: self.register(byte),
                size: self.register(size),
            },
            Kind::Call { callee, ref arguments, variadic } => {
                self.send(arguments);
                let callee = self.register(callee);
                let variadic = variadic.map_or(ZERO, |value| self.register(value));
                self.emit(Op::Call { callee, arguments: arguments.len() as u32, variadic });
                return self.receive(&instruction.results);
            }
            Kind::VariadicArguments => Op::VariadicArguments { to },
            Kind::Label { label, predicate: None } => Op::Hit(label),
            Kind::Label { label, predicate: Some(predicate) } => {
                Op::Label { label, predicate: self.register(predicate) }
            }
            Kind::View { pointer, pointee } => {
                Op::View { pointer: self.register(pointer), pointee }
            }
            Kind::ExpectVariadic(ty) => Op::ExpectVariadic(ty),
            Kind::UnsignedIndex(index) => {
                Op::UnsignedIndex { index: self.register(index), bits: self.bits(index) }
            }
            Kind::Unsupported(ref what) => return self.unsupported(what),
        };
        self.emit(op);
        if pointers == PointerSize::Narrow && self.gives_low_half(instruction) {
            self.emit(Op::Widen(to));
        }
    }

    fn gives_low_half(&self, Instruction { kind, results, .. }: &Instruction) -> bool {
        let is_from_number = match *kind {
            Kind::Load { .. } => true,
            Kind::Compute { operator: Operator::Resize, a, .. } => self.bits(a) < 64,
            _ => false,
        };
        is_from_number && self.function.ty(results[0]) == Ty::Pointer
    }

    fn operands(
        &mut self,
        operator: Operator,
        to: Register,
        to_bits: u8,
        a: Value,
        b: Value,
    ) -> Compute {
        let from_bits = self.bits(a);
        Compute { to, a: self.register(a), b: self.register(b), operator, from_bits, to_bits }
    }

    fn access(
        &mut self,
        value: Register,
        bits: u8,
        address: Value,
        align: u32,
        volatile: bool,
    ) -> Access {
        // Compilers raise the alignment of their own variables; only a type's own is a duty.
        let natural = u32::from(bits).div_ceil(8).next_power_of_two();
        let align_mask = (align.clamp(1, natural) - 1) as u16;
        Access { value, address: self.register(address), bits, volatile, align_mask }
    }
}

fn fastest(compute: Compute) -> Op {
    let op = match compute.operator {
        _ if compute.from_bits > 64 || compute.to_bits > 64 => Op::Compute,
        Operator::Add => Op::Add,
        Operator::Sub => Op::Sub,
        Operator::Mul => Op::Mul,
        Operator::And => Op::And,
        Operator::Or => Op::Or,
        Operator::Xor => Op::Xor,
        Operator::ShiftLeft => Op::ShiftLeft,
        Operator::ShiftRightLogical => Op::ShiftRightLogical,
        Operator::ShiftRightArithmetic => Op::ShiftRightArithmetic,
        Operator::Resize => Op::Resize,
        Operator::SignExtend => Op::SignExtend,
        Operator::Equal => Op::Equal,
        Operator::NotEqual => Op::NotEqual,
        Operator::UnsignedLess => Op::UnsignedLess,
        Operator::UnsignedLessOrEqual => Op::UnsignedLessOrEqual,
        Operator::SignedLess => Op::SignedLess,
        Operator::SignedLessOrEqual => Op::SignedLessOrEqual,
        _ => Op::Compute,
    };
    op(compute)
}
