-- Notes outlive their box and their recording.
CREATE TABLE notes (
    id TEXT NOT NULL UNIQUE,
    box TEXT NOT NULL,
    recording_id TEXT NOT NULL,
    position_s REAL NOT NULL,
    received REAL NOT NULL,
    sent REAL NOT NULL,     -- when the box last sent it
    size INTEGER NOT NULL,  -- 0 once deleted
    text TEXT
);
CREATE INDEX notes_by_box ON notes (box, sent);
