//! `chaski check`: tries to prove each property, and searches for a test against those that are left.

mod ensures;
mod verdicts;
mod wrapper;

use std::path::{Path, PathBuf};
use std::time::Instant;

use chaski_engines::{Engine, Settings};
use chaski_exec::Program;
use chaski_front::Analysed;
use chaski_report::{Checked, CheckedUnit};
use ensures::Wrapped;
use verdicts::Verdicts;

use crate::budget::{self, Share};
use crate::progress::Progress;
use crate::scope::Selection;
use crate::search::{Job, Searcher};
use crate::solver::Found;
use crate::units::Units;
use crate::{Budget, Error, Options, layout};

/// Within the output folder. No subfolder that `gen` makes has a dot in its name.
const FOLDER: &str = "check.d";

pub(crate) struct Outcome {
    pub checked: Checked,
    pub notes: Vec<String>,
    /// Says which proofs a test has contradicted.
    pub defect: Option<Error>,
}

/// `ensures` are postconditions of the entry points, in C.
pub(crate) fn check(options: &Options, ensures: &[String]) -> Result<Outcome, Error> {
    let conditions =
        Result::<Vec<_>, _>::from_iter(ensures.iter().map(|it| ensures::one_line(it)))?;
    options.on_cores(|| run(options, &conditions))
}

fn run(options: &Options, conditions: &[String]) -> Result<Outcome, Error> {
    let progress = Progress::new(options);
    let (compiler, solver, Units { mut jobs, mut failures, notes }) =
        Units::with_tools(options, &progress, |options| Ok(Found::for_proofs(options)))?;
    let folder = options.out.join(FOLDER);
    let _lock = chaski_store::lock(&folder).map_err(Error::input)?;
    let paths = Vec::from_iter(jobs.iter().map(|job| job.path().to_owned()));
    let subfolders = layout::subfolders(&Vec::from_iter(paths.iter().map(PathBuf::as_path)), &[]);
    for (job, subfolder) in jobs.iter_mut().zip(subfolders) {
        job.subfolder = Path::new(FOLDER).join(subfolder);
    }
    let wrapped = ensures::wrap(&compiler, options, &mut jobs, conditions)?;

    let (compiler, progress, solver) = (&compiler, &progress, &solver);
    let searcher = Searcher { options, compiler, progress, solver, objects: Default::default() };
    let outcomes = budget::work_through(
        options,
        jobs.into_iter().zip(wrapped).collect(),
        |(job, _)| job.objectives().max(1),
        |(job, wrapped), share| check_unit(&searcher, job, wrapped, share),
    );
    let (units, contradictions): (_, Vec<_>) =
        failures.survivors(paths.into_iter().zip(outcomes))?.into_iter().unzip();
    let checked = Checked { units, skipped: failures.skipped(&options.out) };
    Ok(Outcome { checked, notes, defect: Error::contradicted(&contradictions.concat()) })
}

/// Also gives the properties that were both proved and refuted.
fn check_unit(
    searcher: &Searcher,
    job: Job,
    wrapped: Option<Wrapped>,
    share: Share,
) -> Result<(CheckedUnit, Vec<String>), Error> {
    let Searcher { options, compiler, solver, .. } = searcher;
    let (source, line) = (job.path().to_owned(), searcher.progress.compiling(job.path().display()));
    let Analysed { mut unit, module, assertion_handlers, .. } = job.analysed;
    options.go_on()?;
    // A wrapped unit is linked as the user's own source is.
    let (module, mut files) = compiler.link_files(&unit, module)?;
    let spellings = files.clone();
    if let Some(wrapped) = &wrapped {
        files.unit = wrapped.source.clone();
        unit.source.clone_from(&files.unit.path);
    }
    let settings = |budget| options.settings(&job.entries, solver, Share { budget, ..share });

    line.set_message("proving");
    let start = Instant::now();
    let for_proofs = match share.budget {
        Budget::Time(time) => Budget::Time(time / 2),
        Budget::Steps(steps) => Budget::Steps(steps / 2),
    };
    let (properties, mut stats) =
        chaski_engines::prove::properties(&unit, &module, &settings(for_proofs));
    // An interrupted prover may list nothing, which must not pass for all being proved.
    if properties.is_empty() {
        options.go_on()?;
    }
    let selection = Selection::new(options)?;
    let mut verdicts = Verdicts::new(&unit, &spellings, wrapped.as_ref(), &selection, properties);
    drop(line);

    let mut reproducers = None;
    if verdicts.has_open() && !options.is_cancelled() {
        let left = match share.budget {
            Budget::Time(time) => Budget::Time(time.saturating_sub(start.elapsed()).max(time / 4)),
            Budget::Steps(steps) => Budget::Steps(steps.div_ceil(2)),
        };
        let settings = Settings {
            engines: vec![Engine::Fuzz, Engine::Concolic, Engine::Constraint],
            hunts_faults: true,
            ..settings(left)
        };
        let progress = searcher.progress.unit(&source);
        let program = Program::new(unit, compiler.add_models(module)?);
        let (findings, suite) = searcher.write_tests(
            &program,
            &files,
            &assertion_handlers,
            job.subfolder,
            settings,
            &progress,
        )?;
        verdicts.add_faults(&program, &job.entries, &findings);
        stats += findings.stats;
        reproducers = suite.faults;
    }
    let (properties, contradictions) = verdicts.finish();
    Ok((CheckedUnit { source, properties, reproducers, stats }, contradictions))
}
