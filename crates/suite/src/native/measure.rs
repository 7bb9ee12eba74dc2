//! Runs an input that is too long to interpret, to learn what a test of it should expect.

use std::fs;

use chaski_model::test::{Ending, Test, Verdict};

use super::draft::Draft;
use super::{Native, outcome};
use crate::Error;
use crate::layout::Kind;
use crate::print::{self, Scope, Silenced, notes};

pub(super) fn measure(native: &Native, test: &Test) -> Result<Verdict, Error> {
    let rejected = |reason| Ok(Verdict::Rejected { reason });
    let survey = native.survey()?;
    let scope = Scope::plain(&native.plan, &survey.macros);
    let name = scope.names(std::slice::from_ref(test)).concat();
    let listing = match print::file(
        &scope,
        &native.layout,
        Kind::Tests,
        &Silenced::new(),
        &[(&name, test)],
    ) {
        Ok(listing) => listing,
        Err(unprintable) => {
            let reasons = String::from_iter(unprintable.into_iter().map(|(_, reason)| reason.0));
            return rejected(format!("it cannot be written in C: {reasons}"));
        }
    };
    let draft = Draft::save(native, Kind::Tests, vec![0], &[(&name, test)], listing)?;
    let path = draft.folder.join("notes");
    fs::write(&path, vec![0; notes::file_size(test)]).map_err(Error::io("write", &path))?;
    let objects = &native.objects()?.sanitized;
    let mut trial = draft.sanitized(native, &scope, objects, survey.shared_runtime.as_deref())?;
    // If the unit is to blame, confirming the other tests will say so in full.
    let Some((mut outcomes, labels)) = trial.outcomes.zip(trial.labels.pop()) else {
        let error = trial.diagnostics.iter().find(|diagnostic| diagnostic.is_error);
        let message = error.map(|error| format!(": {}", error.message)).unwrap_or_default();
        return rejected(format!("its test does not build{message}"));
    };
    let ending = match outcomes.remove(&name) {
        None => return rejected("the runner ended before it".to_owned()),
        Some(None) => Ending::Returns,
        Some(Some(failure)) => match ending(native, &failure) {
            Some(ending) => ending,
            None => return rejected(complaint(&failure)),
        },
    };
    let file = fs::read(&path).map_err(Error::io("read", &path))?;
    Ok(Verdict::Measured(notes::read(test, &file, ending, labels)))
}

/// How the code itself chose to end, if that is what the runner took for a failure.
fn ending(native: &Native, failure: &str) -> Option<Ending> {
    let how = failure.lines().next()?;
    if outcome::gist(failure) != how || failure.contains("Sanitizer") {
        return None;
    }
    match how.strip_prefix("exited with status ") {
        Some(status) => status.parse().ok().map(Ending::Exits),
        // The user's own assertions abort without a word that tells them from a plain `abort`.
        None => (how == "killed by signal 6" && native.plan.assertion_handlers.is_none())
            .then_some(Ending::Aborts),
    }
}

fn complaint(failure: &str) -> String {
    match outcome::gist(failure) {
        outcome::OUT_OF_TIME => "it did not end in time natively either".to_owned(),
        "killed by signal 25" => "its native run writes too much".to_owned(),
        gist => format!("its native run fails: {gist}"),
    }
}
