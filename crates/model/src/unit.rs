//! A translation unit as its tests see it: functions, globals, types and objectives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::cxx::{Callable, Cxx, Mirror};
use crate::hints::Hints;
use crate::objective::{ConstantCondition, Label, LabelId, Location, Objective, ObjectiveId};
use crate::outline::Outline;
use crate::proof::Caveats;
use crate::types::{Home, NamedConstant, RecordId, TypeId, Types};
use crate::{IndexVec, index_types};

index_types! {
    FunctionId;
    GlobalId;
}

#[derive(Clone, Debug)]
pub struct Unit {
    /// The path as the user gave it.
    pub source: PathBuf,
    pub dialect: Dialect,
    pub types: Types,
    /// `unsigned char`: the element of objects that nothing gives a type.
    pub byte: TypeId,
    /// Plain `char`.
    pub character: TypeId,
    /// Every function that the source file defines or that the unit refers to, and every one that a
    /// header of the project declares.
    pub functions: IndexVec<FunctionId, Function>,
    /// The variables at file scope that the unit defines or refers to.
    pub globals: IndexVec<GlobalId, Global>,
    pub labels: IndexVec<LabelId, Label>,
    pub objectives: IndexVec<ObjectiveId, Objective>,
    pub constant_conditions: Vec<ConstantCondition>,
    pub outline: Outline,
    pub caveats: Caveats,
    /// For a function type, the IR function that stands in for a stub of that type. It calls
    /// `__chaski_answer(void **arguments, void *result)`, so that exec need not know the ABI.
    pub adapters: BTreeMap<TypeId, String>,
    /// The file-scope identifiers and macros of the source and the project's headers, which a test
    /// must not declare again.
    pub names: BTreeSet<String>,
    pub hints: Hints,
    pub cxx: Option<Cxx>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    C89,
    C99,
    C11,
    C23,
    Cxx,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The name in the IR and the object file, which an assembler label can change.
    pub symbol: String,
    /// A function type.
    pub ty: TypeId,
    pub result: TypeId,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub is_static: bool,
    /// Declared `inline` with no external definition in this unit.
    pub is_inline_only: bool,
    pub is_defined: bool,
    pub never_returns: bool,
    pub home: Home,
    pub location: Location,
    /// The IR function `void thunk(void **arguments, void *result)` that calls this one.
    pub thunk: Option<String>,
    /// The integer macros and enumerators that the body names, for writing values as it does.
    pub constants: Vec<NamedConstant>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// Empty if the declaration gives none.
    pub name: String,
    /// Arrays and functions have decayed to pointers.
    pub ty: TypeId,
    pub extent: Option<Extent>,
    /// Declared with the `nonnull` attribute or as `[static N]`.
    pub nonnull: bool,
}

/// The length that a parameter written as an array declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Fixed(u64),
    /// `int values[count]`: the position of `count`.
    Parameter(usize),
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub symbol: String,
    pub ty: TypeId,
    pub is_static: bool,
    pub is_defined: bool,
    pub is_thread_local: bool,
    pub home: Home,
}

impl Unit {
    pub fn is_header(&self) -> bool {
        const EXTENSIONS: [&str; 9] = ["h", "hpp", "hh", "hxx", "h++", "H", "ipp", "tpp", "tcc"];
        self.source.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it))
    }

    /// The class of C++ that a pointer type points to.
    pub fn class_behind(&self, pointer: TypeId) -> Option<RecordId> {
        self.cxx.as_ref()?.class_behind(&self.types, pointer)
    }

    pub fn mirror(&self, ty: TypeId) -> Option<Mirror> {
        self.cxx.as_ref()?.mirror(&self.types, ty)
    }

    pub fn callable(&self, function: FunctionId) -> Option<&Callable> {
        self.cxx.as_ref()?.callables.get(&function)
    }

    pub fn function_named(&self, name: &str) -> Option<FunctionId> {
        self.functions.position(|function| function.name == name)
    }
}
