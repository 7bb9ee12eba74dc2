//! Reads a `compile_commands.json`: which files a project has, and the flags of each.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use chaski_front::Source;
use serde::Deserialize;

use super::Move;
use super::flags::{self, Flag};
use crate::{Error, without_mark};

const FILE_NAME: &str = "compile_commands.json";

const WRAPPERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

/// Only response files that name each other nest deeper.
const DEEPEST_RESPONSE: usize = 16;

#[derive(Deserialize)]
#[serde(expecting = "an object with `directory`, `file`, and `arguments` or `command`")]
struct Written {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// One command. Its paths hold for the current folder.
pub(super) struct Entry {
    pub path: PathBuf,
    pub compiler: Option<PathBuf>,
    /// Or why the file cannot be worked on.
    pub flags: Result<Vec<OsString>, String>,
}

/// `path` is the file or its folder.
pub(super) fn read(path: &Path) -> Result<Vec<Entry>, Error> {
    let file = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
    let shown = file.display();
    let bytes = std::fs::read(&file).map_err(|error| {
        Error::input(format_args!(
            "cannot read {shown}: {error}\nCMake writes one with \
             -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` does for other builds."
        ))
    })?;
    let written: Vec<Written> = serde_json::from_slice(without_mark(&bytes)).map_err(|error| {
        Error::input(format_args!("{shown} is not a list of compile commands: {error}"))
    })?;
    if written.is_empty() {
        return Err(Error::input(format_args!("{shown} lists no file")));
    }
    Ok(written.iter().map(|entry| entry.resolve(file.parent().unwrap_or(&file))).collect())
}

impl Written {
    fn resolve(&self, home: &Path) -> Entry {
        let directory = home.join(&self.directory);
        let here = Move::new(&directory, ".".as_ref(), &self.file);
        let words = self.words().and_then(|words| expand(words, &directory, 0));
        let compiler = words.as_ref().ok().and_then(|words| compiler(words, &directory));
        let flags = words.and_then(|words| self.flags(&words)).map(|flags| here.flags(&flags));
        Entry { path: here.path(&self.file), compiler, flags }
    }

    fn words(&self) -> Result<Vec<OsString>, String> {
        match (&self.arguments, &self.command) {
            (Some(arguments), _) => Ok(arguments.iter().map(OsString::from).collect()),
            (None, Some(command)) => split(command.as_bytes(), "its command"),
            (None, None) => Err("its entry has neither `arguments` nor `command`".into()),
        }
    }

    /// What is no flag goes: the compiler, wrappers such as ccache, and the files to compile.
    fn flags(&self, words: &[OsString]) -> Result<Vec<OsString>, String> {
        let mut all = flags::group(words);
        let is_cxx = (self.is_cxx(&all))
            .map_err(|other| format!("it is compiled as {other}, which is not supported"))?;
        all.retain(|flag| {
            flag.starts_with("-") && flag.words() != ["--"] && !flag.is_about_warnings()
        });
        let flags = all.iter().flat_map(Flag::words).cloned().collect();
        let source = Source { path: self.file.clone(), flags, directory: PathBuf::new() };
        let mut kept =
            Vec::from_iter(chaski_suite::build_flags(&source).into_iter().map(OsStr::to_owned));
        if is_cxx != Source::is_cxx_path(&self.file) {
            kept.push(if is_cxx { "-xc++" } else { "-xc" }.into());
        }
        Ok(kept)
    }

    /// The error names a language that is neither C nor C++.
    fn is_cxx(&self, flags: &[Flag]) -> Result<bool, String> {
        let programs = flags.iter().take_while(|flag| !flag.starts_with("-"));
        let mut programs = programs.filter_map(|flag| Path::new(&flag.words()[0]).file_name());
        let is_cxx_driver = programs.any(|name| name.to_string_lossy().contains("++"));
        let named = flags.iter().rev().find_map(|flag| flag.value_of("-x"));
        let extension = self.file.extension().unwrap_or_default();
        match &*named.unwrap_or(extension).to_string_lossy() {
            "c" | "h" | "i" => Ok(is_cxx_driver && named.is_none()),
            "c-header" | "cpp-output" => Ok(false),
            "c++" | "c++-header" | "c++-cpp-output" => Ok(true),
            _ if named.is_none() && Source::is_cxx_path(&self.file) => Ok(true),
            "s" | "S" | "sx" | "asm" | "assembler" | "assembler-with-cpp" => Err("assembly".into()),
            other => Err(format!("`{other}`")),
        }
    }
}

fn compiler(words: &[OsString], directory: &Path) -> Option<PathBuf> {
    let is_wrapper =
        |word: &&Path| word.file_name().is_some_and(|name| WRAPPERS.iter().any(|it| name == *it));
    let program = words.iter().map(Path::new).find(|word| !is_wrapper(word))?;
    Some(if program.components().count() > 1 { directory.join(program) } else { program.into() })
}

fn split(text: &[u8], what: &str) -> Result<Vec<OsString>, String> {
    let words = shlex::bytes::split(text).ok_or(format!("{what} has an unclosed quote"))?;
    Ok(words.into_iter().map(OsString::from_vec).collect())
}

/// Replaces each `@file` with the words in that file.
fn expand(words: Vec<OsString>, directory: &Path, depth: usize) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(name) = word.as_bytes().strip_prefix(b"@") else {
            expanded.push(word);
            continue;
        };
        let file = directory.join(OsStr::from_bytes(name));
        let what = format!("its response file {}", file.display());
        if depth == DEEPEST_RESPONSE {
            return Err(format!("{what} includes itself"));
        }
        let mut text =
            std::fs::read(&file).map_err(|error| format!("cannot read {what}: {error}"))?;
        text.retain(|byte| *byte != b'\r');
        expanded.extend(expand(split(without_mark(&text), &what)?, directory, depth + 1)?);
    }
    Ok(expanded)
}
