//! What a user can change. Each is offered only if it is valid and not yet in force.
//!
//! Names are C's, so they hold nothing that a glob or a quoted TOML key would take for syntax.

use chaski_exec::input::Span;
use chaski_ir::{DataId, FuncId};
use chaski_model::diagnosis::Remedy;
use chaski_model::hints::Member;
use chaski_model::types::{Home, RecordId, TypeId, TypeKind};

use super::Scene;
use super::memory::Root;
use crate::catalogue::{handle_type, holder_type};
use crate::{Budget, Engine};

/// More budget is this many times as much, and at least the default time or its worth in steps.
const GROWTH: u64 = 10;
const LEAST_SECONDS: u64 = 60;
const LEAST_STEPS: u64 = 5_000_000;

/// A buffer of so many elements holds a square matrix of this side, or as many items of this size.
const ROOMY_COUNT: u32 = 1024;
const ROOMY_LENGTH: u32 = 32;

fn option(text: impl Into<String>, words: [&str; 2]) -> Remedy {
    Remedy { text: text.into(), options: words.map(str::to_owned).into(), ..Remedy::default() }
}

fn setting(text: String, toml: String) -> Remedy {
    Remedy { text, toml, ..Remedy::default() }
}

/// What the user has to carry out.
pub(super) fn advice(text: String) -> Remedy {
    Remedy { text, ..Remedy::default() }
}

fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_bare { name.to_owned() } else { format!("\"{name}\"") }
}

impl Scene<'_> {
    pub(super) fn stub(&self, id: FuncId) -> Option<Remedy> {
        let function =
            self.declared(id).filter(|it| it.home != Home::SystemHeader && it.name != "main")?;
        let hints = &self.program.unit().hints;
        let declaration = self.program.declaration(id)?;
        // What -f names cannot be a stub, and -f is in force unless every external function is an entry.
        let mut external = self
            .program
            .unit()
            .functions
            .iter_enumerated()
            .filter(|(_, it)| it.is_defined && it.home == Home::Source);
        let is_chosen = self.catalogue.is_entry(declaration)
            && external.any(|(id, it)| it.is_static == self.catalogue.is_entry(id));
        let is_needed = is_chosen
            || self.settings.entries == [declaration]
            || hints
                .set_up
                .iter()
                .chain(hints.factories.values().flatten())
                .any(|it| *it == declaration);
        let name = &function.name;
        let text = format!(
            "Stub `{name}`, so that each test chooses its result. Tests then no longer run its code"
        );
        (!is_needed).then(|| option(text, ["--stub", name]))
    }

    /// Which file defines it is for whoever knows the project to find.
    pub(super) fn link(&self, stub: FuncId) -> Option<Remedy> {
        let name = &self.declared(stub).filter(|it| it.home != Home::SystemHeader)?.name;
        if self.function(stub).is_seam() {
            return Some(advice(format!(
                "Run the real `{name}`: take it out of --stub, or of `stub` in chaski.toml"
            )));
        }
        let text = format!("Run the real `{name}`: name the file that defines it with --link");
        Some(Remedy { text, needs_definition: Some(name.clone()), ..Remedy::default() })
    }

    /// A file of stubs cannot replace what --stub has replaced.
    pub(super) fn own_stub(&self, stub: FuncId, that: &str) -> Option<Remedy> {
        let name = self.name(stub);
        let text = format!(
            "Write your own `{name}` that {that}, and list its file under `stubs` in chaski.toml"
        );
        (!self.function(stub).is_seam()).then(|| advice(text))
    }

    pub(super) fn move_to_file_scope(&self, data: DataId) -> Option<Remedy> {
        let text =
            format!("Move {} to file scope, where a test can set it", self.spell_static(data));
        self.global(data).is_none().then(|| advice(text))
    }

    pub(super) fn allow_white_box(&self) -> Option<Remedy> {
        self.settings.public_only.then(|| Remedy {
            text: "Leave out --public-only, or `public-only` in chaski.toml. Tests may then set private state, and break when it changes".to_owned(),
            drop_options: vec!["--public-only".to_owned()],
            drop_keys: vec!["project.public-only".to_owned()],
            ..Remedy::default()
        })
    }

    pub(super) fn focus(&self, id: FuncId) -> Option<Remedy> {
        let function = self.program.declaration(id).filter(|it| self.program.can_enter(*it))?;
        let is_allowed = !self.settings.public_only || self.program.shapes().is_public(function);
        let has_rivals = self.search.effort.keys().filter(|it| **it != function).count() > 2;
        let is_news = has_rivals || !self.search.reachable.contains(&function);
        let name = self.name(id);
        let text =
            format!("Spend the budget on `{name}` alone. The results for other functions are kept");
        (is_allowed && is_news && self.settings.entries != [function])
            .then(|| option(text, ["-f", name]))
    }

    /// A function that has had a small share of the work gains more from having it all.
    pub(super) fn more_search(&self, id: FuncId) -> Vec<Remedy> {
        let text = "Search this file for longer; `gen` goes on from where it stopped";
        let longer = match self.settings.budget {
            Budget::Time(time) => {
                let seconds =
                    (time.as_secs_f64().round() as u64).saturating_mul(GROWTH).max(LEAST_SECONDS);
                option(text, ["--time", &seconds.to_string()])
            }
            Budget::Steps(steps) => option(
                text,
                ["--steps", &steps.saturating_mul(GROWTH).max(LEAST_STEPS).to_string()],
            ),
        };
        let longer = Remedy { drop_options: vec![longer.options[0].clone()], ..longer };
        let own = self.program.declaration(id).and_then(|it| self.search.effort.get(&it)).copied();
        let total: u64 = self.search.effort.values().sum();
        let mut remedies = Vec::from_iter(self.focus(id));
        let is_focus_better = total >= LEAST_STEPS && own.unwrap_or(0) < total / GROWTH;
        remedies.insert(if is_focus_better { remedies.len() } else { 0 }, longer);
        remedies
    }

    pub(super) fn missing_tools(&self) -> Vec<Remedy> {
        let replacing =
            |remedy: Remedy| Remedy { drop_options: vec![remedy.options[0].clone()], ..remedy };
        let lacks = |engine| !self.settings.engines.contains(&engine);
        let engines = [Engine::Prove, Engine::Fuzz, Engine::Concolic, Engine::Constraint]
            .into_iter()
            .any(lacks);
        let engines = engines.then(|| {
            option("Use all the engines", ["--engines", "prove,fuzz,concolic,constraint"])
        });
        let solver = self.settings.solver.is_none().then(|| {
            option("Use an SMT solver; `chaski doctor` says how to install one", ["--solver", "z3"])
        });
        engines.into_iter().chain(solver).map(replacing).collect()
    }

    /// A guess about the size of a buffer, and how to correct it. The buffer or its length
    /// must be among the `involved` parameters.
    pub(super) fn larger_buffer(&self, id: FuncId, involved: &[usize]) -> Option<(String, Remedy)> {
        let (unit, function) = (self.program.unit(), self.program.declaration(id)?);
        let (roles, declared) =
            (self.program.shapes().parameter_roles(function), &unit.functions[function]);
        let pairs = Vec::from_iter(roles.iter().enumerate().filter_map(|(position, role)| {
            let Span::Paired(length) = role.span else { return None };
            let is_guess = declared.parameters[position].extent.is_none()
                && unit
                    .hints
                    .pointers
                    .get(&Member::Parameter(function, position))
                    .is_none_or(|it| it.reach.is_none());
            is_guess.then_some((position, position.checked_add_signed(length.distance as isize)?))
        }));
        let is_involved =
            |it: &&(usize, usize)| involved.contains(&it.0) || involved.contains(&it.1);
        let &(buffer, length) = pairs.iter().find(is_involved)?;
        let name = |position: usize| declared.parameters[position].name.as_str();
        let mut toml = format!("[functions.{}]\n", key(&declared.name));
        for (other, _) in pairs.iter().filter(|it| it.1 == length) {
            toml += &format!("parameters.{}.count = {ROOMY_COUNT}\n", key(name(*other)));
        }
        toml += &format!("parameters.{}.max = {ROOMY_LENGTH}\n", key(name(length)));
        let (buffer, length) = (name(buffer), name(length));
        let text = format!(
            "If `{buffer}` holds more than `{length}` elements, give it room and bound `{length}`. If not, the overrun is a fault of the code"
        );
        Some((
            format!("chaski guessed that `{buffer}` holds `{length}` elements"),
            setting(text, toml),
        ))
    }

    fn named_record(&self, ty: TypeId) -> Option<(RecordId, &str)> {
        let ty = &self.program.unit().types[ty];
        let TypeKind::Record(record) = ty.kind else { return None };
        Some((record, ty.name.as_deref()?))
    }

    pub(super) fn factories(&self, ty: TypeId) -> Option<Remedy> {
        let (unit, (record, name)) = (self.program.unit(), self.named_record(ty)?);
        let makers =
            self.catalogue.handlers(record).iter().map(|it| &unit.functions[*it]).filter(|it| {
                let parameters = || it.parameters.iter().map(|parameter| parameter.ty);
                (handle_type(&unit.types, it.result) == Some(record)
                    || parameters().any(|ty| holder_type(&unit.types, ty) == Some(record)))
                    && parameters().all(|ty| handle_type(&unit.types, ty) != Some(record))
            });
        let makers = Vec::from_iter(makers.map(|it| format!("\"{}\"", it.name)));
        (!makers.is_empty() && !unit.hints.factories.contains_key(&record)).then(|| {
            let text = format!(
                "Take each `{name}` from the functions that make one. No test then fills one in"
            );
            setting(text, format!("[types.{}]\nfactories = [{}]\n", key(name), makers.join(", ")))
        })
    }

    pub(super) fn drop_factories(&self, ty: TypeId) -> Option<Remedy> {
        let (record, name) = self.named_record(ty)?;
        self.program.unit().hints.factories.contains_key(&record).then(|| Remedy {
            text: format!("Take the `factories` of `{name}` out of chaski.toml. Tests may then fill in one that no caller has"),
            drop_keys: vec![format!("types.{}.factories", key(name))],
            ..Remedy::default()
        })
    }

    fn pointees(&self, id: FuncId) -> impl Iterator<Item = TypeId> {
        let parameters = self.declared(id).into_iter().flat_map(|it| &it.parameters);
        parameters.filter_map(|it| self.program.unit().types.pointee(it.ty))
    }

    pub(super) fn factories_for_parameters(&self, id: FuncId) -> Option<Remedy> {
        self.pointees(id).find_map(|ty| self.factories(ty))
    }

    pub(super) fn drop_factories_of_parameters(&self, id: FuncId) -> Option<Remedy> {
        self.pointees(id).find_map(|ty| self.drop_factories(ty))
    }

    pub(super) fn set_up(&self, data: DataId) -> Option<Remedy> {
        let (unit, in_force) = (self.program.unit(), &self.program.unit().hints.set_up);
        let mut writers =
            self.writers_of(data).into_iter().filter_map(|it| self.program.declaration(it));
        let function = writers.find(|it| {
            unit.functions[*it].parameters.is_empty()
                && self.catalogue.is_initialiser(*it)
                && self.program.can_enter(*it)
                && !in_force.contains(it)
        })?;
        let names = Vec::from_iter(
            in_force
                .iter()
                .chain([&function])
                .map(|it| format!("\"{}\"", unit.functions[*it].name)),
        );
        let text = format!("Call `{}` at the start of every test", unit.functions[function].name);
        Some(setting(text, format!("[project]\nset-up = [{}]\n", names.join(", "))))
    }

    pub(super) fn points_to_for_parameters(&self, id: FuncId) -> Option<Remedy> {
        self.points_to((0..self.function(id).parameters().len()).map(|position| (id, position)))
    }

    /// For a `void *` that the code casts to a type with a name.
    pub(super) fn points_to(
        &self,
        mut parameters: impl Iterator<Item = (FuncId, usize)>,
    ) -> Option<Remedy> {
        let unit = self.program.unit();
        parameters.find_map(|(id, position)| {
            let (function, parameter) =
                (self.program.declaration(id)?, self.parameter(id, position)?);
            let is_untyped = unit.types[unit.types.pointee(parameter.ty)?].kind == TypeKind::Void
                && self.program.shapes().parameter_roles(function)[position].pointee.is_none();
            let ty = self
                .type_at(id, Root::Parameter(position), 0)
                .filter(|it| is_untyped && unit.types[*it].size > 0)?;
            let (name, ty) = (&parameter.name, unit.types[ty].name.as_ref()?);
            let toml = format!(
                "[functions.{}]\nparameters.{}.points-to = \"{ty}\"\n",
                key(self.name(id)),
                key(name)
            );
            Some(setting(format!("Say that `{name}` points to the type `{ty}`"), toml))
        })
    }
}
