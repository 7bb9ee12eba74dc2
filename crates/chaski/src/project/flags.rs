//! The words of a compiler's command line, grouped into flags with their values.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// Flags whose value is a path, be it joined on or the next word. Longer names come first.
const WITH_PATH: &str = "--include-directory= --include= --sysroot= --sysroot -include-pch -include \
    -imacros -isystem -iquote -idirafter -iprefix -isysroot -Wp,-I -I -L -B -F";

/// The others that can take the next word.
const WITH_WORD: &str = "-D -U -l -o -x -u -z -e -T -MF -MT -MQ -MJ -iwithprefix -target -arch -specs \
    -mllvm -Xclang -Xlinker -Xassembler -Xpreprocessor --param -aux-info -dumpdir -dumpbase";

/// One word, or two.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Flag(Vec<OsString>);

pub(crate) fn group<S: AsRef<OsStr>>(words: &[S]) -> Vec<Flag> {
    let mut words = words.iter().map(|word| word.as_ref().to_owned());
    let next = || {
        let first = words.next()?;
        let mut names = WITH_PATH.split_whitespace().chain(WITH_WORD.split_whitespace());
        let value = names.any(|name| first == name).then(|| words.next()).flatten();
        Some(Flag([first].into_iter().chain(value).collect()))
    };
    std::iter::from_fn(next).collect()
}

impl Flag {
    pub fn words(&self) -> &[OsString] {
        &self.0
    }

    pub fn starts_with(&self, prefix: &str) -> bool {
        self.0[0].as_bytes().starts_with(prefix.as_bytes())
    }

    /// What follows `name`, if the flag starts with that.
    pub fn value_of(&self, name: &str) -> Option<&OsStr> {
        let joined = self.0[0].as_bytes().strip_prefix(name.as_bytes())?;
        Some(self.0.get(1).map_or(OsStr::from_bytes(joined), OsString::as_os_str))
    }

    /// Its name and its path. One that starts with `=` is within the system root.
    pub fn path(&self) -> Option<(&'static str, &Path)> {
        let mut names = WITH_PATH.split_whitespace();
        let (name, path) = names.find_map(|name| Some((name, self.value_of(name)?)))?;
        (!matches!(path.as_bytes(), [] | [b'-'] | [b'=', ..])).then_some((name, path.as_ref()))
    }

    pub fn is_forced_include(&self) -> bool {
        ["-include", "--include=", "-imacros"].iter().any(|name| self.starts_with(name))
    }

    /// Tests are built with other warnings than the project, and often with another compiler.
    pub fn is_about_warnings(&self) -> bool {
        let passes_on = ["-Wp,", "-Wl,", "-Wa,"].iter().any(|prefix| self.starts_with(prefix));
        !passes_on && ["-W", "-pedantic", "--pedantic"].iter().any(|name| self.starts_with(name))
    }

    /// Every compiler takes these, and trying them would need the files that they name.
    fn is_universal(&self) -> bool {
        self.path().is_some() || ["-D", "-U", "-l"].iter().any(|name| self.starts_with(name))
    }
}

/// Drops the flags that clang refuses, which it finds out by trying them.
pub(crate) struct Sieve<'a> {
    clang: &'a Path,
    verdicts: HashMap<Vec<Flag>, bool>,
    refused: BTreeSet<Flag>,
}

impl<'a> Sieve<'a> {
    pub fn new(clang: &'a Path) -> Self {
        Self { clang, verdicts: HashMap::new(), refused: BTreeSet::new() }
    }

    pub fn sift(&mut self, words: &[OsString]) -> Vec<OsString> {
        let mut flags = group(words);
        let mut doubtful: Vec<_> = flags.iter().filter(|it| !it.is_universal()).cloned().collect();
        // What else is valid depends on the target.
        doubtful.sort_by_key(|flag| !flag.starts_with("-target") && !flag.starts_with("--target"));
        while !self.accepts(&doubtful) {
            let counts = Vec::from_iter(1..doubtful.len());
            let first_bad = counts.partition_point(|count| self.accepts(&doubtful[..*count]));
            let refused = doubtful.remove(first_bad);
            flags.retain(|flag| *flag != refused);
            self.refused.insert(refused);
        }
        flags.into_iter().flat_map(|flag| flag.0).collect()
    }

    pub fn refused(&self) -> Vec<String> {
        let text = |flag: &Flag| flag.0.join(" ".as_ref()).to_string_lossy().into_owned();
        self.refused.iter().map(text).collect()
    }

    fn accepts(&mut self, flags: &[Flag]) -> bool {
        let try_them = || {
            let mut clang = Command::new(self.clang);
            let standard = flags.iter().rev().find_map(|flag| flag.value_of("-std="));
            let is_cxx = standard.is_some_and(|name| name.to_string_lossy().contains("++"));
            let language = if is_cxx { "-xc++" } else { "-xc" };
            clang.args(flags.iter().flat_map(Flag::words));
            clang.args(["-fsyntax-only", "-w", language, "-"]);
            // If clang cannot be run at all, compiling will say so.
            clang.stdin(Stdio::null()).output().map_or(true, |output| output.status.success())
        };
        flags.is_empty() || *self.verdicts.entry(flags.to_vec()).or_insert_with(try_them)
    }
}
