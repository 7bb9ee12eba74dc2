//! `chaski doctor`, which tries out each tool that chaski needs.

use std::io;
use std::path::Path;
use std::process::Command;

use chaski_front::{Criteria, Source, Toolchain};
use chaski_report::printable_lines;

use super::{BAD_INPUT, DONE, print};
use crate::config::{self, Config};
use crate::{Error, Solver};

const SAMPLE: &str = "sample.c";

/// What was found, or what is wrong and how to mend it.
type Finding = Result<String, String>;

pub(super) fn doctor() -> Result<u8, Error> {
    let mut findings = match Toolchain::find() {
        Ok(toolchain) => try_out(&toolchain).map_err(|error| {
            Error::input(format_args!("cannot write to the temporary folder: {error}"))
        })?,
        Err(error) => vec![("clang", Err(error.to_string()))],
    };
    findings.extend(solvers());
    for (tool, finding) in &findings {
        let (verdict, text) = finding.as_ref().map_or_else(|it| ("PROBLEM", it), |it| ("ok", it));
        let text = printable_lines(text.trim_end()).replace('\n', &format!("\n{:20}", ""));
        print(format_args!("{verdict:8}{tool:12}{text}\n"))?;
    }
    Ok(if findings.iter().all(|(_, finding)| finding.is_ok()) { DONE } else { BAD_INPUT })
}

fn try_out(toolchain: &Toolchain) -> io::Result<Vec<(&'static str, Finding)>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(
        folder.path().join(SAMPLE),
        "#include <stdlib.h>\nint main(void) { return 0; }\n",
    )?;
    let source = Source { path: SAMPLE.into(), flags: Vec::new(), directory: folder.path().into() };
    let libclang = chaski_front::analyse(toolchain, &source, &Criteria::default())
        .map(|_| toolchain.libclang().display().to_string())
        .map_err(|error| error.to_string());
    Ok(vec![
        ("clang", Ok(format!("{} at {}", toolchain.version(), toolchain.clang().display()))),
        ("libclang", libclang),
        ("sanitizers", sanitizers(toolchain, folder.path())),
    ])
}

fn sanitizers(toolchain: &Toolchain, folder: &Path) -> Finding {
    let program = folder.join("sample");
    let mut build = Command::new(toolchain.clang());
    build.arg("-fsanitize=address,undefined").arg(folder.join(SAMPLE)).arg("-o").arg(&program);
    succeeds(&mut build).map_err(|problem| {
        let major = toolchain.version().split('.').next().unwrap_or_default();
        format!(
            "{problem}\nInstall clang's runtime libraries with one of:\n  \
             sudo apt install libclang-rt-{major}-dev\n  sudo dnf install compiler-rt"
        )
    })?;
    // The leak check cannot run under a debugger or in some containers, and chaski does not use it.
    succeeds(Command::new(program).env("ASAN_OPTIONS", "detect_leaks=0"))?;
    Ok("address and undefined".into())
}

fn succeeds(command: &mut Command) -> Result<(), String> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let failure = || format!("{program} failed ({}):\n{}", output.status, said.trim_end());
    output.status.success().then_some(()).ok_or_else(failure)
}

/// The solver that `chaski.toml` chooses, or else z3, and any other whose variable is set.
fn solvers() -> impl Iterator<Item = (&'static str, Finding)> {
    // What is wrong with the file is for the other commands to say.
    let chosen = config::find().and_then(|path| Config::read(&path).ok()?.solver().ok());
    let is_wanted = move |&solver: &Solver| {
        let variable = std::env::var_os(format!("CHASKI_{}", solver.name().to_uppercase()));
        solver == chosen.unwrap_or_default()
            || (solver != Solver::default() && variable.is_some_and(|it| !it.is_empty()))
    };
    Solver::ALL.into_iter().filter(is_wanted).filter_map(|solver| {
        let found = solver.find().map_err(|error| error.to_string()).transpose()?;
        let describe = |(backend, version): (chaski_solve::Backend, _)| {
            format!("{version} at {}", backend.path().display())
        };
        Some((solver.name(), found.map(describe)))
    })
}
