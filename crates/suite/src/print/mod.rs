//! Prints tests as a C file that needs nothing but the unit. It builds and runs nothing.

mod body;
mod calls_in_cxx;
mod checks;
mod comment;
mod constants;
mod environment;
mod float;
pub(crate) mod gtest;
mod harness;
mod initialiser;
mod integer;
mod literals;
mod naming;
pub(crate) mod notes;
mod objects;
mod paragraphs;
mod pointer;
mod process;
mod reach;
mod runtime;
mod scope;
mod scripts;
mod seams;
mod spelling;
mod stubs;
mod text;
mod value;
mod words;

use std::collections::BTreeSet;
use std::ops::Range;

use chaski_model::test::Test;

use self::environment::Environment;
use self::reach::Reach;
pub(crate) use self::runtime::{bare_probes, probes};
pub(crate) use self::scope::Scope;
use self::seams::Seams;
use crate::layout::{Kind, Layout};
use crate::{Copies, Framework};

/// Marks the files that may be overwritten and removed.
pub(crate) const SIGNATURE: &str = "written by chaski";

/// The standard headers that tests may need, each with its names. They define little else.
const HEADERS: [(&str, &str); 3] = [
    ("float.h", "FLT_MAX DBL_MAX"),
    ("limits.h", "SHRT_MIN SHRT_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX ULONG_MAX"),
    ("stddef.h", "NULL"),
];

/// Why a test cannot be written in C.
#[derive(Debug)]
pub(crate) struct Unprintable(pub String);

type Printed<T> = Result<T, Unprintable>;

impl Unprintable {
    fn new(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

/// The warnings that a file turns off, such as `-Wformat`.
pub(crate) type Silenced = BTreeSet<(Compiler, String)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Compiler {
    Clang,
    Gcc,
}

impl Compiler {
    /// As its pragmas spell it.
    pub fn name(self) -> &'static str {
        if self == Self::Clang { "clang" } else { "GCC" }
    }
}

pub(crate) struct Listing {
    pub text: Vec<u8>,
    /// For each test, the lines of its function, counted from 1, and their text.
    pub tests: Vec<(Range<usize>, String)>,
    pub silenced: Silenced,
}

impl Listing {
    pub fn test_at(&self, line: usize) -> Option<usize> {
        self.tests.iter().position(|(lines, _)| lines.contains(&line))
    }

    pub fn tests_naming(&self, name: &str) -> impl Iterator<Item = usize> {
        let names = move |source: &str| text::identifiers(source).any(|at| source[at] == *name);
        (0..self.tests.len()).filter(move |at| names(&self.tests[*at].1))
    }
}

/// Prints one file, or tells which tests stand in the way.
pub(crate) fn file(
    scope: &Scope,
    layout: &Layout,
    kind: Kind,
    silenced: &Silenced,
    tests: &[(&str, &Test)],
) -> Result<Listing, Vec<(usize, Unprintable)>> {
    let reaches: Vec<_> = tests.iter().map(|(_, test)| Reach::of(scope, test)).collect();
    let reached: Vec<_> = tests.iter().map(|(_, test)| *test).zip(&reaches).collect();
    let mut environment = Environment::new(scope, &reached);
    let is_bare = scope.framework == Framework::Bare;
    environment.catches_exit &= !is_bare;
    let hosted = if is_bare { runtime::hosted_macros(scope) } else { Vec::new() };
    let (mut functions, mut unprintable) = (Vec::new(), Vec::new());
    for (position, ((name, test), reach)) in tests.iter().zip(&reaches).enumerate() {
        match body::print(scope, &environment, test, reach).and_then(|it| without(&hosted, it)) {
            Ok(body) => functions.push(format!(
                "{}static void {name}({})\n{{\n{body}}}\n\n",
                scope.comment(test),
                if scope.is_cxx() { "" } else { "void" }
            )),
            Err(reason) => unprintable.push((position, reason)),
        }
    }
    if !unprintable.is_empty() {
        return Err(unprintable);
    }

    let mut seams = Seams::new(scope, &environment);
    if is_bare {
        seams.make_bare(scope);
    }
    let shared = stubs::declarations(scope, &environment);
    let stubs = stubs::definitions(scope, &environment);
    let user = [shared.as_str(), &stubs, &functions.concat(), &seams.at_end].concat();
    let runtime = runtime::select(scope, &seams, &user);
    let mut text = [
        heading(scope, layout, kind),
        pragmas(silenced, kind),
        checked_library(scope, kind),
        seams.before_unit,
    ]
    .concat()
    .into_bytes();
    text.extend(&layout.include);
    let includes = includes(scope, &user) + &scope.framework_includes();
    text.extend(
        [&seams.after_unit, "\n", &includes, UNOPTIMISED, &runtime.macros, &shared]
            .concat()
            .bytes(),
    );

    let mut line = 1 + text.iter().filter(|byte| **byte == b'\n').count();
    let spans = functions.iter().map(|function| {
        let start = line;
        line += function.lines().count();
        (start..line, function.clone())
    });
    let spans = spans.collect();
    let table = runtime::table(scope, &tests.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    text.extend(
        [functions.concat(), table, "\n".to_owned(), stubs, runtime.functions, seams.at_end]
            .concat()
            .bytes(),
    );
    Ok(Listing { text, tests: spans, silenced: silenced.clone() })
}

fn without(hosted_macros: &[String], body: String) -> Printed<String> {
    let mut words = text::identifiers(&body).map(|at| &body[at]);
    let hosted = words.find(|word| hosted_macros.iter().any(|name| name == word));
    let refusal = hosted.map(|name| Unprintable(format!("its {name} needs an operating system")));
    drop(words);
    refusal.map_or(Ok(body), Err)
}

/// Keeps the optimiser from inlining the unit into a test, where it would warn about the test's
/// extreme inputs or reason from them.
const UNOPTIMISED: &str = "\
/* Only the code under test is optimised, and it is not inlined into the tests. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize(\"O0\")
#endif

";

fn heading(scope: &Scope, layout: &Layout, kind: Kind) -> String {
    let source = text::commentable(&layout.source_name);
    let (title, rule) = match kind {
        Kind::Tests if scope.framework == Framework::Bare => {
            ("Tests of", "They run in one process, and static variables are restored after each.")
        }
        Kind::Tests => ("Tests of", "Each test runs in a process of its own."),
        Kind::Faults => {
            ("Reproducers of faults in", "Each one fails for as long as its fault is there.")
        }
    };
    let command = text::commentable(&layout.example_command(kind, scope.framework));
    let signature = scope.framework.signature();
    let choice = match scope.framework {
        Framework::Bare | Framework::Gtest => "",
        _ => ", and name tests to run only those",
    };
    let seams = scope.plan.copies.map(seams_note).unwrap_or_default();
    format!(
        "/* {title} {source}, {signature}.\n \
         * {rule}\n{seams} \
         * Add the flags that {source} is compiled with{choice}:\n \
         *\n \
         *     {command}\n \
         */\n\n"
    )
}

/// Lines of the heading.
fn seams_note(copies: &Copies) -> String {
    let mut changes =
        Vec::from_iter(copies.stubbed().into_iter().map(|name| format!("a stub replaces {name}")));
    changes.extend(copies.has_assembly().then(|| "another processor's assembly is cut out".into()));
    if changes.is_empty() {
        return String::new();
    }
    let lines = changes.iter().map(|change| format!(" *   - {}\n", text::commentable(change)));
    format!(" * They run a marked copy of the code, in which:\n{}", String::from_iter(lines))
}

fn checked_library(scope: &Scope, kind: Kind) -> String {
    const LINES: &str = "#ifndef _GLIBCXX_ASSERTIONS\n#define _GLIBCXX_ASSERTIONS 1\n#endif\n";
    (if scope.is_cxx() && kind == Kind::Faults { LINES } else { "" }).to_owned()
}

fn pragmas(silenced: &Silenced, kind: Kind) -> String {
    let mut silenced = silenced.clone();
    if kind == Kind::Faults {
        // gcc sees some of the faults coming; the first covers versions that lack the others.
        let foreseen = ["-Wpragmas", "-Wnonnull", "-Wstringop-overflow", "-Wstringop-overread"];
        silenced.extend(foreseen.map(|option| (Compiler::Gcc, option.to_owned())));
    }
    let lines = |compiler: Compiler| -> String {
        let own = silenced.iter().filter(|(owner, _)| *owner == compiler);
        let mut options: Vec<_> = own.map(|(_, option)| option).collect();
        let compiler = compiler.name();
        options.sort_by_key(|option| *option != "-Wpragmas");
        options
            .iter()
            .map(|option| format!("#pragma {compiler} diagnostic ignored \"{option}\"\n"))
            .collect()
    };
    match (lines(Compiler::Clang), lines(Compiler::Gcc)) {
        (clang, gcc) if clang.is_empty() && gcc.is_empty() => String::new(),
        (clang, gcc) if clang.is_empty() => format!("#ifndef __clang__\n{gcc}#endif\n\n"),
        (clang, gcc) if gcc.is_empty() => format!("#ifdef __clang__\n{clang}#endif\n\n"),
        (clang, gcc) => format!("#ifdef __clang__\n{clang}#else\n{gcc}#endif\n\n"),
    }
}

fn includes(scope: &Scope, user: &str) -> String {
    let words: BTreeSet<_> = text::identifiers(user).map(|at| &user[at]).collect();
    let is_missing = |name: &str| words.contains(name) && !scope.unit.names.contains(name);
    let needed = HEADERS.iter().filter(|(_, names)| {
        names.split_whitespace().any(|name| is_missing(name) && !scope.macros.is_defined(name))
    });
    let headers = needed
        .map(|(header, _)| *header)
        .chain((scope.is_cxx() && user.contains("std::move(")).then_some("utility"));
    let lines: String = headers.map(|header| format!("#include <{header}>\n")).collect();
    if lines.is_empty() { lines } else { lines + "\n" }
}
