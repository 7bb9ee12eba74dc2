//! Writing a file so that no reader, and no crash, ever meets half of it.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Error;

/// Makes its folder if need be.
pub(crate) fn replace(path: &Path, text: &[u8]) -> Result<(), Error> {
    let folder = Path::new(".").join(path).with_file_name("");
    let attempt = || -> io::Result<()> {
        fs::create_dir_all(&folder)?;
        let mut builder = tempfile::Builder::new();
        let mut file = builder.permissions(Permissions::from_mode(0o666)).tempfile_in(&folder)?;
        file.write_all(text)?;
        Ok(file.persist(path).map(drop)?)
    };
    attempt()
        .map_err(|error| Error::input(format_args!("cannot write {}: {error}", path.display())))
}
