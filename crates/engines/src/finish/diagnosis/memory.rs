//! What a pointer points into, what C calls that place, and who writes there. These are guesses.

use std::cmp::Reverse;

use chaski_ir::{BlockId, Constant, DataId, FuncId, Function, Kind, Symbol, Value};
use chaski_model::types::{TypeId, TypeKind};

use super::Scene;
use crate::flow::{Body, Definition, direct_callee};

const MAX_DEPTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Data(DataId),
    Local(Value),
    Parameter(usize),
    Errno,
    /// An address that is written as a number.
    Register,
    /// What this pointer, which was loaded or returned, points to.
    Behind(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub root: Root,
    /// In bytes, with every variable index at 0.
    pub offset: i64,
    pub is_indexed: bool,
}

/// A store, or a call that is given the address.
pub struct Write {
    pub address: Address,
    pub block: BlockId,
    /// In the block.
    pub position: usize,
    /// Which argument of a call the address is.
    pub argument: Option<usize>,
}

/// A member of a struct.
#[derive(Clone, PartialEq, Eq)]
pub struct Field {
    /// Of the outermost struct.
    pub owner: TypeId,
    pub name: String,
    pub ty: TypeId,
    /// What is meant is the memory that it points to.
    pub is_target: bool,
}

impl Scene<'_> {
    pub(super) fn address(&self, body: &Body, mut pointer: Value) -> Address {
        let (mut offset, mut is_indexed) = (0i64, false);
        for _ in 0..MAX_DEPTH {
            let (base, constant) = body.split_constant(pointer);
            (pointer, offset) = (base, offset.wrapping_add(constant));
            let root = match (
                body.function.values[base].constant,
                body.definitions[base],
                body.kind(base),
            ) {
                (Some(Constant::Address { symbol: Symbol::Data(data), offset: more }), ..) => {
                    offset = offset.wrapping_add(more);
                    Root::Data(data)
                }
                (Some(Constant::Bits(1..)), ..) => Root::Register,
                (_, Definition::Parameter((Function::ENTRY, position)), _) => {
                    Root::Parameter(position)
                }
                (_, Definition::Parameter(place), _) => {
                    // The first predecessor comes before the loop, if there is one.
                    let Some((_, first)) = body.arguments(place).next() else { break };
                    (pointer, is_indexed) = (first, true);
                    continue;
                }
                (.., Some(&Kind::Offset { base, .. })) => {
                    (pointer, is_indexed) = (base, true);
                    continue;
                }
                (.., Some(Kind::Allocate { .. })) => Root::Local(base),
                (.., Some(&Kind::Call { callee, .. }))
                    if direct_callee(body.function, callee)
                        .is_some_and(|it| self.function(it).name == "__errno_location") =>
                {
                    Root::Errno
                }
                _ => break,
            };
            return Address { root, offset, is_indexed };
        }
        Address { root: Root::Behind(pointer), offset, is_indexed }
    }

    pub(super) fn writes(&self, id: FuncId) -> &[Write] {
        self.writes[id].get_or_init(|| {
            let (body, mut writes) = (self.body(id), Vec::new());
            for ((block, position), instruction) in body.instructions() {
                let mut add = |pointer, argument| {
                    writes.push(Write {
                        address: self.address(body, pointer),
                        block,
                        position,
                        argument,
                    });
                };
                match &instruction.kind {
                    Kind::Store { address: to, .. } | Kind::Copy { to, .. } => add(*to, None),
                    Kind::Call { arguments, .. } => {
                        let pointers = arguments.iter().enumerate();
                        pointers
                            .filter(|it| body.function.ty(*it.1) == chaski_ir::Ty::Pointer)
                            .for_each(|(argument, pointer)| add(*pointer, Some(argument)));
                    }
                    _ => {}
                }
            }
            writes
        })
    }

    /// The values that a function stores into the object at a root.
    pub(super) fn stored_in(&self, id: FuncId, root: Root) -> impl Iterator<Item = Value> {
        let writes = self.writes(id).iter().filter(move |it| it.address.root == root);
        writes.filter_map(move |it| match self.body(id).instruction((it.block, it.position)).kind {
            Kind::Store { value, .. } => Some(value),
            Kind::Copy { from, .. } => Some(from),
            _ => None,
        })
    }

    /// The stubs that runs have given an object which holds a pointer to the one at `root`.
    pub(super) fn stubs_led_to(&self, id: FuncId, root: Root) -> impl Iterator<Item = FuncId> {
        let body = self.body(id);
        let leads_there = move |value: Value| {
            body.function.ty(value) == chaski_ir::Ty::Pointer
                && self.address(body, value).root == root
        };
        self.writes(id).iter().filter_map(move |write| {
            let Kind::Call { callee, .. } = body.instruction((write.block, write.position)).kind
            else {
                return None;
            };
            direct_callee(body.function, callee).filter(|callee| {
                self.program.is_stub(*callee)
                    && self.progress.has_reached((id, write.block))
                    && self.stored_in(id, write.address.root).any(leads_there)
            })
        })
    }

    /// The C parameter at this position in the IR, unless the ABI has split or added any.
    pub(super) fn parameter(
        &self,
        id: FuncId,
        position: usize,
    ) -> Option<&chaski_model::unit::Parameter> {
        let declared = &self.declared(id)?.parameters;
        declared.get(position).filter(|_| declared.len() == self.function(id).parameters().len())
    }

    /// The type of the object at a root.
    pub(super) fn type_at(&self, id: FuncId, root: Root, depth: usize) -> Option<TypeId> {
        let (unit, body) = (self.program.unit(), self.body(id));
        let pointer = match root {
            Root::Parameter(position) => body.function.parameters()[position],
            Root::Behind(pointer) if depth < MAX_DEPTH => pointer,
            _ => return None,
        };
        let declared = || match (root, body.kind(pointer)) {
            (Root::Parameter(position), _) => Some(self.parameter(id, position)?.ty),
            (_, Some(&Kind::Load { address, .. })) => {
                Some(self.field(id, self.address(body, address), depth + 1)?.ty)
            }
            (_, Some(&Kind::Call { callee, .. })) => {
                Some(self.declared(direct_callee(body.function, callee)?)?.result)
            }
            _ => None,
        };
        let pointee = declared().and_then(|ty| unit.types.pointee(ty));
        // A smaller type is that of a tag or a header.
        let cast = || {
            let casts = body.instructions().filter_map(|(_, it)| match it.kind {
                Kind::View { pointer: viewed, pointee } if viewed == pointer => Some(pointee),
                _ => None,
            });
            casts.min_by_key(|ty| Reverse(unit.types[*ty].size))
        };
        pointee.filter(|ty| unit.types[*ty].kind != TypeKind::Void).or_else(cast).or(pointee)
    }

    pub(super) fn field(&self, id: FuncId, address: Address, depth: usize) -> Option<Field> {
        let types = &self.program.unit().types;
        let owner = self.type_at(id, address.root, depth)?;
        let (mut ty, mut offset, mut names) =
            (owner, u64::try_from(address.offset).ok()?, Vec::new());
        loop {
            if let Some((element, _)) = types.elements(ty) {
                (ty, offset) = (element, offset.checked_rem(types[element].size)?);
            } else if let Some(record) = types.record(ty).filter(|it| !it.is_union) {
                let field = record.fields.iter().rfind(|it| it.bit_offset / 8 <= offset)?;
                names.extend((!field.name.is_empty()).then_some(field.name.as_str()));
                (ty, offset) = (field.ty, offset - field.bit_offset / 8);
            } else {
                return (!names.is_empty()).then(|| Field {
                    owner,
                    name: names.join("."),
                    ty,
                    is_target: false,
                });
            }
        }
    }
}
