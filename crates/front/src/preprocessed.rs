//! Preprocessed text, and what its line markers say about where each line came from.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use chaski_model::types::Home;
use rustc_hash::FxHashMap;

use crate::labels::UserLabel;
use crate::libclang::Cursor;
use crate::macros::Macros;
use crate::target::Aim;
use crate::tokens;

pub struct Preprocessed {
    /// With line markers, and without macro definitions.
    pub text: Vec<u8>,
    pub macros: Macros,
    /// The unit's source and the project's headers, as clang names them.
    pub project_files: BTreeSet<PathBuf>,
    pub system_files: BTreeSet<PathBuf>,
    /// Empty until [`crate::labels::find`] has been asked for them.
    pub labels: Vec<UserLabel>,
    /// By the offset of each function. Empty without a [`crate::Target`].
    pub aims: FxHashMap<usize, Aim>,
    /// Some class has an `&&` or `||` of its own, which a template's may turn out to be.
    pub overloads_junctions: bool,
    lines: Vec<Line>,
}

#[derive(Clone, Copy)]
struct Line {
    offset: usize,
    /// As `__LINE__` has it.
    number: u32,
    home: Home,
}

/// `# 12 "a.h" 1 3`
struct Marker<'a> {
    line: u32,
    quoted_name: &'a [u8],
    flags: Vec<&'a [u8]>,
}

impl Preprocessed {
    /// `is_unit` tells whether a file that clang names is the unit's source.
    pub fn new(output: &[u8], is_unit: impl Fn(&Path) -> bool) -> Self {
        let mut this = Self {
            text: Vec::new(),
            macros: Macros::default(),
            project_files: BTreeSet::new(),
            system_files: BTreeSet::new(),
            labels: Vec::new(),
            aims: FxHashMap::default(),
            overloads_junctions: false,
            lines: Vec::new(),
        };
        // For each open file, whether it is the unit. `#line` renames a file, but it stays the same.
        let mut open_files = Vec::new();
        let (mut number, mut home) = (1, Home::Source);
        for line in output.split_inclusive(|byte| *byte == b'\n') {
            let offset = this.text.len();
            this.lines.push(Line { offset, number, home });
            number = number.wrapping_add(1);
            if let Some(marker) = Marker::parse(line) {
                if marker.has(b"1") || open_files.is_empty() {
                    open_files.push(is_unit(&marker.path()));
                    match marker.has(b"3") {
                        true => this.system_files.insert(marker.path()),
                        false => this.project_files.insert(marker.path()),
                    };
                } else if marker.has(b"2") && open_files.len() > 1 {
                    open_files.pop();
                }
                number = marker.line;
                home = match open_files.last() {
                    Some(true) => Home::Source,
                    _ if marker.has(b"3") => Home::SystemHeader,
                    _ => Home::Header,
                };
            }
            this.text.extend(if this.macros.read(line, offset, home) { b"\n" } else { line });
        }
        this.overloads_junctions = this.is_cxx()
            && memchr::memmem::find_iter(&this.text, b"operator").any(|at| {
                let rest = this.text[at + "operator".len()..].trim_ascii_start();
                rest.starts_with(b"&&") || rest.starts_with(b"||")
            });
        this
    }

    pub fn is_cxx(&self) -> bool {
        self.macros.is_defined("__cplusplus")
    }

    pub fn line_number(&self, offset: usize) -> u32 {
        self.line(offset).map_or(0, |line| line.number)
    }

    pub fn home(&self, declaration: Cursor) -> Home {
        let spot = declaration.spot();
        let line = spot
            .file()
            .filter(|_| spot.offset() <= self.text.len())
            .and_then(|_| self.line(spot.offset()));
        line.map_or(Home::SystemHeader, |line| line.home)
    }

    pub fn includes_unit(&self) -> bool {
        self.lines.iter().skip(1).any(|line| line.home == Home::Source)
    }

    pub fn text_of(&self, cursor: Cursor) -> &[u8] {
        self.text.get(cursor.span()).unwrap_or_default()
    }

    pub fn token_at(&self, offset: usize) -> &[u8] {
        tokens::tokens(&self.text[offset..]).next().unwrap_or_default()
    }

    fn line(&self, offset: usize) -> Option<Line> {
        self.lines[..self.lines.partition_point(|line| line.offset <= offset)].last().copied()
    }
}

impl<'a> Marker<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let mut words = tokens::tokens(line.strip_prefix(b"# ")?);
        let line = str::from_utf8(words.next()?).ok()?.parse().ok()?;
        Some(Self { line, quoted_name: words.next()?, flags: words.collect() })
    }

    fn has(&self, flag: &[u8]) -> bool {
        self.flags.contains(&flag)
    }

    fn path(&self) -> PathBuf {
        let mut name = Vec::new();
        let mut rest = &self.quoted_name[1..];
        loop {
            let (byte, length) = match *rest {
                [] | [_] => return OsString::from_vec(name).into(),
                [b'\\', a @ b'0'..=b'3', b, c, ..] => ((a & 3) << 6 | (b & 7) << 3 | c & 7, 4),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte, ..] => (byte, 2),
                [byte, ..] => (byte, 1),
            };
            name.push(byte);
            rest = &rest[length..];
        }
    }
}
