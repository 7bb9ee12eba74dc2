//! Picks the paragraphs of the runtime that a file uses, and fits them to the unit.

use std::collections::{BTreeSet, HashMap};

use super::paragraphs::{self, LIBC, Paragraph, Section};
use super::seams::Seams;
use super::{Scope, text};
use crate::Framework;

const TABLE: &str = include_str!("../../runtime/table.h");
const PROBES: &str = include_str!("../../runtime/probes.c");
const BARE_PROBES: &str = include_str!("../../runtime/frameworks/bare_probes.c");

/// What others call, if the framework has them.
const ENTRIES: [&str; 6] = [
    "main",
    "chaski_gtest_run",
    "setUp",
    "tearDown",
    "__asan_default_options",
    "__ubsan_default_options",
];

/// Tells the stubs when to forward. Nothing calls it by name.
const PHASES: &str = "chaski_begin";

/// Each ends the lines that matter only in a file which uses one of these names.
const CONDITIONS: [(&str, &[&str]); 2] = [
    (" /* if C library stubs */", &["chaski_phase"]),
    (" /* if standard streams */", &["CHECK_PRINTED", "STANDARD_INPUT"]),
];

const IF_CXX: &str = " /* if C++ */";
/// How the lines start that declare what others find by its symbol.
const EXPORTED: [&str; 2] = ["const char *__", "const char *chaski_gtest_"];

pub(super) struct Runtime {
    /// Goes before the stubs and tests.
    pub macros: String,
    /// Goes after the table of tests.
    pub functions: String,
}

/// The names that these lead to, given each paragraph's name and text.
fn closure<'a>(mut open: Vec<&'a str>, texts: &[(&str, &'a str)]) -> BTreeSet<&'a str> {
    let mut needed = BTreeSet::new();
    while let Some(name) = open.pop() {
        if needed.insert(name) {
            let named = texts.iter().filter(|(declared, _)| *declared == name);
            open.extend(named.flat_map(|&(_, text)| text::identifiers(text).map(|at| &text[at])));
        }
    }
    needed
}

/// The macros that need an operating system, as the file would name them.
pub(super) fn hosted_macros(scope: &Scope) -> Vec<String> {
    let all = paragraphs::of(Framework::Bare);
    let texts = Vec::from_iter(all.iter().map(|it| (it.name, it.text)));
    let lacking = LIBC.lines().map(paragraphs::declared_name);
    let lacking = lacking.filter(|name| all.iter().all(|it| it.name != *name));
    let lacking = BTreeSet::from_iter(lacking.chain(["chaski_real"]));
    let macros = all.iter().filter(|it| it.section == Section::Macros);
    let hosted = macros.filter(|it| !closure(vec![it.name], &texts).is_disjoint(&lacking));
    hosted.map(|it| scope.own(it.name)).collect()
}

/// The part of the runtime that `user` needs.
pub(super) fn select(scope: &Scope, seams: &Seams, user: &str) -> Runtime {
    let all = paragraphs::of(scope.framework);
    let words: BTreeSet<_> = text::identifiers(user).map(|at| &user[at]).collect();
    let uses = |name: &str| words.contains(scope.own(name).as_str());
    let conditions = CONDITIONS.map(|(mark, names)| (mark, names.iter().any(|name| uses(name))));
    let conditions = [&conditions[..], &[(IF_CXX, scope.is_cxx())]].concat();
    let texts: Vec<_> = all.iter().map(|paragraph| adapt(paragraph, seams, &conditions)).collect();
    let used = all.iter().map(|paragraph| paragraph.name).filter(|name| uses(name));
    let entries =
        ENTRIES.into_iter().filter(|name| *name == "main" || !scope.unit.names.contains(*name));
    let roots =
        seams.roots.iter().map(String::as_str).chain(uses("chaski_phase").then_some(PHASES));
    let roots =
        roots.chain(scope.macros.is_defined("__CHASKI_TWIN__").then_some("chaski_newlib_classes"));
    let named = Vec::from_iter(all.iter().zip(&texts).map(|(it, text)| (it.name, text.as_str())));
    let needed = closure(used.chain(entries).chain(roots).collect(), &named);
    let section = |section: Section, joint: &str| {
        let chosen = all.iter().zip(&texts);
        let chosen = chosen.filter(|(paragraph, _)| {
            paragraph.section == section && needed.contains(paragraph.name)
        });
        rename(scope, &chosen.map(|(_, text)| text.clone() + joint).collect::<String>())
    };
    let functions = format!(
        "/* The C library, under names of our own: its headers might clash with the code under test. */\n\
         {}\n{}\n",
        section(Section::Libc, "\n"),
        section(Section::Functions, "\n\n").trim_end()
    );
    Runtime { macros: section(Section::Macros, "\n\n"), functions }
}

/// Fits a paragraph to what the program around it defines.
fn adapt(paragraph: &Paragraph, seams: &Seams, conditions: &[(&str, bool)]) -> String {
    let Paragraph { name, text, .. } = paragraph;
    let libc = text.split_once(" __asm__(\"").filter(|_| paragraph.section == Section::Libc);
    if let Some((prototype, symbol)) =
        libc.map(|(head, label)| (head, label.trim_end_matches("\");")))
    {
        if seams.taken.contains(symbol) {
            let pointer = prototype.replace(name, "(*)");
            return format!("#define {name} (({pointer})chaski_real(\"{symbol}\"))");
        }
        if let Some(other) = seams.interposed.get(symbol) {
            return next_allocator(prototype, symbol, other);
        }
    }
    if *name == "main" && seams.has_main {
        let head = "int chaski_main(int, char **) __asm__(\"main\");\nint chaski_main(";
        return text.replace("int main(", head);
    }
    chosen_lines(text, conditions)
}

fn chosen_lines(text: &str, conditions: &[(&str, bool)]) -> String {
    let is_cxx = conditions.contains(&(IF_CXX, true));
    let lines = text.lines().filter_map(|line| {
        let mut marked =
            conditions.iter().filter_map(|(mark, holds)| Some((line.strip_suffix(mark)?, holds)));
        marked.next().map_or(Some(line), |(line, holds)| holds.then_some(line))
    });
    let is_exported = |line: &str| {
        is_cxx && line.ends_with(';') && EXPORTED.iter().any(|it| line.starts_with(it))
    };
    let lines =
        lines.map(
            |line| if is_exported(line) { format!("extern \"C\" {line}") } else { line.to_owned() },
        );
    lines.collect::<Vec<_>>().join("\n")
}

/// The sanitizer's allocator if there is one, or else glibc's. `dlsym` may itself allocate.
fn next_allocator(prototype: &str, symbol: &str, in_glibc: &str) -> String {
    let [name, checked, plain] =
        ["", "checked_", "plain_"].map(|kind| format!("chaski_{kind}{symbol}"));
    format!(
        "{}\n    __asm__(\"__interceptor_{symbol}\") __attribute__((__weak__));\n\
         {} __asm__(\"{in_glibc}\");\n\
         #define {name} ({checked} ? {checked} : {plain})",
        prototype.replace(&name, &checked),
        prototype.replace(&name, &plain),
    )
}

/// Keeps the runtime's names clear of the unit's, and its local names clear of the unit's macros.
fn rename(scope: &Scope, source: &str) -> String {
    let mut known = HashMap::new();
    let (mut renamed, mut copied) = (String::new(), 0);
    for at in text::identifiers(source) {
        let word = &source[at.clone()];
        let is_fixed =
            word.starts_with("__") || source[..at.start].ends_with('#') && is_directive(word);
        let is_ours = || word.starts_with("chaski_") || word.starts_with(char::is_uppercase);
        if !is_fixed
            && !text::is_keyword(word)
            && word != "main"
            && (is_ours() || scope.macros.is_defined(word))
        {
            renamed += &source[std::mem::replace(&mut copied, at.end)..at.start];
            renamed += known.entry(word).or_insert_with(|| scope.own(word));
        }
    }
    renamed + &source[copied..]
}

fn is_directive(word: &str) -> bool {
    matches!(word, "define" | "ifndef" | "endif" | "error")
}

/// The list of tests that the runner goes through.
pub(super) fn table(scope: &Scope, names: &[&str]) -> String {
    let rows: String =
        names.iter().map(|name| format!("    {},\n", scope.helper("TEST", &[name]))).collect();
    format!("{}{rows}    {{0, 0}}\n}};\n", rename(scope, TABLE))
}

/// The definitions of the probes, to follow the preprocessed text of a file.
pub(crate) fn probes(scope: &Scope, row_size: usize, file_size: usize) -> String {
    let sizes = format!(
        "enum {{ chaski_probe_row_size = {row_size} }};\n\
         static const unsigned long chaski_probe_file_size = {file_size};"
    );
    format!(
        "\n# 1 \"probes.c\"\n{}",
        rename(scope, &format!("{sizes}\n{}\n", chosen_lines(PROBES, &[(IF_CXX, scope.is_cxx())])))
    )
}

/// As [`probes`], for a target that can only print what they record.
pub(crate) fn bare_probes(scope: &Scope, row_size: usize) -> String {
    let size = format!("enum {{ chaski_probe_row_size = {row_size} }};");
    format!("\n# 1 \"probes.c\"\n{}", rename(scope, &format!("{size}\n{BARE_PROBES}")))
}
