//! Random programs from csmith print the same checksum natively and interpreted, probes and all.

use std::path::PathBuf;

use libtest_mimic::Trial;

use crate::programs::build_natively;
use crate::project::{Project, Ran, assert_contains};

/// Programs that end, which not all of csmith's do.
const SEEDS: [u32; 3] = [1, 2, 3];

pub fn trials() -> Vec<Trial> {
    SEEDS.map(|seed| crate::trial(format!("csmith::seed_{seed}"), move || check(seed))).into()
}

fn check(seed: u32) {
    let project = Project::new(&[]);
    project.shell(&format!("csmith --seed {seed} --max-funcs 4 -o random.c")).success();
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
