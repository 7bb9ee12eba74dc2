//! What one file must define for its tests: stubs, callbacks, registers and missing globals.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chaski_model::case::{ScriptId, Source, is_hosted};
use chaski_model::cxx::Fake;
use chaski_model::test::{Ending, Root, Test};
use chaski_model::types::{RecordId, Signature, TypeId, TypeKind};
use chaski_model::unit::{FunctionId, GlobalId};

use super::Scope;
use super::reach::Reach;
use super::scope::Names;

/// Identifies a stub across the tests of a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Identity {
    Function(FunctionId),
    /// Its name, its type as C, and how many such callbacks come before it in the same test.
    Callback(String, String, usize),
    Register(u64, u8),
}

pub(super) struct Stub {
    /// What the names of its parts start with.
    pub stem: String,
    /// The C function that answers.
    pub function: String,
    /// The variable that holds its script and counts its calls.
    pub state: String,
    /// A function type; none for a register.
    pub ty: Option<TypeId>,
    /// None for a register and for `void`.
    pub result: Option<TypeId>,
    pub parameters: Vec<String>,
    /// Whether any test refers to its state.
    pub is_scripted: bool,
    /// The struct for its answers, if they hold more than a result.
    pub answer: Option<AnswerLayout>,
    /// By parameter position.
    pub logs: BTreeMap<u32, Log>,
}

pub(super) struct AnswerLayout {
    pub tag: String,
    pub result: String,
    /// By argument position.
    pub outputs: BTreeMap<u32, Output>,
    members: Names,
}

/// The names of the two members that describe one output.
pub(super) struct Output {
    pub data: String,
    pub size: String,
}

/// The array that keeps one argument of a stub's first calls.
pub(super) struct Log {
    pub name: String,
    pub parameter: String,
    pub ty: TypeId,
    pub length: u32,
}

/// The definition of a global that the unit only declares.
pub(super) struct Storage {
    pub name: String,
    /// As many bytes as any test gives it.
    pub size: usize,
}

#[derive(Default)]
pub(super) struct Environment {
    /// All that is declared at file scope for the tests.
    pub names: Names,
    pub stubs: BTreeMap<Identity, Stub>,
    pub storage: BTreeMap<GlobalId, Storage>,
    /// Those that tests make.
    pub fakes: BTreeMap<RecordId, Fake>,
    pub fails_allocations: bool,
    pub catches_exit: bool,
    /// Some test runs `main` as a program.
    pub has_programs: bool,
    /// All do, so the functions that such a run has for real need no stubs.
    has_only_programs: bool,
    /// The stubs that abort, so that a failed assertion fails its reproducer.
    pub aborting: Vec<FunctionId>,
    /// The functions that print in some test.
    printers: BTreeSet<FunctionId>,
}

impl Stub {
    pub fn signature<'a>(&self, scope: &Scope<'a>) -> Option<&'a Signature> {
        scope.types.signature(self.ty?)
    }
}

impl Environment {
    pub fn new(scope: &Scope, tests: &[(&Test, &Reach)]) -> Self {
        let programs = tests.iter().filter(|(test, _)| test.case.process.is_some()).count();
        let mut environment = Self {
            has_programs: programs > 0,
            has_only_programs: programs > 0 && programs == tests.len(),
            ..Self::default()
        };
        let made = tests
            .iter()
            .flat_map(|(test, _)| &test.case.calls)
            .filter_map(|call| scope.unit.class_behind(scope.unit.functions[call.function].result));
        environment.fakes = made
            .filter_map(|class| {
                Some((class, scope.unit.cxx.as_ref()?.classes[&class].fake.clone()?))
            })
            .collect();
        for &id in scope.plan.stubbed {
            let function = &scope.unit.functions[id];
            let is_idle = scope.is_of_fake(id)
                && !environment.fakes.values().any(|fake| fake.stubs.contains(&id));
            if is_idle || environment.leaves_real(scope, &function.symbol) {
                continue;
            }
            let wishes = function.parameters.iter().map(|parameter| parameter.name.as_str());
            let mut stub =
                environment.new_stub(scope, &function.name, Some(function.ty), wishes.collect());
            stub.function = match scope.is_diverted(function) {
                true => environment.names.global(scope, &format!("fake_{}", stub.stem)),
                false => function.name.clone(),
            };
            environment.stubs.insert(Identity::Function(id), stub);
        }
        for &id in scope.plan.undefined_globals {
            environment.add_storage(scope, id);
        }
        for (test, reach) in tests {
            environment.add_test(scope, test, reach);
        }
        if tests.iter().any(|(test, _)| test.fault().is_some()) {
            let handlers = scope.plan.assertion_handlers.unwrap_or_default();
            environment.aborting.extend(handlers);
        }
        environment
    }

    /// Whether the stub of this symbol gives way to the C library in a run of `main`.
    pub fn hosts(&self, scope: &Scope, symbol: &str) -> bool {
        self.has_programs
            && is_hosted(symbol)
            && !scope.plan.copies.is_some_and(|copies| copies.stubs(symbol))
    }

    pub fn leaves_real(&self, scope: &Scope, symbol: &str) -> bool {
        self.has_only_programs && self.hosts(scope, symbol)
    }

    fn new_stub(
        &mut self,
        scope: &Scope,
        name: &str,
        ty: Option<TypeId>,
        wishes: Vec<&str>,
    ) -> Stub {
        let stem = name.trim_start_matches('_').to_owned();
        let signature = ty.and_then(|ty| scope.types.signature(ty));
        let state = if ty.is_some() { format!("{stem}_stub") } else { stem.clone() };
        let state = self.names.global(scope, &state);
        let mut locals = self.names.clone();
        let parameters =
            (0..signature.map_or(0, |signature| signature.parameters.len())).map(|at| {
                let wish = wishes.get(at).filter(|wish| !wish.is_empty());
                locals.local(
                    scope,
                    &wish.map_or_else(|| format!("arg{}", at + 1), |wish| wish.to_string()),
                )
            });
        let result = signature.map(|signature| signature.result);
        Stub {
            parameters: parameters.collect(),
            stem,
            function: String::new(),
            state,
            ty,
            result: result.filter(|result| scope.types[*result].kind != TypeKind::Void),
            is_scripted: false,
            answer: None,
            logs: BTreeMap::new(),
        }
    }

    fn add_storage(&mut self, scope: &Scope, id: GlobalId) {
        let global = &scope.unit.globals[id];
        if crate::system::is_library_variable(&global.symbol) {
            return;
        }
        // Under a name of its own, it can be written to and can have a type that is complete.
        let ty = &scope.types[global.ty];
        let is_array = matches!(ty.kind, TypeKind::Array { .. });
        let name = match ty.is_const || ty.size == 0 && !is_array {
            true => self.names.global(scope, &format!("{}_storage", global.name)),
            false => global.name.clone(),
        };
        self.storage.insert(id, Storage { name, size: 0 });
    }

    fn add_test(&mut self, scope: &Scope, test: &Test, reach: &Reach) {
        let case = &test.case;
        self.fails_allocations |= !case.failing_allocations.is_empty();
        self.catches_exit |= matches!(test.ending, Ending::Exits(_)) && case.process.is_none();
        if test.printed.as_ref().is_some_and(|printed| !printed.is_empty()) {
            self.printers.extend(case.calls.last().map(|call| call.function));
        }
        for (global, object) in &case.globals {
            if let Some(storage) = self.storage.get_mut(global) {
                storage.size = storage.size.max(case.objects[*object].bytes.len());
            }
        }
        let identities: HashMap<_, _> =
            reach.scripts.iter().map(|&id| (id, identify(scope, test, reach, id))).collect();
        for id in &reach.scripts {
            let script = &case.scripts[*id];
            self.add_stand_in(scope, &identities[id], &script.source);
            let Some(stub) = self.stubs.get_mut(&identities[id]) else { continue };
            stub.is_scripted = true;
            for (position, _) in script.answers.iter().flat_map(|answer| &answer.outputs) {
                add_output(scope, &mut self.names, stub, *position);
            }
        }
        for check in test.checks.iter().filter(|_| test.fault().is_none()) {
            if let Root::StubArgument { script, call, position } = check.place.root
                && let Some(stub) = identities.get(&script).and_then(|key| self.stubs.get_mut(key))
            {
                add_log(scope, &mut self.names, stub, position, call);
            }
        }
    }

    /// Callbacks and registers exist only as far as tests have them.
    fn add_stand_in(&mut self, scope: &Scope, identity: &Identity, source: &Source) {
        let stub = match source {
            _ if self.stubs.contains_key(identity) => return,
            Source::Stub(_) => return,
            Source::Callback { name, ty } => {
                let name = if name.trim_matches('_').is_empty() { "callback" } else { name };
                let mut stub = self.new_stub(scope, name, Some(*ty), Vec::new());
                stub.function = self.names.global(scope, &format!("fake_{}", stub.stem));
                stub
            }
            Source::Register { address, .. } => {
                self.new_stub(scope, &format!("register_{address:x}"), None, Vec::new())
            }
        };
        self.stubs.insert(identity.clone(), stub);
    }

    pub fn stub_for(
        &self,
        scope: &Scope,
        test: &Test,
        reach: &Reach,
        script: ScriptId,
    ) -> Option<&Stub> {
        reach.scripts.get(&script)?;
        self.stubs.get(&identify(scope, test, reach, script))
    }

    /// The name through which a test can assign to a global.
    pub fn writable_name(&self, scope: &Scope, id: GlobalId) -> Option<String> {
        let global = &scope.unit.globals[id];
        match self.storage.get(&id) {
            Some(storage) => Some(storage.name.clone()),
            None => (!scope.types[global.ty].is_const).then(|| global.name.clone()),
        }
    }

    /// Whether the function that this test is about prints in any test.
    pub fn prints(&self, test: &Test) -> bool {
        test.case.calls.last().is_some_and(|call| self.printers.contains(&call.function))
    }
}

fn identify(scope: &Scope, test: &Test, reach: &Reach, script: ScriptId) -> Identity {
    let callback = |id: ScriptId| match &test.case.scripts[id].source {
        Source::Callback { name, ty } => Some((name, scope.declare(*ty, ""))),
        _ => None,
    };
    match test.case.scripts[script].source {
        Source::Stub(function) => Identity::Function(function),
        Source::Register { address, bytes } => Identity::Register(address, bytes),
        Source::Callback { ref name, ty } => {
            let this = callback(script);
            let before = reach.scripts.range(..script).filter(|other| callback(**other) == this);
            Identity::Callback(name.clone(), scope.declare(ty, ""), before.count())
        }
    }
}

fn add_output(scope: &Scope, names: &mut Names, stub: &mut Stub, position: u32) {
    let Some(signature) = stub.signature(scope) else { return };
    let is_pointer = match signature.parameters.get(position as usize) {
        Some(ty) => scope.types.pointee(*ty).is_some(),
        None => signature.variadic && !signature.parameters.is_empty(),
    };
    if !is_pointer {
        return;
    }
    let layout = stub.answer.get_or_insert_with(|| {
        let mut members = Names::default();
        let tag = names.global(scope, &format!("{}_answer", stub.stem));
        AnswerLayout {
            tag,
            result: members.local(scope, "result"),
            outputs: BTreeMap::new(),
            members,
        }
    });
    let parameter = stub.parameters.get(position as usize).cloned();
    let parameter = parameter.unwrap_or_else(|| format!("arg{}", position + 1));
    layout.outputs.entry(position).or_insert_with(|| Output {
        data: layout.members.local(scope, &parameter),
        size: layout.members.local(scope, &format!("{parameter}_size")),
    });
}

fn add_log(scope: &Scope, names: &mut Names, stub: &mut Stub, position: u32, call: u32) {
    let types = stub.signature(scope).map(|signature| &signature.parameters);
    let Some(&ty) = types.and_then(|types| types.get(position as usize)) else { return };
    let parameter = stub.parameters[position as usize].clone();
    let log = stub.logs.entry(position).or_insert_with(|| {
        let name = names.global(scope, &format!("{}_{parameter}", stub.stem));
        Log { name, parameter, ty, length: 0 }
    });
    log.length = log.length.max(call + 1);
}
