//! `chaski paths`: symbolic execution of one function, with nothing built and nothing stored.

use std::time::Instant;

use chaski_engines::explore::{self, Exploration, Leaf, Limits};
use chaski_exec::Program;
use chaski_model::diagnosis::Blocker;
use chaski_model::objective::Location;
use chaski_model::tree::{Ending, Tree};
use chaski_model::unit::{FunctionId, Unit};
use chaski_report::paths::{Path, Paths};

use crate::compiler::{Compiler, Files};
use crate::search::Job;
use crate::units::Units;
use crate::{Budget, Error, Options, inputs};

/// As in [`Limits`].
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub paths: usize,
    pub rounds: u32,
    pub depth: u32,
    pub wants_smt_lib: bool,
}

/// `options` have one source. Gives notes for the user too.
pub(crate) fn paths(options: &Options, request: Request) -> Result<(Paths, Vec<String>), Error> {
    options.on_cores(|| run(options, request))
}

fn run(options: &Options, request: Request) -> Result<(Paths, Vec<String>), Error> {
    let mut compiler = Compiler::new(options)?;
    let Units { mut jobs, mut notes, .. } = Units::prepare(&mut compiler, options)?;
    let Job { analysed, entries, .. } =
        jobs.pop().ok_or_else(|| Error::internal("the source has not been analysed"))?;
    let (module, files) = compiler.link(&analysed.unit, analysed.module)?;
    let program = Program::new(analysed.unit, module);
    let function = only_entry(&program, &entries)?;
    // Few functions need it, so it is not started to be tried.
    let solver = options.solver.locate().unwrap_or_else(|error| {
        notes.push(format!("only what needs no SMT solver is solved: {error}"));
        None
    });
    let Request { paths, rounds, depth, wants_smt_lib } = request;
    let deadline = match options.budget {
        Budget::Time(time) => Instant::now().checked_add(time),
        Budget::Steps(_) => None,
    };
    let limits = Limits {
        paths,
        rounds,
        depth,
        deadline,
        cancel: options.cancel.clone(),
        solver,
        wants_smt_lib,
    };
    let Exploration { mut tree, leaves, gaps, stats } = explore::paths(&program, function, &limits);
    respell(std::slice::from_mut(&mut tree), &mut [], &files);
    let paths = leaves.into_iter().map(|leaf| path(program.unit(), leaf)).collect();
    Ok((Paths { tree, paths, gaps: gaps.into_iter().collect(), stats }, notes))
}

fn only_entry(program: &Program, entries: &[FunctionId]) -> Result<FunctionId, Error> {
    const NAMES_SHOWN: usize = 12;
    let unit = program.unit();
    match *entries {
        [only] if program.can_enter(only) => Ok(only),
        [only] => Err(Error::input(format_args!(
            "no arguments can be made up for `{}`",
            unit.functions[only].name
        ))),
        [] => Err(Error::input(format_args!("{} has no function to call", unit.source.display()))),
        _ => {
            let names =
                entries.iter().take(NAMES_SHOWN).map(|id| unit.functions[*id].name.as_str());
            let names = Vec::from_iter(names.chain((entries.len() > NAMES_SHOWN).then_some("…")));
            Err(Error::input(format_args!(
                "name one function with -f; there are {}",
                names.join(", ")
            )))
        }
    }
}

fn path(unit: &Unit, Leaf { node, case, other_inputs, smt_lib }: Leaf) -> Path {
    let mut inputs = inputs::of_last_call(unit, &case);
    let value = |(name, ty, width, bits)| (name, inputs::number(&unit.types, ty, bits, width));
    inputs.extend(other_inputs.into_iter().map(value));
    Path { node: node as usize, inputs, smt_lib }
}

/// Spells the files of trees and blockers as the user would.
pub(crate) fn respell(trees: &mut [Tree], blockers: &mut [Blocker], files: &Files) {
    let mut known = std::collections::HashMap::new();
    let mut respell = |file: &mut String| {
        file.clone_from(known.entry(file.clone()).or_insert_with(|| {
            let mut location = Location { file: file.as_str().into(), ..Location::default() };
            files.respell(&mut location);
            location.file.to_string_lossy().into_owned()
        }));
    };
    blockers.iter_mut().for_each(|blocker| respell(&mut blocker.file));
    for (own, node) in
        trees.iter_mut().flat_map(|it| std::iter::repeat(&it.file).zip(&mut it.nodes))
    {
        node.file.iter_mut().for_each(&mut respell);
        node.file.take_if(|file| file == own);
        if let Some(Ending::Fault { file, .. }) = &mut node.ending {
            respell(file);
        }
    }
}
