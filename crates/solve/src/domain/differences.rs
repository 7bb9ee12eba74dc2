//! Sparse difference constraints, `x - y <= c`, over mathematical integers.

use std::cmp::Ordering;

/// [`add`](Self::add) keeps the constraints transitively closed, if they were so before.
#[derive(Clone, Debug, PartialEq)]
pub struct Differences<K: Copy + Ord> {
    /// Sorted, with one entry for a pair of distinct keys.
    bounds: Vec<((K, K), i128)>,
}

impl<K: Copy + Ord> Default for Differences<K> {
    fn default() -> Self {
        Self { bounds: Vec::new() }
    }
}

impl<K: Copy + Ord> Differences<K> {
    /// The least `c` for which `x - y <= c` is stored.
    pub fn bound(&self, x: K, y: K) -> Option<i128> {
        if x == y {
            return Some(0);
        }
        self.position((x, y)).ok().map(|index| self.bounds[index].1)
    }

    fn position(&self, pair: (K, K)) -> Result<usize, usize> {
        self.bounds.binary_search_by(|entry| entry.0.cmp(&pair))
    }

    /// Adds `x - y <= c` and what follows from it. Returns false, and changes nothing, if that
    /// contradicts the rest.
    pub fn add(&mut self, x: K, y: K, c: i128) -> bool {
        if self.bound(y, x).is_some_and(|back| back.saturating_add(c) < 0) {
            return false;
        }
        if self.bound(x, y).is_some_and(|known| known <= c) {
            return true;
        }
        let into_x = self.iter().filter(|&(_, to, _)| to == x).map(|(from, _, c)| (from, c));
        let from_y = self.iter().filter(|&(from, ..)| from == y).map(|(_, to, c)| (to, c));
        let from_y: Vec<_> = from_y.chain([(y, 0)]).collect();
        let mut implied = Vec::new();
        for (from, before) in into_x.chain([(x, 0)]) {
            for &(to, after) in &from_y {
                match sum(before, c).and_then(|part| sum(part, after)) {
                    Some(total) if from != to => implied.push(((from, to), total)),
                    Some(..0) => return false,
                    _ => {}
                }
            }
        }
        self.bounds.append(&mut implied);
        self.keep_tightest();
        true
    }

    fn keep_tightest(&mut self) {
        // The stable sort merges the runs that are already in order.
        self.bounds.sort();
        self.bounds.dedup_by_key(|entry| entry.0);
    }

    /// Each `(x, y, c)`, in the order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (K, K, i128)> {
        self.bounds.iter().map(|&((x, y), c)| (x, y, c))
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bounds.is_empty()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(K, K, i128) -> bool) {
        self.bounds.retain(|&((x, y), c)| keep(x, y, c));
    }

    /// The looser bound for each pair that either side bounds. Where `self` has none, `own` may
    /// supply one, as `others` may for `other`.
    pub fn join(
        &self,
        other: &Self,
        own: impl Fn(K, K) -> Option<i128>,
        others: impl Fn(K, K) -> Option<i128>,
    ) -> Self {
        let (mut left, mut right) = (self.bounds.iter().peekable(), other.bounds.iter().peekable());
        let mut bounds = Vec::new();
        loop {
            let order = match (left.peek(), right.peek()) {
                (Some(a), Some(b)) => a.0.cmp(&b.0),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let (a, b) = (left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge()));
            let Some(&((x, y), _)) = a.or(b) else { return Self { bounds } };
            let a = a.map(|entry| entry.1).or_else(|| own(x, y));
            let b = b.map(|entry| entry.1).or_else(|| others(x, y));
            bounds.extend(a.zip(b).map(|(a, b)| ((x, y), a.max(b))));
        }
    }

    /// Keeps the bounds that `next` does not exceed. Closing the result could undo that for ever.
    pub fn widen(&self, next: &Self) -> Self {
        let mut stable = self.clone();
        stable.retain(|x, y, c| next.bound(x, y).is_some_and(|bound| bound <= c));
        stable
    }
}

/// A bound no tighter than `a + b`, if `i128` has one.
fn sum(a: i128, b: i128) -> Option<i128> {
    a.checked_add(b).or((a < 0).then_some(i128::MIN))
}

/// Stores the constraints as given, without their closure.
impl<K: Copy + Ord> FromIterator<(K, K, i128)> for Differences<K> {
    fn from_iter<I: IntoIterator<Item = (K, K, i128)>>(constraints: I) -> Self {
        let distinct = constraints.into_iter().filter(|(x, y, _)| x != y);
        let mut all = Self { bounds: distinct.map(|(x, y, c)| ((x, y), c)).collect() };
        all.keep_tightest();
        all
    }
}
