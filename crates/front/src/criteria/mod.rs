//! Criteria: each one turns the syntax of a function into goals, and names the probes that meet
//! them. Where a goal lies in the source, and how a probe is written in C, is decided elsewhere.

mod branch;
mod function;

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::syntax::{NodeId, Tree};

/// In the order in which they are listed.
const ALL: [&dyn Criterion; 2] = [&function::Function, &branch::Branch];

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
    /// A `case` or `default`.
    SwitchLabel(NodeId),
}

/// Something that may happen at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Probe {
    pub node: NodeId,
    pub event: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
}

impl Goal {
    fn new(subject: Subject, claim: &str, node: NodeId, event: Event) -> Self {
        Self { subject, claim: claim.to_owned(), met_by: vec![vec![Probe { node, event }]] }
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
            let position = ALL.iter().position(|criterion| {
                let mut names = criterion.abbreviation().into_iter().chain([criterion.name()]);
                names.any(|known| known.eq_ignore_ascii_case(name))
            });
            chosen[position.ok_or_else(|| Error::UnknownCriterion {
                name: name.to_owned(),
                known: ALL.map(Criterion::name).join(", "),
            })?] = true;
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
    }

    #[test]
    fn an_unknown_name_is_told_with_the_known_ones() {
        let error = "branch,twig".parse::<Criteria>().unwrap_err().to_string();
        assert_eq!(error, "unknown criterion `twig`; the criteria are function, branch");
    }
}
