//! Writing a file so that no reader, no crash and no full disk ever leaves half of it.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// A file that is there keeps its permissions, within the umask.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions =
        fs::metadata(path).map_or(Permissions::from_mode(0o666), |it| it.permissions());
    let folder = Path::new(".").join(path).with_file_name("");
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file.persist(path).map(drop)?)
}
