//! What goes just before and after the unit, to rename and divert symbols without editing it.

use std::collections::{BTreeMap, BTreeSet};

use chaski_model::types::Home;
use chaski_model::unit::{Function, FunctionId};

use super::Scope;
use super::environment::Environment;
use super::stubs::{label, opens_files};
use crate::system;

/// The functions that can be made to fail, each with another name that glibc has for it.
const ALLOCATORS: [(&str, &str); 6] = [
    ("malloc", "__libc_malloc"),
    ("calloc", "__libc_calloc"),
    ("realloc", "__libc_realloc"),
    ("aligned_alloc", "__libc_memalign"),
    ("strdup", "__strdup"),
    ("strndup", "__strndup"),
];
const EXITS: [&str; 4] = ["exit", "_exit", "_Exit", "quick_exit"];

/// The runtimes cannot do with a stand-in for these, so the unit's own are always renamed.
const INDISPENSABLE: [&str; 7] =
    ["malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "dlsym"];

/// Compilers may turn a call of these into one of another function, which would miss the stub.
const REWRITTEN: &str = "fork execl execle execlp execv execve execvp printf fprintf fputs fwrite";

#[derive(Default)]
pub(super) struct Seams {
    pub before_unit: String,
    pub after_unit: String,
    /// Definitions that follow the runtime.
    pub at_end: String,
    /// The parts of the runtime that are reached through a symbol rather than by name.
    pub roots: Vec<String>,
    /// The symbols that this program defines, and so cannot simply take from the C library.
    pub taken: BTreeSet<String>,
    /// The allocators that this program defines for linked files, each with glibc's other name.
    pub interposed: BTreeMap<&'static str, &'static str>,
    pub has_main: bool,
}

impl Scope<'_> {
    /// Whether a stub takes over a symbol under another C name. The name in a system header may
    /// have an assembler label, attributes or an inline body, none of which fit a stub.
    pub(super) fn is_diverted(&self, function: &Function) -> bool {
        let is_of_fake =
            || self.unit.function_named(&function.name).is_some_and(|id| self.is_of_fake(id));
        // In C++, a definition would have to repeat the namespace, linkage and `noexcept` too.
        let is_library = self.is_cxx() && !is_of_fake()
            || function.home == Home::SystemHeader
            || function.symbol != function.name
            || system::is_library_function(&function.symbol);
        is_library && !function.is_static && !self.is_renamed(function)
    }

    /// Whether a macro gives a function of the unit, or a stub, another name than the C library's,
    /// which compilers and runtimes rely on. Linked files need the real name, if it is to be had.
    fn is_renamed(&self, function: &Function) -> bool {
        let is_seam = self.plan.copies.is_some_and(|it| it.stubs(&function.name));
        let is_own = (function.is_defined || is_seam) && function.home != Home::SystemHeader;
        let is_stubbed =
            || self.plan.stubbed.iter().any(|id| self.unit.functions[*id].name == function.name);
        !function.is_static
            && !self.is_cxx()
            && match INDISPENSABLE.contains(&function.symbol.as_str()) {
                true => is_own || is_stubbed(),
                false if !self.plan.linked.is_empty() => false,
                false if is_own => system::is_libc_function(&function.symbol),
                false => {
                    REWRITTEN.split_whitespace().any(|name| name == function.symbol) && is_stubbed()
                }
            }
    }
}

impl Seams {
    pub fn new(scope: &Scope, environment: &Environment) -> Self {
        let mut seams = Self::default();
        let (plan, unit) = (scope.plan, scope.unit);
        let has_stub = |symbol: &str| !environment.leaves_real(scope, symbol);
        let mut stubbed = plan.stubbed.to_vec();
        stubbed.retain(|id| has_stub(&unit.functions[*id].symbol));
        if stubbed.iter().any(|id| system::is_library_function(&unit.functions[*id].symbol)) {
            seams.before_unit +=
                "#undef _FORTIFY_SOURCE /* It would lead calls past the stubs. */\n";
        }
        seams.guard_file_offsets(scope, &stubbed);
        for (id, function) in unit.functions.iter_enumerated() {
            let is_stubbed = stubbed.contains(&id);
            if function.name == "main" {
                seams.move_main(scope, function);
                if environment.has_programs {
                    seams.at_end += &super::process::glue(scope, environment, function);
                }
            } else if scope.is_renamed(function) {
                let new_name = scope.own(&format!("unit_{}", function.name));
                seams.before_unit += &format!("#define {} {new_name}\n", function.name);
            } else if function.is_defined && !function.is_inline_only || is_stubbed {
                seams.taken.insert(function.symbol.clone());
            } else if function.is_defined && function.home != Home::SystemHeader {
                seams.give_external_definition(scope, function);
            } else if environment.fails_allocations
                && ALLOCATORS.iter().any(|(name, _)| *name == function.name)
            {
                seams.before_unit += &format!("#define {0} chaski_unit_{0}\n", function.name);
                seams.roots.push(format!("chaski_failing_{}", function.name));
            }
        }
        let globals = unit.globals.iter_enumerated();
        let defined = globals
            .filter(|(id, global)| global.is_defined || environment.storage.contains_key(id));
        seams.taken.extend(defined.map(|(_, global)| global.symbol.clone()));
        seams.taken.extend(
            plan.foreign_symbols.iter().filter(|name| *name != "dlsym" && has_stub(name)).cloned(),
        );
        if environment.fails_allocations && plan.linked_allocations_can_fail {
            seams.interpose_allocators();
        }
        if environment.catches_exit {
            seams.catch_exits(scope);
        }
        seams
    }

    /// `_FILE_OFFSET_BITS` decides whether `fopen` is `fopen64`, and only one of them has a stub.
    fn guard_file_offsets(&mut self, scope: &Scope, stubbed: &[FunctionId]) {
        let mut stubs = stubbed.iter().map(|id| &scope.unit.functions[*id]);
        let is_affected = |function: &&Function| {
            function.home == Home::SystemHeader
                && opens_files(&function.name)
                && !function.name.ends_with("64")
        };
        if let Some(function) = stubs.find(is_affected) {
            let (test, needed) =
                if function.symbol == function.name { ("", "without") } else { ("!", "with") };
            self.after_unit += &format!(
                "#if defined __GLIBC__ && {test}defined __USE_FILE_OFFSET64\n\
             #error \"Build these tests {needed} -D_FILE_OFFSET_BITS=64, or they would open real files.\"\n\
             #endif\n"
            );
        }
    }

    /// Only the symbol changes, so that tests call `main` and its end still returns 0.
    fn move_main(&mut self, scope: &Scope, main: &Function) {
        let types = main.parameters.iter().map(|parameter| scope.builtin(parameter.ty));
        let list =
            types.reduce(|list, ty| format!("{list}, {ty}")).unwrap_or_else(|| "void".to_owned());
        let storage = if main.is_static { "static " } else { "" };
        let (result, label) = (scope.builtin(main.result), label(&scope.own("unit_main")));
        self.before_unit += &format!("{storage}{result} main({list}){label};\n");
        self.has_main = true;
    }

    /// A C99 `inline` function has no symbol until something declares it `extern`.
    fn give_external_definition(&mut self, scope: &Scope, function: &Function) {
        self.after_unit += &format!("extern __typeof__({0}) {0};\n", function.name);
        if !scope.plan.linked.is_empty() {
            self.after_unit += &format!("#pragma weak {}\n", function.name);
        }
    }

    /// All of them, since an optimiser turns a call of one into a call of another.
    fn interpose_allocators(&mut self) {
        self.interposed
            .extend(ALLOCATORS.into_iter().filter(|(name, _)| !self.taken.contains(*name)));
        self.roots.extend(self.interposed.keys().map(|name| format!("chaski_linked_{name}")));
    }

    fn catch_exits(&mut self, scope: &Scope) {
        let is_called = |name: &&str| {
            scope.unit.function_named(name).is_some() || !scope.plan.linked.is_empty()
        };
        let status = super::scope::Names::default().local(scope, "status");
        for name in EXITS.into_iter().filter(is_called) {
            if self.taken.insert(name.to_owned()) {
                let function = scope.own(&format!("chaski_catch_{name}"));
                let call = scope.helper("chaski_exiting", &[&format!("\"{name}\""), &status]);
                self.at_end += &format!(
                    "\nvoid {function}(int){};\nvoid {function}(int {status})\n{{\n    {call};\n}}\n",
                    label(name)
                );
            }
        }
    }
}
