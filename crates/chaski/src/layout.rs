//! A unit's place in the output folder: its key in the database, and where its tests go.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// One spelling for each file. A missing file has one too, so that it can be listed as skipped.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// The way from the output folder, which must exist by now, to the source.
pub(crate) fn key(out: &Path, source: &Path) -> PathBuf {
    let source = real_path(source);
    pathdiff::diff_paths(&source, real_path(out)).unwrap_or(source)
}

/// For each source, the subfolder for its tests: none, unless another unit of this run or of an
/// earlier one has the same name. A unit stays where it was `placed`, which is given as its source
/// and its subfolder.
pub(crate) fn subfolders(sources: &[&Path], placed: &[(PathBuf, PathBuf)]) -> Vec<PathBuf> {
    let mut taken: BTreeSet<_> =
        placed.iter().map(|(source, subfolder)| (name(source), subfolder.clone())).collect();
    let place = |&source: &&Path| {
        let same =
            |other: &Path| name(other) == name(source) && real_path(other) == real_path(source);
        if let Some((_, subfolder)) = placed.iter().find(|(other, _)| same(other)) {
            return subfolder.clone();
        }
        let is_alone = sources.iter().filter(|other| name(other) == name(source)).count() == 1;
        let mut choices = is_alone.then(PathBuf::new).into_iter().chain(named_for_parent(source));
        let free = choices.find(|subfolder| taken.insert((name(source), subfolder.clone())));
        free.expect("the choices never end")
    };
    sources.iter().map(place).collect()
}

/// What names the unit's test files. Some file systems ignore case.
fn name(source: &Path) -> String {
    source.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// `net`, `net-2`, `net-3` and so on, for a source in a folder called `net`.
fn named_for_parent(source: &Path) -> impl Iterator<Item = PathBuf> {
    let source = real_path(source);
    let parent = source.parent().and_then(Path::file_name).unwrap_or(OsStr::new("root"));
    let plain = parent.to_string_lossy().replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    (1..).map(move |number| match number {
        1 => PathBuf::from(&plain),
        _ => PathBuf::from(format!("{plain}-{number}")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(sources: &[&str], earlier: &[(&str, &str)]) -> Vec<PathBuf> {
        let earlier = earlier.iter().map(|&(source, subfolder)| (source.into(), subfolder.into()));
        subfolders(&Vec::from_iter(sources.iter().map(Path::new)), &Vec::from_iter(earlier))
    }

    #[test]
    fn only_units_of_one_name_get_subfolders() {
        let sources = ["/no/a/x.c", "/no/b.1/x.c", "/no/a/x.h", "/no/a/y.c"];
        assert_eq!(placed(&sources, &[]), ["a", "b_1", "a-2", ""].map(Path::new));
    }

    #[test]
    fn earlier_units_are_neither_moved_nor_overwritten() {
        let earlier = [("/no/a/x.c", ""), ("/no/b/x.c", "b")];
        assert_eq!(placed(&["/no/b/x.c"], &earlier), [Path::new("b")]);
        assert_eq!(placed(&["/no/c/b/x.c"], &earlier), [Path::new("b-2")]);
        assert_eq!(placed(&["/no/a/x.c", "/no/c/x.c"], &earlier), ["", "c"].map(Path::new));
    }
}
