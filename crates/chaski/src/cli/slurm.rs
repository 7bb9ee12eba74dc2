//! `gen --slurm N`. Each job runs the very same command line, and a variable tells it its part.

use std::ffi::OsString;
use std::fs;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{complain, print_bytes};
use crate::shards::Order;
use crate::{Error, Options, Shard};

const PART: &str = "CHASKI_SLURM_PART";
const MERGE: &str = "merge";

/// How often a job is submitted before it is given up.
const TRIES: usize = 3;

/// The queue is asked ever more seldom, up to this pause.
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// So many answers in a row may be lost while a controller restarts.
const FAILURES_BORNE: usize = 8;

/// What this process is to do.
pub(super) enum Part {
    Submit,
    Search(Box<Options>),
    Merge(Vec<PathBuf>),
}

fn folder(options: &Options, part: impl ToString) -> PathBuf {
    options.out.join("shards.d").join(part.to_string())
}

pub(super) fn part(options: &Options, count: u32) -> Result<Part, Error> {
    Ok(match std::env::var(PART).as_deref() {
        Err(_) => Part::Submit,
        Ok(MERGE) => Part::Merge((0..count).map(|index| folder(options, index)).collect()),
        Ok(index) => {
            let shard: Shard = format!("{index}/{count}").parse()?;
            Part::Search(
                Options { shard: Some(shard), out: folder(options, index), ..options.clone() }
                    .into(),
            )
        }
    })
}

/// Waits for the merge, prints what that has printed, and gives its exit status.
pub(super) fn submit(options: &Options, count: u32) -> Result<u8, Error> {
    let _lock = chaski_store::lock(&folder(options, "")).map_err(Error::input)?;
    let shards = Vec::from_iter((0..count).map(|index| index.to_string()));
    shards.iter().try_for_each(|it| Order::withdraw(&folder(options, it)))?;
    complete(options, &shards)?;
    if let Some(failed) = shards.iter().find(|it| !Order::is_in(&folder(options, it))) {
        let errors = String::from_utf8_lossy(&left_by(options, failed, "errors")).into_owned();
        return Err(Error::input(format_args!("shard {failed}/{count} has failed:\n{errors}")));
    }
    complete(options, &[MERGE.to_owned()])?;
    let errors = left_by(options, MERGE, "errors");
    String::from_utf8_lossy(&errors).lines().for_each(complain);
    print_bytes(&left_by(options, MERGE, "output"))?;
    status_of(options, MERGE).ok_or_else(|| Error::internal("the merge has left no exit status"))
}

fn left_by(options: &Options, part: &str, what: &str) -> Vec<u8> {
    fs::read(folder(options, format!("{part}.{what}"))).unwrap_or_default()
}

/// There is none if the job was lost: if it never ran, or a signal ended it.
fn status_of(options: &Options, part: &str) -> Option<u8> {
    let status = String::from_utf8_lossy(&left_by(options, part, "status")).trim().parse().ok();
    status.filter(|it| *it < 128)
}

/// Runs these parts, and those that get lost again.
fn complete(options: &Options, parts: &[String]) -> Result<(), Error> {
    let mut pending = parts.to_vec();
    for _ in 0..TRIES {
        for part in &pending {
            fs::remove_file(folder(options, format!("{part}.status"))).ok();
        }
        let name = format!("chaski-{}-{:x}", std::process::id(), fastrand::u32(..));
        let job = start(options, &name, &pending)?;
        complain(format_args!("note: Slurm job {job} is for: {}", pending.join(", ")));
        wait(options, &name)?;
        pending.retain(|part| status_of(options, part).is_none());
        if pending.is_empty() {
            return Ok(());
        }
        complain(format_args!("note: these were lost: {}", pending.join(", ")));
    }
    Err(Error::input(format_args!(
        "Slurm has lost these {TRIES} times: {}. They may need more time or memory, as SBATCH_TIMELIMIT \
         and SBATCH_MEM_PER_NODE give them; their messages are in {}",
        pending.join(", "),
        folder(options, "").display()
    )))
}

fn start(options: &Options, name: &str, parts: &[String]) -> Result<String, Error> {
    let mut sbatch = Command::new("sbatch");
    sbatch.args(["--parsable", "--export=ALL", "--output=/dev/null", "--job-name", name]);
    sbatch.args(options.jobs.map(|jobs| format!("--cpus-per-task={jobs}")));
    let is_merge = parts == [MERGE];
    sbatch.args((!is_merge).then(|| format!("--array={}", parts.join(","))));
    let script =
        script(&folder(options, ""), if is_merge { MERGE } else { "$SLURM_ARRAY_TASK_ID" })?;
    let input = tempfile::tempfile()
        .and_then(|mut file| file.write_all(&script).and_then(|()| file.rewind()).map(|()| file))
        .map_err(|error| Error::input(format_args!("cannot write a temporary file: {error}")))?;
    output_of(sbatch.stdin(input))
}

fn script(folder: &Path, part: &str) -> Result<Vec<u8>, Error> {
    let program = std::env::current_exe().map_err(Error::internal)?.into_os_string();
    let words =
        Vec::<OsString>::from_iter([program].into_iter().chain(std::env::args_os().skip(1)));
    let command =
        shlex::bytes::try_join(words.iter().map(|it| it.as_bytes())).map_err(Error::input)?;
    let folder = shlex::bytes::try_quote(folder.as_os_str().as_bytes()).map_err(Error::input)?;
    let head = format!("#!/bin/sh\nexport {PART}={part}\nstem=");
    let tail = b" >\"$stem.output\" 2>\"$stem.errors\"\necho $? >\"$stem.status\"\n";
    Ok([head.as_bytes(), &folder, format!("${PART}\n").as_bytes(), &command, tail].concat())
}

fn wait(options: &Options, name: &str) -> Result<(), Error> {
    const GLANCE: Duration = Duration::from_millis(100);
    let (mut pause, mut failures) = (5 * GLANCE, 0);
    loop {
        for _ in 0..pause.as_millis() / GLANCE.as_millis() {
            if options.is_cancelled() {
                output_of(Command::new("scancel").args(["--name", name]))?;
                return Err(Error::cancelled());
            }
            std::thread::sleep(GLANCE);
        }
        match output_of(
            Command::new("squeue")
                .args(["--noheader", "--all", "--name", name])
                .stdin(Stdio::null()),
        ) {
            Ok(jobs) if jobs.is_empty() => return Ok(()),
            Ok(_) => failures = 0,
            Err(_) if failures < FAILURES_BORNE => failures += 1,
            Err(error) => return Err(error),
        }
        pause = pause.mul_f64(1.2).min(LONGEST_PAUSE);
    }
}

fn output_of(command: &mut Command) -> Result<String, Error> {
    let program = command.get_program().to_string_lossy().into_owned();
    let ran = command.output().map_err(|error| {
        Error::input(format_args!("cannot run {program}, which --slurm needs: {error}"))
    })?;
    match ran.status.success() {
        true => Ok(String::from_utf8_lossy(&ran.stdout).trim().to_owned()),
        false => Err(Error::input(format_args!(
            "{program} has failed: {}",
            String::from_utf8_lossy(&ran.stderr)
        ))),
    }
}
