//! Builds a program with and without probes, and runs both.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use chaski_front::{Criteria, Source, analyse, instrument};
use chaski_model::objective::{LabelId, Objective};
use chaski_model::unit::Unit;

use crate::toolchain;

/// Includes the unit as a test file does, after renaming what it defines and calls.
const INCLUDER: &str = "#define main chaski_main
#define strlen chaski_strlen
#include UNIT
#undef main
#undef strlen
unsigned long chaski_strlen(const char *text) { return __builtin_strlen(text); }
int dprintf(int, const char *, ...);
void __chaski_hit(unsigned label) { if (label + 1) dprintf(2, \"%u \", label); }
void __chaski_label(unsigned label, int predicate) { if (predicate) __chaski_hit(label); }
int main(void) { return chaski_main(); }
";

/// Each objective, and whether a run of `main` meets it.
pub fn outcomes(source: &Source, criteria: &str) -> Vec<(Objective, bool)> {
    let criteria = criteria.parse().unwrap();
    let unit = analyse(&toolchain(), source, &criteria).unwrap_or_else(|it| panic!("{it}")).unit;
    let ids: BTreeSet<_> = unit.objectives.iter().map(|objective| &objective.id).collect();
    assert_eq!(ids.len(), unit.objectives.len(), "ids repeat in {}", source.path.display());
    let fired = unit.function_named("main").map(|_| fired_labels(source, &unit, &criteria));
    let fired = fired.unwrap_or_default();
    let is_met = |it: &Objective| it.witness(|label| fired.contains(&label)).is_some();
    unit.objectives.iter().map(|it| (it.clone(), is_met(it))).collect()
}

/// The labels that a run of `main` fires. Its output and status must be as without probes, which
/// may bring no undefined behaviour of their own.
pub fn fired_labels(source: &Source, unit: &Unit, criteria: &Criteria) -> BTreeSet<LabelId> {
    let scratch = tempfile::tempdir().unwrap();
    let mut includer = Source { path: scratch.path().join("includer.c"), ..source.clone() };
    fs::write(&includer.path, INCLUDER).unwrap();
    let path = source.directory.join(&source.path);
    includer.flags.push(format!("-DUNIT=\"{}\"", path.display()).into());
    let instrumented = instrument(&toolchain(), &includer, unit, criteria).unwrap();
    let probed_path = scratch.path().join("probed.i");
    fs::write(&probed_path, &instrumented.text).unwrap();

    let program = scratch.path().join("program");
    let traps = ["-fsanitize=undefined".into(), "-fsanitize-trap=all".into()];
    let probed = build_and_run(&probed_path, &[&instrumented.flags[..], &traps].concat(), &program);
    let lenient = ["-w".into(), "-Wno-everything".into()];
    let plain = build_and_run(&path, &[&source.flags[..], &lenient].concat(), &program);
    let seen = |run: &Output| (String::from_utf8_lossy(&run.stdout).into_owned(), run.status);
    assert_eq!(seen(&probed), seen(&plain), "probes change {}", path.display());
    let log = String::from_utf8(probed.stderr).unwrap();
    log.split_whitespace().map(|label| LabelId::new(label.parse().unwrap())).collect()
}

fn build_and_run(file: &Path, flags: &[OsString], program: &Path) -> Output {
    let mut clang = Command::new(toolchain().clang());
    let built = clang.args(flags).arg(file).arg("-o").arg(program).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    Command::new(program).output().unwrap()
}
