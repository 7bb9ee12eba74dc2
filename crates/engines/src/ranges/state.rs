//! What holds at one point beyond what each value's definition says.

use std::collections::BTreeMap;
use std::rc::Rc;

use chaski_ir::Value;
use chaski_solve::domain::Differences;

use super::relations::Node;
use super::{Fact, all_include, pairwise};
use crate::flow::Object;

#[derive(Clone, Default)]
pub struct State {
    /// What tests on the way have shown.
    pub refined: BTreeMap<Value, Rc<Fact>>,
    pub cells: BTreeMap<Address, Cell>,
    pub differences: Differences<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
    pub width: u8,
    /// Fewer than the width takes, for a narrow pointer.
    pub bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Object(Object),
    Pointer(Value),
}

/// A scalar in memory.
#[derive(Clone)]
pub struct Cell {
    pub fact: Rc<Fact>,
    /// A value that is the same, so that a test of either tells of both.
    pub twin: Option<Value>,
}

/// A state on entering a block, and the block's parameters.
#[derive(Clone, Default)]
pub struct Arrival {
    pub state: State,
    pub arguments: Vec<Fact>,
}

fn join(a: &Rc<Fact>, b: &Rc<Fact>) -> Rc<Fact> {
    if Rc::ptr_eq(a, b) { Rc::clone(a) } else { Rc::new(a.join(b)) }
}

impl State {
    fn contents(&self, cell: &Cell) -> Rc<Fact> {
        let refined = cell.twin.and_then(|twin| self.refined.get(&twin));
        let values = refined.and_then(|it| it.values.meet(&cell.fact.values));
        match refined.zip(values) {
            Some((refined, values)) => {
                Rc::new(Fact { values, fault: refined.fault.or(cell.fact.fault) })
            }
            None => Rc::clone(&cell.fact),
        }
    }

    /// Parts a cell from its twin, and keeps what is known of both.
    pub fn untwinned(&self, cell: &Cell) -> Cell {
        Cell { fact: self.contents(cell), twin: None }
    }

    fn common_cells(
        &self,
        other: &Self,
        combine: impl Fn(&Rc<Fact>, &Rc<Fact>) -> Rc<Fact>,
    ) -> BTreeMap<Address, Cell> {
        let cells = self.cells.iter().filter_map(|(address, ours)| {
            let theirs = other.cells.get(address)?;
            let cell = match ours.twin.is_some() && ours.twin == theirs.twin {
                true => Cell { fact: combine(&ours.fact, &theirs.fact), twin: ours.twin },
                false => Cell {
                    fact: combine(&self.contents(ours), &other.contents(theirs)),
                    twin: None,
                },
            };
            Some((*address, cell))
        });
        cells.collect()
    }
}

impl Arrival {
    /// The differences are joined by the caller, which knows the bounds that they imply.
    pub fn join(&self, other: &Self, differences: Differences<Node>) -> Self {
        let (ours, theirs) = (&self.state, &other.state);
        let refined = ours
            .refined
            .iter()
            .filter_map(|(value, it)| Some((*value, join(it, theirs.refined.get(value)?))));
        Self {
            state: State {
                refined: refined.collect(),
                cells: ours.common_cells(theirs, join),
                differences,
            },
            arguments: pairwise(&self.arguments, &other.arguments, Fact::join),
        }
    }

    /// At the head of a loop, where `next` is a join with this one. A value from outside the loop
    /// never changes, so what is known of it stays.
    pub fn widen(&self, next: &Self, thresholds: &[i128], differences: Differences<Node>) -> Self {
        let widen = |a: &Fact, b: &Fact| a.widen(b, thresholds);
        let cells = self.state.common_cells(&next.state, |a, b| Rc::new(widen(a, b)));
        Self {
            state: State { refined: self.state.refined.clone(), cells, differences },
            arguments: pairwise(&self.arguments, &next.arguments, widen),
        }
    }

    /// Whether this one, at the head of a loop, holds for `back` too, differences aside.
    pub fn includes(&self, back: &Self) -> bool {
        let holds = |(address, ours): (&Address, &Cell)| {
            back.state.cells.get(address).is_some_and(|theirs| match ours.twin {
                Some(_) => ours.twin == theirs.twin && ours.fact.includes(&theirs.fact),
                None => ours.fact.includes(&back.state.contents(theirs)),
            })
        };
        all_include(&self.arguments, &back.arguments) && self.state.cells.iter().all(holds)
    }
}
