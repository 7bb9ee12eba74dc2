//! Some code of C++ is compiled only where it is used: templates, default arguments, initialisers of
//! members, inline variables, and the constructors that the compiler writes. A caller may use what this
//! unit does not, so the IR does not show all that can get at the unit's statics.

use chaski_ir::{Linkage, Module, mangling};
use chaski_model::cxx::plain_name;
use chaski_model::unit::Unit;
use clang_sys::CXCursor_FunctionDecl;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::libclang::Parsed;
use crate::preprocessed::Preprocessed;
use crate::syntax::{Span, block_of};
use crate::tokens::{is_identifier, spans, tokens};
use crate::unit::{is_namespace, named_functions, project_declarations};

/// The language and its library call these without the project naming them.
const FOUND_BY_ARGUMENT: [&str; 8] = [
    "begin",
    "end",
    "get",
    "swap",
    "iter_move",
    "iter_swap",
    "make_error_code",
    "make_error_condition",
];

#[derive(Default)]
pub struct OnDemand {
    /// The names that are used outside the bodies below.
    loose: FxHashSet<String>,
    /// Those in each body that has one form and hands out no type of its own, by function.
    in_bodies: FxHashMap<String, FxHashSet<String>>,
    /// Functions that can be called without their name: through an object, or as an operator.
    nameless: FxHashSet<String>,
}

impl OnDemand {
    pub fn read(parsed: &Parsed, text: &Preprocessed) -> Self {
        let (mut this, functions) = (Self::default(), named_functions(parsed, |_| true));
        let (mut bodies, declarations) = (Vec::new(), project_declarations(parsed));
        let declared = FxHashSet::from_iter(declarations.iter().map(|it| it.spot().offset()));
        let names_in = |span: Span| {
            let (start, part) = (span.start, text.text.get(span).unwrap_or_default());
            let declared = &declared;
            let used = spans(part).filter(move |it| !declared.contains(&(start + it.start)));
            used.filter(|it| is_identifier(&part[it.clone()]))
                .map(move |it| (start + it.start, String::from_utf8_lossy(&part[it]).into_owned()))
        };
        for function in functions {
            let (cursor, own) = (function.cursor, function.cursor.name());
            let is_free = cursor.kind() == CXCursor_FunctionDecl && !function.is_local;
            if !is_free || !is_identifier(own.as_bytes()) || FOUND_BY_ARGUMENT.contains(&&*own) {
                this.nameless.insert(function.name.clone());
            }
            let Some(body) = block_of(cursor).map(|it| it.span()) else { continue };
            let head = text.text.get(cursor.span().start..body.start).unwrap_or_default();
            if function.is_local {
                this.loose.extend(names_in(body).map(|it| it.1));
            } else if !function.is_templated && !tokens(head).any(|word| word == b"auto") {
                let names = names_in(body.clone()).map(|it| it.1);
                this.in_bodies.entry(function.name).or_default().extend(names);
                bodies.push(body);
            }
        }
        bodies.sort_by_key(|it| it.start);
        let is_in_body = |at: usize| {
            bodies.get(bodies.partition_point(|it| it.end <= at)).is_some_and(|it| it.start <= at)
        };
        let mut done = 0;
        for span in declarations.iter().filter(|it| !is_namespace(**it)).map(|it| it.span()) {
            let rest = span.start.max(done)..span.end;
            done = done.max(span.end);
            this.loose.extend(names_in(rest).filter(|it| !is_in_body(it.0)).map(|it| it.1));
        }
        this
    }

    /// The symbols with internal linkage that such code may use.
    pub fn symbols(mut self, unit: &Unit, module: &Module) -> Vec<String> {
        let defined = || module.functions.iter().filter(|it| it.is_defined());
        let emitted = FxHashSet::from_iter(defined().map(|it| &*it.name));
        let mut called = FxHashSet::default();
        for (id, function) in unit.functions.iter_enumerated() {
            if emitted.contains(&*function.symbol) {
                self.in_bodies.remove(&function.name);
            }
            if self.nameless.contains(&function.name) {
                let instances = unit.cxx.iter().filter_map(|it| it.instances.get(&id)).flatten();
                called.extend(instances.chain([&function.symbol]));
            }
        }
        self.loose.extend(self.in_bodies.into_values().flatten());
        let is_named = |symbol: &str| {
            let name = plain_name(&mangling::readable(symbol));
            name.rsplit("::").next().is_some_and(|own| self.loose.contains(own))
        };
        let functions = defined().map(|it| (&it.name, it.linkage));
        let all = functions.chain(module.data.iter().map(|it| (&it.name, it.linkage)));
        all.filter(|&(symbol, linkage)| {
            linkage == Linkage::Internal && (called.contains(symbol) || is_named(symbol))
        })
        .map(|it| it.0.clone())
        .collect()
    }
}
