//! The shell commands that build and run a unit's test files.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use chaski_front::Source;

use crate::layout::{Kind, Layout, SANITIZE, locate};
use crate::native::build_flags;
use crate::{Error, Framework, Plan, Runner, UNITY_DIR, gtest_file, unity_flags};

/// One program's build, with paths as the shell sees them.
struct Build<'a> {
    kind: Kind,
    framework: Framework,
    compiler: String,
    folder: &'a Path,
    flags: &'a [&'a OsStr],
    linked: &'a [PathBuf],
    runner: Option<Runner<'a>>,
}

impl Layout {
    /// For the file's own heading: it runs in the tests' folder, and leaves out the unit's flags.
    pub fn example_command(&self, kind: Kind, framework: Framework) -> String {
        let (compiler, folder) = (driver(self.is_cxx).to_owned(), Path::new(""));
        self.spell(&Build {
            kind,
            framework,
            compiler,
            folder,
            flags: &[],
            linked: &self.linked,
            runner: None,
        })
    }

    /// For the user's shell, in the current folder.
    pub fn command(&self, plan: &Plan, kind: Kind) -> Result<String, Error> {
        let directory = Path::new(".").join(&plan.source.directory).canonicalize();
        let directory = directory.map_err(Error::io("find", &plan.source.directory))?;
        let is_here = Path::new(".").canonicalize().is_ok_and(|here| here == directory);
        let shown = |path: &Path| path.strip_prefix(&directory).unwrap_or(path).to_owned();
        let (framework, runner) = match kind {
            Kind::Tests => (plan.framework, plan.runner()),
            Kind::Faults => (Framework::Plain, None),
        };
        let built = |source: &Source| match runner {
            Some(_) => plan.on_target(source),
            None => (Path::new(driver(source.is_cxx())), source.clone()),
        };
        let (compiler, unit) = built(plan.source);
        let (compiler, folder, flags) =
            (quoted(compiler.as_os_str()), &shown(&self.folder), &build_flags(&unit));
        let (mut command, mut linked) = (String::new(), Vec::new());
        for (source, number) in plan.linked.iter().map(|it| built(it).1).zip(1..) {
            let (mut file, own_flags) = (shown(&locate(&source)?), build_flags(&source));
            // A file with other flags, or in the other language, is compiled apart.
            if own_flags != *flags || source.is_cxx() != self.is_cxx {
                let compiler = quoted(built(&source).0.as_os_str());
                let object =
                    folder.join(self.program_name(kind)).with_extension(format!("{number}.o"));
                let sanitize = (kind == Kind::Faults).then_some(SANITIZE.as_ref());
                let words = sanitize.into_iter().chain(own_flags).map(|flag| quoted(flag) + " ");
                let (words, input) = (String::from_iter(words), as_operand(&file));
                command += &format!("{compiler} {words}-c {input} -o {} && ", as_operand(&object));
                file = object;
            }
            linked.push(file);
        }
        let flags = &[
            &flags[..],
            &Vec::from_iter((plan.has_cxx() && !self.is_cxx).then_some("-lstdc++".as_ref())),
        ]
        .concat();
        command += &self.spell(&Build {
            kind,
            framework,
            compiler,
            folder,
            flags,
            linked: &linked,
            runner,
        });
        Ok(if is_here {
            command
        } else {
            format!("(cd {} && {command})", quoted(directory.as_os_str()))
        })
    }

    fn spell(&self, build: &Build) -> String {
        let Build { kind, framework, ref compiler, folder, flags, linked, runner } = *build;
        let file = folder.join(self.file_name(kind));
        let program = folder.join(self.program_name(kind));
        let (libraries, flags): (Vec<&OsStr>, Vec<&OsStr>) =
            flags.iter().partition(|flag| flag.len() > 2 && flag.as_bytes().starts_with(b"-l"));
        let mut words = vec![compiler.clone()];
        words.extend((kind == Kind::Faults).then(|| SANITIZE.to_owned()));
        words.extend(flags.into_iter().map(quoted));

        let check = self.check.iter().map(|it| format!("sh {}", as_operand(&folder.join(it))));
        let mut steps = Vec::from_iter(check);
        let object = as_operand(&file.with_extension("framework.o"));
        if framework == Framework::Unity {
            let flags =
                String::from_iter(unity_flags(build.flags).iter().map(|it| quoted(it) + " "));
            steps.push(format!("{compiler} {flags}-c \"${UNITY_DIR}/unity.c\" -o {object}"));
            words.push(format!("-isystem \"${UNITY_DIR}\" {object}"));
        } else if framework == Framework::Gtest {
            let word_size = if words.iter().any(|it| it == "-m32") { " -m32" } else { "" };
            steps.push(format!("c++{word_size} -c {} -o {object}", as_operand(&gtest_file(&file))));
            words.push(object);
        }

        words.extend(runner.iter().flat_map(|it| it.link_flags).map(|it| quoted(it.as_ref())));
        words.extend([&file].into_iter().chain(linked).map(|path| as_operand(path)));
        words.extend(
            libraries.into_iter().chain(framework.libraries().iter().map(OsStr::new)).map(quoted),
        );
        steps.push(format!("{} -lm -o {}", words.join(" "), as_operand(&program)));
        let runnable =
            Path::new(if folder.as_os_str().is_empty() { "." } else { "" }).join(&program);
        let runner = runner.map(|it| format!("{} ", it.command.trim_end())).unwrap_or_default();
        steps.push(runner + &as_operand(&runnable));
        steps.join(" && ")
    }
}

fn driver(is_cxx: bool) -> &'static str {
    if is_cxx { "c++" } else { "cc" }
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
        && shlex::try_quote(&word.replace(['=', ',', '+'], ""))
            .is_ok_and(|plain| !plain.contains(['\'', '"']))
    {
        true => word.into_owned(),
        false => shlex::try_quote(&word).map_or_else(|_| word.to_string(), Into::into),
    }
}
