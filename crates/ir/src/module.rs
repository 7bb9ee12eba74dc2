//! Modules, functions, blocks and values.

use std::path::PathBuf;

use chaski_model::types::PointerSize;
use chaski_model::{IndexVec, index_types};

use crate::{Instruction, Terminator};

index_types! {
    FuncId;
    DataId;
    FileId;
    BlockId;
    Value;
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: IndexVec<FuncId, Function>,
    pub data: IndexVec<DataId, Data>,
    /// In the order in which they run.
    pub constructors: Vec<FuncId>,
    pub destructors: Vec<FuncId>,
    /// Other names for functions and data.
    pub aliases: Vec<(String, Symbol)>,
    pub files: IndexVec<FileId, PathBuf>,
    pub pointer_size: PointerSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Function(FuncId),
    Data(DataId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// A definition that gives way to another, or a declaration that may stay null.
    Weak,
    /// One of several definitions that are all alike, as those of an inline function of C++ are.
    Repeated,
}

/// The part of the program that a definition came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Unit,
    /// Executed, but not measured.
    Linked,
    /// chaski's model of the C library.
    Library,
}

/// A variable or constant with static storage.
#[derive(Clone, Debug)]
pub struct Data {
    pub name: String,
    pub linkage: Linkage,
    pub origin: Origin,
    pub size: u64,
    pub align: u32,
    pub is_constant: bool,
    pub contents: Contents,
}

#[derive(Clone, Debug)]
pub enum Contents {
    Declared,
    /// Its initialiser could not be lowered, for this reason.
    Unsupported(String),
    /// `bytes` may stop short of the size, and the rest is zero. Each relocation puts a
    /// pointer-sized constant at a byte offset.
    Defined {
        bytes: Vec<u8>,
        relocations: Vec<(u64, Constant)>,
    },
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub origin: Origin,
    pub variadic: bool,
    pub values: IndexVec<Value, ValueInfo>,
    /// Empty for a declaration. Block 0 is the entry: it takes the function's parameters, and no
    /// edge leads to it.
    pub blocks: IndexVec<BlockId, Block>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub parameters: Vec<Value>,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// Of the terminator.
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: FileId,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueInfo {
    pub ty: Ty,
    /// Constants are values that nothing defines.
    pub constant: Option<Constant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// 1 to 128 bits.
    Int(u8),
    /// 16, 32, 64, 80 or 128 bits.
    Float(u8),
    /// 64 bits on every target. Where pointers are narrow, memory and integers get the low half.
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Bits(u128),
    Address {
        symbol: Symbol,
        offset: i64,
    },
    /// Indeterminate bits, such as the result of a function that ends without `return`.
    Undefined,
}

impl Ty {
    pub fn bits(self) -> u8 {
        match self {
            Self::Int(bits) | Self::Float(bits) => bits,
            Self::Pointer => 64,
        }
    }

    /// The width that it has in memory.
    pub fn stored_bits(self, pointers: PointerSize) -> u8 {
        if self == Self::Pointer { pointers.bits() } else { self.bits() }
    }

    /// How many bytes a load or store of this type touches.
    pub fn bytes(self, pointers: PointerSize) -> u8 {
        self.stored_bits(pointers).div_ceil(8)
    }
}

impl Function {
    pub fn is_defined(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.values[value].ty
    }

    /// The bits of a value that is a plain constant.
    pub fn bits(&self, value: Value) -> Option<u128> {
        match self.values[value].constant {
            Some(Constant::Bits(bits)) => Some(bits),
            _ => None,
        }
    }
}
