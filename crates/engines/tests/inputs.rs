//! Rules of the input model that a search meets only by chance.

use chaski_exec::Program;
use chaski_front::{Criteria, Source, Toolchain};
use chaski_model::case::{Form, Pointer, TestCase};

#[test]
fn a_buffer_with_an_impossible_length_has_no_end_to_overrun() {
    let folder = tempfile::tempdir().unwrap();
    let code = "int last(const int *values, unsigned count) { return values[count - 1]; }";
    std::fs::write(folder.path().join("a.c"), code).unwrap();
    let source = Source { path: "a.c".into(), flags: Vec::new(), directory: folder.path().into() };
    let analysed =
        chaski_front::analyse(&Toolchain::find().unwrap(), &source, &Criteria::default()).unwrap();
    let program = Program::new(analysed.unit, analysed.module);
    let (unit, shapes) = (program.unit(), program.shapes());
    let last = unit.function_named("last").unwrap();
    let element = unit.types.pointee(unit.functions[last].parameters[0].ty).unwrap();

    // Two calls share a buffer, and the second gives it its size.
    let mut case = TestCase::default();
    let object = shapes.new_object(&mut case, element, 1, Form::Sized);
    for count in [u32::MAX, 1] {
        let call = shapes.new_call(&mut case, last);
        case.objects[call.arguments[0]].set_pointer(0, Some(Pointer::Object { object, offset: 0 }));
        case.objects[call.arguments[1]].bytes = count.to_le_bytes().into();
        case.calls.push(call);
    }
    shapes.normalise(&mut case);
    case.calls.pop();
    assert!(!shapes.is_well_formed(&case));
    shapes.normalise(&mut case);
    assert!(shapes.is_well_formed(&case));
}
