//! The values that the upper bits of a term can have, where it is made of choices among constants.

use std::collections::BTreeSet;

use super::{Shape, Term, Terms};

impl Terms {
    /// All that `term >> shift` can be, if its form tells.
    pub fn upper_bits(&self, term: Term, shift: u8) -> Option<BTreeSet<u128>> {
        let (mut pending, mut seen, mut found) =
            (vec![(term, shift)], BTreeSet::new(), BTreeSet::new());
        while let Some((term, shift)) = pending.pop() {
            let (low, high) = self.bounds(term);
            match self.shape(term) {
                _ if !seen.insert((term, shift)) => {}
                _ if low >> shift == high >> shift => _ = found.insert(low >> shift),
                Shape::Ite(_, a, b) => pending.extend([(a, shift), (b, shift)]),
                Shape::Concat(upper, lower) if self.width(lower) <= shift => {
                    pending.push((upper, shift - self.width(lower)))
                }
                Shape::Extract(whole, from) if from + self.width(term) == self.width(whole) => {
                    pending.push((whole, shift + from))
                }
                _ if (high >> shift) - (low >> shift) < 8 => {
                    found.extend(low >> shift..=high >> shift)
                }
                _ => return None,
            }
        }
        Some(found)
    }
}
