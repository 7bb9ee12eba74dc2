//! Where a unit's test files live, and how they find the unit.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use chaski_front::Source;
use chaski_model::test::Test;

use crate::print::SIGNATURE;
use crate::{Error, Plan};

pub(crate) const SANITIZE: &str = "-fsanitize=address,undefined";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Tests,
    Faults,
}

impl Kind {
    pub fn of(test: &Test) -> Self {
        if test.fault().is_some() { Self::Faults } else { Self::Tests }
    }
}

pub(crate) struct Layout {
    /// The canonical path of the tests' folder.
    pub folder: PathBuf,
    pub source_name: String,
    /// The line that includes the unit.
    pub include: Vec<u8>,
    /// How many folders that line climbs.
    pub depth: usize,
    stem: PathBuf,
    pub is_cxx: bool,
    /// As seen from the tests' folder.
    pub linked: Vec<PathBuf>,
    /// The script that fails if a marked copy is stale, as seen from there too.
    pub check: Option<PathBuf>,
}

impl Layout {
    /// Creates the tests' folder.
    pub fn new(plan: &Plan) -> Result<Self, Error> {
        let given = Path::new(".").join(plan.tests_folder);
        let created = fs::create_dir_all(&given).and_then(|()| given.canonicalize());
        let folder = created.map_err(Error::io("create", plan.tests_folder))?;
        let source = locate(plan.source)?;
        let located = |path: &Path| locate(&Source { path: path.into(), ..plan.source.clone() });
        let copy = plan.copies.and_then(|it| it.unit.as_deref()).map(located).transpose()?;
        let check = plan.copies.and_then(|it| it.check()).map(|it| located(&it)).transpose()?;
        let included = copy.unwrap_or(source.clone());
        let relative = seen_from(&folder, &included);
        let linked = plan.linked.iter().map(|linked| Ok(seen_from(&folder, &locate(linked)?)));
        let layout = Self {
            source_name: source.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            include: include(&relative, &included)?,
            check: check.map(|script| seen_from(&folder, &script)),
            depth: relative.components().filter(|part| *part == Component::ParentDir).count(),
            is_cxx: plan.source.is_cxx(),
            stem: source.file_stem().unwrap_or_default().into(),
            linked: linked.collect::<Result<_, Error>>()?,
            folder,
        };
        layout.check_is_ours(Kind::Tests)?;
        Ok(layout)
    }

    pub fn program_name(&self, kind: Kind) -> PathBuf {
        let mut name = OsStr::new(if kind == Kind::Tests { "test_" } else { "faults_" }).to_owned();
        name.push(&self.stem);
        name.into()
    }

    pub fn file_name(&self, kind: Kind) -> PathBuf {
        let mut name = self.program_name(kind).into_os_string();
        name.push(if self.is_cxx { ".cpp" } else { ".c" });
        name.into()
    }

    fn check_is_ours(&self, kind: Kind) -> Result<(), Error> {
        let path = self.folder.join(self.file_name(kind));
        if is_ours(&path) { Ok(()) } else { Err(Error::NotOurs { path }) }
    }

    pub fn write(&self, kind: Kind, text: &[u8]) -> Result<(), Error> {
        self.check_is_ours(kind)?;
        replace(&self.folder.join(self.file_name(kind)), text)
    }

    /// Writes GoogleTest's file, or with no text removes one that an earlier run wrote.
    pub fn update_gtest(&self, text: Option<&str>) -> Result<(), Error> {
        let path = crate::gtest_file(&self.folder.join(self.file_name(Kind::Tests)));
        match (text, is_ours(&path)) {
            (Some(text), true) => replace(&path, text.as_bytes()),
            (Some(_), false) => Err(Error::NotOurs { path }),
            (None, true) if path.exists() => {
                fs::remove_file(&path).map_err(Error::io("remove", &path))
            }
            (None, _) => Ok(()),
        }
    }

    /// Removes a file that an earlier run wrote.
    pub fn remove(&self, kind: Kind) -> Result<(), Error> {
        let path = self.folder.join(self.file_name(kind));
        match path.exists() && self.check_is_ours(kind).is_ok() {
            true => fs::remove_file(&path).map_err(Error::io("remove", &path)),
            false => Ok(()),
        }
    }
}

/// Whether nothing of the user's is lost with this file.
pub(crate) fn is_ours(path: &Path) -> bool {
    let text = fs::read(path).unwrap_or_default();
    let first_line = text.split(|byte| *byte == b'\n').next().unwrap_or_default();
    text.is_empty() || String::from_utf8_lossy(first_line).contains(SIGNATURE)
}

/// Whether a file has this text, with whichever line ends a checkout gave it.
pub fn is_up_to_date(path: &Path, text: &[u8]) -> bool {
    fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
    }
    fs::read(path).is_ok_and(|old| lines(&old).eq(lines(text)))
}

/// Replaces a file in one step, so that a reader never sees half of it.
pub(crate) fn replace(path: &Path, text: &[u8]) -> Result<(), Error> {
    if is_up_to_date(path, text) {
        return Ok(());
    }
    chaski_lifeline::replace(path, text).map_err(Error::io("write", path))
}

/// An absolute path with a canonical folder. A link to a file stays, as its neighbours matter.
pub(crate) fn locate(source: &Source) -> Result<PathBuf, Error> {
    let path = Path::new(".").join(&source.directory).join(&source.path);
    let folder =
        path.parent().unwrap_or(&path).canonicalize().map_err(Error::io("find", &source.path))?;
    Ok(folder.join(path.file_name().unwrap_or_default()))
}

fn seen_from(folder: &Path, path: &Path) -> PathBuf {
    pathdiff::diff_paths(path, folder).unwrap_or_else(|| path.to_owned())
}

/// A header's name has no escapes. Only `<…>` can hold a quote, and it needs an absolute path.
fn include(relative: &Path, absolute: &Path) -> Result<Vec<u8>, Error> {
    let fits = |path: &Path, closer: u8| {
        let bytes = path.as_os_str().as_bytes();
        let is_trigraph =
            |three: &[u8]| three.starts_with(b"??") && b"=/'()!<>-".contains(&three[2]);
        !bytes.iter().any(|byte| [closer, b'\n', b'\r'].contains(byte))
            && !bytes.windows(3).any(is_trigraph)
    };
    let forms = [(relative, b'"', b'"'), (absolute, b'<', b'>')];
    let (path, opener, closer) = forms
        .into_iter()
        .find(|(path, _, closer)| fits(path, *closer))
        .ok_or_else(|| Error::Unincludable { path: absolute.to_owned() })?;
    Ok([b"#include ", &[opener][..], path.as_os_str().as_bytes(), &[closer, b'\n']].concat())
}
