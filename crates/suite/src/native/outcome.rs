//! Reads the runner's report, and decides whether a reproducer failed by its own fault.

use std::collections::HashMap;

use chaski_model::fault::FaultKind;

/// By test: nothing if it passed, or else all that the runner showed of its failure.
pub(super) type Outcomes = HashMap<String, Option<String>>;

pub(super) const OUT_OF_TIME: &str = "ran out of time";

pub(super) fn read(report: &str) -> Outcomes {
    let mut outcomes: Vec<(String, Option<String>)> = Vec::new();
    for line in report.lines() {
        if let Some(name) = line.strip_prefix("ok   ") {
            outcomes.push((name.to_owned(), None));
        } else if let Some(failure) = line.strip_prefix("FAIL ") {
            let (name, how) = failure.split_once(": ").unwrap_or((failure, ""));
            outcomes.push((name.to_owned(), Some(how.to_owned())));
        } else if let (Some(detail), Some((_, Some(failure)))) =
            (line.strip_prefix("    "), outcomes.last_mut())
        {
            *failure += &format!("\n{detail}");
        }
    }
    outcomes.into_iter().collect()
}

/// The one line of a failure that says most.
pub(super) fn gist(failure: &str) -> &str {
    let mut lines = failure.lines();
    let how = lines.next().unwrap_or_default();
    let marks = ["runtime error: ", "AddressSanitizer: ", "Assertion "];
    let report = lines
        .clone()
        .find_map(|line| marks.iter().find_map(|mark| Some(&line[line.find(mark)?..])));
    let mut failed_check =
        || lines.next_back().map(|line| line.split_once(": ").map_or(line, |(_, check)| check));
    let line = report.or_else(|| if how.is_empty() { failed_check() } else { None }).unwrap_or(how);
    // Addresses change from run to run.
    line.split(" on address")
        .next()
        .and_then(|line| line.split(" on unknown address").next())
        .unwrap_or(line)
}

const BAD_ACCESS: [&str; 10] = [
    "-overflow on",
    "-underflow on",
    "use-after-poison",
    "unknown-crash",
    "negative-size-param",
    "out of bounds for type",
    "SEGV",
    "BUS",
    "killed by signal 11",
    "killed by signal 7",
];

/// What a sanitizer, the C library or the runner says of such a fault. Nothing reports some.
pub(super) fn symptoms(kind: FaultKind) -> Vec<&'static str> {
    let or_bad_access = |own: &[&'static str]| [own, &BAD_ACCESS].concat();
    match kind {
        FaultKind::SignedOverflow => vec!["signed integer overflow", "negation of", "division of"],
        FaultKind::DivisionByZero => vec!["division by zero", "FPE", "killed by signal 8"],
        FaultKind::InvalidShift => vec!["shift exponent", "left shift of"],
        FaultKind::FloatCastOverflow => vec!["outside the range of representable values"],
        FaultKind::InvalidValue => {
            vec!["not a valid value", "not a valid argument", "passing zero"]
        }
        FaultKind::InvalidArrayLength => vec!["variable length array bound"],
        FaultKind::OutOfBounds | FaultKind::InvalidPointerArithmetic => {
            // A copy that runs far past its end also runs into its source, which is checked first.
            or_bad_access(&[
                "runtime error: applying",
                "overflowed to",
                "null pointer",
                "param-overlap",
            ])
        }
        FaultKind::NullDereference => vec!["null pointer", "SEGV", "killed by signal 11"],
        FaultKind::MisalignedAccess => vec!["misaligned address"],
        FaultKind::UseAfterFree => vec!["heap-use-after-free", "double-free"],
        FaultKind::UseAfterScope => vec!["stack-use-after-"],
        FaultKind::DoubleFree => vec!["double-free"],
        FaultKind::InvalidFree => or_bad_access(&["attempting free", "bad-free"]),
        FaultKind::OverlappingCopy => vec!["param-overlap"],
        FaultKind::WriteToConstant => vec!["SEGV", "killed by signal 11"],
        FaultKind::UninitialisedRead => Vec::new(),
        FaultKind::InvalidCall => or_bad_access(&["incorrect function type", "ILL"]),
        FaultKind::UnreachableReached => {
            vec![
                "unreachable program point",
                "without returning a value",
                "ILL",
                "killed by signal 4",
            ]
        }
        FaultKind::AssertionFailure => {
            vec!["Assertion", "killed by signal 6", "killed by signal 4", OUT_OF_TIME]
        }
        FaultKind::StackOverflow => vec!["stack-overflow", "killed by signal 11"],
        FaultKind::EndlessLoop => vec![OUT_OF_TIME],
    }
}

/// Why a reproducer is not confirmed, if it is not.
pub(super) fn misfit(kind: FaultKind, failure: Option<&str>) -> Option<String> {
    let Some(failure) = failure else {
        return Some(format!("the sanitizers saw no {}", kind.describe()));
    };
    let fits = symptoms(kind).iter().any(|symptom| failure.contains(symptom));
    (!fits).then(|| {
        format!("instead of {}, the native run showed: {}", kind.describe(), gist(failure))
    })
}
