//! Confirms a list of tests: prints them, tries the files, and prints them again without those
//! that a compiler objects to.

use chaski_model::test::{Test, Verdict};

use super::compilers::Survey;
use super::diagnostics::Diagnostic;
use super::draft::{Draft, Trial};
use super::process::in_parallel;
use super::{Native, Objects, outcome};
use crate::layout::Kind;
use crate::print::{self, Compiler, Scope, Silenced};
use crate::{Error, Framework};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Lint,
    GccLint,
    Sanitized,
    Optimised,
    /// For a bare file that gcc cannot build.
    Unprobed,
    OnTarget,
    ProbedOnTarget,
}

impl Way {
    fn compiler(self, native: &Native) -> Compiler {
        let is_clang = native.plan.platform.is_some_and(|it| it.version.contains("clang"));
        match self {
            Self::Lint | Self::Sanitized | Self::Unprobed => Compiler::Clang,
            Self::OnTarget | Self::ProbedOnTarget if is_clang => Compiler::Clang,
            _ => Compiler::Gcc,
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::Sanitized => "under the sanitizers",
            Self::Optimised => "with gcc -O2",
            Self::OnTarget | Self::ProbedOnTarget => "on the target",
            Self::Lint | Self::GccLint | Self::Unprobed => "with clang",
        }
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
    verdicts: Vec<Verdict>,
}

impl Lessons {
    pub fn silence(&mut self, kind: Kind, silenced: Silenced) {
        self.silenced[kind as usize].extend(silenced);
    }

    pub fn silenced(&self, kind: Kind) -> &Silenced {
        &self.silenced[kind as usize]
    }
}

pub(super) struct Rounds<'a> {
    native: &'a Native<'a>,
    survey: &'a Survey,
    objects: &'a Objects,
    scope: &'a Scope<'a>,
    /// For reproducers, which no framework has a place for.
    plain: &'a Scope<'a>,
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
        let plain = &Scope::plain(&native.plan, &survey.macros);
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
        let (names, lessons) = (&native.earlier.names(scope, tests), native.lessons.clone());
        let mut rounds =
            Rounds { native, survey, objects, scope, plain, tests, names, lessons, verdicts };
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
        let lints =
            in_parallel(self.native.plan.jobs, &drafts, |draft| self.attempt(Way::Lint, draft));
        let lints = lints.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut has_changed = false;
        for (draft, lint) in drafts.iter().zip(&lints) {
            has_changed |= self.heed_all(Way::Lint, draft, lint);
        }
        if has_changed { Ok(()) } else { self.build_and_run(&drafts) }
    }

    /// gcc takes longest, so it starts first.
    fn ways(&self, draft: &Draft) -> &'static [Way] {
        let has_gcc = self.objects.optimised.is_some() && !self.lessons.without_gcc;
        let mut flags = self.native.plan.source.flags.iter().map(|flag| flag.to_string_lossy());
        let is_strict = flags.any(|flag| flag.starts_with("-Werror") || flag == "-pedantic-errors");
        match (draft.kind, draft.framework) {
            (Kind::Faults, _) if has_gcc && is_strict => &[Way::GccLint, Way::Sanitized],
            (Kind::Faults, _) => &[Way::Sanitized],
            _ if self.native.plan.runner().is_some() => &[Way::OnTarget, Way::ProbedOnTarget],
            _ if has_gcc => &[Way::Optimised, Way::Sanitized],
            (_, Framework::Bare) => &[Way::Unprobed, Way::Sanitized],
            _ => &[Way::Sanitized],
        }
    }

    fn attempt(&self, way: Way, draft: &Draft) -> Result<Trial, Error> {
        let native = self.native;
        let trial = match (way, native.plan.runner()) {
            (Way::Lint, _) => draft.lint(native),
            (Way::GccLint, _) => draft.gcc_lint(native),
            (Way::Optimised, _) => {
                draft.optimised(native, self.objects.optimised.as_deref().unwrap_or_default())
            }
            (Way::Sanitized, _) => self.sanitized(draft),
            (Way::ProbedOnTarget, Some(runner)) => {
                draft.probed_on_target(native, &runner, self.scope)
            }
            _ => draft.unprobed(native, &[]),
        };
        match trial {
            Err(Error::Io { action: "run", cause, .. })
                if matches!(way, Way::Optimised | Way::GccLint) =>
            {
                Ok(Trial { refusal: Some(cause.to_string()), ..Trial::default() })
            }
            other => other,
        }
    }

    fn build_and_run(&mut self, drafts: &[Draft]) -> Result<(), Error> {
        let attempts =
            drafts.iter().flat_map(|draft| self.ways(draft).iter().map(move |way| (*way, draft)));
        let attempts = Vec::from_iter(attempts);
        let trials =
            in_parallel(self.native.plan.jobs, &attempts, |(way, draft)| self.attempt(*way, draft));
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
                let verdicts = draft.positions.iter().map(|at| self.verdicts[*at].clone());
                self.lessons.settled[draft.kind as usize] = Option::from_iter(verdicts)
                    .map(|verdicts| Settled { text: draft.listing.text.clone(), verdicts });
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
            self.verdicts[*position] = Some(verdict.clone());
        }
        true
    }

    /// A bare runner would restore the sanitizers' own state, so there its tests get the plain one.
    fn sanitized(&self, draft: &Draft) -> Result<Trial, Error> {
        let Self { native, plain, objects, survey, .. } = self;
        let run = |draft: &Draft| {
            draft.sanitized(native, plain, &objects.sanitized, survey.shared_runtime.as_deref())
        };
        if draft.framework != Framework::Bare {
            return run(draft);
        }
        let named = self.named(&draft.positions);
        let listing =
            print::file(plain, &native.layout, draft.kind, &draft.listing.silenced, &named)
                .map_err(|_| {
                    let problem = "a bare test cannot be written for the plain runner".to_owned();
                    Error::Internal { path: native.plan.source.path.clone(), problem }
                })?;
        run(&Draft::save(native, draft.kind, Vec::new(), &named, listing)?)
    }

    fn named(&self, positions: &[usize]) -> Vec<(&'a str, &'a Test)> {
        positions.iter().map(|&at| (self.names[at].as_str(), &self.tests[at])).collect()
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
            let named = self.named(&positions);
            match print::file(
                if kind == Kind::Tests { self.scope } else { self.plain },
                &self.native.layout,
                kind,
                self.lessons.silenced(kind),
                &named,
            ) {
                Ok(listing) => {
                    return Draft::save(self.native, kind, positions, &named, listing).map(Some);
                }
                Err(unprintable) => {
                    let is_bare =
                        kind == Kind::Tests && self.native.plan.framework == Framework::Bare;
                    let language = if is_bare {
                        "for a bare target"
                    } else if self.native.layout.is_cxx {
                        "in C++"
                    } else {
                        "in C"
                    };
                    for (at, reason) in unprintable {
                        self.reject(
                            positions[at],
                            format!("it cannot be written {language}: {}", reason.0),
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
        let is_gcc = way.compiler(self.native) == Compiler::Gcc;
        if is_gcc && trial.diagnostics.iter().any(Diagnostic::is_hopeless) {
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
        let option = diagnostic.option.as_ref().filter(|_| {
            let is_asked_for =
                flags.iter().any(|flag| diagnostic.is_asked_for(&flag.to_string_lossy()));
            diagnostic.test.is_none()
                || diagnostic.is_expected()
                || is_asked_for
                || way == Way::GccLint
        });
        let warning = option.map(|option| (way.compiler(self.native), option.clone()));
        if let Some(warning) = warning.filter(|warning| !draft.listing.silenced.contains(warning)) {
            self.lessons.silenced[draft.kind as usize].insert(warning);
            return true;
        }
        let Some(test) = diagnostic.test.filter(|_| way != Way::GccLint) else { return false };
        self.reject(
            draft.positions[test],
            format!("{} says: {}", way.compiler(self.native).name(), diagnostic.message),
        );
        true
    }

    /// Gives the verdicts on a file that no compiler has anything more to say about.
    fn settle(&mut self, draft: &Draft, trials: &[(Way, &Trial)]) -> Result<(), Error> {
        for (way, trial) in trials {
            match (way, trial.refusal.as_deref()) {
                (Way::GccLint, _) | (_, None) => {}
                (Way::Optimised, Some(_)) => self.lessons.without_gcc = true,
                (Way::OnTarget | Way::ProbedOnTarget, Some(message)) => {
                    return Err(self.native.target_error(message));
                }
                (_, Some(message)) => return Err(self.native.build_error(message)),
            }
        }
        // The one with probes is the last, and its failures say most.
        let runs =
            trials.iter().rev().filter_map(|(way, trial)| Some((*way, trial.outcomes.as_ref()?)));
        let runs = Vec::from_iter(runs);
        let is_bare = draft.framework == Framework::Bare;
        let Some((_, probed)) = trials.last().filter(|_| !is_bare || runs.len() == trials.len())
        else {
            return Ok(());
        };
        for (at, (&position, name)) in draft.positions.iter().zip(&draft.names).enumerate() {
            let mut failures = runs.iter().filter_map(|(way, outcomes)| {
                let ended =
                    (!is_bare || *way == Way::Sanitized).then_some("the runner ended before it");
                Some((way, outcomes.get(*name).map_or(ended, Option::as_deref)?))
            });
            let objection = match (self.tests[position].fault(), failures.next()) {
                (Some(fault), failure) => outcome::misfit(fault.kind, failure.map(|it| it.1)),
                (None, failure) => failure
                    .map(|(way, it)| format!("it fails {}: {}", way.describe(), outcome::gist(it))),
            };
            // Where a test has ended a bare run, those after it wait for the next round.
            let has_run = !is_bare || runs.iter().all(|(_, outcomes)| outcomes.contains_key(*name));
            match (objection, probed.labels.get(at).filter(|_| has_run)) {
                (Some(reason), _) => self.reject(position, reason),
                (None, Some(labels)) => {
                    let (name, labels) = ((*name).to_owned(), labels.clone());
                    self.verdicts[position] = Some(Verdict::Confirmed { name, labels });
                }
                (None, None) => {}
            }
        }
        Ok(())
    }
}
