//! Edits the list of calls, and keeps what refers to their results in step.

use chaski_model::case::{Call, Pointer, TestCase};

/// Removes a call, unless a later one takes its result.
pub fn remove_call(case: &mut TestCase, position: usize) -> Option<()> {
    let result = Some(Pointer::Result { call: position as u32 });
    let mut arguments = case.calls.iter().flat_map(|call| &call.arguments);
    arguments.all(|argument| case.objects[*argument].pointer_at(0) != result).then_some(())?;
    case.calls.remove(position);
    renumber_results(case, position + 1, -1);
    Some(())
}

pub fn insert_calls(case: &mut TestCase, position: usize, calls: Vec<Call>) {
    renumber_results(case, position, calls.len() as i32);
    case.calls.splice(position..position, calls);
}

pub fn renumber_results(case: &mut TestCase, from: usize, shift: i32) {
    for (_, pointer) in case.objects.iter_mut().flat_map(|object| &mut object.pointers) {
        if let Pointer::Result { call } = pointer
            && *call as usize >= from
        {
            *call = call.wrapping_add_signed(shift);
        }
    }
}
