//! Objectives as the lines, branches and functions that coverage tools count.
//!
//! What is uncoverable is left out, as those tools leave out what the user excludes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chaski_model::record::{ObjectiveRecord, Outcome, Results};

use super::merged::{self, Merged};

pub(super) struct File<'a> {
    pub name: PathBuf,
    pub lines: Lines,
    pub functions: BTreeMap<&'a str, Function>,
}

pub(super) type Lines = BTreeMap<u32, Line>;

#[derive(Default)]
pub(super) struct Line {
    pub is_hit: bool,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Copy)]
pub(super) struct Branch {
    /// Which of the line's conditions and labels it belongs to.
    pub block: u32,
    pub number: u32,
    pub is_taken: bool,
}

#[derive(Default)]
pub(super) struct Function {
    /// The line of its name and whether it was called, if an objective asks for that.
    pub call: Option<(u32, bool)>,
    pub complexity: u32,
    pub lines: Lines,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub hit: usize,
    pub all: usize,
}

/// Whether an objective asks only that control gets somewhere. That a mutant or a combination of
/// values is not covered says nothing of its line.
pub(super) fn is_structural(objective: &ObjectiveRecord) -> bool {
    matches!(&*objective.criterion, "function" | "call" | "statement" | "branch" | "decision")
}

/// Whether lcov and Cobertura have any criterion to go by.
pub fn measures_lines(results: &Results) -> bool {
    results.units.iter().flat_map(|unit| &unit.objectives).any(is_structural)
}

pub(super) fn files<'a>(results: &'a Results, root: &Path) -> Vec<File<'a>> {
    let files = merged::objectives(results, root).into_iter().map(|(name, it)| file(name, &it));
    files.filter(|file| !file.lines.is_empty()).collect()
}

fn file<'a>(name: PathBuf, objectives: &[Merged<'a>]) -> File<'a> {
    let has_branches = objectives.iter().any(|it| it.objective.criterion == "branch");
    let branching = if has_branches { "branch" } else { "decision" };
    let mut file = File { name, lines: Lines::new(), functions: BTreeMap::new() };
    let mut last: Option<(u32, u32, Branch)> = None;
    for (line, Merged { objective, unit }) in placed(objectives) {
        let column = objective.location.column;
        let is_taken = matches!(objective.outcome, Outcome::Covered { .. });
        // Uncoverable branches use up their numbers, so that a new proof renumbers no other.
        let branch = (objective.criterion == branching).then(|| {
            let (block, number) = match last.filter(|it| it.0 == line) {
                Some((_, before, it)) if before == column => (it.block, it.number + 1),
                Some((.., it)) => (it.block + 1, 0),
                None => (0, 0),
            };
            last.insert((line, column, Branch { block, number, is_taken })).2
        });
        if line == 0 || is_uncoverable(objective) {
            continue;
        }
        let function = file.functions.entry(&objective.function).or_default();
        let outline = unit.outline.functions.get(&objective.function);
        function.complexity = outline.map_or(0, |it| it.metrics.cyclomatic_complexity);
        if objective.criterion == "function" {
            function.call = Some((line, is_taken));
        }
        for lines in [&mut file.lines, &mut function.lines] {
            let line = lines.entry(line).or_default();
            line.is_hit |= is_taken;
            line.branches.extend(branch);
        }
    }
    file
}

/// The structural objectives, each with the line that lists it, in the order of those.
///
/// That no test leaves a `switch` by its absent `default` does not say that its line never ran. If
/// nothing else speaks for that line, the branch is listed with the first `case`.
fn placed<'a>(objectives: &[Merged<'a>]) -> Vec<(u32, Merged<'a>)> {
    let structural = objectives.iter().filter(|it| is_structural(it.objective));
    let mut placed = Vec::from_iter(structural.map(|it| (it.objective.location.line, *it)));
    for at in 0..placed.len() {
        let (line, Merged { objective, .. }) = placed[at];
        let is_unknown = matches!(objective.outcome, Outcome::Unknown { .. });
        if !is_unknown || !objective.text.contains(" matches no case") {
            continue;
        }
        let is_listed = |it: &&(u32, Merged)| !is_uncoverable(it.1.objective);
        let before = placed[..at].iter().rfind(is_listed);
        let after = placed[at + 1..].iter().find(is_listed);
        if before.is_none_or(|it| it.0 != line)
            && let Some(&(case, next)) = after
            && next.objective.function == objective.function
        {
            placed[at].0 = case;
        }
    }
    placed.sort_by_key(|it| it.0);
    placed
}

fn is_uncoverable(objective: &ObjectiveRecord) -> bool {
    matches!(objective.outcome, Outcome::Uncoverable(_))
}

impl Count {
    pub fn lines<'a>(lines: impl Iterator<Item = &'a Line>) -> Self {
        Self::of(lines.map(|line| line.is_hit))
    }

    pub fn branches<'a>(lines: impl Iterator<Item = &'a Line>) -> Self {
        Self::of(lines.flat_map(|line| &line.branches).map(|branch| branch.is_taken))
    }

    pub fn of(hits: impl Iterator<Item = bool>) -> Self {
        let add = |sum: Self, is_hit| Self { hit: sum.hit + usize::from(is_hit), all: sum.all + 1 };
        hits.fold(Self::default(), add)
    }
}
