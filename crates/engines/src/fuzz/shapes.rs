//! Mutation of pointers, and of what the environment does.

use chaski_exec::Redirection;
use chaski_exec::input::{Copier, Leaf, PointerSlot, Span, Usage, compact};
use chaski_model::case::{Form, ObjectId, Pointer, TestCase};
use chaski_model::types::TypeKind;
use chaski_model::unit::FunctionId;

use super::{Mutator, pick, pick_leaf};
use crate::lab::Lab;

/// How many of the pointers that hold one side of a comparison are redirected, in turn.
const SLOTS_PER_REDIRECTION: usize = 3;

/// Whether a test could store `pointer` in `leaf` of `holder`, and a reader would see sense in it.
fn fits(lab: &Lab, case: &TestCase, holder: ObjectId, leaf: Leaf, pointer: Pointer) -> bool {
    let (unit, shapes) = (lab.program.unit(), lab.program.shapes());
    let types = &unit.types;
    let Some(pointee) = types.pointee(leaf.ty) else { return false };
    let role = shapes.role(case, holder, leaf).0;
    match pointer {
        Pointer::Null => !role.is_nonnull(),
        Pointer::Object { offset: 1.., .. }
            if matches!(role.span, Span::Paired(_) | Span::Fixed(_)) =>
        {
            false
        }
        Pointer::Object { object, .. } => {
            let target = &case.objects[object];
            let are_bytes = types[pointee].size == 1 && types[target.element].size == 1;
            let is_untyped = types[pointee].kind == TypeKind::Void && role.pointee.is_none();
            !matches!(target.form, Form::Value | Form::Content)
                && (is_untyped || are_bytes || types.same(pointee, target.element))
        }
        Pointer::Function(function) => types.same(pointee, unit.functions[function].ty),
        Pointer::Callback(script) => {
            shapes.signature_of(&case.scripts[script].source) == types.signature(pointee)
        }
        Pointer::Stream(_) => types.is_stream(pointee),
        Pointer::Result { .. } | Pointer::Stored(_) => false,
    }
}

/// The test cases in which two pointers that a run compared are equal.
pub(super) fn redirected(
    lab: &Lab,
    case: &TestCase,
    redirections: &[Redirection],
) -> Vec<TestCase> {
    let shapes = lab.program.shapes();
    let mut cases = Vec::new();
    for &Redirection { from, to } in redirections {
        let slots = case.objects.iter_enumerated().rev().flat_map(|(object, holder)| {
            holder
                .pointers
                .iter()
                .filter(|(_, pointer)| *pointer == from)
                .map(move |&(offset, _)| PointerSlot { object, offset })
        });
        let suitable = slots.filter(|slot| {
            shapes.leaf_at(case, *slot).is_some_and(|leaf| fits(lab, case, slot.object, leaf, to))
        });
        for slot in suitable.take(SLOTS_PER_REDIRECTION) {
            let mut changed = case.clone();
            changed.objects[slot.object].set_pointer(slot.offset, Some(to));
            compact(&mut changed);
            shapes.normalise(&mut changed);
            cases.push(changed);
        }
    }
    cases
}

impl Mutator<'_, '_> {
    pub(super) fn change_pointer(&mut self, case: &mut TestCase) -> Option<()> {
        let (shapes, types) = (self.lab.program.shapes(), &self.lab.program.unit().types);
        let (id, leaf) = pick_leaf(self.lab, self.rng, case, |leaf| leaf.is_pointer())?;
        let old = case.objects[id].pointer_at(leaf.offset());
        let is_function =
            types.pointee(leaf.ty).is_some_and(|pointee| types.signature(pointee).is_some());
        let new = match (old, self.rng.u8(..8)) {
            // The code has not looked at it, so no value would make a difference.
            (None, _) if !leaf.in_union => return None,
            (None, _) | (Some(Pointer::Null), 0..6) | (_, 0) => {
                return shapes.point(case, id, leaf, Usage::Dereferenced);
            }
            (_, 1 | 2) => Pointer::Null,
            _ if is_function => Pointer::Function(self.function_of_type(leaf)?),
            (Some(Pointer::Object { object, .. }), 3..6)
                if case.objects[object].form == Form::Growing =>
            {
                let target = &case.objects[object];
                let index = [0, target.count, self.rng.u32(..=target.count)][self.rng.usize(..3)];
                (target.count > 1 && types[types.pointee(leaf.ty)?].size > 0).then_some(
                    Pointer::Object { object, offset: index * types[target.element].size as u32 },
                )?
            }
            _ => {
                let aliases =
                    case.objects.indices().map(|object| Pointer::Object { object, offset: 0 });
                let aliases: Vec<Pointer> = aliases
                    .filter(|alias| {
                        types[types.pointee(leaf.ty).unwrap_or(leaf.ty)].size > 1
                            && fits(self.lab, case, id, leaf, *alias)
                    })
                    .collect();
                *pick(self.rng, &aliases)?
            }
        };
        (Some(new) != old && fits(self.lab, case, id, leaf, new)).then_some(())?;
        let holder = &mut case.objects[id];
        holder.bytes[leaf.offset() as usize..][..usize::from(leaf.bits / 8)].fill(0);
        holder.set_pointer(leaf.offset(), Some(new));
        Some(())
    }

    /// A function that the pointer could point to, such as `malloc` for an allocator hook.
    fn function_of_type(&mut self, leaf: Leaf) -> Option<FunctionId> {
        let (program, unit) = (self.lab.program, self.lab.program.unit());
        let pointee = unit.types.pointee(leaf.ty)?;
        let is_defined = |id: FunctionId| {
            program.body(id).is_some_and(|body| program.module().functions[body].is_defined())
        };
        let functions = unit
            .functions
            .indices()
            .filter(|id| unit.types.same(unit.functions[*id].ty, pointee) && is_defined(*id));
        pick(self.rng, &functions.collect::<Vec<_>>()).copied()
    }

    pub(super) fn change_environment(&mut self, case: &mut TestCase) -> Option<()> {
        match self.rng.u8(..6) {
            0 | 1 => self.fail_allocation(case),
            5 => forget_outputs(case),
            2 => self.set_global(case),
            _ => self.change_script(case),
        }
    }

    fn fail_allocation(&mut self, case: &mut TestCase) -> Option<()> {
        let last = self.allocations.checked_sub(1)?;
        // The later allocations are those of the function under test.
        let ordinal = if self.rng.bool() {
            self.rng.u32(..=last)
        } else {
            last - self.rng.u32(..=last.min(3))
        };
        case.failing_allocations = if case.failing_allocations.is_empty() || self.rng.bool() {
            vec![ordinal]
        } else {
            Vec::new()
        };
        Some(())
    }

    fn set_global(&mut self, case: &mut TestCase) -> Option<()> {
        let program = self.lab.program;
        let global = *pick(self.rng, &self.lab.catalogue.reach(self.entry).globals)?;
        (program.can_set(global) && case.globals.iter().all(|(set, _)| *set != global))
            .then_some(())?;
        let value = program.add_global(case, global)?;
        // Its initial value would change nothing, so one part of it changes at once.
        let leaves = program.shapes().leaves(&case.objects[value]);
        let leaf = pick(self.rng, &leaves)?.at(0);
        if matches!(leaf.kind, chaski_exec::input::LeafKind::Int { .. }) {
            let new = self.integer(super::numbers::read(&case.objects[value], leaf), leaf);
            super::numbers::write(&mut case.objects[value], leaf, new);
        }
        Some(())
    }

    /// Gives an answer an output, or makes all later answers like it.
    fn change_script(&mut self, case: &mut TestCase) -> Option<()> {
        let shapes = self.lab.program.shapes();
        let script = case.scripts.indices().nth(self.rng.usize(..case.scripts.len().max(1)))?;
        let count = case.scripts[script].answers.len();
        let answer = self.rng.usize(..count.max(1));
        let model = case.scripts[script].answers.get(answer)?.clone();
        if self.rng.bool() {
            let position = self.rng.usize(
                ..shapes.signature_of(&case.scripts[script].source)?.parameters.len().max(1),
            );
            let output = shapes.output(&case.scripts[script].source, position)?;
            return shapes
                .set_output(
                    case,
                    script,
                    answer,
                    position as u32,
                    output.element_size * self.rng.u64(1..=16),
                )
                .map(drop);
        }
        let bytes = case.objects[model.result?].bytes.clone();
        for later in answer + 1..count {
            if let Some(result) = case.scripts[script].answers[later].result {
                case.objects[result].bytes.clone_from(&bytes);
            }
        }
        (answer + 1 < count).then_some(())
    }

    /// Takes one argument of the last call, and all that it points to, from another input.
    pub(super) fn borrow_argument(&mut self, case: &mut TestCase) -> Option<()> {
        let (theirs, ours) = (self.donor.calls.last()?, case.calls.len().checked_sub(1)?);
        let parameters = self.lab.program.unit().functions[theirs.function].parameters.len();
        let position = self.rng.usize(..parameters.max(1));
        let argument = *theirs
            .arguments
            .get(position)
            .filter(|_| position < parameters && theirs.function == case.calls[ours].function)?;
        if matches!(
            self.donor.objects[argument].pointer_at(0),
            Some(Pointer::Result { .. } | Pointer::Stored(_))
        ) {
            return None;
        }
        let copied = Copier::new(self.donor, case).object(argument);
        case.calls[ours].arguments[position] = copied;
        if let Some(Pointer::Object { object, .. }) = case.objects[copied].pointer_at(0) {
            self.lab.program.shapes().adopt_length(case, object);
        }
        Some(())
    }
}

/// Drops the buffers that stubs fill, so that the next run fills them with what it has written.
pub(super) fn forget_outputs(case: &mut TestCase) -> Option<()> {
    let mut has_changed = false;
    for answer in case.scripts.iter_mut().flat_map(|script| &mut script.answers) {
        let before = answer.outputs.len();
        answer.outputs.retain(|(_, output)| case.objects[*output].form != Form::Content);
        has_changed |= answer.outputs.len() < before;
    }
    has_changed.then_some(())
}
