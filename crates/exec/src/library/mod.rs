//! The model of the C library: C text from `models/`, and the few functions that the host computes.
//!
//! The files are their own index. A line that starts in the first column with a type defines the
//! name before its first `(`, `[` or `=`; one that starts with a macro in capitals defines that
//! macro's first argument. A file needs the files that it `#include`s.

pub(crate) mod cxx;
mod host;
pub(crate) mod hosting;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub use cxx::cxx_source_for;
pub use host::{Pure, format_float, parse_float, pure};
pub use hosting::hosted_models;

/// The name and text of each file, in order of name.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/models.rs"));

/// For each public name, the file that defines it.
static DEFINING_FILES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| definitions().collect());

/// Whether the library provides this function or variable, in C or through [`pure`].
pub fn models(name: &str) -> bool {
    DEFINING_FILES.contains_key(name) || pure(name).is_some()
}

/// One C text that defines those of the `undefined` symbols that have a model in C, if any has.
///
/// Everything else in it is `static`, so it clashes with nothing, and clang emits only what is used.
pub fn source_for(undefined: &[&str]) -> Option<String> {
    // Where the host has the function too, the model in C only adds `errno` to it.
    let uses_errno = undefined.contains(&"__errno_location");
    let wanted: FxHashSet<&str> = (undefined.iter().copied())
        .filter(|name| DEFINING_FILES.contains_key(name) && (uses_errno || pure(name).is_none()))
        .collect();
    let mut files: Vec<&str> = wanted.iter().map(|name| DEFINING_FILES[name]).collect();
    files.sort_unstable();

    let mut source = Source { wanted, ..Source::default() };
    for file in &files {
        source.include(file);
    }
    (!files.is_empty()).then_some(source.text)
}

#[derive(Default)]
struct Source<'a> {
    wanted: FxHashSet<&'a str>,
    included: FxHashSet<&'a str>,
    text: String,
}

impl Source<'_> {
    fn include(&mut self, file: &'static str) {
        if !self.included.insert(file) {
            return;
        }
        for line in text_of(file).lines() {
            if let Some(quoted) = line.strip_prefix("#include ") {
                self.include(quoted.trim_matches('"'));
                continue;
            }
            if defined_name(line).is_some_and(|name| !self.wanted.contains(name)) {
                self.text.push_str("static ");
            }
            self.text.push_str(line);
            self.text.push('\n');
        }
    }
}

fn text_of(file: &str) -> &'static str {
    let found = FILES.iter().find(|(name, _)| *name == file);
    found.expect("models include only files of their own folder").1
}

/// Each public name, with its file.
fn definitions() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().flat_map(|&(file, text)| {
        text.lines().filter_map(defined_name).map(move |name| (name, file))
    })
}

/// The public name whose definition starts on this line.
fn defined_name(line: &str) -> Option<&str> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let first_word = line.split(is_separator).next()?;
    if matches!(first_word, "" | "static" | "extern" | "typedef" | "enum") {
        return None;
    }
    let (before, after) = line.split_once(['(', '[', '='])?;
    if before == first_word {
        return after.split(is_separator).next();
    }
    before.trim_end().rsplit(is_separator).next()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};
    use std::process::Command;

    use super::*;

    #[test]
    fn finds_the_name_that_a_line_defines() {
        for (line, name) in [
            ("char *strchr(const char *text, int c)", Some("strchr")),
            ("int atexit(void (*handler)(void)) { return 0; }", Some("atexit")),
            ("FILE *stdin = &standard_files[0];", Some("stdin")),
            ("SCAN_STRING(__isoc99_sscanf, ISO_C99)", Some("__isoc99_sscanf")),
            ("static int helper(void)", None),
            ("extern void __chaski_release(void *);", None),
            ("enum { ERANGE = 34 };", None),
            ("    return helper();", None),
            ("#define MACRO(name)", None),
        ] {
            assert_eq!(defined_name(line), name, "{line}");
        }
    }

    /// The external symbols that `text` defines, by the compiler's account.
    fn compiled_symbols(text: &str) -> BTreeSet<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("models.c"), text).unwrap();
        let script = "gcc -c -ffreestanding -Werror models.c && nm -gj --defined-only models.o";
        let output = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect()
    }

    #[test]
    fn defines_exactly_what_is_asked_for() {
        let everything: Vec<&str> = definitions().map(|(name, _)| name).collect();
        assert_eq!(everything.len(), DEFINING_FILES.len(), "a name is defined twice");
        let one_of_each_file: BTreeMap<&str, &str> =
            definitions().map(|(name, file)| (file, name)).collect();
        let alone = one_of_each_file.into_values().map(|name| vec![name, "__errno_location"]);
        for names in alone.chain([everything]) {
            let expected: BTreeSet<String> = names.iter().map(|&name| name.to_owned()).collect();
            assert_eq!(compiled_symbols(&source_for(&names).unwrap()), expected);
        }
    }

    #[test]
    fn takes_only_the_files_that_are_needed() {
        let text = source_for(&["strlen", "fopen"]).unwrap();
        assert!(text.contains("strlen(") && !text.contains("strcmp("));
        assert_eq!(source_for(&["fopen", "sin"]), None);
    }

    #[test]
    fn leaves_the_world_to_stubs() {
        for name in ["fopen", "open", "read", "write", "time", "getenv", "system", "socket"] {
            assert!(!models(name), "{name}");
        }
        assert!(models("strlen") && models("sin"));
    }
}
