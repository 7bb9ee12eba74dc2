//! Questions to a compiler about the machine that it builds for.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A compiler, with the flags that choose its machine.
pub(super) struct Witness<'a> {
    pub program: &'a Path,
    pub flags: &'a [OsString],
}

impl Witness<'_> {
    /// Runs it on `text`, which is C. The error is a whole sentence.
    pub fn run(&self, job: &[&OsStr], text: &[u8]) -> Result<Output, String> {
        let file = crate::clang::save(text).map_err(|error| error.to_string())?;
        let mut command = Command::new(self.program);
        command
            .args(self.flags)
            .args(job)
            .args(["-w", "-x", "c"])
            .arg(file.path())
            .env("LC_ALL", "C");
        command.output().map_err(|error| format!("cannot run {}: {error}", self.program.display()))
    }

    /// The same, if it must succeed.
    pub fn ask(&self, job: &[&OsStr], text: &str) -> Result<Output, String> {
        let output = self.run(job, text.as_bytes())?;
        if output.status.success() {
            return Ok(output);
        }
        let message = String::from_utf8_lossy(&output.stderr);
        Err(format!("{} fails:\n{}", self.program.display(), message.trim_end()))
    }

    /// The answer to a flag such as `-dumpmachine`.
    pub fn word(&self, question: &str) -> Result<String, String> {
        let output = self.ask(&[question.as_ref()], "")?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// The bodies of its own macros. A name includes its parameters.
    pub fn macros(&self) -> Result<BTreeMap<String, String>, String> {
        let output = self.ask(&["-E", "-dM"].map(OsStr::new), "")?;
        let text = String::from_utf8_lossy(&output.stdout);
        let lines = text.lines().filter_map(|line| line.strip_prefix("#define "));
        let pairs = lines.map(|line| line.split_once(' ').unwrap_or((line, "")));
        Ok(pairs.map(|(name, body)| (name.to_owned(), body.to_owned())).collect())
    }

    /// Where it looks for `<headers>`, in order.
    pub fn include_folders(&self) -> Result<Vec<PathBuf>, String> {
        let output = self.ask(&["-E", "-v"].map(OsStr::new), "")?;
        let lines = output.stderr.split(|byte| *byte == b'\n');
        let listed = lines.skip_while(|line| !line.starts_with(b"#include <...>")).skip(1);
        let names = listed.map_while(|line| line.strip_prefix(b" "));
        let paths = names.map(|name| Path::new(OsStr::from_bytes(name.trim_ascii_end())));
        Ok(paths.filter_map(|path| path.canonicalize().ok()).collect())
    }

    /// The object file that it makes of `text`.
    pub fn object(&self, text: &str) -> Result<Vec<u8>, String> {
        let file = crate::clang::save(b"").map_err(|error| error.to_string())?;
        self.ask(&["-c".as_ref(), "-o".as_ref(), file.path().as_ref()], text)?;
        std::fs::read(file.path()).map_err(|error| format!("cannot read an object file: {error}"))
    }
}
