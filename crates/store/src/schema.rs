//! Tells our database from any other file, and brings its schema up to date.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::Backup;

use crate::error::{Error, InDatabase};

/// "chsk", in the header field that SQLite keeps for this purpose.
const APPLICATION_ID: u32 = u32::from_be_bytes(*b"chsk");

/// Step N takes the schema from version N to N + 1. A released step is never edited.
const MIGRATIONS: &[&str] = &[
    include_str!("schema.sql"),
    include_str!("recipes.sql"),
    include_str!("evidence.sql"),
    include_str!("insights.sql"),
    include_str!("outcomes.sql"),
];

pub(crate) const VERSION: u32 = MIGRATIONS.len() as u32;

/// The schema's version, which is 0 for an empty database. It writes nothing.
pub(crate) fn check(connection: &Connection, file: &Path) -> Result<u32, Error> {
    let number = |query| connection.query_row(query, [], |row| row.get::<_, i64>(0)).within(file);
    let (application, version) = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    if application == 0 && version == 0 && number("SELECT count(*) FROM sqlite_schema")? == 0 {
        return Ok(0);
    }
    if application != i64::from(APPLICATION_ID) || version < 1 {
        return Err(Error::Foreign { file: file.into() });
    }
    if version > i64::from(VERSION) {
        return Err(Error::Newer { file: file.into(), version });
    }
    let health: String =
        connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).within(file)?;
    if health != "ok" {
        return Err(Error::Corrupt { file: file.into(), detail: health.replace('\n', " ") });
    }
    Ok(version as u32)
}

pub(crate) fn migrate(connection: &mut Connection, from: u32) -> rusqlite::Result<()> {
    if from == VERSION {
        return Ok(());
    }
    let transaction = connection.transaction()?;
    for step in &MIGRATIONS[from as usize..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()
}

/// For a reader, which must leave an older database as it is.
pub(crate) fn migrated_copy(connection: &Connection, from: u32) -> rusqlite::Result<Connection> {
    let mut copy = Connection::open_in_memory()?;
    // A negative count is all the pages.
    Backup::new(connection, &mut copy)?.step(-1)?;
    migrate(&mut copy, from).map(|()| copy)
}
