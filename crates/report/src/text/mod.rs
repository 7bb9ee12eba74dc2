//! The text report, and the shorter summary that closes a run.

mod coverage;
mod faults;
mod objectives;

use chaski_model::record::{Results, Skipped, TestOrigin, TestRecord, UnitRecord};
pub(crate) use objectives::{cause_name, signed};

use crate::printable::{printable, printable_lines};
use crate::proofs::warnings;

/// How many entries of a list the summary shows.
const SUMMARY_LIMIT: usize = 5;

/// All that is known.
pub fn text(results: &Results) -> String {
    let units = &results.units;
    join([
        coverage::by_function(units),
        faults::certain(units, usize::MAX),
        faults::conditional(units),
        objectives::unknown(units, usize::MAX),
        objectives::interpreted(units),
        objectives::uncoverable(units, false, usize::MAX),
        objectives::uncoverable(units, true, usize::MAX),
        objectives::justified(units),
        list("Warnings", warnings(results).iter().map(printable), usize::MAX),
        objectives::on_fault_paths(units),
        objectives::constant_conditions(units),
        objectives::independence_pairs(units),
        guesses(units),
        dropped(units, usize::MAX),
        skipped(&results.skipped),
        record(units),
        suites(units),
    ])
}

/// Shell commands for the output folder.
#[derive(Default)]
pub struct Commands {
    /// Prints the whole report.
    pub report: String,
    /// Runs its Makefile, given a target.
    pub make: String,
}

/// What was covered, what was found, and how to run the tests.
pub fn summary(results: &Results, commands: &Commands) -> String {
    let units = &results.units;
    join([
        coverage::by_unit(units),
        faults::certain(units, SUMMARY_LIMIT),
        faults::conditional_briefly(units, SUMMARY_LIMIT),
        objectives::unknown(units, SUMMARY_LIMIT),
        objectives::uncoverable(units, false, SUMMARY_LIMIT),
        objectives::uncoverable(units, true, SUMMARY_LIMIT),
        dropped(units, SUMMARY_LIMIT),
        skipped(&results.skipped),
        if units.len() > 1 { all_suites(units, &commands.make) } else { suites(units) },
        format!(
            "For every detail, and the guesses about inputs:\n  {}",
            printable(&commands.report)
        ),
    ])
}

/// What was proved, and why.
pub fn proof_summary(results: &Results) -> String {
    let units = &results.units;
    join([
        coverage::proved(units),
        objectives::uncoverable(units, false, usize::MAX),
        objectives::uncoverable(units, true, usize::MAX),
        skipped(&results.skipped),
    ])
}

/// Sections have no final line break, and are empty when they have nothing to say.
pub(crate) fn join(sections: impl IntoIterator<Item = String>) -> String {
    let sections: Vec<_> = sections.into_iter().filter(|section| !section.is_empty()).collect();
    sections.join("\n\n") + "\n"
}

/// A heading with a count, then at most `limit` entries, indented. The entries are safe to print.
pub(crate) fn list(heading: &str, entries: impl Iterator<Item = String>, limit: usize) -> String {
    let entries: Vec<_> = entries.collect();
    if entries.is_empty() {
        return String::new();
    }
    let mut text = format!("{heading} ({}):", entries.len());
    for line in entries.iter().take(limit).flat_map(|entry| entry.lines()) {
        text += format!("\n  {line}").trim_end_matches(' ');
    }
    if entries.len() > limit {
        text += &format!("\n  and {} more", entries.len() - limit);
    }
    text
}

/// An entry of one line, and an explanation of any length under it.
pub(crate) fn explained(entry: &str, explanation: &str) -> String {
    let explanation = printable_lines(explanation);
    explanation.lines().fold(printable(entry), |text, line| text + "\n  " + line)
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn guesses(units: &[UnitRecord]) -> String {
    let guesses = units.iter().flat_map(|unit| &unit.guesses);
    let entries = guesses.map(|guess| printable(format_args!("{}: {}", guess.owner, guess.text)));
    list("Guesses about inputs", entries, usize::MAX)
}

/// What an assessor needs to repeat the run.
fn record(units: &[UnitRecord]) -> String {
    let entries = units.iter().map(|UnitRecord { provenance, outline, .. }| {
        let tools = provenance.tools.iter().map(|(name, version)| format!("{name} {version}"));
        let flags = provenance.flags.iter().map(|flag| flag.to_string_lossy().into_owned());
        let linked = provenance.linked.iter().map(|file| file.display().to_string());
        let lists = [
            ("tools", Vec::from_iter(tools), ", "),
            ("flags", flags.collect(), " "),
            ("linked", linked.collect(), ", "),
        ];
        let lists = lists.into_iter().filter(|it| !it.1.is_empty());
        let lines = lists.map(|(name, words, between)| format!("{name}: {}", words.join(between)));
        let hashes = outline.files.iter().map(|(file, hash)| format!("XXH3 {hash:016x}: {file}"));
        let lines = Vec::from_iter(lines.chain(hashes).map(printable));
        explained(&provenance.source.to_string_lossy(), &lines.join("\n"))
    });
    list("What these results hold for", entries, usize::MAX)
}

fn dropped(units: &[UnitRecord], limit: usize) -> String {
    let entries = units.iter().flat_map(|unit| {
        let source = unit.provenance.source.to_string_lossy();
        unit.dropped.iter().map(move |reason| explained(&source, reason))
    });
    list("Tests dropped because their native run differed from the interpreter's", entries, limit)
}

pub(crate) fn skipped(sources: &[Skipped]) -> String {
    let entries =
        sources.iter().map(|skipped| explained(&skipped.source.to_string_lossy(), &skipped.reason));
    list("Skipped", entries, usize::MAX)
}

fn generated(unit: &UnitRecord) -> impl Iterator<Item = &TestRecord> {
    unit.tests.iter().filter(|test| test.origin == TestOrigin::Generated)
}

fn all_suites(units: &[UnitRecord], make: &str) -> String {
    let (reproducers, tests): (Vec<_>, Vec<_>) =
        units.iter().flat_map(generated).partition(|test| test.reproducer);
    if units.iter().all(|unit| unit.suite.is_none()) {
        return String::new();
    }
    let make = printable(make);
    let mut text = format!("To run the {}:\n  {make} test", count(tests.len(), "test"));
    if !reproducers.is_empty() {
        text += &format!(
            "\nTo run the {}:\n  {make} faults",
            count(reproducers.len(), "fault reproducer")
        );
    }
    text
}

fn suites(units: &[UnitRecord]) -> String {
    let mut lines = Vec::new();
    for (unit, suite) in units.iter().filter_map(|unit| Some((unit, unit.suite.as_ref()?))) {
        let (reproducers, tests): (Vec<_>, Vec<_>) =
            generated(unit).partition(|test| test.reproducer);
        let white_box = match tests.iter().filter(|test| test.white_box).count() {
            0 => String::new(),
            number => format!(" ({number} white-box)"),
        };
        let (tests, file) = (count(tests.len(), "test"), suite.tests.file.display());
        lines.push(format!("To run the {tests}{white_box} in {file}:"));
        lines.push(format!("  {}", suite.tests.command));
        if let Some(faults) = &suite.faults {
            let reproducers = count(reproducers.len(), "fault reproducer");
            lines.push(format!("To run the {reproducers} in {}:", faults.file.display()));
            lines.push(format!("  {}", faults.command));
        }
    }
    lines.iter().map(printable).collect::<Vec<_>>().join("\n")
}
