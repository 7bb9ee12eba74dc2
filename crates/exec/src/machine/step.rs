//! The dispatch loop.

use chaski_model::case::TestCase;
use chaski_model::fault::FaultKind;
use chaski_model::scalar::{Operator, mask};

use super::access::Direction;
use super::narrow::{self, signed, truncate};
use super::{State, Step, Stop, fault, stop};
use crate::code::{self, Compute, Op, Site, overflow_test};
use crate::memory::same_object;
use crate::trace::{Shadow, Tracer, View};

impl State<'_> {
    /// Runs from `self.site` until something stops the machine.
    pub fn execute<T: Tracer, S: Shadow>(
        &mut self,
        case: &TestCase,
        tracer: &mut T,
        shadow: &mut S,
    ) -> Stop {
        let mut next = self.site;
        let Err(reason) = self.dispatch(&mut next, case, tracer, shadow);
        // Running out of fuel is noticed between operations; all else stops inside one.
        self.site = if *reason == Stop::OutOfFuel { next } else { next.wrapping_sub(1) };
        *reason
    }

    #[inline(always)]
    fn dispatch<T: Tracer, S: Shadow>(
        &mut self,
        next: &mut Site,
        case: &TestCase,
        tracer: &mut T,
        shadow: &mut S,
    ) -> Step<std::convert::Infallible> {
        let code = &self.program.code;
        let ops = code.ops.as_slice();
        loop {
            let site = *next;
            *next += 1;
            shadow.before(View(self), site);

            macro_rules! compute {
                ($c:ident, |$a:ident, $b:pat_param| $result:expr) => {{
                    let ($a, $b) = (self.get($c.a), self.get($c.b));
                    self.set($c.to, truncate($result, $c.to_bits));
                }};
            }
            macro_rules! compare {
                ($c:ident, |$a:ident, $b:ident| $outcome:expr) => {{
                    let ($a, $b) = (self.get($c.a), self.get($c.b));
                    let outcome = $outcome;
                    tracer.compared(site, self.context, $c, ($a.into(), $b.into()), outcome);
                    self.set($c.to, outcome.into());
                }};
            }
            macro_rules! checked {
                ($c:ident, $method:ident) => {{
                    let bits = $c.to_bits;
                    match signed(self.get($c.a), bits).$method(signed(self.get($c.b), bits)) {
                        Some(exact) if signed(exact as u64, bits) == exact => {
                            self.set($c.to, truncate(exact as u64, bits));
                        }
                        _ => return fault(FaultKind::SignedOverflow),
                    }
                }};
            }
            macro_rules! go_to {
                ($target:expr) => {{
                    *next = $target;
                    self.fuel -= 1;
                    if self.fuel < 0 {
                        return stop(Stop::OutOfFuel);
                    }
                }};
            }

            match &ops[site as usize] {
                &Op::Move { to, from } => self.set(to, self.get(from)),
                Op::Add(c) => compute!(c, |a, b| a.wrapping_add(b)),
                Op::Sub(c) => compute!(c, |a, b| a.wrapping_sub(b)),
                Op::Mul(c) => compute!(c, |a, b| a.wrapping_mul(b)),
                Op::And(c) => compute!(c, |a, b| a & b),
                Op::Or(c) => compute!(c, |a, b| a | b),
                Op::Xor(c) => compute!(c, |a, b| a ^ b),
                Op::ShiftLeft(c) => compute!(c, |a, b| if b < 64 { a << b } else { 0 }),
                Op::ShiftRightLogical(c) => compute!(c, |a, b| if b < 64 { a >> b } else { 0 }),
                Op::ShiftRightArithmetic(c) => {
                    compute!(c, |a, b| (signed(a, c.from_bits) >> b.min(63)) as u64)
                }
                Op::Resize(c) => compute!(c, |a, _| a),
                Op::SignExtend(c) => compute!(c, |a, _| signed(a, c.from_bits) as u64),
                Op::Equal(c) => compare!(c, |a, b| a == b),
                Op::NotEqual(c) => compare!(c, |a, b| a != b),
                Op::UnsignedLess(c) => compare!(c, |a, b| a < b),
                Op::UnsignedLessOrEqual(c) => compare!(c, |a, b| a <= b),
                Op::SignedLess(c) => {
                    compare!(c, |a, b| signed(a, c.from_bits) < signed(b, c.from_bits))
                }
                Op::SignedLessOrEqual(c) => {
                    compare!(c, |a, b| signed(a, c.from_bits) <= signed(b, c.from_bits))
                }
                Op::Compute(c) => self.compute(site, c, tracer),
                Op::OnPointers(c) => {
                    self.relate_pointers(site, c, case, tracer)?;
                    self.compute(site, c, tracer);
                }
                Op::CheckedAdd(c) => checked!(c, checked_add),
                Op::CheckedSub(c) => checked!(c, checked_sub),
                Op::Checked(c) if c.operator == Operator::Mul && c.to_bits <= 64 => {
                    checked!(c, checked_mul)
                }
                Op::Checked(c) => {
                    let (a, b) = self.operands(c);
                    if overflow_test(c.operator).apply(c.from_bits, 1, a, b) != 0 {
                        return fault(FaultKind::SignedOverflow);
                    }
                    self.compute(site, c, tracer);
                }
                &Op::Check { holds, fault: kind } => {
                    if self.get(holds) == 0 {
                        return fault(kind);
                    }
                }
                &Op::Select { to, condition, if_true, if_false, bits } => {
                    let chosen = if self.get(condition) != 0 { if_true } else { if_false };
                    let value = code::read(&self.registers, chosen, bits);
                    code::write(&mut self.registers, to, bits, value);
                }
                &Op::Junk { to, bits } => {
                    let junk = u128::from_le_bytes([self.memory.junk(); 16]) & mask(bits);
                    code::write(&mut self.registers, to, bits, junk);
                }

                &Op::Allocate { to, size, align } => {
                    let address = self.push_stack(self.get(size), align)?;
                    shadow.clear_memory(self.memory.extent(address));
                    self.set(to, address);
                }
                &Op::SaveStack { to } => self.set(to, self.stack.len() as u64),
                &Op::RestoreStack { mark } => self.pop_stack(self.get(mark) as usize),
                &Op::BeginLifetime { address } => {
                    let extent = self.begin_lifetime(self.get(address));
                    shadow.clear_memory(extent);
                }
                &Op::EndLifetime { address } => self.end_lifetime(self.get(address)),
                &Op::Offset { to, base, index, scale } => {
                    let (base, index) = (self.get(base), self.get(index) as i64);
                    let (distance, overflows) = index.overflowing_mul(scale.into());
                    let address = base.wrapping_add_signed(distance);
                    if base as i64 <= 0 || overflows || !same_object(base, address) {
                        self.odd_offset(base, address, case)?;
                    }
                    self.set(to, address);
                }
                &Op::Widen(register) => self.set(register, self.memory.widen(self.get(register))),
                &Op::Load(access) => match self.plain_place(access, Direction::Read) {
                    Some(at) => {
                        let (value, undefined) = self.memory.load(at, access.bytes());
                        if truncate(undefined, access.bits) != 0 {
                            return fault(FaultKind::UninitialisedRead);
                        }
                        self.set(access.value, truncate(value, access.bits));
                    }
                    None => self.odd_load(access, case, shadow)?,
                },
                &Op::LoadPartial { access, needed, undefined } => {
                    let at =
                        self.plain_place(access, Direction::Read).filter(|_| access.bits <= 64);
                    match at.map(|at| self.memory.load(at, access.bytes())) {
                        Some((value, unset)) if unset & self.get(needed) == 0 => {
                            self.set(access.value, truncate(value, access.bits));
                            self.set(undefined, unset);
                            self.set(undefined + 1, (unset == 0).into());
                        }
                        _ => self.load_partial(access, needed, undefined, case, shadow)?,
                    }
                }
                &Op::Store(access) => match self.plain_place(access, Direction::Write) {
                    Some(at) => {
                        self.memory.store(at, access.bytes(), self.get(access.value), 0);
                    }
                    None => self.odd_store(access, case)?,
                },
                &Op::StorePartial { access, undefined, carried } => {
                    match self.plain_place(access, Direction::Write) {
                        Some(at) if access.bits <= 64 => {
                            let unset = self.get(undefined) & self.get(carried);
                            self.memory.store(at, access.bytes(), self.get(access.value), unset);
                        }
                        _ => self.store_partial(access, undefined, carried, case)?,
                    }
                }
                &Op::Copy { to, from, size, may_overlap } => {
                    let (to, from, size) = (self.get(to), self.get(from), self.get(size));
                    self.copy(to, from, size, may_overlap, case, shadow)?;
                }
                &Op::Fill { to, byte, size } => {
                    self.fill(self.get(to), self.get(byte) as u8, self.get(size), case)?;
                }

                &Op::Jump { target } => go_to!(target),
                &Op::Branch { condition, if_true, if_false, edge } => {
                    if self.get(condition) != 0 {
                        tracer.edge(edge, self.context);
                        go_to!(if_true);
                    } else {
                        tracer.edge(edge + 1, self.context);
                        go_to!(if_false);
                    }
                }
                &Op::Switch { value, bits, table } => {
                    let table = &code.switches[table as usize];
                    let value = code::read(&self.registers, value, bits);
                    let choice = table.choose(value);
                    tracer.switched(table.first_edge, value, bits, &table.values);
                    tracer.edge(table.first_edge + choice, self.context);
                    go_to!(table.targets[choice]);
                }
                &Op::Call { callee, arguments, variadic } => {
                    let (callee, variadic) = (self.get(callee), self.get(variadic));
                    if T::WANTS_POINTERS && self.context == 0 {
                        self.report_texts(arguments, tracer);
                    }
                    go_to!(self.call(site, callee, arguments, variadic, case, shadow)?);
                }
                Op::Return => *next = self.leave(shadow)?,
                &Op::VariadicArguments { to } => {
                    self.set(to, self.frames.last().map_or(0, |frame| frame.variadic));
                }

                &Op::Hit(label) => self.fire(label),
                &Op::Label { label, predicate } => {
                    if self.get(predicate) != 0 {
                        self.fire(label);
                    }
                }
                &Op::View { pointer, pointee } => self.view(self.get(pointer), pointee, case)?,
                &Op::ExpectVariadic(ty) => self.expect_variadic(ty, case)?,
                &Op::UnsignedIndex { index, bits } => {
                    if signed(self.get(index), bits) < 0 {
                        self.wrapped_pointer.get_or_insert(site);
                    }
                }
                &Op::Fault(kind) => return fault(kind),
                &Op::Unsupported { message } => {
                    return stop(Stop::Unsupported(code.messages[message as usize].clone()));
                }
            }
        }
    }

    #[inline(always)]
    pub fn operands(&self, compute: &Compute) -> (u128, u128) {
        let read = |register| code::read(&self.registers, register, compute.from_bits);
        (read(compute.a), read(compute.b))
    }

    #[inline(always)]
    fn compute(&mut self, site: Site, compute: &Compute, tracer: &mut impl Tracer) {
        let (a, b) = self.operands(compute);
        let result = match narrow::apply(compute, a as u64, b as u64) {
            Some(result) => result.into(),
            None => compute.operator.apply(compute.from_bits, compute.to_bits, a, b),
        };
        if compute.operator.is_predicate() {
            tracer.compared(site, self.context, compute, (a, b), result != 0);
        }
        code::write(&mut self.registers, compute.to, compute.to_bits, result);
    }
}
