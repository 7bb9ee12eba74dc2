//! Criteria: each one turns the syntax of a function into goals, and names the probes that meet
//! them. Where a goal lies in the source, and how a probe is written in C, is decided elsewhere.

mod boundary;
mod branch;
mod call;
mod condition;
mod decision;
mod function;
mod loops;
mod mcc;
mod mcdc;
mod mcdc_unique;
mod statement;
mod vectors;
mod wm_abs;
mod wm_aor;
mod wm_cor;
mod wm_ror;

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::syntax::{NodeId, Operation, Operator, Tree};

/// In the order in which they are listed.
const ALL: [&dyn Criterion; 15] = [
    &function::Function,
    &call::Call,
    &statement::Statement,
    &branch::Branch,
    &decision::Decisions,
    &condition::Conditions,
    &mcc::Mcc,
    &mcdc::Masking,
    &mcdc_unique::UniqueCause,
    &boundary::Boundary,
    &loops::Loops,
    &wm_aor::Arithmetic,
    &wm_ror::Relational,
    &wm_cor::Logical,
    &wm_abs::Absolute,
];

/// Stands for all the criteria whose names start with it.
const WEAK_MUTATION: &str = "wm";

/// Ends a claim about conditions that cannot be evaluated ahead of their decision.
const SHORT_CIRCUIT: &str = " in short-circuit order";

pub(crate) trait Criterion {
    fn name(&self) -> &'static str;

    fn abbreviation(&self) -> Option<&'static str> {
        None
    }

    fn goals(&self, tree: &Tree) -> Vec<Goal>;
}

/// An objective that has yet to be given its place and text.
pub(crate) struct Goal {
    pub subject: Subject,
    /// What is asked of the subject, such as `is true`.
    pub claim: String,
    /// Any one of these sets meets it. Criteria that name the same probe share its label.
    pub met_by: Vec<Vec<Probe>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Function,
    Expression(NodeId),
    Statement(NodeId),
    /// A `case` or `default`.
    SwitchLabel(NodeId),
}

/// Something that may happen at a node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Probe {
    pub node: NodeId,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Event {
    /// A block starts.
    Entered,
    /// A tested expression has this outcome.
    True,
    False,
    /// The `switch` jumps to this label. Falling through to it does not count.
    Dispatched,
    /// A `switch` without `default` finds no `case`.
    Unmatched,
    /// A statement starts.
    Reached,
    /// A call starts, with the evaluation of its arguments.
    Called,
    /// These conditions of a decision have these values. Unless the decision is harmless, they are
    /// the first, or all, of one way through it.
    Values(vectors::Vector),
    /// This condition of a decision is evaluated, has this value, and is masked by no later one.
    Unmasked(NodeId, bool),
    /// This `&&` or `||` of a harmless decision is evaluated, with one operand true and one false.
    OperandsDiffer(NodeId),
    /// The left operand of an operation is the right one plus -1, 0 or 1.
    Apart(i8),
    /// This operator would give another value than that of the operation.
    Differs(Operator),
    /// The operand in this position has this sign.
    Negative(usize),
    Positive(usize),
    /// A loop ends before its first round.
    NoRound,
    /// A loop ends during or after its first round.
    OneRound,
    /// A loop starts its second round.
    SecondRound,
}

impl Probe {
    fn outcome(node: NodeId, value: bool) -> Self {
        Self { node, event: if value { Event::True } else { Event::False } }
    }
}

impl Goal {
    fn new(subject: Subject, claim: &str, node: NodeId, event: Event) -> Self {
        Self { subject, claim: claim.to_owned(), met_by: vec![vec![Probe { node, event }]] }
    }

    /// That `node` is true, and that it is false.
    fn outcomes(node: NodeId, remark: &str) -> [Self; 2] {
        [true, false].map(|value| Self {
            subject: Subject::Expression(node),
            claim: format!("is {value}{remark}"),
            met_by: vec![vec![Probe::outcome(node, value)]],
        })
    }

    /// That each of these operators, other than its own, would change the value of an operation.
    fn mutants(operation: &Operation, mutants: impl Iterator<Item = Operator>) -> Vec<Self> {
        let &Operation { node, operator, .. } = operation;
        let goals = mutants.filter(|mutant| *mutant != operator).map(|mutant| {
            let claim = format!("differs with {} for {}", mutant.sign(), operator.sign());
            Self::new(Subject::Expression(node), &claim, node, Event::Differs(mutant))
        });
        goals.collect()
    }

    /// Stands for goals that are too many to list. Nothing meets it, so it is never overlooked.
    fn beyond_limit(node: NodeId, claim: String) -> Self {
        Self { subject: Subject::Expression(node), claim, met_by: Vec::new() }
    }
}

/// A choice of criteria, written as `function,branch`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Criteria {
    chosen: [bool; ALL.len()],
}

impl Criteria {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static dyn Criterion> {
        ALL.into_iter()
            .zip(self.chosen)
            .filter_map(|(criterion, chosen)| chosen.then_some(criterion))
    }
}

impl Default for Criteria {
    fn default() -> Self {
        Self { chosen: ALL.map(|criterion| matches!(criterion.name(), "function" | "branch")) }
    }
}

impl FromStr for Criteria {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut chosen = [false; ALL.len()];
        for name in list.split(',').map(str::trim) {
            let named = ALL.map(|criterion| {
                let family = Some(WEAK_MUTATION).filter(|it| criterion.name().starts_with(it));
                let names = [Some(criterion.name()), criterion.abbreviation(), family];
                names.into_iter().flatten().any(|known| known.eq_ignore_ascii_case(name))
            });
            if !named.contains(&true) {
                let known = format!("{}, {WEAK_MUTATION}", ALL.map(Criterion::name).join(", "));
                return Err(Error::UnknownCriterion { name: name.to_owned(), known });
            }
            chosen = std::array::from_fn(|at| chosen[at] || named[at]);
        }
        Ok(Self { chosen })
    }
}

impl fmt::Display for Criteria {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.iter().map(Criterion::name).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_ignore_case_order_and_repeats() {
        assert_eq!("Branch, fc,branch".parse::<Criteria>().unwrap(), Criteria::default());
        assert_eq!(Criteria::default().to_string(), "function,branch");
        assert_eq!("FC".parse::<Criteria>().unwrap().to_string(), "function");
        let expanded = "WM,cc,DC".parse::<Criteria>().unwrap().to_string();
        assert_eq!(expanded, "decision,condition,wm-aor,wm-ror,wm-cor,wm-abs");
    }

    #[test]
    fn an_unknown_name_is_told_with_the_known_ones() {
        let error = "branch,twig".parse::<Criteria>().unwrap_err().to_string();
        assert_eq!(
            error,
            "unknown criterion `twig`; the criteria are function, call, statement, branch, decision, \
             condition, mcc, mcdc, mcdc-unique, boundary, loop, wm-aor, wm-ror, wm-cor, wm-abs, wm"
        );
    }
}
