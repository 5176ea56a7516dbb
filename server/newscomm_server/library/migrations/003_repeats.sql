ALTER TABLE sources ADD COLUMN repeats TEXT NOT NULL DEFAULT 'auto' CHECK (repeats IN ('auto', 'skip', 'play'));

-- Where to look for a sound. Only the latest copy of a passage is listed.
CREATE TABLE landmarks (
    key INTEGER NOT NULL,
    arrival INTEGER NOT NULL,  -- of the recording
    frame INTEGER NOT NULL,
    PRIMARY KEY (key, arrival, frame)
) WITHOUT ROWID;
CREATE INDEX landmarks_by_place ON landmarks (arrival, frame);

-- These outlive a recording's media, because what was heard in it stays heard.
CREATE TABLE repeats (
    recording_id TEXT NOT NULL REFERENCES recordings (id),
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    origin TEXT NOT NULL,
    origin_s REAL NOT NULL,
    PRIMARY KEY (recording_id, start_s)
) WITHOUT ROWID;
CREATE INDEX repeats_by_origin ON repeats (origin);
