//! The arguments, objects and exceptions of calls in C++.

use chaski_model::case::{Call, Pointer};
use chaski_model::cxx::{Callable, Exception, Passing, Syntax, Thrown, operand, plain_name};
use chaski_model::test::Root;
use chaski_model::types::{TypeId, TypeKind};
use chaski_model::unit::FunctionId;

use super::body::Body;
use super::words::words;
use super::{Printed, Scope, Unprintable, text};

impl Scope<'_> {
    pub(super) fn is_of_fake(&self, function: FunctionId) -> bool {
        self.unit.cxx.as_ref().is_some_and(|cxx| cxx.is_of_fake(function))
    }

    pub(super) fn as_operand(&self, expression: &str) -> String {
        if self.is_cxx() { operand(expression) } else { expression.to_owned() }
    }

    /// The last word of the name of the record that a pointer type of C++ points to.
    pub(super) fn name_for_object(&self, pointer: TypeId) -> Option<String> {
        let target = self
            .types
            .pointee(pointer)
            .filter(|it| self.is_cxx() && self.types.record(*it).is_some())?;
        let name = plain_name(self.types[target].name.as_ref()?);
        let name = name.rsplit("::").next()?;
        // An abbreviation in capitals ends where the next word starts.
        let capitals = name.bytes().take_while(u8::is_ascii_uppercase).count();
        words(&name[if capitals < name.len() { capitals.saturating_sub(1) } else { 0 }..]).pop()
    }

    pub(super) fn exception_of(&self, thrown: &Thrown) -> Option<&Exception> {
        Some(&self.unit.cxx.as_ref()?.exceptions[thrown.exception?])
    }

    pub(super) fn check_of_throw(&self, call: &str, thrown: &Thrown) -> String {
        match (self.exception_of(thrown), &thrown.message) {
            (None, _) => self.helper("CHECK_THROWS_ANY", &[call]),
            (Some(exception), None) => self.helper("CHECK_THROWS", &[call, &exception.spelling]),
            (Some(exception), Some(message)) => self
                .helper("CHECK_THROWS_WITH", &[call, &exception.spelling, &text::string(message)]),
        }
    }

    /// A scalar with its very type, which chooses among overloads.
    pub(super) fn exactly(&self, ty: TypeId, literal: String) -> String {
        let (declared, is_small) = (&self.types[ty], literal.parse::<i32>().is_ok());
        let is_exact = match declared.kind {
            TypeKind::Int { signed: true } if declared.name.as_deref() == Some("int") => {
                is_small || literal.starts_with("INT_")
            }
            TypeKind::Int { .. }
                if is_small && declared.name.as_deref() == Some("unsigned int") =>
            {
                return literal + "u";
            }
            TypeKind::Int { .. } => false,
            TypeKind::Float { bits } => literal.contains('.') && matches!(bits, 32 | 64),
            TypeKind::Pointer(_) => literal != self.null(),
            _ => true,
        };
        if is_exact {
            literal
        } else {
            format!("static_cast<{}>({literal})", self.declare_mutable(ty, ""))
        }
    }

    /// Whether another function is called alike, and has a parameter here that `suits`.
    fn has_rival(
        &self,
        function: FunctionId,
        position: usize,
        suits: impl Fn(TypeId) -> bool,
    ) -> bool {
        let Some((cxx, own)) = self.unit.cxx.as_ref().zip(self.unit.callable(function)) else {
            return false;
        };
        let parameters = |id: FunctionId| &self.unit.functions[id].parameters;
        let mut rivals = cxx.callables.iter().filter(|(id, it)| {
            it.syntax == own.syntax && parameters(**id).len() == own.passing.len()
        });
        own.is_overloaded
            && rivals.any(|(id, _)| {
                let ty = parameters(*id)[position].ty;
                ty != parameters(function)[position].ty && suits(ty)
            })
    }
}

impl Body<'_> {
    fn callable(&self, function: FunctionId) -> Printed<&Callable> {
        self.scope
            .unit
            .callable(function)
            .ok_or_else(|| Unprintable::new("it calls what no test can"))
    }

    fn holding(&self, call: u32) -> Printed<(&str, Passing)> {
        Ok((
            self.result(call)?.0,
            self.callable(self.test.case.calls[call as usize].function)?.result,
        ))
    }

    fn object_from(&self, call: u32) -> Printed<String> {
        Ok(match self.holding(call)? {
            (name, Passing::Direct | Passing::Unique) => format!("*{name}"),
            (name, _) => name.to_owned(),
        })
    }

    pub(super) fn address_of_object(&self, call: u32) -> Printed<String> {
        Ok(match self.holding(call)? {
            (name, Passing::Direct) => name.to_owned(),
            (name, Passing::Unique) => format!("{name}.get()"),
            (name, _) => format!("&{name}"),
        })
    }

    /// What an earlier call gave, as the argument in this position.
    fn object_argument(
        &self,
        giver: u32,
        function: FunctionId,
        position: usize,
    ) -> Printed<String> {
        let (scope, callable) = (self.scope, self.callable(function)?);
        let (given, wanted) =
            (self.result(giver)?.1, scope.unit.functions[function].parameters[position].ty);
        let target = |pointer| scope.types.pointee(pointer).unwrap_or(pointer);
        let fits = |other: TypeId| {
            let classes = scope.unit.class_behind(given).zip(scope.unit.class_behind(other));
            classes
                .zip(scope.unit.cxx.as_ref())
                .is_some_and(|((own, other), cxx)| cxx.converts(own, other))
        };
        let differs = scope.unit.class_behind(given) != scope.unit.class_behind(wanted)
            || scope.types[target(given)].is_const != scope.types[target(wanted)].is_const;
        let is_object = position == 0 && matches!(callable.syntax, Syntax::Method(_));
        let is_ambiguous = position == 0 && callable.is_object_ambiguous
            || !is_object && scope.has_rival(function, position, fits);
        let cast = |mark: &str, expression: String| match differs && is_ambiguous {
            true => format!("static_cast<{}>({expression})", scope.declare(target(wanted), mark)),
            false => expression,
        };
        Ok(match callable.passing[position] {
            Passing::Direct => cast("*", self.address_of_object(giver)?),
            Passing::Reference | Passing::Value => cast("&", self.object_from(giver)?),
            Passing::Moved => format!("std::move({})", cast("&", self.object_from(giver)?)),
            Passing::Unique => format!("std::move({})", self.holding(giver)?.0),
        })
    }

    pub(super) fn argument_in_cxx(&mut self, call: &Call, position: usize) -> Printed<String> {
        let (scope, id) = (self.scope, call.arguments[position]);
        let (ty, callable) = (
            scope.unit.functions[call.function].parameters[position].ty,
            self.callable(call.function)?,
        );
        let (passing, is_overloaded) = (callable.passing[position], callable.is_overloaded);
        if let (Some(_), Some(Pointer::Result { call: giver })) =
            (scope.unit.class_behind(ty), self.object(id).pointer_at(0))
        {
            return self.object_argument(giver, call.function, position);
        } else if scope.unit.mirror(ty).is_some() {
            let literal = self.literal_in(id)?;
            return Ok(match is_overloaded {
                true if scope.types[ty].is_const
                    && scope.has_rival(call.function, position, |other| {
                        scope.types.same(other, ty)
                    }) =>
                {
                    format!(
                        "static_cast<{}>({})",
                        scope.declare(ty, "&"),
                        scope.literal(ty, &literal)
                    )
                }
                true => scope.literal(ty, &literal),
                false => scope.short_literal(ty, &literal),
            });
        }
        let text = self.argument(id, Some(ty))?;
        Ok(match passing {
            Passing::Reference => text
                .strip_prefix('&')
                .filter(|it| !it.contains(" + "))
                .map_or_else(|| format!("*{}", operand(&text)), str::to_owned),
            Passing::Direct if is_overloaded => scope.exactly(ty, text),
            _ => text,
        })
    }

    pub(super) fn observation(&self, call: u32, observer: FunctionId) -> Printed<String> {
        Ok(self.callable(observer)?.syntax.spell(&[self.object_argument(call, observer, 0)?]))
    }

    /// Declares what a call gives, and tells so, if that is an object which needs a name.
    pub(super) fn keep_object(&mut self, position: u32, arguments: &[String], call: &str) -> bool {
        let (scope, function) = (self.scope, self.test.case.calls[position as usize].function);
        let pointer = scope.unit.functions[function].result;
        let Some((callable, class)) = scope
            .unit
            .callable(function)
            .zip(scope.unit.class_behind(pointer).and(scope.types.pointee(pointer)))
        else {
            return false;
        };
        let is_new = matches!(callable.syntax, Syntax::Constructor(_));
        let is_used = self.reach.results.contains_key(&position)
            || self
                .checks()
                .any(|it| matches!(it.place.root, Root::Observed { call, .. } if call == position));
        let is_checked = self.checks().any(|it| it.place.root == Root::Result(position));
        if !is_used && !is_new && !callable.result.owns_result() {
            return false;
        }
        let name = self.names.local(scope, &scope.name_for_object(pointer).unwrap_or_default());
        let declared = |mark: &str| scope.declare(class, &format!("{mark}{name}"));
        self.statements.push(match (callable.result, is_new) {
            (Passing::Value, true) if arguments.is_empty() => format!("{}{{}}", declared("")),
            (Passing::Value, true) => text::call(&declared(""), arguments),
            (Passing::Unique, true) => {
                format!("std::unique_ptr<{}> {name}(new {call})", scope.declare(class, ""))
            }
            (Passing::Unique, false) => text::initialised(&format!("auto {name}"), call),
            (Passing::Direct, true) => text::initialised(&declared("*"), &format!("new {call}")),
            (Passing::Direct, false) => text::initialised(&declared("*"), call),
            (Passing::Reference, _) => text::initialised(&declared("&"), call),
            _ => text::initialised(&declared(""), call),
        });
        self.statements.extend((!is_used && !is_checked).then(|| format!("(void){name}")));
        self.results.insert(position, name);
        true
    }
}
