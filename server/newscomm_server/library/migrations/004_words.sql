-- A row exists once a recording has been transcribed, even if nothing is said in it.
CREATE TABLE transcripts (
    recording_id TEXT PRIMARY KEY REFERENCES recordings (id),
    audio TEXT NOT NULL  -- the media file that it was made from
) WITHOUT ROWID;

CREATE TABLE sentences (
    id INTEGER PRIMARY KEY,
    recording_id TEXT NOT NULL REFERENCES transcripts ON DELETE CASCADE,
    start_s REAL NOT NULL,
    end_s REAL NOT NULL,
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    words TEXT NOT NULL  -- JSON: [start_s, end_s, text, language] for each
);
CREATE INDEX sentences_by_recording ON sentences (recording_id);

-- A row's id is its sentence's.
CREATE VIRTUAL TABLE sentence_index USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2');

CREATE TRIGGER sentence_removed AFTER DELETE ON sentences BEGIN
    DELETE FROM sentence_index WHERE rowid = old.id;
END;

-- A transcript of other audio would put bleeps in the wrong places.
CREATE TRIGGER audio_removed AFTER DELETE ON media WHEN old.role = 'audio' BEGIN
    DELETE FROM transcripts WHERE recording_id = old.recording_id;
END;
CREATE TRIGGER audio_revised AFTER INSERT ON media WHEN new.role = 'audio' BEGIN
    DELETE FROM transcripts WHERE recording_id = new.recording_id AND audio != new.name;
END;
