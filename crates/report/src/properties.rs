//! The verdicts of `chaski check`, as text and as JSON.

use std::borrow::Cow;
use std::path::PathBuf;

use chaski_model::fault::FaultKind;
use chaski_model::findings::Stats;
use chaski_model::objective::Location;
use chaski_model::proof::{Method, Proof};
use chaski_model::record::{Runnable, Skipped};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::json::{self, FORMAT, OfUnit, Totals};
use crate::printable::printable;
use crate::proofs;
use crate::text::{explained, join, list, skipped};

pub struct Checked {
    pub units: Vec<CheckedUnit>,
    pub skipped: Vec<Skipped>,
}

pub struct CheckedUnit {
    pub source: PathBuf,
    pub properties: Vec<CheckedProperty>,
    pub reproducers: Option<Runnable>,
    pub stats: Stats,
}

pub struct CheckedProperty {
    pub kind: PropertyKind,
    pub function: String,
    pub location: Location,
    pub text: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PropertyKind {
    Ensures,
    /// That this fault does not happen.
    #[serde(untagged)]
    Absence(FaultKind),
}

pub enum Verdict {
    Proved(Proof),
    Refuted(Refutation),
    Unknown(String),
}

/// A test that has failed natively.
pub struct Refutation {
    pub test: String,
    pub reason: String,
    /// The arguments of its last call, by the names of the parameters.
    pub inputs: Vec<(String, Value)>,
    pub certain: bool,
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    properties: Vec<OfUnit<'a, Property<'a>>>,
    skipped: Vec<json::Skipped<'a>>,
    units: Vec<Unit<'a>>,
    stats: Totals,
}

#[derive(Serialize)]
struct Property<'a> {
    file: Cow<'a, str>,
    function: &'a str,
    line: u32,
    kind: PropertyKind,
    text: &'a str,
    verdict: &'static str,
    reason: &'a str,
    method: Option<Method>,
    assumptions: &'a [String],
    inputs: Map<String, Value>,
    test: Option<&'a str>,
    certain: Option<bool>,
}

#[derive(Serialize)]
struct Unit<'a> {
    file: Cow<'a, str>,
    faults_file: Option<Cow<'a, str>>,
    faults_command: Option<&'a str>,
}

impl Checked {
    pub fn is_all_proved(&self) -> bool {
        let is_proved = |it: &CheckedProperty| matches!(it.verdict, Verdict::Proved(_));
        self.skipped.is_empty() && self.units.iter().flat_map(|it| &it.properties).all(is_proved)
    }

    pub fn to_json(&self) -> String {
        let properties = self.units.iter().flat_map(|unit| {
            let properties = unit.properties.iter().map(CheckedProperty::to_json);
            properties.map(|item| OfUnit { item, unit: unit.source.to_string_lossy() })
        });
        let units = self.units.iter().map(|CheckedUnit { source, reproducers, .. }| Unit {
            file: source.to_string_lossy(),
            faults_file: reproducers.as_ref().map(|it| it.file.to_string_lossy()),
            faults_command: reproducers.as_ref().map(|it| it.command.as_str()),
        });
        json::safe_to_print(&Document {
            format: FORMAT,
            properties: properties.collect(),
            skipped: self.skipped.iter().map(Into::into).collect(),
            units: units.collect(),
            stats: self.units.iter().map(|unit| unit.stats).collect(),
        })
    }

    /// What needs attention comes last, where a terminal still shows it.
    pub fn to_text(&self) -> String {
        let section = |heading: &str| {
            let all = self.units.iter().flat_map(|unit| &unit.properties);
            let chosen = all.filter(|it| it.verdict.name().eq_ignore_ascii_case(heading));
            list(heading, chosen.map(CheckedProperty::to_text), usize::MAX)
        };
        let commands = self.units.iter().flat_map(|unit| &unit.reproducers).map(|it| {
            explained(&format!("To run the reproducers in {}:", it.file.display()), &it.command)
        });
        join([
            section("Proved"),
            section("Unknown"),
            section("Refuted"),
            skipped(&self.skipped),
            Vec::from_iter(commands).join("\n"),
            Vec::from_iter(self.units.iter().map(CheckedUnit::headline)).join("\n"),
        ])
    }
}

impl CheckedUnit {
    fn headline(&self) -> String {
        let counts = ["proved", "refuted", "unknown"].map(|name| {
            let count = self.properties.iter().filter(|it| it.verdict.name() == name).count();
            format!("{count} {name}")
        });
        printable(format_args!("{}: {}", self.source.display(), counts.join(", ")))
    }
}

impl CheckedProperty {
    fn to_json(&self) -> Property<'_> {
        let (reason, proof, refutation) = match &self.verdict {
            Verdict::Proved(proof) => (&proof.reason, Some(proof), None),
            Verdict::Refuted(refutation) => (&refutation.reason, None, Some(refutation)),
            Verdict::Unknown(reason) => (reason, None, None),
        };
        Property {
            file: self.location.file.to_string_lossy(),
            function: &self.function,
            line: self.location.line,
            kind: self.kind,
            text: &self.text,
            verdict: self.verdict.name(),
            reason,
            method: proof.map(|proof| proof.method),
            assumptions: proof.map_or(&[], |proof| &proof.assumptions),
            inputs: refutation.iter().flat_map(|it| it.inputs.clone()).collect(),
            test: refutation.map(|it| it.test.as_str()),
            certain: refutation.map(|it| it.certain),
        }
    }

    fn to_text(&self) -> String {
        let Self { kind, function, location: Location { file, line, .. }, text, verdict } = self;
        let explanation = match verdict {
            Verdict::Proved(proof) => proofs::explanation(proof),
            Verdict::Refuted(Refutation { test, reason, inputs, certain }) => {
                let inputs = inputs.iter().map(|(name, value)| format!("\n{name} = {value}"));
                let doubt = if *certain { "" } else { ", if real callers can give such inputs" };
                format!("{test}: {reason}{doubt}{}", String::from_iter(inputs))
            }
            Verdict::Unknown(reason) => reason.clone(),
        };
        let lead = if *kind == PropertyKind::Ensures { "ensures " } else { "" };
        explained(&format!("{}:{line}: in {function}: {lead}{text}", file.display()), &explanation)
    }
}

impl Verdict {
    fn name(&self) -> &'static str {
        match self {
            Self::Proved(_) => "proved",
            Self::Refuted(_) => "refuted",
            Self::Unknown(_) => "unknown",
        }
    }
}
