//! The one form in which every engine states an input: calls, a graph of typed objects, and the
//! answers of the environment. The status database stores it, so fields keep their names.

mod process;

use serde::{Deserialize, Serialize};

pub use self::process::{Entry, HOSTED, Presence, Process, is_hosted};
use crate::types::TypeId;
use crate::unit::{FunctionId, GlobalId};
use crate::{IndexVec, index_types};

index_types! {
    ObjectId;
    ScriptId;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TestCase {
    /// All that the other fields refer to. Objects that nothing refers to are not part of the test.
    pub objects: IndexVec<ObjectId, Object>,
    /// Values given to globals before the first call.
    pub globals: Vec<(GlobalId, ObjectId)>,
    pub calls: Vec<Call>,
    pub scripts: IndexVec<ScriptId, Script>,
    /// Which calls to the allocator return null, counted from 0 and sorted.
    pub failing_allocations: Vec<u32>,
    /// The bytes on standard input; without them it is at its end.
    pub standard_input: Option<ObjectId>,
    /// The one call is of `main`, which runs as a program from its start to its exit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<Process>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub function: FunctionId,
    /// A [`Form::Value`] for each parameter, then one for each variadic argument.
    pub arguments: Vec<ObjectId>,
}

/// `count` values of one type, in a row.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Object {
    /// A complete type. A `const` on it says only that the code was promised as much.
    pub element: TypeId,
    /// May be 0, for a buffer whose length is given as 0.
    pub count: u32,
    pub form: Form,
    /// The code frees or reallocates it, so it must come from `malloc`.
    pub on_heap: bool,
    /// The memory image, with zeros where pointers are. It is longer than `count` elements only for
    /// a single struct that ends in a flexible array.
    pub bytes: Vec<u8>,
    /// The pointers inside, by ascending byte offset. One that is not listed is undecided: the code
    /// has not looked at it, and a test may leave it null.
    pub pointers: Vec<(u32, Pointer)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// One value that is copied to where it is used: an argument, a global's value, a stub's result.
    Value,
    /// Memory that pointers refer to, and that grows to what the code touches.
    Growing,
    /// Memory whose length is declared, or given by a paired parameter or field.
    Sized,
    /// Memory that holds one string: its last byte is its only zero.
    Text,
    /// Bytes that are read from a stream or copied out by a stub.
    Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pointer {
    Null,
    /// `offset` is in bytes, and at most the object's size.
    Object {
        object: ObjectId,
        offset: u32,
    },
    /// What an earlier call returned. Only a call's argument can be this.
    Result {
        call: u32,
    },
    /// What an object that holds one pointer holds by then: a handle that an earlier call stored
    /// through an output parameter. Only a call's argument can be this.
    Stored(ObjectId),
    Function(FunctionId),
    /// A function that the test defines, and that answers from this script.
    Callback(ScriptId),
    /// A `FILE` in memory, open for update and positioned at the start of this [`Form::Content`].
    Stream(ObjectId),
}

/// What something outside the code answers, call by call. The last answer repeats; without any, the
/// result is all zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Script {
    pub source: Source,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// A function that is undefined, or that must not run.
    Stub(FunctionId),
    /// `name` is that of the parameter or field that holds it; `ty` is a function type.
    Callback { name: String, ty: TypeId },
    /// A register at a fixed address. Each read takes the next answer; writes change nothing.
    Register { address: u64, bytes: u8 },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Answer {
    /// A [`Form::Value`]; without it the result is all zeros.
    pub result: Option<ObjectId>,
    /// By parameter position: a [`Form::Value`] or [`Form::Content`] that is copied, whole, to where
    /// that argument points, unless it is null.
    pub outputs: Vec<(u32, ObjectId)>,
}

impl Object {
    pub fn pointer_at(&self, offset: u32) -> Option<Pointer> {
        let position = self.pointers.binary_search_by_key(&offset, |entry| entry.0).ok()?;
        Some(self.pointers[position].1)
    }

    /// Decides the pointer at `offset` or, with `None`, makes it undecided again.
    pub fn set_pointer(&mut self, offset: u32, pointer: Option<Pointer>) {
        match (self.pointers.binary_search_by_key(&offset, |entry| entry.0), pointer) {
            (Ok(position), Some(pointer)) => self.pointers[position].1 = pointer,
            (Ok(position), None) => drop(self.pointers.remove(position)),
            (Err(position), Some(pointer)) => self.pointers.insert(position, (offset, pointer)),
            (Err(_), None) => {}
        }
    }
}

/// Reads `width` bits, at most 128, from a little-endian memory image.
pub fn read_bits(bytes: &[u8], bit_offset: u64, width: u8) -> u128 {
    let first = (bit_offset / 8) as usize;
    if bit_offset.is_multiple_of(8) && width.is_multiple_of(8) {
        let whole = &bytes[first..first + usize::from(width / 8)];
        return whole.iter().rev().fold(0, |value, byte| value << 8 | u128::from(*byte));
    }
    (0..u64::from(width)).fold(0, |value, bit| {
        let at = bit_offset + bit;
        value | u128::from(bytes[(at / 8) as usize] >> (at % 8) & 1) << bit
    })
}

/// Writes the low `width` bits of `value` into a little-endian memory image.
pub fn write_bits(bytes: &mut [u8], bit_offset: u64, width: u8, value: u128) {
    if bit_offset.is_multiple_of(8) && width.is_multiple_of(8) {
        let (first, length) = ((bit_offset / 8) as usize, usize::from(width / 8));
        return bytes[first..first + length].copy_from_slice(&value.to_le_bytes()[..length]);
    }
    for bit in 0..u64::from(width) {
        let at = bit_offset + bit;
        let byte = &mut bytes[(at / 8) as usize];
        *byte = *byte & !(1 << (at % 8)) | ((value >> bit) as u8 & 1) << (at % 8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_read_back_and_leave_their_neighbours_alone() {
        let mut bytes = [0xff; 4];
        write_bits(&mut bytes, 6, 5, 0b01010);
        assert_eq!(bytes, [0b1011_1111, 0b1111_1010, 0xff, 0xff]);
        assert_eq!(read_bits(&bytes, 6, 5), 0b01010);
        write_bits(&mut bytes, 16, 16, 0x1234);
        assert_eq!(read_bits(&bytes, 16, 16), 0x1234);
        assert_eq!(bytes[2], 0x34);
    }
}
