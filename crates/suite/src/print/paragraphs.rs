//! The C that tests run on, in paragraphs. Each is known by the first name that it declares, and a
//! framework's paragraph takes the place of the common one with that name.

use std::sync::OnceLock;

use super::text;
use crate::Framework;

macro_rules! runtime {
    ($($name:literal),*) => { [$(include_str!(concat!("../../runtime/", $name))),*] };
}

const MACROS: &[&str] = &runtime!["macros.h", "programs.h", "cxx.hpp"];
pub(super) const LIBC: &str = include_str!("../../runtime/libc.h");
const BARE_LIBC: &str = include_str!("../../runtime/frameworks/bare_libc.h");
const FUNCTIONS: &[&str] = &runtime![
    "checks.c",
    "cxx_checks.c",
    "memory.c",
    "allocators.c",
    "environment.c",
    "registers.c",
    "long_runs.c",
    "newlib.c",
    "sandbox.c",
    "scratch.c",
    "programs.c",
    "effects.c"
];
const FORKING: &[&str] = &runtime!["frameworks/places.c", "runner.c", "frameworks/hosted.c"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Macros,
    Libc,
    Functions,
}

pub(super) struct Paragraph {
    pub section: Section,
    pub name: &'static str,
    pub text: &'static str,
}

/// Within a section, each comes after those that it needs.
pub(super) fn of(framework: Framework) -> &'static [Paragraph] {
    static ALL: [OnceLock<Vec<Paragraph>>; 5] = [const { OnceLock::new() }; 5];
    ALL[framework as usize].get_or_init(|| gather(framework))
}

fn gather(framework: Framework) -> Vec<Paragraph> {
    let (own_macros, own_functions): (&[&str], &[&str]) = match framework {
        Framework::Plain => (&[], &[]),
        Framework::Bare => (
            &runtime!["frameworks/bare.h"],
            &runtime!["frameworks/bare_support.c", "frameworks/bare.c"],
        ),
        Framework::Unity => (&[], &runtime!["frameworks/unity.c"]),
        Framework::Cmocka => (&[], &runtime!["frameworks/cmocka.c"]),
        Framework::Gtest => (&runtime!["frameworks/gtest.h"], &runtime!["frameworks/gtest.c"]),
    };
    let (libc, runner) =
        if framework == Framework::Bare { (BARE_LIBC, &[][..]) } else { (LIBC, FORKING) };
    let mut functions = read(Section::Functions, &[FUNCTIONS, runner].concat());
    functions.retain(|paragraph| paragraph.name != "main" || framework == Framework::Plain);
    let mut all = overlaid(read(Section::Macros, MACROS), read(Section::Macros, own_macros));
    all.extend(libc.lines().map(|text| Paragraph::new(Section::Libc, text)));
    all.extend(overlaid(functions, read(Section::Functions, own_functions)));
    all
}

/// Keeps the order of both lists. One that replaces none goes just before the next that does.
fn overlaid(mut common: Vec<Paragraph>, own: Vec<Paragraph>) -> Vec<Paragraph> {
    let (mut waiting, mut earliest) = (Vec::new(), 0);
    for paragraph in own {
        let replaced = common.iter().position(|it| it.name == paragraph.name);
        waiting.push(paragraph);
        if let Some(at) = replaced {
            common.remove(at);
            let at = if at < earliest { earliest - 1 } else { at };
            earliest = at + waiting.len();
            common.splice(at..at, waiting.drain(..));
        }
    }
    common.extend(waiting);
    common
}

impl Paragraph {
    fn new(section: Section, text: &'static str) -> Self {
        Self { section, name: declared_name(text), text }
    }
}

fn read(section: Section, files: &[&'static str]) -> Vec<Paragraph> {
    files.iter().flat_map(|file| split(file)).map(|text| Paragraph::new(section, text)).collect()
}

/// Splits at each blank line that is not inside a function.
fn split(file: &'static str) -> impl Iterator<Item = &'static str> {
    let gaps =
        file.match_indices("\n\n").map(|(at, _)| at).filter(|at| !file[at + 2..].starts_with(' '));
    let mut start = 0;
    gaps.chain([file.len()]).map(move |end| file[std::mem::replace(&mut start, end)..end].trim())
}

pub(super) fn declared_name(paragraph: &str) -> &str {
    let mut after_define = false;
    let found = text::identifiers(paragraph).find(|at| {
        let (word, rest) = (&paragraph[at.clone()], paragraph[at.end..].trim_start());
        let is_declarator =
            rest.starts_with(['(', '[', ';', '{', '=']) || rest.starts_with("__asm__");
        std::mem::replace(&mut after_define, word == "define")
            || is_declarator && !text::is_keyword(word)
    });
    found.map_or("", |at| &paragraph[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_paragraph_is_known_by_a_name_of_the_runtime() {
        use Framework::*;
        let others = "main setUp tearDown __asan_default_options __ubsan_default_options";
        for Paragraph { name, text, .. } in
            [Plain, Bare, Unity, Cmocka, Gtest].into_iter().flat_map(of)
        {
            let is_ours = name.starts_with("chaski_") || name.starts_with(char::is_uppercase);
            assert!(
                is_ours || others.split(' ').any(|it| it == *name),
                "{name} is no name for {text}"
            );
        }
    }
}
