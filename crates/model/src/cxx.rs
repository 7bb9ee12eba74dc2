//! What C++ adds to a unit.
//!
//! Engines see a C++ unit through a façade in C's terms, which its thunks translate: a method takes its
//! object first, a constructor returns a pointer, a reference is a pointer, and a value of the standard
//! library is a plain struct. These tables say what each part of the façade stands for.

use std::collections::BTreeMap;

use crate::types::{RecordId, TypeId, TypeKind, Types};
use crate::unit::FunctionId;
use crate::{IndexVec, index_types};

index_types! {
    ExceptionId;
}

#[derive(Clone, Debug, Default)]
pub struct Cxx {
    /// The year of the standard, such as 2017.
    pub standard: u16,
    /// Every function that has a thunk.
    pub callables: BTreeMap<FunctionId, Callable>,
    /// The records that only calls can make. They are incomplete in the façade. A record that is
    /// neither here nor a mirror is an aggregate of C's types, and is filled in as in C.
    pub classes: BTreeMap<RecordId, Class>,
    pub mirrors: BTreeMap<RecordId, Mirror>,
    /// The types that tests can name, each ahead of its bases. Every thunk catches them in this order.
    pub exceptions: IndexVec<ExceptionId, Exception>,
}

#[derive(Clone, Debug)]
pub struct Callable {
    pub kind: CallableKind,
    /// What stands before the arguments: `geo::area`, `Valve::make`, `largest<int>`; of a method, `turn`
    /// or `operator+=`; of a constructor, the class.
    pub spelling: String,
    /// One for each parameter of the façade. A method's object is a [`Passing::Reference`].
    pub passing: Vec<Passing>,
    /// A constructor's is [`Passing::Value`].
    pub result: Passing,
    /// Arguments must have their exact types, or another function may be chosen.
    pub is_overloaded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    /// A static method too.
    Function,
    /// Its object is const if the first parameter points to const. The call is virtual if the method is.
    Method,
    Constructor,
}

/// How a type of the façade stands for that of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As it is. A scalar or a mirror that comes by `const &` or `&&` is also this, without the reference.
    Direct,
    /// A pointer, never null, for `T &`. If it points to a mirror, the thunk writes the new value back.
    Reference,
    /// A pointer to a class, never null, for an object by value. An argument is copied; a result is owned.
    Value,
    /// A pointer to a class, never null, for `T &&`, or for `T` if that cannot be copied.
    Moved,
    /// A pointer to a class, for `std::unique_ptr<T>`. An argument must be owned, and is given away; a
    /// result is owned.
    Unique,
}

impl Passing {
    /// Whether a test owns such a result. What it still owns after its checks it destroys, last first,
    /// also after an exception.
    pub fn owns_result(self) -> bool {
        matches!(self, Self::Value | Self::Unique)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    /// The thunk that takes a pointer to an owned object, and deletes it.
    pub destroy: Option<String>,
    /// For each public and unambiguous base, however far up, the thunk that converts a pointer to it.
    pub upcasts: BTreeMap<RecordId, String>,
    /// The public const methods without parameters that give a scalar, text or mirror, inherited ones too.
    pub observers: Vec<FunctionId>,
    /// For a fake of an abstract class, the text that defines it. Its methods call `stubs`.
    pub fake: Option<Fake>,
}

#[derive(Clone, Debug)]
pub struct Fake {
    pub definition: String,
    /// Undefined functions with C linkage and C's types, which tests script like any other.
    pub stubs: Vec<FunctionId>,
}

/// A struct that stands for a value of the standard library. Its type's name is that of the value, and
/// its parts are types of the façade in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mirror {
    /// `{const char *data; size_t size;}`
    String,
    /// As a string.
    StringView,
    /// `{const T *data; size_t size;}`
    Vector,
    /// `{T items[N];}`
    Array,
    /// `{bool has_value; T value;}`
    Optional,
    /// `{A first; B second;}`
    Pair,
    /// `{T *pointer;}`, where `T` is no class.
    Unique,
    /// As a vector of pairs. Of equal keys, the first counts.
    Map,
    /// An aggregate of the user's with such values in it: the same fields, in the same order.
    Aggregate,
}

/// The value of a mirror, to be read along with its type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    /// An integer as in [`crate::test::Expected::Int`], or the bits of a float.
    Scalar(u128),
    Text(Vec<u8>),
    /// Elements or fields. An optional and a unique pointer have one or none.
    Parts(Vec<Literal>),
}

#[derive(Clone, Debug)]
pub struct Exception {
    /// Qualified: `std::out_of_range`, `int`.
    pub spelling: String,
    /// It derives from `std::exception`.
    pub has_message: bool,
}

/// An exception that left a call. A thunk reports it with `__chaski_caught(int exception, const char
/// *message)`, giving -1 and null for what it does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thrown {
    /// `None` if no test can name its type.
    pub exception: Option<ExceptionId>,
    /// What `what()` gives, unless the library wrote it or it differs from run to run.
    pub message: Option<Vec<u8>>,
}

impl Cxx {
    pub fn class(&self, types: &Types, ty: TypeId) -> Option<&Class> {
        self.classes.get(&record_id(types, ty)?)
    }

    pub fn mirror(&self, types: &Types, ty: TypeId) -> Option<Mirror> {
        self.mirrors.get(&record_id(types, ty)?).copied()
    }

    /// Whether a pointer to `class` may be given where one to `wanted` is.
    pub fn converts(&self, class: RecordId, wanted: RecordId) -> bool {
        class == wanted
            || self.classes.get(&class).is_some_and(|class| class.upcasts.contains_key(&wanted))
    }
}

fn record_id(types: &Types, ty: TypeId) -> Option<RecordId> {
    match types[ty].kind {
        TypeKind::Record(record) => Some(record),
        _ => None,
    }
}
