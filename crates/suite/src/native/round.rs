//! Confirms a list of tests: prints them, tries the files, and prints them again without those
//! that a compiler objects to.

use std::path::PathBuf;

use chaski_model::test::{Test, Verdict};

use super::compilers::Survey;
use super::diagnostics::Diagnostic;
use super::draft::{Draft, Trial};
use super::process::in_parallel;
use super::{Native, Objects, outcome};
use crate::Error;
use crate::layout::Kind;
use crate::print::{self, Compiler, Scope, Silenced};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Sanitized,
    Optimised,
    Lint,
}

impl Way {
    fn compiler(self) -> Compiler {
        if self == Self::Optimised { Compiler::Gcc } else { Compiler::Clang }
    }
}

/// What confirming has taught about a unit, which holds for its later files too.
#[derive(Clone, Default)]
pub(super) struct Lessons {
    /// By [`Kind`], so that what one file must turn off leaves the other as it is.
    silenced: [Silenced; 2],
    /// The last file of each kind that was built and run.
    settled: [Option<Settled>; 2],
    /// gcc is missing, or cannot build the unit.
    pub without_gcc: bool,
}

#[derive(Clone)]
struct Settled {
    text: Vec<u8>,
    verdicts: Vec<Option<Verdict>>,
}

impl Lessons {
    pub fn silenced(&self, kind: Kind) -> &Silenced {
        &self.silenced[kind as usize]
    }
}

pub(super) struct Rounds<'a> {
    native: &'a Native<'a>,
    survey: &'a Survey,
    objects: &'a Objects,
    scope: &'a Scope<'a>,
    tests: &'a [Test],
    names: &'a [String],
    lessons: Lessons,
    verdicts: Vec<Option<Verdict>>,
}

impl<'a> Rounds<'a> {
    pub fn confirm(
        native: &Native,
        survey: &Survey,
        objects: &Objects,
        tests: &[Test],
    ) -> Result<(Vec<Verdict>, Lessons), Error> {
        let scope = &Scope::new(&native.plan, &survey.macros);
        let invisible = |test: &Test| {
            let kind = test
                .fault()
                .map(|fault| fault.kind)
                .filter(|kind| outcome::symptoms(*kind).is_empty())?;
            Some(Verdict::Rejected {
                reason: format!("no sanitizer in use reports an {}", kind.describe()),
            })
        };
        let verdicts = tests.iter().map(invisible).collect();
        let (names, lessons) = (&scope.names(tests), native.lessons.clone());
        let mut rounds = Rounds { native, survey, objects, scope, tests, names, lessons, verdicts };
        while rounds.verdicts.iter().any(Option::is_none) {
            rounds.round()?;
        }
        Ok((rounds.verdicts.into_iter().flatten().collect(), rounds.lessons))
    }

    /// Each round gives some test its verdict, or learns a lesson. The builds take far longer than
    /// the lint, so they wait until that has no objection.
    fn round(&mut self) -> Result<(), Error> {
        let drafts = [self.draft(Kind::Tests)?, self.draft(Kind::Faults)?];
        let mut drafts: Vec<_> = drafts.into_iter().flatten().collect();
        drafts.retain(|draft| !self.recall(draft));
        let (native, jobs) = (self.native, self.native.plan.jobs);
        let lints = in_parallel(jobs, &drafts, |draft| draft.lint(native));
        let lints = lints.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut has_changed = false;
        for (draft, lint) in drafts.iter().zip(&lints) {
            has_changed |= self.heed_all(Way::Lint, draft, lint);
        }
        if has_changed { Ok(()) } else { self.build_and_run(&drafts) }
    }

    fn build_and_run(&mut self, drafts: &[Draft]) -> Result<(), Error> {
        let gcc_objects = self.objects.optimised.as_deref().filter(|_| !self.lessons.without_gcc);
        // gcc takes longest, so it starts first.
        let optimised = drafts.iter().filter(|it| it.kind == Kind::Tests && gcc_objects.is_some());
        let attempts: Vec<_> = optimised
            .map(|draft| (Way::Optimised, draft))
            .chain(drafts.iter().map(|draft| (Way::Sanitized, draft)))
            .collect();
        let trials = in_parallel(self.native.plan.jobs, &attempts, |(way, draft)| match way {
            Way::Optimised => self.optimised(draft, gcc_objects.unwrap_or_default()),
            _ => self.sanitized(draft),
        });
        let trials = trials.into_iter().collect::<Result<Vec<_>, _>>()?;
        for draft in drafts {
            let own =
                attempts.iter().zip(&trials).filter(|((_, tried), _)| tried.kind == draft.kind);
            let own: Vec<_> = own.map(|((way, _), trial)| (*way, trial)).collect();
            let mut has_changed = false;
            for (way, trial) in &own {
                has_changed |= self.heed_all(*way, draft, trial);
            }
            if !has_changed {
                self.settle(draft, &own)?;
                let verdicts =
                    draft.positions.iter().map(|at| self.verdicts[*at].clone()).collect();
                self.lessons.settled[draft.kind as usize] =
                    Some(Settled { text: draft.listing.text.clone(), verdicts });
            }
        }
        Ok(())
    }

    /// Repeats the verdicts on a file, if this very text has been built and run.
    fn recall(&mut self, draft: &Draft) -> bool {
        let settled = self.lessons.settled[draft.kind as usize].as_ref();
        let Some(settled) = settled.filter(|settled| settled.text == draft.listing.text) else {
            return false;
        };
        for (position, verdict) in draft.positions.iter().zip(&settled.verdicts) {
            self.verdicts[*position].clone_from(verdict);
        }
        true
    }

    fn sanitized(&self, draft: &Draft) -> Result<Trial, Error> {
        let Self { native, scope, objects, survey, .. } = self;
        draft.sanitized(native, scope, &objects.sanitized, survey.shared_runtime.as_deref())
    }

    fn optimised(&self, draft: &Draft, objects: &[PathBuf]) -> Result<Trial, Error> {
        match draft.optimised(self.native, objects) {
            Err(Error::Io { action: "run", cause, .. }) => {
                Ok(Trial { refusal: Some(cause.to_string()), ..Trial::default() })
            }
            other => other,
        }
    }

    /// The file of those tests of one kind that have no verdict, if there are any.
    fn draft(&mut self, kind: Kind) -> Result<Option<Draft<'a>>, Error> {
        loop {
            let is_open =
                |at: &usize| self.verdicts[*at].is_none() && Kind::of(&self.tests[*at]) == kind;
            let positions: Vec<_> = (0..self.tests.len()).filter(is_open).collect();
            if positions.is_empty() {
                return Ok(None);
            }
            let named: Vec<_> =
                positions.iter().map(|&at| (self.names[at].as_str(), &self.tests[at])).collect();
            match print::file(
                self.scope,
                &self.native.layout,
                kind,
                self.lessons.silenced(kind),
                &named,
            ) {
                Ok(listing) => {
                    return Draft::save(self.native, kind, positions, &named, listing).map(Some);
                }
                Err(unprintable) => {
                    for (at, reason) in unprintable {
                        self.reject(
                            positions[at],
                            format!("it cannot be written in C: {}", reason.0),
                        );
                    }
                }
            }
        }
    }

    fn reject(&mut self, position: usize, reason: String) {
        let reason = format!("{}: {reason}", self.names[position]);
        self.verdicts[position].get_or_insert(Verdict::Rejected { reason });
    }

    fn heed_all(&mut self, way: Way, draft: &Draft, trial: &Trial) -> bool {
        // What gcc says of the tests means nothing if it cannot build the unit.
        if way == Way::Optimised && trial.diagnostics.iter().any(Diagnostic::is_hopeless) {
            return false;
        }
        trial.diagnostics.iter().filter(|diagnostic| self.heed(way, draft, diagnostic)).count() > 0
    }

    /// Turns a warning off or rejects the test that drew it, and tells whether the file changes.
    fn heed(&mut self, way: Way, draft: &Draft, diagnostic: &Diagnostic) -> bool {
        if !diagnostic.is_error && !diagnostic.is_in_file {
            return false;
        }
        let flags = &self.native.plan.source.flags;
        let option = diagnostic.option.as_ref().filter(|option| {
            let is_asked_for =
                flags.iter().any(|flag| flag.to_string_lossy().replace("error=", "") == **option);
            diagnostic.test.is_none() || diagnostic.is_expected() || is_asked_for
        });
        let warning = option.map(|option| (way.compiler(), option.clone()));
        if let Some(warning) = warning.filter(|warning| !draft.listing.silenced.contains(warning)) {
            self.lessons.silenced[draft.kind as usize].insert(warning);
            return true;
        }
        let Some(test) = diagnostic.test else { return false };
        self.reject(
            draft.positions[test],
            format!("{} says: {}", way.compiler().name(), diagnostic.message),
        );
        true
    }

    /// Gives the verdicts on a file that no compiler has anything more to say about.
    fn settle(&mut self, draft: &Draft, trials: &[(Way, &Trial)]) -> Result<(), Error> {
        let find = |wanted| trials.iter().find(|(way, _)| *way == wanted).map(|(_, trial)| *trial);
        let refusal = |way| find(way).and_then(|trial| trial.refusal.as_deref());
        if let Some(message) = refusal(Way::Sanitized) {
            return Err(self.native.build_error(message));
        }
        self.lessons.without_gcc |= refusal(Way::Optimised).is_some();
        let Some(sanitized) = find(Way::Sanitized) else { return Ok(()) };
        for ((&position, name), labels) in
            draft.positions.iter().zip(&draft.names).zip(&sanitized.labels)
        {
            let failure = |way| {
                let outcome = find(way)?.outcomes.as_ref()?.get(*name);
                outcome.map_or(Some("the runner ended before it"), Option::as_deref)
            };
            let objection = match self.tests[position].fault() {
                Some(fault) => outcome::misfit(fault.kind, failure(Way::Sanitized)),
                None => {
                    [(Way::Sanitized, "under the sanitizers"), (Way::Optimised, "with gcc -O2")]
                        .into_iter()
                        .find_map(|(way, how)| {
                            Some(format!("it fails {how}: {}", outcome::gist(failure(way)?)))
                        })
                }
            };
            match objection {
                Some(reason) => self.reject(position, reason),
                None => {
                    let (name, labels) = ((*name).to_owned(), labels.clone());
                    self.verdicts[position] = Some(Verdict::Confirmed { name, labels });
                }
            }
        }
        Ok(())
    }
}
