//! The names of tests, and the comments that say what they are for. Neither has line numbers, so
//! both survive edits elsewhere.

use std::collections::HashSet;

use chaski_model::case::Source;
use chaski_model::objective::Objective;
use chaski_model::scalar::float_to_f64;
use chaski_model::test::{Check, Ending, Expected, Root, Step, Test};
use chaski_model::types::TypeKind;
use chaski_model::unit::Function;

use super::integer::{Constants, Slot};
use super::{Scope, text};

const OBJECTIVES_SHOWN: usize = 3;
const LONGEST_SUBJECT: usize = 70;

impl Scope<'_> {
    /// A name for each test, with a number only where two would be the same.
    pub fn names(&self, tests: &[Test]) -> Vec<String> {
        let wishes: Vec<_> = tests.iter().map(|test| self.own(&self.wished_name(test))).collect();
        let mut taken: HashSet<_> = wishes.iter().cloned().collect();
        let mut granted = HashSet::new();
        let name = |wish: &String| {
            let mut numbered = (2..).map(|number| self.own(&format!("{wish}_{number}")));
            match granted.insert(wish.clone()) {
                true => wish.clone(),
                false => numbered.find(|name| taken.insert(name.clone())).unwrap_or_default(),
            }
        };
        wishes.iter().map(name).collect()
    }

    fn subject_of(&self, test: &Test) -> Option<&Function> {
        Some(&self.unit.functions[test.case.calls.last()?.function])
    }

    fn wished_name(&self, test: &Test) -> String {
        let function = self.subject_of(test).map_or("", |function| function.name.trim_matches('_'));
        let outcome = match &test.ending {
            Ending::Faults { fault, .. } => {
                return format!("fault_{function}_{}", slug(fault.kind.describe()));
            }
            Ending::Exits(status) => Some(format!("exits with {status}")),
            Ending::Aborts => Some("aborts".to_owned()),
            Ending::CutOff { script, .. } => {
                Some(format!("reaches {}", self.source_name(&test.case.scripts[*script].source)))
            }
            Ending::Returns => self.outcome(test),
        };
        match outcome {
            Some(outcome) => format!("test_{function}_{}", slug(&outcome)),
            None => format!("test_{function}"),
        }
    }

    fn source_name<'s>(&'s self, source: &'s Source) -> &'s str {
        match source {
            Source::Stub(function) => &self.unit.functions[*function].name,
            Source::Callback { name, .. } => name,
            Source::Register { .. } => "register",
        }
    }

    /// The most telling thing that the last call does.
    fn outcome(&self, test: &Test) -> Option<String> {
        let last = test.case.calls.len().checked_sub(1)? as u32;
        let checks = || test.checks.iter().filter(|check| check.after_call == last);
        let result = checks()
            .find(|check| check.place.root == Root::Result(last) && check.place.path.is_empty());
        let returns = result
            .and_then(|check| self.result_name(test, check))
            .map(|value| format!("returns {value}"));
        let called = test.stub_calls.iter().filter(|(_, count)| *count > 0);
        let mut called = called.map(|(script, _)| &test.case.scripts[*script].source);
        returns
            .or_else(|| {
                checks()
                    .find_map(|check| self.changed_name(test, check))
                    .map(|name| format!("sets {name}"))
            })
            .or_else(|| {
                test.printed.as_ref().filter(|bytes| !bytes.is_empty()).map(|_| "prints".to_owned())
            })
            .or_else(|| {
                let source = called.rfind(|source| !matches!(source, Source::Register { .. }))?;
                Some(format!("calls {}", self.source_name(source)))
            })
    }

    fn result_name(&self, test: &Test, check: &Check) -> Option<String> {
        let (own, nearby) = (&self.subject_of(test)?.constants, &self.nearby_constants(test));
        let slot = Slot { name: "", constants: Constants { own, nearby } };
        let name = match (&check.expected, &self.types[check.ty].kind) {
            (Expected::Int(value), TypeKind::Bool) => (*value != 0).to_string(),
            (Expected::Int(value), TypeKind::Char { .. }) => (*value as i128).to_string(),
            (Expected::Int(value), _) => self.integer(*value, check.ty, slot),
            (Expected::Float { bits, .. }, TypeKind::Float { bits: width }) => {
                let value = float_to_f64(*bits, *width);
                Some(value.to_string()).filter(|digits| digits.len() <= 6)?.replace('.', " point ")
            }
            (Expected::Null, _) => "null".to_owned(),
            (Expected::Text(_), _) => "text".to_owned(),
            _ => "non null".to_owned(),
        };
        // A hash or a checksum says nothing in a name.
        let is_long_number =
            name.len() > 7 && name.trim_start_matches('-').starts_with(char::is_numeric);
        (!is_long_number && !name.contains('(')).then_some(name)
    }

    /// The global, or the field of an input, that a check is about.
    fn changed_name(&self, test: &Test, check: &Check) -> Option<&str> {
        match (check.place.root, &check.place.path[..]) {
            (Root::Global(global), _) => Some(&self.unit.globals[global].name),
            (Root::Object(object), [Step::Index(_), Step::Field(position), ..]) => {
                let record = self.types.record(test.case.objects[object].element)?;
                Some(record.fields.get(*position as usize)?.name.as_str())
                    .filter(|name| !name.is_empty())
            }
            _ => None,
        }
    }

    pub(super) fn comment(&self, test: &Test) -> String {
        let mut paragraphs = Vec::new();
        if let Ending::Faults { fault, certain } = &test.ending {
            let file = fault.location.file.file_name().unwrap_or_default().to_string_lossy();
            let kind = if *certain { "Fault" } else { "Fault, if these inputs can occur" };
            paragraphs
                .push(text::commentable(&format!("{kind}: {} in {file}.", fault.kind.describe())));
        }
        let objectives = test.purpose.iter().filter_map(|id| self.unit.objectives.get(*id));
        let mut objectives: Vec<_> = objectives.collect();
        // What the called function decides says more than what its callees do.
        let subject = test.case.calls.last().map(|call| call.function);
        objectives.sort_by_key(|objective| {
            (objective.criterion == "function", Some(objective.function) != subject)
        });
        let mut shown: Vec<_> = objectives
            .iter()
            .take(OBJECTIVES_SHOWN)
            .map(|objective| {
                let is_elsewhere =
                    Some(objective.function) != subject && objective.criterion != "function";
                let place = format!(" in {}", self.unit.functions[objective.function].name);
                describe(objective) + if is_elsewhere { &place } else { "" }
            })
            .collect();
        if objectives.len() > OBJECTIVES_SHOWN {
            shown.push(format!("and {} more", objectives.len() - OBJECTIVES_SHOWN));
        }
        if !shown.is_empty() {
            paragraphs.push(text::commentable(&format!("Covers: {}.", shown.join("; "))));
        }
        if test.white_box {
            paragraphs.push("White-box: it relies on what the unit keeps private.".to_owned());
        }
        if paragraphs.is_empty() { String::new() } else { text::comment(&paragraphs) }
    }
}

fn describe(objective: &Objective) -> String {
    let subject = &objective.subject;
    match objective.text.strip_prefix(subject).filter(|_| !subject.is_empty()) {
        Some(rest) => {
            let short: String = subject.chars().take(LONGEST_SUBJECT).collect();
            format!("`{short}{}`{rest}", if short.len() < subject.len() { "..." } else { "" })
        }
        None => objective.text.clone(),
    }
}

/// Words and numbers as part of an identifier.
fn slug(phrase: &str) -> String {
    let spelled = phrase.replace(" -", " minus ").replace(" + ", " plus ").to_lowercase();
    let words = spelled.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
