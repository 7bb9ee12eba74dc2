//! The results of the latest operations. Runs repeat each other, and an operation that was
//! rewritten is in no table, so it would go through the rules every time.

use super::{Shape, Term, Terms, hash};

const PLACES: usize = 512;

/// Each operation has one place, and replaces what is there.
pub(super) struct Recent(Vec<Option<(Shape, u8, Term)>>);

impl Default for Recent {
    fn default() -> Self {
        Self(vec![None; PLACES])
    }
}

impl Terms {
    #[inline(always)]
    pub(super) fn remembered(
        &mut self,
        shape: Shape,
        width: u8,
        make: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        let place = hash(shape, width) as usize % PLACES;
        if let Some((known, known_width, term)) = self.recent.0[place]
            && (known, known_width) == (shape, width)
        {
            return term;
        }
        let term = make(self);
        self.recent.0[place] = Some((shape, width, term));
        term
    }
}
