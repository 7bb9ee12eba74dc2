//! Results as plain data that stands without its unit: what is stored, and what is reported.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::evidence::{Part, Replay};
use crate::fault::FaultKind;
use crate::findings::{Findings, FoundFault, Guess, Stats};
use crate::insight::Insight;
use crate::objective::{
    Cause, ConstantCondition, LabelId, Location, Objective, ObjectiveId, Status,
};
use crate::outline::Outline;
use crate::proof::Proof;
use crate::test::Test;
use crate::unit::Unit;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    pub units: Vec<UnitRecord>,
    pub skipped: Vec<Skipped>,
}

/// A source that could not be worked on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// As [`Provenance::key`].
    pub key: PathBuf,
    pub source: PathBuf,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnitRecord {
    pub provenance: Provenance,
    /// There is none if the unit has only been interpreted.
    pub suite: Option<Suite>,
    pub objectives: Vec<ObjectiveRecord>,
    pub tests: Vec<TestRecord>,
    pub faults: Vec<FaultRecord>,
    pub guesses: Vec<Guess>,
    /// Why tests were dropped after their native run disagreed with the interpreter.
    pub dropped: Vec<String>,
    pub constant_conditions: Vec<ConstantCondition>,
    /// Of the code that all this holds for.
    pub outline: Outline,
    /// They may be about more objectives than the last run asked for.
    pub replays: Vec<Replay>,
    /// What its proofs hold for, if it has any. Its tests may be for other flags.
    pub premises: Option<Premises>,
    /// Of the last search, unless the code has been edited since.
    pub insight: Insight,
    /// A sentence for each justification that is stale or needless. They are not stored.
    pub lapsed: Vec<String>,
    pub stats: Stats,
}

/// All that a proof depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Premises {
    /// Of the preprocessed text, the flags and the preconditions.
    pub fingerprint: String,
    pub flags: Vec<String>,
    pub entries: Vec<String>,
    /// A hash of the code of each linked file.
    pub linked: Vec<String>,
}

/// The code, flags and tools that results hold for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Provenance {
    /// The way from the output folder to the source. It names the unit however the user spells its
    /// path, and still does when the whole project moves.
    pub key: PathBuf,
    /// The path as the user gave it.
    pub source: PathBuf,
    /// Of the preprocessed text and the flags.
    pub fingerprint: String,
    pub flags: Vec<OsString>,
    pub linked: Vec<PathBuf>,
    /// Each tool's name and version.
    pub tools: Vec<(String, String)>,
}

/// Where a unit's tests were written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// Within the output folder; empty unless another unit has the same name.
    pub subfolder: PathBuf,
    pub tests: Runnable,
    pub faults: Option<Runnable>,
}

/// A C file and the shell command that builds and runs it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Runnable {
    pub file: PathBuf,
    pub command: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObjectiveRecord {
    pub id: String,
    pub criterion: String,
    pub function: String,
    pub location: Location,
    pub text: String,
    pub outcome: Outcome,
    /// It is covered in spite of this.
    #[serde(skip)]
    pub overturned: Option<Proof>,
    /// The interpreter met it while running `main`. No native run confirms that.
    pub interpreted: bool,
    /// Only an unknown objective has one. It comes from the user's file, and is not stored.
    #[serde(skip)]
    pub justification: Option<Justification>,
    pub parts: Vec<Part>,
    /// It is met once all the parts of any one of these sets have fired.
    pub ways: Vec<Vec<u32>>,
}

/// A person's word that an objective needs no test. It is no proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Justification {
    pub reason: String,
    pub author: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Covered {
        tests: Vec<String>,
        on_fault_path: bool,
    },
    /// Only manifests serialise outcomes, and they hold no proofs.
    #[serde(skip)]
    Uncoverable(Proof),
    Unknown {
        cause: Cause,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestRecord {
    pub name: String,
    /// The one that it calls last.
    pub function: String,
    pub origin: TestOrigin,
    pub white_box: bool,
    /// It shows a fault, and so is meant to fail.
    pub reproducer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestOrigin {
    Generated,
    Replayed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultRecord {
    pub kind: FaultKind,
    pub location: Location,
    /// The entry point that leads to it.
    pub function: String,
    pub certain: bool,
    /// The reproducer. There is none for a fault that the sanitizers cannot see.
    pub test: Option<String>,
    /// The line as it was then, since the file may have changed by the time of a report.
    pub source_line: Option<Vec<u8>>,
}

impl UnitRecord {
    /// `source_line` fetches the line that a fault is on.
    pub fn new(
        provenance: Provenance,
        unit: &Unit,
        findings: &Findings,
        replays: Vec<Replay>,
        source_line: impl Fn(&Location) -> Option<Vec<u8>>,
    ) -> Self {
        assert_eq!(unit.objectives.len(), findings.statuses.len(), "one status for each objective");
        let objective = |(id, objective): (ObjectiveId, _)| {
            let mut record = ObjectiveRecord::new(unit, objective, (&findings.statuses[id]).into());
            for (part, test) in record.parts.iter_mut().zip(&findings.witnesses[id]) {
                part.generated = test.map(|test| findings.tests[test].0.clone());
            }
            record
        };
        let fault = |found: &FoundFault| FaultRecord {
            kind: found.fault.kind,
            location: found.fault.location.clone(),
            function: unit.functions[found.function].name.clone(),
            certain: found.certain,
            test: found.test.clone(),
            source_line: source_line(&found.fault.location),
        };
        let mut record = Self {
            provenance,
            suite: None,
            objectives: unit.objectives.iter_enumerated().map(objective).collect(),
            tests: findings.tests.iter().map(|(name, test)| generated(unit, name, test)).collect(),
            faults: findings.faults.iter().map(fault).collect(),
            guesses: findings.guesses.clone(),
            dropped: findings.dropped.clone(),
            constant_conditions: unit.constant_conditions.clone(),
            outline: unit.outline.clone(),
            replays,
            premises: None,
            insight: findings.insight.clone(),
            lapsed: Vec::new(),
            stats: findings.stats,
        };
        record.settle();
        record
    }
}

fn generated(unit: &Unit, name: &str, test: &Test) -> TestRecord {
    let function = test.case.calls.last().map(|call| unit.functions[call.function].name.clone());
    TestRecord {
        name: name.to_owned(),
        function: function.unwrap_or_default(),
        origin: TestOrigin::Generated,
        white_box: test.white_box,
        reproducer: test.fault().is_some(),
    }
}

impl ObjectiveRecord {
    /// Whether it is unknown, and not justified either.
    pub fn is_open(&self) -> bool {
        matches!(self.outcome, Outcome::Unknown { .. }) && self.justification.is_none()
    }

    pub fn new(unit: &Unit, objective: &Objective, outcome: Outcome) -> Self {
        let labels = objective.labels();
        let place = |label| labels.iter().position(|it| it == label).unwrap_or_default() as u32;
        let part = |label: &LabelId| Part {
            vector: if objective.shows_vectors {
                unit.labels[*label].vector.clone()
            } else {
                String::new()
            },
            outcome: unit.labels[*label].outcome.filter(|_| objective.shows_vectors),
            ..Part::default()
        };
        Self {
            id: objective.id.clone(),
            criterion: objective.criterion.clone(),
            function: unit.functions[objective.function].name.clone(),
            location: objective.location.clone(),
            text: objective.text.clone(),
            outcome,
            overturned: None,
            interpreted: false,
            justification: None,
            parts: labels.iter().map(part).collect(),
            ways: objective.met_by.iter().map(|set| set.iter().map(place).collect()).collect(),
        }
    }
}

impl From<&Status> for Outcome {
    fn from(status: &Status) -> Self {
        match status.clone() {
            Status::Covered => Self::Covered { tests: Vec::new(), on_fault_path: false },
            Status::Uncoverable(proof) => Self::Uncoverable(proof),
            Status::Unknown { cause, reason } => Self::Unknown { cause, reason },
        }
    }
}
