//! Difference constraints, which cut slow convergence: `x < y && y < x` is a negative cycle.
//!
//! Sums, extensions, truncations and equalities all say the same kind of thing: that `x - y` lies in
//! some range, modulo a power of two. Bounds on `x - y` then tell how often it can wrap around.
//! All terms are read as signed in one pass, and as unsigned in another.

use chaski_model::scalar::Operator::{self, *};

use super::overflow;
use super::store::{Conflict, Outcome, Store};
use crate::domain::{Differences, Values};
use crate::tape::Slot;
use crate::terms::Shape;

/// Up to this, no sum of a few bounds overflows an `i128`.
const MAX_WIDTH: u8 = 120;
/// A bound that is learnt late can rule out the wrap-around of an earlier link.
const ROUNDS: usize = 3;

/// The closure is quadratic. Beyond this many bounds, no more are learnt.
const MAX_BOUNDS: usize = 8192;

type Range = (i128, i128);

/// What a step says of `x - y`.
#[derive(Clone, Copy)]
struct Link {
    x: Slot,
    y: Slot,
    gap: Gap,
}

#[derive(Clone, Copy)]
enum Gap {
    /// It is 0, modulo the smaller width.
    Zero,
    NonZero,
    /// It is this term: modulo the width or, if the sum cannot overflow, exactly as signed.
    Addend {
        addend: Slot,
        is_exact: bool,
    },
    /// It is at least `least`, in one reading.
    Ordered {
        least: i128,
        is_signed: bool,
    },
    /// Nothing, but this comparison of `y` with `x` would like to know.
    Asked(Slot, Operator),
}

pub(super) fn propagate(store: &mut Store) -> Outcome {
    let links = on_cycles(links(store), store.tape().steps.len());
    store.spent += 3 * store.tape().steps.len() as u64;
    let orders_as = |wanted| {
        links.iter().any(|link| match link.gap {
            Gap::Ordered { is_signed, .. } => is_signed == wanted,
            Gap::Asked(_, operator) => as_order(operator).is_some_and(|order| order.1 == wanted),
            _ => false,
        })
    };
    let needs_unsigned = orders_as(false);
    for (is_signed, is_needed) in
        [(true, orders_as(true) || !needs_unsigned), (false, needs_unsigned)]
    {
        if is_needed {
            let mut pass = Pass { store, is_signed, known: Differences::default() };
            pass.learn(&links)?;
            links.iter().try_for_each(|link| pass.report(link))?;
        }
    }
    store.propagate()
}

/// The least `b - a` for which a comparison holds, and whether it is signed.
fn as_order(operator: Operator) -> Option<(i128, bool)> {
    match operator {
        UnsignedLess | SignedLess => Some((1, operator == SignedLess)),
        UnsignedLessOrEqual | SignedLessOrEqual => Some((0, operator == SignedLessOrEqual)),
        _ => None,
    }
}

fn links(store: &Store) -> Vec<Link> {
    let mut links = Vec::new();
    let is_open = |slot| !store.is_fixed(slot) && store.domain(slot).width() <= MAX_WIDTH;
    let mut link =
        |x, y, gap| links.extend((is_open(x) && is_open(y)).then_some(Link { x, y, gap }));
    let is = |slot, value| store.domain(slot).as_constant() == Some(value);
    let above = |least| Gap::Ordered { least, is_signed: false };
    for (slot, step) in store.tape().steps.iter().enumerate() {
        match step.shape {
            Shape::Apply(Resize | SignExtend, a, _)
            | Shape::Extract(a, 0)
            | Shape::Concat(_, a) => {
                link(slot, a, Gap::Zero);
            }
            Shape::Ite(condition, a, b) => {
                if let Some(holds) = store.truth(condition) {
                    link(slot, if holds { a } else { b }, Gap::Zero);
                }
            }
            Shape::Apply(operator @ (Add | Sub), a, b) => {
                let (sum, first) = if operator == Add { (slot, a) } else { (a, slot) };
                let is_exact = overflow::is_ruled_out(store, slot);
                link(sum, first, Gap::Addend { addend: b, is_exact });
                link(sum, b, Gap::Addend { addend: first, is_exact });
            }
            Shape::Apply(Mul, a, b) if is(a, 1) => link(slot, b, Gap::Zero),
            Shape::Apply(Mul | UnsignedDiv | SignedDiv, a, b) if is(b, 1) => {
                link(slot, a, Gap::Zero)
            }
            Shape::Apply(And, a, b) if step.width > 1 => {
                link(a, slot, above(0));
                link(b, slot, above(0));
            }
            Shape::Apply(Or, a, b) if step.width > 1 => {
                link(slot, a, above(0));
                link(slot, b, above(0));
            }
            Shape::Apply(operator @ (UnsignedDiv | UnsignedRem | SignedDiv | SignedRem), a, b) => {
                let is_natural = |slot| store.domain(slot).signed().0 >= 0;
                let is_unsigned = matches!(operator, UnsignedDiv | UnsignedRem);
                if !store.domain(b).contains(0) && (is_unsigned || is_natural(a) && is_natural(b)) {
                    link(a, slot, above(0));
                    if matches!(operator, UnsignedRem | SignedRem) {
                        link(b, slot, above(1));
                    }
                }
            }
            Shape::Apply(operator, a, b) if (Equal..=SignedLessOrEqual).contains(&operator) => {
                match (store.truth(slot), as_order(operator)) {
                    (None, _) => link(b, a, Gap::Asked(slot, operator)),
                    (Some(true), Some((least, is_signed))) => {
                        link(b, a, Gap::Ordered { least, is_signed });
                    }
                    (Some(false), Some((least, is_signed))) => {
                        link(a, b, Gap::Ordered { least: 1 - least, is_signed });
                    }
                    (Some(holds), None) if holds == (operator == Equal) => link(a, b, Gap::Zero),
                    (Some(_), None) => link(a, b, Gap::NonZero),
                }
            }
            _ => {}
        }
    }
    links
}

/// Drops the trees that hang off the graph, in which bounds alone say it all.
fn on_cycles(links: Vec<Link>, slots: usize) -> Vec<Link> {
    // With one link left, the exclusive or of a slot's links names it.
    let mut ends = vec![(0_usize, 0_usize); slots];
    for (index, link) in links.iter().enumerate() {
        for slot in [link.x, link.y] {
            ends[slot] = (ends[slot].0 + 1, ends[slot].1 ^ index);
        }
    }
    let mut is_kept = vec![true; links.len()];
    for start in 0..slots {
        let mut leaf = start;
        while let (1, index) = ends[leaf] {
            is_kept[index] = false;
            ends[leaf].0 = 0;
            leaf ^= links[index].x ^ links[index].y;
            ends[leaf] = (ends[leaf].0 - 1, ends[leaf].1 ^ index);
        }
    }
    links.into_iter().zip(is_kept).filter_map(|(link, is_kept)| is_kept.then_some(link)).collect()
}

struct Pass<'s, 'a> {
    store: &'s mut Store<'a>,
    is_signed: bool,
    known: Differences<Slot>,
}

impl Pass<'_, '_> {
    fn learn(&mut self, links: &[Link]) -> Outcome {
        // Most of the budget is left for the search.
        let end = self.store.spent + self.store.limit.saturating_sub(self.store.spent) / 4;
        for _ in 0..ROUNDS {
            let mut has_news = false;
            for link in links {
                self.store.spent += 8;
                let before = self.gap(link);
                let after = self.narrowed(link, before);
                if after.0 > after.1 {
                    return Err(Conflict);
                }
                let Link { x, y, .. } = *link;
                for (x, y, bound, old) in [(x, y, after.1, before.1), (y, x, -after.0, -before.0)] {
                    if bound < old && self.store.spent < end && self.known.len() < MAX_BOUNDS {
                        self.known.add(x, y, bound).then_some(()).ok_or(Conflict)?;
                        self.store.spent += 16 + self.known.len() as u64;
                        has_news = true;
                    }
                }
            }
            if !has_news {
                break;
            }
        }
        Ok(())
    }

    /// The bounds of `x - y` so far.
    fn gap(&self, &Link { x, y, .. }: &Link) -> Range {
        let most = |x, y| {
            let by_domains = self.bounds(x, self.is_signed).1 - self.bounds(y, self.is_signed).0;
            self.known.bound(x, y).map_or(by_domains, |bound| bound.min(by_domains))
        };
        // A bound beyond all values is a contradiction, however far beyond.
        let clamped = |bound: i128| bound.max(-4 << MAX_WIDTH);
        (-clamped(most(y, x)), clamped(most(x, y)))
    }

    fn bounds(&self, slot: Slot, is_signed: bool) -> Range {
        let values = self.store.domain(slot);
        let (low, high) = values.unsigned();
        if is_signed { values.signed() } else { (low as i128, high as i128) }
    }

    fn narrowed(&self, &Link { x, y, gap }: &Link, (low, high): Range) -> Range {
        let modulus = 1 << self.store.domain(x).width().min(self.store.domain(y).width());
        let modular = |range| congruent((low, high), range, modulus);
        match gap {
            Gap::Zero => modular((0, 0)),
            Gap::NonZero => modular((1, modulus - 1)),
            Gap::Addend { addend, is_exact } if is_exact && self.is_signed => {
                let (least, most) = self.bounds(addend, true);
                (low.max(least), high.min(most))
            }
            Gap::Addend { addend, .. } => {
                congruent(modular(self.bounds(addend, true)), self.bounds(addend, false), modulus)
            }
            Gap::Ordered { least, is_signed } if is_signed == self.is_signed => {
                (low.max(least), high)
            }
            Gap::Ordered { least, is_signed } => {
                modular((least, self.bounds(x, is_signed).1 - self.bounds(y, is_signed).0))
            }
            Gap::Asked(..) => (low, high),
        }
    }

    /// Hands the bounds of a gap to its ends, and to the term that is that gap or asks for it.
    fn report(&mut self, link: &Link) -> Outcome {
        let (low, high) = self.gap(link);
        self.store.spent += 8;
        if low > high {
            return Err(Conflict);
        }
        self.keep_apart(link.x, link.y, (low, high))?;
        self.keep_apart(link.y, link.x, (-high, -low))?;
        match link.gap {
            Gap::Addend { addend, .. } => {
                let width = self.store.domain(addend).width();
                self.store.restrict(addend, &Values::from_integers(low, high, width))
            }
            Gap::Asked(slot, operator) => match as_order(operator) {
                Some((least, is_signed))
                    if is_signed == self.is_signed && (low >= least || high < least) =>
                {
                    self.store.decide(slot, low >= least)
                }
                None if low > 0 || high < 0 => self.store.decide(slot, operator == NotEqual),
                None if low == high => self.store.decide(slot, operator == Equal),
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// Narrows `x` to the values that lie within `gap` of one of `y`.
    fn keep_apart(&mut self, x: Slot, y: Slot, gap: Range) -> Outcome {
        let [own, other] = [x, y].map(|slot| self.bounds(slot, self.is_signed));
        let (low, high) = (own.0.max(other.0 + gap.0), own.1.min(other.1 + gap.1));
        if low > high {
            return Err(Conflict);
        }
        if (low, high) == own {
            return Ok(());
        }
        self.store.restrict(x, &Values::from_integers(low, high, self.store.domain(x).width()))
    }
}

/// Moves both ends inwards, to numbers that are congruent to one of `first..=last`.
fn congruent((low, high): Range, (first, last): Range, modulus: i128) -> Range {
    let length = last - first;
    let [past_low, past_high] = [low, high].map(|end| (end - first) & (modulus - 1));
    (
        if past_low > length { low + (modulus - past_low) } else { low },
        if past_high > length { high - (past_high - length) } else { high },
    )
}
