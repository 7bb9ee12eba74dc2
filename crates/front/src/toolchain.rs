//! Finds clang and the libclang that belongs to it, as a rule without starting a process.

use std::cmp::Reverse;
use std::env;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::Error;

const OLDEST_VERSION: u32 = 17;

/// Homebrew keeps its LLVM off the `PATH`, in `llvm` or `llvm@19` under one of these.
const HOMEBREW_FOLDERS: [&str; 3] =
    ["/opt/homebrew/opt", "/usr/local/opt", "/home/linuxbrew/.linuxbrew/opt"];

#[derive(Clone, Debug)]
pub struct Toolchain {
    clang: PathBuf,
    libclang: PathBuf,
    /// Where clang keeps its own headers and runtime libraries: `PREFIX/lib/clang/MAJOR`.
    resources: PathBuf,
    major: u32,
    version: OnceLock<String>,
}

impl Toolchain {
    /// Takes `CHASKI_CLANG` if it is set. Otherwise takes `clang`, or else the newest versioned
    /// one, and prefers any that has the sanitizer runtimes.
    pub fn find() -> Result<Self, Error> {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        match env::var_os("CHASKI_CLANG").filter(|name| !name.is_empty()) {
            Some(name) => Self::named(&name, &folders),
            None => Self::best_of(&candidates(&folders)),
        }
        .map_err(|problem| Error::Toolchain { problem })
    }

    pub fn clang(&self) -> &Path {
        &self.clang
    }

    pub fn libclang(&self) -> &Path {
        &self.libclang
    }

    /// Such as `19.1.7`. The first call runs clang.
    pub fn version(&self) -> &str {
        self.version.get_or_init(|| {
            ask(&self.clang, "-dumpversion").unwrap_or_else(|| self.major.to_string())
        })
    }

    pub(crate) fn resources(&self) -> &Path {
        &self.resources
    }

    fn named(name: &OsStr, folders: &[PathBuf]) -> Result<Self, String> {
        let name = Path::new(name);
        let clang = if name.components().count() > 1 {
            Some(name.to_owned()).filter(|path| path.is_file())
        } else {
            folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
        };
        Self::at(&clang.ok_or(format!("CHASKI_CLANG is {}, which is not there", name.display()))?)
    }

    fn best_of(candidates: &[PathBuf]) -> Result<Self, String> {
        let mut fallback = None;
        for candidate in candidates {
            match Self::at(candidate) {
                Ok(found) if found.resources.join("lib").is_dir() => return Ok(found),
                Ok(found) if !matches!(fallback, Some(Ok(_))) => fallback = Some(Ok(found)),
                other => fallback = fallback.or(Some(other)),
            }
        }
        fallback.unwrap_or_else(|| Err("clang was not found".to_owned()))
    }

    fn at(clang: &Path) -> Result<Self, String> {
        // clang is run from other folders.
        let clang = std::path::absolute(clang).map_err(|error| error.to_string())?;
        let shown = clang.display();
        let not_clang = || format!("{shown} does not answer as clang does");
        let resources = resources_beside(&clang)
            .or_else(|| ask(&clang, "-print-resource-dir").map(PathBuf::from))
            .ok_or_else(not_clang)?;
        let major = number_after(&resources, "").ok_or_else(not_clang)?;
        if major < OLDEST_VERSION {
            return Err(format!("{shown} is clang {major}, which is too old"));
        }
        let libclang = libclang_beside(&resources, major)
            .ok_or_else(|| format!("the libclang of {shown} was not found"))?;
        Ok(Self { clang, libclang, resources, major, version: OnceLock::new() })
    }
}

/// Every clang in `folders` and of Homebrew, in order of preference.
fn candidates(folders: &[PathBuf]) -> Vec<PathBuf> {
    let plain = folders.iter().map(|folder| folder.join("clang"));
    let versioned = std::iter::once_with(|| newest_first(folders, "clang-")).flatten();
    let brewed = HOMEBREW_FOLDERS.map(PathBuf::from);
    let kegs =
        brewed.iter().map(|folder| folder.join("llvm")).chain(newest_first(&brewed, "llvm@"));
    let kegs = kegs.map(|keg| keg.join("bin/clang"));
    plain.chain(versioned).chain(kegs).filter(|path| path.is_file()).collect()
}

/// The entries of `folders` that are named `prefix` and a version.
fn newest_first(folders: &[PathBuf], prefix: &str) -> Vec<PathBuf> {
    let all = folders.iter().flat_map(|folder| entries(folder));
    let mut found: Vec<_> = all.filter(|path| number_after(path, prefix).is_some()).collect();
    found.sort_by_key(|path| Reverse(number_after(path, prefix)));
    found
}

/// The resource folder, if `clang` is no wrapper and its prefix holds just one.
fn resources_beside(clang: &Path) -> Option<PathBuf> {
    let real = clang.canonicalize().ok()?;
    if real.file_name()? != "clang" && number_after(&real, "clang-").is_none() {
        return None;
    }
    let mut versions = entries(&real.parent()?.parent()?.join("lib/clang"));
    versions.next().filter(|_| versions.next().is_none())
}

fn libclang_beside(resources: &Path, major: u32) -> Option<PathBuf> {
    let prefix = resources.ancestors().nth(3)?;
    let libraries: Vec<_> =
        ["lib", "lib64"].iter().flat_map(|folder| entries(&prefix.join(folder))).collect();
    let versioned = libraries.iter().filter(|path| {
        ["libclang-", "libclang.so."].iter().any(|stem| number_after(path, stem) == Some(major))
    });
    let plain = libraries
        .iter()
        .filter(|path| path.ends_with("libclang.so") || path.ends_with("libclang.dylib"));
    versioned.filter(|path| path.is_file()).min().or(plain.min()).cloned()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The 19 of `clang-19` or `libclang.so.19.1`.
fn number_after(path: &Path, prefix: &str) -> Option<u32> {
    path.file_name()?.to_str()?.strip_prefix(prefix)?.split('.').next()?.parse().ok()
}

fn ask(clang: &Path, question: &str) -> Option<String> {
    let output = Command::new(clang).arg(question).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lays out the files of an installation, all empty, and gives the path of its clang.
    fn install(root: &Path, version: &str, files: &[&str]) -> PathBuf {
        let prefix = root.join(format!("llvm-{version}"));
        fs::create_dir_all(prefix.join("lib/clang").join(version)).unwrap();
        fs::create_dir_all(prefix.join("bin")).unwrap();
        for file in ["bin/clang"].iter().chain(files) {
            let file = prefix.join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        prefix.join("bin/clang")
    }

    #[test]
    fn an_installation_that_is_complete_is_preferred() {
        let root = tempfile::tempdir().unwrap();
        let old = install(root.path(), "14.0.6", &["lib/libclang-14.so.1"]);
        let bare = install(root.path(), "21", &["lib/libclang-cpp.so.21"]);
        let no_runtime = install(root.path(), "20", &["lib64/libclang.so.20.1"]);
        let whole = install(root.path(), "19", &["lib/libclang-19.so.1", "lib/clang/19/lib/a"]);
        let all = [old, bare, no_runtime, whole];
        assert!(Toolchain::best_of(&all).unwrap().libclang.ends_with("libclang-19.so.1"));
        assert!(Toolchain::best_of(&all[..3]).unwrap().libclang.ends_with("libclang.so.20.1"));
        assert!(Toolchain::best_of(&all[1..2]).unwrap_err().contains("libclang"));
        assert!(Toolchain::best_of(&all[..1]).unwrap_err().contains("clang 14, which is too old"));
        assert_eq!(Toolchain::best_of(&[]).unwrap_err(), "clang was not found");
    }

    #[test]
    fn versioned_names_come_newest_first() {
        let root = tempfile::tempdir().unwrap();
        for name in ["clang-9", "clang-19", "clang", "clang-format-22", "clang-20"] {
            fs::write(root.path().join(name), "").unwrap();
        }
        let expected = ["clang", "clang-20", "clang-19", "clang-9"];
        let found = candidates(&[root.path().to_owned()]);
        assert_eq!(found[..4], expected.map(|name| root.path().join(name)));
    }
}
