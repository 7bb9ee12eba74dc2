//! The static memory of a program as it is before any run: functions, variables and constants.

use chaski_ir::{Constant, Contents, DataId, FuncId, Linkage, Module, Symbol};
use chaski_model::IndexVec;

use crate::memory::{Memory, Region};

/// Static data beyond this is not given memory, and using it is unsupported.
const MAX_DATA_BYTES: u64 = 1 << 28;

pub(crate) struct Image {
    pub memory: Memory,
    pub functions: IndexVec<FuncId, u64>,
    pub data: IndexVec<DataId, u64>,
}

impl Image {
    pub fn new(module: &Module) -> Self {
        let mut memory = Memory::new(module.pointer_size);
        let functions = module.functions.iter_enumerated().map(|(id, function)| {
            let is_absent = function.linkage == Linkage::Weak && !function.is_defined();
            if is_absent { 0 } else { memory.allocate(0, 16, Region::Function(id)) }
        });
        let functions = functions.collect();
        let data = module.data.iter_enumerated().map(|(id, data)| match data.contents {
            Contents::Declared if data.linkage == Linkage::Weak => 0,
            Contents::Unsupported(_) => memory.allocate(0, 16, Region::Unavailable(id)),
            _ if data.size > MAX_DATA_BYTES => memory.allocate(0, 16, Region::Unavailable(id)),
            Contents::Declared if data.size == 0 => memory.allocate(0, 16, Region::Unavailable(id)),
            _ => memory.allocate_zeroed(data.size, data.align, Region::Data(id)),
        });
        let data = data.collect();
        let mut image = Self { memory, functions, data };
        for (id, data) in module.data.iter_enumerated() {
            image.initialise(image.data[id], &data.contents);
            if data.is_constant && matches!(data.contents, Contents::Defined { .. }) {
                image.memory.protect(image.data[id]);
            }
        }
        image.memory.freeze();
        image
    }

    fn initialise(&mut self, address: u64, contents: &Contents) {
        let Contents::Defined { bytes, relocations } = contents else { return };
        self.memory.write_bytes(address, bytes);
        for &(offset, constant) in relocations {
            let pointer = self.evaluate(constant) as u64;
            self.memory.write_bytes(address + offset, &self.memory.pointer_size.image(pointer));
        }
    }

    pub fn evaluate(&self, constant: Constant) -> u128 {
        match constant {
            Constant::Bits(bits) => bits,
            Constant::Address { symbol, offset } => {
                let base = match symbol {
                    Symbol::Function(function) => self.functions[function],
                    Symbol::Data(data) => self.data[data],
                };
                base.wrapping_add_signed(offset).into()
            }
            Constant::Undefined => 0,
        }
    }
}
