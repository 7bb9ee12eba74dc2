//! The names of tests: the function, the outcome and, if need be, the circumstance. They have no
//! line numbers, so they survive edits elsewhere.

use std::collections::HashSet;

use chaski_model::case::Source;
use chaski_model::cxx::{Literal, identifier};
use chaski_model::objective::Objective;
use chaski_model::scalar::float_to_f64;
use chaski_model::test::{Check, Ending, Expected, Root, Test};
use chaski_model::types::TypeKind;
use chaski_model::unit::Function;

use super::Scope;
use super::constants::{Constants, Slot};

/// What fits on the line that defines a test, with a number after it.
const LONGEST_NAME: usize = 78;

/// Each operator as it reads when its condition is true, and when it is false.
const COMPARISONS: [(&str, &str, &str); 7] = [
    (" == ", "is", "is not"),
    (" != ", "is not", "is"),
    (" <= ", "at most", "above"),
    (" >= ", "at least", "below"),
    (" < ", "below", "at least"),
    (" > ", "above", "at most"),
    (" & ", "has", "lacks"),
];

impl Scope<'_> {
    /// A name for each test. Those that would share one add their circumstance, or else a number.
    pub fn names(&self, tests: &[Test]) -> Vec<String> {
        let plain: Vec<_> = tests.iter().map(|test| self.wished_name(test)).collect();
        let wish = |(test, name): (&Test, &String)| {
            let is_shared = plain.iter().filter(|other| *other == name).nth(1).is_some();
            match is_shared
                .then(|| self.circumstance(test, LONGEST_NAME.saturating_sub(name.len() + 1)))
                .flatten()
            {
                Some(circumstance) => self.own(&format!("{name}_{circumstance}")),
                None => self.own(name),
            }
        };
        let wishes: Vec<_> = tests.iter().zip(&plain).map(wish).collect();
        let mut taken: HashSet<_> = wishes.iter().cloned().collect();
        let mut granted = HashSet::new();
        let name = |wish: &String| {
            let joint = if wish.ends_with(char::is_numeric) { "_case_" } else { "_" };
            let mut numbered = (2..).map(|number| self.own(&format!("{wish}{joint}{number}")));
            match granted.insert(wish.clone()) {
                true => wish.clone(),
                false => numbered.find(|name| taken.insert(name.clone())).unwrap_or_default(),
            }
        };
        wishes.iter().map(name).collect()
    }

    /// A failing allocation, a message that the code leaves, or a short condition that it covers.
    fn circumstance(&self, test: &Test, room: usize) -> Option<String> {
        let starved = (!test.case.failing_allocations.is_empty()).then(|| "without memory".into());
        let messages = test.checks.iter().filter_map(|check| match &check.expected {
            Expected::Text(text) if !matches!(check.place.root, Root::Result(_)) => {
                let message = str::from_utf8(text).ok()?;
                let is_prose = message.split(' ').filter(|word| word.len() > 2).count() > 1;
                is_prose.then(|| format!("with {message}"))
            }
            _ => None,
        });
        let conditions = self.purpose(test).into_iter().take(3).filter_map(condition);
        let phrases =
            starved.into_iter().chain(self.options(test)).chain(messages).chain(conditions);
        phrases.map(|phrase| slug(&phrase).to_lowercase()).find(|it| it.len() <= room)
    }

    /// The options that a program is run with.
    fn options(&self, test: &Test) -> Option<String> {
        let words = self.command_line(test).into_iter().skip(1).filter(|it| it.starts_with(b"-"));
        let options = Vec::from_iter(words.map(|word| slug(&String::from_utf8_lossy(&word))));
        options.iter().any(|it| !it.is_empty()).then(|| format!("given {}", options.join(" ")))
    }

    fn subject_of(&self, test: &Test) -> Option<&Function> {
        Some(&self.unit.functions[test.case.calls.last()?.function])
    }

    fn wished_name(&self, test: &Test) -> String {
        let function = self.subject_of(test).map_or("", |function| &function.name);
        let function = if self.is_cxx() {
            identifier(&function.replace(" [new]", "").replace(" [unique]", ""))
        } else {
            function.to_owned()
        };
        let function = function.trim_matches('_');
        let outcome = match &test.ending {
            Ending::Faults { fault, .. } => {
                return format!("fault_{function}_{}", slug(&fault.kind.describe().to_lowercase()));
            }
            Ending::Exits(status) => Some(format!("exits with {status}")),
            Ending::Aborts => Some("aborts".to_owned()),
            Ending::Throws(thrown) => {
                let name = self.exception_of(thrown).and_then(|it| it.spelling.rsplit("::").next());
                Some(format!("throws {}", name.unwrap_or_default()))
            }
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
        let result = test
            .checks
            .iter()
            .find(|check| check.place.root == Root::Result(last) && check.place.path.is_empty());
        let returns = result
            .and_then(|check| self.result_name(test, check))
            .map(|value| format!("returns {}", value.to_lowercase()));
        let called = test.stub_calls.iter().filter(|(_, count)| *count > 0);
        let mut called = called.map(|(script, _)| &test.case.scripts[*script].source);
        returns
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
            (Expected::Int(value), _) => {
                self.integer(*value, check.ty, slot).rsplit("::").next()?.to_owned()
            }
            (Expected::Literal(Literal::Text(text)), _) if text.is_empty() => "empty".to_owned(),
            (Expected::Literal(Literal::Parts(parts)), _) if parts.is_empty() => {
                "nothing".to_owned()
            }
            (Expected::Literal(_), _) => return None,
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
}

/// An objective in words, if it is a plain comparison, flag or case.
fn condition(objective: &Objective) -> Option<String> {
    let subject = objective.subject.as_str();
    let holds = match objective.text.strip_prefix(subject)? {
        " is true" => true,
        " is false" => false,
        " is taken" => {
            return Some(format!("in case {}", operand(subject.strip_prefix("case ")?)?));
        }
        _ => return None,
    };
    let comparison = COMPARISONS.iter().find_map(|(operator, if_true, if_false)| {
        Some((subject.split_once(operator)?, if holds { if_true } else { if_false }))
    });
    Some(match (comparison, subject.strip_prefix('!')) {
        (Some(((left, right), verb)), _) => {
            format!("when {} {verb} {}", operand(left)?, operand(right)?)
        }
        (None, negated) => {
            let is_set = holds == negated.is_none();
            format!(
                "when {}{}",
                if is_set { "" } else { "not " },
                operand(negated.unwrap_or(subject))?
            )
        }
    })
}

/// A name, a number, a letter, or the last of a chain of fields.
fn operand(source: &str) -> Option<&str> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let source = source.trim().trim_matches('\'');
    let mut chain = source.split("->").flat_map(|part| part.split('.'));
    let is_fraction = source.starts_with(char::is_numeric) && source.contains('.');
    (chain.clone().all(is_word) && !is_fraction).then(|| chain.by_ref().last()).flatten()
}

/// Words and numbers as part of an identifier.
fn slug(phrase: &str) -> String {
    let spelled = phrase.replace(" -", " minus ").replace(" + ", " plus ");
    let words = spelled.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
