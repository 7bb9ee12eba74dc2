//! Counts objectives by status.

use std::fmt;

use chaski_model::record::{ObjectiveRecord, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub covered: usize,
    pub uncoverable: usize,
    pub unknown: usize,
    /// Those of the unknown ones that the interpreter alone has met.
    pub interpreted: usize,
}

impl Tally {
    pub(crate) fn add(&mut self, objective: &ObjectiveRecord) {
        match objective.outcome {
            Outcome::Covered { .. } => self.covered += 1,
            Outcome::Uncoverable { .. } => self.uncoverable += 1,
            Outcome::Unknown { .. } => {
                self.unknown += 1;
                self.interpreted += usize::from(objective.interpreted);
            }
        }
    }

    /// How many objectives may be covered, for all that is known.
    pub(crate) fn coverable(&self) -> usize {
        self.covered + self.unknown
    }

    /// Rounded down, so that 100% means all.
    pub(crate) fn percentage(&self) -> String {
        match (1000 * self.covered).checked_div(self.coverable()) {
            None | Some(1000) => "100%".into(),
            Some(tenths) => format!("{}.{}%", tenths / 10, tenths % 10),
        }
    }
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
        if self.uncoverable > 0 {
            write!(out, ", {} more uncoverable", self.uncoverable)?;
        }
        Ok(())
    }
}
