//! What a compiler's command line asks for: its inputs, their languages, and where it stops.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use chaski_front::Source;

use crate::project::flags::{self, Flag};
use crate::without_mark;

/// With one of these, clang makes no code.
const WITHOUT_CODE: &str = "-E -M -MM -fsyntax-only -### --version -dumpversion -dumpmachine --help \
    -help --analyze -emit-ast --precompile --preprocess -cc1 -cc1as";

/// Those that take the next word, and that [`flags::group`] has no need to know.
const WITH_WORD: &str = "--serialize-diagnostics -iwithprefixbefore -isystem-after -ivfsoverlay \
    -resource-dir -rpath --config --output --language --include --define-macro -Xanalyzer";

/// Response files that nest deeper are left to clang, which tells if they go round in a circle.
const DEEPEST_RESPONSE: usize = 16;

pub(super) struct Invocation {
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub(super) enum Item {
    Flag(Vec<OsString>),
    /// With the last `-x` before it, or `none`.
    Input {
        path: OsString,
        language: OsString,
    },
}

impl Invocation {
    pub fn new(words: &[OsString]) -> Self {
        let words = Vec::from_iter(words.iter().flat_map(|word| expand(word, DEEPEST_RESPONSE)));
        let (mut items, mut language) = (Vec::new(), OsString::from("none"));
        let mut grouped = flags::group(&words).into_iter();
        while let Some(flag) = grouped.next() {
            let mut words = flag.words().to_vec();
            if let Some(name) = flag.value_of("-x").filter(|name| !name.is_empty()) {
                language = name.into();
            } else if flag.starts_with("-") && words[0] != "-" || flag.starts_with("@") {
                if is_among(WITH_WORD, &words[0]) {
                    words.extend(grouped.next().iter().flat_map(Flag::words).cloned());
                }
                items.push(Item::Flag(words));
            } else {
                items.push(Item::Input { path: words.remove(0), language: language.clone() });
            }
        }
        Self { items }
    }

    /// CMake hands a precompiled header straight to the compiler, which would read it again on top
    /// of preprocessed text. This includes its source instead, and only while preprocessing.
    pub fn include_headers_as_text(&mut self) {
        let mut items = std::mem::take(&mut self.items).into_iter();
        while let Some(item) = items.next() {
            match &item {
                Item::Flag(words) if words[..] == ["-Xclang", "-include-pch"] => drop(items.next()),
                Item::Flag(words) if words[..] == ["-Xclang", "-include"] => {
                    for mut item in [item].into_iter().chain(items.next()) {
                        if let Item::Flag(words) = &mut item {
                            words[0] = "-Xpreprocessor".into();
                        }
                        self.items.push(item);
                    }
                }
                _ => self.items.push(item),
            }
        }
    }

    pub fn flags(&self) -> impl Iterator<Item = &[OsString]> {
        self.items.iter().filter_map(|item| match item {
            Item::Flag(words) => Some(words.as_slice()),
            Item::Input { .. } => None,
        })
    }

    /// The words of the flags that start with none of `prefixes`.
    pub fn flags_without(&self, prefixes: &str) -> Vec<OsString> {
        self.flags().filter(|flag| !starts_with_any(prefixes, flag)).flatten().cloned().collect()
    }

    /// Whether one of `names` is given, in full.
    pub fn has(&self, names: &str) -> bool {
        self.flags().any(|flag| is_among(names, &flag[0]))
    }

    pub fn makes_code(&self) -> bool {
        !self.has(WITHOUT_CODE) && !self.flags().any(|it| starts_with_any("-print- --print-", it))
    }

    pub fn links(&self) -> bool {
        !self.has("-c -S --compile --assemble")
    }

    pub fn input_count(&self) -> usize {
        self.items.len() - self.flags().count()
    }

    pub fn words(&self) -> Vec<OsString> {
        let mut current = OsStr::new("none");
        let mut all = Vec::new();
        for item in &self.items {
            match item {
                Item::Flag(words) => all.extend_from_slice(words),
                Item::Input { path, language } => {
                    if std::mem::replace(&mut current, language) != language {
                        all.extend(["-x".into(), language.clone()]);
                    }
                    all.push(path.clone());
                }
            }
        }
        all
    }
}

impl Item {
    /// The path and the language, if it is a file of C or C++. What comes from a pipe could be read only once.
    pub fn source(&self, is_cxx_driver: bool) -> Option<(&Path, &'static str)> {
        let Self::Input { path, language } = self else { return None };
        let path = Path::new(path);
        let language = match language.as_bytes() {
            b"none" if path.extension().is_some_and(|it| it == "c") => {
                if is_cxx_driver {
                    "c++"
                } else {
                    "c"
                }
            }
            b"none"
                if Source::is_cxx_path(path)
                    && !Source::is_header_path(path)
                    && path.extension()? != "ii" =>
            {
                "c++"
            }
            b"c" => "c",
            b"c++" => "c++",
            _ => return None,
        };
        (path.is_file() && !path.starts_with("/dev")).then_some((path, language))
    }
}

/// `prefixes` are separated by spaces.
pub(super) fn starts_with_any(prefixes: &str, flag: &[OsString]) -> bool {
    prefixes.split_whitespace().any(|prefix| flag[0].as_bytes().starts_with(prefix.as_bytes()))
}

fn is_among(names: &str, word: &OsStr) -> bool {
    names.split_whitespace().any(|name| word == name)
}

/// The words that `@file` stands for, or else the word itself.
fn expand(word: &OsStr, depth: usize) -> Vec<OsString> {
    let file = word.as_bytes().strip_prefix(b"@").filter(|_| depth > 0);
    match file.and_then(|file| fs::read(OsStr::from_bytes(file)).ok()) {
        Some(text) => {
            split(without_mark(&text)).iter().flat_map(|it| expand(it, depth - 1)).collect()
        }
        None => vec![word.to_owned()],
    }
}

/// As compilers do it. Unlike a shell they know no comments, and let a backslash escape anywhere.
fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut quote) = (vec![Vec::new()], None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        let last = words.len() - 1;
        match byte {
            b'\\' => words[last].extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.push(Vec::new()),
            _ => words[last].push(byte),
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).map(OsString::from_vec).collect()
}

/// The text of a response file that holds these words.
pub(super) fn response(words: &[OsString]) -> Vec<u8> {
    let escaped =
        |word: &OsString| Vec::from_iter(word.as_bytes().iter().flat_map(|it| [b'\\', *it]));
    Vec::from_iter(words.iter().map(escaped)).join(&b'\n')
}
