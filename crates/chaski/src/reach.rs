//! `chaski reach`: the search of `gen`, in a unit whose only objective is the user's goal.

use std::collections::HashSet;
use std::path::PathBuf;

use chaski_engines::Settings;
use chaski_exec::Program;
use chaski_front::{Analysed, Criteria, Target};
use chaski_ir::Symbol;
use chaski_model::findings::Findings;
use chaski_model::objective::{Cause, Objective, ObjectiveId, Status};
use chaski_model::record::Suite;
use chaski_model::types::{TypeId, TypeKind, Types};
use chaski_model::unit::Unit;
use chaski_report::{Answer, Reach, Witness};

use crate::budget::Share;
use crate::compiler::{Compiler, Files};
use crate::progress::Progress;
use crate::search::{Job, Searcher};
use crate::solver::Found;
use crate::units::Units;
use crate::{Error, Options, inputs};

/// Within the output folder. No subfolder that `gen` makes has a dot in its name.
const FOLDER: &str = "reach.d";

const GOAL: ObjectiveId = ObjectiveId::from_raw_unchecked(0);

const ONLY_PROVED: &str =
    "no proof was found, and the prover looks for no inputs; add another engine to --engines";

pub(crate) struct Outcome {
    pub reach: Reach,
    pub notes: Vec<String>,
    /// Says that a test has contradicted the proof.
    pub defect: Option<Error>,
}

/// `options` have one source, which the lines of `target` are in.
pub(crate) fn reach(options: &Options, target: &Target) -> Result<Outcome, Error> {
    let options = &Options { goal: Some(target.clone()), ..options.clone() };
    options.on_cores(|| run(options, target))
}

fn run(options: &Options, target: &Target) -> Result<Outcome, Error> {
    let progress = Progress::new(options);
    let (mut compiler, solver, Units { mut jobs, notes, .. }) =
        Units::with_tools(options, &progress, Found::for_search)?;
    let job = jobs.pop().ok_or_else(|| Error::internal("the source has not been analysed"))?;
    let goal = goal(&job)?;
    let Job { mut analysed, entries, .. } = job;
    if !target.via.is_empty() {
        let outermost = outermost(&compiler, &analysed)?;
        compiler.criteria = Criteria::only(Target { outermost, ..target.clone() });
        analysed = compiler.analyse(&analysed.unit.source)?;
    }
    let Analysed { unit, module, assertion_handlers, .. } = analysed;
    options.go_on()?;
    let (module, files) = compiler.link(&unit, module)?;
    let program = Program::new(unit, module);
    let share = Share { budget: options.budget, cores: options.job_count() };
    let settings = Settings { stops_at_once: true, ..options.settings(&entries, &solver, share) };

    let (mut findings, suite) = if options.searches() {
        let _lock = chaski_store::lock(&options.out.join(FOLDER)).map_err(Error::input)?;
        let (compiler, progress, solver) = (&compiler, &progress, &solver);
        let searcher =
            Searcher { options, compiler, progress, solver, objects: Default::default() };
        let (folder, line) = (PathBuf::from(FOLDER), progress.unit(&files.unit.path));
        searcher.write_tests(&program, &files, &assertion_handlers, folder, settings, &line)?
    } else {
        let (statuses, stats) =
            chaski_engines::prove::objectives(program.unit(), program.module(), &settings);
        (Findings { statuses, stats, ..Findings::default() }, Suite::default())
    };
    files.respell_proofs(&mut findings.statuses);
    let answer = match findings.statuses[GOAL].clone() {
        Status::Covered => Answer::Reached(witness(program.unit(), &files, &findings, suite)?),
        Status::Uncoverable(proof) => Answer::Unreachable(proof),
        Status::Unknown { cause: Cause::Budget, .. } if !options.searches() => {
            unknown(&goal, &findings, Cause::Budget, ONLY_PROVED.to_owned())
        }
        Status::Unknown { cause, reason } => unknown(&goal, &findings, cause, reason),
    };
    let Objective { function, location, text, .. } = goal;
    let contradicted = (findings.contradictions.iter())
        .map(|_| format!("{}:{}: {text}", location.file.display(), location.line));
    let defect = Error::contradicted(&Vec::from_iter(contradicted));
    let (unit, Findings { ranges, stats, .. }) = (program.unit(), findings);
    let free = unit.functions[function].parameters.iter().filter(|parameter| {
        let whole = whole_range(&unit.types, parameter.ty);
        ranges.iter().any(|it| it.0 == parameter.name && Some((it.1, it.2)) == whole)
    });
    let free_parameters = free.map(|parameter| parameter.name.clone()).collect();
    let function = unit.functions[function].name.clone();
    let reach = Reach { function, location, text, answer, ranges, free_parameters, stats };
    Ok(Outcome { reach, notes, defect })
}

fn whole_range(types: &Types, ty: TypeId) -> Option<(i128, i128)> {
    let bits = if matches!(types[ty].kind, TypeKind::Bool) { 1 } else { 8 * types[ty].size };
    let count = (bits <= 64).then(|| 1i128 << bits)?;
    let least = if types.signedness(ty)? { -count / 2 } else { 0 };
    Some((least, least + count - 1))
}

fn goal(Job { analysed: Analysed { unit, .. }, others, .. }: &Job) -> Result<Objective, Error> {
    unit.objectives.first().cloned().ok_or_else(|| match others.first() {
        Some(left_out) => Error::input(format_args!(
            "the goal is in `{}`, which none of the chosen entry points can call; name others with -f",
            unit.functions[left_out.function].name
        )),
        None => Error::input("the goal is in a function that is excluded or stubbed"),
    })
}

/// The functions that nothing but their own thunks mentions, in the unit or its linked code.
fn outermost(compiler: &Compiler, analysed: &Analysed) -> Result<Vec<String>, Error> {
    let Analysed { unit, module, .. } = analysed;
    let (module, _) = compiler.link_files(unit, module.clone())?;
    let thunks =
        HashSet::<_>::from_iter(unit.functions.iter().filter_map(|it| it.thunk.as_deref()));
    let functions = module.functions.indices().map(Symbol::Function);
    let mentioned: HashSet<_> = (functions.chain(module.data.indices().map(Symbol::Data)))
        .filter(|symbol| !thunks.contains(module.name(*symbol)))
        .flat_map(|symbol| module.referents(symbol))
        .map(|symbol| module.name(symbol))
        .collect();
    let unmentioned = unit.functions.iter().filter(|it| !mentioned.contains(&*it.symbol));
    Ok(unmentioned.map(|function| function.name.clone()).collect())
}

fn unknown(goal: &Objective, findings: &Findings, cause: Cause, mut reason: String) -> Answer {
    if goal.is_cut_short {
        reason += "\nunder -fwrapv, nothing is proved of a condition with signed `+`, `-` or `*`";
    }
    reason.extend(findings.dropped.iter().map(|why| format!("\na test was dropped: {why}")));
    Answer::Unknown { cause, reason }
}

fn witness(
    unit: &Unit,
    files: &Files,
    findings: &Findings,
    suite: Suite,
) -> Result<Witness, Error> {
    let tests = findings.witnesses[GOAL].iter().flatten().map(|at| &findings.tests[*at]);
    let missing = || Error::internal("the goal is covered, but by no test");
    let (name, test) =
        tests.min_by_key(|(_, it)| (it.fault().is_some(), it.white_box)).ok_or_else(missing)?;
    let mut fault = test.fault().cloned();
    fault.iter_mut().for_each(|fault| files.respell(&mut fault.location));
    let runnable = if fault.is_some() { suite.faults.ok_or_else(missing)? } else { suite.tests };
    let file = std::fs::read(&runnable.file).map_err(|error| {
        Error::input(format_args!("cannot read {}: {error}", runnable.file.display()))
    })?;
    let (last_call, earlier) = test.case.calls.split_last().ok_or_else(missing)?;
    let earlier_calls = earlier.iter().map(|call| {
        (unit.functions[call.function].name.clone(), inputs::of_call(unit, &test.case, call))
    });
    Ok(Witness {
        name: name.clone(),
        function: unit.functions[last_call.function].name.clone(),
        inputs: inputs::of_last_call(unit, &test.case),
        earlier_calls: earlier_calls.collect(),
        text: definition(&String::from_utf8_lossy(&file), name).ok_or_else(missing)?,
        runnable,
        white_box: test.white_box,
        fault,
    })
}

/// The function of this name in a file of tests.
fn definition(file: &str, name: &str) -> Option<String> {
    let from_start = &file[file.find(&format!("static void {name}("))?..];
    Some(format!("{}\n}}", from_start.split_once("\n}")?.0))
}
