//! Finds what a test case refers to, in an order in which it can be declared.

use std::collections::{BTreeMap, BTreeSet};

use chaski_model::case::{Object, ObjectId, Pointer, ScriptId, Source};
use chaski_model::test::{Ending, Expected, Root, Test};
use chaski_model::types::{TypeId, TypeKind};

use super::Scope;

#[derive(Default)]
pub(super) struct Reach {
    /// Each object comes after those that it points to, cycles aside.
    pub order: Vec<ObjectId>,
    pub uses: BTreeMap<ObjectId, Uses>,
    pub scripts: BTreeSet<ScriptId>,
    /// What each call's result is called where a later call takes it.
    pub results: BTreeMap<u32, String>,
    entered: usize,
}

#[derive(Default)]
pub(super) struct Uses {
    /// The parameter or field that first leads to it.
    pub name: String,
    /// Objects that are met earlier have a lower one.
    pub rank: usize,
    /// The type and the offset of each pointer to it, the type if the holder declares one.
    pub pointers: Vec<(Option<TypeId>, u32)>,
    /// A check or a stub needs its address.
    pub is_named: bool,
    pub is_checked: bool,
    pub is_stream: bool,
}

enum Task {
    Enter(ObjectId, String),
    Leave(ObjectId),
}

impl Reach {
    pub fn of(scope: &Scope, test: &Test) -> Self {
        let (mut reach, case) = (Self::default(), &test.case);
        for &(global, object) in &case.globals {
            reach.walk(scope, test, object, &scope.unit.globals[global].name);
        }
        // A program is given its arguments as strings.
        for call in case.calls.iter().filter(|_| case.process.is_none()) {
            let parameters = &scope.unit.functions[call.function].parameters;
            for (position, &argument) in call.arguments.iter().enumerate() {
                let name = parameters.get(position).map(|parameter| parameter.name.as_str());
                let of_type = parameters.get(position).and_then(|it| scope.name_for_object(it.ty));
                reach.walk(
                    scope,
                    test,
                    argument,
                    name.filter(|n| !n.is_empty()).or(of_type.as_deref()).unwrap_or("arg"),
                );
            }
        }
        let scripts = case.scripts.iter_enumerated();
        let standing =
            scripts.filter(|(_, script)| !matches!(script.source, Source::Callback { .. }));
        reach.scripts.extend(standing.map(|(id, _)| id));
        let mut walked = BTreeSet::new();
        while let Some(&script) = reach.scripts.difference(&walked).next() {
            walked.insert(script);
            reach.walk_script(scope, test, script);
        }
        reach.note_checks(test);
        reach
    }

    fn walk_script(&mut self, scope: &Scope, test: &Test, script: ScriptId) {
        let script = &test.case.scripts[script];
        let (name, parameters) = match &script.source {
            Source::Stub(function) => {
                let function = &scope.unit.functions[*function];
                (function.name.as_str(), &function.parameters[..])
            }
            Source::Callback { name, .. } => (name.as_str(), &[][..]),
            Source::Register { .. } => ("register", &[][..]),
        };
        for answer in &script.answers {
            if let Some(result) = answer.result {
                self.walk(scope, test, result, &format!("{name}_result"));
            }
            for &(position, object) in &answer.outputs {
                let parameter = parameters.get(position as usize).map(|p| p.name.trim_matches('_'));
                let parameter = parameter.filter(|name| !name.is_empty()).unwrap_or("output");
                self.walk(scope, test, object, parameter);
                self.uses.entry(object).or_default().is_named = true;
            }
        }
    }

    fn note_checks(&mut self, test: &Test) {
        if matches!(test.ending, Ending::Faults { .. }) {
            return;
        }
        for check in &test.checks {
            if let Root::Object(object) = check.place.root
                && let Some(uses) = self.uses.get_mut(&object)
            {
                (uses.is_named, uses.is_checked) = (true, true);
            }
            if let Expected::PointsTo { object, .. } = check.expected
                && let Some(uses) = self.uses.get_mut(&object)
            {
                uses.is_named = true;
            }
        }
    }

    /// Depth first, without recursion: a list may be long.
    fn walk(&mut self, scope: &Scope, test: &Test, root: ObjectId, name: &str) {
        let mut tasks = vec![Task::Enter(root, name.to_owned())];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Leave(id) => self.order.push(id),
                Task::Enter(id, name) => {
                    let uses = self.uses.entry(id).or_default();
                    if uses.name.is_empty() {
                        uses.name.clone_from(&name);
                        uses.rank = self.entered;
                        self.entered += 1;
                        tasks.push(Task::Leave(id));
                        tasks.extend(self.follow(scope, &test.case.objects[id], &name).rev());
                    }
                }
            }
        }
    }

    fn follow(&mut self, scope: &Scope, object: &Object, owner: &str) -> std::vec::IntoIter<Task> {
        let mut targets = Vec::new();
        // What a mirror points to is a part of its literal.
        for &(offset, pointer) in
            object.pointers.iter().filter(|_| scope.unit.mirror(object.element).is_none())
        {
            let (field, ty) = pointer_slot(scope, object.element, offset.into(), "");
            let name = if field.is_empty() { owner } else { field }.to_owned();
            match pointer {
                Pointer::Object { object, offset } => {
                    self.uses.entry(object).or_default().pointers.push((ty, offset));
                    targets.push(Task::Enter(object, name));
                }
                Pointer::Stored(object) | Pointer::Stream(object) => {
                    let uses = self.uses.entry(object).or_default();
                    uses.is_named = true;
                    uses.is_checked = true;
                    uses.is_stream |= matches!(pointer, Pointer::Stream(_));
                    targets.push(Task::Enter(object, name));
                }
                Pointer::Result { call } => drop(self.results.entry(call).or_insert(name)),
                Pointer::Callback(script) => drop(self.scripts.insert(script)),
                Pointer::Null | Pointer::Function(_) => {}
            }
        }
        targets.into_iter()
    }
}

/// The innermost field around the pointer at `offset` in a row of `ty`, and the pointer's type.
fn pointer_slot<'a>(
    scope: &Scope<'a>,
    ty: TypeId,
    offset: u64,
    name: &'a str,
) -> (&'a str, Option<TypeId>) {
    let types = scope.types;
    let has_flexible_end = types.record(ty).and_then(|record| record.fields.last());
    let wraps = has_flexible_end.is_none_or(|last| types[last.ty].size > 0);
    let offset = offset.checked_rem(types[ty].size).filter(|_| wraps).unwrap_or(offset);
    match types[ty].kind {
        TypeKind::Pointer(_) if offset == 0 => (name, Some(ty)),
        TypeKind::Array { element, .. } => pointer_slot(scope, element, offset, name),
        TypeKind::Record(record) => {
            let mut slots = types.records[record].fields.iter().filter_map(|field| {
                let inner = offset.checked_sub(field.bit_offset / 8)?;
                let size = types[field.ty].size;
                (inner < size || size == 0)
                    .then(|| pointer_slot(scope, field.ty, inner, &field.name))
            });
            let first = slots.find(|slot| slot.1.is_some()).unwrap_or((name, None));
            // In a union, which member will hold it is not yet known.
            (first.0, first.1.filter(|_| slots.all(|other| other.1.is_none())))
        }
        _ => (name, None),
    }
}
