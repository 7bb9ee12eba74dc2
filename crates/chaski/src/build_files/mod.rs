//! The Makefile and the CMakeLists.txt that build and run all the tests of an output folder.

mod cmake;
mod make;

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use chaski_front::Source;
use chaski_model::record::Suite;
use chaski_store::{Compilation, Recipe};
use chaski_suite::Framework;

use crate::Error;
use crate::project::{Move, flags};

/// The first line of each file, which tells that it may be overwritten.
const SIGNATURE: &str =
    "# Builds and runs the tests in this folder. chaski rewrites it on every run.\n";

/// An optimiser may remove a fault before a sanitizer sees it.
const SANITIZE: [&str; 3] = ["-O0", "-g", "-fsanitize=address,undefined"];

/// How to build a unit's tests, as seen from the output folder.
pub(crate) fn recipe(
    out: &Path,
    key: PathBuf,
    (unit, linked): (&Source, &[Source]),
    suite: &Suite,
) -> Recipe {
    let way = Move::new(".".as_ref(), out, &unit.path);
    let compilation = |file: &Path, source: &Source| Compilation {
        file: way.path(file),
        flags: way.flags(&chaski_suite::build_flags(source)),
    };
    let own = |file: &Path| Compilation {
        file: suite.subfolder.join(file.file_name().unwrap_or_default()),
        ..compilation(file, unit)
    };
    Recipe {
        key,
        tests: own(&suite.tests.file),
        faults: suite.faults.as_ref().map(|faults| own(&faults.file)),
        linked: linked.iter().map(|source| compilation(&source.path, source)).collect(),
    }
}

/// Writes both files. Gives a note for each thing that had to be left out.
pub(crate) fn write(out: &Path, mut recipes: Vec<Recipe>) -> Result<Vec<String>, Error> {
    recipes
        .retain(|recipe| out.join(&recipe.key).exists() && out.join(&recipe.tests.file).exists());
    let graph = Graph::new(out, &recipes);
    let (makefile, mut notes) = make::text(&graph);
    for (name, text) in [("Makefile", makefile), ("CMakeLists.txt", cmake::text(&graph))] {
        let path = out.join(name);
        if std::fs::read(&path).is_ok_and(|old| !old.starts_with(SIGNATURE.trim_end().as_bytes())) {
            notes.push(format!(
                "{} was not written by chaski, so it is left as it is",
                path.display()
            ));
        } else {
            let text = [SIGNATURE.as_bytes(), &text].concat();
            if !chaski_suite::is_up_to_date(&path, &text) {
                crate::files::replace(&path, &text)?;
            }
        }
    }
    Ok(notes)
}

/// What there is to build. A file that several programs link with the same flags is one object.
#[derive(Default)]
struct Graph {
    objects: Vec<Object>,
    programs: Vec<Program>,
    names: BTreeSet<String>,
    positions: HashMap<(Compilation, Role), usize>,
}

struct Object {
    /// Unique, and made of characters that need no quoting anywhere.
    name: String,
    file: PathBuf,
    flags: Vec<OsString>,
    /// Build tools can track the file and what it includes.
    has_plain_paths: bool,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Ordinary,
    Sanitized,
    UnityTests,
    /// Unity itself, whose folder only the build knows.
    Unity,
    /// GoogleTest's C++ file.
    Gtest,
}

impl Object {
    fn is_cxx(&self) -> bool {
        Source::is_cxx_path(&self.file)
    }
}

struct Program {
    name: String,
    /// Positions in the graph. The first is the file with the tests.
    objects: Vec<usize>,
    /// What goes after the objects.
    link_flags: Vec<OsString>,
    is_faults: bool,
    /// The script that fails if a marked copy among its sources is stale.
    check: Option<PathBuf>,
}

impl Graph {
    fn new(out: &Path, recipes: &[Recipe]) -> Self {
        let mut graph = Self::default();
        for recipe in recipes {
            let first = graph.programs.len();
            let text = std::fs::read(out.join(&recipe.tests.file)).unwrap_or_default();
            graph.add_program(recipe, &recipe.tests, Some(Framework::of_file(&text)));
            recipe.faults.iter().for_each(|faults| graph.add_program(recipe, faults, None));
            let check = check_of_copies(recipe).filter(|check| out.join(check).exists());
            graph.programs[first..].iter_mut().for_each(|it| it.check.clone_from(&check));
        }
        graph
    }

    fn has(&self, role: Role) -> bool {
        self.objects.iter().any(|object| object.role == role)
    }

    fn has_cxx(&self) -> bool {
        self.objects.iter().any(Object::is_cxx)
    }

    /// Whether the code under test, or any that is linked with it, is C++.
    fn tests_cxx(&self, program: &Program) -> bool {
        program
            .objects
            .iter()
            .map(|at| &self.objects[*at])
            .any(|it| it.is_cxx() && it.role != Role::Gtest)
    }

    /// Reproducers have no framework.
    fn add_program(&mut self, recipe: &Recipe, own: &Compilation, framework: Option<Framework>) {
        let is_faults = framework.is_none();
        let role = if is_faults { Role::Sanitized } else { Role::Ordinary };
        let own_role = if framework == Some(Framework::Unity) { Role::UnityTests } else { role };
        let mut objects = vec![self.add_object(own, own_role)];
        objects.extend(recipe.linked.iter().map(|file| self.add_object(file, role)));
        if framework == Some(Framework::Unity) {
            let flags = chaski_suite::unity_flags(&own.flags);
            objects
                .push(self.add_object(&Compilation { file: "unity.c".into(), flags }, Role::Unity));
        } else if framework == Some(Framework::Gtest) {
            let file = chaski_suite::gtest_file(&own.file);
            let flags = picked(&own.flags, |flag| flag.starts_with("-m32"));
            objects.push(self.add_object(&Compilation { file, flags }, Role::Gtest));
        }
        self.objects[objects[0]].has_plain_paths &= is_plain(recipe.key.as_os_str());
        let libraries = framework.unwrap_or_default().libraries();
        let sanitize = is_faults.then_some(SANITIZE[2]);
        let link_flags =
            picked(&own.flags, |flag| is_only_for_linker(flag) || is_also_for_linker(flag));
        let link_flags = link_flags.into_iter().chain(
            sanitize.into_iter().chain(libraries.iter().copied()).chain(["-lm"]).map(Into::into),
        );
        let name = self.objects[objects[0]].name.clone();
        let link_flags = link_flags.collect();
        self.programs.push(Program { name, objects, link_flags, is_faults, check: None });
    }

    fn add_object(&mut self, compilation: &Compilation, role: Role) -> usize {
        *self.positions.entry((compilation.clone(), role)).or_insert_with(|| {
            let Compilation { file, flags } = compilation;
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let stem = stem.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
            let names = (1..)
                .map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
            let name = names.into_iter().find(|name| self.names.insert(name.to_lowercase()));
            let has_plain_paths = is_plain(file.as_os_str())
                && flags::group(flags)
                    .iter()
                    .all(|flag| flag.path().is_none_or(|it| is_plain(it.1.as_os_str())));
            let mut flags = picked(flags, |flag| !is_only_for_linker(flag));
            flags.extend(SANITIZE.iter().filter(|_| role == Role::Sanitized).map(Into::into));
            let name = name.expect("the names never end");
            self.objects.push(Object { name, file: file.clone(), flags, has_plain_paths, role });
            self.objects.len() - 1
        })
    }
}

/// The tests are named after the source as it was given, and its key may be that of a link's target.
fn check_of_copies(recipe: &Recipe) -> Option<PathBuf> {
    let tests = &recipe.tests.file;
    let source = OsStr::from_bytes(tests.file_name()?.as_bytes().strip_prefix(b"test_")?);
    Some(Path::new(".").join(chaski_suite::check_of_copies(tests.parent()?, source.as_ref())))
}

fn picked(words: &[OsString], is_wanted: impl Fn(&flags::Flag) -> bool) -> Vec<OsString> {
    flags::group(words)
        .iter()
        .filter(|flag| is_wanted(flag))
        .flat_map(|flag| flag.words())
        .cloned()
        .collect()
}

fn is_only_for_linker(flag: &flags::Flag) -> bool {
    ["-l", "-L", "-Wl,", "-Xlinker"].iter().any(|name| flag.starts_with(name))
}

fn is_also_for_linker(flag: &flags::Flag) -> bool {
    ["-pthread", "-fopenmp", "-m32", "-m64", "--sysroot"].iter().any(|name| flag.starts_with(name))
}

/// Whether a word means itself to a shell, to make and to CMake.
fn is_plain(word: &OsStr) -> bool {
    !word.is_empty()
        && word
            .as_bytes()
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_./+-".contains(byte))
}

/// Words as a shell is to read them, each after a space.
fn quoted<S: AsRef<OsStr>>(words: impl IntoIterator<Item = S>) -> Vec<u8> {
    let mut line = Vec::new();
    for word in words {
        let word = word.as_ref().as_bytes();
        line.push(b' ');
        // An argument's `=` and `,` need no quotes, though a command's first word would.
        if word.split(|byte| b"=,".contains(byte)).all(|part| is_plain(OsStr::from_bytes(part))) {
            line.extend(word);
        } else {
            line.extend(
                &*shlex::bytes::Quoter::new().allow_nul(true).quote(word).unwrap_or_default(),
            );
        }
    }
    line
}

/// `text` with `escape` in place of each `special` byte.
fn escaped(text: &[u8], special: u8, escape: &str) -> Vec<u8> {
    text.split(|byte| *byte == special).collect::<Vec<_>>().join(escape.as_bytes())
}
