//! Chooses the classes that tests need, and gives each its ways to be made, converted and observed.

use chaski_model::cxx::{Passing, Syntax};
use chaski_model::types::{RecordId, TypeKind};
use chaski_model::unit::{Function, FunctionId};
use clang_sys::*;

use super::calls::{Binding, Outcome, Request, Slot};
use super::functions::unnamed_parameter;
use super::{Builder, kinds};
use crate::libclang::{Cursor, Type};
use crate::unit::spelling;

/// No more classes are taken from headers.
const MAX_CLASSES: usize = 64;
const MAX_DEPTH: u8 = 8;

/// The public bases of a class, however far up. Those that depend on a template's argument are missed.
pub(super) fn bases(class: Type) -> Vec<Type> {
    let specifiers = kinds::written_members(class)
        .into_iter()
        .filter(|it| it.kind() == CXCursor_CXXBaseSpecifier && it.is_public());
    let direct = specifiers
        .map(|it| it.ty().bare())
        .filter(|it| it.is_record() && !it.declaration().is_templated());
    direct.flat_map(|base| [vec![base], bases(base)].concat()).collect()
}

pub(super) fn converts(class: Type, wanted: Type) -> bool {
    [class]
        .into_iter()
        .chain(bases(class))
        .any(|it| it.bare().identity() == wanted.bare().identity())
}

/// The class that a parameter or a result has to do with.
pub(super) fn class_in(ty: Type) -> Option<Type> {
    let target = ty.target();
    Some(kinds::owned_by(target).map_or(target, Type::bare)).filter(|it| it.is_record())
}

impl<'a> Builder<'a, '_> {
    /// The classes that `functions` belong to or take, and all that it may take to make those.
    pub(super) fn needed_classes(
        &self,
        functions: &[Cursor<'a>],
        free: &[Cursor<'a>],
    ) -> Vec<Type<'a>> {
        let taken = |function: &Cursor<'a>| {
            Vec::from_iter(function.ty().parameters().into_iter().filter_map(class_in))
        };
        let owners = functions
            .iter()
            .filter_map(|it| it.scope())
            .filter(|it| it.is_class())
            .map(|it| it.ty().bare());
        let given = functions.iter().filter_map(|it| class_in(it.ty().result()));
        let mut pending =
            Vec::from_iter(owners.chain(functions.iter().flat_map(taken)).chain(given));
        let (most, mut needed, mut at) = (MAX_CLASSES + pending.len(), Vec::<Type>::new(), 0);
        while let Some(&class) = pending.get(at).filter(|_| needed.len() < most) {
            at += 1;
            if class.declaration().is_in_system_header()
                || needed.iter().any(|it| it.identity() == class.identity())
            {
                continue;
            }
            needed.push(class);
            let gives =
                |it: &&Cursor| class_in(it.ty().result()).is_some_and(|it| converts(it, class));
            let members = self.members(class);
            let constructors = Vec::from_iter(
                members.iter().filter(|it| it.kind() == CXCursor_Constructor && it.is_public()),
            );
            pending.extend(bases(class));
            pending.extend(self.classes.iter().filter(|it| converts(**it, class)));
            pending.extend(
                constructors.iter().copied().chain(free.iter().filter(gives)).flat_map(taken),
            );
            if constructors.is_empty() && self.is_object(class) {
                pending.extend(
                    self.classes.iter().filter(|it| self.members(**it).iter().any(|it| gives(&it))),
                );
            }
        }
        needed
    }

    /// Its functions, with the constructors that it inherits and the known instances of its templates.
    pub(super) fn members(&self, class: Type<'a>) -> Vec<Cursor<'a>> {
        let mut members =
            self.instances.members.get(&class.identity()).cloned().unwrap_or_default();
        for member in kinds::written_members(class).into_iter().filter(|it| !it.is_templated()) {
            match member.kind() {
                CXCursor_UsingDeclaration => {
                    members.extend(member.used().into_iter().filter(|it| {
                        it.kind() == CXCursor_Constructor
                            && !it.is_copy_constructor()
                            && !it.is_move_constructor()
                    }))
                }
                _ => members.extend(member.is_function().then_some(member)),
            }
        }
        let is_its = |it: &&Cursor| {
            it.scope().is_some_and(|it| it.ty().bare().identity() == class.identity())
        };
        members.extend(self.instances.functions.iter().filter(is_its));
        members
    }

    pub(super) fn add_class(&mut self, class: Type<'a>) {
        let is_abstract = class.declaration().is_abstract();
        for member in self.members(class) {
            if !(is_abstract && member.kind() == CXCursor_Constructor) {
                self.add_function(member, Some(class));
            }
        }
        if !self.is_object(class) {
            return;
        }
        let (record, name) = (self.record_of(class), spelling(class));
        let mut constructors = kinds::written_members(class);
        constructors.retain(|it| it.instance_kind() == CXCursor_Constructor);
        // Nothing names the default constructor of an instance.
        let is_unlisted = |it: &Cursor| {
            it.is_templated() && it.is_public() && !it.is_deleted() && it.parameters().is_empty()
        };
        if !is_abstract && (constructors.is_empty() || constructors.iter().any(is_unlisted)) {
            let id = self.add_implied(class, &format!("{name}::{}", class.declaration().name()));
            let (syntax, result) =
                (Syntax::Constructor(name.clone()), Outcome::Made(class, Passing::Value));
            self.add_constructor(
                id,
                class,
                Request {
                    syntax,
                    parameters: Vec::new(),
                    result,
                    is_overloaded: false,
                    is_object_ambiguous: false,
                },
            );
        }
        class
            .fields()
            .into_iter()
            .filter(|it| it.is_public())
            .for_each(|field| self.add_field(class, field));
        let bases = Vec::from_iter(bases(class).into_iter().filter(|it| self.is_own_object(*it)));
        let bases = Vec::from_iter(bases.into_iter().map(|it| (self.record_of(it), spelling(it))));
        self.add_class_thunks(record, &name, can_destroy(class), bases);
    }

    /// The file that defines a class's first virtual function which is not inline has its description.
    pub(super) fn note_foreign_description(&mut self, class: Type<'a>) {
        let key = kinds::written_members(class)
            .into_iter()
            .find(|it| it.is_virtual() && !it.is_pure() && !it.is_inline());
        let name = spelling(class);
        let parts = Vec::from_iter(name.split("::"));
        if key.is_some_and(|it| it.definition().is_none())
            && parts.iter().all(|it| crate::tokens::is_identifier(it.as_bytes()))
        {
            let mangled = String::from_iter(parts.iter().map(|it| format!("{}{it}", it.len())));
            let symbol = if parts.len() == 1 {
                format!("_ZTI{mangled}")
            } else {
                format!("_ZTIN{mangled}E")
            };
            let record = self.record_of(class);
            self.facade.cxx.classes.entry(record).or_default().foreign_description = Some(symbol);
        }
    }

    pub(super) fn add_class_thunks(
        &mut self,
        record: RecordId,
        name: &str,
        can_destroy: bool,
        bases: Vec<(RecordId, String)>,
    ) {
        let mut thunk = |job: String, result: &str, body: String| {
            let symbol = format!("__chaski_{job}_{}", record.raw());
            let code = format!("{result} {symbol}(void *p) {{ using T = {name}; {body} }}");
            self.facade.class_thunks.push((symbol.clone(), code));
            symbol
        };
        let destroy = can_destroy
            .then(|| thunk("destroy".into(), "void", "static_cast<T *>(p)->~T();".into()));
        let delete = can_destroy
            .then(|| thunk("delete".into(), "void", "delete static_cast<T *>(p);".into()));
        let bases = std::collections::BTreeMap::from_iter(bases).into_iter();
        let upcasts = bases.map(|(base, name)| {
            (
                base,
                thunk(
                    format!("as_{}", base.raw()),
                    "void *",
                    format!("return static_cast<{name} *>(static_cast<T *>(p));"),
                ),
            )
        });
        let upcasts = upcasts.collect();
        let class = self.facade.cxx.classes.entry(record).or_default();
        (class.destroy, class.delete, class.upcasts) = (destroy, delete, upcasts);
    }

    /// An object goes in a variable. Where the code may take it over, others come from `new`.
    pub(super) fn add_constructor(
        &mut self,
        id: FunctionId,
        class: Type<'a>,
        request: Request<'a>,
    ) {
        let is_among = |types: &[Type]| types.iter().any(|it| converts(class, *it));
        let ways = [
            (Passing::Value, can_destroy(class)),
            (Passing::Unique, can_destroy(class) && is_among(&self.owned)),
            (Passing::Direct, !can_destroy(class) || is_among(&self.deleted)),
        ];
        for (at, (passing, _)) in ways.into_iter().filter(|it| it.1).enumerate() {
            let id = if at == 0 { id } else { self.add_variant(id, passing) };
            let (syntax, parameters) = (request.syntax.clone(), request.parameters.clone());
            self.make_callable(
                id,
                Request { syntax, parameters, result: Outcome::Made(class, passing), ..request },
            );
        }
    }

    pub(super) fn add_variant(&mut self, id: FunctionId, passing: Passing) -> FunctionId {
        let function = self.inventory.functions[id].clone();
        let name = format!(
            "{} [{}]",
            function.name,
            if passing == Passing::Unique { "unique" } else { "new" }
        );
        // Without a symbol, its thunk counts as its body.
        self.inventory.add(Function { symbol: name.clone(), name, ..function }, None, Vec::new())
    }

    /// A function that the source does not have.
    pub(super) fn add_implied(&mut self, class: Type<'a>, name: &str) -> FunctionId {
        let (declaration, result) =
            (class.declaration().definition().unwrap_or(class.declaration()), self.types.void());
        let function = Function {
            name: name.to_owned(),
            symbol: name.to_owned(),
            ty: self.types.function_type(result, Vec::new()),
            result,
            parameters: Vec::new(),
            variadic: false,
            is_static: matches!(
                declaration.linkage(),
                CXLinkage_Internal | CXLinkage_UniqueExternal
            ),
            is_inline_only: false,
            is_defined: true,
            never_returns: false,
            home: self.text.home(declaration),
            location: self.original.line_only(self.text.line_number(declaration.spot().offset())),
            thunk: None,
            constants: Vec::new(),
        };
        self.inventory.add(function, None, Vec::new())
    }

    fn add_field(&mut self, class: Type<'a>, field: Cursor<'a>) {
        let (ty, name) = (field.ty(), field.name());
        let is_value = kinds::is_number(ty) || kinds::is_mirrored(ty, self.text);
        let mut add = |suffix: &str, syntax: Syntax, is_const, value: Option<Slot<'a>>, result| {
            let id = self.add_implied(class, &format!("{}::{name}{suffix}", spelling(class)));
            let object =
                self.object_parameter(Slot { ty: class, is_const, binding: Binding::Object });
            let value = value.map(|slot| (slot, unnamed_parameter(name.clone(), object.1.ty)));
            let parameters = [object].into_iter().chain(value).collect();
            self.make_callable(
                id,
                Request {
                    syntax,
                    parameters,
                    result,
                    is_overloaded: false,
                    is_object_ambiguous: false,
                },
            );
        };
        if is_value {
            add(
                "",
                Syntax::Read(name.clone()),
                true,
                None,
                Outcome::Of(Slot { ty, is_const: true, binding: Binding::Lvalue }),
            );
        }
        if (is_value || ty.canonical().kind() == CXType_Pointer) && !ty.is_const() {
            add("=", Syntax::Write(name.clone()), false, Some(Slot::of(ty)), Outcome::Nothing);
        }
    }

    pub(super) fn record_of(&mut self, class: Type<'a>) -> RecordId {
        let ty = self.types.intern(class);
        match self.types.so_far()[ty].kind {
            TypeKind::Record(record) => record,
            _ => unreachable!("a class is a record"),
        }
    }

    /// A guess. If it is wrong the thunk does not compile, and is left out.
    pub(super) fn can_copy(&self, class: Type, depth: u8) -> bool {
        let members = kinds::written_members(class);
        if let Some(copier) = members.iter().find(|it| it.is_copy_constructor()) {
            return copier.is_public() && !copier.is_deleted();
        }
        let is_copied = |ty: Type| match ty.is_record() {
            true if spelling(ty).contains("std::unique_ptr<") => false,
            true => {
                depth > MAX_DEPTH
                    || ty.canonical().declaration().is_in_system_header()
                    || self.can_copy(ty, depth + 1)
            }
            false => true,
        };
        !members.iter().any(|it| it.is_move_constructor())
            && class
                .canonical()
                .fields()
                .iter()
                .map(|it| it.ty())
                .chain(bases(class))
                .all(is_copied)
    }

    /// Whether the name of a method may find another, on an object that is derived or not const.
    pub(super) fn is_hidden(&self, method: Cursor<'a>, class: Type<'a>) -> bool {
        let name = method.name();
        let namesakes = |class: Type<'a>| {
            Vec::from_iter(kinds::written_members(class).into_iter().filter(|it| it.name() == name))
        };
        let overrides = |found: &[Cursor]| matches!(found, [only] if only.is_public() && only.is_virtual() && only.ty().canonical().identity() == method.ty().canonical().identity());
        let mut derived = self
            .classes
            .iter()
            .filter(|it| it.identity() != class.identity() && converts(**it, class));
        method.is_const_method() && namesakes(class).iter().any(|it| !it.is_const_method())
            || derived.any(|other| {
                let found = namesakes(*other);
                let is_shared = bases(*other).into_iter().any(|it| {
                    !converts(it, class) && !converts(class, it) && !namesakes(it).is_empty()
                });
                !overrides(&found) && (is_shared || !found.is_empty())
            })
    }

    /// Every class that a type mentions is one, even if no test can make it.
    pub(super) fn finish_classes(&mut self) {
        let (cxx, types) = (&mut self.facade.cxx, self.types.so_far());
        self.types.classes.iter().for_each(|record| _ = cxx.classes.entry(*record).or_default());
        for (&id, callable) in &cxx.callables.clone() {
            let function = &self.inventory.functions[id];
            let ([object], Syntax::Method(_) | Syntax::Read(_) | Syntax::Conversion(_)) =
                (&function.parameters[..], &callable.syntax)
            else {
                continue;
            };
            let is_text = types
                .pointee(function.result)
                .is_some_and(|it| matches!(types[it].kind, TypeKind::Char { .. }));
            let is_number = types.signedness(function.result).is_some()
                || matches!(types[function.result].kind, TypeKind::Float { .. });
            let is_const = types.pointee(object.ty).is_some_and(|it| types[it].is_const);
            if is_const
                && (is_text || is_number || cxx.mirror(types, function.result).is_some())
                && let Some(class) = cxx.class_behind(types, object.ty)
            {
                cxx.classes.entry(class).or_default().observers.push(id);
            }
        }
    }
}

fn can_destroy(class: Type) -> bool {
    kinds::written_members(class)
        .iter()
        .filter(|it| it.kind() == CXCursor_Destructor)
        .all(|it| it.is_public() && !it.is_deleted())
}
