//! The comment that says what a test is for.

use std::collections::HashSet;

use chaski_model::objective::Objective;
use chaski_model::test::{Ending, Pace, Test};

use super::{Scope, text};

const OBJECTIVES_SHOWN: usize = 3;
const LONGEST_SUBJECT: usize = 70;
const COVERS: &str = "Covers:";

impl Scope<'_> {
    /// What the called function decides says more than what its callees do, so it comes first.
    pub(super) fn purpose(&self, test: &Test) -> Vec<&Objective> {
        let mut objectives: Vec<_> =
            test.purpose.iter().filter_map(|id| self.unit.objectives.get(*id)).collect();
        let subject = test.case.calls.last().map(|call| call.function);
        objectives.sort_by_key(|objective| {
            (objective.criterion == "function", Some(objective.function) != subject)
        });
        // That the function is called goes without saying, unless there is no more to say.
        let is_obvious =
            |it: &Objective| it.criterion == "function" && Some(it.function) == subject;
        let (is_alone, mut seen) = (objectives.len() == 1, HashSet::new());
        objectives
            .retain(|it| (is_alone || !is_obvious(it)) && seen.insert((it.function, &it.text)));
        objectives
    }

    pub(super) fn comment(&self, test: &Test) -> String {
        let mut paragraphs = Vec::new();
        if let Ending::Faults { fault, certain } = &test.ending {
            let file = fault.location.file.file_name().unwrap_or_default().to_string_lossy();
            let kind = if *certain { "Fault" } else { "Fault, if these inputs can occur" };
            paragraphs
                .push(text::commentable(&format!("{kind}: {} in {file}.", fault.kind.describe())));
        }
        paragraphs.extend(self.coverage(test));
        if test.white_box {
            paragraphs.push("White-box: it relies on what the unit keeps private.".to_owned());
        }
        if test.pace == Pace::Long {
            paragraphs.push("Slow: it runs for long, above all without optimisation.".to_owned());
        }
        if paragraphs.is_empty() { String::new() } else { text::comment(&paragraphs) }
    }

    /// A line for each of the first few objectives.
    fn coverage(&self, test: &Test) -> Vec<String> {
        let (objectives, subject) = (self.purpose(test), test.case.calls.last());
        let shown = objectives.len().min(OBJECTIVES_SHOWN);
        let line = |(at, objective): (usize, &&Objective)| {
            let is_elsewhere = Some(objective.function) != subject.map(|call| call.function)
                && objective.criterion != "function";
            let place = format!(" in {}", self.unit.functions[objective.function].name);
            let end = match objectives.len() - shown {
                _ if at + 1 < shown => ";".to_owned(),
                0 => ".".to_owned(),
                more => format!("; and {more} more."),
            };
            let text = describe(objective) + if is_elsewhere { &place } else { "" } + &end;
            let lead = if at == 0 { COVERS } else { "" };
            format!("{lead:0$} {1}", COVERS.len(), text::commentable(&text))
        };
        objectives[..shown].iter().enumerate().map(line).collect()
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
