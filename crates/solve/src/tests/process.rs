//! A solver that hangs, crashes or babbles costs one answer, and none is left running.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use chaski_model::scalar::Operator::UnsignedLess;
use tempfile::TempDir;

use super::{Bench, z3};
use crate::smt::Smt;
use crate::{Answer, Backend, Chain};

/// Records the id of a process that hangs.
const HANG: &str = r#"echo $$ > "$0.new"; mv "$0.new" "$0.pid"; exec sleep 600"#;

/// A solver that runs `misbehaviour` when it is first started, and is z3 after that.
struct Fake {
    folder: TempDir,
}

impl Fake {
    fn new(misbehaviour: &str) -> Self {
        let fake =
            Self { folder: tempfile::Builder::new().prefix("a 'solver' ").tempdir().unwrap() };
        std::os::unix::fs::symlink(z3().path(), fake.path().with_extension("real")).unwrap();
        let script = format!(
            "#!/bin/sh\n[ -e \"$0.ran\" ] && exec \"$0.real\" \"$@\"\n: > \"$0.ran\"\n{misbehaviour}\n"
        );
        // Written here, the file could be open in another test's fork, and too busy to run.
        let write = r#"printf %s "$1" > "$0" && chmod +x "$0""#;
        let status = Command::new("sh").args(["-c", write]).arg(fake.path()).arg(script).status();
        assert!(status.unwrap().success());
        fake
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("solver")
    }

    fn wait_until_hanging(&self) -> String {
        wait_for(|| fs::read_to_string(self.path().with_extension("pid")).ok()).trim().to_owned()
    }
}

fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(found) = poll() {
            return found;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("it never happened");
}

fn bench_with(solver: &Path, cancel: &Arc<AtomicBool>) -> Bench {
    Bench::new(Chain::around(Smt::new(&Backend::named(solver).unwrap()), Arc::clone(cancel)))
}

/// Asks what the SMT solver must refute. Each width is a new query.
fn ask(bench: &mut Bench, width: u8) -> Answer {
    let [x, y] = bench.variables(width);
    let (path, goal) = ([bench.op(UnsignedLess, x, y)], bench.op(UnsignedLess, y, x));
    bench.solve(&path, goal)
}

#[test]
fn a_solver_that_fails_is_replaced() {
    let reply = |text: &str| format!("printf '{text}\\nend-of-reply\\n'; cat > /dev/null");
    for misbehaviour in [
        "exit 3",
        "kill -KILL $$",
        "echo unsat",
        "exec yes '((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((('",
        "exec cat /dev/zero",
        &reply(r"\377\376"),
        &reply(r#"(error "out of memory")\nunsat\n(:rlimit 5)"#),
        &reply(r"sat\n(:rlimit 5)\nend-of-reply\n((t0"),
    ] {
        let fake = Fake::new(misbehaviour);
        let mut bench = bench_with(&fake.path(), &Arc::default());
        assert_eq!(ask(&mut bench, 32), Answer::Unknown, "{misbehaviour}");
        assert_eq!(ask(&mut bench, 64), Answer::Unsat, "{misbehaviour}");
        assert_eq!(bench.chain.counts().smt_failures, 1, "{misbehaviour}");
    }
}

#[test]
fn a_wrong_model_is_no_answer() {
    let replies = r"sat\n(:rlimit 5)\nend-of-reply\n((t0 #x1) (t1 #x2))\nend-of-reply\n";
    let fake = Fake::new(&format!("printf '{replies}'; cat > /dev/null"));
    assert_eq!(ask(&mut bench_with(&fake.path(), &Arc::default()), 32), Answer::Unknown);
}

#[test]
fn a_deadline_ends_the_wait() {
    let fake = Fake::new(HANG);
    let mut bench = bench_with(&fake.path(), &Arc::default());
    bench.effort.level = 7;
    bench.effort.deadline = Some(Instant::now() + Duration::from_millis(200));
    assert_eq!(ask(&mut bench, 32), Answer::Unknown);
    assert_eq!(bench.chain.counts().smt_failures, 0);
}

#[test]
fn the_solver_outlives_the_thread_that_first_needed_it() {
    let mut bench = Bench::with_z3_alone();
    thread::scope(|scope| scope.spawn(|| ask(&mut bench, 16)).join().unwrap());
    assert_eq!([32, 64].map(|width| ask(&mut bench, width)), [Answer::Unsat, Answer::Unsat]);
}

#[test]
fn a_missing_or_wrong_program_is_named() {
    let message = Backend::named("/no/such/z3").unwrap_err().to_string();
    assert!(message.contains("/no/such/z3") && message.contains("apt-get install z3"), "{message}");
    let message = Backend::named("true").unwrap().version().unwrap_err().to_string();
    assert!(message.contains("does not answer"), "{message}");
    assert!(z3().version().unwrap().starts_with(|c: char| c.is_ascii_digit()));
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    /// The group of a process that still runs.
    fn group_of(pid: &str) -> Option<String> {
        let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let fields: Vec<_> = status.rsplit_once(')')?.1.split_whitespace().collect();
        (fields[0] != "Z").then(|| fields[2].to_owned())
    }

    #[test]
    fn cancelling_kills_the_solver() {
        let (fake, cancel) = (Fake::new(HANG), Arc::default());
        let mut bench = bench_with(&fake.path(), &cancel);
        bench.effort.level = 7;
        thread::scope(|scope| {
            let asking = scope.spawn(|| ask(&mut bench, 32));
            let pid = fake.wait_until_hanging();
            let group = group_of(&pid);
            cancel.store(true, Ordering::Relaxed);
            assert_eq!(asking.join().unwrap(), Answer::Unknown);
            assert_eq!((group, group_of(&pid)), (Some(pid), None));
        });
        cancel.store(false, Ordering::Relaxed);
        assert_eq!(ask(&mut bench, 32), Answer::Unsat);
    }

    /// Runs itself again as the process that is killed.
    #[test]
    fn the_solver_dies_with_us() {
        const SOLVER: &str = "CHASKI_TEST_HANGING_SOLVER";
        if let Some(solver) = env::var_os(SOLVER) {
            ask(&mut bench_with(solver.as_ref(), &Arc::default()), 32);
            return;
        }
        let fake = Fake::new(HANG);
        let mut command = Command::new(env::current_exe().unwrap());
        command.arg("the_solver_dies_with_us").env(SOLVER, fake.path()).stdout(Stdio::null());
        let mut victim = command.spawn().unwrap();
        let pid = fake.wait_until_hanging();
        assert!(group_of(&pid).is_some());
        victim.kill().unwrap();
        victim.wait().unwrap();
        wait_for(|| group_of(&pid).is_none().then_some(()));
    }
}
