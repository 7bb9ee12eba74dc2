//! One search on several machines: each works on a shard, and a merge joins what they have found.

mod harvest;
mod order;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::harvest::{Harvest, Shards};
pub(crate) use self::order::Order;
use crate::generate::generate_from;
use crate::search::Job;
use crate::{Error, Options, Report};

/// One of several equal parts of a run's work. It is written `I/N`, with `I` from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// There is none unless `index` is below `count`.
    pub fn new(index: u32, count: u32) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }

    /// Lines up all functions, and keeps the stretch that has this shard's part of their objectives.
    /// Every entry point stays, since it may be the way to one of them and proofs must allow for it.
    pub(crate) fn narrow(self, mut jobs: Vec<Job>) -> Vec<Job> {
        let total = jobs.iter().map(Job::objectives).sum::<usize>().max(1) as u128;
        let mut before = 0;
        let mut is_next_own = |weight: usize| {
            let middle = (before + weight as u128 / 2).min(total - 1);
            before += weight as u128;
            middle * u128::from(self.count) / total == u128::from(self.index)
        };
        jobs.retain_mut(|job| {
            let (unit, mut weights) = (&mut job.analysed.unit, BTreeMap::new());
            unit.objectives.iter().for_each(|it| *weights.entry(it.function).or_insert(0) += 1);
            weights.retain(|_, weight| is_next_own(*weight));
            unit.objectives.retain(|it| weights.contains_key(&it.function));
            job.others.clear();
            !weights.is_empty()
        });
        jobs
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Self::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
        });
        shard.ok_or_else(|| Error::input("expected I/N with I from 0 to N - 1, as in 0/4"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// Joins the results in the output folders of finished shards, and confirms their tests together.
///
/// The shards say what the sources and the settings are, with paths from the current directory.
/// `options` gives only `out`, `tests`, `accept`, `jobs`, `show_progress` and `cancel`. Shards that are
/// of other sources, flags or settings than each other, or than the code is now, are refused.
pub fn merge(folders: &[PathBuf], options: &Options) -> Result<Report, Error> {
    let (report, defect) = merge_in_spite_of_defects(folders, options)?;
    defect.map_or(Ok(report), Err)
}

pub(crate) fn merge_in_spite_of_defects(
    folders: &[PathBuf],
    options: &Options,
) -> Result<(Report, Option<Error>), Error> {
    let shards = Shards::open(folders, options)?;
    let options = shards.order.options(options)?;
    if let Some(what) = shards.order.differences(&Order::of(&options)).first() {
        return Err(Error::input(format_args!("the {what} has changed since the shards ran")));
    }
    let (mut report, defect) = generate_from(&options, Some(&shards))?;
    report.notes.extend(shards.note_on_missing());
    Ok((report, defect))
}
