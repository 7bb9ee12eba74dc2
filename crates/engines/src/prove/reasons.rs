//! Puts a proof into words that a person can check against the source.

use std::collections::{BTreeMap, BTreeSet};

use chaski_ir::{BlockId, FuncId, Kind, Position, mangling};
use chaski_model::fault::Fault;
use chaski_model::objective::{LabelId, Location, ObjectiveId};
use chaski_model::proof::{Method, Proof};
use chaski_model::types::NamedConstant;
use chaski_model::unit::Unit;

use super::Prover;
use crate::encode::{Link, Origin};
use crate::ranges::{Analysis, Compared, Event, FaultSite, Mode, Obstacle, ObstacleKind};

/// For each label that stands for the outcome of a test, an objective that says which.
pub struct Wording(BTreeMap<LabelId, ObjectiveId>);

/// The outcome of a test, in the user's words.
struct Outcome<'a> {
    label: LabelId,
    subject: &'a str,
    /// Such as "is true".
    claim: &'a str,
}

const CLAIMS: [&str; 4] = ["is true", "is false", "is taken", "matches no case"];

impl Wording {
    pub fn new(unit: &Unit) -> Self {
        let single = unit.objectives.iter_enumerated().rev().filter_map(|(id, objective)| {
            match objective.labels()[..] {
                [label] => claim(&objective.text, &objective.subject).map(|_| (label, id)),
                _ => None,
            }
        });
        Self(single.collect())
    }
}

fn claim(text: &str, subject: &str) -> Option<&'static str> {
    let rest = text.strip_prefix(subject)?.trim_start();
    CLAIMS.into_iter().find(|claim| {
        rest.strip_prefix(claim).is_some_and(|it| it.is_empty() || it.starts_with(" in "))
    })
}

/// The side of a comparison that is not its constant.
fn varying_side<'a>(subject: &'a str, constants: &[NamedConstant]) -> Option<&'a str> {
    let is_constant = |side: &str| {
        let is_literal =
            side.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit() || c == '\'');
        is_literal && side.chars().skip(1).all(|c| c.is_alphanumeric() || "'\\".contains(c))
            || constants.iter().any(|it| it.name == side)
    };
    let splits = [" < ", " <= ", " > ", " >= ", " == ", " != "]
        .into_iter()
        .flat_map(|sign| subject.match_indices(sign));
    let &[(at, sign)] = &Vec::from_iter(splits)[..] else { return None };
    let is_whole = |side: &&str| {
        side.matches('(').count() == side.matches(')').count()
            && !side.contains(['?', '='])
            && !side.contains("&&")
            && !side.contains("||")
    };
    let (left, right) = (
        Some(&subject[..at]).filter(is_whole)?,
        Some(&subject[at + sign.len()..]).filter(is_whole)?,
    );
    match (is_constant(left), is_constant(right)) {
        (false, true) => Some(left),
        (true, false) => Some(right),
        _ => None,
    }
}

fn range(
    subject: &str,
    constants: &[NamedConstant],
    Compared { low, high, limits }: Compared,
) -> Option<String> {
    let side = varying_side(subject, constants)?;
    Some(match (low == limits.0 && low != 0, high == limits.1) {
        _ if low == high => format!("`{side}` is always {low}"),
        (true, true) => return None,
        (true, false) => format!("`{side}` is at most {high}"),
        (false, true) => format!("`{side}` is at least {low}"),
        (false, false) => format!("`{side}` is between {low} and {high}"),
    })
}

fn line(position: Option<Position>) -> u32 {
    position.map_or(0, |position| position.line)
}

impl Prover<'_> {
    pub(super) fn location(&self, position: Option<Position>) -> Location {
        let file = position.map_or(&self.world.unit.source, |it| &self.world.module.files[it.file]);
        Location { file: file.clone(), line: line(position), column: 0 }
    }

    /// Gives nothing if the proof needs some fault not to happen, and cannot name it.
    pub(super) fn proof(
        &self,
        mode: Mode,
        (function, event): (FuncId, Event),
        mut reason: String,
        method: Method,
        fault: Option<FaultSite>,
    ) -> Option<Proof> {
        let mut behind_fault = None;
        if mode.no_faults && matches!(event, Event::Label(_)) {
            let FaultSite { kind, position } = fault?;
            reason += &format!(", unless there is {} on line {}", kind.describe(), line(position));
            behind_fault = Some(Fault { kind, location: self.location(position) });
        }
        let assumptions =
            if mode.preconditions { self.preconditions_for(function) } else { Vec::new() };
        Some(Proof { reason, method, behind_fault, assumptions })
    }

    /// Those of the functions that lead to this one, or all if a call can leave state behind.
    fn preconditions_for(&self, function: FuncId) -> Vec<String> {
        let mut ancestors = BTreeSet::from([function]);
        let mut pending = vec![function];
        while let Some(id) = pending.pop() {
            pending.extend(self.world.callers[id].iter().filter(|it| ancestors.insert(**it)));
        }
        let has_state = self.world.storage.iter().any(|it| *it == crate::flow::Storage::Private);
        let declared =
            BTreeSet::from_iter(ancestors.iter().filter_map(|it| self.world.declarations.get(it)));
        let all = self.world.unit.caveats.preconditions.iter();
        all.filter(|it| has_state || it.function.is_none_or(|it| declared.contains(&it)))
            .map(|it| it.text.clone())
            .collect()
    }

    /// One that cuts off code in a caller of this function, or in a caller of that.
    pub(super) fn fault_before_calls(
        &self,
        analysis: &Analysis,
        function: FuncId,
    ) -> Option<FaultSite> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![function]);
        while let Some(id) = pending.pop() {
            match &analysis.functions[id] {
                None => {
                    pending.extend(self.world.callers[id].iter().filter(|it| seen.insert(**it)))
                }
                Some(facts) => {
                    return self
                        .labels_in(id)
                        .iter()
                        .find_map(|label| facts.obstacles.get(label)?.fault);
                }
            }
        }
        None
    }

    fn outcome(&self, label: LabelId) -> Option<Outcome<'_>> {
        let objective = &self.world.unit.objectives[*self.wording.0.get(&label)?];
        Some(Outcome {
            label,
            subject: &objective.subject,
            claim: claim(&objective.text, &objective.subject)?,
        })
    }

    /// That of the test which leads to a block, if a probe there tells it.
    fn outcome_at(&self, function: FuncId, block: BlockId) -> Option<Outcome<'_>> {
        let body = self.world.body(function);
        (body.dominators.predecessors(block).len() == 1).then_some(())?;
        let labels =
            body.function.blocks[block].instructions.iter().map_while(|it| match it.kind {
                Kind::Label { label, predicate: None } => Some(label),
                _ => None,
            });
        labels.into_iter().find_map(|label| self.outcome(label))
    }

    fn line_of_test(&self, function: FuncId, block: BlockId) -> u32 {
        line(self.world.body(function).function.blocks[block].position)
    }

    pub(super) fn explain_obstacle(
        &self,
        function: FuncId,
        event: Event,
        obstacle: Option<Obstacle>,
    ) -> String {
        let name = mangling::readable(&self.world.module.functions[function].name);
        let Some(obstacle) = obstacle else {
            return "the ranges of the values here rule it out".into();
        };
        let never = |outcome: &Outcome, place: &str, compared: Option<Compared>| {
            let fact = match outcome.claim {
                "is true" => "is always false",
                "is false" => "is always true",
                "is taken" => "is never taken",
                _ => "always matches a case",
            };
            let why = compared
                .and_then(|it| {
                    range(
                        outcome.subject,
                        &self.world.unit.functions[self.world.unit.labels[outcome.label].function]
                            .constants,
                        it,
                    )
                })
                .map(|it| format!(": {it}"));
            format!("`{}` {fact} {place}{}", outcome.subject, why.unwrap_or_default())
        };
        let reason = match obstacle.kind {
            ObstacleKind::Edge { from, to, compared } => {
                match (self.outcome_at(function, to), self.line_of_test(function, from)) {
                    (Some(outcome), _) if Event::Label(outcome.label) == event => {
                        never(&outcome, "here", compared)
                    }
                    (Some(outcome), line) => never(&outcome, &format!("on line {line}"), compared),
                    (None, line) => format!("the test on line {line} never leads here"),
                }
            }
            ObstacleKind::Predicate(compared) => {
                match event.label().and_then(|label| self.outcome(label)) {
                    Some(outcome) => never(&outcome, "here", compared),
                    None => "no values that get here give that".into(),
                }
            }
            ObstacleKind::NoReturn(callee, position) => {
                format!(
                    "`{}` never returns on line {}",
                    mangling::readable(&self.world.module.functions[callee].name),
                    line(position)
                )
            }
            ObstacleKind::Fault => "no run gets this far".into(),
            ObstacleKind::Precondition => "a precondition fails on the way here".into(),
            ObstacleKind::Uncalled => return format!("no run of an entry point calls `{name}`"),
        };
        match self.world.roots.contains_key(&function) {
            true => reason,
            false => format!("{reason}, in all the calls of `{name}`"),
        }
    }

    /// `links` refute a goal. Unless they are a core, few of them may matter.
    pub(super) fn explain_links(
        &self,
        links: &[Link],
        is_core: bool,
        has_predicate: bool,
    ) -> String {
        let mut parts: Vec<String> = Vec::new();
        for link in links.iter().filter(|it| is_core || matches!(it.origin, Origin::Edge { .. })) {
            let part = match link.origin {
                Origin::Edge { function, .. } | Origin::Ways { function, .. }
                    if self.world.is_scaffolding(function) =>
                {
                    "the precondition".into()
                }
                Origin::Edge { function, from, to } => {
                    match (self.outcome_at(function, to), self.line_of_test(function, from)) {
                        (Some(Outcome { subject, claim, .. }), line) => {
                            format!("that `{subject}` {claim} on line {line}")
                        }
                        (None, line) => format!("the outcome of the test on line {line}"),
                    }
                }
                Origin::Ways { function, first, last } => {
                    match [first, last].map(|it| self.line_of_test(function, it)) {
                        [first, last] if last <= first => {
                            format!("the outcome of the decision on line {first}")
                        }
                        [first, last] => {
                            format!("the outcomes of the tests on lines {first} to {last}")
                        }
                    }
                }
                Origin::Invariant { function, head } => format!(
                    "the invariant of the loop on line {}",
                    self.line_of_test(function, head)
                ),
                Origin::Range => "the ranges of the variables".into(),
                Origin::Check => continue,
            };
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        let last = parts[parts.len().saturating_sub(2)..].join("; ");
        match (&parts[..], is_core, has_predicate) {
            ([], true, _) => "no values make it so".into(),
            ([], false, _) => "no run gets here with such values".into(),
            (_, true, true) => format!("it contradicts {}", parts.join(", with ")),
            ([_], false, false) => format!("no way of getting here allows {last}"),
            ([_], true, false) => format!("no values allow {last}"),
            (_, true, false) => format!("these contradict each other: {}", parts.join("; ")),
            (_, false, _) => {
                format!("no values meet all the conditions on the way, which end in: {last}")
            }
        }
    }
}
