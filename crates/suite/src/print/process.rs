//! A test that runs `main` as a program, and what a file of such tests needs around the unit.

use chaski_model::case::{Presence, Process, ScriptId, Source};
use chaski_model::test::{Change, Effects, Ending, Test};
use chaski_model::types::{Home, TypeKind};
use chaski_model::unit::Function;

use super::body::Body;
use super::environment::Environment;
use super::stubs::is_destructive;
use super::{Printed, Scope, Unprintable, text};

impl Scope<'_> {
    /// With the program's name.
    pub(super) fn command_line(&self, test: &Test) -> Vec<Vec<u8>> {
        let name = || self.unit.source.file_stem().unwrap_or_default().as_encoded_bytes().to_vec();
        Some(test.case.words()).filter(|it| !it.is_empty()).unwrap_or_else(|| vec![name()])
    }
}

impl Body<'_> {
    pub(super) fn run_program(&mut self, process: &Process) -> Printed<()> {
        let (scope, test) = (self.scope, self.test);
        let words = scope.command_line(test).into_iter().map(|word| text::string(&word));
        let words = Vec::from_iter(words.chain([scope.null().to_owned()]));
        let name = self.names.local(scope, "arguments");
        let declaration =
            text::initialised(&format!("const char *{name}[]"), &text::braced(&words));
        self.declarations.insert(0, declaration);
        self.give(process);
        if let Ending::CutOff { script, call } = test.ending {
            let arguments = [&self.stub(script)?.state, &(u64::from(call) + 1).to_string()];
            self.statements.push(scope.helper("STOP_AT_CALL", &arguments));
        }
        self.statements.push(scope.helper("RUN_MAIN", &[name]));
        self.statements.push(match test.ending {
            Ending::Exits(status) => scope.helper("CHECK_STATUS", &[status.to_string()]),
            Ending::Aborts => scope.helper("CHECK_ABORTED", &[""; 0]),
            Ending::CutOff { .. } | Ending::Faults { .. } => {
                scope.helper("CHECK_NO_CRASH", &[""; 0])
            }
            Ending::Throws(_) => return Err(Unprintable::new("an exception leaves `main`")),
            Ending::Returns => return Err(Unprintable::new("its run is too long to interpret")),
        });
        if test.fault().is_some() {
            return Ok(());
        }
        if let Some(effects) = test.effects() {
            self.check_effects(effects);
        }
        self.checks_after(0)?;
        for &(script, count) in &test.stub_calls {
            let is_checked = match test.ending {
                Ending::CutOff { script: last, .. } => script == last,
                // What the stubs have seen ends with the process.
                Ending::Aborts => false,
                _ => count > 0 && self.is_behaviour(script),
            };
            if is_checked {
                let arguments = [&self.stub(script)?.state, &count.to_string()];
                self.statements.push(scope.helper("CHECK_CALLS", &arguments));
            }
        }
        Ok(())
    }

    /// How often a program asks for the time or sets a signal handler is free to change.
    fn is_behaviour(&self, script: ScriptId) -> bool {
        let Source::Stub(function) = self.test.case.scripts[script].source else { return false };
        let function = &self.scope.unit.functions[function];
        function.home != Home::SystemHeader || is_destructive(&function.symbol)
    }

    fn give(&mut self, process: &Process) {
        let (scope, case) = (self.scope, &self.test.case);
        for variable in process.variables.iter().filter(|it| it.presence(case) != Presence::Absent)
        {
            let arguments =
                [text::string(&variable.name), text::string(case.text(variable.content))];
            self.set_up.push(scope.helper("GIVEN_VARIABLE", &arguments));
        }
        for file in &process.files {
            let (name, bytes) = (text::string(&file.name), &case.objects[file.content].bytes);
            self.set_up.extend(match file.presence(case) {
                Presence::Absent => None,
                Presence::Directory => Some(scope.helper("GIVEN_DIRECTORY", &[name])),
                Presence::Present => Some(scope.helper("GIVEN_FILE", &[name, lines(bytes)])),
            });
        }
        let input = case.standard_input.map(|input| &case.objects[input].bytes);
        if let Some(bytes) = input.filter(|bytes| !bytes.is_empty()) {
            self.set_up.push(scope.helper("GIVEN_INPUT", &[lines(bytes)]));
        }
    }

    fn check_effects(&mut self, effects: &Effects) {
        let scope = self.scope;
        let mut add = |helper, arguments: &[String]| {
            self.statements.push(scope.helper(helper, arguments));
        };
        for (helper, bytes) in
            [("CHECK_OUTPUT", &effects.output), ("CHECK_ERRORS", &effects.errors)]
        {
            bytes.iter().for_each(|bytes| add(helper, &[lines(bytes)]));
        }
        let Some(files) = &effects.files else { return };
        for (name, change) in files {
            let name = || text::string(name);
            match change {
                Change::Removed => add("CHECK_REMOVED", &[name()]),
                Change::MadeDirectory => add("CHECK_DIRECTORY", &[name()]),
                Change::Written { bytes, mode } => {
                    match bytes {
                        Some(bytes) => add("CHECK_FILE", &[name(), lines(bytes)]),
                        None => add("CHECK_EXISTS", &[name()]),
                    }
                    mode.iter().for_each(|mode| add("CHECK_MODE", &[name(), format!("0{mode:o}")]));
                }
            }
        }
        add("CHECK_NO_OTHER_CHANGES", &[]);
    }
}

/// A literal in which longer text keeps its lines.
fn lines(bytes: &[u8]) -> String {
    const SHORT: usize = 60;
    if bytes.len() <= SHORT || !bytes.iter().all(|byte| text::is_legible(*byte)) {
        return text::string(bytes);
    }
    let lines = bytes.split_inclusive(|byte| *byte == b'\n').map(text::string);
    Vec::from_iter(lines).join(&format!("\n{}", text::INDENT))
}

/// The two functions of the runtime that depend on the unit.
pub(super) fn glue(scope: &Scope, environment: &Environment, main: &Function) -> String {
    let mut names = environment.names.clone();
    let [count, words, variables, used, is_saving] =
        ["count", "words", "variables", "used", "is_saving"].map(|wish| names.local(scope, wish));
    let converted = |at: usize, name: &str| match main.parameters.get(at).filter(|_| scope.is_cxx())
    {
        Some(parameter) => scope.cast(parameter.ty, name),
        None => format!("(void *){name}"),
    };
    let all = [count.clone(), converted(1, &words), converted(2, &variables)];
    let call = text::call("main", &all[..main.parameters.len()]);
    let call = match scope.types[main.result].kind {
        TypeKind::Void => format!("{call};\n    return 0"),
        _ => format!("return {call}"),
    };
    let scripted = environment.stubs.values().filter(|stub| stub.is_scripted);
    let carried = scripted
        .flat_map(|stub| [&stub.state].into_iter().chain(stub.logs.values().map(|log| &log.name)))
        .map(|name| {
            let arguments =
                [&format!("&{name}"), &format!("sizeof {name}"), &format!("&{used}"), &is_saving];
            text::indented(&scope.helper("chaski_carry_bytes", &arguments)) + ";\n"
        });
    let [call_main, carry, phase, unchecked] =
        ["chaski_call_main", "chaski_carry", "chaski_phase", "UNCHECKED"].map(|it| scope.own(it));
    format!(
        "\nstatic int {call_main}(int {count}, char **{words}, char **{variables})\n{{\n    \
         (void){count}, (void){words}, (void){variables};\n    {phase} = 2;\n    {call};\n}}\n\n\
         {unchecked} static void {carry}(int {is_saving})\n{{\n    long {used} = 0;\n\n    \
         (void){used}, (void){is_saving};\n{}}}\n",
        String::from_iter(carried)
    )
}
