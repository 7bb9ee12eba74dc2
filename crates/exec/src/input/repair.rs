//! Supplies what a run found lacking in its test case.

use chaski_model::case::{Form, ObjectId, Pointer, Script, ScriptId, TestCase};
use chaski_model::types::TypeId;

use super::process::is_provided;
use super::{MAX_OBJECT_BYTES, MAX_OUTPUT_BYTES, Need, Shapes};

/// How far apart two pointers into one buffer start, in elements.
const MERGED_DISTANCE: u32 = 8;

/// Code looks a few elements back, as from the top of a stack. Any further is a wild index.
const MAX_ELEMENTS_BEFORE: u64 = 16;

const MAX_VARIADIC_ARGUMENTS: usize = 16;

impl Shapes {
    /// Gives `None` if the need is past a limit. The case must be normalised afterwards.
    pub(crate) fn repair(&self, case: &mut TestCase, need: Need) -> Option<()> {
        match need {
            Need::Target { slot, usage } => {
                let leaf = self.leaf_at(case, slot)?;
                self.point(case, slot.object, leaf, usage)?;
            }
            Need::Retype { object, ty } => self.retype(case, object, ty),
            Need::Room { object, .. } | Need::Heap(object) if is_provided(case, object) => {
                return None;
            }
            Need::File { name, wish, like } => self.add_file(case, name, wish, like)?,
            Need::Variable(name) => self.add_variable(case, name)?,
            Need::Room { object, bytes } => self.grow(case, object, bytes)?,
            Need::RoomBefore { object, bytes } => self.grow_backwards(case, object, bytes)?,
            Need::Heap(object) => case.objects[object].on_heap = true,
            Need::Merge { low, high } => self.merge(case, low, high)?,
            Need::Script(source) => drop(case.scripts.push(Script { source, answers: Vec::new() })),
            Need::Answers(script) => self.double_answers(case, script),
            Need::Output { script, answer, position, content } => {
                let output =
                    self.set_output(case, script, answer, position, content.len() as u64)?;
                case.objects[output]
                    .bytes
                    .iter_mut()
                    .zip(content)
                    .for_each(|(cell, byte)| *cell = byte);
            }
            Need::StandardInput => {
                case.standard_input =
                    Some(self.new_object(case, self.unit.character, 0, Form::Content));
            }
            Need::Variadic { call, position, ty } => {
                let named = self.unit.functions[case.calls[call].function].parameters.len();
                if position >= named + MAX_VARIADIC_ARGUMENTS || self.types()[ty].size == 0 {
                    return None;
                }
                let value = self.new_object(case, ty, 1, Form::Value);
                let arguments = &mut case.calls[call].arguments;
                arguments.truncate(position);
                arguments.push(value);
            }
        }
        Some(())
    }

    fn retype(&self, case: &mut TestCase, id: ObjectId, ty: TypeId) {
        let object = &mut case.objects[id];
        (object.element, object.count) = (ty, 1);
        self.set_size(object, self.types()[ty].size);
        let pointers: Vec<u32> = self.layout(ty).pointers.clone();
        object.pointers.retain(|(offset, _)| pointers.contains(offset));
        for offset in pointers {
            object.bytes[offset as usize..][..self.types().pointer_size.bytes() as usize].fill(0);
        }
    }

    /// Makes an object at least `bytes` long, and up to twice as long as it was, so that a loop over
    /// it starts again only a few times.
    pub(crate) fn grow(&self, case: &mut TestCase, id: ObjectId, bytes: u64) -> Option<()> {
        let object = &mut case.objects[id];
        object.form = Form::Growing;
        if bytes > MAX_OBJECT_BYTES {
            return None;
        }
        if let Some((tail, count)) = self.tail_of(object) {
            let size = self.types()[tail.element].size;
            let needed = bytes.saturating_sub(tail.offset.into()).div_ceil(size);
            self.set_size(object, u64::from(tail.offset) + size * needed.max(2 * u64::from(count)));
            return Some(());
        }
        let (needed, limit) =
            (bytes.div_ceil(self.types()[object.element].size) as u32, self.max_count(object));
        (needed <= limit).then(|| self.resize(object, needed.max(2 * object.count).min(limit)))
    }

    /// Puts at least `bytes` of new elements before an object, and leaves its pointers at the old ones.
    fn grow_backwards(&self, case: &mut TestCase, id: ObjectId, bytes: u64) -> Option<()> {
        let object = &case.objects[id];
        let size = self.types()[object.element].size;
        let count = bytes.div_ceil(size.max(1));
        let offsets =
            case.objects.iter().flat_map(|holder| &holder.pointers).filter_map(|it| match it.1 {
                Pointer::Object { object, offset } => (object == id).then_some(u64::from(offset)),
                _ => None,
            });
        // In C++ no marker tells `p[-1]` from `p[SIZE_MAX]`.
        let is_possible = self.unit.cxx.is_none()
            && !object.on_heap
            && self.tail_of(object).is_none()
            && count + offsets.min()?.checked_div(size)? <= MAX_ELEMENTS_BEFORE
            && count + u64::from(object.count) <= self.max_count(object).into();
        is_possible.then_some(())?;
        let (object, shift) = (&mut case.objects[id], (count * size) as u32);
        object.count += count as u32;
        object.bytes.splice(..0, vec![0; shift as usize]);
        object.pointers.iter_mut().for_each(|(offset, _)| *offset += shift);
        for (_, pointer) in case.objects.iter_mut().flat_map(|holder| &mut holder.pointers) {
            match pointer {
                Pointer::Object { object, offset } if *object == id => *offset += shift,
                // That names the first element, which is now another.
                Pointer::Stored(holder) if *holder == id => return None,
                _ => {}
            }
        }
        Some(())
    }

    /// Makes the pointers to one object point into the other, which is the one with more in it.
    fn merge(
        &self,
        case: &mut TestCase,
        low: (ObjectId, u32),
        high: (ObjectId, u32),
    ) -> Option<()> {
        let weight = |id: ObjectId| case.objects[id].bytes.len();
        let (kept, dropped, offset) = if weight(high.0) > weight(low.0) {
            (high.0, low.0, 0)
        } else {
            let size = self.types()[case.objects[low.0].element].size as u32;
            (low.0, high.0, (weight(low.0) as u32).max(low.1 + MERGED_DISTANCE * size))
        };
        case.objects[kept].form = Form::Growing;
        if u64::from(offset) > case.objects[kept].bytes.len() as u64 {
            self.grow(case, kept, offset.into())?;
        }
        for (_, pointer) in case.objects.iter_mut().flat_map(|object| &mut object.pointers) {
            if matches!(pointer, Pointer::Object { object, .. } if *object == dropped) {
                *pointer = Pointer::Object { object: kept, offset };
            }
        }
        Some(())
    }

    fn double_answers(&self, case: &mut TestCase, script: ScriptId) {
        let Script { source, answers } = &case.scripts[script];
        let (source, count) = (source.clone(), answers.len());
        for _ in count..(2 * count).clamp(1, self.quota(&source).answers) {
            let answer = self.new_answer(case, &source);
            case.scripts[script].answers.push(answer);
        }
    }

    /// Makes an answer copy out `bytes` through the parameter at `position`.
    pub fn set_output(
        &self,
        case: &mut TestCase,
        script: ScriptId,
        answer: usize,
        position: u32,
        bytes: u64,
    ) -> Option<ObjectId> {
        let output = self.output(&case.scripts[script].source, position as usize)?;
        let count = (bytes.min(MAX_OUTPUT_BYTES) / output.element_size) as u32;
        let outputs = &case.scripts[script].answers[answer].outputs;
        if let Some(&(_, existing)) = outputs.iter().find(|output| output.0 == position) {
            return output
                .is_buffer
                .then(|| self.resize(&mut case.objects[existing], count))
                .and(Some(existing));
        }
        let (count, form) =
            if output.is_buffer { (count, Form::Content) } else { (1, Form::Value) };
        let value = (output.element_size <= MAX_OBJECT_BYTES)
            .then(|| self.new_object(case, output.element, count, form))?;
        case.scripts[script].answers[answer].outputs.push((position, value));
        Some(value)
    }
}
