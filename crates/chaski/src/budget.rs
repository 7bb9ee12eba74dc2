//! The budget of a run, and how its units share it.

use std::time::Duration;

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

/// Hands a budget out in proportion to objectives.
pub(crate) struct Shares {
    left: Budget,
    objectives_left: usize,
}

impl Shares {
    pub fn new(total: Budget, objectives: usize) -> Self {
        Self { left: total, objectives_left: objectives }
    }

    /// The share of the next unit.
    pub fn take(&mut self, objectives: usize) -> Budget {
        let fraction = objectives as f64 / self.objectives_left.max(1) as f64;
        self.objectives_left -= objectives;
        match &mut self.left {
            Budget::Time(left) => {
                let share = LONGEST.min(*left).mul_f64(fraction).min(*left);
                *left -= share;
                Budget::Time(share)
            }
            Budget::Steps(left) => {
                let share = ((*left as f64 * fraction).ceil() as u64).min(*left);
                *left -= share;
                Budget::Steps(share)
            }
        }
    }

    /// Passes on the time that a unit did not need.
    pub fn settle(&mut self, share: Budget, elapsed: Duration) {
        if let (Budget::Time(left), Budget::Time(share)) = (&mut self.left, share) {
            *left += share.saturating_sub(elapsed);
        }
    }
}

impl Budget {
    pub(crate) fn for_engines(self) -> chaski_engines::Budget {
        match self {
            Self::Time(time) => chaski_engines::Budget::Time(time),
            Self::Steps(steps) => chaski_engines::Budget::Steps(steps),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(count: u64) -> Budget {
        Budget::Time(Duration::from_secs(count))
    }

    #[test]
    fn time_goes_by_objectives_and_what_is_unused_passes_on() {
        let mut shares = Shares::new(seconds(80), 40);
        assert_eq!(shares.take(20), seconds(40));
        shares.settle(seconds(40), Duration::from_secs(20));
        assert_eq!(shares.take(5), seconds(15));
        // Confirming may take a unit past its share, which costs the next one nothing.
        shares.settle(seconds(15), Duration::from_secs(99));
        assert_eq!(shares.take(15), seconds(45));
        assert_eq!(shares.take(0), seconds(0));
    }

    #[test]
    fn steps_add_up_to_the_total() {
        let mut shares = Shares::new(Budget::Steps(100), 3);
        assert_eq!([1, 1, 1].map(|count| shares.take(count)), [34, 33, 33].map(Budget::Steps));
    }

    #[test]
    fn an_endless_budget_does_not_overflow() {
        assert_eq!(Shares::new(Budget::Time(Duration::MAX), 1).take(1), Budget::Time(LONGEST));
    }
}
