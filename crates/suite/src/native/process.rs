//! Runs children so that none hangs us or outlives us, and several at a time.

use std::io::{self, Read};

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use crate::Error;

pub(super) struct Finished {
    pub succeeded: bool,
    /// The signal that has ended it, unless that was ours.
    pub signal: Option<i32>,
    /// Standard output and standard error together.
    pub output: String,
}

/// Runs a command in a process group of its own, which Ctrl-C does not reach, and kills the group
/// once it has been silent for `patience`.
pub(super) fn run(command: Command, patience: Duration) -> Result<Finished, Error> {
    Ok(watch(command, |_| Some(patience))?.0)
}

/// As [`run`], where `patience` sees the output so far, and gives a new time limit or leaves the
/// last one running. Also tells whether that ran out.
pub(super) fn watch(
    command: Command,
    patience: impl FnMut(&[u8]) -> Option<Duration>,
) -> Result<(Finished, bool), Error> {
    let program = Path::new(command.get_program()).to_owned();
    supervise(command, patience).map_err(Error::io("run", &program))
}

fn supervise(
    mut command: Command,
    mut patience: impl FnMut(&[u8]) -> Option<Duration>,
) -> io::Result<(Finished, bool)> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    chaski_lifeline::tie(&mut command);
    let mut child = command.env("LC_ALL", "C").spawn()?;
    // The command holds the pipe's writing end, which must close for reading to end.
    drop(command);
    let group = child.id();
    let (alive, signs) = mpsc::channel();
    let mut output = Vec::new();
    let (status, was_stopped) = thread::scope(|threads| {
        let mut wait = patience(&[]).unwrap_or_default();
        let watchdog = threads.spawn(move || {
            while !wait.is_zero() {
                match signs.recv_timeout(wait) {
                    Ok(next) => wait = next,
                    Err(RecvTimeoutError::Timeout) => break,
                    Err(RecvTimeoutError::Disconnected) => return false,
                }
            }
            chaski_lifeline::kill_group(group);
            true
        });
        let mut chunk = vec![0; 1 << 16];
        loop {
            match reader.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => break,
                Ok(length) => output.extend(&chunk[..length]),
            }
            if let Some(wait) = patience(&output) {
                alive.send(wait).ok();
            }
        }
        let status = child.wait();
        drop(alive);
        (status, watchdog.join().unwrap_or(true))
    });
    chaski_lifeline::kill_group(group);
    let output = String::from_utf8_lossy(&output).into_owned();
    let status = status?;
    let signal = status.signal().filter(|_| !was_stopped);
    Ok((Finished { succeeded: status.success(), signal, output }, was_stopped))
}

/// Applies `work` to each item on up to `jobs` threads, and keeps the order.
pub(super) fn in_parallel<T: Sync, R: Send>(
    jobs: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().ok()?.next();
    let worker = || std::iter::from_fn(next).map(|(at, item)| (at, work(item))).collect::<Vec<_>>();
    let mut results = thread::scope(|threads| {
        let others: Vec<_> = (1..jobs.min(items.len())).map(|_| threads.spawn(worker)).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_child_is_killed_with_its_own_children() {
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 600 & sleep 600"]);
        // It returns only when both sleepers have let go of the pipe.
        assert!(!run(command, Duration::from_millis(50)).unwrap().succeeded);
    }
}
