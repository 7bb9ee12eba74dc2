//! The tables of answers that a test gives to its stubs, callbacks and registers.

use chaski_model::case::{Answer, Pointer, Script, ScriptId, Source};

use super::body::Body;
use super::environment::Stub;
use super::initialiser::Target;
use super::pointer::{Lvalue, Shape};
use super::value::{Key, Part, Value};
use super::{Printed, Unprintable, text};

impl<'a> Body<'a> {
    pub(super) fn stub(&self, script: ScriptId) -> Printed<&'a Stub> {
        let stub = self.environment.stub_for(self.scope, self.test, self.reach, script);
        stub.ok_or_else(|| Unprintable::new("it has a script for something that is not stubbed"))
    }

    /// Declares the tables, and gives the statements that put them to use.
    pub(super) fn declare_scripts(&mut self) -> Printed<Vec<String>> {
        let mut statements = Vec::new();
        for &id in &self.reach.scripts {
            let (script, stub) = (&self.test.case.scripts[id], self.stub(id)?);
            let table = if let Source::Register { address, bytes } = script.source {
                let arguments = [&stub.state, &format!("{address:#x}"), &bytes.to_string()];
                statements.push(self.scope.helper("MAP_REGISTER", &arguments));
                self.declare_words(script, stub, bytes)?
            } else {
                self.declare_table(script, stub)?
            };
            if let Some(table) = table {
                statements.push(self.scope.helper("ANSWER", &[&stub.state, &table]));
            }
        }
        Ok(statements)
    }

    /// A register's answers are plain words, whatever type their objects have.
    fn declare_words(&mut self, script: &Script, stub: &Stub, size: u8) -> Printed<Option<String>> {
        let word = match size {
            _ if script.answers.is_empty() => return Ok(None),
            1 => "unsigned char",
            2 => "unsigned short",
            4 => "unsigned int",
            8 if self.scope.types.pointer_size.bytes() == 8 => "unsigned long",
            _ => return Err(Unprintable::new("a register is wider than a word")),
        };
        let values = script.answers.iter().map(|answer| {
            let bytes = answer.result.map_or(&[][..], |result| &self.object(result).bytes);
            match bytes
                .iter()
                .take(size.into())
                .rev()
                .fold(0, |word, byte| word << 8 | u64::from(*byte))
            {
                small @ 0..=9 => small.to_string(),
                bits => format!("{bits:#x}"),
            }
        });
        let values = text::braced(&values.collect::<Vec<_>>());
        let name = self.names.local(self.scope, &format!("{}_answers", stub.stem));
        self.declarations.push(text::initialised(&format!("{word} {name}[]"), &values));
        Ok(Some(name))
    }

    fn declare_table(&mut self, script: &Script, stub: &Stub) -> Printed<Option<String>> {
        let result = stub.result;
        // A stub gives zeros anyway, and a program's test should mention as few as it can.
        let is_usual = |id| {
            let value = self.object(id);
            self.test.case.process.is_some()
                && value.bytes.iter().all(|byte| *byte == 0)
                && value.pointers.iter().all(|(_, pointer)| *pointer == Pointer::Null)
        };
        let says_nothing = |answer: &Answer| {
            (result.is_none() || answer.result.is_none_or(is_usual)) && answer.outputs.is_empty()
        };
        if script.answers.iter().all(says_nothing) {
            return Ok(None);
        }
        let name = self.names.local(self.scope, &format!("{}_answers", stub.stem));
        let table = Target { place: Lvalue::Direct(name.clone()), constant: None };
        let mut parts = Vec::new();
        for (index, answer) in (0..).zip(&script.answers) {
            let value = self.answer(answer, stub, &table.place.index(index))?;
            parts.extend(value.map(|value| Part { key: Key::Index(index), ty: None, value }));
        }
        let declarator = format!("{name}[{}]", script.answers.len());
        let declaration = match (&stub.answer, result) {
            (Some(answer), _) => format!("struct {} {declarator}", answer.tag),
            (None, Some(result)) => self.scope.declare_mutable(result, &declarator),
            (None, None) => {
                return Err(Unprintable::new("a stub has an output but no place for it"));
            }
        };
        let is_static = result.is_some_and(|result| self.needs_static(result));
        let initialiser = self.initialiser(Value::Parts(parts), &table, is_static)?;
        let storage = if is_static { "static " } else { "" };
        self.declarations.push(match initialiser {
            Some(initialiser) => {
                text::initialised(&format!("{storage}{declaration}"), &initialiser)
            }
            None if is_static => format!("static {declaration}"),
            None => format!("{declaration} = {}", self.scope.zeros()),
        });
        Ok(Some(name))
    }

    fn answer(&mut self, answer: &Answer, stub: &Stub, row: &Lvalue) -> Printed<Option<Value>> {
        let member = stub.answer.as_ref().map(|answer| answer.result.as_str());
        let result = answer.result.filter(|_| stub.result.is_some()).and_then(|id| {
            let object = self.object(id);
            let (value, rest) = self.read(id, Shape::Single, self.scope.lacks_designators());
            self.assign_rest(row.field(member.unwrap_or_default()).address(), rest, &object.bytes);
            let is_scalar = self.is_scalar(object.element);
            match (value, stub.result) {
                (Some(Value::Pointer(pointer, _)), Some(ty)) => Some(Value::Pointer(pointer, ty)),
                (None, _) if is_scalar => Some(Value::Constant(self.zero(object.element, ""))),
                (value, _) => value,
            }
        });
        let Some(layout) = &stub.answer else { return Ok(result) };
        let field = |name: &str, value| Part { key: Key::Field(name.to_owned()), ty: None, value };
        let mut parts: Vec<_> =
            result.map(|value| field(&layout.result, value)).into_iter().collect();
        for (position, object) in &answer.outputs {
            let output = layout.outputs.get(position);
            let output = output.ok_or_else(|| Unprintable::new("a stub writes to no pointer"))?;
            let variable = self.variable(*object)?;
            let size = match variable.shape {
                Shape::Single | Shape::Array => format!("sizeof {}", variable.name),
                Shape::Boxed | Shape::Row => self.object(*object).bytes.len().to_string(),
            };
            let is_volatile = self.scope.types[variable.element].is_volatile;
            let cast = if is_volatile { "(const void *)" } else { "" };
            parts
                .push(field(&output.data, Value::Address(format!("{cast}{}", variable.address()))));
            parts.push(field(&output.size, Value::Constant(size)));
        }
        Ok((!parts.is_empty()).then_some(Value::Parts(parts)))
    }
}
