//! The memory that a test starts with, as variables, and the way back from a solution to a test case.
//!
//! Objects come into being when first read. A pointer among them is a choice: an object of its own,
//! null, or an earlier object of its type. Those choices are the input's shape.

use std::collections::BTreeMap;

use chaski_exec::Program;
use chaski_exec::input::{PointerSlot, Usage, compact};
use chaski_ir::DataId;
use chaski_model::case::{Answer, Form, ObjectId, Pointer, Script, Source, TestCase, write_bits};
use chaski_model::unit::FunctionId;
use chaski_solve::{Assignment, Term, Terms};

use super::{Guard, Guards};

/// A pointer may be an alias of so many earlier objects.
const MAX_ALIASES: usize = 3;

/// What the upper half of an address stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Null,
    /// The array of pointers that a thunk takes.
    Arguments,
    Input(ObjectId),
    Data(DataId),
    /// A local, a block of the heap, or something with no contents to speak of.
    Block {
        size: Term,
        is_zeroed: bool,
    },
}

/// How large a shape may be.
#[derive(Clone, Copy)]
pub struct Limits {
    /// In pointers from an argument.
    pub depth: u8,
    /// Of an array whose length is open.
    pub elements: u32,
}

pub struct Inputs {
    pub limits: Limits,
    /// Has every object that any choice may need.
    pub case: TestCase,
    pub regions: Vec<Region>,
    /// By object, offset and width.
    pub cells: BTreeMap<(ObjectId, u32, u8), Term>,
    /// Each with the variable that picks one of its targets; the first if that is too large.
    pub choices: Vec<(PointerSlot, Term, Vec<Pointer>)>,
    depths: BTreeMap<ObjectId, u8>,
    /// The calls of stubs, each with its result, and of the allocator, each with whether it fails.
    pub answers: Vec<(Guard, FunctionId, Term)>,
    pub allocations: Vec<(Guard, Term)>,
    /// What has been freed, each with the condition for that.
    pub freed: Vec<(Term, Term)>,
}

impl Inputs {
    /// `case` has one call, whose pointers are undecided.
    pub fn new(case: TestCase, limits: Limits) -> Self {
        Self {
            regions: vec![Region::Null, Region::Arguments],
            cells: BTreeMap::new(),
            choices: Vec::new(),
            depths: BTreeMap::new(),
            answers: Vec::new(),
            allocations: Vec::new(),
            freed: Vec::new(),
            limits,
            case,
        }
    }

    /// Each block is another region, and anything else has only one.
    pub fn address(&mut self, region: Region) -> u128 {
        let known =
            self.regions.iter().position(|it| *it == region && !matches!(it, Region::Block { .. }));
        (known.unwrap_or_else(|| {
            self.regions.push(region);
            self.regions.len() - 1
        }) as u128)
            << 32
    }

    /// How many bytes an object may have.
    pub fn capacity(&self, program: &Program, id: ObjectId) -> u64 {
        let (object, types) = (&self.case.objects[id], &program.unit().types);
        let is_fixed = object.form == Form::Value
            || object.form == Form::Sized
                && program.shapes().pairs(&self.case).iter().all(|pair| pair.buffer != id);
        let count =
            if is_fixed { 0 } else { self.limits.elements.min(program.shapes().max_count(object)) };
        (u64::from(count) * types[object.element].size).max(object.bytes.len() as u64)
    }

    /// Lengthens an object to take in the bytes up to `end`.
    pub fn make_room(&mut self, program: &Program, id: ObjectId, end: u64) {
        let object = &mut self.case.objects[id];
        if end > object.bytes.len() as u64 {
            let size = program.unit().types[object.element].size.max(1);
            program.shapes().resize(object, end.div_ceil(size) as u32);
        }
    }

    /// What a slot may point to, or `None` if it holds no pointer.
    pub fn targets(&mut self, program: &Program, slot: PointerSlot) -> Option<Vec<Pointer>> {
        let (shapes, types) = (program.shapes(), &program.unit().types);
        let leaf = shapes.leaf_at(&self.case, slot).filter(|leaf| !leaf.in_union)?;
        let depth = self.depths.get(&slot.object).copied().unwrap_or(0) + 1;
        let own = (depth <= self.limits.depth)
            .then(|| shapes.point(&mut self.case, slot.object, leaf, Usage::Dereferenced))
            .flatten();
        let own = own.and(self.case.objects[slot.object].pointer_at(slot.offset));
        if let Some(Pointer::Object { object, .. }) = own {
            self.depths.insert(object, depth);
        }
        let null = (own.is_none() || !shapes.role(&self.case, slot.object, leaf).0.is_nonnull())
            .then_some(Pointer::Null);
        let alike = self.case.objects.iter_enumerated().filter(|(_, it)| {
            it.form == Form::Growing
                && types.pointee(leaf.ty).is_some_and(|ty| types.same(ty, it.element))
        });
        let aliases = alike
            .map(|(object, _)| Pointer::Object { object, offset: 0 })
            .filter(|it| Some(*it) != own);
        Some(own.into_iter().chain(null).chain(aliases.take(MAX_ALIASES)).collect())
    }

    /// The test case that a solution stands for.
    pub fn case_of(
        &self,
        program: &Program,
        terms: &mut Terms,
        guards: &Guards,
        solution: &Assignment,
    ) -> TestCase {
        let (mut case, shapes) = (self.case.clone(), program.shapes());
        let mut is_passed = |guard: Guard| {
            let all = terms.all(&Vec::from_iter(
                guards.links(Guard::TRUE, guard).iter().map(|link| link.term),
            ));
            terms.evaluate(all, solution) == 1
        };
        let allocations = Vec::from_iter(self.allocations.iter().filter(|it| is_passed(it.0)));
        let answers = Vec::from_iter(self.answers.iter().filter(|it| is_passed(it.0)));
        let value = |term: Term| terms.evaluate(term, solution);
        let pointer_bytes = program.module().pointer_size.bytes() as usize;
        for (&(object, offset, width), &term) in &self.cells {
            if width == 64
                && self.choices.iter().any(|it| (it.0.object, it.0.offset) == (object, offset))
            {
                continue;
            }
            write_bits(&mut case.objects[object].bytes, 8 * u64::from(offset), width, value(term));
        }
        for (slot, choice, targets) in &self.choices {
            let holder = &mut case.objects[slot.object];
            holder.bytes[slot.offset as usize..][..pointer_bytes].fill(0);
            holder.set_pointer(
                slot.offset,
                targets.get(value(*choice) as usize).or(targets.first()).copied(),
            );
        }
        case.failing_allocations =
            allocations.iter().zip(0..).filter(|(it, _)| value(it.1) == 1).map(|it| it.1).collect();
        for &(_, function, result) in answers {
            let (source, ty) = (Source::Stub(function), program.unit().functions[function].result);
            let object = shapes.new_object(&mut case, ty, 1, Form::Value);
            write_bits(&mut case.objects[object].bytes, 0, terms.width(result), value(result));
            let script = case
                .scripts
                .position(|it| it.source == source)
                .unwrap_or_else(|| case.scripts.push(Script { source, answers: Vec::new() }));
            case.scripts[script].answers.push(Answer { result: Some(object), outputs: Vec::new() });
        }
        shapes.normalise(&mut case);
        compact(&mut case);
        case
    }
}
