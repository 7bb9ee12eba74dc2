//! Functions whose bodies a stub replaces.
//!
//! One stays a weak definition, so that neither another file nor a model of the C library takes its
//! place, and no analysis mistakes it for the library function of its name.

use crate::{Block, FuncId, Function, Instruction, Kind, Linkage, Module, Terminator};

const REASON: &str = "a stubbed function";

impl Module {
    pub fn cut_seam(&mut self, id: FuncId) {
        let function = &mut self.functions[id];
        let values = std::mem::take(&mut function.values);
        let parameters = function.blocks.first().into_iter().flat_map(|entry| &entry.parameters);
        let parameters = parameters.map(|it| function.values.push(values[*it])).collect();
        let kind = Kind::Unsupported(REASON.into());
        let instructions = vec![Instruction { results: Vec::new(), kind, position: None }];
        let terminator = Terminator::Return(Vec::new());
        function.blocks =
            vec![Block { parameters, instructions, terminator, position: None }].into();
        function.linkage = Linkage::Weak;
        self.constructors.retain(|it| *it != id);
        self.destructors.retain(|it| *it != id);
    }
}

impl Function {
    pub fn is_seam(&self) -> bool {
        let first = self.blocks.first().and_then(|entry| entry.instructions.first());
        first.is_some_and(|it| matches!(&it.kind, Kind::Unsupported(reason) if **reason == *REASON))
    }
}
