//! The C that tests run on. It is kept in paragraphs, each known by the first name that it
//! declares, and a file gets only those that it uses.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use super::seams::Seams;
use super::{Scope, text};

const MACROS: &str = include_str!("../../runtime/macros.h");
const LIBC: &str = include_str!("../../runtime/libc.h");
const TABLE: &str = include_str!("../../runtime/table.h");
const PROBES: &str = include_str!("../../runtime/probes.c");
const FUNCTIONS: [&str; 7] = [
    include_str!("../../runtime/checks.c"),
    include_str!("../../runtime/memory.c"),
    include_str!("../../runtime/allocators.c"),
    include_str!("../../runtime/environment.c"),
    include_str!("../../runtime/registers.c"),
    include_str!("../../runtime/long_runs.c"),
    include_str!("../../runtime/runner.c"),
];

const ALWAYS: [&str; 3] = ["main", "__asan_default_options", "__ubsan_default_options"];

/// Tells the stubs when to forward. Nothing calls it by name.
const PHASES: &str = "chaski_begin";

/// Ends the lines of the runner that matter only if a stub can forward to the C library.
const IF_FORWARDING: &str = " /* if C library stubs */";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Macros,
    Libc,
    Functions,
}

struct Paragraph {
    section: Section,
    name: &'static str,
    text: &'static str,
}

static PARAGRAPHS: LazyLock<Vec<Paragraph>> = LazyLock::new(|| {
    let macros = paragraphs(MACROS).map(|text| (Section::Macros, text));
    let libc = LIBC.lines().map(|text| (Section::Libc, text));
    let functions =
        FUNCTIONS.into_iter().flat_map(paragraphs).map(|text| (Section::Functions, text));
    let all = macros.chain(libc).chain(functions);
    all.map(|(section, text)| Paragraph { section, name: declared_name(text), text }).collect()
});

/// Splits at each blank line that is not inside a function.
fn paragraphs(file: &'static str) -> impl Iterator<Item = &'static str> {
    let gaps =
        file.match_indices("\n\n").map(|(at, _)| at).filter(|at| !file[at + 2..].starts_with(' '));
    let mut start = 0;
    gaps.chain([file.len()]).map(move |end| file[std::mem::replace(&mut start, end)..end].trim())
}

fn declared_name(paragraph: &str) -> &str {
    let mut after_define = false;
    let found = text::identifiers(paragraph).find(|at| {
        let word = &paragraph[at.clone()];
        let is_declarator = paragraph[at.end..].trim_start().starts_with(['(', '[', ';', '{']);
        std::mem::replace(&mut after_define, word == "define")
            || is_declarator && !text::is_keyword(word)
    });
    found.map_or("", |at| &paragraph[at])
}

pub(super) struct Runtime {
    /// Goes before the stubs and tests.
    pub macros: String,
    /// Goes after the table of tests.
    pub functions: String,
}

/// The part of the runtime that `user` needs.
pub(super) fn select(scope: &Scope, seams: &Seams, user: &str) -> Runtime {
    let words: BTreeSet<_> = text::identifiers(user).map(|at| &user[at]).collect();
    let is_forwarding = words.contains(scope.own("chaski_phase").as_str());
    let texts: Vec<_> =
        PARAGRAPHS.iter().map(|paragraph| adapt(paragraph, seams, is_forwarding)).collect();
    let used = PARAGRAPHS
        .iter()
        .map(|paragraph| paragraph.name)
        .filter(|name| words.contains(scope.own(name).as_str()));
    let roots = seams.roots.iter().map(String::as_str).chain(is_forwarding.then_some(PHASES));
    let mut open: Vec<&str> = used.chain(ALWAYS).chain(roots).collect();
    let mut needed = BTreeSet::new();
    while let Some(name) = open.pop() {
        if needed.insert(name) {
            let named =
                PARAGRAPHS.iter().zip(&texts).filter(|(paragraph, _)| paragraph.name == name);
            open.extend(named.flat_map(|(_, text)| text::identifiers(text).map(|at| &text[at])));
        }
    }
    let section = |section: Section, joint: &str| {
        let chosen = PARAGRAPHS.iter().zip(&texts);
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
fn adapt(paragraph: &Paragraph, seams: &Seams, is_forwarding: bool) -> String {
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
    let lines = text.lines().filter_map(|line| match line.strip_suffix(IF_FORWARDING) {
        Some(line) => is_forwarding.then_some(line),
        None => Some(line),
    });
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
    format!("\n# 1 \"probes.c\"\n{}", rename(scope, &format!("{sizes}\n{PROBES}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_paragraph_is_known_by_a_name_of_the_runtime() {
        for Paragraph { name, text, .. } in PARAGRAPHS.iter() {
            let is_ours = name.starts_with("chaski_") || name.starts_with(char::is_uppercase);
            assert!(is_ours || ALWAYS.contains(name), "{name} is no name for {text}");
        }
    }
}
