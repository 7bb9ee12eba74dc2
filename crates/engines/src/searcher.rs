//! What the scheduler asks of an engine.

use std::sync::Arc;

use chaski_exec::Program;
use chaski_model::case::TestCase;
use chaski_model::unit::FunctionId;

use crate::catalogue::Catalogue;
use crate::explore::Sketch;
use crate::lab::Lab;

/// One engine at work on one entry point.
pub trait Searcher: Send {
    /// Works until the lab's allowance is spent, or there is nothing left to do. `inbox` holds what
    /// the other engines have found for the same entry point.
    fn work(&mut self, lab: &mut Lab, inbox: Vec<Arc<TestCase>>) -> Prospect;

    /// The tree of its first runs, if it follows paths.
    fn into_sketch(self: Box<Self>) -> Option<Sketch> {
        None
    }
}

/// What is left for a searcher to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// There are particular things to try, such as a fault that an input may cause.
    Leads,
    /// It can go on looking.
    Routine,
    /// Nothing, until another engine finds something.
    Nothing,
    /// Every path from the entry point has been taken.
    AllPathsTaken,
}

/// The simplest test of a function: one call, with zeros, and with the globals that nothing defines.
pub fn first_case(program: &Program, catalogue: &Catalogue, entry: FunctionId) -> TestCase {
    let mut case = TestCase::default();
    let call = program.shapes().new_call(&mut case, entry);
    case.calls.push(call);
    for &global in &catalogue.reach(entry).globals {
        if program.is_undefined_global(global) && program.can_set(global) {
            program.add_global(&mut case, global);
        }
    }
    case
}

/// As [`first_case`], but a program's `main` runs as that program.
pub fn first_run(lab: &Lab, entry: FunctionId) -> TestCase {
    let (program, mut case) = (lab.program, first_case(lab.program, lab.catalogue, entry));
    if program.main() == Some(entry) {
        case.globals.retain(|(global, _)| program.unit().globals[*global].symbol != "environ");
        program.shapes().start_process(&mut case);
        chaski_exec::input::compact(&mut case);
    }
    case
}
