//! Affine forms with integer coefficients. An operation whose numbers grow too large gives `None`.

use chaski_model::scalar::signed;

/// An integer unknown of a [`System`](super::system::System).
pub(super) type Column = usize;

/// The least and the greatest value, both included.
pub(super) type Range = (i128, i128);

/// Numbers stay below this, so that a few of them can be added or negated without a check.
const LIMIT: u128 = 1 << 124;

pub(super) fn times(a: i128, b: i128) -> Option<i128> {
    a.checked_mul(b).filter(|product| product.unsigned_abs() < LIMIT)
}

fn plus(a: i128, b: i128) -> Option<i128> {
    a.checked_add(b).filter(|sum| sum.unsigned_abs() < LIMIT)
}

pub(super) fn overlap(a: Range, b: Range) -> Range {
    (a.0.max(b.0), a.1.min(b.1))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Form {
    /// Sorted by column, and no coefficient is 0.
    pub terms: Vec<(Column, i128)>,
    pub constant: i128,
}

impl Form {
    pub fn constant(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn column(column: Column) -> Self {
        Self { terms: vec![(column, 1)], constant: 0 }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + factor * other`.
    pub fn add(&self, factor: i128, other: &Self) -> Option<Self> {
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let mut own = self.terms.iter().copied().peekable();
        for &(column, coefficient) in &other.terms {
            terms.extend(std::iter::from_fn(|| own.next_if(|term| term.0 < column)));
            let before = own.next_if(|term| term.0 == column).map_or(0, |term| term.1);
            let sum = plus(before, times(factor, coefficient)?)?;
            terms.extend((sum != 0).then_some((column, sum)));
        }
        terms.extend(own);
        Some(Self { terms, constant: plus(self.constant, times(factor, other.constant)?)? })
    }

    pub fn scaled(&self, factor: i128) -> Option<Self> {
        Self::default().add(factor, self)
    }

    pub fn shifted(&self, offset: i128) -> Option<Self> {
        self.add(1, &Self::constant(offset))
    }

    /// `1 - self`, which negates a truth.
    pub fn negation(&self) -> Option<Self> {
        Self::constant(1).add(-1, self)
    }

    /// The form with the smallest numbers that has the same low `width` bits.
    pub fn wrapped(mut self, width: u8) -> Self {
        // One bit would read as -1, and a truth is better off as 0 or 1.
        let wrap = |n: i128| if n.abs() <= 1 { n } else { signed(n as u128, width) };
        self.terms.retain_mut(|(_, coefficient)| {
            *coefficient = wrap(*coefficient);
            *coefficient != 0
        });
        Self { constant: wrap(self.constant), ..self }
    }

    /// Its values when each column ranges over its box.
    pub fn range(&self, boxes: &[Range]) -> Option<Range> {
        let start = (self.constant, self.constant);
        self.terms.iter().try_fold(start, |(low, high), &(column, coefficient)| {
            let (a, b) =
                (times(coefficient, boxes[column].0)?, times(coefficient, boxes[column].1)?);
            Some((plus(low, a.min(b))?, plus(high, a.max(b))?))
        })
    }

    pub fn estimate(&self, point: &[f64]) -> f64 {
        let terms = self.terms.iter().map(|&(column, factor)| factor as f64 * point[column]);
        terms.sum::<f64>() + self.constant as f64
    }
}
