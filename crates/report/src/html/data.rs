//! The results as the page's script reads them. `scripts/types.d.ts` describes the same shapes.
//! Records refer to each other by their places in these lists, which run through all units.

use std::collections::HashMap;

use chaski_model::diagnosis::{Blocker, Remedy};
use chaski_model::metrics::{GraphMetrics, Instructions};
use chaski_model::proof::Proof;
use chaski_model::record::{FaultRecord, Outcome, Results, TestOrigin, TestRecord, UnitRecord};
use chaski_model::tree::{Node, Tree};
use serde::Serialize;
use serde_json::{Value, json};

use super::files::{Files, decode};
use super::truth::{self, Table};
use crate::proofs::{ProofJson, placed, warnings};

#[derive(Default, Serialize)]
pub(super) struct Data<'a> {
    notices: Vec<String>,
    instruction_kinds: &'static [&'static str],
    files: Value,
    units: Vec<Value>,
    skipped: Vec<Value>,
    functions: Vec<Value>,
    objectives: Vec<Value>,
    tables: Vec<Table<'a>>,
    constants: Vec<Value>,
    tests: Vec<Value>,
    faults: Vec<Value>,
    blockers: Vec<Value>,
    trees: Vec<TreeData<'a>>,
}

#[derive(Serialize)]
struct TreeData<'a> {
    unit: usize,
    function: &'a str,
    file: usize,
    bound: u32,
    is_truncated: bool,
    metrics: GraphMetrics,
    nodes: Vec<NodeData<'a>>,
}

#[derive(Serialize)]
struct NodeData<'a> {
    #[serde(flatten)]
    node: &'a Node,
    /// The node's file, if it is not the tree's.
    #[serde(skip_serializing_if = "Option::is_none")]
    elsewhere: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<String>,
}

/// A unit and its place.
#[derive(Clone, Copy)]
struct Unit<'a>(usize, &'a UnitRecord);

impl<'a> Data<'a> {
    pub fn new(results: &'a Results, notes: &[String], mut files: Files<'a>) -> Self {
        let mut data = Self {
            notices: [notes.to_vec(), warnings(results)].concat(),
            instruction_kinds: &Instructions::KINDS,
            ..Self::default()
        };
        for (place, record) in results.units.iter().enumerate() {
            data.add_unit(Unit(place, record), &mut files);
        }
        data.skipped.extend(
            (results.skipped.iter())
                .map(|it| json!({"name": it.source.to_string_lossy(), "reason": it.reason})),
        );
        data.files = files.into_json();
        data
    }

    fn add_unit(&mut self, unit @ Unit(place, record): Unit<'a>, files: &mut Files<'a>) {
        let source = files.place(record, &record.provenance.source);
        self.units.push(provenance(record, source));
        self.functions.extend(record.outline.functions.iter().map(|(name, it)| {
            // A database from before the metrics has zeros.
            let metrics = (it.metrics.lines > 0).then_some(it.metrics);
            json!({"unit": place, "name": name, "line": it.line, "metrics": metrics})
        }));
        self.add_objectives(unit, files);
        self.constants.extend(record.constant_conditions.iter().map(|it| {
            let file = files.place(record, &it.location.file);
            json!({"file": file, "line": it.location.line, "text": it.text, "value": it.value})
        }));
        self.tests.extend(record.tests.iter().map(|it| test(it, unit)));
        self.faults.extend(record.faults.iter().map(|it| fault(it, unit, files)));
        self.trees.extend(record.insight.trees.iter().map(|it| tree(it, unit, files)));
    }

    fn add_objectives(&mut self, unit @ Unit(place, record): Unit<'a>, files: &mut Files<'a>) {
        let ids = record.objectives.iter().map(|it| it.id.as_str());
        let places = HashMap::from_iter(ids.zip(self.objectives.len()..));
        let blockers = record.insight.blockers.iter();
        self.blockers.extend(blockers.map(|it| blocker(it, unit, &places, files)));
        let pairs = truth::add_tables(&record.objectives, &mut self.tables);
        for (objective, pair) in record.objectives.iter().zip(pairs) {
            let mut value = json!({
                "id": objective.id,
                "unit": place,
                "criterion": objective.criterion,
                "function": objective.function,
                "file": files.place(record, &objective.location.file),
                "line": objective.location.line,
                "column": objective.location.column,
                "text": objective.text,
            });
            match &objective.outcome {
                Outcome::Covered { tests, on_fault_path } => {
                    value["status"] = json!("covered");
                    value["tests"] = json!(tests);
                    value["on_fault_path"] = json!(on_fault_path);
                    value["replayed"] = json!(objective.is_met_by(TestOrigin::Replayed));
                    value["generated"] = json!(objective.is_met_by(TestOrigin::Generated));
                }
                Outcome::Uncoverable(_) => value["status"] = json!("uncoverable"),
                _ if objective.justification.is_some() => {
                    value["status"] = json!("justified");
                    value["justification"] = json!(objective.justification);
                }
                Outcome::Unknown { cause, reason } => {
                    value["status"] = json!("unknown");
                    value["cause"] = json!(cause);
                    value["reason"] = json!(reason);
                    value["interpreted"] = json!(objective.interpreted);
                }
            }
            objective.proof().into_iter().for_each(|it| value["proof"] = proof(it));
            pair.into_iter().for_each(|it| value["pair"] = json!(it));
            self.objectives.push(value);
        }
    }
}

fn provenance(record: &UnitRecord, source: usize) -> Value {
    let UnitRecord { provenance, suite, stats, .. } = record;
    let hashes = record.outline.files.iter().map(|(way, hash)| (way, format!("{hash:016x}")));
    let guesses = record.guesses.iter().map(|it| json!({"owner": it.owner, "text": it.text}));
    json!({
        "name": provenance.source.to_string_lossy(),
        "file": source,
        "fingerprint": provenance.fingerprint,
        "flags": shell_words(provenance.flags.iter().map(|it| it.to_string_lossy())),
        "linked": Vec::from_iter(provenance.linked.iter().map(|it| it.to_string_lossy())),
        "tools": provenance.tools,
        "hashes": Vec::from_iter(hashes),
        "premises": record.premises,
        "test_command": suite.as_ref().map(|it| &it.tests.command),
        "faults_command": suite.as_ref().and_then(|it| Some(&it.faults.as_ref()?.command)),
        "guesses": Vec::from_iter(guesses),
        "dropped": record.dropped,
        "timeline": record.insight.timeline,
        "stats": {
            "runs": stats.runs,
            "paths": stats.paths,
            "solver_queries": stats.solver_queries,
            "smt_queries": stats.smt_queries,
            "seconds": stats.seconds,
        },
    })
}

fn proof(proof: &Proof) -> Value {
    let mut value = json!(ProofJson::from(proof));
    value["fault"] = json!(proof.behind_fault.as_ref().map(placed));
    value
}

fn test(test: &TestRecord, Unit(place, record): Unit) -> Value {
    json!({
        "unit": place,
        "name": test.name,
        "function": test.function,
        "origin": test.origin,
        "white_box": test.white_box,
        "reproducer": test.reproducer,
        "listing": record.insight.listings.get(&test.name),
    })
}

fn fault<'a>(
    fault: &'a FaultRecord,
    Unit(place, record): Unit<'a>,
    files: &mut Files<'a>,
) -> Value {
    json!({
        "unit": place,
        "kind": fault.kind.describe(),
        "file": files.place(record, &fault.location.file),
        "line": fault.location.line,
        "function": fault.function,
        "certain": fault.certain,
        "test": fault.test,
        "source_line": fault.source_line.as_deref().map(decode),
    })
}

fn blocker<'a>(
    blocker: &'a Blocker,
    Unit(place, record): Unit<'a>,
    objectives: &HashMap<&str, usize>,
    files: &mut Files<'a>,
) -> Value {
    let remedy = |it: &Remedy| {
        let mut value = json!(it);
        value["options"] = json!(shell_words(&it.options));
        value
    };
    let behind = blocker.objectives.iter().filter_map(|id| objectives.get(id.as_str()));
    json!({
        "unit": place,
        "function": blocker.function,
        "file": files.place(record, blocker.file.as_ref()),
        "line": blocker.line,
        "text": blocker.text,
        "cause": blocker.cause,
        "reason": blocker.reason,
        "evidence": blocker.evidence,
        "remedies": Vec::from_iter(blocker.remedies.iter().map(remedy)),
        "objectives": Vec::from_iter(behind),
    })
}

fn tree<'a>(tree: &'a Tree, Unit(unit, record): Unit<'a>, files: &mut Files<'a>) -> TreeData<'a> {
    let file = files.place(record, tree.file.as_ref());
    let nodes = tree.nodes.iter().map(|node| NodeData {
        node,
        elsewhere: node.file.as_ref().map(|file| files.place(record, file.as_ref())),
        end: node.ending.as_ref().map(|it| it.describe()),
    });
    let Tree { ref function, bound, is_truncated, .. } = *tree;
    let metrics = tree.graph_metrics();
    TreeData { unit, function, file, bound, is_truncated, metrics, nodes: nodes.collect() }
}

/// As they can be pasted into a shell. A word with a null character cannot be, and stays as it is.
fn shell_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| shlex::try_quote(word).map_or_else(|_| word.into(), String::from);
    Vec::from_iter(words.into_iter().map(|word| quote(word.as_ref()))).join(" ")
}
