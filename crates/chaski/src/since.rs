//! `--since`: narrows a run to what has changed since a git revision, or can be affected by that.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use chaski_model::outline::Outline;

use crate::compiler::Compiler;
use crate::layout::real_path;
use crate::search::Job;
use crate::{Error, Options};

pub(crate) struct Since {
    /// The top of the working tree.
    root: PathBuf,
    commit: String,
    /// Files that differ from that commit.
    changed: BTreeSet<PathBuf>,
    /// Files that git does not know, and does not ignore either.
    untracked: BTreeSet<PathBuf>,
}

fn git<S: AsRef<OsStr>>(folder: &Path, arguments: &[S]) -> Result<Vec<u8>, String> {
    let mut command = Command::new("git");
    command.arg("--literal-pathspecs").args(arguments).current_dir(folder).stdin(Stdio::null());
    let ran = command.output().map_err(|error| format!("cannot run git: {error}"))?;
    if ran.status.success() {
        Ok(ran.stdout)
    } else {
        Err(String::from_utf8_lossy(&ran.stderr).trim().into())
    }
}

impl Since {
    pub fn read(revision: &str) -> Result<Self, Error> {
        let failed =
            |problem| Error::input(format_args!("cannot use --since {revision}: {problem}"));
        let top = git(".".as_ref(), &["rev-parse", "--show-toplevel"]).map_err(failed)?;
        let root = real_path(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)).as_ref());
        let wanted = format!("{revision}^{{commit}}");
        let commit =
            git(&root, &["rev-parse", "--verify", "--end-of-options", &wanted]).map_err(|_| {
                failed("git knows no such revision; a shallow clone may lack it".into())
            })?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();
        let files = |arguments: &[&str]| {
            let listed = git(&root, arguments).map_err(failed)?;
            let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
            Ok(names.map(|name| real_path(&root.join(OsStr::from_bytes(name)))).collect())
        };
        let changed = files(&["diff", "--name-only", "--no-renames", "-z", &commit, "--"])?;
        let untracked = files(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        Ok(Self { root, commit, changed, untracked })
    }

    /// Leaves a job with what can be affected, as `-f` would. Gives nothing if that is nothing.
    pub fn narrow(&self, mut job: Job, compiler: &Compiler, options: &Options) -> Option<Job> {
        let unit = &job.analysed.unit;
        let source = real_path(&unit.source);
        // The search will say why it cannot be linked.
        let Ok((_, files)) = compiler.link_files(unit, job.analysed.module.clone()) else {
            return Some(job);
        };
        let headers = unit.outline.files.keys().map(|way| source.with_file_name(way));
        let linked = files.linked.iter().map(|it| it.directory.join(&it.path));
        let config = options.config.iter().map(|config| config.path().to_owned());
        let mut others =
            headers.chain(linked).chain(config).map(|it| real_path(&it)).filter(|it| *it != source);
        // Which headers linked code includes is not known.
        let has_new_header = self.changed.iter().any(|it| chaski_front::Source::is_header_path(it));
        if others.any(|it| self.has_changed(&it))
            || has_new_header && !files.linked.is_empty()
            || self.untracked.contains(&source)
            || !source.starts_with(&self.root)
        {
            return Some(job);
        }
        self.has_changed(&source).then_some(())?;
        let Some(edited) = self.edited_functions(&source, &unit.outline) else { return Some(job) };
        let affected = unit.outline.affected_by(&edited);
        let unit = &mut job.analysed.unit;
        let is_affected =
            Vec::from_iter(unit.functions.iter().map(|it| affected.contains(&it.name)));
        job.entries.retain(|entry| is_affected[entry.index()]);
        job.others
            .extend(unit.objectives.raw.extract_if(.., |it| !is_affected[it.function.index()]));
        unit.constant_conditions.retain(|it| affected.contains(&it.function));
        (!job.entries.is_empty()).then_some(job)
    }

    /// Of a submodule, git names only the folder.
    fn has_changed(&self, file: &Path) -> bool {
        file.ancestors().any(|it| self.changed.contains(it) || self.untracked.contains(it))
    }

    /// Gives nothing if there is a change outside any function.
    fn edited_functions(&self, source: &Path, outline: &Outline) -> Option<BTreeSet<String>> {
        let options =
            ["diff", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", &self.commit, "--"];
        let arguments = [&options.map(OsStr::new)[..], &[source.as_os_str()]].concat();
        let diff = git(&self.root, &arguments).ok()?;
        let text = std::fs::read(source).ok()?;
        edited_functions(&String::from_utf8_lossy(&diff), &String::from_utf8_lossy(&text), outline)
    }
}

fn edited_functions(diff: &str, text: &str, outline: &Outline) -> Option<BTreeSet<String>> {
    let starts = BTreeSet::from_iter(outline.functions.values().map(|it| it.line as usize));
    let spans = outline.functions.iter().filter_map(|(name, function)| {
        let start = function.line as usize;
        let next = starts.range(start + 1..).next().copied().unwrap_or(usize::MAX);
        let mut lines = (1..next).zip(text.lines()).skip(start.checked_sub(1)?);
        let ends = |(at, line): &(usize, &str)| {
            line.starts_with('}') || *at == start && line.trim_end().ends_with('}')
        };
        Some((name, start..=lines.find(ends)?.0))
    });
    let spans = Vec::from_iter(spans);
    let holder = |line: usize| spans.iter().find(|(_, span)| span.contains(&line)).map(|it| it.0);
    let mut edited = BTreeSet::new();
    let mut hunks = diff.split("\n@@ ").skip(1).peekable();
    hunks.peek()?;
    for hunk in hunks {
        let range = hunk.split(' ').nth(1)?.strip_prefix('+')?;
        let (first, count) = range.split_once(',').unwrap_or((range, "1"));
        let (first, count) = (first.parse::<usize>().ok()?, count.parse::<usize>().ok()?);
        let mut body = hunk.lines().skip(1);
        // A directive holds for all that follows it.
        if body.any(|line| line.get(1..).is_some_and(|it| it.trim_start().starts_with('#'))) {
            return None;
        }
        // Lines that are gone were between this line and the next.
        if count == 0 {
            edited.insert(holder(first).filter(|it| Some(*it) == holder(first + 1))?.clone());
        }
        let added = (1..).zip(text.lines()).skip(first.saturating_sub(1)).take(count);
        for (line, _) in added.filter(|(_, line)| count == 1 || !line.trim().is_empty()) {
            edited.insert(holder(line)?.clone());
        }
    }
    Some(edited)
}
