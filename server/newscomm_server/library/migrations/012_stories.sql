-- An id is never given again, so that work on a story that has been rewritten comes to nothing.
CREATE TABLE stories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording_id TEXT NOT NULL REFERENCES recordings (id),
    start_s REAL NOT NULL,
    opening_end_s REAL NOT NULL,
    end_s REAL NOT NULL,
    headline TEXT NOT NULL,
    event INTEGER,          -- shared with the first story that it was linked to
    sketch BLOB NOT NULL,   -- the signs of its subject, a bit each
    subject BLOB NOT NULL,  -- a unit vector, in 16-bit floats
    text TEXT NOT NULL      -- a sentence a line
);
-- Linking reads every sketch, and finds them here without reading the texts.
CREATE INDEX stories_by_place ON stories (recording_id, start_s, sketch);
CREATE INDEX stories_by_event ON stories (event);

-- Stories of different recordings that tell of one event. Each pair is listed both ways.
CREATE TABLE links (
    story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    sureness REAL NOT NULL,
    PRIMARY KEY (story_id, other_id)
) WITHOUT ROWID;
CREATE INDEX links_by_other ON links (other_id);

-- Whether whoever has heard one story would learn nothing from the other. Null until a worker has judged it.
CREATE TABLE comparisons (
    story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    heard_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
    adds_nothing INTEGER,
    PRIMARY KEY (story_id, heard_id)
) WITHOUT ROWID;
CREATE INDEX comparisons_by_heard ON comparisons (heard_id);
CREATE INDEX comparisons_unanswered ON comparisons (story_id) WHERE adds_nothing IS NULL;

-- The syncs before and after a box's last long absence.
ALTER TABLE boxes ADD COLUMN departed REAL NOT NULL DEFAULT 0;
ALTER TABLE boxes ADD COLUMN returned REAL NOT NULL DEFAULT 0;
