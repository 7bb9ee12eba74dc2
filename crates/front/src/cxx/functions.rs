//! Describes each function of a unit, and says how a call of it is written.

use chaski_model::cxx::{Passing, Syntax};
use chaski_model::types::Home;
use chaski_model::unit::{Function, FunctionId, Parameter};
use clang_sys::*;

use super::calls::{Binding, Outcome, Request, Slot};
use super::{Builder, kinds};
use crate::libclang::{Cursor, Type};
use crate::original::Original;
use crate::preprocessed::Preprocessed;
use crate::tokens;
use crate::unit::{self, Entity, Named, TypeTable, has_attribute, qualified_name, spelling};

/// A function with no parameters and no result. One that has no symbol of its own goes by its name.
pub fn uncalled_function<'a>(
    named: &Named<'a>,
    text: &Preprocessed,
    original: &Original<'a>,
    types: &mut TypeTable<'a>,
) -> Function {
    let &Named { ref name, cursor, is_local, is_templated } = named;
    let written = cursor.pattern().filter(|_| !is_templated && !is_local).unwrap_or(cursor);
    let definition =
        if is_local { Some(cursor) } else { cursor.definition().or(written.definition()) };
    let (main, result) = (definition.unwrap_or(cursor), types.void());
    let symbol = match cursor.kind() {
        _ if is_local || is_templated => None,
        CXCursor_Constructor | CXCursor_Destructor => cursor.base_variant(),
        _ => Some(cursor.mangled_name()),
    };
    let location = original.function(name).and_then(|it| original.name_location(it));
    let home =
        if definition.is_some() { text.home(main) } else { text.home(cursor.first_declaration()) };
    Function {
        name: name.clone(),
        // An assembler label is marked so.
        symbol: symbol.map_or_else(|| name.clone(), |it| it.trim_start_matches('\u{1}').to_owned()),
        ty: types.function_type(result, Vec::new()),
        result,
        parameters: Vec::new(),
        variadic: false,
        is_static: is_local
            || matches!(cursor.linkage(), CXLinkage_Internal | CXLinkage_UniqueExternal),
        is_inline_only: false,
        is_defined: definition.is_some() && home != Home::SystemHeader,
        never_returns: cursor.ty().canonical().spelling().contains("__attribute__((noreturn))")
            || has_attribute(text, cursor, "noreturn"),
        home,
        location: location
            .unwrap_or_else(|| original.line_only(text.line_number(main.spot().offset()))),
        thunk: None,
        constants: Vec::new(),
    }
}

pub(super) fn unnamed_parameter(name: String, ty: chaski_model::types::TypeId) -> Parameter {
    Parameter { name, ty, extent: None, nonnull: false }
}

impl<'a> Builder<'a, '_> {
    pub(super) fn add_definition(&mut self, named: &Named<'a>) {
        let id = self.list(named);
        self.facade.cxx.templated.extend(named.is_templated.then_some(id));
        if !named.is_local {
            self.listed.insert(named.cursor.identity(), id);
        }
    }

    fn list(&mut self, named: &Named<'a>) -> FunctionId {
        let function = uncalled_function(named, self.text, self.original, self.types);
        let is_written =
            |it: &Cursor| it.pattern().is_none() && unit::has_written_body(*it, self.text);
        let definition = if named.is_local {
            Some(named.cursor)
        } else {
            named.cursor.definition().filter(is_written)
        };
        self.inventory.add(function, definition, Vec::new())
    }

    /// Lists a function that is in no template, and makes it callable if it can be. `class` is what
    /// it is a member of, or what has inherited it as a constructor.
    pub(super) fn add_function(&mut self, cursor: Cursor<'a>, class: Option<Type<'a>>) {
        let is_inherited = class
            .zip(cursor.scope())
            .is_some_and(|(class, own)| own.ty().bare().identity() != class.identity());
        if cursor.is_deleted()
            || !self.described.insert((cursor.identity(), class.map(Type::identity)))
        {
            return;
        }
        let mut name = self.names.of(cursor);
        if let Some(class) = class.filter(|_| is_inherited) {
            name = format!("{}::{name}", spelling(class));
        }
        let named = Named { name, cursor, is_local: false, is_templated: false };
        let id = self
            .listed
            .get(&cursor.identity())
            .copied()
            .filter(|_| !is_inherited)
            .unwrap_or_else(|| self.list(&named));
        let (function, ty) = (&self.inventory.functions[id], cursor.ty().canonical());
        let is_free = class.is_none() || cursor.is_static_method();
        if is_free && cursor.pattern().is_none() && kinds::is_plain(ty, self.text) {
            let (home, is_defined) = (function.home, function.is_defined);
            self.describe_as_in_c(id, cursor);
            self.facade.cxx.stubbable.insert(id);
            if home == Home::SystemHeader || home == Home::Source && !is_defined {
                return;
            }
        }
        if ty.is_variadic() {
            self.facade
                .cxx
                .uncallable
                .insert(id, "it takes a variable number of arguments".to_owned());
        } else if cursor.is_public()
            && !cursor.is_in_system_header()
            && let Some(request) = self.request(cursor, class)
        {
            match request.result {
                Outcome::Made(class, _) => self.add_constructor(id, class, request),
                _ => self.make_callable(id, request),
            }
        }
    }

    fn describe_as_in_c(&mut self, id: FunctionId, cursor: Cursor<'a>) {
        let (ty, result, parameters) = (
            self.types.intern(cursor.ty()),
            self.types.intern(cursor.ty().result()),
            self.parameters(cursor),
        );
        let function = &mut self.inventory.functions[id];
        (function.ty, function.result, function.parameters) = (ty, result, parameters);
        function.variadic = cursor.ty().canonical().is_variadic();
    }

    fn parameters(&mut self, cursor: Cursor<'a>) -> Vec<Parameter> {
        let main = cursor.definition().unwrap_or(cursor);
        let entity = Entity {
            name: String::new(),
            declarations: vec![cursor.first_declaration(), main],
            is_at_file_scope: true,
        };
        unit::parameters(&entity, main, self.text, self.types)
    }

    fn request(&mut self, cursor: Cursor<'a>, class: Option<Type<'a>>) -> Option<Request<'a>> {
        let slots = cursor
            .definition()
            .unwrap_or(cursor)
            .parameters()
            .into_iter()
            .map(|it| Slot::of(it.ty()));
        let mut parameters = Vec::from_iter(slots.zip(self.parameters(cursor)));
        let (name, returned) = (cursor.name(), Outcome::Of(Slot::of(cursor.ty().result())));
        let object =
            class.filter(|_| cursor.kind() != CXCursor_Constructor && !cursor.is_static_method());
        if let Some(ty) = object {
            let binding = if cursor.ty().reference_qualifier() == "&&" {
                Binding::Rvalue
            } else {
                Binding::Object
            };
            parameters.insert(
                0,
                self.object_parameter(Slot { ty, is_const: cursor.is_const_method(), binding }),
            );
        }
        let sign = name
            .strip_prefix("operator")
            .filter(|_| !tokens::is_identifier(name.as_bytes()))
            .map(str::trim);
        let (syntax, result) = match (cursor.kind(), sign, parameters.len()) {
            (CXCursor_Destructor, ..) => return None,
            (CXCursor_Constructor, ..) => {
                (Syntax::Constructor(spelling(class?)), Outcome::Made(class?, Passing::Value))
            }
            (CXCursor_ConversionFunction, ..) => {
                (Syntax::Conversion(spelling(cursor.ty().result())), returned)
            }
            (_, Some(sign), _) if sign.starts_with(|it: char| it.is_alphabetic() || it == '"') => {
                return None;
            }
            (_, Some("()"), _) if object.is_some() => (Syntax::Apply, returned),
            (_, Some("[]"), _) if object.is_some() => (Syntax::Subscript, returned),
            (_, Some(sign @ ("++" | "--")), 2) => {
                parameters.pop();
                (Syntax::Postfix(sign.into()), returned)
            }
            (_, Some(sign), 1) if sign != "->" => (Syntax::Prefix(sign.into()), returned),
            (_, Some(sign), 2) if sign != "," => (Syntax::Infix(sign.into()), returned),
            _ if object.is_some() => (Syntax::Method(name.clone()), returned),
            _ => (Syntax::Function(qualified_name(cursor)), returned),
        };
        let is_deduced = cursor.kind() != CXCursor_FunctionDecl
            && cursor.pattern().is_some_and(|it| it.kind() == CXCursor_FunctionTemplate);
        let is_overloaded = sign.is_some() || is_deduced || self.names.is_overloaded(cursor);
        let is_object_ambiguous = object.is_some_and(|class| self.is_hidden(cursor, class));
        Some(Request { syntax, parameters, result, is_overloaded, is_object_ambiguous })
    }

    pub(super) fn object_parameter(&mut self, slot: Slot<'a>) -> (Slot<'a>, Parameter) {
        (slot, unnamed_parameter(String::new(), self.types.void()))
    }
}
