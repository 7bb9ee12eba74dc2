//! The definitions of stubs and callbacks, and of whatever else the linker would miss.

use chaski_model::types::{Signature, TypeId, TypeKind};
use chaski_model::unit::{Extent, Function, GlobalId};

use super::environment::{AnswerLayout, Environment, Identity, Storage, Stub};
use super::{Scope, text};
use crate::system;

/// What `_FORTIFY_SOURCE` turns calls into in linked files, with the same leading parameters.
const FORTIFIED: [(&str, &str); 2] = [
    ("_2", "open open64 openat openat64"),
    ("_chk", "read pread pread64 recv recvfrom readlink getcwd realpath poll gethostname"),
];

/// No runtime needs these, so only a sandboxed `main` reaches any of the real ones.
const NEVER_FORWARDED: &str = "system popen remove unlink unlinkat rename renameat rmdir truncate \
    chmod chown link symlink socket connect bind execl execle execlp execv execve execvp kill";

/// These create or change files, or do so under a name that ends in 64.
const FILE_OPENERS: &str = "fopen freopen open openat creat mkstemp truncate";

/// Enough for a global of incomplete type, which the code can only pass around.
const OPAQUE_SIZE: usize = 64;

impl Scope<'_> {
    /// Whether a stub must be a global symbol. Linked files need that. So does whatever could do harm,
    /// since gcc's link-time optimisation lets calls pass a local one.
    fn is_global(&self, symbol: &str) -> bool {
        !self.plan.linked.is_empty() || is_destructive(symbol) || opens_files(symbol)
    }

    /// Whether a global stub takes a symbol that the runtimes need for themselves.
    fn is_forwarded(&self, symbol: &str) -> bool {
        self.is_global(symbol)
            && system::is_library_function(symbol)
            && !is_destructive(symbol)
            && symbol != "dlsym"
    }

    /// The condition on which a stub passes a call on to the C library, if it ever does. clang's
    /// profiler reads the environment among the constructors.
    fn forwards_when(&self, environment: &Environment, symbol: &str) -> Option<String> {
        let test = if symbol == "getenv" { "< 2" } else { "== 0" };
        let for_tools =
            self.is_forwarded(symbol).then(|| format!("{} {test}", self.own("chaski_phase")));
        let for_program = environment.hosts(self, symbol).then(|| self.own("chaski_is_program"));
        for_tools.into_iter().chain(for_program).reduce(|one, other| format!("{one} || {other}"))
    }
}

pub(super) fn is_destructive(symbol: &str) -> bool {
    NEVER_FORWARDED.split_whitespace().any(|name| name == symbol)
}

pub(super) fn opens_files(symbol: &str) -> bool {
    FILE_OPENERS.split_whitespace().any(|name| name == symbol.trim_end_matches("64"))
}

/// What tests refer to, which goes before them.
pub(super) fn declarations(scope: &Scope, environment: &Environment) -> String {
    let globals = environment.storage.iter().map(|(id, storage)| global(scope, *id, storage));
    let stubs = environment.stubs.iter().map(|(identity, stub)| {
        let callback = Definition::of(scope, environment, identity, stub)
            .filter(|definition| definition.function.is_none())
            .map(|definition| format!("static {};\n", definition.head()));
        callback.unwrap_or_default() + &state(scope, stub)
    });
    let fakes = environment.fakes.values().map(|fake| fake.definition.clone());
    let paragraphs = [globals.collect::<String>(), stubs.collect()].into_iter().chain(fakes);
    paragraphs.filter(|lines| !lines.is_empty()).map(|lines| lines + "\n").collect()
}

/// The functions, which go after the tests so as not to bury them.
pub(super) fn definitions(scope: &Scope, environment: &Environment) -> String {
    let stubs = environment.stubs.iter().filter_map(|(identity, stub)| {
        Some(Definition::of(scope, environment, identity, stub)?.text())
    });
    let symbols = scope.plan.foreign_symbols.iter().enumerate();
    let symbols = symbols.filter(|(_, symbol)| !environment.leaves_real(scope, symbol));
    let all = stubs.chain(symbols.map(|(at, symbol)| foreign(scope, environment, at, symbol)));
    all.filter(|paragraph| !paragraph.is_empty()).map(|paragraph| paragraph + "\n").collect()
}

fn global(scope: &Scope, id: GlobalId, storage: &Storage) -> String {
    let (global, name) = (&scope.unit.globals[id], &storage.name);
    let declaration = match scope.types[global.ty].kind {
        TypeKind::Array { element, length: None } => {
            let length = (storage.size as u64).div_ceil(scope.types[element].size.max(1));
            scope.declare_mutable(element, &format!("{name}[{}]", length.max(1)))
        }
        _ if scope.types[global.ty].size == 0 => {
            format!("long double {name}[{}]", OPAQUE_SIZE / 16)
        }
        _ => scope.declare_mutable(global.ty, name),
    };
    let thread = if global.is_thread_local { "__thread " } else { "" };
    let label = if *name == global.name { String::new() } else { label(&global.symbol) };
    format!("{thread}{declaration}{label};\n")
}

pub(super) fn label(symbol: &str) -> String {
    format!(" __asm__({})", text::string(symbol.as_bytes()))
}

/// The variables and the type that tests and the stub share.
fn state(scope: &Scope, stub: &Stub) -> String {
    if !stub.is_scripted {
        return String::new();
    }
    let mut lines = format!("static struct {} {};\n", scope.own("chaski_stub"), stub.state);
    for log in stub.logs.values() {
        let array = format!("{}[{}]", log.name, log.length);
        lines += &format!("static {};\n", scope.declare_mutable(log.ty, &array));
    }
    if let Some(layout) = &stub.answer {
        let result = stub.result.map(|result| scope.declare_mutable(result, &layout.result));
        let outputs = layout.outputs.values().flat_map(|output| {
            [format!("const void *{}", output.data), format!("unsigned long {}", output.size)]
        });
        let members =
            result.into_iter().chain(outputs).map(|member| text::indented(&member) + ";\n");
        lines += &format!("struct {} {{\n{}}};\n", layout.tag, members.collect::<String>());
    }
    lines
}

struct Definition<'a> {
    scope: &'a Scope<'a>,
    environment: &'a Environment,
    stub: &'a Stub,
    signature: &'a Signature,
    /// None for a callback.
    function: Option<&'a Function>,
}

#[derive(Default)]
struct Block {
    declarations: Vec<String>,
    statements: Vec<String>,
}

impl<'a> Definition<'a> {
    /// A register has none.
    fn of(
        scope: &'a Scope<'a>,
        environment: &'a Environment,
        identity: &Identity,
        stub: &'a Stub,
    ) -> Option<Self> {
        let function = match identity {
            Identity::Function(id) => Some(&scope.unit.functions[*id]),
            _ => None,
        };
        Some(Self { scope, environment, stub, signature: stub.signature(scope)?, function })
    }

    fn head(&self) -> String {
        self.scope.head(self.signature, &self.scope.callee(&self.stub.function), self.parameters())
    }

    fn text(&self) -> String {
        let (scope, head, body) = (self.scope, self.head(), self.body());
        let Some(function) = self.function.filter(|function| scope.is_diverted(function)) else {
            let is_static = self.function.is_none_or(|function| function.is_static);
            return format!("{}{head}\n{body}", if is_static { "static " } else { "" });
        };
        // A local symbol takes the unit's calls alone.
        let (symbol, label) = (&function.symbol, label(&function.symbol));
        if !scope.is_global(symbol) {
            return format!(
                "static {head}{label} __attribute__((__used__));\nstatic {head}\n{body}"
            );
        }
        let unchecked =
            if self.forwarded().is_some() { scope.own("UNCHECKED") + " " } else { String::new() };
        format!("{head}{label};\n{unchecked}{head}\n{body}{}", fortified_alias(symbol))
    }

    /// gcc warns if a parameter that was declared as an array is defined as a pointer.
    fn parameters(&self) -> Vec<String> {
        let Self { scope, stub, signature, .. } = self;
        let declare = |(at, (ty, name)): (usize, (&TypeId, &String))| {
            let length =
                match self.function.and_then(|function| function.parameters.get(at)?.extent) {
                    Some(Extent::Fixed(length)) => Some(length.to_string()),
                    Some(Extent::Parameter(other)) => stub.parameters[..at].get(other).cloned(),
                    None => None,
                };
            match length
                .zip(scope.types.pointee(*ty))
                .filter(|(_, element)| !scope.is_va_list(*element))
            {
                Some((length, element)) => scope.declare(element, &format!("{name}[{length}]")),
                None => scope.declare(*ty, name),
            }
        };
        signature.parameters.iter().zip(&stub.parameters).enumerate().map(declare).collect()
    }

    /// The C library's function and a condition, if this stub passes some calls on to it.
    fn forwarded(&self) -> Option<(&Function, String)> {
        let function = self.function.filter(|function| !function.never_returns)?;
        Some((function, self.scope.forwards_when(self.environment, &function.symbol)?))
    }

    fn body(&self) -> String {
        let Self { scope, stub, .. } = self;
        let mut names = self.environment.names.clone();
        for parameter in &stub.parameters {
            names.local(scope, parameter);
        }
        let [none, answer, rest] = ["none", "answer", "rest"].map(|wish| names.local(scope, wish));
        let mut block = Block::default();
        let extras = self.take_variadic(&mut block, &rest, &mut names);
        let arguments: Vec<_> = stub.parameters.iter().chain(&extras).cloned().collect();
        if let Some((function, condition)) = self.forwarded() {
            block.statements.push(self.forwarding(function, &condition, &arguments));
        }
        self.answer(&mut block, &none, &answer, &arguments);
        let used = block.statements.join(" ");
        let is_used = |name: &&String| text::identifiers(&used).any(|at| used[at] == ***name);
        let unused =
            arguments.iter().filter(|name| !is_used(name)).map(|name| format!("(void){name};"));
        let statements: Vec<_> = unused.chain(block.statements.iter().cloned()).collect();
        let paragraphs = [block.declarations, statements]
            .map(|lines| lines.iter().map(|line| text::indented(line) + "\n").collect::<String>());
        let paragraphs: Vec<_> = paragraphs.into_iter().filter(|lines| !lines.is_empty()).collect();
        format!("{{\n{}}}\n", paragraphs.join("\n"))
    }

    /// Reads, as pointers, the variadic arguments that are written to or passed on.
    fn take_variadic(
        &self,
        block: &mut Block,
        list: &str,
        names: &mut super::scope::Names,
    ) -> Vec<String> {
        let Self { scope, stub, signature, .. } = self;
        let Some(last) = stub.parameters.last().filter(|_| signature.variadic) else {
            return Vec::new();
        };
        let named = stub.parameters.len();
        let last_output = stub.answer.as_ref().and_then(|layout| layout.outputs.keys().next_back());
        let is_forwarded = self.forwarded().is_some();
        let count = last_output
            .map_or(0, |last| *last as usize + 1)
            .max(named + 4 * usize::from(is_forwarded));
        let extras: Vec<_> =
            (named..count).map(|at| names.local(scope, &format!("arg{}", at + 1))).collect();
        if !extras.is_empty() {
            block.declarations.push(format!("__builtin_va_list {list};"));
            block.declarations.push(format!("void *{};", extras.join(", *")));
            block.statements.push(format!("__builtin_va_start({list}, {last});"));
            let reads =
                extras.iter().map(|extra| format!("{extra} = __builtin_va_arg({list}, void *);"));
            block.statements.extend(reads);
            block.statements.push(format!("__builtin_va_end({list});"));
        }
        extras
    }

    fn forwarding(&self, function: &Function, condition: &str, arguments: &[String]) -> String {
        let Self { scope, stub, .. } = self;
        let real = scope.helper("chaski_real", &[text::string(function.symbol.as_bytes())]);
        let call = text::call(
            &format!("((__typeof__({}) *){real})", stub.function),
            &[arguments.join(", ")],
        );
        let condition = format!("if ({condition})");
        match stub.result {
            Some(_) => format!("{condition}\n{}", text::indented(&format!("return {call};"))),
            None => format!("{condition} {{\n{}\n}}", text::indented(&format!("{call};\nreturn;"))),
        }
    }

    fn answer(&self, block: &mut Block, none: &str, answer: &str, arguments: &[String]) {
        let Self { scope, stub, .. } = self;
        let mut aborting = self.environment.aborting.iter().map(|id| &scope.unit.functions[*id]);
        if aborting.any(|handler| self.function.is_some_and(|it| it.name == handler.name)) {
            block.statements.push("__builtin_abort(); /* An assertion has failed. */".into());
        }
        if let Some(function) = self.function.filter(|function| function.never_returns) {
            let count = stub.is_scripted.then(|| self.count_call("0") + ";");
            let fail = scope.helper("chaski_unexpected", &[text::string(function.name.as_bytes())]);
            return block
                .statements
                .extend(count.into_iter().chain(self.records()).chain([fail + ";"]));
        }
        let declare = |declarator: &str| match (&stub.answer, stub.result) {
            (Some(layout), _) => Some(format!("struct {} {declarator}", layout.tag)),
            (None, result) => Some(scope.declare_mutable(result?, declarator)),
        };
        let is_record = stub.result.is_some_and(|result| {
            matches!(scope.types[result].kind, TypeKind::Record(_) | TypeKind::Vector { .. })
        });
        if stub.is_scripted || is_record {
            block.declarations.extend(declare(none).map(|none| format!("static {none};")));
        }
        if !stub.is_scripted {
            let zero = if is_record {
                none
            } else if scope.is_cxx() {
                "{}"
            } else {
                "0"
            };
            return block.statements.extend(stub.result.map(|_| format!("return {zero};")));
        }
        let next =
            || scope.typed(&declare("*").unwrap_or_default(), self.count_call(&format!("&{none}")));
        match declare(&format!("*{answer}")) {
            Some(pointer) if block.statements.is_empty() => {
                block.declarations.push(format!("{pointer} = {};", next()));
            }
            Some(pointer) => {
                block.declarations.push(format!("{pointer};"));
                block.statements.push(format!("{answer} = {};", next()));
            }
            None => block.statements.push(self.count_call("0") + ";"),
        }
        block.statements.extend(self.records());
        block
            .statements
            .extend(stub.answer.iter().flat_map(|layout| self.writes(layout, answer, arguments)));
        block.statements.extend(stub.result.map(|_| match &stub.answer {
            Some(layout) => format!("return {answer}->{};", layout.result),
            None => format!("return *{answer};"),
        }));
    }

    fn count_call(&self, none: &str) -> String {
        self.scope.helper("chaski_called", &[&format!("&{}", self.stub.state), none])
    }

    fn records(&self) -> impl Iterator<Item = String> {
        let record = |log: &super::environment::Log| {
            self.scope.helper("RECORD", &[&self.stub.state, &log.name, &log.parameter]) + ";"
        };
        self.stub.logs.values().map(record)
    }

    fn writes(&self, layout: &AnswerLayout, answer: &str, arguments: &[String]) -> Vec<String> {
        let types = self.scope.types;
        let writes = layout.outputs.iter().map(|(&position, output)| {
            let target =
                self.signature.parameters.get(position as usize).and_then(|ty| types.pointee(*ty));
            let is_qualified = target.is_some_and(|ty| types[ty].is_const || types[ty].is_volatile);
            let target = format!(
                "{}{}",
                if is_qualified { "(void *)" } else { "" },
                arguments[position as usize]
            );
            let [data, size] =
                [&output.data, &output.size].map(|member| format!("{answer}->{member}"));
            self.scope.helper("chaski_copy", &[target, data, size]) + ";"
        });
        writes.collect()
    }
}

fn fortified_alias(symbol: &str) -> String {
    let has = |symbols: &str| symbols.split_whitespace().any(|name| name == symbol);
    let Some((suffix, _)) = FORTIFIED.iter().find(|(_, symbols)| has(symbols)) else {
        return String::new();
    };
    format!("__asm__(\".globl __{symbol}{suffix}; .set __{symbol}{suffix}, {symbol}\");\n")
}

/// Defines a symbol that only linked files refer to, of which nothing is known but its name, as a
/// function that returns zero.
fn foreign(scope: &Scope, environment: &Environment, position: usize, symbol: &str) -> String {
    if system::is_library_variable(symbol) || symbol == "dlsym" {
        return String::new();
    }
    if symbol.starts_with("_Z") {
        // It may be data, and has a declaration that no other must contradict. No test gets to it.
        return format!(
            "__asm__(\".pushsection .text; .weak {symbol}; {symbol}: ud2; .popsection\");\n"
        );
    }
    let is_identifier = text::identifiers(symbol).next() == Some(0..symbol.len());
    let stem = if is_identifier { symbol.to_owned() } else { position.to_string() };
    let (name, label) = (scope.own(&format!("missing_{stem}")), label(symbol));
    let quoted = text::string(symbol.as_bytes());

    let Some(forwards) = scope.forwards_when(environment, symbol) else {
        // The sanitizers have weak definitions of their own for the C library, which would win.
        let weak =
            if system::is_library_function(symbol) { "" } else { " __attribute__((__weak__))" };
        // This result is zero both where integers and where floats are returned.
        let zeros = format!("struct {name}");
        let head = if scope.is_cxx() { format!(";\n{zeros}") } else { String::new() };
        return format!(
            "{zeros} {{ long integer; double real; }}{head} {name}(void){label}{weak};\n\
             {zeros} {name}(void)\n{{\n    static {zeros} zeros;\n\n    return zeros;\n}}\n"
        );
    };
    // What the runtimes call takes integers and pointers only, which six registers pass on.
    let mut names = super::scope::Names::default();
    let arguments = ["a", "b", "c", "d", "e", "f"].map(|wish| names.local(scope, wish));
    let head = format!("long {name}(long {})", arguments.join(", long "));
    let unchecked = scope.own("UNCHECKED");
    let real = scope.helper("chaski_real", &[&quoted]);
    format!(
        "{head}{label};\n{unchecked} {head}\n{{\n    if ({forwards})\n        \
         return ((long (*)(long, ...)){real})({});\n    return 0;\n}}\n{}",
        arguments.join(", "),
        fortified_alias(symbol)
    )
}
