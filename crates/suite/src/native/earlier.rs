//! Runs a test file of an earlier run against the code as it is now.
//!
//! The file may come from another release, or have been edited, so it is taken as text. What no
//! longer compiles is blanked out, so that the other tests still have their say.

mod habits;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

pub(super) use self::habits::Habits;
use super::draft::{Draft, Trial};
use super::{Native, outcome};
use crate::layout::is_ours;
use crate::print::{Listing, Silenced};
use crate::{Error, Framework, Plan};

/// Each blanks out at least one definition, whose users may then fail in the next.
const MAX_BUILDS: usize = 8;

/// In a test, these mean that a declaration has changed.
const MISFITS: [&str; 3] =
    ["implicit-function-declaration", "int-conversion", "incompatible-pointer-types"];

/// An earlier test that does not pass.
pub struct Failure {
    /// None if the file as a whole cannot be built.
    pub test: Option<String>,
    /// Of the check that failed, or else of the test.
    pub line: Option<usize>,
    pub compiles: bool,
    pub message: String,
}

/// The test file that an earlier run has put in `folder` for `source`.
pub fn earlier_tests(folder: &Path, source: &Path) -> Option<std::path::PathBuf> {
    let files = ["c", "cpp"].into_iter().map(|extension| {
        let stem = source.file_stem().unwrap_or_default();
        let parts = ["test_".as_ref(), stem, ".".as_ref(), extension.as_ref()];
        folder.join(std::ffi::OsString::from_iter(parts))
    });
    files.into_iter().find(|it| it.metadata().is_ok_and(|it| it.len() > 0) && is_ours(it))
}

/// Builds and runs `file`. The plan's folder is a scratch one, with fresh copies if there are seams.
pub fn run_earlier(plan: Plan, file: &Path) -> Result<Vec<Failure>, Error> {
    let text = std::fs::read(file).map_err(Error::io("read", file))?;
    let native = Native::new(Plan { framework: Framework::of_file(&text), ..plan })?;
    let mut earlier = Earlier::new(&native, &text);
    let folder = std::path::absolute(file.with_file_name(".")).map_err(Error::io("find", file))?;
    let mut failures = Vec::new();
    let mut cause = None;
    for _ in 0..MAX_BUILDS {
        let (trial, traps) = earlier.try_out(&native, &folder)?;
        let mut has_blanked = false;
        for diagnostic in &trial.diagnostics {
            let Some(at) = diagnostic.test.filter(|at| !earlier.parts[*at].is_blank) else {
                cause = cause.or(diagnostic.is_error.then(|| diagnostic.message.clone()));
                continue;
            };
            if diagnostic.is_error || earlier.parts[at].test.is_some() {
                failures.extend(earlier.parts[at].failure(false, None, &diagnostic.message));
                earlier.blank(at);
                has_blanked = true;
            }
        }
        if let Some(outcomes) = trial.outcomes {
            for part in earlier.parts.iter().filter(|part| !part.is_blank) {
                let Some(name) = &part.test else { continue };
                let ended = Some("the runner ended before it".to_owned());
                let failure = outcomes.get(name).unwrap_or(&ended).as_deref();
                failures.extend(failure.and_then(|it| part.explain(it, file, &traps)));
            }
            failures.sort_by_key(|failure| failure.line);
            return Ok(failures);
        } else if !has_blanked {
            let refusal = trial.refusal.unwrap_or_default();
            if let error @ Error::NoSanitizers { .. } = native.build_error(&refusal) {
                return Err(error);
            }
            cause = cause.or(refusal.lines().next().map(Into::into));
            break;
        }
    }
    Ok(vec![Failure {
        test: None,
        line: None,
        compiles: false,
        message: cause.unwrap_or_default(),
    }])
}

struct Earlier {
    /// Their number never changes, so that what is said of a line holds for the user's file.
    lines: Vec<Vec<u8>>,
    /// The tests come first.
    parts: Vec<Part>,
}

/// A function or a declaration after the unit.
struct Part {
    /// Counted from 0.
    lines: Range<usize>,
    test: Option<String>,
    is_blank: bool,
}

impl Earlier {
    fn new(native: &Native, text: &[u8]) -> Self {
        let lines = text.split(|byte| *byte == b'\n');
        let mut lines =
            Vec::from_iter(lines.map(|it| it.strip_suffix(b"\r").unwrap_or(it).to_vec()));
        let include = native.layout.include.trim_ascii_end();
        let unit = lines
            .iter()
            .position(|line| included(line).is_some_and(|it| Some(it) == included(include)));
        if let Some(at) = unit {
            lines[at] = include.to_vec();
        }
        let mut parts = Vec::new();
        let mut at = unit.map_or(0, |at| at + 1);
        while let Some(line) = lines.get(at) {
            let end = part_end(&lines, at);
            let test = test_name(&String::from_utf8_lossy(line)).filter(|_| end > Some(at + 2));
            parts.extend(end.map(|end| Part { lines: at..end, test, is_blank: false }));
            at = end.unwrap_or(at + 1);
        }
        parts.sort_by_key(|part| part.test.is_none());
        Self { lines, parts }
    }

    /// A test keeps its head and braces, as the runner names it.
    fn blank(&mut self, at: usize) {
        let Part { lines, test, is_blank } = &mut self.parts[at];
        *is_blank = true;
        let lines = &mut self.lines[lines.clone()];
        let is_kept =
            |(at, line): (usize, &[u8])| test.is_some() && (at == 0 || matches!(line, b"{" | b"}"));
        lines
            .iter_mut()
            .enumerate()
            .filter(|(at, line)| !is_kept((*at, line)))
            .for_each(|it| it.1.clear());
    }

    /// Also gives the functions that the code now needs stubs for, and the file has none of. They
    /// must not run, since they may act on the machine, so a call of one traps.
    fn try_out(&self, native: &Native, folder: &Path) -> Result<(Trial, Vec<String>), Error> {
        let (plan, mut text) = (&native.plan, self.lines.join(&b'\n'));
        let whole = String::from_utf8_lossy(&text).into_owned();
        let outer =
            whole.lines().filter(|it| it.starts_with(char::is_alphabetic) || it.starts_with('_'));
        let outer = outer.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let declared = HashSet::<&str>::from_iter(outer);
        // Runs of `main` have real files, in their sandbox.
        let mut tests = self.parts.iter().filter(|it| it.test.is_some() && !it.is_blank);
        let runs_main = |line: &Vec<u8>| line.starts_with(b"    RUN_MAIN");
        let is_sandboxed = tests.all(|it| self.lines[it.lines.clone()].iter().any(runs_main));
        let is_missing = |name: &str, symbol: &str| {
            if is_sandboxed && chaski_model::case::is_hosted(symbol) {
                return false;
            }
            let has_body = self
                .parts
                .iter()
                .any(|it| it.lines.len() > 2 && defines(&self.lines[it.lines.start], name));
            !has_body && !whole.contains(&format!("__asm__(\"{symbol}\")"))
        };
        let stubbed = plan.stubbed.iter().map(|id| &plan.unit.functions[*id]);
        let stubbed = stubbed.map(|it| (&it.name, &it.symbol));
        let needed = stubbed.chain(plan.foreign_symbols.iter().map(|it| (it, it)));
        let mut options = vec![format!("-iquote{}", folder.display()), "-Wno-everything".into()];
        options
            .extend(MISFITS.iter().flat_map(|it| [format!("-W{it}"), format!("-Wno-error={it}")]));
        let mut traps = Vec::new();
        for (name, symbol) in needed.filter(|(name, symbol)| is_missing(name, symbol)) {
            let trap = format!("chaski_no_stub_{}", traps.len());
            let label = format!("__asm__(\"__wrap_{symbol}\")");
            text.extend(
                format!(
                    "\nvoid {trap}(void) {label};\nvoid {trap}(void) {{ __builtin_trap(); }}\n"
                )
                .bytes(),
            );
            options.push(format!("-Wl,--wrap={symbol}"));
            traps.push(name.clone());
        }
        let globals = plan.undefined_globals.iter().map(|id| &plan.unit.globals[*id].name);
        for name in
            globals.filter(|name| !name.rsplit("::").take(1).any(|own| declared.contains(own)))
        {
            text.extend(format!("\n__typeof__({name}) {name};\n").bytes());
        }
        let parts = self.parts.iter().map(|Part { lines, .. }| {
            let text =
                String::from_utf8_lossy(&self.lines[lines.clone()].join(&b'\n')).into_owned();
            (lines.start + 1..lines.end + 1, text)
        });
        let listing = Listing { text, tests: parts.collect(), silenced: Silenced::new() };
        let names = self.parts.iter().filter_map(|part| part.test.as_deref()).collect();
        let options = Vec::from_iter(options.iter().map(String::as_str));
        Ok((Draft::of_earlier(native, names, listing)?.unprobed(native, &options)?, traps))
    }
}

impl Part {
    fn failure(&self, compiles: bool, line: Option<usize>, message: &str) -> Option<Failure> {
        let (test, line) = (Some(self.test.clone()?), line.or(Some(self.lines.start + 1)));
        Some(Failure { test, line, compiles, message: message.to_owned() })
    }

    fn explain(&self, shown: &str, file: &Path, traps: &[String]) -> Option<Failure> {
        let place = format!("{}:", file.file_name().unwrap_or_default().to_string_lossy());
        let check = shown.rsplit_once(&place).and_then(|(_, rest)| rest.split_once(": "));
        if let Some((line, message)) = check.and_then(|it| Some((it.0.parse().ok()?, it.1))) {
            return self.failure(true, Some(line), message);
        }
        let has_trapped =
            ["killed by signal 4", "killed by signal 5"].iter().any(|it| shown.starts_with(it));
        match traps {
            [_, ..] if has_trapped => {
                self.failure(true, None, &format!("it now calls {}", traps.join(" or ")))
            }
            _ => self.failure(true, None, outcome::gist(shown)),
        }
    }
}

/// The name of the file that a line includes.
fn included(line: &[u8]) -> Option<&[u8]> {
    let path = line.strip_prefix(b"#include ")?.trim_ascii_end();
    path.get(1..path.len().checked_sub(1)?)?.rsplit(|byte| *byte == b'/').next()
}

/// Where the function or declaration ends that starts at this line, if one does.
fn part_end(lines: &[Vec<u8>], start: usize) -> Option<usize> {
    lines[start].first().filter(|it| it.is_ascii_alphabetic() || **it == b'_')?;
    let is_last = |line: &Vec<u8>| line.starts_with(b"}");
    let rest = &lines[start..];
    let head =
        rest.iter().position(|it| it.ends_with(b";") || it.ends_with(b"{") || it.is_empty())?;
    let length = if rest[head].ends_with(b"{") { rest.iter().position(is_last)? } else { head };
    Some(start + length + 1)
}

fn test_name(head: &str) -> Option<String> {
    let name = match head.strip_prefix("static void ") {
        Some(rest) => rest.split_once('(')?.0,
        None => head.strip_prefix("TEST")?.rsplit_once(", ")?.1.strip_suffix(')')?,
    };
    (name.starts_with("test_") || head.starts_with("TEST")).then(|| name.to_owned())
}

/// Whether a function's head is that of `name`, under whichever name a macro gives it.
fn defines(head: &[u8], name: &str) -> bool {
    let head = String::from_utf8_lossy(head);
    [format!(" {name}("), format!("*{name}("), format!("({name})(")]
        .iter()
        .any(|it| head.contains(it))
}
