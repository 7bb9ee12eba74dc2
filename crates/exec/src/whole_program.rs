//! Runs a program's `main` with every check on, connected to real standard streams.

use std::io::{Read, Write};

use chaski_ir::FuncId;
use chaski_model::case::TestCase;
use chaski_model::fault::Fault;
use chaski_model::objective::{LabelId, Location};

use crate::Program;
use crate::code::transfer;
use crate::machine::{Mode, State, Stop};
use crate::memory::{Region, Variation};

/// Output is passed on after this many steps.
const STEPS_BETWEEN_FLUSHES: i64 = 1 << 22;

#[derive(Clone, Debug)]
pub struct Finished {
    pub end: End,
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    Aborted,
    Fault(Fault),
    Unsupported { what: String, location: Location },
    NoMain,
}

/// What a program ends with when nobody reads its output any more: 128 + `SIGPIPE`.
const BROKEN_PIPE: i32 = 141;

/// `arguments` is all of `argv`, the program's name included.
pub fn run_main(
    program: &Program,
    arguments: &[Vec<u8>],
    input: &mut dyn Read,
    output: &mut dyn Write,
    errors: &mut dyn Write,
) -> Finished {
    let Some(main) = program
        .module
        .function_named("main")
        .filter(|id| program.module.functions[*id].is_defined())
    else {
        return Finished { end: End::NoMain, labels: Vec::new() };
    };
    let mut state = State::new(program);
    state.reset(Mode::WholeProgram, Variation::Usual, 0);
    let mut process = Process { state, input, outputs: [output, errors] };
    let stop = process.run(main, arguments);
    let state = process.state;
    let location = program.location(state.user_site());
    let end = match stop {
        Stop::Exited(status) | Stop::Quit(status) => End::Exited(status),
        Stop::Aborted => End::Aborted,
        Stop::Fault(kind) => End::Fault(Fault { kind, location }),
        Stop::Unsupported(what) => End::Unsupported { what, location },
        _ => End::Unsupported { what: "a stream that is not a standard one".to_owned(), location },
    };
    Finished { end, labels: state.labels }
}

struct Process<'a, 'p> {
    state: State<'p>,
    input: &'a mut dyn Read,
    outputs: [&'a mut dyn Write; 2],
}

impl Process<'_, '_> {
    fn run(&mut self, main: FuncId, arguments: &[Vec<u8>]) -> Stop {
        let module = &self.state.program.module;
        let arguments =
            [arguments.len() as u64, self.string_table(arguments), self.string_table(&[])];
        let mut functions = module.constructors.iter().chain([&main]);
        let mut stop = functions
            .find_map(|function| self.call(*function, &arguments))
            .unwrap_or_else(|| Stop::Exited(self.state.get(transfer(0)) as i32));
        // The first destructor is the model's, which runs the handlers of `atexit`.
        if matches!(stop, Stop::Exited(_)) {
            stop = module
                .destructors
                .iter()
                .find_map(|function| self.call(*function, &[]))
                .unwrap_or(stop);
        }
        stop
    }

    fn string_table(&mut self, strings: &[Vec<u8>]) -> u64 {
        let memory = &mut self.state.memory;
        let pointers = memory.pointer_size;
        let addresses = strings
            .iter()
            .map(|text| memory.allocate_from(&[text.as_slice(), &[0]].concat(), 1, Region::Heap));
        let table: Vec<u8> = addresses.chain([0]).flat_map(|it| pointers.image(it)).collect();
        memory.allocate_from(&table, 8, Region::Heap)
    }

    /// Gives the reason if the function does not return.
    fn call(&mut self, function: FuncId, arguments: &[u64]) -> Option<Stop> {
        self.state.abandon_frames();
        if let Err(stop) = self.state.start(function, arguments, &mut ()) {
            return Some(*stop);
        }
        let no_case = TestCase::default();
        loop {
            self.state.fuel = STEPS_BETWEEN_FLUSHES;
            let stop = self.state.execute(&no_case, &mut (), &mut ());
            if self.flush().is_err() {
                return Some(Stop::Quit(BROKEN_PIPE));
            }
            match stop {
                Stop::OutOfFuel => {}
                Stop::WantsInput => self.read_input(),
                Stop::Returned => return None,
                stop => return Some(stop),
            }
        }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        for (stream, output) in
            self.state.environment.streams[1..].iter_mut().zip(&mut self.outputs)
        {
            output.write_all(&std::mem::take(&mut stream.bytes))?;
            output.flush()?;
        }
        Ok(())
    }

    fn read_input(&mut self) {
        let mut chunk = [0; 4096];
        let environment = &mut self.state.environment;
        match self.input.read(&mut chunk) {
            Ok(count @ 1..) => environment.streams[0].bytes.extend(&chunk[..count]),
            _ => environment.input_has_ended = true,
        }
    }
}
