//! All that a unit declares, with the syntax that it was read from.

use std::collections::BTreeSet;

use chaski_model::IndexVec;
use chaski_model::unit::{Function, FunctionId, Global, GlobalId};

use super::{Declarations, TypeTable};
use crate::libclang::{Cursor, Parsed, Type};
use crate::original::Original;
use crate::preprocessed::Preprocessed;

#[derive(Default)]
pub struct Inventory<'a> {
    pub functions: IndexVec<FunctionId, Function>,
    pub definitions: IndexVec<FunctionId, Option<Cursor<'a>>>,
    /// The types of the parameters that a precondition can read.
    pub readable: IndexVec<FunctionId, Vec<Option<Type<'a>>>>,
    /// The functions of C that are declared at file scope.
    pub nameable: Vec<FunctionId>,
    pub globals: IndexVec<GlobalId, Global>,
    pub global_definitions: IndexVec<GlobalId, Option<Cursor<'a>>>,
    pub names: BTreeSet<String>,
}

impl<'a> Inventory<'a> {
    pub fn of_c(
        parsed: &'a Parsed,
        text: &Preprocessed,
        original: &Original<'a>,
        types: &mut TypeTable<'a>,
    ) -> Self {
        let Declarations { functions, variables, names } = Declarations::read(parsed, text);
        let mut this = Self { names, ..Self::default() };
        for entity in &functions {
            let parameters = entity.definition().unwrap_or(entity.latest()).parameters();
            let readable = parameters.iter().map(|it| Some(it.ty())).collect();
            let id = this.add(
                super::function(entity, text, original, types),
                entity.definition(),
                readable,
            );
            this.nameable.extend(entity.is_at_file_scope.then_some(id));
        }
        for entity in &variables {
            this.globals.push(super::global(entity, text, types));
            this.global_definitions.push(entity.definition());
        }
        this
    }

    pub fn add(
        &mut self,
        function: Function,
        definition: Option<Cursor<'a>>,
        readable: Vec<Option<Type<'a>>>,
    ) -> FunctionId {
        self.definitions.push(definition);
        self.readable.push(readable);
        self.functions.push(function)
    }
}
