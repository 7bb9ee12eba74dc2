//! Runs that are killed or short of memory, and tools that break down. `bench/faults` has more.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use crate::process::HARD;
use crate::project::{Project, Ran, SIGN, assert_all_covered, assert_contains};

trials![
    a_run_that_dies_between_its_files_leaves_no_edit,
    a_search_stores_its_inputs_on_the_way,
    a_solver_that_crashes_costs_only_its_answers,
    too_little_memory_is_told,
    what_nests_too_deeply_is_refused,
    the_manual_and_the_completions_know_the_options,
];

fn a_run_that_dies_between_its_files_leaves_no_edit() {
    let project = Project::new(&[("sign.c", SIGN)]);
    project.generate("sign.c");
    project.write("sign.c", format!("{SIGN}{HARD}"));
    let mut child = project.chaski("gen sign.c --engines fuzz --time 600 -j 1").spawn().unwrap();
    while project.shell("ls chaski-out/.unfinished-*").status != 0 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let newer = project.read("chaski-out/test_sign.c") + "/* Its digest is not stored. */\n";
    project.write("chaski-out/test_sign.c", &newer);
    project.generate("sign.c --engines fuzz");
    assert_eq!(project.read("chaski-out/test_sign.c.old-1"), newer);
    project.write("chaski-out/test_sign.c", &newer);
    assert_eq!(project.run("gen sign.c").status, 1);
}

fn a_search_stores_its_inputs_on_the_way() {
    let needle = "int needle(unsigned x) { return x * 2654435761u == 12345u ? 1 : 0; }\n";
    let project = Project::new(&[("a.c", &format!("{needle}{HARD}"))]);
    let mut command = project.chaski("gen a.c --engines concolic,fuzz --time 600 -j 1");
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let is_found_in_a_copy = || {
        project.shell("rm -rf copy && mkdir copy && cp chaski-out/chaski.db copy").status == 0 && {
            let ran = project.run("gen a.c -f needle -o copy --engines fuzz --steps 1");
            ran.output.contains("3 of 3 covered")
        }
    };
    let is_stored = (0..30).any(|_| {
        std::thread::sleep(Duration::from_secs(1));
        is_found_in_a_copy()
    });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(is_stored);
    assert_contains(
        &project.run("gen a.c -f needle -o new --engines fuzz --steps 1").success(),
        "2 of 3",
    );
}

fn a_solver_that_crashes_costs_only_its_answers() {
    let z3 = "#!/bin/sh\n[ -e asked ] && kill -SEGV $$\ntouch asked\nexec z3 \"$@\"\n";
    let project = Project::new(&[("a.c", &format!("{SIGN}{HARD}")), ("solver", z3)]);
    std::fs::set_permissions(project.path("solver"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.chaski("gen a.c --steps 2000000 --format json");
    let result = Ran::of(command.env("CHASKI_Z3", project.path("solver"))).json();
    assert_eq!(result["coverage"]["all"]["unknown"], 1);
    assert_eq!(result["coverage"]["all"]["uncoverable"], 0);
    project.assert_suites_pass(&result);
}

fn what_nests_too_deeply_is_refused() {
    let source = format!(
        "#define TEN(x) x x x x x x x x x x\nint f(int a) {{ return TEN(TEN({})) a; }}\n",
        "!".repeat(100)
    );
    Project::new(&[("deep.c", &source)])
        .run("gen deep.c")
        .assert_refused(&["deep.c", "more than 1024"]);
}

fn too_little_memory_is_told() {
    let project = Project::new(&[("sign.c", SIGN)]);
    project.run("gen sign.c --max-memory 1M").assert_refused(&["1 MiB of --max-memory"]);
    project.run("gen sign.c --max-memory lots").assert_refused(&["such as 800M"]);
    assert_all_covered(&project.generate("sign.c --max-memory 4G"));
}

fn the_manual_and_the_completions_know_the_options() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish"] {
        assert_contains(&project.run(&format!("completions {shell}")).success(), "max-memory");
    }
    project.run("manual man").success();
    assert_contains(&project.read("man/chaski.1"), "chaski\\-merge(1)");
    assert_contains(&project.read("man/chaski-gen.1"), "shard");
}
