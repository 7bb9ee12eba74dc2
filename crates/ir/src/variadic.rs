//! Passing the extra arguments of a variadic call, laid out as on the x86 stack.

use std::ops::Range;

use chaski_model::types::PointerSize;

use crate::{Builder, Constant, Function, Kind, Module, Overlap, Symbol, Ty, Value};

const BUFFER_ALIGN: u32 = 16;

/// The bytes that an argument takes in a buffer which so far ends at `end`. i386 aligns nothing
/// beyond a word.
pub fn variadic_place(end: u64, size: u64, align: u32, pointers: PointerSize) -> Range<u64> {
    let word = pointers.bytes();
    let align = if pointers == PointerSize::Narrow { word } else { word.max(align.into()) };
    let start = end.next_multiple_of(align);
    start..start + size.next_multiple_of(word)
}

/// One argument beyond the named ones.
pub struct Extra {
    pub size: u64,
    pub align: u32,
    pub source: ExtraSource,
}

pub enum ExtraSource {
    /// Scalars, each with its offset in the argument.
    Parts(Vec<(u64, Value)>),
    /// The address of a struct that is passed by value.
    Memory(Value),
}

impl Builder {
    /// Calls with `extras` in a buffer of exactly their size, which lives for the call only.
    pub fn call_variadic(
        &mut self,
        callee: Value,
        arguments: Vec<Value>,
        extras: &[Extra],
        results: Vec<Value>,
    ) {
        let mut end = 0;
        let mut place = |extra: &Extra| {
            let place = variadic_place(end, extra.size, extra.align, self.pointer_size);
            end = place.end;
            place.start
        };
        let starts: Vec<u64> = extras.iter().map(&mut place).collect();
        let align = extras.iter().map(|extra| extra.align).fold(BUFFER_ALIGN, u32::max);
        let stack = self.value(Kind::SaveStack, Ty::Pointer);
        let size = self.size(end);
        let buffer = self.value(Kind::Allocate { size, align }, Ty::Pointer);
        for (extra, start) in extras.iter().zip(starts) {
            self.store_extra(buffer, start, extra);
        }
        self.push(Kind::Call { callee, arguments, variadic: Some(buffer) }, results);
        self.effect(Kind::RestoreStack(stack));
    }

    fn store_extra(&mut self, buffer: Value, start: u64, extra: &Extra) {
        match extra.source {
            ExtraSource::Parts(ref parts) => {
                for &(offset, part) in parts {
                    let address = self.offset(buffer, start + offset);
                    self.store(address, part, 1);
                }
            }
            ExtraSource::Memory(from) => {
                let (to, size) = (self.offset(buffer, start), self.size(extra.size));
                self.effect(Kind::Copy { to, from, size, overlap: Overlap::Forbidden });
            }
        }
    }
}

impl Module {
    /// A call made without a prototype names all its arguments. Where the callee has turned out to
    /// be variadic, this moves the surplus ones to a buffer.
    pub fn adapt_unprototyped_calls(&mut self) {
        let named: Vec<Option<usize>> = (self.functions.iter())
            .map(|callee| {
                (callee.variadic && callee.is_defined()).then(|| callee.parameters().len())
            })
            .collect();
        let named_if_surplus = |function: &Function, kind: &Kind| {
            let Kind::Call { callee, arguments, .. } = kind else { return None };
            match function.values[*callee].constant? {
                Constant::Address { symbol: Symbol::Function(id), offset: 0 } => {
                    named[id.index()].filter(|&count| count < arguments.len())
                }
                _ => None,
            }
        };
        for function in &mut self.functions {
            let mut instructions = function.blocks.iter().flat_map(|block| &block.instructions);
            if instructions.any(|each| named_if_surplus(function, &each.kind).is_some()) {
                *function = adapt_calls(
                    Builder::new(function.clone(), self.pointer_size),
                    named_if_surplus,
                );
            }
        }
    }
}

fn adapt_calls(
    mut builder: Builder,
    named: impl Fn(&Function, &Kind) -> Option<usize>,
) -> Function {
    for block in builder.function.blocks.indices() {
        for instruction in std::mem::take(&mut builder.function.blocks[block].instructions) {
            builder.position = instruction.position;
            match (named(&builder.function, &instruction.kind), instruction.kind) {
                (Some(count), Kind::Call { callee, mut arguments, .. }) => {
                    let surplus = arguments.drain(count..);
                    let extras: Vec<_> = surplus.map(|each| scalar(&builder, each)).collect();
                    builder.call_variadic(callee, arguments, &extras, instruction.results);
                }
                (_, kind) => builder.push(kind, instruction.results),
            }
        }
        builder.function.blocks[block].instructions = std::mem::take(&mut builder.instructions);
    }
    builder.function
}

fn scalar(builder: &Builder, value: Value) -> Extra {
    let size = builder.ty(value).bytes(builder.pointer_size);
    Extra {
        size: size.into(),
        align: size.next_power_of_two().into(),
        source: ExtraSource::Parts(vec![(0, value)]),
    }
}
