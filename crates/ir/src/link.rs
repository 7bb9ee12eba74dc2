//! Joining modules as a static linker joins object files.

use chaski_model::IndexVec;
use rustc_hash::FxHashMap;

use crate::symbols::Header;
use crate::{
    Constant, Contents, Data, DataId, FileId, FuncId, Function, Linkage, Module, Origin, Symbol,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("`{0}` is defined in more than one file")]
    Duplicate(String),
    #[error("`{0}` is a function in one file and a variable in another")]
    Mismatch(String),
    #[error("their pointers differ in size")]
    PointerSize,
}

/// Of two symbols with one name, the stronger stays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakDeclaration,
    Declaration,
    Library,
    Weak,
    Strong,
}

impl Header<'_> {
    fn strength(self) -> Strength {
        match (self.is_defined, self.origin, self.linkage) {
            (false, _, Linkage::Weak) => Strength::WeakDeclaration,
            (false, ..) => Strength::Declaration,
            (true, Origin::Library, _) => Strength::Library,
            (true, _, Linkage::Weak | Linkage::Repeated) => Strength::Weak,
            (true, ..) => Strength::Strong,
        }
    }
}

/// What becomes of an incoming symbol.
#[derive(Clone, Copy)]
enum Fate {
    Added,
    Replaces(Symbol),
    GivesWayTo(Symbol),
}

/// Where the symbols and files of the incoming module end up.
struct Renaming {
    symbols: FxHashMap<Symbol, Symbol>,
    files: IndexVec<FileId, FileId>,
}

impl Module {
    /// Adds `other` to this module, whose ids stay valid. After an error nothing has changed.
    pub fn link(&mut self, other: Module) -> Result<(), LinkError> {
        if self.pointer_size != other.pointer_size {
            return Err(LinkError::PointerSize);
        }
        let fates = self.fates(&other)?;
        let renaming = self.renaming(&other, &fates);
        for (id, mut function) in other.functions.into_iter_enumerated() {
            renaming.function(&mut function);
            match fates[&Symbol::Function(id)] {
                Fate::Added => self.functions.raw.push(function),
                Fate::Replaces(Symbol::Function(old)) => self.functions[old] = function,
                _ => {}
            }
        }
        for (id, mut data) in other.data.into_iter_enumerated() {
            renaming.data(&mut data);
            match fates[&Symbol::Data(id)] {
                Fate::Added => self.data.raw.push(data),
                Fate::Replaces(Symbol::Data(old)) => self.data[old] = data,
                Fate::GivesWayTo(Symbol::Data(old)) => merge_common(&mut self.data[old], &data),
                _ => {}
            }
        }
        self.constructors.extend(renaming.functions(other.constructors));
        self.destructors.splice(..0, renaming.functions(other.destructors));
        let aliases = other.aliases.into_iter();
        self.aliases.extend(aliases.map(|(name, symbol)| (name, renaming.symbols[&symbol])));
        self.resolve_aliases();
        self.adapt_unprototyped_calls();
        Ok(())
    }

    fn external_symbols(&self) -> FxHashMap<&str, Symbol> {
        let external = self.symbols().filter(|&s| self.header(s).linkage != Linkage::Internal);
        external.map(|symbol| (self.name(symbol), symbol)).collect()
    }

    fn fates(&self, other: &Module) -> Result<FxHashMap<Symbol, Fate>, LinkError> {
        let external = self.external_symbols();
        let fate = |symbol: Symbol| {
            let new = other.header(symbol);
            let Some(&rival) = external.get(new.name).filter(|_| new.linkage != Linkage::Internal)
            else {
                return Ok(Fate::Added);
            };
            let same_kind = std::mem::discriminant(&symbol) == std::mem::discriminant(&rival);
            let is_spare_main = new.name == "main" && new.origin == Origin::Linked;
            match (self.header(rival).strength(), new.strength()) {
                (Strength::Strong, Strength::Strong) if !is_spare_main => {
                    Err(LinkError::Duplicate(new.name.into()))
                }
                (old, new) if old >= new => Ok(Fate::GivesWayTo(rival)),
                _ if same_kind => Ok(Fate::Replaces(rival)),
                _ => Err(LinkError::Mismatch(new.name.into())),
            }
        };
        other.symbols().map(|symbol| Ok((symbol, fate(symbol)?))).collect()
    }

    fn renaming(&mut self, other: &Module, fates: &FxHashMap<Symbol, Fate>) -> Renaming {
        let (mut functions, mut data) = (self.functions.len(), self.data.len());
        let take = |next: &mut usize| std::mem::replace(next, *next + 1);
        let mut place = |symbol: Symbol| match (fates[&symbol], symbol) {
            (Fate::Replaces(old) | Fate::GivesWayTo(old), _) => old,
            (_, Symbol::Function(_)) => Symbol::Function(FuncId::new(take(&mut functions))),
            (_, Symbol::Data(_)) => Symbol::Data(DataId::new(take(&mut data))),
        };
        let symbols = other.symbols().map(|symbol| (symbol, place(symbol))).collect();
        let files = other.files.iter().map(|path| {
            let known = self.files.position(|known| known == path);
            known.unwrap_or_else(|| self.files.push(path.clone()))
        });
        Renaming { symbols, files: files.collect() }
    }

    /// Turns references to a name that only an alias defines into references to its target.
    fn resolve_aliases(&mut self) {
        let external = self.external_symbols();
        let symbols: FxHashMap<Symbol, Symbol> = (self.aliases.iter().rev())
            .filter_map(|(name, target)| Some((*external.get(name.as_str())?, *target)))
            .filter(|&(named, _)| self.header(named).strength() <= Strength::Library)
            .collect();
        if !symbols.is_empty() {
            let renaming = Renaming { symbols, files: self.files.indices().collect() };
            self.functions.iter_mut().for_each(|function| renaming.function(function));
            self.data.iter_mut().for_each(|data| renaming.data(data));
        }
    }
}

/// Tentative definitions of one variable share the room that the largest needs.
fn merge_common(kept: &mut Data, dropped: &Data) {
    if kept.linkage == Linkage::Weak && dropped.linkage == Linkage::Weak {
        kept.size = kept.size.max(dropped.size);
        kept.align = kept.align.max(dropped.align);
    }
}

impl Renaming {
    fn constant(&self, constant: &mut Constant) {
        if let Constant::Address { symbol, .. } = constant {
            *symbol = self.symbols.get(symbol).copied().unwrap_or(*symbol);
        }
    }

    fn function(&self, function: &mut Function) {
        let constants = function.values.iter_mut().filter_map(|value| value.constant.as_mut());
        constants.for_each(|constant| self.constant(constant));
        for block in &mut function.blocks {
            let positions = block.instructions.iter_mut().map(|each| &mut each.position);
            for position in positions.chain([&mut block.position]).flatten() {
                position.file = self.files[position.file];
            }
        }
    }

    fn data(&self, data: &mut Data) {
        if let Contents::Defined { relocations, .. } = &mut data.contents {
            relocations.iter_mut().for_each(|(_, constant)| self.constant(constant));
        }
    }

    fn functions(&self, ids: Vec<FuncId>) -> impl Iterator<Item = FuncId> {
        ids.into_iter().filter_map(|id| match self.symbols[&Symbol::Function(id)] {
            Symbol::Function(id) => Some(id),
            Symbol::Data(_) => None,
        })
    }
}
