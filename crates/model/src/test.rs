//! A test case together with what it expects, and the native run that confirms it.

use std::time::Duration;

use crate::case::{ObjectId, ScriptId, TestCase};
use crate::cxx::{Literal, Thrown};
use crate::fault::Fault;
use crate::objective::{LabelId, ObjectiveId};
use crate::types::TypeId;
use crate::unit::{FunctionId, GlobalId};

#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub case: TestCase,
    /// How the last call ends. The calls before it return.
    pub ending: Ending,
    /// In the order of the calls that they follow. None follows a call that does not return.
    pub checks: Vec<Check>,
    /// How often each stub and callback has been called by the end.
    pub stub_calls: Vec<(ScriptId, u32)>,
    /// All that is written to standard output, unless that differs from run to run.
    pub printed: Option<Vec<u8>>,
    /// The labels that the interpreter saw fire, sorted.
    pub labels: Vec<LabelId>,
    /// The objectives that it is in the suite for.
    pub purpose: Vec<ObjectiveId>,
    /// It calls a static function, or sets a static or the fields of a private struct.
    pub white_box: bool,
    pub pace: Pace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Short,
    /// It is too long to interpret, so its ending, checks and labels come from a native run.
    Long,
    /// It is to have that run, for at most this much processor time, and is not part of a suite.
    /// Its checks and stub calls only say where to look.
    Unmeasured(Duration),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Returns,
    Exits(i32),
    Aborts,
    Throws(Thrown),
    /// The code would go on, so the test ends it, successfully, when this script is asked for its
    /// answer number `call`, counted from 0. A stub that never returns ends a test in this way.
    CutOff {
        script: ScriptId,
        call: u32,
    },
    /// The test is a reproducer, and belongs in the faults file.
    Faults {
        fault: Fault,
        certain: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// The position of the call after which it holds.
    pub after_call: u32,
    pub place: Place,
    /// The type of what is at `place`.
    pub ty: TypeId,
    pub expected: Expected,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Root,
    pub path: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// The result of the call at this position.
    Result(u32),
    /// An input object, taken as an array of its elements even if it has just one.
    Object(ObjectId),
    Global(GlobalId),
    /// A scalar argument that a stub or callback received in its call number `call`, from 0.
    StubArgument {
        script: ScriptId,
        call: u32,
        position: u32,
    },
    /// The value last written to a register.
    Register(ScriptId),
    /// All that a stream holds; the object is its [`crate::case::Form::Content`].
    Stream(ObjectId),
    /// What an observer gives after the last call, of the object that this call made or returned.
    Observed {
        call: u32,
        observer: FunctionId,
    },
    /// What a run of `main` has left behind.
    Process,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A position in the record's fields.
    Field(u32),
    /// An element of an array, vector or complex number, or of what a pointer points to.
    Index(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// Sign-extended if the type is signed.
    Int(u128),
    /// `approximate` is set when the last bits depend on the maths library.
    Float {
        bits: u128,
        approximate: bool,
    },
    Null,
    NotNull,
    /// It points into an input object; `offset` is in bytes.
    PointsTo {
        object: ObjectId,
        offset: u32,
    },
    /// The place is a character array or pointer that holds this string and a terminator.
    Text(Vec<u8>),
    /// The place is a byte array, a pointer to bytes or a stream, and starts with these.
    Bytes(Vec<u8>),
    Effects(Box<Effects>),
    /// The place is a mirror.
    Literal(Literal),
}

/// Here and in a [`Change`], what is too long or differs from run to run is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    pub output: Option<Vec<u8>>,
    pub errors: Option<Vec<u8>>,
    /// Every file that has changed, by name.
    pub files: Option<Vec<(Vec<u8>, Change)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Removed,
    MadeDirectory,
    /// `mode` is there if the program has had a say in it.
    Written {
        bytes: Option<Vec<u8>>,
        mode: Option<u32>,
    },
}

impl Test {
    pub fn effects(&self) -> Option<&Effects> {
        self.checks.iter().find_map(|check| match &check.expected {
            Expected::Effects(effects) => Some(&**effects),
            _ => None,
        })
    }

    pub fn fault(&self) -> Option<&Fault> {
        match &self.ending {
            Ending::Faults { fault, .. } => Some(fault),
            _ => None,
        }
    }
}

/// What the native run of one test showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It passed or, if it is a reproducer, failed in the way that it states.
    Confirmed {
        name: String,
        /// The labels whose probes fired, sorted.
        labels: Vec<LabelId>,
    },
    /// An unmeasured test ended without a fault.
    Measured(Measurement),
    Rejected {
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measurement {
    pub ending: Ending,
    /// The labels whose probes fired, sorted.
    pub labels: Vec<LabelId>,
    /// One for each check. Those after a call that did not return mean nothing.
    pub readings: Vec<Reading>,
    /// The next two are known only if the last call returned.
    pub stub_calls: Vec<(ScriptId, u32)>,
    pub has_printed: bool,
}

/// The bits of a float, an integer as in [`Expected::Int`], or whether a pointer is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// Just before the last call; 0 for a result.
    pub before: u128,
    pub after: u128,
}

/// Compiles and runs tests natively. Engines call nothing covered without it.
pub trait Confirm {
    type Error;

    /// Gives a verdict for each test. When all are confirmed, these tests are the suite to publish.
    /// An unmeasured test is given alone, and is measured or rejected.
    fn confirm(&mut self, tests: &[Test]) -> Result<Vec<Verdict>, Self::Error>;
}
