//! One test as a C function: its variables, its set-up, and its calls with their checks.

use std::collections::{BTreeMap, HashMap};

use chaski_model::case::{Call, ObjectId};
use chaski_model::fault::FaultKind;
use chaski_model::test::{Ending, Pace, Root, Test};
use chaski_model::types::{TypeId, TypeKind};

use super::constants::Constants;
use super::environment::Environment;
use super::initialiser::Pending;
use super::pointer::Variable;
use super::reach::Reach;
use super::scope::Names;
use super::{Printed, Scope, Unprintable, text};

/// The processor time after which a loop that was found to be endless has shown that it is.
const ENDLESS_MILLISECONDS: u32 = 200;

/// For faults that often are limits of the interpreter alone. Natively, `fib(5000)` just goes on.
const DOUBTFUL_MILLISECONDS: u32 = 1000;

/// For a test that was measured at up to 20 seconds: ample on a slow machine, with coverage tools.
const LONG_SECONDS: u32 = 600;

pub(super) struct Body<'a> {
    pub scope: &'a Scope<'a>,
    pub environment: &'a Environment,
    pub test: &'a Test,
    pub reach: &'a Reach,
    pub constants: Constants<'a>,
    pub names: Names,
    pub variables: HashMap<ObjectId, Variable>,
    /// For each call so far, the variable that holds its result or, if only one check needs that,
    /// the call itself.
    pub results: BTreeMap<u32, String>,
    /// Each of these lacks its semicolon.
    pub declarations: Vec<String>,
    pub pending: Vec<Pending>,
    pub set_up: Vec<String>,
    pub statements: Vec<String>,
}

/// What goes between the braces of the test's function.
pub(super) fn print(
    scope: &Scope,
    environment: &Environment,
    test: &Test,
    reach: &Reach,
) -> Printed<String> {
    let last = test.case.calls.last().ok_or_else(|| Unprintable::new("it calls nothing"))?;
    let nearby = &scope.nearby_constants(test);
    let mut body = Body {
        scope,
        environment,
        test,
        reach,
        constants: Constants { own: &scope.unit.functions[last.function].constants, nearby },
        names: environment.names.clone(),
        variables: HashMap::new(),
        results: BTreeMap::new(),
        declarations: Vec::new(),
        pending: Vec::new(),
        set_up: Vec::new(),
        statements: Vec::new(),
    };
    body.declare_objects()?;
    let scripts = body.declare_scripts()?;
    for &function in &scope.unit.hints.set_up {
        let function = &scope.unit.functions[function];
        let discard =
            if scope.types[function.result].kind == TypeKind::Void { "" } else { "(void)" };
        body.statements.push(format!("{discard}{}()", scope.callee(&function.name)));
    }
    if let Some(process) = &test.case.process {
        body.run_program(process)?;
    } else {
        for (position, call) in (0..).zip(&test.case.calls) {
            body.call(position, call)?;
        }
        body.closing_checks()?;
    }
    body.write_pending()?;
    body.set_up.extend(scripts);
    body.set_surroundings();
    Ok(body.text())
}

impl Body<'_> {
    fn text(mut self) -> String {
        // A blank line is kept for set-up that is long enough to be a paragraph.
        if self.set_up.len() < 3 {
            self.set_up.append(&mut self.statements);
        }
        let paragraphs = [&self.declarations, &self.set_up, &self.statements]
            .map(|lines| lines.iter().map(|line| text::indented(line) + ";\n").collect::<String>());
        paragraphs.into_iter().filter(|lines| !lines.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn set_surroundings(&mut self) {
        let (scope, case) = (self.scope, &self.test.case);
        if self.test.pace != Pace::Short {
            self.set_up.insert(0, scope.helper("ALLOW_SECONDS", &[LONG_SECONDS.to_string()]));
        }
        if let Pace::Unmeasured(limit) = self.test.pace {
            let milliseconds = limit.as_millis().max(1).to_string();
            self.set_up.push(scope.helper("LIMIT_MILLISECONDS", &[milliseconds]));
            self.set_up.push(scope.helper("LIMIT_OUTPUT", &[""; 0]));
        }
        let input = case.standard_input.map(|input| &case.objects[input].bytes);
        if let Some(bytes) = input.filter(|bytes| !bytes.is_empty() && case.process.is_none()) {
            self.set_up.push(scope.helper("STANDARD_INPUT", &[text::string(bytes)]));
        }
        for index in &case.failing_allocations {
            self.set_up
                .push(scope.helper("FAIL_ALLOCATION", &[(u64::from(*index) + 1).to_string()]));
        }
        let milliseconds = self.test.fault().and_then(|fault| match fault.kind {
            // The user's own macro may end in `for (;;)`.
            FaultKind::AssertionFailure if scope.plan.assertion_handlers.is_some() => {
                Some(ENDLESS_MILLISECONDS)
            }
            FaultKind::EndlessLoop => Some(ENDLESS_MILLISECONDS),
            FaultKind::StackOverflow | FaultKind::InvalidPointerArithmetic => {
                Some(DOUBTFUL_MILLISECONDS)
            }
            _ => None,
        });
        self.set_up
            .extend(milliseconds.map(|it| scope.helper("LIMIT_MILLISECONDS", &[it.to_string()])));
    }

    pub(super) fn result(&self, call: u32) -> Printed<(&str, TypeId)> {
        let name = self.results.get(&call);
        let name =
            name.ok_or_else(|| Unprintable::new("it uses a result that it does not have"))?;
        let function = self.test.case.calls[call as usize].function;
        Ok((name, self.scope.unit.functions[function].result))
    }

    fn call(&mut self, position: u32, call: &Call) -> Printed<()> {
        let function = &self.scope.unit.functions[call.function];
        self.constants.own = &function.constants;
        let signature = self.scope.types.signature(function.ty);
        let is_prototyped = signature.is_none_or(|signature| signature.prototyped);
        let (mut arguments, callable) = (Vec::new(), self.scope.unit.callable(call.function));
        for (at, &argument) in call.arguments.iter().enumerate() {
            let parameter = function.parameters.get(at).filter(|_| is_prototyped);
            arguments.push(match callable {
                Some(_) => self.argument_in_cxx(call, at)?,
                None => self.argument(argument, parameter.map(|parameter| parameter.ty))?,
            });
        }
        let expression = match callable {
            Some(callable) => callable.syntax.spell(&arguments),
            None => text::call(&self.scope.callee(&function.name), &arguments),
        };
        let is_last = position as usize + 1 == self.test.case.calls.len();
        if self.is_unmeasured() {
            self.notes_before(position)?;
        }
        match self.ending(&expression)?.filter(|_| is_last) {
            Some(statement) => {
                self.statements.push(statement);
                if matches!(self.test.ending, Ending::Throws(_)) {
                    self.checks_after(position)?;
                }
            }
            None => {
                if !self.keep_object(position, &arguments, &expression) {
                    self.keep_result(position, function.result, expression);
                }
                self.checks_after(position)?;
            }
        }
        Ok(())
    }

    /// The check around a last call that does not return.
    fn ending(&self, call: &str) -> Printed<Option<String>> {
        let scope = self.scope;
        Ok(Some(match self.test.ending {
            Ending::Returns | Ending::Faults { .. } => return Ok(None),
            Ending::Exits(status) => scope.helper("CHECK_EXITS", &[call, &status.to_string()]),
            Ending::Aborts => scope.helper("CHECK_ABORTS", &[call]),
            Ending::Throws(ref thrown) => scope.check_of_throw(call, thrown),
            Ending::CutOff { script, call: index } => {
                let nth = (u64::from(index) + 1).to_string();
                scope.helper("CHECK_CUT_OFF", &[call, &self.stub(script)?.state, &nth])
            }
        }))
    }

    fn keep_result(&mut self, position: u32, ty: TypeId, call: String) {
        let checks: Vec<_> =
            self.checks().filter(|c| c.place.root == Root::Result(position)).collect();
        let passed_as = self.reach.results.get(&position);
        match (&checks[..], passed_as) {
            ([], None) if self.scope.types[ty].kind == TypeKind::Void => self.statements.push(call),
            ([], None) => self.statements.push(format!("(void){}", self.scope.as_operand(&call))),
            ([only], None)
                if only.place.path.is_empty()
                    && self.scope.is_checked_at_once(only)
                    && only.after_call == position =>
            {
                self.results.insert(position, call);
            }
            _ => {
                let name = self.names.local(self.scope, passed_as.map_or("result", String::as_str));
                let declaration = self.scope.declare_mutable(ty, &name);
                if self.scope.is_c89() {
                    self.declarations.push(declaration);
                    self.statements.push(format!("{name} = {call}"));
                } else {
                    self.statements.push(format!("{declaration} = {call}"));
                }
                self.results.insert(position, name);
            }
        }
    }
}
