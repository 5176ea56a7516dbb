ALTER TABLE sources ADD COLUMN first TEXT NOT NULL DEFAULT 'auto' CHECK (first IN ('auto', 'newest', 'oldest'));

-- Whether its publisher files it under News; null if under nothing. The next poll reads each feed whole for it.
ALTER TABLE feeds ADD COLUMN filed_as_news INTEGER;
UPDATE feeds SET etag = NULL, modified = NULL;

-- The recordings in its outbox that await its bleep list, in the order of checking.
ALTER TABLE boxes ADD COLUMN unchecked TEXT NOT NULL DEFAULT '[]';

-- A text may now also be spoken within a time limit, where 0 is none. The lowest urgency is spoken first.
CREATE TABLE timed_speech (
    voice TEXT,
    text TEXT,
    within_s REAL NOT NULL DEFAULT 0,
    urgency INTEGER NOT NULL DEFAULT 1,
    name TEXT,
    size INTEGER,
    version INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (voice, text, within_s)
) WITHOUT ROWID;
INSERT INTO timed_speech (voice, text, name, size, version) SELECT voice, text, name, size, version FROM speech;
DROP TABLE speech;
ALTER TABLE timed_speech RENAME TO speech;
CREATE TRIGGER speech_replaced AFTER UPDATE OF name ON speech WHEN old.name NOT NULL BEGIN
    REPLACE INTO loose VALUES (old.name, strftime('%s'));
END;
CREATE TRIGGER speech_removed AFTER DELETE ON speech WHEN old.name NOT NULL BEGIN
    REPLACE INTO loose VALUES (old.name, strftime('%s'));
END;
