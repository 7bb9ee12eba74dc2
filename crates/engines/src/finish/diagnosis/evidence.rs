//! Facts about a blocker, as sentences.

use chaski_ir::{DataId, FuncId, Kind, Symbol, Ty, Value};
use chaski_model::types::TypeKind;
use chaski_model::unit::GlobalId;

use super::Scene;
use super::memory::Field;
use super::progress::callees;
use super::signs::Signs;
use crate::flow::direct_callee;

/// How many of each kind of thing a sentence names.
const MAX_NAMES: usize = 3;

/// With its thousands apart.
pub fn figure(number: impl Into<u64>) -> String {
    match number.into() {
        number @ ..1000 => number.to_string(),
        number => format!("{},{:03}", figure(number / 1000), number % 1000),
    }
}

impl Scene<'_> {
    pub(super) fn spell(&self, field: &Field) -> String {
        let owner = self.program.unit().types[field.owner].name.as_ref();
        let owner = owner.map(|it| format!(" of `{it}`")).unwrap_or_default();
        let lead = if field.is_target { "the memory behind " } else { "" };
        format!("{lead}the field `{}`{owner}", field.name)
    }

    /// The IR names a function's own variable `function.name`.
    pub(super) fn spell_static(&self, data: DataId) -> String {
        let name = &chaski_ir::mangling::readable(&self.program.module().data[data].name);
        format!(
            "the variable `{}`",
            name.split('.').nth(1).filter(|it| it.parse::<u32>().is_err()).unwrap_or(name)
        )
    }

    pub(super) fn global(&self, data: DataId) -> Option<GlobalId> {
        self.program.unit().globals.indices().find(|it| self.program.storage(*it) == Some(data))
    }

    pub(super) fn dependencies(&self, signs: &Signs) -> Option<String> {
        let types = &self.program.unit().types;
        let parameters = signs.parameters.iter().filter_map(|(id, position)| {
            let parameter = self.parameter(*id, *position)?;
            let pointee = types.pointee(parameter.ty);
            let is_untyped = pointee.is_some_and(|it| types[it].kind == TypeKind::Void);
            let is_told_by_field =
                pointee.is_some_and(|it| types.record(it).is_some()) && !signs.fields.is_empty();
            let kind = if is_untyped { "`void *` parameter" } else { "parameter" };
            (!is_told_by_field).then(|| format!("the {kind} `{}`", parameter.name))
        });
        let mut sources = Vec::from_iter(parameters.take(MAX_NAMES));
        sources.extend(signs.fields.iter().take(MAX_NAMES).map(|it| self.spell(it)));
        sources.extend(signs.statics.iter().take(MAX_NAMES).map(|it| self.spell_static(*it)));
        sources.extend(
            signs
                .stubs
                .iter()
                .take(MAX_NAMES)
                .map(|it| format!("the stub of `{}`", self.name(it.0))),
        );
        let calls =
            signs.library_calls.iter().map(|it| self.name(*it)).filter(|it| !it.starts_with("__"));
        sources.extend(calls.take(MAX_NAMES).map(|it| format!("`{it}`")));
        sources.extend(signs.callback_caller.map(|_| "a call through a pointer".to_owned()));
        sources.extend(signs.has_register.then(|| "a register".to_owned()));
        sources.dedup();
        (!sources.is_empty()).then(|| format!("it is computed from {}", sources.join(", ")))
    }

    /// What the search that bears most on a function has done.
    pub(super) fn work(&self, id: FuncId) -> Option<String> {
        let effort = self.effort(id)?;
        let steps = |entry| {
            format!("{} steps", figure(self.search.effort.get(&entry).copied().unwrap_or(0)))
        };
        let name = &self.program.unit().functions[effort.entry].name;
        let mut text = format!("the search of `{name}` had {}", steps(effort.entry));
        if let Some(own) =
            self.program.declaration(id).filter(|it| *it != effort.entry && self.is_searched(id))
        {
            text += &format!(", and that of `{}` {}", self.name(id), steps(own));
        }
        if effort.is_exhausted {
            text += ", and took every path that it could see";
        }
        if let Some(count) = self.board.cut_off.get(&effort.entry) {
            text += &format!("; runs that were cut off for their length: {}", figure(*count));
        }
        Some(text)
    }

    pub(super) fn shares(&self) -> String {
        let (count, steps) =
            (self.search.effort.len() as u64, self.search.effort.values().sum::<u64>());
        format!(
            "{} steps were spent in all; functions that had some: {}",
            figure(steps),
            figure(count)
        )
    }

    /// A stub that runs have called from a function, or else from one that it calls.
    pub(super) fn stub_before(&self, id: FuncId) -> Option<FuncId> {
        let called = |id: FuncId| {
            let blocks = self
                .function(id)
                .blocks
                .indices()
                .filter(move |it| self.progress.has_reached((id, *it)));
            blocks.flat_map(move |block| callees(self.function(id), block))
        };
        called(id).chain(called(id).flat_map(called)).find(|it| self.program.is_stub(*it))
    }

    /// Each stub that a function hands another function to, alone or in a struct, with that one.
    pub(super) fn callbacks_given_to_stubs(
        &self,
        id: FuncId,
    ) -> impl Iterator<Item = (FuncId, FuncId)> {
        let (function, body) = (self.function(id), self.body(id));
        let as_function = |symbol| match symbol {
            Symbol::Function(callback) => Some(callback),
            Symbol::Data(_) => None,
        };
        let named = move |value: Value| {
            let symbol = function.values[value].constant?.symbol()?;
            as_function(symbol).or_else(|| {
                self.program.module().referents(symbol).into_iter().find_map(as_function)
            })
        };
        let held = move |value: Value| {
            let pointer = Some(value).filter(|it| function.ty(*it) == Ty::Pointer)?;
            self.stored_in(id, self.address(body, pointer).root).find_map(named)
        };
        body.instructions().filter_map(move |(_, instruction)| {
            let Kind::Call { callee, arguments, .. } = &instruction.kind else { return None };
            let stub = direct_callee(function, *callee).filter(|it| self.program.is_stub(*it))?;
            arguments.iter().find_map(|it| named(*it).or_else(|| held(*it))).map(|it| (stub, it))
        })
    }
}
