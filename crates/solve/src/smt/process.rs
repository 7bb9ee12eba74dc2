//! A running solver. One thread writes to it and another reads from it, so that the caller can
//! always stop waiting, whatever the solver does.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

/// The solver echoes this after each request.
const END_OF_REPLY: &str = "end-of-reply";
const MAX_REPLY_BYTES: u64 = 8 << 20;
const CANCEL_POLL: Duration = Duration::from_millis(10);

/// How long to wait for a reply.
#[derive(Clone, Copy)]
pub(super) struct Patience<'a> {
    pub until: Instant,
    pub cancel: &'a AtomicBool,
}

/// Dropping it kills the solver.
pub(super) struct Process {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<String>,
}

impl Process {
    pub fn start(program: &Path, arguments: &[&str]) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        chaski_lifeline::tie(&mut command);
        let (requests, unwritten) = mpsc::channel();
        let (report, started) = mpsc::channel();
        thread::Builder::new().spawn(move || spawn_and_write(command, &report, unwritten))?;
        let mut child: Child = started.recv().map_err(io::Error::other)??;

        let output = child.stdout.take().expect("the output is piped");
        let (read, replies) = mpsc::sync_channel(1);
        let process = Self { child, requests, replies };
        thread::Builder::new().spawn(move || read_replies(output, &read))?;
        Ok(process)
    }

    /// All that the solver prints for `request`. After `None`, the process is of no more use.
    pub fn ask(&mut self, mut request: String, patience: Patience) -> Option<String> {
        request += &format!("\n(echo \"{END_OF_REPLY}\")\n");
        self.requests.send(request).ok()?;
        while !patience.cancel.load(Ordering::Relaxed) {
            let left = patience.until.checked_duration_since(Instant::now())?;
            match self.replies.recv_timeout(left.min(CANCEL_POLL)) {
                Err(RecvTimeoutError::Timeout) => {}
                reply => return reply.ok(),
            }
        }
        None
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        chaski_lifeline::kill(&mut self.child);
    }
}

/// The solver dies with the thread that spawns it. This one lasts as long as the [`Process`],
/// which the caller's thread may not.
fn spawn_and_write(
    mut command: Command,
    report: &Sender<io::Result<Child>>,
    requests: Receiver<String>,
) {
    let mut child = command.spawn();
    let input = child.as_mut().ok().and_then(|child| child.stdin.take());
    if let (Ok(()), Some(mut input)) = (report.send(child), input) {
        // A failed write shows as a missing reply.
        let _ = requests.iter().try_for_each(|request| input.write_all(request.as_bytes()));
    }
}

fn read_replies(output: ChildStdout, replies: &SyncSender<String>) {
    let mut output = BufReader::new(output);
    while let Some(reply) = read_reply(output.by_ref().take(MAX_REPLY_BYTES))
        && replies.send(reply).is_ok()
    {}
}

fn read_reply(output: impl BufRead) -> Option<String> {
    let mut reply = String::new();
    for line in output.lines() {
        let line = line.ok()?;
        if line.trim_matches('"') == END_OF_REPLY {
            return Some(reply);
        }
        reply += &line;
        reply.push('\n');
    }
    None
}
