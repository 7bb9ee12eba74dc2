//! JUnit's XML: a suite for each unit, which fails where a fault is certain.

use std::collections::BTreeMap;
use std::path::Path;

use chaski_model::record::{
    FaultRecord, ObjectiveRecord, Outcome, Results, Skipped, TestOrigin, UnitRecord,
};
use indexmap::IndexMap;

use super::merged;
use super::xml::Element;
use crate::tally::Tally;

struct Case {
    name: String,
    verdict: Verdict,
    message: String,
    details: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Passed,
    Skipped,
    Failure,
    Error,
}

pub fn junit(results: &Results, root: &Path) -> String {
    let units = results.units.iter().map(|it| (&it.provenance.source, cases(it, root)));
    let skipped = results.skipped.iter().map(|it| (&it.source, vec![refusal(it)]));
    let suites = Vec::from_iter(units.chain(skipped));
    let all = Vec::from_iter(suites.iter().flat_map(|(_, cases)| cases));
    let suites = suites.iter().map(|(source, cases)| suite(&merged::name(source, root), cases));
    counted(Element::new("testsuites").with("name", "chaski"), &all).holding(suites).document()
}

fn suite(source: &Path, cases: &[Case]) -> Element {
    // Jenkins takes what follows the last dot for the class, and what precedes it for the package.
    let class = source.to_string_lossy().replace('.', "_").replace('/', ".");
    // GitLab shows only one of the cases that have the same name.
    let mut uses = BTreeMap::new();
    let elements = cases.iter().map(|case| {
        let name = match *uses.entry(&case.name).and_modify(|it| *it += 1).or_insert(1) {
            1 => case.name.clone(),
            nth => format!("{} ({nth})", case.name),
        };
        let outcome = match case.verdict {
            Verdict::Passed => None,
            Verdict::Skipped => Some("skipped"),
            Verdict::Failure => Some("failure"),
            Verdict::Error => Some("error"),
        };
        let told = |it| Element::new(it).with("message", &case.message).text(&case.details);
        Element::new("testcase")
            .with("name", name)
            .with("classname", class.trim_start_matches('.'))
            .with("file", source.display())
            .holding(outcome.map(told))
    });
    counted(Element::new("testsuite").with("name", source.display()), &Vec::from_iter(cases))
        .with("skipped", cases.iter().filter(|it| it.verdict == Verdict::Skipped).count())
        .holding(elements)
}

fn counted(element: Element, cases: &[&Case]) -> Element {
    let count = |verdict| cases.iter().filter(|it| it.verdict == verdict).count();
    element
        .with("tests", cases.len())
        .with("failures", count(Verdict::Failure))
        .with("errors", count(Verdict::Error))
}

fn cases(unit: &UnitRecord, root: &Path) -> Vec<Case> {
    // Of a replayed test, nothing says that it passed.
    let tests = unit.tests.iter().filter(|it| it.origin == TestOrigin::Generated && !it.reproducer);
    let passed = tests.map(|test| Case {
        name: test.name.clone(),
        verdict: Verdict::Passed,
        message: String::new(),
        details: String::new(),
    });
    let mut functions: IndexMap<_, Vec<_>> = IndexMap::new();
    for objective in &unit.objectives {
        functions.entry(&objective.function).or_default().push(objective);
    }
    let settled = functions.iter().map(|(name, objectives)| settlement(name, objectives, root));
    passed.chain(unit.faults.iter().map(|it| fault(it, unit, root))).chain(settled).collect()
}

fn fault(fault: &FaultRecord, unit: &UnitRecord, root: &Path) -> Case {
    let name = format!("{} in a call to {}", fault.kind.describe(), fault.function);
    let file = merged::name(&fault.location.file, root);
    let doubt = if fault.certain { "" } else { ", if guesses about inputs hold" };
    let message = format!("{}:{}: {name}{doubt}", file.display(), fault.location.line);
    let reproducers = unit.suite.as_ref().and_then(|suite| suite.faults.as_ref());
    let details = match fault.test.as_ref().zip(reproducers) {
        Some((test, file)) => format!("{message}\nTo reproduce it: {} {test}", file.command),
        None => format!("{message}\nThere is no reproducer."),
    };
    let verdict = if fault.certain { Verdict::Failure } else { Verdict::Skipped };
    Case { name: fault.test.clone().unwrap_or(name), verdict, message, details }
}

/// It passes if nothing in the function is unknown.
fn settlement(function: &str, objectives: &[&ObjectiveRecord], root: &Path) -> Case {
    let unknown = objectives.iter().filter(|it| it.is_open()).filter_map(
        |ObjectiveRecord { location, text, outcome, .. }| {
            let Outcome::Unknown { reason, .. } = outcome else { return None };
            let file = merged::name(&location.file, root);
            Some(format!("{}:{}: {text}: {reason}", file.display(), location.line))
        },
    );
    let unknown = Vec::from_iter(unknown);
    Case {
        name: format!("objectives of {function}"),
        verdict: if unknown.is_empty() { Verdict::Passed } else { Verdict::Skipped },
        message: Tally::from_iter(objectives.iter().copied()).to_string(),
        details: unknown.join("\n"),
    }
}

fn refusal(Skipped { reason, .. }: &Skipped) -> Case {
    Case {
        name: "analysis".into(),
        verdict: Verdict::Error,
        message: reason.lines().next().unwrap_or_default().into(),
        details: reason.clone(),
    }
}
