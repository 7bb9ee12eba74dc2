//! The propagators that are waiting to run.
//!
//! They run in sweeps up and down the tape, so that news crosses a deep term in one pass,
//! whichever way it travels.

#[derive(Clone, Copy)]
pub(super) enum Priority {
    /// Arithmetic, and comparisons whose outcome is known.
    High,
    /// Comparisons that are still open, choices and global constraints.
    Low,
}

pub(super) struct Queue {
    levels: [Level; 2],
    /// The level that is being swept, and the word that the sweep has reached.
    sweep: Option<(usize, usize)>,
}

struct Level {
    /// A bit for each propagator.
    words: Vec<u64>,
    count: usize,
    is_rising: bool,
}

impl Queue {
    pub fn new(propagators: usize) -> Self {
        let words = propagators.div_ceil(64);
        let level = || Level { words: vec![0; words], count: 0, is_rising: true };
        Self { levels: [level(), level()], sweep: None }
    }

    #[inline]
    pub fn push(&mut self, propagator: usize, priority: Priority) {
        let level = &mut self.levels[priority as usize];
        let (word, bit) = (&mut level.words[propagator / 64], 1 << (propagator % 64));
        level.count += usize::from(*word & bit == 0);
        *word |= bit;
    }

    /// The next of this sweep, or else the first of a new one at the highest priority.
    pub fn pop(&mut self) -> Option<usize> {
        loop {
            if let Some((index, word)) = self.sweep
                && let Some(propagator) = self.levels[index].take_from(word)
            {
                self.sweep = Some((index, propagator / 64));
                return Some(propagator);
            }
            self.sweep = None;
            let index = self.levels.iter().position(|level| level.count > 0)?;
            let level = &mut self.levels[index];
            level.is_rising = !level.is_rising;
            self.sweep = Some((index, if level.is_rising { 0 } else { level.words.len() - 1 }));
        }
    }

    pub fn clear(&mut self) {
        for level in self.levels.iter_mut().filter(|level| level.count > 0) {
            level.words.fill(0);
            level.count = 0;
        }
        self.sweep = None;
    }
}

impl Level {
    fn take_from(&mut self, start: usize) -> Option<usize> {
        if self.count == 0 {
            return None;
        }
        let (word, bit) = if self.is_rising {
            let word = start + self.words[start..].iter().position(|&word| word != 0)?;
            (word, self.words[word].trailing_zeros())
        } else {
            let word = self.words[..=start].iter().rposition(|&word| word != 0)?;
            (word, self.words[word].ilog2())
        };
        self.words[word] ^= 1 << bit;
        self.count -= 1;
        Some(word * 64 + bit as usize)
    }
}
