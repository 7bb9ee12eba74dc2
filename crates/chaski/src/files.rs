//! Writing the files of the output folder.

use std::fs;
use std::path::Path;

use crate::Error;

/// In one step. Makes its folder if need be.
pub(crate) fn replace(path: &Path, text: &[u8]) -> Result<(), Error> {
    fs::create_dir_all(Path::new(".").join(path).with_file_name(""))
        .and_then(|()| chaski_lifeline::replace(path, text))
        .map_err(|error| Error::input(format_args!("cannot write {}: {error}", path.display())))
}
