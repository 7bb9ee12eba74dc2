//! The runtime of objects that chaski-cc builds, and the files that it leaves.
//!
//! An object carries its own manifest, which says what its probes stand for, and copies it into each
//! recording. So no rebuild can pair the probes of one text with the objectives of another.

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Error;

/// The environment variable that names the folder to record in.
pub const FOLDER_VARIABLE: &str = "CHASKI_REPLAY";

const RECORDER: &str = include_str!("../runtime/recorder.c");
const PAGE: usize = 4096;

/// What one object has fired in all the runs of one program.
pub struct Recording {
    pub program: PathBuf,
    /// For each probe. There may be some to spare.
    pub fired: Vec<bool>,
    pub manifest: Vec<u8>,
}

/// The C expression that fires a probe. It is one instruction, even without optimisation.
pub fn store(probe: &str) -> String {
    format!("__chaski_fired[{probe}]=1")
}

/// The same, for the thread sanitizer, which would take plain stores for a race.
pub fn atomic_store(probe: &str) -> String {
    format!("__atomic_store_n(&__chaski_fired[{probe}],1,0)")
}

/// C that holds the probes' bytes, and records them along with `manifest`, which has no zero byte.
pub fn runtime(probe_count: usize, manifest: &str) -> String {
    let size = probe_count.max(1).next_multiple_of(PAGE);
    let mut hasher = DefaultHasher::new();
    manifest.hash(&mut hasher);
    let name = format!("{:016x}-{:016x}-{size}", 0, hasher.finish());
    let mut literal = String::with_capacity(manifest.len());
    for byte in manifest.bytes() {
        match byte {
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            _ => drop(write!(literal, "\\{byte:03o}")),
        }
    }
    format!(
        "enum {{ __chaski_size = {size} }};\nstatic char __chaski_name[] = \"{name}\";\n\
         static const char __chaski_manifest[] = \"{literal}\";\n{RECORDER}"
    )
}

/// The recordings in a folder, read one at a time.
pub fn read(folder: &Path) -> Result<impl Iterator<Item = Result<Recording, Error>>, Error> {
    let entries = fs::read_dir(folder).map_err(Error::io("read", folder))?;
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    paths.sort();
    Ok(paths.into_iter().filter_map(|path| {
        let bytes = fs::read(&path).map_err(Error::io("read", &path));
        bytes.map(|bytes| parse(&path, &bytes)).transpose()
    }))
}

/// There is none if the program was killed while it set the file up.
fn parse(path: &Path, bytes: &[u8]) -> Option<Recording> {
    let size = path.file_name()?.to_str()?.rsplit('-').next()?.parse().ok()?;
    let (probes, rest) = bytes.split_at_checked(size)?;
    let (program, manifest) = rest.split_at_checked(PAGE)?;
    let program = program.split(|byte| *byte == 0).next()?;
    Some(Recording {
        program: OsStr::from_bytes(program.strip_suffix(b" (deleted)").unwrap_or(program)).into(),
        fired: probes.iter().map(|byte| *byte == 1).collect(),
        manifest: manifest.strip_suffix(&[0])?.to_vec(),
    })
}
