//! The trait through which a run is watched. With none of its hooks, the interpreter is concrete.

use std::ops::Range;

use chaski_model::case::{Pointer, TestCase};

use crate::code::{Compute, EdgeId, Register, Site};
use crate::machine::State;

/// What an input pointer was compared with, so that a search can make them equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Redirection {
    pub from: Pointer,
    pub to: Pointer,
}

/// The machine as a [`Shadow`] sees it.
pub struct View<'a, 'p>(pub(crate) &'a State<'p>);

/// Hears of the branches and comparisons of a run. Search policy lives behind it.
#[allow(unused_variables)]
pub trait Tracer {
    /// Whether `pointers_compared` and `text_passed` are wanted, which take some work.
    const WANTS_POINTERS: bool = false;

    /// A run starts. It may start again, once its input has grown.
    fn begin(&mut self) {}

    /// `context` is the call through which the C library was entered, and 0 outside it.
    #[inline(always)]
    fn edge(&mut self, edge: EdgeId, context: Site) {}

    /// A comparison of `a` with `b` gave `outcome`.
    #[inline(always)]
    fn compared(
        &mut self,
        site: Site,
        context: Site,
        compute: &Compute,
        operands: (u128, u128),
        outcome: bool,
    ) {
    }

    /// A `switch` on `value` chose among these sorted cases, whose edges count up from `first`.
    #[inline(always)]
    fn switched(&mut self, first: EdgeId, value: u128, bits: u8, cases: &[u128]) {}

    fn pointers_compared(&mut self, site: Site, redirection: Redirection) {}

    /// A call was given the start of some text beside a constant string, so it may compare them.
    fn text_passed(&mut self, text: &[u8], constant: &[u8]) {}
}

impl Tracer for () {}

/// Keeps something beside each value. Memory is named by its place in the arena.
#[allow(unused_variables)]
pub trait Shadow {
    /// The objects of `case` are in memory, and nothing has run.
    fn begin(&mut self, machine: View, case: &TestCase) {}

    /// The operation at `site` is about to run.
    #[inline(always)]
    fn before(&mut self, machine: View, site: Site) {}

    fn save_registers(&mut self, registers: Range<Register>) {}

    fn restore_registers(&mut self, registers: Range<Register>) {}

    /// The machine has put something that depends on no input in a register.
    fn clear_register(&mut self, register: Register) {}

    /// The same, for memory.
    #[inline(always)]
    fn clear_memory(&mut self, range: Range<usize>) {}

    fn copy_memory(&mut self, machine: View, to: usize, from: usize, size: usize) {}

    /// A register has been loaded from memory other than by a load.
    fn loaded(&mut self, machine: View, register: Register, at: usize, bits: u8) {}

    /// A primitive's result says whether allocation number `ordinal` failed, or is `address`.
    fn allocated(&mut self, machine: View, ordinal: u32, address: u64, failed: bool) {}

    /// A primitive's result is the byte at `position` of a stream's initial content, or -1.
    fn streamed(&mut self, machine: View, content: chaski_model::case::ObjectId, position: u32) {}

    /// A primitive has used its first `arguments` as they are, whatever they depend on.
    fn concretised(&mut self, arguments: u32) {}
}

impl Shadow for () {}
