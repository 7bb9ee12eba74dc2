-- How to build each unit's tests. Paths hold for this folder. A row outlives an update of its unit
-- that writes no tests.

CREATE TABLE compilations (
    key   BLOB NOT NULL, -- As in `units`.
    role  TEXT NOT NULL CHECK (role IN ('tests', 'faults', 'linked')),
    file  BLOB NOT NULL,
    flags BLOB NOT NULL  -- Each ends in a zero byte.
) STRICT;
