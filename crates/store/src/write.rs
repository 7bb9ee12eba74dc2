//! Turns records into rows.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use chaski_model::objective::{ConstantCondition, Location};
use chaski_model::proof::Proof;
use chaski_model::record::{FaultRecord, ObjectiveRecord, Outcome, Skipped, Suite, UnitRecord};
use rusqlite::{Connection, Result, params};
use serde::Serialize;

use crate::document;

pub(crate) fn unit(database: &Connection, record: &UnitRecord) -> Result<()> {
    let unit = provenance(database, record)?;
    if let Some(written) = &record.suite {
        suite(database, unit, written)?;
    }
    objectives(database, unit, &record.objectives)?;
    faults(database, unit, &record.faults)?;
    let mut insert = database.prepare("INSERT INTO tests VALUES (?, ?, ?, ?, ?, ?)")?;
    for test in &record.tests {
        let origin = name(&test.origin)?;
        insert.execute((
            unit,
            &test.name,
            &test.function,
            origin,
            test.white_box,
            test.reproducer,
        ))?;
    }
    for guess in &record.guesses {
        database
            .execute("INSERT INTO guesses VALUES (?, ?, ?)", (unit, &guess.owner, &guess.text))?;
    }
    for reason in &record.dropped {
        database.execute("INSERT INTO dropped_tests VALUES (?, ?)", (unit, reason))?;
    }
    let mut insert =
        database.prepare("INSERT INTO constant_conditions VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for ConstantCondition { function, location: at, text, value } in &record.constant_conditions {
        insert.execute((unit, function, bytes(&at.file), at.line, at.column, text, value))?;
    }
    for replay in &record.replays {
        database.execute("INSERT INTO replays VALUES (?, ?)", (unit, document::pack(replay)?))?;
    }
    if let Some(premises) = &record.premises {
        database
            .execute("INSERT INTO premises VALUES (?, ?)", (unit, document::pack(premises)?))?;
    }
    database
        .execute("INSERT INTO insights VALUES (?, ?)", (unit, document::pack(&record.insight)?))?;
    database
        .execute("INSERT INTO outlines VALUES (?, ?)", (unit, document::pack(&record.outline)?))?;
    Ok(())
}

pub(crate) fn skipped(database: &Connection, sources: &[Skipped]) -> Result<()> {
    database.execute("DELETE FROM skipped", ())?;
    let mut insert = database.prepare("INSERT OR REPLACE INTO skipped VALUES (?, ?, ?)")?;
    for skipped in sources {
        insert.execute((bytes(&skipped.key), bytes(&skipped.source), &skipped.reason))?;
    }
    Ok(())
}

/// Starts the unit afresh, and gives its row.
fn provenance(database: &Connection, record: &UnitRecord) -> Result<i64> {
    let UnitRecord { provenance, stats, .. } = record;
    let key = bytes(&provenance.key);
    database.execute("DELETE FROM units WHERE key = ?", [key])?;
    database.execute("DELETE FROM skipped WHERE key = ?", [key])?;
    database.execute(
        "INSERT INTO units VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            key,
            bytes(&provenance.source),
            provenance.fingerprint,
            stats.runs.cast_signed(),
            stats.paths.cast_signed(),
            stats.solver_queries.cast_signed(),
            stats.smt_queries.cast_signed(),
            stats.seconds,
        ],
    )?;
    let unit = database.last_insert_rowid();
    for flag in &provenance.flags {
        database.execute("INSERT INTO flags VALUES (?, ?)", (unit, bytes(flag)))?;
    }
    for file in &provenance.linked {
        database.execute("INSERT INTO linked_files VALUES (?, ?)", (unit, bytes(file)))?;
    }
    for (name, version) in &provenance.tools {
        database.execute("INSERT INTO tools VALUES (?, ?, ?)", (unit, name, version))?;
    }
    Ok(unit)
}

fn suite(database: &Connection, unit: i64, suite: &Suite) -> Result<()> {
    let faults = suite.faults.as_ref();
    let row = params![
        unit,
        bytes(&suite.subfolder),
        bytes(&suite.tests.file),
        suite.tests.command,
        faults.map(|faults| bytes(&faults.file)),
        faults.map(|faults| &faults.command),
    ];
    database.execute("INSERT INTO suites VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
}

fn objectives(database: &Connection, unit: i64, objectives: &[ObjectiveRecord]) -> Result<()> {
    let mut insert = database.prepare(
        "INSERT INTO objectives VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    let mut add_part = database.prepare("INSERT INTO parts VALUES (?, ?, ?, ?, ?)")?;
    let mut cover = database.prepare("INSERT INTO coverage VALUES (?, ?)")?;
    for objective in objectives {
        let (status, on_fault_path, behind_fault, cause, reason) = match &objective.outcome {
            Outcome::Covered { on_fault_path, .. } => {
                ("covered", Some(on_fault_path), None, None, None)
            }
            Outcome::Uncoverable(Proof { reason, behind_fault, .. }) => {
                ("uncoverable", None, Some(behind_fault.is_some()), None, Some(reason))
            }
            Outcome::Unknown { cause, reason } => {
                ("unknown", None, None, Some(name(cause)?), Some(reason))
            }
        };
        let row = insert.insert(params![
            unit,
            objective.id,
            objective.criterion,
            objective.function,
            bytes(&objective.location.file),
            objective.location.line,
            objective.location.column,
            objective.text,
            objective.interpreted,
            status,
            on_fault_path,
            behind_fault,
            cause,
            reason,
            document::json(&objective.ways)?,
        ])?;
        objective.proof().map_or(Ok(()), |it| proof(database, row, it))?;
        for part in &objective.parts {
            add_part.execute((row, &part.vector, &part.generated, &part.replayed, part.outcome))?;
        }
        if let Outcome::Covered { tests, .. } = &objective.outcome {
            tests.iter().try_for_each(|test| cover.execute((row, test)).map(drop))?;
        }
    }
    Ok(())
}

fn proof(database: &Connection, objective: i64, proof: &Proof) -> Result<()> {
    let fault = proof.behind_fault.as_ref();
    let row = params![
        objective,
        proof.reason,
        name(&proof.method)?,
        document::json(&proof.assumptions)?,
        fault.map(|fault| name(&fault.kind)).transpose()?,
        fault.map(|fault| bytes(&fault.location.file)),
        fault.map(|fault| fault.location.line),
        fault.map(|fault| fault.location.column),
    ];
    database.execute("INSERT INTO proofs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).map(drop)
}

fn faults(database: &Connection, unit: i64, faults: &[FaultRecord]) -> Result<()> {
    let mut insert = database.prepare("INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    for fault in faults {
        let Location { file, line, column } = &fault.location;
        insert.execute(params![
            unit,
            name(&fault.kind)?,
            bytes(file),
            line,
            column,
            fault.function,
            fault.certain,
            fault.test,
            fault.source_line,
        ])?;
    }
    Ok(())
}

fn bytes(text: &impl AsRef<OsStr>) -> &[u8] {
    text.as_ref().as_bytes()
}

/// The name that a variant has in JSON too.
fn name(variant: &impl Serialize) -> Result<String> {
    serde_plain::to_string(variant)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}
