//! Sets what the prover says of each property against the faults that a search has found.

use std::collections::HashMap;
use std::path::PathBuf;

use chaski_exec::Program;
use chaski_model::case::TestCase;
use chaski_model::fault::FaultKind;
use chaski_model::findings::{Findings, FoundFault};
use chaski_model::objective::Location;
use chaski_model::proof::Property;
use chaski_model::unit::{FunctionId, Unit};
use chaski_report::{CheckedProperty, PropertyKind, Refutation, Verdict};

use super::ensures::Wrapped;
use crate::compiler::Files;
use crate::inputs;
use crate::scope::Selection;
use crate::without_mark;

pub(super) struct Verdicts<'a> {
    files: &'a Files,
    wrapped: Option<&'a Wrapped>,
    rows: Vec<Row>,
    contradictions: Vec<String>,
    /// Of each file that has been quoted.
    lines: HashMap<PathBuf, Vec<String>>,
}

struct Row {
    place: Place,
    kind: FaultKind,
    /// Not if `--exclude` names its function.
    is_wanted: bool,
    property: CheckedProperty,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// With no column.
    Line(Location),
    Postcondition(usize),
}

impl<'a> Verdicts<'a> {
    pub fn new(
        unit: &Unit,
        files: &'a Files,
        wrapped: Option<&'a Wrapped>,
        selection: &Selection,
        properties: Vec<Property>,
    ) -> Self {
        let mut this = Self {
            files,
            wrapped,
            rows: Vec::new(),
            contradictions: Vec::new(),
            lines: HashMap::new(),
        };
        for Property { function, kind, location, proof } in properties {
            let (function, place) = (&unit.functions[function], this.place(&location));
            let verdict = match proof {
                Ok(mut proof) => {
                    proof.behind_fault.iter_mut().for_each(|it| files.respell(&mut it.location));
                    proof.assumptions.iter_mut().for_each(|text| this.unwrap_names(text));
                    proof.assumptions.sort();
                    proof.assumptions.dedup();
                    this.unwrap_names(&mut proof.reason);
                    // The lines that it names would be those of the wrapper.
                    if matches!(place, Place::Postcondition(_)) && proof.reason.contains(" line") {
                        proof.reason = "no way through the function ends with it false".into();
                    }
                    Verdict::Proved(proof)
                }
                Err(mut reason) => {
                    this.unwrap_names(&mut reason);
                    Verdict::Unknown(reason)
                }
            };
            let is_wanted =
                matches!(place, Place::Postcondition(_)) || !selection.excludes(function);
            this.add(place, kind, &function.name, verdict).is_wanted = is_wanted;
        }
        // Every postcondition gets a verdict, whatever has become of its assertion.
        for place in (0..wrapped.map_or(0, |it| it.postconditions.len())).map(Place::Postcondition)
        {
            if this.find(&place, FaultKind::AssertionFailure).is_none() {
                let verdict = Verdict::Unknown("the prover found no return of the function".into());
                this.add(place, FaultKind::AssertionFailure, "", verdict);
            }
        }
        this
    }

    pub fn has_open(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.is_wanted && matches!(row.property.verdict, Verdict::Unknown(_)))
    }

    pub fn add_faults(&mut self, program: &Program, entries: &[FunctionId], findings: &Findings) {
        for found in &findings.faults {
            let (place, kind) = (self.place(&found.fault.location), found.fault.kind);
            let test = findings.tests.iter().find(|(name, _)| found.test.as_ref() == Some(name));
            let is_invented = test.is_some_and(|(_, test)| {
                program.shapes().needs_more_than(&test.case, |it| entries.contains(&it))
            });
            let verdict = match test {
                Some((name, _)) if is_invented => Verdict::Unknown(format!(
                    "{name} shows {}, but it calls a static function or sets private state, which no caller may be able to bring about",
                    kind.describe()
                )),
                Some((name, test)) => {
                    Verdict::Refuted(self.refutation(program.unit(), found, name, &test.case))
                }
                None => Verdict::Unknown(format!(
                    "the interpreter met {} here, but no native run shows it",
                    kind.describe()
                )),
            };
            let Some(row) = self.find(&place, kind).or_else(|| self.find(&place, general(kind)))
            else {
                self.add(place, kind, &program.unit().functions[found.function].name, verdict);
                continue;
            };
            let CheckedProperty { verdict: known, location, text, .. } =
                &mut self.rows[row].property;
            match (&*known, &verdict) {
                // A proof is about what callers can do.
                (Verdict::Proved(_), _) if is_invented => continue,
                (Verdict::Proved(_), Verdict::Refuted(_)) => {
                    self.contradictions.push(format!(
                        "{}:{}: {text}",
                        location.file.display(),
                        location.line
                    ));
                }
                (Verdict::Refuted(old), Verdict::Refuted(new)) if new.certain && !old.certain => {}
                (Verdict::Refuted(_), _) => continue,
                _ => {}
            }
            *known = verdict;
        }
    }

    /// Gives the properties in the order of the source, and those that were proved and refuted too.
    pub fn finish(mut self) -> (Vec<CheckedProperty>, Vec<String>) {
        self.rows.retain(|row| row.is_wanted);
        self.rows.sort_by(|a, b| (&a.place, a.kind).cmp(&(&b.place, b.kind)));
        (self.rows.into_iter().map(|row| row.property).collect(), self.contradictions)
    }

    fn refutation(
        &self,
        unit: &Unit,
        found: &FoundFault,
        test: &str,
        case: &TestCase,
    ) -> Refutation {
        let mut reason = format!(
            "{} in a call of `{}`",
            found.fault.kind.describe(),
            unit.functions[found.function].name
        );
        if case.calls.len() > 1 || !case.globals.is_empty() || !case.scripts.is_empty() {
            reason += ", with what else the test sets up";
        }
        self.unwrap_names(&mut reason);
        Refutation {
            test: test.into(),
            reason,
            inputs: inputs::of_last_call(unit, case),
            certain: found.certain,
        }
    }

    fn place(&self, location: &Location) -> Place {
        if let Some(position) = self.wrapped.and_then(|wrapped| wrapped.position(location)) {
            return Place::Postcondition(position);
        }
        let mut location = Location { column: 0, ..location.clone() };
        self.files.respell(&mut location);
        Place::Line(location)
    }

    fn find(&self, place: &Place, kind: FaultKind) -> Option<usize> {
        self.rows.iter().position(|row| row.kind == kind && row.place == *place)
    }

    fn add(&mut self, place: Place, kind: FaultKind, function: &str, verdict: Verdict) -> &mut Row {
        let (mut function, location, code) = match (&place, self.wrapped) {
            (Place::Postcondition(position), Some(wrapped)) => {
                let it = &wrapped.postconditions[*position];
                (it.function.name.clone(), it.function.location.clone(), it.condition.clone())
            }
            (Place::Postcondition(_), None) => unreachable!("postconditions have wrappers"),
            (Place::Line(location), _) => (function.into(), location.clone(), self.quote(location)),
        };
        self.unwrap_names(&mut function);
        let text = match kind {
            FaultKind::AssertionFailure => code,
            FaultKind::OutOfBounds => format!("no bad access in `{code}`"),
            _ => format!("no {} in `{code}`", kind.describe()),
        };
        let shown = match (&place, kind) {
            (Place::Postcondition(_), FaultKind::AssertionFailure) => PropertyKind::Ensures,
            _ => PropertyKind::Absence(kind),
        };
        let property = CheckedProperty { kind: shown, function, location, text, verdict };
        self.rows.push(Row { place, kind, is_wanted: true, property });
        self.rows.last_mut().expect("one was just added")
    }

    fn quote(&mut self, Location { file, line, .. }: &Location) -> String {
        let lines = self.lines.entry(file.clone()).or_insert_with(|| {
            let bytes = std::fs::read(file).unwrap_or_default();
            String::from_utf8_lossy(without_mark(&bytes))
                .lines()
                .map(|it| it.trim().into())
                .collect()
        });
        line.checked_sub(1).and_then(|at| lines.get(at as usize).cloned()).unwrap_or_default()
    }

    /// The user knows functions and conditions, and not their wrappers.
    fn unwrap_names(&self, text: &mut String) {
        // Backwards, so that number 10 goes before number 1.
        for it in self.wrapped.iter().flat_map(|wrapped| wrapped.postconditions.iter().rev()) {
            if text.contains(&it.name) {
                *text = text.replace(&it.name, &it.function.name);
            }
        }
    }
}

/// The kind under which the prover lists it.
fn general(kind: FaultKind) -> FaultKind {
    if kind == FaultKind::NullDereference { FaultKind::OutOfBounds } else { kind }
}
