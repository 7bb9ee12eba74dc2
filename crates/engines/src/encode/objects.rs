//! Memory as constraints, for finding inputs: allocation, release, and reads through pointers that
//! are not yet known. An address is the number of its region, and then an offset of 32 bits.

use chaski_exec::Program;
use chaski_exec::input::PointerSlot;
use chaski_ir::{Constant, Contents, DataId, FuncId, Symbol, Ty};
use chaski_model::case::{ObjectId, Pointer, read_bits};
use chaski_model::scalar::Operator::*;
use chaski_solve::Term;

use super::inputs::{Inputs, Region};
use super::{Encoder, Guard, Origin, Point};

/// A read at an unknown offset is a choice among at most so many cells.
const MAX_CELLS: usize = 256;

impl<'w> Encoder<'w> {
    fn inputs(&mut self) -> &mut Inputs {
        self.inputs.as_mut().expect("only a test has regions")
    }

    fn program(&self) -> &'w Program {
        self.program.expect("only a test has regions")
    }

    fn capacity(&mut self, object: ObjectId) -> u64 {
        let program = self.program();
        self.inputs().capacity(program, object)
    }

    pub(super) fn region(&mut self, region: Region) -> Term {
        let address = self.inputs().address(region);
        self.terms.constant(address, 64)
    }

    pub(super) fn block_of(&mut self, size: u128) -> Term {
        let size = self.terms.constant(size, 64);
        self.region(Region::Block { size, is_zeroed: false })
    }

    /// A variable that a test sets is one of its objects.
    pub(super) fn place_of(&mut self, symbol: Symbol) -> Term {
        let Symbol::Data(data) = symbol else { return self.block_of(0) };
        let (program, case) = (self.program(), &self.inputs().case);
        let set = case.globals.iter().find(|it| program.storage(it.0) == Some(data));
        let region = set.map_or(Region::Data(data), |it| Region::Input(it.1));
        self.region(region)
    }

    /// No step leads into another region.
    pub(super) fn step_within(&mut self, base: Term, step: Term) -> Term {
        let (region, offset) = self.halves(base);
        let step = self.terms.extract(step, 0, 32);
        let offset = self.binary(Add, offset, step);
        self.terms.concat(region, offset)
    }

    fn halves(&mut self, address: Term) -> (Term, Term) {
        (self.terms.extract(address, 32, 32), self.terms.extract(address, 0, 32))
    }

    /// The regions that an address may be in, each with the condition for that.
    fn regions_of(&mut self, address: Term) -> Option<Vec<(Term, Region)>> {
        let number = self.halves(address).0;
        let numbers = self.terms.upper_bits(address, 32)?.into_iter();
        Some(
            numbers
                .filter_map(|it| {
                    Some((
                        self.with_constant(Equal, number, it),
                        *self.inputs().regions.get(it as usize)?,
                    ))
                })
                .collect(),
        )
    }

    /// Assumes that an access is inside an object that has not been freed.
    pub(super) fn keep_inside(&mut self, point: Point, address: Term, size: Term) -> Option<Point> {
        let Some(regions) = self.regions_of(address) else { return Some(point) };
        let (number, offset) = self.halves(address);
        let offset = self.terms.apply(Resize, 64, offset, offset);
        let ways = Vec::from_iter(regions.into_iter().map(|(is_it, region)| {
            let bytes = match region {
                Region::Block { size, .. } => size,
                Region::Null => self.terms.constant(0, 64),
                Region::Arguments => self.terms.constant(u32::MAX.into(), 64),
                Region::Data(data) => {
                    self.terms.constant(self.world.module.data[data].size.into(), 64)
                }
                Region::Input(object) => {
                    let capacity = self.capacity(object);
                    self.terms.constant(capacity.into(), 64)
                }
            };
            let end = self.binary(Add, offset, size);
            let fits =
                [(size, bytes), (end, bytes)].map(|(a, b)| self.binary(UnsignedLessOrEqual, a, b));
            self.terms.all(&[is_it, fits[0], fits[1]])
        }));
        let mut conditions = vec![self.terms.any(&ways)];
        for (was_freed, freed) in self.inputs().freed.clone() {
            let is_same = self.binary(Equal, number, freed);
            let is_gone = self.terms.and(was_freed, is_same);
            conditions.push(self.terms.not(is_gone));
        }
        let holds = self.terms.all(&conditions);
        self.assume(point, holds, Origin::Range, None)
    }

    /// The result of a call of the allocator or of a stub, which a test can decide.
    pub(super) fn environment(
        &mut self,
        point: Point,
        callee: FuncId,
        arguments: &[Term],
        result: Option<Ty>,
    ) -> Option<Term> {
        let (size, is_zeroed) = match (self.world.module.functions[callee].name.as_str(), arguments)
        {
            ("malloc", &[size]) => (size, false),
            ("calloc", &[count, size]) if self.terms.width(count) == self.terms.width(size) => {
                (self.binary(Mul, count, size), true)
            }
            ("free", &[address]) if self.terms.width(address) == 64 => {
                let links = self.out.guards.links(Guard::TRUE, point.guard);
                let freed = (
                    self.terms.all(&Vec::from_iter(links.iter().map(|it| it.term))),
                    self.halves(address).0,
                );
                self.inputs().freed.push(freed);
                return None;
            }
            _ => return self.stub_answer(point, callee, result),
        };
        let size = self.terms.apply(Resize, 64, size, size);
        let (fails, null, block) = (
            self.fresh(1),
            self.terms.constant(0, 64),
            self.region(Region::Block { size, is_zeroed }),
        );
        self.inputs().allocations.push((point.guard, fails));
        (result == Some(Ty::Pointer)).then(|| self.terms.ite(fails, null, block))
    }

    fn stub_answer(&mut self, point: Point, callee: FuncId, result: Option<Ty>) -> Option<Term> {
        let program = self.program();
        let function = program.declaration(callee).filter(|_| program.is_stub(callee))?;
        let size = program.unit().types[program.unit().functions[function].result].size;
        let result = result
            .filter(|ty| {
                *ty != Ty::Pointer && u64::from(ty.bytes(program.module().pointer_size)) == size
            })
            .map(|ty| self.fresh(ty.bits()))?;
        self.inputs().answers.push((point.guard, function, result));
        Some(result)
    }

    /// What a test starts with at an address.
    pub(super) fn initial(&mut self, address: Term, width: u8, bytes: u8) -> Term {
        let offset = self.halves(address).1;
        let mut term = None;
        for (is_it, region) in self.regions_of(address).unwrap_or_default() {
            let size = match region {
                Region::Null => continue,
                Region::Arguments => {
                    self.pointer_bytes() * self.inputs().case.calls[0].arguments.len() as u64
                }
                Region::Input(object) => self.capacity(object),
                Region::Data(data) => self.world.module.data[data].size,
                Region::Block { is_zeroed, .. } => {
                    let contents =
                        if is_zeroed { self.terms.constant(0, width) } else { self.fresh(width) };
                    term =
                        Some(term.map_or(contents, |other| self.terms.ite(is_it, contents, other)));
                    continue;
                }
            };
            for at in self.offsets(offset, size, bytes).take(MAX_CELLS).rev() {
                let is_there = self.with_constant(Equal, offset, at.into());
                let (is_chosen, cell) =
                    (self.terms.and(is_it, is_there), self.cell(region, at, width, bytes));
                term = Some(term.map_or(cell, |other| self.terms.ite(is_chosen, cell, other)));
            }
        }
        term.unwrap_or_else(|| self.fresh(width))
    }

    fn pointer_bytes(&self) -> u64 {
        self.world.module.pointer_size.bytes()
    }

    fn may_be_pointer(&self, width: u8, bytes: u8) -> bool {
        width == 64 && u64::from(bytes) == self.pointer_bytes()
    }

    fn cell(&mut self, region: Region, offset: u32, width: u8, bytes: u8) -> Term {
        let cell = match region {
            Region::Arguments if self.may_be_pointer(width, bytes) => {
                let argument =
                    self.inputs().case.calls[0].arguments[offset as usize / usize::from(bytes)];
                Some(self.region(Region::Input(argument)))
            }
            Region::Input(object) => Some(self.input(object, offset, width, bytes)),
            Region::Data(data) => self.initialiser(data, offset.into(), width, bytes),
            _ => None,
        };
        cell.unwrap_or_else(|| self.fresh(width))
    }

    /// The bits of a variable at an offset, as its initialiser gives them.
    pub(super) fn initialiser(
        &mut self,
        data: DataId,
        at: u64,
        width: u8,
        size: u8,
    ) -> Option<Term> {
        let Contents::Defined { bytes, relocations } = &self.world.module.data[data].contents
        else {
            return None;
        };
        let end = at + u64::from(size);
        match relocations.iter().find(|it| at < it.0 + self.pointer_bytes() && it.0 < end) {
            None => {
                let image = Vec::from_iter(
                    (at..end).map(|it| bytes.get(it as usize).copied().unwrap_or(0)),
                );
                Some(self.terms.constant(read_bits(&image, 0, width.min(8 * size)), width))
            }
            Some(&(start, Constant::Address { symbol, offset }))
                if start == at && self.may_be_pointer(width, size) =>
            {
                let base = self.address_of(symbol);
                Some(self.with_constant(Add, base, offset as u128))
            }
            Some(_) => None,
        }
    }

    fn input(&mut self, object: ObjectId, offset: u32, width: u8, bytes: u8) -> Term {
        if let Some(term) = self.inputs().cells.get(&(object, offset, width)) {
            return *term;
        }
        let program = self.program();
        self.inputs().make_room(program, object, u64::from(offset) + u64::from(bytes));
        let slot = PointerSlot { object, offset };
        let term = match self
            .may_be_pointer(width, bytes)
            .then(|| self.inputs().targets(program, slot))
            .flatten()
        {
            None if 8 * bytes < width => {
                let stored = self.input(object, offset, 8 * bytes, bytes);
                return self.resized(stored, width);
            }
            None => self.fresh(width),
            Some(targets) => {
                let choice = self.fresh(3);
                let addresses = Vec::from_iter(targets.iter().map(|target| match *target {
                    Pointer::Null => self.terms.constant(0, 64),
                    Pointer::Object { object, .. } => self.region(Region::Input(object)),
                    _ => self.block_of(0),
                }));
                self.inputs().choices.push((slot, choice, targets));
                addresses.iter().zip(0..).skip(1).fold(addresses[0], |others, (address, number)| {
                    let is_chosen = self.with_constant(Equal, choice, number);
                    self.terms.ite(is_chosen, *address, others)
                })
            }
        };
        self.inputs().cells.insert((object, offset, width), term);
        term
    }
}
