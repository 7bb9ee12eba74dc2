//! Expressions for the addresses of a test's variables, with casts only where C needs them.

use chaski_model::case::{ObjectId, Pointer};
use chaski_model::types::{TypeId, TypeKind};

use super::body::Body;
use super::{Printed, Unprintable};

/// How a test refers to an object.
#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub shape: Shape,
    pub element: TypeId,
    pub is_const: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Single,
    Array,
    /// A pointer to one element.
    Boxed,
    /// A pointer to the first of several, or a string literal.
    Row,
}

impl Variable {
    pub fn is_literal(&self) -> bool {
        self.name.starts_with('"')
    }

    pub fn address(&self) -> String {
        if self.shape == Shape::Single { format!("&{}", self.name) } else { self.name.clone() }
    }

    pub fn element(&self, index: u64) -> Lvalue {
        match self.shape {
            Shape::Single if index == 0 => Lvalue::Direct(self.name.clone()),
            Shape::Single => Lvalue::Direct(format!("(&{})[{index}]", self.name)),
            Shape::Boxed if index == 0 => Lvalue::Through(self.name.clone()),
            _ => Lvalue::Direct(format!("{}[{index}]", self.name)),
        }
    }
}

/// An expression that members and elements can be appended to.
#[derive(Clone)]
pub(super) enum Lvalue {
    Direct(String),
    /// What this pointer points to.
    Through(String),
}

impl Lvalue {
    /// An anonymous member adds nothing.
    pub fn field(&self, name: &str) -> Self {
        match self {
            _ if name.is_empty() => self.clone(),
            Self::Direct(whole) => Self::Direct(format!("{whole}.{name}")),
            Self::Through(pointer) => Self::Direct(format!("{pointer}->{name}")),
        }
    }

    pub fn index(&self, index: u64) -> Self {
        Self::Direct(format!("{}[{index}]", self.operand()))
    }

    /// As the operand of a postfix operator.
    pub fn operand(&self) -> String {
        match self {
            Self::Direct(whole) => whole.clone(),
            Self::Through(pointer) => format!("(*{pointer})"),
        }
    }

    pub fn address(&self) -> String {
        match self {
            Self::Direct(whole) => format!("&{whole}"),
            Self::Through(pointer) => pointer.clone(),
        }
    }
}

impl std::fmt::Display for Lvalue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Direct(whole) => out.write_str(whole),
            Self::Through(pointer) => write!(out, "*{pointer}"),
        }
    }
}

impl Body<'_> {
    pub(super) fn variable(&self, object: ObjectId) -> Printed<&Variable> {
        let variable = self.variables.get(&object);
        variable.ok_or_else(|| Unprintable::new("it refers to an object that no call is given"))
    }

    /// `pointer` as an expression that converts to `ty`, or of any type if there is none.
    pub(super) fn pointer(&self, pointer: Pointer, ty: Option<TypeId>) -> Printed<String> {
        let scope = self.scope;
        let wanted = ty.and_then(|ty| scope.types.pointee(ty));
        let (expression, target) = match pointer {
            Pointer::Null => return Ok(scope.null().to_owned()),
            Pointer::Object { object, offset } => return self.inside(object, offset.into(), ty),
            Pointer::Stream(object) => {
                let is_stream = |target: TypeId| scope.types.is_stream(target);
                let handle = self.variable(object)?.name.clone();
                let is_void = |target: TypeId| scope.types[target].kind == TypeKind::Void;
                return Ok(
                    match wanted.is_none_or(|target| is_stream(target) || is_void(target)) {
                        true => handle,
                        false => self.converted(&handle, ty),
                    },
                );
            }
            Pointer::Stored(object) => {
                let holder = self.variable(object)?;
                (holder.element(0).to_string(), scope.types.pointee(holder.element))
            }
            Pointer::Result { call } => {
                let (name, result) = self.result(call)?;
                (
                    self.address_of_object(call).unwrap_or_else(|_| name.to_owned()),
                    scope.types.pointee(result),
                )
            }
            Pointer::Function(function) => {
                let function = &scope.unit.functions[function];
                (function.name.clone(), Some(function.ty))
            }
            Pointer::Callback(script) => {
                let stub = self.stub(script)?;
                (stub.function.clone(), stub.ty)
            }
        };
        Ok(match (target, wanted) {
            (_, None) => expression,
            (Some(target), Some(wanted)) if scope.converts(target, wanted) => expression,
            _ => self.converted(&expression, ty),
        })
    }

    fn converted(&self, operand: &str, ty: Option<TypeId>) -> String {
        let scope = self.scope;
        let operand = if operand.contains(" + ") { &format!("({operand})") } else { operand };
        let Some((ty, target)) = ty.and_then(|ty| Some((ty, scope.types.pointee(ty)?))) else {
            return operand.to_owned();
        };
        let target_type = &scope.types[target];
        match target_type.kind {
            // The step between is what tells compilers that the types differ on purpose.
            TypeKind::Function(_) => scope.cast(ty, &format!("(void (*)(void)){operand}")),
            _ if scope.is_cxx() => scope.cast(ty, operand),
            TypeKind::Array { .. } => format!("(void *){operand}"),
            TypeKind::Record(_) | TypeKind::Enum { .. } if target_type.name.is_none() => {
                format!("(void *){operand}")
            }
            _ => scope.cast(ty, operand),
        }
    }

    /// The address of byte `offset` of an object.
    pub(super) fn inside(
        &self,
        object: ObjectId,
        offset: u64,
        ty: Option<TypeId>,
    ) -> Printed<String> {
        let scope = self.scope;
        let variable = self.variable(object)?;
        let stride = scope.types[variable.element].size.max(1);
        let is_stretched = self.is_stretched(object);
        let (index, inner) =
            if is_stretched { (0, offset) } else { (offset / stride, offset % stride) };
        let whole = match index {
            0 => variable.address(),
            _ => format!("{} + {index}", variable.address()),
        };
        let wanted = ty.and_then(|ty| scope.types.pointee(ty));
        let fits = |wanted: TypeId| {
            let is_array = matches!(scope.types[wanted].kind, TypeKind::Array { .. });
            // What was promised as `const` may have been declared without.
            let is_unqualified = !variable.is_const
                && !variable.is_literal()
                && scope.types.record(wanted).is_some()
                && !scope.types[variable.element].is_volatile;
            (scope.converts(variable.element, wanted)
                || is_unqualified && scope.is_compatible(variable.element, wanted))
                && (!is_array || scope.types[wanted].is_const == variable.is_const)
        };
        if inner == 0 && wanted.is_none_or(fits) {
            return Ok(whole);
        }
        let is_within = offset < self.test.case.objects[object].bytes.len() as u64;
        let member = self.member(variable.element(index), variable.element, inner, wanted);
        let qualifiers = |ty: TypeId| scope.types[ty].is_const || scope.types[ty].is_volatile;
        let bytewise = format!("(char *){} + {offset}", variable.address());
        match member.filter(|_| is_within) {
            Some(member) if !qualifiers(variable.element) => Ok(member),
            Some(member) => Ok(self.converted(&member, ty)),
            None if inner == 0 => Ok(self.converted(&whole, ty)),
            None => Ok(self.converted(&bytewise, ty)),
        }
    }

    /// The address of a part of `whole` that starts at `offset` and has the wanted type.
    fn member(
        &self,
        whole: Lvalue,
        ty: TypeId,
        offset: u64,
        wanted: Option<TypeId>,
    ) -> Option<String> {
        let (scope, types) = (self.scope, self.scope.types);
        let fits = |part: TypeId| wanted.is_none_or(|wanted| scope.converts(part, wanted));
        match types[ty].kind {
            TypeKind::Array { element, .. } => {
                let index = offset.checked_div(types[element].size)?;
                match offset % types[element].size {
                    0 if fits(element) && index == 0 => Some(whole.to_string()),
                    0 if fits(element) => Some(format!("{whole} + {index}")),
                    inner => self.member(whole.index(index), element, inner, wanted),
                }
            }
            TypeKind::Record(record) => types.records[record].fields.iter().find_map(|field| {
                let (start, field_type) = (field.bit_offset / 8, &types[field.ty]);
                let inner = offset.checked_sub(start)?;
                let is_packed = field_type.align > types[ty].align;
                let is_past = inner >= field_type.size && field_type.size > 0;
                let is_array = matches!(field_type.kind, TypeKind::Array { .. });
                let is_qualified = field_type.is_volatile
                    || field_type.is_const && wanted.is_some_and(|wanted| !types[wanted].is_const);
                let part = whole.field(&field.name);
                if is_packed || is_past || field.bit_width.is_some() || is_qualified {
                    None
                } else if inner == 0 && !field.name.is_empty() && !is_array && fits(field.ty) {
                    Some(part.address())
                } else {
                    self.member(part, field.ty, inner, wanted)
                }
            }),
            _ => None,
        }
    }

    /// Whether it is one struct with a flexible array after it.
    pub(super) fn is_stretched(&self, object: ObjectId) -> bool {
        let object = &self.test.case.objects[object];
        object.count == 1 && object.bytes.len() as u64 > self.scope.types[object.element].size
    }
}
