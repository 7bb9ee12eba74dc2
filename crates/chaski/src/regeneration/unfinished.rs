//! A mark that a unit's files are being written. They and the digests of them are replaced one after
//! the other, and what a run that is killed in between leaves is no edit of the user's.

use std::fs;
use std::path::{Path, PathBuf};

use super::digest;
use crate::files::replace;
use crate::{Error, Options, layout};

pub(crate) struct Unfinished(PathBuf);

impl Unfinished {
    pub fn of(options: &Options, source: &Path) -> Self {
        let key = digest(layout::key(&options.out, source).as_os_str().as_encoded_bytes());
        Self(options.out.join(format!(".unfinished-{key}")))
    }

    pub fn is_marked(&self) -> bool {
        self.0.exists()
    }

    pub fn mark(&self) -> Result<(), Error> {
        replace(&self.0, b"")
    }

    /// A mark that stays makes the next run keep an edited file aside, and not stop for it.
    pub fn clear(self) {
        fs::remove_file(self.0).ok();
    }
}
