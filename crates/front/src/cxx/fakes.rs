//! Classes that tests define to stand for interfaces. Their methods call stubs.

use std::collections::BTreeSet;

use chaski_model::cxx::{Callable, Fake, Passing, Syntax, identifier};
use chaski_model::types::{Home, TypeId};
use chaski_model::unit::FunctionId;
use clang_sys::*;

use super::classes::{bases, converts};
use super::functions::unnamed_parameter;
use super::{Builder, kinds};
use crate::libclang::{Cursor, Type};
use crate::unit::spelling;

/// One method of a fake.
struct Override {
    stub: FunctionId,
    /// Of the stub.
    declaration: String,
    definition: String,
}

impl<'a> Builder<'a, '_> {
    /// For a class that is abstract, or that has nothing but virtual methods.
    pub(super) fn add_fake(&mut self, class: Type<'a>) -> Option<()> {
        let (is_abstract, own) = (class.declaration().is_abstract(), self.members(class));
        let mut constructors = own.iter().filter(|it| it.kind() == CXCursor_Constructor).peekable();
        let can_start = constructors.peek().is_none()
            || constructors
                .any(|it| it.parameters().is_empty() && !it.is_private() && !it.is_deleted());
        let mut seen = BTreeSet::new();
        let mut methods =
            Vec::from_iter([class].into_iter().chain(bases(class)).flat_map(|it| self.members(it)));
        methods.retain(|it| {
            it.kind() != CXCursor_Destructor
                && it.is_virtual()
                && seen.insert((it.display_name(), it.is_const_method()))
        });
        methods.retain(|it| it.is_pure() || !is_abstract);
        (can_start
            && !methods.is_empty()
            && (is_abstract || class.fields().is_empty() && bases(class).is_empty()))
        .then_some(())?;

        let base = spelling(class);
        let name = self.fresh_name(format!("Fake{}", identifier(&class.declaration().name())));
        let overrides = Option::<Vec<_>>::from_iter(
            methods.into_iter().map(|it| self.override_of(class, &name, it)),
        )?;
        let declarations = String::from_iter(
            overrides.iter().map(|it| format!("extern \"C\" {};\n", it.declaration)),
        );
        let bodies =
            String::from_iter(overrides.iter().map(|it| format!("    {}\n", it.definition)));
        let definition = format!("{declarations}struct {name} final : {base} {{\n{bodies}}};\n");
        self.facade.helpers.push(definition.replace('\n', " "));

        let (record, ty) = self.types.invent_record(name.clone(), Vec::new());
        let bases = Vec::from_iter(
            [class].into_iter().chain(bases(class)).filter(|it| self.is_own_object(*it)),
        );
        let bases = bases.into_iter().map(|it| (self.record_of(it), spelling(it))).collect();
        self.add_class_thunks(record, &name, true, bases);
        self.facade.cxx.classes.entry(record).or_default().fake =
            Some(Fake { definition, stubs: overrides.iter().map(|it| it.stub).collect() });
        self.add_fake_constructors(class, &name, ty);
        Some(())
    }

    fn add_fake_constructors(&mut self, class: Type<'a>, name: &str, ty: TypeId) {
        let is_among = |types: &[Type]| types.iter().any(|it| converts(class, *it));
        let ways = [
            (Passing::Value, true),
            (Passing::Unique, is_among(&self.owned)),
            (Passing::Direct, is_among(&self.deleted)),
        ];
        let (first, pointer) =
            (self.add_implied(class, &format!("{name}::{name}")), self.types.pointer_to(ty));
        let signature = self.types.function_type(pointer, Vec::new());
        let function = &mut self.inventory.functions[first];
        (function.ty, function.result, function.home, function.is_static) =
            (signature, pointer, Home::Header, false);
        for (result, _) in ways.into_iter().filter(|it| it.1) {
            let (id, place) = match result {
                Passing::Value => (
                    first,
                    format!(
                        "::new (__chaski_place{{__chaski_place_variable(sizeof({name}), alignof({name}))}})"
                    ),
                ),
                _ => (self.add_variant(first, result), "new".to_owned()),
            };
            self.facade
                .thunks
                .push((id, format!("*({name} **)__chaski_result = {place} {name}{{}}")));
            let syntax = Syntax::Constructor(name.to_owned());
            self.facade.cxx.callables.insert(
                id,
                Callable {
                    syntax,
                    passing: Vec::new(),
                    result,
                    is_overloaded: false,
                    is_object_ambiguous: false,
                },
            );
        }
    }

    /// The stub gets those arguments that C has types for. It scripts a number, a pointer or a string.
    fn override_of(&mut self, class: Type<'a>, fake: &str, method: Cursor<'a>) -> Option<Override> {
        let (result, text) = (method.ty().result(), self.text);
        let stub = self.fresh_name(format!("{fake}_{}", identifier(&method.name())));
        let (mut all, mut passed, mut parameters) = (Vec::new(), Vec::new(), Vec::new());
        for (at, parameter) in method.parameters().into_iter().enumerate() {
            let ty = parameter.ty();
            let name = Some(parameter.name())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| format!("arg{}", at + 1));
            if kinds::is_plain(ty, text) && !self.is_object(ty.target()) {
                passed.push(declared(ty, &name));
                all.push(declared(ty, &name));
                parameters.push(unnamed_parameter(name, self.types.intern_parameter(ty)));
            } else {
                all.push(spelling(ty));
            }
        }
        let call = format!(
            "{stub}({})",
            Vec::from_iter(parameters.iter().map(|it| it.name.as_str())).join(", ")
        );
        let (answer, answer_name, body) = match () {
            () if kinds::is_plain(result, text) => {
                (self.types.intern(result), spelling(result), format!("return {call};"))
            }
            () if spelling(result) == "std::string" => {
                let character = self.types.character();
                let character = self.types.with_const(character, true);
                (
                    self.types.pointer_to(character),
                    "const char *".into(),
                    format!("const char *answer_ = {call}; return answer_ ? answer_ : \"\";"),
                )
            }
            () if result.is_record() && result.canonical().declaration().is_in_system_header()
                || kinds::is_mirrored(result, text) =>
            {
                (self.types.void(), "void".into(), format!("{call}; return {{}};"))
            }
            () => return None,
        };
        let id = self.add_implied(class, &stub);
        let signature =
            self.types.function_type(answer, parameters.iter().map(|it| it.ty).collect());
        let function = &mut self.inventory.functions[id];
        (function.ty, function.result, function.parameters) = (signature, answer, parameters);
        (function.home, function.is_defined, function.is_static) = (Home::Header, false, false);
        self.facade.cxx.stubbable.insert(id);

        let qualifiers = [
            (method.is_const_method(), "const"),
            (true, method.ty().reference_qualifier()),
            (method.has_exception_specification(), "noexcept"),
            (true, "override"),
        ];
        let qualifiers = Vec::from_iter(
            qualifiers.into_iter().filter(|it| it.0 && !it.1.is_empty()).map(|it| it.1),
        )
        .join(" ");
        let head = format!("{}({})", method.name(), all.join(", "));
        let head = if method.kind() == CXCursor_ConversionFunction {
            head
        } else {
            declared(result, &head)
        };
        Some(Override {
            stub: id,
            declaration: format!(
                "{answer_name}{}{stub}({})",
                if answer_name.ends_with('*') { "" } else { " " },
                passed.join(", ")
            ),
            definition: format!("{head} {qualifiers} {{ {body} }}"),
        })
    }

    fn fresh_name(&mut self, wish: String) -> String {
        let mut names =
            std::iter::once(wish.clone()).chain((2..).map(|number| format!("{wish}{number}")));
        names.find(|name| self.inventory.names.insert(name.clone())).unwrap_or_default()
    }
}

fn declared(ty: Type, name: &str) -> String {
    match spelling(ty) {
        complex if complex.contains(['(', '[']) => format!("__typeof__({complex}) {name}"),
        simple if simple.ends_with(['*', '&']) => simple + name,
        simple => format!("{simple} {name}"),
    }
}
