//! A run of `main` as a program: its start, its variables and its end.

use chaski_ir::{DataId, Symbol};
use chaski_model::case::{Call, Entry, Presence, TestCase};

use super::files::Path;
use super::{Mode, State, Step, Stop, stop};
use crate::input::Need;
use crate::memory::Region;
use crate::trace::{Shadow, Tracer};

const MAX_VARIABLES: usize = 32;

#[derive(Default)]
pub(crate) struct Running {
    /// From now on the hosted functions are no stubs.
    pub has_started: bool,
    /// It has ended in a way that flushes its streams.
    pub has_flushed: bool,
    pub has_read_input: bool,
    pub paths: Vec<Path>,
    /// The positions of the test case's variables that it has asked for.
    pub variables: Vec<usize>,
    /// A file may take a new name even in a run that adds nothing else. It outlasts a reset.
    pub follows_names: bool,
}

impl Running {
    pub fn reset(&mut self) {
        (self.has_started, self.has_flushed, self.has_read_input) = (false, false, false);
        self.paths.clear();
        self.variables.clear();
    }

    /// Drops the input, files and variables that a run of the program has had no use for.
    pub fn prune(&self, case: &mut TestCase) {
        let Some(process) = &mut case.process else { return };
        case.standard_input.take_if(|_| !self.has_read_input);
        let files = self.paths.iter().filter_map(|path| path.input);
        process.files = files.map(|at| process.files[at].clone()).collect();
        process.variables =
            self.variables.iter().map(|at| process.variables[*at].clone()).collect();
    }
}

impl State<'_> {
    /// It stops with the exit status, after the exit handlers and the destructors.
    pub(super) fn run_program(
        &mut self,
        main: &Call,
        case: &TestCase,
        tracer: &mut impl Tracer,
        shadow: &mut impl Shadow,
    ) -> Step {
        self.environment.process.has_started = true;
        self.list_variables(main, case, shadow)?;
        let result = self.begin_call(main, case, shadow)?;
        let unit = self.program.unit();
        let mut end = match self.execute(case, tracer, shadow) {
            Stop::Returned => {
                let size = unit.types[unit.functions[main.function].result].size;
                Stop::Exited(self.peek(result, size) as i32)
            }
            end => end,
        };
        // The first is the model's, which runs the handlers of `atexit`.
        for &destructor in &self.program.module.destructors {
            if matches!(end, Stop::Exited(_)) {
                self.abandon_frames();
                self.start(destructor, &[], shadow)?;
                match self.execute(case, tracer, shadow) {
                    Stop::Returned => {}
                    other => end = other,
                }
            }
        }
        self.environment.process.has_flushed = matches!(end, Stop::Exited(_) | Stop::CutOff { .. });
        stop(match end {
            Stop::Exited(status) | Stop::Quit(status) => Stop::Exited(status & 0xff),
            other => other,
        })
    }

    /// Fills in `environ` and the third parameter of `main`, if the program has either.
    fn list_variables(&mut self, main: &Call, case: &TestCase, shadow: &mut dyn Shadow) -> Step {
        let program = self.program;
        let is_environ = |id: &DataId| {
            !program.module.data[*id].is_defined()
                && program.module.name(Symbol::Data(*id)) == "environ"
        };
        let environ = program.module.data.indices().find(is_environ);
        let parameter = main.arguments.get(2).map(|argument| self.inputs[*argument]);
        let places = [environ.map(|id| program.image.data[id]), parameter];
        let Some(process) = case.process.as_ref().filter(|_| places != [None; 2]) else {
            return Ok(());
        };
        self.environment.process.variables.extend(0..process.variables.len());
        let (pointers, mut table) = (self.memory.pointer_size, Vec::new());
        for variable in process.variables.iter().filter(|it| it.presence(case) != Presence::Absent)
        {
            let text = [&variable.name[..], b"=", case.text(variable.content), &[0]].concat();
            table.extend(pointers.image(self.memory.allocate_from(&text, 1, Region::Heap)));
        }
        table.extend(pointers.image(0));
        let table = pointers.image(self.memory.allocate_from(&table, 8, Region::Heap));
        places.into_iter().flatten().try_for_each(|at| self.write_bytes(at, &table, case, shadow))
    }

    /// The test case's variable whose name is at this address.
    pub(super) fn find_variable<'c>(
        &mut self,
        name: u64,
        case: &'c TestCase,
    ) -> Step<Option<&'c Entry>> {
        let name = self.read_text(name, case)?;
        let variables = case.process.as_ref().map_or(&[][..], |it| &it.variables);
        let Some(position) = variables.iter().position(|it| it.name == name) else {
            let can_be_set = !name.is_empty() && !name.contains(&b'=');
            return match self.mode == Mode::Exploring
                && can_be_set
                && variables.len() < MAX_VARIABLES
            {
                true => stop(Stop::Need(Need::Variable(name.to_vec()))),
                false => Ok(None),
            };
        };
        let asked = &mut self.environment.process.variables;
        if !asked.contains(&position) {
            asked.push(position);
        }
        Ok(Some(&variables[position]))
    }
}
