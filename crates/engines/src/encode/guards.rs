//! The condition for getting to a point, as a chain of links that each know where they come from.

use std::collections::BTreeMap;

use chaski_ir::{BlockId, FuncId};
use chaski_solve::{Term, Terms};

use crate::ranges::FaultSite;

/// The last link of a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guard(usize);

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub term: Term,
    pub origin: Origin,
    /// It holds because this does not happen, among other reasons.
    pub fault: Option<FaultSite>,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Edge {
        function: FuncId,
        from: BlockId,
        to: BlockId,
    },
    /// One of several ways was taken, by the tests that end these blocks and those between.
    Ways {
        function: FuncId,
        first: BlockId,
        last: BlockId,
    },
    /// A check has passed.
    Check,
    /// Abstract interpretation has found it.
    Range,
    /// It is an invariant of the loop with this head.
    Invariant {
        function: FuncId,
        head: BlockId,
    },
}

/// Chains share their starts, and a link comes after the one that it follows.
#[derive(Default)]
pub struct Guards(Vec<(Guard, Link)>);

impl Guard {
    pub const TRUE: Self = Self(0);
}

impl Guards {
    /// `None` if the link is false.
    pub fn push(&mut self, terms: &Terms, guard: Guard, link: Link) -> Option<Guard> {
        match terms.as_constant(link.term) {
            Some(truth) => (truth == 1).then_some(guard),
            None => {
                self.0.push((guard, link));
                Some(Guard(self.0.len()))
            }
        }
    }

    /// Those after `start`, first to last.
    pub fn links(&self, start: Guard, mut guard: Guard) -> Vec<Link> {
        let mut links = Vec::new();
        while guard > start {
            links.push(self.0[guard.0 - 1].1);
            guard = self.0[guard.0 - 1].0;
        }
        links.reverse();
        links
    }

    pub fn common_start(&self, guards: &[Guard]) -> Guard {
        let common = guards.iter().copied().reduce(|mut a, mut b| {
            while a != b {
                (a, b) = (self.0[a.max(b).0 - 1].0, a.min(b));
            }
            a
        });
        common.unwrap_or(Guard::TRUE)
    }

    /// The guard that holds if any of these does, and for each what tells it from the others.
    pub fn merge(&mut self, terms: &mut Terms, guards: &[Guard]) -> Option<(Guard, Vec<Term>)> {
        let start = self.common_start(guards);
        // The ways of a long `else if` chain share most of their links, and so must their terms.
        let (mut since_start, mut links) =
            (BTreeMap::from([(start, terms.constant(1, 1))]), Vec::new());
        let choices = Vec::from_iter(guards.iter().map(|&guard| {
            let earlier = |it: &Guard| (!since_start.contains_key(it)).then(|| self.0[it.0 - 1].0);
            let chain = Vec::from_iter(std::iter::successors(Some(guard), earlier));
            for pair in chain.windows(2).rev() {
                let link = self.0[pair[0].0 - 1].1;
                since_start.insert(pair[0], terms.and(since_start[&pair[1]], link.term));
                links.push(link);
            }
            since_start[&guard]
        }));
        let tests = links.iter().filter_map(|link| match link.origin {
            Origin::Edge { function, from, .. } => Some((function, from, from)),
            Origin::Ways { function, first, last } => Some((function, first, last)),
            _ => None,
        });
        let tests = tests
            .reduce(|all, it| if it.0 == all.0 { (all.0, all.1, all.2.max(it.2)) } else { all });
        let origin = tests.map(|(function, first, last)| Origin::Ways { function, first, last });
        let fault = links.iter().find_map(|link| link.fault);
        let link =
            Link { term: terms.any(&choices), origin: origin.unwrap_or(Origin::Range), fault };
        Some((self.push(terms, start, link)?, choices))
    }
}
