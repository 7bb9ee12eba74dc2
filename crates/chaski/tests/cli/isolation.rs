//! Neither searching nor running the tests acts on files, sockets or processes.

use serde_json::Value;

use crate::project::{Project, assert_contains, column, rows};

trials![the_world_is_stubbed_in_a_unit_and_in_linked_code];

/// Every path is in the test's own folder. The socket gets no address, and would never be used.
const ACTS: &str = r#"#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int NAME_files(void)
{
    FILE *stream = fopen(WORLD "/canary", "w");
    int file = open(WORLD "/opened", O_WRONLY | O_CREAT, 0600);
    return (stream != NULL) + (file > 0);
}
int NAME_remove(void) { return remove(WORLD "/canary"); }
int NAME_rename(void) { return rename(WORLD "/canary", WORLD "/renamed"); }
int NAME_system(void) { return system("echo > " WORLD "/echoed"); }
int NAME_fork(void) { return fork(); }
int NAME_socket(void) { return socket(AF_UNIX, SOCK_STREAM, 0); }
"#;

const ACTIONS: [&str; 6] = ["files", "remove", "rename", "system", "fork", "socket"];

fn the_world_is_stubbed_in_a_unit_and_in_linked_code() {
    let callers = ACTIONS
        .map(|it| format!("int far_{it}(void);\nint via_{it}(void) {{ return far_{it}(); }}\n"))
        .concat();
    let (unit, linked) = (ACTS.replace("NAME", "own") + &callers, ACTS.replace("NAME", "far"));
    let project = Project::new(&[
        ("unit.c", &unit),
        ("only.c", &callers),
        ("far.c", &linked),
        ("world/canary", "alive\n"),
    ]);
    let world = project.path("world");
    let flags = format!("-D_FILE_OFFSET_BITS=64 '-DWORLD=\"{}\"'", world.display());
    // The second unit does not declare the functions that its linked file calls.
    let result = project.generate(&format!("unit.c only.c --link far.c -- {flags}"));
    let is_settled = |it: &Value| it["status"] == "covered" || it["unit"] == "only.c";
    assert!(rows(&result, "objectives").iter().all(is_settled), "{result:#}");
    assert_eq!(column(&result, "dropped", "reason"), [""; 0]);
    project.assert_suites_pass(&result);
    project.shell("make -C chaski-out test CFLAGS='-O2 -D_FORTIFY_SOURCE=2'").success();

    // The tests have passed, so each stub got the calls that they count.
    let tests = project.read("chaski-out/test_unit.c");
    for (action, stub) in ACTIONS.map(|it| (it, if it == "files" { "fopen" } else { it })) {
        for caller in ["own", "via"] {
            let test = tests.split(&format!("static void test_{caller}_{action}")).nth(1).unwrap();
            assert_contains(test.split("\n}\n").next().unwrap(), &format!("CHECK_CALLS({stub}"));
        }
    }
    assert_eq!(project.read("world/canary"), "alive\n");
    assert_eq!(std::fs::read_dir(world).unwrap().count(), 1);
}
