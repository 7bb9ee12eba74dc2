//! An LLVM module as it was read. Names borrow from the text, still quoted and escaped.

use std::borrow::Cow;

use chaski_ir::Linkage;
use chaski_model::scalar::Operator;
use rustc_hash::FxHashSet;

use super::Attempt;
use super::positions::DebugInfo;
use super::types::{TypeRef, Types};

#[derive(Default)]
pub struct Module<'a> {
    pub types: Types,
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    pub aliases: Vec<Alias<'a>>,
    /// The global names that occur as operands.
    pub mentioned: FxHashSet<&'a str>,
    /// The attribute groups that hold `returns_twice`.
    pub returning_twice: FxHashSet<&'a str>,
    /// Those that hold `nounwind`.
    pub never_throwing: FxHashSet<&'a str>,
    pub debug_info: DebugInfo,
}

pub struct Variable<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    /// Made by the compiler, with no name in the source.
    pub is_private: bool,
    pub is_constant: bool,
    pub ty: TypeRef,
    pub align: Option<u32>,
    pub initialiser: Option<Attempt<Operand<'a>>>,
}

pub struct Alias<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub target: Operand<'a>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub linkage: Linkage,
    pub parameters: Vec<Argument<'a>>,
    pub variadic: bool,
    pub attribute_group: Option<&'a str>,
    /// Its landing pads are for the exceptions of C++. Nothing unwinds in C.
    pub handles_exceptions: bool,
    /// Empty for a declaration.
    pub blocks: Vec<Block<'a>>,
}

pub struct Block<'a> {
    pub label: Cow<'a, str>,
    pub instructions: Vec<Instruction<'a>>,
}

pub struct Instruction<'a> {
    pub result: Option<&'a str>,
    pub operation: Operation<'a>,
    /// The number of its `DILocation`.
    pub location: Option<u32>,
    /// Marked `!nosanitize`, as the parts of a sanitizer's check are.
    pub is_check: bool,
}

pub struct Typed<'a> {
    pub ty: TypeRef,
    pub operand: Operand<'a>,
}

pub enum Operand<'a> {
    Local(&'a str),
    Global(&'a str),
    /// An integer, sign-extended, or the encoding of a float.
    Bits(u128),
    /// An integer of more than 128 bits, lowest limb first.
    Limbs(Vec<u64>),
    Zero,
    Undefined,
    Bytes(Vec<u8>),
    Aggregate(Vec<Typed<'a>>),
    Splat(Box<Typed<'a>>),
    Expression(Box<Operation<'a>>),
    BlockAddress {
        function: &'a str,
        label: &'a str,
    },
}

/// An argument of a call, or a parameter, whose operand is its name.
pub struct Argument<'a> {
    pub value: Typed<'a>,
    pub attributes: Attributes,
}

#[derive(Default)]
pub struct Attributes {
    pub noundef: bool,
    /// As `this` and references are.
    pub nonnull: bool,
    pub byval: Option<TypeRef>,
    /// What an operand of inline assembly points to.
    pub element: Option<TypeRef>,
    pub align: Option<u32>,
}

pub struct Call<'a> {
    pub returns: TypeRef,
    pub callee: Callee<'a>,
    pub arguments: Vec<Argument<'a>>,
    /// For a call through a variadic type, how many arguments that type names.
    pub named: Option<usize>,
    pub attribute_group: Option<&'a str>,
    /// Of an `invoke`, which is read as a call and a jump.
    pub landing_pad: Option<&'a str>,
}

pub enum Callee<'a> {
    Operand(Operand<'a>),
    Assembly { template: &'a str, constraints: &'a str },
}

#[derive(Clone, Copy)]
pub struct Access {
    pub align: u32,
    pub volatile: bool,
}

pub enum Operation<'a> {
    /// Comparisons too.
    Binary(Operator, Typed<'a>, Typed<'a>),
    FloatRemainder(Typed<'a>, Typed<'a>),
    FloatNegate(Typed<'a>),
    Convert(Operator, Typed<'a>, TypeRef),
    Bitcast(Typed<'a>, TypeRef),
    Freeze(Typed<'a>),
    Select(Box<[Typed<'a>; 3]>),
    Phi(TypeRef, Vec<(Operand<'a>, &'a str)>),

    ExtractValue(Typed<'a>, Vec<u64>),
    InsertValue(Box<[Typed<'a>; 2]>, Vec<u64>),
    ExtractElement(Box<[Typed<'a>; 2]>),
    InsertElement(Box<[Typed<'a>; 3]>),
    Shuffle(Box<[Typed<'a>; 3]>),

    Alloca {
        ty: TypeRef,
        count: Option<Typed<'a>>,
        align: u32,
    },
    Load {
        ty: TypeRef,
        address: Typed<'a>,
        access: Access,
    },
    Store {
        value: Typed<'a>,
        address: Typed<'a>,
        access: Access,
    },
    ElementPointer {
        ty: TypeRef,
        base: Typed<'a>,
        indices: Vec<Typed<'a>>,
    },
    /// The address, the expected value and the new one.
    CompareExchange(Box<[Typed<'a>; 3]>, Access),
    /// `atomicrmw`: the name of the change, then the address and the operand.
    Modify(&'a str, Box<[Typed<'a>; 2]>, Access),
    /// A fence or a note for debuggers.
    Nothing,
    Call(Call<'a>),

    LandingPad(TypeRef, Vec<Clause<'a>>),
    Resume(Typed<'a>),
    Jump(&'a str),
    Branch {
        condition: Typed<'a>,
        if_true: &'a str,
        if_false: &'a str,
    },
    Switch {
        value: Typed<'a>,
        default: &'a str,
        cases: Vec<(u128, &'a str)>,
    },
    IndirectJump(Typed<'a>, Vec<&'a str>),
    Return(Option<Typed<'a>>),
    Unreachable,
    /// What could not be read, and the blocks that it mentions.
    Unknown {
        what: String,
        targets: Vec<&'a str>,
    },
}

pub enum Clause<'a> {
    /// The description of a type, or null for any.
    Catch(Operand<'a>),
    /// `throw()`, which lets nothing pass.
    Forbid,
}

impl<'a> Call<'a> {
    /// The name of a callee that is called directly.
    pub fn name(&self) -> Option<&'a str> {
        match self.callee {
            Callee::Operand(Operand::Global(name)) => Some(name),
            _ => None,
        }
    }
}

/// The bytes of a name or a string, without its quotes and escapes.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut rest = text.trim_matches('"').as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    loop {
        let (byte, tail) = match rest {
            [] => return bytes,
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..] => {
                (digit(high).zip(digit(low)).map_or(b'?', |(h, l)| (h * 16 + l) as u8), tail)
            }
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

/// The name that the linker sees. A leading `\01` marks one that was given with `asm`.
pub fn symbol_name(name: &str) -> String {
    String::from_utf8_lossy(&unescape(name)).trim_start_matches('\u{1}').into()
}
