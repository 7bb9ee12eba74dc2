//! What stubs write through their pointer arguments.
//!
//! A driver often checks that it reads back what it wrote. So the first answer to a read is what
//! stubs were given to write at the same place: the same integer arguments, with the last one taken
//! as an offset. After that it is an input like any other.

use chaski_model::case::{Form, ScriptId, TestCase};
use chaski_model::types::Signature;

use super::{Mode, State, Step, Stop, stop};
use crate::input::{MAX_OUTPUT_BYTES, Need, Output, Usage};
use crate::memory::Region;
use crate::trace::Shadow;

const MAX_STORED: usize = 256;

/// Bytes that a stub was given, and where it was told to put them.
pub(crate) struct Stored {
    place: Place,
    bytes: Vec<u8>,
}

struct Place {
    volume: Vec<u64>,
    offset: u64,
}

/// One call of a stub or callback.
pub(super) struct StubCall<'a> {
    pub script: ScriptId,
    pub signature: &'a Signature,
    /// The position of its answer in the script.
    pub answer: usize,
    /// That answer has served an earlier call.
    pub is_repeat: bool,
    /// The address of each argument.
    pub arguments: &'a [u64],
}

impl State<'_> {
    pub(super) fn exchange_buffers(
        &mut self,
        call: &StubCall,
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        for position in 0..call.arguments.len() {
            let Some(buffer) =
                self.program.shapes.stub_pointer(&case.scripts[call.script].source, position)
            else {
                continue;
            };
            let target = self.pointer_at(call.arguments[position]);
            let Some(slot) =
                self.memory.object(target).filter(|slot| slot.region != Region::Nowhere)
            else {
                continue;
            };
            let room = u64::from(slot.size).saturating_sub(target.wrapping_sub(slot.base));
            let stated = buffer.length.map(|(position, bytes)| {
                self.peek(call.arguments[position], bytes).saturating_mul(buffer.element_size)
            });
            let size = stated
                .unwrap_or(if buffer.is_buffer { room } else { buffer.element_size })
                .min(room);
            if buffer.is_writable {
                self.write_output(call, (position as u32, buffer), (target, size), case, shadow)?;
            } else if stated.is_some()
                && self.mode == Mode::Exploring
                && self.environment.stored.len() < MAX_STORED
            {
                let bytes =
                    self.bytes_at(target, size.min(MAX_OUTPUT_BYTES)).unwrap_or_default().to_vec();
                let place = self.place(call, buffer);
                self.environment.stored.push(Stored { place, bytes });
            }
        }
        Ok(())
    }

    /// Fills the `size` bytes at `target`, if the answer has an output for them or needs one:
    /// uninitialised memory and a buffer with a length are there to be filled.
    fn write_output(
        &mut self,
        call: &StubCall,
        (position, output): (u32, Output),
        (target, size): (u64, u64),
        case: &TestCase,
        shadow: &mut dyn Shadow,
    ) -> Step {
        let StubCall { script, answer, .. } = *call;
        let need = |content| Need::Output { script, answer, position, content };
        let outputs = &case.scripts[script].answers[answer].outputs;
        if let Some(&(_, value)) = outputs.iter().find(|output| output.0 == position) {
            self.decide(target, Usage::Dereferenced)?;
            let object = &case.objects[value];
            if object.form == Form::Content && object.bytes.len() as u64 > size {
                return stop(Stop::Need(need(object.bytes[..size as usize].to_vec())));
            }
            return self.copy(
                target,
                self.inputs[value],
                object.bytes.len() as u64,
                true,
                case,
                shadow,
            );
        }
        let is_wanted = |at: &usize| {
            output.length.is_some()
                || self.memory.undefined(*at..*at + size as usize).iter().all(|mask| *mask != 0)
        };
        if self.mode != Mode::Exploring
            || size < output.element_size
            || self.memory.writable(target, size).filter(is_wanted).is_none()
        {
            return Ok(());
        }
        if !output.is_buffer || output.element_size > 1 || call.is_repeat {
            return stop(Stop::Need(need(vec![0; size.min(MAX_OUTPUT_BYTES) as usize])));
        }
        // Plain bytes can be supplied later, so that a run with many reads starts again only once.
        let content = self.read_back(&self.place(call, output), size.min(MAX_OUTPUT_BYTES));
        self.write_bytes(target, &content, case, shadow)?;
        self.environment.deferred.push(need(content));
        Ok(())
    }

    fn place(&self, call: &StubCall, buffer: Output) -> Place {
        let types = &self.program.unit().types;
        let is_coordinate = |position: &usize| {
            types.signedness(call.signature.parameters[*position]).is_some()
                && buffer.length.is_none_or(|length| length.0 != *position)
        };
        let value = |position: usize| {
            self.peek(call.arguments[position], types[call.signature.parameters[position]].size)
        };
        let mut volume: Vec<u64> =
            (0..call.arguments.len()).filter(is_coordinate).map(value).collect();
        Place { offset: volume.pop().unwrap_or(0), volume }
    }

    fn read_back(&self, place: &Place, size: u64) -> Vec<u8> {
        let mut content = vec![0; size as usize];
        for stored in
            self.environment.stored.iter().filter(|stored| stored.place.volume == place.volume)
        {
            for (distance, byte) in (0..).zip(&stored.bytes) {
                let index = stored.place.offset.wrapping_add(distance).wrapping_sub(place.offset);
                if let Some(cell) = content.get_mut(index as usize) {
                    *cell = *byte;
                }
            }
        }
        content
    }
}
