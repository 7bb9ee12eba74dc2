//! Faults, with the conditional ones kept apart from the certain.

use chaski_model::record::{FaultRecord, UnitRecord};

use super::list;
use crate::printable::printable;
use crate::snippet::snippet;

const CONDITIONAL: &str = "Conditional faults, which rest on a guess about inputs";

pub(super) fn certain(units: &[UnitRecord], limit: usize) -> String {
    in_full("Certain faults", faults(units, true), limit)
}

pub(super) fn conditional(units: &[UnitRecord]) -> String {
    in_full(CONDITIONAL, faults(units, false), usize::MAX)
}

pub(super) fn conditional_briefly(units: &[UnitRecord], limit: usize) -> String {
    let entries = faults(units, false).map(|FaultRecord { kind, location, function, .. }| {
        let (file, line) = (location.file.display(), location.line);
        printable(format_args!("{file}:{line}: {} in a call to {function}", kind.describe()))
    });
    list(CONDITIONAL, entries, limit)
}

fn faults(units: &[UnitRecord], certain: bool) -> impl Iterator<Item = &FaultRecord> {
    units.iter().flat_map(|unit| &unit.faults).filter(move |fault| fault.certain == certain)
}

fn in_full<'a>(
    heading: &str,
    faults: impl Iterator<Item = &'a FaultRecord>,
    limit: usize,
) -> String {
    let entries = faults.map(|fault| {
        let message = format!("{} in a call to {}", fault.kind.describe(), fault.function);
        let note = match &fault.test {
            Some(test) => format!("{test} reproduces it"),
            None => "no reproducer: only the interpreter has seen it".into(),
        };
        let line = fault.source_line.as_deref();
        format!("\n{}", snippet("fault", &message, &fault.location, line, &[note]))
    });
    list(heading, entries, limit)
}
