//! Builds a test by hand, in few words.

use chaski_model::case::{
    Answer, Call, Form, Object, ObjectId, Pointer, Script, ScriptId, Source, TestCase,
};
use chaski_model::fault::{Fault, FaultKind};
use chaski_model::objective::Location;
use chaski_model::test::{Check, Ending, Expected, Pace, Place, Root, Step, Test};
use chaski_model::types::TypeId;

use crate::project::Project;

#[derive(Clone, Copy)]
pub enum Given {
    Int(i128),
    Pointer(Pointer),
    Object(ObjectId),
}

pub fn to(object: ObjectId) -> Given {
    Given::Pointer(Pointer::Object { object, offset: 0 })
}

pub fn int(value: i128) -> Expected {
    Expected::Int(value as u128)
}

pub struct Draft<'a> {
    project: &'a Project,
    pub test: Test,
}

impl Project {
    pub fn draft(&self) -> Draft<'_> {
        let test = Test {
            case: TestCase::default(),
            ending: Ending::Returns,
            checks: Vec::new(),
            stub_calls: Vec::new(),
            printed: None,
            labels: Vec::new(),
            purpose: Vec::new(),
            white_box: false,
            pace: Pace::Short,
        };
        Draft { project: self, test }
    }
}

impl Draft<'_> {
    pub fn object(&mut self, element: TypeId, form: Form, bytes: &[u8]) -> ObjectId {
        let count = (bytes.len() as u64 / self.project.unit.types[element].size) as u32;
        let (bytes, pointers) = (bytes.to_vec(), Vec::new());
        self.test.case.objects.push(Object {
            element,
            count,
            form,
            on_heap: false,
            bytes,
            pointers,
        })
    }

    pub fn zeroed(&mut self, element: TypeId, count: u64) -> ObjectId {
        let size = self.project.unit.types[element].size * count;
        self.object(element, Form::Sized, &vec![0; size as usize])
    }

    pub fn value(&mut self, ty: TypeId, given: Given) -> ObjectId {
        let size = self.project.unit.types[ty].size as usize;
        match given {
            Given::Object(object) => object,
            Given::Int(value) => self.object(ty, Form::Value, &value.to_le_bytes()[..size]),
            Given::Pointer(pointer) => {
                let object = self.object(ty, Form::Value, &vec![0; size]);
                self.edit(object).set_pointer(0, Some(pointer));
                object
            }
        }
    }

    pub fn edit(&mut self, object: ObjectId) -> &mut Object {
        &mut self.test.case.objects[object]
    }

    pub fn call(&mut self, name: &str, given: &[Given]) -> &mut Self {
        let (project, function) = (self.project, self.project.function(name));
        let arguments = given.iter().enumerate().map(|(position, given)| match given {
            Given::Object(object) => *object,
            _ => self.value(project.parameter(name, position), *given),
        });
        let arguments = arguments.collect();
        self.test.case.calls.push(Call { function, arguments });
        self
    }

    pub fn set(&mut self, name: &str, given: Given) -> &mut Self {
        let global = self.project.global(name);
        let value = self.value(self.project.unit.globals[global].ty, given);
        self.test.case.globals.push((global, value));
        self
    }

    pub fn script(&mut self, source: Source, ty: TypeId, results: &[Given]) -> ScriptId {
        let answer =
            |given: &Given| Answer { result: Some(self.value(ty, *given)), outputs: Vec::new() };
        let answers = results.iter().map(answer).collect();
        self.test.case.scripts.push(Script { source, answers })
    }

    pub fn stub(&mut self, name: &str, results: &[Given]) -> ScriptId {
        let function = self.project.function(name);
        self.script(Source::Stub(function), self.project.unit.functions[function].result, results)
    }

    pub fn check(
        &mut self,
        root: Root,
        path: &[Step],
        ty: TypeId,
        expected: Expected,
    ) -> &mut Self {
        let after_call = self.test.case.calls.len() as u32 - 1;
        self.test.checks.push(Check {
            after_call,
            place: Place { root, path: path.to_vec() },
            ty,
            expected,
        });
        self
    }

    pub fn returns(&mut self, expected: Expected) -> Test {
        let calls = &self.test.case.calls;
        let ty = self.project.unit.functions[calls[calls.len() - 1].function].result;
        self.check(Root::Result(calls.len() as u32 - 1), &[], ty, expected).test.clone()
    }

    pub fn ends(&mut self, ending: Ending) -> Test {
        Test { ending, ..self.test.clone() }
    }

    pub fn faults(&mut self, kind: FaultKind) -> Test {
        let location = Location { file: "unit.c".into(), line: 1, column: 1 };
        self.ends(Ending::Faults { fault: Fault { kind, location }, certain: true })
    }
}
