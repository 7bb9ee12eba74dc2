//! The marked copies that tests are built from in place of sources with seams, and the script that
//! tells when they are stale.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use chaski_front::{CopiedFile, Seams, Source};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::layout::{is_ours, replace};
use crate::print::SIGNATURE;

const CHECK: &str = "check.sh";

/// A unit or a linked file.
pub type WithSeams<'a> = (&'a Source, Option<&'a Seams>);

/// Where the copies for one unit's tests are.
pub struct Copies<'a> {
    folder: PathBuf,
    /// Each with its folder.
    copies: Vec<(PathBuf, &'a Seams)>,
    /// What stands for the unit, if that has seams.
    pub unit: Option<PathBuf>,
    /// The files to link: copies or originals.
    pub linked: Vec<Source>,
}

/// The script that fails once the copies for the tests of `source` are stale, if there are any.
pub fn check_of_copies(tests_folder: &Path, source: &Path) -> PathBuf {
    let mut name = source.file_stem().unwrap_or_default().to_owned();
    name.push(".seams");
    tests_folder.join(name).join(CHECK)
}

impl<'a> Copies<'a> {
    pub fn new(
        tests_folder: &Path,
        (unit, seams): WithSeams<'a>,
        linked: impl IntoIterator<Item = WithSeams<'a>>,
    ) -> Self {
        let mut folder = check_of_copies(tests_folder, &unit.path);
        folder.pop();
        let mut copies = Vec::new();
        let mut place = |folder: PathBuf, seams: &'a Seams| {
            copies.push((folder.clone(), seams));
            folder.join(seams.copy.name())
        };
        let unit = seams.map(|seams| place(folder.clone(), seams));
        let linked = linked.into_iter().zip(1..).map(|((source, seams), number)| {
            let copy = seams.map(|seams| place(folder.join(format!("linked-{number}")), seams));
            Source { path: copy.unwrap_or(source.path.clone()), ..source.clone() }
        });
        let linked = linked.collect();
        Self { folder, copies, unit, linked }
    }

    pub(crate) fn check(&self) -> Option<PathBuf> {
        (!self.copies.is_empty()).then(|| self.folder.join(CHECK))
    }

    /// The names of the stubbed functions.
    pub(crate) fn stubbed(&self) -> BTreeSet<&'a str> {
        self.copies.iter().flat_map(|(_, seams)| seams.stubbed.keys().map(String::as_str)).collect()
    }

    pub(crate) fn stubs(&self, name: &str) -> bool {
        self.copies.iter().any(|(_, seams)| seams.stubbed.contains_key(name))
    }

    pub(crate) fn has_assembly(&self) -> bool {
        self.copies.iter().any(|(_, seams)| !seams.assembly.is_empty())
    }

    /// Also removes what earlier runs wrote and is needed no more. `origin` is the unit's source or,
    /// if chaski has made that, the user's file behind it.
    pub fn write(&self, origin: &Path) -> Result<(), Error> {
        let (mut texts, mut sums) = (BTreeMap::new(), BTreeSet::new());
        for (folder, seams) in &self.copies {
            let (home, real) = (created(&self.folder)?, created(folder)?);
            for CopiedFile { name, text, original } in seams.copy.files(&real, SIGNATURE)? {
                let (path, mut original) =
                    (folder.join(name), (original.0.into(), original.1.into()));
                if self.unit.as_ref() == Some(&path) {
                    original = watched(origin, original).map_err(Error::io("read", origin))?;
                }
                let way = pathdiff::diff_paths(&original.0, &home).unwrap_or(original.0);
                sums.insert((way, format!("{:x}", Sha256::digest(original.1))));
                texts.insert(path, text);
            }
        }
        texts.extend(self.check().map(|path| (path, script(&sums))));
        if let Some(path) = texts.keys().find(|path| !is_ours(path)) {
            return Err(Error::NotOurs { path: path.clone() });
        }
        for (path, text) in &texts {
            if fs::read(path).ok().as_ref() != Some(text) {
                replace(path, text)?;
            }
        }
        sweep(&self.folder, &|path| texts.contains_key(path));
        Ok(())
    }
}

/// A canonical path, and what the file holds.
type Contents = (PathBuf, Vec<u8>);

fn watched(origin: &Path, copied: Contents) -> io::Result<Contents> {
    let origin = origin.canonicalize()?;
    if origin == copied.0 { Ok(copied) } else { fs::read(&origin).map(|text| (origin, text)) }
}

fn created(folder: &Path) -> Result<PathBuf, Error> {
    let created = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
    created.map_err(Error::io("create", folder))
}

/// What cannot be removed does no harm. A folder goes only if it is empty.
fn sweep(folder: &Path, is_needed: &dyn Fn(&Path) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|it| it.is_dir()) {
            sweep(&path, is_needed);
        } else if !is_needed(&path) && is_ours(&path) {
            fs::remove_file(path).ok();
        }
    }
    fs::remove_dir(folder).ok();
}

fn script(sums: &BTreeSet<(PathBuf, String)>) -> Vec<u8> {
    let mut text = format!(
        "# Fails if a file has changed since its copy here was {SIGNATURE}.\n\
         cd -- \"$(dirname -- \"$0\")\" || exit\n\
         status=0\n\
         check() {{\n    \
             [ \"$(sha256sum <\"$2\")\" = \"$1  -\" ] && return\n    \
             printf '%s\\n' \"$0: $2 has changed, so its copy is stale; run chaski again\" >&2\n    \
             status=1\n\
         }}\n"
    )
    .into_bytes();
    for (path, sum) in sums {
        let quoter = shlex::bytes::Quoter::new().allow_nul(true);
        let path = quoter.quote(path.as_os_str().as_bytes()).unwrap_or_default();
        text.extend([b"check ", sum.as_bytes(), b" ", &path, b"\n"].concat());
    }
    text.extend(b"exit $status\n");
    text
}
