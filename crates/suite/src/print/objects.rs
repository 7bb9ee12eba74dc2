//! Declares a test's objects, each with exactly its size, and gives values to globals.

use std::collections::{HashMap, HashSet};

use chaski_model::case::{Form, Object, ObjectId, Pointer};
use chaski_model::types::{TypeId, TypeKind};
use chaski_model::unit::GlobalId;

use super::body::Body;
use super::constants::Slot;
use super::initialiser::{Pending, Target};
use super::pointer::{Lvalue, Shape, Variable};
use super::value::{Reader, Rest, Value};
use super::{Printed, Unprintable, text};

/// Larger objects stay off the stack.
const LARGEST_AUTOMATIC: usize = 16 * 1024;
const MALLOC_ALIGNMENT: u32 = 16;

impl<'a> Body<'a> {
    pub(super) fn object(&self, id: ObjectId) -> &'a Object {
        &self.test.case.objects[id]
    }

    pub(super) fn declare_objects(&mut self) -> Printed<()> {
        let globals = &self.test.case.globals;
        for &(global, object) in globals {
            self.name_global(global, object)?;
        }
        let needs_variable = |id: &ObjectId| {
            let uses = &self.reach.uses[id];
            let is_copied = self.object(*id).form == Form::Value && uses.pointers.is_empty();
            !self.variables.contains_key(id) && (uses.is_named || !is_copied)
        };
        let wanted: Vec<_> = self.reach.order.iter().copied().filter(needs_variable).collect();
        // Names are numbered from the head of a list, though its tail is declared first.
        let mut from_head = wanted.clone();
        from_head.sort_by_key(|id| self.reach.uses[id].rank);
        let mut literals = HashSet::new();
        let mut name_for = |id| {
            // Equal literals may share an address, and these objects do not.
            let literal = self.literal_for(id).filter(|literal| literals.insert(literal.clone()));
            (
                id,
                literal.unwrap_or_else(|| self.names.local(self.scope, &self.reach.uses[&id].name)),
            )
        };
        let names: HashMap<_, _> = from_head.into_iter().map(&mut name_for).collect();
        for id in wanted {
            self.declare_object(id, names[&id].clone())?;
        }
        for &(global, object) in globals {
            self.set_global(global, object);
        }
        Ok(())
    }

    /// A `name` that is a string literal needs no declaration.
    fn declare_object(&mut self, id: ObjectId, name: String) -> Printed<()> {
        let (object, uses) = (self.object(id), &self.reach.uses[&id]);
        let element = &self.scope.types[object.element];
        if self.scope.is_va_list(object.element) {
            return Err(Unprintable::new("a test cannot make a va_list"));
        }
        let is_byte = element.size == 1 && self.scope.types.signedness(object.element).is_some();
        let is_number =
            self.is_scalar(object.element) && !matches!(element.kind, TypeKind::Pointer(_));
        let is_row = is_byte || object.form == Form::Sized && is_number;
        let is_single = object.count == 1 && (object.form == Form::Value || !is_row);
        let shape = if is_single { Shape::Single } else { Shape::Array };

        let mut variable = Variable { name, shape, element: object.element, is_const: false };
        let is_output = uses.pointers.is_empty();
        if self.scope.unit.mirror(object.element).is_some() {
            let literal = self.scope.literal(object.element, &self.literal_in(id)?);
            let declaration =
                format!("{}auto {}", if element.is_const { "const " } else { "" }, variable.name);
            self.declarations.push(text::initialised(&declaration, &literal));
        } else if variable.is_literal() {
            variable.shape = Shape::Row;
        } else if uses.is_stream {
            self.declare_stream(object, &variable.name);
        } else if object.on_heap || object.count == 0 || self.is_stretched(id) {
            variable.shape = if is_single { Shape::Boxed } else { Shape::Row };
            self.declare_on_heap(id, &variable);
        } else if is_byte && !is_output && is_unterminated_text(&object.bytes) {
            (variable.shape, variable.is_const) = (Shape::Row, element.is_const);
            let text = self.scope.helper("UNTERMINATED", &[text::string(&object.bytes)]);
            let text = self.scope.typed(&self.scope.declare_pointer(object.element, ""), text);
            let declarator = format!("*{}", variable.name);
            self.declarations
                .push(format!("{} = {text}", self.scope.declare(object.element, &declarator)));
        } else {
            variable.is_const = self.declare_in_place(id, &variable)?;
        }
        self.variables.insert(id, variable);
        Ok(())
    }

    /// The literal that can stand for a string which is passed once, as `const char *`.
    fn literal_for(&self, id: ObjectId) -> Option<String> {
        let (object, uses, types) = (self.object(id), &self.reach.uses[&id], self.scope.types);
        let [(Some(pointer), 0)] = uses.pointers[..] else { return None };
        let is_char = |ty: TypeId| matches!(types[ty].kind, TypeKind::Char { .. });
        let takes_const =
            types.pointee(pointer).is_some_and(|ty| is_char(ty) && types[ty].is_const);
        let is_plain = is_char(object.element) && !object.on_heap && object.pointers.is_empty();
        let bytes = object.bytes.strip_suffix(&[0]).filter(|bytes| !bytes.contains(&0))?;
        let literal = text::string(bytes);

        (takes_const && is_plain && !uses.is_named && literal.len() <= 60).then_some(literal)
    }

    fn declare_stream(&mut self, content: &Object, name: &str) {
        let has_file = self.scope.types.types.iter().any(|ty| ty.name.as_deref() == Some("FILE"));
        let stream = self
            .scope
            .typed("FILE *", self.scope.helper("STREAM", &[text::string(&content.bytes)]));
        self.declarations
            .push(format!("{} *{name} = {stream}", if has_file { "FILE" } else { "void" }));
    }

    fn declare_on_heap(&mut self, id: ObjectId, variable: &Variable) {
        let (scope, object, name) = (self.scope, self.object(id), &variable.name);
        let (mut value, rest) = self.read(id, variable.shape, true);
        let alignment = scope.types[object.element].align;
        let allocation = match &value {
            _ if object.bytes.is_empty() => scope.helper::<&str>("EMPTY_BUFFER", &[]),
            Some(Value::Text(bytes)) if bytes.len() + 1 == object.bytes.len() => {
                let literal = text::string(bytes);
                value = None;
                scope.helper("ALLOCATE_TEXT", &[literal])
            }
            None if object.form == Form::Text && object.bytes == [0] => {
                scope.helper("ALLOCATE_TEXT", &[text::string(&[])])
            }
            _ if alignment > MALLOC_ALIGNMENT => {
                scope.helper("ALLOCATE_ALIGNED", &[self.size_of(id, name), alignment.to_string()])
            }
            _ => scope.helper("ALLOCATE", &[self.size_of(id, name)]),
        };
        let allocation = scope.typed(&scope.declare_pointer(object.element, ""), allocation);
        self.declarations
            .push(format!("{} = {allocation}", scope.declare_pointer(object.element, name)));
        if let Some(value) = value {
            self.assign(value, &whole_of(variable));
        }
        self.assign_rest(name.clone(), rest, &object.bytes);
    }

    fn size_of(&self, id: ObjectId, name: &str) -> String {
        let object = self.object(id);
        let size = self.scope.types[object.element].size;
        match object.count {
            _ if self.is_stretched(id) => {
                format!("sizeof *{name} + {}", object.bytes.len() as u64 - size)
            }
            1 => format!("sizeof *{name}"),
            count if size == 1 => count.to_string(),
            count => format!("{count} * sizeof *{name}"),
        }
    }

    /// Declares an automatic or static variable, and tells whether it is `const`.
    fn declare_in_place(&mut self, id: ObjectId, variable: &Variable) -> Printed<bool> {
        let (scope, object, name) = (self.scope, self.object(id), &variable.name);
        let is_static = object.bytes.len() > LARGEST_AUTOMATIC || self.needs_static(object.element);
        let (value, rest) = self.read(id, variable.shape, scope.lacks_designators());
        let is_array = variable.shape == Shape::Array;
        let is_whole_text = match &value {
            Some(Value::Text(bytes)) => is_array && bytes.len() + 1 == object.bytes.len(),
            _ => object.form == Form::Text && object.bytes == [0],
        };
        let already_pending = self.pending.len();
        let initialiser = match value {
            None if is_whole_text => Some(text::string(&[])),
            None => None,
            Some(value) => self.initialiser(value, &whole_of(variable), is_static)?,
        };
        self.assign_rest(variable.address(), rest, &object.bytes);
        let is_const = scope.types[object.element].is_const
            && self.pending.len() == already_pending
            && !self.reach.uses[&id].is_checked
            && !is_static;
        let declarator = match variable.shape {
            _ if is_whole_text => format!("{name}[]"),
            Shape::Array => format!("{name}[{}]", object.count),
            _ => name.clone(),
        };
        let declaration = match is_const {
            true => scope.declare(object.element, &declarator),
            false => scope.declare_mutable(object.element, &declarator),
        };
        let zero =
            || if is_array { scope.zeros().to_owned() } else { self.zero(object.element, name) };
        self.declarations.push(match initialiser {
            Some(initialiser) if is_static => {
                text::initialised(&format!("static {declaration}"), &initialiser)
            }
            None if is_static => format!("static {declaration}"),
            initialiser => text::initialised(&declaration, &initialiser.unwrap_or_else(zero)),
        });
        Ok(is_const)
    }

    fn name_global(&mut self, global: GlobalId, id: ObjectId) -> Printed<()> {
        let (declared, object) = (&self.scope.unit.globals[global], self.object(id));
        let name = self.environment.writable_name(self.scope, global);
        let name = name.ok_or_else(|| Unprintable(format!("{} is constant", declared.name)))?;
        let is_row = matches!(self.scope.types[declared.ty].kind, TypeKind::Array { .. })
            && !self.scope.types.same(declared.ty, object.element);
        let shape = if is_row { Shape::Array } else { Shape::Single };
        self.variables
            .insert(id, Variable { name, shape, element: object.element, is_const: false });
        Ok(())
    }

    fn set_global(&mut self, global: GlobalId, id: ObjectId) {
        let (variable, object) = (self.variables[&id].clone(), self.object(id));
        let (mut value, rest) = self.read(id, variable.shape, true);
        if variable.shape == Shape::Single && self.is_scalar(object.element) {
            let name = &self.scope.unit.globals[global].name;
            value = value.or_else(|| Some(Value::Constant(self.zero(object.element, name))));
        } else {
            self.pending.push(Pending::Statement(self.scope.helper("CLEAR", &[&variable.name])));
        }
        if let Some(value) = value {
            self.assign(value, &whole_of(&variable));
        }
        self.assign_rest(variable.address(), rest, &object.bytes);
    }

    pub(super) fn read(
        &self,
        id: ObjectId,
        shape: Shape,
        assigning: bool,
    ) -> (Option<Value>, Rest) {
        let object = self.object(id);
        let slot = Slot { name: &self.reach.uses[&id].name, constants: self.constants };
        let mut reader = Reader::new(self.scope, object, assigning);
        let size = object.bytes.len() as u64;
        let value = match shape {
            Shape::Single | Shape::Boxed => reader.value(object.element, 0, size, slot),
            Shape::Array | Shape::Row => reader.array(object.element, 0, size, slot),
        };
        (value, reader.rest)
    }

    pub(super) fn is_scalar(&self, ty: TypeId) -> bool {
        let kind = &self.scope.types[ty].kind;
        !matches!(kind, TypeKind::Record(_) | TypeKind::Array { .. } | TypeKind::Vector { .. })
    }

    pub(super) fn zero(&self, ty: TypeId, name: &str) -> String {
        match self.scope.types[ty].kind {
            TypeKind::Pointer(_) => self.scope.null().to_owned(),
            TypeKind::Float { bits } => self.scope.float(0, bits).unwrap_or_default(),
            TypeKind::Complex(_) => "0".to_owned(),
            _ if !self.is_scalar(ty) => self.scope.zeros().to_owned(),
            _ => self.scope.integer(0, ty, Slot { name, constants: self.constants }),
        }
    }

    /// An argument: a scalar in place, and anything else by the name of its variable.
    pub(super) fn argument(&mut self, id: ObjectId, parameter: Option<TypeId>) -> Printed<String> {
        let object = self.object(id);
        let ty = parameter.unwrap_or(object.element);
        let (value, rest) = self.read(id, Shape::Single, false);
        let is_whole = rest.pointers.is_empty() && rest.bytes.iter().all(|byte| *byte == 0);
        if self.variables.contains_key(&id) || !self.is_scalar(object.element) || !is_whole {
            if !self.variables.contains_key(&id) {
                let name = self.names.local(self.scope, &self.reach.uses[&id].name);
                self.declare_object(id, name)?;
            }
            return Ok(self.variables[&id].element(0).to_string());
        }
        let text = match value {
            Some(Value::Pointer(pointer, _)) if parameter.is_some() || pointer != Pointer::Null => {
                return self.pointer(pointer, Some(ty));
            }
            Some(Value::Constant(text)) => text,
            _ => self.zero(ty, &self.reach.uses[&id].name),
        };
        Ok(if parameter.is_some() { text } else { self.exactly_typed(text, ty) })
    }

    /// Without a prototype, nothing converts a literal to the type that the callee reads.
    fn exactly_typed(&self, literal: String, ty: TypeId) -> String {
        let declared = &self.scope.types[ty];
        let is_exact = match declared.kind {
            TypeKind::Float { bits } => bits <= 64,
            TypeKind::Int { signed: false } if declared.size == 4 => literal.parse::<i32>().is_ok(),
            TypeKind::Pointer(_) | TypeKind::Complex(_) => false,
            _ => declared.size <= 4,
        };
        match literal.contains(' ') {
            _ if is_exact => literal,
            true => self.scope.cast(ty, &format!("({literal})")),
            false => self.scope.cast(ty, &literal),
        }
    }
}

fn whole_of(variable: &Variable) -> Target {
    let place = match variable.shape {
        Shape::Boxed => variable.element(0),
        _ => Lvalue::Direct(variable.name.clone()),
    };
    Target { place, constant: None }
}

/// Text with no room for a terminator, which as an array's initialiser would draw a warning.
fn is_unterminated_text(bytes: &[u8]) -> bool {
    let legible = bytes.iter().filter(|byte| text::is_legible(**byte)).count();
    bytes.len() >= 3 && bytes.last() != Some(&0) && legible * 4 >= bytes.len() * 3
}
