//! Counts objectives by status.

use std::fmt;

use chaski_model::record::{ObjectiveRecord, Outcome, TestOrigin};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub covered: usize,
    pub uncoverable: usize,
    pub unknown: usize,
    /// Neither covered nor proved, but a person has said why no test is needed.
    pub justified: usize,
    /// Those of the unknown ones that the interpreter alone has met.
    pub interpreted: usize,
    /// Those of the covered ones that the user's own tests meet without the generated ones.
    pub replayed: usize,
    /// And the other way round.
    pub generated: usize,
}

impl Tally {
    pub(crate) fn add(&mut self, objective: &ObjectiveRecord) {
        self.replayed += usize::from(objective.is_met_by(TestOrigin::Replayed));
        self.generated += usize::from(objective.is_met_by(TestOrigin::Generated));
        match objective.outcome {
            Outcome::Covered { .. } => self.covered += 1,
            Outcome::Uncoverable(_) => self.uncoverable += 1,
            Outcome::Unknown { .. } if objective.justification.is_some() => self.justified += 1,
            Outcome::Unknown { .. } => {
                self.unknown += 1;
                self.interpreted += usize::from(objective.interpreted);
            }
        }
    }

    /// How many objectives are to be covered, for all that is known.
    pub(crate) fn coverable(&self) -> usize {
        self.covered + self.unknown
    }

    pub(crate) fn all(&self) -> usize {
        self.coverable() + self.uncoverable + self.justified
    }

    pub(crate) fn percentage(&self) -> String {
        percentage(self.covered, self.coverable())
    }
}

/// In percent, rounded down to a tenth, so that 100 means all.
pub(crate) fn share(part: usize, whole: usize) -> f64 {
    (1000 * part).checked_div(whole).unwrap_or(1000) as f64 / 10.0
}

pub(crate) fn percentage(part: usize, whole: usize) -> String {
    if part == whole { "100%".into() } else { format!("{:.1}%", share(part, whole)) }
}

impl<'a> FromIterator<&'a ObjectiveRecord> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a ObjectiveRecord>>(objectives: I) -> Self {
        let mut tally = Self::default();
        objectives.into_iter().for_each(|objective| tally.add(objective));
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {} covered ({})", self.covered, self.coverable(), self.percentage())?;
        if self.interpreted > 0 {
            write!(out, ", {} interpreted", self.interpreted)?;
        }
        for (count, status) in [(self.uncoverable, "uncoverable"), (self.justified, "justified")] {
            if count > 0 {
                write!(out, ", {count} more {status}")?;
            }
        }
        if self.all() > self.coverable() {
            write!(
                out,
                " ({} of all {} covered)",
                percentage(self.covered, self.all()),
                self.all()
            )?;
        }
        Ok(())
    }
}
