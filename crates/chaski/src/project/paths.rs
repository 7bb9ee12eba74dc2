//! Spells paths, and the flags that hold them, for use from another folder.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::flags::{self, Flag};
use crate::layout::real_path;

/// A change of working folder.
pub(crate) struct Move {
    from: PathBuf,
    to: PathBuf,
    /// What lies in this folder belongs to the project, and gets a relative path.
    root: Option<PathBuf>,
}

impl Move {
    /// The project is taken to be the smallest folder that holds both `to` and the file `member`.
    pub fn new(from: &Path, to: &Path, member: &Path) -> Self {
        let (from, to) =
            (real_path(&Path::new(".").join(from)), real_path(&Path::new(".").join(to)));
        let member = located(&from.join(member));
        let root = to.ancestors().find(|folder| member.starts_with(folder));
        Self { root: root.filter(|root| root.parent().is_some()).map(Path::to_owned), from, to }
    }

    pub fn path(&self, path: &Path) -> PathBuf {
        let absolute = located(&self.from.join(path));
        let stays_relative = path.is_relative() && self.root.is_some();
        let is_within = self.root.as_ref().is_some_and(|root| absolute.starts_with(root));
        match pathdiff::diff_paths(&absolute, &self.to).filter(|_| stays_relative || is_within) {
            Some(relative) if relative.as_os_str().is_empty() => ".".into(),
            Some(relative)
                if matches!(relative.as_os_str().as_bytes(), [b'-' | b'@' | b'=', ..]) =>
            {
                Path::new(".").join(relative)
            }
            Some(relative) => relative,
            None => absolute,
        }
    }

    pub fn flags<S: AsRef<OsStr>>(&self, words: &[S]) -> Vec<OsString> {
        flags::group(words).into_iter().flat_map(|flag| self.flag(flag)).collect()
    }

    fn flag(&self, flag: Flag) -> Vec<OsString> {
        match flag.path() {
            // A file that is not in the working folder is sought on the include path.
            Some((name, path)) if !flag.is_forced_include() || self.from.join(path).is_file() => {
                let path = self.path(path).into_os_string();
                match flag.words() {
                    [_] => vec![OsString::from_iter([name.as_ref(), path.as_os_str()])],
                    _ => vec![name.into(), path],
                }
            }
            _ => flag.words().to_vec(),
        }
    }
}

/// A link to a file stays, since its neighbours matter to `#include`.
fn located(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) if !path.is_dir() => real_path(folder).join(name),
        _ => real_path(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_paths_of_the_project_become_relative() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        std::fs::create_dir(root.join("build")).unwrap();
        std::fs::write(root.join("build/config.h"), "").unwrap();
        let inside = format!("-I{}/include", root.display());
        let given = [
            "-I.",
            "-I",
            "..",
            &inside,
            "-isystem",
            "/usr/include",
            "-include",
            "config.h",
            "-include",
            "stdio.h",
            "-DDIR=../x",
            "--sysroot=sys",
            "-I-",
        ];
        let moved = Move::new(&root.join("build"), root, "../a.c".as_ref()).flags(&given);
        assert_eq!(
            moved.join(" ".as_ref()),
            "-Ibuild -I . -Iinclude -isystem /usr/include -include build/config.h -include stdio.h \
             -DDIR=../x --sysroot=build/sys -I-"
        );
    }
}
