//! A source file with its compiler flags, and which of those flags clang gets.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Error;

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub flags: Vec<OsString>,
    /// What `path` and the paths in `flags` are relative to.
    pub directory: PathBuf,
}

const CXX_SOURCES: &str = "cpp cc cxx c++ cp C CPP ii";
const CXX_HEADERS: &str = "hpp hh hxx h++ H ipp tpp tcc";

/// With it libstdc++ checks its preconditions, and `std::string` has its bodies in the headers.
const CHECKED_LIBRARY: &str = "-D_GLIBCXX_ASSERTIONS=1";

/// Flags whose value is the next word.
const WITH_VALUE: &str = "-D -U -I -L -l -o -x -u -z -T -B -F -MF -MT -MQ -MJ -include -imacros \
    -isystem -iquote -idirafter -iprefix -iwithprefix -isysroot --sysroot -target -arch -mllvm \
    -Xclang -Xlinker -Xassembler -Xpreprocessor --param";

/// Flags that change what clang writes or where, or that add code. Without `-O`, system headers
/// also leave out their inline bodies and fortified wrappers. A `*` stands for any ending.
const DISTURBING: &str = "-c -S -E -P -C -CC -H -v -### -o* -x* -M* -O* -g* -W* -pedantic* \
    --pedantic* -emit-llvm -fsyntax-only -save-temps* --save-temps* -dD -dM -dI -dN -p -pg \
    --coverage -coverage -ftest-coverage -fcoverage* -fprofile* -fsanitize* -fno-sanitize* \
    -finstrument-function* -flto* -fopenmp* -fstack-protector* -fstack-usage -ftime-* \
    -ftrivial-auto-var-init* -fdiagnostics-* -fcolor-diagnostics -fmax-errors* -ferror-limit* \
    -fdebug-* -fuse-line-directives -D_FORTIFY_SOURCE*";

/// What looks like one of [`DISTURBING`], and is not.
const HARMLESS: &str = "-Wp,-D* -Wp,-U* -Wp,-I* -Wl,* -Wa,* -gcc-toolchain*";

/// Flags that must not act a second time, on preprocessed text.
const PREPROCESSING: &str = "-D* -U* -I* -include* --include* -imacros* -Wp,* -Xpreprocessor*";

/// Warnings are the business of the user's own build. This also lifts those that clang makes errors
/// of and gcc 12 does not: implicit `int` and declarations, mismatched pointers and returns.
const QUIET: [&str; 3] = ["-w", "-Wno-everything", "-Qunused-arguments"];

/// The macro that names `wchar_t` does not change the type of `L'a'`, and gcc has no flag for it.
const UNSIGNED_WIDE_LITERALS: [&str; 4] =
    ["-Xclang", "-fwchar-type=int", "-Xclang", "-fno-signed-wchar"];

impl Source {
    /// By `-x`, or else by the extension. A `.h` file is also C++ under a standard of C++.
    pub fn is_cxx(&self) -> bool {
        if let Some(language) = self.last_value("-x").filter(|name| name != "none") {
            return language.starts_with("c++");
        }
        match extension(&self.path) {
            "h" => self.last_value("-std=").is_some_and(|standard| standard.contains("++")),
            _ => Self::is_cxx_path(&self.path),
        }
    }

    /// Whether the extension alone makes a file C++.
    pub fn is_cxx_path(path: &Path) -> bool {
        matches(CXX_SOURCES, extension(path)) || matches(CXX_HEADERS, extension(path))
    }

    pub fn is_header_path(path: &Path) -> bool {
        extension(path) == "h" || matches(CXX_HEADERS, extension(path))
    }

    /// What follows `-x` for the file as it is written.
    pub fn language(&self) -> &'static str {
        if self.is_cxx() { "c++" } else { "c" }
    }

    /// What follows `-x` for its preprocessed text.
    pub fn preprocessed_language(&self) -> &'static str {
        if self.is_cxx() { "c++-cpp-output" } else { "cpp-output" }
    }

    /// Without the standards of the other language, since one list of flags serves C and C++ files.
    pub fn fitted(mut self) -> Self {
        let is_cxx = self.is_cxx();
        self.flags.retain(|flag| {
            let flag = flag.to_string_lossy();
            !flag.starts_with("-std=") || flag.contains("++") == is_cxx
        });
        self
    }

    /// Another file with these flags, in the language that its own name says.
    pub fn beside(&self, path: &Path) -> Self {
        let mut flags = Vec::new();
        let mut words = self.flags.iter();
        while let Some(word) = words.next() {
            match word.as_bytes() {
                _ if extension(path) == extension(&self.path) => flags.push(word.clone()),
                b"-x" => drop(words.next()),
                [b'-', b'x', ..] => {}
                _ => flags.push(word.clone()),
            }
        }
        Self { path: path.into(), flags, directory: self.directory.clone() }.fitted()
    }

    fn last_value(&self, name: &str) -> Option<String> {
        self.flags.iter().enumerate().rev().find_map(|(index, flag)| {
            let value = match flag.to_str()?.strip_prefix(name)? {
                "" => self.flags.get(index + 1)?.to_str()?,
                joined => joined,
            };
            Some(value.to_owned())
        })
    }

    /// Checks that the file is C or C++ and can be read, and gives its canonical path.
    pub(crate) fn locate(&self) -> Result<PathBuf, Error> {
        let path = self.path.clone();
        let real = self
            .directory
            .join(&path)
            .canonicalize()
            .and_then(|real| File::open(&real)?.read(&mut [0]).map(|_| real));
        match real {
            Err(cause) => Err(Error::Unreadable { path, cause }),
            Ok(real) if matches("c h i", extension(&path)) || self.is_cxx() => Ok(real),
            Ok(_) => Err(Error::NotC { path }),
        }
    }

    /// The flags and the path with which clang reads the file itself.
    pub(crate) fn arguments(&self) -> Vec<OsString> {
        let looks_like_flag = matches!(self.path.as_os_str().as_encoded_bytes(), [b'-' | b'@', ..]);
        let path = Path::new(if looks_like_flag { "." } else { "" }).join(&self.path);
        let mut arguments = Vec::from_iter(self.is_cxx().then(|| CHECKED_LIBRARY.into()));
        arguments.extend(self.flags_without(""));
        arguments.extend(["-x".into(), self.language().into(), path.into()]);
        arguments
    }

    /// The flags with which clang reads the file's preprocessed text. For C++ they name the language.
    pub(crate) fn preprocessed_flags(&self) -> Vec<OsString> {
        let mut flags = self.flags_without(PREPROCESSING);
        // Or else a variable named `linux` or `unix` would be expanded this time.
        flags.push("-undef".into());
        if self.is_cxx() {
            flags.extend(["-x", self.preprocessed_language()].map(OsString::from));
        }
        flags
    }

    /// Where the text is that clang reads for the file with this canonical path.
    pub(crate) fn remapped<'a>(&'a self, path: &'a Path) -> &'a Path {
        let pairs = self.flags.windows(3).filter(|words| words[0] == "-remap-file");
        let from = path.as_os_str().as_bytes();
        let mut others =
            pairs.filter_map(|it| it[2].as_bytes().strip_prefix(from)?.strip_prefix(b";"));
        others.next_back().map_or(path, |other| OsStr::from_bytes(other).as_ref())
    }

    pub(crate) fn wraps_overflow(&self) -> bool {
        self.flags.iter().any(|flag| flag == "-fwrapv" || flag == "-fno-strict-overflow")
    }

    /// Those that bear on what the file means, for any compiler.
    pub(crate) fn meaningful_flags(&self) -> Vec<OsString> {
        self.sifted("")
    }

    fn flags_without(&self, unwanted: &str) -> Vec<OsString> {
        let mut kept = self.sifted(unwanted);
        kept.extend(QUIET.map(OsString::from));
        if self.flags.iter().any(|flag| flag == "-D__WCHAR_TYPE__=unsigned int") {
            kept.extend(UNSIGNED_WIDE_LITERALS.map(OsString::from));
        }
        kept
    }

    fn sifted(&self, unwanted: &str) -> Vec<OsString> {
        let mut kept = Vec::new();
        let mut words = self.flags.iter();
        while let Some(flag) = words.next() {
            let mut whole = flag.to_string_lossy();
            let value = matches(WITH_VALUE, &whole).then(|| words.next()).flatten();
            whole += value.map(|value| value.to_string_lossy()).unwrap_or_default();
            let harmless = matches(HARMLESS, &whole) && !whole.contains("-D_FORTIFY_SOURCE");
            if (harmless || !matches(DISTURBING, &whole)) && !matches(unwanted, &whole) {
                kept.extend([flag].into_iter().chain(value).cloned());
            }
        }
        kept
    }
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(OsStr::to_str).unwrap_or_default()
}

fn matches(patterns: &str, flag: &str) -> bool {
    patterns.split_whitespace().any(|pattern| match pattern.strip_suffix('*') {
        Some(prefix) => flag.starts_with(prefix),
        None => flag == pattern,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(path: &str, flags: &str) -> Source {
        let flags = flags.split_whitespace().map(OsString::from).collect();
        Source { path: path.into(), flags, directory: ".".into() }
    }

    fn shown(flags: &[OsString]) -> String {
        let flags = flags.iter().map(|flag| flag.to_str().unwrap());
        flags.filter(|flag| !QUIET.contains(flag)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_flags_that_bear_on_meaning_are_kept() {
        let source = source(
            "-a.c",
            "-O2 -Werror -I -Odd -o a.o -c -MD -MF a.d -DX=1 -D _FORTIFY_SOURCE=2 -g3 -std=c99 \
             -Wp,-MD,a.d -Wp,-DY -fsanitize=address -include a.h -fwrapv -pedantic-errors",
        );
        assert_eq!(
            shown(&source.arguments()),
            "-I -Odd -DX=1 -std=c99 -Wp,-DY -include a.h -fwrapv -x c ./-a.c"
        );
        assert_eq!(shown(&source.preprocessed_flags()), "-std=c99 -fwrapv -undef");
    }

    #[test]
    fn the_language_comes_from_the_flags_or_the_name() {
        for (path, flags, is_cxx) in [
            ("a.cc", "", true),
            ("a.hpp", "-std=c99", true),
            ("a.h", "", false),
            ("a.h", "-std=gnu++14", true),
            ("a.h", "-x c++-header", true),
            ("a.c", "-std=c++17", false),
            ("a.c", "-xc++", true),
            ("a.cpp", "-x c -x none", true),
        ] {
            assert_eq!(source(path, flags).is_cxx(), is_cxx, "{path} {flags}");
        }
        let header = source("a.h", "-x c++ -std=c++14 -DX");
        assert_eq!(shown(&header.beside("b.c".as_ref()).flags), "-DX");
    }
}
