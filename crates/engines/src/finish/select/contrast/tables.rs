//! Gives each word of a program's tables a test of its own.
//!
//! Commands, long options and file suffixes are often rows that one loop goes through, so coverage
//! is complete with the first of them.

use std::collections::{BTreeSet, HashSet};

use chaski_exec::Program;
use chaski_ir::{Contents, Origin, Symbol};
use chaski_model::case::TestCase;
use chaski_model::test::Ending;

use super::runs::{Run, Trials, Words};
use crate::finish::Candidate;

const MAX_WORDS: usize = 128;

/// The strings that the unit's initialisers point to, and that could be typed.
fn table_words(program: &Program) -> BTreeSet<&[u8]> {
    let module = program.module();
    let word = |symbol: Symbol| {
        let Symbol::Data(id) = symbol else { return None };
        let Contents::Defined { bytes, .. } = &module.data[id].contents else { return None };
        let is_typed = |text: &&[u8]| text.len() > 1 && text.iter().all(u8::is_ascii_graphic);
        bytes.strip_suffix(&[0]).filter(is_typed)
    };
    let tables = module.data.iter_enumerated().filter(|(_, data)| data.origin == Origin::Unit);
    let rows = tables.map(|(id, _)| module.referents(Symbol::Data(id))).filter(|it| it.len() > 1);
    rows.flatten().filter_map(word).take(MAX_WORDS).collect()
}

/// For each word, the deepest run that recognises it.
pub(super) fn showcases(trials: &mut Trials, runs: &[Run]) -> Vec<Run> {
    let known = table_words(trials.program);
    let best = |word: &&[u8]| {
        let mut best: Option<Run> = None;
        let misspelt = [&word[..word.len() - 1], b"_"].concat();
        for base in runs {
            let uses = uses_of(word, &base.words(), &known);
            for (right, wrong) in uses.into_iter().zip(uses_of(&misspelt, &base.words(), &known)) {
                let run = trials.retyped(base, |words| *words = right);
                if let Some(run) =
                    run.filter(|it| best.as_ref().is_none_or(|b| it.depth() > b.depth()))
                    && let Some(other) = trials.retyped(base, |words| *words = wrong)
                    && !run.labels.is_subset(&other.labels)
                {
                    best = Some(run);
                }
            }
            // The later ones start shallower.
            if best.as_ref().is_some_and(|run| run.status == 0) {
                break;
            }
        }
        best
    };
    known.iter().filter_map(best).collect()
}

/// Command lines with the word as a suffix, in place of another one, or as a long option or command.
fn uses_of(word: &[u8], words: &Words, known: &BTreeSet<&[u8]>) -> Vec<Words> {
    let with = |range: std::ops::Range<usize>, new: Vec<u8>| {
        [&words[..range.start], &[new], &words[range.end..]].concat()
    };
    if words.is_empty() {
        return Vec::new();
    }
    let replaced = words.iter().enumerate().skip(1).filter_map(|(at, old)| {
        let stem = known.iter().filter_map(|it| old.strip_suffix(*it)).min_by_key(|it| it.len());
        let stem = stem.or((!old.starts_with(b"-")).then_some(old))?;
        Some(with(at..at + 1, [stem, word].concat()))
    });
    replaced.chain([with(1..1, [b"--", word].concat()), with(1..1, word.to_vec())]).collect()
}

/// For each word, the deepest test that has it.
pub(super) fn users(program: &Program, suite: &[Candidate]) -> HashSet<TestCase> {
    let tests = || suite.iter().map(|it| &it.test).filter(|it| it.case.process.is_some());
    let words = tests().next().map(|_| table_words(program)).unwrap_or_default();
    let users = words.into_iter().filter_map(|word| {
        let has_it = |case: &TestCase| {
            case.command_line().into_iter().skip(1).any(|it| case.text(it).ends_with(word))
        };
        let users = tests().filter(|test| has_it(&test.case));
        users.max_by_key(|test| (test.ending == Ending::Exits(0), test.labels.len(), &test.labels))
    });
    users.map(|test| test.case.clone()).collect()
}
