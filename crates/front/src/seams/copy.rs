//! The marked copy: the files with seams, and those through which the source includes them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clang_sys::CXCursor_InclusionDirective;

use super::overlay::{self, Edit, Overlay};
use crate::libclang::Parsed;
use crate::preprocessed::Preprocessed;
use crate::syntax::Span;
use crate::{Error, Source, tokens};

/// What only a stubbed function or assembly has used is unused in the copy.
const QUIET: &str = "\
#pragma GCC diagnostic ignored \"-Wunused-function\"
#pragma GCC diagnostic ignored \"-Wunused-variable\"
#pragma GCC diagnostic ignored \"-Wunused-but-set-variable\"
#pragma GCC diagnostic ignored \"-Wunused-const-variable\"
#ifdef __clang__
#pragma clang diagnostic ignored \"-Wunneeded-internal-declaration\"
#endif
";

/// It ends the heading of a file. The original's lines follow.
const FIRST_LINE: &str = "#line 1 ";

#[derive(Debug)]
pub struct MarkedCopy {
    /// The source comes first.
    files: Vec<File>,
    prelude: String,
}

#[derive(Debug)]
struct File {
    /// Canonical.
    path: PathBuf,
    /// As `__FILE__` has it.
    spelling: PathBuf,
    /// Within the copy's folder.
    name: OsString,
    is_of_system: bool,
    original: Vec<u8>,
    /// Without foreign assembly. The rest is about this text.
    text: Vec<u8>,
    cuts: Vec<Edit>,
    inclusions: Vec<Inclusion>,
}

#[derive(Clone, Debug)]
struct Inclusion {
    span: Span,
    /// Canonical.
    target: PathBuf,
}

/// One file of a marked copy.
pub struct CopiedFile<'a> {
    pub name: &'a OsStr,
    pub text: Vec<u8>,
    /// The canonical path of what it was made of, and what that held then.
    pub original: (&'a Path, &'a [u8]),
}

impl MarkedCopy {
    /// `text` and `written` are the source with `overlay`, preprocessed and parsed.
    pub(super) fn new(
        source: &Source,
        overlay: &Overlay,
        (text, written): (&Preprocessed, &Parsed),
        mut cuts: BTreeMap<PathBuf, Vec<Edit>>,
    ) -> Result<Self, Error> {
        let (unit, mut inclusions) = (source.locate()?, inclusions(source, written));
        let mut paths = vec![unit.clone()];
        let mut pending = Vec::from_iter(overlay.texts.keys().chain(cuts.keys()).cloned());
        while let Some(path) = pending.pop() {
            if paths.contains(&path) {
                continue;
            }
            let includers = inclusions.iter().filter(|it| it.1.iter().any(|it| it.target == path));
            for (includer, _) in includers {
                pending.push(includer.clone().ok_or_else(|| {
                    Error::Unsupported {
                        path: path.clone(),
                        problem:
                            "it needs a seam, and a header that -include names cannot have one"
                                .to_owned(),
                    }
                })?);
            }
            paths.push(path);
        }
        paths[1..].sort();

        let (mut files, mut names) = (Vec::new(), BTreeSet::new());
        for path in paths {
            let is_this = |it: &&PathBuf| overlay::real_path(source, it).as_ref() == Some(&path);
            let of_system = text.system_files.iter().find(is_this);
            let spelling = (path == unit).then_some(&source.path).or(of_system);
            let spelling = spelling.or(text.project_files.iter().find(is_this)).unwrap_or(&path);
            // Some file systems ignore case.
            let mut name = plain_name(&path);
            while !names.insert(name.to_lowercase()) {
                name.insert(0, '_');
            }
            files.push(File {
                spelling: spelling.clone(),
                name: name.into(),
                is_of_system: of_system.is_some(),
                original: overlay::read(&path)?,
                text: overlay.read(&path)?,
                cuts: cuts.remove(&path).unwrap_or_default(),
                inclusions: inclusions.remove(&Some(path.clone())).unwrap_or_default(),
                path,
            });
        }
        for file in &mut files {
            let folder = source.directory.join(file.spelling.parent().unwrap_or(&file.spelling));
            file.inclusions.extend(neighbours(&file.text, &folder));
        }
        Ok(Self { files, prelude: overlay.prelude.clone() })
    }

    /// The name of the file that stands for the source.
    pub fn name(&self) -> &OsStr {
        &self.files[0].name
    }

    /// The files as they must be in this canonical folder. `signature` goes into their first lines.
    pub fn files(&self, folder: &Path, signature: &str) -> Result<Vec<CopiedFile<'_>>, Error> {
        let files = self.files.iter().enumerate().map(|(position, file)| {
            let mut edits = file.cuts.clone();
            for inclusion in &file.inclusions {
                edits.extend(self.redirect(file, inclusion, folder)?);
            }
            let name = plain_name(&file.path);
            let mut heading = format!(
                "/* A copy of {name} with seams for its tests, {signature}. Edit the original. */\n"
            );
            if position == 0 {
                heading += &[QUIET, &self.prelude].concat();
            } else if file.is_of_system {
                heading += "#pragma GCC system_header\n";
            }
            heading += &format!("{FIRST_LINE}{}\n", literal(&file.spelling));
            let text = overlay::edited(&file.text, edits);
            let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
            let original = (&*file.path, &*file.original);
            Ok(CopiedFile { name: &file.name, text: [heading.as_bytes(), text].concat(), original })
        });
        files.collect()
    }

    /// A directive stays as it is if the flags still lead it to the same file.
    fn redirect(&self, file: &File, it: &Inclusion, folder: &Path) -> Result<Option<Edit>, Error> {
        let directive = &file.text[it.span.clone()];
        let way = match self.files.iter().find(|copy| copy.path == it.target) {
            Some(copy) => PathBuf::from(&copy.name),
            None => {
                let is_safe = |name: &OsStr| {
                    let beside = file.path.with_file_name(name);
                    !beside.exists()
                        && !file.spelling.with_file_name(name).exists()
                        && self.files.iter().all(|copy| copy.name != name)
                        && !name.as_bytes().starts_with(b".")
                };
                let words = Vec::from_iter(tokens::tokens(directive).take(3));
                if matches!(words[..], [b"#", b"include", b"<"])
                    || quoted_name(directive).is_some_and(is_safe)
                {
                    return Ok(None);
                }
                pathdiff::diff_paths(&it.target, folder).unwrap_or(it.target.clone())
            }
        };
        let way = way.as_os_str().as_bytes();
        if way.iter().any(|byte| b"\"\n\r".contains(byte)) {
            let problem = "no #include in a marked copy can name it; rename it".to_owned();
            return Err(Error::Unsupported { path: it.target.clone(), problem });
        }
        let line = [b"#include \"", way, b"\"", &overlay::remains(directive)].concat();
        Ok(Some((it.span.clone(), line)))
    }
}

/// How many lines come before the original's first in the text of a copied file.
pub fn heading_lines(text: &[u8]) -> u32 {
    let mut lines = text.split(|byte| *byte == b'\n');
    lines.position(|line| line.starts_with(FIRST_LINE.as_bytes())).map_or(0, |at| at as u32 + 1)
}

/// By the file that they are in, which is none for the command line.
fn inclusions(source: &Source, written: &Parsed) -> BTreeMap<Option<PathBuf>, Vec<Inclusion>> {
    let mut all: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let real = |file: Option<crate::libclang::File>| overlay::real_path(source, file?.name());
    for cursor in written.top_level() {
        if cursor.kind() == CXCursor_InclusionDirective
            && let Some(target) = real(cursor.included_file())
        {
            let inclusion = Inclusion { span: cursor.span(), target };
            all.entry(real(cursor.spot().file())).or_default().push(inclusion);
        }
    }
    all
}

/// The directives that name a file in `folder`. Another compiler may follow some that clang skips.
fn neighbours(text: &[u8], folder: &Path) -> Vec<Inclusion> {
    let (mut found, mut end) = (Vec::new(), 0);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        let directive = line.trim_ascii_start();
        end += line.len();
        let Some(name) = quoted_name(directive) else { continue };
        let Ok(target) = folder.join(name).canonicalize() else { continue };
        let length = tokens::spans(directive).nth(2).map_or(0, |name| name.end);
        let start = end - directive.len();
        found.push(Inclusion { span: start..start + length, target });
    }
    found
}

fn quoted_name(directive: &[u8]) -> Option<&OsStr> {
    let mut words = tokens::tokens(directive.strip_prefix(b"#")?);
    let name = words.next().filter(|it| *it == b"include").and(words.next())?;
    Some(OsStr::from_bytes(name.strip_prefix(b"\"")?.strip_suffix(b"\"")?))
}

/// One that needs no quoting anywhere.
fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "_")
}

fn literal(path: &Path) -> String {
    let characters = path.as_os_str().as_bytes().iter().map(|&byte| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", String::from_iter(characters))
}
