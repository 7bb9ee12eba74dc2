//! Why a database cannot be used, in words that say what to do.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::schema::VERSION;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write to the folder {folder}: {source}")]
    Unwritable { folder: PathBuf, source: io::Error },
    #[error("another chaski run is using {folder}; wait for it, or choose another folder with -o")]
    Locked { folder: PathBuf },
    #[error("there are no results in {folder}; run `chaski gen` first, or name a folder with -o")]
    NoResults { folder: PathBuf },
    #[error("{file} is not a chaski database; move it away, or choose another folder with -o")]
    Foreign { file: PathBuf },
    #[error(
        "{file} was written by a newer chaski (schema {version}, and this one knows up to \
         {VERSION}); upgrade, or choose another folder with -o"
    )]
    Newer { file: PathBuf, version: i64 },
    #[error("{file} is damaged ({detail}); delete it and run `chaski gen` again")]
    Corrupt { file: PathBuf, detail: String },
    #[error("cannot use the database {file}: {detail}")]
    Database { file: PathBuf, detail: String },
}

pub(crate) trait InDatabase<T> {
    /// Words SQLite's failure as one about `file`.
    fn within(self, file: &Path) -> Result<T, Error>;
}

impl<T> InDatabase<T> for rusqlite::Result<T> {
    fn within(self, file: &Path) -> Result<T, Error> {
        self.map_err(|error| {
            let (file, detail) = (file.to_owned(), error.to_string());
            match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => Error::Foreign { file },
                // Without a code, it is a value that does not fit its column.
                Some(ErrorCode::DatabaseCorrupt) | None => Error::Corrupt { file, detail },
                Some(_) => Error::Database { file, detail },
            }
        })
    }
}
