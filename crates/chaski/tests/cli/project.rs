//! A scratch folder with C files in it, and commands that run there.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A unit with three objectives, all easy.
pub const SIGN: &str = "int sign(int x)\n{\n    if (x < 0)\n        return -1;\n    return 1;\n}\n";

/// The budget of a test that names none.
pub const STEPS: &str = "5000000";

pub struct Project {
    folder: TempDir,
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    /// As a shell reports it.
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    /// `arguments` is split as a shell would split it.
    pub fn chaski(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_chaski"));
        command.args(words(arguments));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.chaski(arguments))
    }

    pub fn shell(&self, line: &str) -> Ran {
        Ran::of(self.command("sh").args(["-c", line]))
    }

    /// The JSON result of `chaski gen`, which must succeed.
    pub fn generate(&self, arguments: &str) -> Value {
        self.run(&format!("gen --format json --steps {STEPS} {arguments}")).json()
    }

    pub fn report(&self) -> Value {
        self.run("report --format json").json()
    }

    /// Runs each `sh` block of a page in order, with chaski on the `PATH`, and gives what they print.
    /// A block that is marked `sh fails` must exit with 1.
    #[track_caller]
    pub fn follow_guide(&self, page: &str) -> Vec<Ran> {
        let binaries = Path::new(env!("CARGO_BIN_EXE_chaski")).parent().unwrap();
        let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
        let mut outputs = Vec::new();
        for block in page.split("```").skip(1).step_by(2) {
            let (status, script) = match block.split_once('\n') {
                Some(("sh", script)) => (0, script),
                Some(("sh fails", script)) => (1, script),
                _ => continue,
            };
            let ran = Ran::of(self.command("sh").args(["-ec", script]).env("PATH", &path));
            assert_eq!(ran.status, status, "{script}{}{}", ran.output, ran.errors);
            outputs.push(ran);
        }
        assert!(!outputs.is_empty(), "the page has no commands");
        outputs
    }

    /// Runs every suite of a result with the command that the user is given.
    #[track_caller]
    pub fn assert_suites_pass(&self, result: &Value) {
        for command in column(result, "units", "test_command") {
            self.shell(&command).success();
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.output, self.errors);
        self.output
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.success()).unwrap()
    }

    /// Exit status 2 and nothing but a message, which has all of these words.
    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        assert_eq!((self.status, self.output.as_str()), (2, ""), "{}", self.errors);
        let messages = self.errors.lines().filter(|line| line.starts_with("error: "));
        assert_eq!(messages.count(), 1, "{}", self.errors);
        words.iter().for_each(|word| assert_contains(&self.errors, word));
    }
}

impl From<std::process::Output> for Ran {
    fn from(ran: std::process::Output) -> Self {
        use std::os::unix::process::ExitStatusExt;
        Self {
            status: ran.status.code().or(ran.status.signal().map(|signal| 128 + signal)).unwrap(),
            output: String::from_utf8_lossy(&ran.stdout).into_owned(),
            errors: String::from_utf8_lossy(&ran.stderr).into_owned(),
        }
    }
}

pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap_or_else(|| panic!("unbalanced quotes in {line}"))
}

pub fn rows<'a>(result: &'a Value, list: &str) -> &'a [Value] {
    result[list].as_array().unwrap()
}

/// One field of each entry of a list in the JSON result.
pub fn column(result: &Value, list: &str, field: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    rows(result, list).iter().map(|row| text(&row[field])).collect()
}

/// The values that occur in a column, sorted.
pub fn distinct(result: &Value, list: &str, field: &str) -> Vec<String> {
    let values: std::collections::BTreeSet<_> = column(result, list, field).into_iter().collect();
    values.into_iter().collect()
}

#[track_caller]
pub fn assert_all_covered(result: &Value) {
    let open: Vec<_> =
        rows(result, "objectives").iter().filter(|it| it["status"] != "covered").collect();
    assert!(open.is_empty() && !rows(result, "objectives").is_empty(), "not covered: {open:#?}");
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
