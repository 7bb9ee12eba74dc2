//! The JSON result. Scripts rely on it: fields may be added, but none may change or go.

mod explorations;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use chaski_model::diagnosis::Blocker;
use chaski_model::evidence::Part;
use chaski_model::fault::FaultKind;
use chaski_model::findings::Stats;
use chaski_model::objective::{Cause, ConstantCondition};
use chaski_model::record::{
    self, FaultRecord, Justification, ObjectiveRecord, Outcome, Premises, Results, TestOrigin,
    TestRecord, UnitRecord,
};
use serde::Serialize;

use self::explorations::{Exploration, explorations};
use crate::independence;
use crate::printable::steers_terminal;
use crate::proofs::{ProofJson, warnings};
use crate::tally::{Tally, share};

pub(crate) const FORMAT: u32 = 1;

/// One document, with a final line break.
pub fn json(results: &Results) -> String {
    safe_to_print(&Document::new(results))
}

/// [`json`], with what a run has found changed since the tests were written.
pub fn json_with_changes(results: &Results, changes: &[impl Serialize]) -> String {
    #[derive(Serialize)]
    struct Whole<'a, Change> {
        #[serde(flatten)]
        document: Document<'a>,
        changes: &'a [Change],
    }
    safe_to_print(&Whole { document: Document::new(results), changes })
}

pub(crate) fn safe_to_print(document: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(document)
        .expect("every map in the document has strings for keys");
    if text.is_ascii() && !text.contains('\u{7f}') {
        return text + "\n";
    }
    // JSON lets the controls from U+007F on through unescaped. They can only be inside strings.
    let mut safe = String::with_capacity(text.len() + 1);
    for character in text.chars().chain(['\n']) {
        match character {
            '\u{7f}'.. if steers_terminal(character) => {
                safe += &format!("\\u{:04x}", u32::from(character));
            }
            _ => safe.push(character),
        }
    }
    safe
}

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    objectives: Vec<OfUnit<'a, Objective<'a>>>,
    constant_conditions: Vec<OfUnit<'a, Constant<'a>>>,
    coverage: Coverage<'a>,
    tests: Vec<OfUnit<'a, Test<'a>>>,
    faults: Vec<OfUnit<'a, Fault<'a>>>,
    guesses: Vec<OfUnit<'a, Guess<'a>>>,
    dropped: Vec<OfUnit<'a, Dropped<'a>>>,
    skipped: Vec<Skipped<'a>>,
    warnings: Vec<String>,
    units: Vec<Unit<'a>>,
    stats: Totals,
    blockers: Vec<OfUnit<'a, Blocker>>,
    explorations: Vec<OfUnit<'a, Exploration<'a>>>,
}

/// Two units may use the same name for a test, or measure the same header.
#[derive(Serialize)]
pub(crate) struct OfUnit<'a, T> {
    #[serde(flatten)]
    pub item: T,
    pub unit: Cow<'a, str>,
}

#[derive(Serialize)]
struct Objective<'a> {
    id: &'a str,
    criterion: &'a str,
    file: Cow<'a, str>,
    function: &'a str,
    line: u32,
    column: u32,
    text: &'a str,
    #[serde(flatten)]
    status: Status<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    overturned_proof: Option<ProofJson<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pair: Vec<Vector<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<&'a str>,
}

#[derive(Serialize)]
struct Vector<'a> {
    vector: &'a str,
    test: Option<&'a String>,
}

#[derive(Serialize)]
struct Constant<'a> {
    file: Cow<'a, str>,
    function: &'a str,
    line: u32,
    column: u32,
    text: &'a str,
    value: bool,
}

#[derive(Serialize)]
struct Coverage<'a> {
    all: Shares,
    criteria: BTreeMap<&'a str, Shares>,
}

#[derive(Serialize)]
struct Shares {
    #[serde(flatten)]
    tally: Tally,
    percent_of_all: f64,
    percent_of_coverable: f64,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Status<'a> {
    Covered { tests: &'a [String], on_fault_path: bool },
    Uncoverable(ProofJson<'a>),
    Justified(&'a Justification),
    Unknown { cause: Cause, reason: &'a str, interpreted: bool },
}

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    function: &'a str,
    origin: TestOrigin,
    white_box: bool,
    reproducer: bool,
}

#[derive(Serialize)]
struct Fault<'a> {
    kind: FaultKind,
    file: Cow<'a, str>,
    line: u32,
    function: &'a str,
    test: Option<&'a str>,
    certain: bool,
}

#[derive(Serialize)]
struct Guess<'a> {
    owner: &'a str,
    text: &'a str,
}

#[derive(Serialize)]
struct Dropped<'a> {
    reason: &'a str,
}

#[derive(Serialize)]
pub(crate) struct Skipped<'a> {
    file: Cow<'a, str>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Unit<'a> {
    file: Cow<'a, str>,
    fingerprint: &'a str,
    flags: Vec<Cow<'a, str>>,
    linked: Vec<Cow<'a, str>>,
    tools: BTreeMap<&'a String, &'a String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    source_hashes: BTreeMap<&'a String, String>,
    test_file: Option<Cow<'a, str>>,
    test_command: Option<&'a str>,
    faults_file: Option<Cow<'a, str>>,
    faults_command: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proofs_hold_for: Option<&'a Premises>,
}

#[derive(Serialize)]
pub(crate) struct Totals {
    runs: u64,
    paths: u64,
    solver_queries: u64,
    smt_queries: u64,
    seconds: f64,
}

impl<'a> Document<'a> {
    fn new(results: &'a Results) -> Self {
        let units = &results.units;
        Self {
            format: FORMAT,
            objectives: units
                .iter()
                .flat_map(|unit| {
                    let pairs = unit.objectives.iter().zip(independence::pairs(&unit.objectives));
                    pairs.map(|(record, pair)| OfUnit::new(objective(record, pair), unit))
                })
                .collect(),
            constant_conditions: gather(units, |unit| &unit.constant_conditions, constant),
            coverage: coverage(units),
            tests: gather(units, |unit| &unit.tests, test),
            faults: gather(units, |unit| &unit.faults, fault),
            guesses: gather(
                units,
                |unit| &unit.guesses,
                |it| Guess { owner: &it.owner, text: &it.text },
            ),
            dropped: gather(units, |unit| &unit.dropped, |reason| Dropped { reason }),
            skipped: results.skipped.iter().map(Into::into).collect(),
            warnings: warnings(results),
            units: units.iter().map(unit).collect(),
            stats: units.iter().map(|unit| unit.stats).collect(),
            blockers: blockers(units),
            explorations: units
                .iter()
                .flat_map(|unit| explorations(unit).map(|it| OfUnit::new(it, unit)))
                .collect(),
        }
    }
}

impl<'a, T> OfUnit<'a, T> {
    fn new(item: T, unit: &'a UnitRecord) -> Self {
        Self { item, unit: unit.provenance.source.to_string_lossy() }
    }
}

fn gather<'a, Record: 'a, T>(
    units: &'a [UnitRecord],
    records: impl Fn(&'a UnitRecord) -> &'a [Record],
    convert: impl Fn(&'a Record) -> T,
) -> Vec<OfUnit<'a, T>> {
    let of_unit = |unit: &'a UnitRecord| {
        let items = records(unit).iter().map(&convert);
        items.map(|item| OfUnit::new(item, unit))
    };
    units.iter().flat_map(of_unit).collect()
}

/// Those with the most objectives behind them come first.
fn blockers(units: &[UnitRecord]) -> Vec<OfUnit<'_, Blocker>> {
    let of_unit =
        |unit| explorations::blockers(unit).into_iter().map(move |it| OfUnit::new(it, unit));
    let mut blockers = Vec::from_iter(units.iter().flat_map(of_unit));
    blockers.sort_by_key(|it| Reverse(it.item.objectives.len()));
    blockers
}

fn coverage(units: &[UnitRecord]) -> Coverage<'_> {
    let (mut all, mut criteria) = (Tally::default(), BTreeMap::<&str, Tally>::new());
    for objective in units.iter().flat_map(|unit| &unit.objectives) {
        all.add(objective);
        criteria.entry(&objective.criterion).or_default().add(objective);
    }
    let shares = |tally: Tally| Shares {
        tally,
        percent_of_all: share(tally.covered, tally.all()),
        percent_of_coverable: share(tally.covered, tally.coverable()),
    };
    let criteria = criteria.into_iter().map(|(name, tally)| (name, shares(tally))).collect();
    Coverage { all: shares(all), criteria }
}

fn constant(
    ConstantCondition { function, location, text, value }: &ConstantCondition,
) -> Constant<'_> {
    let (file, line, column) = (location.file.to_string_lossy(), location.line, location.column);
    Constant { file, function, line, column, text, value: *value }
}

fn objective<'a>(record: &'a ObjectiveRecord, pair: Vec<&'a Part>) -> Objective<'a> {
    let vector = |part: &'a Part| Vector { vector: &part.vector, test: part.any_test() };
    let status = match record.outcome {
        Outcome::Covered { ref tests, on_fault_path } => Status::Covered { tests, on_fault_path },
        Outcome::Uncoverable(ref proof) => Status::Uncoverable(proof.into()),
        Outcome::Unknown { cause, ref reason } => match &record.justification {
            Some(justification) => Status::Justified(justification),
            None => Status::Unknown { cause, reason, interpreted: record.interpreted },
        },
    };
    Objective {
        id: &record.id,
        criterion: &record.criterion,
        file: record.location.file.to_string_lossy(),
        function: &record.function,
        line: record.location.line,
        column: record.location.column,
        text: &record.text,
        status,
        overturned_proof: record.overturned.as_ref().map(Into::into),
        pair: pair.into_iter().map(vector).collect(),
        missing: independence::missing(record),
    }
}

fn test(record: &TestRecord) -> Test<'_> {
    let TestRecord { ref name, ref function, origin, white_box, reproducer } = *record;
    Test { name, function, origin, white_box, reproducer }
}

fn fault(record: &FaultRecord) -> Fault<'_> {
    Fault {
        kind: record.kind,
        file: record.location.file.to_string_lossy(),
        line: record.location.line,
        function: &record.function,
        test: record.test.as_deref(),
        certain: record.certain,
    }
}

fn unit(UnitRecord { provenance, suite, premises, outline, .. }: &UnitRecord) -> Unit<'_> {
    let tests = suite.as_ref().map(|suite| &suite.tests);
    let faults = suite.as_ref().and_then(|suite| suite.faults.as_ref());
    Unit {
        file: provenance.source.to_string_lossy(),
        fingerprint: &provenance.fingerprint,
        flags: provenance.flags.iter().map(|flag| flag.to_string_lossy()).collect(),
        linked: provenance.linked.iter().map(|file| file.to_string_lossy()).collect(),
        tools: provenance.tools.iter().map(|(name, version)| (name, version)).collect(),
        source_hashes: outline
            .files
            .iter()
            .map(|(file, hash)| (file, format!("{hash:016x}")))
            .collect(),
        test_file: tests.map(|tests| tests.file.to_string_lossy()),
        test_command: tests.map(|tests| tests.command.as_str()),
        faults_file: faults.map(|faults| faults.file.to_string_lossy()),
        faults_command: faults.map(|faults| faults.command.as_str()),
        proofs_hold_for: premises.as_ref(),
    }
}

impl<'a> From<&'a record::Skipped> for Skipped<'a> {
    fn from(skipped: &'a record::Skipped) -> Self {
        Self { file: skipped.source.to_string_lossy(), reason: &skipped.reason }
    }
}

impl FromIterator<Stats> for Totals {
    fn from_iter<I: IntoIterator<Item = Stats>>(all: I) -> Self {
        let mut sum = Stats::default();
        all.into_iter().for_each(|stats| sum += stats);
        let Stats { runs, paths, solver_queries, smt_queries, seconds } = sum;
        Self { runs, paths, solver_queries, smt_queries, seconds: (seconds * 1e3).round() / 1e3 }
    }
}
