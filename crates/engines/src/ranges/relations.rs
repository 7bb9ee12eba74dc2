//! Bounds on the difference of two values, which ranges alone cannot hold: `i <= n`.

use chaski_ir::{BlockId, Edge, Kind, Ty, Value};
use chaski_model::scalar::Operator;
use chaski_solve::domain::{Differences, Values};

use super::fixpoint::Run;
use super::state::{Arrival, State};
use crate::flow::Definition;

const MAX_DIFFERENCES: usize = 48;

/// A value of at most 64 bits as a whole number: read as signed, or not.
pub type Node = (Value, bool);

fn range(values: &Values, is_signed: bool) -> (i128, i128) {
    let (low, high) = values.unsigned();
    if is_signed { values.signed() } else { (low as i128, high as i128) }
}

impl Run<'_, '_> {
    /// A value as another one plus a constant, with no wrap-around in between.
    fn linear(&self, state: &State, (value, is_signed): Node) -> Option<(Node, i128)> {
        let value = self.original(value);
        self.body
            .block_of(value)
            .filter(|_| matches!(self.body.function.ty(value), Ty::Int(2..=64)))?;
        let width = self.body.width(value);
        let inner = match self.body.kind(value) {
            Some(&Kind::Compute { operator: Operator::SignExtend, a, .. }) if is_signed => {
                self.linear(state, (a, true))
            }
            Some(&Kind::Compute { operator: Operator::Resize, a, .. })
                if self.body.width(a) < width =>
            {
                self.linear(state, (a, false))
            }
            Some(
                &(Kind::Compute { operator: operator @ (Operator::Add | Operator::Sub), a, b }
                | Kind::Checked { operator: operator @ (Operator::Add | Operator::Sub), a, b }),
            ) => self.body.number(b).and_then(|number| {
                let step = if operator == Operator::Add { number } else { -number };
                let (low, high) = range(&self.get(state, a).values, is_signed);
                let (least, most) = range(&Values::any(width), is_signed);
                let (node, offset) = self
                    .linear(state, (a, is_signed))
                    .filter(|_| least <= low + step && high + step <= most)?;
                Some((node, offset + step))
            }),
            _ => None,
        };
        Some(inner.unwrap_or(((value, is_signed), 0)))
    }

    /// The most that `a - b` can be, by relations alone.
    fn difference(&self, state: &State, a: Value, b: Value, is_signed: bool) -> Option<i128> {
        let ((x, p), (y, q)) =
            (self.linear(state, (a, is_signed))?, self.linear(state, (b, is_signed))?);
        // What is never negative is the same number both ways.
        let readings = |node: Node| {
            let is_either = self.get(state, node.0).values.signed().0 >= 0;
            [Some(node), is_either.then_some((node.0, !node.1))].into_iter().flatten()
        };
        let bounds = readings(x)
            .flat_map(|x| readings(y).filter_map(move |y| state.differences.bound(x, y)));
        Some(bounds.min()? + p - q)
    }

    /// The result of an operation, by the sets of its operands and by how they are related.
    pub fn compute(
        &self,
        state: &State,
        operator: Operator,
        to: u8,
        (a, x): (Value, &super::Fact),
        (b, y): (Value, &super::Fact),
    ) -> Values {
        use Operator::*;
        if self.may_give_anything(operator, to, &x.values, &y.values) {
            return Values::any(to);
        }
        let values = Values::apply(operator, to, &x.values, &y.values);
        let is_varying = |value| self.body.block_of(value).is_some();
        if values.as_constant().is_some()
            || operator.is_unary()
            || !(is_varying(a) && is_varying(b))
        {
            return values;
        }
        let bounds = |is_signed| {
            (
                self.difference(state, b, a, is_signed).map(|it| -it),
                self.difference(state, a, b, is_signed),
            )
        };
        let verdict = |always: bool, never: bool| {
            (always || never).then(|| Values::exactly(always.into(), 1))
        };
        let related = match operator {
            SignedLess | SignedLessOrEqual | UnsignedLess | UnsignedLessOrEqual => {
                let (least, most) = bounds(matches!(operator, SignedLess | SignedLessOrEqual));
                let limit = -i128::from(matches!(operator, SignedLess | UnsignedLess));
                verdict(most.is_some_and(|it| it <= limit), least.is_some_and(|it| it > limit))
            }
            Equal | NotEqual => [true, false].into_iter().map(bounds).find_map(|(least, most)| {
                let (are_equal, differ) = (
                    (least, most) == (Some(0), Some(0)),
                    least > Some(0) || most.is_some_and(|it| it < 0),
                );
                if operator == Equal {
                    verdict(are_equal, differ)
                } else {
                    verdict(differ, are_equal)
                }
            }),
            Sub if to <= 64 && !state.differences.is_empty() => {
                [true, false].into_iter().find_map(|is_signed| {
                    let (least, most) = Some(bounds(is_signed)).filter(|it| *it != (None, None))?;
                    let (left, right) = (range(&x.values, is_signed), range(&y.values, is_signed));
                    let low = least.map_or(left.0 - right.1, |it| it.max(left.0 - right.1));
                    let high = most.map_or(left.1 - right.0, |it| it.min(left.1 - right.0));
                    (low <= high).then(|| Values::from_integers(low, high, to))
                })
            }
            _ => None,
        };
        related.and_then(|related| related.meet(&values)).unwrap_or(values)
    }

    /// Notes the outcome of a comparison, and tells whether it is possible.
    pub fn relate(
        &self,
        state: &mut State,
        operator: Operator,
        holds: bool,
        a: Value,
        b: Value,
    ) -> bool {
        use Operator::*;
        let mut at_most = |a, b, is_signed, limit: i128| {
            let nodes = self.linear(state, (a, is_signed)).zip(self.linear(state, (b, is_signed)));
            nodes.is_none_or(|((x, p), (y, q))| {
                state.differences.len() >= MAX_DIFFERENCES
                    || state.differences.add(x, y, limit - p + q)
            })
        };
        match (operator, holds) {
            (SignedLess | UnsignedLess, true) => at_most(a, b, operator == SignedLess, -1),
            (SignedLess | UnsignedLess, false) => at_most(b, a, operator == SignedLess, 0),
            (SignedLessOrEqual | UnsignedLessOrEqual, true) => {
                at_most(a, b, operator == SignedLessOrEqual, 0)
            }
            (SignedLessOrEqual | UnsignedLessOrEqual, false) => {
                at_most(b, a, operator == SignedLessOrEqual, -1)
            }
            (Equal, true) | (NotEqual, false) => {
                [true, false].into_iter().all(|it| at_most(a, b, it, 0) && at_most(b, a, it, 0))
            }
            _ => true,
        }
    }

    /// The relations that hold at the target of an edge, its parameters' among them.
    pub fn carry_differences(&self, state: &State, edge: &Edge) -> Differences<Node> {
        if state.differences.is_empty() {
            return Differences::default();
        }
        let mut bound = Vec::new();
        for (parameter, argument) in
            self.body.function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
        {
            for is_signed in [true, false] {
                bound.extend(
                    self.linear(state, (*argument, is_signed))
                        .map(|(node, offset)| (node, (*parameter, is_signed), offset)),
                );
            }
        }
        let heirs = |node: Node| {
            let own = self.body.is_defined_before(node.0, edge.target).then_some((node, 0));
            bound.iter().filter(move |it| it.0 == node).map(|it| (it.1, it.2)).chain(own)
        };
        let carried = state.differences.iter().flat_map(|(x, y, most)| {
            heirs(x).flat_map(move |(x, p)| heirs(y).map(move |(y, q)| (x, y, most + p - q)))
        });
        carried.take(MAX_DIFFERENCES).collect()
    }

    /// The most that `x - y` can be on arriving at a block, by their ranges.
    pub fn implied_difference(
        &self,
        block: BlockId,
        arrival: &Arrival,
        x: Node,
        y: Node,
    ) -> Option<i128> {
        let range = |(value, is_signed): Node| match self.body.definitions[value] {
            Definition::Parameter((own, position)) if own == block => {
                range(&arrival.arguments[position].values, is_signed)
            }
            _ => range(&self.get(&arrival.state, value).values, is_signed),
        };
        let most = range(x).1 - range(y).0;
        // A wide bound would only take the place of a useful one.
        (most <= 1).then_some(most)
    }
}
