-- Paths and flags are BLOBs, since they need not be UTF-8. Rows are read back in the order in which
-- they were written. Names of criteria, causes and faults are free text, so a new one changes nothing here.

CREATE TABLE units (
    unit           INTEGER PRIMARY KEY,
    key            BLOB NOT NULL UNIQUE, -- The way from this folder to the source.
    source         BLOB NOT NULL,        -- As the user gave it.
    fingerprint    TEXT NOT NULL,
    runs           INTEGER NOT NULL,
    paths          INTEGER NOT NULL,
    solver_queries INTEGER NOT NULL,
    smt_queries    INTEGER NOT NULL,
    seconds        REAL NOT NULL
) STRICT;

CREATE TABLE flags (
    unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    flag BLOB NOT NULL
) STRICT;

CREATE TABLE linked_files (
    unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    file BLOB NOT NULL
) STRICT;

CREATE TABLE tools (
    unit    INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    name    TEXT NOT NULL,
    version TEXT NOT NULL
) STRICT;

CREATE TABLE suites (
    unit           INTEGER PRIMARY KEY REFERENCES units ON DELETE CASCADE,
    subfolder      BLOB NOT NULL,
    test_file      BLOB NOT NULL,
    test_command   TEXT NOT NULL,
    faults_file    BLOB,
    faults_command TEXT
) STRICT;

CREATE TABLE objectives (
    objective     INTEGER PRIMARY KEY,
    unit          INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    id            TEXT NOT NULL,
    criterion     TEXT NOT NULL,
    function      TEXT NOT NULL,
    file          BLOB NOT NULL,
    line          INTEGER NOT NULL,
    col           INTEGER NOT NULL,
    text          TEXT NOT NULL,
    interpreted   INTEGER NOT NULL,
    status        TEXT NOT NULL CHECK (status IN ('covered', 'uncoverable', 'unknown')),
    on_fault_path INTEGER, -- If covered.
    behind_fault  INTEGER, -- If uncoverable.
    cause         TEXT,    -- If unknown.
    reason        TEXT     -- Unless covered.
) STRICT;

CREATE INDEX objectives_by_unit ON objectives (unit, id);

CREATE TABLE tests (
    unit       INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    name       TEXT NOT NULL,
    function   TEXT NOT NULL,
    origin     TEXT NOT NULL,
    white_box  INTEGER NOT NULL,
    reproducer INTEGER NOT NULL
) STRICT;

CREATE INDEX tests_by_unit ON tests (unit, name);

CREATE TABLE coverage (
    objective INTEGER NOT NULL REFERENCES objectives ON DELETE CASCADE,
    test      TEXT NOT NULL -- The name of one of the same unit.
) STRICT;

CREATE INDEX coverage_by_objective ON coverage (objective);

CREATE TABLE faults (
    unit        INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    kind        TEXT NOT NULL,
    file        BLOB NOT NULL,
    line        INTEGER NOT NULL,
    col         INTEGER NOT NULL,
    function    TEXT NOT NULL,
    certain     INTEGER NOT NULL,
    test        TEXT,
    source_line BLOB
) STRICT;

CREATE TABLE guesses (
    unit  INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    owner TEXT NOT NULL,
    text  TEXT NOT NULL
) STRICT;

CREATE TABLE dropped_tests (
    unit   INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    reason TEXT NOT NULL
) STRICT;

CREATE TABLE skipped (
    key    BLOB NOT NULL PRIMARY KEY,
    source BLOB NOT NULL,
    reason TEXT NOT NULL
) STRICT;
