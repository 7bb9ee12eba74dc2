//! Lowers inline assembly that holds no instruction, as barriers against the optimiser do.

use chaski_ir::Constant;

use super::control::{Lowering, Parts};
use crate::llvm::Attempt;
use crate::llvm::syntax::{Access, Call, unescape};

/// Where an output goes.
#[derive(Clone, Copy)]
enum Output {
    Result(usize),
    /// To the address in this argument.
    Memory(usize),
}

impl<'a> Lowering<'a, '_> {
    /// An output that is tied to an input gets that input's value, and nothing else happens.
    pub fn assembly(
        &mut self,
        call: &Call<'a>,
        template: &str,
        constraints: &str,
    ) -> Attempt<Parts> {
        if !unescape(template).trim_ascii().is_empty() {
            return Err("inline assembly".into());
        }
        let leaves = self.types.leaves(call.returns)?;
        let mut results = self.filled(&leaves, Constant::Undefined);
        for (output, input) in ties(constraints.trim_matches('"')) {
            let mut argument = |index: usize| {
                let argument = call.arguments.get(index).ok_or("inline assembly")?;
                self.scalar(&argument.value)
            };
            let value = argument(input)?;
            match output {
                Output::Memory(index) => {
                    let address = argument(index)?;
                    let element = call.arguments[index].attributes.element;
                    let ty = self.types.scalar(element.ok_or("inline assembly")?)?;
                    let value = self.builder.resize(value, ty);
                    self.store_scalar(value, address, Access { align: 1, volatile: false });
                }
                Output::Result(index) => {
                    let result = results.get_mut(index).ok_or("inline assembly")?;
                    *result = self.builder.resize(value, self.builder.ty(*result));
                }
            }
        }
        Ok(results)
    }
}

/// Each output that an input is tied to, and the argument that is that input.
fn ties(constraints: &str) -> Vec<(Output, usize)> {
    let (mut outputs, mut ties) = (Vec::new(), Vec::new());
    let (mut results, mut arguments) = (0.., 0..);
    for constraint in constraints.split(',').filter(|constraint| !constraint.starts_with('~')) {
        match (constraint.starts_with('='), constraint.contains('*')) {
            (true, false) => outputs.extend(results.next().map(Output::Result)),
            (true, true) => outputs.extend(arguments.next().map(Output::Memory)),
            (false, _) => {
                let number = constraint.split('|').find_map(|choice| choice.parse::<usize>().ok());
                let output = number.and_then(|number| outputs.get(number).copied());
                ties.extend(output.zip(arguments.next()));
            }
        }
    }
    ties
}
