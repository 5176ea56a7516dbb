-- The transcribed recordings, in the order in which their words, stories or summary last changed.
CREATE TABLE wordings (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    recording_id TEXT NOT NULL UNIQUE REFERENCES transcripts ON DELETE CASCADE
);
INSERT INTO wordings (recording_id) SELECT recording_id FROM transcripts;

CREATE TRIGGER transcribed AFTER INSERT ON transcripts BEGIN
    INSERT INTO wordings (recording_id) VALUES (new.recording_id);
END;
CREATE TRIGGER story_found AFTER INSERT ON stories BEGIN
    REPLACE INTO wordings (recording_id) SELECT recording_id FROM transcripts WHERE recording_id = new.recording_id;
END;
CREATE TRIGGER story_lost AFTER DELETE ON stories BEGIN
    REPLACE INTO wordings (recording_id) SELECT recording_id FROM transcripts WHERE recording_id = old.recording_id;
END;
CREATE TRIGGER summarized AFTER INSERT ON media WHEN new.role = 'summary-structure' BEGIN
    REPLACE INTO wordings (recording_id) SELECT recording_id FROM transcripts WHERE recording_id = new.recording_id;
END;

-- Each interest of any box is looked for once, however many boxes have it.
CREATE TABLE searches (
    interest TEXT NOT NULL,
    way TEXT NOT NULL,                   -- word or meaning
    reached INTEGER NOT NULL DEFAULT 0,  -- the last of the wordings that has been looked through
    PRIMARY KEY (interest, way)
) WITHOUT ROWID;

CREATE TABLE mentions (
    interest TEXT NOT NULL,
    way TEXT NOT NULL,
    recording_id TEXT NOT NULL REFERENCES transcripts ON DELETE CASCADE,
    in_summary INTEGER NOT NULL,
    spans TEXT NOT NULL,  -- JSON: [start_s, end_s] for each
    PRIMARY KEY (interest, way, recording_id),
    FOREIGN KEY (interest, way) REFERENCES searches ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX mentions_by_recording ON mentions (recording_id, way);
