//! What a unit's functions are made of and how they hang together, to tell what an edit can affect.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::metrics::CodeMetrics;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// A hash of the source and of each header of the project, by the way there from the source.
    pub files: BTreeMap<String, u64>,
    /// The functions that the source defines.
    pub functions: BTreeMap<String, FunctionOutline>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FunctionOutline {
    /// Where it starts.
    pub line: u32,
    /// A hash of its tokens as written.
    pub written: u64,
    /// A hash of its tokens once preprocessed, and of the types, variables and functions of headers
    /// that it depends on.
    pub expanded: u64,
    /// The functions of the source that it calls or takes the address of.
    pub callees: BTreeSet<String>,
    /// What else can carry its effects to other functions: the variables that it names, and the
    /// structs that it takes or returns.
    pub shares: BTreeSet<String>,
    #[serde(default)]
    pub metrics: CodeMetrics,
}

impl Outline {
    /// Whether a file has changed. Other flags alone are no edit.
    pub fn is_outdated_by(&self, now: &Self) -> bool {
        self.files.iter().any(|(path, hash)| now.files.get(path).is_some_and(|other| other != hash))
    }

    /// Moves a line of an unedited function as far as the function has moved.
    pub fn move_line(&self, now: &Self, function: &str, line: &mut u32) {
        if let Some((old, new)) = self.functions.get(function).zip(now.functions.get(function)) {
            *line = line.saturating_add(new.line).saturating_sub(old.line);
        }
    }

    /// The functions that are different, or gone, in `now`.
    pub fn edited(&self, now: &Self) -> BTreeSet<String> {
        let differs = |name: &String, old: &FunctionOutline| {
            let new = now.functions.get(name);
            new.is_none_or(|new| (old.written, old.expanded) != (new.written, new.expanded))
        };
        let edited = self.functions.iter().filter(|(name, old)| differs(name, old));
        edited.map(|(name, _)| name.clone()).collect()
    }

    /// The functions that may run differently once `edited` do: their callers, what those call or
    /// share something with, and so on.
    pub fn affected_by(&self, edited: &BTreeSet<String>) -> BTreeSet<String> {
        // Those whose effects may differ whatever they are given. Only they matter to their callers.
        let mut sources: BTreeSet<&String> = edited.iter().collect();
        let mut affected = sources.clone();
        let mut count = 0;
        while std::mem::replace(&mut count, sources.len() + affected.len())
            < sources.len() + affected.len()
        {
            let outlines = Vec::from_iter(affected.iter().filter_map(|it| self.functions.get(*it)));
            let shared: BTreeSet<_> = outlines.iter().flat_map(|it| &it.shares).collect();
            affected.extend(outlines.iter().flat_map(|it| &it.callees));
            for (name, function) in &self.functions {
                if function.callees.iter().any(|callee| sources.contains(callee))
                    || function.shares.iter().any(|it| shared.contains(it))
                {
                    sources.insert(name);
                    affected.insert(name);
                }
            }
        }
        affected.into_iter().cloned().collect()
    }
}
