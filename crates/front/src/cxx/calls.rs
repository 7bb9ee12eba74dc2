//! How a test calls a function: its façade in C's terms, and the thunk that makes the real call.

use chaski_model::cxx::{Callable, Passing, Syntax};
use chaski_model::types::TypeId;
use chaski_model::unit::{Extent, FunctionId, Parameter};
use clang_sys::*;

use super::{Builder, kinds};
use crate::libclang::Type;
use crate::unit::{spelling, without_aliases};

/// A type as a parameter or a result has it.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    /// Without the reference.
    pub ty: Type<'a>,
    pub is_const: bool,
    pub binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Value,
    Lvalue,
    Rvalue,
    /// What a test always has in a variable: the object of a method, and what may be borrowed.
    Object,
}

impl<'a> Slot<'a> {
    pub fn of(ty: Type<'a>) -> Self {
        let binding = match ty.canonical().kind() {
            CXType_LValueReference => Binding::Lvalue,
            CXType_RValueReference => Binding::Rvalue,
            _ => return Self { ty, is_const: false, binding: Binding::Value },
        };
        let ty = without_aliases(ty).pointee();
        Self { ty, is_const: ty.is_const(), binding }
    }
}

pub(super) struct Request<'a> {
    pub syntax: Syntax,
    /// Each with what its declaration says of it.
    pub parameters: Vec<(Slot<'a>, Parameter)>,
    pub result: Outcome<'a>,
    pub is_overloaded: bool,
    pub is_object_ambiguous: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Outcome<'a> {
    Nothing,
    Of(Slot<'a>),
    /// A new object, which goes where a constructor's [`Callable::result`] says.
    Made(Type<'a>, Passing),
}

/// One argument in a thunk.
struct Argument {
    ty: TypeId,
    passing: Passing,
    before: String,
    expression: String,
    after: String,
}

impl<'a> Builder<'a, '_> {
    /// Gives a function its façade and its thunk, or else the reason why it has none.
    pub(super) fn make_callable(&mut self, id: FunctionId, request: Request<'a>) {
        let Request { syntax, parameters, result, is_overloaded, is_object_ambiguous } = request;
        let (mut arguments, mut described, mut readable) = (Vec::new(), Vec::new(), Vec::new());
        let object =
            parameters.first().filter(|it| it.0.binding == Binding::Object).map(|it| it.0.ty);
        let given = match result {
            Outcome::Nothing => None,
            Outcome::Of(Slot { ty, .. }) | Outcome::Made(ty, _) => Some(ty),
        };
        let is_kept = object
            .into_iter()
            .chain(given)
            .any(|it| self.is_own_object(it) && kinds::may_borrow(it, 0));
        for (position, (mut slot, parameter)) in parameters.into_iter().enumerate() {
            if is_kept && slot.binding == Binding::Lvalue {
                slot.binding = Binding::Object;
            }
            let Some(argument) = self.argument(slot, position) else {
                let reason =
                    format!("no test can make the `{}` that it takes", spelling(slot.ty.bare()));
                self.facade.cxx.uncallable.insert(id, reason);
                return;
            };
            let nonnull = parameter.nonnull
                || matches!(argument.passing, Passing::Reference | Passing::Value | Passing::Moved);
            let is_mirror = self.types.so_far().pointee(argument.ty).is_some()
                && kinds::is_mirrored(slot.ty.target(), self.text);
            readable.push(
                (argument.passing == Passing::Direct && kinds::is_plain(slot.ty, self.text))
                    .then(|| slot.ty.canonical()),
            );
            described.push(Parameter {
                ty: argument.ty,
                nonnull,
                extent: if is_mirror { Some(Extent::Fixed(1)) } else { parameter.extent },
                ..parameter
            });
            arguments.push(argument);
        }
        let call = syntax.spell(&Vec::from_iter(arguments.iter().map(|it| it.expression.clone())));
        let (ty, passing, statement) = self.outcome(result, &call);
        let before = String::from_iter(arguments.iter().map(|it| it.before.as_str()));
        let statement =
            statement + &String::from_iter(arguments.iter().map(|it| it.after.as_str()));
        self.facade.thunks.push((
            id,
            match self.has_exceptions() {
                true => {
                    format!("{before} try {{ {statement} }} catch (...) {{ __chaski_classify(); }}")
                }
                false => before + &statement,
            },
        ));
        let signature = self.types.function_type(ty, described.iter().map(|it| it.ty).collect());
        let function = &mut self.inventory.functions[id];
        (function.ty, function.result, function.parameters) = (signature, ty, described);
        self.inventory.readable[id] = readable;
        let passing = Callable {
            syntax,
            passing: arguments.iter().map(|it| it.passing).collect(),
            result: passing,
            is_overloaded,
            is_object_ambiguous,
        };
        self.facade.cxx.callables.insert(id, passing);
    }

    fn argument(
        &mut self,
        Slot { ty, is_const, binding }: Slot<'a>,
        position: usize,
    ) -> Option<Argument> {
        let (text, slot) = (self.text, format!("__chaski_arguments[{position}]"));
        let qualified = |name: &str, is_const| {
            format!("{}__typeof__({name})", if is_const { "const " } else { "" })
        };
        let simple = |ty, passing, expression| {
            Some(Argument { ty, passing, before: String::new(), expression, after: String::new() })
        };
        let is_named = binding == Binding::Object || binding == Binding::Lvalue && !is_const;
        if let Some(class) = kinds::owned_by(ty).filter(|it| self.is_object(*it)) {
            let expression = format!("{}(*({} **){slot})", spelling(ty.bare()), spelling(class));
            let pointer = self.pointer_to(class, class.is_const());
            return simple(pointer, Passing::Unique, expression)
                .filter(|_| matches!(binding, Binding::Value | Binding::Rvalue));
        } else if self.is_object(ty) {
            let passing = match binding {
                Binding::Value if self.can_copy(ty, 0) => Passing::Value,
                Binding::Value | Binding::Rvalue => Passing::Moved,
                Binding::Lvalue | Binding::Object => Passing::Reference,
            };
            let is_const = is_const || passing == Passing::Value;
            let name = qualified(&spelling(ty.bare()), is_const);
            let object = format!("**({name} **){slot}");
            let expression = if passing == Passing::Moved {
                format!("static_cast<{name} &&>({object})")
            } else {
                object
            };
            return simple(self.pointer_to(ty, is_const), passing, expression)
                .filter(|_| !ty.canonical().declaration().is_in_system_header());
        }
        let is_pointer = ty.canonical().kind() == CXType_Pointer && !is_named;
        let (target, is_const) = if is_pointer {
            (ty.canonical().pointee(), ty.canonical().pointee().is_const())
        } else {
            (ty, is_const)
        };
        if kinds::is_mirrored(target, text) {
            let passing = if is_named { Passing::Reference } else { Passing::Direct };
            return Some(self.mirrored_argument(
                target,
                is_const,
                (is_pointer || is_named).then_some(passing),
                position,
            ));
        }
        let is_decayed = binding == Binding::Value && (ty.is_array() || ty.is_function());
        let written = self.types.intern_parameter(ty);
        let name = match ty.canonical() {
            plain if is_decayed && plain.is_array() => {
                format!("{} *", qualified(&spelling(plain.element()), plain.is_const()))
            }
            plain if is_decayed => format!("{} *", qualified(&spelling(plain), false)),
            plain => qualified(&spelling(plain), false),
        };
        match binding {
            _ if !kinds::is_plain(ty, text) && !ty.is_record()
                || ty.is_function() && !is_decayed =>
            {
                None
            }
            _ if is_named || binding == Binding::Lvalue && (ty.is_record() || ty.is_array()) => {
                let name = if is_const && !ty.is_const() { format!("const {name}") } else { name };
                simple(
                    self.pointer_to(ty, is_const),
                    Passing::Reference,
                    format!("**({name} **){slot}"),
                )
            }
            Binding::Rvalue => simple(
                written,
                Passing::Direct,
                format!("static_cast<{name} &&>(*({name} *){slot})"),
            ),
            _ => simple(written, Passing::Direct, format!("*({name} *){slot}")),
        }
    }

    /// `indirect` tells how a pointer to the mirror is passed, if the façade has one. The value then
    /// stays, since the callee may keep its address.
    fn mirrored_argument(
        &mut self,
        ty: Type<'a>,
        is_const: bool,
        indirect: Option<Passing>,
        position: usize,
    ) -> Argument {
        let (value, own, slot) = (
            self.value(ty),
            format!("__chaski_{position}"),
            format!("__chaski_arguments[{position}]"),
        );
        let (name, mirror) = (&value.name, self.types.with_const(value.ty, is_const));
        let qualifier = if is_const { "const " } else { "" };
        let Some(passing) = indirect else {
            let before = format!("{name} {own}{{}}; {}", value.load(&slot, &own));
            let expression = format!(
                "static_cast<{qualifier}{name} {}>({own})",
                if is_const { "&" } else { "&&" }
            );
            return Argument {
                ty: mirror,
                passing: Passing::Direct,
                before,
                expression,
                after: String::new(),
            };
        };
        let (address, object) = (format!("*(char **){slot}"), format!("*{own}"));
        let given =
            if passing == Passing::Direct { format!("if ({address})") } else { String::new() };
        Argument {
            ty: self.types.pointer_to(mirror),
            passing,
            before: format!(
                "{name} *{own} = nullptr; {given} {{ {own} = ::new {name}{{}}; {} }}",
                value.load(&address, &object)
            ),
            expression: format!(
                "{}({qualifier}{name} *){own}",
                if passing == Passing::Direct { "" } else { "*" }
            ),
            after: if is_const {
                String::new()
            } else {
                format!("{given} {}", value.save(&address, &object))
            },
        }
    }

    /// The façade's result, and the statement that makes the call and stores that.
    fn outcome(&mut self, outcome: Outcome<'a>, call: &str) -> (TypeId, Passing, String) {
        // The branch shows the search that an object has been given.
        let store = |pointer: &str| {
            format!(
                "*(const volatile void **)__chaski_result = 0; if (auto *__chaski_object = {pointer}) *(const volatile void **)__chaski_result = __chaski_object;"
            )
        };
        let ignored = (self.types.void(), Passing::Direct, format!("(void)({call});"));
        let (class, is_const, passing) = match outcome {
            Outcome::Nothing => return ignored,
            Outcome::Made(class, Passing::Value) => (class, false, Passing::Value),
            Outcome::Made(class, passing) => {
                return (self.pointer_to(class, false), passing, store(&format!("new {call}")));
            }
            Outcome::Of(Slot { ty, is_const, binding }) => {
                match (kinds::owned_by(ty).filter(|it| self.is_own_object(*it)), binding) {
                    (Some(class), Binding::Value) => {
                        return (
                            self.pointer_to(class, class.is_const()),
                            Passing::Unique,
                            store(&format!("({call}).release()")),
                        );
                    }
                    (_, Binding::Value) if self.is_own_object(ty) => (ty, false, Passing::Value),
                    (_, Binding::Lvalue) if self.is_own_object(ty) => {
                        (ty, is_const, Passing::Reference)
                    }
                    _ if kinds::is_mirrored(ty, self.text)
                        && (binding == Binding::Value || kinds::owned_by(ty).is_none()) =>
                    {
                        let value = self.value(ty);
                        return (value.ty, Passing::Direct, value.save("__chaski_result", call));
                    }
                    _ if !kinds::is_plain(ty, self.text)
                        || ty.is_array()
                        || ty.is_function()
                        || ty.canonical().kind() == CXType_Void =>
                    {
                        return ignored;
                    }
                    _ => {
                        let (id, is_handle) = (
                            self.types.intern(ty),
                            ty.canonical().kind() == CXType_Pointer && self.is_object(ty.target()),
                        );
                        let copy = format!(
                            "auto __chaski_value = {call}; __builtin_memcpy(__chaski_result, __builtin_addressof(__chaski_value), sizeof __chaski_value);"
                        );
                        return (
                            self.types.with_const(id, false),
                            Passing::Direct,
                            if is_handle { store(call) } else { copy },
                        );
                    }
                }
            }
        };
        let name = spelling(class.bare());
        let pointer = match passing {
            Passing::Reference => format!("__builtin_addressof({call})"),
            _ => {
                let place = format!(
                    "::new (__chaski_place{{__chaski_place_variable(sizeof({name}), alignof({name}))}})"
                );
                if matches!(outcome, Outcome::Made(..)) {
                    format!("{place} {call}")
                } else {
                    format!("{place} {name}({call})")
                }
            }
        };
        (self.pointer_to(class, is_const), passing, store(&pointer))
    }

    /// Whether it is of a class that only calls can make.
    pub(super) fn is_object(&self, ty: Type) -> bool {
        kinds::is_class(ty, self.text) && !kinds::is_mirrored(ty, self.text)
    }

    pub(super) fn is_own_object(&self, ty: Type) -> bool {
        self.is_object(ty) && !ty.canonical().declaration().is_in_system_header()
    }

    pub(super) fn pointer_to(&mut self, target: Type<'a>, is_const: bool) -> TypeId {
        let target = self.types.intern(target);
        let target = if is_const || self.types.so_far().record(target).is_some() {
            self.types.with_const(target, is_const)
        } else {
            target
        };
        self.types.pointer_to(target)
    }
}
