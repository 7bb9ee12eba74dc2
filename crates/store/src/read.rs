//! Turns rows into records.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use chaski_model::evidence::Part;
use chaski_model::fault::Fault;
use chaski_model::findings::{Guess, Stats};
use chaski_model::objective::{ConstantCondition, Location};
use chaski_model::proof::Proof;
use chaski_model::record::{
    FaultRecord, ObjectiveRecord, Outcome, Provenance, Results, Runnable, Skipped, Suite,
    TestRecord, UnitRecord,
};
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, OptionalExtension, Result, Row, Statement};
use serde::de::DeserializeOwned;

use crate::document;

pub(crate) fn results(database: &Connection) -> Result<Results> {
    let mut units = database.prepare("SELECT * FROM units ORDER BY key")?;
    Ok(Results {
        units: units.query_map((), |row| unit(database, row))?.collect::<Result<_>>()?,
        skipped: skipped_sources(database)?,
    })
}

pub(crate) fn skipped_sources(database: &Connection) -> Result<Vec<Skipped>> {
    database.prepare("SELECT * FROM skipped ORDER BY key")?.query_map((), skipped)?.collect()
}

/// The rows that belong to one unit.
struct Tables<'a> {
    database: &'a Connection,
    unit: i64,
}

impl Tables<'_> {
    fn all<T>(&self, table: &'static str, read: impl FnMut(&Row) -> Result<T>) -> Result<Vec<T>> {
        let query = format!("SELECT * FROM {table} WHERE unit = ? ORDER BY rowid");
        self.database.prepare(&query)?.query_map([self.unit], read)?.collect()
    }
}

fn unit(database: &Connection, row: &Row) -> Result<UnitRecord> {
    let tables = Tables { database, unit: row.get("unit")? };
    let mut coverage =
        database.prepare("SELECT test FROM coverage WHERE objective = ? ORDER BY rowid")?;
    let mut parts = database.prepare("SELECT * FROM parts WHERE objective = ? ORDER BY rowid")?;
    let mut proofs = database.prepare("SELECT * FROM proofs WHERE objective = ?")?;
    let guess = |row: &Row| Ok(Guess { owner: row.get("owner")?, text: row.get("text")? });
    Ok(UnitRecord {
        provenance: provenance(&tables, row)?,
        suite: tables.all("suites", suite)?.pop(),
        objectives: tables
            .all("objectives", |row| objective(row, &mut coverage, &mut parts, &mut proofs))?,
        tests: tables.all("tests", test)?,
        faults: tables.all("faults", fault)?,
        guesses: tables.all("guesses", guess)?,
        dropped: tables.all("dropped_tests", |row| row.get("reason"))?,
        constant_conditions: tables.all("constant_conditions", constant_condition)?,
        outline: tables.all("outlines", document::unpack)?.pop().unwrap_or_default(),
        replays: tables.all("replays", document::unpack)?,
        premises: tables.all("premises", document::unpack)?.pop(),
        insight: tables.all("insights", document::unpack)?.pop().unwrap_or_default(),
        lapsed: Vec::new(),
        stats: stats(row)?,
    })
}

fn provenance(tables: &Tables, row: &Row) -> Result<Provenance> {
    Ok(Provenance {
        key: path(row, "key")?,
        source: path(row, "source")?,
        fingerprint: row.get("fingerprint")?,
        flags: tables.all("flags", |row| row.get("flag").map(OsString::from_vec))?,
        linked: tables.all("linked_files", |row| path(row, "file"))?,
        tools: tables.all("tools", |row| Ok((row.get("name")?, row.get("version")?)))?,
    })
}

fn stats(row: &Row) -> Result<Stats> {
    let count = |column| row.get(column).map(i64::cast_unsigned);
    Ok(Stats {
        runs: count("runs")?,
        paths: count("paths")?,
        solver_queries: count("solver_queries")?,
        smt_queries: count("smt_queries")?,
        seconds: row.get("seconds")?,
    })
}

fn suite(row: &Row) -> Result<Suite> {
    let faults = match row.get("faults_command")? {
        Some(command) => Some(Runnable { file: path(row, "faults_file")?, command }),
        None => None,
    };
    let tests = Runnable { file: path(row, "test_file")?, command: row.get("test_command")? };
    Ok(Suite { subfolder: path(row, "subfolder")?, tests, faults })
}

fn objective(
    row: &Row,
    coverage: &mut Statement,
    parts: &mut Statement,
    proofs: &mut Statement,
) -> Result<ObjectiveRecord> {
    let mut proof = proofs.query_row([row.get::<_, i64>("objective")?], proof).optional()?;
    let outcome = match row.get::<_, String>("status")?.as_str() {
        "covered" => {
            let tests = coverage.query_map([row.get::<_, i64>("objective")?], |row| row.get(0))?;
            let on_fault_path = row.get("on_fault_path")?;
            Outcome::Covered { tests: tests.collect::<Result<_>>()?, on_fault_path }
        }
        "uncoverable" => Outcome::Uncoverable(proof.take().ok_or(FromSqlError::InvalidType)?),
        _ => Outcome::Unknown { cause: variant(row, "cause")?, reason: row.get("reason")? },
    };
    Ok(ObjectiveRecord {
        justification: None,
        id: row.get("id")?,
        criterion: row.get("criterion")?,
        function: row.get("function")?,
        location: location(row)?,
        text: row.get("text")?,
        outcome,
        overturned: proof,
        interpreted: row.get("interpreted")?,
        parts: parts.query_map([row.get::<_, i64>("objective")?], part)?.collect::<Result<_>>()?,
        ways: document::parse(row.get::<_, String>("ways")?.as_bytes())?,
    })
}

fn proof(row: &Row) -> Result<Proof> {
    let fault = |_: String| -> Result<_> {
        Ok(Fault { kind: variant(row, "fault")?, location: location(row)? })
    };
    Ok(Proof {
        reason: row.get("reason")?,
        method: variant(row, "method")?,
        behind_fault: row.get::<_, Option<_>>("fault")?.map(fault).transpose()?,
        assumptions: document::parse(row.get::<_, String>("assumptions")?.as_bytes())?,
    })
}

fn part(row: &Row) -> Result<Part> {
    Ok(Part {
        vector: row.get("vector")?,
        outcome: row.get("outcome")?,
        generated: row.get("generated")?,
        replayed: row.get("replayed")?,
    })
}

fn constant_condition(row: &Row) -> Result<ConstantCondition> {
    Ok(ConstantCondition {
        function: row.get("function")?,
        location: location(row)?,
        text: row.get("text")?,
        value: row.get("value")?,
    })
}

fn test(row: &Row) -> Result<TestRecord> {
    Ok(TestRecord {
        name: row.get("name")?,
        function: row.get("function")?,
        origin: variant(row, "origin")?,
        white_box: row.get("white_box")?,
        reproducer: row.get("reproducer")?,
    })
}

fn fault(row: &Row) -> Result<FaultRecord> {
    Ok(FaultRecord {
        kind: variant(row, "kind")?,
        location: location(row)?,
        function: row.get("function")?,
        certain: row.get("certain")?,
        test: row.get("test")?,
        source_line: row.get("source_line")?,
    })
}

fn skipped(row: &Row) -> Result<Skipped> {
    Ok(Skipped { key: path(row, "key")?, source: path(row, "source")?, reason: row.get("reason")? })
}

fn location(row: &Row) -> Result<Location> {
    Ok(Location { file: path(row, "file")?, line: row.get("line")?, column: row.get("col")? })
}

fn path(row: &Row, column: &str) -> Result<PathBuf> {
    Ok(OsString::from_vec(row.get(column)?).into())
}

fn variant<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    serde_plain::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| FromSqlError::Other(error.into()).into())
}
