//! SARIF 2.1.0: faults, what is proved unreachable, and what is still unknown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chaski_model::record::{FaultRecord, ObjectiveRecord, Outcome, Results};
use serde_json::{Value, json};

use super::coverage::is_structural;
use super::rules::{Rule, title};
use super::{VERSION, merged};
use crate::json::safe_to_print;
use crate::printable::printable_lines;
use crate::proofs::{explanation, warnings};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub refuses a run with more.
const MOST_RESULTS: usize = 25_000;

struct Finding {
    rule: Rule,
    level: &'static str,
    text: String,
    file: PathBuf,
    line: u32,
    column: u32,
    /// What names it within its file, wherever it moves.
    identity: String,
    properties: Value,
}

pub fn sarif(results: &Results, root: &Path) -> String {
    let mut findings = faults(results, root);
    for (file, objectives) in merged::objectives(results, root) {
        findings.extend(objectives.iter().filter_map(|it| objective(it.objective, &file)));
    }
    findings.sort_by_key(|it| (it.level != "error", it.rule));
    let mut notifications = notifications(results, root);
    if let left_out @ 1.. = findings.len().saturating_sub(MOST_RESULTS) {
        findings.truncate(MOST_RESULTS);
        let text = format!("{left_out} more results are left out. The JSON result has them all.");
        notifications.push(json!({"level": "warning", "message": message(&text)}));
    }
    let mut rules = Vec::from_iter(findings.iter().map(|it| it.rule));
    rules.sort();
    rules.dedup();
    let mut run = json!({
        "tool": {"driver": {
            "name": "chaski",
            "semanticVersion": VERSION,
            "rules": Vec::from_iter(rules.iter().map(|rule| rule.descriptor())),
        }},
        "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": Vec::from_iter(findings.iter().map(|it| it.result(&rules))),
    });
    if root.is_absolute() {
        run["originalUriBaseIds"] = json!({"SRCROOT": artifact(&root.join(""))});
    }
    safe_to_print(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn faults(results: &Results, root: &Path) -> Vec<Finding> {
    let mut repeats = BTreeMap::new();
    let finding = |(file, fault): (PathBuf, &FaultRecord)| {
        let FaultRecord { kind, location, function, certain, test, source_line } = fault;
        let source = source_line.as_deref().unwrap_or_default();
        let code = String::from_iter(String::from_utf8_lossy(source).split_whitespace());
        let identity = format!("{}:{code}", Rule::Fault(*kind).id());
        let nth = repeats.entry((file.clone(), identity.clone())).and_modify(|it| *it += 1);
        // A fault's column counts bytes.
        let before = location.column.checked_sub(1).and_then(|it| source.get(..it as usize));
        let doubt = if *certain { "" } else { ", if guesses about inputs hold" };
        let proof = match test {
            Some(test) => format!("The test {test} reproduces it."),
            None => "Only the interpreter has seen it.".into(),
        };
        Finding {
            rule: Rule::Fault(*kind),
            level: if *certain { "error" } else { "warning" },
            text: format!("{} in a call to {function}{doubt}. {proof}", title(*kind)),
            file,
            line: location.line,
            column: before.map_or(0, |it| String::from_utf8_lossy(it).chars().count() as u32 + 1),
            identity: format!("{identity}:{}", nth.or_insert(1)),
            properties: json!({"certain": certain, "test": test}),
        }
    };
    merged::faults(results, root).into_iter().map(finding).collect()
}

fn objective(objective: &ObjectiveRecord, file: &Path) -> Option<Finding> {
    let ObjectiveRecord { id, criterion, location, text, .. } = objective;
    let mut properties = json!({"objective": id, "criterion": criterion});
    let (rule, text) = match &objective.outcome {
        // An equivalent mutant or an impossible combination is nothing to act on.
        Outcome::Uncoverable(proof) if is_structural(objective) => {
            let rule = match (&proof.behind_fault, proof.assumptions.is_empty()) {
                (Some(_), _) => Rule::BehindFault,
                (None, false) => Rule::ExcludedByPrecondition,
                (None, true) => Rule::DeadCode,
            };
            (rule, format!("`{text}` is uncoverable: {}", explanation(proof)))
        }
        Outcome::Unknown { cause, reason } if objective.is_open() => {
            properties["cause"] = json!(cause);
            (Rule::Unknown, format!("No test covers `{text}`: {reason}"))
        }
        _ => return None,
    };
    let (file, line, column) = (file.to_owned(), location.line, location.column);
    Some(Finding {
        rule,
        level: "note",
        text,
        file,
        line,
        column,
        identity: id.clone(),
        properties,
    })
}

fn notifications(results: &Results, root: &Path) -> Vec<Value> {
    let skipped = results.skipped.iter().map(|it| {
        let file = artifact(&merged::name(&it.source, root));
        json!({
            "level": "error",
            "message": message(&format!("{} was skipped: {}", it.source.display(), it.reason)),
            "locations": [{"physicalLocation": {"artifactLocation": file}}],
        })
    });
    let warning = |text: String| json!({"level": "warning", "message": message(&text)});
    skipped.chain(warnings(results).into_iter().map(warning)).collect()
}

impl Finding {
    fn result(&self, rules: &[Rule]) -> Value {
        let mut place = json!({"artifactLocation": artifact(&self.file)});
        match (self.line, self.column) {
            (0, _) => {}
            (line, 0) => place["region"] = json!({"startLine": line}),
            (line, column) => place["region"] = json!({"startLine": line, "startColumn": column}),
        }
        // GitHub's upload adds `primaryLocationLineHash`, and warns of one that is not its own.
        let fingerprint = format!("{}:{}", encoded(&self.file), self.identity);
        json!({
            "ruleId": self.rule.id(),
            "ruleIndex": rules.partition_point(|rule| *rule < self.rule),
            "level": self.level,
            "message": message(&self.text),
            "locations": [{"physicalLocation": place}],
            "partialFingerprints": {"chaski/v1": fingerprint},
            "properties": self.properties,
        })
    }
}

/// In a message `{0}` would be a placeholder, and `table[i](2)` a link.
fn message(text: &str) -> Value {
    let text = printable_lines(text).replace('{', "{{").replace('}', "}}").replace("](", "] (");
    json!({"text": text})
}

fn artifact(file: &Path) -> Value {
    match file.is_absolute() {
        true => json!({"uri": format!("file://{}", encoded(file))}),
        false => json!({"uri": encoded(file), "uriBaseId": "SRCROOT"}),
    }
}

fn encoded(file: &Path) -> String {
    let encode = |byte: &u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(byte) {
        true => char::from(*byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    file.as_os_str().as_encoded_bytes().iter().map(encode).collect()
}
