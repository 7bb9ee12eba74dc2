//! What a long test checks: numbers that have a name, and whether a result is null. Only the
//! interpreter can tell what else is safe to read.

use std::collections::BTreeSet;

use chaski_exec::Program;
use chaski_model::case::{Form, ScriptId, Source, TestCase};
use chaski_model::scalar::mask;
use chaski_model::test::{
    Check, Ending, Expected, Measurement, Pace, Place, Reading, Root, Step, Test,
};
use chaski_model::types::{Home, TypeId, TypeKind};

const MAX_CANDIDATES: usize = 512;
const MAX_ELEMENTS: u64 = 64;

/// As for any other test.
const MAX_CHECKS: usize = 14;
const MAX_UNCHANGED: usize = 3;

struct Walk<'a> {
    program: &'a Program,
    approximate: bool,
    after_call: u32,
    checks: Vec<Check>,
}

/// The places to read in the native run, as checks that expect nothing yet.
pub(super) fn candidates(program: &Program, case: &TestCase, approximate: bool) -> Vec<Check> {
    let unit = program.unit();
    let mut walk = Walk { program, approximate, after_call: 0, checks: Vec::new() };
    let whole = |root| Place { root, path: Vec::new() };
    for (position, call) in (0..).zip(&case.calls) {
        let (place, ty) = (whole(Root::Result(position)), unit.functions[call.function].result);
        walk.after_call = position;
        match unit.types.pointee(ty) {
            Some(_) => walk.add(place, ty, Expected::Null),
            None => walk.value(place, ty),
        }
    }
    for (id, object) in case.objects.iter_enumerated() {
        // What is on the heap may have been freed.
        if !matches!(object.form, Form::Value | Form::Content)
            && !object.on_heap
            && !unit.types[object.element].is_const
        {
            walk.row(&whole(Root::Object(id)), object.element, object.count.into());
        }
    }
    let reached = case.calls.last().map(|call| program.reach(call.function, usize::MAX).globals);
    for id in BTreeSet::from_iter(reached.unwrap_or_default()) {
        let global = &unit.globals[id];
        if !unit.types[global.ty].is_const && global.home != Home::SystemHeader {
            walk.value(whole(Root::Global(id)), global.ty);
        }
    }
    walk.checks
}

pub(super) fn stubs(case: &TestCase) -> Vec<(ScriptId, u32)> {
    let scripts = case.scripts.iter_enumerated();
    let functions = scripts.filter(|(_, script)| !matches!(script.source, Source::Register { .. }));
    functions.map(|(id, _)| (id, 0)).collect()
}

impl Walk<'_> {
    fn add(&mut self, place: Place, ty: TypeId, expected: Expected) {
        self.checks.push(Check { after_call: self.after_call, place, ty, expected });
    }

    fn value(&mut self, place: Place, ty: TypeId) {
        let types = &self.program.unit().types;
        if self.checks.len() >= MAX_CANDIDATES {
            return;
        }
        if let TypeKind::Float { .. } = types[ty].kind {
            self.add(place, ty, Expected::Float { bits: 0, approximate: self.approximate });
        } else if types.signedness(ty).is_some() {
            self.add(place, ty, Expected::Int(0));
        } else if let Some((element, count)) = types.elements(ty) {
            self.row(&place, element, count);
        } else if let Some(record) = types.record(ty).filter(|record| !record.is_union) {
            for (position, field) in (0..).zip(&record.fields) {
                self.value(inner(&place, Step::Field(position)), field.ty);
            }
        }
    }

    fn row(&mut self, place: &Place, element: TypeId, count: u64) {
        for index in 0..count.min(MAX_ELEMENTS) as u32 {
            self.value(inner(place, Step::Index(index)), element);
        }
    }
}

fn inner(place: &Place, step: Step) -> Place {
    Place { root: place.root, path: [&place.path[..], &[step]].concat() }
}

/// Fills in what was seen. Gives `None` if the code did something but the test would check nothing.
pub(super) fn settle(program: &Program, trial: Test, seen: Measurement) -> Option<Test> {
    let unit = program.unit();
    let (last, call) = (0..).zip(&trial.case.calls).last()?;
    let has_returned = seen.ending == Ending::Returns;
    let [mut checks, mut changed, mut private, mut unchanged] = [const { Vec::new() }; 4];
    for (mut check, Reading { before, after }) in trial.checks.into_iter().zip(seen.readings) {
        let width = match unit.types[check.ty].kind {
            TypeKind::Float { bits } => bits,
            _ => 128,
        };
        let (before, after) = (before & mask(width), after & mask(width));
        check.expected = match check.expected {
            Expected::Float { approximate, .. } => Expected::Float { bits: after, approximate },
            Expected::Null if after == 0 => Expected::Null,
            Expected::Null => Expected::NotNull,
            _ => Expected::Int(after),
        };
        match check.place.root {
            _ if check.after_call == last && !has_returned => {}
            Root::Result(position) if position < last => checks.push(check),
            Root::Result(_) => changed.push(check),
            _ if before == after => unchanged.push(check),
            Root::Global(id) if unit.globals[id].is_static && !trial.white_box => {
                private.push(check)
            }
            _ => changed.push(check),
        }
    }
    let stub_calls = if has_returned { seen.stub_calls } else { Vec::new() };
    unchanged.truncate(MAX_UNCHANGED);
    let telling = [changed, private, unchanged].into_iter().find(|checks| !checks.is_empty());
    let gives_something =
        seen.has_printed || unit.types[unit.functions[call.function].result].kind != TypeKind::Void;
    if has_returned && gives_something && telling.is_none() && stub_calls.is_empty() {
        return None;
    }
    checks.extend(telling.into_iter().flatten().take(MAX_CHECKS));
    let (ending, labels) = (seen.ending, seen.labels);
    Some(Test { ending, checks, stub_calls, labels, pace: Pace::Long, ..trial })
}
