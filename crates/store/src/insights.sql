-- The trees, blockers, timeline and test listings of a unit's last search.
CREATE TABLE insights (
    unit     INTEGER PRIMARY KEY REFERENCES units ON DELETE CASCADE,
    document BLOB NOT NULL
) STRICT;
