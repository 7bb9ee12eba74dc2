//! A test's expectations as C.

use chaski_model::test::{Check, Ending, Expected, Place, Root, Step};
use chaski_model::types::{TypeId, TypeKind};

use super::body::Body;
use super::constants::Slot;
use super::pointer::{Lvalue, Shape};
use super::{Printed, Unprintable, text};

const MOST_CALLS_BEFORE_CUT_OFF: u32 = 64;

/// A place, part of the way along its path.
struct Cursor<'a> {
    lvalue: Lvalue,
    ty: TypeId,
    /// Of the last field or variable on the way.
    name: &'a str,
}

impl<'a> Body<'a> {
    /// A reproducer has none: it must fail by its fault alone, and pass once that is mended.
    pub(super) fn checks(&self) -> impl Iterator<Item = &'a Check> + use<'a> {
        let is_test = self.test.fault().is_none();
        self.test.checks.iter().filter(move |check| is_test && check.place.root != Root::Process)
    }

    /// The result comes first, since its check may be the one that makes the call.
    pub(super) fn checks_after(&mut self, call: u32) -> Printed<()> {
        if self.is_unmeasured() {
            return self.notes_after(call);
        }
        let mut checks: Vec<_> = self.checks().filter(|check| check.after_call == call).collect();
        checks.sort_by_key(|check| check.place.root != Root::Result(call));
        for check in checks {
            let statements = match &check.expected {
                Expected::Literal(literal) => {
                    self.scope.checks_of_literal(&self.checked_place(check)?, check.ty, literal)
                }
                _ => vec![self.check(check)?],
            };
            self.statements.extend(statements);
        }
        Ok(())
    }

    pub(super) fn closing_checks(&mut self) -> Printed<()> {
        if self.is_unmeasured() {
            return self.closing_notes();
        }
        let (scope, test) = (self.scope, self.test);
        if test.fault().is_some() {
            return Ok(());
        }
        for &(script, count) in &test.stub_calls {
            let is_implied =
                matches!(test.ending, Ending::CutOff { script: last, .. } if last == script);
            let is_noise = match test.ending {
                // How many turns a loop had taken by then is an accident.
                Ending::CutOff { .. } => count == 0 || count > MOST_CALLS_BEFORE_CUT_OFF,
                _ => count == 0 && test.checks.len() > 1,
            };
            if !is_implied && !is_noise && self.reach.scripts.contains(&script) {
                let arguments = [&self.stub(script)?.state, &count.to_string()];
                self.statements.push(scope.helper("CHECK_CALLS", &arguments));
            }
        }
        // Silence is worth a line only in code that can print.
        let printed = test.printed.as_ref();
        if let Some(bytes) =
            printed.filter(|bytes| !bytes.is_empty() || self.environment.prints(test))
        {
            self.statements.push(scope.helper("CHECK_PRINTED", &[text::string(bytes)]));
        }
        Ok(())
    }

    fn check(&self, check: &'a Check) -> Printed<String> {
        let scope = self.scope;
        match (check.place.root, &check.expected) {
            (Root::Stream(content), Expected::Bytes(bytes) | Expected::Text(bytes)) => {
                let arguments = [&self.variable(content)?.name, &text::string(bytes)];
                return Ok(scope.helper("CHECK_STREAM", &arguments));
            }
            (Root::Register(script), Expected::Int(bits) | Expected::Float { bits, .. }) => {
                let written = scope.helper("LAST_WRITTEN", &[&self.stub(script)?.state]);
                let mask = u128::MAX >> (128 - 8 * scope.types[check.ty].size.clamp(1, 8));
                return Ok(scope.helper("CHECK_UINT", &[written, format!("{:#x}", bits & mask)]));
            }
            _ => {}
        }
        let place = self.place(&check.place, check.ty)?;
        let (helper, expected) = self.expectation(check, place.name)?;
        let arguments: Vec<_> = [place.lvalue.to_string()].into_iter().chain(expected).collect();
        Ok(scope.assertion(helper, check, &arguments))
    }

    pub(super) fn checked_place(&self, check: &'a Check) -> Printed<String> {
        Ok(self.place(&check.place, check.ty)?.lvalue.to_string())
    }

    /// The macro that makes a check, and its second argument.
    fn expectation(&self, check: &Check, name: &str) -> Printed<(&'static str, Option<String>)> {
        let (scope, ty) = (self.scope, &self.scope.types[check.ty]);
        Ok(match &check.expected {
            Expected::Int(value) => {
                let helper = match scope.types.signedness(check.ty) {
                    None => return Err(Unprintable::new("it expects an integer of another type")),
                    _ if scope.is_cxx() && matches!(ty.kind, TypeKind::Enum { .. }) => "CHECK_EQ",
                    _ if ty.size > 8 => "CHECK_INT128",
                    Some(false) if ty.size >= 4 && matches!(ty.kind, TypeKind::Int { .. }) => {
                        "CHECK_UINT"
                    }
                    Some(false) if ty.size == 8 => "CHECK_UINT",
                    _ => "CHECK_INT",
                };
                let slot = Slot { name, constants: self.constants };
                (helper, Some(scope.integer(*value, check.ty, slot)))
            }
            Expected::Float { bits, approximate } => {
                let TypeKind::Float { bits: width } = ty.kind else {
                    return Err(Unprintable::new("it expects a float of another type"));
                };
                // Any NaN matches any other.
                let is_nan = chaski_model::scalar::float_to_f64(*bits, width).is_nan();
                let literal = scope.float(*bits, width).filter(|_| !is_nan);
                let literal = literal.unwrap_or_else(|| scope.math_constant("NAN"));
                (if *approximate { "CHECK_CLOSE" } else { "CHECK_FLOAT" }, Some(literal))
            }
            Expected::Null => ("CHECK_NULL", None),
            Expected::NotNull => ("CHECK_NOT_NULL", None),
            Expected::PointsTo { object, offset } => {
                ("CHECK_POINTER", Some(self.inside(*object, u64::from(*offset), None)?))
            }
            Expected::Text(bytes) => ("CHECK_TEXT", Some(text::string(bytes))),
            Expected::Bytes(bytes) => ("CHECK_BYTES", Some(text::string(bytes))),
            Expected::Effects(_) | Expected::Literal(_) => return Err(misfit()),
        })
    }

    fn place(&self, place: &'a Place, ty: TypeId) -> Printed<Cursor<'a>> {
        let direct =
            |text: &str, ty, name| Cursor { lvalue: Lvalue::Direct(text.to_owned()), ty, name };
        let mut steps = &place.path[..];
        let mut cursor = match place.root {
            Root::Result(call) => self.result(call).map(|(text, ty)| direct(text, ty, ""))?,
            Root::Global(id) => {
                let global = &self.scope.unit.globals[id];
                direct(&global.name, global.ty, &global.name)
            }
            Root::StubArgument { script, call, position } => {
                let log = self.stub(script)?.logs.get(&position);
                let log = log.ok_or_else(|| Unprintable::new("it checks a variadic argument"))?;
                direct(&format!("{}[{call}]", log.name), log.ty, &log.parameter)
            }
            Root::Object(object) => {
                let variable = self.variable(object)?;
                let name = &self.reach.uses[&object].name;
                let [Step::Index(index), rest @ ..] = steps else {
                    let is_scalar =
                        variable.shape == Shape::Single && self.is_scalar(variable.element);
                    let whole = if is_scalar { variable.address() } else { variable.name.clone() };
                    return Ok(direct(&whole, ty, name));
                };
                steps = rest;
                Cursor { lvalue: variable.element((*index).into()), ty: variable.element, name }
            }
            Root::Observed { call, observer } => direct(&self.observation(call, observer)?, ty, ""),
            Root::Register(_) | Root::Stream(_) | Root::Process => return Err(misfit()),
        };
        for (at, step) in steps.iter().enumerate() {
            cursor = self.step(cursor, *step, (at + 1 == steps.len()).then_some(ty))?;
        }
        Ok(cursor)
    }

    /// `last` is the type of the whole place, if this is its last step.
    fn step(&self, from: Cursor<'a>, step: Step, last: Option<TypeId>) -> Printed<Cursor<'a>> {
        let types = self.scope.types;
        let Cursor { lvalue, name, ty } = from;
        let (lvalue, ty) = match (step, &types[ty].kind) {
            (Step::Field(position), TypeKind::Record(record)) => {
                let field =
                    types.records[*record].fields.get(position as usize).ok_or_else(misfit)?;
                return Ok(Cursor {
                    lvalue: lvalue.field(&field.name),
                    ty: field.ty,
                    name: &field.name,
                });
            }
            (Step::Index(index), &TypeKind::Pointer(target))
                if types[target].kind == TypeKind::Void =>
            {
                let element = last.ok_or_else(misfit)?;
                let pointer = self.scope.declare_pointer(element, "");
                (Lvalue::Direct(format!("(({pointer}){lvalue})[{index}]")), element)
            }
            (Step::Index(0), &TypeKind::Pointer(target)) if types[target].size > 1 => {
                (Lvalue::Through(lvalue.operand()), target)
            }
            (Step::Index(index), &TypeKind::Complex(part)) => {
                let operator = if index == 0 { "__real__" } else { "__imag__" };
                (Lvalue::Direct(format!("{operator} {lvalue}")), part)
            }
            (
                Step::Index(index),
                &(TypeKind::Pointer(element)
                | TypeKind::Array { element, .. }
                | TypeKind::Vector { element, .. }),
            ) => (lvalue.index(index.into()), element),
            _ => return Err(misfit()),
        };
        Ok(Cursor { lvalue, ty, name })
    }
}

fn misfit() -> Unprintable {
    Unprintable::new("the place of a check does not fit its type")
}
