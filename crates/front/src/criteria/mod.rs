//! Criteria: each one turns the syntax of a function into goals, and names the probes that meet
//! them. Where a goal lies in the source, and how a probe is written in C, is decided elsewhere.

mod boundary;
mod branch;
mod call;
mod choice;
mod condition;
mod custom;
mod decision;
mod def_use;
#[cfg(test)]
mod example;
mod function;
mod idc;
mod loops;
mod mcc;
mod mcdc;
mod mcdc_unique;
mod reach;
mod statement;
mod vectors;
mod wm_abs;
mod wm_aor;
mod wm_cor;
mod wm_ror;

pub use choice::Criteria;
pub(crate) use vectors::{Needs, outcome_at};

use crate::syntax::{NodeId, Operation, Operator, Tree};

/// In the order in which they are listed.
const ALL: &[&dyn Criterion] = &[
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
    &idc::InputDomains,
    &def_use::DefUse,
    &custom::Custom,
    #[cfg(test)]
    &example::NegativeRemainder,
];

/// Ends a claim about conditions that cannot be evaluated ahead of their decision.
const SHORT_CIRCUIT: &str = " in short-circuit order";

pub(crate) trait Criterion {
    fn name(&self) -> &'static str;

    fn abbreviation(&self) -> Option<&'static str> {
        None
    }

    /// If so, the constant conditions that it leaves out are listed.
    fn looks_at_conditions(&self) -> bool {
        false
    }

    /// If so, each of its labels says what it asks of the conditions of its decision.
    fn has_vectors(&self) -> bool {
        false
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
    /// There are other ways to meet it, so it may be possible although these are not.
    pub is_cut_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Function,
    Expression(NodeId),
    Statement(NodeId),
    /// A `case` or `default`.
    SwitchLabel(NodeId),
    /// By its position among those of the tree.
    UserLabel(usize),
    /// From a definition, or from the caller, to the use of a variable.
    Flow {
        definition: Option<NodeId>,
        used: NodeId,
    },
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
    /// The statement of the target starts, and all else that the target asks for holds.
    Arrived,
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
    /// A variable is used, and this is its last definition. Without one, it is as it was passed.
    DefinedBy(Option<NodeId>),
    /// A function starts, and this C predicate, which must be defined and have no effect, holds.
    /// The tag names it within the function, since a test file may rename what the predicate names.
    Holds {
        tag: String,
        predicate: String,
    },
    /// The user's label in this position of the tree holds. The ordinal passes over classes.
    Written {
        ordinal: usize,
        at: usize,
    },
}

impl Probe {
    pub fn outcome(node: NodeId, value: bool) -> Self {
        Self { node, event: if value { Event::True } else { Event::False } }
    }
}

impl Goal {
    fn new(subject: Subject, claim: &str, node: NodeId, event: Event) -> Self {
        Self::of_probe(subject, claim.to_owned(), Probe { node, event })
    }

    fn of_probe(subject: Subject, claim: String, probe: Probe) -> Self {
        Self { subject, claim, met_by: vec![vec![probe]], is_cut_short: false }
    }

    /// That `node` is true, and that it is false.
    fn outcomes(node: NodeId, remark: &str) -> [Self; 2] {
        [true, false].map(|value| {
            let claim = format!("is {value}{remark}");
            Self::of_probe(Subject::Expression(node), claim, Probe::outcome(node, value))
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
        Self { subject: Subject::Expression(node), claim, met_by: Vec::new(), is_cut_short: true }
    }
}
