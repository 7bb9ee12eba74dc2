//! Marks what is uncoverable, and leaves the tests of the output folder as they are.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use chaski_engines::Settings;
use chaski_front::Analysed;
use chaski_model::findings::Findings;
use chaski_model::objective::LabelId;
use chaski_model::record::{Outcome, Results, UnitRecord};
use chaski_model::unit::Unit;
use chaski_store::Store;

use crate::budget::{self, Share};
use crate::compiler::Compiler;
use crate::generate::record_skipped;
use crate::justifications::Justifications;
use crate::progress::Progress;
use crate::search::Job;
use crate::solver::Found;
use crate::units::Units;
use crate::{Error, Options, Report, layout, ledger};

/// Proves objectives uncoverable, and records that in the output folder. It builds nothing natively
/// and writes no tests.
///
/// The report is of these sources alone, with what the folder knows to be covered in them.
pub fn prove(options: &Options) -> Result<Report, Error> {
    let justifications = Justifications::read(options.justifications.as_deref())?;
    let mut report = options.on_cores(|| run(options))?;
    justifications.apply(&mut report.results, &options.out);
    Ok(report)
}

fn run(options: &Options) -> Result<Report, Error> {
    let progress = Progress::new(options);
    let (compiler, solver, Units { jobs, mut failures, notes }) =
        Units::with_tools(options, &progress, |options| Ok(Found::for_proofs(options)))?;
    let mut store = Store::open(&options.out).map_err(Error::input)?;
    let earlier = store.results().map_err(Error::input)?.units;
    let prover = Prover { options, compiler, solver, progress, earlier, store: Mutex::new(store) };
    let paths = Vec::from_iter(jobs.iter().map(|job| job.path().to_owned()));
    let outcomes =
        budget::work_through(options, jobs, Job::objectives, |job, share| prover.prove(job, share));
    let units = failures.survivors(paths.into_iter().zip(outcomes))?;
    let mut store = prover.store.into_inner().unwrap_or_else(PoisonError::into_inner);
    let skipped = record_skipped(&options.out, &failures, &mut store).map_err(Error::input)?;
    Ok(Report::new(Results { units, skipped }, notes))
}

struct Prover<'a> {
    options: &'a Options,
    compiler: Compiler,
    solver: Found,
    progress: Progress,
    earlier: Vec<UnitRecord>,
    store: Mutex<Store>,
}

impl Prover<'_> {
    /// Stores the unit's record, and gives the part of it that this run has asked for.
    fn prove(&self, job: Job, share: Share) -> Result<UnitRecord, Error> {
        let Self { options, compiler, solver, .. } = self;
        let line = self.progress.compiling(job.path().display());
        let Analysed { unit, module, fingerprint, .. } = job.analysed;
        options.go_on()?;
        let (module, files) = compiler.link_files(&unit, module)?;
        let key = layout::key(&options.out, &files.unit.path);
        let premises = files.premises(&fingerprint, &unit, &job.entries);
        let stored = self.earlier.iter().find(|record| record.provenance.key == key);
        let mut record = ledger::standing(stored.cloned().unwrap_or_default(), &unit, &premises);

        line.set_message("proving");
        let replayed = fired_by_passing_tests(&record, &unit);
        let settings = Settings { replayed, ..options.settings(&job.entries, solver, share) };
        let (mut statuses, stats) = chaski_engines::prove::objectives(&unit, &module, &settings);
        files.respell_proofs(&mut statuses);

        let witnesses = statuses.iter().map(|_| Vec::new()).collect();
        let findings = Findings { statuses, witnesses, stats, ..Findings::default() };
        let mut provenance = compiler.provenance(&files, key, fingerprint);
        provenance.tools.extend(solver.tool.clone());
        let mut new = UnitRecord::new(provenance, &unit, &findings, Vec::new(), |_| None);
        new.premises = Some(premises);
        ledger::add_proofs(&mut record, &new);
        self.store
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .save(&record)
            .map_err(Error::input)?;

        let asked = HashSet::<_>::from_iter(unit.objectives.iter().map(|objective| &objective.id));
        record.objectives.retain(|objective| asked.contains(&objective.id));
        Ok(UnitRecord { stats, constant_conditions: unit.constant_conditions, ..record })
    }
}

/// The labels on which a proof would be wasted.
fn fired_by_passing_tests(record: &UnitRecord, unit: &Unit) -> BTreeSet<LabelId> {
    let covered = record.objectives.iter().filter(|objective| {
        matches!(objective.outcome, Outcome::Covered { on_fault_path: false, .. })
    });
    let covered = HashMap::<_, _>::from_iter(covered.map(|it| (&it.id, &it.parts)));
    let parts = unit.objectives.iter().filter_map(|objective| {
        let parts = covered.get(&objective.id)?;
        Some(objective.labels().into_iter().zip(*parts))
    });
    parts.flatten().filter(|(_, part)| part.any_test().is_some()).map(|(label, _)| label).collect()
}
