//! The shadow of memory: for each byte that depends on an input, which byte of which term it is.

use std::ops::Range;

use chaski_solve::Term;

use super::Symbolic;
use crate::machine::State;

pub(super) const PAGE: usize = 256;

type Cell = Option<(Term, u8)>;

/// Pages exist only where a term has been stored.
#[derive(Default)]
pub(super) struct Cells {
    pages: Vec<Option<Box<[Cell; PAGE]>>>,
}

impl Cells {
    pub fn clear_all(&mut self) {
        self.pages.clear();
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Cell {
        self.pages.get(at / PAGE)?.as_ref()?[at % PAGE]
    }

    fn set(&mut self, at: usize, cell: Cell) {
        if self.pages.len() <= at / PAGE {
            self.pages.resize(at / PAGE + 1, None);
        }
        self.pages[at / PAGE].get_or_insert_with(|| Box::new([None; PAGE]))[at % PAGE] = cell;
    }

    /// The parts of `range` that lie in pages that exist.
    fn present(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + '_ {
        let pages = range.start / PAGE..range.end.div_ceil(PAGE).min(self.pages.len());
        pages
            .filter(|page| self.pages[*page].is_some())
            .map(move |page| range.start.max(page * PAGE)..range.end.min((page + 1) * PAGE))
    }

    #[inline(always)]
    pub fn is_concrete(&self, range: Range<usize>) -> bool {
        self.present(range).flatten().all(|at| self.get(at).is_none())
    }

    /// Stores a term that is `bytes` wide.
    pub fn store(&mut self, at: usize, term: Term, bytes: usize) {
        (0..bytes).for_each(|index| self.set(at + index, Some((term, index as u8))));
    }

    pub fn clear(&mut self, range: Range<usize>) {
        for page in range.start / PAGE..range.end.div_ceil(PAGE).min(self.pages.len()) {
            if let Some(cells) = &mut self.pages[page] {
                let start = page * PAGE;
                cells[range.start.max(start) - start..range.end.min(start + PAGE) - start]
                    .fill(None);
            }
        }
    }

    pub fn copy(&mut self, to: usize, from: usize, size: usize) {
        let moved: Vec<(usize, Cell)> =
            self.present(from..from + size).flatten().map(|at| (at - from, self.get(at))).collect();
        self.clear(to..to + size);
        for (distance, cell) in moved.into_iter().filter(|(_, cell)| cell.is_some()) {
            self.set(to + distance, cell);
        }
    }
}

impl Symbolic<'_> {
    /// The `bytes` bytes at a place in the arena, as one term.
    pub(super) fn read_cells(&mut self, state: &State, at: usize, bytes: usize) -> Term {
        let mut low: Option<Term> = None;
        let mut done = 0;
        loop {
            let first = self.cells.get(at + done);
            let continues = |length: &usize| {
                self.cells.get(at + done + length)
                    == first.map(|(term, index)| (term, index + *length as u8))
            };
            let length = 1 + (1..bytes - done).take_while(continues).count();
            let bits = 8 * length as u8;
            let piece = match first {
                Some((term, index)) => self.terms.extract(term, 8 * index, bits),
                None => self.terms.constant(state.memory.load_wide(at + done, length).0, bits),
            };
            let whole = low.map_or(piece, |low| self.terms.concat(piece, low));
            done += length;
            if done == bytes {
                return whole;
            }
            low = Some(whole);
        }
    }
}
