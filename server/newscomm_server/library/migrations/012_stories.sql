-- An id is never given again, so that work on a story that has been rewritten comes to nothing.
CREATE TABLE stories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording_id TEXT NOT NULL REFERENCES recordings (id),
    start_s REAL NOT NULL,
    opening_end_s REAL NOT NULL,
    end_s REAL NOT NULL,
    headline TEXT NOT NULL,
    sketch BLOB NOT NULL,   -- the signs of its subject, a bit each
    subject BLOB NOT NULL,  -- a unit vector, in 16-bit floats
    text TEXT NOT NULL      -- a sentence a line
);
CREATE INDEX stories_by_place ON stories (recording_id, start_s);

-- Stories of different recordings that tell of one event. Each pair is listed both ways.
CREATE TABLE links (
    story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    sureness REAL NOT NULL,
    PRIMARY KEY (story_id, other_id)
) WITHOUT ROWID;
CREATE INDEX links_by_other ON links (other_id);
