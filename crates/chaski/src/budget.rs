//! The budget of a run, and how its units share it and the cores.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::Options;

/// Far beyond any run, and small enough to add to the present moment.
const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

/// How long to search. A search ends early when nothing is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// Wall-clock time. Compiling and confirming come on top.
    Time(Duration),
    /// Work, which makes a run repeatable on any machine and any number of cores.
    Steps(u64),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Time(Duration::from_secs(60))
    }
}

impl Budget {
    pub(crate) fn seconds(seconds: f64) -> Result<Self, &'static str> {
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        time.map(Self::Time).ok_or("expected a number of seconds above 0")
    }

    pub(crate) fn for_engines(self) -> chaski_engines::Budget {
        match self {
            Self::Time(time) => chaski_engines::Budget::Time(time),
            Self::Steps(steps) => chaski_engines::Budget::Steps(steps),
        }
    }
}

/// What one unit gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Share {
    pub budget: Budget,
    pub cores: usize,
}

/// Calls `search` once for each unit, by its position in `weights`, and hears how long that took.
///
/// Small units go side by side, in lanes that each have the same time. Those too large to even out
/// follow one by one on all cores, with whatever time is left.
pub(crate) fn share_out(
    total: Budget,
    weights: &[usize],
    cores: usize,
    search: impl Fn(usize, Share) -> Duration + Sync,
) {
    let all: usize = weights.iter().sum();
    let weight = |units: &[usize]| units.iter().map(|unit| weights[*unit]).sum::<usize>();
    let run_lane = |units: &[usize], time: Duration, cores: usize| {
        let (mut spent, mut weight_left) = (Duration::ZERO, weight(units));
        for &unit in units {
            // However far earlier units overran, this one gets half of what it was to have.
            let least = part(time / 2, weights[unit], weight(units));
            let budget = match total {
                Budget::Time(_) => Budget::Time(
                    part(time.saturating_sub(spent), weights[unit], weight_left).max(least),
                ),
                Budget::Steps(steps) => Budget::Steps(
                    (u128::from(steps) * weights[unit] as u128).div_ceil(all.max(1) as u128) as u64,
                ),
            };
            weight_left -= weights[unit];
            spent += search(unit, Share { budget, cores });
        }
        spent
    };
    let time = if let Budget::Time(time) = total { time.min(LONGEST) } else { Duration::ZERO };
    let (large, small): (Vec<_>, Vec<_>) =
        (0..weights.len()).partition(|unit| cores > 1 && weights[*unit] * cores > all);
    let (lanes, time_for_small) = (lanes(&small, weights, cores), part(time, weight(&small), all));
    let spent = lanes
        .par_iter()
        .with_max_len(1)
        .map(|lane| run_lane(lane, time_for_small, cores / lanes.len()));
    let spent = spent.max().unwrap_or_default();
    run_lane(&large, time.saturating_sub(spent).max((time - time_for_small) / 2), cores);
}

/// [`share_out`] for work that counts against the budget in full. Its results are in order.
pub(crate) fn work_through<Job: Send, T: Send>(
    options: &Options,
    jobs: Vec<Job>,
    weight: impl Fn(&Job) -> usize,
    work: impl Fn(Job, Share) -> T + Sync,
) -> Vec<T> {
    let weights = Vec::from_iter(jobs.iter().map(weight));
    let slots = Mutex::new(Vec::from_iter(jobs.into_iter().map(|job| (Some(job), None))));
    let lock = || slots.lock().unwrap_or_else(PoisonError::into_inner);
    share_out(options.budget, &weights, options.job_count(), |unit, share| {
        let (job, start) = (lock()[unit].0.take().expect("a unit gets one share"), Instant::now());
        let result = work(job, share);
        lock()[unit].1 = Some(result);
        start.elapsed()
    });
    lock().drain(..).filter_map(|(_, result)| result).collect()
}

fn part(time: Duration, weight: usize, whole: usize) -> Duration {
    time.mul_f64(weight as f64 / whole.max(1) as f64).min(time)
}

/// Deals the units out so that the lanes weigh about the same. Each lane keeps the units' order.
fn lanes(units: &[usize], weights: &[usize], cores: usize) -> Vec<Vec<usize>> {
    let mut lanes = vec![(0, Vec::new()); cores.min(units.len())];
    let mut by_weight = units.to_vec();
    by_weight.sort_by_key(|unit| Reverse(weights[*unit]));
    for unit in by_weight {
        if let Some((weight, lane)) =
            lanes.iter_mut().min_by_key(|(weight, lane)| (*weight, lane.len()))
        {
            *weight += weights[unit];
            lane.insert(lane.partition_point(|other| *other < unit), unit);
        }
    }
    lanes.into_iter().map(|(_, lane)| lane).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(count: u64) -> Budget {
        Budget::Time(Duration::from_secs(count))
    }

    /// Each unit is a weight, and the seconds that it takes.
    fn shares(total: Budget, cores: usize, units: &[(usize, u64)]) -> Vec<(Budget, usize)> {
        let given = Mutex::new(std::collections::BTreeMap::new());
        let weights: Vec<_> = units.iter().map(|unit| unit.0).collect();
        share_out(total, &weights, cores, |unit, share| {
            assert!(given.lock().unwrap().insert(unit, (share.budget, share.cores)).is_none());
            Duration::from_secs(units[unit].1)
        });
        given.into_inner().unwrap().into_values().collect()
    }

    #[test]
    fn time_goes_by_weight_and_what_is_unused_passes_on() {
        let given = shares(seconds(80), 1, &[(20, 20), (5, 15), (15, 45), (0, 0)]);
        assert_eq!(given, [40, 15, 45, 0].map(|time| (seconds(time), 1)));
    }

    #[test]
    fn an_overrun_costs_later_units_at_most_half() {
        assert_eq!(shares(seconds(80), 1, &[(1, 50), (1, 0)])[1].0, seconds(30));
        assert_eq!(shares(seconds(80), 1, &[(1, 99), (1, 0)])[1].0, seconds(20));
    }

    #[test]
    fn small_units_go_side_by_side_and_a_large_one_gets_all_cores() {
        let given = shares(seconds(80), 2, &[(12, 0), (2, 20), (1, 10), (1, 10)]);
        assert_eq!(
            given,
            [(60, 2), (20, 1), (10, 1), (10, 1)].map(|(time, cores)| (seconds(time), cores))
        );
    }

    #[test]
    fn steps_do_not_depend_on_the_cores() {
        for cores in [1, 2, 8] {
            let given = shares(Budget::Steps(100), cores, &[(1, 9), (6, 0), (3, 9)]);
            assert_eq!(
                Vec::from_iter(given.iter().map(|it| it.0)),
                [10, 60, 30].map(Budget::Steps)
            );
        }
    }

    #[test]
    fn an_endless_budget_does_not_overflow() {
        assert_eq!(shares(Budget::Time(Duration::MAX), 2, &[(1, 0)]), [(Budget::Time(LONGEST), 2)]);
    }
}
