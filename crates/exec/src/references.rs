//! What each function refers to, and so what a call of it may get to.

use chaski_ir::{Contents, DataId, FuncId, Kind, Module, Origin, Symbol, mangling};
use chaski_model::IndexVec;
use chaski_model::objective::LabelId;
use chaski_model::unit::{FunctionId, GlobalId};
use rustc_hash::FxHashSet;

use crate::Program;

pub(crate) struct References {
    pub functions: IndexVec<FuncId, FunctionReferences>,
    pub data: IndexVec<DataId, Vec<Symbol>>,
}

pub(crate) struct FunctionReferences {
    pub symbols: Vec<Symbol>,
    labels: Vec<LabelId>,
    calls_through_pointer: bool,
}

/// What a call may get to, by direct calls and by the addresses that it takes. It guides the search
/// and proves nothing.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Nearest first.
    pub functions: Vec<FuncId>,
    pub globals: Vec<GlobalId>,
    /// The variables with static storage that it mentions, local ones too.
    pub state: Vec<DataId>,
    /// The string literals that it mentions.
    pub strings: Vec<Vec<u8>>,
}

impl References {
    pub fn of(module: &Module) -> Self {
        let functions = module.functions.iter_enumerated().map(|(id, function)| {
            let mut seen = FxHashSet::default();
            let symbols = module.referents(Symbol::Function(id)).into_iter();
            let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
            let is_indirect = |kind: &Kind| matches!(*kind, Kind::Call { callee, .. } if function.values[callee].constant.is_none());
let calls_through_pointer = instructions.clone().any(|it| is_indirect(&it.kind));
let labels = instructions.filter_map(|instruction| match instruction.kind {
                Kind::Label { label, .. } => Some(label),
                _ => None,
            });
            FunctionReferences {
                symbols: symbols.filter(|symbol| seen.insert(*symbol)).collect(),
                labels: labels.collect(), calls_through_pointer,
            }
        });
        let data = module.data.indices().map(|id| module.referents(Symbol::Data(id)));
        Self { functions: functions.collect(), data: data.collect() }
    }
}

impl Program {
    /// What a call of `function` may get to, within the nearest `max_symbols` functions and variables.
    pub fn reach(&self, function: FunctionId, max_symbols: usize) -> Reach {
        const MAX_STRING_BYTES: usize = 64;
        let mut reach = Reach::default();
        let mut queue: Vec<Symbol> = self.bodies[function]
            .into_iter()
            .chain(self.destroyer(function))
            .map(Symbol::Function)
            .collect();
        let mut seen: FxHashSet<Symbol> = queue.iter().copied().collect();
        let mut position = 0;
        while let Some(&symbol) = queue.get(position).filter(|_| position < max_symbols) {
            position += 1;
            let next = match symbol {
                // The templates of the C++ library call lambdas, comparisons and destructors.
                Symbol::Function(id) if self.module.functions[id].origin == Origin::Library => {
                    if !mangling::is_mangled(&self.module.functions[id].name) {
                        continue;
                    }
                    &self.references.functions[id].symbols
                }
                Symbol::Function(id) => {
                    reach.functions.push(id);
                    &self.references.functions[id].symbols
                }
                Symbol::Data(id) => {
                    let data = &self.module.data[id];
                    match &data.contents {
                        _ if data.origin == Origin::Library => continue,
                        _ if !data.is_constant => reach.state.push(id),
                        Contents::Defined { bytes, relocations }
                            if relocations.is_empty() && bytes.len() <= MAX_STRING_BYTES =>
                        {
                            let text = bytes.strip_suffix(&[0]).unwrap_or(bytes);
                            reach.strings.extend(
                                (!text.is_empty() && !text.contains(&0)).then(|| text.to_vec()),
                            );
                        }
                        _ => {}
                    }
                    &self.references.data[id]
                }
            };
            queue.extend(next.iter().filter(|symbol| seen.insert(**symbol)));
            // Last come the virtual functions, which any such call may be of.
            let is_open = |id: &FuncId| self.references.functions[*id].calls_through_pointer;
            if position == queue.len()
                && self.unit().cxx.is_some()
                && reach.functions.iter().any(is_open)
            {
                queue.extend(self.module.virtual_tables().filter(|table| seen.insert(*table)));
            }
        }
        let is_mentioned =
            |data: &Option<DataId>| data.is_some_and(|data| seen.contains(&Symbol::Data(data)));
        reach.globals = self
            .storage
            .iter_enumerated()
            .filter(|(_, data)| is_mentioned(data))
            .map(|(id, _)| id)
            .collect();
        reach
    }

    /// The labels in a function's own body.
    pub fn labels_in(&self, function: FuncId) -> &[LabelId] {
        &self.references.functions[function].labels
    }
}
