//! Restores the invariants of a test case after it has been changed.

use chaski_model::IndexVec;
use chaski_model::case::{Form, ObjectId, Pointer, ScriptId, Source, TestCase};

use super::Shapes;

impl Shapes {
    /// Makes buffers as long as their lengths, strings end at their terminators, and pointers stay
    /// inside their objects.
    pub fn normalise(&self, case: &mut TestCase) {
        self.fit_command_line(case);
        if case.objects.iter().all(|object| object.form == Form::Value) {
            return;
        }
        self.fit_buffers(case);
        for object in case.objects.iter_mut().filter(|object| object.form == Form::Text) {
            let length =
                object.bytes.iter().position(|byte| *byte == 0).unwrap_or(object.bytes.len());
            object.bytes.resize(length + 1, 0);
            object.count = length as u32 + 1;
        }
        for holder in case.objects.indices() {
            for position in 0..case.objects[holder].pointers.len() {
                if let Pointer::Object { object, offset: offset @ 1.. } =
                    case.objects[holder].pointers[position].1
                {
                    let offset = offset.min(case.objects[object].bytes.len() as u32);
                    case.objects[holder].pointers[position].1 = Pointer::Object { object, offset };
                }
            }
        }
    }
}

/// Drops the objects and callbacks that nothing refers to, and numbers the rest in the order in
/// which a reader meets them.
pub fn compact(case: &mut TestCase) {
    compact_without(case, &[]);
}

/// As [`compact`], and drops these scripts of stubs too.
pub fn compact_without(case: &mut TestCase, unused: &[ScriptId]) {
    let old = std::mem::take(case);
    let mut copy = Copier::new(&old, case);
    for (global, value) in &old.globals {
        let value = copy.object(*value);
        copy.new.globals.push((*global, value));
    }
    for call in &old.calls {
        let mut call = call.clone();
        call.arguments.iter_mut().for_each(|argument| *argument = copy.object(*argument));
        copy.new.calls.push(call);
    }
    for (id, script) in old.scripts.iter_enumerated() {
        if !matches!(script.source, Source::Callback { .. }) && !unused.contains(&id) {
            copy.script(id);
        }
    }
    copy.new.standard_input = old.standard_input.map(|content| copy.object(content));
    let mut process = old.process.clone();
    for entry in process.iter_mut().flat_map(|it| it.files.iter_mut().chain(&mut it.variables)) {
        (entry.presence, entry.content) = (copy.object(entry.presence), copy.object(entry.content));
    }
    case.process = process;
    case.failing_allocations = old.failing_allocations;
}

/// Copies parts of one test case into another, each once.
pub struct Copier<'a> {
    old: &'a TestCase,
    new: &'a mut TestCase,
    objects: IndexVec<ObjectId, Option<ObjectId>>,
    scripts: IndexVec<ScriptId, Option<ScriptId>>,
}

impl<'a> Copier<'a> {
    pub fn new(old: &'a TestCase, new: &'a mut TestCase) -> Self {
        let objects = IndexVec::from_vec(vec![None; old.objects.len()]);
        Self { old, new, objects, scripts: IndexVec::from_vec(vec![None; old.scripts.len()]) }
    }

    /// Copies an object and all that it points to.
    pub fn object(&mut self, id: ObjectId) -> ObjectId {
        if let Some(copied) = self.objects[id] {
            return copied;
        }
        let original = &self.old.objects[id];
        let copied = self.new.objects.push(original.clone());
        self.objects[id] = Some(copied);
        for (position, &(_, pointer)) in original.pointers.iter().enumerate() {
            self.new.objects[copied].pointers[position].1 = match pointer {
                Pointer::Object { object, offset } => {
                    Pointer::Object { object: self.object(object), offset }
                }
                Pointer::Stored(holder) => Pointer::Stored(self.object(holder)),
                Pointer::Stream(content) => Pointer::Stream(self.object(content)),
                Pointer::Callback(script) => Pointer::Callback(self.script(script)),
                Pointer::Null | Pointer::Result { .. } | Pointer::Function(_) => pointer,
            };
        }
        copied
    }

    pub fn script(&mut self, id: ScriptId) -> ScriptId {
        if let Some(copied) = self.scripts[id] {
            return copied;
        }
        let original = &self.old.scripts[id];
        let copied = self.new.scripts.push(original.clone());
        self.scripts[id] = Some(copied);
        for (position, answer) in original.answers.iter().enumerate() {
            let mut answer = answer.clone();
            let values = answer
                .result
                .iter_mut()
                .chain(answer.outputs.iter_mut().map(|output| &mut output.1));
            values.for_each(|value| *value = self.object(*value));
            self.new.scripts[copied].answers[position] = answer;
        }
        copied
    }
}
