//! `--shard`, `chaski merge`, and `--slurm` with commands that stand in for Slurm's.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::process::HARD;
use crate::project::{Project, Ran, SIGN, assert_all_covered, assert_contains, column, rows};

trials![
    the_guide_works,
    shards_settle_what_one_run_does_and_merge_alike_twice,
    what_does_not_belong_together_is_refused,
    a_lost_job_is_submitted_again,
];

const THREE: &str = "static int level;
static int scale(int x) { return x > 9 ? 2 * level : level; }
int low(void) { return scale(3); }
int ratio(int a, int b) { return a == 77 ? 100 / b : 0; }
int is_high(void) { return level > 0 ? 1 : 0; }
";

fn statuses(result: &Value) -> BTreeMap<String, String> {
    column(result, "objectives", "id")
        .into_iter()
        .zip(column(result, "objectives", "status"))
        .collect()
}

fn the_guide_works() {
    let project = Project::new(&[
        ("packet.c", include_str!("../../../../examples/packet.c")),
        ("quadrant.c", include_str!("../../../../examples/quadrant.c")),
    ]);
    project.follow_guide(include_str!("../../../../docs/clusters.md"));
    assert_all_covered(&project.report());
}

fn shards_settle_what_one_run_does_and_merge_alike_twice() {
    let project = Project::new(&[("a b.c", &format!("{THREE}{HARD}")), ("sign.c", SIGN)]);
    let gen_ =
        |more: &str| project.generate(&format!("'a b.c' sign.c --engines prove,fuzz {more}"));
    let whole = gen_("-o whole");
    let parts = [0, 1, 2].map(|it| gen_(&format!("--shard {it}/3 -o s{it}")));
    let sizes = parts.each_ref().map(|it| rows(it, "objectives").len());
    assert_eq!(sizes.iter().sum::<usize>(), rows(&whole, "objectives").len());
    assert!(sizes.iter().all(|it| it.abs_diff(6) <= 3), "{sizes:?}");
    project.shell("mkdir far && mv s1 far").success();
    let merged = project.run("merge s0 far/s1 s2 --format json").json();
    assert_eq!(statuses(&merged), statuses(&whole));
    assert_eq!(column(&merged, "faults", "kind"), ["division-by-zero"]);
    assert_eq!(rows(&merged, "warnings").len(), 0);
    project.assert_suites_pass(&merged);
    let files = || project.shell("cat chaski-out/*.c chaski-out/*.inputs").success();
    let before = files();
    assert_eq!(project.run("merge s2 s0 far/s1 s0 --format json").json(), merged);
    assert_eq!(files(), before);
    let partial = project.run("merge s0 -o partial --format json");
    assert_contains(&partial.errors, "1/3, 2/3");
    assert_contains(&partial.output, "a shard that was not merged");
}

fn what_does_not_belong_together_is_refused() {
    let project = Project::new(&[("sign.c", SIGN)]);
    let sizes = ["0/2 -o a", "1/2 -o b -- -DX"]
        .map(|it| rows(&project.generate(&format!("sign.c --shard {it}")), "objectives").len());
    assert_eq!(sizes, [3, 0]);
    project.run("merge a b").assert_refused(&["differ in: flags"]);
    project.run("merge a c").assert_refused(&["c is not the output folder"]);
    project.run("merge a -o a").assert_refused(&["a folder of its own"]);
    project.run("merge a --tests a").assert_refused(&["a folder of its own"]);
    project.run("gen sign.c --shard 2/2").assert_refused(&["from 0 to N - 1"]);
    project.write("more.c", "int more;\n");
    project.generate("sign.c --link more.c --shard 0/1 -o d");
    project.write("more.c", "int more = 1;\n");
    project.run("merge d").assert_refused(&["linked code has changed"]);
    project.write("sign.c", SIGN.replace("< 0", "< 1"));
    project.run("merge a").assert_refused(&["other sources", "sign.c"]);
    assert!(!project.path("chaski-out").exists());
}

/// Runs a job at once, but not the first time for shard 1.
const SBATCH: &str = r#"#!/bin/sh
cat >job
tasks=none
for word; do case $word in --array=*) tasks=$(echo "${word#*=}" | tr , ' ') ;; esac; done
echo $tasks >>submitted
for task in $tasks; do
    if [ $task = 1 ] && mkdir lost 2>/dev/null; then continue; fi
    SLURM_ARRAY_TASK_ID=$task sh job
done
echo 7
"#;

fn a_lost_job_is_submitted_again() {
    let project = Project::new(&[
        ("it's $x.c", THREE),
        ("bin/sbatch", SBATCH),
        ("bin/squeue", "#!/bin/sh\n"),
    ]);
    for name in ["bin/sbatch", "bin/squeue"] {
        std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = project.chaski(
        "gen \"it's \\$x.c\" --slurm 2 --steps 1000000 -o 'o %a' --format json --fail-on-fault",
    );
    let ran = Ran::of(command.env("PATH", path));
    assert_eq!(ran.status, 1, "{}", ran.errors);
    assert_contains(&ran.errors, "failed: there is a certain fault");
    assert_eq!(project.read("submitted"), "0 1\n1\nnone\n");
    let result: Value = serde_json::from_str(&ran.output).unwrap();
    assert_eq!(result["coverage"]["all"]["unknown"], 0);
}
