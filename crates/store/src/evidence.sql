-- Documents are JSON, compressed with zlib.

CREATE TABLE parts (
    objective INTEGER NOT NULL REFERENCES objectives ON DELETE CASCADE,
    vector    TEXT NOT NULL,
    generated TEXT, -- The name of a test of the same unit.
    replayed  TEXT
) STRICT;

CREATE INDEX parts_by_objective ON parts (objective);

-- A JSON array of sets of places among the objective's parts.
ALTER TABLE objectives ADD COLUMN ways TEXT NOT NULL DEFAULT '[]';

CREATE TABLE constant_conditions (
    unit     INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    function TEXT NOT NULL,
    file     BLOB NOT NULL,
    line     INTEGER NOT NULL,
    col      INTEGER NOT NULL,
    text     TEXT NOT NULL,
    value    INTEGER NOT NULL
) STRICT;

CREATE TABLE outlines (
    unit     INTEGER PRIMARY KEY REFERENCES units ON DELETE CASCADE,
    document BLOB NOT NULL
) STRICT;

CREATE TABLE replays (
    unit     INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
    document BLOB NOT NULL
) STRICT;

-- What the next search goes on from. A row outlives an update of its unit that writes no tests.
CREATE TABLE progress (
    key      BLOB NOT NULL PRIMARY KEY, -- As in `units`.
    document BLOB NOT NULL
) STRICT;

-- For an objective that is uncoverable, or that a test covers in spite of a proof.
CREATE TABLE proofs (
    objective   INTEGER PRIMARY KEY REFERENCES objectives ON DELETE CASCADE,
    reason      TEXT NOT NULL,
    method      TEXT NOT NULL,
    assumptions TEXT NOT NULL, -- A JSON array.
    fault       TEXT,          -- The kind of the fault that it is behind, if any, and its place.
    file        BLOB,
    line        INTEGER,
    col         INTEGER
) STRICT;

-- What the proofs of a unit hold for.
CREATE TABLE premises (
    unit     INTEGER PRIMARY KEY REFERENCES units ON DELETE CASCADE,
    document BLOB NOT NULL
) STRICT;
