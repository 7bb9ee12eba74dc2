//! Random programs from csmith print the same checksum natively and interpreted, probes and all,
//! and their runs hit nothing that was proved uncoverable.

use std::path::PathBuf;

use libtest_mimic::Trial;
use serde_json::json;

use crate::programs::build_natively;
use crate::project::{Project, Ran, assert_contains, column};
use crate::proving::prove;
use crate::replay::{build, replay};

/// Programs that end, which not all of csmith's do.
const SEEDS: [u32; 3] = [1, 2, 3];

pub fn trials() -> Vec<Trial> {
    let both = SEEDS.into_iter().flat_map(|seed| {
        [
            crate::trial(format!("csmith::seed_{seed}"), move || check(seed)),
            crate::trial(format!("csmith::proofs_{seed}"), move || check_proofs(seed)),
        ]
    });
    both.collect()
}

fn random_program(seed: u32) -> Project {
    let project = Project::new(&[]);
    project.shell(&format!("csmith --seed {seed} --max-funcs 4 -o random.c")).success();
    project
}

fn check_proofs(seed: u32) {
    let (project, criteria) = (random_program(seed), "branch,condition,mcc,wm");
    let flags = shlex::try_join(include_flags(&project).iter().map(String::as_str)).unwrap();
    let proved = prove(&project, &format!("random.c -c {criteria} -- {flags}"));
    build(&project, &format!("CHASKI_CRITERIA={criteria} chaski-cc -w {flags} random.c -o probed"));
    let replayed = replay(&project, "random.c -- ./probed").json();
    assert_eq!(replayed["warnings"], json!([]));
    assert_eq!(column(&replayed, "objectives", "id"), column(&proved, "objectives", "id"));
    let [before, after] = [&proved, &replayed].map(|result| &result["coverage"]["all"]);
    assert_eq!(before["uncoverable"], after["uncoverable"]);
    assert!(after["uncoverable"] != 0 && after["covered"] != 0, "{after}");
}

fn check(seed: u32) {
    let project = random_program(seed);
    let flags = include_flags(&project);
    let native = Ran::of(&mut build_natively(&project, "random.c", &flags));
    assert_contains(&native.output, "checksum");
    assert_eq!(Ran::of(project.chaski("run random.c -c branch --").args(flags)), native);
}

/// The headers are in `include/csmith` or `include/csmith-VERSION`, under csmith's own prefix.
fn include_flags(project: &Project) -> Vec<String> {
    let program = PathBuf::from(project.shell("command -v csmith").success().trim_end());
    let pattern = program.canonicalize().unwrap().with_file_name("../include/csmith*");
    let folders = glob::glob(pattern.to_str().unwrap()).unwrap();
    folders.map(|folder| format!("-I{}", folder.unwrap().display())).collect()
}
