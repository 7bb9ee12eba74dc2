//! The status database: one SQLite file in the output folder. It does not know how a status was found.

mod document;
mod error;
mod inputs;
mod progress;
mod read;
mod recipes;
mod schema;
#[cfg(test)]
mod tests;
mod write;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use chaski_model::findings::Progress;
use chaski_model::record::{Results, Skipped, UnitRecord};
use chaski_model::unit::Unit;
use rusqlite::{Connection, OpenFlags, Transaction};
use rustix::fs::{FlockOperation, flock};

pub use error::Error;
use error::InDatabase;
pub use inputs::{PortableCase, Porter};
pub use recipes::{Compilation, Recipe};

const DATABASE: &str = "chaski.db";
const LOCK: &str = ".chaski.lock";

/// An output folder's database, open for writing. No other run can write there while it lives.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    file: PathBuf,
    _lock: File,
}

impl Store {
    /// Makes the folder and the database if need be, and checks that files can be written there.
    /// A database that is not ours, is newer or is damaged is refused and left as it is.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let lock = lock(folder)?;
        let file = folder.join(DATABASE);
        let mut connection = connect(&file, OpenFlags::SQLITE_OPEN_CREATE)?;
        let version = schema::check(&connection, &file)?;
        // The journal still undoes the work of a run that is killed. Waiting for the disk would
        // guard only against a power cut, and would cost a small run more than its search.
        connection
            .execute_batch("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON")
            .and_then(|()| schema::migrate(&mut connection, version))
            .within(&file)?;
        Ok(Self { connection, file, _lock: lock })
    }

    pub fn results(&mut self) -> Result<Results, Error> {
        self.transact(|transaction| read::results(transaction))
    }

    pub fn skipped(&mut self) -> Result<Vec<Skipped>, Error> {
        self.transact(|transaction| read::skipped_sources(transaction))
    }

    /// Replaces all that is known of this unit, and nothing else.
    pub fn save(&mut self, unit: &UnitRecord) -> Result<(), Error> {
        self.transact(|transaction| write::unit(transaction, unit))
    }

    /// As [`Self::save`], for a unit whose tests have just been written.
    pub fn save_with_recipe(&mut self, unit: &UnitRecord, recipe: &Recipe) -> Result<(), Error> {
        self.transact(|it| write::unit(it, unit).and_then(|()| recipes::write(it, recipe)))
    }

    /// What the last search of a unit has left, as far as it fits the unit as it is now.
    pub fn progress(&mut self, key: &Path, unit: &Unit) -> Result<Progress, Error> {
        self.transact(|transaction| progress::read(transaction, key, unit))
    }

    pub fn save_progress(
        &mut self,
        key: &Path,
        unit: &Unit,
        progress: &Progress,
    ) -> Result<(), Error> {
        self.transact(|transaction| progress::write(transaction, key, unit, progress))
    }

    pub fn recipes(&mut self) -> Result<Vec<Recipe>, Error> {
        self.transact(|transaction| recipes::read(transaction))
    }

    /// Replaces the list of skipped sources.
    pub fn save_skipped(&mut self, skipped: &[Skipped]) -> Result<(), Error> {
        self.transact(|transaction| write::skipped(transaction, skipped))
    }

    fn transact<T>(
        &mut self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let transaction = self.connection.transaction().within(&self.file)?;
        let value = work(&transaction).within(&self.file)?;
        transaction.commit().within(&self.file)?;
        Ok(value)
    }
}

/// Reads a folder's results. It needs no right to write there, and works while a run is going on.
pub fn load(folder: &Path) -> Result<Results, Error> {
    let file = folder.join(DATABASE);
    let no_results = || Error::NoResults { folder: folder.into() };
    if !file.exists() {
        return Err(no_results());
    }
    let mut connection = connect(&file, OpenFlags::empty())?;
    let snapshot = connection.transaction().within(&file)?;
    let results = match schema::check(&snapshot, &file)? {
        0 => return Err(no_results()),
        schema::VERSION => read::results(&snapshot),
        older => schema::migrated_copy(&snapshot, older).and_then(|copy| read::results(&copy)),
    };
    let results = results.within(&file)?;
    if results == Results::default() { Err(no_results()) } else { Ok(results) }
}

/// A reader asks to write too, so that it can undo what a killed run left half done. SQLite settles
/// for reading if that is all it may do.
fn connect(file: &Path, flags: OpenFlags) -> Result<Connection, Error> {
    // With `./` in front, a folder called `file:x` is not taken for a URI.
    let path = Path::new(".").join(file);
    Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_READ_WRITE).within(file)
}

/// Makes the folder, and keeps other runs out of it until the file is closed or the process ends.
pub fn lock(folder: &Path) -> Result<File, Error> {
    let attempt = || {
        fs::create_dir_all(folder)?;
        tempfile::tempfile_in(folder)?;
        let file = File::options().append(true).create(true).open(folder.join(LOCK))?;
        flock(&file, FlockOperation::NonBlockingLockExclusive)?;
        Ok(file)
    };
    attempt().map_err(|source: io::Error| match source.kind() {
        io::ErrorKind::WouldBlock => Error::Locked { folder: folder.into() },
        _ => Error::Unwritable { folder: folder.into(), source },
    })
}
