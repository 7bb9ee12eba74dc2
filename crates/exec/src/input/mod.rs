//! Inputs with no harness: what types and names suggest, and how a test case grows when the code
//! asks for more than it has.

mod build;
mod calls;
mod classes;
mod layout;
mod lengths;
mod names;
mod process;
mod quota;
mod repair;
mod roles;
mod tidy;
mod trust;

use std::sync::{Arc, OnceLock};

use chaski_model::IndexVec;
use chaski_model::case::{ObjectId, Presence, ScriptId, Source};
use chaski_model::types::{RecordId, TypeId, Types};
use chaski_model::unit::{FunctionId, Unit};

pub use calls::{insert_calls, remove_call, renumber_results};
pub(crate) use classes::Makers;
pub use layout::{Leaf, LeafKind};
pub use lengths::{Length, Pair};
pub(crate) use quota::Quota;
pub use roles::{Output, Role, Span};
pub use tidy::{Copier, compact, compact_without};

use layout::Layout;

pub use trust::INPUT_PREFIX;

/// The most that a stub copies out in one call.
pub(crate) const MAX_OUTPUT_BYTES: u64 = 4096;

/// No input object is larger.
pub const MAX_OBJECT_BYTES: u64 = 1 << 18;

/// A place in a test case that holds a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerSlot {
    pub object: ObjectId,
    pub offset: u32,
}

/// What the code did with a pointer that had no target yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Dereferenced,
    /// It was tested or freed, so null would do.
    Compared,
    Cast(TypeId),
}

/// What a test case lacks. The run starts again once it has been supplied, so that every run is
/// a plain function of a complete test case.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Target {
        slot: PointerSlot,
        usage: Usage,
    },
    Retype {
        object: ObjectId,
        ty: TypeId,
    },
    Room {
        object: ObjectId,
        bytes: u64,
    },
    /// The code looks this far before the start of an object.
    RoomBefore {
        object: ObjectId,
        bytes: u64,
    },
    Heap(ObjectId),
    /// Two places, each an object and an offset, are in one buffer.
    Merge {
        low: (ObjectId, u32),
        high: (ObjectId, u32),
    },
    Script(Source),
    Answers(ScriptId),
    Output {
        script: ScriptId,
        answer: usize,
        position: u32,
        content: Vec<u8>,
    },
    StandardInput,
    /// `like` is the position of a file that the run has not asked for, and that it takes after.
    File {
        name: Vec<u8>,
        wish: Presence,
        like: Option<usize>,
    },
    Variable(Vec<u8>),
    Variadic {
        call: usize,
        position: usize,
        ty: TypeId,
    },
}

/// The input model of one unit.
pub struct Shapes {
    unit: Arc<Unit>,
    layouts: IndexVec<TypeId, OnceLock<Layout>>,
    parameters: IndexVec<FunctionId, OnceLock<Vec<Role>>>,
    /// The roles of the parameters of each function type.
    callbacks: IndexVec<TypeId, OnceLock<Vec<Role>>>,
    is_private: IndexVec<RecordId, bool>,
    pub(crate) makers: Makers,
    pub(crate) quotas: rustc_hash::FxHashMap<FunctionId, Quota>,
}

impl Shapes {
    pub(crate) fn new(unit: Arc<Unit>) -> Self {
        Self {
            layouts: unit.types.types.iter().map(|_| OnceLock::new()).collect(),
            parameters: unit.functions.iter().map(|_| OnceLock::new()).collect(),
            callbacks: unit.types.types.iter().map(|_| OnceLock::new()).collect(),
            is_private: trust::private_records(&unit),
            makers: Makers::default(),
            quotas: Default::default(),
            unit,
        }
    }

    fn types(&self) -> &Types {
        &self.unit.types
    }
}
