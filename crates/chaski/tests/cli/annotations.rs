//! C and C++ files that state what is expected of them, in comments of the form `// key: value`.

use std::fs;
use std::path::Path;

use libtest_mimic::Trial;

use crate::project::{Project, words};

pub struct Annotated {
    /// Holds a copy of the file, and of the `.h`, `.hpp` and `.inc` files beside it.
    pub project: Project,
    pub name: String,
    annotations: Vec<Annotation>,
}

struct Annotation {
    line: usize,
    key: String,
    value: String,
}

/// A test for each `.c` and `.cpp` file under `tests/FOLDER`. Only `keys` may be used there.
pub fn trials(folder: &str, keys: &'static [&str], check: fn(&Annotated)) -> Vec<Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let pattern = format!("{}/{folder}/**/*", glob::Pattern::escape(root.to_str().unwrap()));
    let paths = glob::glob(&pattern).unwrap().map(Result::unwrap);
    let paths = Vec::from_iter(paths.filter(|path| has_extension(path, &["c", "cpp"])));
    assert!(!paths.is_empty(), "nothing matches {pattern}");
    let trials = paths.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        crate::trial(name.to_str().unwrap().replace('/', "::"), move || check(&read(&path, keys)))
    });
    trials.collect()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| path.extension().is_some_and(|it| it == *extension))
}

fn read(path: &Path, keys: &[&str]) -> Annotated {
    let project = Project::new(&[]);
    for entry in fs::read_dir(path.parent().unwrap()).unwrap() {
        let file = entry.unwrap().path();
        if file == path || has_extension(&file, &["h", "hpp", "inc"]) {
            project.write(file.file_name().unwrap(), fs::read(&file).unwrap());
        }
    }
    let name = path.file_name().unwrap().to_str().unwrap().to_owned();
    let mut annotations = Vec::new();
    for (text, line) in project.read(&name).lines().zip(1..) {
        for (key, value) in text.split("// ").skip(1).filter_map(|it| it.split_once(": ")) {
            if key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
                assert!(keys.contains(&key), "line {line}: `{key}` is not one of {keys:?}");
                annotations.push(Annotation { line, key: key.into(), value: value.trim().into() });
            }
        }
    }
    Annotated { project, name, annotations }
}

impl Annotated {
    pub fn is_cxx(&self) -> bool {
        self.name.ends_with(".cpp")
    }

    /// The GNU compiler for its language.
    pub fn gcc(&self) -> &'static str {
        if self.is_cxx() { "g++" } else { "gcc" }
    }

    /// Each value of `key`, with its line.
    pub fn placed(&self, key: &'static str) -> impl Iterator<Item = (usize, &str)> {
        let found = self.annotations.iter().filter(move |annotation| annotation.key == key);
        found.map(|annotation| (annotation.line, annotation.value.as_str()))
    }

    pub fn values(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.placed(key).map(|(_, value)| value)
    }

    /// All values of `key`, split as a shell would split them.
    pub fn words(&self, key: &'static str) -> Vec<String> {
        self.values(key).flat_map(words).collect()
    }
}
