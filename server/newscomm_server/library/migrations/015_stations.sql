-- A station lasts as long as it is recorded. Its source outlives it, so that adding it again carries on.
CREATE TABLE stations (
    source_id INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    address TEXT NOT NULL,  -- secret
    schedule TEXT NOT NULL, -- as it was typed
    length_s REAL NOT NULL,
    handled REAL NOT NULL   -- every bulletin due by then has been seen to
);

-- One try at one bulletin.
CREATE TABLE captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    due REAL NOT NULL,
    length_s REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'recording',  -- then captured, and then ready or failed
    reason TEXT,
    recording_id TEXT REFERENCES recordings (id) ON DELETE CASCADE,
    UNIQUE (source_id, due)
);
