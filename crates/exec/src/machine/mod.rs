//! The interpreter: its state, and the ways in which it stops.

mod access;
mod call;
mod environment;
mod files;
mod narrow;
mod objects;
mod outputs;
mod pointers;
mod primitive;
mod process;
mod setup;
mod step;
mod texts;
mod unwinding;

use std::cell::Cell;

use chaski_ir::FuncId;
use chaski_model::IndexVec;
use chaski_model::case::{ObjectId, ScriptId};
use chaski_model::cxx::Thrown;
use chaski_model::fault::FaultKind;
use chaski_model::objective::LabelId;

pub(crate) use environment::Environment;
pub(crate) use files::{DIRECTORY, USUAL_FILE};
pub(crate) use objects::Epilogue;
pub(crate) use primitive::Primitive;

use crate::Program;
use crate::code::{Register, Site, transfer};
use crate::input::Need;
use crate::memory::{Memory, Variation};

/// Why the interpreter stopped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    Returned,
    Exited(i32),
    /// It exited in a way that runs no destructor.
    Quit(i32),
    Aborted,
    /// An exception has left a call of the test case.
    Threw(Thrown),
    Fault(FaultKind),
    Unsupported(String),
    /// It can be resumed with more.
    OutOfFuel,
    CutOff {
        script: ScriptId,
        call: u32,
    },
    /// The test case must grow before the run can go further.
    Need(Need),
    /// The test case breaks a precondition, or is too large to be of use.
    Invalid,
    /// A precondition that the user gave does not hold.
    Rejected,
    /// A whole program waits for more of its standard input. It can be resumed.
    WantsInput,
}

/// Stops are boxed to keep the results of the hot paths in registers.
pub(crate) type Step<T = ()> = Result<T, Box<Stop>>;

#[cold]
pub(crate) fn stop<T>(reason: Stop) -> Step<T> {
    Err(Box::new(reason))
}

#[cold]
pub(crate) fn fault<T>(kind: FaultKind) -> Step<T> {
    stop(Stop::Fault(kind))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Inputs are made as the code asks for them.
    Exploring,
    /// The test case runs as its written form would: what is undecided is null.
    Settled,
    /// `main` runs in a real environment.
    WholeProgram,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    function: FuncId,
    return_site: Site,
    /// The caller's.
    context: Site,
    stack_mark: u32,
    /// Tells a frame from a later one at the same depth.
    serial: u32,
    variadic: u64,
}

pub(crate) struct State<'p> {
    pub program: &'p Program,
    pub mode: Mode,
    pub registers: Vec<u64>,
    pub memory: Memory,
    /// The operation that runs next, or that stopped the machine.
    pub site: Site,
    /// The call through which the C library was entered, and 0 outside it.
    pub context: Site,
    /// Falls by one for each jump, and by more for bulk work.
    pub fuel: i64,

    frames: Vec<Frame>,
    frames_made: u32,
    activations: IndexVec<FuncId, u32>,
    saved_registers: Vec<u64>,
    /// The addresses of the living stack objects, oldest first.
    stack: Vec<u64>,

    pub has_fired: IndexVec<LabelId, bool>,
    /// In the order in which they first fired.
    pub labels: Vec<LabelId>,
    /// Pointers to different objects were ordered or subtracted.
    pub depends_on_addresses: bool,
    /// Where a pointer was first moved by so large an unsigned number that it went the other way.
    pub wrapped_pointer: Option<Site>,

    /// Unpaired memory of the test case starts uninitialised, to see whether it is only an output.
    pub blanks_outputs: bool,
    /// The input that an access has missed, noted while the fault is being explained.
    pub overrun_input: Cell<Option<ObjectId>>,
    /// The address of each object of the test case.
    pub inputs: IndexVec<ObjectId, u64>,
    /// Room for the addresses of a call's arguments, so that a run need not allocate it.
    arguments: Vec<u64>,
    /// The address of each finished call's result.
    pub results: Vec<u64>,
    pub environment: Environment,
    pub objects: objects::Objects,
    unwinding: unwinding::Unwinding,
}

impl<'p> State<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            mode: Mode::Exploring,
            registers: program.code.registers.clone(),
            memory: program.image.memory.clone(),
            site: 0,
            context: 0,
            fuel: 0,
            frames: Vec::new(),
            frames_made: 0,
            activations: IndexVec::from_vec(vec![0; program.code.routines.len()]),
            saved_registers: Vec::new(),
            stack: Vec::new(),
            has_fired: IndexVec::from_vec(vec![false; program.unit().labels.len()]),
            labels: Vec::new(),
            depends_on_addresses: false,
            wrapped_pointer: None,
            blanks_outputs: false,
            overrun_input: Cell::new(None),
            inputs: IndexVec::new(),
            arguments: Vec::new(),
            results: Vec::new(),
            environment: Environment::default(),
            objects: Default::default(),
            unwinding: Default::default(),
        }
    }

    pub fn reset(&mut self, mode: Mode, variation: Variation, fuel: u64) {
        self.mode = mode;
        self.fuel = fuel.min(i64::MAX as u64) as i64;
        self.memory.reset(&self.program.image.memory, variation);
        self.abandon_frames();
        for label in self.labels.drain(..) {
            self.has_fired[label] = false;
        }
        self.frames_made = 0;
        self.overrun_input.set(None);
        self.depends_on_addresses = false;
        self.wrapped_pointer = None;
        self.inputs.clear();
        self.results.clear();
        self.environment.reset();
        self.objects.reset();
        self.unwinding.thrown = None;
    }

    /// Forgets the calls in progress, and leaves their memory as it is.
    pub fn abandon_frames(&mut self) {
        for frame in self.frames.drain(..) {
            self.activations[frame.function] = 0;
        }
        self.saved_registers.clear();
        self.stack.clear();
        self.unwinding.attempts.clear();
        self.context = 0;
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> u64 {
        self.registers[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, value: u64) {
        self.registers[register as usize] = value;
    }

    pub fn argument(&self, position: u32) -> u64 {
        self.get(transfer(position))
    }

    #[inline(always)]
    fn fire(&mut self, label: LabelId) {
        if !self.has_fired[label] {
            self.has_fired[label] = true;
            self.labels.push(label);
        }
    }

    /// The operation in the user's code that the machine is at, or that called what it is in.
    pub fn user_site(&self) -> Site {
        let callers = self.frames.iter().rev().filter_map(|frame| frame.return_site.checked_sub(1));
        let positions = &self.program.code.positions;
        let mut sites = std::iter::once(self.site).chain(callers);
        let has_position = |site: &Site| {
            positions.get(*site as usize).is_some_and(Option::is_some)
                && !self.program.is_scaffolding(*site)
        };
        sites.find(has_position).unwrap_or(self.site)
    }

    /// The registers of the function that is running.
    pub fn frame_registers(&self) -> &[u64] {
        let Some(frame) = self.frames.last() else { return &[] };
        let range = &self.program.code.routines[frame.function].registers;
        &self.registers[range.start as usize..range.end as usize]
    }

    pub fn depth(&self) -> usize {
        self.frames.len()
    }
}
