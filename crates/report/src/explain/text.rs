//! An explanation for people.

use std::path::Path;

use chaski_model::diagnosis::Remedy;
use chaski_model::objective::Location;
use chaski_model::record::{ObjectiveRecord, Outcome};

use super::{Asked, Explanation, Ranked};
use crate::printable::printable;
use crate::text::{cause_name, explained, join, list, signed};
use crate::{independence, proofs, snippet};

/// How many of the objectives behind a blocker are listed, unless all are asked for.
const OBJECTIVES_SHOWN: usize = 5;

impl Explanation<'_> {
    /// With at most `limit` blockers. Without one, every objective behind them is listed too.
    pub fn to_text(&self, limit: Option<usize>) -> String {
        let unknown: usize = self.blockers.iter().map(|it| it.behind.len()).sum();
        let opening = match &self.objectives {
            Some(objectives) => list("Objectives", objectives.iter().map(asked), usize::MAX),
            None if unknown == 0 => "No objective is unknown. `chaski explain FILE:LINE` shows the test or proof of each.".to_owned(),
            None => format!("{} behind {}.", count(unknown, "unknown objective"), count(self.blockers.len(), "blocker")),
        };
        let (shown, rest) =
            self.blockers.split_at(limit.unwrap_or(usize::MAX).min(self.blockers.len()));
        let objectives = limit.map_or(usize::MAX, |_| OBJECTIVES_SHOWN);
        let closing = (!rest.is_empty()).then(|| {
            let behind = rest.iter().map(|it| it.behind.len()).sum();
            format!(
                "--all shows {} with {}.",
                count(rest.len(), "more blocker"),
                count(behind, "objective")
            )
        });
        join(
            [opening]
                .into_iter()
                .chain(shown.iter().map(|it| self.blocker_text(it, objectives)))
                .chain(closing),
        )
    }

    fn blocker_text(
        &self,
        ranked @ Ranked { rank, unit, blocker, behind }: &Ranked,
        limit: usize,
    ) -> String {
        let location =
            Location { file: blocker.file.clone().into(), line: blocker.line, column: 0 };
        let source = self.project.line(unit, Path::new(&blocker.file), blocker.line);
        let heading = format!("{rank}. {}", cause_name(blocker.cause));
        let message = format!("in {}: {}", blocker.function, blocker.text);
        let place = snippet(&heading, &message, &location, source.as_deref(), &[]);
        let evidence =
            self.evidence(ranked).into_iter().map(|it| format!("\n  - {}", printable(it)));
        let remedies = self.remedies(ranked).iter().map(remedy).collect::<String>();
        let behind = list("Behind it", behind.iter().map(|it| printable(entry(it))), limit);
        format!(
            "{place}\nWhy: {}{}{remedies}\n{behind}",
            printable(&blocker.reason),
            String::from_iter(evidence)
        )
    }
}

/// What is to be pasted stands on lines of its own.
fn remedy(Remedy { text, options, toml, .. }: &Remedy) -> String {
    let quote = |word: &String| shlex::try_quote(word).map_or_else(|_| word.clone(), String::from);
    let words = Vec::from_iter(options.iter().map(quote)).join(" ");
    let lead = match (words.is_empty(), toml.is_empty()) {
        (true, true) => ".",
        (_, true) => ". Give `chaski gen`:",
        (_, false) => ". In chaski.toml:",
    };
    let pasted = toml.lines().chain((!words.is_empty()).then_some(words.as_str()));
    format!(
        "\nTry: {}{lead}{}",
        printable(text),
        String::from_iter(pasted.map(|line| format!("\n    {}", printable(line))))
    )
}

fn entry(
    ObjectiveRecord { location: Location { file, line, column }, function, text, .. }: &ObjectiveRecord,
) -> String {
    format!("{}:{line}:{column}: in {function}: {text}", file.display())
}

fn asked(Asked { objective, rank }: &Asked) -> String {
    let status = match &objective.outcome {
        Outcome::Covered { tests, on_fault_path } => {
            let way = if *on_fault_path { " on the way to a fault," } else { "" };
            format!("covered{way} by {}", tests.join(", "))
        }
        Outcome::Uncoverable(proof) => format!("uncoverable: {}", proofs::explanation(proof)),
        _ if objective.justification.is_some() => {
            format!("justified: {}", String::from_iter(objective.justification.iter().map(signed)))
        }
        Outcome::Unknown { cause, .. } => {
            let missing =
                independence::missing(objective).into_iter().map(|it| format!("\nmissing: {it}"));
            let blocker = rank.map(|rank| format!(", behind blocker {rank}")).unwrap_or_default();
            format!("unknown: {}{blocker}{}", cause_name(*cause), String::from_iter(missing))
        }
    };
    explained(&entry(objective), &status)
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
