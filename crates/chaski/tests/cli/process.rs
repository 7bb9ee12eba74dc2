//! chaski as a process among others: signals, pipes, and two runs at once.

use std::io;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::project::{Project, Ran, SIGN, assert_contains};

trials![
    a_second_run_on_one_folder_is_turned_away,
    an_interrupt_ends_the_run_in_good_order,
    a_closed_pipe_is_no_failure,
    a_program_that_prints_for_ever_ends_with_its_reader,
];

/// No search settles this, since it would have to invert a hash.
pub const HARD: &str = "int hard(unsigned long x)
{
    for (int i = 0; i < 64; i++)
        x = (x ^ x >> 29) * (x | 1) + 12345;
    return x == 1234567890123456789 ? 1 : 0;
}
";

fn a_second_run_on_one_folder_is_turned_away() {
    let project = Project::new(&[("sign.c", SIGN)]);
    let _first = chaski_store::Store::open(&project.path("chaski-out")).unwrap();
    project.run("gen sign.c").assert_refused(&["another chaski run is using chaski-out"]);
}

pub fn wait_for(project: &Project, child: &mut Child, file: &str) {
    while !project.path(file).exists() {
        assert_eq!(child.try_wait().unwrap(), None, "it ended without writing {file}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The signal comes while `hard.c` is being worked on, or just before. Either way the first unit's
/// results stand, and the last unit is not begun.
fn an_interrupt_ends_the_run_in_good_order() {
    let project = Project::new(&[("sign.c", SIGN), ("hard.c", HARD), ("last.c", SIGN)]);
    let mut command = project.chaski("gen sign.c hard.c last.c -j 1 --time 100000 --format json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for(&project, &mut child, "chaski-out/test_sign.c");
    std::thread::sleep(Duration::from_millis(500));
    project.shell(&format!("kill -INT {}", child.id())).success();

    let ran = Ran::from(child.wait_with_output().unwrap());
    assert_contains(&ran.errors, "Interrupted");
    let result = ran.json();
    assert_eq!(result["units"][0]["file"], "sign.c");
    assert_eq!(result["skipped"].as_array().unwrap().last().unwrap()["file"], "last.c");
    project.assert_suites_pass(&result);
}

fn into_closed_pipe(project: &Project, arguments: &str) -> Ran {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    Ran::of(project.chaski(arguments).stdout(writer))
}

fn a_closed_pipe_is_no_failure() {
    let project = Project::new(&[("sign.c", SIGN)]);
    for arguments in ["--help", "ir sign.c", "gen sign.c", "report"] {
        let ran = into_closed_pipe(&project, arguments);
        assert_eq!((ran.status, ran.errors.as_str()), (0, ""), "{arguments}");
    }
}

fn a_program_that_prints_for_ever_ends_with_its_reader() {
    let source = "#include <stdio.h>\nint main(void) { for (unsigned i = 0;; i++) puts(\"y\"); }\n";
    let ran = into_closed_pipe(&Project::new(&[("yes.c", source)]), "run yes.c");
    assert_eq!((ran.status, ran.errors.as_str()), (141, ""));
}
