//! Runs each file under `programs/` with `chaski run`. It must print what a native build prints and
//! exit in the same way, unless a comment says where it stops.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `flags: FLAGS` | For the compiler |
//! | `args: WORDS` | For the program |
//! | `input: TEXT` | A line of standard input |
//! | `fault: KIND` | It stops on this line, with a fault that JSON names so |
//! | `unsupported: TEXT` | It stops on this line, at a construct whose description has this text in it |

use std::fs::File;
use std::process::Command;

use chaski_model::fault::FaultKind;

use crate::annotations::{self, Annotated};
use crate::project::{Project, Ran, assert_contains};

pub fn trials() -> Vec<libtest_mimic::Trial> {
    annotations::trials("programs", &["flags", "args", "input", "fault", "unsupported"], check)
}

fn check(program: &Annotated) {
    let mut command = program.project.chaski("run");
    command.arg(&program.name).args(program.words("args").iter().map(|it| format!("--arg={it}")));
    let ran = with_input(program, command.arg("--").args(program.words("flags")));

    if let Some((line, kind)) = program.placed("fault").next() {
        let kind: FaultKind = serde_json::from_value(kind.into()).unwrap();
        assert_stopped(program, &ran, line, &format!("fault: {}", kind.describe()));
    } else if let Some((line, what)) = program.placed("unsupported").next() {
        assert_stopped(program, &ran, line, "unsupported: ");
        assert_contains(ran.errors.lines().next().unwrap(), what);
    } else {
        let mut native = build_natively(&program.project, &program.name, &program.words("flags"));
        assert_eq!(ran, with_input(program, native.args(program.words("args"))));
    }
}

fn assert_stopped(program: &Annotated, ran: &Ran, line: usize, heading: &str) {
    assert_eq!(ran.status, 125, "{}", ran.errors);
    assert_contains(&ran.errors, heading);
    assert_contains(&ran.errors, &format!("{}:{line}\n", program.name));
}

/// Gives the command that runs the program. It is built with the clang that chaski uses, since
/// compilers differ where C leaves a choice.
pub fn build_natively(project: &Project, file: &str, flags: &[String]) -> Command {
    let mut clang = project.command(chaski_front::Toolchain::find().unwrap().clang());
    clang.args(["-w", "-ffp-contract=off", file]).args(flags);
    Ran::of(clang.args(["-lm", "-o", "native"])).success();
    project.command(project.path("native"))
}

fn with_input(program: &Annotated, command: &mut Command) -> Ran {
    let input: String = program.values("input").flat_map(|line| [line, "\n"]).collect();
    program.project.write("input", input);
    Ran::of(command.stdin(File::open(program.project.path("input")).unwrap()))
}
