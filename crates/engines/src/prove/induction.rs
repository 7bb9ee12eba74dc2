//! Weeds out the guessed invariants of loops until the rest prove each other, as Houdini does.

use super::query::{Finding, Session};
use crate::encode::{Encoding, Guard, Invariants, Obligation};

impl Session<'_, '_> {
    /// Refutes what cannot be shown of the invariants that an encoding assumes. Tells whether they
    /// all hold.
    pub(super) fn weed(&mut self, encoding: &mut Encoding, invariants: &mut Invariants) -> bool {
        let before = invariants.refuted.len();
        for Obligation { guard, mut conditions } in std::mem::take(&mut encoding.obligations) {
            let links = encoding.guards.links(Guard::TRUE, guard);
            let mut batch = conditions.len();
            loop {
                conditions.retain(|it| !invariants.refuted.contains(&it.0));
                let asked = &conditions[..batch.min(conditions.len())];
                if asked.is_empty() {
                    break;
                }
                let all_hold = self.terms.all(&Vec::from_iter(asked.iter().map(|it| it.1)));
                let goal = self.terms.not(all_hold);
                match self.ask(&links, goal, 0) {
                    Finding::Impossible => drop(conditions.drain(..asked.len())),
                    Finding::Possible if !self.holds(all_hold) => {
                        invariants.refuted.extend(
                            conditions.iter().filter(|it| !self.holds(it.1)).map(|it| it.0),
                        );
                    }
                    _ if asked.len() > 1 => batch = 1,
                    _ => _ = invariants.refuted.insert(asked[0].0),
                }
            }
        }
        invariants.refuted.len() == before
    }
}
