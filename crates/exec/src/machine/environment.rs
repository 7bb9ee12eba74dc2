//! What lies outside the code: stubs, callbacks, device registers and streams. All of it is in memory.

use chaski_ir::FuncId;
use chaski_model::IndexVec;
use chaski_model::case::{Answer, ObjectId, ScriptId, Source, TestCase};
use chaski_model::fault::FaultKind;
use chaski_model::types::{TypeId, TypeKind};
use chaski_model::unit::FunctionId;

use super::outputs::{Stored, StubCall};
use super::process::Running;
use super::{Mode, State, Step, Stop, fault, stop};
use crate::code::transfer;
use crate::input::{Need, Usage};
use crate::memory::Region;
use crate::trace::{Shadow, View};

/// The arguments of a stub's first calls are kept for checks.
const RECORDED_CALLS: u32 = 3;

const STANDARD_STREAMS: usize = 3;
const MAX_STREAMS: usize = 64;
pub(super) const MAX_STREAM_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(crate) struct Environment {
    /// How often each script has been asked.
    pub calls: IndexVec<ScriptId, u32>,
    /// The stubs that a settled run has called, in order.
    pub stubs_called: Vec<FunctionId>,
    pub callbacks: IndexVec<ScriptId, u64>,
    /// The script, if any, and the function type of the adapter that is running.
    pending: Option<(Option<ScriptId>, TypeId)>,
    pub received: Vec<Received>,
    pub stored: Vec<Stored>,
    pub has_assumed_zeros: bool,
    /// The stubs and registers that a settled run has used although its case has no script for them.
    pub unscripted: Vec<Source>,
    /// What the run has assumed of its test case, which must be added before it counts.
    pub deferred: Vec<Need>,
    /// The last value written to each register.
    pub written: Vec<(ScriptId, u64)>,
    /// By number; the first three are the standard ones.
    pub streams: Vec<Stream>,
    /// A whole program's standard input has no more to give.
    pub input_has_ended: bool,
    /// How many allocations could have been made to fail.
    pub allocations: u32,
    /// Where the current call of the test case has its variadic arguments, and how many were taken.
    pub variadic_arguments: u64,
    pub variadic_taken: usize,
    pub process: Running,
}

/// A scalar argument that a stub was given.
pub(crate) struct Received {
    pub script: ScriptId,
    pub call: u32,
    pub position: u32,
    pub ty: TypeId,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub(crate) struct Stream {
    pub content: Option<ObjectId>,
    pub address: u64,
    pub bytes: Vec<u8>,
    pub is_written: bool,
    pub is_closed: bool,
    /// Of a file with a name: its kind and permissions, and whether the program has set them.
    pub mode: u32,
    pub has_chosen_mode: bool,
}

impl Environment {
    pub fn reset(&mut self) {
        self.calls.clear();
        self.stubs_called.clear();
        self.callbacks.clear();
        self.received.clear();
        self.stored.clear();
        self.has_assumed_zeros = false;
        self.unscripted.clear();
        self.deferred.clear();
        self.written.clear();
        self.streams.clear();
        self.streams.resize(STANDARD_STREAMS, Stream::default());
        self.allocations = 0;
        self.process.reset();
    }

    pub(super) fn add_stream(&mut self, stream: Stream) -> Step<u32> {
        if self.streams.len() == MAX_STREAMS {
            return stop(Stop::Invalid);
        }
        self.streams.push(stream);
        Ok(self.streams.len() as u32 - 1)
    }

    pub fn stream_content(&self, number: u32) -> Option<ObjectId> {
        self.streams.get(number as usize)?.content
    }
}

impl State<'_> {
    /// Gives the adapter to call in place of an undefined function.
    pub(super) fn prepare_stub(&mut self, function: FunctionId, case: &TestCase) -> Step<FuncId> {
        let declaration = &self.program.unit().functions[function];
        let script = self.script_for(Source::Stub(function), case)?;
        self.environment.stubs_called.extend((self.mode == Mode::Settled).then_some(function));
        match script {
            Some(script) if declaration.never_returns => {
                self.environment.calls[script] += 1;
                stop(Stop::CutOff { script, call: 0 })
            }
            None if declaration.never_returns => stop(Stop::Invalid),
            _ => self.adapter(script, declaration.ty),
        }
    }

    /// Stands in for an undefined function that only linked code calls. The unit has no type for it,
    /// so it can have no script.
    pub(super) fn answer_with_zeros(&mut self, shadow: &mut dyn Shadow) {
        self.environment.has_assumed_zeros = true;
        for register in transfer(0)..transfer(2) {
            self.set(register, 0);
            shadow.clear_register(register);
        }
    }

    pub(super) fn prepare_callback(&mut self, script: ScriptId, case: &TestCase) -> Step<FuncId> {
        match case.scripts[script].source {
            Source::Callback { ty, .. } => self.adapter(Some(script), ty),
            _ => fault(FaultKind::InvalidCall),
        }
    }

    fn adapter(&mut self, script: Option<ScriptId>, ty: TypeId) -> Step<FuncId> {
        self.environment.pending = Some((script, ty));
        match self.program.adapter(ty) {
            Some(adapter) => Ok(adapter),
            None => stop(Stop::Unsupported("a stub whose type cannot be written down".to_owned())),
        }
    }

    fn script_for(&mut self, source: Source, case: &TestCase) -> Step<Option<ScriptId>> {
        match case.scripts.position(|script| script.source == source) {
            None if self.mode == Mode::Exploring => stop(Stop::Need(Need::Script(source))),
            None if !self.environment.unscripted.contains(&source) => {
                self.environment.unscripted.push(source);
                Ok(None)
            }
            found => Ok(found),
        }
    }

    /// Counts a call, and gives its number and the answer to it with that answer's position.
    fn next_answer<'c>(
        &mut self,
        script: ScriptId,
        case: &'c TestCase,
    ) -> Step<(u32, Option<(usize, &'c Answer)>)> {
        let call = self.environment.calls[script];
        let (answers, quota) = (
            &case.scripts[script].answers,
            self.program.shapes.quota(&case.scripts[script].source),
        );
        if self.mode == Mode::Exploring && (answers.len()..quota.answers).contains(&(call as usize))
        {
            return stop(Stop::Need(Need::Answers(script)));
        }
        self.environment.calls[script] += 1;
        if call == quota.calls {
            return stop(Stop::CutOff { script, call });
        }
        let position = (call as usize).min(answers.len().saturating_sub(1));
        Ok((call, answers.get(position).map(|answer| (position, answer))))
    }

    /// The body of every adapter: `arguments` points to a pointer to each argument.
    pub(super) fn answer(
        &mut self,
        arguments: u64,
        result: u64,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        let Some((Some(script), ty)) = self.environment.pending.take() else { return Ok(()) };
        let types = &self.program.unit().types;
        let Some(signature) = types.signature(ty) else { return Ok(()) };
        let (call, answer) = self.next_answer(script, case)?;
        let places: Vec<u64> = (0..signature.parameters.len() as u64)
            .map(|position| {
                self.pointer_at(arguments + self.memory.pointer_size.bytes() * position)
            })
            .collect();
        for (position, (&ty, &place)) in (0..).zip(signature.parameters.iter().zip(&places)) {
            let is_number =
                types.signedness(ty).is_some() || matches!(types[ty].kind, TypeKind::Float { .. });
            if is_number
                && self.mode == Mode::Settled
                && call < RECORDED_CALLS
                && !self.is_own_line(self.peek(place, types[ty].size))
            {
                let bytes = self.bytes_at(place, types[ty].size).unwrap_or_default().to_vec();
                self.environment.received.push(Received { script, call, position, ty, bytes });
            }
        }
        let Some((answer_position, answer)) = answer else { return Ok(()) };
        let is_repeat = call as usize != answer_position;
        let call =
            StubCall { script, signature, answer: answer_position, is_repeat, arguments: &places };
        self.exchange_buffers(&call, case, shadow)?;
        match answer.result {
            Some(value) if result != 0 => self.copy(
                result,
                self.inputs[value],
                case.objects[value].bytes.len() as u64,
                true,
                case,
                shadow,
            ),
            _ => Ok(()),
        }
    }

    /// Whether an argument may be `__LINE__`, which changes with every edit above it.
    fn is_own_line(&self, value: u64) -> bool {
        const LINES_OF_A_CALL: u64 = 4;
        let line = u64::from(self.program.location(self.user_site()).line);
        value >= line && value <= line + LINES_OF_A_CALL
    }

    /// Where, in the arena, the value is that this read of a register gives.
    pub(super) fn read_register(
        &mut self,
        address: u64,
        bytes: u8,
        case: &TestCase,
    ) -> Step<Option<usize>> {
        let Some(script) = self.script_for(Source::Register { address, bytes }, case)? else {
            return stop(Stop::Invalid);
        };
        let (_, answer) = self.next_answer(script, case)?;
        let value = answer.and_then(|(_, answer)| answer.result);
        Ok(value.map(|value| self.memory.slot(self.inputs[value]).start))
    }

    pub(super) fn write_register(
        &mut self,
        address: u64,
        bytes: u8,
        value: u64,
        case: &TestCase,
    ) -> Step {
        let Some(script) = self.script_for(Source::Register { address, bytes }, case)? else {
            return stop(Stop::Invalid);
        };
        self.environment.written.retain(|entry| entry.0 != script);
        self.environment.written.push((script, value));
        Ok(())
    }

    /// The `FILE` that reads `content`, opened at its first mention.
    pub(super) fn open_stream(&mut self, content: ObjectId, case: &TestCase) -> Step<u64> {
        let streams = &self.environment.streams;
        if let Some(open) =
            streams[STANDARD_STREAMS..].iter().find(|stream| stream.content == Some(content))
        {
            return Ok(open.address);
        }
        let bytes = case.objects[content].bytes.clone();
        self.open(Stream { content: Some(content), bytes, ..Stream::default() })
    }

    /// Gives a stream its `FILE`.
    pub(super) fn open(&mut self, stream: Stream) -> Step<u64> {
        let number = self.environment.add_stream(stream)?;
        let address = self.memory.allocate(0, 8, Region::Stream(number));
        self.environment.streams[number as usize].address = address;
        Ok(address)
    }

    pub(super) fn stream_number(&self, file: u64) -> Step<u32> {
        self.decide(file, Usage::Dereferenced)?;
        match self.memory.object(file).map(|slot| slot.region) {
            Some(Region::Stream(number)) if self.environment.streams[number as usize].is_closed => {
                fault(FaultKind::UseAfterFree)
            }
            Some(Region::Stream(number)) => Ok(number),
            _ if file == 0 => fault(FaultKind::NullDereference),
            _ => stop(Stop::Invalid),
        }
    }

    pub(super) fn stream_close(&mut self, file: u64) -> Step {
        let number = self.stream_number(file)?;
        self.environment.streams[number as usize].is_closed = true;
        Ok(())
    }

    pub(super) fn stream_size(&self, number: u32) -> u64 {
        self.environment.streams.get(number as usize).map_or(0, |stream| stream.bytes.len() as u64)
    }

    pub(super) fn stream_get(
        &mut self,
        number: u32,
        position: u64,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step<u32> {
        self.environment.process.has_read_input |= number == 0;
        let Some(stream) = self.environment.streams.get(number as usize) else {
            return stop(Stop::Invalid);
        };
        let byte = stream.bytes.get(position as usize).copied();
        match (self.mode, number) {
            (Mode::Exploring, 0) if case.standard_input.is_none() => {
                return stop(Stop::Need(Need::StandardInput));
            }
            (Mode::WholeProgram, 0) if byte.is_none() && !self.environment.input_has_ended => {
                return stop(Stop::WantsInput);
            }
            _ => {}
        }
        if let (Some(content), false, Ok(position)) =
            (stream.content, stream.is_written, position.try_into())
        {
            shadow.streamed(View(self), content, position);
        }
        Ok(byte.map_or(u32::MAX, u32::from))
    }

    pub(super) fn stream_put(
        &mut self,
        number: u32,
        position: u64,
        from: u64,
        count: u64,
        case: &TestCase,
    ) -> Step {
        if count == 0 {
            return Ok(());
        }
        // Writing padding to a file is common, and harmless.
        let at = self.locate(from, count, super::access::Direction::Read, case)?;
        let bytes = self.memory.bytes(at..at + count as usize);
        let Some(stream) = self.environment.streams.get_mut(number as usize) else {
            return stop(Stop::Invalid);
        };
        let start =
            if (number as usize) < STANDARD_STREAMS { stream.bytes.len() as u64 } else { position };
        let end = start.saturating_add(count);
        if end > MAX_STREAM_BYTES && self.mode != Mode::WholeProgram {
            return stop(Stop::Invalid);
        }
        stream.bytes.resize(stream.bytes.len().max(end as usize), 0);
        stream.bytes[start as usize..end as usize].copy_from_slice(bytes);
        stream.is_written = true;
        Ok(())
    }
}
