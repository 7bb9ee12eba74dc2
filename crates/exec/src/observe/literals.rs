//! Reads the values of C++ that thunks have left in mirrors.

use chaski_model::cxx::{Literal, Mirror};
use chaski_model::test::Expected;
use chaski_model::types::TypeId;

use super::values::number;
use crate::machine::State;

/// Nobody reads a literal with more scalars and characters than this.
const MAX_SIZE: u64 = 200;

pub(super) fn literal(state: &State, ty: TypeId, address: u64) -> Option<Literal> {
    read(state, ty, address, &mut { MAX_SIZE })
}

fn read(state: &State, ty: TypeId, address: u64, room: &mut u64) -> Option<Literal> {
    let unit = state.program.unit();
    let types = &unit.types;
    let Some(mirror) = unit.mirror(ty) else {
        *room = room.checked_sub(1)?;
        return match number(state, ty, state.bytes_at(address, types[ty].size)?, 0, None)? {
            Expected::Int(bits) | Expected::Float { bits, .. } => Some(Literal::Scalar(bits)),
            _ => None,
        };
    };
    let fields = &types.record(ty)?.fields;
    let place = |at: usize| address + fields[at].bit_offset / 8;
    let size = || state.peek(place(1), types[fields[1].ty].size);
    let row = |element: TypeId, start: u64, count: u64| {
        (0..count.min(MAX_SIZE + 1))
            .map(move |index| (element, start + index * types[element].size))
    };
    let parts: Vec<_> = match mirror {
        Mirror::String if size() == 0 => return Some(Literal::Text(Vec::new())),
        Mirror::String => {
            *room = room.checked_sub(size())?;
            return Some(Literal::Text(
                state.bytes_at(state.pointer_at(address), size())?.to_vec(),
            ));
        }
        Mirror::Container { .. } => {
            row(types.pointee(fields[0].ty)?, state.pointer_at(address), size()).collect()
        }
        Mirror::Array => types
            .elements(fields[0].ty)
            .map(|(element, count)| row(element, address, count))?
            .collect(),
        Mirror::Optional | Mirror::Unique => {
            row(fields[1].ty, place(1), state.peek(address, 1)).collect()
        }
        Mirror::Pair | Mirror::Aggregate => {
            (0..fields.len()).map(|at| (fields[at].ty, place(at))).collect()
        }
    };
    *room = room.checked_sub(1)?;
    parts
        .into_iter()
        .map(|(ty, address)| read(state, ty, address, room))
        .collect::<Option<_>>()
        .map(Literal::Parts)
}
