//! Where a unit's test files live, how they find the unit, and the commands that build them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use chaski_front::Source;
use chaski_model::test::Test;

use crate::native::build_flags;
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
    /// As seen from the tests' folder.
    linked: Vec<PathBuf>,
    /// The script that fails if a marked copy is stale, as seen from there too.
    check: Option<PathBuf>,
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
            stem: source.file_stem().unwrap_or_default().into(),
            linked: linked.collect::<Result<_, Error>>()?,
            folder,
        };
        layout.check_is_ours(Kind::Tests)?;
        Ok(layout)
    }

    fn program_name(&self, kind: Kind) -> PathBuf {
        let mut name = OsStr::new(if kind == Kind::Tests { "test_" } else { "faults_" }).to_owned();
        name.push(&self.stem);
        name.into()
    }

    pub fn file_name(&self, kind: Kind) -> PathBuf {
        let mut name = self.program_name(kind).into_os_string();
        name.push(".c");
        name.into()
    }

    /// For the file's own heading: it runs in the tests' folder, and leaves out the unit's flags.
    pub fn example_command(&self, kind: Kind) -> String {
        self.command_from(Path::new(""), kind, &[], &self.linked)
    }

    /// For the user's shell, in the current folder.
    pub fn command(&self, plan: &Plan, kind: Kind) -> Result<String, Error> {
        let directory = Path::new(".").join(&plan.source.directory).canonicalize();
        let directory = directory.map_err(Error::io("find", &plan.source.directory))?;
        let is_here = Path::new(".").canonicalize().is_ok_and(|here| here == directory);
        let shown = |path: &Path| path.strip_prefix(&directory).unwrap_or(path).to_owned();
        let (folder, flags) = (shown(&self.folder), build_flags(plan.source));
        let (mut command, mut linked) = (String::new(), Vec::new());
        for (source, number) in plan.linked.iter().zip(1..) {
            let (mut file, own_flags) = (shown(&locate(source)?), build_flags(source));
            // A file with other flags is compiled apart.
            if own_flags != flags {
                let object =
                    folder.join(self.program_name(kind)).with_extension(format!("{number}.o"));
                let sanitize = (kind == Kind::Faults).then_some(SANITIZE.as_ref());
                let words = sanitize.into_iter().chain(own_flags).map(|flag| quoted(flag) + " ");
                let (words, input) = (String::from_iter(words), as_operand(&file));
                command += &format!("cc {words}-c {input} -o {} && ", as_operand(&object));
                file = object;
            }
            linked.push(file);
        }
        command += &self.command_from(&folder, kind, &flags, &linked);
        Ok(if is_here {
            command
        } else {
            format!("(cd {} && {command})", quoted(directory.as_os_str()))
        })
    }

    fn command_from(
        &self,
        folder: &Path,
        kind: Kind,
        flags: &[&OsStr],
        linked: &[PathBuf],
    ) -> String {
        let file = as_operand(&folder.join(self.file_name(kind)));
        let program = folder.join(self.program_name(kind));
        let (libraries, flags): (Vec<&OsStr>, Vec<&OsStr>) =
            flags.iter().partition(|flag| flag.len() > 2 && flag.as_bytes().starts_with(b"-l"));
        let check = self.check.iter().map(|it| format!("sh {} &&", as_operand(&folder.join(it))));
        let mut words = Vec::from_iter(check.chain(["cc".to_owned()]));
        words.extend((kind == Kind::Faults).then(|| SANITIZE.to_owned()));
        words.extend(flags.into_iter().map(quoted));
        words.push(file);
        words.extend(linked.iter().map(|path| as_operand(path)));
        words.extend(libraries.into_iter().map(quoted));
        let runnable = if folder.as_os_str().is_empty() {
            Path::new(".").join(&program)
        } else {
            program.clone()
        };
        format!("{} -lm -o {} && {}", words.join(" "), as_operand(&program), as_operand(&runnable))
    }

    fn check_is_ours(&self, kind: Kind) -> Result<(), Error> {
        let path = self.folder.join(self.file_name(kind));
        if is_ours(&path) { Ok(()) } else { Err(Error::NotOurs { path }) }
    }

    pub fn write(&self, kind: Kind, text: &[u8]) -> Result<(), Error> {
        self.check_is_ours(kind)?;
        replace(&self.folder.join(self.file_name(kind)), text)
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

/// Replaces a file in one step, so that a reader never sees half of it.
pub(crate) fn replace(path: &Path, text: &[u8]) -> Result<(), Error> {
    let mut builder = tempfile::Builder::new();
    let written = builder
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))
        .and_then(|mut file| {
            file.write_all(text)?;
            file.persist(path).map(drop).map_err(|failure| failure.error)
        });
    written.map_err(Error::io("write", path))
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

/// A path that a compiler will not take for an option.
fn as_operand(path: &Path) -> String {
    let is_ambiguous = matches!(path.as_os_str().as_bytes(), [b'-' | b'@', ..]);
    quoted(Path::new(if is_ambiguous { "." } else { "" }).join(path).as_os_str())
}

fn quoted(word: &OsStr) -> String {
    let word = word.to_string_lossy();
    // An option's `=` and `,` need no quotes, though a command's first word would.
    match word.starts_with('-')
        && shlex::try_quote(&word.replace(['=', ','], ""))
            .is_ok_and(|plain| !plain.contains(['\'', '"']))
    {
        true => word.into_owned(),
        false => shlex::try_quote(&word).map_or_else(|_| word.to_string(), Into::into),
    }
}
