//! Prefers tests in which a program's options make a difference.
//!
//! `prog -k` covers `case 'k'`, but only `prog -k FILE` notices what `-k` is for. A test *shows* the
//! labels that it loses without an option, if it then also behaves differently. The run without the
//! option is its *counterpart*, and notices if the program acts as though it were always given.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use chaski_model::case::TestCase;
use chaski_model::objective::LabelId;

use super::runs::{Run, Trials, Words};
use crate::finish::Candidate;

fn is_option(word: &[u8]) -> bool {
    word.len() > 1 && word[0] == b'-'
}

/// Where the options are: each alone, and with the word after it, which may be its argument.
fn options_in(words: &Words) -> impl Iterator<Item = Vec<Range<usize>>> {
    (1..words.len()).filter(|at| is_option(&words[*at])).map(|at| {
        let has_argument = words.get(at + 1).is_some_and(|next| !is_option(next));
        (1..=1 + usize::from(has_argument)).map(|length| at..at + length).collect()
    })
}

/// The labels that `run` owes to an option, and whether it behaves differently for it.
fn effect_of(
    trials: &mut Trials,
    run: &Run,
    extents: &[Range<usize>],
) -> (BTreeSet<LabelId>, bool) {
    let (mut owed, mut is_shown) = (run.labels.clone(), true);
    for extent in extents {
        let Some(without) = trials.retyped(run, |words| _ = words.drain(extent.clone())) else {
            return (BTreeSet::new(), false);
        };
        owed.retain(|label| !without.labels.contains(label));
        is_shown &= !run.looks_like(&without);
    }
    (owed, is_shown)
}

pub(super) fn shown(trials: &mut Trials, run: &Run) -> BTreeSet<LabelId> {
    let words = run.words();
    let effects = options_in(&words).map(|extents| effect_of(trials, run, &extents));
    effects.filter(|(_, is_shown)| *is_shown).flat_map(|(owed, _)| owed).collect()
}

/// For each option that `runs` only parse, another of them with that option added; and for each
/// option, a counterpart.
pub(super) fn showcases(trials: &mut Trials, runs: &[Run]) -> Vec<Run> {
    let mut known = BTreeSet::from_iter(runs.iter().flat_map(|run| shown(trials, run)));
    let (mut showcases, mut tried) = (Vec::new(), BTreeSet::new());
    for run in runs {
        let words = run.words();
        for extents in options_in(&words) {
            let owed = &effect_of(trials, run, &extents).0 - &known;
            let spellings = extents.into_iter().map(|extent| words[extent].to_vec());
            let mut spellings = spellings.filter(|it| !owed.is_empty() && tried.insert(it.clone()));
            let found = spellings.find_map(|option| showcase(trials, runs, &option, &owed));
            known.extend(found.iter().flat_map(|run| shown(trials, run)));
            showcases.extend(found);
        }
    }
    let counterparts = counterparts(trials, runs.iter().chain(&showcases));
    showcases.extend(counterparts);
    showcases
}

fn counterparts<'r>(trials: &mut Trials, runs: impl Iterator<Item = &'r Run>) -> Vec<Run> {
    let (mut counterparts, mut paired) = (Vec::<Run>::new(), BTreeSet::new());
    for run in runs {
        let words = run.words();
        for extents in options_in(&words) {
            let option = &words[extents[0].start];
            if paired.contains(option) || !effect_of(trials, run, &extents).1 {
                continue;
            }
            let others = extents
                .into_iter()
                .filter_map(|extent| trials.retyped(run, |words| _ = words.drain(extent)));
            if let Some(other) = others.rev().max_by_key(Run::depth).filter(|it| it.status == 0) {
                paired.insert(option.clone());
                if counterparts.iter().all(|it| !it.looks_like(&other) || it.labels != other.labels)
                {
                    counterparts.push(other);
                }
            }
        }
    }
    counterparts
}

/// The tests whose command line is another's without one option.
pub(super) fn counterparts_in(suite: &[Candidate]) -> HashSet<TestCase> {
    let programs = || suite.iter().map(|it| &it.test.case).filter(|case| case.process.is_some());
    let mut shorter = HashSet::new();
    for words in programs().map(TestCase::words) {
        let extents = options_in(&words).flatten();
        shorter.extend(extents.map(|it| [&words[..it.start], &words[it.end..]].concat()));
    }
    programs().filter(|case| shorter.contains(&case.words())).cloned().collect()
}

/// The option goes first, and then last, where it overrides the others.
fn showcase(
    trials: &mut Trials,
    runs: &[Run],
    option: &Words,
    owed: &BTreeSet<LabelId>,
) -> Option<Run> {
    let mut places = runs.iter().flat_map(|run| {
        let words = run.words();
        let end = words.iter().any(|word| is_option(word)).then_some(words.len());
        [1].into_iter().chain(end).map(move |at| (run, at))
    });
    places.find_map(|(base, at)| {
        let run =
            trials.retyped(base, |words| words.splice(at..at, option.clone()).for_each(drop))?;
        // A new failure most likely means that the option has taken another word for its argument.
        let is_promising = !run.looks_like(base) && (run.status == 0 || run.status == base.status);
        (is_promising && !shown(trials, &run).is_disjoint(owed)).then_some(run)
    })
}
